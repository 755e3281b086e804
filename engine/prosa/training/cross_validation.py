"""Cross-validation of candidates, with one parallel job for each training set."""

import contextlib
import functools
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from prosa import progress
from prosa.features import Features
from prosa.heap import release_memory
from prosa.labels.scale import Prediction
from prosa.model.trained import Head
from prosa.training.candidates import Candidate
from prosa.training.examples import Examples, Mapper
from prosa.training.fitting import Fitted, fit_candidates
from prosa.training.memory import fits_at_once
from prosa.training.targets import UNUSED, Target
from prosa_kernels.jit import Array

#: Warning filters and thread limits belong to the whole process.
_PROCESS_SETTINGS = threading.RLock()


@dataclass(eq=False)
class Outcome:
    """One candidate on one target."""

    target: Target
    candidate: Candidate
    #: For each repeat, the predictor's outputs for each of the target's rows, from the fold that held it out.
    outputs: dict[int, Array] = field(default_factory=dict)
    selections: list[list[str]] = field(default_factory=list)
    hierarchies: list[str] = field(default_factory=list)
    #: Fitted on all training rows, if asked for.
    head: Head | None = None
    selected: list[str] | None = None
    hierarchy: str | None = None

    @property
    def predictions(self) -> list[Prediction]:
        """For each repeat, of the target's `tested` rows."""
        return [self.target.scale.predict(outputs[self.target.tested]) for outputs in self.outputs.values()]


@dataclass(frozen=True, eq=False)
class Training:
    """What a model was made from. It stays in memory: no file holds it."""

    examples: Examples
    #: One for each target and candidate.
    outcomes: list[Outcome]


class _Job(NamedTuple):
    """One training set, and the candidates that share a matrix of it."""

    target: int
    candidates: list[Candidate]
    repeat: int
    fold: int | None  # None holds nothing out.
    keep_head: bool


def _run(features: Features, targets: list[Target], job: _Job) -> list[Fitted]:
    target = targets[job.target]
    folds = target.folds[job.repeat]
    held = folds == job.fold if job.fold is not None else np.zeros(len(folds), bool)
    members = np.flatnonzero(~held & (folds != UNUSED))
    fits = fit_candidates(features, target, job.candidates, members, np.flatnonzero(held))
    return [fitted if job.keep_head else fitted._replace(head=None) for fitted in fits]


def _run_all(
    examples: Examples, targets: list[Target], candidates: list[Candidate], jobs: list[_Job], mapper: Mapper
) -> Iterator[list[Fitted]]:
    """Each running job has its own matrix, so a large corpus runs only a few at once."""
    text_bytes, words = examples.frame["text"].estimated_size(), int(examples.words.sum())
    at_once = fits_at_once(examples.features, int(text_bytes), words, candidates)
    run = functools.partial(_run, examples.features, targets)
    for first in range(0, len(jobs), at_once):
        release_memory()
        yield from mapper(run, jobs[first : first + at_once])


def _jobs(targets: list[Target], candidates: list[Candidate], final: bool) -> Iterator[_Job]:
    by_matrix: dict[Candidate, list[Candidate]] = {}
    for candidate in candidates:
        by_matrix.setdefault(replace(candidate, learner="", hierarchy=None), []).append(candidate)
    for number, target in enumerate(targets):
        # With a given split the model that was tested is the one to keep.
        is_split = target.splits is not None
        for sharing in by_matrix.values():
            if final and not is_split:
                yield _Job(number, sharing, repeat=0, fold=None, keep_head=True)
            for repeat, folds in enumerate(target.folds):
                for fold in range(folds.max() + 1):
                    yield _Job(number, sharing, repeat, fold, keep_head=final and is_split)


@contextlib.contextmanager
def quiet_single_threads() -> Iterator[None]:
    """Jobs are the parallelism, and a fixed number of iterations is by design: no convergence warnings."""
    with _PROCESS_SETTINGS, threadpool_limits(1), warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore")
        yield


def cross_validate(
    examples: Examples,
    targets: list[Target],
    candidates: list[Candidate],
    mapper: Mapper = map,
    final: bool = False,
) -> Training:
    """Test every candidate on the folds of every target. With `final`, also fit each to all training rows."""
    features = examples.features
    for target in targets:
        for candidate in candidates:
            candidate.check(target, features)
    outcomes = {
        (number, candidate): Outcome(target, candidate)
        for number, target in enumerate(targets)
        for candidate in candidates
    }
    jobs = list(_jobs(targets, candidates, final))
    fits = sum(len(job.candidates) for job in jobs)
    with quiet_single_threads(), progress.task("Fitting", fits, "models") as advance:
        for job, results in zip(jobs, _run_all(examples, targets, candidates, jobs, mapper), strict=True):
            for candidate, result in zip(job.candidates, results, strict=True):
                _record(outcomes[job.target, candidate], job, result)
            advance(len(results))
    return Training(examples, list(outcomes.values()))


def _record(outcome: Outcome, job: _Job, result: Fitted) -> None:
    if result.head is not None:
        outcome.head, outcome.selected, outcome.hierarchy = result.head, result.selected, result.hierarchy
    if result.outputs is None:
        return
    folds = outcome.target.folds[job.repeat]
    # A numeric predictor has one output or two, and its folds need not agree: one serves as both.
    width = len(outcome.target.scale.classes) or 2
    outcome.outputs.setdefault(job.repeat, np.zeros((len(folds), width)))[folds == job.fold] = result.outputs
    if result.selected is not None:
        outcome.selections.append(result.selected)
    if result.hierarchy is not None:
        outcome.hierarchies.append(result.hierarchy)
