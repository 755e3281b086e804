"""A pretrained model's files, from a folder or from the Hugging Face hub. None of them is ever run."""

import hashlib
import json
import logging
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes  # noqa: F401  (It lets NumPy hold weights that are stored as bfloat16.)
import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer, processors

from prosa.corpus.messages import first_line
from prosa.errors import InputError
from prosa_kernels.jit import Array

_FILES = [
    "config.json",
    "model*.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.*",
    "merges.txt",
]
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
#: The families that count positions from after the padding token, as RoBERTa does, and the others.
_LIKE_ROBERTA = ("roberta", "xlm-roberta", "camembert")
_LIKE_BERT = ("bert", "distilbert", "electra")
_WORDS = "embeddings.word_embeddings.weight"
#: Other names of BERT's tensors: DistilBERT's, and those of old checkpoints.
_AS_BERT = {
    "transformer.layer": "encoder.layer",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    "LayerNorm.gamma": "LayerNorm.weight",
    "LayerNorm.beta": "LayerNorm.bias",
}
_ROWS_AT_ONCE = 16_384


class Shape(NamedTuple):
    layers: int
    heads: int
    activation: str
    epsilon: float
    first_position: int


def find_folder(name: str, revision: str | None = None) -> Path:
    """The folder `name`, or the hub's model of that name, which is downloaded only if it is not here yet."""
    if os.path.isdir(folder := os.path.expanduser(name)):
        return Path(folder).absolute()
    remedy = "give --encoder FOLDER, with a copy of its files"
    if not _HUB_NAME.fullmatch(name):
        raise InputError(f"the encoder {name} is no folder on this machine, nor a name on the hub: {remedy}")
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    wanted: dict[str, Any] = {"revision": revision, "allow_patterns": _FILES}
    try:
        if any(
            (kept := Path(snapshot_download(name, local_files_only=True, **wanted))).glob("*.safetensors")
        ):
            return kept
    except LocalEntryNotFoundError:
        pass
    logging.getLogger("prosa").info(f"Downloading the encoder {name}. This happens once, and sends no text.")
    try:
        return Path(snapshot_download(name, **wanted))
    except Exception as error:  # The hub's client passes on the errors of its HTTP library.
        raise InputError(
            f"the encoder {name} cannot be downloaded ({type(error).__name__}): "
            f"check its name and the network, or {remedy}"
        ) from error


def _shape_of(config: dict[str, Any], name: str) -> Shape:
    family = config.get("model_type", "bert")
    if (
        family not in _LIKE_BERT + _LIKE_ROBERTA
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        families = ", ".join(_LIKE_BERT + _LIKE_ROBERTA)
        raise InputError(
            f"the encoder {name} is of the kind '{family}': choose one of {families}, with absolute positions"
        )
    return Shape(
        layers=config.get("num_hidden_layers") or config["n_layers"],
        heads=config.get("num_attention_heads") or config["n_heads"],
        activation=config.get("hidden_act") or config.get("activation", "gelu"),
        epsilon=config.get("layer_norm_eps", 1e-12),
        first_position=config.get("pad_token_id", 1) + 1 if family in _LIKE_ROBERTA else 0,
    )


def read_shape(folder: Path, name: str) -> Shape:
    try:
        return _shape_of(json.loads((folder / "config.json").read_bytes()), name)
    except (OSError, json.JSONDecodeError, UnicodeError, KeyError, AttributeError) as error:
        raise InputError(f"the encoder {name} has no usable config.json: {first_line(error)}") from error


class Checkpoint:
    """The tensors of a model of BERT's family, under BERT's names. `digest` covers all that has been read."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.digest = hashlib.sha256()
        self.shape = read_shape(folder, name)
        try:
            self._places = self._find_tensors(folder)
            self.tokenizer = _read_tokenizer(folder)
        except InputError:
            raise
        except Exception as error:  # The tokenizers library raises nothing more specific.
            raise InputError(f"the encoder {name} cannot be read: {first_line(error)}") from error
        self.digest.update(json.dumps([self.shape[1:], sorted(self.tokenizer.get_vocab().items())]).encode())

    def _find_tensors(self, folder: Path) -> dict[str, tuple[Any, str]]:
        files = [safe_open(path, "np") for path in sorted(folder.glob("model*.safetensors"))]
        places = {key: file for file in files for key in file.keys()}  # noqa: SIM118
        if not (words := [key for key in places if key.endswith(_WORDS)]):
            raise InputError(
                f"the encoder {self.name} has no model.safetensors, whose weights cannot run code: "
                "write one with save_pretrained of the library transformers, and give --encoder FOLDER"
            )
        others = re.compile("|".join(map(re.escape, _AS_BERT)))
        return {
            others.sub(lambda found: _AS_BERT[found[0]], key.removeprefix(words[0].removesuffix(_WORDS))): (
                file,
                key,
            )
            for key, file in places.items()
        }

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def tensor(self, name: str, dtype: type = np.float32) -> Array:
        """Read a few rows at a time, since a multilingual vocabulary takes most of a gigabyte."""
        try:
            file, key = self._places[name]
            stored = file.get_slice(key)
            tensor: Array = np.empty(stored.get_shape(), dtype)
            for first in range(0, len(tensor), _ROWS_AT_ONCE):
                rows = slice(first, min(first + _ROWS_AT_ONCE, len(tensor)))
                tensor[rows] = stored[rows]
        except (KeyError, SafetensorError) as error:
            raise InputError(f"the encoder {self.name} is damaged, or lacks {name}") from error
        self.digest.update(tensor.data)
        return tensor

    def words(self) -> Array:
        """(vocabulary, width). Half precision is far finer than the arithmetic that follows."""
        return self.tensor(_WORDS, np.float16)

    def positions(self) -> Array:
        """(positions, width): what is added to the word at each position."""
        positions = self.tensor("embeddings.position_embeddings.weight")[self.shape.first_position :]
        segments = "embeddings.token_type_embeddings.weight"
        return positions + self.tensor(segments)[0] if segments in self else positions


def _read_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    elif (folder / "merges.txt").exists():
        pieces = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
        last, first = ((mark, pieces.token_to_id(mark)) for mark in ("</s>", "<s>"))
        tokenizer = Tokenizer.from_str(pieces.to_str())
        tokenizer.post_processor = processors.RobertaProcessing(last, first)
    else:
        settings = folder / "tokenizer_config.json"
        lowercase = (
            json.loads(settings.read_bytes()).get("do_lower_case", True) if settings.exists() else True
        )
        tokenizer = Tokenizer.from_str(
            BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase).to_str()
        )
    return tokenizer
