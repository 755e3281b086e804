"""How an index is declared. The listing, the docs page and the output schema derive from this."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from prosa_kernels.jit import Array
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WordData

#: The annotation that a bundle needs; the values are those of `prosa.annotation.Stage`.
WORDS, TAGS, TREES = 1, 2, 3

COH_METRIX = "McNamara, Graesser, McCarthy & Cai 2014"

Made = TypeVar("Made")


class Quantity(NamedTuple):
    """The unit and range of an index."""

    unit: str
    low: float = 0
    high: float = math.inf
    integer: bool = False


COUNT = Quantity("count", integer=True)
SHARE = Quantity("share", 0, 1)
INCIDENCE = Quantity("per 1,000 words")


@dataclass(frozen=True)
class Index:
    """One column of the output."""

    name: str
    definition: str
    quantity: Quantity
    citation: str
    corresponds: str  # The Coh-Metrix index or the study's feature that it stands for.
    differs: str  # How it differs from that.
    education_rows: tuple[int, ...]  # Its numbers among the 76 features of the education study.
    optional: bool  # It exists only in the languages whose pack lists it under `optional_indices`.
    bundle: "Bundle"
    column: int

    @property
    def family(self) -> str:
        return self.bundle.family


class Pack(Protocol):
    """What bundles read of a `prosa.language.pack.Pack`."""

    settings: Any
    parts: set[str]

    def rows(self, name: str, fields: int | None = None, kinds: Sequence[str] = ()) -> list[list[str]]: ...

    def roles(self, name: str, roles: Sequence[str]) -> dict[str, list[str]]: ...

    def __hash__(self) -> int: ...


class Batch:
    """What a bundle reads. Each text of `tokens` is one row of the output, and may have no words.

    `gather` gives the word data, and does the work once. `sources` pairs each `Source` with its rows.
    """

    def __init__(
        self,
        tokens: Tokens,
        pack: Pack | None,
        gather: Callable[[], WordData] | None,
        sources: Sequence[tuple[Any, Array]] = (),
    ) -> None:
        self.tokens = tokens
        self.sources = sources
        self.rows = len(tokens.text_words) - 1
        self.types = len(tokens.types.hash)
        self._pack = pack
        self.gather = gather
        self.has_words = pack is not None and "words" in pack.parts
        self._made: dict[Callable[..., Any], Any] = {}

    @property
    def pack(self) -> Pack:
        """One object per language, so `functools.cache` can keep what is built from its lists."""
        assert self._pack, "the bundle must be declared with the parts of the pack that it reads"
        return self._pack

    @property
    def word_data(self) -> WordData:
        assert self.gather, "the bundle must be declared with the parts of the pack that it reads"
        return self.gather()

    def shared(self, make: Callable[["Batch"], Made]) -> Made:
        """`make(self)`, computed once however many bundles ask for it."""
        if make not in self._made:
            self._made[make] = make(self)
        return self._made[make]

    def values(self, index: Index) -> Array:
        """One index of each row, for indices that are built on others."""
        return self.shared(index.bundle.compute)[:, index.column]


Fill = Callable[[Batch, Array], None]


class Bundle:
    """Indices that are computed together, and what they need. A family has one bundle or several.

    Args:
        family: The name by which users ask for all of its indices.
        stage: WORDS, TAGS or TREES: the annotation that it reads.
        pack: The parts of a language pack that it reads: "words", or the name of a list. A language whose
            pack lacks one of them does not get these indices.
        source: Whether it compares each text with its source.
        citation, differs: Defaults for its indices.
    """

    fill: Fill

    def __init__(
        self,
        family: str,
        stage: int,
        *,
        pack: tuple[str, ...] = (),
        source: bool = False,
        citation: str = COH_METRIX,
        differs: str = "",
    ) -> None:
        self.family = family
        self.stage = stage
        self.pack_parts = pack
        self.needs_source = source
        self.indices: list[Index] = []
        self._citation = citation
        self._differs = differs

    def add(
        self,
        name: str,
        definition: str,
        quantity: Quantity,
        corresponds: str = "",
        *,
        education: tuple[int, ...] = (),
        citation: str | None = None,
        differs: str | None = None,
        optional: bool = False,
    ) -> int:
        """Declare an index, and return its column in the bundle."""
        column = len(self.indices)
        citation = citation or self._citation
        differs = self._differs if differs is None else differs
        self.indices.append(
            Index(
                name, definition, quantity, citation, corresponds, differs, education, optional, self, column
            )
        )
        return column

    def __getitem__(self, name: str) -> Index:
        return next(index for index in self.indices if index.name == name)

    def filled_by(self, fill: Fill) -> Fill:
        """Register the function that allocates scratch arrays and calls the bundle's kernel.

        It receives a float64 array (rows, columns) of NaN. What is NaN or infinite afterwards becomes null.
        Rows without words are overwritten: 0 for counts, null for the rest.
        """
        self.fill = fill
        return fill

    def compute(self, batch: Batch) -> Array:
        out = np.empty((batch.rows, len(self.indices)))
        out.fill(np.nan)
        self.fill(batch, out)
        return out
