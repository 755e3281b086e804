"""The function through which Python calls a kernel. It unpacks only what the kernel reads."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils

from prosa_kernels.compiler.calls import Routine
from prosa_kernels.compiler.values import Path


def write_entry(context: Any, kernel: Routine, name: str) -> Any:
    """An LLVM module with a Python C function. numba's dispatcher has checked the types of its arguments."""
    if context.data_model_manager[kernel.signature.return_type].contains_nrt_meminfo():
        raise TypeError(f"{kernel.name} returns an array: let it fill one that it is passed")
    module, pointer = context.create_module(name), cgutils.voidptr_t
    function = ir.Function(module, ir.FunctionType(pointer, [pointer] * 3), name)
    builder = ir.IRBuilder(function.append_basic_block())
    python = context.get_python_api(builder)

    @functools.cache
    def item(path: Path) -> Any:
        return python.tuple_getitem(item(path[:-1]), path[-1]) if path else function.args[1]

    @functools.cache
    def array(path: Path, kind: Any) -> Any:
        fields = builder.alloca(context.get_value_type(kind))
        python.numba_array_adaptor(item(path), builder.bitcast(fields, pointer))
        return fields

    def unpack(path: Path) -> Any:
        kind, depth = kernel.signature.args[path[0]], 1
        while isinstance(kind, types.BaseTuple):
            kind, depth = kind[path[depth]], depth + 1
        if isinstance(kind, types.Array):
            return builder.load(cgutils.gep_inbounds(builder, array(path[:depth], kind), 0, *path[depth:]))
        if not isinstance(kind, types.Number | types.Boolean):
            raise TypeError(f"{kernel.name} takes a {kind}: pass arrays, numbers and tuples of them")
        return python.to_native_value(kind, item(path)).value

    error = builder.alloca(callconv.excinfo_ptr_t)
    parameters = [unpack(path) for path in kernel.parameters]
    thread = python.save_thread()
    status, result = kernel.invoke(context, builder, parameters, error)
    python.restore_thread(thread)
    if kernel.may_raise:
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status, callconv.RETCODE_OK)):
            exception = python.unserialize(builder.load(error))
            with builder.if_then(cgutils.is_not_null(builder, exception)):
                python.raise_object(exception)
            builder.ret(python.get_null_object())
    builder.ret(python.from_native_return(kernel.signature.return_type, result, None))
    return module
