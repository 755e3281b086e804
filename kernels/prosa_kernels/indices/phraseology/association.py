"""How often the reference corpus has a text's pairs and triples, and how strongly their words attract."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.indices.declare import SHARE, TAGS, TREES, Batch, Bundle, Quantity
from prosa_kernels.indices.marking import TOKEN, WORD, Counted, Marker
from prosa_kernels.indices.phraseology.buckets import COUNTS, home_bucket, prefetch_bucket, step_of
from prosa_kernels.indices.phraseology.combinations import dependencies, sequences
from prosa_kernels.indices.phraseology.reference import (
    ALL_DEPENDENCIES,
    AS_DEPENDENT,
    AS_HEAD,
    PARTS,
    USES,
    load_reference,
    type_facts,
)
from prosa_kernels.jit import Array, frozen, kernel, span

_AHEAD = 48  # Keys between the request for a bucket and its use.
_COLLOCATION_MI, _COLLOCATION_T = 3, 2
_UNUSUAL_BY = 4  # Chance would give an unusual pair at least this many times its count.
_JUDGED, _ATTESTED, _COLLOCATIONS, _UNUSUAL, _LOG_COUNT, _MI, _T, _DELTA_P = _SUMS = range(8)

# For each byte: its count, and the count's log2, square root and inverse. A count of 0 is taken as 1.
_LEAST_ONE = np.maximum(COUNTS, 1)
_SCALES = frozen(np.c_[_LEAST_ONE, np.log2(_LEAST_ONE), np.sqrt(_LEAST_ONE), 1 / _LEAST_ONE])
_COLUMNS = 4
_COUNT, _LOG, _ROOT, _INVERSE = range(_COLUMNS)


@kernel
def _tally(
    table: Array, scales: Array, total: float, log_total: float, offsets: Array, keys: Array, cues: Array,
    outcomes: Array, queue: Array, found: Array, ends: Array, steps: Array, verdicts: Array, sums: Array,
) -> None:  # fmt: skip
    """Look each key up, and sum the scores of each text's. `cues` and `outcomes` count the two parts.

    No branch could be predicted here, so each loop queues the positions that the next has to visit.
    """
    if scales.shape[1] != _COLUMNS:  # The test makes its stride a constant.
        return
    queued = 0
    for text in range(len(sums)):
        judged = 0
        for at in span(offsets, text):
            queue[queued], is_judged = at, keys[at] != 0
            queued += is_judged & (cues[at] > 0)
            judged += is_judged
        sums[text, _JUDGED], ends[text + 1] = judged, queued
    for place in range(queued):
        prefetch_bucket(table, home_bucket(table, keys[queue[min(place + _AHEAD, queued - 1)]]))
        steps[queue[place]] = step_of(table, keys[queue[place]])
    for text in range(len(sums)):
        attested = collocations = unusual = 0
        for place in span(ends, text):
            at = queue[place]
            step, cue, outcome = steps[at], cues[at], outcomes[at]
            # A whole that is commoner than one of its parts is another key with the same check.
            steps[at] = step = step * ((step <= cue) & (step <= outcome))
            chance = scales[cue, _COUNT] * scales[outcome, _COUNT]
            is_unusual = chance >= _UNUSUAL_BY * total * scales[step, _COUNT]
            verdicts[at], found[attested] = is_unusual * _UNUSUAL, at
            unusual += is_unusual
            attested += step > 0
        log_counts = mis = ts = delta_ps = 0.0
        for place in range(attested):
            at = found[place]
            step, cue, outcome = steps[at], cues[at], outcomes[at]
            count, first, second = scales[step, _COUNT], scales[cue, _COUNT], scales[outcome, _COUNT]
            mi = scales[step, _LOG] + log_total - scales[cue, _LOG] - scales[outcome, _LOG]
            t = scales[step, _ROOT] * (1 - first * second * (1 / total) * scales[step, _INVERSE])
            is_collocation = (mi >= _COLLOCATION_MI) & (t >= _COLLOCATION_T)
            verdicts[at] += is_collocation * _COLLOCATIONS
            collocations += is_collocation
            log_counts += scales[step, _LOG]
            mis += mi
            ts += t
            delta_ps += count * scales[cue, _INVERSE] - (second - count) / (total - first)
        sums[text, _ATTESTED], sums[text, _COLLOCATIONS], sums[text, _UNUSUAL] = (
            attested,
            collocations,
            unusual,
        )
        sums[text, _LOG_COUNT], sums[text, _MI] = log_counts, mis
        sums[text, _T], sums[text, _DELTA_P] = ts, delta_ps


class _Scored(NamedTuple):
    steps: Array  # For each key, the byte of its count.
    verdicts: Array  # For each key, _COLLOCATIONS, _UNUSUAL or 0.
    sums: Array  # For each text, _SUMS.


def _score(batch: Batch, total: int, offsets: Array, keys: Array, cues: Array, outcomes: Array) -> _Scored:
    reference = load_reference(batch.pack)
    size = reference.totals[total]
    steps, verdicts = np.zeros((2, len(keys)), np.uint8)
    scored = _Scored(steps, verdicts, np.empty((batch.rows, len(_SUMS))))
    given = frozen(offsets), frozen(keys), frozen(cues), frozen(outcomes)
    queue, found = np.empty((2, len(keys)), np.int32)
    scratch = queue, found, np.zeros(batch.rows + 1, np.int32)
    _tally(reference.buckets, _SCALES, size, np.log2(size), *given, *scratch, *scored)
    return scored


def _quotient(sums: Array, above: int | list[int], below: int | list[int]) -> Array:
    with np.errstate(invalid="ignore"):
        return sums[..., above] / sums[..., below]


def _means(batch: Batch, sums: Array) -> Array:
    """Coverage, frequency, MI, t and ΔP."""
    means = _quotient(sums, [_ATTESTED, _LOG_COUNT, _MI, _T, _DELTA_P], [_JUDGED, *[_ATTESTED] * 4])
    means[:, 1] = means[:, 1] * np.log10(2) + np.log10(1e9 / load_reference(batch.pack).totals[USES])
    return means


_TAALES = "Kyle, Crossley & Berger 2018"
_ZIPF = Quantity("Zipf: log10 per billion words", 0, 9)
_BITS = Quantity("bits", -np.inf)
_CORPUS = "The counts are Wikipedia's, with novels in English, so the values are not on the scale of"


def _add_measures(bundle: Bundle, name: str, what: str, parts: str, marks: Counted) -> int:
    """Declare the indices of `_means`, and return the first."""
    attested = f"the {what} that the reference corpus attests"
    coverage = bundle.add(
        f"{name}_coverage", f"Share of {what} that the reference corpus attests.", SHARE, marks=marks
    )
    bundle.add(f"{name}_frequency", f"Mean log frequency of {attested}.", _ZIPF)
    bundle.add(f"{name}_mi", f"Mean mutual information of {attested}.", _BITS)
    bundle.add(f"{name}_t", f"Mean t-score of {attested}.", Quantity("t-score", -np.inf))
    bundle.add(
        f"{name}_delta_p",
        f"Mean ΔP of {attested}: how much likelier {parts}.",
        Quantity("difference of probabilities", -1, 1),
        citation=f"Gries 2013; {_TAALES}",
    )
    return coverage


SEQUENCES = Bundle(
    "phraseology",
    TAGS,
    pack=PARTS,
    citation=f"{_TAALES}; Bestgen & Granger 2014",
    differs=f"{_CORPUS} TAALES. Punctuation, names, numerals and misspellings break a sequence.",
)
_PAIRS, _TRIPLES = SEQUENCES.kind("word pairs", WORD), SEQUENCES.kind("word triples", WORD)
_ATTESTED_PAIRS = _add_measures(
    SEQUENCES, "bigram", "word pairs", "the first word makes the second", Counted(WORD, per=_PAIRS)
)
_COLLOCATION_RATIO = SEQUENCES.add(
    "collocation_ratio",
    "Share of word pairs with a mutual information of at least 3 and a t-score of at least 2.",
    SHARE,
    citation="Durrant & Schmitt 2009",
    differs=f"Every pair is judged, not only a noun with its modifier. {_CORPUS} the BNC.",
    marks=Counted(WORD, per=_PAIRS),
)
_UNUSUAL_RATIO = SEQUENCES.add(
    "unusual_bigram_ratio",
    "Share of word pairs that the reference corpus has at most a quarter as often as chance would give.",
    SHARE,
    citation="Bestgen & Granger 2014",
    differs="Their share of absent pairs also counts good pairs of rare words, which a small corpus lacks. "
    "Here an absent pair is taken as seen once, and so is unusual only if its words are common.",
    marks=Counted(WORD, per=_PAIRS),
)
_ATTESTED_TRIPLES = _add_measures(
    SEQUENCES, "trigram", "word triples", "the first two words make the third", Counted(WORD, per=_TRIPLES)
)


def _score_sequences(batch: Batch) -> tuple[_Scored, _Scored]:
    found, offsets = batch.shared(sequences), batch.tokens.text_words
    # A 0 stands before the first word, so that `uses[:-1]` has for each word the uses of the one before.
    uses, openings = np.zeros((2, len(found.pairs) + 1), np.uint8)
    batch.shared(type_facts)[:, USES].take(batch.tokens.word_form, out=uses[1:], mode="clip")
    pairs = _score(batch, USES, offsets, found.pairs, uses[:-1], uses[1:])
    # The corpus can have a triple only if it has both of its pairs, so the others are not looked up.
    np.multiply(pairs.steps[:-1], pairs.steps[1:] > 0, out=openings[1:-1])
    return pairs, _score(batch, USES, offsets, found.triples, openings[:-1], uses[1:])


@SEQUENCES.filled_by
def _fill_sequences(batch: Batch, out: Array) -> None:
    pairs, triples = _score_sequences(batch)
    out[:, :_COLLOCATION_RATIO] = _means(batch, pairs.sums)
    out[:, _COLLOCATION_RATIO] = _quotient(pairs.sums, _COLLOCATIONS, _JUDGED)
    out[:, _UNUSUAL_RATIO] = _quotient(pairs.sums, _UNUSUAL, _JUDGED)
    out[:, _ATTESTED_TRIPLES:] = _means(batch, triples.sums)


@SEQUENCES.marked_by
def _mark_sequences(batch: Batch, marker: Marker) -> None:
    found, (pairs, triples) = batch.shared(sequences), _score_sequences(batch)
    for kind, words, ends in (
        (_PAIRS, 2, found.pairs),
        (_ATTESTED_PAIRS, 2, pairs.steps),
        (_COLLOCATION_RATIO, 2, pairs.verdicts == _COLLOCATIONS),
        (_UNUSUAL_RATIO, 2, pairs.verdicts == _UNUSUAL),
        (_TRIPLES, 3, found.triples),
        (_ATTESTED_TRIPLES, 3, triples.steps),
    ):
        last = np.flatnonzero(ends)
        marker.add(kind, last + 1 - words, last)


RELATED = Bundle(
    "phraseology",
    TREES,
    pack=PARTS,
    citation="Paquot 2019",
    differs=f"{_CORPUS} Paquot's. Pairs with a name, a numeral or a misspelling are left out.",
)
_DEPENDENCIES = RELATED.kind("dependency pairs", TOKEN)
_ATTESTED_DEPENDENCIES = _add_measures(
    RELATED,
    "dependency_pair",
    "verb-object, adjective-noun and adverb-head pairs",
    "the head makes its dependent",
    Counted(TOKEN, per=_DEPENDENCIES),
)
_BY_KIND = [
    RELATED.add(f"{name}_mi", f"Mean mutual information of the attested pairs of {what}.", _BITS)
    for name, what in (
        ("verb_object", "a verb and the noun that is its direct object"),
        ("adjective_noun", "an adjective and the noun that it modifies"),
        ("adverb_head", "an adverb and the verb, adjective or adverb that it modifies"),
    )
]


def _score_dependencies(batch: Batch) -> list[_Scored]:
    tokens, facts, scored = batch.tokens, batch.shared(type_facts), []
    for kind, pairs in enumerate(batch.shared(dependencies)):
        offsets = np.searchsorted(pairs.dependents, tokens.text_tokens).astype(np.int32)
        heads = facts[:, AS_HEAD + kind].take(pairs.head_lemmas)
        dependents = facts[:, AS_DEPENDENT + kind].take(pairs.dependent_lemmas)
        scored.append(_score(batch, ALL_DEPENDENCIES + kind, offsets, pairs.keys, heads, dependents))
    return scored


@RELATED.filled_by
def _fill_dependencies(batch: Batch, out: Array) -> None:
    sums = np.array([scored.sums for scored in _score_dependencies(batch)])
    out[:, : _BY_KIND[0]] = _means(batch, sums.sum(axis=0))
    out[:, _BY_KIND] = _quotient(sums, _MI, _ATTESTED).T


@RELATED.marked_by
def _mark_dependencies(batch: Batch, marker: Marker) -> None:
    for pairs, scored in zip(batch.shared(dependencies), _score_dependencies(batch), strict=True):
        first, last = np.sort([pairs.heads, pairs.dependents], axis=0)
        marker.add(_DEPENDENCIES, first, last)
        marker.add(_ATTESTED_DEPENDENCIES, first[scored.steps > 0], last[scored.steps > 0])
