"""Finding the sentences of a text that are padding."""

import functools
from typing import Any, NamedTuple

import numpy as np

from prosa.language.pack import Pack
from prosa.language.word_data import types_of, word_data
from prosa.stored import ByteTable, Floats, FloatTable, Hashes, Stored, require
from prosa_kernels.hashing import HashTable, build_table, empty_table, lookup_all, role_table
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn import digressions
from prosa_kernels.learn.digressions import COMPANY_SIZE, MEASURES, Digressions, Lexicon, Space
from prosa_kernels.learn.echoes import (
    IN_SOURCE,
    INSTRUCTION,
    INSTRUCTION_ROLES,
    OWN,
    QUOTED,
    REPEATED,
    find_echoes,
    match_sources,
)
from prosa_kernels.learn.ngrams import number_keys
from prosa_kernels.learn.screening import KEYWORD
from prosa_kernels.model.word_data import CONCRETENESS, VECTOR_SIZE

#: Why a sentence is cut, by its code. The last two are those of the judges of digressions, in their order.
REASONS = ("", "repeated", "quoted", "instruction", "unrelated", "filler")
_FIRST_JUDGED = INSTRUCTION + 1
_RESTATED = 0.06  # The share of a text's words that may be repeats, such as its thesis in its conclusion.
_MOST_DIGRESSIONS = 12
#: Most of a text, with this share of its words from the source, is likely an answer in its writer's words.
_ANSWERING, _FOR_ANSWER = 0.25, 20.0
_CAUTION, _MOST_CAUTION = 2.0, 2.2  # In a judge's units. Two thirds of a text take the most.
_WITHIN_PROMPT = 2  # Sentences of its own that a prompt may have between those that are recognised.

_GENERAL_SHARE = 0.1  # Of a text's words, those that come from the language and not from the topic.
_UNLISTED = 0.3  # How much rarer than in the language a word is, if too few training texts used it.
_SOURCE_SHARE = 0.002  # Of an answer's words, about those that are any one word of its source.
_MOST_SOURCED = 2.0  # Nats. With more, a passage in own words would look odd beside a quotation.
_HALF_RARE = 3e-4  # The chance of a word that counts half in a mean of vectors.
_MIDDLING = 3.5  # Concreteness.


@functools.cache
def _empty_stems(pack: Pack) -> HashTable:
    words = [word for (line,) in pack.rows("empty_words", 1) for word in line.split()]
    return build_table(word_data(pack, types_of(words)).stem)


@functools.cache
def _instruction_words(pack: Pack) -> HashTable:
    return role_table(pack.roles("instructions", INSTRUCTION_ROLES).values())


class Words(NamedTuple):
    """What a batch's words are like, whichever model reads them."""

    #: For each type: its chance in the language, which is NaN if the pack lacks it, and the rest.
    general: Array
    rarity: Array
    is_empty: Array
    concreteness: Array
    stem: Array
    instruction_roles: Array
    #: For each word, what the text's source has of it.
    of_source: Array


def read_words(batch: Batch) -> Words:
    """Call it through `batch.shared`."""
    data = batch.word_data
    general = 10 ** (data.frequency.astype(np.float64) - 9)
    return Words(
        general=general,
        rarity=np.nan_to_num(_HALF_RARE / (_HALF_RARE + general)),
        is_empty=lookup_all(_empty_stems(batch.pack), data.stem) >= 0,
        concreteness=np.nan_to_num(data.norms[:, CONCRETENESS] - _MIDDLING),
        stem=number_keys(empty_table(batch.types), 0, data.stem)[0],
        instruction_roles=np.maximum(lookup_all(_instruction_words(batch.pack), batch.tokens.types.hash), 0),
        of_source=match_sources(batch.tokens, batch.sources),
    )


