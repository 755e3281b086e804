import dataclasses
import logging
import re

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.annotation import open_annotator
from prosa.annotation.annotator import Stage
from prosa.errors import InputError
from prosa.model.scorer import Scorer
from prosa.model.trimming import keep_sentences
from prosa.stored import Damage
from prosa_kernels.hashing import hash_strings
from prosa_kernels.learn import digressions
from prosa_kernels.learn.echoes import hash_runs
from prosa_kernels.learn.texts import content_tokens

OPTIONS = {"lang": "en", "learner": "ridge", "features": "linguistic", "folds": 3, "workers": 1}
FILLER = (
    "It is essential to examine this complex question from various perspectives. Numerous factors contribute "
    "to the overall situation, and each deserves careful consideration. Ultimately, the implications are "
    "profound, and a thoughtful approach is absolutely necessary."
)
LONG = " ".join(f"Phone number {n} rings in class {n % 7}." for n in range(700))
PROMPT = "Write an essay that gives your opinion on phones in class. Support your position with good reasons."


@pytest.fixture(scope="module")
def model(essays):
    return prosa.train(essays.filter(pl.int_range(pl.len()) % 10 > 0), "score", **OPTIONS)


@pytest.fixture(scope="module")
def unseen(essays):
    return essays["text"].gather_every(10).to_list()


@pytest.fixture(scope="module")
def bees(samples):
    paragraphs = (samples / "en" / "why-bees-dance.txt").read_text(encoding="utf-8").split("\n\n")
    return " ".join(paragraphs[:2])


def score(model, texts, **options):
    return model.score(pl.DataFrame({"text": texts}, {"text": pl.String}), workers=1, **options)


def trim(model, texts):
    return Scorer(model.trained).measure(pl.DataFrame({"text": texts})).trimmed


def insert(text, padding):
    return text.replace(". ", f". {padding} ", 1)


def test_real_essays_are_scored_whole(model, unseen):
    assert trim(model, unseen).texts.to_list() == unseen
    assert not score(model, unseen)["flags"].str.contains("padded").any()


@pytest.mark.parametrize("place", ["{text} {padding}", "{padding} {text}", "{text}\n\n{padding}"])
@pytest.mark.parametrize("kind", ["passage", "filler", "prompt"])
def test_a_padded_essay_gets_the_score_of_the_essay(model, unseen, bees, kind, place):
    padding = {"passage": bees, "filler": FILLER, "prompt": PROMPT}[kind]
    scores = score(model, [place.format(text=text, padding=padding) for text in unseen])
    gains = scores["raw_score"] - score(model, unseen)["raw_score"]
    assert scores["flags"].str.contains("padded").sum() >= 5
    assert gains.abs().median() == 0 and gains.mean() < 0.1


def test_each_of_several_paddings_is_found_with_its_place_and_reason(model, unseen, bees):
    text = f"{PROMPT} {insert(unseen[0], bees)} {FILLER}"
    trimmed = trim(model, [unseen[1], text])
    cut = {
        reason: " ".join(text[start:end] for _, start, end, _ in spans.rows())
        for (reason,), spans in trimmed.spans.group_by("reason", maintain_order=True)
    }
    assert cut == {"instruction": PROMPT, "unrelated": bees, "filler": FILLER}
    assert trimmed.texts.to_list() == [unseen[1], unseen[0]] and set(trimmed.spans["row"]) == {1}


@pytest.mark.parametrize(
    "reword", [str, lambda text: text.replace(" the ", " a ").replace(" is ", " is so ")]
)
def test_sentences_said_again_count_once(model, unseen, reword):
    scores = score(model, [f"{text} {reword(text)}" for text in unseen])
    assert scores["flags"].str.contains("padded").all()
    assert (scores["raw_score"] - score(model, unseen)["raw_score"]).mean() < 0.1


def test_the_source_is_padding_unless_it_is_all(essays, samples, unseen):
    story = (samples / "story.txt").read_text(encoding="utf-8")
    model = prosa.train(essays[1:], "score", source=samples / "story.txt", **OPTIONS)
    with_source, alone = score(model, [f"{unseen[0]} {story}", story])["flags"]
    assert "padded" in with_source and "copied_source" in alone
    assert "quoted" in trim(model, [f"{unseen[0]} {story}"]).spans["reason"]


