"""Finding listed words and phrases in a batch: the longest at each word, and never across punctuation.

Each word of a list is a symbol, and the phrases form a trie of symbols. A word that ends in `*` is a stem,
which stands for every word that begins with it. Each type of a batch is looked up once, so a word that is
in no phrase costs one array read.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import (
    MISSING,
    SEED,
    Hash,
    HashTable,
    absorb,
    build_table,
    finish,
    hash_strings,
    lookup,
)
from prosa_kernels.hints import prefetch
from prosa_kernels.jit import Array, frozen, helper, kernel, span, subroutine, wide
from prosa_kernels.model.shapes import CONTINUES_WORD
from prosa_kernels.model.tokens import Tokens, Types

WILDCARD = "*"
# Bits that tell whether a word and the next may open a phrase: one for any next word, and the rest shared
# among the symbols that come second in a phrase.
_ALONE, _UNLISTED, _ANY = 1, 2, -1
_FIRST_SHARED, _SHARED_BITS = 2, 61
_AHEAD = 8


class Phrases(NamedTuple):
    """A compiled list. Node s of the trie, for each symbol s, is that symbol opening a phrase."""

    words: HashTable  # hash of a whole word -> symbol
    stems: HashTable  # hash of a stem -> symbol
    longest_stem: int  # bytes
    broader: Array  # int32 per symbol: the longest shorter stem that it begins with, or MISSING
    seconds: Array  # int64 bits per symbol + 1: what may follow it at the start of a match
    as_second: Array  # int64 bits per symbol + 1: what it is, after another word
    edges: HashTable  # (node, symbol) -> node
    # One entry per node.
    parent: Array  # int32, MISSING for an opening symbol
    symbol: Array  # int32
    entry: Array  # int32: the phrase that ends here, or MISSING
    continues: Array  # bool: a longer phrase passes through


class Matches(NamedTuple):
    """The phrases found in a batch, in order. All int32."""

    entry: Array  # position in the list given to `compile_phrases`
    first: Array  # the first word
    length: Array  # in words
    text_matches: Array  # text t has matches text_matches[t] : text_matches[t + 1]


def number_words(phrases: Sequence[Sequence[str]]) -> dict[str, int]:
    """The symbol of each word of the phrases."""
    return {word: symbol for symbol, word in enumerate(dict.fromkeys(w for p in phrases for w in p))}


def compile_phrases(phrases: Sequence[Sequence[str]]) -> Phrases:
    """Compile phrases, each a sequence of normalised lower-case words. The first of equal phrases wins."""
    symbols = number_words(phrases)
    stems = {word[:-1]: s for word, s in symbols.items() if len(word) > 1 and word.endswith(WILDCARD)}
    words = {word: s for word, s in symbols.items() if stems.get(word[:-1]) != s}

    broader = [MISSING] * len(symbols)
    for word, own in symbols.items() if stems else ():
        prefixes = (word[:size] for size in range(len(word) - (0 if word in words else 2), 0, -1))
        broader[own] = next((stems[prefix] for prefix in prefixes if prefix in stems), MISSING)

    edges: dict[tuple[int, int], int] = {}
    entries: dict[int, int] = {}
    for entry, phrase in enumerate(phrases):
        if phrase:
            node = symbols[phrase[0]]
            for word in phrase[1:]:
                node = edges.setdefault((node, symbols[word]), len(symbols) + len(edges))
            entries.setdefault(node, entry)

    nodes = range(len(symbols) + len(edges))
    parent = _integers([MISSING] * len(symbols) + [node for node, _ in edges])
    symbol = _integers([*symbols.values(), *(symbol for _, symbol in edges)])
    seconds, as_second = _openings(phrases, symbols, broader)
    keys = np.empty(len(nodes), np.uint64)
    _key_edges(parent, symbol, keys)
    return Phrases(
        words=build_table(hash_strings(words), _integers(list(words.values()))),
        stems=build_table(hash_strings(stems), _integers(list(stems.values()))),
        longest_stem=max((len(stem.encode()) for stem in stems), default=0),
        broader=_integers(broader),
        seconds=frozen(seconds),
        as_second=frozen(as_second),
        edges=build_table(keys[len(symbols) :], _integers(list(edges.values()))),
        parent=parent,
        symbol=symbol,
        entry=_integers([entries.get(node, MISSING) for node in nodes]),
        continues=frozen(np.isin(nodes, parent)),
    )


def _openings(
    phrases: Sequence[Sequence[str]], symbols: dict[str, int], broader: list[int]
) -> tuple[Array, Array]:
    """`Phrases.seconds` and `Phrases.as_second`. A symbol that a stem may stand in for is never ruled out."""
    seconds, as_second = [0] * (len(symbols) + 1), [_ALONE | _UNLISTED] * (len(symbols) + 1)
    bits: dict[str, int] = {}
    for phrase in filter(None, phrases):
        bit = _ALONE
        if len(phrase) > 1:
            bit = bits.setdefault(phrase[1], 1 << _FIRST_SHARED + len(bits) % _SHARED_BITS)
            as_second[symbols[phrase[1]] + 1] |= bit
        seconds[symbols[phrase[0]] + 1] |= bit
    for symbol, stem in enumerate(broader):
        if stem != MISSING:
            seconds[symbol + 1] = as_second[symbol + 1] = _ANY
    return np.array(seconds, np.int64), np.array(as_second, np.int64)


def _integers(values: list[int]) -> Array:
    return frozen(np.array(values, np.int32))


@helper
def _edge_key(node: int, symbol: int) -> Hash:
    return finish(np.uint64(node << 32 | symbol))


@kernel
def _key_edges(parent: Array, symbol: Array, keys: Array) -> None:
    for node in range(len(keys)):
        keys[node] = _edge_key(wide(parent[node]), wide(symbol[node]))


@kernel
def _find_symbols(phrases: Phrases, types: Types, symbols: Array) -> None:
    """Each type's symbol: that of the listed word, else that of its longest listed stem, else MISSING."""
    for row in range(len(symbols)):
        symbol = lookup(phrases.words, types.hash[row])
        if symbol == MISSING:
            state = SEED
            start = types.offsets[row]
            for position in range(start, min(types.offsets[row + 1], start + phrases.longest_stem)):
                state = absorb(state, types.text[position])
                stem = lookup(phrases.stems, finish(state))
                if stem != MISSING:
                    symbol = stem
        symbols[row] = symbol


