"""From numba's typed code to LLVM's, with less of it for variables, fields, array items and calls.

Arrays are indexed as in C: only a literal position, such as -1, counts from the end. numba wraps every
negative position round as Python does. That test on each read and write keeps loops from being vectorised,
and hides a position that is negative by mistake from the bounds check.
"""

import collections
import functools
import itertools
import operator
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import callconv, cgutils, debuginfo, ir, lowering, typing

from prosa_kernels.compiler.calls import Routine, function_type
from prosa_kernels.compiler.inference import Typed, operands
from prosa_kernels.compiler.linking import Library
from prosa_kernels.compiler.values import SHAPE, Part, Values

_numbers = itertools.count()


def _is_from_end(position: Any) -> bool:
    return isinstance(position, types.IntegerLiteral) and position.literal_value < 0


def _unsigned(position: Any) -> Any:
    if isinstance(position, types.Tuple | types.UniTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in position.types])
    return types.uintp if isinstance(position, types.Integer) and not _is_from_end(position) else position


@functools.cache
def _operation(context: Any, operation: Any, arguments: tuple[Any, ...]) -> Any:
    function = context.typing_context.resolve_value_type(operation)
    return context.get_function(function, function.get_call_type(context.typing_context, arguments, {}))


def _holds_everywhere(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_holds_everywhere, value))
    return isinstance(value, Part | llvm.Constant | llvm.Argument)


