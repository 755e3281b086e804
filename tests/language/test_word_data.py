import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.language.pack import languages, load_pack
from prosa.language.word_data import types_of, word_data
from prosa_kernels.model import word_data as columns
from prosa_kernels.model.word_data import (
    AS_NOUN,
    NEEDS_CAPITAL,
    NEGATIVE,
    POSITIVE,
    SIMPLE,
    VOWEL_SOUND,
    WELL_SPELLED,
)


def look_up(language, words):
    return word_data(load_pack(language), types_of(words.split() if isinstance(words, str) else words))


@pytest.mark.parametrize(
    ("language", "counts"),
    [
        ("en", "idea=3 recipe=3 jumped=1 wanted=2 she=1 rhythm=2 queue=1 dr.=2 u.s.=2 xkcd=4"),
        ("en", "didn't=2 john's=1 max's=2 judge's=2 students'=2 teacher'll=3 well-known=2 mother-in-law=4"),
        ("en", "blorfed=1 flibbertation=4 snorkable=3 tomorow=3 beautifull=3"),
        ("en", "7=1 3.5=1 1990s=1 21st=1 1,000,000=1 1990-95=2 covid-19=3 12-year-old=3"),
        ("pt", "saída=3 país=2 pais=1 pão=1 mães=1 história=4 água=2 quando=2 paraguai=3 aos=1 poeta=3"),
        ("pt", "rainha=3 cair=2 ainda=3 bairro=2 saiu=2 viu=1 meio=2 xiita=3 destruição=4 cuidado=3"),
        ("pt", "disse-me=3 fazê-lo=3 guarda-chuva=4 d'água=2 cachoro=3 cpf=3"),
        ("pt", "1990=1 3,5=1 25.000=1 2º=1"),
    ],
)
def test_syllables(language, counts):
    expected = {word: int(count) for word, count in (pair.split("=") for pair in counts.split())}
    assert dict(zip(expected, look_up(language, list(expected)).syllables.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("language", "flag", "having", "lacking"),
    [
        (
            "en",
            WELL_SPELLED,
            "color colour realise realize café cafe london",
            "becuase teh alot dont recieve",
        ),
        (
            "en",
            WELL_SPELLED,
            "didn't dog's dogs' well-known non-smokers e.g. 1990s",
            "well-knwon dgo's dog'x",
        ),
        (
            "pt",
            WELL_SPELLED,
            "cachorrinhos cantarolávamos desfizéssemos ideia",
            "cachoro nao voce idéia menas",
        ),
        ("pt", WELL_SPELLED, "fazê-lo dar-te-ei disse-me guarda-chuvas", "fazer-lo admiti-lá dizer-se-ia"),
        (
            "pt",
            WELL_SPELLED,
            "ex-aluno micro-ondas aluno-professor pág.",
            "anti-social auto-estima ex-alunno",
        ),
        ("en", NEEDS_CAPITAL, "london i i'm english monday london's", "bill may i.e. dog"),
        ("pt", NEEDS_CAPITAL, "portugal brasil", "casa brasileiro"),
        (
            "en",
            VOWEL_SOUND,
            "hour honest apple x-ray 8 11th 18,000 aple",
            "union european one-way house 1 110",
        ),
        ("en", SIMPLE, "dog dogs ran didn't dog's colour 12", "hypothesis dgo dog-hypothesis"),
        ("pt", SIMPLE, "casa casas fizemos disse-me", "epistemologia caza"),
        ("en", POSITIVE, "happy loved", "sad table"),
        ("en", NEGATIVE, "sad killed", "happy table"),
        ("pt", POSITIVE, "feliz ótimas amor", "triste mesa você"),
        ("pt", NEGATIVE, "triste ódio doenças", "feliz homem negro ideia autor banco não"),
    ],
)
def test_flags(language, flag, having, lacking):
    words = having.split() + lacking.split()
    flags = look_up(language, words).flags
    assert [word for word, bits in zip(words, flags, strict=True) if bits & flag] == having.split()


def test_frequencies_are_wordfreqs():
    data = look_up("en", "the house serendipity")
    assert data.frequency == pytest.approx([7.73, 5.71, 2.74], abs=0.006)
    assert data.rank[0] == 1 < data.rank[1] < 300 < 20_000 < data.rank[2]


@pytest.mark.parametrize(("language", "typos"), [("en", "becuase teh dont qzxv"), ("pt", "nao voce tambem")])
def test_typos_have_no_frequency(language, typos):
    data = look_up(language, typos)
    assert np.isnan(data.frequency).all()
    assert not data.rank.any()


@pytest.mark.parametrize(
    ("language", "wholes", "parts"),
    [
        ("en", "john's well-known dog-friendly 3.5", "john known friendly ten"),
        ("pt", "disse-me guarda-chuva 1990", "disse chuva dez"),
    ],
)
def test_a_whole_word_is_as_frequent_as_its_rarest_part(language, wholes, parts):
    assert look_up(language, wholes).frequency.tolist() == look_up(language, parts).frequency.tolist()


@pytest.mark.parametrize(
    ("language", "forms", "lemmas"),
    [("en", "tables teacher's", "table teacher"), ("pt", "janelas cantarolávamos", "janela cantarolar")],
)
def test_forms_inherit_from_their_lemma(language, forms, lemmas):
    inflected, base = look_up(language, forms), look_up(language, lemmas)
    assert inflected.stem.tolist() == base.stem.tolist()
    assert inflected.norms.tolist() == base.norms.tolist()
    assert base.stem[0] != base.stem[1]


def test_wordnet():
    data = look_up("en", "dog entity happy the")
    assert data.senses.tolist() == [[7, 1, 0, 0], [1, 0, 0, 0], [0, 0, 4, 0], [0, 0, 0, 0]]
    assert data.hypernyms[1, AS_NOUN] == 0 < data.hypernyms[0, AS_NOUN]
    assert np.isnan(data.hypernyms[2:]).all()
    animal, dog = look_up("pt", "animal cachorro").hypernyms[:, AS_NOUN]
    assert animal < dog


@pytest.mark.parametrize(
    ("language", "concrete", "abstract", "function", "early", "late"),
    [
        ("en", "spoon horses", "justice hope", "the of although would", "mummy dog", "jurisprudence"),
        ("pt", "cadeira cavalos", "justiça esperança", "o de embora que", "mamãe gato", "jurisprudência"),
    ],
)
def test_norms(language, concrete, abstract, function, early, late):
    def norm(words, column):
        return look_up(language, words).norms[:, column]

    for column in (columns.CONCRETENESS, columns.IMAGEABILITY):
        assert norm(concrete, column).min() > 5.5 > 4.7 > norm(abstract, column).max()
        assert norm(function, column).max() < 3
    assert norm(function, columns.FAMILIARITY).min() > 5.5 > norm(late, columns.FAMILIARITY).max()
    assert (
        norm(early, columns.AGE_OF_ACQUISITION).max() < 3 < 5 < norm(late, columns.AGE_OF_ACQUISITION).min()
    )


@pytest.mark.parametrize(("language", "words"), [("en", "dog cat tax"), ("pt", "cachorro gato imposto")])
def test_related_words_have_closer_vectors(language, words):
    data = look_up(language, words)
    dog, cat, tax = data.vectors[data.vector_row].astype(float)
    assert dog @ cat > 0.5 * (dog @ dog) > dog @ tax


@pytest.mark.parametrize("language", languages())
@given(st.lists(st.text("aeiouçãsnt'-.,019 я😀", max_size=12) | st.text(max_size=6), max_size=8))
def test_any_string_gets_values_in_range_whatever_its_neighbours(language, words):
    data = look_up(language, words)
    assert (data.syllables >= 1).all()
    assert not ((data.norms < 1) | (data.norms > 7)).any()
    assert ((data.vector_row >= -1) & (data.vector_row < len(data.vectors))).all()
    assert (np.isnan(data.frequency) == (data.rank == 0)).all()
    for column, reversed_column in zip(data[:-1], look_up(language, words[::-1])[:-1], strict=True):
        np.testing.assert_array_equal(column, reversed_column[::-1])


@pytest.mark.parametrize("language", languages())
def test_huge_words(language):
    repeats = 100_000
    data = look_up(language, ["-".join(["sol"] * repeats), "1" * repeats, "a'" * repeats, "1,1." * repeats])
    assert data.syllables[:2].tolist() == [repeats, 1]
