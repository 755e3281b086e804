"""Indices from a user's word table, whose blocks are declared when the table is known."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING
from prosa_kernels.jit import Array, frozen, kernel, span
from prosa_kernels.model.tags import is_content
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.phrases import Matches, Phrases, match_phrases, type_symbols


class Cells(NamedTuple):
    """A sparse table: entry e has values[c] in columns[c] for c in offsets[e] : offsets[e + 1]."""

    offsets: Array  # int64
    columns: Array  # int64
    values: Array  # float64


class Tally(NamedTuple):
    """Sums over each text's matches. All but the last are (texts, columns)."""

    matches: Array
    words: Array
    values: Array
    covered: Array  # per text: the words in any match


def find_entries(phrases: Phrases, tokens: Tokens, by_lemma: bool) -> Matches:
    """The matches by form; with `by_lemma`, a word that the table lacks is tried as its lemma."""
    ids = tokens.word_form
    if by_lemma:
        ids = np.where(type_symbols(phrases, tokens.types)[ids] == MISSING, tokens.word_lemma, ids)
    return match_phrases(phrases, tokens, ids)


@kernel
def _tally(tokens: Tokens, matches: Matches, cells: Cells, content_only: bool, sums: Tally) -> None:
    for text in range(len(sums.covered)):
        for match in span(matches.text_matches, text):
            counted = not content_only
            for word in range(matches.first[match], matches.first[match] + matches.length[match]):
                counted |= is_content(tokens.tag[tokens.word_head[word]])
            if counted:
                entry = matches.entry[match]
                sums.covered[text] += matches.length[match]
                for cell in span(cells.offsets, entry):
                    sums.matches[text, cells.columns[cell]] += 1
                    sums.words[text, cells.columns[cell]] += matches.length[match]
                    sums.values[text, cells.columns[cell]] += cells.values[cell]


def tally(tokens: Tokens, matches: Matches, cells: Cells, width: int, content_only: bool = False) -> Tally:
    """With `content_only`, a match counts when it holds a content word."""
    texts = len(tokens.text_words) - 1
    sums = Tally(*np.zeros((3, texts, width)), np.zeros(texts))  # type: ignore[call-arg]
    _tally(tokens, matches, cells, content_only, sums)
    return sums


def build_cells(rows: list[dict[int, float]]) -> Cells:
    """From each entry's values by column."""
    return Cells(
        frozen(np.cumsum([0, *map(len, rows)], dtype=np.int64)),
        frozen(np.array([column for row in rows for column in row], np.int64)),
        frozen(np.array([value for row in rows for value in row.values()], np.float64)),
    )
