"""Texts that share their wording, told by their shingles: the runs of three words.

Each loop does a bounded amount of work for each shingle, however many texts hold it.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, HashTable, combine, lookup, prefetch_slot
from prosa_kernels.jit import Array, frozen, helper, kernel, span, subroutine, wide
from prosa_kernels.model.tokens import Tokens

SHINGLE = 3


class Rows(NamedTuple):
    """Row r is values[offsets[r] : offsets[r + 1]]."""

    values: Array
    offsets: Array

    @classmethod
    def of(cls, values: Array, sizes: Array) -> "Rows":
        return cls(frozen(values), frozen(np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])))

    @classmethod
    def joined(cls, parts: list["Rows"]) -> "Rows":
        return cls.of(
            np.concatenate([part.values for part in parts]), np.concatenate([part.sizes for part in parts])
        )

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def only(self, kept: Array) -> "Rows":
        """The same rows, with the values that `kept` marks."""
        if kept.all():
            return self
        sizes = np.zeros(len(self.offsets) - 1, np.int64)
        _count_marked(self.offsets, frozen(kept), sizes)
        return Rows.of(self.values[kept], sizes)


@kernel
def _count_marked(offsets: Array, marked: Array, sizes: Array) -> None:
    for row in range(len(sizes)):
        for place in span(offsets, row):
            sizes[row] += marked[place]


@kernel
def _hash_shingles(forms: Array, words: Array, hashes: Array, offsets: Array, out: Array) -> None:
    for text in range(len(offsets) - 1):
        shift = words[text] - offsets[text]
        for place in span(offsets, text):
            word = place + shift
            pair = combine(hashes[forms[word]], hashes[forms[word + 1]])
            out[place] = combine(pair, hashes[forms[word + 2]])


def shingles(tokens: Tokens) -> Rows:
    """The hash of each text's shingles, in order. Case and punctuation play no part."""
    sizes = np.maximum(np.diff(tokens.text_words) - (SHINGLE - 1), 0)
    hashes = np.empty(sizes.sum(), np.uint64)
    found = Rows.of(hashes, sizes)
    _hash_shingles(tokens.word_form, tokens.text_words, tokens.types.hash, found.offsets, hashes)
    return found


@kernel
def _mark_first_uses(texts: Rows, order: Array, owners: Array, last: Array, first: Array) -> None:
    for text in order:
        for place in span(texts.offsets, text):
            first[place] = last[texts.values[place]] != owners[text]
            last[texts.values[place]] = owners[text]


def first_uses(texts: Rows, owners: Array, width: int) -> Array:
    """Marks one use of each numbered shingle by each owner of texts."""
    first, owners = np.empty(len(texts.values), np.bool_), owners.astype(np.int32)
    order = np.argsort(owners, kind="stable")
    _mark_first_uses(texts, frozen(order), frozen(owners), np.full(width, -1, np.int32), first)
    return first


@kernel
def _count_marked_values(values: Array, marked: Array, counts: Array) -> None:
    for place in range(len(values)):
        counts[values[place]] += marked[place]


def count_values(values: Array, marked: Array, width: int) -> Array:
    """`np.bincount` of the marked values, which would make two copies of them."""
    counts = np.zeros(width, np.int32)
    _count_marked_values(values, frozen(marked), counts)
    return counts


@subroutine
def _root(parents: Array, text: int) -> int:
    while parents[text] != text:
        parents[text] = parents[parents[text]]
        text = parents[text]
    return text


@helper
def _join(parents: Array, text: int, other: int) -> None:
    first, second = _root(parents, wide(text)), _root(parents, wide(other))
    parents[max(first, second)] = min(first, second)


@kernel
def _flatten(parents: Array) -> None:
    for text in range(len(parents)):
        parents[text] = parents[parents[text]]


class Retouching(NamedTuple):
    """When a text differs from another in single words alone, and has no passage of its own."""

    fewest_shingles: int
    #: It may lack this many of the other's shingles, and this share of them, however they lie.
    slight: int
    slight_share: float
    #: Or up to this share, in at least so many runs of at most this mean length.
    most_share: float
    fewest_runs: int
    mean_run: float


