"""spaCy `Doc`s as input: their own annotation is measured."""

from typing import Any

import polars as pl

from prosa.annotation import Stage
from prosa.annotation.from_spacy.annotator import ReadyDocs, are_docs
from prosa.corpus import FLAGS, ROW
from prosa.errors import InputError
from prosa.options.commands import ExtractOptions, MarkOptions
from prosa_kernels.model.tokens import Tokens


def open_docs(inputs: Any, options: ExtractOptions | MarkOptions, exports: bool) -> ReadyDocs | None:
    """None unless `inputs` are Docs. `exports` says whether the output is a sparse export."""
    if not are_docs(inputs):
        return None
    docs = ReadyDocs(inputs)
    if options.lang not in (None, docs.language):
        raise InputError(f"the Docs are in '{docs.language}', but the language is '{options.lang}'")
    unusable = {name: getattr(options, name) for name in ("annotator", "strip", "where")}
    unusable |= {"Ray": options.executor == "ray" or options.address, "output": exports}
    if given := [name for name, value in unusable.items() if value]:
        raise InputError(f"{given[0]} cannot be used with spaCy Docs: pass their texts instead")
    return docs


def annotate_docs(docs: ReadyDocs, batch: pl.DataFrame) -> tuple[Tokens, pl.Series]:
    """The tokens of a batch's Docs, and the texts that their spans are in."""
    first, texts = batch[ROW][0] - 1, batch["text"]
    if batch[FLAGS][0]:  # A Doc that has failed comes back alone, without its text.
        tokens = docs.annotate(texts, Stage.WORDS)
    else:
        tokens = docs.tokens(first, first + len(batch))
        texts = docs.texts[first : first + len(batch)]  # Their spans are not in repaired texts.
    return tokens, texts
