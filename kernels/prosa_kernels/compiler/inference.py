"""From a Python function to numba's typed code, by only those of numba's passes that kernels need."""

import copy
import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

from numba import extending, types
from numba.core import analysis, bytecode, errors, interpreter, ir, ir_utils, rewrites, ssa, typeinfer
from numba.core.typed_passes import PreLowerStripPhis


class Typed(NamedTuple):
    code: Any
    typemap: dict[str, Any]
    result: Any
    calltypes: dict[Any, Any]


def _key(value: Any) -> Any:
    """A type's number. To hash a named tuple's type would be to hash all of its fields."""
    if isinstance(value, types.Type):
        return value._code
    if isinstance(value, dict):
        return _key(tuple(value.items()))
    return tuple(map(_key, value)) if isinstance(value, tuple | list) else (type(value), repr(value))


def remembering(context: Any, *methods: str) -> Any:
    """A copy of one of numba's contexts, in which these methods answer each question once."""

    def remember(method: Callable[..., Any]) -> Callable[..., Any]:
        answers = {}

        def answer(*arguments: Any, **options: Any) -> Any:
            key = _key(arguments), _key(options) if options else None
            if key not in answers:
                # The question is kept, because a type that is made anew gets a new number.
                answers[key] = method(*arguments, **options), arguments, options
            return answers[key][0]

        return answer

    context = copy.copy(context)
    for name in methods:
        setattr(context, name, remember(getattr(context, name)))
    return context


def operands(statement: Any) -> list[str]:
    """The variables that a statement reads."""
    read = statement.value if isinstance(statement, ir.Assign) else statement
    if isinstance(read, ir.Var):
        return [read.name]
    return [variable.name for variable in read.list_vars()] if isinstance(read, ir.Inst) else []


class _Constraints(typeinfer.ConstraintNetwork):
    """numba types every statement again until nothing changes. This skips those whose operands stayed."""

    def __init__(self) -> None:
        super().__init__()
        self.reading: list[str] = []  # The operands of the statement whose constraints are being added.
        self._seen: dict[Any, list[int]] = {}
        self._errors: dict[Any, Exception] = {}

    def append(self, constraint: Any) -> None:
        self.constraints.append((constraint, self.reading))

    def propagate(self, inferer: Any) -> list[Exception]:
        variables = inferer.typevars
        for constraint, names in self.constraints:
            seen = [getattr(variables[name].type, "_code", -1) for name in names]
            if self._seen.get(constraint) != seen:
                self._seen[constraint] = seen
                self._errors.pop(constraint, None)
                try:
                    constraint(inferer)
                except errors.TypingError as error:  # An operand may yet get a wider type.
                    self._errors[constraint] = errors.TypingError(str(error), loc=constraint.loc)
        return list(self._errors.values())


class _Inferer(typeinfer.TypeInferer):
    def constrain_statement(self, inst: Any) -> None:
        self.constraints.reading = operands(inst)
        super().constrain_statement(inst)


@functools.cache
def _extremes() -> dict[Any, Any]:
    """`min` and `max` written in place. numba compiles a function for each mix of types."""
    from numba.cpython import builtins

    def in_place(of_tuple: Any) -> Any:
        def extreme(context: Any, *numbers: Any) -> Any:
            return of_tuple._defn(context, types.StarArgTuple.from_types(numbers))

        return extending.intrinsic(extreme)

    return {"min": in_place(builtins.min_vararg), "max": in_place(builtins.max_vararg)}


def infer(context: Any, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Typed:
    identity = bytecode.FunctionIdentity.from_function(function)
    code = interpreter.Interpreter(identity).interpret(bytecode.ByteCode(identity))
    for block in code.blocks.values():
        for assignment in block.find_insts(ir.Assign):
            value = assignment.value
            if isinstance(value, ir.Global) and (value.value is min or value.value is max):
                value.value = _extremes()[value.value.__name__]
    analysis.dead_branch_prune(code, arguments)
    state = SimpleNamespace(func_ir=code, typemap=None, calltypes=None)
    rewrites.rewrite_registry.apply("before-inference", state)
    code = ssa.reconstruct_ssa(code)
    code._definitions = ir_utils.build_definitions(code.blocks)

    context.typing_context.refresh()  # It learns of the intrinsics that were defined since the last time.
    inferer = _Inferer(context.typing_context, code, errors.WarningsFixer(errors.NumbaWarning))
    inferer.constraints = _Constraints()
    with context.typing_context.callstack.register(context.target, inferer, identity, arguments):
        for position, (name, kind) in enumerate(zip(code.arg_names, arguments, strict=True)):
            inferer.seed_argument(name, position, kind)
        inferer.build_constraint()
        inferer.propagate()
        typemap, result, calltypes = inferer.unify()
    return Typed(PreLowerStripPhis()._strip_phi_nodes(code), typemap, result, calltypes)
