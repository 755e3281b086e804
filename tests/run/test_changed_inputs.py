"""What a dataset makes of files that move, change, break and go."""

import shutil

import polars as pl
import pytest

import prosa
from prosa.corpus import InputFile
from prosa.errors import InputError
from prosa.run.work import Work
from tests.run.corpora import essays, extract, failing, read_dataset, rows_of, write_documents
from tests.run.cuts import cut_after


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def test_prune_drops_only_the_rows_of_files_that_are_gone(folder, out):
    for number in range(3):
        essays(2, 2 * number).write_csv(folder / f"{number}.csv")
    extract(folder, out)
    (folder / "notes.txt").write_text("Ask Ana about the second class.")
    extract(folder, out, prune=True)
    assert rows_of(out).equals(extract(essays(6)))
    (folder / "2.csv").unlink()
    summary = extract(folder / "0.csv", out, prune=True)
    assert summary.inputs == {"new": 0, "edited": 0, "unchanged": 1, "archived": 1, "pruned": 1}
    assert rows_of(out).equals(extract(essays(4)))


def test_prune_looks_inside_a_zip(folder, out, tmp_path):
    write_documents(folder, essays(3))
    archive = shutil.make_archive(tmp_path / "all", "zip", folder)
    other = write_documents(tmp_path / "other", essays(1, 9))
    extract(archive, out)
    (folder / "e00000.txt").unlink()
    shutil.make_archive(tmp_path / "all", "zip", folder)
    extract(other, out, prune=True)
    assert rows_of(out)["id"].to_list() == ["e00001.txt", "e00002.txt", "e00009.txt"]


def test_redo_keeps_the_old_rows_until_the_new_are_whole_and_sets_archived_ones_aside(folder, out):
    essays(60).write_csv(folder / "a.csv")
    essays(3, 60).write_csv(folder / "archived.csv")
    extract(folder, out)
    before = read_dataset(out)
    (folder / "archived.csv").unlink()
    with cut_after(8, full_disk=True):
        extract(folder, out, redo=True, indices="words")
    assert read_dataset(out).equals(before)
    extract(folder, out, redo=True, indices="words")
    assert rows_of(out).equals(extract(folder, indices="words"))
    assert pl.read_parquet(out / "_set_aside/*").equals(before.filter(input="archived.csv"))
    assert extract(folder, out, redo=True, indices="words").done.rows == 60


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("name", ["export", "export-2"])
def test_a_table_that_was_moved_and_edited_is_not_doubled(folder, out, tmp_path, suffix, name):
    def write(frame, path):
        getattr(frame, f"write_{suffix}")(path.with_suffix(f".{suffix}"))

    write(essays(4), folder / "export")
    extract(folder, out)
    shutil.rmtree(folder)
    (moved := tmp_path / "moved").mkdir()
    write(essays(4, 1), moved / name)
    extract(moved, out)
    assert rows_of(out).equals(extract(essays(5)))
    assert read_dataset(out)["input"].to_list() == [f"{name}.{suffix}"] * 5


def test_short_rows_in_a_renamed_folder(folder, out, tmp_path):
    (folder / "a.csv").write_text("id,text\n1,Dogs bark.\n2,Cats purr.\n")
    extract(folder, out)
    (folder / "a.csv").write_text("id,text\n1,Dogs bark.\n2,Cats purr.\n3,Birds sing.\n")
    extract(folder.rename(tmp_path / "renamed"), out)
    assert rows_of(out)["id"].to_list() == ["1", "2", "3"]


@pytest.mark.parametrize("header", ["id,text", "seat,text"])
def test_another_class_with_the_same_file_name_and_numbers_replaces_nothing(folder, out, tmp_path, header):
    (folder / "a.csv").write_text(f"{header}\n1,Yes.\n2,Dogs bark.\n3,Cats purr.\n")
    extract(folder, out)
    (folder / "a.csv").write_text(f"{header}\n1,Yes.\n2,Birds sing.\n3,Cows moo.\n")
    extract(folder.rename(tmp_path / "tuesday"), out)
    assert read_dataset(out)["input"].to_list() == ["a.csv"] * 3 + ["a.csv (2)"] * 3


def test_a_document_that_was_edited_is_followed_with_its_folder(folder, out, tmp_path):
    for number in range(3):
        write_documents(folder / f"student{number}", essays(1, number))
    extract(folder, out)
    (folder / "student1/e00001.txt").write_text("It was rewritten.")
    assert extract(moved := folder.rename(tmp_path / "moved"), out).done.rows == 1
    assert rows_of(out).equals(extract(moved))


def test_the_next_weeks_essays_replace_none_although_one_file_is_the_same(folder, out, tmp_path):
    write_documents(folder, essays(4))
    extract(folder, out)
    write_documents(folder, essays(3).with_columns(pl.col("text") + " This is another week."))
    extract(folder.rename(tmp_path / "week2"), out)
    assert len(rows_of(out)) == 7


@pytest.mark.parametrize("given", ["its parent", "itself"])
def test_a_renamed_folder_reaches_the_rows(folder, out, given):
    low = write_documents(folder / "low", essays(3))
    extract(low if given == "itself" else folder, out, keep="folder")
    high = low.rename(folder / "high")
    extract(inputs := high if given == "itself" else folder, out, keep="folder")
    assert rows_of(out).equals(extract(inputs, keep="folder"))
    assert read_dataset(out).select("folder", pl.col("input") == pl.col("id")).rows() == [("high", True)] * 3


def test_a_renamed_partition_reaches_the_rows(folder, out):
    (north := folder / "school=north").mkdir()
    essays(2).write_parquet(north / "part.parquet")
    extract(folder, out, keep="school")
    north.rename(folder / "school=south")
    extract(folder, out, keep="school")
    assert rows_of(out)["school"].to_list() == ["south"] * 2


