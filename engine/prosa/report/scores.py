"""The page of `score`: the scores, how far to trust them, and the units coloured in their texts."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from prosa.analysis.explanation.rounding import find_spreading
from prosa.corpus.numbers import to_number
from prosa.model.score_columns import ScoreColumns
from prosa.model.scorer import Scorer
from prosa.model.trained import Head
from prosa.report import plots
from prosa.report.agreement import describe_candidate, describe_validation
from prosa.report.digest import SAMPLE_ROWS, Digest
from prosa.report.drivers import driver_sections
from prosa.report.flags import flags_section, show_flags
from prosa.report.methods import describe_processing, methods_section, name_inputs
from prosa.report.names import Names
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
    show_range,
    show_share,
)
from prosa.report.tables import breakdown_table, glossary
from prosa.report.wording import check_language, in_language, joined, number, say, say_counted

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
        language: str | None = None,
        by: str | None = None,
        drift_sections: Callable[[], list[Section]] = list,
    ) -> None:
        """If all the texts have the --by value `by`, only that part of the model is described."""
        check_language(language)
        self._language, self._drift_sections = language, drift_sections
        self._scorer, self._name, self._inputs = scorer, name, inputs
        self._kept = [column for column in schema if column not in scorer.schema]
        self._model, self._by = scorer.model.within(by), by
        self._scales = {label: [head.scale for head in heads] for label, heads in self._model.labels.items()}
        outputs = [
            ScoreColumns(label, [head.scale for head in scorer.model.labels[label]]) for label in self._scales
        ]
        #: For each label, the class that each value of `predicted_` stands for.
        self._classes = {each.label: dict(zip(each.values, each.classes, strict=True)) for each in outputs}
        self._per_text = "units" in scorer.schema
        self._unit = "text" if self._per_text else scorer.unit
        self._names = Names(scorer.model)
        numeric = [column for column, dtype in scorer.schema.items() if dtype.is_numeric()]
        stepped = [label for label, scales in self._scales.items() if all(len(s.levels) for s in scales)]
        self.digest = Digest(
            schema, numeric, [f"predicted_{label}" for label in stepped if not self._per_text]
        )

    def page(self) -> Page:
        with in_language(self._language):
            return self._page()

    def _page(self) -> Page:
        model, digest = self._model, self.digest
        methods = [
            describe_processing(self._scorer.extractor.spec, self._scorer.versions),
            *(describe_candidate(result, self._names) for result in model.estimates),
            say("methods.checksum", checksum=self._scorer.digest[:12]),
            *self._describe_decisions(),
            say("methods.sampled", count=show(SAMPLE_ROWS)) if digest.is_sampled else "",
        ]
        by = say("scores.scored_with", model=name_inputs([self._name])) if self._name else ""
        by += f" ({model.columns.by}: {self._by})" if self._by else ""
        texts = say_counted(digest.rows, self._unit)
        return Page(
            say("scores.title", labels=joined(map(self._names.label, self._scales))),
            say("scores.subtitle", texts=texts, inputs=name_inputs(self._inputs)) + by,
            [
                Section(say("scores.overview"), self._overview()),
                *self._drift_sections(),
                *flags_section(digest),
                *self._passages(),
                Section(say("scores.table"), [self._rows()]),
                *self._accuracy(),
                *driver_sections(model.heads, self._names),
                methods_section(methods, self._scorer.versions, self._scorer.extractor.indices),
            ],
        )

    def _describe_decisions(self) -> list[str]:
        scorer, sentences = self._scorer, []
        if scorer.cut:
            sentences.append(say("methods.cut", cuts=joined(map(self._describe_cut, scorer.cut))))
        if scorer.review is not None:
            sentences.append(say("methods.review", share=show_share(scorer.review, 1)))
        return sentences

    def _describe_cut(self, cut: str) -> str:
        name, equals, value = cut.rpartition("=")
        as_number = to_number(value)
        shown = self._names.level(value) if as_number is None else number(as_number)
        return self._names.label(name) + equals + shown

    def _overview(self) -> list[Block]:
        digest, first = self.digest, next(iter(self._scales))
        measure = next(
            name
            for name in digest.names
            if name.startswith(tuple(f"{kind}_{first}" for kind in ("raw", "p", "mean", "share")))
        )
        scored, units = int(digest.describe(measure)["rows"] or 0), say(f"noun.{self._unit}.other")
        flagged = say("scores.share_of", share=show_share(digest.flagged, digest.rows), units=units)
        tiles = {
            say("scores.scored"): Cell(
                scored, say("scores.out_of", texts=say_counted(digest.rows, self._unit))
            ),
            say("scores.flagged"): Cell(digest.flagged, flagged),
        }
        for label, scales in self._scales.items():
            # A mean over several scales would mean nothing.
            if len(set(map(str, scales))) == 1 and not scales[0].classes:
                figures = digest.describe(f"mean_{label}" if self._per_text else f"predicted_{label}")
                spread = "" if figures["SD"] is None else say("scores.spread", sd=show(figures["SD"]))
                scale = spread + say("scores.scale", range=show_range(scales[0].low, scales[0].high))
                title = say(
                    "scores.mean_raw" if self._per_text else "scores.mean", label=self._names.label(label)
                )
                tiles[title] = Cell(figures["mean"], scale)
        blocks: list[Block] = [Tiles(tiles)]
        if not self._per_text:
            for label, heads in self._model.labels.items():
                if parts := [*map(self._names.label, heads[0].parts)]:
                    blocks.append(say("rounding.total", name=self._names.label(label), parts=joined(parts)))
                elif stepped := [head for head in heads if head.scale.step]:
                    how = _describe_rounding(stepped[0], len(heads) == 1)
                    blocks.append(say("rounding.start", name=self._names.label(label), how=how))
        if seen := digest.flags["in_training"]:
            blocks.append(Alert([say("scores.seen", count=show(seen), units=units)]))
        return (
            [*blocks, *(plot for label in self._scales for plot in self._plots(label))] if scored else blocks
        )

    def _sums(self, label: str) -> dict[str, str]:
        """The title of each column that --per-text gives for a label."""
        name, classes = self._names.label(label), self._classes[label].values()
        return {
            f"{kind}_{label}_{each}": say(f"column.{kind}", label=name, name=self._names.level(each))
            for kind in ("count", "share")
            for each in classes
        } or {f"mean_{label}": say("column.mean", label=name)}

    def _plots(self, label: str) -> list[Plot]:
        digest, name = self.digest, self._names.label(label)
        if self._per_text:
            shown = [pair for pair in self._sums(label).items() if not pair[0].startswith("count_")][:12]
            svg = plots.histograms({title: digest.sample(column) for column, title in shown})
            return [Plot(svg, say("scores.per_text_plot"), wide=True)]
        made = []
        if (counts := digest.levels.get(f"predicted_{label}")) is not None:
            levels = self._levels(label)
            svg = plots.distribution(list(levels.values()), {"": [counts[level] for level in levels]}, name)
            made.append(
                Plot(svg, say("scores.given_plot", label=name, units=say(f"noun.{self._unit}.other")))
            )
        if not self._scales[label][0].classes:
            svg = plots.histograms({say("scores.raw", label=name): digest.sample(f"raw_{label}")}, wide=False)
            made.append(Plot(svg, say("scores.raw_plot")))
        doubts = {say("scores.doubt_about", label=name): digest.sample(f"doubt_{label}")}
        caption = say("scores.doubt_at_cut_plot" if self._has_cut(label) else "scores.doubt_plot")
        return [*made, Plot(plots.histograms(doubts, wide=False), caption)]

    def _has_cut(self, label: str) -> bool:
        return f"p_above_{label}" in self._scorer.schema

    def _levels(self, label: str) -> dict[Any, str]:
        """The name of each value that `predicted_` can have."""
        if classes := self._classes[label]:
            return {value: self._names.level(name) for value, name in classes.items()}
        return {
            level: number(level)
            for level in sorted({v for s in self._scales[label] for v in s.levels.tolist()})
        }

    def _score(self, label: str, row: Mapping[str, Any], levels: Mapping[Any, str]) -> tuple[Any, str]:
        """A row's score, and its interval or probability."""
        value = row[f"predicted_{label}"]
        if value is None:
            return None, ""
        if self._scales[label][0].classes:
            name = self._classes[label][value]
            return levels[value], show_share(row[f"p_{label}_{name}"], 1)
        ends = [row[f"lower_{label}"], row[f"upper_{label}"]]
        on_steps = all(end in levels for end in ends)
        return levels.get(value, value), show_range(*ends) if on_steps else show_interval(ends)

    def _rows(self) -> Table:
        first = self.digest.first
        kept = [*self._kept, *(["unit"] if "unit" in first.columns else [])]
        summed = [name for name in self._scorer.schema if name != "flags"] if self._per_text else []
        labels = {} if self._per_text else {label: self._levels(label) for label in self._scales}
        own = {name: say(f"column.{name}") for name in ("id", "unit", "units")}
        own |= {name: title for label in self._scales for name, title in self._sums(label).items()}
        header = [own.get(name, name) for name in (*kept, *summed)]
        named = {label: self._names.label(label) for label in labels}
        for label, name in named.items():
            header += [name, say("scores.probability" if self._classes[label] else "scores.interval")]
        titles = {
            f"raw_{label}": say("scores.raw", label=name)
            for label, name in named.items()
            if any(scale.step for scale in self._scales[label])
        }
        for label, name in named.items():
            of_label = f" ({name})" * (len(labels) > 1)
            titles[f"doubt_{label}"] = say("scores.doubt") + of_label
            if self._has_cut(label):
                titles[f"p_above_{label}"] = say("scores.above_cut") + of_label
        header += [*titles.values(), say("column.flags")]
        rows = [
            [
                *(_brief(row[name]) for name in kept),
                *(row[name] for name in summed),
                *(part for label, levels in labels.items() for part in self._score(label, row, levels)),
                *(row[name] for name in titles),
                Cell(show_flags(row["flags"]), alert=True) if row["flags"] else "",
            ]
            for row in first.iter_rows(named=True)
        ]
        is_whole = len(rows) == self.digest.rows
        title = say("scores.all_rows" if is_whole else "scores.first_rows", count=show(len(rows)))
        return Table(header, rows, folded=title if len(rows) > _MOST_OPEN else "")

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
        is_part = is_cut or len(shown) < len(texts)
        note = [say("scores.first_texts", texts=say_counted(len(shown), "text"))] if is_part else []
        return [
            Section(
                say("scores.in_texts", label=self._names.label(label)), [*note, self._coloured(label, shown)]
            )
            for label in self._scales
        ]

    def _coloured(self, label: str, texts: list[list[dict[str, Any]]]) -> Passages:
        scales, levels = self._scales[label], self._levels(label)
        if scales[0].classes:
            legend = list(zip(levels.values(), itertools.cycle(PALETTE)))
        else:
            edges = np.linspace(
                min(s.low for s in scales), max(s.high for s in scales), len(_LOW_TO_HIGH) + 1
            )
            bands = [show_range(low, high, ".3g") for low, high in itertools.pairwise(edges)]
            legend = list(zip(bands, _LOW_TO_HIGH, strict=True))

        def unit(row: Mapping[str, Any]) -> tuple[str, int | None, str]:
            value, words = row[f"predicted_{label}"], row["unit_text"] or ""
            if value is None:
                return words, None, show_flags(row["flags"])
            kind = (
                list(levels).index(value) if scales[0].classes else int(np.searchsorted(edges[1:-1], value))
            )
            score, detail = self._score(label, row, levels)
            return words, kind, f"{show(score)} ({detail})"

        return Passages(legend, [Passage(rows[0]["id"] or "", list(map(unit, rows))) for rows in texts])

    def _accuracy(self) -> list[Section]:
        results = {result["label"]: result for result in self._model.estimates}
        if not results:
            return []
        first = next(iter(results.values()))
        caption = say("scores.accuracy_caption", validation=describe_validation(first))
        parts = [([self._names.label(label)], result) for label, result in results.items()]
        table = replace(breakdown_table([say("column.label")], parts), caption=caption)
        return [Section(say("scores.accuracy"), [table, glossary(results.values())])]


def _describe_rounding(head: Head, is_alone: bool) -> str:
    """How a label's raw estimates become its scores. Each --by value has its own factor and mean."""
    if spreading := find_spreading(head):
        mean, factor = spreading
        distance = say("rounding.by_factor", factor=number(factor, ".2f"), mean=number(mean, ".4g"))
        return say("rounding.spread", distance=distance if is_alone else say("rounding.further"))
    is_rounded = head.predictor.check(head.design.check()) == 1
    return say("rounding.nearest" if is_rounded else "rounding.likeliest")


def _brief(value: Any) -> str | None:
    """A kept value as it was written, which 2024 would not be as a number."""
    text = None if value is None else str(value)
    return text if text is None or len(text) <= _LONGEST_KEPT else text[:_LONGEST_KEPT] + "…"
