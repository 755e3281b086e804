"""A user's program that has imported Ray before Prosa. It prints what it finds as JSON, and nothing else."""

import json
import os
import signal
import sys

import ray

from prosa.errors import ProsaError
from prosa.options.groups import RunOptions
from prosa.run.executors import open_mapper
from tests.run import faults


def look_around(_):
    context = ray.get_runtime_context()
    return {
        "address": context.gcs_address,
        "token": os.environ.get("RAY_AUTH_TOKEN"),
        "working_dir": context.runtime_env.get("working_dir"),
    }


def main(address=None):
    """With an address, the program connects to that Ray itself."""
    if address:
        ray.init(address, logging_level="error")
    before = dict(os.environ), signal.getsignal(signal.SIGTERM)
    found = {"runs": []}
    for _ in range(2):
        with open_mapper(RunOptions(executor="ray", workers=1)) as mapper:
            found["runs"] += mapper(look_around, [0])
            if not address and "death" not in found:
                try:
                    list(mapper(faults.die, [0]))
                except ProsaError as error:
                    found["death"] = str(error)
    found["is_untouched"] = before == (dict(os.environ), signal.getsignal(signal.SIGTERM))
    found["is_connected"] = ray.is_initialized()
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
