"""The table of flags agrees with the manual and with what rows get."""

import re
from pathlib import Path

import prosa
from prosa.flags import ALL_FLAGS, split_flags

DOCS = Path(__file__).parents[1] / "docs"


def test_the_manual_lists_every_flag_and_no_other():
    pages = "\n".join(page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md"))
    tables = re.findall(r"^\| Flag \|.*\n(?:\|.*\n)+", pages, re.MULTILINE)
    listed = set(re.findall(r"^\| `(\w+)` \|", "".join(tables), re.MULTILINE))
    assert listed <= ALL_FLAGS.keys()
    assert [name for name in ALL_FLAGS if f"`{name}`" not in pages] == []


def test_a_flagged_row_gets_a_score_when_the_table_says_so():
    english = "School is not only a place where we learn, but also where we make our friends. " * 5
    texts = ["", english, "Eu gosto da escola.", "A escola é boa e a escola é divertida. " * 40]
    rows = prosa.score("essay-pt", texts)
    score = next(name for name in rows.columns if name.startswith("predicted_"))
    for cell, value in rows.select("flags", score).iter_rows():
        assert cell
        assert (value is not None) == all(ALL_FLAGS[name].has_values for name in split_flags(cell))
