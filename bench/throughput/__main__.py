"""Prosa's speed on one core: python -m bench.throughput DATA --peers PYTHON. Needs Linux."""

import argparse
import os
import tempfile
from pathlib import Path

from bench.releases import add_release_option
from prosa.run.cores import thread_limits

SECTIONS = ("headline", "release", "avx2", "calls", "stages", "shapes", "formats", "start", "interfaces")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--peers", type=Path, required=True, help="the Python of the peers' environment")
    parser.add_argument("--elfen", type=Path, help="a Python with elfen, whose PyTorch would slow the others")
    add_release_option(parser)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--words", type=int, default=10_000_000, help="for the headline; others use a part")
    parser.add_argument("--essays", type=int, default=100_000, help="the largest input of each interface")
    arguments = parser.parse_args()
    # Both reach every child process, and must be set before the libraries load.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.update(thread_limits(1))
    from bench.throughput import against_peers, corners, stages, variants
    from bench.throughput.workbench import Workbench

    sections = vars(against_peers) | vars(corners) | vars(stages) | vars(variants)
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(
            arguments.data,
            Path(folder),
            arguments.peers,
            arguments.elfen,
            arguments.words,
            arguments.essays,
            arguments.release,
        )
        for section in arguments.only:
            sections[section](bench)


if __name__ == "__main__":
    main()
