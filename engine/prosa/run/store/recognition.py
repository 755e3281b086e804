"""Which of a dataset's inputs a file is, after it may have been moved, renamed or edited.

A wrong match would replace somebody's row, and a missed one only keeps an old row. So each needs evidence.
"""

import os
import posixpath
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from prosa.corpus import InputFile, filesystem
from prosa.corpus.documents import DOCUMENT_READERS
from prosa.corpus.storage import format_suffix, is_remote, open_zip
from prosa.corpus.tables.partitions import partition_values
from prosa.errors import InputError
from prosa.run.store.manifest import Input

#: Given edited or new tables and the aliases that they could be, the likely pairs, best first.
Likeness = Callable[[Sequence[InputFile], Sequence[str]], Iterable[tuple[InputFile, str]]]


def is_document(file: InputFile | Input) -> bool:
    return format_suffix(file.name) in DOCUMENT_READERS


def path_of(file: InputFile | Input) -> str:
    return file.location.replace(os.sep, "/") + (f"/{file.member}" if file.member else "")


def written_at(file: InputFile) -> int | None:
    try:
        return None if file.member or is_remote(file.location) else os.stat(file.location).st_mtime_ns
    except OSError:
        return None


def _may_exist(old: Input) -> bool:
    """False only if the file is surely gone."""
    try:
        if is_remote(old.location):
            system, path = filesystem(old.location)
            if not (info := system.get_file_info(path)).is_file:
                return False
            modified = info.mtime_ns
        else:
            modified = (os.stat if old.member else os.lstat)(old.location).st_ctime_ns
        if old.member:
            open_zip(old.location, modified).getinfo(old.member)
    except (FileNotFoundError, NotADirectoryError, KeyError):
        return False
    except (OSError, zipfile.BadZipFile, InputError):
        pass
    return True


def folder_columns(file: InputFile | Input, named: Iterable[str]) -> dict[str, str | None]:
    """The values of those `named` columns that come from where a file is."""
    folder = {"folder": posixpath.basename(posixpath.dirname(path_of(file)))}
    wanted = {name.casefold() for name in named}
    values = folder if is_document(file) else partition_values(file.name)
    return {name: value for name, value in values.items() if name.casefold() in wanted}


