"""The report of `explain`: a page for the class, and then one for each writer."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from prosa.analysis.feedback.writers import Teacher, Writer
from prosa.model.scorer import Scorer
from prosa.options import Location
from prosa.options.commands import ExplainOptions
from prosa.report.flags import flag_meaning, flag_name
from prosa.report.methods import name_inputs
from prosa.report.names import Names
from prosa.report.page import Block, Cell, Page, Section, Table, write_template
from prosa.report.wording import check_language, examples_in, in_language, say, say_counted
from prosa.report.writer import WriterPage, brief, correction, point_title, show_ends, show_score, sum_up

_MOST_EXAMPLES = 4


def _flag(flag: str) -> str:
    return flag_name(flag).replace("_", " ")


class ClassReport:
    """`teacher` makes the writers of each batch, which are to be added to `writers`."""

    def __init__(
        self,
        scorer: Scorer,
        labels: Sequence[str],
        options: ExplainOptions,
        name: str | None,
        inputs: Sequence[str],
    ) -> None:
        check_language(options.report_lang)
        self._scorer, self._labels, self._options = scorer, labels, options
        self._name, self._inputs, self._names = name, inputs, Names(scorer.model)
        self._lang = scorer.extractor.spec.lang
        vague = examples_in(self._lang, "vague").split()
        self.teacher = Teacher(scorer, labels, options.advice, options.withhold, vague)
        self.writers: list[Writer] = []

    def write(self, path: Location) -> None:
        with in_language(self._options.report_lang):
            pages = [WriterPage(each, at, self._names, self._lang) for at, each in enumerate(self.writers)]
            overview = self._overview(pages)
            date = overview.made.strftime(say("format.date"))
            write_template("classroom.html", path, overview=overview, pages=pages, date=date, lang=self._lang)

    def _overview(self, pages: Sequence[WriterPage]) -> Page:
        by = say("scores.scored_with", model=name_inputs([self._name])) if self._name else ""
        texts = say_counted(len(self.writers), "text")
        sections: dict[str, Sequence[Block]] = {
            "scores": self._scores(pages),
            "errors": self._errors(),
            "faults": self._faults(),
            "flags": self._flags(),
            "printing": [say("class.print_all"), say("class.print_one")],
        }
        return Page(
            say("class.title"),
            say("scores.subtitle", texts=texts, inputs=name_inputs(self._inputs)) + by,
            [Section(say(f"class.{name}"), blocks) for name, blocks in sections.items() if blocks],
        )

    def _score(self, writer: Writer, label: str) -> Cell:
        if not (scores := writer.scores.get(label)):
            return Cell(None)
        return Cell(
            *(sum_up(scores, self._names) if scores[0].extent else show_score(scores[0], self._names))
        )

    def _scores(self, pages: Sequence[WriterPage]) -> list[Block]:
        writers = self.writers
        columns: list[tuple[str, Sequence[object]]] = [
            (say("class.writer"), [Cell(page.name, link=page.anchor) for page in pages])
        ]
        if by := self._scorer.reads.by:
            columns.append((by, [writer.by and brief(writer.by) for writer in writers]))
        for label in self._labels:
            columns.append((self._names.label(label), [self._score(writer, label) for writer in writers]))
        columns.append((say("noun.word.other"), [writer.writing.length for writer in writers]))
        columns.append(
            (
                say("class.marked"),
                [len(each.writing.errors) if each.writing.is_checked else None for each in writers],
            )
        )
        if any(writer.flags for writer in writers):
            flags = [", ".join(map(_flag, writer.flags)) for writer in writers]
            columns.append((say("column.flags"), [each and Cell(each, alert=True) for each in flags]))
        header, cells = zip(*columns, strict=True)
        return [Table(header, list(zip(*cells, strict=True))), self._caption()]

    def _caption(self) -> str:
        """What the small figures are, and each scale that all the writers share."""
        heads, sentences = self._scorer.model.labels, []
        if self._scorer.unit != "text":
            sentences.append(say("class.of_units", units=say(f"noun.{self._scorer.unit}.other")))
        else:
            kinds = (
                "class.chances" if heads[label][0].scale.classes else "class.ranges" for label in self._labels
            )
            sentences += map(say, dict.fromkeys(kinds))
        labels: defaultdict[str, list[str]] = defaultdict(list)
        present = set(
            self._scorer.model.match_by(pl.Series([each.by for each in self.writers], dtype=pl.String))
        )
        for label in self._labels:
            used = [head.scale for head in heads[label] if not head.scale.classes and head.by in present]
            scales = {show_ends([scale.low, scale.high], scale) for scale in used}
            if len(scales) == 1:
                labels[scales.pop()].append(self._names.label(label))
        sentences += [say("class.scale", labels=", ".join(own), range=ends) for ends, own in labels.items()]
        return " ".join([*sentences, say("class.estimates")])

    def _errors(self) -> list[Block]:
        marks: Counter[str] = Counter()
        writers: Counter[str] = Counter()
        shared: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        examples: dict[tuple[str, str], str] = {}
        for writing in (writer.writing for writer in self.writers):
            marks.update(mark.kind for mark in writing.errors)
            writers.update({mark.kind for mark in writing.errors})
            # Each writer counts once, so that the examples are those that the class shares.
            for slip, mark in {correction(writing, mark, 0): mark for mark in writing.errors}.items():
                shared[mark.kind][slip] += 1
                examples.setdefault(slip, " → ".join(filter(None, correction(writing, mark))))
        rows = []
        for kind, count in marks.most_common():
            shown = " | ".join(examples[slip] for slip, _ in shared[kind].most_common(_MOST_EXAMPLES))
            rows.append([Cell(say(f"error.{kind}.name"), shown), writers[kind], count])
        header = [say(f"class.{name}") for name in ("kind", "writers", "times")]
        return [Table(header, rows), say("class.fallible")] if rows else []

    def _faults(self) -> list[Block]:
        if not self.teacher.gives_advice:
            return [] if self._options.advice == "never" else [say("class.no_advice")]
        counts = Counter(point_title(point, "fault") for each in self.writers for point in each.faults or ())
        return [Table([say("class.advice"), say("class.writers")], counts.most_common())] if counts else []

    def _flags(self) -> list[Block]:
        counts = Counter(flag for writer in self.writers for flag in writer.flags).most_common()
        rows = [[_flag(flag), flag_meaning(flag), count] for flag, count in counts]
        return [Table([say("flags.flag"), say("column.meaning"), say("class.writers")], rows)] if rows else []
