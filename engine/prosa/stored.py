"""The base of the dataclasses that a model is made of, and the types of their arrays.

A `Stored` dataclass's fields and type hints say what its model file holds. `prosa.model.file` reads and
writes them, and gives each its name in the format. A field that a later release adds must have a default.
"""

import dataclasses
import functools
import typing
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from prosa_kernels.jit import Array, frozen

Floats = Annotated[Array, np.float32, 1]
FloatTable = Annotated[Array, np.float32, 2]
Doubles = Annotated[Array, np.float64, 1]
Ints = Annotated[Array, np.int32, 1]
IntTable = Annotated[Array, np.int32, 2]
Hashes = Annotated[Array, np.uint64, 1]
Bytes = Annotated[Array, np.uint8, 1]
ByteTable = Annotated[Array, np.int8, 2]
AnyArray = Annotated[Array, None, None]


class Damage(ValueError):
    """What is wrong inside a model."""


def require(condition: Any, damage: str) -> None:
    if not condition:
        raise Damage(damage)


def _read_hints(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


field_types: Callable[[type], dict[str, Any]] = functools.cache(_read_hints)


@typing.dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(dataclasses.field,))
class Stored:
    """Each subclass is a frozen dataclass, which is compared by value only if it is declared with `eq=True`.

    Arrays take their stored type at once, so that a model in memory scores exactly as its file does.
    """

    def __init_subclass__(cls, eq: bool = False) -> None:
        dataclasses.dataclass(frozen=True, eq=eq)(cls)

    def __post_init__(self) -> None:
        for name, hint in field_types(type(self)).items():
            if typing.get_origin(hint) is Annotated:
                array = np.ascontiguousarray(getattr(self, name), hint.__metadata__[0])
                object.__setattr__(self, name, frozen(array))

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled arrays would be writable, which kernels compile again for; caches stay behind.
        return type(self), tuple(getattr(self, name) for name in field_types(type(self)))
