"""Telling an empty inbox from one that is mistyped or not mounted."""

import os
from collections.abc import Iterable
from pathlib import Path

from prosa.corpus.quarantine import Quarantine
from prosa.corpus.storage import is_remote
from prosa.errors import InputError
from prosa.run.store.manifest import Manifest


def _mounts_above(folder: str) -> list[Path]:
    if not folder or is_remote(folder):
        return []
    path = Path(folder).resolve()
    return [each for each in (path, *path.parents) if each != each.parent and os.path.ismount(each)]


def find_mounts(quarantine: Quarantine, earlier: Iterable[str]) -> list[str]:
    """The mount points that inputs lie under. One is forgotten once files are found there without it."""
    folders = {folder for given, folder in quarantine.given.items() if given not in quarantine.empty}
    kept = {mount for mount in earlier if not any(_is_under(folder, mount) for folder in folders)}
    now = {str(mount) for folder in set(quarantine.given.values()) for mount in _mounts_above(folder)}
    return sorted(kept | now)


def _is_under(folder: str, mount: str) -> bool:
    return bool(folder) and not is_remote(folder) and Path(folder).resolve().is_relative_to(mount)


def refuse_lost_folders(quarantine: Quarantine, manifest: Manifest | None) -> None:
    """A mount point without its disk is an empty folder, and a remote folder goes with its last file."""
    known, mounts = (manifest.inputs.values(), manifest.mounts) if manifest else ((), ())
    for given in quarantine.empty:
        folder = quarantine.given[given]
        if given in quarantine.absent and not any(old.location.startswith(f"{folder}/") for old in known):
            raise InputError(f"{given}: no such file or folder.")
        for mount in mounts:
            if _is_under(folder, mount) and not os.path.ismount(mount):
                raise InputError(f"{given} has no files, and {mount} is no longer mounted: mount it again")
