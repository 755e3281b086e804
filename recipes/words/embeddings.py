"""Embeddings of single words in a space that English and Portuguese share, cached on disk."""

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from prosa_kernels.jit import Array
from recipes.words.sources import Sources

_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH = 256


def embed(words: list[str], sources: Sources) -> Array:
    file = sources.cache / f"{_MODEL.rpartition('/')[2]}.npz"
    known: dict[str, Array] = {}
    if file.exists():
        with np.load(file) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if missing := sorted(set(words) - known.keys()):
        known |= _encode(missing)
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, words=list(known), vectors=list(known.values()))
    return np.array([known[word] for word in words], np.float32)


@torch.inference_mode()
def _encode(words: list[str]) -> dict[str, Array]:
    """The mean of the last layer. Words of equally many pieces go together, so nothing is padded."""
    pieces = AutoTokenizer.from_pretrained(_MODEL)(words)["input_ids"]
    encoder = AutoModel.from_pretrained(_MODEL, dtype=torch.bfloat16).eval()
    vectors: dict[str, Array] = {}
    for length in sorted(set(map(len, pieces))):
        group = [at for at, ids in enumerate(pieces) if len(ids) == length]
        for start in range(0, len(group), _BATCH):
            batch = group[start : start + _BATCH]
            states = encoder(torch.tensor([pieces[at] for at in batch])).last_hidden_state
            vectors |= zip((words[at] for at in batch), states.float().mean(1).half().numpy(), strict=True)
    return vectors
