"""JSON and JSON Lines. Numbers are kept as they were written, so that ids survive."""

import functools
import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from prosa.corpus.batches import SHARD_ROW_BYTES, groups, place
from prosa.corpus.columns import fold
from prosa.corpus.storage import InputFile
from prosa.corpus.tables.table import Hints, Table, written_frame
from prosa.corpus.text.decoding import decode, find_encoding, read_lines
from prosa.errors import InputError

#: For a file that is one JSON value, and so must be held whole. JSON Lines has no limit.
MAX_JSON_BYTES = 100_000_000
_HEAD_RECORDS = 1000


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f'the key "{next(k for k in keys if keys.count(k) > 1)}" is repeated')
    return members


_parse = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False, object_pairs_hook=_object
).decode


class JsonTable(Table):
    """A list of records. The members of a nested object are columns such as `scores.content`."""

    def __init__(self, file: InputFile, hints: Hints) -> None:
        self.name, self.files, self.size = file.name, (file,), file.unpacked_size
        self._encoding = find_encoding(file)
        self._by_line = self._has_record_lines()
        keys: dict[str, None] = {}
        missing = set(map(fold, hints.columns))
        # A key may be absent from most records, as a second rater's is.
        for count, (_, record) in enumerate(self._records()):
            for key in [key for key in record if key not in keys]:
                keys[key] = None
                missing.discard(fold(key))
            if count >= _HEAD_RECORDS and not missing and hints.texts:
                break
        if not keys:
            raise InputError(f"{file.name} holds no records.")
        self.columns = list(keys)

    def _has_record_lines(self) -> bool:
        file = self.files[0]
        with file.open() as stream:
            if stream.read(64).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"["):
                return False
        if file.suffix != ".json":
            return True
        first = list(itertools.islice(filter(str.strip, read_lines(file, self._encoding)), 2))
        return len(first) == 2 and first[0].strip().endswith("}") and first[1].lstrip().startswith("{")

    def _records(self) -> Iterator[tuple[int, dict[str, str | None]]]:
        for number, value in self._lines() if self._by_line else enumerate(_load(self.files[0]), 1):
            if isinstance(value, list | bool):
                raise InputError(
                    f'{place(self.name, number)}: a record must be an object, like {{"text": "..."}}.'
                )
            yield number, _flat(value) if isinstance(value, dict) else {"text": value}

    def _lines(self) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(read_lines(self.files[0], self._encoding), 1):
            if not line.isspace():
                yield number, _parsed(line, self.name, number)

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        rows = ((number, [_member(record, name) for name in columns]) for number, record in self._records())
        for group in groups(
            rows, lambda row: SHARD_ROW_BYTES + sum(len(value) for value in row[1] if value), max_bytes
        ):
            values = {name: [cells[at] for _, cells in group] for at, name in enumerate(columns)}
            yield written_frame(values, [number for number, _ in group])


def _member(record: dict[str, str | None], name: str) -> str | None:
    """Records from several programs may write one key in different letter case."""
    if name in record:
        return record[name]
    return next((value for key, value in record.items() if key.lower() == name.lower()), None)


def _parsed(text: str, file: str, line: int | None = None) -> Any:
    try:
        return _parse(text)
    except json.JSONDecodeError as error:
        where = f"{file}, line {line or error.lineno}, column {error.pos + 1 if line else error.colno}"
        raise InputError(f"{where} is not valid JSON: {error.msg.removesuffix(' at')}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place(file, line)}: {error}.") from None


@functools.lru_cache(maxsize=1)
def _load(file: InputFile) -> list[Any]:
    """The records of a JSON file, in the layouts that people and pandas write."""
    content = file.read(MAX_JSON_BYTES, "write it as JSON Lines, one record a line")
    value = _parsed(decode(content, file.name), file.name)
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    members = list(value.values())
    if _is_list_of(value.get("columns"), str) and _is_list_of(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    if isinstance(value.get("text"), str):
        return [value]
    lists = [key for key, member in value.items() if isinstance(member, list) and member]
    if len(of_records := [key for key in lists if isinstance(value[key][0], dict)]) == 1:
        return list(value[of_records[0]])
    if members and all(isinstance(member, list) and len(member) == len(members[0]) for member in members):
        if not of_records:
            return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    elif members and all(isinstance(member, dict) for member in members):
        if all(key.isdigit() for key in members[0]):  # pandas writes each column by row number.
            rows = dict.fromkeys(key for member in members for key in member)
            return [{name: column.get(row) for name, column in value.items()} for row in rows]
        return [{"id": key, **member} for key, member in value.items()]
    if lists:
        raise InputError(f"{file.name} has lists under {', '.join(lists)}: save one list of records.")
    return [value]


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str | None]:
    flat: dict[str, str | None] = {}
    for key, value in record.items():
        if value is None or isinstance(value, str):
            flat[prefix + key] = value
        elif isinstance(value, dict):
            flat.update(_flat(value, f"{prefix}{key}."))
        elif key.lower() == "text" and isinstance(value, list):  # The items are its paragraphs.
            flat[prefix + key] = "\n\n".join(map(str, value))
        else:
            flat[prefix + key] = json.dumps(value, ensure_ascii=False)
    return flat
