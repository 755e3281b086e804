import json
import pickle

import polars as pl
import pytest

from prosa.annotation import MAX_TEXT_BYTES, Stage, open_annotator
from prosa.errors import InputError
from prosa.extraction import ExtractionSpec, Extractor, Lexicon

PORTUGUESE = (
    "O menino não queria ir à escola, porque estava chovendo muito e ele tinha medo dos trovões. " * 3
)
STORY = "  Zoë’s 😀 title\r\n\r\nThe hare slept, but the tortoise walked on. It won!\n"


def extract(texts, **options):
    return Extractor(ExtractionSpec(**options))(pl.Series(texts, dtype=pl.String))


def test_columns_come_in_the_order_asked_for_and_once():
    frame = extract(["Dogs bark. Cats do not."], indices=("sentences", "ttr", "words", "sentences")).frame
    assert frame.schema == {"flags": pl.String, "sentences": pl.Int64, "ttr": pl.Float64, "words": pl.Int64}
    assert frame.rows() == [("", 2, 1.0, 5)]


def test_flagged_texts_keep_their_rows():
    frame = extract(["Go.", None, "a" * (MAX_TEXT_BYTES + 1), PORTUGUESE], indices=("words", "ttr")).frame
    assert frame.rows() == [
        ("", 1, 1.0),
        ("empty", 0, None),
        ("too_long", None, None),
        ("wrong_language", None, None),
    ]


@pytest.mark.parametrize(
    ("indices", "stage"),
    [
        (("mtld", "hdd", "mattr", "yule_k"), Stage.WORDS),
        (("flesch_reading_ease", "flesch_kincaid_grade", "smog_grade", "gunning_fog", "lix"), Stage.WORDS),
        (("diversity",), Stage.TAGS),
        ((), Stage.TREES),
    ],
)
def test_only_the_stages_that_are_needed_run(indices, stage):
    assert Extractor(ExtractionSpec(indices=indices)).stage == stage


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"indices": ("mtdl",)}, "unknown index or family 'mtdl': did you mean 'mtld'"),
        ({"indices": ("dale_chall_score",), "lang": "pt"}, "only for --lang en"),
        ({"unit": "clause"}, "unknown unit 'clause'"),
        ({"lang": "de"}, "no language pack for 'de'"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        Extractor(ExtractionSpec(**options))


def test_a_language_without_a_pack_gets_every_index_that_needs_none():
    text = "Der Hund bellt. Der Hund schläft."
    result = Extractor(ExtractionSpec(lang="de", source=text), open_annotator("builtin", "en"))(
        pl.Series([text])
    )
    assert result.frame.select("words", "ttr", "longest_copied_run").row(0) == (6, 4 / 6, 6)
    assert result.word_data is None
    assert "syllables" not in result.frame.columns
    with pytest.raises(InputError, match="needs a language pack"):
        Extractor(ExtractionSpec(lang="de", indices=("norms",)), open_annotator("builtin", "en"))


def test_an_annotator_without_tags_gets_the_indices_that_need_none():
    pets = Lexicon("pets", "list", ("",), ("Hund",), ((0,),))
    frame = extract(["Der Hund bellt."], lang="de", annotator="spacy:blank:de", lexicons=(pets,)).frame
    assert frame.select("words", "ttr", "pets_count").row(0) == (3, 1, 1)
    assert "ttr_lemma" not in frame.columns
    with pytest.raises(InputError, match="needs Universal Dependencies tags"):
        extract([], lang="de", annotator="spacy:blank:de", indices=("ttr_lemma",))


@pytest.mark.parametrize(
    ("unit", "pieces"),
    [
        ("paragraph", ["Zoë’s 😀 title", "The hare slept, but the tortoise walked on. It won!"]),
        ("sentence", ["Zoë’s 😀 title", "The hare slept, but the tortoise walked on.", "It won!"]),
        ("idea", ["Zoë’s 😀 title", "The hare slept,", "but the tortoise walked on.", "It won!"]),
    ],
)
def test_units_have_spans_into_the_original_text(unit, pieces):
    result = extract(["?", STORY, None, "Go."], unit=unit, indices=("words",))
    spans = [(STORY.index(piece), STORY.index(piece) + len(piece)) for piece in pieces]
    empty = (None, None, None, None, "empty", 0)
    assert result.frame.rows() == [
        empty,
        *(
            (at + 1, *spans[at], piece, "", len(piece.replace("😀", "").split()))
            for at, piece in enumerate(pieces)
        ),
        empty,
        (1, 0, 3, "Go.", "", 1),
    ]
    assert result.rows.tolist() == [0, *[1] * len(pieces), 2, 3]


@pytest.mark.parametrize("unit", ["paragraph", "sentence"])
def test_a_unit_has_the_values_that_it_would_have_as_a_text(unit):
    split = extract(
        ["The dog barked. The dog slept.\n\nThen it ran home, because it rained."], unit=unit
    ).frame
    assert extract(split["unit_text"]).frame.equals(split.drop("unit", "start", "end", "unit_text"))


def test_options_survive_json_and_pickle():
    lexicon = Lexicon("sizes", "norms", ("size", "age"), ("dog", "big cat"), ((1.5, None), (2.0, 3.0)))
    options = ExtractionSpec(
        "pt", indices=("ttr",), unit="idea", source="Olá.", lexicons=(lexicon,), stage=Stage.TAGS
    )
    assert ExtractionSpec.from_dict(json.loads(json.dumps(options.to_dict()))) == options
    assert pickle.loads(pickle.dumps(options)) == options