class Lowering(lowering.Lower):
    def __init__(self, context: Any, typed: Typed, arguments: tuple[Any, ...]) -> None:
        self.context, self.func_ir, self.fndesc = context, typed.code, typed
        self._signature = typing.signature(typed.result, *arguments)
        identity = typed.code.func_id
        name = f"{identity.modname}.{identity.func_qualname}.{next(_numbers)}"
        self.module = context.create_module(name)
        self.function = llvm.Function(self.module, function_type(context, typed.result, []), name)
        self.builder = llvm.IRBuilder(self.function.append_basic_block())
        self.debuginfo = debuginfo.DummyDIBuilder(self.module, None, context, False)
        self._loc_notify_registry = ()
        self._values = Values(context, self.builder)
        self._known: dict[str, Any] = {}  # Variables that need no slot in memory.
        self._slots: dict[str, Any] = {}
        self._out_of_bounds: Any = None
        self._find_simple_variables()

    def _find_simple_variables(self) -> None:
        """Find those that are assigned once, and those of them that are read only later in that block."""
        assignments, shared = collections.Counter[str](), set()
        for block in self.func_ir.blocks.values():
            assigned = set()
            for statement in block.body:
                shared.update(name for name in operands(statement) if name not in assigned)
                if isinstance(statement, ir.Assign):
                    assigned.add(statement.target.name)
                    assignments[statement.target.name] += 1
        self._assigned_once = {name for name, count in assignments.items() if count == 1}
        self._local = self._assigned_once - shared

    def routine(self, inlined: bool) -> Routine:
        blocks, library = self.func_ir.blocks, Library()
        self.function.linkage = "linkonce_odr"
        self.function.attributes.add("alwaysinline" if inlined else "noinline")
        for output in self.function.args:
            output.add_attribute("noalias")
        self.blkmap = {label: self.function.append_basic_block() for label in sorted(blocks)}
        self.builder.branch(self.blkmap[min(blocks)])
        with self.context.push_code_library(library):
            for label, start in self.blkmap.items():
                self.builder.position_at_end(start)
                for statement in blocks[label].body:
                    self.loc = statement.loc
                    try:
                        self.lower_inst(statement)
                    except Exception as error:
                        error.add_note(f"while compiling {statement.loc}")
                        raise
        library.add_ir_module(self.module)
        returns = (block.terminator for block in self.function.blocks if block.terminator.opname == "ret")
        may_raise = any(each.return_value is not callconv.RETCODE_OK for each in returns)
        parameters = {path: parameter.type for path, parameter in self._values.parameters.items()}
        return Routine(self.function.name, self._signature, parameters, may_raise, library)

    # Variables

    def _slot(self, name: str) -> Any:
        if name not in self._slots:
            kind = self.context.get_value_type(self.typeof(name))
            builder = llvm.IRBuilder()
            builder.position_before(self.function.entry_basic_block.terminator)
            self._slots[name] = builder.alloca(kind)
            builder.store(kind(None), self._slots[name])
        return self._slots[name]

    def _value(self, name: str) -> Any:
        return self._known[name] if name in self._known else self.builder.load(self._slot(name))

    def _cast(self, value: Any, kind: Any, wanted: Any) -> Any:
        if kind is wanted:
            return value
        return self.context.cast(self.builder, self._values.whole(value, kind), kind, wanted)

    def _value_as(self, variable: Any, wanted: Any) -> Any:
        return self._cast(self._value(variable.name), self.typeof(variable.name), wanted)

    def loadvar(self, name: str) -> Any:
        return self._values.whole(self._value(name), self.typeof(name))

    def _assign(self, name: str, value: Any) -> None:
        is_fixed = name in self._assigned_once and name not in self._slots and _holds_everywhere(value)
        if is_fixed or name in self._local:
            self._known[name] = value
        else:
            self.builder.store(self._values.whole(value, self.typeof(name)), self._slot(name))

    def incref(self, typ: Any, val: Any) -> None:
        """Nothing is allocated, so no references are counted."""

    decref = incref

    # Statements and expressions

    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, ir.Assign):
            self._assign(inst.target.name, self.lower_assign(self.typeof(inst.target.name), inst))
        elif isinstance(inst, ir.StaticSetItem) and isinstance(self.typeof(inst.target.name), types.Array):
            self.lower_setitem(inst.target, inst.index_var, inst.value, self.fndesc.calltypes[inst])
        elif isinstance(inst, ir.Return):
            result = self._signature.return_type
            if isinstance(result, types.Optional):
                raise TypeError("compiled code must return a value on every path, or on none")
            value = self.context.get_return_value(self.builder, result, self.loadvar(inst.value.name))
            self.builder.store(value, self.function.args[0])
            self.builder.ret(callconv.RETCODE_OK)
        else:
            super().lower_inst(inst)

    def lower_assign(self, ty: Any, inst: Any) -> Any:
        if isinstance(inst.value, ir.Arg):
            return self._cast(Part((inst.value.index,)), self._signature.args[inst.value.index], ty)
        if isinstance(inst.value, ir.Var):
            return self._value_as(inst.value, ty)
        if isinstance(ty, types.Function | types.NumberClass | types.Module):
            return self.context.get_dummy_value()
        return super().lower_assign(ty, inst)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "build_tuple":
            return [self._value_as(item, kind) for item, kind in zip(expr.items, resty, strict=True)]
        if expr.op in ("getattr", "static_getitem", "exhaust_iter"):
            kind, name = self.typeof(expr.value.name), expr.value.name
            if expr.op == "getattr" and isinstance(kind, types.BaseNamedTuple) and expr.attr in kind.fields:
                at = kind.fields.index(expr.attr)
                return self._cast(self._values.part(self._value(name), (at,)), kind[at], resty)
            if expr.op == "getattr" and isinstance(kind, types.Array) and expr.attr == "shape":
                return self._values.part(self._value(name), (SHAPE,))
            if expr.op == "static_getitem" and isinstance(kind, types.Array) and expr.index_var:
                return self.lower_getitem(
                    resty, expr, expr.value, expr.index_var, self.fndesc.calltypes[expr]
                )
            if isinstance(kind, types.BaseTuple):
                if expr.op == "exhaust_iter":
                    return self._value(name)
                if expr.op == "static_getitem" and isinstance(expr.index, int):
                    at = expr.index % len(kind)
                    return self._cast(self._values.part(self._value(name), (at,)), kind[at], resty)
        return super().lower_expr(resty, expr)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        if op in (operator.pow, operator.ipow):  # Only these have better code for a constant operand.
            return super().lower_binop(resty, expr, op)
        signature = self.fndesc.calltypes[expr]
        sides = [self._cast_var(*side) for side in zip((expr.lhs, expr.rhs), signature.args, strict=True)]
        result = _operation(self.context, op, signature.args)(self.builder, sides)
        return self._cast(result, signature.return_type, resty)

    def lower_call(self, resty: Any, expr: Any) -> Any:
        signature, function = self.fndesc.calltypes[expr], self.typeof(expr.func.name)
        if expr.kws or expr.vararg or len(expr.args) != len(signature.args):
            return super().lower_call(resty, expr)
        called = function.get_impl_key(signature) if isinstance(function, types.Function) else None
        if called is len and isinstance(signature.args[0], types.Array):
            return self._cast(self._values.length(self._value(expr.args[0].name), 0), types.intp, resty)
        if not isinstance(called, Routine) and not isinstance(function, types.NamedTupleClass):
            return super().lower_call(resty, expr)
        result = [self._value_as(*each) for each in zip(expr.args, signature.args, strict=True)]
        if isinstance(called, Routine):
            result = called.call(self.context, self.builder, self._values, result)
        return self._cast(result, signature.return_type, resty)

    # Items of arrays

    def _check_bounds(self, position: Any, length: Any) -> None:
        builder = self.builder
        if self._out_of_bounds is None:
            self._out_of_bounds = self.function.append_basic_block()
            with builder.goto_block(self._out_of_bounds):
                self.return_exception(IndexError, (f"index is out of bounds in {self.function.name}",))
        within = self.function.append_basic_block()
        builder.cbranch(builder.icmp_unsigned("<", position, length), within, self._out_of_bounds)
        builder.position_at_end(within)

    def _item_pointer(self, variable: Any, index: Any) -> Any:
        """The address of `variable[index]`, or None if that is not one number of an array."""
        kind, index_kind = self.typeof(variable.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, types.BaseTuple)
        kinds = tuple(index_kind) if is_tuple else (index_kind,)
        if not isinstance(kind, types.Array) or not isinstance(kind.dtype, types.Number | types.Boolean):
            return None
        if len(kinds) != kind.ndim or not all(isinstance(each, types.Integer) for each in kinds):
            return None
        builder, values = self.builder, self._values
        array, indices = self._value(variable.name), self._value(index.name)
        offset = None
        for axis, each in enumerate(kinds):
            position = values.part(indices, (axis,) if is_tuple else ())
            position = values.whole(self._cast(position, each, types.intp), types.intp)
            if _is_from_end(each):
                position = builder.add(position, values.length(array, axis))
            if self.context.enable_boundscheck:
                self._check_bounds(position, values.length(array, axis))
            if kind.layout != "C":
                position = builder.mul(position, values.stride(array, axis))
            elif axis:
                offset = builder.mul(offset, values.length(array, axis))
            offset = builder.add(offset, position) if axis else position
        data = values.data(array, kind)
        if kind.layout == "C":
            return builder.gep(data, [offset])
        return builder.bitcast(builder.gep(builder.bitcast(data, cgutils.voidptr_t), [offset]), data.type)

    def _unwrapped(self, position: Any, signature: Any) -> Any:
        container, _, *value = signature.args
        if not isinstance(container, types.Array):
            return signature
        unsigned = _unsigned(self.typeof(position.name))
        return signature.replace(args=(container, types.unliteral(unsigned), *value))

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        pointer = self._item_pointer(value, index)
        if pointer is None:
            return super().lower_getitem(resty, expr, value, index, self._unwrapped(index, signature))
        kind = self.typeof(value.name)
        item = self.context.unpack_value(self.builder, kind.dtype, pointer, None if kind.aligned else 1)
        return self._cast(item, kind.dtype, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> None:
        pointer = self._item_pointer(target_var, index_var)
        if pointer is None:
            super().lower_setitem(target_var, index_var, value_var, self._unwrapped(index_var, signature))
            return
        kind = self.typeof(target_var.name)
        item = self._cast(self._cast_var(value_var, signature.args[2]), signature.args[2], kind.dtype)
        self.context.pack_value(self.builder, kind.dtype, item, pointer, None if kind.aligned else 1)
