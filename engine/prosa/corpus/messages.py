"""Parts of one-line messages."""

import re
from collections.abc import Iterable

_LONGEST_QUOTE = 60
#: PyArrow quotes the URL of a failed request, and on Azure its query can be the access token.
_QUERY_OF_URL = re.compile(r"(https?://[^\s?]+)\?[^\s'\"]*")


def quoted(value: str) -> str:
    line = " ".join(value.split())
    return f'"{line}"' if len(line) <= _LONGEST_QUOTE else f'"{line[:_LONGEST_QUOTE]}…"'


def listing(values: Iterable[str], most: int = 10) -> str:
    """The first few values, and how many more there are."""
    values = list(values)
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def first_line(error: BaseException) -> str:
    """What a library's error says, short enough to end a message with."""
    said = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return _QUERY_OF_URL.sub(r"\1", said.splitlines()[0])[:200].rstrip(". ")
