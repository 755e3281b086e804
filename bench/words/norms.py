"""The estimated norms against people's ratings."""

import numpy as np
import polars as pl

from bench.words.corpora import Rows, look_up
from prosa_kernels.jit import Array
from recipes.words.kernel_ridge import KernelRidge
from recipes.words.norm_features import headwords
from recipes.words.norms import ENGLISH_NOISE, ENGLISH_WEIGHTS, rated_rows
from recipes.words.sources import Sources, glasgow

_FOLDS = 10


def _correlations(estimated: Array, rated: Array) -> list[str]:
    return [
        f"{np.corrcoef(ours, theirs)[0, 1]:.3f}" for ours, theirs in zip(estimated.T, rated.T, strict=True)
    ]


def measure(sources: Sources, limit: int | None) -> Rows:
    yield "Pearson's r", "Words", "Concreteness", "Imageability", "Familiarity", "Age of acquisition"
    english, (rows, ratings) = headwords("en", sources), rated_rows(sources)
    features, ratings = english.features(ENGLISH_WEIGHTS)[rows], ratings[:, :4]
    words = [english.words[row] for row in rows]
    # Words with one stem, such as "dream" and "dreams", share a fold.
    folds, estimated = look_up("en", words).stem % _FOLDS, np.empty_like(ratings)
    for fold in range(_FOLDS):
        model = KernelRidge(features[folds != fold], ratings[folds != fold], ENGLISH_NOISE)
        estimated[folds == fold] = model.predict(features[folds == fold])
    yield "Glasgow, 10 folds", len(words), *_correlations(estimated, ratings)
    order = {word: at for at, word in enumerate(glasgow(sources))}
    unseen = np.array([order[word] % 2 == 1 for word in words])
    yield (
        "the half not used to choose settings",
        int(unseen.sum()),
        *_correlations(estimated[unseen], ratings[unseen]),
    )

    minho = pl.read_csv(sources.data / "norms" / "pt_minho.csv")
    shipped = look_up("pt", minho["word"].str.to_lowercase().to_list()).norms[:, :3]
    known, rated = ~np.isnan(shipped[:, 0]), minho.drop("word").to_numpy()
    name = f"Minho, the {known.mean():.1%} that the pack knows"
    yield name, int(known.sum()), *_correlations(shipped[known], rated[known]), ""
