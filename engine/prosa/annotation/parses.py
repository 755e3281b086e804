"""From `Tokens` back to strings, as columns for CoNLL-U and as rows for people."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from prosa.annotation.draft import type_strings
from prosa.annotation.rows import Parse, Row
from prosa_kernels.jit import Array
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.spans import Column, Joined, per_kind

_CASE = shapes.ALL_CAPITALS | shapes.CAPITALISED


class Spelled(NamedTuple):
    """An annotated batch with a column for each field of `Row`. `start` and `end` are positions in `text`."""

    form: Column
    lemma: Column
    tag: Column
    features: Column
    head: Array
    relation: Column
    start: Array
    end: Array
    text: Joined
    # As in `Tokens`.
    text_paragraphs: Array
    paragraph_sentences: Array
    sentence_tokens: Array


def spell_tokens(tokens: Tokens, texts: Sequence[str | None]) -> Spelled:
    """Forms are as written, and names get their capitals back in their lemmas."""
    text, strings = Joined([each or "" for each in texts]), type_strings(tokens.types)
    shift = np.repeat(text.starts[:-1], np.diff(tokens.text_tokens))
    start, end, everyone = tokens.start + shift, tokens.end + shift, np.arange(len(shift))
    forms, case = text.cut(start, end), tokens.shape & _CASE
    continues = (tokens.shape & shapes.CONTINUES_WORD != 0) & (start == np.roll(start, 1))
    forms.replace(
        np.flatnonzero(continues | np.roll(continues, -1)),
        lambda token: _in_case(strings[tokens.form[token]], case[token]),
        tokens.form,
        case,
    )
    features = per_kind(lambda token: _features(tokens.morphology[token]), everyone, tokens.morphology)
    firsts = np.repeat(tokens.sentence_tokens[:-1], np.diff(tokens.sentence_tokens))
    return Spelled(
        forms,
        _lemmas(tokens, strings, forms),
        Column(list(tags.NAMES), tokens.tag),
        Column(*features),
        (tokens.head - firsts + 1) * (tokens.head != everyone),
        Column(list(relations.NAMES), tokens.relation),
        start,
        end,
        text,
        tokens.text_paragraphs,
        tokens.paragraph_sentences,
        tokens.sentence_tokens,
    )


def spell_parses(parses: Sequence[Parse]) -> Spelled:
    text = Joined([parse.text for parse in parses])
    paragraphs = [paragraph for parse in parses for paragraph in parse.paragraphs]
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
    rows = [row for sentence in sentences for row in sentence]
    form, lemma, tag, features, head, relation, start, end = zip(*rows, strict=True) if rows else [()] * 8
    shift = np.repeat(text.starts[:-1], [sum(map(len, parse.sentences)) for parse in parses])
    parts = [parse.paragraphs for parse in parses], paragraphs, sentences
    return Spelled(
        Column.of(form),
        Column.of(lemma),
        Column.of(tag),
        Column.of(features),
        np.array(head, np.int32),
        Column.of(relation),
        np.array(start, np.int64) + shift,
        np.array(end, np.int64) + shift,
        text,
        *(np.cumsum([0, *map(len, each)]) for each in parts),
    )


def to_parses(tokens: Tokens, texts: Sequence[str | None], ids: Sequence[str]) -> list[Parse]:
    """An annotated batch as rows."""
    spelled = spell_tokens(tokens, texts)
    words = (column.to_list() for column in (spelled.form, spelled.lemma, spelled.tag, spelled.features))
    rest = spelled.head.tolist(), spelled.relation.to_list(), tokens.start.tolist(), tokens.end.tolist()
    rows = map(Row._make, zip(*words, *rest, strict=True))
    sentences = (list(itertools.islice(rows, count)) for count in np.diff(tokens.sentence_tokens).tolist())
    paragraphs = (list(itertools.islice(sentences, count)) for count in np.diff(tokens.paragraph_sentences))
    return [
        Parse(name, text or "", list(itertools.islice(paragraphs, count)))
        for name, text, count in zip(ids, texts, np.diff(tokens.text_paragraphs), strict=True)
    ]


def _features(bits: Any) -> str:
    return "|".join(name for name, bit in morphology.FEATURES.items() if int(bits) & bit) or "_"


def _lemmas(tokens: Tokens, strings: list[str], forms: Column) -> Column:
    lemmas = Column(list(strings), tokens.lemma.copy())
    # "Brazilian" keeps its capital as a lemma; a word in a title or at the start of a sentence does not.
    is_name = (tokens.tag == tags.ADJ) & (tokens.shape & shapes.ALL_CAPITALS == 0)
    is_name[tokens.sentence_tokens[:-1]] = False
    is_name |= tokens.tag == tags.PROPN
    is_name &= tokens.shape & (shapes.CAPITALISED | shapes.INNER_CAPITAL) != 0
    lemmas.replace(
        np.flatnonzero(is_name),
        lambda token: _with_capitals(lemmas.at(token), forms.at(token)),
        lemmas.ids,
        forms.ids,
    )
    lemmas.replace(np.flatnonzero((tokens.tag == tags.PUNCT) | (tokens.tag == tags.SYM)), forms.at, forms.ids)
    if "i" in strings:
        is_pronoun = (tokens.tag == tags.PRON) & (tokens.lemma == strings.index("i"))
        lemmas.replace(np.flatnonzero(is_pronoun), lambda _: "I")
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
