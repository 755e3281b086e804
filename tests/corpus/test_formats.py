"""What counts as the text of a Word, OpenDocument, RTF, HTML or Markdown file."""

import io

import docx
import pytest

from prosa.corpus import FLAGS, open_corpus, read_document
from prosa.corpus.text.paragraphs import join_paragraphs, raised
from prosa.errors import InputError
from tests.corpus.written import open_document, rich_text, run, word, zipped

EXPECTED = (
    "I like cats 😀 of the 19th century.\n\nBoxed.\n\nIt covers 40 m2. Sleep helps memory.\nA new line."
    "\n\nAn item.\n\nOne\n\ntwo"
)
RAISED = '<w:vertAlign w:val="superscript"/>'
BOX = f"<w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent>"
WORD_STYLES = f"""
    <w:style w:styleId="Mark"><w:basedOn w:val="Raised"/></w:style>
    <w:style w:styleId="Raised"><w:rPr>{RAISED}</w:rPr></w:style>
    <w:style w:styleId="Secret"><w:basedOn w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>"""
WORD_BODY = f"""
    <w:p><w:pPr><w:tabs><w:tab w:val="left" w:pos="1"/></w:tabs></w:pPr>{run("I ")}
      <w:del><w:r><w:tab/><w:delText>hate</w:delText></w:r></w:del><w:ins>{run("like")}</w:ins>
      <w:moveFrom>{run(" dogs")}</w:moveFrom>{run(" secret", "<w:vanish/>")}
      <w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>
      </mc:AlternateContent></w:r>
      <w:r><w:instrText>HYPERLINK</w:instrText></w:r><w:hyperlink>{run(" cats ")}</w:hyperlink>
      <w:r><mc:AlternateContent><mc:Choice><w16se:symEx w16se:char="1F600"/></mc:Choice>
        <mc:Fallback><w:t>😀</w:t></mc:Fallback></mc:AlternateContent></w:r>
      {run(" of the 19")}{run("th", RAISED)}{run(" century.")}<w:r><w:footnoteReference w:id="1"/></w:r></w:p>
    <w:p><w:pPr><w:pStyle w:val="Secret"/></w:pPr>{run("Hidden.")}</w:p>
    <w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{run("I")}</w:p>
    <w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run("t covers 40 m")}{run("2", RAISED)}</w:p>
    <w:p><w:moveTo>{run(". Sleep helps memory")}</w:moveTo>{run("1", RAISED)}
      {run("2", '<w:rStyle w:val="Mark"/>')}{run(".")}<w:r><w:br/></w:r>{run("A new line.")}</w:p>
    <w:sdt><w:sdtContent><w:p><w:pPr><w:numPr/></w:pPr>{run("An item.")}</w:p></w:sdtContent></w:sdt>
    <w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:p>{run("Click.")}</w:p></w:sdtContent></w:sdt>
    <w:tbl><w:tr><w:tc><w:p>{run("One")}</w:p></w:tc><w:tc><w:p>{run("two")}</w:p></w:tc></w:tr>
      <w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{run("Gone.")}</w:p></w:tc></w:tr></w:tbl>"""
OPEN_STYLES = """
    <style:style style:name="Mark" style:parent-style-name="Up"/>
    <style:style style:name="Up"><style:text-properties style:text-position="33% 58%"/></style:style>
    <style:style style:name="Secret"><style:text-properties text:display="none"/></style:style>"""
OPEN_BODY = """
    <text:tracked-changes><text:deletion><text:p>hate</text:p></text:deletion></text:tracked-changes>
    <text:p>I like<text:span text:style-name="Secret"> secret</text:span><drawing:frame><drawing:text-box>
      <text:p>Boxed.</text:p></drawing:text-box></drawing:frame><text:s text:c="999999999"/><text:a>cats
      😀</text:a> of the 19<text:span text:style-name="Up">th</text:span> century.<text:note>
      <text:note-citation>1</text:note-citation><text:note-body><text:p>A note.</text:p></text:note-body>
      </text:note><office:annotation><text:p>A comment.</text:p></office:annotation></text:p>
    <text:section text:display="none"><text:p>Hidden.</text:p></text:section>
    <text:h>It covers 40 m<text:span text:style-name="Up">2</text:span>. Sleep helps memory<text:span
      text:style-name="Mark">12</text:span>.<text:line-break/>A new line.</text:h>
    <text:list><text:list-item><text:number>1.</text:number>
      <text:p>An item.</text:p></text:list-item></text:list>
    <table:table><table:table-row><table:table-cell><text:p>One</text:p></table:table-cell>
      <table:table-cell><text:p>two</text:p></table:table-cell></table:table-row></table:table>"""
