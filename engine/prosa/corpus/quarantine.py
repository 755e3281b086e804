"""Leaving out the input files that cannot be read, where a later run can make up for them."""

import contextlib
import errno
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import polars as pl

from prosa.corpus.messages import first_line, quoted
from prosa.corpus.storage import InputFile
from prosa.errors import InputError, ProsaError

#: These are the machine's troubles, whichever file was being read.
_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE, errno.ENFILE)


@dataclass
class Quarantine:
    """What a corpus notes of its inputs instead of raising an error."""

    #: Whether earlier runs have read files with these options. A missing column is then the file's fault.
    has_proven_options: bool = False
    #: The types that those runs gave to the kept columns.
    dtypes: Mapping[str, pl.DataType] = field(default_factory=dict)
    #: What is wrong with each bad file, as a sentence that names it.
    causes: dict[InputFile, str] = field(default_factory=dict)
    #: The inputs as they were given, and the folder of each.
    given: dict[str, str] = field(default_factory=dict)
    #: The given inputs that have no file to read.
    empty: list[str] = field(default_factory=list)
    #: Those of `empty` whose folder a remote store does not have. It may have gone with its last file.
    absent: list[str] = field(default_factory=list)

    def check_types(self, name: str, dtypes: Mapping[str, pl.DataType]) -> None:
        """One odd file must not change the type of a column for everyone who reads the dataset."""
        for column, found in dtypes.items():
            if not _fits(found, usual := self.dtypes.get(column, found)):
                raise InputError(
                    f"{name}: column {quoted(column)} holds {found}, and the dataset's holds {usual}. "
                    "Export it with that type, or add --redo to change the dataset's."
                )


def _fits(found: pl.DataType, usual: pl.DataType) -> bool:
    if usual == pl.String:
        return not found.is_nested()
    return found in (usual, pl.Null) or (found.is_numeric() and usual.is_numeric())


@contextlib.contextmanager
def catching(causes: dict[InputFile, str] | None, *files: InputFile) -> Iterator[None]:
    """If the block cannot read `files`, note why in `causes` and go on. Without `causes`, it raises."""
    try:
        yield
    except (Exception, pl.exceptions.PanicException) as error:  # Libraries raise anything at damaged bytes.
        is_no_files_fault = isinstance(error, ProsaError | ImportError) and not isinstance(error, InputError)
        if causes is None or not files or is_no_files_fault or _is_exhaustion(error):
            raise
        for file in files:
            unexplained = f"{file.name} cannot be read: {first_line(error)}."
            causes.setdefault(file, str(error) if isinstance(error, InputError) else unexplained)


def _is_exhaustion(error: BaseException | None) -> bool:
    if error is None:
        return False
    is_own = isinstance(error, MemoryError) or getattr(error, "errno", None) in _EXHAUSTED
    return is_own or _is_exhaustion(error.__context__)
