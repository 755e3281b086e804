"""How words usually behave, which the sentence splitter and the tokeniser consult."""

import numpy as np

from prosa_kernels.annotate.spelling import DANGLES, IS_VERB, OPENS_SENTENCE
from prosa_kernels.hashing import HashTable, build_table
from prosa_kernels.model import shapes, tags
from prosa_kernels.model.tokens import Tokens


def learn_habits(tokens: Tokens) -> HashTable:
    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(tokens.form[chosen], minlength=len(tokens.types.hash))

    is_first = np.zeros(len(tokens.form), bool)
    is_first[tokens.word_first[tokens.sentence_words[:-1]]] = True
    is_capital = tokens.shape & shapes.CAPITALISED != 0
    is_last = np.roll(tokens.tag == tags.PUNCT, -1) | np.roll(is_first, -1)
    is_link = np.isin(tokens.tag, (tags.DET, tags.ADP, tags.CCONJ, tags.SCONJ, tags.AUX, tags.PART))
    total = count(np.ones_like(is_first))
    opens = (count(is_capital & is_first) > count(is_capital & ~is_first)) & (
        count(tokens.tag == tags.PROPN) < total / 2
    )
    dangles = (count(is_link & ~is_last) > 0.9 * total) & (total >= 20)
    is_verb = count(np.isin(tokens.tag, (tags.VERB, tags.AUX))) > total / 2
    habits = opens * OPENS_SENTENCE | dangles * DANGLES | is_verb * IS_VERB
    return build_table(tokens.types.hash[habits > 0], habits[habits > 0])
