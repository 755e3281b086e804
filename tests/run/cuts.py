"""Ending a run at a chosen step, as a kill or a full disk would."""

import contextlib
import errno
import itertools
import os

import pytest

from prosa.errors import ProsaError
from prosa.run.store import store
from prosa.run.store.folder import Folder


class PowerCut(BaseException):
    pass


@contextlib.contextmanager
def cut_after(steps, full_disk=False):
    """After so many changes to files, every further one fails. On a full disk, removals still work."""
    budget = itertools.count(steps, -1)

    def failing(operation):
        def attempt(*arguments, **options):
            if not str(arguments[0]).endswith("_lock") and next(budget) <= 0:
                raise OSError(errno.ENOSPC, "No space left on device") if full_disk else PowerCut
            return operation(*arguments, **options)

        return attempt

    creating = [(os, "fsync"), (os, "link"), (os, "symlink")]
    others = [(os, "replace"), (os, "unlink"), (Folder, "move"), (Folder, "delete")]
    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(ProsaError if full_disk else PowerCut):
        patch.setattr(store, "_LEAST_SECONDS_BETWEEN_COMMITS", 0)
        patch.setattr(store, "_COMMIT_SPACING", 0)
        for owner, name in creating if full_disk else creating + others:
            patch.setattr(owner, name, failing(getattr(owner, name)))
        yield
