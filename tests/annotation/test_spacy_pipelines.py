import subprocess
import sys
import unicodedata

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.annotation import Stage, open_annotator
from prosa.annotation.draft import type_strings
from prosa.annotation.from_spacy.annotator import ReadyDocs, are_docs
from prosa.errors import InputError
from prosa_kernels.model import relations

spacy = pytest.importorskip("spacy")

ESSAY = (
    "A title\n\nShe didn't see the well-known café, @CAPS1 said.It cost 3.5 dollars and/or\n"
    'more!then "they" left(early).\nThe office is shut.'
)


def annotate(name, texts, stage=Stage.WORDS):
    return open_annotator(name).annotate(pl.Series(texts, dtype=pl.String), stage)


def strings(tokens, ids):
    return np.array(type_strings(tokens.types), object)[ids].tolist()


def typeset(text):
    text = unicodedata.normalize("NFD", text).replace("'", "’").replace('"they"', "“they”")
    return (
        text.replace("\n", "\r\n")
        .replace("ffi", "ﬃ")
        .replace("dollars", "dol\xadlars")
        .replace(" s", "\xa0s")
    )


@pytest.fixture(scope="module")
def trained():
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed")
    return "spacy:en_core_web_sm"


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", ESSAY),
        ("en", typeset(ESSAY)),
        ("pt", "Ele disse-me isso no bar.Depois saiu\n\ndo guarda-chuva."),
    ],
)
def test_words_sentences_and_paragraphs_are_the_built_in_ones(lang, text):
    texts = [text, None, "", " ...\n"]
    ours = open_annotator("builtin", lang).annotate(pl.Series(texts), Stage.WORDS)
    theirs = annotate(f"spacy:blank:{lang}", texts)
    assert strings(theirs, theirs.word_form) == strings(ours, ours.word_form)
    for name in ("sentence_words", "paragraph_sentences", "text_paragraphs"):
        assert getattr(theirs, name).tolist() == getattr(ours, name).tolist()
    assert theirs.start[theirs.word_first].tolist() == ours.start[ours.word_first].tolist()


def test_endless_runs_are_annotated_whole():
    tokens = annotate("spacy:blank:en", ["a" * 30_000, "Go" + "!" * 3000, "word " * 6000])
    assert np.diff(tokens.text_words).tolist() == [1, 1, 6000]
    assert np.diff(tokens.text_sentences).tolist() == [1, 1, 1]


def test_a_folder_in_another_language(tmp_path):
    pipeline = spacy.blank("es")
    pipeline.add_pipe("sentencizer")
    pipeline.to_disk(tmp_path)
    annotator = open_annotator(f"spacy:{tmp_path}")
    assert (annotator.language, annotator.stage) == ("es", Stage.WORDS)
    tokens = annotator.annotate(pl.Series(["¿Vienes mañana? Sí, con él."]), Stage.WORDS)
    assert strings(tokens, tokens.word_form) == ["vienes", "mañana", "sí", "con", "él"]
    assert tokens.sentence_words.tolist() == [0, 2, 5]
    with pytest.raises(InputError, match="no part-of-speech tags"):
        annotator.annotate(pl.Series(["Hola"]), Stage.TAGS)
    with pytest.raises(InputError, match="pipeline for 'es', but the language is 'pt'"):
        open_annotator(f"spacy:{tmp_path}", "pt")


def test_a_missing_pipeline_gives_the_remedy(tmp_path):
    with pytest.raises(InputError, match="python -m spacy download xx_absent_sm"):
        open_annotator("spacy:xx_absent_sm")
    with pytest.raises(InputError, match="folder does not exist"):
        open_annotator(f"spacy:{tmp_path / 'absent'}")
    with pytest.raises(InputError, match="does not load"):
        open_annotator(f"spacy:{tmp_path}")


def test_spacy_is_not_imported_until_a_pipeline_is_named():
    code = "import sys, prosa.annotation.from_spacy.annotator; print('spacy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_blank_line_cuts_a_ready_docs_sentence():
    doc = spacy.tokens.Doc(
        spacy.blank("fr").vocab,
        ["Mon", "chat", "\n\n", "Il", "dort"],
        [True, False, False, True, False],
        pos=["DET", "NOUN", "SPACE", "PRON", "VERB"],
        lemmas=["mon", "chat", "\n\n", "il", "dormir"],
        heads=[1, 4, 4, 2, 4],
        deps=["det", "dislocated", "dep", "nsubj", "ROOT"],
    )
    tokens = ReadyDocs([doc]).tokens()
    assert tokens.paragraph_sentences.tolist() == [0, 1, 2]
    assert tokens.head.tolist() == [1, 1, 3, 3]
    assert strings(tokens, tokens.lemma) == ["mon", "chat", "il", "dormir"]
    assert tokens.start.tolist() == [0, 4, 10, 13]


def test_trees_in_an_unknown_scheme_are_not_passed_off_as_ud(caplog):
    words, tags = ["Der", "Hund", "bellt"], ["DET", "NOUN", "VERB"]
    doc = spacy.tokens.Doc(
        spacy.blank("de").vocab, words, pos=tags, heads=[1, 2, 2], deps=["nk", "sb", "ROOT"]
    )
    assert ReadyDocs([doc]).stage == Stage.TAGS
    assert "no lemmas" in caplog.text


def test_docs_are_told_from_strings_and_from_mixtures():
    english, french = spacy.blank("en")("Hello"), spacy.blank("fr")("Salut")
    assert are_docs([english]) and not are_docs(["Hello"]) and not are_docs([])
    with pytest.raises(InputError, match="mixes"):
        are_docs([english, "Hello"])
    with pytest.raises(InputError, match="en and fr"):
        ReadyDocs([english, french])


def test_a_trained_pipeline_gives_ud_trees(trained):
    tokens = annotate(trained, ["The book that I lost was found by a child."], Stage.TREES)
    assert [relations.NAMES[relation] for relation in tokens.relation] == [
        "det", "nsubj:pass", "obj", "nsubj", "acl:relcl", "aux:pass", "root", "case", "det",
        "obl:agent", "punct",
    ]  # fmt: skip


def test_typography_changes_no_annotation(trained):
    plain, typed = (annotate(trained, [text], Stage.TREES) for text in (ESSAY, typeset(ESSAY)))
    assert strings(plain, plain.lemma) == strings(typed, typed.lemma)
    for name in ("tag", "morphology", "head", "relation", "sentence_tokens"):
        assert getattr(plain, name).tolist() == getattr(typed, name).tolist()


def test_ready_docs_give_the_indices_of_their_pipeline(trained):
    texts = ["The book that I lost was found by a child. It was wet.", ""]
    chosen = "words,passive_sentence_ratio"
    from_docs = prosa.extract(list(spacy.load("en_core_web_sm").pipe(texts)), indices=chosen)
    assert from_docs.rows() == [("1", "", 13, 0.5), ("2", "empty", 0, None)]
    assert from_docs.equals(prosa.extract(texts, annotator=trained, indices=chosen))


def test_a_pipeline_reads_the_same_words_as_the_built_in_annotator():
    text = "1. The govern-\nment did n't fund well-\nknown schools [4].\n2. It closed them.¹"
    for name in ("builtin", "spacy:blank:en"):
        tokens = open_annotator(name).annotate(pl.Series([text]), Stage.WORDS)
        strings = type_strings(tokens.types)
        words = " ".join(strings[form] for form in tokens.word_form)
        assert words == "the government didn't fund well-known schools it closed them"
        assert [strings[form] for form in tokens.form[tokens.sentence_tokens[1:] - 1]] == [".", "."]
