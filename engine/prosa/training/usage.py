"""How the training texts use words: what padding is told from."""

import functools
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa.features import MIN_WRITERS
from prosa.features.design import shared_ngrams
from prosa.features.ngrams import NO_NAMES, Ngrams
from prosa.language.pack import Pack
from prosa.model.usage import Usage, Vagueness, empty_words, read_words
from prosa_kernels.hashing import empty_table
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array
from prosa_kernels.learn.digressions import HABIT_WORDS
from prosa_kernels.learn.echoes import hash_runs
from prosa_kernels.learn.ngrams import count_rows, number_keys
from prosa_kernels.learn.pieces import COMPANY_SIZE, HABIT_AXES, SUBJECT_AXES, UNIT, count_habits
from prosa_kernels.learn.sparse import renumbering, take
from prosa_kernels.learn.texts import content_tokens
from prosa_kernels.learn.weighting import count_users
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import VECTOR_SIZE

_MOST_WORDS = 4000
_MOST_STOCK = 4000
_TEXTS_PER_AXIS = 5
_SHRINKAGE, _SUBJECT_SHRINKAGE, _HABIT_SHRINKAGE = 0.05, 0.2, 0.3
_LEAST_VARIANCE = 0.05  # Of the median one.
#: Texts are compared with their own passages of so many words, and so much weight. Sentences would hide
#: how far a real text drifts.
_PASSAGE_WORDS, _PASSAGE_WEIGHT = 70, 40
_TELLING = 2.0  # The weight of the axes that tell texts apart, beside the main ones.
_VECTOR_SCALE = 300  # Brings word vectors to about the size of those of company.
_ENDING_WORDS = 30
_UNSEEN = 3  # Uses that are added to each count, so that a rare word has even odds.
_ORDINARY_WORDS = 8000
_LARGEST_BYTE = 127


def _habits(batch: Batch) -> Array:
    return count_habits(batch.tokens, batch.shared(read_words).forms)


def _passages(tokens: Tokens) -> Array:
    """An ascending number for the passage of each sentence. A text is split in two at least."""
    texts = np.repeat(np.arange(len(tokens.text_words) - 1), np.diff(tokens.text_sentences))
    words = np.diff(tokens.text_words)
    parts = np.maximum(np.rint(words / _PASSAGE_WORDS), 2).astype(np.int64)
    middles = (tokens.sentence_words[:-1] + tokens.sentence_words[1:]) / 2 - tokens.text_words[texts]
    return (np.cumsum(parts) - parts)[texts] + (middles / words[texts] * parts[texts]).astype(np.int64)


def list_words(batch: Batch, writers: Array, groups: Array) -> pl.DataFrame:
    """A row for each word of the batch. `writers` and `groups` have a number for each text."""
    tokens = batch.tokens
    texts = np.repeat(np.arange(batch.rows), np.diff(tokens.text_words))
    is_known = batch.shared(read_words).forms.rarity[tokens.word_form] > 0
    sentences = np.repeat(np.arange(len(tokens.sentence_words) - 1), np.diff(tokens.sentence_words))
    return pl.DataFrame(
        {
            "form": tokens.word_form,
            "is_content": content_tokens(tokens)[tokens.word_head] & is_known,
            "opens": sentences == tokens.text_sentences[texts],
            "closes": np.arange(len(texts)) >= tokens.text_words[texts + 1] - _ENDING_WORDS,
            "sentence": sentences,
            "passage": _passages(tokens)[sentences],
            "text": texts,
            "writer": writers[texts],
            "group": groups[texts],
        }
    )


def _word_counts(batch: Batch) -> Ngrams:
    tokens = batch.tokens
    return Ngrams(
        count_rows(tokens.word_form, tokens.text_words, 1, batch.types), tokens.types.hash, NO_NAMES
    )


def _run_counts(batch: Batch) -> Ngrams:
    """Without the runs of words that too few texts have for any model to hold them, which are nearly all."""
    runs, texts = hash_runs(batch.tokens), np.arange(batch.rows)
    numbers, firsts = number_keys(empty_table(len(runs)), 0, runs)
    counts = count_rows(numbers, batch.tokens.text_words, 1, len(firsts))
    kept = np.flatnonzero(count_users(counts, len(firsts), texts, texts)[0] >= MIN_WRITERS)
    return Ngrams(take(counts, texts, renumbering(kept, len(firsts))), runs[firsts[kept]], NO_NAMES)


