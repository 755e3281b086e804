"""The manifest: a dataset's settings, inputs and parts. docs/scale.md describes the stored form."""

import json
from dataclasses import dataclass, field
from typing import Any

from prosa.errors import InputError
from prosa.flags import FAILED
from prosa.run.store.folder import Folder
from prosa.run.store.sketches import Sketches
from prosa.run.work import Tally

MANIFEST = "_manifest.json"
_FORMAT, _VERSION = "prosa-dataset", 2
#: The only release that wrote format 1, which does not name it.
FIRST_RELEASE = "0.1.0"


@dataclass
class Input:
    """A file as it was when its rows were made."""

    location: str
    #: The path within the zip at `location`, if it is one.
    member: str | None
    name: str
    size: int
    #: None when the file was so fresh that it could change again without a later time.
    modified: int | None
    digest: str
    #: Of the --labels table that was joined to it.
    labels_digest: str | None = None
    #: Whether all of its rows are in parts.
    finished: bool = False
    #: Whether it is new and has only ever had its first rows in parts.
    partial: bool = False
    #: Whether it is a table with a column of ids, by which its rows are known from one version to the next.
    has_ids: bool = False
    #: Whether parts hold rows that it once had and has no longer.
    has_withdrawn: bool = False
    #: The time of its last write, which a rename keeps. Only a file on a disk has one.
    written: int | None = None
    #: Whether the last run was not given it.
    archived: bool = False
    #: Whether its rows are those of an earlier release.
    outdated: bool = False
    #: Whether it has rows flagged `failed` that are worth another try.
    retry: bool = False
    #: Of its first texts, if it is a table whose ids are small numbers.
    sketches: Sketches = field(default_factory=dict)


@dataclass
class Part:
    inputs: list[str]
    size: int
    rows: int
    flagged: int
    flags: dict[str, int]
    #: The CRC-32 of the file. Format 1 has none.
    checksum: int | None = None
    #: The file's time when it was known to be whole.
    modified: int | None = None


@dataclass
class Manifest:
    #: All that the values depend on, apart from the inputs.
    settings: dict[str, Any]
    #: Whether the last run did all of its inputs.
    complete: bool = False
    #: By the name that the `input` column gives them.
    inputs: dict[str, Input] = field(default_factory=dict)
    #: By file name.
    parts: dict[str, Part] = field(default_factory=dict)
    #: The parts that the last commit was to remove. Any other that is not listed is not known to be spare.
    retired: list[str] = field(default_factory=list)
    #: How often --redo has started afresh. Parts are named after it, so that none is reused.
    generation: int = 0
    #: The mount points that inputs have been under.
    mounts: list[str] = field(default_factory=list)

    def tally(self) -> Tally:
        total = Tally()
        for part in self.parts.values():
            total.add(Tally(rows=part.rows, flagged=part.flagged, flags=part.flags))
        return total

    @property
    def has_texts(self) -> bool:
        """Whether any row has been read. Until then, a detected language is a guess."""
        return any(part.rows > part.flags.get(FAILED, 0) for part in self.parts.values())

    def smallest_part(self) -> str | None:
        """Of those that belong to inputs."""
        sizes = {name: part.size for name, part in self.parts.items() if part.inputs}
        return min(sizes, key=sizes.__getitem__, default=None)

    def write(self, folder: Folder) -> None:
        stored = {"format": _FORMAT, "version": _VERSION, **vars(self)}
        folder.write(MANIFEST, json.dumps(stored, default=vars, separators=(",", ":")).encode())


def read_manifest(folder: Folder) -> Manifest | None:
    if (content := folder.read(MANIFEST)) is None:
        return None
    try:
        stored = json.loads(content)
        if stored["format"] != _FORMAT:
            raise KeyError
        if stored["version"] > _VERSION:
            raise InputError(
                f"{folder.location}/ was written by a later release of Prosa: upgrade to add to it"
            )
        return Manifest(
            {"prosa": FIRST_RELEASE, **stored["settings"]},
            stored["complete"],
            {alias: Input(**record) for alias, record in stored["inputs"].items()},
            {name: Part(**record) for name, record in stored["parts"].items()},
            list(stored.get("retired", ())),
            int(stored.get("generation", 0)),
            list(stored.get("mounts", ())),
        )
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{folder.location}/{MANIFEST} is damaged or not Prosa's: restore it, or write to another folder"
        ) from None