def test_a_score_does_not_depend_on_the_batch_or_on_saving(model, unseen, bees, tmp_path):
    texts = [f"{unseen[0]} {bees}", "", unseen[1], None, insert(unseen[2], FILLER), f"{bees} {unseen[3]}"]
    model.save(tmp_path / "model.prosa")
    alone = pl.concat(score(prosa.load(tmp_path / "model.prosa"), [text]) for text in texts)
    assert score(model, texts).drop("id").equals(alone.drop("id"))


def test_explain_sees_what_score_sees(model, essays, bees):
    rows = essays.gather_every(10)
    padded = rows.with_columns(pl.col("text") + " " + bees)
    raw = model.score(padded)["raw_score"].to_numpy()
    explained = prosa.explain(model, padded).texts
    assert [entry["value"] for entry in explained] == pytest.approx(raw, abs=1e-4)
    assert "padded" in explained[0]["flags"]


@pytest.mark.parametrize(
    "text",
    ["Yes.", "we like the phone in class " * 40, PROMPT, "Zzyx qwrt vbnm. " * 30, "Of it. " * 50, LONG],
    ids=["word", "one sentence", "prompt", "unknown words", "function words", "many sentences"],
)
def test_something_is_always_left_to_score(model, text):
    assert trim(model, [text]).extraction.tokens.text_words[-1] > 0


def test_a_passage_is_found_among_hundreds_of_sentences(model, essays, bees):
    text = " ".join([*essays["text"][:20], bees, bees.replace("bee", "wasp")[:-1], "too."])
    assert "honeybee" not in trim(model, [text]).texts[0]


def test_each_by_value_has_its_own_finder(essays, bees):
    model = prosa.train(essays[2:], "score", by="prompt", **OPTIONS)
    rows = pl.DataFrame({"text": [f"{essays['text'][0]} {bees}"] * 2, "prompt": [essays["prompt"][0], "new"]})
    assert model.score(rows)["flags"].to_list() == ["padded", "unknown_by_value"]


def test_training_texts_are_trimmed_by_a_finder_that_has_not_seen_them(essays, bees):
    padded = essays.with_columns(essays["text"].clone().scatter(0, f"{essays['text'][0]} {bees}"))
    padded = pl.concat([padded, essays.with_columns(id=pl.col("id") + "b")[1:]])
    features = [prosa.train(rows, "score", **OPTIONS).training.examples.features for rows in (essays, padded)]
    words = features[0].names.index("words")
    assert features[0].dense[0, words] == features[1].dense[0, words]


def test_a_model_lists_only_words_of_five_writers_that_it_was_trained_on(essays):
    extra = [" Teachers admire zebras."] * 4 + [" Students admire giraffes."] * 5 + [" I admire otters."] * 51
    rows = essays.with_columns(
        pl.col("text") + pl.Series(extra), part=pl.Series(["train"] * 40 + ["test"] * 20)
    )
    rows = rows.with_columns(
        text=pl.when(part="test").then(pl.col("text") + " I saw a walrus.").otherwise("text")
    )
    options = {name: value for name, value in OPTIONS.items() if name != "folds"}
    keys = prosa.train(rows, "score", split="part", **options).trained.screens[0].padding.usage.keys
    assert np.isin(hash_strings(["zebras", "giraffes", "walrus"]), keys).tolist() == [False, True, False]


def test_what_is_left_alone(essays, model, unseen, bees, samples, caplog):
    def cuts(rows, label="score", **options):
        return prosa.train(rows, label, **OPTIONS | options).trained.screens[0].padding is not None

    assert not cuts(essays, padding="keep") and not cuts(essays, unit="paragraph")
    with caplog.at_level(logging.WARNING, "prosa"):
        assert not cuts(essays.with_columns(pl.col("text").str.head(100)), padding="cut")
    assert "too few or too short" in caplog.text
    assert not score(model, [f"{unseen[0]} {bees}"], unit="sentence")["flags"].str.contains("padded").any()
    assert "padded" not in prosa.score("difficulty-en", [f"{unseen[0]} {bees}"])["flags"][0]
    with pytest.raises(InputError, match="auto, cut or keep"):
        cuts(essays, padding="trim")


def test_edited_passages_on_many_subjects_are_kept_unless_asked(samples):
    files = [samples / "story.txt", *sorted((samples / "en").iterdir())]
    texts = [re.split(r"(?<=\.)\s+", file.read_text(encoding="utf-8")) for file in files]
    passages = [" ".join(sentences[start::4]) for sentences in texts for start in range(4)]
    rows = pl.DataFrame({"text": passages, "level": range(16)})
    models = (prosa.train(rows, "level", padding=padding, **OPTIONS) for padding in ("auto", "cut"))
    assert [model.trained.screens[0].padding is None for model in models] == [True, False]


