"""Finding a table again that was both moved and edited, by the rows that it still has."""

import posixpath
from collections.abc import Iterator, Sequence

import polars as pl

from prosa.corpus import BATCH_BYTES, Corpus, InputFile, Piece
from prosa.run.store.columns import TEXT_HASH, hash_texts
from prosa.run.store.store import Store

#: Different people give the same short answers.
_TELLING_LETTERS = 40
_PARTS_AT_EACH_END = 4


def has_ids(piece: Piece) -> bool:
    return bool(piece.id) and not piece.holds_documents


def find_alike(
    corpus: Corpus, store: Store, files: Sequence[InputFile], aliases: Sequence[str]
) -> Iterator[tuple[InputFile, str]]:
    """Pairs that share half of the smaller one's first rows, or where the file is the input with more."""
    known = store.manifest.inputs
    old = _stored_keys(store, aliases).with_columns(held=pl.len().over("input"))
    new = pl.concat(_first_keys(corpus, file, number) for number, file in enumerate(files))
    bases = {alias: posixpath.basename(known[alias].name) for alias in aliases}
    shared = (
        new.with_columns(read=pl.len().over("file"))
        .join(old, on="key")
        .filter(pl.col("is_long") | (pl.col("has_id") & (pl.col("base") == pl.col("input").replace(bases))))
        .group_by("file", "input", "read", "held")
        .len()
        .filter(2 * pl.col("len") >= pl.min_horizontal("read", "held"))
        .sort("len", "file", "input", descending=[True, False, False])
    )
    yield from ((files[number], alias) for number, alias in shared.select("file", "input").iter_rows())
    by_name = {known[alias].name: alias for alias in aliases}
    # A file that has only grown is known without the hashes of its texts, which format 1 lacks.
    for file in files:
        with corpus.catching(file):
            if (alias := by_name.get(file.name)) and file.digest(known[alias].size) == known[alias].digest:
                yield file, alias


def _key(has_id: bool | pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.when(has_id).then("id"), TEXT_HASH, ignore_nulls=True).alias("key")


def _stored_keys(store: Store, aliases: Sequence[str]) -> pl.DataFrame:
    names = {
        name
        for parts in map(store.parts_of, aliases)
        for name in (*parts[:_PARTS_AT_EACH_END], *parts[-_PARTS_AT_EACH_END:])
    }
    columns = {"input": pl.String, "id": pl.String, "row": pl.Int64, TEXT_HASH: pl.String}
    rows = pl.concat([pl.DataFrame(schema=columns), *(store.load(name, list(columns)) for name in names)])
    with_ids = pl.col("input").is_in([alias for alias in aliases if store.manifest.inputs[alias].has_ids])
    live = rows.filter(pl.col("input").is_in(aliases)).drop_nulls(["row", TEXT_HASH])
    return live.select("input", _key(with_ids)).unique()


def _first_keys(corpus: Corpus, file: InputFile, number: int) -> pl.DataFrame:
    rows, with_ids = pl.DataFrame(schema={"id": pl.String, "text": pl.String}), False
    with corpus.catching(file):
        for piece in corpus.pieces(BATCH_BYTES, [file])[:1]:
            rows, with_ids = next(piece.frames(BATCH_BYTES), rows), has_ids(piece)
    return (
        rows.with_columns(hash_texts(rows["text"]))
        .select(
            _key(with_ids),
            is_long=pl.col("text").str.len_chars() >= _TELLING_LETTERS,
            has_id=pl.lit(with_ids),
            base=pl.lit(posixpath.basename(file.name)),
            file=pl.lit(number),
        )
        .unique("key")
    )
