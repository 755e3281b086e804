"""How a dataset knows the model, source and lexicons that it was made with, from one release to the next.

Each has a list of digests, and is the same as before if one of them is.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prosa.corpus import InputFile
from prosa.corpus.discovery import find_file
from prosa.corpus.documents import DOCUMENT_READERS, MAX_DOCUMENT_BYTES
from prosa.corpus.documents.plain import plain_text
from prosa.corpus.storage import is_remote
from prosa.errors import InputError
from prosa.extraction import ExtractionSpec
from prosa.options import Location
from prosa.run.store.recognition import written_at
from prosa.run.store.settings import ORIGINS, SOURCE_WRITTEN

if TYPE_CHECKING:
    from prosa.api.model import Model

#: Datasets of format 1 know a ready-made model only by the digest that it had then, and not by its name.
_READY_MADE_IN_FORMAT_1 = {
    "difficulty-en": "845199ca5a671f202099be97ba358875788c0181d91316946bade672240843f1",
    "difficulty-pt": "e7cc2cba7434c975e0af392d27d771a032c02fdc2f380169fef43dca89c852e5",
    "essay-pt": "8b6df2ab45e48eef3580fc89336bbef7ae5930068f386ddb26fe48d2522ee7f5",
    "summary-en": "b80ac01a488bc06d4b6883733537a1248df03e748f77522a95c3d5f226cc5dd6",
}


def pin_extraction(
    options: ExtractionSpec, source: Location | None, source_column: str | None, lexicons: Sequence[Location]
) -> dict[str, Any]:
    stored = options.to_dict()["lexicons"]
    files = [[file.name, file.digest()] if (file := _file(each)) else None for each in lexicons]
    return {
        "lang": options.lang,
        "unit": options.unit,
        "chosen indices": options.indices,
        "profile": options.profile,
        "source": list(map(_digest, _forms(options.source, source))) if options.source else None,
        SOURCE_WRITTEN: _written(source),
        "lexicons": [_digest(stored), *[_digest(files)] * all(files)] if stored else None,
        "source_column": source_column,
        "spoken": options.spoken,
    }


def pin_scoring(
    model: "Model",
    options: ExtractionSpec,
    per_text: bool,
    source: Location | None,
    source_column: str | None,
) -> dict[str, Any]:
    """A ready-made model is the same under the same name, though a release may train it again."""
    names = [model.digest]
    if model.ready_made:
        names += [model.ready_made, _READY_MADE_IN_FORMAT_1.get(model.ready_made, model.ready_made)]
    if source is None and source_column is None:
        source_column = model.trained.columns.source
    digests = {
        _digest([name, [options.unit, per_text, options.annotator, form, source_column]]): name
        for name in names
        for form in _forms(options.source, source)
    }
    path = model.path and (model.path if is_remote(model.path) else os.path.abspath(model.path))
    called = model.ready_made or (path and os.path.basename(path))
    return {
        "lang": options.lang,
        "model": list(digests),
        ORIGINS: ({"name": called, "digest": model.digest, "path": path}, digests),
        "model version": model.digest,
        SOURCE_WRITTEN: _written(source),
    }


def _forms(text: str | None, source: Location | None) -> list[str | None]:
    """A source as it is read now, by its bytes, and without repairs, which is all that format 1 has."""
    forms = [text]
    if source is not None and (file := _file(source)):
        forms.append(file.digest())
        with contextlib.suppress(InputError):
            forms.append(plain_text(file.read(MAX_DOCUMENT_BYTES, "split it"), file.name))
    return list(dict.fromkeys(forms))


def _written(source: Location | None) -> int | None:
    file = None if source is None else _file(source)
    if file is None or file.suffix == ".txt" or file.suffix not in DOCUMENT_READERS:
        return None
    return written_at(file) or file.modified


def _file(location: Location) -> InputFile | None:
    """None for a pipe, which cannot be read twice."""
    path = os.path.expanduser(location)
    return find_file(path) if is_remote(path) or os.path.isfile(path) else None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
