"""A bad file or an empty inbox does not stop a dataset's run, and loses none of its rows."""

import errno
import gzip
import io
import json
import os
import pickle
import shutil
from types import SimpleNamespace

import polars as pl
import pytest

import prosa
from prosa.cli import run
from prosa.corpus import InputFile, Piece, open_corpus
from prosa.errors import InputError, ProsaError
from prosa.run.isolation import isolate
from prosa.run.shards import plan_shards
from prosa.run.store import store, update
from tests.run.corpora import (
    ARGUMENTS,
    ROOT,
    essays,
    extract,
    failing,
    manifest_of,
    parts_of,
    read_dataset,
    rows_of,
    summaries_of,
    write_documents,
)
from tests.run.cuts import PowerCut


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture(autouse=True)
def commits_every_part(monkeypatch):
    monkeypatch.setattr(store, "_LEAST_SECONDS_BETWEEN_COMMITS", 0)
    monkeypatch.setattr(store, "_COMMIT_SPACING", 0)


def graded(count, first=0):
    return essays(count, first).with_columns(grade=pl.lit(3, pl.Int64))


def parquet(rows):
    rows.write_parquet(content := io.BytesIO(), row_group_size=16, compression="uncompressed")
    return content.getvalue()


def csv(rows):
    return rows.write_csv().encode()


def spoil_a_late_page(rows):
    content = bytearray(parquet(rows))
    start = content.index(rows["text"][-8].encode())
    content[start - 4 : start] = b"\xff\xff\xff\x7f"
    return bytes(content)


WRITERS = {".csv": csv, ".csv.gz": lambda rows: gzip.compress(csv(rows)), ".parquet": parquet}
#: The suffix, the bad content for some rows, and what the summary says of it.
FAULTS = {
    "cut Parquet": (".parquet", lambda rows: parquet(rows)[:-100], "cannot be read as Parquet"),
    "late page": (".parquet", spoil_a_late_page, "cannot be read as Parquet"),
    "cut gzip": (".csv.gz", lambda rows: gzip.compress(csv(rows))[:-50], "cut short"),
    "late row": (".csv", lambda rows: csv(rows) + b"a,b,c,d,e\n", "row 62"),
    "half uploaded": (".csv", lambda rows: csv(rows)[:-40], "row 61"),
    "no bytes": (".csv", lambda rows: b"", "is empty"),
    "encoding": (
        ".csv",
        lambda rows: csv(rows) + "z,Сочинение написано учеником,3\n".encode("cp1251"),
        "UTF-8",
    ),
    "Latin-1": (".parquet", lambda rows: parquet(rows).replace(b"essay 59", b"\xe9ssay 59"), "UTF8"),
    "missing column": (".csv", lambda rows: csv(rows.drop("grade")), 'no column "grade"'),
    "numbers for texts": (".parquet", lambda rows: parquet(rows.with_columns(text=1)), "not texts"),
    "nested": (".parquet", lambda rows: parquet(rows.with_columns(grade=[1, 2])), "bad.parquet"),
}


def ids_in(out):
    return sorted(rows_of(out)["id"])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_table_is_named_and_leaves_the_rest_done_and_its_old_rows_alone(inbox, out, fault):
    suffix, spoil, cause = FAULTS[fault]
    path, rows, options = inbox / f"bad{suffix}", graded(60), {"keep": "grade", "workers": 2}
    path.write_bytes(spoil(rows))
    graded(3, 100).write_csv(inbox / "good.csv")
    summary = failing(inbox, out, **options, lang=None)
    [failure] = summaries_of(out)[-1]["failures"]
    assert (failure["input"], failure["location"]) == (path.name, str(path)) and cause in failure["error"]
    assert (summary.done.rows, summary.inputs["new"], summary.inputs["failed"]) == (3, 1, 1)
    assert ids_in(out) == list(essays(3, 100)["id"]) and not manifest_of(out)["complete"]

    path.write_bytes(WRITERS[suffix](rows))
    assert extract(inbox, out, **options).done.rows == 60
    before = read_dataset(out)
    assert before["id"].n_unique() == len(before) == 63

    path.write_bytes(spoil(rows.with_columns(pl.col("text") + " More.")))
    graded(2, 200).write_csv(inbox / "later.csv")
    assert failing(inbox, out, **options, prune=True).done.rows == 2
    assert read_dataset(out).filter(pl.col("input") != "later.csv").equals(before)
    assert not os.listdir(out / "_staging")


