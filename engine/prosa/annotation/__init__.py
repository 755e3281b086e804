"""Annotators: from texts to `Tokens`."""

import functools

from prosa.annotation.annotator import MAX_TEXT_BYTES, Annotator, Stage
from prosa.annotation.builtin import BuiltinAnnotator
from prosa.errors import InputError
from prosa.language.pack import default_language, load_pack

__all__ = ["MAX_TEXT_BYTES", "Annotator", "Stage", "open_annotator"]


@functools.cache
def open_annotator(name: str = "builtin", lang: str | None = None) -> Annotator:
    """The annotator called "builtin" or "spacy:NAME", loaded once.

    `lang` defaults to a spaCy pipeline's own language, and for the built-in one to the default pack's.

    >>> import polars as pl
    >>> open_annotator("builtin", "en").annotate(pl.Series(["Dogs bark.", "No."])).text_words.tolist()
    [0, 2, 3]
    """
    if name == "builtin":
        return BuiltinAnnotator(load_pack(lang or default_language()))
    if name.startswith("spacy:"):
        from prosa.annotation.from_spacy.annotator import open_pipeline

        annotator = open_pipeline(name.removeprefix("spacy:"))
        if lang and lang != annotator.language:
            raise InputError(f"{name} is a pipeline for '{annotator.language}', but the language is '{lang}'")
        return annotator
    raise InputError(f"unknown annotator '{name}': use 'builtin' or 'spacy:NAME'")
