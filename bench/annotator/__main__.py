"""Accuracy and speed of the built-in annotator beside spaCy's: python -m bench.annotator DATA"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from threadpoolctl import threadpool_limits

from bench.annotator.scoring import f1_scores
from bench.annotator.systems import Builtin, Spacy
from bench.annotator.treebanks import PIPELINES, read_blocks
from bench.tables import print_table
from bench.throughput.peers import tune_spacy
from prosa.annotation import open_annotator
from prosa.annotation.builtin import BuiltinAnnotator
from prosa.annotation.conllu import read_conllu
from prosa.annotation.rows import Parse
from prosa.language.pack import Pack, load_pack
from prosa.language.word_data import word_data
from recipes.annotator.noise import add_noise

TREEBANKS = ("en_ewt", "en_gum", "pt_bosque", "pt_porttinari")
_ESSAYS = {"en": "ellipse", "pt": "essay_br"}
_LABELS = ("UPOS", "Features", "Lemma", "UAS", "LAS", "Passive", "Relative")


def with_noise(parses: list[Parse]) -> list[Parse]:
    chance = random.Random(0)
    return [add_noise(parse, chance) for parse in parses]


def print_accuracy(treebanks: dict[str, list[Parse]], peers: dict[str, Spacy]) -> None:
    noised = {name: with_noise(parses) for name, parses in treebanks.items()}
    for title, sets, is_raw in (
        ("Given the treebank's tokens and sentences", treebanks, False),
        ("From raw text", treebanks, True),
        ("With learner-style noise, given tokens and sentences", noised, False),
    ):
        measures = ("Tokens", "Sentences", *_LABELS) if is_raw else _LABELS
        rows = []
        for name, gold in sets.items():
            for system in filter(None, (Builtin(name[:2]), peers.get(name[:2]))):
                scores = f1_scores(gold, (system.from_text if is_raw else system.from_tokens)(gold))
                rows.append([name, system.name, *(f"{scores.get(measure, 0):.1f}" for measure in measures)])
        print_table(title, ("Treebank", "Annotator", *measures), rows)


def seconds(work: Callable[[], object]) -> float:
    """The best of three runs."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def speed_row(data: Path, language: str, essays: int, peer: Spacy | None) -> list[str]:
    texts = pl.read_parquet(data / "corpora" / f"{_ESSAYS[language]}.parquet")["text"].head(essays)
    tokens = open_annotator("builtin", language).annotate(texts)
    # A new annotator each time, which has met none of the words.
    ours = len(tokens.form) / seconds(lambda: BuiltinAnnotator(load_pack(language)).annotate(texts))

    def load() -> None:
        pack = Pack(load_pack(language).folder)
        word_data(pack, BuiltinAnnotator(pack).annotate(texts.head(1)).types)

    compared = ["", "", ""]
    if peer:
        few = texts.head(max(1, essays // 10)).to_list()
        tune_spacy()
        pipeline = Spacy(peer.name).pipeline
        theirs = tokens.text_tokens[len(few)] / seconds(lambda: list(pipeline.pipe(few, batch_size=32)))
        compared = [peer.name, f"{theirs:,.0f}", f"{ours / theirs:.0f}x"]
    return [language, f"{ours:,.0f}", *compared, f"{seconds(load):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds treebanks/ and corpora/")
    parser.add_argument("--treebanks", nargs="+", default=TREEBANKS)
    parser.add_argument("--split", default="dev", help="make choices on train, never on dev")
    parser.add_argument("--sentences", type=int, help="use only this many of each treebank")
    parser.add_argument("--essays", type=int, default=600, help="how many to time; 0 skips the timing")
    parser.add_argument("--no-spacy", action="store_true")
    arguments = parser.parse_args()
    languages = sorted({name[:2] for name in arguments.treebanks})
    peers = {} if arguments.no_spacy else {language: Spacy(PIPELINES[language]) for language in languages}
    treebanks = {
        name: read_conllu(
            "\n\n".join(read_blocks(arguments.data, name, arguments.split)[: arguments.sentences])
        )
        for name in arguments.treebanks
    }
    print_accuracy(treebanks, peers)
    if arguments.essays:
        threadpool_limits(1)
        print_table(
            "Speed on student essays, one thread (spaCy tuned, on a tenth of them, without NER)",
            ("Language", "Prosa tokens/s", "Pipeline", "Its tokens/s", "Ratio", "Pack load (s)"),
            (speed_row(arguments.data, lang, arguments.essays, peers.get(lang)) for lang in languages),
        )


if __name__ == "__main__":
    main()
