"""The rows that a person should look at."""

from prosa.report.digest import Digest
from prosa.report.page import Section, Table, show_share

_MEANINGS = {
    "empty": "It has no words.",
    "too_long": "It is over the limit on the size of a text.",
    "wrong_language": "It seems to be in another language.",
    "failed": "It could not be read or analysed.",
    "no_text_layer": "It is a scan, with no text to read.",
    "too_short": "It is much shorter than the training texts.",
    "repetitive": "Much of it is repeated.",
    "copied_source": "Much of it is copied from the source.",
    "off_topic": "It seems to be on another topic than the training texts.",
    "unlike_training": "It is unlike the training texts, so its score is doubtful.",
    "in_training": "The model was trained on it or on a near-copy, so its score flatters the model.",
    "unknown_by_value": "The model has no part for its prompt or group.",
}


def flags_section(digest: Digest) -> list[Section]:
    if not digest.flagged:
        return []
    kinds = [
        [name, _MEANINGS.get(name, ""), count, show_share(count, digest.rows)]
        for name, count in digest.flags.most_common()
    ]
    listed = digest.first_flagged
    columns = [name for name in ("id", "unit", "flags") if name in listed.columns]
    title = "The flagged rows" if len(listed) == digest.flagged else f"The first {len(listed)} flagged rows"
    rows = [[*row[:-1], row[-1].replace(";", ", ")] for row in listed.select(columns).iter_rows()]
    table = Table(columns, rows, folded=title)
    return [Section("Flags", [Table(["flag", "meaning", "rows", "share"], kinds), table])]
