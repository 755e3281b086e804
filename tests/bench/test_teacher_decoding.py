import itertools

import numpy as np

from recipes.teacher.decode import best_tree


def is_projective_tree(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    tops = list(heads)
    for _ in heads:
        tops = [top and heads[top - 1] for top in tops]
    crosses = any(a < c < b < d for (a, b), (c, d) in itertools.permutations(arcs, 2))
    return heads.count(0) == 1 and not any(tops) and not crosses


def test_the_decoder_finds_what_an_exhaustive_search_does():
    chance = np.random.default_rng(0)
    for count in range(1, 6):
        trees = list(filter(is_projective_tree, itertools.product(range(count + 1), repeat=count)))
        for arcs in chance.normal(size=(10, count, count + 1)):
            heads = np.zeros(count, np.int64)
            best_tree.py_func(arcs, heads)
            assert tuple(heads) == trees[np.argmax(arcs[np.arange(count), trees].sum(1))]
