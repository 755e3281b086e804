"""From the tagger's kinds to tags, morphology and lemmas."""

import numpy as np

from prosa.annotation.draft import Draft
from prosa.annotation.weights import Weights
from prosa_kernels.annotate.lemmas import LONGEST_ADDITION, Readings, empty_work, key_filter, read_kinds
from prosa_kernels.jit import Array


class Lemmatiser:
    def __init__(self, weights: Weights) -> None:
        self._tables = weights.kinds, weights.edits, key_filter(weights.edits)

    def read_kinds(self, draft: Draft, kind: Array) -> None:
        """Fill in the draft's columns, given each token's kind."""
        layout = draft.layout
        draft.lemma = np.empty_like(layout.form)
        readings = Readings(kind, layout.form, layout.shape, draft.tag, draft.morphology, draft.lemma)
        sizes = len(draft.types), len(kind), draft.longest_type() + LONGEST_ADDITION
        draft.types.run(lambda types: read_kinds(*self._tables, types, empty_work(*sizes), readings))
