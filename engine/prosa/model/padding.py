"""Finding the sentences of a text that are padding."""

from typing import Any

import numpy as np

from prosa.model.usage import Usage, read_words
from prosa.stored import Floats, FloatTable, Stored, require
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array
from prosa_kernels.learn import digressions
from prosa_kernels.learn.digressions import MEASURES, Digressions, Reading
from prosa_kernels.learn.echoes import INSTRUCTION, OWN, QUOTED, REPEATED, SETS_QUESTION, find_echoes
from prosa_kernels.learn.pieces import CLOSING
from prosa_kernels.model.morphology import FIRST_PERSON, SINGULAR
from prosa_kernels.model.shapes import CAPITALISED, HAS_LETTER
from prosa_kernels.model.tags import VERB
from prosa_kernels.model.tokens import Tokens

#: Why a sentence is cut, by its code. "unrelated" and "filler" are the judges of digressions, in their order.
REASONS = ("", "repeated", "quoted", "instruction", "unrelated", "filler", "doubtful")
_FIRST_JUDGED, _DOUBTFUL = INSTRUCTION + 1, len(REASONS) - 1
_RESTATED = 0.06  # The share of a text's words that may be repeats, such as its thesis in its conclusion.
_MOST_DIGRESSIONS = 12
_CAUTION, _MOST_CAUTION = 1.0, 1.1  # In a judge's units. Two thirds of a text take the most.
_WITHIN_PROMPT = 2  # Sentences of its own that a prompt may have between those that are recognised.
_BEFORE_INSTRUCTION = 6  # The most sentences in which a prompt sets out its question.
_I = FIRST_PERSON | SINGULAR


def _start_of_prompt(batch: Batch, reading: Reading, row: int, instruction: int) -> int:
    """The sentence at which a prompt begins to set out its question, before it says what to write.

    A prompt is edited and impersonal, so it reaches back no further than a slip or an "I", nor over more
    than half of the text. Before the words that set out its question, it stops at the essay's ending.
    """
    tokens, words, start = batch.tokens, batch.shared(read_words), instruction
    half = (tokens.text_words[row + 1] - tokens.text_words[row]) // 2
    earliest = int(np.searchsorted(tokens.sentence_words, tokens.sentence_words[instruction] - half))
    earliest = max(earliest, tokens.text_sentences[row], instruction - _BEFORE_INSTRUCTION)
    for sentence in reversed(range(earliest, instruction)):
        own = slice(*tokens.sentence_tokens[sentence : sentence + 2])
        forms, is_small = tokens.form[own], tokens.shape[own] & (HAS_LETTER | CAPITALISED) == HAS_LETTER
        is_personal = (tokens.morphology[own] & _I == _I) & (tokens.tag[own] != VERB)
        if is_small[0] or is_personal.any() or (words.forms.is_misspelt[forms] & is_small).any():
            break
        goes_on = sentence + 1 == start < instruction and reading.lexicon.values[forms, CLOSING].sum() < 0
        if goes_on or (words.instruction_roles[forms] & SETS_QUESTION).any():
            start = sentence
    return start


def _prompt_sentences(batch: Batch, reading: Reading, row: int, kinds: Array) -> Array:
    """Marks one text's instructions, with the rest of their prompt."""
    first = batch.tokens.text_sentences[row]
    known, marked = np.flatnonzero(kinds >= QUOTED), np.zeros(len(kinds), bool)
    for near in np.split(known, np.flatnonzero(np.diff(known) > _WITHIN_PROMPT + 1) + 1):
        if (kinds[near] == INSTRUCTION).any():
            marked[_start_of_prompt(batch, reading, row, first + near[0]) - first : near[-1] + 1] = True
    return marked


def _cut_echoes(
    batch: Batch, reading: Reading, row: int, kinds: Array, quotes: bool, instructs: bool
) -> Array:
    """The reasons of one text's sentences, if it has too many quotations or instructions."""
    reasons = kinds * ((kinds == REPEATED) | quotes)
    if instructs:
        reasons = np.where(_prompt_sentences(batch, reading, row, kinds), np.maximum(kinds, QUOTED), reasons)
    return reasons if (reasons == OWN).any() else kinds * (kinds == REPEATED)


def _cut_runs(reasons: Array, firsts: Array, ends: Array, causes: Array) -> None:
    lengths = ends - firsts
    sentences = np.arange(lengths.sum()) + np.repeat(firsts - np.cumsum(lengths) + lengths, lengths)
    reasons[sentences] = np.where(reasons[sentences] == OWN, np.repeat(causes, lengths), reasons[sentences])


