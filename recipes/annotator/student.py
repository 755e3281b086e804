"""Train the tagger and parser together, and round them to the integers that the kernels use."""

import time
from dataclasses import dataclass

import numpy as np

from prosa_kernels.annotate import features as view
from prosa_kernels.annotate import vectors
from prosa_kernels.annotate.network import Network
from prosa_kernels.annotate.type_rows import Embeddings
from prosa_kernels.annotate.vectors import EMBEDDING, LANES, RUN, WIDTH
from prosa_kernels.hashing import build_table, hash_strings
from recipes.annotator import examples as origins
from recipes.annotator import gradients
from recipes.annotator.examples import Examples
from recipes.annotator.gradients import MOVES, ROW_LIMIT, ROW_SCALE, Gold, Model, Rows, Work
from recipes.annotator.inventory import Inventory
from recipes.annotator.usual_tags import NO_USUAL_TAGS

_LONGEST_SENTENCE = 120
_PULL_BACK = 0.02
EMBEDDING_SCALE = 32  # An int8 embedding is this many times its float one.


@dataclass(frozen=True)
class Settings:
    tokens: int = 16_000_000  # seen in all
    batch: int = 96  # sentences
    rate: float = 0.006
    decay: float = 0.03
    dropout: float = 0.1  # of embedding columns
    word_dropout: float = 1.0  # a word seen n times loses its own embedding with odds word_dropout : n
    unknown_share: float = 0.25  # of those, the ones that lose their pretrained vector too
    gold_share: float = 0.4
    seed: int = 0


class Parameter:
    def __init__(self, value: np.ndarray, limit: float = 30.0) -> None:
        value = value.astype(np.float32)
        self.rows = Rows(value, np.zeros_like(value), np.zeros(len(value), bool))
        self.value, self._limit = value, limit
        self._state = np.zeros_like(value), np.zeros_like(value), np.zeros(len(value), np.int64)

    def set_gradient(self, gradient: np.ndarray) -> None:
        self.rows.gradient[:], self.rows.touched[:] = gradient, True

    def update(self, rate: float, decay: float) -> None:
        gradients.adam(self.rows, *self._state, rate, decay, self._limit)


