"""The weights of the tagger and the parser, two greedy networks of one hidden layer each, and their task."""

from typing import NamedTuple

from prosa_kernels.annotate.features import GROUPS, KINDS
from prosa_kernels.jit import Array

#: A word's *usual tag* is kind + KINDS * group, or 0 if it has none. The kind is taken without asking the
#: network whenever the word is in that group. With CERTAIN added, the group is too.
CERTAIN = KINDS * GROUPS


class Network(NamedTuple):
    feature_rows: Array  # int8 (FEATURE_ROWS, WIDTH)
    choice_blocks: Array  # int32 offsets: each choice has one or two output blocks, or none for one outcome
    choice_defaults: Array  # int32: that outcome
    outcomes: Array  # int32 (blocks, LANES)
    weights: Array  # int16 (blocks, WIDTH / RUN, LANES, RUN)
    biases: Array  # int32 (blocks, LANES)
    move_weights: Array  # int16 (3, WIDTH); SHIFT always scores 0
    move_biases: Array  # int32
    common_kinds: Array  # int32 (COMMON_WORDS, GROUPS)
    usual_tags: Array  # uint16, for the first words of the vocabulary: in lower case, and otherwise


class Sentences(NamedTuple):
    """A batch: the like-named fields of `Tokens`, and `kind`, which stands for tag and morphology."""

    sentence_tokens: Array
    form: Array
    shape: Array
    kind: Array  # uint16
    head: Array
    relation: Array
