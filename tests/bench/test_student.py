import numpy as np
import polars as pl

from prosa.annotation.builtin import BuiltinAnnotator
from prosa.annotation.weights import load_weights
from prosa.language.pack import load_pack
from prosa_kernels.annotate.lemmas import Kinds
from prosa_kernels.model import tags
from recipes.annotator.examples import load_examples
from recipes.annotator.inventory import take_inventory
from recipes.annotator.student import Settings, Student


def test_the_kernels_read_the_weights_that_training_writes(research_data):
    examples = load_examples("en", research_data / "treebanks", None, 0, False)
    inventory = take_inventory(examples, [])
    student = Student(examples, inventory, np.zeros((len(inventory.words), 1), np.float32), Settings(600_000))
    student.train()
    tag, features = np.array(inventory.readings).T
    weights = load_weights(load_pack("en").folder / "annotator")._replace(
        embeddings=student.embeddings(),
        network=student.network(),
        kinds=Kinds(tag.astype(np.uint8), features.astype(np.uint32), np.zeros(len(tag), np.uint8)),
    )
    tokens = BuiltinAnnotator(load_pack("en"), weights).annotate(pl.Series(["She has a new car."]))
    assert [tags.NAMES[tag] for tag in tokens.tag] == ["PRON", "VERB", "DET", "ADJ", "NOUN", "PUNCT"]
    assert tokens.head.tolist() == [1, 1, 4, 4, 1, 1]
