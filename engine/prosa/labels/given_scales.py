"""--scale, which may be given for all labels and --by values at once, or for each."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from prosa.corpus.numbers import name_key, same_names
from prosa.errors import InputError
from prosa.labels.by_values import find_value
from prosa.labels.cells import sample

if TYPE_CHECKING:
    from prosa.labels.reading import LabelSpec

_LABEL_AND_VALUE = re.compile(r"(.+?)\s*\[(.+)\]")
#: A comma after a scale and before a name. Any other is a decimal mark, or a part of a name.
_BETWEEN = re.compile(r"(=[^=]*:[-+−0-9.,]*[0-9]),(?=[^=]+=)")
#: The label and the --by value that a scale is for. None stands for all.
_Scope = tuple[str | None, str | None]


def _scope(name: str, labels: Iterable[str]) -> _Scope:
    if not name or (found := same_names(name, labels)):
        return found[0] if name else None, None
    both = _LABEL_AND_VALUE.fullmatch(name)
    if both and (found := same_names(both[1], labels)):
        return found[0], name_key(both[2])
    return None, name_key(name)


def with_scales(specs: Mapping[str, "LabelSpec"], written: Sequence[str]) -> dict[str, "LabelSpec"]:
    """The labels with the scales of `written`, in place of any that they had.

    Each is written as SCALE, LABEL=SCALE, BY_VALUE=SCALE or LABEL[BY_VALUE]=SCALE, and a later form
    overrules an earlier one, as with --cut.
    """
    given: dict[_Scope, str] = {}
    for entry in (part for each in written for part in _BETWEEN.sub("\\1\0", each).split("\0")):
        name, _, scale = map(str.strip, entry.rpartition("="))
        if not scale:
            raise InputError(f"cannot read --scale {entry}: write MIN:MAX:STEP or NAME=MIN:MAX:STEP")
        if (other := given.setdefault(_scope(name, specs), scale)) != scale:
            raise InputError(
                f"--scale gives {f'{name!r}' if name else 'every label'} both {other} and {scale}: give one, "
                "or name the --by value or label of each, as in NAME=MIN:MAX:STEP"
            )
    return {
        label: dataclasses.replace(
            spec,
            scale=given.get((label, None)) or given.get((None, None)),
            scales={
                value: scale
                for scope in (None, label)
                for (named, value), scale in given.items()
                if named == scope and value
            },
        )
        for label, spec in specs.items()
    }


def check_scale_names(specs: Iterable["LabelSpec"], by_values: Iterable[str | None]) -> None:
    """Refuse a scale for a name that is no label or --by value: the one that was meant would be inferred."""
    specs, values = list(specs), [value for value in by_values if value is not None]
    for name, scale in (pair for spec in specs for pair in spec.scales.items()):
        if find_value(name, values) is None:
            known = f"--by has {sample(values)}" if values else "for a prompt's scale, give --by COL too"
            raise InputError(
                f"--scale {name}={scale}: there is no label or --by value '{name}'. "
                f"The labels are {sample([spec.name for spec in specs])}; {known}"
            )
