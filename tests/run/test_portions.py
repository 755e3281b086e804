"""A batch with very many units is measured and written a portion at a time."""

import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.corpus import open_corpus
from prosa.extraction import Extractor, units
from prosa.run import job
from prosa.run.shards import Shard
from prosa.run.work import Work

SAMPLES = Path(__file__).parents[2] / "data/samples"
REFRAIN = "The old dog sleeps all day. "


@pytest.fixture(scope="module")
def texts():
    passages = [path.read_text("utf-8") for path in sorted((SAMPLES / "en").glob("*.txt"))[:2]]
    return ["Dogs bark.", "", "Cats do not. Birds sing.", "\n\n".join(passages), None, REFRAIN * 16, "Yes."]


def test_a_portion_is_whole_texts_or_part_of_one(monkeypatch):
    monkeypatch.setattr(units, "_PORTION", 4)
    rows = np.repeat(np.arange(6), [1, 2, 2, 9, 1, 4])
    portions = [rows[each].tolist() for each in units.divide_units(rows)]
    assert portions == [[0, 1, 1], [2, 2], [3] * 4, [3] * 4, [3], [4], [5] * 4]


@pytest.mark.parametrize("unit", ["paragraph", "sentence", "idea"])
def test_portions_do_not_change_indices(monkeypatch, tmp_path, texts, unit):
    options = {"lang": "en", "unit": unit, "source": SAMPLES / "en/the-lost-ball.txt"}
    whole = prosa.extract(texts, **options)
    monkeypatch.setattr(units, "_PORTION", 2 if unit == "paragraph" else 7)
    monkeypatch.setattr(job, "_MOST_ROWS_READY", 3)
    summary = prosa.extract(texts, output=tmp_path / "a.parquet", **options)
    assert pl.read_parquet(tmp_path / "a.parquet").equals(whole)
    assert (summary.done.texts, summary.done.rows) == (len(texts), len(whole))


@pytest.mark.parametrize("per_text", [False, True])
def test_portions_do_not_change_scores_flags_or_drift(monkeypatch, texts, per_text):
    def score():
        frames = []
        summary = prosa.score(
            "difficulty-en", texts, unit="sentence", per_text=per_text, output=frames.append
        )
        return pl.concat(frames), {place: sums.tolist() for place, sums in summary.done.sums.items()}

    whole, sums = score()
    monkeypatch.setattr(units, "_PORTION", 7)
    divided, divided_sums = score()
    assert whole["flags"].str.contains("repetitive").any()
    assert divided.equals(whole) and divided_sums == sums


def test_a_portion_that_raises_costs_only_its_own_text_its_values(monkeypatch, caplog):
    measure = Extractor.measure

    def fail_on_birds(self, split, portion):
        extraction = measure(self, split, portion)
        if extraction.units["unit_text"].str.contains("Birds").any():
            raise ValueError("a fault in a kernel")
        return extraction

    monkeypatch.setattr(units, "_PORTION", 3)
    monkeypatch.setattr(Extractor, "measure", fail_on_birds)
    texts = ["One. Two. Three.", "Dogs bark.", "Birds sing.", "One. Two. Three. Birds sing.", "Cats purr."]
    rows = prosa.extract(texts, lang="en", unit="sentence", indices="words")
    assert rows["id"].to_list() == list("1112344445")
    assert rows["words"].to_list() == [1, 1, 1, 2, None, 1, 1, 1, None, 2]
    assert caplog.text.count("is flagged failed") == 2


def test_rows_past_the_limit_wait_to_be_taken_unless_they_must_travel(monkeypatch):
    done = []

    def measure(number):
        done.append(number)
        return np.zeros(1, np.int64), pl.DataFrame({"flags": [""], "number": [number]})

    def divide(batch):
        return [(slice(0, 1), lambda number=number: measure(number)) for number in range(5)]

    monkeypatch.setattr(job, "_MOST_ROWS_READY", 2)
    output = job._Output(Work(divide, {}, {}), 1000, None, Shard(frames=[open_corpus(["a"]).read()]))
    assert done == [0, 1]
    received = pickle.loads(pickle.dumps(output))
    assert pl.concat(received)["number"].to_list() == [0, 1, 2, 3, 4] and received.tally.rows == 5
