import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.corpus import ReadOptions, open_corpus
from prosa.corpus.text.decoding import decode
from prosa.errors import InputError


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode(), "a") == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text",
    [
        "é",
        "É a ação",
        "“Yes”",
        "don’t",
        "…",
        "ªº§ ½ €€€",
        "Às 9h",
        "“É”",
        "«IRMÃ»",
        "daí",
        "ééééééé",
        "À",
        "aí\ré\r",
    ],
)
def test_short_texts(text, encoding):
    assert decode(text.encode(encoding), "a") == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_mark(encoding):
    assert decode("id,ação\n".encode(encoding), "a") == "id,ação\n"


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252", "utf-8-sig"), ("cp1252", "utf-8", "cp1252")])
def test_rows_in_several_encodings_give_the_right_names_ids_and_labels(save, encodings):
    rows = [("João", "A nação canta.", "média"), ("Inês", "“É” a IRMÃ…", "ótima")]
    lines = ["id,text,menção\n", *(",".join(row) + "\n" for row in rows)]
    path = save("a.csv", b"".join(map(str.encode, lines, encodings)))
    assert open_corpus(path, ReadOptions(keep="menção")).read().select("id", "text", "menção").rows() == rows


def test_a_stray_byte_does_not_garble_its_line():
    assert decode("A ação “boa” ".encode() + b"isn\x92t", "a") == "A ação “boa” isn’t"


@pytest.mark.parametrize(
    "line",
    [
        "A educação é boa.".encode("mac-roman"),
        "I don’t know.".encode("mac-roman"),
        "A educação é boa.".encode("cp850"),
        "Образование важно.".encode("cp1251"),
        "教育は大切です。".encode("shift-jis"),
        "Joined rows.".encode("utf-16-le"),
        b"\x89PNG\x01\x02",
    ],
)
def test_other_encodings_are_refused_with_their_line(line):
    with pytest.raises(InputError, match=r"a\.csv is not text in UTF-8.*line 2: save it"):
        decode(b"text\n" + line, "a.csv")


def test_utf16_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="not text"):
        decode("ação".encode("utf-16")[:-1], "a")
