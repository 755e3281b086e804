"""The run of a text's sentences that least belongs to the rest.

Every run is described by the MEASURES, and each judge weighs them into a score. Running sums over the
sentences give a run's measures in constant time, so a text costs little more than reading its words.
"""

import math
from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, frozen, helper, kernel, span, subroutine, wide
from prosa_kernels.learn.echoes import IN_SOURCE
from prosa_kernels.model.tags import is_content
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import VECTOR_SIZE

#: These are means over a run's content words, or cosines, times `size`, so that evidence grows with length.
RATES = (
    "topic",  # The log odds of its content words, in the training texts against the language.
    "style",  # The same of its function words.
    "keywords",  # The part of `topic` that is due to the words most typical of the training texts.
    "emptiness",  # Words that would suit any subject.
    "concreteness",
    "rarity",
    "ties",  # How surprising it is that the rest of the text, or the source, has its other words' stems.
    "company",  # The cosine with the rest, of vectors that say which words the training texts used together.
)
MEASURES = (
    *RATES,
    "size",  # The square root of the number of its content words.
    "log_size",
    "likeness",  # The cosine of its word vectors and those of the rest.
    "distance",  # Between its mean word vector and that of the rest, in standard errors.
    "company_distance",
    "share",  # Of the text's words, up to a half.
    "starts",  # Whether it starts the text.
    "ends",
    "overhang",  # Its `size`, as far as it outgrows the rest, with which it then cannot have many ties.
)
#: The columns of `Lexicon.values`, and then those that only the running sums have.
TOPIC, KEYWORDS, EMPTINESS, CONCRETENESS, RARITY, CHANCE, SOURCE_TOPIC, SOURCE_KEYWORDS = range(8)
_STYLE, _CONTENT, _WORDS, _TIES = range(5, 9)
#: The rows of a run's products of vectors follow those of its sums: with itself, and with the rest.
_SUMS, _OWN, _SHARED, _GATHERED = 9, 9, 11, 13
#: The columns of the first RATES. All of them but the ties need nothing but a run's own words.
_SUMMED_RATES = (TOPIC, _STYLE, KEYWORDS, EMPTINESS, CONCRETENESS, RARITY, _TIES)
WORD_RATES = len(_SUMMED_RATES) - 1
_COMPANY, SIZE, _LOG_SIZE, _LIKENESS, _DISTANCE, _COMPANY_DISTANCE = range(7, 13)
_SHARE, _STARTS, _ENDS, _OVERHANG = range(13, 17)
_ZERO, _ONE, _TWO = map(np.float32, range(3))
COMPANY_SIZE = 32
_AXES = VECTOR_SIZE + COMPANY_SIZE
#: A piece's vector is rounded to integers, whose products the compiler may add in any order.
UNIT, _LARGEST = 8.0, 4000.0
FEWEST_WORDS = 15  # In a run, and in the rest.
_MOST_PIECES = 128  # In a text of more sentences, each piece has several.
_CACHE_ODDS = 1 / 3  # That a writer takes a word from the rest of the text, and not from the language.
_MOST_TIES = 3
_EXCUSE = np.float32(0.5)
_DRIFT = np.float32(0.02)  # The variance between the true means of a text's parts, in that of one word.


class Lexicon(NamedTuple):
    """What is known of each type of a batch."""

    #: float32 (types, 8). CHANCE is the type's share of a usual text, or NaN if it is unknown. The last two
    #: columns are what TOPIC and KEYWORDS gain where the text's source has the word.
    values: Array
    stem: Array  # int32, below the number of types.
    vector_row: Array  # int32 row of `vectors`, or -1.
    vectors: Array  # int8 (rows, VECTOR_SIZE)
    company_row: Array  # int32 row of `company`, or -1.
    company: Array  # int8 (rows, COMPANY_SIZE)


class Space(NamedTuple):
    """Turns sums of vectors into axes on which one word of a text varies by UNIT."""

    whitening: Array  # float32 (VECTOR_SIZE, VECTOR_SIZE)
    company_scale: float
    centre: Array  # float32 (VECTOR_SIZE + COMPANY_SIZE): what is taken off for each word.


