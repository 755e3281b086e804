import io
import json
import os
import socket
import time

import pytest

from prosa.errors import InputError, ProsaError
from prosa.run.store import lock
from prosa.run.store.folder import Folder
from tests.run.corpora import essays, extract, rows_of
from tests.run.processes import wait_until


@pytest.fixture(autouse=True)
def _quick_lease(monkeypatch):
    monkeypatch.setattr(lock, "_SETTLE_SECONDS", 0)


def test_a_dataset_on_s3_follows_its_inputs_on_s3(bucket, tmp_path):
    essays(40).write_parquet(table := io.BytesIO(), row_group_size=16)
    bucket.put("in/a.parquet", table.getvalue())
    bucket.put("in/b.csv", essays(3, 40).write_csv().encode())
    inputs, out = f"{bucket.url}/in/", f"{bucket.url}/out"
    assert extract(inputs, out).done.rows == 43
    bucket.put("in/b.csv", essays(5, 40).write_csv().encode())
    assert extract(inputs, out).done.rows == 5
    assert extract(inputs, out).done.rows == 0
    copy = bucket.download("out", tmp_path / "copy")
    assert rows_of(copy).equals(extract(essays(45)))
    assert not (copy / "_lock").exists()
    with pytest.raises(InputError, match="not a Prosa dataset"):
        extract(f"{bucket.url}/in/b.csv", f"{out}/_runs")


def test_a_missing_bucket_is_one_clear_error(s3_server, tmp_path):
    essays(1).write_csv(table := tmp_path / "in.csv")
    with pytest.raises(ProsaError, match="s3://no-such-bucket/out"):
        extract(table, "s3://no-such-bucket/out")


def test_a_lease_holds_while_its_run_lives(bucket):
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
