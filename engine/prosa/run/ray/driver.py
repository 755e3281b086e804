"""The requests that the pool makes of Ray. Only plain data passes, so they can cross a pipe."""

from concurrent import futures
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError

from prosa.errors import ProsaError
from prosa.run.pool import WorkerLostError
from prosa.run.ray.worker import Worker


class Driver:
    """Runs actors on the Ray that this process is connected to. The caller numbers actors and functions."""

    def __init__(self) -> None:
        self._actor_class: Any = ray.remote(num_cpus=1)(Worker)
        self._actors: dict[int, Any] = {}
        self._functions: dict[int, Any] = {}
        self._closed: futures.Future[None] = futures.Future()

    def count_cpus(self) -> int:
        return int(ray.cluster_resources().get("CPU", 0))

    def share(self, number: int, function: bytes, in_use: list[int]) -> None:
        """Put a pickled function where actors can fetch it, and free those that are no longer in use."""
        self._functions = {kept: self._functions[kept] for kept in in_use} | {number: ray.put(function)}

    def start(self, actor: int, environment: dict[str, str]) -> None:
        self._actors[actor] = self._actor_class.remote(environment)

    def version(self, actor: int) -> str:
        """The release of Prosa in an actor, once that has started."""
        return self._fetch(self._actors[actor].version.remote())

    def call(self, actor: int, function: int, item: bytes) -> bytes:
        return self._fetch(self._actors[actor].call.remote([self._functions[function]], item))

    def stop(self, actor: int) -> None:
        ray.kill(self._actors.pop(actor))

    def close(self) -> None:
        """End every request that is waiting for an actor."""
        self._closed.set_result(None)

    def _fetch(self, reference: Any) -> Any:
        futures.wait([arrival := reference.future(), self._closed], return_when=futures.FIRST_COMPLETED)
        if self._closed.done():
            raise futures.CancelledError
        try:
            return arrival.result()
        except (RayActorError, OutOfMemoryError) as error:
            cause = str(error).strip().splitlines()[-1][:300]
            if "ModuleNotFoundError" in str(error):
                raise ProsaError(f"a Ray node lacks Prosa: install it on all. {cause}") from error
            raise WorkerLostError(cause) from error
