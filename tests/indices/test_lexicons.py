import contextlib

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.errors import InputError
from prosa.extraction import ExtractionSpec, Extractor
from prosa.extraction.lexicon_files import read_lexicon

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
    options = ExtractionSpec(lang=lang, indices=("lexicon",), lexicons=tuple(map(read_lexicon, paths)))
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


def test_entries_that_overlap_both_count_and_one_inside_another_does_not(save):
    text = "Big red dogs bark."
    norms = measure(save("my.csv", "word,size\nbig red,1\nred dog,4\nred,9\n"), text=text)
    assert (norms["my_size"], norms["my_coverage"]) == (2.5, 3 / 4)
    listed = measure(save("my.txt", "big red dog\nred dog\ndog bark\n"), text=text)
    assert (listed["my_count"], listed["my_coverage"]) == (2, 1)
    liwc = measure(save("my.dic", "%\n1\tx\n%\nbig red\t1\nred dogs\t1\n"), text=text)
    assert liwc["my_x_ratio"] == 2 / 4


def test_a_form_in_one_entry_does_not_hide_its_lemma_in_another(save):
    assert measure(save("my.txt", "dog\ndogs bark\n"), text="Dogs sleep.")["my_count"] == 1


@pytest.mark.parametrize(
    ("lang", "word", "mentions", "others"),
    [
        ("pt", "banco", "banquinho banquinhos bancos", "banca banquinha bancada banqueiro"),
        ("pt", "mãe", "mae maes mães mâe mãezinha maezinha mamãe", "mão mãos mar"),
        ("pt", "mae", "mãe mães mãezinha", "mão"),
        ("pt", "pai", "pais paizinho papai", "país mães"),
        ("pt", "país", "países paises", "pais pai"),
        ("pt", "avó", "avozinha avós", "avô avozinho avo"),
        ("pt", "avô", "avozinho avôs", "avó avozinha"),
        ("pt", "menino", "menininho meninos", "menina meninas menininha"),
        ("pt", "menina", "menininha meninas", "menino meninos"),
        ("pt", "meninas", "menina", "menino"),
        ("pt", "água", "agua aguas aguinha", "águia"),
        ("pt", "árvore", "arvore arvores arvorezinha", ""),
        ("pt", "louça", "louças loucinha", "louca loucas"),
        ("pt", "cão", "cao cães caes cãozinho", "cais chão"),
        ("pt", "avião", "aviao avioes aviãozinho", ""),
        ("pt", "homem", "homenzinho homens", ""),
        ("pt", "pote", "potinho", "ponte"),
        ("pt", "ponte", "pontezinha", "pontinho pontinha"),
        ("pt", "gala", "galas", "galinha galinhas"),
        ("pt", "carro", "carrinho", "carinho caro"),
        ("pt", "secretária", "secretárias", "secretaria"),
        ("en", "cookies", "cookie", "cook"),
        ("en", "dog", "doggy dogs", "dodge"),
        ("en", "café", "cafe cafés", ""),
        ("en", "rose", "roses", "rosé"),
        ("en", "glasses", "glasses", "glass"),
    ],
)
def test_a_unit_is_found_in_its_own_forms_only(save, lang, word, mentions, others):
    options = ExtractionSpec(
        lang, indices=("my_count",), lexicons=(read_lexicon(save("my.csv", f"unit,word\n{word},{word}")),)
    )
    forms = mentions.split() + others.split()
    frame = {"en": "I saw the {} there.", "pt": "Ela gosta de {}."}[lang]
    counts = Extractor(options)(pl.Series([frame.format(form) for form in forms])).frame["my_count"]
    assert [form for form, count in zip(forms, counts, strict=True) if count] == mentions.split()


@pytest.mark.parametrize(
    ("lang", "entries", "text", "count"),
    [
        ("pt", "cama:cama", "Ele dorme na caminha.", 1),
        ("pt", "cama:cama", "Ele caminha na rua.", 0),
        ("pt", "fábrica:fábrica", "Ele fabrica sapatos.", 0),
        ("pt", "vovó:vovó\nvovô:vovô", "Falei com vovo.", 0),
        ("pt", "pote:pote de biscoito\ncaindo:caindo", "O menino caiu.", 1),
        ("pt", "lata:pé de café", "Vi um pezinho de cafe.", 1),
        ("pt", "casa:casa", "Eles vão casar.", 0),
        ("en", "falling:falling", "The boy falls.", 1),
    ],
)
def test_a_unit_in_its_sentence(save, lang, entries, text, count):
    assert measure(save("my.txt", entries), text=text, lang=lang)["my_count"] == count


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


@pytest.mark.parametrize(
    "entries",
    [
        "kind\t<of>3/2\nlike\t(01)2/3\n",
        "kind\t2\nkind (of)\t3\nlike\t3\n(01) like\t2\n",
        "kind\t<of>3/2\nlike\t3\n(we) like\t2\n",
    ],
)
def test_a_liwc_category_can_depend_on_the_neighbouring_word(save, entries):
    path = save("my.dic", "%\n1\tpronoun\n2\tposemo\n3\tfiller\n%\nwe\t1\n" + entries)
    assert measure(path, text="We like kind dogs, like, kind of, like.") == pytest.approx(
        {"my_coverage": 6 / 8, "my_pronoun_ratio": 1 / 8, "my_posemo_ratio": 2 / 8, "my_filler_ratio": 3 / 8}
    )


def test_entries_that_are_no_words_are_named(save, caplog):
    read_lexicon(save("my.txt", "dog\n:)\nwell-known\ndidn't\nhapp*\nC++\n"))
    assert 'left out: ":)", "C++".' in caplog.text


def test_a_lexicon_is_measured_beside_any_choice_of_indices(save):
    lexicons = (read_lexicon(save("my.txt", "dog")),)
    assert Extractor(ExtractionSpec(indices=("ttr",), lexicons=lexicons)).names == [
        "ttr",
        "my_coverage",
        "my_count",
        "my_incidence",
    ]
    assert Extractor(ExtractionSpec(indices=("my_count",), lexicons=lexicons)).names == ["my_count"]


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
