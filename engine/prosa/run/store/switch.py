"""Exchanging several files of a folder in one step, on a disk that has links.

For a moment each name is a link through `view` to what it shows now, where a new name shows an empty
table. One rename turns `view` to what each is to show, and the links then give way to their files.
"""

import contextlib
import os
import shutil
from collections.abc import Collection, Mapping

_SWITCH = "_switch"
_BEFORE, _AFTER, _VIEW, _EMPTY = "before", "after", "view", "empty"


def switch(folder: str, removed: Collection[str], added: Mapping[str, str], empties: list[bytes]) -> bool:
    """Remove names, and give others the files at those paths. False, and nothing changed, without links.

    `empties` are tables without rows, with the columns of before and after.
    """
    if os.name != "posix":
        return False
    work = os.path.join(folder, _SWITCH)
    try:
        try:
            _prepare(folder, work, removed, added, empties)
        except OSError:
            return False
        for name in (*removed, *added):
            _link(f"{_SWITCH}/{_VIEW}/{hidden_name(name)}", os.path.join(folder, name), work)
        _link(_AFTER, f"{work}/{_VIEW}", work)
        return True
    finally:
        settle(folder)


def _prepare(
    folder: str, work: str, removed: Collection[str], added: Mapping[str, str], empties: list[bytes]
) -> None:
    for side, empty in zip((_BEFORE, _AFTER), empties, strict=True):
        os.makedirs(f"{work}/{side}")
        with open(f"{work}/{side}/{_EMPTY}", "wb") as file:
            file.write(empty)
    for name in removed:
        os.link(os.path.join(folder, name), f"{work}/{_BEFORE}/{hidden_name(name)}")
        os.symlink(_EMPTY, f"{work}/{_AFTER}/{hidden_name(name)}")
    for name, path in added.items():
        os.symlink(_EMPTY, f"{work}/{_BEFORE}/{hidden_name(name)}")
        os.link(path, f"{work}/{_AFTER}/{hidden_name(name)}")
    os.symlink(_BEFORE, f"{work}/{_VIEW}")


def hidden_name(name: str) -> str:
    """A part's name without its suffix, so that no search for Parquet files finds it."""
    return os.path.splitext(name)[0]


def _link(target: str, path: str, work: str) -> None:
    os.symlink(target, draft := f"{work}/draft")
    os.replace(draft, path)


def settle(folder: str) -> None:
    """Replace each link of a switch, finished or not, by what it shows."""
    if not os.path.isdir(work := os.path.join(folder, _SWITCH)):
        return
    for path in (os.path.join(folder, name) for name in os.listdir(folder)):
        if os.path.islink(path) and os.readlink(path).startswith(f"{_SWITCH}/"):
            if os.path.basename(shown := os.path.realpath(path)) == _EMPTY or not os.path.exists(shown):
                os.unlink(path)
            else:
                os.replace(shown, path)
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(work)
