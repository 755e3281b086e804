"""Datasets that earlier releases wrote go on under this one."""

import itertools
import os
import shutil
import time

import polars as pl
import pyarrow.parquet as pq
import pytest

import prosa
from prosa.errors import InputError
from prosa.run.store.columns import OWN_COLUMNS, RUN
from tests.run.corpora import ROOT, essays, extract, manifest_of, read_dataset, rows_of, write_documents
from tests.run.cuts import cut_after

STORED = ROOT / "tests/run/stored"
OWN_MODEL = ROOT / "tests/learn/fixtures/0.1.0.prosa"
TABLES = {"lang": "en", "indices": "words", "id": "ResponseId", "text": "Q2", "keep": ["Q1"]}
SOURCE = {"lang": "en", "indices": "words", "source": "source.txt", "lexicon": "norms.csv"}
JOBS = {
    "indices": lambda **more: prosa.extract("inbox", lang="en", **more),
    "source": lambda **more: prosa.extract("inbox", **SOURCE | more),
    "tables": lambda **more: prosa.extract("tables", **TABLES | more),
    "ready-made": lambda model="difficulty-en", **more: prosa.score(model, "inbox", **more),
    "ready-made-source": lambda **more: prosa.score("summary-en", "inbox", source="source.txt", **more),
    "own-model": lambda model=OWN_MODEL, **more: prosa.score(model, "inbox", **more),
}


