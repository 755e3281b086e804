"""From keyword arguments to what the indices need: the language, the source and the lexicons."""

import logging
from collections.abc import Iterable

from prosa.annotation import open_annotator
from prosa.api.lexicons import read_lexicon
from prosa.corpus import Corpus, read_document
from prosa.extraction import ExtractionSpec
from prosa.language.detect import choose_language
from prosa.language.pack import load_pack
from prosa.options.declare import Location as Location
from prosa.options.declare import listed
from prosa.options.declare import split_names as split_names
from prosa.options.groups import IndexOptions, LanguageOptions

_log = logging.getLogger("prosa")

#: One name, several, or several joined by commas.
Names = str | Iterable[str] | None


def read_source(source: Location | None) -> str | None:
    return None if source is None else read_document(source)


def settle_language(corpus: Corpus, options: LanguageOptions) -> str:
    """The given language, else a spaCy pipeline's, else that of a sample of the texts."""
    if options.lang:
        return options.lang
    if options.annotator not in (None, "builtin"):
        return open_annotator(options.annotator).language
    lang = choose_language(corpus.sample())
    _log.info(f"Language: {load_pack(lang).name} (detected; --lang sets it).")
    return lang


def index_options(corpus: Corpus, options: IndexOptions) -> ExtractionSpec:
    """What to extract, with the language settled and the files read."""
    return ExtractionSpec(
        lang=settle_language(corpus, options),
        annotator=options.annotator or "builtin",
        indices=tuple(options.indices),
        unit=options.unit or "text",
        source=read_source(options.source),
        source_per_text=options.source_column is not None,
        lexicons=tuple(map(read_lexicon, listed(options.lexicon))),
    )