def _shared(counted: Ngrams, texts: pl.DataFrame, most: int) -> pl.DataFrame:
    """The commonest of `counted` that a model of `texts` may hold, in the order of their keys."""
    rows, writers, groups = (texts[name].to_numpy() for name in ("text", "writer", "group"))
    kept, users, totals = shared_ngrams(counted, rows, writers, groups, 1)
    found = pl.DataFrame(
        {"form": kept, "key": counted.keys[kept], "writer": users[kept], "len": totals[kept]}
    )
    return found.head(most).sort("key")


def _ones(rows: Array, columns: Array, height: int, width: int) -> Any:
    """A sparse matrix with a one for each pair, of which several may share a cell. `rows` ascend."""
    from scipy.sparse import csr_array

    starts = np.searchsorted(rows, np.arange(height + 1))
    return csr_array((np.ones(len(rows)), columns, starts), (height, width))


def _company(texts: Array, places: Array, width: int) -> Array:
    """(width, COMPANY_SIZE): latent semantic analysis of which text used which listed word, or -1."""
    from scipy.sparse import csr_array
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    out, height = np.zeros((width, COMPANY_SIZE)), texts.max(initial=0) + 1
    if (axes := min(COMPANY_SIZE, height // _TEXTS_PER_AXIS, width - 1)) < 1:
        return out
    listed = places >= 0
    counts = csr_array((np.ones(listed.sum()), (texts[listed], places[listed])), (height, width))
    rarity = np.log((height + 1) / (np.bincount(counts.indices, minlength=width) + 1))
    counts.data = np.log1p(counts.data) * rarity[counts.indices]
    # The first axis is what all the texts have in common.
    out[:, :axes] = randomized_svd(normalize(counts), axes + 1, random_state=0)[2][1:].T * rarity[:, None]
    return out


class _Spread(NamedTuple):
    """How some sums over words vary, for each unit of weight."""

    mean: Array
    within: Array  # The covariance of a text's passages.
    between: Array  # That of whole texts.
    weight: float  # Of an average text.


def _spread(sums: Array, weights: Array, texts: Array) -> _Spread:
    """From a row for each passage, with the ascending number of its text."""
    firsts = np.flatnonzero(np.diff(texts, prepend=-1))
    totals, of_texts = np.add.reduceat(sums, firsts), np.add.reduceat(weights, firsts) + 1e-9
    means, mean = totals / of_texts[:, None], totals.sum(axis=0) / of_texts.sum()
    inside, apart = sums - weights[:, None] * means[texts], (means - mean) * np.sqrt(of_texts)[:, None]
    freedom = weights @ (1 - weights / of_texts[texts]) + 1e-9
    return _Spread(mean, inside.T @ inside / freedom, apart.T @ apart / len(apart), of_texts.mean())


def _main_axes(within: Array, axes: int) -> Array:
    """The directions in which a text's passages vary the most, scaled to a variance of one."""
    values, directions = np.linalg.eigh(within)
    return (directions / np.sqrt(values + _SHRINKAGE * values.mean() + 1e-9))[:, -axes:]


def _telling_axes(spread: _Spread, axes: int, shrinkage: float) -> Array:
    """The directions that best tell texts apart. Each is scaled by how far a passage can be trusted on it."""
    from scipy.linalg import eigh

    # A count that varies in no text says nothing, and one that seldom does must not say too much.
    variances = np.diag(spread.within)
    floor = _LEAST_VARIANCE * np.median(variances) + 1e-6
    ratios, directions = eigh(spread.between, spread.within + np.diag(shrinkage * variances + floor))
    signal = np.maximum(ratios[-axes:] - 1, 0.01) * _PASSAGE_WEIGHT / spread.weight
    return directions[:, -axes:] * np.sqrt(signal / (1 + signal))


@functools.cache
def _vagueness(pack: Pack) -> Vagueness:
    """The linear discriminant of the empty words' vectors and all the others."""
    data = empty_words(pack)
    ordinary = data.vectors[:: len(data.vectors) // _ORDINARY_WORDS + 1].astype(np.float64)
    if not len(listed := data.vectors[data.vector_row[data.vector_row >= 0]]):
        return Vagueness(np.zeros(VECTOR_SIZE), 0.0, 1.0)
    means, covariance = np.array([ordinary.mean(axis=0), listed.mean(axis=0)]), np.cov(ordinary.T)
    covariance += _SHRINKAGE * np.diag(covariance).mean() * np.eye(VECTOR_SIZE)
    direction = np.linalg.solve(covariance, means[1] - means[0])
    direction = np.rint(direction * _LARGEST_BYTE / np.abs(direction).max())
    return Vagueness(direction, *map(float, means @ direction))


def _uses(words: pl.DataFrame, listed: pl.DataFrame, places: Array) -> Array:
    """`Usage.uses`. `places` has the position in `listed` of each of `words`, or -1."""
    counts, odds = listed["len"].to_numpy(), []
    for is_in in (words[edge].to_numpy() for edge in ("opens", "closes")):
        found = np.bincount(places[is_in & (places >= 0)], minlength=len(listed))
        odds.append(np.log((found + _UNSEEN) / (counts * is_in.mean() + _UNSEEN)))
    return np.column_stack([counts / len(words), listed["writer"] / words["writer"].n_unique(), *odds])


def fit_usage(batch: Batch, words: pl.DataFrame) -> Usage:
    """From some texts' rows of `list_words`."""
    of_texts = words[np.flatnonzero(np.diff(words["text"], prepend=-1))]
    listed, data = _shared(batch.shared(_word_counts), of_texts, _MOST_WORDS), batch.word_data
    places = np.full(batch.types, -1)
    places[listed["form"].to_numpy()] = np.arange(len(listed))
    texts, passages = (words[name].rle_id().to_numpy().astype(np.int64) for name in ("text", "passage"))
    forms, is_content, sentences = (words[name].to_numpy() for name in ("form", "is_content", "sentence"))
    company = _company(texts[is_content], places[forms[is_content]], len(listed))
    text_of = texts[np.flatnonzero(np.diff(passages, prepend=-1))]

    # Row -1 of a table is that of a word without a vector.
    rarity = batch.shared(read_words).forms.rarity
    general = data.vectors[data.vector_row] * (rarity * (data.vector_row >= 0))[:, None]
    by_type = np.column_stack(
        [general / _VECTOR_SCALE, np.vstack([company, np.zeros(COMPANY_SIZE)])[places], rarity]
    )
    sums = _ones(passages[is_content], forms[is_content], len(text_of), batch.types) @ by_type
    subject = _spread(sums[:, :-1], sums[:, -1], text_of)
    main = UNIT * _main_axes(subject.within[:VECTOR_SIZE, :VECTOR_SIZE], SUBJECT_AXES - COMPANY_SIZE)
    telling = UNIT * _TELLING * _telling_axes(subject, COMPANY_SIZE, _SUBJECT_SHRINKAGE)
    company = company @ telling[VECTOR_SIZE:]
    scale = np.abs(company).max(initial=1e-9) / _LARGEST_BYTE

    firsts = np.flatnonzero(np.diff(sentences, prepend=-1))
    counts = batch.shared(_habits)[sentences[firsts]].astype(np.float64)
    counts = np.add.reduceat(counts, np.flatnonzero(np.diff(passages[firsts], prepend=-1)))
    habits = _spread(counts, np.bincount(passages) / HABIT_WORDS, text_of)
    of_habits = UNIT * _telling_axes(habits, HABIT_AXES, _HABIT_SHRINKAGE)

    # Half of the mean word vector stays, since all texts on one prompt share it and padding does not.
    centre = [
        subject.mean[:VECTOR_SIZE] @ main / 2,
        subject.mean @ telling,
        habits.mean @ of_habits / HABIT_WORDS,
    ]
    uses = _uses(words, listed, places[forms])
    return Usage(
        keys=listed["key"].to_numpy(),
        uses=uses,
        least_share=float(uses[:, 0].min(initial=1.0)),
        company=np.rint(company / scale),
        of_vectors=np.hstack([main, telling[:VECTOR_SIZE]]) / _VECTOR_SCALE,
        company_scale=float(scale),
        of_habits=of_habits,
        centre=np.concatenate(centre),
        vagueness=_vagueness(batch.pack),
        stock=_shared(batch.shared(_run_counts), of_texts, _MOST_STOCK)["key"].to_numpy(),
    )
