"""Count the words, pairs, triples and dependency pairs of a corpus."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.language.pack import Pack
from prosa.language.word_data import word_data
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.phraseology.combinations import DEPENDENCIES, dependencies, sequences
from prosa_kernels.jit import Array
from prosa_kernels.model.tokens import Tokens

PASSAGE_WORDS = 1000
_BATCH_BYTES = 4_000_000


class Tally(NamedTuple):
    keys: Array
    counts: Array

    def at_least(self, fewest: int) -> "Tally":
        return Tally(*(column[self.counts >= fewest] for column in self))


class Counts(NamedTuple):
    words: Tally
    passages: Tally  # For each word, the passages that have it.
    all_passages: int
    pairs: Tally
    triples: Tally
    related: list[Tally]  # This and the next two have one for each of DEPENDENCIES.
    heads: list[Tally]
    dependents: list[Tally]


def text_batches(texts: pl.Series) -> Iterator[pl.Series]:
    frame = pl.DataFrame({"text": texts, "batch": texts.str.len_bytes().cum_sum() // _BATCH_BYTES})
    return (part["text"] for part in frame.partition_by("batch"))


def _tally(parts: Iterable[Array]) -> Tally:
    return Tally(*np.unique(np.concatenate(list(parts)), return_counts=True))


def _are_new(signatures: Array, seen: set[int]) -> Array:
    new = np.zeros(len(signatures), np.bool_)
    for sentence, signature in enumerate(signatures.tolist()):
        new[sentence] = signature not in seen
        seen.add(signature)
    return new


def count(pack: Pack, parsed: Iterable[Tokens]) -> Counts:
    """Sentences that differ only in names and numerals count once, for Wikipedia has many from templates."""
    words, pairs, triples = [], [], []
    related, heads, dependents = ([[] for _ in DEPENDENCIES] for _ in range(3))
    seen: set[int] = set()
    for tokens in parsed:
        batch = Batch(tokens, pack, functools.cache(functools.partial(word_data, pack, tokens.types)))
        found, hashes = sequences(batch), tokens.types.hash
        forms = hashes[tokens.word_form] * found.plain
        new = _are_new(np.add.reduceat(forms + found.pairs, tokens.sentence_words[:-1]), seen)
        new_words = np.repeat(new, np.diff(tokens.sentence_words))
        for parts, keys in ((words, forms), (pairs, found.pairs), (triples, found.triples)):
            parts.append(keys[new_words & (keys != 0)])
        new_tokens = np.repeat(new, np.diff(tokens.sentence_tokens))
        for kind, some in enumerate(dependencies(batch)):
            kept = new_tokens[some.heads]
            related[kind].append(some.keys[kept])
            heads[kind].append(hashes[tokens.lemma[some.heads[kept]]])
            dependents[kind].append(hashes[tokens.lemma[some.dependents[kept]]])
    running = np.concatenate(words)
    passages = np.sort(running[: len(running) // PASSAGE_WORDS * PASSAGE_WORDS].reshape(-1, PASSAGE_WORDS))
    distinct = passages[np.diff(passages, prepend=np.uint64(0)) != 0]
    by_kind = ([_tally(parts) for parts in each] for each in (related, heads, dependents))
    return Counts(
        _tally([running]), _tally([distinct]), len(passages), _tally(pairs), _tally(triples), *by_kind
    )
