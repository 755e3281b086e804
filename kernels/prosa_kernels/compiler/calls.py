"""A function that has been lowered, and the way to call it."""

from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import callconv, cgutils

from prosa_kernels.compiler.linking import Library
from prosa_kernels.compiler.values import Path, Values


def function_type(context: Any, result: Any, parameters: list[Any]) -> Any:
    """As in numba, a function returns a status, and stores its result or its error through a pointer."""
    outputs = [context.call_conv.get_return_type(result), callconv.excinfo_ptr_t.as_pointer()]
    return ir.FunctionType(callconv.errcode_t, outputs + parameters)


@dataclass(eq=False)
class Routine:
    name: str
    signature: Any
    parameters: dict[Path, Any]  # The LLVM type of each part of its arguments that it reads.
    may_raise: bool
    library: Library

    def invoke(self, context: Any, builder: Any, parameters: list[Any], error: Any) -> tuple[Any, Any]:
        """Write a call, and return its status and its result."""
        result = self.signature.return_type
        kind = function_type(context, result, list(self.parameters.values()))
        with builder.goto_entry_block():
            slot = builder.alloca(kind.args[0].pointee)
        function = cgutils.get_or_insert_function(builder.module, kind, self.name)
        status = builder.call(function, [slot, error, *parameters])
        return status, context.get_returned_value(builder, result, builder.load(slot))

    def call(self, context: Any, builder: Any, values: Values, arguments: list[Any]) -> Any:
        """Write a call from compiled code, which passes an error on to its own caller."""
        context.add_linking_libs([self.library, *self.library.needs])
        parameters = [values.read(arguments, path, kind) for path, kind in self.parameters.items()]
        status, result = self.invoke(context, builder, parameters, builder.function.args[1])
        if self.may_raise:
            with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status, callconv.RETCODE_OK)):
                builder.ret(status)
        return result
