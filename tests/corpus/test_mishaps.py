"""Files that were renamed, joined or left in the cloud."""

import pytest

from prosa.corpus import FLAGS, open_corpus
from prosa.errors import InputError


def rows(path):
    return open_corpus(path).read().select("id", "text", FLAGS).rows()


@pytest.mark.parametrize("name", ["a.txt", "a.docx"])
def test_rich_text_is_read_under_another_name(save, name):
    assert rows(save(name, rb"{\rtf1\ansi{\fonttbl\f0 Helvetica;}Dogs bark.\par}")) == [
        (name, "Dogs bark.", "")
    ]


def test_the_codes_of_a_renamed_pdf_are_no_essay(save):
    assert rows(save("a.txt", b"%PDF-1.4\n1 0 obj\n")) == [("a.txt", None, "failed")]


def test_an_essay_that_icloud_has_moved_off_the_disk_keeps_its_row(save, tmp_path):
    save("a.txt", b"Dogs bark.")
    save(".b.txt.icloud", b"bplist00")
    assert rows(tmp_path) == [("a.txt", "Dogs bark.", ""), ("b.txt", None, "failed")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"id,text\n1,Dogs bark.\nID,Text\n2,Cats purr.\n"),
        ("a.jsonl", b'{"id": 1, "text": "Dogs bark."}\n{"ID": 2, "Text": "Cats purr."}\n'),
    ],
)
def test_joined_files_may_write_their_names_in_other_letter_case(save, name, content):
    assert rows(save(name, content)) == [("1", "Dogs bark.", ""), ("2", "Cats purr.", "")]


def test_joined_files_with_their_columns_in_another_order_are_refused(save):
    with pytest.raises(InputError, match="row 3 is the header again"):
        rows(save("a.csv", b"id,text\n1,Dogs bark.\ntext,id\nCats purr.,2\n"))


def test_json_that_only_resembles_the_split_layout_is_refused(save):
    with pytest.raises(InputError, match="save one list of records"):
        rows(save("a.json", b'{"columns": ["text"], "data": [1, null]}'))
