"""Which texts have left a table, as opposed to being edited in it. In doubt a text has left, and is kept."""

import polars as pl

from prosa.run.store.columns import TEXT_HASH

#: The part that a row is in, and which of that part's texts it belongs to.
PART, TEXT = "_part", "_text"
_KEY = ["input", "id", "row", TEXT_HASH]
_HAS_ID = pl.col("id").is_not_null()
_IS_LIVE = pl.col("row").is_not_null()


def number_texts(rows: pl.DataFrame) -> pl.Series:
    """The same number for all the units of one text."""
    if "unit_text" not in rows.columns:
        return pl.int_range(len(rows), eager=True).alias(TEXT)
    is_other = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in _KEY)
    goes_on = (pl.col("unit") > pl.col("unit").shift()).fill_null(False)
    return rows.select((is_other | ~goes_on).cum_sum().cast(pl.Int64).alias(TEXT)).to_series()


def texts_of(part: str, rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each text of a part."""
    texts = rows.select(*_KEY, number_texts(rows), pl.lit(part).alias(PART))
    return texts.filter(pl.col(TEXT).is_first_distinct())


def find_withdrawn(
    old: pl.DataFrame, new: pl.DataFrame, staying: pl.DataFrame, has_ids: bool
) -> pl.DataFrame:
    """Those of a table's `old` texts that its `new` ones neither repeat nor replace.

    Both leave out the `staying` texts, whose parts have not changed.
    """
    old, new = (
        side.sort("row", nulls_last=True, maintain_order=True)
        .with_columns(id=pl.col("id") if has_ids else pl.lit(None, pl.String))
        .with_columns(key=pl.concat_str(pl.col("id").fill_null(""), TEXT_HASH))
        .with_columns(key=pl.concat_str("key", pl.int_range(pl.len()).over("key"), separator=" "))
        for side in (old, new)
    )
    old, new = (
        side.with_columns(is_unmatched=~pl.col("key").is_in(other["key"].implode()).fill_null(False))
        for side, other in ((old, new), (new, old))
    )
    found = _by_id(old.filter(_HAS_ID), new.filter(_HAS_ID), staying), _by_place(old, new, len(staying))
    return pl.concat(found)


def _count(texts: pl.DataFrame, others: pl.DataFrame, group: str) -> pl.DataFrame:
    """Add how many texts of each one's group have `left`, and how many `others` have `come`."""
    come = others.filter("is_unmatched").group_by(group).len("come")
    gone = texts.filter("is_unmatched").join(come, on=group, how="left")
    return gone.with_columns(pl.col("come").fill_null(0), left=_IS_LIVE.sum().over(group))


def _by_id(old: pl.DataFrame, new: pl.DataFrame, staying: pl.DataFrame) -> pl.DataFrame:
    """New texts replace those of their id if they are enough, and a withdrawn one if it alone has the id."""
    is_shared = pl.col("id").is_duplicated() | pl.col("id").is_in(staying["id"].implode())
    gone = _count(old.with_columns(is_shared=is_shared), new, "id")
    is_kept = pl.col("is_shared") | (pl.col("come") == 0)
    return gone.filter(pl.when(_IS_LIVE).then(pl.col("come") < pl.col("left")).otherwise(is_kept)).select(
        PART, TEXT
    )


def _by_place(old: pl.DataFrame, new: pl.DataFrame, staying: int) -> pl.DataFrame:
    """Texts without ids were edited if as many new ones stand between the same two neighbours."""
    live = old.filter(_IS_LIVE)
    is_mostly_new = 2 * live["is_unmatched"].sum() > len(live) + staying
    same = pl.when(~pl.col("is_unmatched")).then("key")
    gap = pl.concat_str(same.forward_fill().fill_null(""), same.backward_fill().fill_null(""), separator="|")
    live, new = (side.with_columns(gap=gap).filter(~_HAS_ID) for side in (live, new))
    left = _count(live, new, "gap").filter(pl.col("come").ne(pl.col("left")) | is_mostly_new)
    # Format 1 has no hashes, and without them nothing tells its numbered rows apart.
    found = left.drop_nulls(TEXT_HASH), old.filter("is_unmatched", ~_IS_LIVE, ~_HAS_ID)
    return pl.concat(each.select(PART, TEXT) for each in found)