def type_symbols(phrases: Phrases, types: Types) -> Array:
    """Each type's most specific symbol: the word itself, else its longest stem, else MISSING."""
    symbols = np.empty(len(types.hash), np.int32)
    _find_symbols(phrases, types, symbols)
    return frozen(symbols)


@helper
def _follows_directly(tokens: Tokens, word: int) -> bool:
    """Whether no punctuation stands between a word and the one before it."""
    before = tokens.word_first[word] - 1
    return before == tokens.word_first[word - 1] or tokens.shape[before] & CONTINUES_WORD != 0


@helper
def _longest_phrase(
    phrases: Phrases, symbols: Array, tokens: Tokens, ids: Array, start: int, end: int
) -> tuple[int, int]:
    """The entry and length of the longest phrase that opens the words start:end, or (MISSING, 0).

    Among phrases of one length, a whole word beats a stem and a longer stem a shorter one. The search is
    depth first; the trie's parent links stand in for a stack.
    """
    entry, length = wide(MISSING), 0
    node, word = wide(MISSING), start
    symbol = wide(symbols[ids[start]])
    while symbol != MISSING or node != MISSING:
        if symbol == MISSING:
            symbol = phrases.broader[phrases.symbol[node]]
            node = phrases.parent[node]
            word -= 1
            continue
        child = symbol if node == MISSING else lookup(phrases.edges, _edge_key(node, symbol))
        if child == MISSING:
            symbol = phrases.broader[symbol]
            continue
        node = child
        word += 1
        if word - start > length and phrases.entry[node] != MISSING:
            entry, length = phrases.entry[node], word - start
        more = phrases.continues[node] and word < end and _follows_directly(tokens, word)
        symbol = symbols[ids[word]] if more else MISSING
    return entry, length


@helper
def prefetch_words(tokens: Tokens, words: Array, position: int) -> None:
    """Start loading the tokens of some of these scattered words, for a loop that is now at `position`."""
    prefetch(tokens.word_first, words[min(position + 2 * _AHEAD, len(words) - 1)])
    token = tokens.word_first[words[min(position + _AHEAD, len(words) - 1)]]
    prefetch(tokens.shape, token)
    prefetch(tokens.tag, token)


