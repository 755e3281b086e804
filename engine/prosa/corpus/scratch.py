"""Temporary folders, which hold users' texts and so must not outlast a run that was killed."""

import contextlib
import os
import platform
import shutil
import tempfile


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A private folder in TMPDIR. Those of this machine's dead processes are removed first."""
    import psutil

    prefix = f"prosa-scratch-{platform.node()}@"
    with contextlib.suppress(OSError):
        for name in os.listdir(tempfile.gettempdir()):
            process = name.removeprefix(prefix).partition("-")[0]
            if name.startswith(prefix) and process.isdecimal() and not psutil.pid_exists(int(process)):
                shutil.rmtree(os.path.join(tempfile.gettempdir(), name), ignore_errors=True)
    return tempfile.TemporaryDirectory(prefix=f"{prefix}{os.getpid()}-")
