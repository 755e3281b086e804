"""Psycholinguistic word norms."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hints import either
from prosa_kernels.indices.cohesion.content import PER_CONTENT_WORD
from prosa_kernels.indices.declare import SHARE, TAGS, Batch, Bundle, Quantity
from prosa_kernels.indices.marking import (
    PER_WORD,
    WORD,
    Counted,
    Log,
    mark,
)
from prosa_kernels.indices.source import source_keywords
from prosa_kernels.jit import Array, frozen, helper, kernel, span, subroutine, wide
from prosa_kernels.language.tables import NORM_STEP
from prosa_kernels.model.tags import is_content
from prosa_kernels.model.tokens import Tokens

_RATING = Quantity("rating", 1, 7)
_DIFFERS = (
    "On the Glasgow Norms' scales, 1 to 7, not MRC's 100 to 700, and estimated for the words that those do "
    "not rate, which is all of Portuguese. Looked up by form and then by lemma."
)
#: In the order of WordData.norms.
_NORMS = (
    ("concreteness", "concreteness", "WRDCNCc"),
    ("imageability", "imageability", "WRDIMGc"),
    ("familiarity", "familiarity", "WRDFAMc"),
    ("age_of_acquisition", "age of acquisition (in bands, not years)", "WRDAOAc"),
)
NORMS = len(_NORMS)
_GROUPS = (
    ("", "words"),
    ("_content", "content words"),
    ("_function", "function words"),
    ("_type", "distinct words"),
    ("_content_type", "distinct content words"),
    ("_function_type", "distinct function words"),
)
ALL, CONTENT, FUNCTION, TYPES, CONTENT_TYPES, FUNCTION_TYPES = range(len(_GROUPS))
COVERAGE, CONTENT_COVERAGE = NORMS * len(_GROUPS), NORMS * len(_GROUPS) + 1


def _declare(bundle: Bundle, groups: tuple[tuple[str, str], ...]) -> Bundle:
    for suffix, words in groups:
        for name, phrase, coh_metrix in _NORMS:
            also = f"Coh-Metrix {coh_metrix}; difficulty study; " if suffix == "_content" else ""
            bundle.add(
                name + suffix, f"Mean {phrase} of {words}.", _RATING, f"{also}literary study, word norms"
            )
    return bundle


RATINGS = _declare(
    Bundle("norms", TAGS, pack=("words",), citation="Scott et al. 2019", differs=_DIFFERS), _GROUPS
)
for _name, _per in (("norm_coverage", PER_WORD), ("norm_coverage_content", PER_CONTENT_WORD)):
    RATINGS.add(
        _name,
        f"Share of {_per.what} that have norms.",
        SHARE,
        citation="Kyle & Crossley 2015",
        differs="",
        marks=Counted(WORD, per=_per),
    )

WITHOUT_KEYWORDS = _declare(
    Bundle(
        "norms",
        TAGS,
        pack=("words",),
        source=True,
        citation="Balyan, McCarthy & McNamara 2017",
        differs=_DIFFERS,
    ),
    tuple(
        (f"{suffix}_without_keywords", f"{words} other than the source's content lemmas")
        for suffix, words in (_GROUPS[ALL], _GROUPS[CONTENT], _GROUPS[TYPES])
    ),
)
_WITHOUT_COLUMNS = [group * NORMS + norm for group in (ALL, CONTENT, TYPES) for norm in range(NORMS)]


# A word is added to one row of sums: by how new its form is in the text, plus 1 for a content word.
_REPEATED, _NEW_IN_CLASS, _NEW, _UNRATED = range(0, 8, 2)
_WORDS = NORMS  # The column of the sums that counts.
_ROW = NORMS + 1
#: By twice the classes that a form has had (1 function, 2 content), plus 1 for a content word.
_ROWS = np.array(
    [_NEW, _NEW + 1, _REPEATED, _NEW_IN_CLASS + 1, _NEW_IN_CLASS, _REPEATED + 1, _REPEATED, _REPEATED + 1],
    np.uint8,
)


class _Scratch(NamedTuple):
    of_type: Array  # its norms as four bytes, in the steps that packs store; 0 if it has none
    seen: Array  # per type: 4 × its latest text, plus the classes that it has had there
    ratings: Array  # per word of one text: its four bytes
    rows: Array  # per word of one text: its row of `sums`
    sums: Array  # flat


@helper
def _group_sums(sums: Array, column: int) -> tuple[int, ...]:
    """In the order of _GROUPS."""
    function, content = sums[column:], sums[column + _ROW :]
    function_types = function[_NEW * _ROW] + function[_NEW_IN_CLASS * _ROW]
    content_types = content[_NEW * _ROW] + content[_NEW_IN_CLASS * _ROW]
    of_function, of_content = (
        function_types + function[_REPEATED * _ROW],
        content_types + content[_REPEATED * _ROW],
    )
    types = function[_NEW * _ROW] + content[_NEW * _ROW]
    return of_content + of_function, of_content, of_function, types, content_types, function_types


@subroutine
def _choose_rows(tokens: Tokens, skip: Array, text: int, scratch: _Scratch, log: Log) -> None:
    first, unseen = tokens.text_words[text], text << 2
    for word in span(tokens.text_words, text):
        form, content = tokens.word_form[word], wide(is_content(tokens.tag[tokens.word_head[word]]))
        ratings = scratch.of_type[form]
        ratings = either(ratings != 0, ratings, scratch.of_type[tokens.word_lemma[word]]) & skip[word] - 1
        is_rated = ratings != 0
        mark(log, COVERAGE, word, is_rated)
        mark(log, CONTENT_COVERAGE, word, is_rated & content)
        seen = either(scratch.seen[form] > unseen, scratch.seen[form], unseen)
        scratch.seen[form] = seen | is_rated << content
        scratch.ratings[word - first] = ratings
        scratch.rows[word - first] = either(is_rated, _ROWS[2 * (seen & 3) + content], _UNRATED + content)


@subroutine
def _add_rows(words: int, scratch: _Scratch) -> None:
    for word in range(words):
        ratings, row = wide(scratch.ratings[word]), _ROW * scratch.rows[word]
        for norm in range(NORMS):
            scratch.sums[row + norm] += ratings >> 8 * norm & 0xFF
        scratch.sums[row + _WORDS] += 1


@kernel
def _average(tokens: Tokens, norms: Array, skip: Array, scratch: _Scratch, out: Array, log: Log) -> None:
    """A word has all four norms or none."""
    for entry in range(len(norms)):
        ratings = 0
        for norm in range(NORMS):
            ratings |= wide(np.fmax(norms[entry, norm], 0) / NORM_STEP) << 8 * norm
        scratch.of_type[entry] = ratings
    sums = scratch.sums
    for text in range(len(out)):
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        _choose_rows(tokens, skip, text, scratch, log)
        _add_rows(words, scratch)
        counts = _group_sums(sums, _WORDS)
        for norm in range(NORMS):
            totals = _group_sums(sums, norm)
            for group in range(len(counts)):
                out[text, group * NORMS + norm] = totals[group] * NORM_STEP / counts[group]
        out[text, COVERAGE] = counts[ALL] / words
        out[text, CONTENT_COVERAGE] = counts[CONTENT] / (
            counts[CONTENT] + sums[_ROW * (_UNRATED + 1) + _WORDS]
        )
        for at in range(len(sums)):
            sums[at] = 0


def _fill_skipping(batch: Batch, skip: Array, out: Array, log: Log) -> None:
    longest = np.diff(batch.tokens.text_words).max(initial=0)
    scratch = _Scratch(
        of_type=np.empty(batch.types, np.uint32),
        seen=np.zeros(batch.types, np.int32),
        ratings=np.empty(longest, np.uint32),
        rows=np.empty(longest, np.uint8),
        sums=np.zeros((_UNRATED + 2) * _ROW, np.int64),
    )
    _average(batch.tokens, batch.word_data.norms, frozen(skip), scratch, out, log)


@RATINGS.counted_by
def _fill(batch: Batch, out: Array, log: Log) -> None:
    _fill_skipping(batch, np.zeros(len(batch.tokens.word_form), np.bool_), out, log)


@WITHOUT_KEYWORDS.filled_by
def _fill_without_keywords(batch: Batch, out: Array) -> None:
    every = np.empty((batch.rows, len(RATINGS.indices)))
    _fill_skipping(batch, source_keywords(batch), every, None)
    out[:] = every[:, _WITHOUT_COLUMNS]
