"""`prosa.annotate`."""

import contextlib
import functools
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from prosa import progress
from prosa.annotation import MAX_TEXT_BYTES, open_annotator
from prosa.annotation.builtin import BuiltinAnnotator
from prosa.annotation.conllu import read_conllu
from prosa.annotation.conllu_output import Documents, set_documents
from prosa.annotation.parses import spell_parses, spell_tokens
from prosa.annotation.rows import Parse
from prosa.corpus import BATCH_BYTES, Paths, ReadOptions, open_corpus, replacing
from prosa.corpus.batches import groups
from prosa.corpus.discovery import find_file
from prosa.corpus.messages import listing
from prosa.corpus.text.decoding import decode
from prosa.errors import InputError
from prosa.extraction.from_options import settle_language
from prosa.heap import keeping_freed_memory
from prosa.options import Location, takes
from prosa.options.commands import AnnotateOptions
from prosa.run.executors import open_mapper
from prosa.run.work import locate

#: Rows of strings take far more memory than `Tokens`, so their batches are small.
_PARSE_BATCH_BYTES = 100_000
_MAX_CONLLU_BYTES = 200_000_000

_log = logging.getLogger("prosa")


@takes(AnnotateOptions)
def annotate(inputs: Any, options: AnnotateOptions) -> str | None:
    """Write tags, lemmas and dependency trees as CoNLL-U.

    A .conllu file keeps its tokens and sentences, and is annotated afresh.

    Returns
    -------
    str or None
        The CoNLL-U, unless it was written to `output`, where "-" is standard output.

    Examples
    --------
    >>> annotate(["Dogs bark."], lang="en").splitlines()[4].split()[:4]
    ['1', 'Dogs', 'dog', 'NOUN']
    """
    output, annotator = options.output, options.annotator
    if output not in (None, "-") and not os.fspath(output or "").lower().endswith(".conllu"):
        raise InputError(f"{output}: the name of the output must end in .conllu")
    locations: Sequence[Location]
    if locations := _conllu_files(inputs):
        parses = [parse for location in locations for parse in _read_parses(location)]
        lang = settle_language(open_corpus([parse.text for parse in parses]), options)
        if annotator not in (None, "builtin"):
            raise InputError("only the built-in annotator can keep the tokens of a .conllu file")
        size = sum(len(parse.text) for parse in parses)
        function: Any = functools.partial(_reannotate, lang)
        batches: Iterator[Any] = groups(parses, lambda parse: len(parse.text), _PARSE_BATCH_BYTES)
    else:
        corpus = open_corpus(inputs, ReadOptions.of(options))
        function = functools.partial(_annotate, annotator or "builtin", settle_language(corpus, options))
        locations, size, batches = corpus.inputs, corpus.size, corpus.batches(BATCH_BYTES)

    def annotated() -> Iterator[bytes | memoryview]:
        taken: dict[str, int] = {}
        empty: list[str] = []
        heap = keeping_freed_memory() if size > BATCH_BYTES else contextlib.nullcontext()
        with heap, open_mapper(options) as mapper, progress.task("Annotate", size, "bytes") as advance:
            for done in mapper(function, batches):
                advance(done.characters)
                empty += done.left_out
                yield from done.parts(taken)
        if empty:
            _log.warning("CoNLL-U cannot hold a text without words. Left out: %s.", listing(empty))

    if output is None:
        return "".join(str(part, "utf-8") for part in annotated())
    if output == "-":
        sys.stdout.flush()
        sys.stdout.buffer.writelines(annotated())
    else:
        with replacing(output, locations) as file:
            file.writelines(annotated())
    return None


def _conllu_files(inputs: Any) -> list[Location]:
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    if not isinstance(given, list | tuple):
        return []
    if given is inputs and not isinstance(given, Paths) and not all(isinstance(item, Path) for item in given):
        return []
    found = [item for item in given if os.fspath(item).lower().endswith((".conllu", ".conllu.gz"))]
    if 0 < len(found) < len(given):
        raise InputError(
            f"{found[0]} cannot be annotated together with plain texts: give .conllu files alone"
        )
    return found


def _read_parses(location: Location) -> list[Parse]:
    file = find_file(location)
    return read_conllu(decode(file.read(_MAX_CONLLU_BYTES, "split it"), file.name), file.name)


def _reannotate(lang: str, parses: list[Parse]) -> Documents:
    annotator = open_annotator("builtin", lang)
    assert isinstance(annotator, BuiltinAnnotator)
    return set_documents(spell_parses(annotator.reannotate(parses)), [parse.id for parse in parses])


def _annotate(annotator: str, lang: str, batch: pl.DataFrame) -> Documents:
    texts = batch["text"]
    if len(too_long := (texts.str.len_bytes() > MAX_TEXT_BYTES).arg_true()):
        raise InputError(f"{locate(batch, too_long[0])} is over {MAX_TEXT_BYTES // 10**6} MB: split it")
    tokens = open_annotator(annotator, lang).annotate(texts)
    return set_documents(spell_tokens(tokens, texts.to_list()), batch["id"].fill_null("").to_list())
