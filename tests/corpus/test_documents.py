import io
import pickle
import textwrap
import zipfile

import docx
import polars as pl
import pytest
from docx.oxml import parse_xml

from prosa.corpus import FLAGS, Paths, ReadOptions, discovery, open_corpus, read_document
from prosa.corpus.readers import documents
from prosa.errors import InputError


def read(inputs, **options):
    return open_corpus(inputs, ReadOptions(**options)).read()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word(body):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Header"
    document.sections[0].footer.paragraphs[0].text = "Footer"
    document.add_comment(document.add_paragraph().add_run(""), "A comment")
    namespaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    )
    document.element.body.extend(list(parse_xml(f"<w:body {namespaces}>{body}</w:body>")))
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def pdf(pages):
    """Each page is a list of (x, y, text) in 12-point Courier, or None for a picture."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for lines in pages:
        stream = "".join(f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in lines or ())
        stream = stream or "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</F {font}>>>>>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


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
    assert pl.concat(batch for piece in pieces for batch in piece.batches()).equals(corpus.read())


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


def test_word_gives_its_body_with_changes_accepted(save):
    box = f"<w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent>"
    body = f"""
        <w:p><w:pPr><w:tabs><w:tab w:val="left" w:pos="1"/></w:tabs></w:pPr>{run("I ")}
          <w:del><w:r><w:tab/><w:delText>hate</w:delText></w:r></w:del><w:ins>{run("like")}</w:ins>
          <w:moveFrom>{run(" dogs")}</w:moveFrom>{run(" secret", "<w:vanish/>")}
          <w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>
          </mc:AlternateContent></w:r>
          <w:r><w:instrText>HYPERLINK</w:instrText></w:r><w:hyperlink>{run(" cats.")}</w:hyperlink></w:p>
        <w:p/>
        <w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run("Joined ")}</w:p>
        <w:p><w:moveTo>{run("dogs.")}</w:moveTo></w:p>
        <w:tbl><w:tr><w:tc><w:p>{run("Cell.")}</w:p></w:tc></w:tr>
          <w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{run("Gone.")}</w:p></w:tc></w:tr></w:tbl>
        <w:sdt><w:sdtContent><w:p>{run("Form.")}</w:p></w:sdtContent></w:sdt>"""
    expected = "I like cats.\n\nBoxed.\n\nJoined dogs.\n\nCell.\n\nForm."
    assert read_document(save("a.docx", word(body))) == expected


def test_word_needs_only_its_body_whose_size_is_limited(save, monkeypatch):
    with zipfile.ZipFile(io.BytesIO(word(f"<w:p>{run('Long. ' * 1000)}</w:p>"))) as package:
        path = save(
            "a.docx", zipped({name: package.read(name) for name in ("_rels/.rels", "word/document.xml")})
        )
    assert read(path)["text"][0].count("Long.") == 1000
    monkeypatch.setattr("prosa.corpus.readers.word.MAX_UNPACKED_BYTES", 5000)
    assert read(path)[FLAGS].to_list() == ["too_long"]


PARAGRAPHS = [
    "A educação matters to everyone who lives here. It is the reason that I get up early, and it is "
    "why my parents moved to this town. Nobody doubts it.",
    "Some people think that school is a waste of time. They are wrong, as I will show with three "
    "examples from my own life and from the lives of my friends and cousins, of whom I have many.",
    "That is all.",
]


@pytest.mark.parametrize(("leading", "gap", "indent"), [(14, 10, 0), (28, 0, 4), (14, 0, 0), (28, 0, 0)])
def test_a_pdf_gives_its_paragraphs_without_page_furniture(save, leading, gap, indent):
    pages, y = [[]], 700
    for paragraph in PARAGRAPHS:
        for line in textwrap.wrap(paragraph, 58, initial_indent=" " * indent):
            if len(pages[-1]) == 5:
                pages.append([])
                y = 700
            pages[-1].append((72 + 7.2 * (len(line) - len(line.lstrip())), y, line.strip()))
            y -= leading
        y -= gap
    pages = [[(400, 760, f"Silva {n}"), *lines, (300, 40, n)] for n, lines in enumerate(pages, 1)]
    assert read_document(save("a.pdf", pdf(pages))) == "\n\n".join(PARAGRAPHS)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["A half-", "understood lesson."], "A half-understood lesson."),
        (
            ["Education is well-known, and educa-", "tion is well-", "known to every-", "one."],
            "Education is well-known, and education is well-known to everyone.",
        ),
    ],
)
def test_hyphens_at_the_ends_of_a_pdf_s_lines(save, lines, expected):
    path = save("a.pdf", pdf([[(72, 700 - 14 * number, line) for number, line in enumerate(lines)]]))
    assert read_document(path) == expected


def test_markdown_gives_what_a_reader_sees(save):
    source = (
        "---\ntitle: x\n---\n# Title\n\n    I *like*\n[cats](http://a.b) &amp; ![x](y.png)dogs.\n\n- One\n"
    )
    assert read_document(save("a.md", source)) == "Title\n\nI like cats & dogs.\n\nOne"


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
    assert pl.concat(batch for piece in corpus.pieces(1) for batch in piece.batches()).equals(corpus.read())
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
