"""Two real Ray nodes on loopback, shared by all of these tests."""

import functools
import json
import os
import secrets
import subprocess
import tempfile
from dataclasses import astuple
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
import ray

import prosa
from prosa.corpus import open_corpus
from prosa.corpus.quarantine import Quarantine
from prosa.errors import InputError, ProsaError
from prosa.options.groups import DeliveryOptions, RunOptions
from prosa.run.executors import open_mapper
from prosa.run.job import Job, stream_rows
from prosa.run.store import DatasetSummary, update_dataset
from prosa.run.summary import Summary
from tests.run import faults
from tests.run.corpora import ROOT, essays, extract, rows_of, write_documents, write_mixture
from tests.run.processes import PATIENCE, free_port, started, wait_until


@pytest.fixture(scope="module")
def cluster(stores):
    # pytest's own folders are too long for Ray's sockets.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(dir="/tmp") as folder:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_worker_niceness", "0")
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        with started("tests.run.nodes", [folder], {"RAY_TMPDIR": folder}, cwd=folder) as keeper:
            wait_until(Path(folder, "nodes.json").exists, keeper)
            nodes = SimpleNamespace(**json.loads(Path(folder, "nodes.json").read_text()))
            nodes.options = {"address": nodes.address, "workers": None}
            yield nodes


def count_bytes(corpus, cluster, folder, dataset=None):
    """Run the work that obeys cues, into a dataset or a frame."""
    job = Job("count", corpus, faults.counting_work(folder), RunOptions(address=cluster.address), {})
    summary, frames = (DatasetSummary if dataset else Summary)("count", {}), []
    if dataset:
        update_dataset(job, DeliveryOptions(output=f"{dataset}/", shard_size=0.01), {}, summary)
        return rows_of(dataset), summary
    stream_rows(job, frames.append, summary)
    return pl.concat(frames), summary


def test_map_keeps_the_order_on_both_nodes_with_one_thread_each(cluster):
    nodes = set()
    with open_mapper(RunOptions(address=cluster.address)) as mapper:
        for expected, (item, node, threads) in enumerate(mapper(faults.describe_worker, range(20_000))):
            assert (item, threads) == (expected, (1, 1))
            nodes.add(node)
            if len(nodes) == 2:
                break
        assert nodes == {"head", "second"}
        with pytest.raises(ZeroDivisionError):
            list(mapper(functools.partial(divmod, 1), [1, 0]))
        with pytest.raises(ProsaError, match="keep dying"):
            list(mapper(faults.die, [0]))


def test_the_cluster_gives_the_tables_of_threads(cluster, tmp_path):
    inputs = write_mixture(tmp_path / "in")
    expected = extract(inputs, indices=None)
    assert extract(inputs, indices=None, **cluster.options).equals(expected)


def test_training_and_scoring_give_the_results_of_threads(cluster):
    samples = ROOT / "data/samples/essays.csv"
    options = {"label": "score", "learner": "ridge", "features": "linguistic", "lang": "en", "folds": 2}
    expected = prosa.train(samples, **options).score(essays(30), cut=3, review=0.2)
    model = prosa.train(samples, **options, address=cluster.address)
    assert model.score(essays(30), cut=3, review=0.2, address=cluster.address).equals(expected)


def test_nodes_are_told_where_the_users_language_packs_are(cluster, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROSA_PACKS", "packs")
    with open_mapper(RunOptions(address=cluster.address, workers=1)) as mapper:
        assert list(mapper(os.getenv, ["PROSA_PACKS"])) == [str(tmp_path / "packs")]


def test_nodes_read_and_write_buckets(cluster, any_bucket, tmp_path):
    bucket = any_bucket
    bucket.put("in/a.csv", essays(20).write_csv().encode())
    bucket.put("in/b.csv", essays(20, 20).write_csv().encode())
    assert extract(f"{bucket.url}/in/", f"{bucket.url}/out", **cluster.options).done.rows == 40
    assert rows_of(bucket.download("out", tmp_path / "copy")).equals(extract(essays(40)))


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs between processes")
def test_nodes_need_not_share_the_drivers_files(cluster, tmp_path, monkeypatch):
    inputs = write_mixture(tmp_path / "in")
    monkeypatch.chdir(tmp_path)
    private = [Path("/proc/self/cwd/in", path.name) for path in inputs]
    extract(private, "/proc/self/cwd/out", **cluster.options)
    assert rows_of(tmp_path / "out").equals(extract(inputs))


def test_a_killed_actor_is_replaced(cluster, tmp_path, capfd):
    frame = essays(100)
    frame.with_columns(texts := frame["text"].scatter(50, "DIE ONCE")).write_csv(table := tmp_path / "in.csv")
    rows, summary = count_bytes(
        open_corpus(table, quarantine=Quarantine()), cluster, tmp_path, tmp_path / "out"
    )
    assert rows.rows() == [
        (name, "", len(text.encode())) for name, text in zip(frame["id"], texts, strict=True)
    ]
    assert summary.lost_workers == 1
    assert not capfd.readouterr().out


def test_texts_that_kill_or_raise_are_flagged_and_the_rest_are_done(cluster, tmp_path, caplog):
    frame = essays(70)
    texts = frame["text"].scatter([5, 40], ["RAISE", "DIE ALWAYS"])
    corpus = open_corpus(write_documents(tmp_path / "in", frame.with_columns(texts)))
    corpus.files[60] = faults.DeadlyFile(*astuple(corpus.files[60]))
    rows, _ = count_bytes(corpus, cluster, tmp_path)
    assert rows.rows() == [
        (f"{name}.txt", *(("failed", None) if row in (5, 40, 60) else ("", len(text.encode()))))
        for row, (name, text) in enumerate(zip(frame["id"], texts, strict=True))
    ]
    for name in ("e00005.txt", "e00040.txt", "e00060.txt"):
        assert caplog.text.count(f"{name} is flagged failed") == 1


def test_a_connected_program_uses_its_own_ray_and_stays_connected(cluster):
    with started("tests.run.user_program", [cluster.address], stdout=subprocess.PIPE) as run:
        found = json.loads(run.communicate(timeout=PATIENCE)[0])
    assert [seen["address"] for seen in found["runs"]] == [cluster.address] * 2
    assert found["is_connected"] and found["is_untouched"]


def test_a_connected_program_cannot_name_another_cluster(monkeypatch):
    monkeypatch.setattr(ray, "is_initialized", lambda: True)
    monkeypatch.setattr(ray, "get_runtime_context", lambda: SimpleNamespace(gcs_address="127.0.0.1:1"))
    with pytest.raises(InputError, match="other than"):
        extract(["A text."], address=f"127.0.0.1:{free_port()}")