@pytest.mark.parametrize("unit", ["text", "sentence"])
@pytest.mark.parametrize("ids", [["a", "a", "b"], [None, None, "b"]], ids=["shared", "missing"])
@pytest.mark.parametrize("removed", [0, 1])
def test_one_of_two_rows_with_the_same_id_is_kept_when_it_goes(folder, out, unit, ids, removed):
    table = essays(3).with_columns(id=pl.Series(ids))
    table.write_csv(folder / "a.csv")
    extract(folder, out, unit=unit)
    table.filter(pl.int_range(3) != removed).write_csv(folder / "a.csv")
    extract(folder, out, unit=unit)
    withdrawn, alone = read_dataset(out).filter(pl.col("row").is_null()), extract(table[removed], unit=unit)
    assert withdrawn["letters"].equals(alone["letters"])
    assert len(rows_of(out)) == len(extract(table, unit=unit))


def test_a_table_without_ids_tells_edited_rows_from_withdrawn_ones(folder, out):
    def update(numbers, **options):
        pl.DataFrame({"text": ["Word " * number for number in numbers]}).write_csv(path := folder / "a.csv")
        extract(path, out, **options)
        assert read_dataset(out).drop_nulls("row")["words"].to_list() == numbers
        return sorted(read_dataset(out).filter(pl.col("row").is_null()).select("words", "id").rows())

    assert update([1, 2, 3, 4, 5]) == update([1, 2, 30, 4, 5]) == []
    assert update([2, 30, 4, 5, 6]) == [(1, "1 (withdrawn)")]
    assert [words for words, _ in update([7, 8, 9, 10, 11])] == [1, 2, 4, 5, 6, 30]
    assert update([7, 8, 9, 10, 11], prune=True) == []


def time_out(self, *_):
    raise InputError(f"{self.name} cannot be read: timed out.")


@pytest.mark.parametrize("step", ["open", "read"])
def test_a_read_that_failed_is_tried_again(folder, out, monkeypatch, step):
    write_documents(folder, essays(3))
    sound = getattr(InputFile, step)
    with monkeypatch.context() as patch:
        patch.setattr(
            InputFile, step, lambda file, *more: (time_out if "1" in file.name else sound)(file, *more)
        )
        assert failing(folder, out).done.flags == {"failed": 1}
    assert extract(folder, out).done.rows == 1
    assert rows_of(out).equals(extract(folder))


def test_a_document_that_is_damaged_for_good_starts_no_worker(folder, out):
    write_documents(folder, essays(9))
    (folder / "broken.docx").write_text("This is no Word file.")
    assert [failing(folder, out).executor for _ in range(2)] == ["threads", None]


def test_a_text_that_raised_is_tried_again_without_failing_the_run(folder, out, monkeypatch):
    essays(100).write_csv(folder / "a.csv")
    compute = Work._compute

    def short_of_memory(self, batch):
        if batch["text"].str.contains("essay 50").any():
            raise MemoryError("no room")
        return compute(self, batch)

    with monkeypatch.context() as patch:
        patch.setattr(Work, "_compute", short_of_memory)
        for _ in range(2):
            assert extract(folder, out, max_flagged=0.02).dataset.flags == {"failed": 1}
    summary = extract(folder, out)
    assert summary.inputs["retried"] == 1 and summary.done.rows < 25
    assert rows_of(out).equals(extract(folder))


def test_a_failed_read_never_replaces_the_row_of_an_unchanged_document(folder, out, monkeypatch):
    write_documents(folder, essays(3))
    extract(folder, out)
    first = prosa.__version__
    monkeypatch.setattr(prosa, "__version__", "9.0")
    with monkeypatch.context() as patch:
        read = InputFile.read
        patch.setattr(
            InputFile, "read", lambda file, *more: (time_out if "1" in file.name else read)(file, *more)
        )
        assert "flagged" not in failing(folder, out, max_flagged=0).error
    assert rows_of(out).equals(extract(folder))
    assert read_dataset(out)["prosa_version"].to_list() == ["9.0", first, "9.0"]
    extract(folder, out)
    assert read_dataset(out)["prosa_version"].to_list() == ["9.0"] * 3


def numbered(texts, pattern="{}"):
    return pl.DataFrame({"id": [pattern.format(n) for n in range(1, len(texts) + 1)], "text": texts})


@pytest.mark.parametrize("pattern", ["{}", "essay_{:03}"])
@pytest.mark.parametrize("size", [0.001, 16])
def test_an_export_that_restarts_its_ids_keeps_the_earlier_rows(folder, out, pattern, size):
    texts = essays(15)["text"]
    for night in (texts[:5], texts[5:11], texts[11:]):
        numbered(night, pattern).write_csv(folder / "export.csv")
        for _ in range(2):
            extract(folder, out, shard_size=size)
    rows = read_dataset(out)
    assert sorted(rows["letters"]) == sorted(extract(texts)["letters"])
    assert rows.drop_nulls("row")["id"].equals(numbered(night, pattern)["id"])
    assert rows.filter(pl.col("row").is_null())["id"].str.ends_with(" (withdrawn)").all()


def test_numbered_essays_that_were_edited_replace_their_rows(folder, out):
    texts = essays(7)["text"]
    revised = "A title\n\n" + texts[:6].str.replace_all(" and ", " & ") + " Thank you."
    for version in (texts[:6], revised, revised.clone().scatter(2, texts[6])):
        numbered(version).write_csv(folder / "export.csv")
        extract(folder, out)
        assert rows_of(out).equals(extract(folder))
