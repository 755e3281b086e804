import os
import shutil
import socket
import subprocess
import sys
import textwrap

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import prosa
from prosa.encoding import Encoder

QUICK = {"lang": "en", "folds": 2, "workers": 1}


@pytest.fixture(scope="module")
def saved(essays, tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.prosa"
    prosa.train(essays[:40], "score", encoder=tiny, features="encoder", output=path, **QUICK)
    return path


def run(code, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_each_text_is_encoded_once_whatever_the_folds_labels_and_learners(essays, tiny, monkeypatch):
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, text, source: seen.append(text) or encode(self, text, source)
    )
    labels = ["score", "second_score"]
    results = prosa.compare(essays, labels, encoder=tiny, learner="auto,tree", **QUICK).results
    assert len(seen) == len(set(seen)) == len(essays)
    assert {each["features"] for each in results} >= {
        "linguistic,ngrams,vectors,encoder",
        "unigrams,linguistic,encoder",
    }


def test_it_learns_what_only_the_encoder_sees(essays, tiny):
    words = np.random.default_rng(0).permuted(
        np.tile(["school", "time", "people", "students"], (80, 5)), axis=1
    )
    words[::2, :6] = "sleep"
    frame = pl.DataFrame({"text": [" ".join(row) for row in words], "kind": ["tired", "awake"] * 40})
    model = prosa.train(frame, "kind", encoder=tiny, features="encoder", group="text", **QUICK)
    assert model.estimates[0]["accuracy"] > 0.95


def test_a_score_depends_on_neither_the_batch_nor_the_layout(saved, essays):
    model, texts = prosa.load(saved), essays["text"][40:].to_list()
    together = model.score([*texts, "", None], workers=2)
    assert together["flags"][-2:].to_list() == ["empty", "empty"]
    alone = [model.score([text])["raw_score"].item() for text in texts]
    assert together["raw_score"][:-2].to_list() == alone
    wrapped = ["\n\n".join(textwrap.fill(line, 60) for line in text.split("\n") if line) for text in texts]
    assert model.score(wrapped)["raw_score"].to_list() == alone


def test_evaluate_explain_units_and_datasets(saved, essays, tmp_path):
    assert prosa.evaluate(saved, essays[40:]).results[0]["rows"] == 20
    explanation = prosa.explain(saved, essays[40:42])
    assert "wording, as the encoder reads it" in [group["name"] for group in explanation.drivers[0]["groups"]]
    assert any("encoder" in part["what"] for part in explanation.contents)
    assert prosa.score(saved, ["One is here. Two is there."], unit="sentence")["raw_score"].null_count() == 0
    essays[40:].write_csv(tmp_path / "in.csv")
    prosa.score(saved, tmp_path / "in.csv", output=f"{tmp_path}/out/")
    rows = pl.read_parquet(tmp_path / "out" / "*.parquet").sort("row")
    assert rows["raw_score"].to_list() == prosa.score(saved, essays[40:])["raw_score"].to_list()


def test_a_source_may_be_a_column_in_training_and_a_file_in_scoring(essays, tiny, tmp_path):
    (tmp_path / "source.txt").write_text(source := essays["text"][0])
    frame = essays[1:].with_columns(passage=pl.lit(source))
    model = prosa.train(frame, "score", encoder=tiny, source_column="passage", **QUICK)
    assert "encoder:recall" in model.trained.dense_names
    assert_frame_equal(model.score(essays[1:4], source=tmp_path / "source.txt"), model.score(frame[:3]))


def test_a_source_in_html_is_read_as_its_text(essays, tiny, monkeypatch):
    seen, encode = set(), Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, text, source: seen.add(source) or encode(self, text, source)
    )
    frame = essays.with_columns(passage=pl.lit("<p>Schools&nbsp;open.</p><p>Students sleep.</p>"))
    prosa.train(frame, "score", encoder=tiny, source_column="passage", learner="ridge", **QUICK)
    assert seen == {"Schools open.\nStudents sleep."}


def test_an_encoder_that_has_moved_is_named_again(make_encoder, essays, tmp_path):
    make_encoder(tmp_path / "old", seed=2)
    model = prosa.train(
        essays, "score", encoder=tmp_path / "old", output=tmp_path / "m", learner="ridge", **QUICK
    )
    expected = model.score(essays[:3])
    shutil.move(tmp_path / "old", tmp_path / "new")
    with pytest.raises(prosa.InputError, match="give --encoder FOLDER"):
        prosa.score(tmp_path / "m", essays[:3])
    assert_frame_equal(prosa.score(tmp_path / "m", essays[:3], encoder=tmp_path / "new"), expected)
    with pytest.raises(prosa.InputError, match="without an encoder"):
        prosa.score("difficulty-en", essays[:3], encoder=tmp_path / "new")


def test_ray_workers_need_no_files(make_encoder, essays, tmp_path):
    make_encoder(tmp_path / "model", seed=3)
    model = prosa.train(essays, "score", encoder=tmp_path / "model", learner="ridge", **QUICK)
    expected = model.score(essays)
    shutil.rmtree(tmp_path / "model")
    assert_frame_equal(model.score(essays, executor="ray", workers=1), expected)


def test_a_language_without_a_pack_or_a_tagger(essays, tiny):
    model = prosa.train(essays, "score", encoder=tiny, annotator="spacy:blank:de", folds=2, workers=1)
    assert model.estimates[0]["r"] > 0.5
    assert model.score(["Die Schule sollte später beginnen."])["raw_score"].null_count() == 0


def test_nothing_is_imported_without_the_option_and_no_pytorch_with_it(saved):
    done = run(f"""
        import os, sys, prosa
        os.environ.pop("ORT_DISABLE_TELEMETRY", None)
        prosa.train("data/samples/essays.csv", "score", learner="ridge", folds=2).score(["A text."])
        assert not {{"onnx", "onnxruntime", "tokenizers", "huggingface_hub"}} & sys.modules.keys()
        prosa.score({str(saved)!r}, ["A text."])
        assert "torch" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    """)  # fmt: skip
    assert done.returncode == 0, done.stderr


TRAIN = (
    "from prosa.cli import run; "
    "sys.exit(run('train data/samples/essays.csv --label score --lang en --encoder auto -o {}'.split()))"
)


def test_without_the_extra_one_line_gives_the_remedy(tmp_path):
    done = run("import sys; sys.modules['onnxruntime'] = None; " + TRAIN.format(tmp_path / "m"))
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "[encoder]" in done.stderr


def test_without_a_network_one_line_gives_the_remedy(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        done = run(
            "import sys; " + TRAIN.format(tmp_path / "m"), **hub, NO_PROXY="127.0.0.1", no_proxy="127.0.0.1"
        )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "cannot be downloaded" in done.stderr.splitlines()[-1] and "--encoder FOLDER" in done.stderr
