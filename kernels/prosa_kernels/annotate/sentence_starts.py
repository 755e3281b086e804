"""The arithmetic of `prosa.annotation.segmenter`. It is compiled only when a text first needs it."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.vectors import EMBEDDING, LANES, RUN, multiply
from prosa_kernels.jit import Array, frozen, helper, kernel, wide

#: Each layer reads a word and its two neighbours at this distance.
REACHES = (1, 2, 4, 1, 2)
#: Values and biases count in steps of one over the first, and weights of one over the second.
UNIT, WEIGHT_UNIT = 64, 256
LARGEST_VALUE = 1023
#: So many words on each side bear on a word's odds.
MARGIN = sum(REACHES)

_FARTHEST = max(REACHES)
#: They hold a word's products with the weights of a later, its own and an earlier word.
_BLOCKS = 3 * EMBEDDING // LANES
_WEIGHT_BITS = WEIGHT_UNIT.bit_length() - 1


class Layers(NamedTuple):
    embeddings: Array  # int8 (rows, EMBEDDING)
    weights: Array  # int16 (layers, blocks as `multiply` reads them)
    biases: Array  # int16 (layers, EMBEDDING)
    output: Array  # int16 (EMBEDDING + 1); the last is the bias


def arrange(embeddings: Array, layers: Array, output: Array) -> Layers:
    """`layers` is (layers, 3 * EMBEDDING + 1, EMBEDDING): the weights for three words, and a bias."""
    blocks = layers[:, :-1].reshape(len(layers), 3, EMBEDDING // RUN, RUN, EMBEDDING // LANES, LANES)
    weights = blocks.transpose(0, 1, 4, 2, 5, 3).reshape(len(layers), -1)
    return Layers(*map(frozen, (embeddings, weights, layers[:, -1].copy(), output)))


@helper
def _apply_layer(layers: Layers, layer: int, size: int, values: Array, products: Array) -> None:
    """The products of word w are in row w + _FARTHEST, between rows of zeros."""
    for word in range(size):
        for block in range(_BLOCKS):
            multiply(values[word], layers.weights[layer], block, products[_FARTHEST + word])
    reach = REACHES[layer]
    for word in range(size):
        at = _FARTHEST + word
        for unit in range(EMBEDDING):
            total = products[at - reach, unit] + products[at, EMBEDDING + unit]
            total = np.int32(total + products[at + reach, 2 * EMBEDDING + unit])
            # A half is rounded to the even number, as in training.
            rounded = np.int32(total + WEIGHT_UNIT // 2 - 1 + (total >> _WEIGHT_BITS & 1)) >> _WEIGHT_BITS
            gain = max(np.int32(rounded + layers.biases[layer, unit]), np.int32(0))
            values[word, unit] = min(np.int32(values[word, unit] + gain), np.int32(LARGEST_VALUE))


@kernel
def _read(layers: Layers, rows: Array, offsets: Array, values: Array, products: Array, odds: Array) -> None:
    portion = len(values) - 2 * MARGIN
    for passage in range(len(offsets) - 1):
        start, end = wide(offsets[passage]), wide(offsets[passage + 1])
        for first in range(start, end, portion):
            origin = max(first - MARGIN, start)
            size = min(first + portion + MARGIN, end) - origin
            for word in range(size):
                case, mark, ending, form = rows[origin + word]
                for unit in range(EMBEDDING):
                    values[word, unit] = (
                        layers.embeddings[case, unit] + layers.embeddings[mark, unit]
                        + layers.embeddings[ending, unit] + layers.embeddings[form, unit]
                    )  # fmt: skip
            for row in range(size + _FARTHEST, size + 2 * _FARTHEST):
                for unit in range(3 * EMBEDDING):
                    products[row, unit] = 0
            for layer in range(len(REACHES)):
                _apply_layer(layers, layer, size, values, products)
            for word in range(first, min(first + portion, end)):
                total = 0
                for unit in range(EMBEDDING):
                    total += values[word - origin, unit] * layers.output[unit]
                odds[word] = (total / WEIGHT_UNIT + layers.output[-1]) / UNIT


def start_odds(layers: Layers, rows: Array, offsets: Array, portion: int = 256) -> Array:
    """For each word, the log odds that it starts a sentence. `offsets` divides the words among passages.

    `rows` has the four rows of the embeddings that stand for each word. They are read a `portion` at a time.
    """
    odds, values = np.empty(len(rows)), np.empty((portion + 2 * MARGIN, EMBEDDING), np.int16)
    products = np.zeros((len(values) + 2 * _FARTHEST, 3 * EMBEDDING), np.int32)
    _read(layers, frozen(rows), frozen(offsets), values, products, odds)
    return odds


@kernel
def choose_apart(words: Array, distance: int, is_chosen: Array) -> None:
    """Choose each word in turn, unless a chosen one is nearer than `distance`."""
    for word in words:
        is_clear = True
        for near in range(max(word - distance + 1, 0), min(word + distance, len(is_chosen))):
            is_clear &= not is_chosen[near]
        is_chosen[word] = is_clear
