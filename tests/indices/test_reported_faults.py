"""One sample of each kind of fault that users of other tools report."""

import json
from pathlib import Path

import polars as pl
import pytest

from prosa.extraction import ExtractionSpec, Extractor

CASES = [
    json.loads(line)
    for name in ("cases.jsonl", "grammar_cases.jsonl")
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"][:30])
def test_case(case):
    extractor = Extractor(ExtractionSpec(lang=case["lang"], source=case.get("source")))
    row = extractor(pl.Series([case["text"]])).frame.select(list(case["expect"])).row(0, named=True)
    assert row == {name: value and pytest.approx(value, abs=1e-6) for name, value in case["expect"].items()}
