"""Inputs, outputs and datasets on emulators of S3, Google's store and Azure's."""

import io
import json
import os
import signal
import socket
import time

import polars as pl
import pytest

import prosa
from prosa.corpus.writers.destination import check_output, upload
from prosa.errors import InputError, ProsaError
from prosa.run.store import lock
from prosa.run.store.folder import Folder
from tests.run.corpora import essays, extract, rows_of
from tests.run.processes import wait_until


@pytest.fixture(autouse=True)
def _quick_lease(monkeypatch):
    monkeypatch.setattr(lock, "_SETTLE_SECONDS", 0)


def test_a_dataset_follows_its_inputs(any_bucket, tmp_path):
    bucket = any_bucket
    essays(40).write_parquet(table := io.BytesIO(), row_group_size=16)
    bucket.put("in/a.parquet", table.getvalue())
    bucket.put("in/turma ç #1/b 100%.csv", essays(3, 40).write_csv().encode())
    inputs, out = f"{bucket.url}/in/", f"{bucket.url}/out"
    assert extract(inputs, out).done.rows == 43
    bucket.put("in/turma ç #1/b 100%.csv", essays(5, 40).write_csv().encode())
    assert extract(inputs, out).done.rows == 5
    assert extract(inputs, out).done.rows == 0
    bucket.put(f"out/{min(name for name in bucket.files('out') if name.startswith('part-'))}", b"damaged")
    assert extract(inputs, out).done.rows > 0
    copy = bucket.download("out", tmp_path / "copy")
    assert rows_of(copy).equals(extract(essays(45)))
    assert len(list(copy.glob("_set_aside/*"))) == 1
    assert not [*copy.glob("_lock"), *copy.glob("_staging/*"), *copy.rglob("*.tmp")]
    assert extract(f"{bucket.url}/in/?.parq*").equals(extract(essays(40)))


def test_a_dataset_is_not_started_among_other_files(any_bucket, tmp_path):
    any_bucket.put("theirs/deep/notes.txt", b"Mine.")
    essays(1).write_csv(table := tmp_path / "in.csv")
    for folder in ("theirs", "theirs/deep"):
        with pytest.raises(InputError, match="not a Prosa dataset"):
            extract(table, f"{any_bucket.url}/{folder}")


def test_tables_models_and_reports_are_written_and_read(any_bucket, tmp_path):
    url, texts = any_bucket.url, essays(3)
    (model := prosa.load("difficulty-en")).save(f"{url}/models/m.prosa")
    any_bucket.put("in.csv", texts.write_csv().encode())
    any_bucket.put("scores.parquet", b"Last night's.")
    prosa.score(
        f"{url}/models/m.prosa", f"{url}/in.csv", output=f"{url}/scores.parquet", report=f"{url}/r.html"
    )
    written = any_bucket.files()
    assert set(written) == {"models/m.prosa", "in.csv", "scores.parquet", "r.html"}
    assert pl.read_parquet(written["scores.parquet"]).equals(model.score(texts))
    assert written["r.html"].rstrip().endswith(b"</html>")
    with pytest.raises(InputError, match="is an input"):
        extract(f"{url}/in.csv", output=f"{url}/in.csv")
    with pytest.raises(InputError, match="is a folder"):
        model.save(f"{url}/models")


def test_labels_sources_and_lexicons_are_read(bucket, tmp_path):
    files = {
        "labels": "id,grade\ne00000,3\ne00001,4\n",
        "source": "An essay.",
        "lexicon": "word,w\nessay,2\n",
    }
    names = {"labels": "labels.csv", "source": "source.txt", "lexicon": "mine.csv"}
    for option, name in names.items():
        bucket.put(name, files[option].encode())
        (tmp_path / name).write_text(files[option])
    essays(2).write_csv(table := tmp_path / "in.csv")
    remote, local = (
        extract(
            table, indices=None, keep="grade", **{option: f"{root}/{name}" for option, name in names.items()}
        )
        for root in (bucket.url, tmp_path)
    )
    assert remote.equals(local)


def test_an_interrupted_upload_leaves_the_old_file(any_bucket):
    class Interrupted(io.BytesIO):
        def read(self, size):
            return super().read(size) or signal.default_int_handler(signal.SIGINT, None)

    any_bucket.put("scores.csv", b"old")
    with pytest.raises(KeyboardInterrupt):
        upload(f"{any_bucket.url}/scores.csv", Interrupted(b"half"))
    assert any_bucket.files() == {"scores.csv": b"old"}


def test_a_missing_bucket_is_one_clear_error_before_any_work(any_bucket, tmp_path):
    url = f"{any_bucket.url}-missing"
    essays(1).write_csv(table := tmp_path / "in.csv")
    for call in (
        lambda: extract(table, f"{url}/out"),
        lambda: check_output(f"{url}/out.csv"),
        lambda: extract(f"{url}/in/"),
        lambda: prosa.load(f"{url}/m.prosa"),
    ):
        with pytest.raises(ProsaError, match=url) as refusal:
            call()
        assert "\n" not in str(refusal.value)


def test_a_lease_holds_while_its_run_lives(any_bucket):
    bucket = any_bucket
    folder = Folder.at(f"{bucket.url}/out")

    def leave_lease(host, process, age):
        lease = {"host": host, "process": process, "run": "other", "renewed": time.time() - age}
        bucket.put("out/_lock", json.dumps(lease).encode())

    for host in ("elsewhere", socket.gethostname()):
        leave_lease(host, os.getpid(), age=0)
        with pytest.raises(ProsaError, match="another run is writing"), lock.lock(folder):
            pass
    for dead in [("elsewhere", 1, lock.LEASE_SECONDS), (socket.gethostname(), 2**22 + 1, 0)]:
        leave_lease(*dead)
        with lock.lock(folder) as confirm:
            confirm()
            leave_lease("elsewhere", 1, age=0)
            with pytest.raises(ProsaError, match="taken over"):
                confirm()
        assert folder.has("_lock")


def test_a_lease_is_renewed(bucket, monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    with lock.lock(folder := Folder.at(f"{bucket.url}/out")):
        first = folder.read("_lock")
        wait_until(lambda: folder.read("_lock") != first)
