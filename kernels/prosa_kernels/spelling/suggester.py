"""Suggestions for the marks of one batch."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from prosa_kernels.hashing import build_table, hash_strings, lookup_all
from prosa_kernels.indices.declare import Batch, Pack
from prosa_kernels.jit import Array
from prosa_kernels.model import shapes
from prosa_kernels.spelling.candidates import candidates
from prosa_kernels.spelling.corrector import Candidate
from prosa_kernels.spelling.pairs import Pairs, affinity, share_of
from prosa_kernels.spelling.rewriting import in_case_of, rewrite

_IN_TEXT = 20  # The bonus of a word that the same text spells rightly elsewhere.
_EVERYDAY = 1e-3  # A word with this share of all words is in most texts anyway.


@functools.cache
def _pairs(pack: Pack) -> Pairs:
    return Pairs(*(pack.array(f"words/pairs.{name}") for name in Pairs._fields))


class Suggester:
    """`written` gives the text from first tokens to last ones. Each method has an answer for each span."""

    def __init__(self, batch: Batch, written: Callable[[Array, Array], list[str]]) -> None:
        self._batch, self._tokens, self._written = batch, batch.tokens, written

    def _strings(self, types: Array) -> list[str]:
        offsets, text = self._tokens.types.offsets, self._tokens.types.text.data
        ends = zip(offsets[types].tolist(), offsets[types + 1].tolist(), strict=True)
        return [str(text[start:end], "utf-8") for start, end in ends]

    def rewritten(self, templates: Sequence[str], first: Array, last: Array) -> list[str | None]:
        asked = list(zip(templates, self._written(first, last), strict=True))
        answers = {each: rewrite(self._batch.pack, *each) for each in set(asked)}
        return [answers[each] for each in asked]

    def spaced(self, first: Array, last: Array) -> list[str | None]:
        """For spans that end in a punctuation mark: with no space before it, and one after."""
        shape = np.append(self._tokens.shape, shapes.SPACE_BEFORE)
        lacks = (shape[last + 1] & shapes.SPACE_BEFORE == 0).tolist()
        written = self._written(first, last)
        return [text[:-1].rstrip() + text[-1] + " " * more for text, more in zip(written, lacks, strict=True)]

    def spellings(self, first: Array, last: Array) -> list[str | None]:
        """For words that the dictionary lacks. Each form is searched for once; then context chooses."""
        pack, words = self._batch.pack, np.searchsorted(self._tokens.word_first, first.astype(np.int32))
        forms = self._strings(self._tokens.word_form[words])
        choices = candidates(pack, forms)
        options = [option for each in choices for option in each]
        rows = np.repeat(np.arange(len(forms)), [len(each) for each in choices])
        order = np.lexsort((self._costs(options, words[rows], first[rows], last[rows]), rows))[::-1]
        best = dict(zip(rows[order].tolist(), order.tolist(), strict=True))
        return [
            in_case_of(written, options[best[row]].text) if row in best else None
            for row, written in enumerate(self._written(first, last))
        ]

    def _costs(self, options: Sequence[Candidate], words: Array, first: Array, last: Array) -> Array:
        """The cost of each option in the place of its word."""
        tokens, pairs = self._tokens, _pairs(self._batch.pack)
        numbers: dict[str, int] = {}
        rows = np.array([numbers.setdefault(option.text, len(numbers)) for option in options], np.int64)
        pieces = [text.lower().split() for text in numbers]
        ends = [hash_strings(each[end] for each in pieces)[rows] for end in (0, -1)]
        is_split = ends[0] != ends[1]
        share = share_of(np.array([option.word_cost for option in options]))
        costs = np.array([option.cost for option in options], float)
        costs -= is_split * affinity(pairs, ends[0], ends[1], share)
        share = np.where(is_split, np.sqrt(share), share)

        texts = np.searchsorted(tokens.text_words, words, "right") - 1
        is_wordy = np.append(tokens.shape & shapes.HAS_LETTER != 0, False)
        for near, token, is_before in ((words - 1, first - 1, True), (words + 1, last + 1, False)):
            is_there = (
                is_wordy[token] & (tokens.text_words[texts] <= near) & (near < tokens.text_words[texts + 1])
            )
            form = tokens.word_form[np.where(is_there, near, words)]
            chance = share * np.nan_to_num(10 ** (self._batch.word_data.frequency[form] - 9.0))
            pair = (tokens.types.hash[form], ends[0]) if is_before else (ends[1], tokens.types.hash[form])
            costs -= is_there * affinity(pairs, *pair, chance)
        telling = np.flatnonzero(~is_split & (share < _EVERYDAY))
        costs[telling] -= _IN_TEXT * self._is_in_text(ends[0][telling], texts[telling])
        return costs

    def _is_in_text(self, hashes: Array, texts: Array) -> Array:
        tokens, table = self._tokens, build_table(hashes)
        numbers = lookup_all(table, tokens.types.hash).take(tokens.word_form)
        uses = np.flatnonzero(numbers >= 0)
        use_texts = np.repeat(np.arange(self._batch.rows), np.diff(np.searchsorted(uses, tokens.text_words)))
        used = np.sort(np.append(use_texts * len(hashes) + numbers[uses], self._batch.rows * len(hashes)))
        asked = texts * len(hashes) + lookup_all(table, hashes)
        return used[np.searchsorted(used, asked)] == asked