@pytest.fixture
def restore(tmp_path, monkeypatch):
    """Puts a stored dataset in `out`, beside its inputs, and gives its rows."""
    shutil.copytree(STORED / "inputs", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def restore(name, stored="format-1"):
        shutil.rmtree(out := tmp_path / "out", ignore_errors=True)
        manifest = shutil.copytree(STORED / stored / name, out) / "_manifest.json"
        manifest.write_text(manifest.read_text().replace("/essays", tmp_path.as_posix()))
        return read_dataset(out)

    return restore


def release(monkeypatch, version):
    monkeypatch.setattr(prosa, "__version__", version)


@pytest.mark.parametrize("name", JOBS)
def test_present_inputs_are_computed_again_and_the_rest_are_kept(restore, name):
    before, job = restore(name), JOBS[name]
    summary = job(output="out/")
    assert summary.inputs["upgraded"] == (2 if name == "tables" else 3) and summary.inputs["archived"] == 1
    rows, fresh = read_dataset("out"), job()
    assert pq.read_table("out").shape == rows.shape
    new = rows.filter(prosa_version=prosa.__version__)
    assert new.select(fresh.columns).cast(dict(fresh.schema)).equals(fresh)
    kept = before.filter(pl.col("id").str.contains("archived|withdrawn"))
    old = rows.filter(prosa_version="0.1.0")
    valued = [column.name for column in kept if column.null_count() < len(column)]
    assert len(kept) and old.select(valued).equals(kept.select(valued))
    assert len(rows) == len(new) + len(old)
    assert job(output="out/").executor is None


def test_the_second_format_opens(restore, monkeypatch):
    restore("tables", "format-2")
    release(monkeypatch, "9.0")
    JOBS["tables"](output="out/")
    assert dict(read_dataset("out").select("id", "prosa_version").rows()) == {
        **dict.fromkeys(["archived", "withdrawn"], "0.2.0"),
        **dict.fromkeys(["x1", "x2", "R_a1", "R_b2"], "9.0"),
    }


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("ready-made", {"model": OWN_MODEL}),
        ("ready-made", {"model": "difficulty-pt"}),
        ("ready-made", {"unit": "sentence"}),
        ("own-model", {"model": "difficulty-en"}),
        ("source", {"source": "inbox/ana.txt"}),
        ("source", {"lexicon": None}),
        ("tables", {"keep": []}),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_other_choices_are_refused_before_an_upgrade_and_after(restore, name, change):
    restore(name)
    for _ in range(2):
        before = read_dataset("out")
        with pytest.raises(InputError, match="other settings"):
            JOBS[name](output="out/", **change)
        assert read_dataset("out").equals(before)
        JOBS[name](output="out/")


def test_a_converted_source_that_reads_differently_must_be_older_than_the_last_run(restore, tmp_path, caplog):
    restore("source")
    (source := tmp_path / "source.md").write_text("Bees *dance*.")
    os.utime(source, (time.time() + 60,) * 2)
    with pytest.raises(InputError, match=r"other settings \(source\)"):
        JOBS["source"](output="out/", source=source)
    os.utime(source, (1, 1))
    assert JOBS["source"](output="out/", source=source).inputs["upgraded"] == 3
    assert "counts as the same" in caplog.text


def test_scores_against_a_source_that_reads_differently_are_refused_with_a_remedy(restore, tmp_path):
    before = restore("ready-made-source")
    (source := tmp_path / "source.md").write_text("Bees *dance*.")
    with pytest.raises(InputError, match="read the --source otherwise"):
        prosa.score("summary-en", "inbox", source=source, output="out/")
    prosa.score("summary-en", "inbox", source=source, output="out/", redo=True)
    assert set(before["id"]) <= {*read_dataset("out")["id"], *pl.read_parquet("out/_set_aside/*")["id"]}


def test_a_dataset_on_s3_is_upgraded(restore, bucket, tmp_path, monkeypatch):
    monkeypatch.setattr("prosa.run.store.lock._SETTLE_SECONDS", 0)
    restore("tables")
    for path in (tmp_path / "out").iterdir():
        bucket.put(f"out/{path.name}", path.read_bytes())
    for output in ("out/", f"{bucket.url}/out/"):
        JOBS["tables"](output=output)
    assert (
        read_dataset(bucket.download("out", tmp_path / "copy"))
        .drop(RUN)
        .equals(read_dataset("out").drop(RUN))
    )


def test_tables_that_changed_on_the_night_of_the_upgrade(restore, tmp_path):
    restore("tables")
    folder = (tmp_path / "tables").rename(tmp_path / "renamed")
    with open(folder / "survey.csv", "a") as file:
        file.write("2025-03-02 09:00:00,R_c3,30,I read at home.\n")
    with open(folder / "export.csv", "a") as file:
        file.write("x3,20,A third text.\n")
    prosa.extract(folder, output="out/", **TABLES)
    assert sorted(rows_of("out")["id"]) == ["R_a1", "R_b2", "R_c3", "archived", "withdrawn", "x1", "x2", "x3"]


def test_an_upgrade_that_is_cut_short_shows_all_the_old_rows_or_all_the_new(restore):
    job = lambda: JOBS["indices"](output="out/", shard_size=0.002, workers=1)  # noqa: E731
    before, _, after = restore("indices"), job(), read_dataset("out").drop(RUN)
    for steps in itertools.count(1):
        restore("indices")
        summary = None
        with cut_after(steps):
            summary = job()
        rows = read_dataset("out")
        assert (rows.equals(before) or rows.drop(RUN).equals(after)) and pq.read_table(
            "out"
        ).shape == rows.shape
        job()
        assert read_dataset("out").drop(RUN).equals(after)
        if summary:
            break
    assert steps > 20


def test_columns_that_a_release_adds_drops_or_gives_another_type(tmp_path, monkeypatch):
    inbox, out = tmp_path / "in", tmp_path / "out"
    inbox.mkdir()
    essays(2).with_columns(room=pl.lit("007"), age=pl.lit(9.5), year=3).write_parquet(inbox / "old.parquet")
    keep = ["room", "age", "year"]
    monkeypatch.setattr("prosa.run.store.settings._agree", lambda *_: True)  # as if a family had changed
    extract(inbox, out, indices="words,letters", keep=keep)
    record = (inbox / "old.parquet").rename(tmp_path / "old.parquet")
    release(monkeypatch, "9.0")
    for first in (2, 3):
        rows = essays(1, first).with_columns(room=7, age=9, year=pl.lit(4, pl.Int64))
        rows.write_parquet(inbox / f"new{first}.parquet")
        extract(inbox, out, indices="words,sentences", keep=keep)
    rows = read_dataset(out).sort("id")
    assert rows.select(keep).rows() == [("007", 9.5, 3)] * 2 + [("7", 9.0, 4)] * 2
    assert rows["letters"].is_null().to_list() == rows["sentences"].is_not_null().to_list() == [0, 0, 1, 1]
    assert rows.columns[-len(OWN_COLUMNS) :] == list(OWN_COLUMNS) and manifest_of(out)["complete"]
    assert rows["letters"][:2].equals(extract(record)["letters"])


def test_an_archived_file_that_comes_back_is_computed_again(tmp_path, monkeypatch):
    inbox, out = write_documents(tmp_path / "in", essays(3)), tmp_path / "out"
    extract(inbox, out)
    away = (inbox / "e00000.txt").rename(tmp_path / "away.txt")
    first = prosa.__version__
    release(monkeypatch, "9.0")
    extract(inbox, out)
    assert read_dataset(out)["prosa_version"].to_list() == [first, "9.0", "9.0"]
    away.rename(inbox / "e00000.txt")
    assert extract(inbox, out).done.rows == 1
    assert read_dataset(out)["prosa_version"].to_list() == ["9.0"] * 3
