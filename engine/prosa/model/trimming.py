"""Measuring texts without their padding, in training and in scoring alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.extraction import Extraction, Extractor
from prosa.model.padding import REASONS, Finder
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.echoes import OWN, REPEATED
from prosa_kernels.model.tokens import Tokens

_OF_TOKENS = ("form", "lemma", "shape", "tag", "morphology", "head", "relation", "start", "end")
_OF_WORDS = ("word_form", "word_lemma", "word_first", "word_head")


class Trimmed(NamedTuple):
    """A batch without its padding."""

    #: Of what is left. The `start` and `end` of its tokens are still positions in the whole texts.
    extraction: Extraction
    #: What is left of each text.
    texts: pl.Series
    #: The annotation before anything was cut, by which a text is recognised.
    whole: Tokens
    #: For each sentence of `whole`, its position in `padding.REASONS`.
    reasons: Array
    #: For each text, whether it is to be flagged.
    is_padded: Array

    @property
    def repeated(self) -> Array:
        """The share of each text's words that were cut as repeats."""
        cut = np.diff(self.whole.sentence_words) * (self.reasons == REPEATED)
        words = np.append(0, np.cumsum(cut))[self.whole.text_sentences]
        return np.diff(words) / np.maximum(np.diff(self.whole.text_words), 1)

    @property
    def spans(self) -> pl.DataFrame:
        """Each sentence that was cut: its text's `row`, its `start` and `end` in characters, and `reason`."""
        cut, tokens = np.flatnonzero(self.reasons), self.whole
        return pl.DataFrame(
            {
                "row": np.searchsorted(tokens.text_sentences, cut, "right") - 1,
                "start": tokens.start[tokens.sentence_tokens[cut]],
                "end": tokens.end[tokens.sentence_tokens[cut + 1] - 1],
                "reason": pl.Series(REASONS).gather(self.reasons[cut]),
            }
        )


def _offsets(sizes: Array) -> Array:
    return np.append(0, np.cumsum(sizes)).astype(np.int32)


def keep_sentences(tokens: Tokens, kept: Array) -> Tokens:
    """The batch with only the sentences that `kept` marks. A paragraph that loses them all is dropped."""
    runs = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
    of_tokens, of_words = tokens.sentence_tokens[runs], tokens.sentence_words[runs]
    fields = {
        name: np.concatenate([getattr(tokens, name)[first:end] for first, end in bounds.tolist()])
        for names, bounds in ((_OF_TOKENS, of_tokens), (_OF_WORDS, of_words))
        for name in names
    }
    moved = of_tokens[:, 0] - _offsets(np.diff(of_tokens))[:-1]
    for name, bounds in (("head", of_tokens), ("word_first", of_words), ("word_head", of_words)):
        fields[name] -= np.repeat(moved, np.diff(bounds).ravel())
    before = _offsets(kept)
    sentences, paragraphs = before[tokens.text_sentences], np.diff(before[tokens.paragraph_sentences])
    for part in ("tokens", "words"):
        offsets = fields[f"sentence_{part}"] = _offsets(np.diff(getattr(tokens, f"sentence_{part}"))[kept])
        fields[f"text_{part}"] = offsets[sentences]
    fields["text_sentences"], fields["paragraph_sentences"] = sentences, _offsets(paragraphs[paragraphs > 0])
    fields["text_paragraphs"] = _offsets(paragraphs > 0)[tokens.text_paragraphs]
    return Tokens(**{name: frozen(array) for name, array in fields.items()}, types=tokens.types)


def _what_is_left(texts: pl.Series, whole: Tokens, cut: Array) -> pl.Series:
    """Between two sentences that are left, the widest break stays."""
    rows, left = np.unique(np.searchsorted(whole.text_sentences, np.flatnonzero(cut), "right") - 1), []
    for row in rows.tolist():
        first, last = whole.text_sentences[row : row + 2]
        edges, text, gap, previous = whole.sentence_tokens[first : last + 1], texts[row], "", 0
        parts: list[str] = []
        starts, ends = whole.start[edges[:-1]].tolist(), whole.end[edges[1:] - 1].tolist()
        for start, end, is_cut in zip(starts, ends, cut[first:last].tolist(), strict=True):
            gap = max(gap, text[previous:start], key=lambda space: (space.count("\n"), len(space)))
            if not is_cut:
                parts.append(gap * bool(parts) + text[start:end])
                gap = ""
            previous = end
        left.append("".join(parts))
    return texts.cast(pl.String).clone().scatter(rows, left)


def extract_trimmed(
    extractor: Extractor, texts: pl.Series, sources: pl.Series | None, finders: Sequence[tuple[Finder, Array]]
) -> Trimmed:
    """Annotate `texts` once, cut their padding, and compute the indices of the rest.

    `finders` pairs each finder with the rows that it searches. With any, the unit must be the text.
    """
    if not finders:
        extraction = extractor(texts, sources)
        nothing = np.zeros(len(extraction.tokens.sentence_words) - 1, np.uint8)
        return Trimmed(extraction, texts, extraction.tokens, nothing, np.zeros(len(extraction.rows), bool))
    found: list[tuple[Tokens, Array]] = []
    is_padded = np.zeros(len(texts), bool)

    def trim(batch: Batch, is_sound: Array) -> Tokens:
        reasons = np.zeros(len(batch.tokens.sentence_words) - 1, np.uint8)
        for finder, rows in finders:
            if batch.has_words and len(rows := rows[is_sound[rows]]):
                own, padded = finder.find(batch, rows)
                reasons |= own
                is_padded[padded] = True
        found.append((batch.tokens, reasons))
        return keep_sentences(batch.tokens, reasons == OWN) if reasons.any() else batch.tokens

    extraction = extractor(texts, sources, trim)
    ((whole, reasons),) = found
    left = _what_is_left(texts, whole, reasons != OWN) if reasons.any() else texts
    return Trimmed(extraction, left, whole, reasons, is_padded)
