"""How often the scoring flags catch gamed essays and real ones, and how many true labels the intervals cover.

python -m bench.gaming DATA. The flags' constants were chosen on the even rows of each corpus, and this reads
the odd ones: some to train on, and others to score as they are and to game.
"""

import argparse
import logging
import random
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

import prosa
from bench.mechanics import read_odd_rows
from bench.tables import print_table
from prosa.flags import SCREENED, WRONG_LANGUAGE
from prosa.language.pack import load_pack
from prosa.language.word_data import types_of, word_data

_RARE = 3.5  # Zipf.
_VOCABULARY = {"en": "clear", "pt": "school_stages_pt"}
_GAMES = ("pasted 3 times", "shuffled", "source copied", "rare words", "another topic")


class Case(NamedTuple):
    title: str
    corpus: str
    label: str
    rows: int
    options: dict[str, Any]
    #: The corpus of texts on another topic, if the training texts have one in common.
    elsewhere: str | None = None
    #: "one" trains and tests on the first prompt; "new" tests on it, and trains on the others.
    prompts: str = "all"


_EN, _PT, _SOURCES = {"lang": "en"}, {"lang": "pt"}, {"lang": "en", "source_column": "source"}
_CASES = (
    Case("ELLIPSE", "ellipse", "cohesion", 1000, _EN, "clear"),
    Case("ELLIPSE", "ellipse", "cohesion", 150, _EN, "clear"),
    Case("Summaries, --by prompt", "summaries", "content", 2000, _SOURCES | {"by": "prompt"}, "summaries"),
    Case("Summaries, one prompt, no source", "summaries", "content", 150, _EN, "summaries", "one"),
    Case("Summaries of a new source", "summaries", "content", 1000, _SOURCES, "summaries", "new"),
    Case("CLEAR", "clear", "easiness", 1000, _EN),
    Case("UOL (pt)", "uol_essays", "score", 600, _PT),
    Case("Essay-BR (pt)", "essay_br", "score", 150, _PT),
    Case("Short answers (10 words)", "short_answers", "label", 1000, _EN),
)


def _rare_words(data: Path, language: str) -> list[str]:
    texts = read_odd_rows(data, _VOCABULARY[language], 300)["text"]
    words = sorted(set(texts.str.extract_all(r"\b\p{Ll}{5,}\b").explode().drop_nulls()))
    frequencies = word_data(load_pack(language), types_of(words)).frequency
    return [word for word, zipf in zip(words, frequencies, strict=True) if zipf < _RARE]


def _gamed(case: Case, real: pl.DataFrame, data: Path) -> dict[str, list[str]]:
    generator, rare = random.Random(0), _rare_words(data, case.options["lang"])
    words = [text.split() for text in real["text"]]
    tries = {
        "pasted 3 times": ["\n\n".join([text] * 3) for text in real["text"]],
        "shuffled": [" ".join(generator.sample(each, len(each))) for each in words],
        "rare words": [
            generator.choice([" ", ", "]).join(generator.choices(rare, k=len(each))) + "." for each in words
        ],
    }
    if "source_column" in case.options:
        tries["source copied"] = real["source"].to_list()
    if case.elsewhere:
        others = read_odd_rows(data, case.elsewhere, None).sample(fraction=1, shuffle=True, seed=1)
        tries["another topic"] = others["text"][: len(real)].to_list()
        if case.elsewhere == case.corpus:
            pools = {own: others.filter(pl.col("prompt") != own)["text"] for own in set(real["prompt"])}
            tries["another topic"] = [pools[own][row] for row, own in enumerate(real["prompt"])]
    return tries


def _split(case: Case, data: Path, rows: int, tested: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    corpus = read_odd_rows(data, case.corpus, None).unique("text", keep="first", maintain_order=True)
    corpus = corpus.sample(fraction=1, shuffle=True, seed=0)
    if case.prompts != "all":
        first = corpus["prompt"] == corpus["prompt"].min()
        if case.prompts == "new":
            return corpus.filter(~first)[:rows], corpus.filter(first)[:tested]
        corpus = corpus.filter(first)
    return corpus[:rows], corpus[rows:][:tested]


def _share(marks: pl.Series) -> str:
    return f"{marks.mean():.1%}"  # type: ignore[str-bytes-safe]


def _measure(case: Case, arguments: argparse.Namespace) -> list[str | int]:
    training, real = _split(case, arguments.data, min(case.rows, arguments.rows), arguments.tested)
    model = prosa.train(
        training, case.label, learner=arguments.learner, workers=arguments.workers, **case.options
    )

    def score(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        scores = model.score(rows, workers=arguments.workers)
        return scores, scores["flags"].str.contains_any([*SCREENED, WRONG_LANGUAGE])

    (scores, flagged), some, coverage = score(real), real[: arguments.tries], ""
    if f"lower_{case.label}" in scores.columns:
        bounds = (scores[f"{side}_{case.label}"] for side in ("lower", "upper"))
        coverage = _share(real[case.label].round(6).is_between(*bounds))
    caught = {
        game: _share(score(some.with_columns(text=pl.Series(texts)))[1])
        for game, texts in _gamed(case, some, arguments.data).items()
    }
    counts = Counter(flag for flags in scores["flags"].filter(flagged) for flag in flags.split(";"))
    causes = ", ".join(f"{count} {flag}" for flag, count in counts.most_common())
    rates = (caught.get(game, "") for game in _GAMES)
    return [case.title, len(training), len(real), _share(flagged), *rates, coverage, causes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--only", default="", help="run only the cases whose title has this in it")
    parser.add_argument("--rows", type=int, default=2000, help="the most rows to train on")
    parser.add_argument("--tested", type=int, default=1000, help="the most real rows to score")
    parser.add_argument("--tries", type=int, default=200, help="the most tries of each game")
    parser.add_argument("--learner", default="auto")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    logging.getLogger("prosa").setLevel(logging.ERROR)
    header = (
        "Corpus",
        "Trained on",
        "Held out",
        "Real, flagged",
        *_GAMES,
        "90% intervals cover",
        "Flags of real texts",
    )
    rows = (_measure(case, arguments) for case in _CASES if arguments.only in case.title)
    print_table("Texts that are flagged", header, rows)


if __name__ == "__main__":
    main()
