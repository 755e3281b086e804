"""JSON, workbooks, Parquet, Arrow, standard input and memory."""

import csv
import gzip
import io
import json
import pickle
import struct
import subprocess
import sys
import types
import uuid
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from prosa.corpus import ROW, Paths, ReadOptions, open_corpus, read_table
from prosa.corpus.batches import rebatch
from prosa.corpus.tables import json_records, workbook
from prosa.errors import InputError

FRAME = pl.DataFrame(
    {"id": ["007", "8", "x"], "text": ["Não sei.\nTalvez.", None, "It’s fine."], "score": [1.5, 2.0, None]}
)
RECORDS = FRAME.to_dicts()


def read(inputs, **options):
    corpus = open_corpus(inputs, ReadOptions(**options))
    return corpus.read().select(corpus.schema.names())


def binary(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def book(sheets, hidden=(), corner=(0, 0)):
    def write(buffer):
        with xlsxwriter.Workbook(buffer) as made:
            for name, rows in sheets.items():
                sheet = made.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(corner[0] + number, corner[1], row)
                if name in hidden:
                    sheet.hide()

    return binary(write)


SHEET = [FRAME.columns, *FRAME.rows()]
FILES = {
    "a.jsonl": FRAME.write_ndjson().encode(),
    "a.jsonl.gz": gzip.compress(FRAME.write_ndjson().encode()),
    "lines.json": FRAME.write_ndjson().encode("utf-16"),
    "array.jsonl": json.dumps(RECORDS).encode(),
    "pretty.json": json.dumps(RECORDS, indent=2).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"class": "7B", "essays": RECORDS}).encode(),
    "lists.json": json.dumps(FRAME.to_dict(as_series=False)).encode(),
    "pandas.json": FRAME.to_pandas().to_json().encode(),
    "split.json": FRAME.to_pandas().to_json(orient="split").encode(),
    "keyed.json": FRAME.to_pandas().set_index("id").to_json(orient="index").encode(),
    "a.parquet": binary(FRAME.write_parquet),
    "a.arrow": binary(FRAME.write_ipc),
    "stream.arrow": binary(FRAME.write_ipc_stream),
    "a.xlsx": book({"Essays": SHEET}),
    "title.xlsx": book({"Essays": [["Class 7B"], [], *SHEET[:2], [], *SHEET[2:]]}, corner=(2, 1)),
    "notes.xlsx": book({"Notes": [["Read me"]], "Essays": SHEET, "Old": SHEET}, hidden=["Old"]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_rows(save, name):
    path = save(name, FILES[name])
    assert read(path, columns="score").equals(FRAME)
    (piece,) = open_corpus(path, ReadOptions(keep="score")).pieces(1 << 20)
    assert next(pickle.loads(pickle.dumps(piece)).frames(1 << 20)).select(FRAME.columns).equals(FRAME)


@pytest.mark.parametrize("name", ["a.csv", *(name for name in FILES if name.startswith("a."))])
def test_standard_input_in_any_format(monkeypatch, name):
    content = FRAME.write_csv().encode() if name == "a.csv" else FILES[name]
    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(buffer=io.BytesIO(content), isatty=bool))
    corpus = open_corpus("-", ReadOptions(columns="score"))
    assert corpus.sample().to_list() == FRAME["text"].drop_nulls().to_list()
    assert corpus.pieces(1) == []
    assert corpus.read().select(FRAME.columns).equals(FRAME)


PROSE = [
    "Hello, world. This is one text.",
    "Dogs\n\nDogs are good, I think.\n\nThey bark, and they run, too.\n",
    "My summer\nIt was long, hot and dull.\nThen it ended.",
    "\tFirst paragraph.\n\tSecond paragraph.\n",
    "Sleep, Study and Sport\n\nPupils are tired, and teachers know it.\n\nIn the end, we must decide.\n",
    "Sleep\nPupils are tired, and teachers know it.\nIn the end, we must decide.\n",
    "Sleep; a plea\nPupils are tired; we know it.\n",
    "Dogs\nDogs are good.\nThey bark.\n",
    "Name:\tAl Doe\nClass:\t9B\n\n\tPupils are tired.\n\tWe must decide.\n",
    "Al Doe\tClass B\n\tPupils are tired.\n\tWe must decide.\n",
    "ID\t1234\nName\tAl Doe\n\tPupils are tired.\n",
    "[Draft] My summer was long.\n",
]


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_one_text_in_a_pipe_or_a_txt(save, monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(buffer=io.BytesIO(text.encode()), isatty=bool))
    assert read("-").rows() == [("stdin", text)]
    assert read(save("a.txt", text)).rows() == [("a.txt", text)]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_piped_table_needs_no_known_name(monkeypatch, separator):
    content = pl.DataFrame({"pupil": ["a", "b"], "body": PROSE[:2]}).write_csv(separator=separator).encode()
    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(buffer=io.BytesIO(content), isatty=bool))
    assert read("-")["text"].to_list() == PROSE[:2]


