"""Which files of a folder are read, and how ratings find them."""

import pickle
import zipfile

import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import prosa
from prosa.corpus import ReadOptions, open_corpus
from prosa.errors import InputError

ESSAY = "The library opens late on Fridays, and I study there."
REMARK = "Good work on the whole but check commas"


def read(inputs, **options):
    corpus = open_corpus(inputs, ReadOptions(**options))
    return corpus.read().select(corpus.schema.names())


def table(header, rows):
    return "\n".join([header, *(f'{key},"{text}"' for key, text in rows)]) + "\n"


@pytest.mark.parametrize("column", ["text", "essay"])
@pytest.mark.parametrize("notes", [["notes.txt"], ["notes.txt", "old/rubric.md", "todo.txt"]])
def test_stray_documents_do_not_displace_tables(save, tmp_path, said, column, notes):
    for name in "ab":
        save(f"{name}.csv", table(f"id,{column}", [(f"{name}{n}", f"{ESSAY} {n}") for n in (1, 2)]))
    for name in notes:
        save(name, "Remember to ask for the last class.")
    assert read(tmp_path)["id"].to_list() == ["a1", "a2", "b1", "b2"]
    assert '"notes.txt"' in said.text


def test_a_note_with_the_name_of_a_row_does_not_make_ratings_of_a_table(save, tmp_path):
    save("a.csv", table("id,text", [(n, ESSAY) for n in range(3)]))
    save("1.txt", "A note.")
    assert len(read(tmp_path)) == 3


def test_a_broken_table_beside_a_note_is_reported(save, tmp_path):
    save("a.csv", 'id,text\n1,"never closed\n')
    save("notes.txt", "A note.")
    with pytest.raises(InputError, match="row 2: a quote"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("essays", "ratings"),
    [
        (1, "student,score\nAna,3\nRui,4\n"),
        (1, table("file,remark", [(f"e{n}", f"{REMARK} {n}") for n in range(30)])),
        (2, table("id,text", [(f"e{n}.txt", ESSAY) for n in range(2)])),
        (5, table("student,remark", [(f"Pupil {n}", f"{REMARK} {n}") for n in range(6)])),
        (5, '"broken'),
    ],
)
def test_ratings_among_essays_are_not_texts(save, tmp_path, essays, ratings):
    names = [save(f"e{n}.txt", ESSAY).name for n in range(essays)]
    save("ratings.csv", ratings)
    assert read(tmp_path)["id"].to_list() == names


def test_a_report_and_the_parts_of_a_saved_page_are_not_texts(save, tmp_path):
    save("a.txt", ESSAY), save("b.htm", ESSAY), save("b_files/licence-of-a-font.txt", "x")
    prosa.extract(tmp_path / "a.txt", lang="en", indices="words", report=tmp_path / "report.html")
    assert read(tmp_path)["id"].to_list() == ["a.txt", "b.htm"]


def test_a_dataset_is_read_without_a_word_about_its_own_files(save, tmp_path, said):
    path = save("a.csv", table("id,text", [(n, f"{ESSAY} {n}") for n in range(3)]))
    prosa.extract(path, lang="en", indices="words", keep="text", output=tmp_path / "out")
    assert len(read(tmp_path / "out")) == 3 and "not read" not in said.text


def test_texts_in_both_forms_are_asked_about(save, tmp_path):
    for n in range(5):
        save(f"e{n}.txt", ESSAY)
    save("more.csv", table("id,essay", [(n, ESSAY * 10) for n in range(3)]))
    with pytest.raises(InputError, match=r'both in tables \("more.csv"\) and in documents'):
        read(tmp_path)
    assert len(read(tmp_path / "**/*.txt")) == 5
    assert len(read(tmp_path / "**/*.csv")) == len(read(tmp_path, text="essay")) == 3


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_folder_that_spark_wrote(save, tmp_path, said, kind):
    rows = pa.table(
        {
            "id": list("abcd"),
            "essay": [f"{ESSAY} {n}" for n in range(4)],
            "school": ["n", "São Paulo/2", None, "n"],
            "year": [2024, 2024, 2025, 2025],
        }
    )
    for folder in (tmp_path, tmp_path / "_temporary" / "0"):
        ds.write_dataset(
            rows,
            folder,
            format=kind,
            partitioning=["school", "year"],
            partitioning_flavor="hive",
            existing_data_behavior="overwrite_or_ignore",
        )
    for name in ("_SUCCESS", "_committed_12", "school=n/.part-0.crc"):
        save(name, "x")
    corpus = open_corpus(tmp_path, ReadOptions(keep=["essay", "school", "year"]))
    assert corpus.read().sort("id").select(rows.schema.names).equals(pl.DataFrame(rows))
    pieces = pickle.loads(pickle.dumps(corpus.pieces(1)))
    assert pl.concat(batch for piece in pieces for batch in piece.frames(1 << 20)).equals(corpus.read())
    assert read(tmp_path, where=["school=n", "year=2025"])["id"].to_list() == ["d"]
    assert "not read" not in said.text


def test_parts_without_rows_or_a_suffix(save, tmp_path):
    rows = pa.table({"essay": [ESSAY]})
    pq.write_table(rows[:0], tmp_path / "000000_0")
    pq.write_table(rows, tmp_path / "000001_0")
    save("part-00002.parquet", "")
    assert read(tmp_path)["text"].to_list() == [ESSAY]


@pytest.mark.parametrize(
    ("kind", "log"),
    [("Delta", "_delta_log/0.json"), ("Hudi", ".hoodie/1.commit"), ("Iceberg", "metadata/v1.metadata.json")],
)
@pytest.mark.parametrize("given", ["t", "t/data/school=n", "t/**/*.parquet", "t.zip"])
def test_tables_with_a_log_are_refused(save, tmp_path, kind, log, given):
    files = [save(f"t/{log}", "{}"), save("t/data/school=n/part-0.parquet", "")]
    pq.write_table(pa.table({"text": [ESSAY]}), files[1])
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for file in files:
            archive.write(file, file.relative_to(tmp_path))
    with pytest.raises(InputError, match=f"the {kind} format"):
        read(tmp_path / given)


@pytest.mark.parametrize("layout", ["_onlinetext_/onlinetext.txt", "_file_essay.txt", "_file/essay.txt"])
@pytest.mark.parametrize(
    "ratings",
    [
        "Identifier,Full name,Grade\nParticipant 102,Bo Roe,5\nParticipant 101,Al Doe,7\n",
        "Identificador,Grade\nParticipante102,5\nParticipante101,7\n",
        "Student,Grade\nbo roe,5\nAl Doe,7\n",
    ],
)
def test_a_moodle_download_joins_its_worksheet(save, tmp_path, layout, ratings):
    for writer in ("Al Doe_101", "Bo Roe_102"):
        save(f"all/{writer}_assignsubmission{layout}", ESSAY)
    rows = read(tmp_path / "all", labels=save("grades.csv", ratings), columns="grade")
    assert rows["grade"].to_list() == [7, 5]
