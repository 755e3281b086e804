"""A program that connects to Ray for its parent, and answers requests to a `Driver` until its input closes.

Ray reads settings as it is imported, keeps one token for a process, takes over SIGTERM and prints on standard
output. In a process of its own, none of that can meet the user's program. The arguments are `join ADDRESS` or
`private WORKERS FOLDER`.
"""

import contextlib
import logging
import os
import pickle
import signal
import sys
import threading
from typing import Any, BinaryIO

from prosa.errors import ProsaError


def main(mode: str, *arguments: str) -> None:
    if os.name == "posix":
        # Schedulers signal every process of a job, but Ray has to last while the parent tidies up. Ray's
        # processes inherit this mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
    # The pipes move to descriptors that Ray neither prints on nor passes to its processes.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)

    import ray

    from prosa.run.ray.private import private_ray

    with (
        private_ray(int(arguments[0]), arguments[1])
        if mode == "private"
        else ray.init(arguments[0], log_to_driver=False, logging_level=logging.ERROR)
    ):
        _serve(requests, answers)


def _serve(requests: BinaryIO, answers: BinaryIO) -> None:
    from prosa.run.ray.driver import Driver

    driver, writing = Driver(), threading.Lock()

    def answer(number: int, method: str, arguments: tuple[Any, ...]) -> None:
        value = failure = None
        try:
            value = getattr(driver, method)(*arguments)
        except Exception as error:
            # To unpickle one of Ray's errors, the parent would have to import Ray.
            failure = error if isinstance(error, ProsaError) else ProsaError(f"Ray failed: {error}")
        with writing, contextlib.suppress(OSError):
            pickle.dump((number, value, failure), answers)
            answers.flush()

    with contextlib.suppress(EOFError, pickle.UnpicklingError):  # The parent can end within a request.
        while True:
            threading.Thread(target=answer, args=pickle.load(requests), daemon=True).start()


if __name__ == "__main__":
    status = 0
    try:
        main(*sys.argv[1:])
    except Exception as error:
        # The parent quotes the last line. Some releases meet a wrong token with an error that has no text.
        cause = str(error) or f"{error!r}: check that RAY_AUTH_MODE and RAY_AUTH_TOKEN are the cluster's"
        print(*cause.split(), file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # Ray's exit handler would wait for processes that are gone.
