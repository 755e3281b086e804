import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

WIDTH, HEADS, LAYERS, POSITIONS = 32, 4, 2, 34


@pytest.fixture(scope="session")
def essays():
    return pl.read_csv(Path(__file__).parents[2] / "data" / "samples" / "essays.csv")


def random_weights(words, seed):
    generator = np.random.default_rng(seed)
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in range(LAYERS):
        parts = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
        parts |= {"attention.output.dense": (WIDTH, WIDTH), "attention.output.LayerNorm": (WIDTH,)}
        parts |= {"intermediate.dense": (4 * WIDTH, WIDTH), "output.dense": (WIDTH, 4 * WIDTH)}
        parts |= {"output.LayerNorm": (WIDTH,)}
        shapes |= {f"encoder.layer.{layer}.{name}": shape for name, shape in parts.items()}
    weights = {
        f"{name}.weight": generator.normal(len(shape) == 1, 0.2, shape) for name, shape in shapes.items()
    }
    weights |= {f"{name}.bias": generator.normal(0, 0.1, shape[0]) for name, shape in shapes.items()}
    for name, rows in (("word", words), ("position", POSITIONS), ("token_type", 2)):
        weights[f"embeddings.{name}_embeddings.weight"] = generator.normal(
            0, 1 if name == "word" else 0.2, (rows, WIDTH)
        )
    return {name: values.astype(np.float32) for name, values in weights.items()}


@pytest.fixture(scope="session")
def make_encoder(essays):
    """Writes a tiny BERT with random weights, which knows the samples' words, and gives those weights."""
    words = sorted(set(re.findall(r"\w+|[^\w\s]", " ".join(essays["text"]).lower())))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]

    def make(folder, seed=0, prefix="bert.", **config):
        folder.mkdir(exist_ok=True)
        weights = random_weights(len(vocabulary), seed)
        save_file({prefix + name: values for name, values in weights.items()}, folder / "model.safetensors")
        shape = {"model_type": "bert", "num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
        (folder / "config.json").write_text(json.dumps(shape | config))
        BertWordPieceTokenizer({word: row for row, word in enumerate(vocabulary)}).save(
            str(folder / "tokenizer.json")
        )
        return weights

    return make


@pytest.fixture(scope="session")
def tiny(make_encoder, tmp_path_factory):
    make_encoder(folder := tmp_path_factory.mktemp("tiny"))
    return folder
