"""The methods section: what was done, in words that can go into a paper."""

import importlib.metadata
import os
import platform
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import prosa
from prosa.corpus.messages import counted
from prosa.extraction import ExtractionSpec
from prosa.language.pack import languages, load_pack
from prosa.report.page import Block, Section, Table

_LIBRARIES = ("numba", "numpy", "polars", "scikit-learn", "lightgbm")


def unit_name(unit: str) -> str:
    return "idea unit" if unit == "idea" else unit


def joined(names: Iterable[str]) -> str:
    *others, last = [*names] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def name_inputs(locations: Sequence[str]) -> str:
    """Names alone: a page gets passed on, and a path tells of its maker's machine."""
    names = [os.path.basename(location) for location in locations]
    names = ["standard input" if name.startswith("prosa-stdin-") else name for name in names]
    return (joined(names) if len(names) <= 3 else counted(len(names), "file")) or "a table in memory"


def language_name(lang: str) -> str:
    return load_pack(lang).name if lang in languages() else lang


def describe_processing(options: ExtractionSpec, versions: Mapping[str, Any]) -> str:
    annotator = versions.get("annotator", options.annotator)
    annotator = (
        "its built-in annotator" if annotator == "builtin" else annotator.replace("spacy:", "spaCy's ")
    )
    sentences = [
        f"Texts in {language_name(options.lang)} were analysed with Prosa {prosa.__version__}, using "
        f"{annotator} and the categories of Universal Dependencies "
        "(de Marneffe, Manning, Nivre & Zeman 2021)."
    ]
    if encoder := versions.get("encoder"):
        sentences.append(f"A frozen pretrained encoder ({encoder}) gave further features.")
    if options.unit != "text":
        sentences.append(f"The unit of analysis was the {unit_name(options.unit)}.")
    if options.has_source:
        sentences.append("Each text was compared with the source passage that its writer had read.")
    return " ".join(sentences)


def methods_section(
    paragraph: Iterable[str], versions: Mapping[str, Any], indices: Iterable[Any] = ()
) -> Section:
    """`indices` are those whose sources are to be cited."""
    used = {
        "Prosa": prosa.__version__,
        "language pack": versions.get("pack"),
        "index catalogue": versions.get("indices"),
        "Python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in _LIBRARIES},
    }
    sources: dict[str, dict[str, None]] = {}
    for index in indices:
        sources.setdefault(index.family, {}).update(dict.fromkeys(filter(None, index.citation.split("; "))))
    rows = [
        [family.replace("_", " "), "; ".join(sorted(found, key=str.casefold))]
        for family, found in sources.items()
        if found
    ]
    blocks: list[Block] = [
        " ".join(filter(None, paragraph)),
        "Versions: " + ", ".join(f"{name} {version}" for name, version in used.items() if version) + ".",
    ]
    if rows:
        blocks.append(Table(["family of indices", "defined after"], rows, folded="Sources of the indices"))
    return Section("Methods", blocks)
