import pytest

from prosa.corpus import read_document
from prosa.corpus.documents.pdf import NoTextLayerError
from tests.corpus.written import COURIER_WIDTH, pdf, picture, shown, typeset

PARAGRAPHS = [
    "A educação matters to everyone who lives here. It is the reason that I get up early, and it is "
    "why my parents moved to this town. Nobody doubts it.",
    "Some people think that school is a waste of time. They are wrong, as I will show with three "
    "examples from my own life and from the lives of my friends and cousins, of whom I have many.",
    "That is all.",
]
TEXT = "\n\n".join(PARAGRAPHS)


@pytest.fixture
def text_of(save):
    return lambda *given, **named: read_document(save("a.pdf", pdf(*given, **named)))


@pytest.mark.parametrize(("leading", "gap", "indent"), [(14, 10, 0), (28, 0, 4), (14, 0, 0), (28, 0, 0)])
def test_paragraphs_run_across_pages_without_their_furniture(text_of, leading, gap, indent):
    pages = [
        [(400, 770, f"Silva {n}"), (72, 750, "An essay for the course"), *lines, (300, 40, n)]
        for n, lines in enumerate(typeset(PARAGRAPHS, leading, gap, indent, height=5), 1)
    ]
    assert text_of(pages) == TEXT


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize(("gap", "indent"), [(0, 2), (14, 0)])
def test_two_columns(text_of, by_row, gap, indent):
    (lines,) = typeset(PARAGRAPHS, gap=gap, indent=indent, height=9, columns=2)
    lines = sorted(lines, key=lambda line: -line[1]) if by_row else lines
    title = "A title that is as wide as both columns together"
    assert text_of([[(72, 740, title), *lines]]) == f"{title}\n\n{TEXT}"


def test_a_single_page_s_header_is_told_from_a_title_by_its_place(text_of):
    (lines,) = typeset(PARAGRAPHS)
    assert text_of([[(72, 755, "Ana Silva"), *lines, (72, 40, "Class 7B")]]) == TEXT
    assert text_of([[(72, 724, "A title"), *lines]]) == f"A title\n\n{TEXT}"
    narrow = [(x - 36, y + 24, text) for x, y, text in lines]
    assert text_of([[(36, 755, "A title"), *narrow]]) == f"A title\n\n{TEXT}"


def test_a_page_on_its_side(text_of):
    (lines,) = typeset(PARAGRAPHS)
    assert text_of([["0 1 -1 0 800 100 cm\n", *lines]], page="/Rotate 90") == TEXT


def test_footnotes_and_their_marks_are_not_text(text_of):
    first, second = typeset(PARAGRAPHS, height=5)
    x, y, last = second[-1]
    second.append((x + COURIER_WIDTH * len(last), y + 4, "2", 8))
    first += [(72, 130, "1 A note that is too long", 9), (72, 120, "for its", 9)]
    second += [(72, 130, "own page.", 9), (72, 123, "2", 6), (78, 120, "Another note.", 9)]
    assert text_of([first, second]) == TEXT


def test_small_type_that_is_no_note_stays(text_of):
    lines = [(72, 700, PARAGRAPHS[2]), (72, 670, "10 pupils said so.", 9), (72, 640, "It ends here, then.")]
    lines += [(72, 500, "1 Ana", 9), (72, 490, "2 Bia", 9)]
    assert text_of([lines]).split() == " ".join(line[2] for line in lines).split()


def test_a_superscript_that_is_text_stays(text_of):
    line = (
        "BT /F 12 Tf 72 700 Td (In the 19) Tj {0} (th) Tj {1} ( year, 4 m) Tj {0} (2) Tj {1} ( sank.) Tj ET"
    )
    assert text_of([[line.format("/F 8 Tf 4 Ts", "/F 12 Tf 0 Ts")]]) == "In the 19th year, 4 m2 sank."


