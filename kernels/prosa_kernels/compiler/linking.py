"""Optimise and generate machine code once per kernel.

numba does both for every helper by itself, and again inside each function that calls it. Helpers are never
called from Python, so here they stay unoptimised LLVM code until a kernel takes them in.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from llvmlite import binding
from numba import _dynfunc


class Library:
    """The LLVM code of one function. The private names are those that numba's own libraries link with."""

    _reload_init = ()

    def __init__(self) -> None:
        #: The libraries that this one calls, directly or not. Each comes after one of its callers.
        self.needs: dict[Any, None] = {}
        self._module: Any = None

    def add_linking_library(self, library: Any) -> None:
        self.needs[library] = None

    def add_ir_module(self, module: Any) -> None:
        self._module = binding.parse_assembly(str(module))
        self._module.verify()

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        return self._module


def machine_code(codegen: Any, entry: Any, kernel: Library) -> bytes:
    """An object file whose only public function is that of the module `entry`."""
    module = binding.parse_assembly(str(entry))
    module.verify()
    for library in (kernel, *kernel.needs):
        module.link_in(library._get_module_for_linking(), preserve=True)
    for value in (*module.functions, *module.global_variables):
        if value.name.startswith("numba.dynamic.globals"):
            raise TypeError(f"{entry.name} reads a large global array and cannot be cached: pass it in")
        if not value.is_declaration and value.name != entry.name:
            value.linkage = binding.Linkage.internal
            value.name += ".private"  # Or code compiled later could be linked to this altered copy.
    passes = codegen._pass_builder()
    passes.getModulePassManager().run(module, passes)
    return bytes(codegen._tm.emit_object(module))


def load(codegen: Any, code: bytes, name: str, home: ModuleType) -> Callable[..., Any]:
    """The function `name` of an object file, as a Python function of the module `home`."""
    engine = codegen._engine._ee
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    address, environment = engine.get_function_address(name), _dynfunc.Environment(vars(home))
    function: Callable[..., Any] = _dynfunc.make_function(home, name, "", address, environment, ())
    return function
