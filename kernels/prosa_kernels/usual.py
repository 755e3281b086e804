"""The kernels that most runs need, listed so that idle processes can compile them before they are called.

A kernel's types are otherwise known only at its first call. The list is a guess: an entry that is out of date
wastes a moment, and its code is stored under a name that no run asks for.
"""

import functools
import importlib
import json
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types

#: Written by `python -m recipes.usual_kernels`: a line for each kernel and signature, the slowest first.
LIST = Path(__file__).with_name("usual.tsv")


def _describe(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return {f"{kind.instance_class.__module__}:{kind.instance_class.__name__}": _describe(tuple(kind))}
    if isinstance(kind, tuple | types.BaseTuple):
        return [_describe(each) for each in kind]
    if isinstance(kind, types.Array):
        return f"{kind.dtype} {kind.ndim} {kind.layout} {'w' if kind.mutable else 'r'}"
    return None if kind == types.none else str(kind)


def _imported(name: str) -> Any:
    """A member of a module that is imported already. To import here could wait for ever on another thread."""
    module, _, member = name.partition(":")
    return getattr(sys.modules[module], member)


def _rebuild(described: Any) -> Any:
    if isinstance(described, dict):
        ((name, fields),) = described.items()
        return types.BaseTuple.from_types(list(map(_rebuild, fields)), _imported(name))
    if isinstance(described, list):
        return types.BaseTuple.from_types(list(map(_rebuild, described)))
    if described is None:
        return types.none
    dtype, *array = described.split()
    number = numba.from_dtype(np.dtype(dtype))
    return types.Array(number, int(array[0]), array[1], readonly=array[2] == "r") if array else number


def entry(kernel: Any, signature: tuple[Any, ...]) -> str:
    """The line of the list for one version of a kernel."""
    described = json.dumps(_describe(signature), separators=(",", ":"))
    return f"{kernel.py_func.__module__}:{kernel.py_func.__name__}\t{described}"


@functools.cache
def entries() -> list[str]:
    return LIST.read_text("utf-8").splitlines()


def compile_unclaimed(lines: Iterator[str]) -> bool:
    """Go on through `lines` until one kernel has been compiled and stored. Return whether one was."""
    for line in lines:
        name, _, described = line.partition("\t")
        try:
            if _imported(name).compile_ahead(tuple(map(_rebuild, json.loads(described)))):
                return True
        except Exception:  # If a run needs this kernel, it will meet the error itself.
            continue
    return False


def assist() -> None:
    """Compile what no other process has taken up. The end of standard input is the order to stop."""

    def stop_when_told() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=stop_when_told, daemon=True).start()
    for line in entries():
        try:
            importlib.import_module(line.partition(":")[0])
        except ImportError:
            continue
        compile_unclaimed(iter([line]))
    os._exit(0)
