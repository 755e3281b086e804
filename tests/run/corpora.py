"""Texts to run on, and ways to read what comes out."""

import functools
import json
from pathlib import Path

import polars as pl
import pytest

import prosa
from prosa.run.store.columns import MODEL_COLUMNS, OWN_COLUMNS

ROOT = Path(__file__).parents[2]
OPTIONS = {"lang": "en", "indices": "words,letters,letters_per_word"}
ARGUMENTS = ["--lang", OPTIONS["lang"], "--indices", OPTIONS["indices"]]


@functools.cache
def _samples():
    return pl.read_csv(ROOT / "data/samples/essays.csv")["text"].to_list()


def essays(count, first=0):
    """Texts of about 600 bytes, no two alike."""
    numbers = range(first, first + count)
    texts = [f"{_samples()[number % len(_samples())]} This is essay {number}." for number in numbers]
    return pl.DataFrame({"id": [f"e{number:05}" for number in numbers], "text": texts})


def write_documents(folder, frame):
    folder.mkdir(exist_ok=True)
    for name, text in frame.iter_rows():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return folder


def write_mixture(folder):
    """Every kind of shard: documents, Parquet row groups, a table that streams and small tables."""
    folder.mkdir(exist_ok=True)
    write_documents(folder / "a", essays(30))
    essays(60, 100).write_parquet(folder / "b.parquet", row_group_size=16)
    essays(120, 200).write_csv(folder / "c.csv")
    essays(3, 400).write_ndjson(folder / "d.jsonl")
    pl.DataFrame({"id": ["blank", "none"], "text": [" ", None]}).write_parquet(folder / "e.parquet")
    return sorted(folder.iterdir())


def extract(inputs, folder=None, **options):
    """Into a dataset of small parts if there is a `folder`; else into a frame."""
    output = {"output": f"{folder}/", "shard_size": 0.01} if folder else {}
    return prosa.extract(inputs, **{**OPTIONS, "workers": 1, **output, **options})


def failing(inputs, folder, **options):
    """The summary of a run into a dataset that has bad files."""
    with pytest.raises(prosa.BadFilesError) as caught:
        extract(inputs, folder, **options)
    return caught.value.summary


def read_dataset(folder):
    return pl.read_parquet(f"{folder}/*.parquet").sort("input", "row", maintain_order=True)


def rows_of(folder):
    return read_dataset(folder).drop(*OWN_COLUMNS, *MODEL_COLUMNS, strict=False)


def manifest_of(folder):
    return json.loads((folder / "_manifest.json").read_text())


def summaries_of(folder):
    return [json.loads(path.read_text()) for path in sorted((folder / "_runs").glob("*.json"))]


def parts_of(folder):
    return {path.name for path in folder.glob("*.parquet")}