class Digressions(NamedTuple):
    """For each text, and in the first three arrays for each judge."""

    scores: Array  # The highest of any run; minus infinity if the text is too short to have one.
    firsts: Array  # That run's first sentence, as a position in the batch.
    ends: Array
    totals: Array  # Each of the MEASURES, summed over all the runs of all the texts, if that was asked for.


class _Scratch(NamedTuple):
    starts: Array  # The first sentence of each piece.
    sums: Array  # (pieces + 1, _SUMS): over the pieces before each.
    #: [i, j] has the ties of stems that occur only in pieces i to j - 1.
    enclosed: Array
    #: [i, j] has the product of the summed vectors of the first i and j pieces, for both kinds of vector.
    products: Array
    vectors: Array  # int16 (pieces, _AXES)
    summed: Array  # float32 (_AXES)
    whitened: Array  # float32 (VECTOR_SIZE)
    uses: Array  # int32 (stems, 3): how often the text has a stem, and its first and last piece.
    words: Array  # int32 (words, 2): the text's content words, each with its piece.
    runs: Array  # (runs, 2): the first piece of each, and the one after its last.
    gathered: Array  # float32 (_GATHERED, runs)
    measures: Array  # float32 (MEASURES, runs)
    scores: Array
    log_sizes: Array  # By the number of content words.


@helper
def _place_vector(scratch: _Scratch, space: Space, piece: int, weight: float) -> None:
    """Move the vectors that were summed for a piece into the space."""
    summed, whitened = scratch.summed, scratch.whitened
    for axis in range(VECTOR_SIZE):
        whitened[axis] = 0
    for old in range(0, VECTOR_SIZE, 4):
        a, b, c, d = summed[old], summed[old + 1], summed[old + 2], summed[old + 3]
        for axis in range(VECTOR_SIZE):
            whitened[axis] += (a * space.whitening[old, axis] + b * space.whitening[old + 1, axis]) + (
                c * space.whitening[old + 2, axis] + d * space.whitening[old + 3, axis]
            )
    for axis in range(VECTOR_SIZE):
        summed[axis] = whitened[axis]
    for axis in range(VECTOR_SIZE, _AXES):
        summed[axis] *= np.float32(space.company_scale)
    for axis in range(_AXES):
        value = summed[axis] - np.float32(weight) * space.centre[axis]
        scratch.vectors[piece, axis] = np.int16(min(max(value, np.float32(-_LARGEST)), np.float32(_LARGEST)))
        summed[axis] = 0


@helper
def _add_content(lexicon: Lexicon, form: int, scratch: _Scratch, piece: int) -> None:
    for column in range(CHANCE):
        scratch.sums[piece + 1, column] += lexicon.values[form, column]
    scratch.sums[piece + 1, _CONTENT] += 1
    row, listed = lexicon.vector_row[form], lexicon.company_row[form]
    if row >= 0:
        weight = lexicon.values[form, RARITY]
        for axis in range(VECTOR_SIZE):
            scratch.summed[axis] += weight * np.float32(lexicon.vectors[row, axis])
    if listed >= 0:
        for axis in range(COMPANY_SIZE):
            scratch.summed[VECTOR_SIZE + axis] += np.float32(lexicon.company[listed, axis])
    stem = lexicon.stem[form]
    if not scratch.uses[stem, 0]:
        scratch.uses[stem, 1] = piece
    scratch.uses[stem, 0] += 1
    scratch.uses[stem, 2] = piece


