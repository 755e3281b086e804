import polars as pl
import pytest

from prosa.annotation import Stage, open_annotator
from prosa.errors import InputError
from prosa.language.detect import choose_language, wrong_language
from prosa.language.pack import languages, load_pack

OWN = {
    "en": [
        "The children walked home after the rain had stopped.",
        "i thnik studnets shuld go to scool becuase they lern alot",
        "THE BULB IS NOT IN A CLOSED PATH",
        "We flew from São Paulo to Buenos Aires with José da Silva.",
    ],
    "pt": [
        "O menino comeu pão.",
        "nao sei se voce ja foi la mas eu axo q sim",
        "AS CRIANÇAS VOLTARAM PARA CASA DEPOIS DA CHUVA",
        "Ela comprou um notebook e leu o The New York Times.",
    ],
}
FOREIGN = [
    "Los niños volvieron a casa después de la lluvia.",
    "Les enfants sont rentrés après la pluie.",
    "I bambini sono tornati a casa dopo la pioggia.",
    "Die Kinder gingen nach dem Regen nach Hause.",
    "De kinderen liepen naar huis toen het niet meer regende.",
    "Дети пошли домой.",
    "孩子们雨后回家了。",
]
SILENT = [
    None,
    "",
    " \n",
    "42",
    "?!",
    "α = β + γ",
    "@CAPS1 @PERSON2",
    "https://example.org/una/casa/muy/bonita",
]
SHORT = {
    "en": ["No.", "photosynthesis", "Maria ate pasta, pizza, taco, salsa.", "teh cat sat on teh mat"],
    "pt": ["Sim.", "fotossíntese", "Ana come banana. Pedro come pizza.", "casa gato mesa sol mar"],
}


def flagged(language, texts):
    tokens = open_annotator("builtin", language).annotate(pl.Series(texts, dtype=pl.String), Stage.WORDS)
    return [
        text for text, wrong in zip(texts, wrong_language(tokens, load_pack(language)), strict=True) if wrong
    ]


@pytest.mark.parametrize("language", languages())
def test_only_texts_in_other_languages_are_flagged(language):
    others = FOREIGN + OWN["pt" if language == "en" else "en"]
    assert flagged(language, OWN[language] + SHORT[language] + others + SILENT) == others


def test_a_long_text_is_judged_by_all_of_it():
    text = "It is so. " * 100 + " ".join(OWN["pt"] * 100)
    assert (flagged("en", [text]), flagged("pt", [text])) == ([text], [])


def test_repeated_and_shared_words_are_no_other_language():
    shared = "pasta pizza taco salsa dog die van son sale pan con mate come solo mesa tag hat"
    assert flagged("en", ["dog " * 50, "teh " * 50, shared]) == []


@pytest.mark.parametrize("language", languages())
def test_the_language_is_chosen(language):
    for text in OWN[language]:
        assert choose_language(pl.Series([text])) == language
    assert (
        choose_language(pl.Series([None, "", "42"] * 500 + SILENT + OWN[language] * 3 + FOREIGN[:1]))
        == language
    )


@pytest.mark.parametrize("texts", [[], SILENT])
def test_texts_without_evidence_are_no_error(texts):
    assert choose_language(pl.Series(texts, dtype=pl.String)) == "en"


@pytest.mark.parametrize("texts", [OWN["en"] * 300 + OWN["pt"] * 300, [OWN["en"][0], OWN["pt"][0]] * 199])
def test_a_mixed_sample_asks_for_the_language(texts):
    with pytest.raises(InputError, match=r"several languages \(\d+ in en, \d+ in pt\).*--lang"):
        choose_language(pl.Series(texts))


@pytest.mark.parametrize("text", FOREIGN)
def test_another_language_is_refused(text):
    with pytest.raises(InputError, match=r"neither English nor Brazilian Portuguese.*--lang"):
        choose_language(pl.Series([text]))
