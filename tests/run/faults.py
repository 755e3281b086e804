"""Work that goes wrong on cue. Ray's workers import this module, so it stays light."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from prosa.corpus import InputFile
from prosa.run.work import Measure, Work


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


@dataclass(frozen=True)
class CountBytes:
    """Counts each text's bytes, and obeys the cues in texts. Cues that fire once leave a file in `folder`."""

    folder: Path

    def __call__(self, batch):
        joined = " ".join(batch["text"].drop_nulls())
        if "RAISE" in joined:
            raise ValueError("a fault in a kernel")
        if "DIE ALWAYS" in joined or ("DIE ONCE" in joined and self._first("died")):
            die()
        lengths = batch["text"].str.len_bytes().fill_null(0).cast(pl.Int64)
        return np.arange(len(batch)), pl.DataFrame({"flags": [""] * len(batch), "bytes": lengths})

    def _first(self, name):
        is_first = not (self.folder / name).exists()
        (self.folder / name).touch()
        return is_first


def counting_work(folder):
    return Work(CountBytes(folder), {"flags": pl.String(), "bytes": pl.Int64()}, {"id": pl.String()})


@dataclass(frozen=True)
class Held:
    """Measures as usual, but the first node never finishes its second batch. It leaves cues in `folder`."""

    measure: Measure
    folder: Path

    def __call__(self, batch):
        node = os.environ["TEST_NODE"]
        if node == "first" and (self.folder / node).exists():
            (self.folder / "held").touch()
            signal.pause()
        (self.folder / node).touch()
        return self.measure(batch)


class DeadlyFile(InputFile):
    """A document that crashes its reader."""

    read = die


def describe_worker(item):
    import pyarrow

    time.sleep(0.02)
    threads = pl.thread_pool_size(), pyarrow.cpu_count()
    return item, os.environ.get("TEST_NODE"), threads
