"""`python -m bench.scale.serial DATA`: the shares of a thread run that more cores cannot speed up.

Both are shares of the run's CPU time on two workers, without start-up, so other load on the machine matters
little. A share of 2% caps a run at 50 cores. It needs Linux.

- *Holding the GIL.* At each tick of the CPU clock, the system signals the thread that is running. A compiled
  handler, which needs no GIL, notes whether that thread has it.
- *Serial.* This is the CPU time of the thread that hands out batches and takes results, and of those on which
  Polars writes to a file.
"""

import argparse
import contextlib
import ctypes
import functools
import logging
import math
import os
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numba

import prosa
from bench.scale.essays import derive, write_corpus
from bench.tables import print_table

_WORDS = 400


@contextlib.contextmanager
def sampling_gil() -> Iterator[bytearray]:
    """When the block ends, it has a byte for each sample, which is 1 if the running thread held the GIL."""
    libc, samples, bits = ctypes.CDLL(None), bytearray(), ctypes.create_string_buffer(b"\0\1")
    holds_gil = ctypes.CFUNCTYPE(ctypes.c_int)(("PyGILState_Check", ctypes.pythonapi))
    write = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_int, ctypes.c_long, ctypes.c_long)(("write", libc))
    with tempfile.TemporaryFile("a+b") as log:
        descriptor, address = log.fileno(), ctypes.addressof(bits)

        @numba.cfunc("void(intc)")
        def note(_: int) -> None:
            write(descriptor, address + holds_gil(), 1)

        libc.signal(signal.SIGPROF, ctypes.c_void_p(note.address))
        signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
        try:
            yield samples
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, signal.SIG_IGN)
        log.seek(0)
        samples += log.read()


def _serial_seconds() -> float:
    seconds = time.thread_time()
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):
            if (thread / "comm").read_text().startswith("tokio"):
                seconds += int((thread / "schedstat").read_text().split()[0]) / 1e9
    return seconds


def measure(run: Callable[[], object], words: int) -> list[str]:
    with sampling_gil() as samples:
        total, serial = time.process_time(), _serial_seconds()
        run()
        total, serial = time.process_time() - total, _serial_seconds() - serial
    held = sum(samples) / len(samples)
    error = math.sqrt(held * (1 - held) / len(samples))
    return [f"{total / words * 1e9:.0f}", f"{held:.1%} ± {error:.1%}", f"{serial / total:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the research data folder")
    parser.add_argument("--essays", type=int, default=100_000)
    parser.add_argument("--model", type=Path, help="by default, one is trained on ELLIPSE")
    parser.add_argument("--format", default="parquet", choices=["parquet", "csv"], help="of both files")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    model = options.model or prosa.train(options.data / "corpora/ellipse.parquet", label="cohesion")
    commands = {
        "extract": functools.partial(prosa.extract, lang="en"),
        "score": functools.partial(prosa.score, prosa.load(model)),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        warm, corpus = (
            write_corpus(Path(folder, f"{count}.{options.format}"), derive(options.data, count, _WORDS))
            for count in (2000, options.essays)
        )
        for name, command in commands.items():
            for kind, ending in {"a file": f".{options.format}", "a dataset": os.sep}.items():
                run = functools.partial(command, executor="threads", workers=2)
                run(warm, output=f"{folder}/warm-{name}{ending}")
                whole = functools.partial(run, corpus, output=f"{folder}/{name}{ending}")
                rows.append([f"`{name}` to {kind}", *measure(whole, options.essays * _WORDS)])
    print_table(
        f"{options.essays:,} essays of {_WORDS} words, as {options.format}, on two threads",
        ["Work", "CPU ns a word", "Holding the GIL (± standard error)", "Serial"],
        rows,
    )


if __name__ == "__main__":
    main()
