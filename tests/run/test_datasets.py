import itertools
import json
import os
import shutil

import polars as pl
import pytest

import prosa
from prosa.errors import InputError, ProsaError
from prosa.run.store import changes, recovery, store, update
from prosa.run.store.columns import OWN_COLUMNS, RUN
from prosa.run.store.folder import Folder
from prosa.run.store.lock import lock
from tests.run.corpora import (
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
    write_mixture,
)
from tests.run.cuts import PowerCut, cut_after


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def inbox(tmp_path):
    return write_documents(tmp_path / "inbox", essays(40))


@pytest.fixture
def settled(monkeypatch):
    """Trust the times of files that were written a moment ago."""
    monkeypatch.setattr(changes, "_CLOCK_STEP_NS", 0)


def test_a_dataset_equals_the_single_table(tmp_path, out):
    inputs = write_mixture(tmp_path / "in")
    summary = extract(inputs, out, workers=2)
    assert rows_of(out).equals(extract(inputs))
    assert read_dataset(out).filter(input="c.csv")["row"].to_list() == list(range(2, 122))
    assert parts_of(out) == set(manifest_of(out)["parts"]) and manifest_of(out)["complete"]
    assert not list((out / "_staging").iterdir())
    [stored] = summaries_of(out)
    assert stored == summary.to_dict()
    assert (stored["status"], stored["rows"], stored["flags"]) == ("complete", 215, {"empty": 2})
    assert stored["texts_per_second"] > 0 and stored["versions"]["prosa"] == prosa.__version__


def test_units_and_kept_columns(tmp_path, out):
    essays(50).with_columns(room=pl.lit("007")).write_csv(table := tmp_path / "in.csv")
    extract(table, out, unit="sentence", keep="room")
    assert rows_of(out).equals(extract(table, unit="sentence", keep="room"))


def test_a_rerun_opens_no_input(inbox, out, settled, monkeypatch):
    extract(inbox, out)
    before = {path: path.stat().st_mtime_ns for path in out.glob("*.parquet")}
    monkeypatch.setattr("prosa.corpus.InputFile.open", None)
    summary = extract(inbox, out, executor="ray")
    assert (summary.done.rows, summary.executor, summary.inputs["unchanged"]) == (0, None, 40)
    assert {path: path.stat().st_mtime_ns for path in out.glob("*.parquet")} == before


def test_new_essays_leave_the_old_parts_alone(inbox, out):
    extract(inbox, out)
    before = parts_of(out)
    (inbox / "a-first.txt").write_text("This one sorts before all the others.")
    (inbox / "twin.txt").write_bytes((inbox / "e00003.txt").read_bytes())
    assert extract(inbox, out).done.rows == 2
    assert before < parts_of(out)
    assert rows_of(out).equals(extract(inbox))


