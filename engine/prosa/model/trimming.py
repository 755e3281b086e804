"""Measuring texts without their padding, in training and in scoring alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.annotation.annotator import MAX_TEXT_BYTES
from prosa.extraction import Extraction, Extractor
from prosa.extraction.units import OF_TOKENS, OF_WORDS
from prosa.model.padding import REASONS, Finder
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array, frozen
from prosa_kernels.learn.echoes import OWN, REPEATED
from prosa_kernels.learn.texts import join_runs, subtract_by_run
from prosa_kernels.model.tokens import Tokens


class Trimmed(NamedTuple):
    """A batch without its padding."""

    #: Of what is left. The `start` and `end` of its tokens are still positions in the whole texts.
    extraction: Extraction
    #: The texts before anything was cut.
    written: pl.Series
    #: The annotation before anything was cut, by which a text is recognised.
    whole: Tokens
    #: For each sentence of `whole`, its position in `padding.REASONS`.
    reasons: Array
    #: For each text, whether it is to be flagged.
    is_padded: Array

    @property
    def texts(self) -> pl.Series:
        """What is left of each text."""
        cut = self.reasons != OWN
        return _what_is_left(self.written, self.whole, cut) if cut.any() else self.written

    @property
    def words(self) -> Array:
        """Of each text as it was written."""
        return np.diff(self.whole.text_words)

    @property
    def repeated(self) -> Array:
        """The share of each text's words that were cut as repeats."""
        if not self.reasons.any():
            return np.zeros(len(self.is_padded))
        cut = np.diff(self.whole.sentence_words) * (self.reasons == REPEATED)
        words = np.append(0, np.cumsum(cut))[self.whole.text_sentences]
        return np.diff(words) / np.maximum(self.words, 1)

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
        name: join_runs(getattr(tokens, name), bounds)
        for names, bounds in ((OF_TOKENS, of_tokens), (OF_WORDS, of_words))
        for name in names
    }
    moved = of_tokens[:, 0] - _offsets(np.diff(of_tokens))[:-1]
    for name, bounds in (("head", of_tokens), ("word_first", of_words), ("word_head", of_words)):
        subtract_by_run(fields[name], frozen(_offsets(np.diff(bounds))), frozen(moved))
    before = _offsets(kept)
    sentences, paragraphs = before[tokens.text_sentences], np.diff(before[tokens.paragraph_sentences])
    for part in ("tokens", "words"):
        offsets = fields[f"sentence_{part}"] = _offsets(np.diff(getattr(tokens, f"sentence_{part}"))[kept])
        fields[f"text_{part}"] = offsets[sentences]
    fields["text_sentences"], fields["paragraph_sentences"] = sentences, _offsets(paragraphs[paragraphs > 0])
    fields["text_paragraphs"] = _offsets(paragraphs > 0)[tokens.text_paragraphs]
    return Tokens(**{name: frozen(array) for name, array in fields.items()}, types=tokens.types)


def _what_is_left(texts: pl.Series, whole: Tokens, cut: Array) -> pl.Series:
    """Each run of cut sentences gives way to the wider of the breaks around it."""
    is_edge = np.zeros(len(cut) + 1, bool)
    is_edge[whole.text_sentences] = True
    firsts = np.flatnonzero(cut & (is_edge[:-1] | ~np.roll(cut, 1)))
    ends = np.flatnonzero(cut & (is_edge[1:] | ~np.roll(cut, -1))) + 1
    rows, inside = (
        np.searchsorted(whole.text_sentences, firsts, "right") - 1,
        ~is_edge[firsts] & ~is_edge[ends],
    )
    first_tokens, end_tokens = whole.sentence_tokens[firsts], whole.sentence_tokens[ends]
    before = np.where(is_edge[firsts], 0, whole.end[first_tokens - 1])
    after = np.where(is_edge[ends], MAX_TEXT_BYTES, whole.start.take(end_tokens, mode="clip"))
    runs = np.column_stack(
        [rows, before, whole.start[first_tokens], whole.end[end_tokens - 1], after, inside]
    )
    left: dict[int, str] = {}
    for row, left_of, start, end, right_of, is_inside in runs[::-1].tolist():
        text = left.get(row) or texts[row]
        gap = max(text[left_of:start], text[end:right_of], key=lambda gap: (gap.count("\n"), len(gap)))
        left[row] = text[:left_of] + gap * is_inside + text[right_of:]
    return texts.cast(pl.String).clone().scatter(sorted(left), [left[row] for row in sorted(left)])


def untrimmed(extraction: Extraction, texts: pl.Series) -> Trimmed:
    nothing = np.zeros(len(extraction.tokens.sentence_words) - 1, np.uint8)
    return Trimmed(extraction, texts, extraction.tokens, nothing, np.zeros(len(extraction.rows), bool))


def extract_trimmed(
    extractor: Extractor,
    texts: pl.Series,
    sources: pl.Series | None,
    finders: Sequence[tuple[Finder, Array]],
    speech: pl.Series | None = None,
) -> Trimmed:
    """Annotate `texts` once, cut their padding, and compute the indices of the rest.

    `finders` pairs each finder with the rows that it searches. With any, the unit must be the text.
    """
    if not finders:
        return untrimmed(extractor(texts, sources, speech=speech), texts)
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

    extraction = extractor(texts, sources, trim, speech)
    ((whole, reasons),) = found
    return Trimmed(extraction, texts, whole, reasons, is_padded)
