"""A pytest plugin that fails the run unless every kernel ran with bounds checking.

NUMBA_BOUNDSCHECK=1 python -m pytest -p tests.every_kernel PATHS
"""

import importlib
import os
import pkgutil

import pytest

import prosa_kernels
from prosa_kernels.jit import Kernel

_called = set()


def kernels():
    """Each kernel by name, and whether this process has called it."""
    for module in pkgutil.walk_packages(prosa_kernels.__path__, "prosa_kernels."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Kernel):
                yield f"{value.py_func.__module__}.{value.py_func.__name__}", bool(value.versions)


def pytest_configure():
    if os.environ.get("NUMBA_BOUNDSCHECK") != "1":
        raise pytest.UsageError("tests.every_kernel needs NUMBA_BOUNDSCHECK=1")


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _called.update(getattr(node, "workeroutput", {}).get("kernels", ()))


def pytest_sessionfinish(session):
    found = dict(kernels())
    _called.update(name for name, was_called in found.items() if was_called)
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["kernels"] = sorted(_called)
        return
    missed = sorted(found.keys() - _called)
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    reporter.write_line(f"\n{len(found) - len(missed)} of {len(found)} kernels ran with bounds checking.")
    for name in missed:
        reporter.write_line(f"No test called {name}.", red=True)
    if missed:
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
