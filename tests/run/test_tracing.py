"""Each row of a dataset names the run and the model that made it."""

import json
import shutil

import polars as pl
import pytest

import prosa
from prosa.run.store import folder
from tests.run.corpora import essays, extract, read_dataset, summaries_of, write_documents
from tests.run.test_upgrades import JOBS, OWN_MODEL, restore  # noqa: F401

ORIGIN = ["prosa_run", "prosa_model", "prosa_model_digest"]


def test_copied_archived_and_withdrawn_rows_keep_their_run(tmp_path):
    inbox, table, out = write_documents(tmp_path / "in", essays(3)), tmp_path / "a.csv", tmp_path / "out"
    essays(2, 10).write_csv(table)
    first = extract([inbox, table], out).run
    (inbox / "e00000.txt").unlink()
    (inbox / "e00001.txt").write_text("It was rewritten.")
    essays(1, 11).write_csv(table)
    second = extract([inbox, table], out).run
    assert read_dataset(out).sort("id")["prosa_run"].to_list() == [first, second, first, second, first]
    record = json.loads((out / "_runs" / f"{second}.json").read_text())
    assert (record["run"], record["given"], record["model"]) == (second, [str(inbox), str(table)], None)
    assert record["options"]["indices"] == ["words", "letters", "letters_per_word"]


def test_scores_name_their_model_through_a_switch(tmp_path):
    out = tmp_path / "out"
    essays(2).with_columns(model=pl.lit("mine"), run=1).write_csv(table := tmp_path / "a.csv")
    for model, name in (("difficulty-en", "difficulty-en"), (OWN_MODEL, "0.1.0.prosa")):
        summary = prosa.score(model, table, output=f"{out}/", keep=["model", "run"], redo=True)
        digest = prosa.load(model).digest
        assert read_dataset(out).select(ORIGIN).unique().rows() == [(summary.run, name, digest)]
        assert summaries_of(out)[-1]["model"].items() >= {"name": name, "digest": digest}.items()


@pytest.mark.parametrize("job", ["own-model", "ready-made"])
def test_rows_of_the_first_release_get_the_model_that_its_pin_proves(restore, tmp_path, job):  # noqa: F811
    before = restore(job)
    shutil.rmtree("inbox")
    (tmp_path / "inbox").mkdir()
    JOBS[job](output="out/")
    [(run, name, digest)] = read_dataset("out").select(ORIGIN).unique().rows()
    assert run is None and read_dataset("out")["id"].equals(before["id"])
    if job == "own-model":
        assert (name, digest) == ("0.1.0.prosa", prosa.load(OWN_MODEL).digest)
    else:
        assert name == "difficulty-en" and digest.startswith("845199ca5a67")


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([("complete", 4), ("complete", 0)], "0Z"),
        ([("complete", 4), ("complete", 1)], None),
        ([("complete", 4), ("running", 0)], None),
    ],
)
def test_rows_of_the_first_release_get_a_run_only_if_it_made_them_all(restore, tmp_path, runs, expected):  # noqa: F811
    assert len(restore("own-model")) == 4
    (records := tmp_path / "out/_runs").mkdir()
    for number, (status, rows) in enumerate(runs):
        record = {"status": status, "rows": rows, "dataset": {"rows": 4}, "versions": {"prosa": "0.1.0"}}
        (records / f"{number}Z.json").write_text(json.dumps(record))
    JOBS["own-model"](output="out/")
    assert read_dataset("out").filter(prosa_version="0.1.0")["prosa_run"].to_list() == [expected]


def test_a_run_neither_lists_nor_reads_the_earlier_records(tmp_path, monkeypatch):
    inbox, out = write_documents(tmp_path / "in", essays(1)), tmp_path / "out"
    extract(inbox, out)
    listed, entries = [], folder.Folder.entries
    monkeypatch.setattr(
        folder.Folder, "entries", lambda self: (listed.append(self.location), entries(self))[1]
    )
    extract(write_documents(inbox, essays(2)), out)
    assert listed and not [each for each in listed if each.endswith("_runs")]
