import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import prosa
from prosa.corpus import buckets, replacing
from prosa.errors import InputError
from tests.run.corpora import ROOT, essays, extract
from tests.run.processes import PATIENCE

URLS = [
    *("abfss://a@b/x", "file:///x", "S3://bucket/x", "s3:///x", "hdfs+x://u:secret@h/x"),
    *("s3://id:secret@bucket/x", "s3://id:a/secret@bucket/x", "s3://bucket/x?X-Amz-Signature=secret"),
    *("gs://secret@bucket/x", "gs://bucket/x?access_token=secret", "s3://bucket/x?endpoint_override=secret"),
    *("az://box/x?sv=1&sig=secret", "az://box?sig=secret", "abfs://box:secret@school.dfs.example/x"),
]


@pytest.mark.parametrize("url", [*URLS, Path("gs://bucket/x"), Path("s3://bucket/x")], ids=str)
def test_a_url_is_never_taken_for_a_path(tmp_path, monkeypatch, url):
    monkeypatch.setattr(buckets, "_bucket", lambda *_: pytest.fail("the URL was used"))
    monkeypatch.chdir(tmp_path)
    essays(2).write_csv("in.csv")
    calls = [
        lambda: extract("in.csv", output=f"{url}/"),
        lambda: extract("in.csv", output=url),
        lambda: extract("in.csv", output=f"{url}.csv"),
        lambda: extract("in.csv", report=f"{url}.html"),
        lambda: extract("in.csv", labels=f"{url}.csv"),
        lambda: extract("in.csv", source=f"{url}.txt"),
        lambda: extract("in.csv", lexicon=f"{url}.csv"),
        lambda: extract(url),
        lambda: prosa.load(f"{url}.prosa"),
        lambda: prosa.annotate("in.csv", lang="en", output=f"{url}.conllu"),
        lambda: prosa.load("difficulty-en").save(f"{url}.prosa"),
    ]
    for call in calls:
        with pytest.raises(InputError, match="cannot be used as given") as refusal:
            call()
        assert "secret" not in str(refusal.value)
    assert os.listdir() == ["in.csv"]


def test_the_next_run_removes_a_killed_runs_draft_but_not_a_living_ones(tmp_path):
    path = tmp_path / "scores.csv"
    kill = f"import os, prosa.corpus\nwith prosa.corpus.replacing({str(path)!r}): os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", kill], check=False).returncode == -signal.SIGKILL
    assert len(os.listdir(tmp_path)) == 1
    (theirs := tmp_path / ".scores.csv.mine.tmp").touch()
    with replacing(path) as living:
        extract(["A text."], output=path)
        living.write(b"last")
    assert set(tmp_path.iterdir()) == {path, theirs} and path.read_text() == "last"


FORKING = """
import multiprocessing, sys, prosa, prosa.sklearn
TABLE = sys.argv[1]
QUICK = {"label": "score", "features": "linguistic", "folds": 2}
CALLS = [
    lambda: prosa.extract(["Dogs bark."], lang="en", indices="words"),
    lambda: prosa.score("difficulty-en", TABLE),
    lambda: prosa.annotate(["Dogs bark."], lang="en"),
    lambda: prosa.train(TABLE, **QUICK),
    lambda: prosa.compare(TABLE, **QUICK),
    lambda: prosa.describe(TABLE, label="score"),
    lambda: prosa.evaluate("difficulty-en", TABLE),
    lambda: prosa.explain("difficulty-en", TABLE),
    lambda: prosa.count_ngrams(["Dogs bark."], lang="en"),
    lambda: prosa.sklearn.Indices(lang="en").fit_transform(["Dogs bark."]),
    prosa.indices,
    prosa.models,
]

def call(number):
    try:
        CALLS[number]()
    except prosa.ProsaError as error:
        return "refused" if '"spawn"' in str(error) else str(error)
    return "done"

def in_forks(count):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(*pool.map_async(call, range(count)).get(120))

in_forks(1)
call(0)
in_forks(len(CALLS))
"""


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_every_call_in_a_forked_process_works_or_names_spawn():
    command = [sys.executable, "-c", FORKING, ROOT / "data/samples/essays.csv"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True)
    unused, used = done.stdout.splitlines()
    assert unused == "done" and used.split() == ["refused"] * 10 + ["done"] * 2
