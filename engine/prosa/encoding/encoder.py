"""Running an encoder over whole texts, one window at a time."""

import functools
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, models

from prosa.corpus.messages import first_line
from prosa.encoding.checkpoint import Checkpoint, find_folder, read_shape
from prosa.encoding.graph import INPUT, build_graph
from prosa.errors import InputError
from prosa_kernels.jit import Array

#: Tokens. Attention's cost for each token grows with the window.
_WINDOW = 384
#: The share of its layers that is run, for an encoder that no pack names. Higher ones serve its own task.
_USUAL_DEPTH = 0.6
#: Characters that are tokenised at once, which bounds the memory that a book takes.
_PASSAGE = 100_000
#: Tokens. Every token of a text is compared with every one of these.
_LONGEST_SOURCE = 4096
_SOURCES_KEPT = 16
_GPU = "CUDAExecutionProvider"


class EncoderSpec(NamedTuple):
    """What a model file says of its encoder."""

    name: str  # On the hub, or a folder.
    revision: str | None  # The hub's commit.
    layers: int
    #: Integers are three times as fast on a CPU, but a GPU has no such operators. The two give other values.
    in_integers: bool
    digest: str  # Of the vocabulary and of the weights that are used.


class Encoder:
    """Threads can share it. Pickled, it carries its weights, so a worker needs no file and no network."""

    def __init__(
        self, spec: EncoderSpec, tokenizer: Tokenizer, words: Array, positions: Array, graph: bytes
    ) -> None:
        self.spec = spec
        self._tokenizer, self._words, self._positions, self._graph = tokenizer, words, positions, graph
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A pupil's "[SEP]" is text.
        self._marks = tokenizer.encode("").ids
        if len(self._marks) != 2 or tokenizer.get_vocab_size() > len(words):
            raise InputError(
                f"the tokenizer of the encoder {spec.name} is not one of BERT's family, or not its own"
            )
        try:
            self._session = _start_session(graph, on_gpu=_has_gpu() and not spec.in_integers)
            #: Of the layer's output, and of its inner activations.
            self.widths = tuple(result.shape[1] for result in self._run(np.empty(0, np.int64)))
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise InputError(f"the encoder {spec.name} cannot be run: {first_line(error)}") from error
        self._source = functools.lru_cache(_SOURCES_KEPT)(self._read_source)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.spec, self._tokenizer, self._words, self._positions, self._graph)

    def _run(self, window: Array) -> list[Array]:
        """Both results, as (tokens, width). One window a call, as a call's integers share one scale."""
        ids = np.concatenate([self._marks[:1], window, self._marks[1:]])
        embedded = self._words[ids] + self._positions[: len(ids)]
        return [result[0, 1:-1] for result in self._session.run(None, {INPUT: embedded[None]})]

    def _tokens(self, text: str) -> Array:
        parts, start = [np.empty(0, np.int64)], 0
        while start < len(text):
            space = text.rfind(" ", start + 1, start + _PASSAGE) if len(text) - start > _PASSAGE else -1
            end = space if space > 0 else start + _PASSAGE
            # Unlike `encode`, this releases the GIL.
            [encoded] = self._tokenizer.encode_batch_fast([text[start:end]], add_special_tokens=False)
            parts.append(np.array(encoded.ids, np.int64))
            start = end
        return np.concatenate(parts)

    def _shares(self, ids: Array) -> Array:
        """Weights that sum to 1. A vocabulary of merged pairs numbers its tokens from common to rare."""
        weights = (
            np.log(ids + 10.0) ** 3 if isinstance(self._tokenizer.model, models.BPE) else np.ones(len(ids))
        )
        return (weights / weights.sum()).astype(np.float32)

    def _windows(self, ids: Array) -> list[Array]:
        """The positions of each window. They are of equal length, so that none has too little context."""
        most = min(_WINDOW, len(self._positions)) - len(self._marks)
        return np.array_split(np.arange(len(ids)), -(-len(ids) // most)) if len(ids) else []

    def _read_source(self, source: str) -> tuple[Array, Array]:
        """Each token's output at unit length, and its share of the source's weight."""
        ids = self._tokens(source)[:_LONGEST_SOURCE]
        outputs = [self._run(ids[window])[0] for window in self._windows(ids)]
        return _unit(np.concatenate([np.empty((0, self.widths[0]), np.float32), *outputs])), self._shares(ids)

    def encode(self, text: str, source: str | None = None) -> Array:
        """The mean output, then the mean activations with rare tokens weighing more. NaN without a token.

        With a source, two numbers follow, after BERTScore (Zhang et al. 2020): the mean cosine of each token
        with its nearest one in the source, and that of each of the source's tokens with its nearest here.
        """
        ids = self._tokens(text)
        shares, means = self._shares(ids), np.full(sum(self.widths), 0.0 if len(ids) else np.nan)
        theirs, their_shares = self._source(source or "")
        precision, nearest = 0.0, np.full(len(theirs), -1, np.float32)
        for window in self._windows(ids):
            output, inner = self._run(ids[window])
            means += np.concatenate(
                [output.sum(axis=0) / len(ids), np.einsum("t,tw->w", shares[window], inner)]
            )
            if len(theirs):
                cosines = _unit(output).astype(np.float64) @ theirs.T
                precision += shares[window] @ cosines.max(axis=1)
                nearest = np.maximum(nearest, cosines.max(axis=0))
        match = [precision, their_shares @ nearest] if len(ids) and len(theirs) else [np.nan, np.nan]
        return (means if source is None else np.append(means, np.array(match))).astype(np.float32)


def _start_session(graph: bytes, on_gpu: bool) -> Any:
    onnxruntime.disable_telemetry_events()  # In case the user's program loaded it first.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Batches are the parallelism.
    options.log_severity_level = 4  # Its errors are raised too.
    options.enable_mem_pattern = False  # It would keep a plan for every length.
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=[_GPU] * on_gpu + ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is far slower.
    )


def _unit(states: Array) -> Array:
    return states / np.linalg.norm(states, axis=1, keepdims=True)


def _has_gpu() -> bool:
    return _GPU in onnxruntime.get_available_providers() and os.environ.get("CUDA_VISIBLE_DEVICES") != ""


@functools.lru_cache(maxsize=2)
def _read_once(name: str, folder: Path, written: int, layers: int, in_integers: bool) -> Encoder:
    checkpoint = Checkpoint(folder, name)
    parts = checkpoint.words(), checkpoint.positions(), build_graph(checkpoint, layers, in_integers)
    is_local = os.path.isdir(os.path.expanduser(name))
    spec = EncoderSpec(
        str(folder) if is_local else name,
        None if is_local else folder.name,
        layers,
        in_integers,
        checkpoint.digest.hexdigest(),
    )
    return Encoder(spec, checkpoint.tokenizer, *parts)


def _read(name: str, folder: Path, layers: int | None, in_integers: bool) -> Encoder:
    """Read again only if a file has changed."""
    written = max((file.stat().st_mtime_ns for file in folder.iterdir() if file.is_file()), default=0)
    most = read_shape(folder, name).layers
    layers = min(layers or max(1, round(_USUAL_DEPTH * most)), most)
    return _read_once(name, folder, written, layers, in_integers)


def choose_encoder(name: str, layers: int | None = None) -> Encoder:
    """An encoder to train with, by its name on the hub or its folder."""
    return _read(name, find_folder(name), layers, not _has_gpu())


def open_encoder(spec: EncoderSpec, place: str | None = None) -> Encoder:
    """The encoder that a model was trained with. `place` is a folder or a name to take its files from."""
    name = spec.name if place in (None, "auto") else str(place)
    encoder = _read(
        name, find_folder(name, spec.revision if name == spec.name else None), spec.layers, spec.in_integers
    )
    if encoder.spec.digest != spec.digest:
        raise InputError(
            f"{name} has other weights than the model was trained with: give --encoder FOLDER, a copy of "
            f"{spec.name}{f' at revision {spec.revision}' if spec.revision else ''}"
        )
    return encoder
