"""Index arrays as C does: only a literal position, such as -1, counts from the end.

numba wraps every negative position round as Python does. That test on each read and write keeps loops from
being vectorised, and hides a position that is negative by mistake from the bounds check.
"""

from typing import Any

from numba import types
from numba.core import compiler_machinery, lowering, typed_passes


def _unsigned(position: Any) -> Any:
    if isinstance(position, types.Tuple | types.UniTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in position.types])
    if isinstance(position, types.IntegerLiteral) and position.literal_value < 0:
        return position
    return types.uintp if isinstance(position, types.Integer) else position


class _Lower(lowering.Lower):
    def _unwrapped(self, position: Any, signature: Any) -> Any:
        container, _, *value = signature.args
        if not isinstance(container, types.Array):
            return signature
        unsigned = _unsigned(self.typeof(position.name))
        return signature.replace(args=(container, types.unliteral(unsigned), *value))

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        return super().lower_getitem(resty, expr, value, index, self._unwrapped(index, signature))

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        return super().lower_setitem(target_var, index_var, value_var, self._unwrapped(index_var, signature))


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class UnwrappedLowering(typed_passes.BaseNativeLowering):
    _name: Any = "prosa_lowering"
    lowering_class = _Lower
