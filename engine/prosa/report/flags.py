"""The rows that a person should look at."""

from prosa.flags import ALL_FLAGS
from prosa.report.digest import Digest
from prosa.report.page import Section, Table, show_share


def flags_section(digest: Digest) -> list[Section]:
    if not digest.flagged:
        return []
    kinds = [
        [name, ALL_FLAGS[name].meaning, count, show_share(count, digest.rows)]
        for name, count in digest.flags.most_common()
    ]
    listed = digest.first_flagged
    columns = [name for name in ("id", "unit", "flags") if name in listed.columns]
    title = "The flagged rows" if len(listed) == digest.flagged else f"The first {len(listed)} flagged rows"
    rows = [[*row[:-1], row[-1].replace(";", ", ")] for row in listed.select(columns).iter_rows()]
    table = Table(columns, rows, folded=title)
    return [Section("Flags", [Table(["flag", "meaning", "rows", "share"], kinds), table])]
