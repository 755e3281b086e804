"""From keyword arguments to what the indices need: the language, the source and the lexicons."""

import logging
import os
from collections.abc import Iterable

from prosa.annotation import open_annotator
from prosa.api.lexicons import read_lexicon
from prosa.corpus import Corpus, read_document
from prosa.extraction import ExtractionSpec
from prosa.language.detect import choose_language
from prosa.language.pack import load_pack

_log = logging.getLogger("prosa")

Location = str | os.PathLike[str]
#: One name, several, or several joined by commas.
Names = str | Iterable[str] | None


def split_names(names: Names) -> tuple[str, ...]:
    joined = names if isinstance(names, str) else ",".join(names or ())
    return tuple(dict.fromkeys(filter(None, map(str.strip, joined.split(",")))))


def read_source(source: Location | None) -> str | None:
    return None if source is None else read_document(source)


def settle_language(corpus: Corpus, lang: str | None, annotator: str | None) -> str:
    """The given language, else a spaCy pipeline's, else that of a sample of the texts."""
    if lang:
        return lang
    if annotator not in (None, "builtin"):
        return open_annotator(annotator).language
    lang = choose_language(corpus.sample())
    _log.info(f"Language: {load_pack(lang).name} (detected; --lang sets it).")
    return lang


def index_options(
    corpus: Corpus,
    lang: str | None = None,
    annotator: str | None = None,
    indices: Names = None,
    unit: str | None = None,
    source: Location | None = None,
    source_column: str | None = None,
    lexicon: Location | Iterable[Location] | None = None,
) -> ExtractionSpec:
    files = [lexicon] if isinstance(lexicon, str | os.PathLike) else lexicon or ()
    return ExtractionSpec(
        lang=settle_language(corpus, lang, annotator),
        annotator=annotator or "builtin",
        indices=split_names(indices),
        unit=unit or "text",
        source=read_source(source),
        source_per_text=source_column is not None,
        lexicons=tuple(map(read_lexicon, files)),
    )
