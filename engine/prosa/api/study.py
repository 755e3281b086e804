"""What `train`, `compare` and `describe` share: options, and the way from inputs to labelled features."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from prosa.api.settings import Location, Names, index_options, split_names
from prosa.corpus import Corpus, ReadOptions, open_corpus
from prosa.errors import InputError
from prosa.features.features import Extra
from prosa.labels.cells import Place, places
from prosa.labels.reading import LabelOptions, read_labels
from prosa.model.trained import Columns
from prosa.options.groups import IndexOptions
from prosa.training.examples import Examples, Mapper, Target, find_targets, measure_texts


def listed(given: Location | Iterable[Location] | None) -> list[str]:
    """The values of a repeatable option, which may hold commas."""
    values = [given] if isinstance(given, str | os.PathLike) else given or []
    return list(dict.fromkeys(os.fspath(value) for value in values if value))


def key_columns(keys: Sequence[str], labels: Iterable[LabelOptions]) -> list[str]:
    """The columns to read as they were written. A label's are among them only if they hold names."""
    named = {column: options.holds_names for options in labels for column in options.columns}
    return [column for column in (*keys, *named) if named.get(column, True)]


class Labelled(NamedTuple):
    examples: Examples
    targets: list[Target]
    place: Place


@dataclass(frozen=True, kw_only=True)
class Study:
    """The keywords that say where the texts and labels are. Each is the option of the same name."""

    label: Names = None
    task: str = "auto"
    classes: Names = None
    raters: Names = None
    resolve: str | None = None
    scale: str | None = None
    by: str | None = None
    group: str | None = None
    extra: Names = None

    text: str | None = None
    id: str | None = None
    keep: Names = None
    where: Names = None
    sheet: str | None = None
    labels: Location | None = None
    decimal: str | None = None
    strip: Names = None

    lang: str | None = None
    unit: str | None = None
    source: Location | None = None
    source_column: str | None = None
    indices: Names = None
    annotator: str | None = None
    lexicon: Location | Sequence[Location] | None = None

    workers: int | None = None
    executor: str = "auto"
    address: str | None = None

    @property
    def label_options(self) -> list[LabelOptions]:
        names, raters = listed(self.label), list(split_names(self.raters))
        if raters and len(names) > 1:
            raise InputError("--raters are the columns of one label: give --label once, as its name")
        if not names and not raters:
            raise InputError("say what to predict with --label COL, or with --raters A,B")
        classes = ",".join(listed(self.classes)) or None
        return [
            LabelOptions(name, self.task, classes, raters, self.resolve, self.scale)
            for name in names or ["score"]
        ]

    def open(self, inputs: Any, others: Sequence[str] = (), keys: Sequence[str] = ()) -> Corpus:
        """`others` are read too, and `keys` as names."""
        rated = [column for options in self.label_options for column in options.columns]
        used = [name for name in (self.by, self.source_column, *listed(self.extra)) if name]
        if leaked := {name.casefold() for name in rated} & {name.casefold() for name in used}:
            raise InputError(
                f"'{leaked.pop()}' is the label, so it cannot also be --extra, --by or --source-column"
            )
        keys = [*listed(self.by), *listed(self.group), *keys]
        wanted = [*rated, *used, *keys, *others]
        options = ReadOptions.of(self, columns=wanted, keys=key_columns(keys, self.label_options))  # type: ignore[arg-type]
        return open_corpus(inputs, options)

    def other_inputs(self) -> list[str]:
        """Files that no output may replace, besides the corpus's own."""
        return listed(self.lexicon) + listed(self.source)

    def measure(self, corpus: Corpus, blocks: set[str], indices: Sequence[str], mapper: Mapper) -> Labelled:
        """Read the labels, so that a slip in them stops the run early; then annotate, once."""
        frame = corpus.read()
        if not len(frame):
            raise InputError("the input has no rows")
        labels = [(options, read_labels(frame, options, places(frame))) for options in self.label_options]
        chosen = {
            name: getattr(self, name)
            for name in ("lang", "annotator", "unit", "source", "source_column", "lexicon")
        }
        extraction = index_options(corpus, IndexOptions(indices=indices, **chosen))
        extras = [Extra.infer(frame[name], places(frame)) for name in listed(self.extra)]
        columns = Columns(self.by, self.source_column, extras, names_as_written=True)
        examples = measure_texts(frame, places(frame), extraction, columns, blocks, mapper)
        return Labelled(examples, find_targets(examples, labels, self.group, places(frame)), places(frame))
