import pickle

import polars as pl
import pytest

from prosa.corpus import FLAGS, Paths, ReadOptions, discovery, documents, open_corpus
from prosa.errors import InputError
from tests.corpus.written import pdf, zipped


def read(inputs, **options):
    return open_corpus(inputs, ReadOptions(**options)).read()


FOLDER = {
    "low/10.txt": "Ten.",
    "low/2.TXT": "Two.\r\nLines.".encode("utf-16"),
    "high/ação.txt": "Ação “boa”.".encode("cp1252"),
    "high/empty.txt": "",
    "high/old.doc": "x",
    "high/~$draft.docx": "x",
    ".DS_Store": "x",
    "__MACOSX/low/._10.txt": "x",
    "README.md": "About these essays.",
    "ratings.csv": "file,score\n10,1\n",
    "out/_manifest.json": "{}",
    "out/part.parquet": "x",
}
EXPECTED = [
    ("high/ação.txt", "Ação “boa”.", "high"),
    ("high/empty.txt", "", "high"),
    ("low/2.TXT", "Two.\nLines.", "low"),
    ("low/10.txt", "Ten.", "low"),
]


@pytest.mark.parametrize("form", ["essays", "essays/**", "essays/*", "essays.zip"])
def test_folders_globs_and_zips(save, tmp_path, said, form):
    for name, content in FOLDER.items():
        save(f"essays/{name}", content)
    save("essays.zip", zipped(FOLDER))
    corpus = open_corpus(tmp_path / form, ReadOptions(columns="folder"))
    assert corpus.read().select("id", "text", "folder").rows() == EXPECTED
    assert '"high/old.doc", "ratings.csv", "README.md".' in said.text
    assert "3 files" in said.text
    pieces = pickle.loads(pickle.dumps(corpus.pieces(1)))
    assert len(pieces) == 4
    assert pl.concat(batch for piece in pieces for batch in piece.frames(1 << 20)).equals(corpus.read())


def test_files_of_one_name_get_different_ids_and_none_is_read_twice(save, tmp_path):
    paths = [save("a/1.txt", "One."), save("b/1.txt", "Two.")]
    (tmp_path / "a" / "loop").symlink_to(tmp_path / "a")
    rows = read(Paths([tmp_path / "a", tmp_path / "b", paths[0]]))
    assert rows["id"].to_list() == ["a/1.txt", "b/1.txt"]


def test_a_document_that_cannot_be_read_keeps_its_row(save, tmp_path, monkeypatch, said):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 5000)
    cover = [(72, 700, "A typed cover sheet, with the name of the school on it.")]
    files = {
        "a.txt": ("Fine.", ""),
        "b.docx": (zipped({"x": "y"}), "failed"),
        "c.pdf": ("%PDF-1.4 cut", "failed"),
        "d.pdf": (pdf([None]), "no_text_layer"),
        "e.pdf": (pdf([cover, None]), "no_text_layer"),
        "f.txt": (b"\x89PNG\r\n\x1a\n\0\0\x81", "failed"),
        "g.txt": ("a" * 5001, "too_long"),
    }
    for name, (content, _) in files.items():
        save(name, content)
    rows = read(tmp_path)
    assert rows[FLAGS].to_list() == [flag for _, flag in files.values()]
    assert rows["text"].to_list() == ["Fine.", *[None] * 6]
    assert "d.pdf has no text, as after scanning" in said.text


def test_zips_that_are_refused(save, monkeypatch):
    with pytest.raises(InputError, match="damaged or not a zip"):
        read(save("a.zip", zipped(FOLDER)[:-30]))
    with pytest.raises(InputError, match=r'holds only "a\.doc"'):
        read(save("b.zip", zipped({"a.doc": "x"})))
    monkeypatch.setattr(discovery, "MAX_ZIP_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read(save("c.zip", zipped(FOLDER)))


@pytest.fixture
def essays(save, tmp_path):
    for name in ("7a/Essay_007.txt", "7a/2.md", "7b/João.txt", "7b/3.txt"):
        save(f"essays/{name}", "Words.")
    return tmp_path / "essays"


def test_labels_join_whatever_the_case_extension_or_zeros(save, essays, said):
    ratings = (
        "n;name;score;class\n2;essay_7.docx;3,5;x\n3;002;2;y\n4;C:\\all\\7B\\JOA\u0303O.txt;3;x\n5;9;1;x\n"
    )
    labels = save("essays/ratings.csv", ratings)
    corpus = open_corpus(essays, ReadOptions(labels=labels, columns="score", keep="class"))
    assert corpus.read().select("id", "score", "class").rows() == [
        ("7a/2.md", 2.0, "y"),
        ("7a/Essay_007.txt", 3.5, "x"),
        ("7b/3.txt", None, None),
        ("7b/João.txt", 3.0, "x"),
    ]
    assert '1 row of ratings.csv without a text: "9"' in said.text
    assert '1 text without a row in ratings.csv: "7b/3.txt"' in said.text
    assert "not read" not in said.text
    assert str(labels) in corpus.inputs
    assert pl.concat(batch for piece in corpus.pieces(1) for batch in piece.frames(1 << 20)).equals(
        corpus.read()
    )
    assert len(read(essays, labels=labels, where="class=x")) == 2


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ("file,score\n3,1\n", 'row 2: "3" could be any of "7a/03.txt", "7b/3.txt"'),
        ("file,score\n2,1\n02.md,4\n", 'rows 2 and 3 are both for "7a/2.md"'),
        ("a,b,score\n2,essay_7,1\nessay_7,2,1\n", "Choose with --id"),
        ("file,score\nx,2\n", "No column"),
        ("file,mark\n2,1\n", 'no column "score"'),
    ],
)
def test_doubtful_labels_are_refused(save, essays, ratings, message):
    save("essays/7a/03.txt", "Words.")
    with pytest.raises(InputError, match=message):
        read(essays, labels=save("ratings.csv", ratings), columns="score")


def test_labels_join_to_a_table_by_id(save):
    labels = save("ratings.csv", "score,ID\n4,8\n5,7\n")
    rows = read(save("a.csv", "id,text\n007,a\n008,b\n"), labels=labels, columns="score")
    assert rows.select("id", "score").rows() == [("007", 5), ("008", 4)]
