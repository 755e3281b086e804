"""A batch on its way to becoming `Tokens`."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from prosa.language.pack import DATA, map_array
from prosa_kernels.annotate.characters import Alphabet, count_letters
from prosa_kernels.annotate.interning import Interner
from prosa_kernels.annotate.layout import Layout
from prosa_kernels.annotate.sentences import Segments
from prosa_kernels.annotate.word_heads import Tagged, find_word_heads
from prosa_kernels.jit import Array, frozen
from prosa_kernels.model import relations, tags
from prosa_kernels.model.tokens import Tokens, Types


@functools.cache
def alphabet() -> Alphabet:
    return Alphabet(*(map_array(DATA / "unicode" / f"{name}.npy") for name in Alphabet._fields))


def concatenate(strings: Sequence[bytes]) -> tuple[Array, Array]:
    """One buffer and its offsets."""
    offsets = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=offsets[1:])
    return np.frombuffer(b"".join(strings), np.uint8), frozen(offsets)


@dataclass
class Draft:
    """Tokens and sentences, at their final length, with the writable columns that later stages fill."""

    types: Interner
    layout: Layout
    segments: Segments
    lemma: Array | None = None  # None until tagged
    tag: Array = field(init=False)
    morphology: Array = field(init=False)
    head: Array = field(init=False)
    relation: Array = field(init=False)

    def __post_init__(self) -> None:
        count = len(self.layout.form)
        self.tag = np.full(count, tags.X, np.uint8)
        self.morphology = np.zeros(count, np.uint32)
        self.head = np.arange(count, dtype=np.int32)
        self.relation = np.full(count, relations.DEP, np.uint8)

    def longest_type(self) -> int:
        return int(np.diff(self.types.strings.offsets[: len(self.types) + 1]).max(initial=0))

    def finish(self) -> Tokens:
        layout = self.layout
        word_head, word_lemma = layout.word_first, layout.word_form
        if self.lemma is not None:
            word_head, word_lemma = np.empty((2, len(layout.word_form)), np.int32)
            tagged = Tagged(layout.form, self.lemma, layout.shape, self.tag, layout.word_first)
            scratch = np.empty(3 * self.longest_type(), np.uint8)
            self.types.run(lambda types: find_word_heads(tagged, types, scratch, word_head, word_lemma))
        columns = {
            **layout._asdict(),
            **self.segments._asdict(),
            "lemma": layout.form if self.lemma is None else self.lemma,
            "tag": self.tag,
            "morphology": self.morphology,
            "head": self.head,
            "relation": self.relation,
            "word_head": word_head,
            "word_lemma": word_lemma,
        }
        return Tokens(**{name: frozen(column) for name, column in columns.items()}, types=self._types())

    def _types(self) -> Types:
        strings, count = self.types.strings, len(self.types)
        offsets, text = frozen(strings.offsets[: count + 1]), frozen(strings.text[: strings.offsets[count]])
        letters = np.empty(count, np.int32)
        count_letters(alphabet().kind, text, offsets, letters)
        return Types(frozen(strings.hash[:count]), frozen(letters), offsets, text)


def type_strings(types: Types) -> list[str]:
    """The string of each type id."""
    text, offsets = types.text.tobytes(), types.offsets.tolist()
    return [text[start:end].decode() for start, end in itertools.pairwise(offsets)]
