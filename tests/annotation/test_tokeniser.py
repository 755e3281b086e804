import itertools
import textwrap
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.annotation import Stage, open_annotator
from prosa.annotation.draft import type_strings
from prosa_kernels.hashing import hash_strings
from prosa_kernels.model import shapes


def tokenise(*texts, lang="en"):
    return open_annotator("builtin", lang).annotate(pl.Series(texts, dtype=pl.String), Stage.WORDS)


def spelled(tokens, ids):
    return np.array(type_strings(tokens.types), dtype=object)[ids].tolist()


def layout(text, lang="en"):
    """Forms joined by spaces, with | between sentences and || between paragraphs."""
    tokens = tokenise(text, lang=lang)
    forms = spelled(tokens, tokens.form)
    sentences = [" ".join(forms[a:b]) for a, b in itertools.pairwise(tokens.sentence_tokens)]
    return " || ".join(" | ".join(sentences[a:b]) for a, b in itertools.pairwise(tokens.paragraph_sentences))


@pytest.mark.parametrize(
    ("lang", "text", "forms", "words"),
    [
        ("en", "didn't", "did n't", 1),
        ("en", "shouldn’t’ve", "should n't 've", 1),
        ("en", "can't cannot dont", "ca n't can not do nt", 3),
        ("en", "a well-known non-stop e-mail", "a well - known non-stop e-mail", 4),
        ("en", "the boys' mother-in-law's", "the boys ' mother - in - law 's", 3),
        ("en", "$3.50, 1,000 or 9:30 (50%)", "$ 3.50 , 1,000 or 9:30 ( 50 % )", 5),
        ("en", "and/or so--no", "and / or so -- no", 4),
        (
            "en",
            "<ann@example.org>, www.example.org/a?b=1.",
            "< ann@example.org > , www.example.org/a?b=1 .",
            2,
        ),
        ("en", "@CAPS1's Generic_Name", "@caps1 's generic_name", 2),
        ("en", "U.S. Ph.D. AT&T o'clock", "u.s. ph.d. at&t o'clock", 4),
        ("en", "wow :) 😀", "wow :) 😀", 1),
        ("en", "exam-\nple hy\u00ad\nphen", "example hyphen", 2),
        ("en", "well-\nknown e-\nmail face-\nto-face", "well - known e-mail face - to - face", 3),
        ("en", "diffi- \r\n\r\n  cult becu-\nase", "difficult becuase", 2),
        ("en", "did n't didn 't DON’ T we 're don ' t", "did n't did n't do n't we 're do n't", 5),
        ("en", "the 's' and boys' t-shirts", "the ' s ' and boys ' t - shirts", 5),
        ("en", "memory¹² [3, 4]. m² 10²³ a[0]", "memory . | m² 10²³ a [ 0 ]", 5),
        ("en", "8.5.a ASP.NET Node.js", "8.5.a asp.net node.js", 3),
        ("pt", "educa-\nção disse-\nme dis-\nse guarda-\n-chuva", "educação disse me disse guarda-chuva", 4),
        ("pt", "fá-lo-ão vendê-las-emos parti-lo-ia", "farão lo venderemos las partiria lo", 3),
        ("pt", "Do rio às casas", "de o rio a as casas", 4),
        ("pt", "disse-me fazê-lo dá-se-lhe", "disse me fazê lo dá se lhe", 3),
        ("pt", "far-se-á o guarda-chuva bem-te-vi", "fará se o guarda-chuva bem-te-vi", 4),
        ("pt", "ele nos disse nos anos", "ele nos disse em os anos", 5),
        ("pt", "R$ 1.000,50 no 1.º dia", "r$ 1.000,50 em o 1.º dia", 5),
    ],
)
def test_tokens_and_words(lang, text, forms, words):
    assert layout(text, lang) == forms
    assert len(tokenise(text, lang=lang).word_form) == words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee came at 9 a.m. today.She left.", "dr. lee came at 9 a.m. today . | she left ."),
        ("it rained. we left", "it rained . | we left"),
        ("He left the U.S. The U.S. Army stayed.", "he left the u.s. | the u.s. army stayed ."),
        ("See no. 5. I said no. Go.", "see no . 5 . | i said no . | go ."),
        ('"Why?" he asked. "Go!" Ann said.', '" why ? " he asked . | " go ! " ann said .'),
        ('He said "go." "No."', 'he said " go . " | " no . "'),
        ("Wait ... now... The end", "wait ... now ... | the end"),
        ("It grew. [1] [2] It fell.", "it grew . | it fell ."),
        ("1. Mix it.\n2. Bake it.", "mix it . || bake it ."),
        ("My Title\nDogs bark at night.\nCats sleep.", "my title || dogs bark at night . || cats sleep ."),
        ("Dear Ann,\nThank you for the long letter.", "dear ann , || thank you for the long letter ."),
        ("We need:\n- eggs\n- milk", "we need : || eggs || milk"),
        ("Things\n• eggs\n• milk", "things || eggs || milk"),
        ("Steps\na) mix it\nb) bake it", "steps || mix it || bake it"),
        ("I. Dogs bark.\nII. Cats do not.", "dogs bark . || cats do not ."),
        ("Do this: (1) mix it; (2) bake it.", "do this : mix it ; bake it ."),
        ("2.1 Methods\n\n1.Mix it.\n2 - Bake it.", "methods || mix it . || bake it ."),
        ("A. B. Lee won.\nJ. Smith lost.", "a. b. lee won . || j. smith lost ."),
        ("How old is he? 12. He is young.", "how old is he ? | 12 . he is young ."),
        ("He had 1. She had 2. They shared.", "he had 1 . | she had 2 . | they shared ."),
        ("42.", "42 ."),
        (
            "It opened in spring.4 It shut. Go home.2 days passed.",
            "it opened in spring . | it shut . | go home . | 2 days passed .",
        ),
        ("See vol. I of it. I said no. I left.", "see vol. i of it . | i said no . | i left ."),
        (
            "We met Dr. He there. It is on 5th St. It's big.",
            "we met dr. he there . | it is on 5th st. | it 's big .",
        ),
        ("Read e.g. The Hobbit.", "read e.g. the hobbit ."),
        ("Dear Ann,\nthank you for the long letter.", "dear ann , || thank you for the long letter ."),
        ("However,\nI think that the plan has failed.", "however , i think that the plan has failed ."),
        ("In short,\n\nit failed.", "in short , it failed ."),
        ("school is fun\n\nsport is good too", "school is fun || sport is good too"),
        (
            "They agreed to fund\n\n\fnew buses.\n\fThen they left.",
            "they agreed to fund new buses . || then they left .",
        ),
        ("We all went to the\nBahamas for a week or two.", "we all went to the bahamas for a week or two ."),
        ("One\n\n* * *\n\nTwo", "one * * * || two"),
    ],
)
def test_sentences_and_paragraphs(text, expected):
    assert layout(text) == expected


