"""What a dataset pins. Users' choices may not change; what a release decides may, and makes an upgrade."""

import json
import logging
from collections.abc import Mapping
from typing import Any

import prosa
from prosa.errors import InputError
from prosa.run.job import Job
from prosa.run.store.folder import Folder
from prosa.run.store.manifest import FIRST_RELEASE, MANIFEST
from prosa.run.store.parts import SET_ASIDE

_log = logging.getLogger("prosa")

#: The time of a source whose text has to be converted, as a PDF's has.
SOURCE_WRITTEN = "source written"
#: A run's model, and the digest of the model behind each of its pins. It is not pinned itself.
ORIGINS = "origins"
_READING = ("text", "id", "keep", "sheet", "strip", "where", "decimal")
#: The annotator is both: its name is chosen, and a version follows the name.
_VERSIONS = ("prosa", "pack", "indices", "annotator", "model version", "columns")
#: Each of these is known by a list of digests, of which one has to agree: a file's bytes and its text, say.
_DIGESTED = ("model", "source", "lexicons")
#: One digest covers all of these, so it cannot tell which has changed.
_COVERED = {"model": "model, --unit, --per-text, --annotator or source"}


def gather_settings(job: Job, given: Mapping[str, Any]) -> dict[str, Any]:
    """All that the values depend on, apart from the inputs, as the manifest has it."""
    options = job.corpus.options
    settings = {
        "command": job.command,
        "prosa": prosa.__version__,
        **job.versions,
        **{name: value for name, value in given.items() if name != ORIGINS},
        **{name: getattr(options, name) for name in _READING},
        "speaker": options.speaker and options.speaker.upper(),
        "labels": bool(options.labels),
        "columns": {name: str(dtype) for name, dtype in job.work.schema.items()},
    }
    return json.loads(json.dumps(settings))


def version_label(settings: Mapping[str, Any]) -> str:
    """What a row says of its making: the release, and the spaCy pipeline if there is one."""
    annotator = settings.get("annotator", "builtin")
    return settings["prosa"] if annotator == "builtin" else f"{settings['prosa']} {annotator}"


def is_upgrade(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    return any(old.get(name) != new.get(name) for name in _VERSIONS)


def refuse_other_choices(folder: Folder, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    changed = [name for name in {**old, **new} if not _agree(name, old.get(name), new.get(name))]
    if changed == ["source"] and _may_be_read_otherwise(folder, old, new):
        _log.warning(
            "The source reads differently now, but is older than the last run: it counts as the same."
        )
    elif changed == ["model"] and old["prosa"] == FIRST_RELEASE and new.get(SOURCE_WRITTEN):
        raise InputError(
            f"{folder.location}/ has another model's scores, or 0.1.0 read the --source otherwise: "
            f"add --redo to score every text again, which keeps the rows of absent files in {SET_ASIDE}/"
        )
    elif changed:
        names = ", ".join(_COVERED.get(name, name) for name in changed)
        raise InputError(
            f"{folder.location}/ was made with other settings ({names}): "
            "write to another folder, or add --redo to replace its rows"
        )


def _may_be_read_otherwise(folder: Folder, old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Format 1 knows a source only by the text that its release got from it, which is not always ours."""
    if old["prosa"] != FIRST_RELEASE or not old.get("source") or not new.get(SOURCE_WRITTEN):
        return False
    return new[SOURCE_WRITTEN] < (folder.entries()[MANIFEST].modified or 0)


def _agree(name: str, old: Any, new: Any) -> bool:
    if name == "annotator":
        return str(old).split()[0] == str(new).split()[0]
    if name in _DIGESTED and old and new:
        return not set([old] if isinstance(old, str) else old).isdisjoint(new)
    return name in (*_VERSIONS, SOURCE_WRITTEN) or (old or None) == (new or None)
