"""From `Tokens` back to rows of strings, for people and for CoNLL-U."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from prosa.annotation.draft import type_strings
from prosa.annotation.rows import Parse, Row
from prosa_kernels.jit import Array
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.tokens import Tokens


def to_parses(tokens: Tokens, texts: Sequence[str | None], ids: Sequence[str]) -> list[Parse]:
    """An annotated batch as rows, with forms as written and the capitals of names back in their lemmas."""
    rows = _rows(tokens, texts)
    sentences = (list(itertools.islice(rows, count)) for count in np.diff(tokens.sentence_tokens).tolist())
    paragraphs = (list(itertools.islice(sentences, count)) for count in np.diff(tokens.paragraph_sentences))
    return [
        Parse(name, text or "", list(itertools.islice(paragraphs, count)))
        for name, text, count in zip(ids, texts, np.diff(tokens.text_paragraphs), strict=True)
    ]


def _rows(tokens: Tokens, texts: Sequence[str | None]) -> Iterator[Row]:
    """Every token of the batch. Columns are built whole, and only the rare exceptions are looped over."""
    strings = type_strings(tokens.types)
    starts, ends = tokens.start.tolist(), tokens.end.tolist()
    owners = np.repeat(np.array([text or "" for text in texts], object), np.diff(tokens.text_tokens))
    forms = [text[start:end] for text, start, end in zip(owners.tolist(), starts, ends, strict=True)]
    continues = (tokens.shape & shapes.CONTINUES_WORD != 0) & (tokens.start == np.roll(tokens.start, 1))
    for token in np.flatnonzero(continues | np.roll(continues, -1)).tolist():
        forms[token] = _in_case(strings[tokens.form[token]], int(tokens.shape[token]))
    kinds, kind = np.unique(tokens.morphology, return_inverse=True)
    features = [
        "|".join(name for name, bit in morphology.FEATURES.items() if bits & bit) or "_"
        for bits in kinds.tolist()
    ]
    firsts = np.repeat(tokens.sentence_tokens[:-1], np.diff(tokens.sentence_tokens))
    heads = np.where(tokens.head == np.arange(len(forms)), 0, tokens.head - firsts + 1)
    columns = (
        forms,
        _lemmas(tokens, strings, forms),
        _named(tags.NAMES, tokens.tag),
        _named(features, kind),
        heads.tolist(),
        _named(relations.NAMES, tokens.relation),
        starts,
        ends,
    )
    return map(Row._make, zip(*columns, strict=True))


def _named(names: Sequence[str], codes: Array) -> list[str]:
    return np.array(names, object)[codes].tolist()


def _lemmas(tokens: Tokens, strings: list[str], forms: list[str]) -> list[str]:
    lemmas = _named(strings, tokens.lemma)
    # "Brazilian" keeps its capital as a lemma; a word in a title or at the start of a sentence does not.
    is_name = (tokens.tag == tags.ADJ) & (tokens.shape & shapes.ALL_CAPITALS == 0)
    is_name[tokens.sentence_tokens[:-1]] = False
    is_name |= tokens.tag == tags.PROPN
    for token in np.flatnonzero(is_name).tolist():
        if lemmas[token] != forms[token]:
            lemmas[token] = _with_capitals(lemmas[token], forms[token])
    for token in np.flatnonzero((tokens.tag == tags.PUNCT) | (tokens.tag == tags.SYM)).tolist():
        lemmas[token] = forms[token]
    for token in np.flatnonzero(tokens.tag == tags.PRON).tolist():
        if lemmas[token] == "i":
            lemmas[token] = "I"
    return lemmas


def _in_case(form: str, shape: int) -> str:
    if shape & shapes.ALL_CAPITALS:
        return form.upper()
    return form.capitalize() if shape & shapes.CAPITALISED else form


def _with_capitals(lemma: str, form: str) -> str:
    kept = "".join(
        written if written.lower() == plain else plain for plain, written in zip(lemma, form, strict=False)
    )
    return kept + lemma[len(kept) :]
