"""Checking a dataset's folder against its manifest, before a run trusts either."""

import logging
import random

from prosa.run.store.manifest import Manifest
from prosa.run.store.parts import SET_ASIDE, Parts, is_whole

_log = logging.getLogger("prosa")

#: A failing disk changes no size or time, so each run also reads this much of the parts that look untouched.
_SPOT_CHECK_BYTES = 32 << 20


def recover(parts: Parts, manifest: Manifest, check_all: bool) -> tuple[set[str], bool]:
    """Set aside damaged and unknown parts. Gives the published ones, and whether any part is lost."""
    parts.discard_transient()
    published = parts.published()
    for name in published.keys() - manifest.parts.keys() - set(manifest.retired):
        _log.warning(f"{name} is not in the manifest, and is moved to {SET_ASIDE}/.")
        parts.set_aside(name)
        del published[name]
    budget, lost = _SPOT_CHECK_BYTES, []
    for name in random.Random().sample(list(manifest.parts), len(manifest.parts)):
        part = manifest.parts[name]
        if part.modified and published.get(name) == (part.size, part.modified) and not check_all:
            if budget <= 0:
                continue
            budget -= max(part.size, _SPOT_CHECK_BYTES // 256)
        if name in published:
            if is_whole(part, parts.folder.read(name)):
                part.modified = published[name].modified
                continue
            parts.set_aside(name)
            del published[name]
        if not is_whole(part, parts.read(name)):
            lost.append(name)
    for name in sorted(lost):
        part = manifest.parts.pop(name)
        _log.warning(
            f"{name} is missing or damaged: its {part.rows:,} rows are redone if their inputs remain."
        )
        for alias in part.inputs:
            manifest.inputs[alias].finished = False
    parts.discard_staged(lost)
    return set(published), bool(lost)
