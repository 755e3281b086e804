import dataclasses
import logging
import re
from statistics import NormalDist

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.annotation import open_annotator
from prosa.annotation.annotator import Stage
from prosa.errors import InputError
from prosa.model.padding import REASONS
from prosa.model.scorer import Scorer
from prosa.model.trimming import keep_sentences
from prosa.model.usage import read_words
from prosa.stored import Damage
from prosa.training.padding import JUDGES_FILE, _judge_limit
from prosa_kernels.hashing import hash_strings
from prosa_kernels.learn import digressions, pieces
from prosa_kernels.learn.echoes import hash_runs
from prosa_kernels.learn.texts import content_tokens
from prosa_kernels.model import tags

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


def test_real_essays_are_not_flagged_and_most_are_scored_whole(model, unseen):
    spans = trim(model, unseen).spans
    assert len(spans) <= 1 and set(spans["reason"]) <= {"doubtful"}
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
    text = f"{PROMPT} {bees} {unseen[0]} {FILLER}"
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
    # The two finders differ a little, and so may differ over a doubtful sentence.
    assert features[1].dense[0, words] == pytest.approx(features[0].dense[0, words], rel=0.1)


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


def test_a_prompt_is_cut_with_the_sentences_that_set_out_its_question(model, unseen):
    question = "Some teachers want to ban phones. Others say that they help pupils. Should phones be allowed?"
    ending = "I know that some people disagree."
    texts = [f"{unseen[0]} {ending} {question} {PROMPT}", f"{question} {PROMPT} {unseen[0]}"]
    assert trim(model, texts).texts.to_list() == [f"{unseen[0]} {ending}", unseen[0]]
    short = "Some phones ring. Many pupils read. Others talk a lot. Some teachers mind. Others do not care."
    assert trim(model, [f"{short} {short.upper()} {PROMPT}"]).texts[0].startswith("Some phones ring.")


def test_more_of_a_run_is_cut_as_its_evidence_grows(model, unseen, bees):
    scorer, finder = Scorer(model.trained), model.trained.screens[0].padding
    batch = scorer.extractor.read(scorer.extractor(pl.Series([f"{unseen[0]} {bees}"])).tokens, None)
    nothing, rows = np.zeros(len(batch.tokens.sentence_words) - 1, np.uint8), np.arange(1)
    found = finder.digressions(finder.usage.read(batch), rows, nothing)
    words, run = np.diff(batch.tokens.sentence_words), slice(found.firsts[0, 0], found.ends[0, 0])
    for shortfall, share in ((4, 0), (2.2, 1 / 3), (1.1, 2 / 3), (0.01, 1)):
        limits = np.append(finder.limits[:-2], [found.scores[0, 0] + shortfall, 1e6])
        reasons, is_padded = dataclasses.replace(finder, limits=limits, doubt=3.3).find(batch, rows)
        assert not is_padded[0] and {REASONS[reason] for reason in reasons} <= {"", "doubtful"}
        assert abs(words[reasons > 0].sum() - share * words[run].sum()) <= words[run].max() / 2
        assert (np.diff(reasons[run] > 0, prepend=False).sum() <= 1) and not reasons[: run.start].any()


def test_few_real_texts_pass_the_limit_that_a_small_class_sets():
    generator = np.random.default_rng(0)
    limits = [_judge_limit(generator.normal(0, 1.7, 25), 0.005, 2.2) for _ in range(200)]
    assert np.quantile([1 - NormalDist(0, 1.7).cdf(limit) for limit in limits], 0.95) < 0.01
    cheated = np.append(generator.normal(0, 1.7, 95), [30] * 5)
    assert _judge_limit(cheated, 0.005, 2.2) < 8


def test_the_shipped_judges_weigh_the_measures_that_are_taken():
    judges = pl.read_csv(JUDGES_FILE)
    assert tuple(judges["measure"]) == digressions.MEASURES and tuple(judges.columns[1:]) == REASONS[4:6]


