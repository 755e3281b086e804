import io
import json
import zipfile

import numpy as np
import pytest

import prosa
from prosa.model import file as model_file
from prosa.model.file import read_model
from prosa.model.scorer import Scorer
from prosa.model.trained import Head
from prosa.stored import Stored


@pytest.fixture(scope="module")
def content(levels, quick):
    file = io.BytesIO()
    model_file.write(
        prosa.train(levels, "grade", **quick | {"learner": "tree", "select": "prune"}).trained, file
    )
    return file.getvalue()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        for name, member in members.items():
            file.writestr(name, member)
    return buffer.getvalue()


def as_npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def refusal(content):
    with pytest.raises(prosa.InputError, match=r"^m\.prosa ") as caught:
        read_model(io.BytesIO(content), "m.prosa")
    assert "\n" not in str(caught.value)
    return str(caught.value)


def refused_or_harmless(content, texts):
    try:
        return len(Scorer(read_model(io.BytesIO(content), "m.prosa"), quiet=True)(texts).frame) == len(texts)
    except prosa.InputError as error:
        return "\n" not in str(error)


def test_training_again_gives_the_same_bytes(content, levels, quick, tmp_path):
    prosa.train(levels, "grade", output=tmp_path / "m", **quick | {"learner": "tree", "select": "prune"})
    assert (tmp_path / "m").read_bytes() == content
    assert all(name.endswith((".json", ".npy")) for name in members_of(content))


def test_files_do_not_depend_on_the_names_of_classes(content):
    def forms(base):
        return {form for kind in base.__subclasses__() for form in forms(kind) or {kind}}

    assert forms(Stored) == set(model_file.FORMS.values())
    Head.__name__ = "Renamed"
    try:
        model_file.write(read_model(io.BytesIO(content), "m.prosa"), file := io.BytesIO())
    finally:
        Head.__name__ = "Head"
    assert file.getvalue() == content


def test_a_form_in_another_forms_place_is_refused(content):
    members = members_of(content)
    document = members["model.json"].replace(b'"is": "Scale"', b'"is": "Columns"')
    assert "Columns is out of place" in refusal(zipped(members | {"model.json": document}))


def test_other_files_are_refused(content):
    for other in (
        b"",
        b"id,text\n",
        content[: len(content) // 2],
        zipped({"a.txt": "x"}),
        zipped({"model.json": "[" * 9999}),
    ):
        assert "is not a Prosa model, or is damaged" in refusal(other)
    assert "upgrade Prosa" in refusal(zipped({"model.json": '{"prosa_model": 99}'}))
    with pytest.raises(prosa.InputError, match="cannot open the model nowhere"):
        prosa.load("nowhere")


def test_the_size_limit(content, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    assert "unpacks to more than" in refusal(content)


def test_pickles_and_looping_trees_are_refused(content):
    members = members_of(content)
    name = json.loads(members["model.json"])["model"]["heads"][0]["predictor"]["inner"]["first"]["links"]
    assert "does not hold numbers" in refusal(zipped(members | {name: as_npy(np.array([{}]))}))
    links = np.load(io.BytesIO(members[name]))
    assert "a tree has a loop" in refusal(zipped(members | {name: as_npy(links * 0)}))
    assert "a link leaves its tree" in refusal(zipped(members | {name: as_npy(links + 999)}))


def test_flipped_bytes(content, levels):
    for position in np.random.default_rng(0).integers(len(content), size=150):
        damaged = bytearray(content)
        damaged[position] ^= 0x55
        assert refused_or_harmless(bytes(damaged), levels[:2])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_each_array_changed(content, levels):
    members = members_of(content)
    for name in members.keys() - {"model.json"}:
        array = np.load(io.BytesIO(members[name]))
        for other in (array[1:], array[None], array * 0, -array, array * 100, array.astype(np.int8)):
            assert refused_or_harmless(zipped(members | {name: as_npy(other)}), levels[:2])


def test_each_field_changed(content, levels):
    members = members_of(content)
    document = json.loads(members["model.json"])
    document["model"]["estimates"] = []

    def fields(value):
        for key in value if isinstance(value, dict) else range(min(len(value), 1)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from fields(value[key])

    for holder, key in list(fields(document)):
        original = holder[key]
        for holder[key] in (None, -1, "x", [], [[]], {}, 1e300):
            assert refused_or_harmless(zipped(members | {"model.json": json.dumps(document)}), levels[:2]), (
                key
            )
        holder[key] = original
