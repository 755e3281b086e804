import csv
import errno
import io
import os
import subprocess
import sys
import tempfile
import threading

import fastexcel
import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.io import arff

from prosa.corpus import TABLE_SUFFIXES, open_writer, read_table, replacing, write_table
from prosa.corpus.scratch import scratch_folder
from prosa.corpus.writers import parquet, workbook
from prosa.errors import InputError, ProsaError

FRAME = pl.DataFrame(
    {
        "id": ["007", "ação"],
        "note": ['It\'s "one",\n\ttwo', None],
        "words": [3, None],
        "ratio": [-1 / 3, None],
        "flags": ["", "empty"],
    }
)
FORMULAS = ["=1+1", "+55", "-a", "@x", " =A1", "{=A1}", "http://a.b"]


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        (".parquet", pl.read_parquet),
        (".csv", pl.read_csv),
        (".TSV", lambda path: pl.read_csv(path, separator="\t")),
        (".jsonl", pl.read_ndjson),
    ],
)
def test_batches_read_back_exactly(tmp_path, suffix, read):
    path = tmp_path / f"a{suffix}"
    with open_writer(path, FRAME.schema) as writer:
        for rows in (FRAME[:1], FRAME[:0], FRAME[1:]):
            writer.write(rows)
        assert not path.exists()
    assert read(path).equals(FRAME)
    assert os.listdir(tmp_path) == [path.name]