@subroutine
def _read_pieces(
    tokens: Tokens, text: int, cut: Array, of_source: Array, lexicon: Lexicon, space: Space, scratch: _Scratch
) -> tuple[int, int]:
    """Sum the words of the sentences that are left. Returns the numbers of pieces and content words."""
    first, end = wide(tokens.text_sentences[text]), wide(tokens.text_sentences[text + 1])
    step, sums, pieces, content = (end - first) // _MOST_PIECES + 1, scratch.sums, 0, 0
    for start in range(first, end, step):
        for column in range(_SUMS):
            sums[pieces + 1, column] = sums[pieces, column]
        for sentence in range(start, min(start + step, end)):
            if cut[sentence]:
                continue
            sums[pieces + 1, _WORDS] += tokens.sentence_words[sentence + 1] - tokens.sentence_words[sentence]
            for word in span(tokens.sentence_words, sentence):
                form = wide(tokens.word_form[word])
                if not is_content(tokens.tag[tokens.word_head[word]]):
                    sums[pieces + 1, _STYLE] += lexicon.values[form, TOPIC]
                elif lexicon.values[form, CHANCE] > 0:  # A misspelling says nothing of the topic.
                    _add_content(lexicon, form, scratch, pieces)
                    if of_source[word] & IN_SOURCE:
                        sums[pieces + 1, TOPIC] += lexicon.values[form, SOURCE_TOPIC]
                        sums[pieces + 1, KEYWORDS] += lexicon.values[form, SOURCE_KEYWORDS]
                    scratch.words[content, 0], scratch.words[content, 1] = word, pieces
                    content += 1
        if sums[pieces + 1, _WORDS] > sums[pieces, _WORDS]:
            _place_vector(scratch, space, pieces, sums[pieces + 1, RARITY] - sums[pieces, RARITY])
            scratch.starts[pieces] = start
            pieces += 1
    scratch.starts[pieces] = end
    return pieces, content


@subroutine
def _sum_ties(
    tokens: Tokens, of_source: Array, lexicon: Lexicon, scratch: _Scratch, pieces: int, content: int
) -> None:
    sums, enclosed, uses = scratch.sums, scratch.enclosed, scratch.uses
    for first in range(pieces + 1):
        for end in range(pieces + 1):
            enclosed[first, end] = 0
    odds = np.float32(_CACHE_ODDS / sums[pieces, _WORDS])
    for place in range(content):
        word, piece = scratch.words[place, 0], scratch.words[place, 1]
        form, in_source = tokens.word_form[word], of_source[word] & IN_SOURCE
        stem = lexicon.stem[form]
        others = min(uses[stem, 0] - 1 + in_source, _MOST_TIES)
        if others and not lexicon.values[form, EMPTINESS]:
            tie = math.log(np.float32(1) + odds * np.float32(others) / lexicon.values[form, CHANCE])
            tie /= math.sqrt(np.float32(uses[stem, 0]))
            sums[piece + 1, _TIES] += tie
            if not in_source:
                enclosed[uses[stem, 1], uses[stem, 2] + 1] += tie
    for place in range(content):
        uses[lexicon.stem[tokens.word_form[scratch.words[place, 0]]], 0] = 0
    for piece in range(pieces):
        sums[piece + 1, _TIES] += sums[piece, _TIES]
    for first in range(pieces - 1, -1, -1):
        ties = 0.0
        for end in range(first + 1, pieces + 1):
            ties += enclosed[first, end]
            enclosed[first, end] = enclosed[first + 1, end] + ties


@helper
def _dot(vectors: Array, one: int, other: int, first: int, end: int) -> int:
    total = np.int32(0)
    for axis in range(first, end):
        total = np.int32(total + np.int32(vectors[one, axis] * vectors[other, axis]))
    return wide(total)


@subroutine
def _sum_products(scratch: _Scratch, pieces: int) -> None:
    """Fills the products where i is at least j."""
    products = scratch.products
    for one in range(pieces):
        general = company = 0
        for other in range(one):
            general += _dot(scratch.vectors, one, other, 0, VECTOR_SIZE)
            company += _dot(scratch.vectors, one, other, VECTOR_SIZE, _AXES)
            products[one + 1, other + 1, 0] = products[one, other + 1, 0] + general
            products[one + 1, other + 1, 1] = products[one, other + 1, 1] + company
        general = 2 * general + _dot(scratch.vectors, one, one, 0, VECTOR_SIZE)
        company = 2 * company + _dot(scratch.vectors, one, one, VECTOR_SIZE, _AXES)
        products[one + 1, one + 1, 0] = products[one, one, 0] + general
        products[one + 1, one + 1, 1] = products[one, one, 1] + company


