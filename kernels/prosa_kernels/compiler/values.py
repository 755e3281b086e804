"""Tuples and arrays that are taken apart only as far as a function reads them.

numba passes every field of every array in a named tuple, which for `Tokens` makes 175 arguments of each call.
Writing that code, and optimising it away again, would be most of the work of compiling.
"""

import functools
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils

#: The way to a field: an argument's position, and then a position in each tuple or array below it.
Path = tuple[int, ...]
# Fields of numba's structure for an array.
_ITEMS, _ITEM_SIZE, DATA, SHAPE, _STRIDES = range(2, 7)


class Part(NamedTuple):
    """An argument, or a part of one, that has not been read yet."""

    path: Path


class Values:
    """Reads the values of one function. Each is an LLVM value, a `Part`, or a list for a tuple."""

    def __init__(self, context: Any, builder: Any) -> None:
        self._context, self._builder = context, builder
        #: The numbers and pointers that the function reads, each of which has become a parameter.
        self.parameters: dict[Path, Any] = {}

    def part(self, value: Any, path: Path) -> Any:
        if not path:
            return value
        if isinstance(value, Part):
            return Part(value.path + path)
        if isinstance(value, list):
            return self.part(value[path[0]], path[1:])
        return self._builder.extract_value(value, list(path))

    def read(self, value: Any, path: Path, llvm_type: Any) -> Any:
        """A number or a pointer inside `value`."""
        value = self.part(value, path)
        if not isinstance(value, Part):
            return value
        if value.path not in self.parameters:
            function = self._builder.function
            self.parameters[value.path] = parameter = ir.Argument(function, llvm_type)
            function.args += (parameter,)
        return self.parameters[value.path]

    def data(self, array: Any, kind: Any) -> Any:
        return self.read(array, (DATA,), self._context.get_data_type(kind.dtype).as_pointer())

    def length(self, array: Any, axis: int) -> Any:
        return self.read(array, (SHAPE, axis), cgutils.intp_t)

    def stride(self, array: Any, axis: int) -> Any:
        return self.read(array, (_STRIDES, axis), cgutils.intp_t)

    def whole(self, value: Any, kind: Any) -> Any:
        """The value as numba's own operations take it."""
        if not isinstance(value, Part | list):
            return value
        context = self._context
        if isinstance(kind, types.BaseTuple):
            items = [self.whole(self.part(value, (at,)), item) for at, item in enumerate(kind)]
            return context.make_tuple(self._builder, kind, items)
        if isinstance(kind, types.Array):
            return self._whole_array(value, kind)
        if kind == types.none:
            return context.get_dummy_value()
        return self.read(value, (), context.get_value_type(kind))

    def _whole_array(self, array: Any, kind: Any) -> Any:
        context, builder = self._context, self._builder
        shape = [self.length(array, axis) for axis in range(kind.ndim)]
        size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        fields: dict[Path, Any] = {
            (_ITEMS,): functools.reduce(builder.mul, shape),
            (_ITEM_SIZE,): size,
            (DATA,): self.data(array, kind),
        }
        for axis in range(kind.ndim):
            fields[SHAPE, axis] = shape[axis]
            fields[_STRIDES, axis] = (
                functools.reduce(builder.mul, shape[axis + 1 :], size)
                if kind.layout == "C"
                else self.stride(array, axis)
            )
        whole = context.get_value_type(kind)(None)
        for path, field in fields.items():
            whole = builder.insert_value(whole, field, list(path))
        return whole