@subroutine
def _count_missing(texts: Rows, text: int, other: int, held: Array) -> tuple[int, int]:
    """How many shingles of `text` the other lacks, and in how many runs."""
    for place in span(texts.offsets, other):
        held[texts.values[place]] = other
    missing = runs = 0
    in_run = False
    for place in span(texts.offsets, text):
        lacks = held[texts.values[place]] != other
        missing += lacks
        runs += lacks and not in_run
        in_run = lacks
    return missing, runs


@helper
def _size(texts: Rows, text: int) -> int:
    return texts.offsets[text + 1] - texts.offsets[text]


@subroutine
def _is_retouched(texts: Rows, text: int, other: int, rule: Retouching, held: Array) -> bool:
    size = _size(texts, text)
    missing, runs = _count_missing(texts, text, other, held)
    if missing <= min(rule.slight, rule.slight_share * size):
        return True
    return missing <= min(rule.most_share * size, rule.mean_run * runs) and runs >= rule.fewest_runs


@kernel
def _join_retouched(
    texts: Rows, rule: Retouching, tries: int, latest: Array, held: Array, parents: Array
) -> None:
    for text in range(len(parents)):
        size = _size(texts, text)
        for attempt in range(tries if size >= rule.fewest_shingles else 0):
            # Similar texts often agree on which of their shingles hashes lowest (Broder 1997).
            lowest, chosen = ~np.uint64(0), 0
            for place in span(texts.offsets, text):
                rank = combine(attempt << 32, texts.values[place])
                if rank <= lowest:
                    lowest, chosen = rank, texts.values[place]
            other, latest[chosen] = wide(latest[chosen]), text
            if (
                other != MISSING
                and size <= 2 * _size(texts, other) <= 4 * size
                and _root(parents, text) != _root(parents, other)
                and _is_retouched(texts, text, other, rule, held)
                and _is_retouched(texts, other, text, rule, held)
            ):
                _join(parents, text, other)


def join_retouched(texts: Rows, width: int, rule: Retouching, tries: int) -> Array:
    """For each text, the first that it is joined to. Each is compared with `tries` others at most."""
    parents = np.arange(len(texts.offsets) - 1)
    latest, held = np.full((2, width), MISSING, np.int32)
    _join_retouched(texts, rule, tries, latest, held, parents)
    _flatten(parents)
    return parents


class Redrafting(NamedTuple):
    """When shared shingles run through so much of a text that another is a draft of it."""

    #: Shared shingles this close together make one stretch.
    gap: int
    #: The stretches hold this many shared shingles, and cover these shares of the two texts.
    fewest_shared: int
    of_shorter: float
    of_longer: float
    #: Or they answer one question, and share this many rare shingles, and this share of the rare and of all.
    fewest_in_short: int
    share_in_short: float


@kernel
def _list_holders(texts: Rows, ends: Array, holders: Array) -> None:
    """Each shingle's list is filled from its end, so `ends` become the starts."""
    for text in range(len(texts.offsets) - 1):
        for place in span(texts.offsets, text):
            ends[texts.values[place]] -= 1
            holders[ends[texts.values[place]]] = text


@kernel
def _join_redrafted(
    texts: Rows,
    wholes: Rows,
    holders: Rows,
    questions: Array,
    rule: Redrafting,
    scratch: Array,
    held: Array,
    parents: Array,
) -> None:
    met, shared, covered, last = scratch[0], scratch[1], scratch[2], scratch[3]
    for text in range(len(parents)):
        size, found = _size(texts, text), 0
        for place in span(texts.offsets, text):
            for entry in span(holders.offsets, texts.values[place]):
                other = holders.values[entry]
                if not shared[other]:
                    met[found], covered[other], last[other] = other, 0, place - 1
                    found += 1
                gap = place - last[other]
                covered[other] += gap if gap <= rule.gap else 1
                shared[other] += 1
                last[other] = place
        for position in range(found):
            other = met[position]
            longer = _size(texts, other)
            is_draft = shared[other] >= rule.fewest_shared and covered[other] >= max(
                rule.of_shorter * size, rule.of_longer * longer
            )
            is_close = shared[other] >= max(rule.fewest_in_short, rule.share_in_short * longer)
            if other != text and longer >= size:
                if not is_draft and is_close and questions[text] == questions[other]:
                    missing, _ = _count_missing(wholes, other, text, held)
                    is_draft = missing <= (1 - rule.share_in_short) * _size(wholes, other)
                if is_draft:
                    _join(parents, text, other)
            shared[other] = 0