@subroutine
def _list_runs(scratch: _Scratch, pieces: int) -> int:
    """Gather the sums of each run that may be cut, and return how many runs there are."""
    sums, products, gathered, runs = scratch.sums, scratch.products, scratch.gathered, 0
    for first in range(pieces):
        for end in range(first + 1, pieces + 1):
            words = sums[end, _WORDS] - sums[first, _WORDS]
            if min(words, sums[pieces, _WORDS] - words) < FEWEST_WORDS:
                continue
            scratch.runs[runs, 0], scratch.runs[runs, 1] = first, end
            for column in range(_TIES):
                gathered[column, runs] = sums[end, column] - sums[first, column]
            gathered[_TIES, runs] = sums[end, _TIES] - sums[first, _TIES] - scratch.enclosed[first, end]
            for kind in range(2):
                own = products[end, end, kind] - 2 * products[end, first, kind] + products[first, first, kind]
                gathered[_OWN + kind, runs] = own
                gathered[_SHARED + kind, runs] = (
                    products[pieces, end, kind] - products[pieces, first, kind] - own
                )
            runs += 1
    return runs


@helper
def _compare(scratch: _Scratch, runs: int, pieces: int, kind: int, cosines: Array, distances: Array) -> None:
    """The cosine of each run's vector and the rest's, and the distance between their means."""
    gathered, spread = scratch.gathered, np.float32((COMPANY_SIZE if kind else VECTOR_SIZE) * UNIT * UNIT)
    whole, weight = (
        np.float32(scratch.products[pieces, pieces, kind]),
        np.float32(scratch.sums[pieces, RARITY]),
    )
    for run in range(runs):
        own, shared = gathered[_OWN + kind, run], gathered[_SHARED + kind, run]
        rest = max(whole - _TWO * shared - own, _ZERO)
        near, far = _ONE / (gathered[RARITY, run] + _ONE), _ONE / (weight - gathered[RARITY, run] + _ONE)
        squares = max(own * near * near - _TWO * shared * near * far + rest * far * far, _ZERO)
        cosines[run] = shared / math.sqrt(own * rest + _ONE)
        distances[run] = math.sqrt(squares / ((near + far + _DRIFT) * spread))


@subroutine
def _measure_runs(scratch: _Scratch, runs: int, pieces: int) -> None:
    """Fills `scratch.measures`, in the order of MEASURES. Each loop is simple, to do many runs at once."""
    gathered, out, sizes = scratch.gathered, scratch.measures, scratch.measures[SIZE]
    content, words = np.float32(scratch.sums[pieces, _CONTENT] + 2), np.float32(scratch.sums[pieces, _WORDS])
    for run in range(runs):
        sizes[run] = math.sqrt(gathered[_CONTENT, run] + _ONE)
    for place, column in enumerate(_SUMMED_RATES):
        for run in range(runs):
            out[place, run] = gathered[column, run] / sizes[run]
    _compare(scratch, runs, pieces, 0, out[_LIKENESS], out[_DISTANCE])
    _compare(scratch, runs, pieces, 1, out[_COMPANY], out[_COMPANY_DISTANCE])
    for run in range(runs):
        out[_COMPANY, run] *= sizes[run]
    for run in range(runs):
        out[_SHARE, run] = min(gathered[_WORDS, run] / words, _ONE / _TWO)
    for run in range(runs):
        out[_OVERHANG, run] = max(_TWO * sizes[run] - content / sizes[run], _ZERO)
    for run in range(runs):
        out[_LOG_SIZE, run] = scratch.log_sizes[wide(gathered[_CONTENT, run])]
        out[_STARTS, run], out[_ENDS, run] = scratch.runs[run, 0] == 0, scratch.runs[run, 1] == pieces