def test_an_edit_is_seen_even_with_the_same_size_and_time(inbox, out, settled):
    extract(inbox, out)
    status = (path := inbox / "e00005.txt").stat()
    path.write_bytes(path.read_bytes().replace(b"This is", b"Thisxis"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    (inbox / "e00006.txt").touch()
    assert extract(inbox, out).done.rows == 1
    assert rows_of(out).equals(extract(inbox))


def test_archived_rows_stay_through_a_neighbours_edit_until_pruned(inbox, out):
    extract(inbox, out)
    record = rows_of(out).filter(id="e00001.txt")
    (inbox / "e00001.txt").unlink()
    (inbox / "e00002.txt").write_text("It was rewritten.")
    assert extract(inbox, out).inputs == {"new": 0, "edited": 1, "unchanged": 38, "archived": 1}
    assert rows_of(out).equals(pl.concat([record, extract(inbox)]).sort("id"))
    assert extract(inbox, out, prune=True).done.rows == 0
    assert rows_of(out).equals(extract(inbox))


def test_a_moved_folder_is_recognised_and_a_namesake_is_not_an_edit(inbox, out, tmp_path):
    extract(inbox, out)
    first = rows_of(out)
    assert extract(inbox.rename(tmp_path / "moved"), out).done.rows == 0
    tuesday = write_documents(tmp_path / "tuesday", essays(1).with_columns(text=pl.lit("Another essay.")))
    extract(tuesday, out)
    assert read_dataset(out).filter(input="e00000.txt (2)")["words"].to_list() == [2]
    assert read_dataset(out).filter(pl.col("input") != "e00000.txt (2)").drop(OWN_COLUMNS).equals(first)


def test_a_rotated_table_is_not_doubled(tmp_path, out):
    (folder := tmp_path / "in").mkdir()
    essays(5).write_csv(folder / "today.csv")
    extract(folder, out)
    (folder / "today.csv").rename(folder / "monday.csv")
    essays(4, 5).write_csv(folder / "today.csv")
    assert extract(folder, out).done.rows == 4
    assert rows_of(out).equals(extract(essays(9)))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_large_table_redoes_only_the_parts_that_changed(tmp_path, out, suffix):
    path = tmp_path / f"in.{suffix}"

    def update(frame):
        frame.write_csv(path) if suffix == "csv" else frame.write_parquet(path, row_group_size=16)
        done = extract(path, out).done.rows
        assert rows_of(out).equals(extract(frame))
        return done

    assert update(essays(320)) == 320
    grown = essays(352)
    assert 32 <= update(grown) <= 32 + 25
    edited = grown.with_columns(grown["text"].scatter(40, "A longer essay now. " * 100))
    assert 1 <= update(edited) <= 70
    swapped = edited.with_columns(edited["text"].scatter([3, 4], edited["text"].gather([4, 3])))
    assert 2 <= update(swapped) <= 40


def test_rows_that_leave_a_table_stay_until_pruned(tmp_path, out):
    path = tmp_path / "export.csv"
    for first in (0, 30, 35):
        essays(50, first).write_csv(path)
        extract(path, out)
    assert rows_of(out).sort("id").equals(extract(essays(85)))
    assert read_dataset(out)["row"].null_count() == 35
    extract(path, out, prune=True)
    assert rows_of(out).equals(extract(path))


def test_changed_labels_reach_the_rows(inbox, out, tmp_path):
    for grade in ("A", "B"):
        essays(40).select(file="id", grade=pl.lit(grade)).write_csv(labels := tmp_path / "grades.csv")
        extract(inbox, out, labels=labels, keep="grade")
        assert rows_of(out)["grade"].to_list() == [grade] * 40


@pytest.mark.parametrize(
    "change", [{"indices": "words"}, {"unit": "sentence"}, {"lang": "pt"}, {"strip": "x"}]
)
def test_other_options_are_refused_unless_redo(inbox, out, change):
    extract(inbox, out)
    before = read_dataset(out)
    with pytest.raises(InputError, match=rf"other settings.*{next(iter(change))}.*--redo"):
        extract(inbox, out, **change)
    assert read_dataset(out).equals(before)
    extract(inbox, out, redo=True, **change)
    assert rows_of(out).equals(extract(inbox, **change))


def test_the_detected_language_is_pinned(inbox, out):
    extract(inbox, out, lang=None)
    summary = extract(ROOT / "data/samples/pt", out, lang=None)
    assert summary.done.flags == {"wrong_language": 3}


def test_other_peoples_files_are_never_removed(inbox, out):
    out.mkdir()
    (out / "thesis.parquet").write_text("mine")
    with pytest.raises(InputError, match="not a Prosa dataset"):
        extract(inbox, out, redo=True)
    assert os.listdir(out) == ["thesis.parquet"]
    shutil.rmtree(out)
    extract(inbox, out)
    theirs = [out / "notes.txt", out / "part-0.parquet", out / "_staging/draft", out / ".notes.0badf00d.tmp"]
    for path in theirs:
        path.write_text("mine")
    extract(inbox, out, redo=True, prune=True)
    assert all(path.read_text() == "mine" for path in theirs)


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), ("[]", "damaged"), ('{"format": "prosa-dataset", "version": 3}', "later release")],
)
def test_an_unknown_manifest_is_left_alone(inbox, out, content, message):
    out.mkdir()
    (out / "_manifest.json").write_text(content)
    with pytest.raises(InputError, match=message):
        extract(inbox, out, redo=True)
    assert (out / "_manifest.json").read_text() == content


def test_unusable_calls_are_refused(inbox, out, tmp_path):
    with pytest.raises(InputError, match="input files"):
        extract(["A text in memory."], out)
    with pytest.raises(InputError, match="holds inputs"):
        extract(inbox, inbox)
    with pytest.raises(InputError, match="is a file"):
        extract(inbox, inbox / "e00000.txt")
    with pytest.raises(InputError, match="for datasets"):
        extract(inbox, output=tmp_path / "out.csv", prune=True)
    essays(2).with_columns(row=1).write_csv(table := tmp_path / "in.csv")
    with pytest.raises(InputError, match="--keep"):
        extract(table, out, keep="row")


def test_a_dataset_inside_its_input_folder_is_not_read(tmp_path):
    essays(5).write_parquet(tmp_path / "in.parquet")
    assert [extract(tmp_path, tmp_path / "out").dataset.rows for _ in range(2)] == [5, 5]


def test_lost_and_truncated_parts_are_redone(inbox, out):
    extract(inbox, out)
    first, second, *_ = out.glob("*.parquet")
    first.unlink()
    second.write_bytes(b"PAR1")
    assert 0 < extract(inbox, out).done.rows < 40
    assert rows_of(out).equals(extract(inbox))


