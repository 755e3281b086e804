"""Hand-built Docs, so that nothing depends on a trained pipeline."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.annotation.from_spacy import clearnlp
from prosa.annotation.from_spacy.annotator import ReadyDocs
from prosa.annotation.rows import encode_relation
from prosa_kernels.model import relations

spacy = pytest.importorskip("spacy")

TAGS = {
    "NN": "NOUN", "NNP": "PROPN", "PRP": "PRON", "DT": "DET", "JJ": "ADJ", "IN": "ADP", "CC": "CCONJ",
    "RB": "ADV", "TO": "PART", "EX": "PRON", "WP": "PRON", "CD": "NUM", "$": "SYM", ".": "PUNCT",
    "VB": "VERB", "VBD": "VERB", "VBZ": "VERB", "VBG": "VERB", "VBN": "VERB", "VBP": "VERB",
}  # fmt: skip
LEMMAS = {"is": "be", "was": "be", "made": "make", "told": "tell"}
VOCABS = {lang: spacy.blank(lang).vocab for lang in ("en", "pt")}


def convert(tokens, lang="en"):
    """`tokens` is "form/tag/head/label ...", with heads counted from 1 and 0 for the root."""
    forms, tags, heads, labels = zip(*(token.split("/") for token in tokens.split()), strict=True)
    doc = spacy.tokens.Doc(
        VOCABS[lang],
        list(forms),
        lemmas=[LEMMAS.get(form, form.lower()) for form in forms],
        tags=list(tags),
        pos=[TAGS.get(tag, tag) for tag in tags],
        heads=[int(head) - 1 if head != "0" else at for at, head in enumerate(heads)],
        deps=list(labels),
    )
    return [row for sentence in ReadyDocs([doc]).parses()[0].sentences for row in sentence]


def arcs(rows):
    return " ".join(f"{row.head}/{row.relation}" for row in rows)


@pytest.mark.parametrize(
    ("clear", "ud"),
    [
        (
            "Dogs/NN/2/nsubj sleep/VBP/0/ROOT on/IN/2/prep beds/NN/3/pobj of/IN/4/prep hay/NN/5/pobj",
            "2/nsubj 0/root 4/case 2/obl 6/case 4/nmod",
        ),
        (
            "She/PRP/2/nsubj is/VBZ/0/ROOT not/RB/2/neg a/DT/5/det nurse/NN/2/attr ././2/punct",
            "5/nsubj 5/cop 5/advmod 5/det 0/root 5/punct",
        ),
        ("He/PRP/2/nsubj is/VBZ/0/ROOT in/IN/2/prep town/NN/3/pobj", "4/nsubj 4/cop 4/case 0/root"),
        ("There/EX/2/expl is/VBZ/0/ROOT hope/NN/2/attr", "2/expl 0/root 2/nsubj"),
        (
            "It/PRP/2/nsubj is/VBZ/0/ROOT hard/JJ/2/acomp to/TO/5/aux say/VB/2/xcomp",
            "3/expl 3/cop 0/root 5/mark 3/csubj",
        ),
        (
            "tea/NN/0/ROOT ,/./1/punct milk/NN/1/conj and/CC/3/cc jam/NN/3/conj",
            "0/root 3/punct 1/conj 5/cc 1/conj",
        ),
        (
            "It/PRP/3/nsubjpass was/VBD/3/auxpass sold/VBN/0/ROOT by/IN/3/agent Ann/NNP/4/pobj",
            "3/nsubj:pass 3/aux:pass 0/root 5/case 3/obl:agent",
        ),
        (
            "men/NN/0/ROOT who/WP/3/nsubj left/VBD/1/relcl after/IN/3/prep eating/VBG/4/pcomp",
            "0/root 3/nsubj 1/acl:relcl 5/mark 3/advcl",
        ),
        ("time/NN/0/ROOT to/TO/3/aux go/VB/1/relcl", "0/root 3/mark 1/acl"),
        (
            "We/PRP/2/nsubj made/VBD/0/ROOT her/PRP/4/nsubj laugh/VB/2/ccomp",
            "2/nsubj 0/root 2/obj 2/xcomp",
        ),
        (
            "left/VBD/0/ROOT because/IN/1/prep of/IN/2/pcomp rain/NN/2/pobj",
            "0/root 4/case 2/fixed 1/obl",
        ),
        (
            "Ann/NNP/2/compound Lee/NNP/3/nsubj paid/VBD/0/ROOT $/$/5/nmod 5/CD/3/dobj",
            "3/nsubj 1/flat 0/root 3/obj 4/nummod",
        ),
    ],
)
def test_english_trees_become_ud(clear, ud):
    assert arcs(convert(clear)) == ud


def test_english_trees_that_are_ud_already_stay():
    rows = convert("Ann/NNP/2/compound Lee/NNP/3/nsubj sells/VBZ/0/ROOT tea/NN/3/obj")
    assert arcs(rows) == "2/compound 3/nsubj 0/root 3/obj"


def test_english_verbs_get_ud_features():
    passive = convert("It/PRP/3/nsubjpass was/VBD/3/auxpass sold/VBN/0/ROOT")
    assert [row.features for row in passive[1:]] == [
        "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin",
        "Tense=Past|VerbForm=Part|Voice=Pass",
    ]
    order = convert("Try/VB/0/ROOT to/TO/3/aux stop/VB/1/xcomp smoking/VBG/3/xcomp")
    assert [row.features for row in order] == ["Mood=Imp|VerbForm=Fin", "_", "VerbForm=Inf", "VerbForm=Ger"]


def test_portuguese_contractions_and_clitics_are_split():
    rows = convert(
        "Falou-me/VERB/0/ROOT dela/PRON/1/obl na/ADP/4/case rua/NOUN/1/obl "
        "e/CCONJ/7/cc nos/PRON/7/obj viu/VERB/1/conj",
        "pt",
    )
    assert " ".join(f"{row.form}/{row.tag}" for row in rows) == (
        "Falou/VERB me/PRON de/ADP ela/PRON em/ADP a/DET rua/NOUN e/CCONJ nos/PRON viu/VERB"
    )
    assert arcs(rows) == "0/root 1/obj 4/case 1/obl 7/case 7/det 1/obl 10/cc 10/obj 1/conj"
    assert (rows[4].start, rows[4].end) == (rows[5].start, rows[5].end) == (14, 16)


FORMS = st.sampled_from(["is", "it", "made", "as", "well", "of", "because", "(", ")", '"', ",", "Ann"])
LABELS = st.sampled_from(
    [*sorted(clearnlp.LABELS), *["punct", "conj", "cc", "ccomp", "nsubj", "compound"] * 2]
)


@given(st.lists(st.tuples(FORMS, st.sampled_from(sorted(TAGS)), st.integers(0, 99), LABELS), max_size=25))
def test_any_english_tree_stays_a_tree_with_ud_labels(tokens):
    written = (
        f"{form}/{tag}/{1 + head % at}/{label}" for at, (form, tag, head, label) in enumerate(tokens, 1)
    )
    rows = convert(" ".join(["is/VBZ/0/ROOT", *written]))
    assert len(rows) == len(tokens) + 1
    assert [row.head for row in rows].count(0) == 1
    for row in rows:
        assert encode_relation(row.relation) != relations.DEP
        for _ in rows:
            row = rows[row.head - 1] if row.head else row
        assert row.head == 0
