"""The default scorer and the baseline on the same folds: `python -m bench.accuracy DATA`.

Figures are of the rows that played no part in choosing the default configuration.
"""

import argparse
import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import prosa
from bench.accuracy import baseline
from bench.accuracy.contrast import contrast
from bench.accuracy.corpora import TASKS, Task
from bench.tables import print_table
from prosa.labels.scale import Prediction
from prosa.training.cross_validation import Outcome
from prosa.training.targets import UNUSED


def baseline_predictions(
    task: Task, texts: list[str], outcomes: list[Outcome], cache: Path | None
) -> Iterator[Prediction]:
    fitted = None
    for outcome in outcomes:
        target, folds = outcome.target, outcome.target.folds[0]
        scale = target.scale
        targets = (
            np.eye(len(scale.classes))[target.values.astype(int)] if scale.classes else target.values[:, None]
        )
        inputs = (target.rows, targets, folds, target.groups)
        key = hashlib.sha256(b"".join(map(np.ndarray.tobytes, inputs)) + Path(baseline.__file__).read_bytes())
        saved = cache and cache / f"{task.corpus}-{key.hexdigest()[:16]}.npy"
        if saved and saved.exists():
            outputs = np.load(saved)
        else:
            fitted, outputs = (
                fitted or baseline.Baseline(texts, task.options["lang"]),
                np.zeros(targets.shape),
            )
            for fold in range(folds.max() + 1):
                held, train = folds == fold, (folds != fold) & (folds != UNUSED)
                outputs[held] = fitted.predict(
                    target.rows[train], targets[train], target.groups[train], target.rows[held]
                )
            if saved:
                np.save(saved, outputs)
        yield scale.predict(outputs[outcome.target.tested])


def measure(name: str, arguments: argparse.Namespace) -> Iterator[list[str]]:
    task = TASKS[name]
    frame = task.read(arguments.data)
    if arguments.rows:
        frame = frame.sample(min(arguments.rows, len(frame)), seed=0)
    model = prosa.train(frame, task.labels[: arguments.labels], workers=arguments.workers, **task.options)
    outcomes = model.training.outcomes
    theirs = list(baseline_predictions(task, frame["text"].to_list(), outcomes, arguments.cache))
    yield from contrast(name, task, frame, outcomes, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--rows", type=int, help="use a sample of each corpus")
    parser.add_argument("--labels", type=int, help="use only so many of each corpus's labels")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the baseline's predictions")
    arguments = parser.parse_args()
    if arguments.cache:
        arguments.cache.mkdir(parents=True, exist_ok=True)
    header = ["Corpus", "Rows", "Figure", "Baseline", "Prosa", "Difference, 95% interval"]
    print_table("Accuracy", header, [row for name in arguments.only for row in measure(name, arguments)])


if __name__ == "__main__":
    main()
