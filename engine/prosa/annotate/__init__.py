"""Annotators: from texts to `Tokens`."""

import functools

from prosa.annotate.annotator import MAX_TEXT_BYTES, Annotator, Stage
from prosa.annotate.builtin import BuiltinAnnotator
from prosa.errors import InputError
from prosa.language.pack import load_pack

__all__ = ["MAX_TEXT_BYTES", "Annotator", "Stage", "open_annotator"]


@functools.cache
def open_annotator(name: str = "builtin", lang: str = "en") -> Annotator:
    if name == "builtin":
        return BuiltinAnnotator(load_pack(lang))
    raise InputError(f"unknown annotator '{name}': use 'builtin' or 'spacy:NAME'")
