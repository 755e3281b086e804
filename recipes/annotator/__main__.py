"""Train a pack's annotator: python -m recipes.annotator LANGUAGE TREEBANKS [--silver FOLDER]"""

import argparse
from pathlib import Path

import numpy as np

from prosa.annotate.weights import Weights, save_weights
from prosa.language.pack import LANGUAGES, load_pack
from prosa_kernels.annotate.lemmas import Kinds
from recipes.annotator.examples import Examples, load_examples
from recipes.annotator.habits import learn_habits
from recipes.annotator.inventory import VOCABULARY_SIZE, take_inventory
from recipes.annotator.lemmatiser import learn_edits, lemma_class
from recipes.annotator.priors import common_words, word_priors
from recipes.annotator.student import Settings, Student

_LEMMATISED_WORDS = 250_000


def train(language: str, examples: Examples, settings: Settings) -> Weights:
    inventory = take_inventory(examples, common_words(language, 2 * VOCABULARY_SIZE))
    student = Student(examples, inventory, word_priors(language, inventory.words), settings)
    student.train()
    tags, features = zip(*inventory.readings, strict=True)
    classes = [lemma_class(language, *reading) for reading in inventory.readings]
    return Weights(
        student.embeddings(),
        student.network(),
        Kinds(np.array(tags, np.uint8), np.array(features, np.uint32), np.array(classes, np.uint8)),
        learn_edits(language, examples, common_words(language, _LEMMATISED_WORDS)),
        learn_habits(examples.tokens),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("--silver", type=Path, help="CoNLL-U files written by recipes.teacher")
    parser.add_argument("--tokens", type=int, default=Settings.tokens, help="how many to train on")
    parser.add_argument("--hold-out", action="store_true", help="measure on a slice of the training treebank")
    arguments = parser.parse_args()
    settings = Settings(tokens=arguments.tokens)
    examples = load_examples(
        arguments.language, arguments.treebanks, arguments.silver, settings.seed, arguments.hold_out
    )
    save_weights(
        train(arguments.language, examples, settings), load_pack(arguments.language).folder / "annotator"
    )


if __name__ == "__main__":
    main()
