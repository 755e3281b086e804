"""Compile a function for the types of its arguments: a helper to LLVM code, and a kernel to machine code."""

import contextlib
import functools
import gc
import inspect
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from numba import types
from numba.core import callconv, compiler, targetconfig
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate

from prosa_kernels.compiler import linking
from prosa_kernels.compiler.calls import Routine
from prosa_kernels.compiler.entry import write_entry
from prosa_kernels.compiler.inference import infer, remembering
from prosa_kernels.compiler.lowering import Lowering
from prosa_kernels.compiler.values import Values


@functools.cache
def _context() -> Any:
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    # With NumPy's error model 0.0 / 0 is NaN, which the index frame turns into null. Without numba's runtime
    # nothing can allocate, so nothing counts references, which otherwise dominates short helpers.
    context = cpu_target.target_context.subtarget(enable_nrt=False)
    context.error_model = callconv.create_error_model("numpy", context)
    context.typing_context = remembering(
        context.typing_context, "resolve_function_type", "resolve_getattr", "unify_pairs", "unify_types"
    )
    context.get_function = functools.cache(context.get_function)
    return context


def _routine(function: Callable[..., Any], arguments: tuple[Any, ...], inlined: bool) -> Routine:
    # The functions that numba compiles for built-ins inherit these flags.
    flags = compiler.Flags()
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", True
    with targetconfig.ConfigStack().enter(flags):
        context = _context()
        return Lowering(context, infer(context, function, arguments), arguments).routine(inlined)


@contextlib.contextmanager
def _garbage_kept() -> Iterator[None]:
    """The compiler makes millions of objects, which the collector would search again and again."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def compile_kernel(function: Callable[..., Any], arguments: tuple[Any, ...], name: str) -> bytes:
    """An object file in which `name` is a Python C function. The caller holds numba's compiler lock."""
    with _garbage_kept():
        kernel, context = _routine(function, arguments, inlined=False), _context()
        return linking.machine_code(context.codegen(), write_entry(context, kernel, name), kernel.library)


class Helper:
    """A function that kernels call, and that plain numba functions can call too."""

    def __init__(self, function: Callable[..., Any], inlined: bool) -> None:
        functools.update_wrapper(self, function)
        self.py_func, self._inlined = function, inlined
        self._routines: dict[tuple[Any, ...], Routine] = {}

    def __call__(self, *_: Any) -> NoReturn:
        raise TypeError(f"only compiled code can call {self.py_func.__name__}")

    def _compiled_for(self, arguments: tuple[Any, ...]) -> Routine:
        if arguments not in self._routines:
            routine = self._routines[arguments] = _routine(self.py_func, arguments, self._inlined)

            def call(context: Any, builder: Any, _: Any, values: Any) -> Any:
                return routine.call(context, builder, Values(context, builder), list(values))

            cpu_target.target_context.insert_func_defn([(call, routine, arguments)])
        return self._routines[arguments]

    @functools.cached_property
    def _numba_type_(self) -> Any:
        helper, parameters = self, inspect.signature(self.py_func)

        class Template(AbstractTemplate):
            key = helper.py_func

            def generic(self, args: Any, kws: Any) -> Any:
                # One version serves all literals and all widths of signed integers.
                given = map(types.unliteral, parameters.bind(*args, **kws).args)
                arguments = tuple(types.int64 if kind in types.signed_domain else kind for kind in given)
                return helper._compiled_for(arguments).signature.replace(pysig=parameters)

            def get_impl_key(self, signature: Any) -> Routine:
                return helper._compiled_for(signature.args)

        return types.Function(Template)