QUESTION = "Describe a place where you like to study."
ANSWERS = [
    ["2025-03-01 10:00:00", "R_a1", "19", "I study in the library."],
    ["2025-03-01 10:05:00", "R_b2", "22", "I like my desk at home."],
]
NAMES, QUESTIONS = (
    ["StartDate", "ResponseId", "Q1", "Q2"],
    ["Start Date", "Response ID", "Your age?", QUESTION],
)
SURVEYS = {
    "Qualtrics": [NAMES, QUESTIONS, [json.dumps({"ImportId": name}) for name in NAMES]],
    "Qualtrics in two rows": [NAMES, QUESTIONS],
    "Qualtrics in Portuguese": [NAMES, ["Data de início", "ID da resposta", "Idade", QUESTION]],
    "SurveyMonkey": [
        ["Start Date", "Respondent ID", "Q1", QUESTION],
        ["", "", "Response", "Open-Ended Response"],
    ],
    "Google Forms": [["Timestamp", "Name", "Q1", QUESTION]],
}


@pytest.mark.parametrize("survey", SURVEYS)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
def test_the_header_rows_of_a_survey_are_not_texts(save, survey, name):
    rows = [*SURVEYS[survey], *ANSWERS]
    csv.writer(text := io.StringIO(), delimiter="," if name == "a.csv" else "\t").writerows(rows)
    path = save(name, book({"S": rows}) if name == "a.xlsx" else text.getvalue(), "utf-16")
    assert read(path, keep="Q1").rows() == [("1", ANSWERS[0][3], 19), ("2", ANSWERS[1][3], 22)]


def test_a_header_that_comes_again_in_a_sheet(save):
    assert read(save("a.xlsx", book({"S": SHEET * 2})))["id"].to_list() == FRAME["id"].to_list() * 2


ODD_COLUMNS = {
    "offset": (pa.array([0], pa.timestamp("us", "+05:30")), datetime(1970, 1, 1, tzinfo=UTC)),
    "uuid": (pa.array([bytes(16)], pa.uuid()), str(uuid.UUID(int=0))),
    "wide decimal": (pa.array([Decimal("1.10")], pa.decimal256(50, 2)), "1.10"),
    "period": (pa.array(pd.period_range("2020-03", periods=1, freq="M")), "2020-03"),
    "list view": (pa.array([[1]], pa.list_view(pa.int8())), "[1]"),
}


@pytest.mark.parametrize("kind", ODD_COLUMNS)
def test_arrow_types_that_polars_lacks(tmp_path, kind):
    column, expected = ODD_COLUMNS[kind]
    pq.write_table(table := pa.table({"text": ["a"], "odd": column}), tmp_path / "a.parquet")
    for given in (table, tmp_path / "a.parquet"):
        assert read(given, keep="odd").rows() == [("1", "a", expected)]


def test_excel_s_unicode_text_is_a_table(save):
    assert read(save("a.txt", FRAME.write_csv(separator="\t"), "utf-16"), columns="score").equals(FRAME)


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        FRAME.lazy(),
        FRAME.to_pandas(),
        FRAME.to_pandas().set_index("id"),
        FRAME.to_pandas().assign(mixed=[1, "a", None]),
        FRAME.to_arrow(),
        FRAME.with_columns(pl.col("text").cast(pl.Categorical), pl.col("score").fill_null(float("nan"))),
        FRAME.to_dict(as_series=False),
        RECORDS,
    ],
)
def test_tables_in_memory(table):
    assert read(table, columns="score").equals(FRAME)


