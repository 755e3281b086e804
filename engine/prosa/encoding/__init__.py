"""Frozen pretrained encoders, which turn a text into one vector.

`checkpoint` finds and reads a model's files, `graph` turns its weights into a program for ONNX Runtime, and
`encoder` runs that over texts. Their libraries are the extra `encoder`, and are loaded only from here.
"""

import importlib.util
import os

from prosa.errors import InputError

# ONNX Runtime's builds report to Microsoft unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
if _missing := [name for name in _LIBRARIES if importlib.util.find_spec(name) is None]:
    raise InputError(f"an encoder needs {_missing[0]}: run `pip install '.[encoder]'` in Prosa's folder")

from prosa.encoding.encoder import Encoder, EncoderSpec, choose_encoder, open_encoder  # noqa: E402

__all__ = ["Encoder", "EncoderSpec", "choose_encoder", "open_encoder"]
