import html

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.corpus.text.repair import repair_texts

WORD_PASTE = """<!--[if gte mso 9]><xml><w:WordDocument><w:View>Normal</w:View></w:WordDocument></xml>
<![endif]--><style><!-- p.MsoNormal {margin:0cm} --></style><!--StartFragment-->
<p class=MsoListParagraph><![if !supportLists]><span style='mso-list:Ignore'>1.<span>&nbsp; </span></span>
<![endif]><span lang=EN-GB>We met in
<st1:place w:st="on">Bath</st1:place>.<a style='mso-footnote-id:ftn1' href="#_ftn1">[1]</a><o:p></o:p></span>
</p><div style='mso-element:footnote-list'><p>A note.</p></div><!--EndFragment-->"""


def repaired(text):
    return repair_texts(pl.Series([text])).item()


@pytest.mark.parametrize(
    ("damaged", "expected"),
    [
        ('<p dir="ltr">One.&nbsp;</p><p>Two.<br></p>', "One.\n\nTwo."),
        ("<P>One<P>Two", "One\n\nTwo"),
        ("It was long.<br /><br />I slept.", "It was long.\n\nI slept."),
        ("One.<br />\r\n<br />\r\nTwo.<br />\r\nThree.", "One.\n\nTwo.\nThree."),
        ("A <i>plain</i> text.\n\nIts lines\nstay.", "A plain text.\n\nIts lines\nstay."),
        ("<b>Title</b>\n\nIts lines stay.", "Title\n\nIts lines stay."),
        ("<p>A source's\n  lines do not.</p>", "A source's lines do not."),
        ("<p>un<b>like</b>ly</p><table><tr><td>a<td>b</table>", "unlikely\n\na\n\nb"),
        ("<p>One</p></p>two</div>three</br>four", "One\n\ntwo\n\nthree\nfour"),
        ("<p>Cut <strong>short", "Cut short"),
        ("<p>Dear <name>, x<y and y>z & a < b</p>", "Dear <name>, x<y and y>z & a < b"),
        ("<p>Use a &lt;p&gt; tag.</p>", "Use a <p> tag."),
        ("<p>" + "<font>" * 5000 + "Deep.</p><p>After.</p>", "Deep.\n\nAfter."),
        ("A educa&ccedil;&atilde;o &#233; d&#x27;ele", "A educação é d'ele"),
        ("Tom &amp;amp; Ana don&amp;#39;t", "Tom & Ana don't"),
        ("&lt;p&gt;One&amp;nbsp;two.&lt;/p&gt;&lt;p&gt;Three.&lt;/p&gt;", "One\xa0two.\n\nThree."),
        (WORD_PASTE, "We met in Bath."),
        ("We left._x000D_\nIt rained._x000D_It_x0009_cleared.", "We left.\nIt rained.\nIt\tcleared."),
        ("I donâ€™t know.", "I don’t know."),
        ("A educaÃ§Ã£o nÃ£o Ã© um luxo.", "A educação não é um luxo."),
        ("educaÃƒÂ§ÃƒÂ£o", "educação"),
        ("Ã‰ bom ir Ã  escola.", "É bom ir à escola."),
        ("â€œYes,â€ she said, â€œnowâ€?.", "“Yes,” she said, “now”."),
        ("N√£o, don‚Äôt.", "Não, don’t."),
        ("It ended.Â Then it began.", "It ended.\xa0Then it began."),
        ("Vou Ã  escola.", "Vou à escola."),
        ("O VOVÃ” NÃƒO VEIO, E A IRMÃƒ FICOU.", "O VOVÔ NÃO VEIO, E A IRMÃ FICOU."),
        ("Fun ðŸ˜€", "Fun 😀"),
        ("Fun í\xa0½í¸€", "Fun 😀"),
        ("donâ\x80\x99t", "don’t"),
        ("don‚Äôt", "don’t"),
        ("It\x92s", "It’s"),
        ("A IRMÃ É boa, e nÃ£o mente.", "A IRMÃ É boa, e não mente."),
        ("<p>n&Atilde;&pound;o</p>", "não"),
    ],
    ids=lambda text: text[:20],
)
def test_damage_is_undone(damaged, expected):
    assert repaired(damaged) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a < b, and x<y and y>z; a<b and c>d; if i<p then q>r",
        "Dear <name>, come to <address> at <time>, or write to <ana@example.org>. <3",
        "<Student> wrote <title> and <b>.",
        "AT&T; R&D; fish & chips; a.org/?a=1&copy=2",
        "A paragraph starts with <p> and ends with </p>.\nUse the <br> tag, or (<hr>).",
        "<p> is a tag. <br> is another.",
        "What <!-- means is a comment.",
        "NÃO, A IRMÃ É ALEMÃ. Ã é uma letra.",
        "«IRMÃ» “MAÇÃ” AMANHÃ… IRMÃ\xa0É IRMÃ—disse",
        "O 1º e a 2ª, a 30 °C; √2; “É”; você…”",
        "As letras “Ã” e «Â».",
        "<title>Bees</title> They dance.<note>Unclear.</note>",
        "photo_x1080_final",
        "  Spaces\r\nstay.\n",
    ],
)
def test_a_text_without_damage_is_left_as_it_is(text):
    assert repaired(text) == text


def test_rows_keep_their_places_and_the_input_is_not_changed():
    texts = pl.Series("text", [None, "<p>a</p>", "b", "nÃ£o"])
    assert repair_texts(texts).equals(pl.Series("text", [None, "a", "b", "não"]), check_names=True)
    assert texts[1] == "<p>a</p>"


@given(st.lists(st.sampled_from(["ação", "É", "<", ">", "&", "x<y", "don’t", "“a”", "<name>"]), min_size=1))
def test_any_paragraph_survives_html_and_mojibake(words):
    text = " ".join(["Não", *words])
    assert repaired(f"<p>{html.escape(text)}</p>") == text
    assert repaired(text.encode().decode("latin-1")) == text