@pytest.mark.parametrize("fault", ["cut Parquet", "late row", "no bytes"])
@pytest.mark.parametrize("given", ["folder", "file"])
def test_the_only_file_may_be_bad(inbox, out, fault, given):
    suffix, spoil, _ = FAULTS[fault]
    (path := inbox / f"bad{suffix}").write_bytes(spoil(graded(60)))
    assert failing(inbox if given == "folder" else path, out, keep="grade", lang=None).dataset.rows == 0
    assert rows_of(out).is_empty()
    path.write_bytes(WRITERS[suffix](graded(60)))
    extract(inbox, out, keep="grade")
    assert len(rows_of(out)) == 60


def test_small_tables_share_a_part_with_none_of_a_bad_ones_rows(inbox, out):
    for number in range(3):
        (inbox / f"{number}.csv").write_bytes(csv(essays(2, 2 * number)) + b'x,"cut' * (number == 1))
    failing(inbox, out)
    assert ids_in(out) == ["e00000", "e00001", "e00004", "e00005"]


def test_a_table_whose_reading_kills_workers_is_the_only_one_left_out_of_its_shard(inbox):
    for name, first in (("deadly", 0), ("sound", 2)):
        essays(2, first).write_csv(inbox / f"{name}.csv")
    [shard] = plan_shards(open_corpus(inbox).pieces(1 << 20), 1 << 20, 1, travels=False, spares=True)
    pool = SimpleNamespace(
        bind=lambda function: lambda item, tries: SimpleNamespace(item=item, result=lambda: function(item)),
        is_lost=lambda call: any(file.name == "deadly.csv" for file in getattr(call.item, "files", ())),
    )
    mended = isolate(None, pool, shard)
    assert [file.name for file in mended.bad] == ["deadly.csv"]
    assert pl.concat(mended.read())["id"].to_list() == ["e00002", "e00003"]


def test_another_type_is_the_files_fault_and_a_wider_number_is_not(inbox, out):
    graded(2).write_parquet(inbox / "a.parquet")
    extract(inbox, out, keep="grade")
    graded(2, 2).with_columns(grade=pl.lit("B")).write_parquet(inbox / "b.parquet")
    assert (
        "holds String, and the dataset's holds Int64" in failing(inbox, out, keep="grade").failures[0].error
    )
    assert rows_of(out).schema["grade"] == pl.Int64
    graded(2, 2).with_columns(grade=2.5).write_parquet(inbox / "b.parquet")
    extract(inbox, out, keep="grade")
    assert rows_of(out)["grade"].to_list() == [3, 3, 2.5, 2.5]


def test_repeated_ids_are_a_warning_and_every_row_is_kept(inbox, out, caplog):
    essays(3).with_columns(id=pl.lit("same")).write_csv(inbox / "a.csv")
    assert extract(inbox, out).done.rows == 3 and "repeated" in caplog.text


@pytest.mark.parametrize("option", [{"where": "grade=3"}, {"labels": "labels.csv", "keep": "room"}])
def test_a_file_may_go_bad_in_the_pass_that_an_option_needs(inbox, out, tmp_path, monkeypatch, option):
    monkeypatch.chdir(tmp_path)
    essays(63).select("id", room=pl.lit("A")).write_csv("labels.csv")
    (inbox / "a.csv").write_bytes(FAULTS["late row"][1](graded(60)))
    graded(3, 60).write_csv(inbox / "b.csv")
    assert failing(inbox, out, **option).dataset.rows == 3


def test_a_file_that_vanishes_during_the_run(inbox, out, monkeypatch):
    for name, first in (("a", 0), ("b", 2)):
        essays(2, first).write_parquet(inbox / f"{name}.parquet")
    begin = update._Update._begin
    monkeypatch.setattr(update._Update, "_begin", lambda *a: ((inbox / "a.parquet").unlink(), begin(*a)))
    assert [each.input for each in failing(inbox, out).failures] == ["a.parquet"]
    assert ids_in(out) == ["e00002", "e00003"]


def test_the_first_rows_that_a_killed_run_left_of_a_bad_file_go_too(inbox, out, monkeypatch):
    (inbox / "a.csv").write_bytes(FAULTS["late row"][1](graded(60)))

    def cut(*arguments):
        raise PowerCut

    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(update._Update, "_give_up", cut)
        extract(inbox, out)
    assert len(rows_of(out)) > 0
    failing(inbox, out)
    assert rows_of(out).is_empty()