@pytest.mark.parametrize("column", [list, tuple, iter, pl.Series, pd.Series, pa.array])
def test_texts_in_memory(column):
    assert read(column(["a.csv", None])).rows() == [("1", "a.csv"), ("2", None)]


def test_no_texts_at_all():
    assert read([]).schema == {"id": pl.String, "text": pl.String}


def test_json_keeps_numbers_as_written_and_finds_rare_keys(save):
    lines = ['{"id": 1.10, "text": "a \\ud83d"}'] * 1500 + ['{"id": 2, "text": "b", "rater": {"two": 3}}']
    rows = read(save("a.jsonl", "\n".join(lines)), columns="rater.two").rows()
    assert (rows[0], rows[-1]) == (("1.10", "a \ufffd", None), ("2", "b", 3))


def test_workbook_cells_keep_their_values_and_rows(save):
    rows = [["id", "text", "n"], [20240001, "a\r\nb", 1 / 3], [1234567890123, 5, "2,5"]]
    found = open_corpus(save("a.xlsx", book({"S": rows}, corner=(3, 2))), ReadOptions(keep="n")).read()
    assert found.select("id", "text", ROW).rows() == [("20240001", "a\r\nb", 5), ("1234567890123", "5", 6)]
    assert found["n"].to_list() == [0.333333333333333, 2.5]


def test_a_workbook_s_small_numbers_and_numerals(save):
    rows = [["text", "n", "prompt"], ["a", 1.5e-12, "1.10"], ["b", 0.1 + 0.2, 1.1]]
    found = read(save("a.xlsx", book({"S": rows})), keep=["n", "prompt"])
    assert found.rows() == [("1", "a", 1.5e-12, "1.10"), ("2", "b", 0.3, "1.1")]


def open_document(*rows):
    """Each row is (copies, cells), and each cell (copies, text or None)."""

    def cell(copies, text):
        value = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else "/>"
        return f'<table:table-cell table:number-columns-repeated="{copies}"{value}'

    body = ""
    for copies, cells in rows:
        body += f'<table:table-row table:number-rows-repeated="{copies}">'
        body += "".join(cell(*each) for each in cells) + "</table:table-row>"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml", f'<document><table:table table:name="S">{body}</table:table></document>'
        )
    return buffer.getvalue()


def test_repeated_rows_and_columns_of_an_ods_file(save):
    start = [(1, [(1, "text")]), (2, [(1, "a"), (16_000, None)])]
    assert read(save("a.ods", open_document(*start, (1_000_000, [(16_000, None)])))).rows() == [
        ("1", "a"),
        ("2", "a"),
    ]
    for number, (rest, message) in enumerate(
        [
            ([(90_000, [(1, None)]), (1, [(1000, None), (1, "x")])], "ALM90004"),
            ([(90_000, [(1000, "x")])], "10,000,000 cells"),
            ([(90_000, [(1, "x" * 10_000)])], "unpacks to more"),
        ]
    ):
        with pytest.raises(InputError, match=message):
            read(save(f"{number}.ods", open_document(*start, *rest)))


def test_sheets(save):
    path = save("a.xlsx", book({"7A": SHEET, "7B": SHEET[:2]}))
    with pytest.raises(InputError, match='choose one of "7A", "7B" with --sheet'):
        read(path)
    assert len(read(path, sheet="7b")) == len(read(path, sheet="2")) == 1
    with pytest.raises(InputError, match='no sheet "7C"'):
        read(path, sheet="7C")


