"""The networks' arithmetic, as portable LLVM vector operations.

numba's vectoriser cannot keep a whole layer in registers. All are on integers, so every processor gives the
same annotation.
"""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from prosa_kernels.hints import CACHE_LINE, prefetch
from prosa_kernels.intrinsics import arguments, call, intrinsic, load, store
from prosa_kernels.jit import Array, helper

EMBEDDING = 64  # numbers that describe a type
WIDTH = 128  # hidden units
LANES = 16  # outputs computed together
OUTCOMES = 512  # Every outcome of a choice is below this.
RUN = 8  # inputs read together
SATURATION = 255  # a hidden unit is clip(sum, 0, SATURATION) ** 2 >> SQUARE_SHIFT
SQUARE_SHIFT = 4
PROJECTION_SHIFT = 12
#: Feature rows are small, so this many are added as int8, where a sum stops at the limits of that type.
NARROW_SUM = 3

_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)


def _splat(like: Any, value: int) -> Any:
    return ir.Constant(like.type, [value] * like.type.count)


def _pick(builder: Any, vector: Any, lanes: Any, following: Any = None) -> Any:
    lanes = list(lanes)
    mask = ir.Constant(ir.VectorType(_INT, len(lanes)), lanes)
    return builder.shuffle_vector(vector, following or vector, mask)


def _add_neighbours(builder: Any, vector: Any, following: Any = None) -> Any:
    """Lane 2i plus lane 2i + 1, of one vector or of two end to end."""
    count = vector.type.count * (2 if following else 1)
    return builder.add(*(_pick(builder, vector, range(odd, count, 2), following) for odd in (0, 1)))


def _forget(builder: Any) -> None:
    """No instruction, only a barrier. LLVM sees a multiply-add only where its operands are fresh loads."""
    builder.fence("seq_cst", "singlethread")


def _clip(builder: Any, vector: Any, low: int, high: int) -> Any:
    vector = builder.select(
        builder.icmp_signed(">", vector, _splat(vector, low)), vector, _splat(vector, low)
    )
    return builder.select(
        builder.icmp_signed("<", vector, _splat(vector, high)), vector, _splat(vector, high)
    )


def _multiply_pairs(builder: Any, left: Any, right: Any) -> Any:
    """left[2i] * right[2i] + left[2i + 1] * right[2i + 1], from int16 to int32."""
    wide = ir.VectorType(_INT, left.type.count)
    return _add_neighbours(builder, builder.mul(builder.sext(left, wide), builder.sext(right, wide)))


def _reduce(builder: Any, operation: str, vector: Any) -> Any:
    name = f"llvm.vector.reduce.{operation}.v{vector.type.count}i32"
    return builder.sext(call(builder, name, _INT, vector), cgutils.intp_t)


