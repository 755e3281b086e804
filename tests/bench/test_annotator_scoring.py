import numpy as np
import pytest

from bench.annotator.scoring import f1_scores
from bench.validity.__main__ import PASSAGE_WORDS, correlation, cut_passages
from prosa.annotation.rows import Parse, Row


def test_f1_of_a_wrong_split_and_a_wrong_label():
    it = Row("It", "it", "PRON", "_", 4, "nsubj:pass", 0, 2)
    sold = Row("sold", "sell", "VERB", "_", 0, "root", 10, 14)
    gold = [
        it,
        Row("was", "be", "AUX", "_", 4, "aux:pass", 3, 9),
        Row("n't", "not", "PART", "_", 4, "advmod", 3, 9),
        sold,
    ]
    guess = [it._replace(head=3, relation="nsubj"), Row("wasn't", "be", "AUX", "_", 3, "aux", 3, 9), sold]
    scores = f1_scores(*([Parse("1", "It wasn't sold", [[rows]])] for rows in (gold, guess)))
    assert scores["Tokens"] == scores["LAS"] == pytest.approx(100 * 2 * 2 / (4 + 3))
    assert (scores["Sentences"], scores["Passive"]) == (100, 0)


def test_an_index_that_the_annotator_never_finds_scores_zero():
    varied, flat = np.arange(12.0), np.zeros(12)
    assert correlation(varied, flat) == 0
    assert np.isnan(correlation(flat, varied))
    assert correlation(varied, np.where(varied == 3, np.nan, 2 * varied)) == pytest.approx(1)


def test_passages_run_across_short_documents():
    block = "# newdoc id = a\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n2\t!\t!\tPUNCT\t_\t_\t1\tpunct\t_\t_"
    passages = cut_passages([block] * (2 * PASSAGE_WORDS + 5))
    assert [len(passage.paragraphs) for passage in passages] == [PASSAGE_WORDS] * 2