class Recognition:
    """Matches `files` with the `known` inputs, by the strongest evidence first. The result is `aliases`.

    `digests` has those of the files whose size or time is new, and `named` the columns that options name.
    """

    def __init__(
        self,
        files: Sequence[InputFile],
        known: Mapping[str, Input],
        digests: Mapping[InputFile, str],
        named: Sequence[str],
        likeness: Likeness,
    ) -> None:
        self.files, self.known, self.digests, self.named = files, known, digests, named
        self._places = {(file.location, file.member) for file in files}
        self.aliases: dict[InputFile, str] = {}
        self._free = dict(known)
        #: Archived inputs may have had the same place before, and come last.
        self._at: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for alias, old in sorted(known.items(), key=lambda item: not item[1].archived)[::-1]:
            self._at[old.location, old.member].append(alias)
        self._match_in_place(files, self._is_unchanged)
        if self._free and self._unmatched():
            self._match_moved()
            self._match_tables(likeness)
            self._match_in_place(self._unmatched(), lambda file, old: True)
            self._match_moved_with_their_folder()

    def has_left(self, old: Input) -> bool:
        """For an input that no file was matched with: whether its place is empty, or another file's."""
        return (old.location, old.member) in self._places or not _may_exist(old)

    def _unmatched(self) -> list[InputFile]:
        return [file for file in self.files if file not in self.aliases]

    def _match(self, file: InputFile, alias: str) -> bool:
        if is_open := file not in self.aliases and alias in self._free:
            self.aliases[file] = alias
            del self._free[alias]
        return is_open

    def _is_unchanged(self, file: InputFile, old: Input) -> bool:
        if file in self.digests:
            return self.digests[file] == old.digest
        return (file.size, file.modified) == (old.size, old.modified)

    def _match_in_place(self, files: Iterable[InputFile], fits: Callable[[InputFile, Input], bool]) -> None:
        for file in files:
            for alias in self._at.get((file.location, file.member), ()):
                if fits(file, self.known[alias]) and self._match(file, alias):
                    break

    def _match_moved(self) -> None:
        """Two students can hand in the same text, so a document has to keep its name or its time as well."""
        digests = {self.digests[file] for file in self._unmatched()} - {""}
        waiting: dict[Hashable, list[str]] = defaultdict(list)
        for alias, old in reversed(self._free.items()):
            if old.digest in digests:
                has_left = self.has_left(old)
                clues = self._clues(old, old.written, has_left, has_left and not old.archived)
                for clue in clues:
                    waiting[old.digest, clue].append(alias)
        clues_of = {file: self._clues(file, written_at(file), True, True) for file in self._unmatched()}
        for rank in range(max(map(len, clues_of.values()))):
            for file, clues in clues_of.items():
                if rank < len(clues) and file not in self.aliases:
                    aliases = waiting.get((self.digests[file], clues[rank]), [])
                    while aliases and not self._match(file, aliases.pop()):
                        pass

    def _clues(
        self, file: InputFile | Input, written: int | None, left: bool, lately: bool
    ) -> list[Hashable]:
        """What a file may share with the input that it once was, the strongest clue first.

        `left` says that the input is no longer in its place, and `lately` that the last run still had it.
        """
        columns, base = tuple(folder_columns(file, self.named).items()), posixpath.basename(file.name)
        clues: list[Hashable] = [("name and columns", file.name, columns), *[("name", file.name)] * left]
        if not is_document(file):
            return [*clues, *[("base name", base)] * left, ("columns", columns), *["content"] * left]
        if lately and written:
            clues += [("base name and time", base, written), ("time", written)]
        if lately and (isinstance(file, InputFile) or not written):
            clues.append(("base name", base))
        return clues

    def _match_tables(self, likeness: Likeness) -> None:
        """Tables that were edited are known by their rows."""
        files = [file for file in self._unmatched() if self.digests[file] and not is_document(file)]
        names = {posixpath.basename(file.name) for file in files}
        aliases = [
            alias
            for alias, old in (self._free.items() if files else ())
            if not is_document(old)
            and (not old.archived or posixpath.basename(old.name) in names)
            and self.has_left(old)
        ]
        if not aliases or {path_of(self.known[alias]) for alias in aliases} | set(map(path_of, files)) == {
            path_of(files[0])
        }:
            return
        pairs = likeness(files, aliases)
        for file, alias in sorted(pairs, key=lambda pair: path_of(pair[0]) != path_of(self.known[pair[1]])):
            self._match(file, alias)

    def _match_moved_with_their_folder(self) -> None:
        """An edited file moved with its folder, if at least as many files made that move unchanged."""
        moves = Counter(
            _move(before, after)
            for file, alias in self.aliases.items()
            if (before := path_of(self.known[alias])) != (after := path_of(file))
        )
        origins = {after: before for (before, after), _ in reversed(moves.most_common())}
        at = {path_of(old): alias for alias, old in self._free.items() if not old.archived}
        followers = defaultdict(list)
        for file in self._unmatched() if moves else ():
            folder = path = path_of(file)
            while "/" in folder:
                folder = folder.rpartition("/")[0]
                alias = at.get(origins[folder] + path[len(folder) :]) if folder in origins else None
                if alias and self.has_left(self.known[alias]):
                    followers[origins[folder], folder].append((file, alias))
        for move, pairs in followers.items():
            for file, alias in pairs if len(pairs) <= moves[move] else ():
                self._match(file, alias)


def _move(before: str, after: str) -> tuple[str, str]:
    """Two paths without the end that they share."""
    old, new = before.split("/"), after.split("/")
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)
