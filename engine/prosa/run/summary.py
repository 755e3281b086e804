"""The record of one run."""

import contextlib
import platform
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Protocol

import prosa
from prosa.errors import DriftError, FlaggedError
from prosa.flags import FAILED
from prosa.run.pool import Pool
from prosa.run.work import Tally


class Drift(Protocol):
    """What holds the sums of a `score` run against the model's training texts."""

    def to_dict(self, summary: "Summary") -> dict[str, Any]: ...

    def check(self, summary: "Summary") -> DriftError | None:
        """Warn of any drift, and give the error if it is over --max-drift."""


@dataclass
class Summary:
    """What a run did. `to_dict` is what `--json` prints and what a dataset keeps."""

    command: str
    versions: Mapping[str, Any]
    #: "running", "complete", "failed" or "interrupted".
    status: str = "running"
    error: str | None = None
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    seconds: float = 0.0
    #: None when there was nothing to do.
    executor: str | None = None
    workers: int = 0
    lost_workers: int = 0
    #: The work of this run alone.
    done: Tally = field(default_factory=Tally)
    #: For a dataset: all that it holds, and how many inputs were new, edited, unchanged, archived or pruned.
    dataset: Tally | None = None
    inputs: dict[str, int] | None = None
    #: The rows of `done` that failed where the dataset had a row already. They are not judged as new ones.
    failed_again: int = 0
    #: How the texts and scores of a `score` run differ from the training ones. Its key `alarm` sums it up.
    drift: dict[str, Any] | None = None
    #: What gives `drift`. It holds the model, so it is let go when the run ends.
    judge: Drift | None = field(default=None, repr=False, compare=False)

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Note how long the block takes and how it ends."""
        start = time.perf_counter()
        try:
            yield
            self.status = "complete"
        except Exception as error:
            self.status, self.error = "failed", str(error)
            raise
        except BaseException:
            self.status = "interrupted"
            raise
        finally:
            if self.judge:
                self.drift, self.judge = self.judge.to_dict(self), None
            self.seconds = time.perf_counter() - start

    def note_pool(self, pool: Pool) -> None:
        self.executor, self.workers, self.lost_workers = pool.name, pool.workers, pool.lost_workers

    def check(self, max_flagged: float | None) -> None:
        """Raise if a scheduler should not count the run as a success. The output is kept."""
        drifted = self.judge and self.judge.check(self)
        also = f". Also, {drifted}" if drifted else ""
        # The whole dataset is judged too, or a mere rerun would turn a failure into a success.
        new = replace(self.done, rows=self.done.rows - self.failed_again)
        new.flagged -= self.failed_again
        for tally, rows in ((new, "rows"), (self.dataset, "rows of the dataset")):
            if tally and tally.rows and max_flagged is not None and tally.flagged / tally.rows > max_flagged:
                raise FlaggedError(
                    f"{tally.flagged:,} of {tally.rows:,} {rows} are flagged, "
                    f"over --max-flagged {max_flagged:g}: {describe_flags(tally)}{also}",
                    self,
                )
        whole = self.dataset or self.done
        if whole.rows > 1 and whole.flags.get(FAILED) == whole.rows:
            raise FlaggedError(f"all {whole.rows:,} texts failed: see the warnings{also}", self)
        if drifted:
            raise drifted

    def to_dict(self) -> dict[str, Any]:
        per_second = 1 / self.seconds if self.seconds else 0
        return {
            "command": self.command,
            "status": self.status,
            "error": self.error,
            "started": self.started.isoformat(timespec="seconds"),
            "seconds": round(self.seconds, 3),
            "executor": self.executor,
            "workers": self.workers,
            "lost_workers": self.lost_workers,
            **{key: value for key, value in asdict(self.done).items() if key != "sums"},
            "texts_per_second": round(self.done.texts * per_second, 1),
            "bytes_per_second": round(self.done.bytes * per_second),
            "inputs": self.inputs,
            "dataset": self.dataset
            and {key: vars(self.dataset)[key] for key in ("rows", "flagged", "flags")},
            **({"drift": self.drift} if self.command == "score" else {}),
            "versions": {"prosa": prosa.__version__, "python": platform.python_version(), **self.versions},
        }


def describe_flags(tally: Tally) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(tally.flags.items()))
