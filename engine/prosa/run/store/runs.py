"""The record that a dataset keeps of each run: one small file, which later runs read only if they must."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from prosa.corpus import InputFile
from prosa.corpus.messages import counted, listing
from prosa.errors import BadFilesError, FlaggedError
from prosa.options.groups import DeliveryOptions
from prosa.run.store.columns import MODEL, MODEL_DIGEST, RUN
from prosa.run.store.folder import Folder
from prosa.run.store.manifest import FIRST_RELEASE, Manifest
from prosa.run.store.parts import RUNS
from prosa.run.store.recognition import path_of
from prosa.run.summary import Summary

_CAUSES_IN_A_TRACEBACK = 20


@dataclass(frozen=True)
class Failure:
    """An input file that could not be read."""

    input: str
    location: str
    error: str


@dataclass
class DatasetSummary(Summary):
    """The summary of a run that wrote a dataset."""

    #: The `name` and `digest` of the model, and the `path` that it was read from.
    model: Mapping[str, str | None] | None = None
    #: The files, folders and patterns that the run was given.
    given: list[str] = field(default_factory=list)
    #: Those that differ from their defaults.
    options: dict[str, Any] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    #: Whether no file was found at all.
    is_empty: bool = False
    #: Whether --redo had no file to read, so that the dataset still has other settings than this run.
    is_left_undone: bool = False

    @property
    def run(self) -> str:
        """What its rows have as `prosa_run`, and the name of its record."""
        return f"{self.started:%Y%m%dT%H%M%S.%f}Z"

    @property
    def origin(self) -> dict[str, str | None]:
        """The columns that trace a row to this run and its model."""
        model = {MODEL: self.model["name"], MODEL_DIGEST: self.model["digest"]} if self.model else {}
        return {RUN: self.run, **model}

    def note_call(self, given: Iterable[str], options: DeliveryOptions) -> None:
        self.given = [Folder.at(each).location for each in given]
        values = {each.name: (getattr(options, each.name), each.default) for each in fields(options)}
        chosen = {name: value for name, (value, default) in values.items() if value != default}
        self.options = json.loads(json.dumps(chosen, default=_describe))

    def note_failures(self, causes: Mapping[InputFile, str]) -> None:
        failures = (Failure(file.name, path_of(file), cause) for file, cause in causes.items())
        self.failures = sorted(failures, key=lambda failure: failure.input)

    def check(self, max_flagged: float | None) -> None:
        """Limits are about what a run was given, so a run with no file passes them all."""
        also = ""
        try:
            if not self.is_empty:
                super().check(max_flagged)
        except FlaggedError as error:
            if not self.failures:
                raise
            also = f" Also, {error}"
        if self.failures:
            names = listing(failure.input for failure in self.failures)
            count = counted(len(self.failures), "input file")
            bad = BadFilesError(f"{count} could not be read: {names}. The next run tries again.{also}", self)
            for failure in self.failures[:_CAUSES_IN_A_TRACEBACK]:
                bad.add_note(failure.error)
            raise bad

    def to_dict(self) -> dict[str, Any]:
        return {
            "run": self.run,
            **super().to_dict(),
            "model": self.model,
            "given": self.given,
            "options": self.options,
            "failures": list(map(asdict, self.failures)),
        }


def _describe(value: Any) -> str:
    """An object from Python, such as a table of words, is named by its type: its content may be private."""
    return os.fspath(value) if isinstance(value, os.PathLike) else f"<{type(value).__name__}>"


def read_runs(folder: Folder) -> Iterator[dict[str, Any]]:
    """The records of the runs, newest first, each read when it is taken. A damaged one is left out."""
    for name in sorted((name for name in (folder / RUNS).entries() if name.endswith("Z.json")), reverse=True):
        with contextlib.suppress(ValueError, TypeError):
            yield {"run": name.removesuffix(".json"), **json.loads(folder.read(f"{RUNS}/{name}") or "")}


def earlier_origin(
    folder: Folder, manifest: Manifest, summary: DatasetSummary, digests: Mapping[str, str]
) -> dict[str, str | None]:
    """What can be known of the origin of rows from 0.1.0. `digests` has the model behind each pin."""
    origin: dict[str, str | None] = dict.fromkeys(summary.origin)
    if manifest.settings["prosa"] == FIRST_RELEASE:
        origin[RUN] = _sole_run(folder, manifest.tally().rows)
        if summary.model and (digest := digests.get(manifest.settings.get("model", ""))):
            origin |= {MODEL: summary.model["name"], MODEL_DIGEST: digest}
    return origin


def _sole_run(folder: Folder, rows: int) -> str | None:
    """The run of 0.1.0 that computed all of a dataset's `rows`, if the records show that one did."""
    for run in read_runs(folder):
        if run.get("versions", {}).get("prosa") != FIRST_RELEASE:
            continue
        if run.get("status") == "running" or (run.get("dataset") or {}).get("rows") != rows:
            break
        if run.get("rows"):
            return run["run"] if run["rows"] == rows and run["status"] == "complete" else None
    return None
