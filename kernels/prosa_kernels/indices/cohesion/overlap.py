"""Words and referents that recur from one sentence or paragraph to the next.

A segment's *links* are bits: bit d is set when it overlaps with the segment d places before it. Each type
remembers in the same way where it was last seen, so no pair of segments is ever compared word by word.
"""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import build_table, lookup_all
from prosa_kernels.hints import either
from prosa_kernels.indices import roles
from prosa_kernels.indices.cohesion.content import CONTENT_WORD, WINDOW, Segments, content_words
from prosa_kernels.indices.declare import SHARE, TAGS, Batch, Bundle
from prosa_kernels.indices.gathering import gather
from prosa_kernels.indices.marking import (
    PARAGRAPH,
    SENTENCE,
    Counted,
    Log,
    Per,
    Place,
    mark,
    mark_run,
)
from prosa_kernels.jit import Array, frozen, kernel, span, wide
from prosa_kernels.model import morphology, tags
from prosa_kernels.model.tokens import Tokens

_TAACO = "Crossley, Kyle & McNamara 2016"
_RECENT = (1 << WINDOW + 1) - 1
_NOUN_TAGS = 1 << tags.NOUN | 1 << tags.PROPN
# A type's memory is its links as a noun, room to shift them, its links as any word, and its latest segment.
_AS_ANY, _SEGMENT_SHIFT = 2 * (WINDOW + 1), 3 * (WINDOW + 1)
_BOTH_RECENT = _RECENT << _AS_ANY | _RECENT
_ADJACENT, _ALL, _PARAGRAPHS = range(3)
_GIVEN = _ALL + 1  # `_content_overlap` measures one kind of segment, and has this third column instead.

_COUNT_BITS = 6
_MOST_COUNTED = (1 << _COUNT_BITS) - 1
#: A lemma's links, spread out so that one sum counts every distance; none if its own segment has had it.
_COUNTS = np.zeros(_RECENT + 1, np.int64)
_COUNTS[::2] = (np.arange(1 << WINDOW)[:, None] >> np.arange(WINDOW) & 1) @ (
    1 << _COUNT_BITS * np.arange(WINDOW)
)

PLAIN = Bundle("cohesion", TAGS)
LISTED = Bundle("cohesion", TAGS, pack=("words", "roles"))


def _count_pairs(place: Place, reach: int, batch: Batch) -> Array:
    sizes = np.diff(place.offsets(batch))
    return np.sum([np.maximum(sizes - distance, 0) for distance in range(1, reach + 1)], axis=0)


def _count_later_words(batch: Batch) -> Array:
    words, of_text = batch.shared(content_words).sentences
    return words[of_text[1:]] - words[np.minimum(of_text[:-1] + 1, of_text[1:])]


def _declare(
    bundle: Bundle,
    name: str,
    measure: str,
    codes: tuple[str, str],
    rows: tuple[int, ...] = (),
    differs: str = "",
    counts_pairs: bool = True,
) -> int:
    """Three columns, in the order of _ADJACENT, _ALL and _PARAGRAPHS; returns the first."""
    scopes = {
        "adjacent": ("adjacent sentences", SENTENCE, 1),
        "all": (f"sentences at most {WINDOW} apart", SENTENCE, WINDOW),
        "paragraphs": ("adjacent paragraphs", PARAGRAPH, 1),
    }
    first = len(bundle.indices)
    for scope, (suffix, (pairs, place, reach)) in enumerate(scopes.items()):
        per = Per(f"pairs of {pairs}", functools.partial(_count_pairs, place, reach))
        bundle.add(
            f"{name}_{suffix}",
            measure.format(per.what),
            SHARE,
            "" if scope == _PARAGRAPHS else f"Coh-Metrix {codes[scope]}",
            education=rows[scope : scope + 1],
            citation=_TAACO if scope == _PARAGRAPHS else None,
            differs=f"The measure for sentences, applied to paragraphs. {differs}".strip()
            if scope == _PARAGRAPHS
            else differs,
            marks=Counted(place, per=per) if counts_pairs else None,
        )
    return first


