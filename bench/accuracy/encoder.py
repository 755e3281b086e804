"""The default scorer with an encoder and without, on the same folds: `python -m bench.accuracy.encoder DATA`.

Figures are of the rows that played no part in choosing the encoders and their settings.
"""

import argparse
import hashlib
import logging
import shelve
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import prosa
from bench.accuracy.contrast import contrast
from bench.accuracy.corpora import TASKS, Task
from bench.tables import print_table
from prosa.encoding import Encoder

_CORPORA = (
    "ellipse", "clear", "asap", "essay_br_both", "onestopenglish", "summaries+source", "short_answers+source",
)  # fmt: skip
_CURVES = ("ellipse", "clear", "asap")
_SIZES = (100, 200, 400)
_PEER, _PEER_WINDOW, _TIMED_ESSAYS, _PEER_ESSAYS = "FacebookAI/roberta-base", 512, 150, 20
_HEADER = ("Corpus", "Rows", "Figure", "Without", "With", "Difference, 95% interval")


def keep_encodings(file: Path) -> None:
    """Encoding takes most of the time, and the learning curves and later runs read the same texts."""
    kept, lock, encode = shelve.open(str(file)), threading.Lock(), Encoder.encode  # noqa: SIM115

    def remembered(encoder: Encoder, text: str, source: str | None) -> Any:
        key = hashlib.sha256(
            f"{encoder.spec.digest}{encoder.spec.in_integers}{text}{source or ''}".encode()
        ).hexdigest()
        with lock:
            found = kept.get(key)
        if found is None:
            found = encode(encoder, text, source)
            with lock:
                kept[key] = found
        return found

    Encoder.encode = remembered


def _both(name: str, task: Task, frame: pl.DataFrame, arguments: argparse.Namespace) -> Iterator[list[str]]:
    labels, options = task.labels[: arguments.labels], task.options | {"workers": arguments.workers}
    without = prosa.train(frame, labels, **options).training.outcomes
    outcomes = prosa.train(frame, labels, encoder=arguments.encoder, **options).training.outcomes
    for first, second in zip(without, outcomes, strict=True):
        assert np.array_equal(first.target.folds, second.target.folds)
    yield from contrast(name, task, frame, outcomes, [outcome.predictions[0] for outcome in without])


def accuracy(arguments: argparse.Namespace) -> Iterator[list[str]]:
    for name in arguments.corpora or _CORPORA:
        yield from _both(name, TASKS[name], TASKS[name].read(arguments.data), arguments)


def curves(arguments: argparse.Namespace) -> Iterator[list[str]]:
    """Trained on so many development rows, for each prompt of ASAP, and tested on all the other rows."""
    for name in (name for name in _CURVES if name in (arguments.corpora or _CURVES)):
        task = TASKS[name]
        frame = task.read(arguments.data).sample(fraction=1, shuffle=True, seed=0)
        frame = frame.with_columns(
            split=pl.when(task.is_development(frame)).then(pl.lit("train")).otherwise(pl.lit("test"))
        )
        task = task._replace(options=task.options | {"split": "split"})
        place = pl.int_range(pl.len()).over("split", task.options.get("by", "split"))
        for size in _SIZES:
            rows = frame.filter((pl.col("split") == "test") | (place < size))
            yield next(_both(f"{name}, {size} to train on", task, rows, arguments))


def speed(arguments: argparse.Namespace) -> Iterator[list[str]]:
    """`score` on one core, reading and every other feature included, and the bare model in PyTorch."""
    import torch
    import transformers

    essays = TASKS["ellipse"].read(arguments.data)
    model = prosa.train(essays[:60], "grammar", lang="en", encoder=arguments.encoder, folds=2, workers=1)
    texts = essays["text"][60 : 60 + _TIMED_ESSAYS]
    words = prosa.extract(texts, lang="en", indices="words")["words"]
    torch.set_num_threads(1)
    peer, tokenizer = (
        transformers.AutoModel.from_pretrained(_PEER).eval(),
        transformers.AutoTokenizer.from_pretrained(_PEER),
    )

    def run_peer(some: pl.Series) -> None:
        with torch.inference_mode():
            for ids in tokenizer(some.to_list(), verbose=False)["input_ids"]:
                for window in np.array_split(ids, -(-len(ids) // _PEER_WINDOW)):
                    peer(torch.tensor(window)[None])

    rates = []
    for run, count in ((lambda some: model.score(some, workers=1), _TIMED_ESSAYS), (run_peer, _PEER_ESSAYS)):
        run(texts[:2])
        start = time.perf_counter()
        run(texts[:count])
        rates.append(words[:count].sum() / (time.perf_counter() - start))
    yield [f"{rates[0]:,.0f}", f"{rates[1]:,.0f}", f"{rates[0] / rates[1]:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--only", nargs="+", choices=("speed", "accuracy", "curves"))
    parser.add_argument("--corpora", nargs="+", choices=TASKS)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--labels", type=int, help="the most labels of a corpus")
    parser.add_argument("--cache", type=Path, help="a file to keep each text's encoding in")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    logging.getLogger("prosa").setLevel(logging.ERROR)
    only = arguments.only or ("speed", "accuracy", "curves")
    if "speed" in only:
        print_table(
            "Words a second on one core", ("Prosa", "roberta-base in PyTorch", "Ratio"), speed(arguments)
        )
    if arguments.cache:
        keep_encodings(arguments.cache)
    if "accuracy" in only:
        print_table("With an encoder and without", _HEADER, accuracy(arguments))
    if "curves" in only:
        print_table("With few training texts", _HEADER, curves(arguments))


if __name__ == "__main__":
    main()