class Student:
    def __init__(
        self, examples: Examples, inventory: Inventory, priors: np.ndarray, settings: Settings
    ) -> None:
        """`priors` has a row of pretrained and dictionary knowledge for each word of the vocabulary."""
        tokens, self.examples, self.inventory, self.settings = examples.tokens, examples, inventory, settings
        self.rng = np.random.default_rng(settings.seed)
        self.priors = np.vstack([priors, np.zeros_like(priors[:1])])  # Row -1 is the unknown word's.
        self.outcomes = np.concatenate([np.arange(MOVES), *inventory.choices])
        self.choice_rows = np.cumsum([MOVES, *map(len, inventory.choices)])
        normal = self.rng.standard_normal
        self.words = Parameter(np.zeros((len(inventory.words), EMBEDDING)))
        self.affixes = Parameter(0.03 * normal((view.AFFIX_BUCKETS, EMBEDDING)), 127 / EMBEDDING_SCALE)
        self.prior_weights = Parameter(0.03 * normal((priors.shape[1], EMBEDDING)))
        self.projection = Parameter(0.05 * normal((EMBEDDING, view.PLACES * WIDTH)), 3.9)
        self.features = Parameter(0.05 * normal((view.FEATURE_ROWS, WIDTH)) + 0.02, ROW_LIMIT)
        self.outputs = Parameter(0.05 * normal((len(self.outcomes), WIDTH + 1)))
        self.type_affixes = np.empty((len(tokens.types.hash), view.AFFIXES), np.int32)
        gradients.list_affixes(tokens.types.text, tokens.types.offsets, self.type_affixes)
        self.gold = Gold(
            tokens.sentence_tokens, tokens.form, tokens.shape, inventory.group, inventory.kind, tokens.head,
            tokens.relation, inventory.entry, np.zeros(len(inventory.entry), np.int32),
        )  # fmt: skip
        size = view.FIRST + view.LONGEST_SPAN + view.PADDING
        total, hidden, hidden_gradient, scores = np.ones((4, WIDTH + 16), np.float32)
        self.work = Work(
            np.zeros((size, view.NODE_COLUMNS), np.uint32),
            np.zeros(size, np.uint32),
            total,
            hidden,
            hidden_gradient,
            scores,
            np.zeros(WIDTH, bool),
            np.zeros(5),
        )

    def train(self) -> None:
        settings, origin = self.settings, self.examples.origin
        lengths = np.diff(self.gold.sentence_tokens)
        weights = np.zeros(len(origin))
        weights[np.isin(origin, (origins.GOLD, origins.GOLD_WITHOUT_MORPHOLOGY))] = 1
        weights[origin == origins.NOISY_GOLD] = origins.NOISY_SHARE
        if (is_silver := origin == origins.SILVER).any():
            weights[is_silver] = weights @ lengths / lengths[is_silver].sum() * (1 / settings.gold_share - 1)
        weights[lengths > _LONGEST_SENTENCE] = 0
        repeats = weights * settings.tokens / (weights @ lengths)
        order = self.rng.permutation(
            np.repeat(np.arange(len(origin)), (repeats + self.rng.random(len(origin))).astype(int))
        )
        batches = np.array_split(order, len(order) // settings.batch)
        for step, batch in enumerate(batches, 1):
            rate = settings.rate * min(step / 100, 1 - step / len(batches))
            self._pass(batch, step, learns=True)
            for parameter in (self.words, self.affixes, self.features):
                parameter.update(rate, settings.decay)
            for parameter in (self.prior_weights, self.projection, self.outputs):
                parameter.update(rate / 2, settings.decay)
            if step % (len(batches) // 5) == 0:
                print(f"{time.process_time():.0f} s, training: {self._take_tally()}", flush=True)
        if len(held_out := np.flatnonzero((origin == origins.HELD_OUT) & (lengths <= _LONGEST_SENTENCE))):
            self._take_tally()
            self._pass(held_out, 0, learns=False)
            print(f"held out: {self._take_tally()}", flush=True)

    def _take_tally(self) -> str:
        tally = self.work.tally
        shares, tally[:] = 100 * tally[1:] / tally[0], 0
        return "tag {:.2f} morphology {:.2f} UAS {:.2f} LAS {:.2f}".format(*shares)

    def _pass(self, sentences: np.ndarray, seed: int, learns: bool) -> None:
        gold, settings = self.gold, self.settings
        spans = zip(
            gold.sentence_tokens[sentences].tolist(),
            gold.sentence_tokens[sentences + 1].tolist(),
            strict=True,
        )
        forms = np.unique(np.concatenate([gold.form[start:end] for start, end in spans]))
        gold.slot[forms] = np.arange(1, len(forms) + 1)
        entry, affixes = gold.entry[forms], self.type_affixes[forms]
        draw = (
            self.rng.random(len(forms)) * (1 + self.inventory.counts[entry] / settings.word_dropout)
            if learns
            else 1
        )
        own = np.where(draw < 1, -1, entry)[:, None]
        priors = self.priors[np.where(draw < settings.unknown_share, -1, entry)]
        embedded = priors @ self.prior_weights.value
        gradients.gather(self.words.value, own, embedded)
        gradients.gather(self.affixes.value, affixes, embedded)
        mask = (
            (self.rng.random(embedded.shape, np.float32) >= settings.dropout)
            / np.float32(1 - settings.dropout)
            if learns
            else 1
        )
        embedded *= mask
        rows = np.zeros((len(forms) + 1, view.PLACES * WIDTH), np.float32)
        np.matmul(embedded, self.projection.value, out=rows[1:])
        unclipped, rows = rows, np.clip(rows, -ROW_LIMIT, ROW_LIMIT)
        row_gradient = np.zeros_like(rows)
        words = Rows(rows.reshape(-1, WIDTH), row_gradient.reshape(-1, WIDTH), np.zeros(0, bool))
        model = Model(
            words,
            self.features.rows,
            self.outputs.rows,
            self.choice_rows,
            self.outcomes,
            self.inventory.common_kinds,
        )
        gradients.accumulate(model, gold, sentences, not learns, seed, self.work)
        if not learns:
            for parameter in (self.features, self.outputs):
                parameter.rows.gradient[:], parameter.rows.touched[:] = 0, False
            return
        # A clipped value is drawn back. Left to its gradient it grows without end, and training decays.
        np.copyto(row_gradient, _PULL_BACK * (unclipped - rows), where=unclipped != rows)
        self.projection.set_gradient(embedded.T @ row_gradient[1:])
        gradient = row_gradient[1:] @ self.projection.value.T * mask
        self.prior_weights.set_gradient(priors.T @ gradient)
        gradients.scatter(self.words.rows, own, gradient)
        gradients.scatter(self.affixes.rows, affixes, gradient)

    def embeddings(self) -> Embeddings:
        words = self.words.value + self.priors[:-1] @ self.prior_weights.value
        projection = self.projection.value.T * (ROW_SCALE << vectors.PROJECTION_SHIFT) / EMBEDDING_SCALE
        return Embeddings(
            build_table(hash_strings(self.inventory.words)),
            rounded(words * EMBEDDING_SCALE, np.int8),
            rounded(self.affixes.value * EMBEDDING_SCALE, np.int8),
            in_blocks(rounded(projection, np.int16)),
        )

    def network(self) -> Network:
        outputs = self.outputs.value.copy()
        outputs[:MOVES] -= outputs[view.SHIFT]
        hidden_scale = 2 * ROW_SCALE**2 / (1 << vectors.SQUARE_SHIFT)
        # No sum can leave int32, even with every hidden unit saturated.
        scale = 2**30 / (vectors.SATURATION**2 >> vectors.SQUARE_SHIFT) / np.abs(outputs).sum(axis=1).max()
        weights = rounded(outputs[:, :WIDTH] * scale, np.int16)
        biases = rounded(outputs[:, WIDTH] * scale * hidden_scale, np.int32)
        rows, counts = [], [0]
        for first, end in zip(self.choice_rows, self.choice_rows[1:], strict=False):
            counts.append(-((first - end) // LANES) if end - first > 1 else 0)
            rows += [min(row, end - 1) for row in range(first, first + counts[-1] * LANES)]
        return Network(
            feature_rows=rounded(self.features.value * ROW_SCALE, np.int8),
            choice_blocks=np.cumsum(counts, dtype=np.int32),
            choice_defaults=self.outcomes[self.choice_rows[:-1]].astype(np.int32),
            outcomes=self.outcomes[rows].reshape(-1, LANES).astype(np.int32),
            weights=in_blocks(weights[rows]),
            biases=biases[rows].reshape(-1, LANES),
            move_weights=weights[:MOVES],
            move_biases=biases[:MOVES],
            common_kinds=self.inventory.common_kinds,
            usual_tags=NO_USUAL_TAGS,
        )


def rounded(values: np.ndarray, dtype: type) -> np.ndarray:
    limit = np.iinfo(dtype).max
    return np.clip(np.rint(values), -limit, limit).astype(dtype)


def in_blocks(weights: np.ndarray) -> np.ndarray:
    """From (outputs, inputs) to (block, run of inputs, lane, RUN)."""
    return weights.reshape(-1, LANES, weights.shape[1] // RUN, RUN).transpose(0, 2, 1, 3).copy()