class Usage(Stored):
    """How the training texts used words. It lists only those that several writers shared."""

    keys: Hashes
    #: Each word's share of the running words, and the share under which a word would not be listed.
    shares: Floats
    least_share: float
    #: A vector for each word, which is near those of the words that the same texts used.
    company: ByteTable
    #: The fields of `digressions.Space`.
    whitening: FloatTable
    company_scale: float
    centre: Floats
    #: Hashes of the runs of words that several writers had alike, such as those of the prompt.
    stock: Hashes

    @functools.cached_property
    def _table(self) -> HashTable:
        return build_table(self.keys)

    @functools.cached_property
    def stock_table(self) -> HashTable:
        return build_table(self.stock, room=2 * len(self.stock))

    @property
    def space(self) -> Space:
        return Space(self.whitening, float(self.company_scale), self.centre)

    def lexicon(self, batch: Batch) -> Lexicon:
        """What is known of the batch's types."""
        words, rows = batch.shared(read_words), lookup_all(self._table, batch.tokens.types.hash)
        unlisted = _UNLISTED * np.minimum(words.general, self.least_share)
        shares = np.where(rows >= 0, np.append(self.shares, 0)[rows], unlisted)
        chance = (1 - _GENERAL_SHARE) * shares + _GENERAL_SHARE * words.general
        topic = np.nan_to_num(np.log(chance / words.general))
        sourced = np.fmax(topic, np.minimum(np.log(_SOURCE_SHARE / words.general), _MOST_SOURCED))
        keywords, sourced_keywords = np.maximum(topic - KEYWORD, 0), np.maximum(sourced - KEYWORD, 0)
        columns = [topic, keywords, words.is_empty, words.concreteness, words.rarity, chance]
        columns += [sourced - topic, sourced_keywords - keywords]
        values, data = frozen(np.stack(columns, axis=1, dtype=np.float32)), batch.word_data
        return Lexicon(values, words.stem, data.vector_row, data.vectors, rows, self.company)

    def check(self) -> None:
        require(self.company.shape == (len(self.keys), COMPANY_SIZE), "word usage of the wrong shape")
        require(len(self.shares) == len(self.keys), "word usage of the wrong shape")
        require((self.shares > 0).all() and self.least_share > 0, "wrong shares of words")
        require(self.whitening.shape == (VECTOR_SIZE, VECTOR_SIZE), "word usage of the wrong shape")
        require(len(self.centre) == VECTOR_SIZE + COMPANY_SIZE, "word usage of the wrong shape")


def _sourced_share(batch: Batch, found: Digressions) -> Array:
    """The share of each run's words that its source has, with rare words counting the most."""
    words, edges = batch.shared(read_words), batch.tokens.sentence_words
    # These are integers, so that no sum depends on the texts before.
    weights = np.rint(100 * words.rarity * ~words.is_empty).astype(np.int64)[batch.tokens.word_form]
    sourced, every = (
        np.append(0, np.cumsum(own))[edges] for own in (weights * (words.of_source & IN_SOURCE), weights)
    )
    return (sourced[found.ends] - sourced[found.firsts]) / (every[found.ends] - every[found.firsts] + 1)


def _prompt_sentences(kinds: Array) -> Array:
    """Marks one text's instructions, with the quotations around them and the few sentences in between."""
    known, marked = np.flatnonzero(kinds >= QUOTED), np.zeros(len(kinds), bool)
    for near in np.split(known, np.flatnonzero(np.diff(known) > _WITHIN_PROMPT + 1) + 1):
        marked[near[0] : near[-1] + 1] = (kinds[near] == INSTRUCTION).any()
    return marked


def _cut_echoes(kinds: Array, quotes: bool, instructs: bool) -> Array:
    """The reasons of one text's sentences, if it has too many quotations or instructions."""
    reasons = kinds * ((kinds == REPEATED) | quotes)
    if instructs:
        reasons = np.where(_prompt_sentences(kinds), np.maximum(kinds, QUOTED), reasons)
    return reasons if (reasons == OWN).any() else kinds * (kinds == REPEATED)