def _cut_parts(tokens: Tokens, reasons: Array, runs: Array, shares: Array) -> None:
    """Cut about these shares of these runs' words: from a run's end, unless it starts its text."""
    rows, firsts, ends = runs.T
    lengths = ends - firsts
    run, starts = np.repeat(np.arange(len(rows)), lengths), np.cumsum(lengths) - lengths
    step = np.arange(len(run)) - starts[run]
    sentences = np.where(
        (firsts == tokens.text_sentences[rows])[run], firsts[run] + step, ends[run] - 1 - step
    )
    words = np.diff(tokens.sentence_words)[sentences] * (reasons[sentences] == OWN)
    before = np.append(0, np.cumsum(words))
    wanted = shares * (before[starts + lengths] - before[starts])
    is_cut = (words > 0) & (before[:-1] - before[starts][run] + words / 2 <= wanted[run])
    reasons[sentences[is_cut]] = _DOUBTFUL


class Finder(Stored):
    """Finds padding in the texts of one --by value."""

    usage: Usage
    #: A row of weights for each judge of digressions.
    judges: FloatTable
    #: The evidence that a text may hold, for each of the REASONS but the first and the last.
    limits: Floats
    #: Over this many of a judge's units below its limit, the cut grows from none of a run to all of it.
    doubt: float = 0.0

    def check(self) -> None:
        self.usage.check()
        require(self.judges.shape == (_DOUBTFUL - _FIRST_JUDGED, len(MEASURES)), "wrong judges of padding")
        require(len(self.limits) == _DOUBTFUL - 1 and self.doubt >= 0, "wrong limits of padding")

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

    def digressions(self, reading: Reading, rows: Array, cut: Array) -> Digressions:
        """The oddest run of each of these texts, by each judge, among the sentences that are not `cut`."""
        found = digressions.find_digressions(reading, rows, cut, self.judges)
        # Cutting most of a real text would ruin its score, so the more is cut, the more evidence it takes.
        left = np.zeros(len(cut) + 1, np.int32)
        np.cumsum(np.diff(reading.tokens.sentence_words) * (cut == OWN), dtype=np.int32, out=left[1:])
        words = np.diff(left[reading.tokens.text_sentences])[rows, None] + 1
        rest = words - (left[found.ends] - left[found.firsts])
        caution = np.minimum(_CAUTION * np.log(words / rest) ** 2, _MOST_CAUTION)
        return found._replace(scores=found.scores - caution)

    def find(self, batch: Batch, rows: Array) -> tuple[Array, Array]:
        """For each sentence of the batch, its position in REASONS; and whether each text counts as padded.

        Only the texts in `rows` are searched. Repeats are cut from any text that has more than a few, but
        make it padded only if real texts seldom have so many. A run that falls just short of a judge's limit
        is cut in part, without making its text padded.
        """
        kinds, evidence = self.echoes(batch, rows)
        is_restating = evidence[:, REPEATED - 1] <= _RESTATED
        kinds[(kinds == REPEATED) & np.repeat(is_restating, np.diff(batch.tokens.text_sentences))] = OWN
        reasons, is_over = kinds * (kinds == REPEATED), evidence > self.limits[:INSTRUCTION]
        is_padded: Any = is_over.any(axis=1)
        reading = self.usage.read(batch)
        for row in np.flatnonzero(is_over[:, 1:].any(axis=1)).tolist():
            own = slice(*batch.tokens.text_sentences[row : row + 2])
            reasons[own] = _cut_echoes(batch, reading, row, kinds[own], *is_over[row, 1:])
        for _ in range(_MOST_DIGRESSIONS):
            found = self.digressions(reading, rows, reasons)
            excess = found.scores - self.limits[INSTRUCTION:]
            best = np.arange(len(rows)), excess.argmax(axis=1)
            is_over = excess[best] > 0
            runs = np.column_stack([rows, found.firsts[best], found.ends[best], _FIRST_JUDGED + best[1]])
            _cut_runs(reasons, *runs[is_over, 1:].T)
            is_near = ~is_over & (excess[best] > -self.doubt)
            _cut_parts(batch.tokens, reasons, runs[is_near, :3], 1 + excess[best][is_near] / self.doubt)
            if not len(rows := rows[is_over]):
                break
            is_padded[rows] = True
        return reasons, is_padded
