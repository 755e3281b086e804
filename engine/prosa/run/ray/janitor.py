"""A program that clears up after a private Ray once its driver has ended, even by SIGKILL.

Ray's servers die with the driver, but its agents would linger for a minute and its folder for good. The
argument is that folder. Standard input lists Ray's processes, and closes when the driver ends.
"""

import contextlib
import shutil
import signal
import sys

import psutil


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    processes = []
    for line in sys.stdin:
        with contextlib.suppress(psutil.Error):
            processes.append(psutil.Process(int(line)))
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()  # psutil makes sure that the id has not passed to another process.
    shutil.rmtree(sys.argv[1], ignore_errors=True)


if __name__ == "__main__":
    main()
