"""What to read from the inputs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from prosa.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """The options of every command that reads texts. Column names match in any letter case."""

    text: str | None = None
    id: str | None = None
    #: Columns to copy to the output.
    keep: Sequence[str] = ()
    #: Other columns that the work needs: labels, groups, sources.
    columns: Sequence[str] = ()
    sheet: str | None = None
    #: A table whose rows are joined to the texts by file name or id.
    labels: str | os.PathLike[str] | None = None
    #: Regular expressions whose matches are removed from each text.
    strip: Sequence[str] = ()
    #: "COLUMN=VALUE" conditions. A row must have one of the values given for each column.
    where: Sequence[str] = ()
    #: "." or ",", for numbers such as 1,000 that can be read both ways.
    decimal: str | None = None
    #: Whether a column of written numbers becomes numeric, which makes its type depend on its values.
    typed: bool = True
    #: Those of `columns` that name groups of rows, and so stay as written: prompt 1.10 is not prompt 1.1.
    keys: Sequence[str] = ()

    def __post_init__(self) -> None:
        for field in ("keep", "columns", "strip", "where", "keys"):
            given = getattr(self, field) or ()
            values = [given] if isinstance(given, str) else given
            object.__setattr__(self, field, tuple(dict.fromkeys(values)))
        if self.labels is not None:
            object.__setattr__(self, "labels", os.fspath(self.labels))
        if self.decimal not in (None, ".", ","):
            raise InputError(f'--decimal takes "." or ",", not "{self.decimal}".')
        for condition in self.where:
            if "=" not in condition:
                raise InputError(f'--where takes COLUMN=VALUE, not "{condition}".')
        for name in self.named:
            if name == "*" or (name.startswith("^") and name.endswith("$")):  # which Polars would expand
                raise InputError(f'"{name}" is a pattern, not a name: give each column by a plain name.')
        for pattern in self.strip:
            try:
                re.compile(pattern)
            except re.error as error:
                raise InputError(f"--strip {pattern!r} is not a regular expression: {error}.") from None

    @property
    def conditions(self) -> dict[str, list[str]]:
        """The values that `where` accepts in each column."""
        accepted: dict[str, list[str]] = {}
        for condition in self.where:
            column, _, value = condition.partition("=")
            accepted.setdefault(column.strip(), []).append(value.strip())
        return accepted

    @property
    def wanted(self) -> list[str]:
        """The columns that batches hold beside the id and the text."""
        return list(dict.fromkeys([*self.keep, *self.columns]))

    @property
    def named(self) -> list[str]:
        """Every column that the options name."""
        return [name for name in (self.text, self.id, *self.wanted, *self.conditions) if name]