@subroutine
def _judge(scratch: _Scratch, runs: int, pieces: int, weights: Array, usual: float) -> None:
    """Fills `scratch.scores`."""
    measures, scores, sizes = scratch.measures, scratch.scores, scratch.measures[SIZE]
    of_text, content = _ZERO, np.float32(scratch.sums[pieces, _CONTENT] + 2)
    for run in range(runs):
        scores[run] = 0
    for place in range(WORD_RATES):
        weight = weights[place]
        of_text += weight * np.float32(scratch.sums[pieces, _SUMMED_RATES[place]])
        for run in range(runs):
            scores[run] += weight * measures[place, run]
    for run in range(runs):
        # Where the rest is vague or off topic too, that partly excuses the run.
        of_rest = (of_text - scores[run] * sizes[run]) / (content - sizes[run] * sizes[run])
        scores[run] -= max(of_rest - usual, _ZERO) * sizes[run] * _EXCUSE
    for place in range(WORD_RATES, len(weights)):
        weight = weights[place]
        for run in range(runs):
            scores[run] += weight * measures[place, run]


@kernel
def _find_digressions(
    tokens: Tokens,
    rows: Array,
    cut: Array,
    of_source: Array,
    lexicon: Lexicon,
    space: Space,
    judges: Array,
    usual: Array,
    scratch: _Scratch,
    out: Digressions,
) -> None:
    for position, text in enumerate(rows):
        pieces, content = _read_pieces(tokens, text, cut, of_source, lexicon, space, scratch)
        _sum_ties(tokens, of_source, lexicon, scratch, pieces, content)
        _sum_products(scratch, pieces)
        runs = _list_runs(scratch, pieces)
        _measure_runs(scratch, runs, pieces)
        for place in range(len(out.totals)):
            for run in range(runs):
                out.totals[place] += scratch.measures[place, run]
        for judge in range(len(judges)):
            _judge(scratch, runs, pieces, judges[judge], usual[judge])
            for run in range(runs):
                if scratch.scores[run] > out.scores[position, judge]:
                    out.scores[position, judge] = scratch.scores[run]
                    out.firsts[position, judge] = scratch.starts[scratch.runs[run, 0]]
                    out.ends[position, judge] = scratch.starts[scratch.runs[run, 1]]


def find_digressions(
    tokens: Tokens,
    rows: Array,
    cut: Array,
    of_source: Array,
    lexicon: Lexicon,
    space: Space,
    judges: Array,
    usual: Array,
    with_totals: bool,
) -> Digressions:
    """The run that each judge scores highest in each of these texts, passing over the sentences in `cut`.

    `judges` is float32 (judges, MEASURES), and `of_source` is from `echoes.match_sources`. `usual` has
    each judge's weighted sum of the WORD_RATES, for one content word of the training texts.
    """
    edge = min(int(np.diff(tokens.text_sentences)[rows].max(initial=0)), _MOST_PIECES) + 1
    runs, longest = edge * (edge - 1) // 2, int(np.diff(tokens.text_words)[rows].max(initial=0))
    scratch = _Scratch(
        starts=np.empty(edge, np.int64),
        sums=np.zeros((edge, _SUMS)),
        enclosed=np.empty((edge, edge)),
        products=np.zeros((edge, edge, 2)),
        vectors=np.empty((edge, _AXES), np.int16),
        summed=np.zeros(_AXES, np.float32),
        whitened=np.empty(VECTOR_SIZE, np.float32),
        uses=np.zeros((len(lexicon.stem), 3), np.int32),
        words=np.empty((longest, 2), np.int32),
        runs=np.empty((runs, 2), np.int32),
        gathered=np.empty((_GATHERED, runs), np.float32),
        measures=np.empty((len(MEASURES), runs), np.float32),
        scores=np.empty(runs, np.float32),
        log_sizes=np.log(np.arange(1, longest + 2)).astype(np.float32) / 2,
    )
    shape = len(rows), len(judges)
    firsts, ends = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    out = Digressions(np.full(shape, -np.inf), firsts, ends, np.zeros(len(MEASURES) * with_totals))
    rows, cut, of_source = frozen(rows.astype(np.int64)), frozen(cut), frozen(of_source)
    _find_digressions(tokens, rows, cut, of_source, lexicon, space, frozen(judges), usual, scratch, out)
    return out
