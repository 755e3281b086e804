"""The model file: a zip of one JSON document and the arrays that it names.

Reading checks each value against the type hint of its field. Nothing in a file is ever run.
"""

import hashlib
import io
import json
import math
import tokenize
import types
import typing
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Annotated, Any, TypeVar

import numpy as np

from prosa.errors import InputError
from prosa.features import Design, Extra
from prosa.features.design import Vocabulary
from prosa.labels.reading import LabelSpec
from prosa.labels.scale import Scale
from prosa.model import calibration, predictors
from prosa.model.drift.baseline import Baseline, Usual
from prosa.model.padding import Finder
from prosa.model.profile import Drivers, Profile
from prosa.model.screen import Centre, Screen, Topic
from prosa.model.sketches import Sketches
from prosa.model.theme import Theme
from prosa.model.trained import Columns, Head, HeldOut, Section, TrainedModel
from prosa.model.usage import Usage, Vagueness
from prosa.stored import Stored, field_types, require
from prosa_kernels.jit import Array

FORMAT = 1
MAX_BYTES = 1 << 30  # Unpacked.
MAX_JSON_BYTES = 64 << 20
_DOCUMENT = "model.json"

#: Every form that a file may hold, under its name in the format. The classes may be renamed, but not these.
FORMS: dict[str, type[Stored]] = {
    "TrainedModel": TrainedModel,
    "Columns": Columns,
    "Extra": Extra,
    "Section": Section,
    "Head": Head,
    "LabelOptions": LabelSpec,
    "Scale": Scale,
    "Design": Design,
    "Vocabulary": Vocabulary,
    "Profile": Profile,
    "Drivers": Drivers,
    "Spread": calibration.Spread,
    "Tempering": calibration.Tempering,
    "Factor": calibration.Factor,
    "Curve": calibration.Curve,
    "HeldOut": HeldOut,
    "Baseline": Baseline,
    "Usual": Usual,
    "Screen": Screen,
    "Centre": Centre,
    "Topic": Topic,
    "Theme": Theme,
    "PaddingFinder": Finder,
    "WordUsage": Usage,
    "Vagueness": Vagueness,
    "Marks": Sketches,
    "Linear": predictors.Linear,
    "Constant": predictors.Constant,
    "Trees": predictors.Trees,
    "Similarities": predictors.Similarities,
    "Squared": predictors.Squared,
    "Narrowed": predictors.Narrowed,
    "Function": predictors.Function,
    "Chain": predictors.Chain,
    "Beside": predictors.Beside,
    "Sum": predictors.Sum,
}
#: The format's key for each field that has another name in the code.
_KEYS: dict[tuple[type[Stored], str], str] = {
    (TrainedModel, "sketches"): "marks",
    (Sketches, "hashes"): "marks",
}
_FORM_NAMES = {kind: name for name, kind in FORMS.items()}

Root = TypeVar("Root", bound=Stored)


def _keys(kind: type[Stored]) -> dict[str, str]:
    """From each field to its key in the file."""
    return {field: _KEYS.get((kind, field), field) for field in field_types(kind)}