NOUNS = _declare(PLAIN, "noun_overlap", "Share of {} with a noun in the same form.", ("CRFNO1", "CRFNOa"))
CONTENT = _declare(
    PLAIN,
    "content_word_overlap",
    "Mean, over {}, of the share of their content lemmas that both have: 2 × shared / (first + second).",
    ("CRFCWO1", "CRFCWOa"),
    (44,),
    "Compares distinct lemmas, and leaves pronouns out.",
    counts_pairs=False,
)
GIVENNESS = PLAIN.add(
    "givenness",
    "Share of the content words after the first sentence whose lemma occurs in an earlier sentence.",
    SHARE,
    citation=_TAACO,
    differs="TAACO's repeated content lemmas also count repetition within a sentence, and are on another "
    "scale: this is about 1.5 times as high.",
    marks=Counted(CONTENT_WORD, per=Per("content words after the first sentence", _count_later_words)),
)
ARGUMENTS = _declare(
    LISTED,
    "argument_overlap",
    "Share of {} with the same noun lemma or the same personal pronoun, in any case (`he`, `him`).",
    ("CRFAO1", "CRFAOa"),
    (40, 41),
    "Between sentences it is about a sixth higher than Coh-Metrix's values.",
)
STEMS = _declare(
    LISTED,
    "stem_overlap",
    "Share of {} in which a noun of one shares its stem with a content word of the other.",
    ("CRFSO1", "CRFSOa"),
    (42, 43),
    "Snowball stems of lemmas; the noun may be in either.",
)
ANAPHORS = _declare(
    LISTED,
    "anaphor_reference",
    "Share of {} in which a third-person pronoun of the later agrees in number and gender with a noun or "
    "such a pronoun of the earlier.",
    ("CRFANP1", "CRFANPa"),
    (45, 46),
    "Agreement stands in for reference: pronouns are not resolved.",
)

# What a personal pronoun can refer to, as bits. A word without gender has both genders' bits.
_HE, _SHE, _IT, _THEY_MASCULINE, _THEY_FEMININE = (1 << bit for bit in range(8, 13))
_SINGULAR, _PLURAL = _HE | _SHE | _IT, _THEY_MASCULINE | _THEY_FEMININE
_SPEAKERS = roles.FIRST_SINGULAR | roles.FIRST_PLURAL | roles.SECOND_PERSON
_REFERENTS, _PERSONAL = _SINGULAR | _PLURAL, _SINGULAR | _PLURAL | _SPEAKERS
_ANAPHOR, _ANTECEDENT = 5, 10  # By how much those bits are shifted for the other two sets of a token.


class _Links(NamedTuple):
    """The links that a key of each content word, such as its lemma, makes."""

    of_words: Array  # per word, as any content word
    nouns: Array  # per segment: a key is a noun in both
    any_noun: Array  # per segment: a key is a noun in at least one


@kernel
def _link_words(keys: Array, word_tags: Array, segments: Segments, seen: Array, links: _Links) -> None:
    for text in range(len(segments.of_text) - 1):
        if segments.of_text[text + 1] - segments.of_text[text] < 2:
            continue
        for segment in span(segments.of_text, text):
            by_nouns = by_all = 0
            for word in span(segments.words, segment):
                memory, noun = seen[keys[word]], _NOUN_TAGS >> word_tags[word] & 1
                gap = segment - (memory >> _SEGMENT_SHIFT)
                is_near = (gap - WINDOW - 1) >> 63  # A comparison would become an unpredictable branch.
                found = memory << (gap & 63) & _BOTH_RECENT & is_near
                seen[keys[word]] = segment << _SEGMENT_SHIFT | 1 << _AS_ANY | found | noun
                links.of_words[word] = found >> _AS_ANY
                by_nouns |= found & -noun
                by_all |= found
            links.nouns[segment] = by_nouns & _RECENT
            links.any_noun[segment] = (by_all | by_nouns >> _AS_ANY) & _RECENT


@kernel
def _link_sets(later: Array, earlier: Array, links: Array) -> None:
    """Also link segments whose bit sets meet."""
    for distance in range(1, WINDOW + 1):
        for segment in range(distance, len(links)):
            links[segment] |= (later[segment] & earlier[segment - distance] != 0) << distance


