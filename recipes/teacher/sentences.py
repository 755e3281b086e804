"""Sentences as a teacher reads and writes them."""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from prosa_kernels.model import morphology, relations, tags

FEATURES = tuple(morphology.FEATURES)


@dataclass
class Sentence:
    forms: list[str]
    #: Whose conventions the labels follow. 0, the language's main treebank, is what a teacher predicts.
    treebank: int = 0
    tags: list[int] = field(default_factory=list)
    features: list[int] = field(default_factory=list)
    #: As in CoNLL-U: counted from 1, with 0 for the root.
    heads: list[int] = field(default_factory=list)
    relations: list[int] = field(default_factory=list)

    def conllu(self) -> str:
        rows = zip(self.forms, self.tags, self.features, self.heads, self.relations, strict=True)
        return "".join(
            f"{number}\t{form}\t_\t{tags.NAMES[tag]}\t_\t{_spell(bits)}\t{head}\t{relations.NAMES[relation]}\t_\t_\n"
            for number, (form, tag, bits, head, relation) in enumerate(rows, 1)
        )


def read_treebank(data: Path, name: str, treebank: int = 0) -> Iterator[Sentence]:
    for block in treebank_text(data, name).strip().split("\n\n"):
        rows = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
        yield Sentence(
            [row[1] for row in rows],
            treebank,
            [tags.NAMES.index(row[3]) for row in rows],
            [sum(morphology.FEATURES.get(pair, 0) for pair in row[5].split("|")) for row in rows],
            [int(row[6]) for row in rows],
            [_relation(row[7]) for row in rows],
        )


def treebank_text(data: Path, name: str) -> str:
    return gzip.decompress((data / "treebanks" / f"{name}.conllu.gz").read_bytes()).decode()


def _relation(name: str) -> int:
    return relations.NAMES.index(name if name in relations.NAMES else name.partition(":")[0])


def _spell(bits: int) -> str:
    return "|".join(pair for pair, bit in morphology.FEATURES.items() if bits & bit) or "_"
