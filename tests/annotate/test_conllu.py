import polars as pl
import pytest

from prosa.annotate import open_annotator
from prosa.annotate.conllu import read_conllu, write_conllu
from prosa.annotate.documents import to_documents
from prosa.annotate.rows import build_tokens
from prosa.errors import InputError
from prosa_kernels.model import relations


def conllu(*lines):
    """Lines of "NUMBER FORM HEAD", or blank."""
    rows = [line.split() for line in lines]
    return "\n".join("\t".join([*row[:2], *"____", row[2], "dep", *"__"]) if row else "" for row in rows)


@pytest.mark.parametrize(
    ("lang", "text", "range_line"),
    [
        ("en", "I didn't see the well-known film.\n\nDid you?", "2-3\tdidn't"),
        ("pt", "Disse-me que vai pelo rio ao mar. Far-se-á.", "5-6\tpelo"),
    ],
)
def test_what_is_written_reads_back_the_same(lang, text, range_line):
    annotator = open_annotator("builtin", lang)
    tokens = annotator.annotate(pl.Series([text]))
    written = write_conllu(to_documents(tokens, [text], ["a"]))
    (document,) = read_conllu(written)
    again = build_tokens([document])
    assert range_line in written
    assert document.text == text
    for column in ("tag", "morphology", "head", "relation", "word_first", "paragraph_sentences"):
        assert getattr(again, column).tolist() == getattr(tokens, column).tolist()
    for column in ("form", "lemma", "word_form"):
        assert (again.types.hash[getattr(again, column)] == tokens.types.hash[getattr(tokens, column)]).all()
    assert write_conllu(annotator.reannotate([document])) == written


def test_annotating_afresh_keeps_tokens_and_sentences():
    given = read_conllu(conllu("1 Dogs _", "2 bark. _", "3 Cats _", "", "1 *** _"))
    (document,) = open_annotator().reannotate(given)
    assert [[row.form for row in rows] for rows in document.sentences] == [["Dogs", "bark.", "Cats"], ["***"]]
    assert [sum(row.head == 0 for row in rows) for rows in document.sentences] == [1, 1]


def test_a_sentence_without_words_joins_its_neighbour():
    tokens = build_tokens(read_conllu(conllu("1 * 0", "", "1 Dogs 2", "2 bark 0", "", "1 ! 0")))
    assert tokens.head.tolist() == [2, 2, 2, 2]
    assert tokens.relation.tolist() == [relations.PUNCT, relations.DEP, relations.ROOT, relations.PUNCT]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 Dogs bark", "a.conllu, line 1: 1 tab-separated fields"),
        (conllu("1 a 0", "3 b 1"), "a.conllu, line 2: expected token 2"),
        (conllu("1 a x"), "line 1: the head 'x'"),
        (conllu("1 a 2", "2 b 1", "3 c 0"), "do not form a tree"),
        (conllu("1 a 0", "2 b 7"), "do not form a tree"),
        (conllu("1 a 2", "2 b 1"), "do not form a tree"),
    ],
)
def test_damage_is_named(text, message):
    with pytest.raises(InputError, match=message):
        build_tokens(read_conllu(text, "a.conllu"))
