"""What a capable user would write, with no part of Prosa.

TF-IDF word 1-2-grams and character 2-4-grams, with 16 surface and frequency counts, go into ridge; that is
averaged with LightGBM on the counts and the ridge's out-of-fold prediction.
"""

import functools
import re

import lightgbm
import numpy as np
import scipy.sparse
import wordfreq
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

_PENALTY = 3.0
_COUNT_WEIGHT = 0.2  # Of a standardised count, beside blocks of unit length.
_zipf = functools.cache(wordfreq.zipf_frequency)


def surface_counts(text: str, language: str) -> list[float]:
    words = re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)?", text.lower()) or [""]
    sentences = [len(sentence.split()) for sentence in re.split(r"[.!?]+\s", text)]
    lengths, frequencies = np.array([*map(len, words)]), np.array([_zipf(word, language) for word in words])
    return [
        *(len(words), np.log(len(words)), len(sentences), len(re.findall(r"\n\s*", text.strip())) + 1),
        *(np.log1p(np.mean(sentences)), np.log1p(np.std(sentences)), lengths.mean(), (lengths > 6).mean()),
        *(len(set(words)) / len(words), len(set(words)) / len(words) ** 0.5, text.count(",") / len(words)),
        sum(map(str.isupper, text)) / len(words),
        *(frequencies.mean(), frequencies.std(), (frequencies < 4).mean(), (frequencies < 2).mean()),
    ]


class Baseline:
    """Texts are counted once. The vocabulary, weights and scaling come from each training set alone."""

    def __init__(self, texts: list[str], language: str) -> None:
        self._counts = np.array([surface_counts(text, language) for text in texts])
        vectorisers = (
            CountVectorizer(ngram_range=(1, 2), min_df=3, dtype=np.float32),
            CountVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=3, dtype=np.float32),
        )
        self._ngrams = [vectoriser.fit_transform(texts) for vectoriser in vectorisers]

    def _matrix(self, train: np.ndarray) -> scipy.sparse.csr_matrix:
        blocks = [StandardScaler().fit(self._counts[train]).transform(self._counts) * _COUNT_WEIGHT]
        for counts in self._ngrams:
            counts = counts[:, counts[train].getnnz(axis=0) >= 3]
            blocks.append(TfidfTransformer(sublinear_tf=True).fit(counts[train]).transform(counts))
        return scipy.sparse.hstack(blocks, format="csr", dtype=np.float32)

    def predict(
        self, train: np.ndarray, targets: np.ndarray, groups: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        """`targets` has one column, or one of 0 and 1 for each class."""
        matrix = self._matrix(train)

        def ridge(members: np.ndarray, rows: np.ndarray) -> np.ndarray:
            fitted = Ridge(_PENALTY, tol=1e-3).fit(matrix[train[members]], targets[members])
            return fitted.predict(matrix[rows]).reshape(len(rows), -1)

        held_out = np.empty(targets.shape)
        for inner, held in GroupKFold(min(4, len(set(groups)))).split(train, groups=groups):
            held_out[held] = ridge(inner, train[held])
        linear = ridge(np.arange(len(train)), test)
        settings = {
            "learning_rate": 0.03,
            "num_leaves": 8,
            "feature_fraction": 0.7,
            "verbosity": -1,
            "num_threads": 1,
        }
        if (classes := targets.shape[1]) > 1:
            settings |= {"objective": "multiclass", "num_class": classes}
        table = np.hstack([self._counts[train], held_out])
        booster = lightgbm.train(
            settings, lightgbm.Dataset(table, targets.argmax(axis=1) if classes > 1 else targets[:, 0]), 200
        )
        return (
            linear + np.reshape(booster.predict(np.hstack([self._counts[test], linear])), linear.shape)
        ) / 2
