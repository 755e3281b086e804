"""The page of `extract`: how each index is distributed."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from prosa.corpus.messages import counted
from prosa.extraction import Extractor
from prosa.report import plots
from prosa.report.digest import SAMPLE_ROWS, Digest
from prosa.report.flags import flags_section
from prosa.report.methods import describe_processing, language_name, methods_section, name_inputs, unit_name
from prosa.report.page import Block, Cell, Page, Plot, Section, Sparkline, Table, Tiles, show_share

_HEADLINES = (
    "words",
    "words_per_sentence",
    "letters_per_word",
    "flesch_reading_ease",
    "mtld",
    "word_frequency",
)
_FIGURES = ("rows", "mean", "SD", "min", "median", "max")
#: With more indices, their families are folded away.
_MOST_OPEN = 40


class ExtractionReport:
    def __init__(self, extractor: Extractor, schema: Mapping[str, Any], inputs: Sequence[str]) -> None:
        self._extractor, self._inputs = extractor, inputs
        shown = {name: schema[name] for name in ("id", "unit", "flags") if name in schema}
        self.digest = Digest(shown, extractor.names)

    def page(self) -> Page:
        digest, extractor = self.digest, self._extractor
        unit = unit_name(extractor.spec.unit)
        families = {name: list(run) for name, run in itertools.groupby(extractor.indices, lambda i: i.family)}
        tiles = {f"{unit.capitalize()}s": Cell(digest.rows, f"in {language_name(extractor.spec.lang)}")}
        if "words" in digest.names and (words := digest.describe("words"))["mean"] is not None:
            tiles["Words"] = Cell(
                round(words["mean"] * (words["rows"] or 0)), f"{words['mean']:,.0f} per {unit}"
            )
        tiles["Indices"] = Cell(len(digest.names), f"in {len(families)} families" * (len(families) > 1))
        tiles["Flagged"] = Cell(digest.flagged, f"{show_share(digest.flagged, digest.rows)} of {unit}s")
        overview: list[Block] = [Tiles(tiles)]
        names = dict.fromkeys([*_HEADLINES, *digest.names])
        defined = [name for name in names if name in digest.names and len(digest.sample(name))]
        if headlines := {name: digest.sample(name) for name in defined[:6]}:
            overview.append(
                Plot(plots.histograms(headlines), f"The share of {unit}s at each value.", wide=True)
            )
        sampled = (
            f"Medians and plots are of a random sample of {SAMPLE_ROWS:,} rows; other figures are of all."
        )
        methods = [
            describe_processing(extractor.spec, extractor.versions),
            f"{len(digest.names)} {'index was' if len(digest.names) == 1 else 'indices were'} computed for "
            f"{counted(digest.rows, unit)}. A value that is undefined is left out of that index's figures.",
            sampled if digest.is_sampled else "",
        ]
        return Page(
            "Linguistic indices",
            f"{counted(digest.rows, unit)} from {name_inputs(self._inputs)}",
            [
                Section("Overview", overview),
                *flags_section(digest),
                Section("Indices", [self._family(name, indices) for name, indices in families.items()]),
                methods_section(methods, extractor.versions, extractor.indices),
            ],
        )

    def _family(self, name: str, indices: Sequence[Any]) -> Table:
        rows = []
        for index in indices:
            figures = self.digest.describe(index.name)
            for end in ("min", "max"):
                if index.quantity.integer and (value := figures[end]) is not None:
                    figures[end] = round(value)
            shape = Sparkline(plots.bins(self.digest.sample(index.name), 16)[0].tolist())
            rows.append([Cell(index.name, index.definition), shape, *map(figures.get, _FIGURES)])
        title = name.replace("_", " ").capitalize()
        if len(self.digest.names) > _MOST_OPEN:
            is_first = indices[0] is self._extractor.indices[0]
            return Table(
                ["index", "distribution", *_FIGURES], rows, folded=f"{title} ({len(rows)})", open=is_first
            )
        return Table([title, "distribution", *_FIGURES], rows)
