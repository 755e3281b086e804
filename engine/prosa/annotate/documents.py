"""From `Tokens` back to rows of strings, for people and for CoNLL-U."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from prosa.annotate.draft import type_strings
from prosa.annotate.rows import Document, Row
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.tokens import Tokens


def to_documents(tokens: Tokens, texts: Sequence[str | None], ids: Sequence[str]) -> list[Document]:
    """An annotated batch as rows, with forms as written and the capitals of names back in their lemmas."""
    rows = _rows(tokens, texts)
    sentences = (
        [
            row._replace(head=0 if row.head == token else row.head - first + 1)
            for token, row in zip(range(first, end), rows, strict=False)
        ]
        for first, end in itertools.pairwise(tokens.sentence_tokens.tolist())
    )
    paragraphs = (list(itertools.islice(sentences, count)) for count in np.diff(tokens.paragraph_sentences))
    return [
        Document(name, text or "", list(itertools.islice(paragraphs, count)))
        for name, text, count in zip(ids, texts, np.diff(tokens.text_paragraphs), strict=True)
    ]


def _rows(tokens: Tokens, texts: Sequence[str | None]) -> Iterator[Row]:
    """Every token of the batch; `head` is still its position in the batch."""
    strings = type_strings(tokens.types)
    features = {
        bits: "|".join(name for name, bit in morphology.FEATURES.items() if bits & bit) or "_"
        for bits in set(tokens.morphology.tolist())
    }
    continues = (tokens.shape & shapes.CONTINUES_WORD != 0) & (tokens.start == np.roll(tokens.start, 1))
    is_contracted = (continues | np.roll(continues, -1)).tolist()
    # "Brazilian" keeps its capital as a lemma; a word in a title or at the start of a sentence does not.
    is_name = (tokens.tag == tags.ADJ) & (tokens.shape & shapes.ALL_CAPITALS == 0)
    is_name[tokens.sentence_tokens[:-1]] = False
    is_name |= tokens.tag == tags.PROPN
    for text, (first, end) in zip(texts, itertools.pairwise(tokens.text_tokens.tolist()), strict=True):
        for token in range(first, end):
            span = int(tokens.start[token]), int(tokens.end[token])
            form, lemma = (text or "")[span[0] : span[1]], strings[tokens.lemma[token]]
            if is_contracted[token]:
                form = _in_case(strings[tokens.form[token]], tokens.shape[token])
            if tokens.tag[token] in (tags.PUNCT, tags.SYM):
                lemma = form
            elif is_name[token]:
                lemma = _with_capitals(lemma, form)
            elif lemma == "i" and tokens.tag[token] == tags.PRON:
                lemma = "I"
            tag, relation = tags.NAMES[tokens.tag[token]], relations.NAMES[tokens.relation[token]]
            yield Row(
                form, lemma, tag, features[tokens.morphology[token]], int(tokens.head[token]), relation, *span
            )


def _in_case(form: str, shape: int) -> str:
    return (
        form.upper()
        if shape & shapes.ALL_CAPITALS
        else form.capitalize()
        if shape & shapes.CAPITALISED
        else form
    )


def _with_capitals(lemma: str, form: str) -> str:
    kept = "".join(
        written if written.lower() == plain else plain for plain, written in zip(lemma, form, strict=False)
    )
    return kept + lemma[len(kept) :]
