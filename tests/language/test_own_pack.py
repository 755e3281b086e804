"""A language is a folder of data: these tests invent one, which no source file names."""

import ast
import json
import os
import random
import shutil
import uuid
from pathlib import Path

import polars as pl
import pytest

import prosa
from prosa.errors import InputError
from prosa.extraction import ExtractionSpec, Extractor, catalogue
from prosa.language.pack import Pack, default_language, languages, load_pack, packs_environment
from prosa_kernels.indices.declare import Batch

ROOT = Path(__file__).parents[2]
LISTS = {
    "markers": "zhupa vrelki qomtu blixa\n",
    "spelling": "title\tsn\n",
    "syllables": "joined\ta\ti\t\napart\t\tV\t\n",
    "contractions": "zhul\tzhu\tla\n",
}
TEXT = "Sn. Vrelki zhupa blixaia. Qomtu zhul baoa."


@pytest.fixture
def invent(tmp_path, monkeypatch):
    """Writes a pack and returns its code, which is new each time because packs are loaded only once."""

    def invent(lists=LISTS, copied=(), **settings):
        folder = tmp_path / "packs" / f"x{uuid.uuid4().hex[:6]}"
        (folder / "lists").mkdir(parents=True)
        for part in copied:
            shutil.copytree(load_pack(default_language()).folder / part, folder / part)
        (folder / "pack.json").write_text(json.dumps({"name": "Zhupan"} | settings))
        for name, text in lists.items():
            (folder / "lists" / f"{name}.tsv").write_text(text, encoding="utf-8-sig")
        monkeypatch.setenv("PROSA_PACKS", str(folder.parent))
        return folder.name

    return invent


def essays():
    """A text's score rises with its length."""
    chance, words = random.Random(0), [*LISTS["markers"].split(), "baoa", "zhul", "temi", "kro"]
    lengths = [chance.randint(2, 12) for _ in range(60)]
    texts = [
        " ".join(f"{' '.join(chance.sample(words, 6)).capitalize()}." for _ in range(n)) for n in lengths
    ]
    return pl.DataFrame({"text": texts, "score": [length / 2 for length in lengths]})


def test_its_lists_and_settings_decide_the_values(invent):
    code = invent(flesch_intercept=200)
    row = prosa.extract([TEXT], lang=code).row(0, named=True)
    # Sn has two letters to spell. The others: vrel-ki, zhu-pa, bli-xai-a, qom-tu, zhul, ba-o-a.
    assert (row["flags"], row["sentences"], row["words"], row["syllables"]) == ("", 2, 7, 15)
    assert row["flesch_reading_ease"] == pytest.approx(200 - 1.015 * 7 / 2 - 84.6 * 15 / 7)


def test_it_is_detected_and_leaves_the_other_languages_alone(invent):
    code = invent()
    assert prosa.extract([TEXT]).equals(prosa.extract([TEXT], lang=code))
    assert "dale_chall_score" in prosa.extract(["The dog went back to the house with them."]).columns


def test_a_pack_of_only_a_name_gets_the_indices_that_need_nothing_more(invent):
    code = invent({})
    columns = prosa.extract([TEXT], lang=code).columns
    assert {"words", "mtld", "lix"} <= set(columns)
    assert "syllables" not in columns
    assert prosa.indices(["syllables", "lix"], lang=code)["name"].to_list() == ["lix"]
    with pytest.raises(InputError, match="needs the part 'syllables'"):
        prosa.extract([TEXT], lang=code, indices="syllables")
    with pytest.raises(InputError, match="no annotator folder"):
        prosa.annotate([TEXT], lang=code)


def test_with_an_annotator_it_is_parsed(invent):
    code = invent(copied=["annotator"], optional_indices=["subjunctive_ratio"])
    lines = [line.split("\t") for line in prosa.annotate([TEXT]).splitlines() if "\t" in line]
    assert [line[1] for line in lines[5:10]] == ["Qomtu", "zhul", "zhu", "la", "baoa"]
    assert [line[7] for line in lines].count("root") == 2
    columns = set(prosa.extract([TEXT], lang=code).columns)
    assert "subjunctive_ratio" in columns
    assert not {"conditional_ratio", "cue_phrases", "content_and_pronoun_frequency"} & columns


def test_a_model_is_trained_and_scores(invent, tmp_path):
    invent(copied=["annotator"])
    table = essays()
    prosa.train(table[:50], "score", folds=2, workers=1).save(tmp_path / "own.prosa")
    scores = prosa.load(tmp_path / "own.prosa").score(table["text"][50:].to_list())
    assert (scores["predicted_score"] - table["score"][50:]).abs().max() < 0.75


def test_its_version_follows_its_contents(invent):
    pack = load_pack(invent(version="copied"))
    versions = {"copied", pack.version}
    (pack.folder / "lists" / "spelling.tsv").write_text("title\tsr\n")
    versions.add(Pack(pack.folder).version)
    (pack.folder / "pack.json").write_text('{"name": "Zhupan", "splits_hyphens": true}')
    assert len(versions | {Pack(pack.folder).version}) == 4


@pytest.mark.parametrize(
    ("lists", "settings", "message"),
    [
        ({"spelling": "# Titles\ntitel\tsn\n"}, {}, r"spelling.tsv, line 2: 'titel' is none of"),
        ({"contractions": "zhul zhu la\n"}, {}, "contractions.tsv, line 1: 1 tab-separated fields, not 3"),
        ({"syllables": "apart\ta b c\ti\t\n"}, {}, "syllables.tsv: the rule for 'i' looks more than"),
        ({}, {"split_hyphens": True}, "pack.json: 'split_hyphens' is no setting"),
        ({}, {"splits_hyphens": "no"}, "pack.json: 'splits_hyphens' cannot be"),
    ],
)
def test_a_mistake_is_named(invent, lists, settings, message):
    code = invent(lists, **settings)
    with pytest.raises(InputError, match=message):
        prosa.extract([TEXT], lang=code)


def test_a_folder_without_packs_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROSA_PACKS", "nowhere")
    assert packs_environment() == {"PROSA_PACKS": os.path.join(os.getcwd(), "nowhere")}
    with pytest.raises(InputError, match="PROSA_PACKS names nowhere"):
        languages()


def test_each_bundle_declares_the_parts_that_it_reads():
    """Otherwise a language without one of them would get wrong values instead of none."""

    class Watched(Pack):
        def rows(self, name, *arguments):
            read.add(name)
            return super().rows(name, *arguments)

    def gather():
        read.add("words")
        return extraction.word_data

    extraction, folder = Extractor(ExtractionSpec())(pl.Series([TEXT])), load_pack(default_language()).folder
    for bundle in {index.bundle for index in catalogue()}:
        read = set()
        bundle.compute(Batch(extraction.tokens, Watched(folder), gather))
        declared = {"words" if part == "syllables" else part for part in bundle.pack_parts}
        read.discard("initialisms")  # A pack may lack it, and then reads no word by its letters.
        assert read <= declared, bundle.indices[0].name


def test_no_source_file_names_a_language():
    """Docstrings do not count, as they are longer than a code."""
    for file in [*(ROOT / "engine").rglob("*.py"), *(ROOT / "kernels").rglob("*.py")]:
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        assert not [node.lineno for node in nodes if getattr(node, "value", None) in languages()], file
