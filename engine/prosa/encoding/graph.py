"""An encoder's lower layers as an ONNX graph, from embedded tokens to the states of the last of them."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from prosa.encoding.checkpoint import Checkpoint
from prosa.errors import InputError
from prosa_kernels.jit import Array

INPUT = "embedded"

_RUNTIME = "com.microsoft"  # The domain of ONNX Runtime's own operators.
_ACTIVATIONS = {
    "gelu": ("Gelu", _RUNTIME),
    "gelu_new": ("FastGelu", _RUNTIME),
    "gelu_pytorch_tanh": ("FastGelu", _RUNTIME),
    "relu": ("Relu", ""),
}
#: With weights of eight bits, the sums overflow on processors that have AVX2 but not VNNI.
_LARGEST_WEIGHT = 63


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, checkpoint: Checkpoint, in_integers: bool) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._checkpoint, self._in_integers = checkpoint, in_integers

    def constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        result = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def dense(self, states: str, name: str) -> str:
        weights, bias = (self._checkpoint.tensor(f"{name}.{part}") for part in ("weight", "bias"))
        if not self._in_integers:
            return self.node(
                "Add", self.node("MatMul", states, self.constant(weights.T)), self.constant(bias)
            )
        steps = np.maximum(np.abs(weights).max(axis=1), np.float32(1e-12)) / _LARGEST_WEIGHT
        whole = self.constant(np.round(weights.T / steps).astype(np.int8))
        return self.node(
            "DynamicQuantizeMatMul",
            states,
            whole,
            self.constant(steps),
            "",
            self.constant(bias),
            domain=_RUNTIME,
        )

    def normalised(self, states: str, name: str) -> str:
        scale, bias = (
            self.constant(self._checkpoint.tensor(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")
        )
        return self.node("LayerNormalization", states, scale, bias, epsilon=self._checkpoint.shape.epsilon)

    def added_to(self, states: str, change: str, name: str) -> str:
        return self.normalised(self.node("Add", self.dense(change, f"{name}.dense"), states), name)


def build_graph(checkpoint: Checkpoint, layers: int, in_integers: bool) -> bytes:
    """A graph from INPUT, of shape (1, tokens, width), to two results of layer number `layers`.

    The first is the layer's output, of the same shape. The second is the activations inside its feed-forward
    part, which are four times as wide and keep more of which words were used.
    """
    shape, graph = checkpoint.shape, _Graph(checkpoint, in_integers)
    if shape.activation not in _ACTIVATIONS:
        raise InputError(
            f"the encoder {checkpoint.name} uses '{shape.activation}': choose one with gelu or relu"
        )
    operator, domain = _ACTIVATIONS[shape.activation]
    states = graph.normalised(INPUT, "embeddings")
    if "embeddings_project.weight" in checkpoint:
        states = graph.dense(states, "embeddings_project")
    for layer in range(layers):
        name = f"encoder.layer.{layer}"
        parts = [graph.dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.node("MultiHeadAttention", *parts, num_heads=shape.heads, domain=_RUNTIME)
        states = graph.added_to(states, attended, f"{name}.attention.output")
        inner = graph.node(operator, graph.dense(states, f"{name}.intermediate.dense"), domain=domain)
        states = graph.added_to(states, inner, f"{name}.output")
    first, *results = (
        helper.make_tensor_value_info(each, TensorProto.FLOAT, [1, "tokens", None])
        for each in (INPUT, states, inner)
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [first], results, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())
