"""extract, score, annotate and indices, as commands and as functions."""

import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import prosa
from prosa.errors import InputError
from prosa.run.store.columns import MODEL_COLUMNS, OWN_COLUMNS

WORDS = ("--lang", "en", "--indices", "words")


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "in.csv").write_text(
        "id,text,room\n007,Dogs bark. Cats do not.,a\n008,,b\n009,Hi!,c\n"
    )
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory, request):
    essays = request.config.rootpath / "data/samples/essays.csv"
    trained = prosa.train(essays, label="score", learner="ridge", features="linguistic", folds=2, lang="en")
    trained.save(path := tmp_path_factory.mktemp("model") / "essays.prosa")
    return path


def test_a_pipe_gets_csv_with_every_row(command, table):
    done = command("extract", table, *WORDS, "--keep", "room")
    rows = pl.read_csv(io.StringIO(done.out), infer_schema=False).fill_null("")
    assert rows.columns == ["id", "room", "flags", "words"]
    assert rows.rows() == [("007", "a", "", "5"), ("008", "b", "empty", "0"), ("009", "c", "", "1")]
    assert (done.status, done.err) == (0, "Flags: 1 empty.\n")


def test_json_is_the_rows_or_with_an_output_the_summary(command, table, tmp_path):
    assert [row["words"] for row in json.loads(command("extract", table, *WORDS, "--json").out)] == [5, 0, 1]
    summary = json.loads(command("extract", table, *WORDS, "--json", "-o", tmp_path / "out.parquet").out)
    assert (summary["status"], summary["rows"], summary["flags"]) == ("complete", 3, {"empty": 1})
    assert pl.read_parquet(tmp_path / "out.parquet").equals(prosa.extract(table, lang="en", indices="words"))


def test_a_terminal_gets_a_table_that_texts_cannot_command(command, tmp_path, monkeypatch):
    pl.DataFrame({"id": ["[red]\x1b[2J", *"abcdefg"], "text": "Dogs bark."}).write_csv(
        path := tmp_path / "in.csv"
    )
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    narrow = command("extract", path, *WORDS)
    assert "[red] [2J" in narrow.out and "," not in narrow.out
    wide = command("extract", path, "--lang", "en", "--indices", "descriptive")
    assert "\nwords_per_sentence" in wide.out and "first 6 of 8 rows" in wide.err


@pytest.mark.parametrize(("width", "is_sideways"), [(80, True), (200, False)])
def test_a_short_table_is_turned_only_if_too_wide(command, samples, monkeypatch, width, is_sideways):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(width))
    assert ("\npredicted_level" in command("score", "difficulty-en", samples / "en").out) == is_sideways


def test_the_language_is_stated(command, samples):
    assert "Portuguese" in command("extract", samples / "pt", "--indices", "words").err
    mixed = command("extract", samples / "pt", samples / "en")
    assert mixed.status == 2 and "--lang" in mixed.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--text", "essay"], "essay"),
        (["--indices", "wordz"], "wordz"),
        (["--unit", "page"], "page"),
        (["--lang", "fr"], "fr"),
        (["--workers", "0"], "--workers"),
        (["--max-flagged", "5"], "share"),
        (["--source", "nowhere.txt"], "nowhere.txt"),
        (["--where", "room=z"], "room=z"),
        (["nowhere.csv"], "nowhere.csv"),
    ],
)
def test_bad_input_is_one_line_and_keeps_an_earlier_result(command, table, tmp_path, arguments, cause):
    (output := tmp_path / "out.csv").write_text("earlier")
    done = command("extract", table, *WORDS, "-o", output, *arguments)
    assert (done.status, done.err.count("\n")) == (2, 1) and cause in done.err
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_no_input_is_overwritten(command, table, tmp_path):
    (lexicon := tmp_path / "pets.csv").write_text("word,size\ndogs,3\ncats,2\n")
    for path in (table, lexicon):
        before = path.read_text()
        assert command("extract", table, "--lang", "en", "--lexicon", lexicon, "-o", path).status == 2
        assert path.read_text() == before


def test_too_many_flags_fail_after_the_output_is_written(command, table, tmp_path):
    done = command("extract", table, *WORDS, "--max-flagged", 0.3, "--json", "-o", tmp_path / "out.csv")
    assert done.status == 1 and "1 of 3 rows" in done.err and json.loads(done.out)["status"] == "failed"
    assert len(pl.read_csv(tmp_path / "out.csv")) == 3
    assert command("extract", table, *WORDS, "--max-flagged", 0.34).status == 0


def test_an_unreadable_document_keeps_its_row_without_values(tmp_path):
    (tmp_path / "a.docx").write_text("not a zip")
    (tmp_path / "b.txt").write_text("Dogs bark. Cats do not.")
    rows = prosa.extract(tmp_path, lang="en", indices="words", unit="sentence")
    assert rows.select("id", "flags", "words").rows() == [
        ("a.docx", "failed", None),
        ("b.txt", "", 2),
        ("b.txt", "", 3),
    ]