@kernel
def _linked_shares(
    links: tuple[Array, Array], of_text: tuple[Array, Array], column: int, out: Array, log: Log
) -> None:
    """The three shares of linked pairs that begin at `column`, from the sentences and the paragraphs."""
    (in_sentences, in_paragraphs), (sentences, paragraphs) = links, of_text
    for text in range(len(out)):
        first, end = wide(sentences[text]), wide(sentences[text + 1])
        adjacent = linked = pairs = 0
        for sentence in range(first + 1, end):
            reach = min(sentence - first, WINDOW)
            found = in_sentences[sentence] & (2 << reach) - 1
            adjacent += mark_run(log, column + _ADJACENT, sentence - 1, sentence, found >> 1 & 1)
            for distance in range(1, WINDOW + 1):
                linked += mark_run(log, column + _ALL, sentence - distance, sentence, found >> distance & 1)
            pairs += reach
        out[text, column + _ADJACENT] = adjacent / max(end - first - 1, 0)
        out[text, column + _ALL] = linked / pairs
        first, end, adjacent = wide(paragraphs[text]), wide(paragraphs[text + 1]), 0
        for paragraph in range(first + 1, end):
            is_linked = in_paragraphs[paragraph] >> 1 & 1
            adjacent += mark_run(log, column + _PARAGRAPHS, paragraph - 1, paragraph, is_linked)
        out[text, column + _PARAGRAPHS] = adjacent / max(end - first - 1, 0)


@kernel
def _content_overlap(
    lemmas: Array, links: Array, segments: Segments, scratch: tuple[Array, ...], out: Array, log: Log
) -> None:
    """Proportional overlap of adjacent pairs and of pairs within the window, then givenness.

    The overlap of segments A and B is 2 |A ∩ B| / (|A| + |B|), over their sets of content lemmas. Givenness
    is the share of the content words after the first segment whose lemma an earlier segment has.
    """
    introduced, sizes, shared = scratch  # A lemma is introduced by the segment after its first.
    for text in range(len(out)):
        first, end = wide(segments.of_text[text]), wide(segments.of_text[text + 1])
        if end - first < 2:
            continue
        adjacent = total = 0.0
        pairs = given = 0
        for segment in range(first, end):
            start, stop = wide(segments.words[segment]), wide(segments.words[segment + 1])
            size, reach = 0, min(segment - first, WINDOW)
            for distance in range(WINDOW):
                shared[distance] = 0
            while start < stop:
                counts, last = 0, min(start + _MOST_COUNTED, stop)
                for word in range(start, last):
                    since = introduced[lemmas[word]]
                    introduced[lemmas[word]] = since = either(since > first, since, segment + 1)
                    given += mark(log, GIVENNESS, word, since <= segment)
                    size += ~links[word] & 1  # Each lemma counts once in a segment.
                    counts += _COUNTS[links[word]]
                for distance in range(WINDOW):
                    shared[distance] += counts >> _COUNT_BITS * distance & _MOST_COUNTED
                start = last
            sizes[segment] = size
            for distance in range(reach):
                overlap = 2 * shared[distance] / max(size + sizes[segment - 1 - distance], 1)
                adjacent += overlap * (distance == 0)
                total += overlap
            pairs += reach
        out[text, _ADJACENT] = adjacent / (end - first - 1)
        out[text, _ALL] = total / pairs
        out[text, _GIVEN] = given / (segments.words[end] - segments.words[first + 1])


@kernel
def _find_referents(
    tokens: Tokens, pronouns: Array, of_tokens: Array, in_sentences: Array, in_paragraphs: Array
) -> None:
    """What each token and segment can refer to as a personal pronoun, as an anaphor and as an antecedent."""
    for token in range(len(of_tokens)):
        features, pronoun = tokens.morphology[token], pronouns[token]
        gender = _SINGULAR | _PLURAL
        gender = _HE | _THEY_MASCULINE if features & morphology.MASCULINE else gender
        gender = _SHE | _THEY_FEMININE if features & morphology.FEMININE else gender
        number = _PLURAL if features & morphology.PLURAL else _SINGULAR
        named = gender & number & -(_NOUN_TAGS >> tokens.tag[token] & 1)
        third = _PLURAL & gender if pronoun & roles.THIRD_PLURAL else 0
        singular = _IT if gender & _IT else _SINGULAR & gender
        third = singular if pronoun & roles.THIRD_SINGULAR else third
        own = third | pronoun & _SPEAKERS if pronoun & roles.PERSONAL else 0
        of_tokens[token] = own | third << _ANAPHOR | (third | named) << _ANTECEDENT
    for paragraph in range(len(in_paragraphs)):
        for sentence in span(tokens.paragraph_sentences, paragraph):
            found = 0
            for token in span(tokens.sentence_tokens, sentence):
                found |= of_tokens[token]
            in_sentences[sentence] = found
            in_paragraphs[paragraph] |= found