@pytest.mark.parametrize("noticed_by", ["time", "spot check"])
def test_a_damaged_part_is_set_aside_and_redone(inbox, out, monkeypatch, noticed_by):
    extract(inbox, out)
    content = (path := next(out.glob("*.parquet"))).read_bytes()
    path.write_bytes(damaged := content[:200] + bytes([content[200] ^ 1]) + content[201:])
    manifest = manifest_of(out)
    if noticed_by == "time":
        monkeypatch.setattr(recovery, "_SPOT_CHECK_BYTES", 0)
        manifest["parts"][path.name]["modified"] -= 1
    else:
        manifest["parts"][path.name]["modified"] = path.stat().st_ctime_ns
    (out / "_manifest.json").write_text(json.dumps(manifest))
    assert 0 < extract(inbox, out).done.rows < 40
    assert rows_of(out).equals(extract(inbox))
    assert [each.read_bytes() for each in (out / "_set_aside").iterdir()] == [damaged]


def test_beyond_the_spot_check_a_rerun_reads_no_part(inbox, out, settled, monkeypatch):
    extract(inbox, out)
    monkeypatch.setattr(recovery, "_SPOT_CHECK_BYTES", 0)
    monkeypatch.setattr(recovery, "is_whole", None)
    assert extract(inbox, out).executor is None


def test_an_older_manifest_from_a_backup_removes_no_rows(inbox, out):
    extract(inbox, out)
    backup = (out / "_manifest.json").read_bytes()
    (late := inbox / "late.txt").write_text("This came late.")
    extract(inbox, out)
    late.unlink()
    (out / "_manifest.json").write_bytes(backup)
    extract(inbox, out)
    assert pl.read_parquet(out / "_set_aside/*")["id"].to_list() == ["late.txt"]


def test_a_table_that_turns_unreadable_keeps_its_rows(tmp_path, out):
    essays(60).write_ndjson(path := tmp_path / "in.jsonl")
    extract(path, out)
    before = read_dataset(out)
    path.write_text(essays(60, 1).write_ndjson() + '{"id": "cut sho')
    failing(path, out)
    assert read_dataset(out).equals(before)


def test_a_second_run_is_refused_while_the_first_holds_the_lock(inbox, out):
    extract(inbox, out)
    with lock(Folder.at(str(out))), pytest.raises(ProsaError, match="another run"):
        extract(inbox, out)
    assert extract(inbox, out).status == "complete"


def test_too_many_flags_fail_the_rerun_too(inbox, out):
    (inbox / "blank.txt").write_text(" ")
    for _ in range(2):
        with pytest.raises(ProsaError, match="1 of 41 rows"):
            extract(inbox, out, max_flagged=0.01)
    assert [summary["status"] for summary in summaries_of(out)] == ["failed", "failed"]
    assert len(rows_of(out)) == 41


@pytest.mark.parametrize("has_links", [True, False])
def test_a_crash_at_any_write_loses_and_doubles_nothing(tmp_path, out, monkeypatch, has_links):
    """A run that edits, adds and archives is cut before each of its file operations in turn."""
    inbox, table = write_documents(tmp_path / "inbox", essays(3)), tmp_path / "table.csv"
    essays(40, 100).write_csv(table)
    extract([inbox, table], tmp_path / "start")
    (inbox / "e00000.txt").unlink()
    (inbox / "e00001.txt").write_text("It was rewritten.")
    essays(40, 102).write_csv(table)
    essays(40, 200).write_csv(extra := tmp_path / "extra.csv")
    inputs = [inbox, table, extra]
    extract(inputs, shutil.copytree(tmp_path / "start", tmp_path / "calm"))
    expected = read_dataset(tmp_path / "calm").drop(RUN).sort("id")
    assert len(expected) == 85
    if not has_links:
        monkeypatch.setattr("prosa.run.store.parts.switch", lambda *_: False)
    before = set(rows_of(tmp_path / "start")["id"])
    for allowed in itertools.count(1):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(tmp_path / "start", out)
        summary = None
        with cut_after(allowed):
            summary = extract(inputs, out)
        assert rows_of(out)["id"].is_unique().all() and (not has_links or before <= set(rows_of(out)["id"]))
        extract(inputs, out)
        assert read_dataset(out).drop(RUN).sort("id").equals(expected)
        if summary:
            break
    assert allowed > 20


def test_parts_that_were_staged_but_never_committed_are_not_computed_again(tmp_path, out, monkeypatch):
    essays(100).write_csv(table := tmp_path / "in.csv")

    def cut(*arguments):
        raise PowerCut

    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(store.Store, "commit_if_due", lambda self: None)
        patch.setattr(store.Store, "commit_if_possible", lambda self: None)
        patch.setattr(update, "replace_rows", cut)
        extract(table, out)
    assert not parts_of(out)
    assert extract(table, out).done.rows == 0
    assert rows_of(out).equals(extract(table))
