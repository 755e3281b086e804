"""What learners see of a text.

Each `Block` computes some of a batch's `Features`. A `Design` is fitted to one training set, and turns
features into the `Matrix` that learners and predictors read.
"""

from prosa.features.blocks import BLOCKS, all_kinds, block_of, parse_blocks
from prosa.features.blocks.extra import Extra, check_extras, read_extras
from prosa.features.blocks.protocol import MIN_WRITERS, Batch, Block, Dense
from prosa.features.design import Design, fit_design
from prosa.features.features import BlockSettings, Features, compute_features
from prosa.features.matrix import Matrix

__all__ = [
    "BLOCKS",
    "MIN_WRITERS",
    "Batch",
    "Block",
    "BlockSettings",
    "Dense",
    "Design",
    "Extra",
    "Features",
    "Matrix",
    "all_kinds",
    "block_of",
    "check_extras",
    "compute_features",
    "fit_design",
    "parse_blocks",
    "read_extras",
]