def test_a_hyphen_at_a_line_s_end_is_left_to_the_annotator(text_of):
    pages = [[(72, 700, "A well-"), (72, 686, "known go-")], [(72, 700, "vernment.")]]
    assert text_of(pages) == "A well-\nknown go-\nvernment."


def test_accents_that_are_drawn_apart_join_their_letters(text_of):
    line = "BT /F 12 Tf 72 700 Td [(´)600(E a educa¸)600(c˜)600(ao, I don´t know.)] TJ ET"
    assert text_of([[line]]) == "É a educação, I don´t know."


def test_ligatures_are_spelled_out(save):
    content = pdf([[(72, 700, "The o\x03ce is \x04ne.")]]).replace(
        b"/WinAnsiEncoding", b"<</Differences[3/ffi/fi]>>"
    )
    assert read_document(save("a.pdf", content)) == "The office is fine."


def test_what_was_typed_into_a_form_is_text(text_of):
    fields = [
        r"<</Subtype/Widget/FT/Tx/T(a)/V(My answer.\r\rIts end.)/Rect[72 500 540 680]>>",
        "<</Subtype/Widget/FT/Tx/T(b)/V(Hidden.)/F 2/Rect[72 300 540 380]>>",
        "<</Subtype/Widget/FT/Btn/T(c)/V/Yes/Rect[72 200 80 210]>>",
        "<</Subtype/Text/Contents(A comment.)/Rect[72 100 80 110]>>",
    ]
    text = text_of(
        [[(72, 700, "Write below."), (72, 400, "Hand it in.")]],
        "/AcroForm<</Fields[5 0 R 6 0 R 7 0 R]>>",
        "/Annots[5 0 R 6 0 R 7 0 R 8 0 R]",
        fields,
    )
    assert text == "Write below.\n\nMy answer.\n\nIts end.\n\nHand it in."


def test_tags_say_what_is_a_paragraph_a_note_or_a_running_head(text_of):
    texts = ["A full line that has no end", "Nor has the next paragraph,", "A note."]
    lines = [f"/P <</MCID {n}>> BDC {shown(72, 700 - 14 * n, text)} EMC\n" for n, text in enumerate(texts)]
    elements = [
        f"<</Type/StructElem/S/{kind}/P 5 0 R/Pg 3 0 R/K {n}>>" for n, kind in enumerate(["P", "P", "Note"])
    ]
    root = "<</Type/StructTreeRoot/K[6 0 R 7 0 R 8 0 R]/ParentTree<</Nums[0[6 0 R 7 0 R 8 0 R]]>>>>"
    text = text_of(
        [[f"/Artifact BMC {shown(72, 760, 'A running head')} EMC\n", *lines]],
        "/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R",
        "/StructParents 0",
        [root, *elements],
    )
    assert text == "\n\n".join(texts[:2])


def test_invisible_text_counts_only_over_a_scan(text_of):
    (lines,) = typeset(PARAGRAPHS)
    assert text_of([[*lines, "3 Tr\n", (72, 300, "Hidden.")]]) == TEXT
    assert text_of([[picture(600, 800), "3 Tr\n", *lines]]) == TEXT


def test_one_scanned_page_is_refused_but_a_small_picture_is_not(text_of):
    first, second = typeset(PARAGRAPHS, height=5)
    stamp = (72, 30, "Scanned with the school's copier on Friday morning")
    with pytest.raises(NoTextLayerError, match='no text on page "2"'):
        text_of([first, [picture(500, 700), stamp], second])
    assert text_of([first, second, [picture(200, 200)]]) == TEXT


def test_a_font_without_letters_is_refused(save):
    content = pdf([[(72, 700, "\x03\x04\x05 \x06\x07")]]).replace(b"/Courier/Encoding/WinAnsiEncoding", b"/X")
    with pytest.raises(NoTextLayerError, match="fonts"):
        read_document(save("a.pdf", content))
