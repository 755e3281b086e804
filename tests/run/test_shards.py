import dataclasses
import itertools
import threading

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import prosa
from prosa.corpus import BATCH_BYTES, ROW_BYTES, Corpus, open_corpus
from prosa.corpus.documents import reading_seconds
from prosa.errors import InputError
from prosa.extraction import Extractor
from prosa.options.groups import CoreOptions, RunOptions
from prosa.run import job
from prosa.run import shards as sharding
from prosa.run.executors import READING_THAT_REPAYS_RAY, open_mapper, uses_ray
from prosa.run.shards import _roundest, plan_shards
from tests.run.corpora import essays, write_mixture
from tests.run.faults import counting_work


def plan(inputs, size):
    return list(plan_shards(open_corpus(inputs).pieces(size), size, workers=8, travels=False))


def test_shards_hold_every_row_once_in_order_and_are_balanced(tmp_path):
    inputs = write_mixture(tmp_path)
    shards = plan(inputs, 10_000)
    frames = [pl.concat(shard.read()) for shard in shards]
    assert pl.concat(frames).equals(open_corpus(inputs).read())
    sizes = [frame["text"].str.len_bytes().sum() for frame in frames]
    assert max(sizes) < 20_000 and sorted(sizes)[len(sizes) // 2] > 6_000
    for name, is_read_by_driver in {"a/e00000.txt": False, "c.csv": True}.items():
        own = [shard for shard in shards if shard.files[0].name == name]
        assert {bool(shard.frames) for shard in own} == {is_read_by_driver}
        assert [shard.is_last for shard in own] == [False] * (len(own) - 1) + [True]


def test_workers_read_their_own_row_groups(tmp_path):
    essays(160).write_parquet(table := tmp_path / "in.parquet", row_group_size=16, statistics=False)
    shards = plan(table, 9_000)
    read = [[group.number for group in piece.table.row_groups] for shard in shards for piece in shard.pieces]
    assert read == [[n] for n in range(10)]
    assert [shard.is_last for shard in shards] == [False] * 9 + [True]


@given(st.integers(1, 500), st.integers(0, 200))
def test_roundest_has_the_most_trailing_zeros(low, more):
    assert _roundest(low, low + more) == max(range(low, low + more + 1), key=lambda n: n & -n)


@pytest.mark.parametrize("workers", [1, 3])
def test_threads_keep_the_order_and_draw_few_items_ahead(workers):
    drawn = itertools.count()
    with open_mapper(CoreOptions(workers=workers)) as mapper:
        assert list(itertools.islice(mapper(lambda n: n * n, drawn), 50)) == [n * n for n in range(50)]
    assert next(drawn) <= 50 + 2 * workers


def test_threads_run_together_but_one_item_needs_none():
    barrier = threading.Barrier(3, timeout=60)
    with open_mapper(CoreOptions(workers=3)) as mapper:
        assert sorted(mapper(lambda _: barrier.wait(), range(3))) == [0, 1, 2]
        assert list(mapper(lambda _: threading.get_ident(), [0])) == [threading.get_ident()]
        with pytest.raises(ZeroDivisionError):
            list(mapper(lambda n: 1 / n, [2, 1, 0, 3]))


def test_the_time_to_read_a_corpus_counts_its_slow_documents(tmp_path):
    for name in ("a.pdf", "b.txt"):
        (tmp_path / name).write_text("Dogs bark.")
    pdf, plain = open_corpus(tmp_path).files
    assert reading_seconds([plain] * 50_000) == 0
    assert reading_seconds([pdf] * 9000) < READING_THAT_REPAYS_RAY < reading_seconds([pdf] * 11_000)


def test_auto_takes_ray_only_where_it_pays():
    assert not uses_ray(RunOptions(workers=4), 100)
    assert uses_ray(RunOptions(workers=4), 1000)
    assert uses_ray(RunOptions(workers=4), 1, reading_seconds=60)
    assert not uses_ray(RunOptions(workers=1), 1e9, 1e9)
    assert not uses_ray(RunOptions(workers=4, executor="threads"), 1e9)
    assert uses_ray(RunOptions(address="head:6379"), 0)


@pytest.mark.parametrize(
    "options", [{"workers": 0}, {"executor": "spark"}, {"executor": "threads", "address": "head:6379"}]
)
def test_a_wrong_placement_is_refused(options):
    with pytest.raises(InputError):
        RunOptions(**options)


def test_texts_that_raise_are_flagged_and_the_rest_are_done(tmp_path, caplog):
    texts = essays(21)["text"].scatter([0, 7, 8], "RAISE")
    rows = counting_work(tmp_path)(open_corpus(texts).read())
    assert rows["flags"].to_list() == ["failed" if text == "RAISE" else "" for text in texts]
    assert rows["bytes"].to_list() == [None if text == "RAISE" else len(text.encode()) for text in texts]
    assert caplog.text.count("ValueError: a fault in a kernel") == 3


def test_a_fault_that_needs_no_text_ends_the_run():
    work = dataclasses.replace(counting_work(None), measure=lambda batch: batch.nothing)
    with pytest.raises(AttributeError):
        work(open_corpus(["a", "b"]).read())


@pytest.mark.parametrize("output", ["out.csv", "out/"])
def test_a_long_run_gives_the_same_rows_in_larger_batches_that_threads_read(tmp_path, monkeypatch, output):
    essays(400).write_parquet(table := tmp_path / "in.parquet", row_group_size=16)
    options = {"lang": "en", "indices": "words,sentences", "workers": 2, "executor": "threads"}
    expected, sizes, measure = prosa.extract(table, **options), [], Extractor.measure
    monkeypatch.setattr(sharding, "BATCH_BYTES", 3000)
    monkeypatch.setattr(job.Job, "batch_bytes_for", lambda *_: 9000)
    monkeypatch.setattr(job, "_BATCHES_EACH", 1)
    monkeypatch.setattr(Corpus, "batches", None)
    monkeypatch.setattr(
        Extractor,
        "measure",
        lambda self, units, *rest: sizes.append(len(units.rows)) or measure(self, units, *rest),
    )
    prosa.extract(table, output=f"{tmp_path}/{output}", **options)
    rows = (pl.read_csv if "." in output else pl.read_parquet)(tmp_path / output.replace("/", "/*.parquet"))
    assert rows.select("id", "words", "sentences").equals(expected.drop("flags"))
    assert 6000 < max(sizes) * (essays(400)["text"].str.len_bytes().mean() + ROW_BYTES) < 18_000


def test_only_a_long_run_of_quick_work_gets_larger_batches():
    quick = job.Job("extract", None, None, RunOptions(), {})
    sizes = [quick.batch_bytes_for(size, 2) / BATCH_BYTES for size in (10**6, 64 * BATCH_BYTES, 10**12)]
    assert sizes == [1, 2, 3]
    assert dataclasses.replace(quick, batch_bytes=1000).batch_bytes_for(10**12, 2) == 1000
