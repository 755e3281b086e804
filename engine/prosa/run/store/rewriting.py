"""Changing the rows that a dataset has. Rows that stay are copied, since their inputs may be gone."""

import logging
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import polars as pl

from prosa.run.store.changes import Pending
from prosa.run.store.columns import TEXT_HASH, common_schema, conform
from prosa.run.store.manifest import Input, Part
from prosa.run.store.recognition import is_document
from prosa.run.store.sketches import is_another_export
from prosa.run.store.store import Store
from prosa.run.store.withdrawn import PART, TEXT, find_withdrawn, number_texts, texts_of

_log = logging.getLogger("prosa")

_NAMING = ["input", "id", "row", TEXT_HASH, "unit", "unit_text"]


def replace_rows(store: Store, done: Mapping[str, Pending], parts: Mapping[str, Part], prune: bool) -> None:
    """Make `parts` the rows of these inputs. Texts that left a table stay, unless `prune`."""
    known = store.manifest.inputs
    renamed = {each.former: alias for alias, each in done.items()}
    stale = [name for name in _parts_with(store, renamed) if name not in parts]
    tables = {
        alias: each
        for alias, each in done.items()
        if stale and not prune and store.parts_of(each.former) and not is_document(each.file)
        if known[each.former].has_withdrawn or not _is_only_outdated(known[each.former], each.record)
    }
    withdrawn = _find_withdrawn(store, tables, stale, parts) if tables else {}
    numbered = [
        each.former for each in tables.values() if not _has_lasting_ids(known[each.former], each.record)
    ]
    remaining: dict[str, Part] = {}
    for name in stale:
        part = store.manifest.parts[name]
        if name in withdrawn or not renamed.keys() >= set(part.inputs):
            rows = store.load(name)
            kept = rows.filter(~pl.col("input").is_in(renamed.keys() & set(part.inputs)))
            if name in withdrawn:
                left = rows.filter(number_texts(rows).is_in(withdrawn[name]))
                kept = kept.vstack(_withdraw(left, numbered).with_columns(pl.col("input").replace(renamed)))
            remaining |= {name: part} if kept.equals(rows) else store.stage(kept)
    forgotten = [former for former, alias in renamed.items() if former != alias and former in known]
    store.add({alias: each.record for alias, each in done.items()}, {**parts, **remaining}, stale, forgotten)


def _has_lasting_ids(old: Input, new: Input) -> bool:
    """Ids that start afresh with each export say no more than the numbers of rows do."""
    return old.has_ids and not is_another_export(old.sketches, new.sketches)


def _is_only_outdated(old: Input, new: Input) -> bool:
    """Whether only the release has changed. Then no text has left the file, however it is read now."""
    return (
        old.outdated and old.finished and (old.digest, old.labels_digest) == (new.digest, new.labels_digest)
    )


def _withdraw(rows: pl.DataFrame, numbered: list[str]) -> pl.DataFrame:
    """An id that is a row's number now belongs to another text, which a join must not confuse with this."""
    loses_number = pl.col("input").is_in(numbered) & pl.col("row").is_not_null()
    ids = pl.when(loses_number).then(pl.col("id") + " (withdrawn)").otherwise("id")
    return rows.with_columns(id=ids, row=pl.lit(None, pl.Int64))


def _parts_with(store: Store, aliases: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for alias in aliases for name in store.parts_of(alias)))


def _find_withdrawn(
    store: Store, tables: Mapping[str, Pending], stale: Collection[str], parts: Mapping[str, Part]
) -> dict[str, list[int]]:
    """For each stale part, the numbers of the texts that have left their tables."""

    def texts(described: Mapping[str, Part]) -> tuple[dict[Any, pl.DataFrame], pl.DataFrame]:
        frames = [texts_of(name, store.load(name, _NAMING, part)) for name, part in described.items()]
        return pl.concat(frames).partition_by("input", as_dict=True), frames[0].clear()

    (old, none), (new, _) = texts({name: store.manifest.parts[name] for name in stale}), texts(parts)
    staying = pl.col(PART).is_in([name for name in parts if name in store.manifest.parts])
    found = [none.select(PART, TEXT)]
    for alias, each in tables.items():
        record, after = store.manifest.inputs[each.former], new.get((alias,), none)
        before = old.get((each.former,), none)
        if _is_only_outdated(record, each.record):
            gone = before.filter(pl.col("row").is_null()).select(PART, TEXT)
        else:
            if record.outdated and not store.manifest.settings.get("where"):
                before = _without_headings(before, after)
            has_ids = each.record.has_ids and _has_lasting_ids(record, each.record)
            gone = find_withdrawn(before, after.filter(~staying), after.filter(staying), has_ids)
        each.record.has_withdrawn = len(gone) > 0
        found.append(gone)
    if len(gone := pl.concat(found)):
        _log.info(f"Texts that their table no longer has: {len(gone):,}. They stay until --prune.")
    return dict(gone.group_by(PART).agg(TEXT).iter_rows())


def _without_headings(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """An earlier release may have taken a second row of headings for a text."""
    is_above = pl.col("row") < pl.lit(after["row"].min(), pl.Int64)
    return before.filter(~(is_above & ~pl.col("id").is_in(after["id"].implode())).fill_null(False))


def drop_rows(store: Store, aliases: Collection[str]) -> None:
    stale = {name: store.manifest.parts[name] for name in _parts_with(store, aliases)}
    store.add({}, stage_without(store, stale, set(aliases)), stale, aliases)


def stage_without(store: Store, parts: Mapping[str, Part], aliases: set[str]) -> dict[str, Part]:
    """Stage what remains of parts without these inputs."""
    remaining: dict[str, Part] = {}
    for name, part in parts.items():
        if not aliases.issuperset(part.inputs):
            rows = store.load(name, part=part)
            remaining |= store.stage(rows.filter(~pl.col("input").is_in(aliases.intersection(part.inputs))))
    return remaining


def unify_columns(store: Store, schema: pl.Schema, computed: Collection[str]) -> None:
    """End an upgrade: give the `computed` parts, which have `schema`, and all the others one schema."""
    kept = [name for name in store.manifest.parts if name not in computed]
    common = common_schema(schema, map(store.load, kept))
    for name in kept if common == schema else list(store.manifest.parts):
        store.add({}, store.stage(conform(store.load(name), common)), [name])