def _segmentations(batch: Batch) -> tuple[Segments, Segments]:
    content = batch.shared(content_words)
    return content.sentences, content.paragraphs


def _word_links(batch: Batch, keys: Array) -> list[_Links]:
    """Those of the sentences, and those of the paragraphs."""
    word_tags, found = batch.shared(content_words).tag, []
    for segments in _segmentations(batch):
        links = _Links(np.empty(len(keys), np.int16), *np.zeros((2, len(segments.words) - 1), np.int32))
        _link_words(keys, word_tags, segments, np.zeros(batch.types, np.int64), links)
        found.append(links)
    return found


def _lemma_links(batch: Batch) -> list[_Links]:
    return _word_links(batch, batch.shared(content_words).lemma)


def _store_shares(batch: Batch, out: Array, log: Log, column: int, links: Iterable[Array]) -> None:
    """`links` has those of the sentences, and those of the paragraphs."""
    of_text = batch.tokens.text_sentences, batch.tokens.text_paragraphs
    in_sentences, in_paragraphs = map(frozen, links)
    _linked_shares((in_sentences, in_paragraphs), of_text, column, out, log)


@PLAIN.counted_by
def _fill_plain(batch: Batch, out: Array, log: Log) -> None:
    content, found = batch.shared(content_words), batch.shared(_lemma_links)
    _store_shares(batch, out, log, NOUNS, (links.nouns for links in _word_links(batch, content.form)))
    in_sentences, in_paragraphs = overlaps = np.full((2, batch.rows, 3), np.nan)
    for segments, links, overlap in zip(_segmentations(batch), found, overlaps, strict=True):
        scratch = tuple(np.zeros(size, np.int32) for size in (batch.types, len(segments.words), WINDOW))
        own_log = log if segments is content.sentences else None
        _content_overlap(content.lemma, links.of_words, segments, scratch, overlap, own_log)
    out[:, CONTENT + _ADJACENT], out[:, CONTENT + _ALL], out[:, GIVENNESS] = in_sentences.T
    out[:, CONTENT + _PARAGRAPHS] = in_paragraphs[:, _ADJACENT]


@LISTED.counted_by
def _fill_listed(batch: Batch, out: Array, log: Log) -> None:
    tokens, found = batch.tokens, batch.shared(_lemma_links)
    in_sentences, in_paragraphs = (np.zeros_like(links.nouns) for links in found)
    of_tokens = np.empty(len(tokens.form), np.int32)
    _find_referents(tokens, batch.shared(roles.token_pronouns), of_tokens, in_sentences, in_paragraphs)
    arguments, references = [], []
    for links, sets in zip(found, (in_sentences, in_paragraphs), strict=True):
        personal = frozen(sets & _PERSONAL)
        arguments.append(links.nouns.copy())
        _link_sets(personal, personal, arguments[-1])
        references.append(np.zeros_like(sets))
        _link_sets(frozen(sets >> _ANAPHOR & _REFERENTS), frozen(sets >> _ANTECEDENT), references[-1])
    _store_shares(batch, out, log, ARGUMENTS, arguments)
    stems, lemmas = batch.word_data.stem, batch.shared(content_words).lemma
    stem_keys = frozen(gather(lookup_all(build_table(stems), stems), lemmas))
    _store_shares(batch, out, log, STEMS, (links.any_noun for links in _word_links(batch, stem_keys)))
    _store_shares(batch, out, log, ANAPHORS, references)