@pytest.mark.parametrize("width", range(40, 100, 7))
def test_hard_wrapping_changes_nothing(width):
    paragraph = "The river ran past the old mill. Ann and I walked to London. It was a long way home. " * 5
    paragraphs = [paragraph.strip()] * 2
    wrapped = [textwrap.fill(each, width) for each in paragraphs]
    indented = [textwrap.fill(each, width, initial_indent="  ") for each in paragraphs]
    single = "\n\n".join(wrapped)
    layouts = [single, single.replace("\n", " \r\n\r\n"), "\n".join(indented)]
    assert {layout(text) for text in layouts} == {layout("\n\n".join(paragraphs))}


def test_ways_of_encoding_one_text_agree():
    plain = 'Title\n\n"The office café isn\'t open..." Việt 한국어.\nNext one.'
    variants = [
        unicodedata.normalize("NFD", plain),
        plain.replace("\n", "\r\n"),
        plain.replace("\n", "\r"),
        plain.replace(" ", "\u00a0"),
        "\ufeff" + plain.replace("ffi", "ﬃ").replace("open", "o\u00adpen").replace("...", "…"),
        plain.replace('"', "“", 1).replace('"', "”").replace("'", "’"),
    ]
    assert {layout(text) for text in variants} == {layout(plain)}


def test_shapes():
    tokens = tokenise("Ann NASA iPod 42 Dr. @CAPS1 #tag мир")
    letter, capital, inner = shapes.HAS_LETTER, shapes.CAPITALISED, shapes.INNER_CAPITAL
    assert (tokens.shape ^ shapes.SPACE_BEFORE).tolist() == [
        letter | capital,
        letter | capital | inner | shapes.ALL_CAPITALS,
        letter | inner,
        shapes.HAS_DIGIT,
        letter | capital | shapes.ABBREVIATION,
        letter | capital | inner | shapes.ALL_CAPITALS | shapes.HAS_DIGIT | shapes.PLACEHOLDER,
        letter | shapes.ADDRESS,
        letter | shapes.FOREIGN_SCRIPT,
    ]
    assert tokens.types.letters[tokens.form].tolist() == [3, 4, 4, 2, 2, 5, 3, 3]