def _encode(value: Any, members: dict[str, bytes]) -> Any:
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        # Named by content, so that what several labels share is stored once.
        name = f"arrays/{hashlib.sha256(buffer.getvalue()).hexdigest()[:20]}.npy"
        members[name] = buffer.getvalue()
        return name
    if isinstance(value, Stored):
        fields = {key: _encode(getattr(value, field), members) for field, key in _keys(type(value)).items()}
        return {"is": _FORM_NAMES[type(value)], **fields}
    if isinstance(value, dict):
        return {key: _encode(item, members) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encode(item, members) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _members(root: Stored) -> dict[str, bytes]:
    arrays: dict[str, bytes] = {}
    document = {"prosa_model": FORMAT, "model": _encode(root, arrays)}
    return {_DOCUMENT: json.dumps(document, allow_nan=False).encode(), **arrays}


def digest(root: Stored) -> str:
    return hashlib.sha256(_members(root)[_DOCUMENT]).hexdigest()


def stored_digest(file: IO[bytes]) -> str:
    """The `digest` of a model as its file has it, whatever fields later releases add."""
    with zipfile.ZipFile(file) as archive:
        return hashlib.sha256(archive.read(_DOCUMENT)).hexdigest()


def write(root: Stored, file: IO[bytes]) -> None:
    members = _members(root)
    if sum(map(len, members.values())) > MAX_BYTES or len(members[_DOCUMENT]) > MAX_JSON_BYTES:
        raise InputError("the model is too large for one file: train fewer labels or --by values at a time")
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date: the same model is the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[str, Array] = {}

    def member(self, name: str, limit: int) -> bytes:
        info = self._archive.getinfo(name)
        require(info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "unknown compression")
        require(info.file_size <= limit, f"{name} unpacks to more than {limit >> 20} MB")
        with self._archive.open(info) as file:
            return file.read(info.file_size + 1)

    def _array(self, name: str, dtype: Any, dimensions: int | None) -> Array:
        if name not in self._arrays:
            content = self.member(name, MAX_BYTES)
            file = io.BytesIO(content)
            require(np.lib.format.read_magic(file) == (1, 0), "an array has an unknown header")
            shape, transposed, stored = np.lib.format.read_array_header_1_0(file)
            require(stored.kind in "biuf" and stored.isnative, "an array does not hold numbers")
            flat = np.frombuffer(content, stored, offset=file.tell())
            self._arrays[name] = flat.reshape(shape, order="F" if transposed else "C")
        array = self._arrays[name]
        if dtype is not None:
            require(array.dtype == dtype and array.ndim == dimensions, "an array has the wrong type")
            require(array.flags.c_contiguous and np.isfinite(array).all(), "an array has wrong values")
        return array

    def decode(self, value: Any, hint: Any) -> Any:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if hint is Any:
            return value
        if origin is Annotated:
            return self._array(self.decode(value, str), *arguments[1:])
        if origin is types.UnionType:
            return None if value is None else self.decode(value, arguments[0])
        if origin is list:
            return [self.decode(item, arguments[0]) for item in self.decode(value, list)]
        if origin is dict:
            return {key: self.decode(item, arguments[1]) for key, item in self.decode(value, dict).items()}
        if issubclass(hint, Stored):
            kind = FORMS[self.decode(value, dict)["is"]]
            require(issubclass(kind, hint), f"{value['is']} is out of place")
            hints, found = field_types(kind), [pair for pair in _keys(kind).items() if pair[1] in value]
            return kind(**{field: self.decode(value[key], hints[field]) for field, key in found})
        if hint is float and type(value) in (int, float):
            require(math.isfinite(value), "a number is not finite")
            return float(value)
        require(type(value) is hint, f"expected {hint.__name__}, found {type(value).__name__}")
        return value


def read(file: IO[bytes], name: str, kind: type[Root], check: Callable[[Root], None]) -> Root:
    """The `kind` in `file`, which has passed `check`. Any damage becomes one InputError about `name`."""
    try:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(info.file_size for info in archive.infolist())
            require(unpacked <= MAX_BYTES, f"it unpacks to more than {MAX_BYTES >> 20} MB")
            reader = _Reader(archive)
            document = json.loads(reader.member(_DOCUMENT, MAX_JSON_BYTES))
            if (version := reader.decode(document["prosa_model"], int)) <= FORMAT:
                root = reader.decode(document["model"], kind)
                check(root)
                return root
    except _READING_ERRORS as error:
        cause = f"{error} is missing" if type(error) is KeyError and " " not in str(error) else str(error)
        cause = "".join(letter if letter.isprintable() else " " for letter in cause[:150])
        raise InputError(
            f"{name} is not a Prosa model, or is damaged ({cause}): copy it or train it again"
        ) from None
    raise InputError(
        f"{name} has model format {version}, and this release reads up to {FORMAT}: upgrade Prosa"
    )


# What zipfile, zlib, json, NumPy and constructors raise on arbitrary bytes.
_READING_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, OSError, RuntimeError, SyntaxError),
    *(ValueError, TypeError, LookupError, ArithmeticError, AttributeError),
)


def read_model(file: IO[bytes], name: str) -> TrainedModel:
    return read(file, name, TrainedModel, TrainedModel.check)
