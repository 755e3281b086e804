"""Sentences in a text that has next to no stops: its lines if those are deliberate, or else estimates."""

import re

import numpy as np
import polars as pl

from prosa.annotation.draft import Draft
from prosa.annotation.segmenter import MARK, NO_MARK, Segmenter, Words, describe_words, load_segmenter
from prosa.language.pack import Pack
from prosa_kernels.annotate.lines import FULL_LINE
from prosa_kernels.annotate.sentence_starts import choose_apart, start_odds
from prosa_kernels.jit import Array
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens

#: A text is bare if it has no stop before its end, or only one in so many words.
_WORDS_PER_STOP = 100
#: The words from which a sentence is doubted: in a bare text, and in any.
_LONG, _ENDLESS = 50, 200
_FEWEST_LINES = 3
#: Lines that are shorter than this on average do the work of stops.
_WORDS_PER_LINE = 30
_SHORTEST = 3  # words in an estimated sentence
#: The log odds from which a word starts a sentence. About one in three gives the best F1.
_LIKELY = -0.8
#: A sentence with a capital, a stop and a mark in every so many words may really be one, as in a law. It is
#: cut only if it has no semicolon, and a clear start in every so many words.
_WORDS_PER_MARK, _WORDS_PER_START, _CLEAR = 30, 45, 0.0

_WORDY = shapes.HAS_LETTER | shapes.HAS_DIGIT


def add_sentences(draft: Draft, texts: pl.Series, pack: Pack, estimates: bool) -> None:
    """Add the sentences that no stop shows. Without `estimates`, those in doubt are only marked."""
    layout, segments = draft.layout, draft.segments
    lengths, counts = np.diff(segments.sentence_words), np.diff(segments.text_sentences)
    is_closed = layout.shape.take(segments.sentence_tokens[1:] - 1) & _WORDY == 0
    closed, firsts, words = (
        np.flatnonzero(is_closed),
        segments.text_sentences[:-1],
        np.diff(layout.text_words),
    )
    stops = closed.searchsorted(firsts + np.maximum(counts - 1, 0)) - closed.searchsorted(firsts)
    is_bare = (stops == 0) | (words >= _WORDS_PER_STOP * (stops + 1))
    if not is_bare.any() and lengths.max(initial=0) < _ENDLESS:
        return

    finder = _Finder(draft, load_segmenter(pack) if "segmenter" in pack.parts else None)
    bare = np.flatnonzero(is_bare & (words >= _FEWEST_LINES))
    written = ((text, texts[text]) for text in bare.tolist())
    if in_lines := [finder.line_starts(text, each) for text, each in written if _may_have_lines(each)]:
        _insert(draft, np.concatenate(in_lines), as_paragraphs=True)

    offsets, counts = draft.segments.sentence_words, np.diff(draft.segments.text_sentences)
    is_bare &= words >= _WORDS_PER_LINE * counts
    lengths = np.diff(offsets)
    long = np.flatnonzero(lengths >= _LONG)
    owners = draft.segments.text_sentences.searchsorted(long, "right") - 1
    doubted = long[is_bare[owners] | (lengths[long] >= _ENDLESS)]
    if len(doubted):
        _insert(draft, finder.estimated_starts(doubted, estimates), as_paragraphs=False)


def _may_have_lines(written: str) -> bool:
    return written.count("\n") + written.count("\r") >= _FEWEST_LINES - 1


def has_doubtful_sentences(tokens: Tokens) -> Array:
    """For each text, whether punctuation left some of its sentences in doubt."""
    openings = tokens.shape.take(tokens.word_first.take(tokens.sentence_words[:-1]))
    return np.diff(np.flatnonzero(openings & shapes.IN_DOUBT != 0).searchsorted(tokens.text_sentences)) > 0


