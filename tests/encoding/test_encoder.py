import pickle
import shutil

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from prosa import InputError
from prosa.encoding import choose_encoder, open_encoder

REAL = "sentence-transformers/all-MiniLM-L6-v2"
TEXT = "Schools should start later, because students need sleep."


def in_floats(name, layers):
    return open_encoder(choose_encoder(str(name), layers).spec._replace(in_integers=False))


def by_hand(weights, ids, first_position):
    """BERT's two layers of four heads, as Devlin et al. (2019) describe them."""

    def dense(states, name):
        return states @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(states, name):
        standard = (states - states.mean(axis=1, keepdims=True)) / states.std(axis=1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": first_position + np.arange(len(ids)), "token_type": 0}
    states = normalised(
        sum(weights[f"embeddings.{name}_embeddings.weight"][at] for name, at in rows.items()), "embeddings"
    )
    for name in ("encoder.layer.0", "encoder.layer.1"):
        query, key, value = (
            np.split(dense(states, f"{name}.attention.self.{part}"), 4, axis=1)
            for part in ("query", "key", "value")
        )
        heads = [softmax(q @ k.T / np.sqrt(8), axis=1) @ v for q, k, v in zip(query, key, value, strict=True)]
        states = normalised(
            states + dense(np.hstack(heads), f"{name}.attention.output.dense"), f"{name}.attention.output"
        )
        inner = dense(states, f"{name}.intermediate.dense")
        inner = inner * (1 + erf(inner / np.sqrt(2))) / 2
        states = normalised(states + dense(inner, f"{name}.output.dense"), f"{name}.output")
    return np.hstack([states, inner])[1:-1].mean(axis=0)


@pytest.mark.parametrize(("family", "prefix", "first_position"), [("bert", "bert.", 0), ("roberta", "", 2)])
def test_it_agrees_with_a_hand_calculation(make_encoder, tmp_path, family, prefix, first_position):
    weights = make_encoder(tmp_path, prefix=prefix, model_type=family)
    expected = by_hand(
        weights, Tokenizer.from_file(str(tmp_path / "tokenizer.json")).encode(TEXT).ids, first_position
    )
    assert in_floats(tmp_path, 2).encode(TEXT) == pytest.approx(expected, abs=2e-3)
    assert np.corrcoef(choose_encoder(str(tmp_path), 2).encode(TEXT), expected)[0, 1] > 0.995


def test_a_long_text_is_read_to_its_end(tiny):
    encoder = choose_encoder(str(tiny))
    first, last = ("students " * 32).strip(), ("sleep " * 32).strip()
    whole = encoder.encode(" ".join([first] * 999 + [last]))
    assert whole == pytest.approx(0.999 * encoder.encode(first) + 0.001 * encoder.encode(last), abs=1e-5)
    assert not np.array_equal(whole, encoder.encode(first))


def test_the_tokenizers_own_marks_are_text_and_nothing_is_null(tiny):
    encoder = choose_encoder(str(tiny))
    assert np.array_equal(encoder.encode("[SEP]"), encoder.encode("[ sep ]"))
    assert np.isnan(encoder.encode(" ")).all()


def test_it_travels_with_its_weights(make_encoder, tmp_path):
    make_encoder(tmp_path / "here")
    encoder = choose_encoder(str(tmp_path / "here"))
    sent = pickle.dumps(encoder)
    shutil.rmtree(tmp_path / "here")
    assert np.array_equal(pickle.loads(sent).encode(f"{TEXT} [SEP]"), encoder.encode(f"{TEXT} [SEP]"))


def test_the_same_weights_are_accepted_from_anywhere_and_others_are_not(make_encoder, tiny, tmp_path):
    spec = choose_encoder(str(tiny)).spec
    make_encoder(tmp_path, prefix="")
    assert open_encoder(spec, str(tmp_path)).spec.digest == spec.digest
    make_encoder(tmp_path, seed=1)
    with pytest.raises(InputError, match="has other weights"):
        open_encoder(spec, str(tmp_path))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"),
            "save_pretrained",
        ),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "cannot be read"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "gpt2"}'), "of the kind 'gpt2'"),
        (
            lambda folder: (folder / "config.json").write_text('{"n_layers": 9, "n_heads": 4}'),
            "lacks encoder.layer.2",
        ),
        (
            lambda folder: (folder / "config.json").write_text('{"n_layers": 2, "n_heads": 5}'),
            "cannot be run",
        ),
        (lambda folder: (folder / "tokenizer.json").unlink(), "cannot be read"),
        (shutil.rmtree, "no folder on this machine"),
    ],
)
def test_an_unusable_folder_gets_one_line(make_encoder, tmp_path, spoil, cause):
    make_encoder(tmp_path / "model")
    spoil(tmp_path / "model")
    with pytest.raises(InputError, match=cause) as caught:
        choose_encoder(str(tmp_path / "model"))
    assert "\n" not in str(caught.value)


@pytest.mark.skipif(
    not isinstance(try_to_load_from_cache(REAL, "model.safetensors"), str),
    reason=f"`make test` downloads {REAL}",
)
def test_a_real_model_gives_what_transformers_gives():
    text = "Schools should open later, because tired pupils learn less. Não é óbvio?"
    exact = in_floats(REAL, 4).encode(text)
    # The mean of hidden_states[4] without the two marks, from transformers 5.27.
    assert exact[:3] == pytest.approx([0.31998685, 0.35052386, 0.02174139], abs=3e-4)
    assert np.corrcoef(choose_encoder(REAL, 4).encode(text), exact)[0, 1] > 0.98


def test_a_text_is_matched_with_its_source(tiny):
    encoder, first, second = choose_encoder(str(tiny)), "students " * 32, "sleep " * 32
    assert encoder.encode(TEXT, TEXT)[-2:] == pytest.approx([1, 1])
    precision, recall = encoder.encode(first, first + second)[-2:]
    assert precision == pytest.approx(1) and recall < 0.95
    assert encoder.encode(first + second, first)[-2:] == pytest.approx([recall, precision])
    assert np.isnan(encoder.encode(TEXT, "")[-2:]).all()
    assert np.array_equal(encoder.encode(TEXT, first)[:-2], encoder.encode(TEXT))
