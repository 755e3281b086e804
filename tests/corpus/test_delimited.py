import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from prosa.corpus import ROW, ReadOptions, open_corpus, read_table
from prosa.corpus.text import decoding
from prosa.errors import InputError

ROWS = [
    ("007", "“Phones,” she said; we don’t need them.\n\nA second paragraph.", 3.5),
    ("008", '"Be brave" is what the coach says to us.', 4.0),
    ("009", "A educação é a base da nação, não é?", None),
]


def written(separator=",", decimal=".", header=("id", "essay", "score"), ending="\r\n", **dialect):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=ending, **dialect)
    writer.writerow(header)
    writer.writerows((i, text, str(score or "").replace(".", decimal)) for i, text, score in ROWS)
    return out.getvalue()


def read(path, **options):
    corpus = open_corpus(path, ReadOptions(**options))
    return corpus.read().select(corpus.schema.names()).rows()


SAVED = {
    "clean": written(),
    "semicolons and decimal commas": written(";", ","),
    "quoted decimal commas": written(",", ","),
    "tabs": written("\t"),
    "bars": written("|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "old Mac": written(ending="\r", quoting=csv.QUOTE_ALL),
    "capitals": written(header=("ID ", "Essay", " SCORE")),
    "title": "Class 7B, spring term\n\n" + written(";", ","),
    "padded title": 'Class 7B,,\nTeacher:,"Ms. Lee",\n,,\n' + written(),
    "title with a quote": '"Best" essays\n' + written(),
    "separator line": "sep=;\n" + written(";"),
    "empty rows": written().replace("\r\n", "\r\n\r\n,,\r\n \r\n"),
    "separator after each row": written(ending=",\n").replace("score,", "score"),
    "header again": written().replace("008,", "id,essay,score\n008,"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(save, content):
    assert read(save("a.csv", content), columns="score") == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(save, encoding, pack):
    name = "a.csv" if pack is bytes else "a.CSV.gz"
    assert read(save(name, pack(written().encode(encoding))), columns="score") == ROWS


cells = st.text(st.sampled_from('ab é,;\t"\n\r|'), max_size=12)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_what_polars_writes_is_read_back(tmp_path, pairs, separator):
    rows = [(str(number), text or None, note or None) for number, (text, note) in enumerate(pairs)]
    frame = pl.DataFrame(rows, dict.fromkeys(["id", "text", "note"], pl.String), orient="row")
    frame.write_csv(tmp_path / "a.csv", separator=separator)
    assert read(tmp_path / "a.csv", keep="note", typed=False) == rows


@pytest.mark.parametrize(
    "texts",
    [
        ['"Be brave" is what he says', "plain"],
        ['"An opening quote only', 'and a closing one"'],
        ['"Whole"', 'a 5" nail', '"Unclosed'],
        ["plain"] * 30_000 + ['"Late" quote'],
    ],
)
def test_stray_quotes_in_a_tsv_are_text(save, texts):
    path = save("a.tsv", "id\ttext\tscore\n" + "".join(f"{i}\t{t}\t1\n" for i, t in enumerate(texts)))
    assert [text for _, text in read(path)] == texts


@pytest.mark.parametrize("header", ["text", "essay"])
def test_one_column_keeps_its_commas(save, header):
    texts = ["First, we went to the shop.", "Then, we went home again.", "That was all of it."]
    assert [text for _, text in read(save("a.csv", "\n".join([header, *texts])))] == texts


def test_an_empty_text_in_one_column_keeps_its_row(save):
    assert read(save("a.csv", 'text\nOne\n""\n\nThree\n')) == [("1", "One"), ("2", None), ("3", "Three")]


def test_ids_count_texts_and_rows_count_as_a_spreadsheet_does(save):
    rows = open_corpus(save("a.csv", 'Title\n\ntext,n\n"a\nb",1\n\nc,2\n')).read()
    assert rows.select("id", ROW).rows() == [("1", 4), ("2", 6)]


def test_a_value_named_like_a_column_is_not_the_header(save):
    path = save("a.csv", "essay,kind\nThis is the first of them,poem\nThis is the second of them,text\n")
    assert len(read(path)) == 2


def test_the_index_that_pandas_writes(save):
    assert read(save("a.csv", ",essay\n0,This is the only one\n")) == [("1", "This is the only one")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text,n\n1,a,1\n2,Hello, world,3\n", "a.csv, row 3: 4 cells where the header has 3"),
        ("id,text,n\n1,a,1\n2,Hello, world,\n3,b,1\n", "row 3: 4 cells"),
        ("id,text,n\n1,Hello\nworld,3\n", "row 2: 2 cells where the header has 3"),
        ('id,text\n1,"a\nb"\n2,"never closed\n3,c\n', r"row 3 \(line 4\): a quote is not closed"),
        ('id,text\n1,"not closed\n2,"closed"\n', "row 2: a quote is not closed"),
        ('id,text\n1,"Hello," she said\n', "row 2: a quote"),
        ("1,The first essay is right here.,3\n2,The second essay is right here.,4\n", "no header"),
        ("text,TEXT,text\na,b,c\n", '2 columns named "text"'),
        ("a,b\none two three four,five six seven eight\n", 'several columns of running text, "a", "b"'),
        ("name,n\nAna,1\n", 'no column of texts.*"name", "n"'),
        ("name,essay\n", "has no rows"),
        ("", "is empty"),
        ("\n\n", "is empty"),
        (gzip.compress(b"text\n" + b"abc\n" * 1000, mtime=0)[:-12], "cut short"),
        (b"PAR1\0\0\0", "really a .parquet file"),
    ],
)
def test_what_cannot_be_read_is_refused(save, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(save("a.csv", content))
    assert "\n" not in str(caught.value)


def test_a_line_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_FIELD", 1000)
    with pytest.raises(InputError, match="line 2 is over the limit"):
        read(save("a.csv", "text\n" + "a" * 1000))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1", " 2 ", "", "NA", "#DIV/0!"], [1, 2, None, None, None]),
        (["1,5", "2"], [1.5, 2.0]),
        (["1,5", "2.5"], [1.5, 2.5]),
        (["1.234,5", "1.000"], [1234.5, 1000.0]),
        (["1,234.5", "−2e1"], [1234.5, -20.0]),
        (["1\u00a0200", "3"], [1200, 3]),
        (["2.333", "3"], [2.333, 3.0]),
        (["007", "8"], ["007", "8"]),
        (["12345678901234567890"], ["12345678901234567890"]),
        (["1", "high"], ["1", "high"]),
        (["NA", "EU"], ["NA", "EU"]),
    ],
)
def test_numbers(save, values, expected):
    path = save("a.csv", "text;n\n" + "".join(f"a;{value}\n" for value in values))
    for found in ([row[2] for row in read(path, columns="n")], read_table(path)["n"].to_list()):
        assert found == expected
        assert type(found[0]) is type(expected[0])


def test_a_thousand_or_one(save):
    path = save("a.csv", "text;nota\na;880\nb;1.000\n")
    with pytest.raises(InputError, match=r"row 3: 1\.000 .* --decimal"):
        read(path, columns="nota")
    assert read(path, columns="nota", decimal=",")[1][2] == 1000
    assert read(path, columns="nota", decimal=".")[1][2] == 1
    assert read(path, keep="nota")[1][2] == "1.000"


def test_a_late_value_decides_the_type_of_every_batch(save, said):
    corpus = open_corpus(
        save("a.csv", "text,n\n" + "a,1\n" * 40_000 + "b,absent\n"), ReadOptions(columns="n")
    )
    assert {batch.schema["n"] for batch in corpus.batches(100_000)} == {pl.String()}
    assert 'row 40002: "absent" is not a number' in said.text


def test_a_table_without_a_header(save):
    table = read_table(save("words.txt", "cat\t1,5\ndog\t2\n"), header=False)
    assert table.to_dict(as_series=False) == {"column_1": ["cat", "dog"], "column_2": [1.5, 2.0]}
