"""The errors that rules and the dictionary find. Each has one kind, and no two share a token."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prosa_kernels.capitals import IN_CAPITALS
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.marking import Marker
from prosa_kernels.indices.mechanics import kinds, surface
from prosa_kernels.indices.mechanics.marks import open_suggester, recased_tokens, with_bit, word_ends
from prosa_kernels.indices.mechanics.matching import match_rules
from prosa_kernels.indices.mechanics.misspellings import misspelling_kinds
from prosa_kernels.indices.mechanics.patterns import compiled_patterns, read_rules
from prosa_kernels.indices.mechanics.surface import surface_marks, surface_spans, surface_suggestions
from prosa_kernels.indices.mechanics.trees import SUBJECT_VERB, grammar_marks, verb_suggestions
from prosa_kernels.jit import Array, kernel
from prosa_kernels.model import shapes, tags
from prosa_kernels.model.tokens import Tokens

#: What found an error: a check of `surface` by its column, one of these, or FIRST_RULE plus a rule's number.
_VERB, FIRST_RULE = 8, 9
_FULL_STOP = ord(".")
_SHORTEST_LAST_WORD = 3  # Before a full stop, a shorter one may be an abbreviation that is not listed.


class Findings(NamedTuple):
    first: Array  # tokens
    last: Array
    kind: Array
    finder: Array


def _opens_text(tokens: Tokens, marked: Array) -> Array:
    return tokens.text_tokens[np.searchsorted(tokens.text_tokens, marked)] == marked


def _is_surely_opening(tokens: Tokens, marked: Array) -> Array:
    """After a question, a quotation or a list's number, a sentence that seems to begin may be going on."""
    types, before = tokens.types, tokens.form[np.maximum(marked - 1, 0)]
    is_stop = (types.letters[before] == 0) & (types.text[types.offsets[before]] == _FULL_STOP)
    is_stop &= types.offsets[before + 1] - types.offsets[before] == 1
    follows_word = types.letters[tokens.form[np.maximum(marked - 2, 0)]] >= _SHORTEST_LAST_WORD
    is_spaced = tokens.shape[marked] & shapes.SPACE_BEFORE != 0
    follows_stop = is_stop & follows_word & is_spaced & ~_opens_text(tokens, np.maximum(marked - 1, 0))
    # An idea unit is measured as a text of its own, and may begin at a conjunction inside a sentence.
    is_cut = (tokens.start[marked] > 0) & (tokens.tag[marked] == tags.CCONJ)
    return np.where(_opens_text(tokens, marked), ~is_cut, follows_stop)


def _lacks_space(tokens: Tokens, marked: Array) -> Array:
    """The first such mark of each text: it is a habit of typing, which would outnumber all other errors.

    A space before a mark is left out, since converting a file often puts one there.
    """
    is_last = _opens_text(tokens, marked + 1)
    lacks = ~is_last & (tokens.shape[np.where(is_last, marked, marked + 1)] & shapes.SPACE_BEFORE == 0)
    texts = np.searchsorted(tokens.text_tokens, marked[lacks], "right")
    lacks[lacks] = np.diff(texts, prepend=0) != 0
    return lacks


def _candidates(batch: Batch) -> Iterator[tuple[Array, Array, Array | int, Array | int]]:
    """The fields of `Findings` from each finder, the most trusted first."""
    tokens, marks = batch.tokens, batch.shared(surface_marks)
    first, last, rules = match_rules(batch).T
    found = compiled_patterns(batch.pack).rules["kind"][rules]
    kept = (found != kinds.CAPITAL) | (batch.shared(recased_tokens).shape[first] & IN_CAPITALS == 0)
    yield first[kept], last[kept], found[kept], FIRST_RULE + rules[kept]

    marked = np.flatnonzero(marks != 0)
    bits = marks[marked]
    unknown = marked[with_bit(bits, surface.MISSPELLINGS)]
    found = misspelling_kinds(batch, np.searchsorted(tokens.word_first, unknown.astype(np.int32)))
    yield (
        *surface_spans(batch, surface.MISSPELLINGS, unknown[found != 0]),
        found[found != 0],
        surface.MISSPELLINGS,
    )

    for check, kind, is_sure in (
        (surface.ARTICLE_FORMS, kinds.ARTICLE, None),
        (surface.DOUBLED_WORDS, kinds.WORDING, None),
        (surface.LOWER_CASE_OPENINGS, kinds.CAPITAL, _is_surely_opening),
        (surface.SPACING, kinds.PUNCTUATION, _lacks_space),
    ):
        if len(own := marked[with_bit(bits, check)]):
            yield *surface_spans(batch, check, own[is_sure(tokens, own)] if is_sure else own), kind, check
    verbs = with_bit(batch.shared(grammar_marks), SUBJECT_VERB)
    yield verbs, word_ends(tokens, verbs), kinds.AGREEMENT, _VERB


@kernel
def _drop_overlapping(found: Array, is_taken: Array, covered: Array) -> tuple[int, int]:
    """Close up the columns of `found` that overlap no earlier one, and list their tokens. Count both."""
    kept = size = 0
    for column in range(found.shape[1]):
        first, end, is_free = found[0, column], found[1, column] + 1, True
        for token in range(first, end):
            is_free &= not is_taken[token]
            is_taken[token] = True
        if is_free:
            for field in range(len(found)):
                found[field, kept] = found[field, column]
            kept += 1
            for token in range(first, end):
                covered[size] = token
                size += 1
    return kept, size


def _settled(batch: Batch) -> tuple[Findings, Array]:
    parts = list(_candidates(batch))
    ends = np.cumsum([len(part[0]) for part in parts]).tolist()
    found = np.empty((len(Findings._fields), ends[-1]), np.int32)
    for part, end in zip(parts, ends, strict=True):
        for row, field in enumerate(part):
            found[row, end - len(part[0]) : end] = field
    covered = np.empty(len(batch.tokens.form), np.int32)
    kept, size = _drop_overlapping(found, np.zeros(len(covered), np.bool_), covered)
    return Findings(*found[:, :kept]), covered[:size].copy()


def rule_findings(batch: Batch) -> Findings:
    """Of two that overlap, the earlier finder's is kept."""
    return batch.shared(_settled)[0]


def covered_tokens(batch: Batch) -> Array:
    """Every token of `rule_findings`."""
    return batch.shared(_settled)[1]


def rule_suggestions(batch: Batch, marker: Marker, found: Findings) -> Array:
    """A string or None for each."""
    suggestions, rules = np.full(len(found.first), None, object), read_rules(batch.pack).rules
    if not (suggester := open_suggester(batch, marker)):
        return suggestions
    for finder in np.unique(np.minimum(found.finder, FIRST_RULE)).tolist():
        own = np.minimum(found.finder, FIRST_RULE) == finder
        first, last = found.first[own], found.last[own]
        if finder == FIRST_RULE:
            templates = [rules[rule].suggestion for rule in (found.finder[own] - FIRST_RULE).tolist()]
            suggestions[own] = suggester.rewritten(templates, first, last)
        elif finder == _VERB:
            suggestions[own] = verb_suggestions(batch, marker, first)
        else:
            suggestions[own] = surface_suggestions(batch, marker, finder, first, last)
    return suggestions