def _multiply_block(builder: Any, inputs: Any, weights: Any, count: int) -> Any:
    """LANES int32 outputs from `count` int16 inputs, and weights laid out as [run of inputs][lane][RUN]."""
    size = 2 * LANES  # weights in one multiplication: those of a few lanes
    zero = ir.Constant(ir.VectorType(_INT, LANES), None)
    totals = [cgutils.alloca_once_value(builder, zero) for _ in range(RUN * LANES // size)]
    # Written out in full, the loop would need more registers than AVX2 has.
    with cgutils.for_range(builder, cgutils.intp_t(count // RUN)) as loop:
        first = builder.mul(loop.index, loop.index.type(RUN))
        run = load(builder, builder.gep(inputs, [first]), _SHORT, RUN)
        repeated = _pick(builder, run, [*range(RUN)] * (size // RUN))
        rows = builder.gep(weights, [builder.mul(first, first.type(LANES))])
        for part, total in enumerate(totals):
            row = load(builder, builder.gep(rows, [_INT(part * size)]), _SHORT, size)
            builder.store(builder.add(builder.load(total), _multiply_pairs(builder, repeated, row)), total)
    parts = [builder.load(total) for total in totals]
    while len(parts) > 1:
        parts = [_add_neighbours(builder, *parts[at : at + 2]) for at in range(0, len(parts), 2)]
    return parts[0]


def _add_saturating(builder: Any, left: Any, right: Any) -> Any:
    return call(builder, f"llvm.sadd.sat.v{left.type.count}i8", left.type, left, right)


@intrinsic
def activate(
    _: Any, word_rows: Any, words: Any, feature_rows: Any, features: Any, hidden: Any, row: Any
) -> Any:
    """Fill an int16 row of `hidden` from the sum of int8 rows, chosen from two tables by two tuples."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        word_rows, words, feature_rows, features, hidden, row = arguments(context, builder, signature, values)
        total = ir.Constant(ir.VectorType(_SHORT, WIDTH), None)
        for table, chosen, size in ((word_rows, words, 1), (feature_rows, features, NARROW_SUM)):
            positions = cgutils.unpack_tuple(builder, chosen)
            parts = -(-len(positions) // size)
            for part in range(parts):
                rows = (load(builder, table.row(at, WIDTH), _BYTE, WIDTH) for at in positions[part::parts])
                narrow = functools.reduce(functools.partial(_add_saturating, builder), rows)
                total = builder.add(total, builder.sext(narrow, total.type))
        total = _clip(builder, total, 0, SATURATION)
        squared = builder.lshr(builder.mul(total, total), _splat(total, SQUARE_SHIFT))
        store(builder, squared, hidden.row(row, WIDTH))

    word_tuple, feature_tuple = (types.UniTuple(types.intp, len(rows)) for rows in (words, features))
    return types.void(word_rows, word_tuple, feature_rows, feature_tuple, hidden, types.intp), generate


@intrinsic
def dot(_: Any, hidden: Any, at: Any, weights: Any, row: Any) -> Any:
    """The product of row `at` of `hidden` and one int16 row of `weights`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        hidden, at, weights, row = arguments(context, builder, signature, values)
        _forget(builder)
        total = ir.Constant(ir.VectorType(_INT, LANES), None)
        for offset in range(0, WIDTH, 2 * LANES):
            left = load(builder, builder.gep(hidden.row(at, WIDTH), [_INT(offset)]), _SHORT, 2 * LANES)
            right = load(builder, builder.gep(weights.row(row, WIDTH), [_INT(offset)]), _SHORT, 2 * LANES)
            total = builder.add(total, _multiply_pairs(builder, left, right))
        return _reduce(builder, "add", total)

    return types.intp(hidden, types.intp, weights, types.intp), generate


def _score_block(builder: Any, hidden: Any, at: Any, weights: Any, biases: Any, block: Any) -> Any:
    scores = _multiply_block(builder, hidden.row(at, WIDTH), weights.row(block, WIDTH * LANES), WIDTH)
    return builder.add(scores, load(builder, biases.row(block, LANES), _INT, LANES))


@intrinsic
def score_block(
    _: Any, hidden: Any, at: Any, weights: Any, biases: Any, block: Any, out: Any, row: Any
) -> Any:
    """Write a block's LANES int32 scores for row `at` of `hidden`, at LANES * `row` in `out`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        hidden, at, weights, biases, block, out, row = arguments(context, builder, signature, values)
        store(builder, _score_block(builder, hidden, at, weights, biases, block), out.row(row, LANES))

    return types.void(hidden, types.intp, weights, biases, types.intp, out, types.intp), generate


@intrinsic
def best_in_block(_: Any, hidden: Any, at: Any, weights: Any, biases: Any, outcomes: Any, block: Any) -> Any:
    """The highest of a block's LANES scores, with its outcome in place of its lowest bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        hidden, at, weights, biases, outcomes, block = arguments(context, builder, signature, values)
        scores = _score_block(builder, hidden, at, weights, biases, block)
        own = load(builder, outcomes.row(block, LANES), _INT, LANES)
        return _reduce(builder, "smax", builder.or_(builder.and_(scores, _splat(scores, -OUTCOMES)), own))

    return types.intp(hidden, types.intp, weights, biases, outcomes, types.intp), generate


@intrinsic
def project(
    _: Any, embeddings: Any, embedding: Any, weights: Any, block: Any, out: Any, position: Any
) -> Any:
    """Write LANES int8 values, one embedding times one block of weights, at LANES * `position` in `out`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        embeddings, embedding, weights, block, out, position = arguments(context, builder, signature, values)
        inputs = embeddings.row(embedding, EMBEDDING)
        total = _multiply_block(builder, inputs, weights.row(block, EMBEDDING * LANES), EMBEDDING)
        rounded = builder.add(total, _splat(total, 1 << PROJECTION_SHIFT - 1))
        row = _clip(builder, builder.ashr(rounded, _splat(total, PROJECTION_SHIFT)), -127, 127)
        store(builder, builder.trunc(row, ir.VectorType(_BYTE, LANES)), out.row(position, LANES))

    return types.void(embeddings, types.intp, weights, types.intp, out, types.intp), generate


@intrinsic
def multiply(_: Any, inputs: Any, weights: Any, block: Any, out: Any) -> Any:
    """Write LANES int32 values, EMBEDDING int16 inputs times one block of weights, at that block of `out`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        inputs, weights, block, out = arguments(context, builder, signature, values)
        own = weights.row(block, EMBEDDING * LANES)
        total = _multiply_block(builder, inputs.row(0, EMBEDDING), own, EMBEDDING)
        store(builder, total, out.row(block, LANES))

    return types.void(inputs, weights, types.intp, out), generate


@helper
def prefetch_rows(rows: Array, first: int, count: int) -> None:
    """Start loading int8 rows into the cache."""
    for offset in range(0, count * WIDTH, CACHE_LINE):
        prefetch(rows, first * WIDTH + offset)