def test_no_texts_give_the_columns_alone():
    rows = prosa.extract([], lang="en", indices="words")
    assert rows.is_empty() and rows.columns == ["id", "flags", "words"]


def test_workers_and_callers_threads_change_nothing(samples):
    texts = pl.read_csv(samples / "essays.csv")["text"].to_list()

    def extract(texts, workers=1):
        return prosa.extract(texts, lang="en", indices="descriptive", workers=workers).drop("id")

    expected = extract(texts)
    assert extract(texts * 90, workers=3).equals(pl.concat([expected] * 90))
    with ThreadPoolExecutor(4) as threads:
        assert pl.concat(threads.map(extract, ([text] for text in texts))).equals(expected)


def test_docs_are_measured_as_they_are_annotated():
    import spacy

    vocabulary = spacy.blank("en").vocab
    doc = spacy.tokens.Doc(
        vocabulary, ["Dogs", "bark", "cats", "purr"], sent_starts=[True, False, True, False]
    )
    assert prosa.extract([doc, doc], indices="words,sentences").rows() == [("1", "", 4, 2), ("2", "", 4, 2)]
    with pytest.raises(InputError, match="Docs"):
        prosa.extract([doc], strip="Dogs")


def test_score_as_a_command_a_function_and_a_dataset(command, model, table, tmp_path):
    expected = prosa.load(model).score(table)
    assert expected["id"].to_list() == ["007", "008", "009"]
    assert expected["predicted_score"].is_null().to_list() == [False, True, False]
    assert command("score", model, table, "-o", tmp_path / "out.parquet").status == 0
    assert pl.read_parquet(tmp_path / "out.parquet").equals(expected)
    assert command("score", model, table, "-o", f"{tmp_path}/scores/").status == 0
    assert pl.read_parquet(tmp_path / "scores/*.parquet").drop(OWN_COLUMNS | MODEL_COLUMNS).equals(expected)


def test_a_dataset_refuses_another_model(command, model, table, samples, tmp_path):
    options = {"learner": "majority", "features": "linguistic", "folds": 2, "lang": "en"}
    prosa.train(samples / "essays.csv", label="score", **options).save(other := tmp_path / "other.prosa")
    assert command("score", model, table, "-o", f"{tmp_path}/scores/").status == 0
    refused = command("score", other, table, "-o", f"{tmp_path}/scores/")
    assert refused.status == 2 and "other settings (model," in refused.err


def test_withheld_rows_keep_their_flags_and_lose_their_scores(model, samples):
    texts = [pl.read_csv(samples / "essays.csv")["text"][0], (samples / "en/why-bees-dance.txt").read_text()]
    plain, withheld = prosa.score(model, texts), prosa.score(model, texts, withhold="in_training,failed")
    assert "in_training" in plain["flags"][0] and withheld["flags"].equals(plain["flags"])
    assert set(withheld.drop("id", "flags").row(0)) == {None} and withheld.row(1) == plain.row(1)
    with pytest.raises(InputError, match="too_short"):
        prosa.score(model, texts, withhold="short")


def test_a_damaged_model_is_one_line(command, table):
    done = command("score", table, table)
    assert (done.status, done.err.count("\n")) == (2, 1)


def test_annotate_keeps_the_tokens_of_conllu(command, table, tmp_path):
    def forms(conllu):
        return [line.split("\t")[1] for line in conllu.splitlines() if line[:1].isdigit()]

    output = tmp_path / "out.conllu"
    assert command("annotate", table, "--lang", "en", "-o", output).status == 0
    assert forms(output.read_text()) == ["Dogs", "bark", ".", "Cats", "do", "not", ".", "Hi", "!"]
    assert (
        output.read_text()
        == prosa.annotate(table, lang="en")
        == command("annotate", table, "--lang", "en").out
    )
    words = ["New York", "sleeps", "."]
    output.write_text("".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1)) + "\n")
    fresh = prosa.annotate(output, lang="en")
    assert forms(fresh) == words and "\tPUNCT\t" in fresh and "\troot\t" in fresh
    assert command("annotate", output, "--lang", "en", "-o", output).status == 2
    assert command("annotate", table, "-o", tmp_path / "out.csv").status == 2


def test_the_catalogue(command, monkeypatch):
    entries = json.loads(command("indices", "--json").out)
    assert all(entry.keys() >= {"name", "family", "definition", "languages"} for entry in entries)
    names = [entry["name"] for entry in entries]
    assert prosa.indices()["name"].to_list() == names
    assert pl.read_csv(io.StringIO(command("indices").out), infer_schema=False)["name"].to_list() == names
    assert set(prosa.indices("readability,words")["family"]) == {"readability", "descriptive"}
    assert command("indices", "wordz").status == 2
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "citation" in command("indices", "words").out
