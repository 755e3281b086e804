import itertools

import pytest

from prosa.annotation.conllu import read_conllu
from prosa.annotation.rows import build_tokens
from prosa_kernels.indices.ideas import split_ideas
from prosa_kernels.model.relations import ROOT
from tests.indices.hand.trees import ENGLISH, PORTUGUESE, conllu


def units(text):
    (parse,) = read_conllu(text)
    ideas = split_ideas(build_tokens([parse]))
    spans = list(itertools.pairwise(ideas.sentence_tokens))
    for first, end in spans:
        heads = ideas.head[first:end]
        assert first <= heads.min() and heads.max() < end
        assert [head == token for token, head in enumerate(heads, first)].count(True) == 1
        assert list(ideas.relation[first:end]).count(ROOT) == 1
    assert ideas.text_sentences[-1] == ideas.paragraph_sentences[-1] == len(spans)
    assert list(ideas.word_first[ideas.sentence_words[:-1]] >= ideas.sentence_tokens[:-1]) == [True] * len(
        spans
    )
    return [parse.text[ideas.start[first] : ideas.end[end - 1]] for first, end in spans]


def test_coordinated_clauses_are_split_and_dependent_ones_are_not():
    assert units(ENGLISH) == [
        "When my dog barked, the old man, a farmer, didn't move.",
        "But this window was broken,",
        "and we will sell it to Ann or Bo.",
        "It is a tale that they want to hear, hoping you agree.",
    ]


def test_verbs_that_share_a_subject_stay_together():
    assert len(units(PORTUGUESE)) == 2


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "Cheguei/VERB/0/root/Fin +,/PUNCT/4/punct mas/CCONJ/4/cc saí/VERB/1/conj/Fin +./PUNCT/1/punct",
            ["Cheguei,", "mas saí."],
        ),
        (
            """I/PRON/2/nsubj ran/VERB/0/root/Fin +;/PUNCT/8/punct "/PUNCT/5/punct +Bo/PROPN/8/nsubj
            +"/PUNCT/5/punct then/ADV/8/advmod hid/VERB/2/parataxis/Fin""",
            ["I ran;", '"Bo" then hid'],
        ),
        (
            "Chove/VERB/0/root/Fin +,/PUNCT/3/punct disse/VERB/1/parataxis/Fin ele/PRON/3/nsubj",
            ["Chove, disse ele"],
        ),
        (
            """I/PRON/2/nsubj know/VERB/0/root/Fin he/PRON/4/nsubj ran/VERB/2/ccomp/Fin and/CCONJ/7/cc
            she/PRON/7/nsubj hid/VERB/4/conj/Fin""",
            ["I know he ran and she hid"],
        ),
        (
            """He/PRON/2/nsubj came/VERB/0/root/Fin saw/VERB/2/conj/Fin and/CCONJ/5/cc won/VERB/3/conj/Fin
            which/PRON/7/nsubj/Rel helped/VERB/2/parataxis/Fin""",
            ["He came saw and won which helped"],
        ),
    ],
    ids=["omitted subjects", "opening quote", "reporting clause", "coordinated complements", "misparsed"],
)
def test_where_units_begin(tree, expected):
    assert units(conllu(tree)) == expected
