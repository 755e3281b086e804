"""The page of `score`: the scores, how far to trust them, and the units coloured in their texts."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from prosa.analysis.explanation.rounding import describe_rounding
from prosa.corpus.messages import counted
from prosa.model.score_columns import ScoreColumns
from prosa.model.scorer import Scorer
from prosa.report import plots
from prosa.report.agreement import describe_candidate, describe_validation
from prosa.report.digest import SAMPLE_ROWS, Digest
from prosa.report.drivers import driver_sections
from prosa.report.flags import flags_section
from prosa.report.methods import describe_processing, joined, methods_section, name_inputs, unit_name
from prosa.report.page import (
    PALETTE,
    Alert,
    Block,
    Cell,
    Page,
    Passage,
    Passages,
    Plot,
    Section,
    Table,
    Tiles,
    show,
    show_interval,
    show_share,
)
from prosa.report.tables import breakdown_table, glossary

_MOST_PASSAGES = 30
#: A longer table is folded away.
_MOST_OPEN = 40
_LONGEST_KEPT = 120
_LOW_TO_HIGH = ("#d55e00", "#e69f00", "#aab3bd", "#56b4e9", "#0072b2")


class ScoreReport:
    def __init__(
        self,
        scorer: Scorer,
        name: str | None,
        schema: Mapping[str, Any],
        inputs: Sequence[str],
    ) -> None:
        self._scorer, self._name, self._inputs = scorer, name, inputs
        self._kept = [column for column in schema if column not in scorer.schema]
        self._scales = {label: [head.scale for head in heads] for label, heads in scorer.model.labels.items()}
        self._per_text = "units" in scorer.schema
        self._unit = "text" if self._per_text else unit_name(scorer.unit)
        numeric = [column for column, dtype in scorer.schema.items() if dtype.is_numeric()]
        stepped = [label for label, scales in self._scales.items() if all(len(s.levels) for s in scales)]
        self.digest = Digest(
            schema, numeric, [f"predicted_{label}" for label in stepped if not self._per_text]
        )

    def page(self) -> Page:
        model, digest = self._scorer.model, self.digest
        methods = [
            describe_processing(self._scorer.extractor.spec, self._scorer.versions),
            *map(describe_candidate, model.estimates),
            f"The model's checksum, with these settings, is {self._scorer.digest[:12]}.",
            *self._describe_decisions(),
            f"Histograms are of a random sample of {SAMPLE_ROWS:,} rows." if digest.is_sampled else "",
        ]
        by = f", scored with {name_inputs([self._name])}" if self._name else ""
        return Page(
            f"Scores: {joined(self._scales)}",
            f"{counted(digest.rows, self._unit)} from {name_inputs(self._inputs)}{by}",
            [
                Section("Overview", self._overview()),
                *flags_section(digest),
                *self._passages(),
                Section("Scores", [self._rows()]),
                *self._accuracy(),
                *driver_sections(model.heads),
                methods_section(methods, self._scorer.versions, self._scorer.extractor.indices),
            ],
        )

    def _describe_decisions(self) -> list[str]:
        scorer, sentences = self._scorer, []
        if scorer.cut:
            sentences.append(f"Doubts are about the decision at the cut ({joined(scorer.cut)}).")
        if scorer.review is not None:
            share = show_share(scorer.review, 1)
            sentences.append(
                f"A text is flagged for review above the doubt that {share} of the training texts passed."
            )
        return sentences

    def _overview(self) -> list[Block]:
        digest, first = self.digest, next(iter(self._scales))
        measure = next(
            name
            for name in digest.names
            if name.startswith(tuple(f"{kind}_{first}" for kind in ("raw", "p", "mean", "share")))
        )
        scored = int(digest.describe(measure)["rows"] or 0)
        tiles = {
            "Scored": Cell(scored, f"of {counted(digest.rows, self._unit)}"),
            "Flagged for a person": Cell(
                digest.flagged, f"{show_share(digest.flagged, digest.rows)} of {self._unit}s"
            ),
        }
        for label, scales in self._scales.items():
            # A mean over several scales would mean nothing.
            if len(set(map(str, scales))) == 1 and not scales[0].classes:
                figures = digest.describe(f"mean_{label}" if self._per_text else f"predicted_{label}")
                spread = "" if figures["SD"] is None else f"SD {show(figures['SD'])}; "
                scale = f"{spread}scale {scales[0].low:g} to {scales[0].high:g}"
                tiles[f"Mean {'raw ' * self._per_text}{label}"] = Cell(figures["mean"], scale)
        blocks: list[Block] = [Tiles(tiles)]
        if not self._per_text:
            blocks += filter(None, map(describe_rounding, self._scorer.model.labels.values()))
        if seen := digest.flags["in_training"]:
            trained = f"The model was trained on {seen:,} of these {self._unit}s, or on near-copies"
            blocks.append(Alert([f"{trained}: their scores say nothing of its accuracy."]))
        return (
            [*blocks, *(plot for label in self._scales for plot in self._plots(label))] if scored else blocks
        )

    def _plots(self, label: str) -> list[Plot]:
        digest, columns = self.digest, ScoreColumns(label, self._scales[label])
        if self._per_text:
            names = [f"share_{label}_{name}" for name in columns.classes[:12]] or [f"mean_{label}"]
            svg = plots.histograms({name: digest.sample(name) for name in names})
            return [Plot(svg, "The share of texts at each value.", wide=True)]
        made = []
        if (counts := digest.levels.get(f"predicted_{label}")) is not None:
            levels = self._levels(label)
            svg = plots.distribution(list(levels.values()), {"": [counts[level] for level in levels]}, label)
            made.append(Plot(svg, f"The {label} given, over all {self._unit}s."))
        if not columns.classes:
            svg = plots.histograms({f"raw {label}": digest.sample(f"raw_{label}")}, wide=False)
            made.append(Plot(svg, "The raw estimates, from which the scores are made."))
        svg = plots.histograms({f"doubt about {label}": digest.sample(f"doubt_{label}")}, wide=False)
        about = (
            "puts a text on the other side of the cut" if self._has_cut(label) else "disagrees with the score"
        )
        return [*made, Plot(svg, f"Doubt: how likely it is that a rater {about}.")]

    def _has_cut(self, label: str) -> bool:
        return f"p_above_{label}" in self._scorer.schema

    def _levels(self, label: str) -> dict[Any, str]:
        """The name of each value that `predicted_` can have."""
        columns = ScoreColumns(label, self._scales[label])
        if columns.classes:
            return dict(zip(columns.values, columns.classes, strict=True))
        return {
            level: f"{level:g}"
            for level in sorted({v for s in self._scales[label] for v in s.levels.tolist()})
        }

    def _score(self, label: str, row: Mapping[str, Any], levels: Mapping[Any, str]) -> tuple[Any, str]:
        """A row's score, and its interval or probability."""
        value = row[f"predicted_{label}"]
        if value is None:
            return None, ""
        if self._scales[label][0].classes:
            return levels[value], show_share(row[f"p_{label}_{levels[value]}"], 1)
        return levels.get(value, value), show_interval([row[f"lower_{label}"], row[f"upper_{label}"]])

    def _rows(self) -> Table:
        first = self.digest.first
        kept = [*self._kept, *(["unit"] if "unit" in first.columns else [])]
        summed = [name for name in self._scorer.schema if name != "flags"] if self._per_text else []
        labels = {} if self._per_text else {label: self._levels(label) for label in self._scales}
        header = [*kept, *summed]
        for label in labels:
            header += [label, "probability" if self._scales[label][0].classes else "90% interval"]
        titles = {
            f"raw_{label}": f"raw {label}" for label in labels if any(s.step for s in self._scales[label])
        }
        for label in labels:
            of_label = f" ({label})" * (len(labels) > 1)
            titles[f"doubt_{label}"] = f"doubt{of_label}"
            if self._has_cut(label):
                titles[f"p_above_{label}"] = f"chance of reaching the cut{of_label}"
        header += titles.values()
        rows = [
            [
                *(_brief(row[name]) for name in kept),
                *(row[name] for name in summed),
                *(part for label, levels in labels.items() for part in self._score(label, row, levels)),
                *(row[name] for name in titles),
                Cell(row["flags"].replace(";", ", "), alert=True) if row["flags"] else "",
            ]
            for row in first.iter_rows(named=True)
        ]
        title = (
            f"All {len(rows):,} rows" if len(rows) == self.digest.rows else f"The first {len(rows):,} rows"
        )
        return Table([*header, "flags"], rows, folded=title if len(rows) > _MOST_OPEN else "")

    def _passages(self) -> list[Section]:
        first = self.digest.first
        if "unit_text" not in first.columns:
            return []
        # Ids may repeat, so a text ends where the numbers of its units stop rising.
        starts = first.select((pl.col("unit").diff() > 0).fill_null(False).not_().cum_sum()).to_series()
        numbered = zip(starts, first.iter_rows(named=True), strict=True)
        texts = [[row for _, row in run] for _, run in itertools.groupby(numbered, lambda pair: pair[0])]
        is_cut = self.digest.rows > len(first)
        shown = (texts[: len(texts) - is_cut] or texts)[:_MOST_PASSAGES]
        note = [f"The first {counted(len(shown), 'text')}."] if is_cut or len(shown) < len(texts) else []
        return [
            Section(f"In the texts: {label}", [*note, self._coloured(label, shown)]) for label in self._scales
        ]

    def _coloured(self, label: str, texts: list[list[dict[str, Any]]]) -> Passages:
        scales, levels = self._scales[label], self._levels(label)
        if scales[0].classes:
            legend = list(zip(levels.values(), itertools.cycle(PALETTE)))
        else:
            edges = np.linspace(
                min(s.low for s in scales), max(s.high for s in scales), len(_LOW_TO_HIGH) + 1
            )
            bands = [f"{low:.3g} to {high:.3g}" for low, high in itertools.pairwise(edges)]
            legend = list(zip(bands, _LOW_TO_HIGH, strict=True))

        def unit(row: Mapping[str, Any]) -> tuple[str, int | None, str]:
            value, words = row[f"predicted_{label}"], row["unit_text"] or ""
            if value is None:
                return words, None, row["flags"]
            kind = (
                list(levels).index(value) if scales[0].classes else int(np.searchsorted(edges[1:-1], value))
            )
            score, detail = self._score(label, row, levels)
            return words, kind, f"{show(score)} ({detail})"

        return Passages(legend, [Passage(rows[0]["id"] or "", list(map(unit, rows))) for rows in texts])

    def _accuracy(self) -> list[Section]:
        results = {result["label"]: result for result in self._scorer.model.estimates}
        if not results:
            return []
        first = next(iter(results.values()))
        caption = (
            f"Agreement with human labels when the model was trained ({describe_validation(first)}), "
            "with 95% intervals. It holds for texts like the training texts, and may be lower for these."
        )
        table = breakdown_table(["label"], [([label], result) for label, result in results.items()])
        return [
            Section(
                "How accurate is the model?", [replace(table, caption=caption), glossary(results.values())]
            )
        ]


def _brief(value: Any) -> str | None:
    """A kept value as it was written, which 2024 would not be as a number."""
    text = None if value is None else str(value)
    return text if text is None or len(text) <= _LONGEST_KEPT else text[:_LONGEST_KEPT] + "…"
