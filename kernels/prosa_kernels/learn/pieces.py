"""A text read into pieces, which are usually its sentences, each with sums over its words and a vector."""

import math
from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.vectors import EMBEDDING, LANES, RUN, multiply
from prosa_kernels.hints import either, prefetch
from prosa_kernels.jit import Array, frozen, helper, kernel, span, subroutine, wide
from prosa_kernels.learn.echoes import IN_SOURCE
from prosa_kernels.model import tags
from prosa_kernels.model.shapes import CAPITALISED, PLACEHOLDER, is_lower_case
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import VECTOR_SIZE

#: The columns of `Lexicon.values`. The first five are summed over content words.
TOPIC, KEYWORDS, VAGUENESS, CONCRETENESS, RARITY = range(5)
CHANCE, IS_EMPTY, SOURCE_TOPIC, SOURCE_KEYWORDS, OPENING, CLOSING = range(5, 11)
#: The further columns of `Pieces.sums`.
PHRASING, SLIPS, NAMES, CONTENT, WORDS, TIES = range(5, 11)
SUMS = TIES + 1

#: A writer's habits are counts: of each tag, of these six, and of the commonest marks and words.
_SENTENCES, _SMALL_STARTS, _MISSPELT, _CAPITALS, _LETTERS, _RARE = range(len(tags.NAMES), len(tags.NAMES) + 6)
OTHER_FORM, FIRST_FORM, HABITS = _RARE + 1, _RARE + 2, EMBEDDING
#: The axes of a piece's vector: those of its subject, the last of which the training texts' own use of words
#: adds to, and those of its writer's habits.
SUBJECT_AXES, COMPANY_SIZE, HABIT_AXES = 64, 32, 32
AXES = SUBJECT_AXES + HABIT_AXES
#: A piece's vector is rounded to integers, whose products the compiler may add in any order.
UNIT, _LARGEST = 8.0, 4000.0
#: Sums and weights are rounded to at most these, so that no product of EMBEDDING of them overflows.
_LARGEST_SUM, _LARGEST_WEIGHT = 8191.0, 4095
MOST_PIECES = 128  # In a text of more sentences, each piece has several.
_CACHE_ODDS = 1 / 3  # That a writer takes a word from the rest of the text, and not from the language.
_MOST_TIES = 3
_AHEAD = 24  # Words. A rare one's vector is loaded while these are read.
_FEW_WORDS = 3  # Added to a piece's words, so that a very short one is no sure opening or ending.


class Forms(NamedTuple):
    """What each type of a batch tells of a writer's habits."""

    habit: Array  # uint8: OTHER_FORM, or its own column.
    is_misspelt: Array
    rarity: Array  # float32, from 0 to 1.


class Lexicon(NamedTuple):
    """What is known of each type of a batch."""

    #: float32 (types, 11). CHANCE is the type's share of a usual text, or NaN if it is unknown. The SOURCE
    #: columns are what TOPIC and KEYWORDS gain where the text's source has the word.
    values: Array
    stem: Array  # int32, below the number of types.
    vector_row: Array  # int32 row of `vectors`, or -1.
    vectors: Array  # int8 (rows, VECTOR_SIZE)
    company_row: Array  # int32 row of `company`, which is all zero for a word that is not listed.
    company: Array  # int8 (rows, COMPANY_SIZE)
    forms: Forms


class Space(NamedTuple):
    """Turns sums into axes on which one word of a text varies by about UNIT."""

    weights: Array  # int16, in blocks as `multiply` reads them: those of word vectors, then of habits.
    scales: Array  # float32 (AXES): what one step of `weights` is worth.
    company_scale: float
    #: float32 (AXES): what is taken off a subject for each unit of rarity, and off habits for each word.
    centre: Array


