"""Lexical diversity. One kernel measures any stream of type ids: words, lemmas or content words."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prosa_kernels.hints import either
from prosa_kernels.indices.cohesion.content import CONTENT_WORD, content_words
from prosa_kernels.indices.declare import COUNT, SHARE, TAGS, WORDS, Batch, Bundle, Quantity
from prosa_kernels.indices.marking import (
    WORD,
    Counted,
    Marker,
    Per,
    Place,
)
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide

WINDOW = 50
MTLD_PERCENT = 72
HDD_DRAWS = 42
FEWEST_DRAWS, MOST_DRAWS = 35, 50
SAMPLE_SIZES = MOST_DRAWS - FEWEST_DRAWS + 1
VOCD_STEPS = 4
_HALF = 32

_MCCARTHY = "McCarthy & Jarvis 2010"
_STUDY = "difficulty study, lexical diversity"
_MEASURES: list[tuple[str, str, Quantity, str]] = []


def _measure(name: str, definition: str, quantity: Quantity, citation: str) -> int:
    """Declare a measure that every variant has, and return its column."""
    _MEASURES.append((name, definition, quantity, citation))
    return len(_MEASURES) - 1


# N is the number of tokens, V that of types, and f a type's count.
TYPES = _measure("types", "Number of distinct {items} (V), ignoring case.", COUNT, "Johnson 1944")
TTR = _measure("ttr", "Type-token ratio of {items}, V / N. It falls as texts grow.", SHARE, "Johnson 1944")
ROOT_TTR = _measure("root_ttr", "V / √N over {items}.", Quantity("ratio"), "Guiraud 1954")
LOG_TTR = _measure("log_ttr", "ln V / ln N over {items}.", Quantity("ratio", 0, 1), "Herdan 1960")
MAAS = _measure(
    "maas", "(ln N − ln V) / (ln N)² over {items}. Lower is more diverse.", Quantity("ratio"), "Maas 1972"
)
MATTR = _measure(
    "mattr", "Mean TTR of every window of 50 {items}; null with fewer.", SHARE, "Covington & McFall 2010"
)
MSTTR = _measure(
    "msttr", "Mean TTR of consecutive full segments of 50 {items}; null with fewer.", SHARE, "Johnson 1944"
)
MTLD = _measure(
    "mtld",
    "Mean length of the runs of {items} over which TTR falls to 0.72, read forwards and backwards; null "
    "when none repeats.",
    Quantity("words", 1),
    _MCCARTHY,
)
HDD = _measure(
    "hdd", "Expected TTR of 42 {items} drawn without replacement; null with fewer.", SHARE, _MCCARTHY
)
VOCD = _measure(
    "vocd",
    "The D whose curve best fits the expected TTR of 35 to 50 {items}; null with fewer than 50, or when "
    "none repeats.",
    Quantity("D"),
    "Malvern et al. 2004",
)
YULE_K = _measure(
    "yule_k",
    "10⁴ × (Σf² − N) / N² over {items}. Lower is more diverse.",
    Quantity("K", 0, 1e4),
    "Yule 1944",
)
SIMPSON = _measure(
    "simpson", "Chance that two {items} drawn without replacement are the same.", SHARE, "Simpson 1949"
)
HONORE = _measure(
    "honore",
    "100 × ln N / (1 − types that occur once / V) over {items}; null when none repeats.",
    Quantity("R"),
    "Honoré 1979",
)
BRUNET = _measure(
    "brunet",
    "N to the power V^−0.165 over {items}. Lower is more diverse.",
    Quantity("W", 1),
    "Brunet 1978",
)
HAPAX = _measure("hapax_ratio", "Share of {items} that occur only once.", SHARE, "Tweedie & Baayen 1998")
ENTROPY = _measure(
    "entropy", "Shannon entropy of the distribution of {items}.", Quantity("bits"), "Shannon 1948"
)
_CORRESPONDS = {
    "ttr": f"Coh-Metrix LDTTRa; {_STUDY}",
    "ttr_content": "Coh-Metrix LDTTRc",
    "mtld": f"Coh-Metrix LDMTLD; {_STUDY}",
    "vocd": "Coh-Metrix LDVOCD",
}
_DIFFERS = {
    "ttr_content": "Counts forms, which follows Coh-Metrix's values more closely than lemmas do.",
    "vocd": "Fitted to the exact expectation, not to random samples, so it is the same in every run.",
    "hdd": "Divided by 42, which puts it on the scale of a TTR.",
    "honore": "Uses the natural logarithm. With base 10, as in NILC-Metrix, values are 2.303 times smaller.",
    "brunet": "Some tools use 0.172 in place of 0.165, which gives lower values.",
    "hapax_ratio": "Divided by tokens. Some tools divide by types under this name.",
    "maas": "Uses the natural logarithm, and is a², not a. With base 10, values are 2.303 times larger.",
}


class Scratch(NamedTuple):
    """Positions count through the whole batch, so an entry left by an earlier text is simply too small."""

    seen: Array  # per type: in the high half where it last occurred, in the low how often so far in that text
    previous: Array  # per item: where its type occurred before
    following: Array  # per item + 1: where its type occurs next
    at_least: Array  # per count f: the types that occur f times or more
    absent: Array  # per sample size: the chance that a sample lacks a type of the current count
    expected: Array  # per sample size: the expected TTR
    slopes: Array  # per sample size: how the fitted curve moves with 1 / D
    misses: Array  # per sample size: how far the expected TTR is above that curve


@subroutine
def _link_repeats(items: Array, start: int, end: int, scratch: Scratch) -> None:
    """The second loop stores where the first one's results say, which would hold up the first one's loads."""
    for position in range(start, end):
        seen = scratch.seen[items[position]]
        before = seen >> _HALF
        count = either(before >= start, np.uint32(seen), 0) + 1
        scratch.seen[items[position]] = position << _HALF | count
        scratch.previous[position], scratch.following[position + 1] = before, count
    for position in range(start, end):
        scratch.at_least[scratch.following[position + 1]] += 1
        scratch.following[position + 1] = end
        scratch.following[max(scratch.previous[position] + 1, start)] = position


@helper
def _factors(links: Array, first: int, size: int, step: int) -> float:
    """The runs over which TTR falls to its limit. An unfinished one counts as the part of the way it fell."""
    runs, position, stop = 0, first, first + size * step
    while True:
        opening, slack = position, 0  # 100 × types − MTLD_PERCENT × length
        while position != stop:
            is_repeat = links[position] * step >= opening * step
            slack += either(is_repeat, -MTLD_PERCENT, 100 - MTLD_PERCENT)
            position += step
            if slack <= 0:
                break
        else:
            length = (stop - opening) * step
            repeats = ((100 - MTLD_PERCENT) * length - slack) // 100
            return runs + repeats / max(length, 1) / (1 - MTLD_PERCENT / 100)
        runs += 1


@subroutine
def _mtld(start: int, end: int, scratch: Scratch) -> float:
    forward = _factors(scratch.previous, start, end - start, 1)
    backward = _factors(scratch.following[1:], end - 1, end - start, -1)
    return (end - start) * (1 / forward + 1 / backward) / 2


@helper
def moving_ttr(start: int, end: int, previous: Array) -> float:
    """Each item counts in the windows that hold it and no earlier item of its type."""
    total = 0
    for position in range(start, end):
        first = max(previous[position] + 1, position - WINDOW + 1, start)
        total += max(min(position, end - WINDOW) - first + 1, 0)
    return total / (WINDOW * (end - start - WINDOW + 1))


@helper
def _segmental_ttr(start: int, end: int, previous: Array) -> float:
    total = 0
    for first in range(start, end - WINDOW + 1, WINDOW):
        for position in range(first, first + WINDOW):
            total += previous[position] < first
    return total / ((end - start) // WINDOW * WINDOW)


@subroutine
def _expect_ttr(size: int, scratch: Scratch) -> None:
    """A sample of n lacks a type of count f with chance Π (N − n − j) / (N − j) over j < f."""
    for sample in range(len(scratch.expected)):
        scratch.absent[sample] = 1.0
        scratch.expected[sample] = 0.0
    count = 1
    while scratch.at_least[count]:
        types = scratch.at_least[count] - scratch.at_least[count + 1]
        per_item = 1 / (size - count + 1)
        for sample in range(len(scratch.expected)):
            scratch.absent[sample] *= max(1 - (FEWEST_DRAWS + sample) * per_item, 0.0)
            scratch.expected[sample] += types * (1 - scratch.absent[sample])
        count += 1
    for sample in range(len(scratch.expected)):
        scratch.expected[sample] /= FEWEST_DRAWS + sample


@subroutine
def _fit_vocd(scratch: Scratch) -> float:
    """Least squares for TTR(n) = 2 / (1 + √(1 + 2n / D)), by Gauss-Newton from the exact fit at one n."""
    expected, slopes, misses = scratch.expected, scratch.slopes, scratch.misses
    ttr = expected[HDD_DRAWS - FEWEST_DRAWS]
    inverse = 2 * (1 - ttr) / (HDD_DRAWS * ttr * ttr)
    for _ in range(VOCD_STEPS):
        for sample in range(len(expected)):  # Apart from the sums, this loop is vectorised.
            draws = FEWEST_DRAWS + sample
            root = math.sqrt(1 + 2 * draws * inverse)
            curve = 2 / (1 + root)
            slopes[sample], misses[sample] = -draws * curve * curve / (2 * root), expected[sample] - curve
        along = squares = 0.0
        for sample in range(len(expected)):
            along += slopes[sample] * misses[sample]
            squares += slopes[sample] * slopes[sample]
        inverse += along / squares
    return 1 / inverse


@kernel
def _diversity(items: Array, offsets: Array, scratch: Scratch, out: Array) -> None:
    """Every measure over the items offsets[t] : offsets[t + 1] of each text, as declared above.

    With at_least[f] the number of types that occur f times or more, V is at_least[1], and the number that
    occur exactly f times is at_least[f] − at_least[f + 1].
    """
    for text in range(len(out)):
        start, end = wide(offsets[text]), wide(offsets[text + 1])
        size = end - start
        _link_repeats(items, start, end, scratch)
        types = scratch.at_least[1]
        repeating = scratch.at_least[2]
        out[text, TYPES] = types
        if size == 0:
            continue
        if repeating:
            out[text, MTLD] = _mtld(start, end, scratch)
        if size >= HDD_DRAWS:
            _expect_ttr(size, scratch)
            out[text, HDD] = min(scratch.expected[HDD_DRAWS - FEWEST_DRAWS], 1.0)
        if size >= MOST_DRAWS and repeating:
            out[text, VOCD] = _fit_vocd(scratch)
        if size >= WINDOW:
            out[text, MATTR] = moving_ttr(start, end, scratch.previous)
            out[text, MSTTR] = _segmental_ttr(start, end, scratch.previous)

        log_size, log_types = math.log(size), math.log(types)
        pairs, entropy, count = 0, (types - repeating) * log_size, 2
        while scratch.at_least[count]:
            tokens = count * (scratch.at_least[count] - scratch.at_least[count + 1])
            if tokens:
                pairs += tokens * (count - 1)
                entropy += tokens * (log_size - math.log(count))
            scratch.at_least[count] = 0
            count += 1
        scratch.at_least[1] = 0
        out[text, TTR] = types / size
        out[text, ROOT_TTR] = types / math.sqrt(size)
        out[text, LOG_TTR] = log_types / log_size
        out[text, MAAS] = (log_size - log_types) / (log_size * log_size)
        out[text, YULE_K] = 1e4 * pairs / (size * size)
        out[text, SIMPSON] = pairs / (size * (size - 1))
        out[text, HONORE] = 100 * log_size * types / repeating
        out[text, BRUNET] = math.exp(log_size * math.exp(-0.165 * log_types))
        out[text, HAPAX] = (types - repeating) / size
        out[text, ENTROPY] = entropy / (size * math.log(2))


def _variant(suffix: str, noun: str, stage: int, place: Place, stream: Callable[[Batch], Array]) -> Bundle:
    bundle = Bundle("diversity", stage)
    per_item = Per(noun, lambda batch: np.diff(place.offsets(batch)))
    marks = {TYPES: Counted(place), TTR: Counted(TYPES, per=per_item), HAPAX: Counted(place, per=per_item)}
    for column, (measure, definition, quantity, citation) in enumerate(_MEASURES):
        name = measure + suffix
        bundle.add(
            name,
            definition.format(items=noun),
            quantity,
            _CORRESPONDS.get(name, ""),
            education=(34,) if name == "ttr" else (),
            citation=citation,
            differs=_DIFFERS.get(name) or _DIFFERS.get(measure, ""),
            marks=marks.get(column),
        )

    def measure_items(batch: Batch, out: Array) -> Scratch:
        items = stream(batch)
        scratch = Scratch(
            seen=np.full(batch.types, -1, np.int64),
            previous=np.empty(len(items), np.int32),
            following=np.empty(len(items) + 1, np.int32),
            at_least=np.zeros(len(items) + 3, np.int32),
            absent=np.empty(SAMPLE_SIZES),
            expected=np.empty(SAMPLE_SIZES),
            slopes=np.empty(SAMPLE_SIZES),
            misses=np.empty(SAMPLE_SIZES),
        )
        _diversity(items, place.offsets(batch), scratch, out)
        return scratch

    @bundle.filled_by
    def fill(batch: Batch, out: Array) -> None:
        measure_items(batch, out)

    @bundle.marked_by
    def find(batch: Batch, marker: Marker) -> None:
        """A type is marked where it first occurs, which the kernel's links between repeats show."""
        links, offsets = measure_items(batch, np.empty((batch.rows, len(_MEASURES)))), place.offsets(batch)
        is_first = links.previous < np.repeat(offsets[:-1], np.diff(offsets))
        is_last = links.following[1:] >= np.repeat(offsets[1:], np.diff(offsets))
        marker.add(TYPES, np.flatnonzero(is_first))
        marker.add(HAPAX, np.flatnonzero(is_first & is_last))

    return bundle


OF_WORDS = _variant("", "words", WORDS, WORD, lambda batch: batch.tokens.word_form)
OF_LEMMAS = _variant("_lemma", "lemmas", TAGS, WORD, lambda batch: batch.tokens.word_lemma)
OF_CONTENT = _variant(
    "_content", "content words", TAGS, CONTENT_WORD, lambda batch: batch.shared(content_words).form
)
