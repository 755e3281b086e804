"""The block of word vectors."""

from typing import Any

from prosa.features.blocks.protocol import NO_COLUMNS, Batch, Block, Dense
from prosa.features.ngrams import content_words
from prosa_kernels.learn.texts import mean_vectors
from prosa_kernels.model.word_data import VECTOR_SIZE

_NAMES = [f"vector:{axis}" for axis in range(VECTOR_SIZE)]


class Vectors(Block):
    """The mean vector of a text's content words. A language without a pack has none."""

    name = "vectors"
    prefix = "vector"
    usual_for_auto = True
    own_member = "kernel"
    kernel_weight = 1.5
    title = "word meanings"

    def measure(self, batch: Batch, prepared: Any) -> Dense:
        if (word_data := batch.extraction.word_data) is None:
            return NO_COLUMNS
        content = content_words(batch.extraction.tokens)
        return Dense(_NAMES, mean_vectors(content.symbols, content.offsets, word_data))

    def is_nameable(self, column: str) -> bool:
        """One axis of a vector tells a reader nothing."""
        return False