def make_space(of_vectors: Array, of_habits: Array, company_scale: float, centre: Array) -> Space:
    """From tables of (VECTOR_SIZE, SUBJECT_AXES) and (HABITS, HABIT_AXES)."""
    table = np.hstack([of_vectors, of_habits])
    scales = np.abs(table).max(axis=0, initial=1e-9) / _LARGEST_WEIGHT
    blocks = (
        np.rint(table / scales).astype(np.int16).reshape(-1, RUN, AXES // LANES, LANES).transpose(2, 0, 3, 1)
    )
    return Space(frozen(blocks.ravel()), frozen(scales.astype(np.float32)), float(company_scale), centre)


class Pieces(NamedTuple):
    """Room for one text at a time."""

    starts: Array  # The first sentence of each piece.
    sums: Array  # float32 (pieces + 1, SUMS): over the pieces before each.
    edges: Array  # float32 (pieces, 2): how much each is like an opening, and like an ending.
    enclosed: Array  # [i, j] has the ties of stems that occur only in pieces i to j - 1.
    vectors: Array  # int16 (pieces, AXES)
    summed: Array  # float32 (VECTOR_SIZE)
    company: Array  # int32 (COMPANY_SIZE)
    habits: Array  # float32 (HABITS)
    rounded: Array  # int16 (EMBEDDING)
    products: Array  # int32 (AXES)
    placed: Array  # float32 (AXES)
    uses: Array  # int32 (stems, 3): how often the text has a stem, and its first and last piece.
    words: Array  # int32 (words, 2): the text's content words, each with its piece.
    tied: Array  # int32: the places among `words` of those whose stem occurs elsewhere.


def make_pieces(pieces: int, words: int, stems: int) -> Pieces:
    return Pieces(
        starts=np.empty(pieces + 1, np.int64),
        sums=np.zeros((pieces + 1, SUMS), np.float32),
        edges=np.empty((pieces, 2), np.float32),
        enclosed=np.empty((pieces + 1, pieces + 1), np.float32),
        vectors=np.empty((pieces, AXES), np.int16),
        summed=np.zeros(VECTOR_SIZE, np.float32),
        company=np.zeros(COMPANY_SIZE, np.int32),
        habits=np.zeros(HABITS, np.float32),
        rounded=np.empty(EMBEDDING, np.int16),
        products=np.empty(AXES, np.int32),
        placed=np.empty(AXES, np.float32),
        uses=np.zeros((stems, 3), np.int32),
        words=np.empty((words + 1, 2), np.int32),
        tied=np.empty(words + 1, np.int32),
    )


@helper
def _add_habits(tokens: Tokens, sentence: int, forms: Forms, habits: Array) -> int:
    """Returns the number of misspellings."""
    misspelt = capitals = letters = 0
    rare = np.float32(0)
    for token in span(tokens.sentence_tokens, sentence):
        form, shape = tokens.form[token], tokens.shape[token]
        habits[tokens.tag[token]] += np.float32(1)
        habits[forms.habit[form]] += np.float32(1)
        misspelt += forms.is_misspelt[form] & is_lower_case(shape) & (shape & PLACEHOLDER == 0)
        capitals += shape & CAPITALISED
        letters += tokens.types.letters[form]
        rare += forms.rarity[form]
    habits[OTHER_FORM] = 0
    habits[_SENTENCES] += 1
    habits[_SMALL_STARTS] += is_lower_case(tokens.shape[tokens.sentence_tokens[sentence]])
    habits[_MISSPELT] += misspelt
    habits[_CAPITALS] += capitals
    habits[_LETTERS] += letters
    habits[_RARE] += rare
    return misspelt


@kernel
def _count_habits(tokens: Tokens, forms: Forms, out: Array) -> None:
    for sentence in range(len(out)):
        _add_habits(tokens, sentence, forms, out[sentence])


def count_habits(tokens: Tokens, forms: Forms) -> Array:
    """(sentences, HABITS)."""
    out = np.zeros((len(tokens.sentence_words) - 1, HABITS), np.float32)
    _count_habits(tokens, forms, out)
    return out


@helper
def _project(sums: Array, space: Space, first: int, end: int, pieces: Pieces) -> None:
    """Fills the products of these axes, and clears `sums`."""
    for row in range(EMBEDDING):
        value = min(max(sums[row], np.float32(-_LARGEST_SUM)), np.float32(_LARGEST_SUM))
        pieces.rounded[row], sums[row] = np.int16(np.rint(value)), 0
    for block in range(first // LANES, end // LANES):
        multiply(pieces.rounded, space.weights, block, pieces.products)


@helper
def _place_vector(pieces: Pieces, space: Space, piece: int) -> None:
    """Move what was summed for a piece into the space."""
    placed, sums = pieces.placed, pieces.sums
    rarity, words = sums[piece + 1, RARITY] - sums[piece, RARITY], sums[piece + 1, WORDS] - sums[piece, WORDS]
    _project(pieces.summed, space, wide(0), wide(SUBJECT_AXES), pieces)
    _project(pieces.habits, space, wide(SUBJECT_AXES), wide(AXES), pieces)
    for axis in range(AXES):
        weight = rarity if axis < SUBJECT_AXES else words
        placed[axis] = np.float32(pieces.products[axis]) * space.scales[axis] - weight * space.centre[axis]
    for axis in range(COMPANY_SIZE):
        own = np.float32(pieces.company[axis]) * np.float32(space.company_scale)
        placed[SUBJECT_AXES - COMPANY_SIZE + axis] += own
        pieces.company[axis] = 0
    for axis in range(AXES):
        pieces.vectors[piece, axis] = np.int16(
            min(max(placed[axis], np.float32(-_LARGEST)), np.float32(_LARGEST))
        )


@helper
def _add_content(lexicon: Lexicon, form: int, in_source: int, pieces: Pieces, piece: int) -> None:
    for column in range(CHANCE):
        pieces.sums[piece + 1, column] += lexicon.values[form, column]
    if in_source:
        pieces.sums[piece + 1, TOPIC] += lexicon.values[form, SOURCE_TOPIC]
        pieces.sums[piece + 1, KEYWORDS] += lexicon.values[form, SOURCE_KEYWORDS]
    row, listed = lexicon.vector_row[form], lexicon.company_row[form]
    if row >= 0:
        weight = lexicon.values[form, RARITY]
        for axis in range(VECTOR_SIZE):
            pieces.summed[axis] += weight * np.float32(lexicon.vectors[row, axis])
    for axis in range(COMPANY_SIZE):
        pieces.company[axis] += lexicon.company[listed, axis]
    stem = lexicon.stem[form]
    pieces.uses[stem, 1] = either(pieces.uses[stem, 0] > 0, wide(pieces.uses[stem, 1]), piece)
    pieces.uses[stem, 0] += 1
    pieces.uses[stem, 2] = piece


@helper
def _prefetch_word(lexicon: Lexicon, form: int) -> None:
    prefetch(lexicon.values, form * lexicon.values.shape[1])
    prefetch(lexicon.vectors, lexicon.vector_row[form] * VECTOR_SIZE)
    prefetch(lexicon.vectors, lexicon.vector_row[form] * VECTOR_SIZE + VECTOR_SIZE - 1)
    prefetch(lexicon.company, lexicon.company_row[form] * COMPANY_SIZE)


@helper
def _add_words(
    tokens: Tokens, sentence: int, of_source: Array, lexicon: Lexicon, pieces: Pieces, piece: int
) -> None:
    sums, values = pieces.sums, lexicon.values
    first = content = wide(sums[piece + 1, CONTENT])
    phrasing = opening = closing = np.float32(0)
    names = 0
    # Nothing branches on a word's class, which the processor could not foresee.
    for word in span(tokens.sentence_words, sentence):
        form, tag = tokens.word_form[word], tokens.tag[tokens.word_head[word]]
        phrasing += values[form, TOPIC] * np.float32(not tags.is_content(tag))
        opening += values[form, OPENING]
        closing += values[form, CLOSING]
        names += (tag == tags.PROPN) & (of_source[word] & IN_SOURCE == 0)
        pieces.words[content, 0], pieces.words[content, 1] = word, piece
        _prefetch_word(lexicon, wide(tokens.word_form[min(word + _AHEAD, len(tokens.word_form) - 1)]))
        content += tags.is_content(tag) & (values[form, CHANCE] > 0)  # A misspelling tells no topic.
    for place in range(first, content):
        word = pieces.words[place, 0]
        _add_content(lexicon, wide(tokens.word_form[word]), wide(of_source[word] & IN_SOURCE), pieces, piece)
    sums[piece + 1, CONTENT] = content
    sums[piece + 1, PHRASING] += phrasing
    sums[piece + 1, NAMES] += names
    sums[piece + 1, WORDS] += tokens.sentence_words[sentence + 1] - tokens.sentence_words[sentence]
    pieces.edges[piece, 0] += opening
    pieces.edges[piece, 1] += closing


@subroutine
def read_pieces(
    tokens: Tokens, text: int, cut: Array, of_source: Array, lexicon: Lexicon, space: Space, pieces: Pieces
) -> int:
    """Sum the words of the sentences that are not `cut`. Returns the number of pieces."""
    first, end = wide(tokens.text_sentences[text]), wide(tokens.text_sentences[text + 1])
    step, sums, count = (end - first) // MOST_PIECES + 1, pieces.sums, 0
    for start in range(first, end, step):
        for column in range(SUMS):
            sums[count + 1, column] = sums[count, column]
        pieces.edges[count, 0] = pieces.edges[count, 1] = 0
        for sentence in range(start, min(start + step, end)):
            if not cut[sentence]:
                sums[count + 1, SLIPS] += _add_habits(tokens, sentence, lexicon.forms, pieces.habits)
                _add_words(tokens, sentence, of_source, lexicon, pieces, count)
        words = sums[count + 1, WORDS] - sums[count, WORDS]
        if words:
            _place_vector(pieces, space, count)
            for side in range(2):
                pieces.edges[count, side] /= math.sqrt(words + _FEW_WORDS)
            pieces.starts[count] = start
            count += 1
    pieces.starts[count] = end
    return count


@subroutine
def sum_ties(tokens: Tokens, of_source: Array, lexicon: Lexicon, pieces: Pieces, count: int) -> None:
    """Fills the TIES and `enclosed`, after `read_pieces`."""
    sums, enclosed, uses, content = (
        pieces.sums,
        pieces.enclosed,
        pieces.uses,
        wide(pieces.sums[count, CONTENT]),
    )
    for first in range(count + 1):
        for end in range(count + 1):
            enclosed[first, end] = 0
    odds = np.float32(_CACHE_ODDS / sums[count, WORDS])
    tied = 0
    for place in range(content):  # Whether a word has ties cannot be predicted, so those are listed first.
        word = pieces.words[place, 0]
        form, pieces.tied[tied] = tokens.word_form[word], place
        is_shared = uses[lexicon.stem[form], 0] + (of_source[word] & IN_SOURCE) > 1
        tied += is_shared & (lexicon.values[form, IS_EMPTY] == 0)
    for at in range(tied):
        word, piece = pieces.words[pieces.tied[at], 0], pieces.words[pieces.tied[at], 1]
        form, in_source = tokens.word_form[word], of_source[word] & IN_SOURCE
        stem = lexicon.stem[form]
        others = min(uses[stem, 0] - 1 + in_source, _MOST_TIES)
        tie = math.log(np.float32(1) + odds * np.float32(others) / lexicon.values[form, CHANCE])
        tie /= math.sqrt(np.float32(uses[stem, 0]))
        sums[piece + 1, TIES] += tie
        if not in_source:
            enclosed[uses[stem, 1], uses[stem, 2] + 1] += tie
    for place in range(content):
        uses[lexicon.stem[tokens.word_form[pieces.words[place, 0]]], 0] = 0
    for piece in range(count):
        sums[piece + 1, TIES] += sums[piece, TIES]
    for first in range(count - 1, -1, -1):
        ties = np.float32(0)
        for end in range(first + 1, count + 1):
            ties += enclosed[first, end]
            enclosed[first, end] = enclosed[first + 1, end] + ties