def test_a_stray_cell_of_an_xls_file_is_refused_before_it_is_loaded(save):
    dimensions = struct.pack("<HHIIHHH", 0x200, 14, 0, 65_536, 0, 256, 0)
    with pytest.raises(InputError, match="IV65536"):
        read(save("a.xls", b"\xd0\xcf\x11\xe0" + dimensions))


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(save):
    def write(buffer):
        with xlsxwriter.Workbook(buffer) as made:
            sheet = made.add_worksheet()
            sheet.write_column(0, 0, ["text", "a"])
            sheet.write(20_000, 1_000, "x")

    with pytest.raises(InputError, match="ALM20001"):
        read(save("a.xlsx", binary(write)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b\n', "line 3, column 10 is not valid JSON"),
        ("a.jsonl", '{"text": "a", "text": "b"}', 'row 1: the key "text" is repeated'),
        ("a.json", '[["a"]]', "must be an object"),
        ("a.json", "[]", "holds no records"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "lists under train, test"),
        ("a.parquet", FILES["a.parquet"][:-20], "cannot be read as Parquet"),
        ("a.arrow", FILES["a.arrow"][:-20], "cannot be read as Arrow"),
        ("a.xlsx", FILES["a.xlsx"][:-200], "damaged"),
        ("a.xlsx", "id,text\n1,a\n", "not a workbook"),
        ("a.xlsx", book({"S": []}), "is empty"),
        ("a.parquet", binary(pl.DataFrame({"text": [["a"]]}).write_parquet), "not texts"),
        ("a.doc", "x", "a format that cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


@pytest.mark.parametrize(
    ("module", "limit", "name"),
    [(json_records, "MAX_JSON_BYTES", "pretty.json"), (workbook, "MAX_WORKBOOK_BYTES", "a.xlsx")],
)
def test_limits(save, monkeypatch, module, limit, name):
    monkeypatch.setattr(module, limit, len(FILES[name]) - 1)
    with pytest.raises(InputError, match="over the limit"):
        read(save(name, FILES[name]))


def test_pieces_of_a_parquet_file_number_their_rows_as_the_whole_does(tmp_path):
    texts = [f"text {number} " * (number % 50) for number in range(1000)]
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet", row_group_size=100)
    corpus = open_corpus(tmp_path / "a.parquet")
    pieces = corpus.pieces(40_000)
    assert [tuple(group.number for group in piece.table.row_groups) for piece in pieces[:2]] == [
        (0, 1),
        (2, 3),
    ]
    batches = [batch for piece in pieces for batch in rebatch(piece.frames(3000), 3000)]
    assert max(batch["text"].str.len_bytes().sum() for batch in batches) <= 3000
    assert pl.concat(batches).equals(corpus.read())
    assert corpus.read()["text"].to_list() == texts
    numbers = [int(text.split()[1]) for text in corpus.sample(10)]
    assert min(numbers) < 100 < 900 < max(numbers)


def test_one_giant_row_group_is_never_held_whole(tmp_path):
    ids = [f"essay number {number:05}" for number in range(20_000)]
    pq.write_table(pa.table({"id": ids, "text": [name * 100 for name in ids]}), tmp_path / "a.parquet")
    before = pa.total_allocated_bytes()
    peak = max(pa.total_allocated_bytes() for _ in open_corpus(tmp_path / "a.parquet").batches())
    assert peak - before < 18_000_000  # of 36 MB


def test_repeated_texts_count_at_their_full_size(tmp_path):
    pq.write_table(pa.table({"text": ["word " * 200] * 5000}), tmp_path / "a.parquet")
    assert open_corpus(tmp_path / "a.parquet").size == 5_000_000


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_column_s_name_is_never_a_pattern(save, suffix):
    rows = [["essay", "*", "^a$", "value"], ["one two three four", "1.5", "x", "2"]]
    path = save(f"a{suffix}", book({"S": rows}) if suffix == ".xlsx" else "\n".join(map(",".join, rows)))
    assert read_table(path).rows() == [("one two three four", 1.5, "x", 2)]
    assert read(path, columns="value").rows() == [("1", "one two three four", 2)]
    with pytest.raises(InputError, match="is a pattern"):
        read(path, keep="*")


def test_several_tables_share_types_and_tell_their_rows_apart(save):
    paths = [save("a.csv", "text,n\nx,1\n"), save("b.csv", "N;TEXT\n2,5;y\n")]
    expected = [("a.csv:1", "x", 1.0), ("b.csv:1", "y", 2.5)]
    assert read(paths, keep="n").rows() == read(paths[0].parent, keep="n").rows() == expected
    assert read(Paths([str(paths[0])] * 2)).rows() == [("1", "x")]


def test_a_csv_imports_no_other_format_s_library(save):
    script = (
        "import sys; from prosa.corpus import open_corpus; open_corpus(sys.argv[1]).read();"
        "print({'pyarrow', 'pandas', 'fastexcel', 'docx', 'pypdfium2', 'xlsxwriter'} & set(sys.modules))"
    )
    path = save("a.csv", "text\na\n")
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"