RICH_BODY = r"""{\header\pard Header\par}{\footer\pard Footer\par}
\pard I {\deleted hate\tab}like\v  secret\v0 {\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt\plain Boxed.\par}}
{\shprslt Again.\par}} {\field{\*\fldinst{HYPERLINK "http://example.org"}}{\fldrslt{\ul cats}}} 😀
{\pict\bin3 }{\} of the 19{\super th} cen\-tury.{\super\chftn{\footnote\pard\plain A note.\par}}
{\*\annotation A comment.}\par
It covers 40 m\super 2\nosupersub . Sleep helps memory\super 12\plain .\line A new line.\
{\listtext 1.\tab}An it\'65m.\par
\trowd One\cell two\cell\row"""
PAGE = """<!DOCTYPE html><html><head><title>Title</title><style>.c1{vertical-align: super}</style></head>
    <body><header>Header</header><nav>Home</nav><script>if (a<b) alert("<p>")</script>
    <p>I <del>hate</del><ins>like</ins><span style="display: none"> secret</span> <a href="a">cats</a>
    &#x1F600; of the 19<sup>th</sup> century.<sup><a href="#ftnt1">[1]</a></sup><!-- A comment. --></p>
    <div>Boxed.</div><p hidden>Hidden.</p>
    <p>It covers 40 m<sup>2</sup>. Sleep helps memory<span class="c1">12</span>.<br>
    A new line.<ol><li>An item.</ol><table><tr><td>One<td>two</table>
    <div><p><a href="#ftnt_ref1">[1]</a> A note.</p><p>More of it.</p></div>
    <section class="footnotes"><p>A note.</p></section><footer>Footer</footer></body></html>"""
MARKDOWN = """---
title: x
---
    I *like* [cats](http://a.b) 😀 of the 19<sup>th</sup>
century.[^1]

<div>Boxed.</div>

```
code
```
It covers 40 m<sup>2</sup>. Sleep helps memory<sup>12</sup>.![x](y.png)\\
A new line.

1. An item.

| One | two |
|---|---|

[^1]: A note.

    More of it.
"""
FILES = {
    "a.docx": word(WORD_BODY, WORD_STYLES),
    "strict.docx": word(WORD_BODY, WORD_STYLES, "http://purl.oclc.org/ooxml/wordprocessingml/main"),
    "a.odt": open_document(OPEN_BODY, OPEN_STYLES),
    "a.rtf": rich_text(RICH_BODY),
    "a.html": PAGE,
    "a.htm": PAGE.encode("utf-16"),
    "a.md": MARKDOWN,
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_text(save, name):
    assert read_document(save(name, FILES[name])) == EXPECTED


def test_a_word_file_s_other_parts_are_not_text(save):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Header"
    document.sections[0].footer.paragraphs[0].text = "Footer"
    document.add_comment(document.add_paragraph().add_run("Body."), "A comment")
    document.save(buffer := io.BytesIO())
    assert read_document(save("a.docx", buffer.getvalue())) == "Body."


@pytest.mark.parametrize(
    ("element", "between"),
    [("ptab", "\t"), ("cr", "\n"), ("sym", " "), ("object", " "), ("noBreakHyphen", "-"), ("softHyphen", "")],
)
def test_what_stands_between_two_of_word_s_runs(save, element, between):
    body = f"<w:p>{run('one')}<w:r><w:{element}/></w:r>{run('two')}</w:p>"
    assert read_document(save("a.docx", word(body))) == f"one{between}two"


@pytest.mark.parametrize(
    ("before", "superscript", "after", "expected"),
    [
        ("mood.", "3", " We", "mood. We"),
        ("mood.", "3 ", "“We", "mood. “We"),
        ("mood", "3,5–7", "and", "mood and"),
        ("in 1990", "4", ".", "in 1990."),
        ("it’s", "4", ".", "it’s."),
        ("so it is", "ii", ".", "so it is."),
        ("said", "*", ".", "said."),
        ("said.", "[a]", "", "said."),
        ("5 km", "2", ".", "5 km2."),
        ("5cm", "3", "", "5cm3"),
        ("x", "n", "", "xn"),
        ("a 2", "a", " vez", "a 2a vez"),
        ("the 1", "st", "", "the 1st"),
        ("", "1", "/2", "1/2"),
    ],
)
def test_a_superscript_is_text_unless_it_marks_a_note(before, superscript, after, expected):
    assert join_paragraphs(before + raised(superscript) + after) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.odt", zipped({"content.xml": b"\x01ciphered"}), "has a password"),
        ("a.odt", FILES["a.docx"], "not an .odt"),
        ("a.rtf", "Plain text.", "not an .rtf"),
        ("a.rtf", FILES["a.rtf"][:-30], "cut short"),
        ("a.docx", word("<w:altChunk/>"), "open and save it"),
        ("a.html", b"\x89PNG\x01\x02", "not text"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_named(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_document(save(name, content))


@pytest.mark.parametrize("name", ["a.docx", "a.odt"])
def test_the_unpacked_size_is_limited(save, monkeypatch, name):
    monkeypatch.setattr("prosa.corpus.documents.office.MAX_UNPACKED_BYTES", 500)
    assert open_corpus(save(name, FILES[name])).read()[FLAGS].to_list() == ["too_long"]


def test_a_learning_platform_s_download(save):
    pages = {
        f"{name}_onlinetext_/onlinetext.html": f"<html><body><p>I am {name}.</p>" for name in ("Al", "Bo")
    }
    rows = open_corpus(save("a.zip", zipped(pages))).read()
    assert rows.select("id", "text").rows() == list(zip(pages, ["I am Al.", "I am Bo."], strict=True))
