"""Turning sentences into the tensors that the network reads."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import spacy
import torch
from tokenizers import Tokenizer

from recipes.teacher.sentences import Sentence

SPELLING_ROWS = 1 << 14
_MOST_PIECES = 6
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


class Batch(NamedTuple):
    """Word pieces are packed end to end, so that only attention pays for padding."""

    pieces: torch.Tensor
    piece_mask: torch.Tensor  # sentence × piece
    first: torch.Tensor  # sentence × word: the word's first piece
    last: torch.Tensor
    vectors: torch.Tensor  # sentence × word × dimension
    spelling: torch.Tensor  # sentence × word × hashed affix or shape
    mask: torch.Tensor  # sentence × word
    treebank: torch.Tensor


class Reader:
    def __init__(self, encoder: str, vectors: str) -> None:
        self._tokenizer = Tokenizer.from_pretrained(encoder)
        self._tokenizer.no_padding()
        self._start, self._end = self._tokenizer.encode("").ids
        parts = spacy.info(vectors, silent=True)["components"]  # type: ignore[index]
        self._vocab = spacy.load(vectors, exclude=parts).vocab
        table = torch.from_numpy(self._vocab.vectors.data)
        # The last row stands for words that have no vector.
        self._table = torch.cat([torch.layer_norm(table, table.shape[1:]), torch.zeros_like(table[:1])])
        self._word = cache(self._read_word)

    def _read_word(self, form: str) -> tuple[list[int], list[int]]:
        form = form.translate(_STRAIGHT)
        lower = form.lower()
        pieces = self._tokenizer.encode(form, add_special_tokens=False).ids or [self._end]
        if len(pieces) > _MOST_PIECES:
            pieces = pieces[: _MOST_PIECES - 1] + pieces[-1:]
        rows = self._vocab.vectors.key2row
        vector = rows.get(self._vocab.strings[form], rows.get(self._vocab.strings[lower], -1))
        shape = f"{form[0].isupper()}{form.isupper()}{form.isalpha()}{form[0].isdigit()}"
        keys = (shape, lower[-1:], lower[-2:], lower[-3:], lower[-4:])
        hashes = [zlib.crc32(f"{kind}{key}".encode()) % SPELLING_ROWS for kind, key in enumerate(keys)]
        return pieces, [vector, *hashes]

    def batch(self, sentences: Sequence[Sentence]) -> Batch:
        longest = max(len(sentence.forms) for sentence in sentences)
        words = np.zeros((len(sentences), longest, 8), np.int64)
        pieces: list[int] = []
        piece_counts = []
        for row, sentence in enumerate(sentences):
            start = len(pieces)
            pieces.append(self._start)
            described = []
            for form in sentence.forms:
                own, description = self._word(form)
                described.append([len(pieces), len(pieces) + len(own) - 1, *description])
                pieces += own
            pieces.append(self._end)
            words[row, : len(described)] = described
            piece_counts.append(len(pieces) - start)
        table = torch.from_numpy(words)
        return Batch(
            torch.tensor(pieces),
            torch.arange(max(piece_counts)) < torch.tensor(piece_counts)[:, None],
            table[..., 0],
            table[..., 1],
            self._table[table[..., 2]],
            table[..., 3:],
            table[..., 0] > 0,
            torch.tensor([sentence.treebank for sentence in sentences]),
        )


def in_batches(sentences: Sequence[Sentence], words: int) -> Iterator[list[Sentence]]:
    """Runs of sentences of like length, each of about `words` words."""
    batch: list[Sentence] = []
    for sentence in sorted(sentences, key=lambda sentence: len(sentence.forms)):
        batch.append(sentence)
        if len(batch) * len(sentence.forms) >= words:
            yield batch
            batch = []
    if batch:
        yield batch