def test_habits_are_counted_for_each_sentence(model):
    extractor = Scorer(model.trained).extractor
    batch = extractor.read(extractor(pl.Series(["The dog saw the dogg, Ann. Why?"])).tokens, None)
    habits = pieces.count_habits(batch.tokens, batch.shared(read_words).forms)
    own = habits[:, len(tags.NAMES) :]
    # Sentences, small first letters, misspellings, capitals and letters; then commas and question marks.
    assert own[:, :5].tolist() == [[1, 0, 1, 2, 19], [1, 0, 0, 1, 3]]
    assert habits[:, pieces.FIRST_FORM : pieces.FIRST_FORM + 2].tolist() == [[1, 0], [0, 1]]
    assert habits[:, tags.DET].tolist() == [2, 0] and habits[0, pieces.FIRST_FORM :].max() == 2


def test_the_measures_of_runs_are_those_of_a_direct_calculation(model, unseen):
    scorer, usage = Scorer(model.trained), model.trained.screens[0].padding.usage
    tokens = scorer.extractor(pl.Series(unseen[:1])).tokens
    reading, edges = usage.read(scorer.extractor.read(tokens, None)), tokens.sentence_words
    lexicon, forms = reading.lexicon, tokens.word_form
    values, stems = lexicon.values[forms].astype(float), lexicon.stem[forms]
    is_content = content_tokens(tokens)[tokens.word_head] & (values[:, pieces.CHANCE] > 0)
    rarity, rows, listed = values[:, [pieces.RARITY]], lexicon.vector_row[forms], lexicon.company_row[forms]
    vectors = rarity * (lexicon.vectors[rows] * (rows >= 0)[:, None] @ usage.of_vectors - usage.centre[:64])
    vectors[:, 32:] += usage.company[listed - 1] * (listed > 0)[:, None] * usage.company_scale
    habits = pieces.count_habits(tokens, lexicon.forms) @ usage.of_habits
    habits -= np.diff(edges)[:, None] * usage.centre[64:]
    uses = np.bincount(stems[is_content], minlength=len(lexicon.stem))[stems]
    ties = np.log1p(np.clip(uses - 1, 0, 3) / 3 / len(forms) / values[:, pieces.CHANCE])
    ties *= (1 - values[:, pieces.IS_EMPTY]) / np.sqrt(np.maximum(uses, 1))
    ending = np.add.reduceat(values[:, pieces.CLOSING], edges[:-1]) / np.sqrt(np.diff(edges) + 3)

    def cosine(one, other):
        return one.sum(0) @ other.sum(0) / np.linalg.norm(one.sum(0)) / np.linalg.norm(other.sum(0))

    ((bounds, measures),) = digressions.measure_runs(reading, np.arange(1))
    assert len(bounds) == sum(15 <= end - first <= len(forms) - 15 for first in edges for end in edges)
    for (first, end), found in zip(bounds, measures, strict=True):
        inside = (np.arange(len(forms)) >= edges[first]) & (np.arange(len(forms)) < edges[end])
        own, rest, is_last = is_content & inside, is_content & ~inside, end == len(ending)
        size = np.sqrt(own.sum() + 1)
        wanted = {
            "size": size,
            "topic": values[own, pieces.TOPIC].sum() / size,
            "rest_rarity": rarity[rest].sum() / (rest.sum() + 1) * size,
            "ties": min(ties[own & np.isin(stems, stems[rest])].sum() / size, size / 2),
            "likeness": cosine(vectors[own], vectors[rest]),
            "habits": size * cosine(habits[first:end], np.delete(habits, slice(first, end), axis=0)),
            "log_rest": np.log(rest.sum() + 1),
            "closes": ending[-1] * is_last,
            "seams": ending[first - 1] * (first > 0) + ending[end - 1] * (not is_last),
        }
        for name, value in wanted.items():
            # Vectors are rounded to integers.
            error = {"likeness": 0.03, "habits": 0.06 * size}.get(name, 1e-3)
            assert found[digressions.MEASURES.index(name)] == pytest.approx(value, abs=error), name
