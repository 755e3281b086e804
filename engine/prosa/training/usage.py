"""How the training texts use words: what padding is told from."""

import numpy as np
import polars as pl

from prosa.features import MIN_WRITERS
from prosa.model.padding import Usage, read_words
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array
from prosa_kernels.learn.digressions import COMPANY_SIZE, UNIT
from prosa_kernels.learn.echoes import hash_runs
from prosa_kernels.learn.texts import content_tokens
from prosa_kernels.model.word_data import VECTOR_SIZE

_MOST_WORDS = 4000
_MOST_STOCK = 4000
_TEXTS_PER_AXIS = 5
_SHRINKAGE = 0.05
_LARGEST_BYTE = 127


def list_words(batch: Batch, writers: Array, groups: Array) -> pl.DataFrame:
    """A row for each word of the batch. `writers` and `groups` have a number for each text."""
    tokens = batch.tokens
    texts = np.repeat(np.arange(batch.rows), np.diff(tokens.text_words))
    is_known = batch.shared(read_words).rarity[tokens.word_form] > 0
    return pl.DataFrame(
        {
            "form": tokens.word_form,
            "key": tokens.types.hash[tokens.word_form],
            "run": hash_runs(tokens),
            "is_content": content_tokens(tokens)[tokens.word_head] & is_known,
            "sentence": np.repeat(np.arange(len(tokens.sentence_words) - 1), np.diff(tokens.sentence_words)),
            "text": texts,
            "writer": writers[texts],
            "group": groups[texts],
        }
    )


def _shared(words: pl.DataFrame, column: str, most: int) -> pl.DataFrame:
    """The commonest values of `column` that a model may hold, by the rule for n-grams, in ascending order."""
    groups, writers = words["group"].n_unique(), words["writer"].n_unique()
    fewest_groups = min(MIN_WRITERS, groups // 2 + 1) if groups < writers else 0
    frequent = words.filter(pl.col(column) != 0, pl.len().over(column) >= MIN_WRITERS)
    counts = frequent.group_by(column).agg(pl.col("writer", "group").n_unique(), pl.first("form"), pl.len())
    counts = counts.filter(pl.col("writer") >= MIN_WRITERS, pl.col("group") >= fewest_groups)
    return counts.sort("writer", column, descending=True).head(most).sort(column)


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


def _whitening(deviations: Array, weight: float) -> Array:
    """The map under which these deviations have a variance of UNIT squared, for each unit of weight."""
    values, axes = np.linalg.eigh(deviations.T @ deviations / weight)
    return UNIT * (axes / np.sqrt(values + _SHRINKAGE * values.mean() + 1e-9)) @ axes.T


def fit_usage(batch: Batch, words: pl.DataFrame) -> Usage:
    """From some texts' rows of `list_words`."""
    from scipy.sparse import csr_array

    listed, content = _shared(words, "key", _MOST_WORDS), words.filter("is_content")
    places = np.full(batch.types, -1)
    places[listed["form"].to_numpy()] = np.arange(len(listed))
    texts, sentences = (np.unique_inverse(content[name].to_numpy())[1] for name in ("text", "sentence"))
    forms, data, rarity = content["form"].to_numpy(), batch.word_data, batch.shared(read_words).rarity
    company = _company(texts, places[forms], len(listed))

    # Each type's weighted vectors and then its weight. Row -1 of a table is that of a word without a vector.
    general = data.vectors[data.vector_row] * (rarity * (data.vector_row >= 0))[:, None]
    by_type = np.column_stack([general, np.vstack([company, np.zeros(COMPANY_SIZE)])[places], rarity])
    ones, height = np.ones(len(forms)), sentences.max(initial=0) + 1
    by_sentence = csr_array((ones, (sentences, forms)), (height, batch.types)) @ by_type
    by_text = csr_array((ones, (texts, forms)), (texts.max(initial=0) + 1, batch.types)) @ by_type
    text_of = np.zeros(height, np.int64)
    text_of[sentences] = texts
    weight, means = by_text[:, -1].sum() + 1e-9, by_text[:, :-1] / (by_text[:, -1:] + 1e-9)
    deviations, centre = (
        by_sentence[:, :-1] - by_sentence[:, -1:] * means[text_of],
        by_text[:, :-1].sum(0) / weight,
    )

    of_general = _whitening(deviations[:, :VECTOR_SIZE], weight)
    of_company = _whitening(deviations[:, VECTOR_SIZE:], weight)
    company = company @ of_company
    scale = np.abs(company).max(initial=1e-9) / _LARGEST_BYTE
    shares = listed["len"].to_numpy() / max(len(words), 1)
    return Usage(
        keys=listed["key"].to_numpy(),
        shares=shares,
        least_share=float(shares.min(initial=1.0)),
        company=np.rint(company / scale),
        whitening=of_general,
        company_scale=float(scale),
        # Half of the mean word vector stays, since all texts on one prompt share it and padding does not.
        centre=np.append(centre[:VECTOR_SIZE] @ of_general / 2, centre[VECTOR_SIZE:] @ of_company),
        stock=_shared(words, "run", _MOST_STOCK)["run"].to_numpy(),
    )
