"""What every annotator offers."""

import enum
from typing import Protocol

import polars as pl

from prosa.errors import InputError
from prosa_kernels.model.tokens import Tokens

#: A longer text is flagged `too_long`, and callers pass it on as null.
MAX_TEXT_BYTES = 10_000_000


class Stage(enum.IntEnum):
    """How far to annotate. Each stage includes the earlier ones."""

    WORDS = 1  # tokens, words, sentences and paragraphs
    TAGS = 2  # tags, morphology and lemmas
    TREES = 3  # heads and relations


class Annotator(Protocol):
    language: str
    #: What outputs and models record, such as "builtin" or "spacy:en_core_web_sm 3.8.0".
    name: str
    #: The furthest that it can go: a spaCy pipeline may lack a parser.
    stage: Stage

    def annotate(self, texts: pl.Series, stage: Stage = Stage.TREES) -> Tokens:
        """Annotate a batch of strings. A null is an empty text. Safe to call from several threads."""
        ...


def require_stage(annotator: Annotator, wanted: Stage) -> None:
    """Raises InputError if the annotator cannot go that far."""
    if wanted <= annotator.stage:
        return
    if annotator.name == "builtin":
        raise InputError(
            f"the pack for '{annotator.language}' has no annotator folder, so it cannot tag or parse: "
            "use --annotator spacy:NAME"
        )
    lacks = "no dependency trees in a scheme that Prosa reads (UD, or spaCy's English one)"
    if annotator.stage == Stage.WORDS:
        lacks = "no part-of-speech tags"
    raise InputError(f"{annotator.name} gives {lacks}: use a pipeline that does, or choose other --indices")
