"""The annotators under test, each given raw text or the treebank's tokens and sentences."""

import itertools

import polars as pl
import spacy
from spacy.tokens import Doc

from prosa.annotation import Stage
from prosa.annotation.from_spacy.annotator import open_pipeline
from prosa.annotation.from_spacy.docs import Placed, to_parse
from prosa.annotation.parses import to_parses
from prosa.annotation.plain import Outline, builtin_for, plain_form
from prosa.annotation.rows import Parse, Sentence
from prosa.language.pack import load_pack

#: Noise leaves the parts of a contraction side by side, without the whole.
_CONTRACTED = {
    (case(first), second): case(whole)
    for whole, first, second in load_pack("pt").rows("contractions")
    for case in (str.lower, str.capitalize)
}


class Builtin:
    name = "Prosa"

    def __init__(self, language: str) -> None:
        self._annotator = builtin_for(language)

    def from_text(self, gold: list[Parse]) -> list[Parse]:
        texts = [parse.text for parse in gold]
        return to_parses(self._annotator.annotate(pl.Series(texts)), texts, [""] * len(texts))

    def from_tokens(self, gold: list[Parse]) -> list[Parse]:
        return self._annotator.reannotate(gold)


class Spacy:
    """A pipeline as `--annotator spacy:NAME` runs it, conversion to UD included."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.pipeline = spacy.load(name, exclude=["ner"])

    def from_text(self, gold: list[Parse]) -> list[Parse]:
        return open_pipeline(self.name).parses(pl.Series([parse.text for parse in gold]))

    def from_tokens(self, gold: list[Parse]) -> list[Parse]:
        parses = []
        for parse in gold:
            placed = [self._place(sentence, parse.text) for sentence in parse.sentences]
            docs = self.pipeline.pipe(doc for doc, _, _ in placed)
            placed = [(doc, starts, ends) for doc, (_, starts, ends) in zip(docs, placed, strict=True)]
            outline = Outline([], [], frozenset(), frozenset())
            parses.append(to_parse(parse.text, outline, placed, self.pipeline.lang, Stage.TREES))
        return parses

    def _place(self, sentence: Sentence, text: str) -> Placed:
        """The Portuguese pipelines were trained on whole contractions, so they are given those."""
        words: list[str] = []
        spans: list[tuple[int, int]] = []
        for row in sentence:
            form = plain_form(row.form) or row.form
            whole = ""
            if self.pipeline.lang == "pt" and spans and row.start <= spans[-1][1]:
                is_shared = spans[-1] == (row.start, row.end)
                whole = text[row.start : row.end] if is_shared else _CONTRACTED.get((words[-1], form), "")
            if whole:
                words[-1], spans[-1] = whole, (spans[-1][0], row.end)
            else:
                words.append(form)
                spans.append((row.start, row.end))
        spaces = [one[1] < other[0] for one, other in itertools.pairwise(spans)] + [False]
        doc = Doc(self.pipeline.vocab, words, spaces, sent_starts=[not at for at in range(len(words))])
        each = [span for token, span in zip(doc, spans, strict=True) for _ in token.text_with_ws]
        return doc, [start for start, _ in each], [end for _, end in each]
