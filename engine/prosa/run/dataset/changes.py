"""Which of a run's files a dataset has already, and which are new or edited."""

import itertools
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from prosa.corpus import InputFile
from prosa.corpus.readers.documents import DOCUMENT_READERS
from prosa.corpus.readers.table import groups
from prosa.errors import InputError
from prosa.run.dataset.manifest import Input
from prosa.run.pool import Pool, UnsharedInputError
from prosa.run.shards import are_here

_log = logging.getLogger("prosa")

#: Some file systems keep times in steps of two seconds.
_CLOCK_STEP_NS = 2_000_000_000
_DIGEST_GROUP_BYTES = 32 << 20
#: What opening a file costs, in bytes read.
_OPENING_BYTES = 32 << 10


@dataclass
class Changes:
    """Files by the alias that they have, or will have, in the `input` column."""

    #: Their rows stand. The records have the files' present places and times.
    unchanged: dict[str, Input] = field(default_factory=dict)
    #: New, edited or unfinished, in input order.
    pending: dict[str, tuple[InputFile, Input]] = field(default_factory=dict)
    #: Known to the dataset, but not among this run's files.
    archived: list[str] = field(default_factory=list)


def find_suspects(files: Sequence[InputFile], known: Mapping[str, Input]) -> list[InputFile]:
    """The files that have to be read to tell whether they changed."""
    stamps = {(old.location, old.member): (old.size, old.modified) for old in known.values()}
    return [file for file in files if stamps.get((file.location, file.member)) != (file.size, file.modified)]


@dataclass(frozen=True)
class _Digesting:
    files: Sequence[InputFile]
    travels: bool
    digests: list[str] | None = None

    def run(self) -> list[str]:
        if self.digests is None and self.travels and not are_here(self.files):
            raise UnsharedInputError
        return self.digests or [_digest(file) for file in self.files]

    def loaded(self) -> "_Digesting":
        return replace(self, digests=[_digest(file) for file in self.files])


def _digest(file: InputFile) -> str:
    try:
        return file.digest()
    except InputError:
        return ""


def digest_files(files: Sequence[InputFile], pool: Pool) -> dict[InputFile, str]:
    """Each file's digest; "" if it cannot be read."""
    batches = groups(files, lambda file: file.size + _OPENING_BYTES, _DIGEST_GROUP_BYTES)
    digests = pool.map(_Digesting.run, (_Digesting(batch, pool.is_cluster) for batch in batches))
    return dict(zip(files, itertools.chain.from_iterable(digests), strict=True))


def trusted_until() -> int:
    """Call before reading files: one with a later time could be edited again without showing it."""
    return time.time_ns() - _CLOCK_STEP_NS


def compare(
    files: Sequence[InputFile],
    known: Mapping[str, Input],
    digests: Mapping[InputFile, str],
    labels_digest: str | None,
    trusted: int,
    prune: bool,
) -> Changes:
    aliases, changes = _recognise(files, known, digests), Changes()
    taken = set(known)
    for file in files:
        alias = aliases.get(file) or _unused(file.name, taken)
        old = known.get(alias)
        digest = digests[file] if file in digests or old is None else old.digest
        if old and old.digest and not digest:
            _log.warning(f"{file.name} cannot be read; the rows that it had are kept.")
            changes.unchanged[alias] = old
            continue
        modified = file.modified if digest and file.modified < trusted else None
        new = Input(file.location, file.member, file.name, file.size, modified, digest, labels_digest)
        is_same = old and old.finished and (old.digest, old.labels_digest) == (digest, labels_digest)
        if old and is_same and not (prune and old.has_withdrawn):
            new.finished, new.has_ids, new.has_withdrawn = True, old.has_ids, old.has_withdrawn
            changes.unchanged[alias] = new
        else:
            changes.pending[alias] = file, new
    changes.archived = [
        name for name in known if name not in changes.unchanged and name not in changes.pending
    ]
    return changes


def _recognise(
    files: Sequence[InputFile], known: Mapping[str, Input], digests: Mapping[InputFile, str]
) -> dict[InputFile, str]:
    """The alias of each file that is known: unchanged in its place, else moved, else edited in its place."""
    by_place = {(old.location, old.member): alias for alias, old in known.items()}
    in_place = {file: alias for file in files if (alias := by_place.get((file.location, file.member)))}
    aliases = {
        file: alias
        for file, alias in in_place.items()
        if file not in digests or digests[file] == known[alias].digest
    }
    if len(aliases) == len(files):
        return aliases
    found = set(aliases.values())
    by_content: dict[tuple[str, str | None], list[str]] = {}
    for alias, old in known.items():
        if alias not in found and old.digest:
            for name in (old.name, None):
                by_content.setdefault((old.digest, name), []).append(alias)
    for file in files:
        if file not in aliases:
            # Two students can hand in the same text, so a document has to keep its name as well.
            key = digests[file], file.name if file.suffix in DOCUMENT_READERS else None
            if alias := next((alias for alias in by_content.get(key, ()) if alias not in found), ""):
                aliases[file] = alias
                found.add(alias)
    return {**{file: alias for file, alias in in_place.items() if alias not in found}, **aliases}


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    taken.add(alias := next(alias for alias in itertools.chain([name], numbered) if alias not in taken))
    return alias
