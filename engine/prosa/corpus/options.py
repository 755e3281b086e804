"""What to read from the inputs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import polars as pl

from prosa.corpus.numbers import name_key
from prosa.errors import InputError
from prosa.options.declare import listed
from prosa.options.groups import InputOptions, KeepOptions


@dataclass(frozen=True, kw_only=True)
class ReadOptions(InputOptions, KeepOptions):
    """The user's options for reading, and what the work needs besides."""

    #: Columns that the work reads: labels, groups, sources.
    columns: Sequence[str] = ()
    #: Those of `columns` that name groups of rows, and so stay as written: prompt 1.10 is not prompt 1.1.
    keys: Sequence[str] = ()
    #: Whether a column of written numbers becomes numeric, which makes its type depend on its values.
    typed: bool = True
    #: Whether a table may lack texts. It then has them only in a column `text` or that of --text.
    text_optional: bool = False
    #: Those of `columns` that a table may lack, and what fills them in each batch. They hold text.
    supplied: Sequence[str] = ()
    suppliers: Sequence[Callable[[pl.DataFrame], pl.DataFrame]] = ()
    #: For some columns, a sentence that says what to do if a table lacks it.
    remedies: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, options: InputOptions, **needs: Any) -> Self:
        """From a command's options, leaving behind those that a worker need not be sent."""
        given = {each.name: vars(options)[each.name] for each in fields(cls) if each.name in vars(options)}
        return cls(**given | needs)

    def check(self) -> None:
        for name in ("columns", "keys"):
            object.__setattr__(self, name, listed(getattr(self, name)))
        for name in self.named:
            if name == "*" or (name.startswith("^") and name.endswith("$")):  # which Polars would expand
                raise InputError(f'"{name}" is a pattern, not a name: give each column by a plain name.')

    def stripped(self, text: str) -> str:
        """A text without what `strip` matches."""
        text = text.replace("\r\n", "\n")  # Otherwise `$` would miss the end of a Windows line.
        for pattern in self.strip:
            text = re.sub(pattern, "", text, flags=re.MULTILINE)
        return text.strip()

    @property
    def conditions(self) -> dict[str, list[str]]:
        """The values that `where` accepts in each column."""
        accepted: dict[str, list[str]] = {}
        for condition in self.where:
            column, _, value = condition.partition("=")
            accepted.setdefault(column.strip(), []).append(value.strip())
        return accepted

    def chooses_by(self, column: str | None) -> bool:
        """Whether `where` leaves out some values of this column."""
        return column is not None and name_key(column) in map(name_key, self.conditions)

    @property
    def wanted(self) -> list[str]:
        """The columns that batches hold beside the id and the text."""
        return list(dict.fromkeys([*self.keep, *self.columns]))

    @property
    def named(self) -> list[str]:
        """Every column that the options name."""
        return [name for name in (self.text, self.id, *self.wanted, *self.conditions) if name]
