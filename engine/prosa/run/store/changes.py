"""Which of a run's files a dataset has already, and which it has to compute."""

import itertools
import logging
import posixpath
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from prosa.corpus import BATCH_BYTES, InputFile
from prosa.corpus.batches import groups
from prosa.corpus.messages import listing
from prosa.corpus.quarantine import catching
from prosa.corpus.tables.documents import Documents
from prosa.run.pool import Pool, UnsharedInputError
from prosa.run.shards import are_here
from prosa.run.store.manifest import Input
from prosa.run.store.recognition import Recognition, folder_columns, is_document, path_of, written_at

_log = logging.getLogger("prosa")

#: Some file systems keep times in steps of two seconds.
_CLOCK_STEP_NS = 2_000_000_000
_DIGEST_GROUP_BYTES = 32 << 20
#: What opening a file costs, in bytes read.
_OPENING_BYTES = 32 << 10


@dataclass
class Pending:
    file: InputFile
    record: Input
    #: "new", "edited", "upgraded" or "retried".
    reason: str
    #: The alias that its rows have so far, which a renamed file gives up.
    former: str


@dataclass
class Changes:
    """Files by the alias that they have, or will have, in the `input` column."""

    #: Their rows stand. The records have the files' present places and times.
    unchanged: dict[str, Input] = field(default_factory=dict)
    #: In input order.
    pending: dict[str, Pending] = field(default_factory=dict)
    #: Known to the dataset, but not among this run's files.
    archived: dict[str, Input] = field(default_factory=dict)
    #: Those of `archived` that --prune drops.
    pruned: list[str] = field(default_factory=list)

    def spare_from_pruning(self, bad: Collection[InputFile]) -> None:
        names = base_names(bad)
        self.pruned = [alias for alias in self.pruned if not may_be_one_of(self.archived[alias], names)]

    def counts(self, prune: bool, bad: Collection[InputFile]) -> dict[str, int]:
        reasons = Counter(each.reason for each in self.pending.values() if each.file not in bad)
        counts = {"new": 0, "edited": 0, **reasons}
        places = {(file.location, file.member) for file in bad}
        counts["unchanged"] = sum((old.location, old.member) not in places for old in self.unchanged.values())
        counts |= {"failed": len(bad)} if bad else {}
        if (kept := len(self.archived) - len(self.pruned)) or not prune:
            counts["archived"] = kept
        return counts | ({"pruned": len(self.pruned)} if prune else {})


def base_names(files: Collection[InputFile]) -> set[str]:
    return {posixpath.basename(file.name) for file in files}


def may_be_one_of(old: Input, names: set[str]) -> bool:
    """Whether a file with one of these names may be this input, even moved, or its zip or folder."""
    return bool(names) and not names.isdisjoint(path_of(old).split("/"))


def find_suspects(files: Sequence[InputFile], known: Mapping[str, Input]) -> list[InputFile]:
    """The files that have to be read to tell whether they changed."""
    stamps = {(old.location, old.member, old.size, old.modified) for old in known.values()}
    return [file for file in files if (file.location, file.member, file.size, file.modified) not in stamps]


@dataclass(frozen=True)
class _Digesting:
    """Files for a worker to hash. Like a shard, it can be `loaded` for one that cannot see them."""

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
    with catching({}, file):  # Reading its rows will say what is wrong.
        return file.digest()
    return ""


def digest_files(files: Sequence[InputFile], pool: Pool) -> dict[InputFile, str]:
    """Each file's digest; "" if it cannot be read."""
    batches = groups(files, lambda file: file.size + _OPENING_BYTES, _DIGEST_GROUP_BYTES)
    digests = pool.map(_Digesting.run, (_Digesting(batch, pool.is_cluster) for batch in batches))
    return dict(zip(files, itertools.chain.from_iterable(digests), strict=True))


def trusted_until() -> int:
    """Call before reading files: one with a later time could be edited again without showing it."""
    return time.time_ns() - _CLOCK_STEP_NS


@dataclass(frozen=True)
class Comparison:
    """Compares each recognised file with the manifest's record of it."""

    recognition: Recognition
    labels_digest: str | None
    #: From `trusted_until`.
    trusted: int
    prune: bool
    is_upgrade: bool
    #: Where a document is noted that still cannot be read.
    causes: dict[InputFile, str]

    def changes(self) -> Changes:
        recognition, known = self.recognition, self.recognition.known
        changes, taken = Changes(), set(known)
        for file in recognition.files:
            alias = former = recognition.aliases.get(file) or _unused(file.name, taken)
            old = known.get(alias)
            new = self._record(file, old)
            if reason := self._reason(file, old, new) if old else "new":
                if old and alias != file.name and _is_renamed(old, new):
                    alias = _unused(file.name, taken)
                changes.pending[alias] = Pending(file, new, reason, former)
            elif old:
                new.finished, new.retry = True, old.retry
                new.has_ids, new.has_withdrawn, new.sketches = old.has_ids, old.has_withdrawn, old.sketches
                changes.unchanged[alias] = new
        found = set(recognition.aliases.values())
        changes.archived = {alias: old for alias, old in known.items() if alias not in found}
        if self.prune:
            changes.pruned = [alias for alias, old in changes.archived.items() if recognition.has_left(old)]
        if namesakes := [
            alias
            for alias, each in changes.pending.items()
            if each.reason == "new" and each.file.name in changes.archived and not self.prune
        ]:
            _log.warning(f"Other files had these names, and keep their rows: added as {listing(namesakes)}.")
        return changes

    def _record(self, file: InputFile, old: Input | None) -> Input:
        digests = self.recognition.digests
        digest, written = (old.digest, old.written) if old and file not in digests else (digests[file], None)
        modified = file.modified if digest and file.modified < self.trusted else None
        place = file.location, file.member, file.name, file.size
        return Input(*place, modified, digest, self.labels_digest, written=written or written_at(file))

    def _reason(self, file: InputFile, old: Input, new: Input) -> str | None:
        """Why a known file has to be computed, if it has."""
        if not old.finished or (old.digest, old.labels_digest) != (new.digest, new.labels_digest):
            return "edited"
        if self.is_upgrade or old.outdated:
            return "upgraded"
        if (self.prune and old.has_withdrawn) or self._moves_rows(old, new):
            return "edited"
        return "retried" if old.retry and self._is_readable(file) else None

    def _is_readable(self, file: InputFile) -> bool:
        """The driver tries a failed document first, so that one that is damaged for good starts no worker."""
        if is_document(file):
            next((documents := Documents((file,)).quiet()).frames(["text"], BATCH_BYTES))
            self.causes.update(documents.unread)
        return file not in self.causes

    def _moves_rows(self, old: Input, new: Input) -> bool:
        """Whether a move changed what rows say: their folder, or the name in their ids."""
        if (old.location, old.member) == (new.location, new.member):
            return False
        named = self.recognition.named
        is_renamed = old.name != new.name and not old.has_ids
        return is_renamed or folder_columns(old, named) != folder_columns(new, named)


def _is_renamed(old: Input, new: Input) -> bool:
    """Whether the file itself was renamed. Its name also changes with the other inputs of a run."""
    return old.name != new.name and path_of(old) != path_of(new)


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    taken.add(alias := next(alias for alias in itertools.chain([name], numbered) if alias not in taken))
    return alias
