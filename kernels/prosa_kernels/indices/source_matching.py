"""Which sentences of a source have the keywords of a text's sentence."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING
from prosa_kernels.indices.source_index import Keywords
from prosa_kernels.jit import Array, helper, span, subroutine, wide

FEWEST_SHARED = 2
#: If some keywords were not looked up, the sentences that were found are read, up to so many keywords.
_MOST_READ = 4_000


class Matching(NamedTuple):
    """Scratch space for one source."""

    own: Array  # the keywords of the text's sentence
    unmatched_in: Array  # per keyword: the sentence in which it is still unmatched
    shared: Array  # per source sentence: the unmatched keywords that it has
    candidates: Array  # the source sentences that share a keyword with this sentence


def empty_matching(source: Keywords) -> Matching:
    own, unmatched_in = np.full((2, len(source.keyword_offsets)), MISSING, np.int32)
    return Matching(own, unmatched_in, *np.zeros((2, len(source.sentence_offsets)), np.int32))


@helper
def _size(offsets: Array, row: int) -> int:
    return wide(offsets[row + 1] - offsets[row])


@subroutine
def _count_unmatched(source: Keywords, matching: Matching, other: int, sentence: int) -> int:
    count = 0
    for place in span(source.sentence_offsets, other):
        count += matching.unmatched_in[source.keywords[place]] == sentence
    return count


@helper
def _put_rarest_first(source: Keywords, own: Array, first: int, end: int) -> None:
    for place in range(first + 1, end):
        if _size(source.keyword_offsets, own[place]) < _size(source.keyword_offsets, own[first]):
            own[first], own[place] = own[place], own[first]


@helper
def _read_likeliest(source: Keywords, matching: Matching, candidates: int, sentence: int) -> int:
    """Keep only the candidates that can be read, with their true counts. Those found often come first."""
    kept, room = 0, _MOST_READ
    for least in (3, 2, 1):
        for place in range(kept, candidates):
            other = matching.candidates[place]
            if room > 0 and matching.shared[other] >= least:
                size = _size(source.sentence_offsets, other)
                if size <= _MOST_READ:
                    matching.shared[other] = _count_unmatched(source, matching, other, sentence)
                    matching.candidates[place], matching.candidates[kept] = matching.candidates[kept], other
                    kept, room = kept + 1, room - size
    for place in range(kept, candidates):
        matching.shared[matching.candidates[place]] = 0
    return kept


@helper
def find_candidates(source: Keywords, matching: Matching, keywords: int, sentence: int) -> tuple[int, bool]:
    """Fill `candidates` and `shared` for the first `keywords` of `own`.

    Returns how many there are, and whether they are all the sentences that have any of the keywords.
    """
    found, room = 0, source.most_looked_up
    for place in range(keywords):
        if source.most_looked_up < len(source.sentences):
            _put_rarest_first(source, matching.own, place, keywords)
        keyword = matching.own[place]
        first, size = source.keyword_offsets[keyword], _size(source.keyword_offsets, keyword)
        for posting in range(first, first + min(size, room)):
            other = source.sentences[posting]
            matching.candidates[found] = other
            found += matching.shared[other] == 0
            matching.shared[other] += 1
        room -= size
        if room < 0:
            return _read_likeliest(source, matching, found, sentence), False
    return found, True


@helper
def best_candidate(matching: Matching, candidates: int) -> tuple[int, int, int]:
    """The earliest of those that share most, what it shares, and how many are left that share enough."""
    best = most = left = 0
    for place in range(candidates):
        other = matching.candidates[place]
        shared = matching.shared[other]
        if shared > most or (shared == most and other < best):
            best, most = other, shared
        matching.candidates[place], matching.candidates[left] = matching.candidates[left], other
        left += shared >= FEWEST_SHARED
    return best, most, left


@helper
def _has(source: Keywords, other: int, keyword: int) -> bool:
    low, high = source.keyword_offsets[keyword], wide(source.keyword_offsets[keyword + 1]) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if source.sentences[middle] < other else (low, middle)
    return source.sentences[low] == other


@helper
def match_keywords(
    source: Keywords,
    matching: Matching,
    keywords: int,
    candidates: int,
    chosen: int,
    sentence: int,
    are_all: bool,
) -> None:
    """Take the keywords that `chosen` has off the counts of the candidates."""
    # Either sentence may be very long, so the shorter is gone through.
    size, first = _size(source.sentence_offsets, chosen), source.sentence_offsets[chosen]
    for place in range(min(size, keywords)):
        keyword = wide(source.keywords[first + place] if size <= keywords else matching.own[place])
        if matching.unmatched_in[keyword] == sentence and _has(source, chosen, keyword):
            matching.unmatched_in[keyword] = MISSING
            if are_all:
                for posting in span(source.keyword_offsets, keyword):
                    matching.shared[source.sentences[posting]] -= 1
    for place in range(0 if are_all else candidates):
        other = matching.candidates[place]
        matching.shared[other] = _count_unmatched(source, matching, other, sentence)