@subroutine
def _list_candidates(phrases: Phrases, symbols: Array, ids: Array, matches: Matches) -> int:
    """List the words that may open a phrase, given the word after them. No branch decides it."""
    count = allowed = 0
    for word in range(len(ids)):
        symbol = symbols[ids[word]] + 1
        fitting = allowed & phrases.as_second[symbol]
        matches.first[count], matches.length[count] = word - 1, fitting == _ALONE
        count += fitting != 0
        allowed = phrases.seconds[symbol]
    if allowed & _ALONE:
        matches.first[count], matches.length[count] = len(ids) - 1, 0
        count += 1
    return count


@kernel
def _match_words(phrases: Phrases, symbols: Array, tokens: Tokens, ids: Array, matches: Matches) -> None:
    """The matches take the place of the candidates."""
    found = covered = sentence = 0
    candidates = matches.first[: _list_candidates(phrases, symbols, ids, matches)]
    for candidate in range(len(candidates)):
        prefetch_words(tokens, candidates, candidate)
        word, length = wide(matches.first[candidate]), wide(matches.length[candidate])
        if word < covered:
            continue
        if length:
            entry = wide(phrases.entry[symbols[ids[word]]])
        else:
            while tokens.sentence_words[sentence + 1] <= word:
                sentence += 1
            end = wide(tokens.sentence_words[sentence + 1])
            entry, length = _longest_phrase(phrases, symbols, tokens, ids, word, end)
        matches.entry[found], matches.first[found], matches.length[found] = entry, word, length
        found += length > 0
        covered = word + length
    match = 0
    for text in range(len(tokens.text_words)):
        while match < found and matches.first[match] < tokens.text_words[text]:
            match += 1
        matches.text_matches[text] = match


def match_phrases(phrases: Phrases, tokens: Tokens, ids: Array) -> Matches:
    """The matches among a batch's words. `ids` has a type id per word: `word_form`, `word_lemma` or a mix."""
    matches = _room_for_matches(tokens)
    _match_words(phrases, type_symbols(phrases, tokens.types), tokens, frozen(ids), matches)
    return _trimmed(matches)


def _room_for_matches(tokens: Tokens) -> Matches:
    entry, first, length = np.empty((3, len(tokens.word_form)), np.int32)
    return Matches(entry, first, length, np.zeros(len(tokens.text_sentences), np.int32))


def _trimmed(matches: Matches) -> Matches:
    entry, first, length, offsets = matches
    found = offsets[-1]
    return Matches(frozen(entry[:found]), frozen(first[:found]), frozen(length[:found]), frozen(offsets))


@kernel
def _match_overlapping(
    phrases: Phrases, readings: Array, tokens: Tokens, words: Array, matches: Matches
) -> None:
    found = reached = 0
    for word in range(len(words)):
        first, second = readings[0, word], readings[1, word]
        readings[0, word] = second if first == MISSING else first
        readings[1, word] = first if second == MISSING else second
    for text in range(len(tokens.text_sentences) - 1):
        for sentence in span(tokens.text_sentences, text):
            end = wide(tokens.sentence_words[sentence + 1])
            for word in span(tokens.sentence_words, sentence):
                entry, length = _longest_phrase(phrases, readings[0], tokens, words, word, end)
                symbol = readings[1, word]
                if symbol != MISSING and (not length or phrases.continues[symbol]):
                    other, longer = _longest_phrase(phrases, readings[1], tokens, words, word, end)
                    entry, length = (other, longer) if longer > length else (entry, length)
                if length and word + length > reached:
                    matches.entry[found], matches.first[found], matches.length[found] = entry, word, length
                    found += 1
                    reached = word + length
        matches.text_matches[text + 1] = found


def match_overlapping(phrases: Phrases, tokens: Tokens, first: Array, second: Array) -> Matches:
    """The matches that lie inside no other. Each word has a `first` and a `second` symbol, or MISSING.

    The second is tried too, since "dogs" has a symbol if "dogs bark" is listed, and must still find "dog".
    """
    matches, words = _room_for_matches(tokens), frozen(np.arange(len(first), dtype=np.int32))
    _match_overlapping(phrases, np.array([first, second], np.int32), tokens, words, matches)
    return _trimmed(matches)


def expand_alternatives(phrase: str) -> list[tuple[str, ...]]:
    """The phrases that a line of a pack's list stands for: "in|by contrast" is two."""
    return list(itertools.product(*(place.split("|") for place in phrase.split())))
