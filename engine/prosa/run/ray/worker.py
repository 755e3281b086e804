"""The inside of a Ray actor. It imports no numerical library at its top, as it first limits their threads."""

import logging
import os
import pickle
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

import cloudpickle

import prosa
from prosa.heap import keep_freed_memory
from prosa.run.cores import thread_limits


class Reply(NamedTuple):
    value: Any
    error: Exception | None
    #: The level and text of each message that the call logged, for the driver to show.
    messages: list[tuple[int, str]]


class Worker:
    """Calls a function on items. It keeps the function, and so its pack and model, between calls."""

    def __init__(self, environment: dict[str, str]) -> None:
        from threadpoolctl import threadpool_limits

        os.environ.update(environment | thread_limits(1))
        threadpool_limits(1)  # Ray has loaded some libraries already.
        keep_freed_memory()
        self._function: tuple[Any, Callable[[Any], Any]] | None = None

    def version(self) -> str:
        return prosa.__version__

    def call(self, function: list[Any], item: bytes) -> bytes:
        """The pickled `Reply` to a pickled item. `function` is in a list, where Ray leaves it unfetched."""
        import ray

        log, collected = logging.getLogger("prosa"), BufferingHandler(capacity=1 << 30)
        log.addHandler(collected)
        value = failure = None
        try:
            if self._function is None or self._function[0] != function[0]:
                self._function = function[0], pickle.loads(ray.get(function[0]))
            value = self._function[1](pickle.loads(item))
        except Exception as error:
            failure = error
        finally:
            log.removeHandler(collected)
        records = [record for record in collected.buffer if not hasattr(record, "notice")]
        messages = [(record.levelno, record.getMessage()) for record in records]
        return cloudpickle.dumps(Reply(value, failure, messages))
