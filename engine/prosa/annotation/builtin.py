"""The compiled annotator that ships with each language pack."""

import copy
from collections.abc import Sequence

import numpy as np
import polars as pl

from prosa.annotation.annotator import Stage, require_stage
from prosa.annotation.draft import Draft
from prosa.annotation.lemmatiser import Lemmatiser
from prosa.annotation.parses import to_parses
from prosa.annotation.rows import Parse, draft_from_rows
from prosa.annotation.tokeniser import load_spelling, tokenise
from prosa.annotation.unpunctuated import add_sentences
from prosa.annotation.weights import Weights, load_weights
from prosa.language.pack import Pack
from prosa_kernels.annotate.network import Sentences
from prosa_kernels.annotate.tracks import empty_scratch
from prosa_kernels.annotate.type_rows import TypeRows, empty_type_rows
from prosa_kernels.annotate.windows import tag_and_parse
from prosa_kernels.capitals import Written, ordinary_case
from prosa_kernels.hashing import build_table, hash_strings
from prosa_kernels.jit import Array
from prosa_kernels.model.tokens import Tokens


class BuiltinAnnotator:
    """Tokenises by the pack's lists and, if the pack has an `annotator` folder, tags and parses."""

    name = "builtin"

    def __init__(self, pack: Pack, weights: Weights | None = None) -> None:
        if not weights and "annotator" in pack.parts:
            weights = load_weights(pack.folder / "annotator")
        self.language = pack.language
        self.stage = Stage.TREES if weights else Stage.WORDS
        self._pack = pack
        self._estimates_sentences = True
        self._weights = weights
        self._lemmatiser = Lemmatiser(weights) if weights else None
        self._spelling = load_spelling(pack, weights.habits if weights else build_table(hash_strings([])))
        self._idle_caches: list[TypeRows] = []  # One is in use per running call; they outlive threads.

    def annotate(self, texts: pl.Series, stage: Stage = Stage.TREES) -> Tokens:
        draft = tokenise(self._spelling, texts)
        add_sentences(draft, texts, self._pack, self._estimates_sentences)
        return self._complete(draft, stage)

    def as_written(self) -> "BuiltinAnnotator":
        """The same, but it leaves a passage without stops as one sentence."""
        other = copy.copy(self)
        other._estimates_sentences = False
        return other

    def reannotate(self, parses: Sequence[Parse]) -> list[Parse]:
        """Tag and parse afresh, keeping the parses' tokens and sentences."""
        tokens = self._complete(draft_from_rows(parses), Stage.TREES)
        fresh = to_parses(tokens, [parse.text for parse in parses], [parse.id for parse in parses])
        for old, new in zip(parses, fresh, strict=True):
            for given, sentence in zip(old.sentences, new.sentences, strict=True):
                sentence[:] = [
                    row._replace(form=kept.form) for kept, row in zip(given, sentence, strict=True)
                ]
        return fresh

    def _complete(self, draft: Draft, stage: Stage) -> Tokens:
        require_stage(self, stage)
        if self._weights and self._lemmatiser and stage >= Stage.TAGS:
            self._lemmatiser.read_kinds(draft, self.run_networks(self._weights, draft, stage == Stage.TREES))
        return draft.finish()

    def run_networks(self, weights: Weights, draft: Draft, wants_trees: bool) -> Array:
        """Return each token's kind and, if wanted, fill in the draft's trees."""
        layout = draft.layout
        kind = np.empty(len(layout.form), np.uint16)
        sentences, types = draft.segments.sentence_tokens, draft.types.strings
        # The tagger takes a word in capitals for a name, so a passage in capitals is shown in ordinary case.
        shape = ordinary_case(Written(sentences, layout.form, layout.shape, types.offsets, types.text))
        batch = Sentences(sentences, layout.form, shape, kind, draft.head, draft.relation)
        try:
            cache = self._idle_caches.pop()
        except IndexError:
            cache = empty_type_rows()
        tag_and_parse(
            weights.embeddings,
            weights.network,
            cache,
            empty_scratch(),
            draft.types.strings,
            np.zeros(len(draft.types), np.int32),
            batch,
            wants_trees,
        )
        self._idle_caches.append(cache)
        return kind