class _Finder:
    """Gives the words that start new sentences. A pack without a segmenter still gets lines, and the flag."""

    def __init__(self, draft: Draft, segmenter: Segmenter | None) -> None:
        self._draft, self._segmenter = draft, segmenter

    def _read(self, words: Array, offsets: Array) -> Array:
        layout = self._draft.layout
        view = Words(layout.form, layout.shape, layout.word_form, layout.word_first)
        assert self._segmenter
        rows = describe_words(self._segmenter.vocabulary, view, self._draft.types.strings, words)
        rows[offsets[:-1], MARK] = NO_MARK  # What stands before a passage may belong to another text.
        return start_odds(self._segmenter.layers, rows, offsets)

    def line_starts(self, text: int, written: str) -> Array:
        """None of them if the lines only fit the text to a page."""
        layout = self._draft.layout
        first, after = layout.text_words[text : text + 2].tolist()
        words, tokens = np.arange(first, after), layout.word_first[first:after]
        starts = layout.start.take(tokens)
        # A text has few lines, for which lists are quicker than arrays.
        breaks = starts.searchsorted([end.start() for end in re.finditer("[\n\r]", written)]).tolist()
        bounds = sorted({0, *breaks, len(words)})
        openings = np.array(bounds[1:-1], np.int64)
        if len(openings) < _FEWEST_LINES - 1:
            return words[:0]
        closings = tokens[openings] - 1
        ends = layout.end.take([*closings.tolist(), layout.text_tokens[text + 1] - 1])
        widths = ends - starts.take(bounds[:-1])
        nexts = np.concatenate([starts[1:], ends[-1:] + 1])
        reaches, widest = widths[:-1] + (nexts - starts)[openings], int(widths.max())
        is_deliberate = 2 * np.count_nonzero(reaches <= FULL_LINE * widest) >= len(openings)
        if not is_deliberate and self._segmenter and reaches.min() <= widest:
            # The lines are of much the same length, so it is their wording that tells.
            odds = self._read(words, np.array([0, len(words)]))
            is_deliberate = 3 * np.count_nonzero(odds[openings] >= _LIKELY) >= len(openings)
        # A line that ends in a mark, such as a comma, goes on.
        return first + openings[layout.shape.take(closings) & _WORDY != 0] if is_deliberate else words[:0]

    def _words_of(self, sentences: Array) -> tuple[Array, Array]:
        """Their words, and the offsets that divide those among them."""
        bounds = self._draft.segments.sentence_words
        sizes = bounds[sentences + 1] - bounds[sentences]
        offsets = np.append(0, np.cumsum(sizes))
        return np.arange(offsets[-1]) + np.repeat(bounds[sentences] - offsets[:-1], sizes), offsets

    def _punctuation(self, sentences: Array) -> tuple[Array, Array]:
        """Whether each has a capital, a stop and marks enough, and whether one of those is a semicolon."""
        layout, strings = self._draft.layout, self._draft.types.strings
        words, offsets = self._words_of(sentences)
        tokens, firsts = layout.word_first[words], offsets[:-1]
        is_mark = layout.shape[tokens - 1] & _WORDY == 0
        is_mark[firsts] = False
        is_semicolon = is_mark & (strings.text[strings.offsets[layout.form[tokens - 1]]] == ord(";"))
        is_well_formed = layout.shape[tokens[firsts]] & (shapes.CAPITALISED | shapes.HAS_DIGIT) != 0
        is_well_formed &= layout.shape[self._draft.segments.sentence_tokens[sentences + 1] - 1] & _WORDY == 0
        is_well_formed &= _WORDS_PER_MARK * np.add.reduceat(is_mark, firsts) >= np.diff(offsets)
        return is_well_formed, np.logical_or.reduceat(is_semicolon, firsts)

    def estimated_starts(self, sentences: Array, wanted: bool) -> Array:
        """Marks each sentence as in doubt, unless it is really one. Its parts are found only if `wanted`."""
        layout = self._draft.layout
        is_well_formed, has_semicolon = self._punctuation(sentences)
        is_doubted, starts = ~is_well_formed, sentences[:0]
        read = np.flatnonzero(np.where(is_well_formed, ~has_semicolon, wanted))
        if self._segmenter and len(read):
            words, offsets = self._words_of(sentences[read])
            odds = self._read(words, offsets)
            chosen = _peaks(odds, offsets)
            owners = np.searchsorted(offsets, chosen, "right") - 1
            clear = np.bincount(owners, odds[chosen] >= _CLEAR, len(read))
            is_doubted[read] |= _WORDS_PER_START * clear >= np.diff(offsets)
            starts = words[chosen[is_doubted[read[owners]] & wanted]]
        openings = np.append(self._draft.segments.sentence_words[sentences[is_doubted]], starts)
        layout.shape[layout.word_first[openings]] |= shapes.IN_DOUBT
        return starts


def _peaks(odds: Array, offsets: Array) -> Array:
    """The likely starts in some passages, where of two that are close together the likelier is taken."""
    is_likely, is_chosen = odds >= _LIKELY, np.zeros(len(odds), np.bool_)
    is_likely[offsets[:-1, None] + np.arange(_SHORTEST)] = False
    is_likely[offsets[1:, None] - np.arange(1, _SHORTEST)] = False
    likely = np.flatnonzero(is_likely)
    choose_apart(likely[np.argsort(-odds[likely], kind="stable")], _SHORTEST, is_chosen)
    return np.flatnonzero(is_chosen)


def _merged(old: Array, added: Array) -> Array:
    """Both are in order. What they share is kept once."""
    places = np.searchsorted(old, added)
    is_new = old[places] != added
    return np.insert(old, places[is_new], added[is_new])


def _insert(draft: Draft, starts: Array, as_paragraphs: bool) -> None:
    """Start a sentence at each of these words, which are in order, unless one starts there already."""
    old, layout, starts = draft.segments, draft.layout, starts.astype(np.int32)
    added = starts[old.sentence_words[np.searchsorted(old.sentence_words, starts)] != starts]
    if not len(added):
        return
    tokens = layout.word_first[added]
    # An opening quote or bracket goes with the word that it touches.
    before = layout.shape[tokens - 1]
    tokens -= (layout.shape[tokens] & shapes.SPACE_BEFORE == 0) & (
        before & (_WORDY | shapes.SPACE_BEFORE) == shapes.SPACE_BEFORE
    )
    paragraph_words = old.sentence_words[old.paragraph_sentences]
    paragraph_words = _merged(paragraph_words, added) if as_paragraphs else paragraph_words
    sentence_words = _merged(old.sentence_words, added)

    def places(among: Array, words: Array) -> Array:
        return np.searchsorted(among, words).astype(np.int32)

    draft.segments = old._replace(
        sentence_tokens=_merged(old.sentence_tokens, tokens),
        sentence_words=sentence_words,
        paragraph_sentences=places(sentence_words, paragraph_words),
        text_sentences=old.text_sentences + places(added, layout.text_words),
        text_paragraphs=places(paragraph_words, layout.text_words),
    )
