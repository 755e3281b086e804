"""The two ways to annotate with spaCy: a pipeline by name, and `Doc`s that the user has made."""

import functools
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from prosa.annotation.annotator import Stage, require_stage
from prosa.annotation.from_spacy.docs import reached_stage, to_parse
from prosa.annotation.plain import builtin_for, outlines, passages
from prosa.annotation.rows import Parse, build_tokens
from prosa.errors import InputError
from prosa.language.pack import find_pack
from prosa_kernels.model.tokens import Tokens

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_PROBE = "This sentence shows, in a few words, what the pipeline does."


def are_docs(inputs: object) -> bool:
    """Whether this is a list or tuple of spaCy `Doc`s, told without importing spaCy."""
    tokens = sys.modules.get("spacy.tokens")
    if not tokens or not isinstance(inputs, list | tuple):
        return False
    kinds = {isinstance(item, tokens.Doc) for item in inputs}
    if len(kinds) > 1:
        raise InputError("the list mixes spaCy Docs with other values: pass only Docs, or only strings")
    return kinds == {True}


class SpacyAnnotator:
    """`pipeline` is an installed package or a folder."""

    def __init__(self, pipeline: str) -> None:
        self._pipeline = _load(pipeline)
        self._lock = threading.Lock()
        meta = self._pipeline.meta
        self.language: str = self._pipeline.lang or "xx"
        self.name = f"spacy:{self.language}_{meta['name']} {meta['version']}"
        self.stage = reached_stage([self._pipeline(_PROBE)], self.name)

    def annotate(self, texts: pl.Series, stage: Stage = Stage.TREES) -> Tokens:
        require_stage(self, stage)
        return build_tokens(self.parses(texts))

    def parses(self, texts: pl.Series) -> list[Parse]:
        """Annotate as far as the pipeline goes: its parser also ends sentences and settles tags."""
        texts = texts.cast(pl.String).fill_null("")
        parses = []
        for text, outline in zip(texts, outlines(texts, self.language), strict=True):
            parts = list(passages(text, outline))
            # One text at a time, since a network's rounding depends on what else is in its batch.
            with self._lock:
                docs = self._pipeline.pipe((part.text for part in parts), batch_size=16)
                placed = ((doc, part.starts, part.ends) for doc, part in zip(docs, parts, strict=True))
                parses.append(to_parse(text, outline, placed, self.language, self.stage))
        return parses


class ReadyDocs:
    """The user's `Doc`s, as `texts` and `tokens`. `annotate` serves other strings, such as a source."""

    name = "spacy:Doc"

    def __init__(self, docs: Sequence["Doc"]) -> None:
        found = sorted({doc.lang_ for doc in docs} - {""})
        if len(found) > 1:
            raise InputError(f"the Docs are in {' and '.join(found)}: pass one language at a time")
        self.language = found[0] if found else "xx"
        self.stage = reached_stage(docs, self.name)
        self.texts = pl.Series("text", [doc.text for doc in docs], pl.String)
        self._docs = docs

    def annotate(self, texts: pl.Series, stage: Stage = Stage.TREES) -> Tokens:
        if not find_pack(self.language, "annotator") and stage > Stage.WORDS:
            raise InputError(f"a source in '{self.language}' needs a pipeline: pass annotator='spacy:NAME'")
        return builtin_for(self.language).annotate(texts, stage)

    def tokens(self, first: int = 0, end: int | None = None) -> Tokens:
        return build_tokens(self.parses(first, end))

    def parses(self, first: int = 0, end: int | None = None) -> list[Parse]:
        texts = self.texts[first:end]
        return [
            to_parse(
                text, outline, [(doc, range(len(text)), range(1, len(text) + 1))], self.language, self.stage
            )
            for doc, text, outline in zip(
                self._docs[first:end], texts, outlines(texts, self.language), strict=True
            )
        ]


open_pipeline = functools.cache(SpacyAnnotator)


def _load(pipeline: str) -> "Language":
    try:
        import spacy
    except ImportError as error:
        raise InputError("spaCy is not installed: run `pip install spacy`") from error
    if not pipeline:
        raise InputError("name the pipeline, as in --annotator spacy:en_core_web_sm")
    if not (pipeline.startswith("blank:") or spacy.util.is_package(pipeline) or Path(pipeline).exists()):
        if pipeline.isidentifier():
            raise InputError(
                f"the spaCy pipeline '{pipeline}' is not installed: run `python -m spacy download {pipeline}`"
            )
        raise InputError(f"there is no spaCy pipeline in '{pipeline}': the folder does not exist")
    try:
        return spacy.load(pipeline, exclude=["ner"])
    except (OSError, ValueError, ImportError, AttributeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"the spaCy pipeline '{pipeline}' does not load: {cause}") from error