class Finder(Stored):
    """Finds padding in the texts of one --by value."""

    usage: Usage
    #: A row of weights for each judge of digressions, and its sum for a usual content word.
    judges: FloatTable
    usual: Floats
    #: The evidence that a text may hold, for each of the REASONS but the first.
    limits: Floats

    def check(self) -> None:
        self.usage.check()
        require(self.judges.shape == (len(REASONS) - _FIRST_JUDGED, len(MEASURES)), "wrong judges of padding")
        require(
            len(self.limits) == len(REASONS) - 1 and len(self.usual) == len(self.judges),
            "wrong limits of padding",
        )

    def echoes(self, batch: Batch, rows: Array) -> tuple[Array, Array]:
        """The kind of each sentence, and every text's evidence of each kind.

        That is the share of its words that are repeated, and the numbers in quotations and in instructions.
        """
        tokens, known = batch.tokens, batch.shared(read_words)
        kinds = find_echoes(tokens, rows, self.usage.stock_table, known.of_source, known.instruction_roles)
        found, words = np.flatnonzero(kinds), np.diff(tokens.text_words)
        evidence = np.zeros((batch.rows, INSTRUCTION))
        texts = np.searchsorted(tokens.text_sentences, found, "right") - 1
        np.add.at(evidence, (texts, kinds[found] - 1), np.diff(tokens.sentence_words)[found])
        # Without words of its own, a text is a copy and not a padded text.
        evidence[words - evidence.sum(axis=1) < digressions.FEWEST_WORDS, QUOTED - 1 :] = 0
        evidence[:, REPEATED - 1] /= np.maximum(words, 1)
        return kinds, evidence

    def digressions(
        self, batch: Batch, rows: Array, cut: Array, lexicon: Lexicon, with_totals: bool = False
    ) -> Digressions:
        """The oddest run of each of these texts, by each judge, among the sentences that are not `cut`."""
        of_source, space = batch.shared(read_words).of_source, self.usage.space
        found = digressions.find_digressions(
            batch.tokens, rows, cut, of_source, lexicon, space, self.judges, self.usual, with_totals
        )
        # Cutting most of a real text would ruin its score, so the more is cut, the more evidence it takes.
        left = np.append(0, np.cumsum(np.diff(batch.tokens.sentence_words) * (cut == OWN)))
        words = np.diff(left[batch.tokens.text_sentences])[rows, None] + 1
        rest = words - (left[found.ends] - left[found.firsts])
        caution = np.minimum(_CAUTION * np.log(words / rest) ** 2, _MOST_CAUTION)
        if batch.sources:
            caution += _FOR_ANSWER * ((rest < words / 2) & (_sourced_share(batch, found) > _ANSWERING))
        return found._replace(scores=found.scores - caution)

    def find(self, batch: Batch, rows: Array) -> tuple[Array, Array]:
        """For each sentence of the batch, its position in REASONS; and whether each text counts as padded.

        Only the texts in `rows` are searched. Repeats are cut from any text that has more than a few, but
        make it padded only if real texts seldom have so many.
        """
        kinds, evidence = self.echoes(batch, rows)
        is_restating = evidence[:, REPEATED - 1] <= _RESTATED
        kinds[(kinds == REPEATED) & np.repeat(is_restating, np.diff(batch.tokens.text_sentences))] = OWN
        reasons, is_over = kinds * (kinds == REPEATED), evidence > self.limits[:INSTRUCTION]
        is_padded: Any = is_over.any(axis=1)
        for row in np.flatnonzero(is_over[:, 1:].any(axis=1)):
            own = slice(*batch.tokens.text_sentences[row : row + 2])
            reasons[own] = _cut_echoes(kinds[own], *is_over[row, 1:])
        lexicon = self.usage.lexicon(batch)
        for _ in range(_MOST_DIGRESSIONS):
            found = self.digressions(batch, rows, reasons, lexicon)
            excess = found.scores - self.limits[INSTRUCTION:]
            padded = np.flatnonzero(excess.max(axis=1) > 0)
            for position, judge in zip(padded, excess[padded].argmax(axis=1), strict=True):
                run = reasons[found.firsts[position, judge] : found.ends[position, judge]]
                run[run == OWN] = _FIRST_JUDGED + judge
            if not len(rows := rows[padded]):
                break
            is_padded[rows] = True
        return reasons, is_padded
