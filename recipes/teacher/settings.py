"""What each language's teacher is made from."""

import argparse
from pathlib import Path
from typing import NamedTuple


class Settings(NamedTuple):
    encoder: str
    layers: int
    #: The spaCy package whose static word vectors (and nothing else) are an input.
    vectors: str
    #: The treebanks of each epoch. The very first sets the conventions that the teacher predicts.
    epochs: tuple[tuple[str, ...], ...]
    dev: tuple[str, ...]
    #: How many shards of the gathered text to label.
    shards: int


_EWT, _GUM, _ESL = "en_ewt-train", "en_gum-train", "en_eslspok-train"
_BOSQUE, _GSD = "pt_bosque-train", "pt_gsd-train"

#: Treebanks whose features are absent or partial.
WITHOUT_FEATURES = (_ESL, _GSD)

SETTINGS = {
    "en": Settings(
        "intfloat/e5-small-v2",
        8,
        "en_core_web_md",
        ((_EWT, _GUM, _ESL), (_EWT, _GUM, _ESL), (_EWT, _GUM)),
        ("en_ewt-dev", "en_gum-dev"),
        shards=5,
    ),
    "pt": Settings(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        8,
        "pt_core_news_md",
        ((_BOSQUE, _GSD), (_BOSQUE,), (_BOSQUE,), (_BOSQUE,)),
        ("pt_bosque-dev", "pt_porttinari-dev"),
        shards=9,
    ),
}


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("lang", choices=SETTINGS)
    parser.add_argument("data", type=Path, help="the folder that holds treebanks/ and corpora/")
    parser.add_argument("weights", type=Path, help="the teacher's file")
    return parser