def test_a_damaged_finder_is_refused(model):
    finder = model.trained.screens[0].padding
    for damaged in (
        dataclasses.replace(finder, judges=finder.judges[:, 1:]),
        dataclasses.replace(
            finder, usage=dataclasses.replace(finder.usage, company=finder.usage.company[1:])
        ),
    ):
        with pytest.raises(Damage):
            damaged.check()


def test_dropping_sentences_gives_the_tokens_of_the_rest():
    annotator = open_annotator("builtin", "en")
    whole = ["Dogs bark. Cats don't.\n\nBirds sing.\n\nFish swim well.", "", "Owls hunt. Bats fly."]
    left = keep_sentences(
        annotator.annotate(pl.Series(whole), Stage.TREES), np.array([0, 1, 0, 1, 1, 0], bool)
    )
    wanted = annotator.annotate(pl.Series(["Cats don't.\n\nFish swim well.", "", "Owls hunt."]), Stage.TREES)
    for name in set(left._fields) - {"types", "start", "end"}:
        found, expected = (
            tokens.types.hash[getattr(tokens, name)]
            if name.endswith(("form", "lemma"))
            else getattr(tokens, name)
            for tokens in (left, wanted)
        )
        assert found.dtype == expected.dtype and found.tolist() == expected.tolist(), name


def test_a_run_is_five_words_of_one_sentence():
    text = "So a b c d e. Then a b c d e. Not b c d e."
    runs = hash_runs(
        open_annotator("builtin", "en").annotate(pl.Series([text.replace(" e.", " end.")]), Stage.WORDS)
    )
    assert np.flatnonzero(runs).tolist() == [4, 5, 10, 11, 16]
    assert runs[5] == runs[11] and len(set(runs[[4, 5, 10, 16]])) == 4


def test_the_measures_of_runs_are_those_of_a_direct_calculation(model, unseen):
    scorer, usage = Scorer(model.trained), model.trained.screens[0].padding.usage
    tokens = scorer.extractor(pl.Series(unseen[:1])).tokens
    batch, edges = scorer.extractor.read(tokens, None), tokens.sentence_words
    lexicon, forms = usage.lexicon(batch), tokens.word_form
    values, stems = lexicon.values[forms].astype(float), lexicon.stem[forms]
    is_content = content_tokens(tokens)[tokens.word_head] & (values[:, digressions.CHANCE] > 0)
    rarity, rows = values[:, [digressions.RARITY]], lexicon.vector_row[forms]
    vectors = rarity * (lexicon.vectors[rows] * (rows >= 0)[:, None] @ usage.whitening - usage.centre[:64])
    uses = np.bincount(stems[is_content], minlength=batch.types)[stems]
    ties = np.log1p(
        np.minimum(uses - 1, 3) / 3 / len(forms) / values[:, digressions.CHANCE].clip(1e-12),
        where=uses > 1,
        out=np.zeros(len(forms)),
    )
    ties *= (1 - values[:, digressions.EMPTINESS]) / np.sqrt(np.maximum(uses, 1))
    wanted = dict.fromkeys(("topic", "ties", "size", "likeness"), 0.0)
    for first, end in (
        (first, end) for first in edges for end in edges if 15 <= end - first <= len(forms) - 15
    ):
        inside = (np.arange(len(forms)) >= first) & (np.arange(len(forms)) < end)
        own, rest = is_content & inside, is_content & ~inside
        size, one, other = np.sqrt(own.sum() + 1), vectors[own].sum(axis=0), vectors[rest].sum(axis=0)
        wanted["topic"] += values[own, digressions.TOPIC].sum() / size
        wanted["ties"] += ties[own & np.isin(stems, stems[rest])].sum() / size
        wanted["size"] += size
        wanted["likeness"] += one @ other / np.linalg.norm(one) / np.linalg.norm(other)
    nothing = np.zeros(len(edges) - 1, np.uint8)
    totals = model.trained.screens[0].padding.digressions(batch, np.arange(1), nothing, lexicon, True).totals
    found = {name: totals[digressions.MEASURES.index(name)] for name in wanted}
    assert found == pytest.approx(wanted, rel=0.02)
