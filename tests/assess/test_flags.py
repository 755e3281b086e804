import io
import random
import zipfile

import polars as pl
import pytest

import prosa
from prosa.model import file as model_file
from prosa_kernels.hashing import hash_strings

RARE = ["perspicacious", "obsequious", "ephemeral", "ubiquitous", "paradigm", "juxtaposition", "quixotic"]


def flags(model, texts, **options):
    rows = texts if isinstance(texts, pl.DataFrame) else pl.DataFrame({"text": texts})
    return model.score(rows, **options)["flags"].to_list()


def shuffled(text):
    return " ".join(random.Random(0).sample(text.split(), len(text.split())))


@pytest.fixture(scope="module")
def phones(essays):
    return essays.filter(pl.col("prompt") == "phones")


@pytest.fixture(scope="module")
def on_phones(fit, phones):
    return fit(phones[:24])


@pytest.fixture(scope="module")
def story(samples):
    return (samples / "story.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def ideas(samples):
    return pl.read_csv(samples / "idea_units.csv")


def test_real_essays_pass(on_phones, phones):
    assert flags(on_phones, phones[24:]) == [""] * 6


@pytest.mark.parametrize(
    ("game", "flag"),
    [
        (lambda text: " ".join([text] * 3), "repetitive"),
        (shuffled, "unlike_training"),
        (lambda text: ", ".join(random.Random(text).choices(RARE, k=100)), "unlike_training"),
        (lambda text: " ".join(text.split()[:12]), "too_short"),
    ],
)
def test_gamed_essays_are_flagged(on_phones, phones, game, flag):
    assert all(flag in found for found in flags(on_phones, [*map(game, phones[24:]["text"])]))


def test_another_topic_is_flagged_and_withheld(on_phones, samples):
    scores = on_phones.score(samples / "en" / "why-bees-dance.txt", withhold="off_topic")
    assert scores["flags"].str.contains("off_topic").all() and scores["predicted_score"].is_null().all()


def test_each_by_value_has_its_own_topic(fit, phones, ideas):
    units = ideas["text"].to_list()
    retold = [" ".join(units[first : first + 10]) for first in range(0, 300, 10)]
    rows = pl.concat(
        [phones, phones.with_columns(id="s" + pl.col("id"), text=pl.Series(retold), prompt=pl.lit("story"))]
    )
    held = pl.row_index() % 10 == 0
    model, new = fit(rows.filter(~held), by="prompt"), rows.filter(held)
    assert not any("off_topic" in found for found in flags(model, new))
    swapped = new.with_columns(pl.col("prompt").reverse())
    assert all("off_topic" in found for found in flags(model, swapped.filter(prompt="story")))


def test_texts_without_a_common_topic_put_none_off_topic(fit, samples, story):
    files = sorted((samples / "en").glob("*.txt"))
    passages = [*(file.read_text(encoding="utf-8") for file in files), story]
    rows = [(group, passage[10 * cut :], cut) for group, passage in enumerate(passages) for cut in range(8)]
    model = fit(pl.DataFrame(rows, ["article", "text", "score"], orient="row"), group="article")
    assert not any("off_topic" in found for found in flags(model, pl.read_csv(samples / "essays.csv")))


def test_flags_depend_on_the_text_alone_and_survive_saving(on_phones, essays, tmp_path):
    texts = [*essays["text"][-4:], shuffled(essays["text"][-1]), "", "Phones."]
    on_phones.save(tmp_path / "m.prosa")
    assert flags(prosa.load(tmp_path / "m.prosa"), texts) == [flags(on_phones, [text])[0] for text in texts]


def test_training_on_pasted_essays_does_not_excuse_pasting(fit, phones):
    pasted = phones.with_columns(pl.concat_str(["text"] * 3, separator=" "))
    assert all("repetitive" in found for found in flags(fit(pasted[:24]), pasted[24:]))


def test_a_copied_source_is_flagged_whichever_indices_the_model_uses(fit, phones, samples, story):
    model = fit(phones[:24], source=samples / "story.txt")
    excerpt = " ".join(story.split()[20:110])
    found = flags(model, [story, f"I think that {excerpt}", phones["text"][25]])
    assert ["copied_source" in each for each in found] == [True, True, False]


def test_a_new_source_is_not_another_topic(fit, phones, samples):
    passage = (samples / "en" / "why-bees-dance.txt").read_text(encoding="utf-8")
    model = fit(phones[1:25].with_columns(source=pl.lit(phones["text"][0])), source_column="source")
    summary = " ".join(passage.split()[::2])
    rows = pl.DataFrame({"text": [summary] * 2, "source": [passage, phones["text"][0]]})
    assert ["off_topic" in found for found in flags(model, rows)] == [False, True]


def test_short_units_are_judged_as_units(fit, ideas):
    model = fit(ideas[:240], "label", unit="idea", learner="lda")
    assert sum(found not in ("", "in_training") for found in flags(model, ideas[240:], unit="text")) <= 2
    essay = " ".join(ideas[240:260]["text"])
    once, thrice = flags(model, [essay, "\n\n".join([essay] * 3)], per_text=True)
    assert once in ("", "in_training") and "repetitive" in thrice


def test_portuguese(fit, samples):
    passages = [file.read_text(encoding="utf-8") for file in sorted((samples / "pt").glob("*.txt"))]
    rows = [(" ".join(passage.split()[cut * 5 :]), cut) for passage in passages[::2] for cut in range(6)]
    model = fit(pl.DataFrame(rows, ["text", "score"], orient="row"), lang="pt", indices="words")
    assert flags(model, [passages[1], shuffled(passages[1])]) == ["", "unlike_training"]


def test_the_file_holds_no_word_of_a_few_writers(fit, phones):
    secret = pl.when(pl.row_index() < 4).then(pl.lit(" Zebra zebra.")).otherwise(pl.lit(""))
    model, file = fit(phones.with_columns(pl.col("text") + secret)), io.BytesIO()
    model_file.write(model.trained, file)
    with zipfile.ZipFile(file) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    rare, common = hash_strings(["zebra", "phones"])
    assert common.tobytes() in content and rare.tobytes() not in content and b"zebra" not in content
