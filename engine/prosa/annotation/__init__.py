"""Annotators: from texts to `Tokens`."""

import functools

from prosa.annotation.annotator import MAX_TEXT_BYTES, Annotator, Stage
from prosa.annotation.builtin import BuiltinAnnotator
from prosa.errors import InputError
from prosa.language.pack import load_pack

__all__ = ["MAX_TEXT_BYTES", "Annotator", "Stage", "open_annotator"]


@functools.cache
def open_annotator(name: str = "builtin", lang: str | None = None) -> Annotator:
    """`lang` defaults to a spaCy pipeline's own language, and to English for the built-in annotator."""
    if name == "builtin":
        return BuiltinAnnotator(load_pack(lang or "en"))
    if name.startswith("spacy:"):
        from prosa.annotation.from_spacy.annotator import open_pipeline

        annotator = open_pipeline(name.removeprefix("spacy:"))
        if lang and lang != annotator.language:
            raise InputError(f"{name} is a pipeline for '{annotator.language}', but the language is '{lang}'")
        return annotator
    raise InputError(f"unknown annotator '{name}': use 'builtin' or 'spacy:NAME'")