def test_spans_point_into_the_original_text():
    text = "😀 Cafe\u0301\u00a0didn’t\r\nﬁt."
    tokens = tokenise("Another text first.", text)
    spans = zip(tokens.start[4:], tokens.end[4:], strict=True)
    assert [text[start:end] for start, end in spans] == ["😀", "Cafe\u0301", "did", "n’t", "ﬁ" + "t", "."]


def test_far_more_distinct_words_than_expected():
    words = [f"w{number}" for number in range(50_000)]
    tokens = tokenise(",".join(words[:25_000]) + " " + " ".join(words[25_000:]))
    assert spelled(tokens, tokens.word_form) == words


@given(st.text(st.characters(categories=["Ll", "Lo"], max_codepoint=0xD7A3), min_size=1))
def test_normalising_agrees_with_unicodedata(word):
    tokens = tokenise(unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word))
    first, second = np.split(tokens.form, tokens.text_tokens[1:2])
    assert first.tolist() == second.tolist()


PARTS = [
    *".,-'\"[]():@#$_/&?…\n\r \u00ad\u0301\u200b",
    "\n\n",
    "a",
    "I",
    "nos",
    "n't",
    "-se",
    "-á",
    "1",
    "Dr",
    "à",
    "://",
    "-\n",
    "\f",
    "’",
    "²",
    "•",
    "[1]",
    "1. ",
    "a) ",
    "spring.",
    "-lo-á",
]
awkward_texts = st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8"), max_size=40).map("".join)


@pytest.mark.parametrize("lang", ["en", "pt"])
@given(texts=st.lists(st.none() | awkward_texts, max_size=30))
def test_any_batch_keeps_the_contract(lang, texts):
    annotator = open_annotator("builtin", lang)
    tokens = annotator.annotate(pl.Series(texts, dtype=pl.String))
    assert (np.diff(tokens.sentence_words) > 0).all()
    assert (np.diff(tokens.paragraph_sentences) > 0).all()
    assert (tokens.sentence_tokens[tokens.text_sentences] == tokens.text_tokens).all()
    assert (tokens.paragraph_sentences[tokens.text_paragraphs] == tokens.text_sentences).all()
    assert (np.searchsorted(tokens.word_first, tokens.sentence_tokens) == tokens.sentence_words).all()
    assert not (tokens.shape[tokens.sentence_tokens[:-1]] & shapes.CONTINUES_WORD).any()
    assert (hash_strings(type_strings(tokens.types)) == tokens.types.hash).all()
    for row, text in enumerate(texts):
        span = slice(*tokens.text_tokens[row : row + 2])
        assert ((tokens.start[span] < tokens.end[span]) & (tokens.end[span] <= len(text or ""))).all()
        alone = annotator.annotate(pl.Series([text], dtype=pl.String))
        assert spelled(alone, alone.lemma) == spelled(tokens, tokens.lemma[span])
        assert (alone.head + span.start == tokens.head[span]).all()
        assert (
            np.diff(alone.sentence_tokens)
            == np.diff(tokens.sentence_tokens)[slice(*tokens.text_sentences[row : row + 2])]
        ).all()


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_plain_words_are_split_as_any_other_chunk(lang):
    """A word joiner is dropped, and keeps a chunk from the short cut."""
    words = "dog Dog DOG dOg I a iv Xi mix Dr etc gonna do Às ÉS Ça não straße ×a ª µm Āb 媪媪 Ÿe"
    chunks = [word + mark for word in words.split() for mark in ["", *',.;:!?)"(']]
    plain, general = (
        tokenise(*(f"{prefix}{chunk} Then\n{prefix}{chunk} more" for chunk in chunks), lang=lang)
        for prefix in ("", "\u2060")
    )
    for column in ("form", "word_form"):
        assert spelled(plain, getattr(plain, column)) == spelled(general, getattr(general, column))
    for column in ("shape", "word_first", "sentence_tokens"):
        assert getattr(plain, column).tolist() == getattr(general, column).tolist()
    assert (plain.end - plain.start).tolist() == (general.end - general.start).tolist()


@pytest.mark.parametrize("letter", ["b", "é", "ẹ", "©"])
def test_a_chunk_of_any_length_ends_at_its_space_or_with_its_text(letter):
    words = [letter * size + last for size in range(1, 36) for last in "cd"]
    for space in " \xa0\u2003":
        tokens = tokenise(*(f"{word}{space}{word}" for word in words), lang="pt")
        ends = tokens.end[tokens.text_tokens[1:] - 1]
        assert ends.tolist() == [2 * len(word) + 1 for word in words]
        assert "".join(spelled(tokens, tokens.form)) == "".join(2 * word for word in words)
