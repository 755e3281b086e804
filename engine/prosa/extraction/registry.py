"""The catalogue of built-in indices, and the choice among them."""

import difflib
import functools
import importlib
import pkgutil
from collections.abc import Sequence

import prosa_kernels.indices
from prosa.annotation import Stage
from prosa.errors import InputError
from prosa.extraction.options import Options
from prosa.language.pack import LANGUAGES
from prosa_kernels.indices.declare import Block, Index

#: Changes whenever an index is added or gives other values. Outputs and models record it.
CATALOGUE_VERSION = "2"

FAMILIES = (
    "descriptive", "readability", "diversity", "word_classes", "frequency", "norms", "semantics",
    "connectives", "cohesion", "syntax", "mechanics", "sentiment", "source",
)  # fmt: skip

_NEEDS_SOURCE = "needs the passage that the writers read: give --source or --source-column"


@functools.cache
def catalogue() -> tuple[Index, ...]:
    """Every built-in index, in the order of the output's columns."""
    package = prosa_kernels.indices
    blocks = [
        block
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for block in vars(importlib.import_module(found.name)).values()
        if isinstance(block, Block) and block.fill.__module__ == found.name
    ]
    blocks.sort(key=lambda block: FAMILIES.index(block.family))
    return tuple(index for block in blocks for index in block.indices)


def select(options: Options, reach: Stage, from_lexicons: Sequence[Index]) -> tuple[Index, ...]:
    """The indices that `options` ask for, in that order, given how far the annotator can go.

    A lexicon of which nothing is asked for gives all its indices.
    """
    known = [*catalogue(), *from_lexicons]
    if not options.indices:
        return tuple(index for index in known if not _obstacle(index, options, reach))
    named: dict[str, list[Index]] = {}
    for index in known:
        named.setdefault(index.family, []).append(index)
        named[index.name] = [index]
    chosen: dict[str, Index] = {}
    for name in options.indices:
        if name not in named:
            close = difflib.get_close_matches(name.lower(), named, n=1)
            guess = f"did you mean '{close[0]}'? " if close else ""
            raise InputError(f"unknown index or family '{name}': {guess}`prosa indices` lists them")
        if name == "source" and not options.has_source:
            raise InputError(f"'{name}' {_NEEDS_SOURCE}")
        usable = {index.name: index for index in named[name] if not _obstacle(index, options, reach)}
        if not usable:
            raise InputError(f"'{name}' {_obstacle(named[name][0], options, reach)}")
        chosen |= usable
    mentioned = {index.block for index in chosen.values()}
    return (*chosen.values(), *(index for index in from_lexicons if index.block not in mentioned))


def _obstacle(index: Index, options: Options, reach: Stage) -> str | None:
    """Why `index` cannot be computed under `options`, if it cannot."""
    if index.only_in not in (None, options.lang):
        return f"is defined only for --lang {index.only_in}"
    if index.block.needs_pack and options.lang not in LANGUAGES:
        return f"needs a language pack, and there is none for '{options.lang}'"
    if index.block.needs_source and not options.has_source:
        return _NEEDS_SOURCE
    if index.block.stage > reach:
        needed = Stage(index.block.stage).name.lower()
        return f"needs Universal Dependencies {needed}, which this annotator does not give"
    return None
