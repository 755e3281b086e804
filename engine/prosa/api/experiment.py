"""The options that `train` and `compare` share, turned into candidates and run."""

import itertools
import os
from dataclasses import dataclass, replace
from typing import Any

from prosa.api.settings import Location, Names, split_names
from prosa.api.study import Study, listed
from prosa.corpus import TABLE_SUFFIXES, Corpus, check_output, write_table
from prosa.errors import InputError
from prosa.features.features import parse_blocks
from prosa.labels.cells import among
from prosa.learners import LEARNERS, learner_name
from prosa.learners.folds import Validation, plan_split
from prosa.learners.selection import parse_selection
from prosa.learners.trees import load_lightgbm
from prosa.options.groups import RunOptions
from prosa.report.page import check_report
from prosa.run.executors import open_mapper
from prosa.training.assemble import Training
from prosa.training.candidates import Candidate
from prosa.training.cross_validation import cross_validate
from prosa.training.estimates import prediction_frame
from prosa.training.examples import read_split
from prosa.training.presets import find_preset

_COMPARED = ("auto", "ridge", "svm-rbf", "forest", "boosting")
_TRAIN_FOLDS, _COMPARE_FOLDS = 5, 10


@dataclass(frozen=True, kw_only=True)
class Experiment(Study):
    """The keywords of `train` and `compare`, besides those of `Study`."""

    features: Names = None
    learner: Names = None
    select: Names = None
    hierarchy: Names = None
    preset: str | None = None
    balance: bool = False
    min_count: int = 10
    folds: int | str | None = None
    repeats: int = 1
    split: str | None = None
    seed: int = 0
    predictions: Location | None = None
    report: Location | None = None

    def __post_init__(self) -> None:
        if self.split and (self.folds is not None or self.repeats != 1):
            raise InputError("--split replaces the folds: drop --folds and --repeats, or drop --split")
        if self.min_count < 1:
            raise InputError(f"--min-count must be 1 or more, not {self.min_count}")

    def _blocks(self, written: str, learner: str, sets: list[str]) -> tuple[str, ...]:
        has_source = bool(self.source or self.source_column)
        usual = "linguistic,ngrams,vectors" if learner == "auto" else "unigrams,linguistic"
        written = written or usual + ",elaborative" * has_source
        # --extra columns are in every set, unless some set names them.
        if self.extra and not any("extra" in parse_blocks(other) for other in sets):
            written += ",extra"
        blocks = parse_blocks(written)
        if "elaborative" in blocks and not has_source:
            raise InputError(
                "elaborative features need the passage that was read: give --source or --source-column"
            )
        if "extra" in blocks and not self.extra:
            raise InputError("--features extra needs columns: name them with --extra COL")
        return blocks

    def _candidates(self, grid: bool) -> list[Candidate]:
        preset, most = find_preset(self.preset), None if grid else 1
        learners = split_names(self.learner) or (preset.learners or _COMPARED)[:most]
        sets = listed(self.features) if grid else listed(",".join(listed(self.features)) or None)
        sets = sets or list(preset.features)[:most]
        selections = listed(self.select) or list(preset.selections or ["none"])[:most]
        trees: list[str | None] = [*listed(self.hierarchy)]
        trees = [None, *(trees or preset.hierarchies)] if grid else trees or [None]
        for selection in selections:
            parse_selection(selection)
        candidates = [
            Candidate(
                learner,
                self._blocks(written, learner, sets),
                selection,
                tree,
                self.balance,
                self.min_count,
                self.seed,
            )
            for learner, written, selection, tree in itertools.product(
                map(learner_name, learners), sets or [""], selections, trees
            )
            if not (grid and learner == "majority")
        ]
        if grid:
            candidates.append(Candidate("majority", (), seed=self.seed))
        elif len(candidates) > 1:
            raise InputError(
                "train takes one --learner, --select and --hierarchy: use compare to try several"
            )
        return list(dict.fromkeys(candidates))

    def run(
        self,
        inputs: Any,
        grid: bool,
        outputs: tuple[Location | None, ...] = (),
        columns: Names = None,
        keys: Names = None,
    ) -> tuple[Training, Corpus]:
        """Cross-validate the whole `grid` of candidates; or one, and then fit it on all rows.

        `columns` are read too, and `keys` as names.
        """
        candidates = self._candidates(grid)
        if any(LEARNERS[candidate.learner].boosts for candidate in candidates):
            load_lightgbm()  # Before any text is read, and so that the limit on threads reaches it.
        validation = Validation(self.folds, _COMPARE_FOLDS if grid else _TRAIN_FOLDS, self.repeats, self.seed)
        corpus = self.open(inputs, [*listed(self.split), *listed(columns)], listed(keys))
        protected = [*corpus.inputs, *self.other_inputs()]
        _check_outputs(outputs, self.predictions, protected)
        if self.report is not None:
            check_report(self.report, protected, outputs)
        blocks = {block for candidate in candidates for block in candidate.preparation.blocks}
        indices = split_names(self.indices) or find_preset(self.preset).indices
        with open_mapper(
            RunOptions(workers=self.workers, executor=self.executor, address=self.address)
        ) as mapper:
            examples, targets, place = self.measure(corpus, blocks, indices, mapper)
            if self.split:
                parts = read_split(examples.frame[self.split], place)
                plans = [
                    replace(
                        t, folds=plan_split(t.title, parts[t.rows] != "train", t.groups), splits=parts[t.rows]
                    )
                    for t in targets
                ]
            else:
                plans = [
                    replace(
                        t,
                        folds=validation.plan(
                            t.title, t.values, t.scale.classes, t.groups, among(place, t.rows)
                        ),
                    )
                    for t in targets
                ]
            outcomes = cross_validate(examples.features, plans, candidates, mapper, final=not grid)
        if self.predictions:
            write_table(prediction_frame(examples, outcomes, corpus.keep), self.predictions, protected)
        return Training(examples, outcomes), corpus


def _check_outputs(others: tuple[Location | None, ...], table: Location | None, inputs: list[str]) -> None:
    """Before the work, so that none of it is lost to a wrong name."""
    outputs = [output for output in (*others, table) if output is not None]
    for output in outputs:
        check_output(output, inputs)
    if len({os.path.realpath(output) for output in outputs}) < len(outputs):
        raise InputError("two of the outputs are the same file: give each its own name")
    if table is not None and not os.fspath(table).lower().endswith(TABLE_SUFFIXES):
        raise InputError(f"--predictions {os.fspath(table)} must end in {', '.join(TABLE_SUFFIXES)}")