def test_a_broken_zip_or_a_closed_folder_keeps_its_rows_even_with_prune(inbox, out, tmp_path, monkeypatch):
    shutil.make_archive(inbox / "class", "zip", write_documents(tmp_path / "class", essays(2)))
    write_documents(inbox / "closed", essays(2, 2))
    extract(inbox, out)
    (inbox / "class.zip").write_bytes((inbox / "class.zip").read_bytes()[:-30])
    (inbox / "new.txt").write_text("This came today.")
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("closed"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    summary = failing(inbox, out, prune=True)
    assert [each.input for each in summary.failures] == ["class.zip", "closed"] and len(rows_of(out)) == 5


def test_a_document_that_breaks_keeps_its_row_and_a_new_one_is_flagged(inbox, out):
    write_documents(inbox, essays(2))
    extract(inbox, out)
    before = read_dataset(out)
    for name in ("e00000.txt", "new.txt"):
        (inbox / name).write_bytes(gzip.compress(b"An essay. " * 50)[:-10])
    for _ in range(2):
        assert [each.input for each in failing(inbox, out).failures] == ["e00000.txt", "new.txt"]
        assert read_dataset(out)[:2].equals(before) and rows_of(out)["flags"].to_list() == ["", "", "failed"]
    for name in ("e00000.txt", "new.txt"):
        (inbox / name).write_text("It was mended.")
    assert extract(inbox, out).failures == [] and rows_of(out).equals(extract(inbox))


def test_a_night_without_any_text_does_not_settle_the_language(inbox, out):
    extract(inbox, out, lang=None)
    (inbox / "a.docx").write_text("This is no Word file.")
    failing(inbox, out, lang=None)
    assert extract(ROOT / "data/samples/pt", out, lang=None).done.flags == {}
    assert manifest_of(out)["settings"]["lang"] == "pt"


@pytest.mark.parametrize("wrong", [{"text": "essay"}, {"keep": "room"}, {"sheet": "A"}, {"speaker": "CHI"}])
def test_a_wrong_option_stops_the_run(inbox, out, wrong):
    (inbox / "a.parquet").write_bytes(b"PAR1")
    essays(2).write_csv(inbox / "b.csv")
    with pytest.raises(InputError):
        extract(inbox, out, **wrong)
    assert not out.exists()
    failing(inbox, out)
    for redo in (False, True):
        with pytest.raises(InputError):
            extract(inbox, out, redo=redo, **wrong)
    assert len(rows_of(out)) == 2


def test_options_that_have_worked_make_a_missing_column_the_files_fault(inbox, out):
    graded(2).write_csv(inbox / "a.csv")
    extract(inbox, out, keep="grade")
    (inbox / "a.csv").unlink()
    essays(2, 2).write_csv(inbox / "b.csv")
    assert 'no column "grade"' in failing(inbox, out, keep="grade").failures[0].error


def test_a_machine_that_runs_out_is_no_files_fault(inbox, out, monkeypatch):
    essays(2).write_csv(inbox / "a.csv")

    def exhausted(*arguments):
        raise OSError(errno.EMFILE, "Too many open files")

    for owner, name in ((Piece, "frames"), (InputFile, "_open_stored")):
        with monkeypatch.context() as patch, pytest.raises((OSError, ProsaError)) as caught:
            patch.setattr(owner, name, exhausted)
            extract(inbox, out)
        assert not isinstance(caught.value, prosa.BadFilesError)


def test_redo_sets_a_bad_files_rows_aside_even_with_prune_and_needs_one_good_file(inbox, out):
    for name, first in (("a", 0), ("b", 2)):
        essays(2, first).write_csv(inbox / f"{name}.csv")
    extract(inbox, out)
    (inbox / "a.csv").write_bytes(b"")
    failing(inbox / "a.csv", out, redo=True, prune=True, indices="words")
    assert len(rows_of(out)) == 4 and "letters" in rows_of(out).columns
    failing(inbox, out, redo=True, prune=True, indices="words")
    assert ids_in(out) == ["e00002", "e00003"] and "e00000" in pl.read_parquet(out / "_set_aside/*")["id"]


def test_the_command_names_each_bad_file_and_ends_with_status_1(inbox, out, tmp_path, capsys):
    essays(2).write_csv(inbox / "good.csv")
    for number in range(12):
        (inbox / f"{number}.parquet").write_bytes(b"PAR1")
    report = tmp_path / "report.html"
    assert run(["extract", str(inbox), "-o", f"{out}/", "--json", "--report", str(report), *ARGUMENTS]) == 1
    printed = capsys.readouterr()
    summary = json.loads(printed.out)
    assert summary == summaries_of(out)[0] and summary["status"] == "failed" and report.exists()
    assert len(summary["failures"]) == 12 and all(
        each["error"] in printed.err for each in summary["failures"]
    )
    assert run(["extract", str(inbox), "-o", f"{out}.csv", *ARGUMENTS]) == 2
    with pytest.raises(prosa.BadFilesError) as caught:
        extract(inbox, out)
    assert len(pickle.loads(pickle.dumps(caught.value)).summary.failures) == 12


@pytest.mark.parametrize("pattern", ["", "/*.parquet", "/**/*.parquet"])
def test_an_empty_inbox_is_a_success_and_changes_no_row(inbox, out, pattern):
    given, options = f"{inbox}{pattern}", {"keep": "grade"}
    assert extract(given, out, **options).status == "complete"
    assert rows_of(out).columns[:2] == ["id", "grade"] and rows_of(out).is_empty()
    graded(2).with_columns(text=pl.Series(["A text.", " "])).write_parquet(inbox / "a.parquet")
    extract(given, out, **options)
    before = read_dataset(out)
    (inbox / "a.parquet").rename(inbox / "a.parquet.done")
    (inbox / ".keep").touch()
    for more in ({"max_flagged": 0}, {"prune": True}, {"redo": True, "prune": True}):
        summary = extract(given, out, **options, **more)
        assert (summary.status, summary.executor, summary.dataset.rows) == ("complete", None, 2)
        assert read_dataset(out).equals(before) and read_dataset(out).schema["grade"] == pl.Int64
    with pytest.raises(InputError):
        extract(given, output=f"{out}.csv")


def test_an_empty_night_does_not_rewrite_the_columns_that_transcripts_brought(inbox, out):
    (inbox / "a.cha").write_text("@UTF8\n@Begin\n@Participants:\tCHI Child\n*CHI:\tthe dog ran .\n@End\n")
    options = {"indices": (), "speaker": "CHI"}
    extract(inbox, out, **options)
    before = parts_of(out)
    (inbox / "a.cha").unlink()
    assert extract(inbox, out, **options).is_empty and parts_of(out) == before


def test_an_empty_night_has_a_summary_and_a_report_of_the_dataset(inbox, out, tmp_path, capsys):
    report = tmp_path / "report.html"
    command = ["score", "difficulty-en", str(inbox), "-o", f"{out}/", "--report", str(report)]
    assert run(command) == 0 and "Nothing to do: no input files in" in capsys.readouterr().err
    write_documents(inbox, essays(1))
    assert run(command) == 0
    (inbox / "e00000.txt").unlink()
    report.unlink()
    assert run(command) == 0 and "e00000.txt" in report.read_text(encoding="utf-8")
    assert run(["score", "no-such-model", *command[2:]]) == 2


@pytest.mark.parametrize("name", ["inbx", "inbx/*.csv", "in/a.csv", "in/essays [final].csv"])
def test_a_mistyped_path_is_an_error(inbox, out, tmp_path, name):
    with pytest.raises(InputError, match="no such file"):
        extract(str(tmp_path / name), out)
    assert not out.exists()


def test_a_mount_point_without_its_disk_is_no_empty_inbox(inbox, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: str(path) == str(inbox.resolve()))
        assert extract(inbox, out).is_empty
    with pytest.raises(InputError, match="no longer mounted"):
        extract(inbox, out)
    write_documents(inbox, essays(1))
    extract(inbox, out)
    (inbox / "e00000.txt").unlink()
    assert extract(inbox, out).is_empty


def test_a_remote_folder_is_empty_if_it_has_had_files_and_otherwise_mistyped(bucket, out):
    with pytest.raises(InputError, match="no such file"):
        extract(f"{bucket.url}/in", out)
    bucket.put("in/a.csv", csv(essays(2)))
    assert extract(f"{bucket.url}/in/*.parquet", out).is_empty
    extract(f"{bucket.url}/in", out)
    system, path = prosa.corpus.filesystem(f"{bucket.url}/in")
    system.delete_dir(path)
    assert extract(f"{bucket.url}/in", out).is_empty and len(rows_of(out)) == 2