def join_redrafted(
    wholes: Rows, rare: Array, width: int, questions: Array, rule: Redrafting, parents: Array
) -> Array:
    """`parents` with drafts joined too. `rare` marks a text's first use of each shingle that few hold."""
    texts = wholes.only(rare)
    listed, parents = np.empty(len(texts.values), np.int32), parents.copy()
    offsets = count_values(wholes.values, rare, width + 1)
    _list_holders(texts, np.cumsum(offsets, dtype=np.int32, out=offsets), listed)
    holders = Rows(frozen(listed), frozen(offsets))
    scratch, held = np.zeros((4, len(parents)), np.int64), np.full(width, MISSING, np.int32)
    _join_redrafted(texts, wholes, holders, frozen(questions), rule, scratch, held, parents)
    _flatten(parents)
    return parents


@kernel
def _shorten(texts: Rows, salts: Array, mask: int, out: Array) -> None:
    for text in range(len(salts)):
        for place in span(texts.offsets, text):
            out[place] = combine(salts[text], texts.values[place]) & np.uint64(mask)


def shorten(texts: Rows, salts: Array, bits: int) -> Rows:
    """Each hash mixed with its text's salt, and cut to `bits`."""
    out = np.empty(len(texts.values), np.uint32)
    _shorten(texts, frozen(salts), (1 << bits) - 1, out)
    return Rows(frozen(out), texts.offsets)


class SketchIndex(NamedTuple):
    """The hashes in the sketches of known texts, in ascending order."""

    present: Array  # uint8: bit h & 7 of byte h >> 3 is set for each hash.
    last: HashTable  # From a hash to its last position.
    hashes: Array
    owners: Array  # The known text of each.
    #: For each known text, how many of its hashes make a copy. Fewer do if they lie `reach` words apart.
    enough: Array
    reach: int


@kernel
def _find_sketched(
    texts: Rows, index: SketchIndex, fewest: Array, used: Array, scratch: Array, found: Array, out: Array
) -> None:
    visitor, hits, first = scratch[0], scratch[1], scratch[2]
    for text in range(len(out)):
        count = 0
        for place in span(texts.offsets, text):
            found[count], value = place, wide(texts.values[place])
            count += index.present[value >> 3] >> (value & 7) & 1
        for at in range(count):
            prefetch_slot(index.last, np.uint64(texts.values[found[at]]))
        for at in range(count):
            place = found[at]
            entry = wide(lookup(index.last, np.uint64(texts.values[place])))
            while entry >= 0 and index.hashes[entry] == texts.values[place] and used[entry] != text + 1:
                used[entry], known = text + 1, index.owners[entry]
                if visitor[known] != text + 1:
                    visitor[known], hits[known], first[known] = text + 1, 0, place
                hits[known] += 1
                if hits[known] >= fewest[text]:
                    out[text] |= hits[known] >= index.enough[known] or place - first[known] >= index.reach
                entry -= 1


def find_sketched(texts: Rows, index: SketchIndex, fewest: Array) -> Array:
    """Whether each text's shortened shingles have enough hashes of one known text, and its own `fewest`."""
    out = np.zeros(len(texts.offsets) - 1, np.bool_)
    scratch = np.zeros((3, len(index.enough)), np.int64)
    used, found = np.zeros(len(index.hashes), np.int32), np.empty(texts.sizes.max(initial=0), np.int64)
    _find_sketched(texts, index, frozen(fewest), used, scratch, found, out)
    return out
