"""List the tags that the tagger nearly always gives: python -m recipes.annotator.usual_tags LANGUAGE DATA

The annotator takes these without running its network. Nothing is drawn at random.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from prosa.annotation.builtin import BuiltinAnnotator
from prosa.annotation.tokeniser import load_spelling, tokenise
from prosa.annotation.weights import Weights, load_weights
from prosa.language.pack import Pack, load_pack
from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.features import GROUPS, KINDS
from prosa_kernels.annotate.network import CERTAIN, Network
from prosa_kernels.annotate.windows import NOT_LOWER_CASE
from prosa_kernels.hashing import lookup_all
from prosa_kernels.jit import Array, frozen
from recipes.languages import recipe_languages
from recipes.phrases.counts import text_batches
from recipes.teacher.texts import SOURCES, STUDENTS

NO_USUAL_TAGS = frozen(np.zeros((1, 2), np.uint16))
_WORDS = 1 << 14
_SHARE = 0.997
# Exceptions that are assumed beyond those seen, which sets how often a word must have occurred. A word's
# kind within its group follows from its spelling far more often than its group does.
_UNSEEN_GROUPS, _UNSEEN_KINDS = 0.4, 0.1
_WORD = ("entry", "column")


def _groups(network: Network) -> Array:
    """The group of each kind."""
    groups = np.zeros(KINDS, np.int64)
    for group in range(GROUPS):
        choice = view.KIND_CHOICE + group
        groups[network.choice_defaults[choice]] = group
        groups[network.outcomes[network.choice_blocks[choice] : network.choice_blocks[choice + 1]]] = group
    return groups


def _count_tags(pack: Pack, weights: Weights, batches: Iterator[pl.Series]) -> pl.DataFrame:
    annotator, spelling = BuiltinAnnotator(pack, weights), load_spelling(pack, weights.habits)
    parts = []
    for texts in batches:
        draft = tokenise(spelling, texts)
        entries = lookup_all(weights.embeddings.vocabulary, draft.types.strings.hash[: len(draft.types)])
        tokens = {
            "entry": entries[draft.layout.form],
            "column": (draft.layout.shape & NOT_LOWER_CASE != 0).astype(np.int8),
            "kind": annotator.run_networks(weights, draft, wants_trees=False),
        }
        parts.append(pl.DataFrame(tokens).group_by(*tokens).len())
    counts = pl.concat(parts).filter(pl.col("entry").is_between(0, _WORDS - 1))
    return counts.group_by(*_WORD, "kind").agg(pl.col("len").sum())


def usual_tags(counts: pl.DataFrame, groups: Array) -> Array:
    """`counts` has, for each `source` of texts, how often (`len`) a word was given a kind."""
    count = pl.col("len")
    counts = counts.with_columns(group=groups[counts["kind"]])
    totals = counts.group_by(*_WORD, "kind").agg(count.sum()).sort("len", "kind")
    usual = totals.group_by(_WORD).agg(usual=pl.col("kind").last())
    usual = usual.with_columns(usual_group=groups[usual["usual"]])
    by_source = counts.join(usual, on=_WORD).group_by(*_WORD, "usual", "usual_group", "source")
    by_source = by_source.agg(
        hits=count.filter(pl.col("kind") == pl.col("usual")).sum(),
        in_group=count.filter(pl.col("group") == pl.col("usual_group")).sum(),
        anywhere=count.sum(),
    )

    def holds(among: str, unseen: float) -> pl.Expr:
        """In all the texts together, and in each source but for one exception."""
        hits, cases = pl.col("hits"), pl.col(among)
        return (hits.sum() >= _SHARE * (cases.sum() + unseen)) & (hits + 1 >= _SHARE * cases).all()

    words = by_source.group_by(*_WORD, "usual", "usual_group").agg(
        is_usual=holds("in_group", _UNSEEN_KINDS), is_certain=holds("anywhere", _UNSEEN_GROUPS)
    )
    entry, column, kind, group, is_usual, is_certain = (each.to_numpy() for each in words)
    is_certain = is_certain & (view.VERBS >> group & 1 == 0)  # The tagger must see each verb go by.
    table = np.zeros((_WORDS, 2), np.uint16)
    table[entry, column] = (kind + KINDS * group) * (is_usual | is_certain) + CERTAIN * is_certain
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=recipe_languages())
    parser.add_argument("data", type=Path, help="the folder that holds text/ and corpora/")
    given = parser.parse_args()
    pack = load_pack(given.language)
    weights = load_weights(pack.folder / "annotator")
    weights = weights._replace(network=weights.network._replace(usual_tags=NO_USUAL_TAGS))
    files = sorted((given.data / "text").glob(f"{given.language}_*.parquet"))
    sources = [pl.read_parquet(file)["text"] for file in files]
    sources += [
        pl.Series(list(read(given.data, given.data)))
        for name, read, _ in SOURCES[given.language]
        if name in STUDENTS
    ]
    counts = pl.concat(
        _count_tags(pack, weights, text_batches(texts)).with_columns(source=source)
        for source, texts in enumerate(sources)
    )
    np.save(
        pack.folder / "annotator" / "network.usual_tags.npy", usual_tags(counts, _groups(weights.network))
    )


if __name__ == "__main__":
    main()