def test_parquet_holds_back_one_row_group_though_columns_share_a_buffer(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_ROW_GROUP_BYTES", 16_000)
    cells = pl.Series(range(1000), dtype=pl.Float64)
    batch = pl.DataFrame({str(at): cells.slice(100 * at, 100) for at in range(10)})  # 8,000 bytes
    with open_writer(tmp_path / "out.parquet", batch.schema) as writer:
        for _ in range(6):
            writer.write(batch)
    assert pq.ParquetFile(tmp_path / "out.parquet").num_row_groups == 3


def test_a_full_disk_stops_a_parquet_file_of_many_row_groups(monkeypatch):
    class Full(io.BytesIO):
        def write(self, content):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(parquet, "_ROW_GROUP_BYTES", 1)
    threads = threading.active_count()
    writer = parquet.ParquetWriter(Full(), "a.parquet", FRAME.schema, {})
    with pytest.raises(OSError, match="No space"):
        for _ in range(50):
            writer.write(FRAME)
        writer.finish()
    writer.release()
    assert threading.active_count() <= threads


def test_held_ids_do_not_keep_the_memory_that_they_were_read_into(tmp_path):
    before = pa.total_allocated_bytes()
    ids = pl.Series("id", pa.array([f"a long name of essay {n}" for n in range(1000)]))
    assert pa.total_allocated_bytes() > before + 20_000
    with open_writer(tmp_path / "a.parquet", {"id": pl.String}) as writer:
        writer.write(ids.to_frame())
        del ids
        assert pa.total_allocated_bytes() < before + 20_000


def test_no_rows_still_give_the_columns(tmp_path):
    write_table(FRAME[:0], tmp_path / "a.parquet")
    write_table(FRAME[:0], tmp_path / "a.csv")
    assert pl.read_parquet(tmp_path / "a.parquet").schema == FRAME.schema
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbfid,note,words,ratio,flags\n"


def test_a_pipe_gets_csv_without_a_bom(capsys):
    write_table(FRAME.select("id", "words"), None)
    assert capsys.readouterr().out == "id,words\n007,3\nação,\n"


def test_csv_holds_no_formula(tmp_path):
    write_table(pl.DataFrame({"=id": [*FORMULAS, "-3"], "n": -1}), tmp_path / "a.csv")
    header, *rows = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert header == ["'=id", "n"]
    assert [row[0] for row in rows] == [f"'{text}" for text in FORMULAS[:5]] + FORMULAS[5:] + ["-3"]
    assert {row[1] for row in rows} == {"-1"}


def test_a_workbook_has_values_and_definitions(tmp_path):
    write_table(FRAME, tmp_path / "a.xlsx", definitions={"words": "=How many.", "other": "Unused."})
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert list(book["Results"].values) == [
        tuple(FRAME.columns),
        ("007", FRAME["note"][0], 3, pytest.approx(-1 / 3, abs=1e-15), None),
        ("ação", None, None, None, "empty"),
    ]
    assert list(book["Definitions"].values) == [("column", "definition"), ("words", "=How many.")]


def test_a_workbook_holds_no_formula_and_loses_no_digit(tmp_path):
    texts = [*FORMULAS, "<r>not markup & so on</r>"]
    write_table(pl.DataFrame({"id": texts, "code": 12345678901234567}), tmp_path / "a.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "a.xlsx")["Results"].iter_rows(min_row=2))
    assert [(row[0].value, row[0].data_type, row[0].hyperlink) for row in rows] == [
        (t, "s", None) for t in texts
    ]
    assert rows[0][1].value == "12345678901234567"


def test_a_workbook_keeps_odd_texts_and_the_place_of_every_cell(tmp_path):
    texts = [" a\x01b\0 ", "_x0041_", "]]></t>&amp;", "one\r\ntwo\t😀", "", None]
    frame = pl.DataFrame(
        {
            "^text$": texts,
            "*": [1e-7, float("nan"), None, float("inf"), -2.5, 1e300],
            "sure": [True, None, False, True, None, True],
        }
    )
    with open_writer(tmp_path / "a.xlsx", frame.schema) as writer:
        for rows in (frame[:2], frame[:0], frame[2:]):
            writer.write(rows)
    read = fastexcel.read_excel(tmp_path / "a.xlsx").load_sheet(0).to_polars()
    numbers = [1e-7, None, None, None, -2.5, 1e300]
    assert read.to_dict(as_series=False) == frame.to_dict(as_series=False) | {
        "^text$": [text or None for text in texts],
        "*": numbers,
    }
    assert (
        openpyxl.load_workbook(tmp_path / "a.xlsx", read_only=True)["Results"].calculate_dimension()
        == "A1:C7"
    )


def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match='"text" of row 2 is longer'):
        write_table(pl.DataFrame({"text": ["a" * 32_767, "😀" * 16_384]}), tmp_path / "a.xlsx")
    monkeypatch.setattr(workbook, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="rows at most"):
        write_table(FRAME, tmp_path / "a.xlsx")
    assert not os.listdir(tmp_path)


def test_arff(tmp_path):
    rows = FRAME.select("id", "note", "flags", "words", "ratio")
    write_table(rows, tmp_path / "essays.arff", definitions={"words": "How\nmany."})
    note = r"""'It\'s "one",\n\ttwo'"""
    assert (tmp_path / "essays.arff").read_text("utf-8").splitlines() == [
        "@relation 'essays'",
        "",
        "@attribute 'flags' {'','empty'}",
        "% How many.",
        "@attribute 'words' numeric",
        "@attribute 'ratio' numeric",
        f"@attribute 'note' {{{note}}}",
        "",
        "@data",
        "% '007'",
        f"'',3,-0.3333333333333333,{note}",
        "% 'ação'",
        "'empty',?,?,?",
    ]


def test_arff_has_nothing_that_stops_weka_s_trees(tmp_path):
    rows = pl.DataFrame(
        {"id": range(150), "n": float("inf"), "blank": pl.Series([None] * 150, dtype=pl.String)}
    )
    rows = rows.with_columns(
        school="s" + pl.col("id").cast(pl.String), prompt=pl.lit("Why? " * 50), unit_text=pl.lit("a\nb")
    )
    write_table(rows, tmp_path / "a.arff")
    data, meta = arff.loadarff(tmp_path / "a.arff")
    assert meta.types() == ["numeric", "numeric", "nominal", "nominal"]
    assert len(data) == 150
    assert np.isnan(data[meta.names()[0]]).all()


def test_prosa_reads_its_own_csv_without_the_apostrophes(tmp_path):
    texts = [*FORMULAS, "'=1", "'tis", "'-3", "-", "+", "-1e-05"]
    write_table(pl.DataFrame({"id": texts, "text": texts}), tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv")["id"].to_list() == texts
    assert pl.read_csv(tmp_path / "a.csv")["id"].to_list()[-3:] == texts[-3:]


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_a_failure_keeps_the_earlier_result(save, tmp_path, suffix):
    path = save(f"a{suffix}", "earlier")
    with pytest.raises(KeyboardInterrupt), open_writer(path, FRAME.schema) as writer:
        writer.write(FRAME)
        raise KeyboardInterrupt
    assert path.read_text() == "earlier"
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_a_full_disk_is_one_clear_error(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").symlink_to("/dev/full")
    with pytest.raises(ProsaError, match=f"could not be written: .*{os.strerror(errno.ENOSPC)}"):
        write_table(pl.concat([FRAME] * 300), path)


def test_the_scratch_folder_of_a_killed_run_is_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    script = (
        "import os; from prosa.corpus.scratch import scratch_folder; kept = scratch_folder(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], env={**os.environ, "TMPDIR": str(tmp_path)}, check=True)
    assert len(os.listdir(tmp_path)) == 1
    with scratch_folder() as live:
        write_table(FRAME, tmp_path / "a.xlsx")
        assert set(os.listdir(tmp_path)) == {"a.xlsx", os.path.basename(live)}


def test_an_input_is_never_overwritten(save, tmp_path):
    path = save("a.csv", "text\na\n")
    (tmp_path / "link.csv").symlink_to(path)
    for output in (path, tmp_path / "link.csv", tmp_path / "." / "a.csv"):
        with pytest.raises(InputError, match="is an input"):
            write_table(FRAME, output, inputs=[str(path)])
    assert path.read_text() == "text\na\n"


def test_a_replaced_file_keeps_its_permissions(save):
    (path := save("a.prosa", "earlier")).chmod(0o600)
    with replacing(path) as file:
        file.write(b"later")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"later", 0o600)


@pytest.mark.parametrize(("name", "message"), [("a.doc", "must end in .parquet"), ("no/a.csv", "no folder")])
def test_wrong_outputs(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(FRAME, tmp_path / name)
