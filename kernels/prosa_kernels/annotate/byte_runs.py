"""Reads the bytes of a word all at once. A loop over them would end at a branch that cannot be guessed."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.annotate.characters import SPACE
from prosa_kernels.intrinsics import arguments, broadcast, intrinsic, load

RUN_BYTES = 16

_BYTE, _BITS, _HALF, _WHOLE = (ir.IntType(bits) for bits in (8, RUN_BYTES, 64, 128))
_BYTES = ir.VectorType(_BYTE, RUN_BYTES)
# No chunk's first run cancels these: that would take control characters.
_SALTS = (0xA0761D6478BD642F, 0xE7037ED1A0B428DB)


def _between(builder: Any, run: Any, low: int, high: int) -> Any:
    """A bit for each byte."""
    above = builder.sub(run, _BYTES([low] * RUN_BYTES))
    bits = builder.bitcast(builder.icmp_unsigned("<=", above, _BYTES([high - low] * RUN_BYTES)), _BITS)
    return builder.zext(bits, _HALF)


def _mix(builder: Any, state: Any, run: Any) -> Any:
    """The two halves of the 128-bit product of the run's two halves, folded into one."""
    halves = builder.bitcast(run, ir.VectorType(_HALF, 2))
    low, high = (builder.xor(builder.extract_element(halves, _HALF(n)), _HALF(_SALTS[n])) for n in (0, 1))
    product = builder.mul(builder.zext(builder.xor(low, state), _WHOLE), builder.zext(high, _WHOLE))
    return builder.trunc(builder.xor(product, builder.lshr(product, _WHOLE(64))), _HALF)


@intrinsic
def read_run(_: Any, text: Any, at: Any, most: Any, state: Any) -> Any:
    """Read up to `most` of the RUN_BYTES from `at` on, and stop where a white space character may begin.

    Return how many were read, how many of those continue a character, and the hash `state` after them.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        text, at, most, state = arguments(context, builder, signature, values)
        run = load(builder, text.run(at, RUN_BYTES), _BYTE, RUN_BYTES)
        most = builder.select(builder.icmp_signed("<", most, _HALF(RUN_BYTES)), most, _HALF(RUN_BYTES))
        stops = builder.shl(_HALF(1), most)
        for leads in ((0, SPACE), (0xC2, 0xC2), (0xE1, 0xE3)):  # Those that `space_width` looks at.
            stops = builder.or_(stops, _between(builder, run, *leads))
        length = builder.cttz(stops, cgutils.true_bit)
        lengths = broadcast(builder, builder.trunc(length, _BYTE), RUN_BYTES)
        run = builder.select(
            builder.icmp_signed("<", _BYTES(list(range(RUN_BYTES))), lengths), run, _BYTES(None)
        )
        continuations = builder.ctpop(_between(builder, run, 0x80, 0xBF))
        return context.make_tuple(
            builder, signature.return_type, (length, continuations, _mix(builder, state, run))
        )

    result = types.Tuple((types.intp, types.intp, types.uint64))
    return result(text, types.intp, types.intp, types.uint64), generate
