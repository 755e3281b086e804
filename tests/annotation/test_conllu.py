import re
import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import prosa
from prosa.annotation import open_annotator
from prosa.annotation.conllu import read_conllu
from prosa.annotation.conllu_output import set_documents
from prosa.annotation.parses import spell_parses, to_parses
from prosa.annotation.rows import build_tokens
from prosa.errors import InputError
from prosa_kernels.model import relations


def write_conllu(parses):
    return b"".join(set_documents(spell_parses(parses), [parse.id for parse in parses]).parts({})).decode()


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
    written = write_conllu(to_parses(tokens, [text], ["a"]))
    (parse,) = read_conllu(written)
    again = build_tokens([parse])
    assert range_line in written
    assert parse.text == text
    for column in ("tag", "morphology", "head", "relation", "word_first", "paragraph_sentences"):
        assert getattr(again, column).tolist() == getattr(tokens, column).tolist()
    for column in ("form", "lemma", "word_form"):
        assert (again.types.hash[getattr(again, column)] == tokens.types.hash[getattr(tokens, column)]).all()
    assert write_conllu(annotator.reannotate([parse])) == written


def test_annotating_afresh_keeps_tokens_and_sentences():
    given = read_conllu(conllu("1 Dogs _", "2 bark. _", "3 Cats _", "", "1 *** _"))
    (parse,) = open_annotator().reannotate(given)
    assert [[row.form for row in rows] for rows in parse.sentences] == [["Dogs", "bark.", "Cats"], ["***"]]
    assert [sum(row.head == 0 for row in rows) for rows in parse.sentences] == [1, 1]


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


def test_sentence_ids_are_unique_and_texts_without_words_are_named(caplog):
    ids = ["a/b/c", "a b c", "a_b_c.2", "a/b/c", "last"]
    written = prosa.annotate(pl.DataFrame({"id": ids, "text": ["Dogs bark."] * 4 + [""]}), lang="en")
    assert re.findall("# newdoc id = (.*)", written) == ids[:4]
    assert re.findall("# sent_id = (.*)", written) == ["a_b_c-1", "a_b_c.2-1", "a_b_c.2.2-1", "a_b_c.3-1"]
    assert written.endswith("_\n\n") and 'Left out: "last"' in caplog.text


PIECES = [*"aeÉ -\n.,¹_’\t\0\u0301\xad\u200b\xa0\u2028", "do", "à", "n't", "lhe", "[1]", "1. ", "-\n", "\n\n"]


@pytest.mark.parametrize("lang", ["en", "pt"])
@given(text=st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_the_forms_spell_the_text_comment_as_the_format_demands(lang, text):
    written = write_conllu(
        to_parses(open_annotator("builtin", lang).annotate(pl.Series([text])), [text], ["a"])
    )
    assert unicodedata.is_normalized("NFC", written)
    assert not re.search(r"SpaceAfter=No\n\n# newpar|^\d+-\d+\t[^\t]* ", written, re.MULTILINE)
    spelled = [" ".join(read_conllu(block)[0].text.split()) for block in written.split("\n\n")[:-1]]
    assert spelled == re.findall("^# text = (.*)", written, re.MULTILINE)
