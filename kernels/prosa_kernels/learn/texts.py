"""What learning reads from `Tokens` besides indices and n-grams."""

import numpy as np

from prosa_kernels.hashing import SEED, combine
from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.model import morphology, tags
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import VECTOR_SIZE, WordData

# A token's class is its tag with the first of these that it has. Model files hold the names' hashes.
_INFLECTIONS = {
    "-gerund": morphology.GERUND,
    "-infinitive": morphology.INFINITIVE,
    "-participle": morphology.PARTICIPLE,
    "-past": morphology.PAST | morphology.IMPERFECT,
    "-plural": morphology.PLURAL,
    "-third": morphology.THIRD_PERSON,
}
_MASKS = tuple(_INFLECTIONS.values())
CLASS_NAMES = tuple(tag + inflection for tag in tags.NAMES for inflection in (*_INFLECTIONS, ""))


@kernel
def _classify(tag: Array, features: Array, classes: Array) -> None:
    for token in range(len(classes)):
        inflection = len(_MASKS)
        for candidate in range(len(_MASKS) - 1, -1, -1):
            if features[token] & _MASKS[candidate]:
                inflection = candidate
        classes[token] = tag[token] * (len(_MASKS) + 1) + inflection


def token_classes(tokens: Tokens) -> Array:
    """Each token's position in CLASS_NAMES."""
    classes = np.empty(len(tokens.tag), np.int32)
    _classify(tokens.tag, tokens.morphology, classes)
    return classes


@kernel
def _mark_content(tag: Array, marks: Array) -> None:
    for token in range(len(marks)):
        marks[token] = tags.is_content(tag[token])


def content_tokens(tokens: Tokens) -> Array:
    marks = np.empty(len(tokens.tag), np.bool_)
    _mark_content(tokens.tag, marks)
    return marks


@kernel
def _list_content(tokens: Tokens, forms: Array, offsets: Array) -> None:
    end = 0
    for text in range(len(offsets) - 1):
        for word in range(tokens.text_words[text], tokens.text_words[text + 1]):
            forms[end] = tokens.word_form[word]
            end += tags.is_content(tokens.tag[tokens.word_head[word]])
        offsets[text + 1] = end


def content_forms(tokens: Tokens) -> tuple[Array, Array]:
    """The forms of the content words, and each text's offset among them."""
    forms, offsets = np.empty_like(tokens.word_form), np.zeros_like(tokens.text_words)
    _list_content(tokens, forms, offsets)
    return forms[: offsets[-1]], offsets


@kernel
def _add_vectors(forms: Array, offsets: Array, vector_row: Array, vectors: Array, sums: Array) -> None:
    for text in range(len(sums)):
        for token in range(offsets[text], offsets[text + 1]):
            row = vector_row[forms[token]]
            if row >= 0:
                for axis in range(vectors.shape[1]):
                    sums[text, axis] += vectors[row, axis]


def mean_vectors(forms: Array, offsets: Array, word_data: WordData) -> Array:
    """The mean word vector of each row of `forms`, a word without one counting as zero. NaN for no words."""
    sums = np.zeros((len(offsets) - 1, VECTOR_SIZE), np.int32)
    _add_vectors(frozen(forms), frozen(offsets), word_data.vector_row, word_data.vectors, sums)
    with np.errstate(invalid="ignore"):
        return sums / np.diff(offsets)[:, None]


@kernel
def _copy_runs(values: Array, bounds: Array, out: Array) -> None:
    end = 0
    for run in range(len(bounds)):
        first, size = bounds[run, 0], bounds[run, 1] - bounds[run, 0]
        for at in range(size):
            out[end + at] = values[first + at]
        end += size


def join_runs(values: Array, bounds: Array) -> Array:
    """The values in each run, end to end. `bounds` is (runs, 2), with each one's first position and end."""
    out = np.empty((bounds[:, 1] - bounds[:, 0]).sum(), values.dtype)
    _copy_runs(frozen(values.view(np.uint8)), frozen(bounds * np.int64(values.itemsize)), out.view(np.uint8))
    return out


@kernel
def subtract_by_run(values: Array, offsets: Array, amounts: Array) -> None:
    """`np.repeat` would hold the GIL."""
    for run in range(len(amounts)):
        amount = amounts[run]
        for at in range(offsets[run], offsets[run + 1]):
            values[at] -= amount


@kernel
def _hash_texts(forms: Array, offsets: Array, hashes: Array, out: Array) -> None:
    for text in range(len(out)):
        state = SEED
        for word in range(offsets[text], offsets[text + 1]):
            state = combine(state, hashes[forms[word]])
        out[text] = state


def hash_texts(tokens: Tokens) -> Array:
    """A hash of each text's words: case, spacing and punctuation do not make a text another."""
    out = np.empty(len(tokens.text_words) - 1, np.uint64)
    _hash_texts(tokens.word_form, tokens.text_words, tokens.types.hash, out)
    return out
