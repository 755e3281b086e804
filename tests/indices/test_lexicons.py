import contextlib

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.api.lexicons import read_lexicon
from prosa.errors import InputError
from prosa.indices import Extractor, Options

TEXT = "The dogs didn't eat ice cream. A happy dog ate it, of course."  # 13 words
LIWC = (
    "%\n1\tposemo (Positive Emotions)\n\t02\tanimal\n3\tunused\n%\n"
    "happ*\t1\ndog\t2\t1\nof course\t1\n:D\t1\ndidn'*\t2\n"
)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicons")

    def save(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return save


def measure(*paths, text=TEXT, lang="en"):
    options = Options(lang=lang, indices=("lexicon",), lexicons=tuple(map(read_lexicon, paths)))
    return Extractor(options)(pl.Series([text])).frame.drop("flags").row(0, named=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("My.csv", "word,size,age\nthe,1,NA\nDog,2.5,4\nice cream,6,\nnull,9,9\n"),
        ("my.csv", "\ufeffWord;Size;Age\r\nthe;1;\r\ndog;2,5;4\r\nIce Cream;6;\r\n"),
        ("my.csv", ",word,size,note,age\n0,the,1,x,\n1,dog,2,y,4\n2,DOG,3,z,\n3,ice cream,6,w,\n"),
        ("my.csv", "word,size,age\nthe,1,\nthe (other),7,7\ndog (pet),2,4\ndog (food),3,4\nice cream,6,\n"),
        ("my.txt", "Word\tSize\tAge\nthe\t1\t\ndog\t2.5\t4\nice cream\t6\t\n".encode("utf-16")),
    ],
)
def test_norms(save, name, content):
    assert measure(save(name, content)) == pytest.approx(
        {"my_coverage": 5 / 13, "my_size": 3, "my_age": 4, "my_size_content": 11 / 3, "my_age_content": 4}
    )


def test_norms_without_a_header_keep_their_first_row(save):
    assert measure(save("my.tsv", "happy\t3\nsad\t-2\ndog\t1\n"))["my_value"] == pytest.approx(5 / 3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("my.txt", "dog\n# a comment\n\nOf course\ndidn’t \n"),
        ("my.txt", "dog, of course; didn't"),
        ("my.csv", "dog\nof course\ndidn't\ndog\n"),
        ("my.csv", "Words\ndog\nof course\ndidn't\n"),
    ],
)
def test_word_list(save, name, content):
    assert measure(save(name, content)) == pytest.approx(
        {"my_coverage": 5 / 13, "my_count": 4, "my_incidence": 4000 / 13}
    )


def test_word_list_with_categories(save):
    row = measure(save("my.csv", "category,word\nPets,dog\nfood,ice cream\nFood.,eat\nfood,dog\n"))
    assert (row["my_pets_count"], row["my_food_count"], row["my_coverage"]) == (2, 5, 6 / 13)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("my.csv", 'unit,synonyms\ndog,\ndessert,"cake, ice cream"\ncat,kitten;puss\n'),
        ("my.csv", "unit,synonym 1,synonym 2\ndog,,\ndessert,cake,ice cream\ncat,kitten,\n"),
        ("my.csv", "unit,word\ndog,hound\ndessert,cake\n,ice cream\ncat,kitten\n"),
        ("my.txt", "dog\ndessert: cake, ice cream\ncat: kitten\n"),
    ],
)
def test_information_units(save, name, content):
    assert measure(save(name, content)) == pytest.approx(
        {"my_coverage": 4 / 13, "my_count": 2, "my_ratio": 2 / 3, "my_dog": 1, "my_dessert": 1, "my_cat": 0}
    )


def test_portuguese_units_saved_by_excel(save):
    path = save(
        "cena.csv", "Unidade;Sinônimos\r\ncolisão;batida, acidente\r\ncão;cachorro\r\n".encode("cp1252")
    )
    row = measure(path, text="Os cachorros viram a rua.", lang="pt")
    assert (row["cena_colisao"], row["cena_cao"]) == (0, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("my.dic", LIWC),
        ("my.dic", LIWC.replace("\t", "  ").replace("\n", "\r\n")),
        ("my.txt", LIWC.replace("%\n", "%\t\t\n").replace("dog\t2", "dog\t(02 3)3/2")),
        ("my.dicx", "DicTerm,posemo,animal,unused\nhapp*,X,,\ndog,X,X,\nof course,X,,\ndidn'*,,X,\n"),
    ],
)
def test_liwc_matches_forms_and_stems(save, name, content):
    assert measure(save(name, content), text=TEXT + " D") == pytest.approx(
        {"my_coverage": 5 / 14, "my_posemo_ratio": 4 / 14, "my_animal_ratio": 2 / 14, "my_unused_ratio": 0}
    )


def test_a_lexicon_is_measured_beside_any_choice_of_indices(save):
    lexicons = (read_lexicon(save("my.txt", "dog")),)
    assert Extractor(Options(indices=("ttr",), lexicons=lexicons)).names == [
        "ttr",
        "my_coverage",
        "my_count",
        "my_incidence",
    ]
    assert Extractor(Options(indices=("my_count",), lexicons=lexicons)).names == ["my_count"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("my.txt", "# nothing\n", "my.txt has no entries"),
        ("my.txt", ":)\n:(\n", "no entry that is a word"),
        ("my.txt", "dog 2.5\ncat 3.5\n", "put a tab between them"),
        ("my.dic", "2\ndog/S\ncat/S\n", "not a LIWC dictionary"),
        ("my.dic", "%\n1\tpet\n%\ndog\t7\n", "my.dic, line 4: '7' is not among the categories"),
        ("my.csv", "word,size\ndog,2\ncat,3\nfox,big\n", "the 'size' of 'fox' is 'big'"),
        ("my.csv", "dog,pet\ncake,food\n", "cannot tell what its columns"),
        ("my.csv", "word,class,size\ndog,noun,2\n", "has both categories"),
        ("norm.txt", "dog\n", "'norm_coverage', which exists already"),
    ],
)
def test_unusable_lexicons_are_explained(save, name, content, message):
    with pytest.raises(InputError, match=message):
        measure(save(name, content))


FRAGMENTS = [*'*2é😀X:,;\t\n\n "\0', "%\n", "1\tpet\n", "word", "unit", "synonyms", "category"]
FRAGMENTS += ["dog", "happ*", "of course", "(to)", "-1,5", "1e999"]


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".dic"])
@given(
    start=st.sampled_from(["", "%\n1\tpet\n%\n", "word,size\n", "unit,synonyms\n", "word,category\n"]),
    body=st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join).map(str.encode)
    | st.binary(max_size=40),
)
def test_any_file_is_measured_or_explained(save, suffix, start, body):
    with contextlib.suppress(InputError):
        assert 0 <= measure(save(f"any{suffix}", start.encode() + body))["any_coverage"] <= 1
