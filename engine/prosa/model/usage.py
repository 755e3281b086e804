"""What a finder of padding knows of words: from the language, and from its training texts."""

import functools
from typing import NamedTuple

import numpy as np

from prosa.language.pack import Pack
from prosa.language.word_data import types_of, word_data
from prosa.stored import ByteTable, Floats, FloatTable, Hashes, Stored, require
from prosa_kernels.hashing import HashTable, build_table, empty_table, hash_strings, lookup_all, role_table
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.digressions import Reading
from prosa_kernels.learn.echoes import INSTRUCTION_ROLES, match_sources
from prosa_kernels.learn.ngrams import number_keys
from prosa_kernels.learn.pieces import (
    AXES,
    COMPANY_SIZE,
    FIRST_FORM,
    HABIT_AXES,
    HABITS,
    OTHER_FORM,
    SUBJECT_AXES,
    Forms,
    Lexicon,
    Space,
    make_space,
)
from prosa_kernels.learn.screening import KEYWORD
from prosa_kernels.model.word_data import CONCRETENESS, VECTOR_SIZE, WELL_SPELLED, WordData

_GENERAL_SHARE = 0.1  # Of a text's words, those that come from the language and not from the topic.
_UNLISTED = 0.3  # How much rarer than in the language a word is, if too few training texts used it.
_SOURCE_SHARE = 0.002  # Of an answer's words, about those that are any one word of its source.
_MOST_SOURCED = 2.0  # Nats. With more, a passage in own words would look odd beside a quotation.
_SOURCE_WRITERS = 0.3  # Of the answers, about those that have any one rare word of their source.
_HALF_RARE = 3e-4  # The chance of a word that counts half in a mean of vectors.
_MIDDLING = 3.5  # Concreteness.
_LISTED_AS_EMPTY = 0.6  # What that adds to the vagueness of a word.
_MARKS = (",", "?", "!", '"', ";")  # Those whose use is a writer's habit.


@functools.cache
def empty_words(pack: Pack) -> WordData:
    """Of the words that would suit any subject."""
    return word_data(
        pack, types_of([word for (line,) in pack.rows("empty_words", 1) for word in line.split()])
    )


@functools.cache
def _tables(pack: Pack) -> tuple[HashTable, HashTable, HashTable]:
    """The stems of empty words, the words of instructions, and the marks."""
    instructions = role_table(pack.roles("instructions", INSTRUCTION_ROLES).values())
    return build_table(empty_words(pack).stem), instructions, build_table(hash_strings(_MARKS))


class Words(NamedTuple):
    """What a batch's words are like, whichever model reads them."""

    #: For each type: its chance in the language, which is NaN if the pack lacks it, and the rest.
    general: Array
    is_empty: Array
    concreteness: Array
    stem: Array
    instruction_roles: Array
    forms: Forms
    #: For each word, what the text's source has of it.
    of_source: Array


def read_words(batch: Batch) -> Words:
    """Call it through `batch.shared`."""
    data, hashes = batch.word_data, batch.tokens.types.hash
    empty, instructions, marks = _tables(batch.pack)
    general = 10 ** (data.frequency.astype(np.float64) - 9)
    place = np.where(data.rank > 0, data.rank - 1 + len(_MARKS), lookup_all(marks, hashes))
    forms = Forms(
        habit=np.where((place >= 0) & (place < HABITS - FIRST_FORM), FIRST_FORM + place, OTHER_FORM).astype(
            np.uint8
        ),
        is_misspelt=data.flags & WELL_SPELLED == 0,
        rarity=np.fmax(_HALF_RARE / (_HALF_RARE + general), 0).astype(np.float32),
    )
    return Words(
        general=general,
        is_empty=lookup_all(empty, data.stem) >= 0,
        concreteness=np.nan_to_num(data.norms[:, CONCRETENESS] - _MIDDLING),
        stem=number_keys(empty_table(batch.types), 0, data.stem)[0],
        instruction_roles=np.maximum(lookup_all(instructions, hashes), 0),
        forms=forms,
        of_source=frozen(match_sources(batch.tokens, batch.sources)),
    )


