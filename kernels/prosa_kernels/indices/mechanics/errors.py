"""Every error that is worth showing to a writer, by kind."""

import numpy as np

from prosa_kernels.indices.declare import INCIDENCE, TREES, Batch, Bundle
from prosa_kernels.indices.detector.suggestions import suggest
from prosa_kernels.indices.detector.verdicts import Verdicts, load_edits, verdicts
from prosa_kernels.indices.marking import TOKEN, Counted, Marker
from prosa_kernels.indices.mechanics.findings import Findings, covered_tokens, rule_findings, rule_suggestions
from prosa_kernels.indices.mechanics.kinds import CRASE, KINDS
from prosa_kernels.indices.mechanics.marks import word_ends
from prosa_kernels.indices.mechanics.trees import GRAMMAR
from prosa_kernels.jit import Array

_DETECTOR = -1  # As the finder of an error.
_WHAT = {
    "spelling": "Misspelt words (`becuase`, `excessão`), but not rare, technical or foreign ones",
    "accent": "Words with a missing or wrong accent (`voce`, `ele esta aqui`)",
    "hyphen": "Words wrongly joined, split or hyphenated (`alot`, `my self`, `auto-estima`)",
    "capital": "Sentences and names that lack their capital",
    "confused_word": "Words written for one that is like them (`its` for `it's`, `mais` for `mas`)",
    "article": "Wrong, missing or needless articles (`a apple`)",
    "preposition": "Wrong, missing or needless prepositions (`depend of`)",
    "crase": "Missing or undue grave accents (`devido a falta`, `à partir`)",
    "agreement": "Words that disagree in number, gender or person (`he go`, `os menino`)",
    "verb_form": "Verbs in the wrong form or tense (`can goes`, `se ele fazer`)",
    "noun_form": "Wrong plurals and possessives (`informations`, `cidadões`)",
    "punctuation": "Missing or needless commas and apostrophes, and marks with no space after them",
    "wording": "Other wrong, missing or doubled words (`the the`, `more better`)",
}

ERRORS = Bundle(
    "errors",
    TREES,
    pack=(*GRAMMAR.pack_parts, "error_rules"),
    citation="Leacock, Chodorow, Gamon & Tetreault 2014",
    differs="Only the errors that Prosa finds. Each has one kind.",
)
#: The column of each kind is one less than its number.
_COLUMNS = tuple(
    ERRORS.add(
        f"{name}_error_incidence",
        f"{_WHAT[name]}, per 1,000 words.",
        INCIDENCE,
        optional=kind == CRASE,
        marks=Counted(TOKEN, error=True),
    )
    for kind, name in enumerate(KINDS[1:], 1)
)
ALL_ERRORS = ERRORS.add(
    "error_incidence",
    "Errors of all the kinds in this family, per 1,000 words.",
    INCIDENCE,
    marks=Counted(_COLUMNS),
)


def _learned(batch: Batch) -> Verdicts:
    return verdicts(batch, covered_tokens(batch))


def all_findings(batch: Batch) -> Findings:
    """The rules' and the dictionary's, and then the learned detector's, if the pack has one."""
    by_rule = rule_findings(batch)
    if "detector" not in batch.pack.parts:
        return by_rule
    token, edit, _ = batch.shared(_learned)
    kind = load_edits(batch.pack)["kind"][edit]
    learned = token, word_ends(batch.tokens, token), kind, np.full(len(token), _DETECTOR)
    return Findings(*map(np.concatenate, zip(by_rule, learned, strict=True)))


@ERRORS.filled_by
def _fill(batch: Batch, out: Array) -> None:
    found, tokens = batch.shared(all_findings), batch.tokens
    texts = np.searchsorted(tokens.text_tokens, found.first, "right") - 1
    counts = np.bincount(texts * out.shape[1] + found.kind - 1, minlength=out.size).reshape(out.shape)
    counts[:, ALL_ERRORS] = counts.sum(axis=1)
    out[:] = 1000 * counts / np.maximum(np.diff(tokens.text_words), 1)[:, None]


@ERRORS.marked_by
def _list(batch: Batch, marker: Marker) -> None:
    found = batch.shared(all_findings)
    is_wanted, is_learned = np.isin(found.kind - 1, list(marker.wanted)), found.finder == _DETECTOR
    suggestions, by_rule = np.full(len(found.kind), None, object), is_wanted & ~is_learned
    suggestions[by_rule] = rule_suggestions(batch, marker, Findings(*(field[by_rule] for field in found)))
    if marker.suggests and is_learned.any():
        written = marker.written(found.first[is_learned], found.last[is_learned])
        suggestions[is_learned] = suggest(batch, batch.shared(_learned), written)
    for column in marker.wanted:
        own = found.kind - 1 == column
        marker.add(column, found.first[own], found.last[own], suggestions[own].tolist())
