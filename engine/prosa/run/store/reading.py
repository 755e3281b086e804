"""What a command learns from a dataset without locking it, before and after its run."""

import os
from collections.abc import Iterator
from typing import Any

import polars as pl

from prosa.corpus.quarantine import Quarantine
from prosa.corpus.writers.destination import reporting_failure
from prosa.options.groups import DeliveryOptions
from prosa.run.store.folder import Folder
from prosa.run.store.manifest import Manifest, read_manifest
from prosa.run.store.parts import Parts, decode
from prosa.run.store.runs import read_runs


def folder_of(options: DeliveryOptions) -> Folder:
    assert isinstance(options.output, str | os.PathLike)
    return Folder.at(os.fspath(options.output))


def _continued(options: DeliveryOptions) -> Manifest | None:
    """The manifest of the dataset at `options.output`, unless it is new or about to be redone."""
    folder = folder_of(options)
    is_file = not folder.is_remote and os.path.isfile(folder.location)
    with reporting_failure(folder.location):
        manifest = None if options.redo or is_file else read_manifest(folder)
    return manifest if manifest and manifest.inputs else None


def pinned_language(options: DeliveryOptions) -> str | None:
    return manifest.settings.get("lang") if (manifest := _continued(options)) and manifest.has_texts else None


def open_quarantine(options: DeliveryOptions) -> Quarantine:
    """What the dataset at `options.output` expects of its inputs."""
    if (manifest := _continued(options)) is None:
        return Quarantine()
    rows = None
    if options.keep and (name := manifest.smallest_part()):
        rows = decode(Parts(folder_of(options)).read(name) or b"", rows=0)
    stored = {} if rows is None else rows.schema
    return Quarantine(True, {name: stored[name] for name in options.keep if name in stored and name != "id"})


def dataset_rows(options: DeliveryOptions) -> Iterator[pl.DataFrame]:
    """All the rows of the dataset at `options.output`, in frames of a few thousand."""
    folder = folder_of(options)
    for name in sorted(name for name in folder.entries() if name.endswith(".parquet")):
        yield from pl.read_parquet(folder.read(name) or b"").iter_slices()


def dataset_runs(options: DeliveryOptions) -> Iterator[dict[str, Any]]:
    """The records of the dataset's runs, newest first."""
    return read_runs(folder_of(options))