class Vagueness(Stored):
    """Rates a word vector: 0 for an ordinary word, and 1 for one that would suit any subject."""

    #: Whole numbers, so that a product is exact in whichever order it is summed.
    direction: Floats
    ordinary: float
    empty: float

    def rate(self, data: WordData) -> Array:
        products = data.vectors.take(data.vector_row, axis=0).astype(np.float32) @ self.direction
        return np.maximum((products - self.ordinary) / (self.empty - self.ordinary), 0) * (
            data.vector_row >= 0
        )


class Usage(Stored):
    """How the training texts used words. It lists only those that several writers shared."""

    keys: Hashes
    #: For each word: its share of the running words, the share of writers who used it, and its log odds of
    #: being in a text's opening and in its ending.
    uses: FloatTable
    #: The share of the running words under which a word would not be listed.
    least_share: float
    #: A vector for each word, which is near those of the words that the same texts used.
    company: ByteTable
    #: For `pieces.make_space`.
    of_vectors: FloatTable
    company_scale: float
    of_habits: FloatTable
    centre: Floats
    vagueness: Vagueness
    #: Hashes of the runs of words that several writers had alike, such as those of the prompt.
    stock: Hashes

    @functools.cached_property
    def _table(self) -> HashTable:
        return build_table(self.keys)

    @functools.cached_property
    def _columns(self) -> Array:
        """Of `uses`, with a last word that is not listed."""
        return np.pad(self.uses.T, ((0, 0), (0, 1)))

    @functools.cached_property
    def _company(self) -> Array:
        """With a first word that is not listed."""
        return frozen(np.pad(self.company, ((1, 0), (0, 0))))

    @functools.cached_property
    def _space(self) -> Space:
        return make_space(self.of_vectors, self.of_habits, self.company_scale, self.centre)

    @functools.cached_property
    def stock_table(self) -> HashTable:
        return build_table(self.stock, room=2 * len(self.stock))

    def read(self, batch: Batch) -> Reading:
        """The batch, with what is known of its types."""
        words, rows = batch.shared(read_words), lookup_all(self._table, batch.tokens.types.hash)
        shares, writers, opening, closing = self._columns.take(rows, axis=1)
        shares = np.where(rows >= 0, shares, _UNLISTED * np.minimum(words.general, self.least_share))
        chance = (1 - _GENERAL_SHARE) * shares + _GENERAL_SHARE * words.general
        topic, data, rarity = (
            np.nan_to_num(np.log(chance / words.general)),
            batch.word_data,
            words.forms.rarity,
        )
        keywords = writers * (topic > KEYWORD)
        sourced = [np.zeros(len(rows))] * 2
        if batch.sources:
            in_source = np.minimum(np.log(_SOURCE_SHARE / words.general), _MOST_SOURCED)
            sourced = [np.fmax(in_source - topic, 0), np.maximum(_SOURCE_WRITERS * rarity - keywords, 0)]
        vagueness = (self.vagueness.rate(data) + _LISTED_AS_EMPTY * words.is_empty) * rarity
        columns = [topic, keywords, vagueness, words.concreteness, rarity, chance]
        columns += [words.is_empty, *sourced, opening, closing]
        values = frozen(np.stack(columns, axis=1, dtype=np.float32))
        lexicon = Lexicon(
            values, words.stem, data.vector_row, data.vectors, rows + 1, self._company, words.forms
        )
        return Reading(batch.tokens, words.of_source, lexicon, self._space)

    def check(self) -> None:
        shapes = (
            (self.uses, (len(self.keys), 4)),
            (self.company, (len(self.keys), COMPANY_SIZE)),
            (self.of_vectors, (VECTOR_SIZE, SUBJECT_AXES)),
            (self.of_habits, (HABITS, HABIT_AXES)),
            (self.centre, (AXES,)),
            (self.vagueness.direction, (VECTOR_SIZE,)),
        )
        require(all(array.shape == shape for array, shape in shapes), "word usage of the wrong shape")
        require((self.uses[:, 0] > 0).all() and self.least_share > 0, "wrong shares of words")
        require(-1e7 < self.vagueness.ordinary < self.vagueness.empty < 1e7, "a wrong scale of vagueness")
