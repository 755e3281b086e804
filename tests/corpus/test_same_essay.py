"""The same essay gets the same values however it arrived."""

import html
import random
import re
import textwrap
from pathlib import Path

import polars as pl
import pytest

import prosa
from prosa.sklearn import Indices
from tests.corpus.written import open_document, pdf, rich_text, run, typeset, word

SAMPLES = Path(__file__).parents[2] / "data" / "samples"


def as_html(paragraphs, chance):
    opening = chance.choice(["<p>", '<p dir="ltr" style="text-align: left;">', "<p class=MsoNormal>"])
    ending = chance.choice(["</p>", "&nbsp;</p>\n", "<br></p><p><br></p>", "<o:p></o:p></p>"])
    marked = ("".join(f"<span>{html.escape(part)}</span>" for part in cut(p, chance)) for p in paragraphs)
    return "".join(opening + p + ending for p in marked).encode("ascii", "xmlcharrefreplace").decode()


def as_word(paragraphs, chance):
    runs = ("".join(run(html.escape(part)) for part in cut(p, chance)) for p in paragraphs)
    return word("".join(f"<w:p>{p}</w:p>" for p in runs))


def as_open_document(paragraphs, chance):
    spans = ("".join(f"<text:span>{html.escape(s)}</text:span>" for s in cut(p, chance)) for p in paragraphs)
    return open_document("".join(f"<text:p>{p}</text:p>" for p in spans))


def as_rich_text(paragraphs, chance):
    escaped = ([re.sub(r"[\\{}]", r"\\\g<0>", part) for part in cut(p, chance)] for p in paragraphs)
    return rich_text("".join("".join(rf"{{\i {part}}}" for part in p) + "\\par\n" for p in escaped))


def as_pdf(paragraphs, chance):
    leading, gap, indent = chance.choice([(14, 10, 0), (28, 0, 4), (14, 0, 4)])
    pages = typeset(paragraphs, leading, gap, indent, height=chance.randrange(10, 40))
    return pdf([[*lines, (300, 40, number)] for number, lines in enumerate(pages, 1)])


def wrapped(paragraphs, chance, indent=""):
    wrapper = textwrap.TextWrapper(chance.randrange(60, 90), indent, break_long_words=False)
    return [wrapper.wrap(paragraph) for paragraph in paragraphs]


def hard_wrapped(paragraphs, chance):
    return "\n\n".join(map("\n".join, wrapped(paragraphs, chance)))


def double_spaced(paragraphs, chance):
    indent, between = chance.choice([("    ", "\n\n"), ("", "\n\n\n\n")])
    return between.join(map("\n\n".join, wrapped(paragraphs, chance, indent)))


def hyphenated(paragraphs, chance):
    """A long word that does not fit a line is split at its end."""
    width, lines = chance.randrange(60, 90), []
    for paragraph in paragraphs:
        lines += ["", ""]
        for token in paragraph.split():
            if (room := width - len(lines[-1])) >= len(token) or not lines[-1]:
                lines[-1] += token + " "
                continue
            if room > 3 and len(token) > 7 and token.isalpha() and token.islower():
                at = min(room - 1, len(token) - 3)
                lines[-1], token = f"{lines[-1]}{token[:at]}-", token[at:]
            lines.append(token + " ")
    return "\n".join(map(str.rstrip, lines[1:]))


def mojibake(paragraphs, chance):
    import ftfy.bad_codecs  # noqa: F401

    return "\n\n".join(paragraphs).encode().decode(chance.choice(["sloppy-windows-1252", "latin-1"]))


def cut(paragraph, chance):
    """Formatting changes anywhere, even within a word."""
    first, second = sorted(chance.choices(range(len(paragraph)), k=2))
    return paragraph[:first], paragraph[first:second], paragraph[second:]


#: Each form's writer, and its suffix if it is a file and not a cell.
FORMS = {
    "plain file": (lambda paragraphs, _: "\r\n\r\n".join(paragraphs).encode("utf-16"), ".txt"),
    "HTML cell": (as_html, None),
    "escaped HTML cell": (lambda *given: html.escape(as_html(*given)), None),
    "workbook cell": (lambda paragraphs, _: "_x000D_\n_x000D_\n".join(paragraphs), None),
    "HTML file": (lambda *given: f"<!DOCTYPE html><html><body>{as_html(*given)}</body></html>", ".html"),
    "Word": (as_word, ".docx"),
    "OpenDocument": (as_open_document, ".odt"),
    "RTF": (as_rich_text, ".rtf"),
    "PDF": (as_pdf, ".pdf"),
    "hard-wrapped": (hard_wrapped, None),
    "double-spaced": (double_spaced, None),
    "hyphenated": (hyphenated, None),
    "mojibake": (mojibake, None),
}
#: These can hide whether a full line ended a paragraph, or whether a misspelt word had a hyphen of its own.
LOSSY = ("PDF", "hard-wrapped", "double-spaced", "hyphenated")


def paragraphs_of(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def changed(texts, lang, form, save):
    """The texts whose values differ in this form, each with the indices that do."""
    write, suffix = FORMS[form]
    chance = random.Random(form)
    essays = [paragraphs_of(text) for text in texts]
    given = [write(essay, chance) for essay in essays]
    if suffix:
        given = [save(f"{number}{suffix}", content) for number, content in enumerate(given)]
    clean, other = (
        prosa.extract(inputs, lang=lang, workers=1).drop("id").fill_nan(None).to_dicts()
        for inputs in (["\n\n".join(essay) for essay in essays], given)
    )
    differences = ([name for name in a if a[name] != b[name]] for a, b in zip(clean, other, strict=True))
    return {text: names for text, names in zip(texts, differences, strict=True) if names}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("lang", ["en", "pt"])
def test_the_samples(save, lang, form):
    texts = [path.read_text("utf-8") for path in sorted((SAMPLES / lang).glob("*.txt"))]
    if lang == "en":
        texts += pl.read_csv(SAMPLES / "essays.csv")["text"].to_list()
    assert changed(texts, lang, form, save) == {}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("lang", "corpus"), [("en", "ellipse"), ("pt", "essay_br")])
def test_pupils_essays(save, research_data, lang, corpus, form):
    texts = pl.read_parquet(research_data / "corpora" / f"{corpus}.parquet")["text"].sample(100, seed=0)
    # The PDF's font has only these characters.
    texts = [text.encode("cp1252", "ignore").decode("cp1252") if form == "PDF" else text for text in texts]
    assert len(changed(texts, lang, form, save)) <= (6 if form in LOSSY else 0)


def test_every_way_in_repairs_texts_and_sources(save):
    clean, damaged = "Pupils don’t sleep.\n\nThey yawn.", "<p>Pupils donâ€™t sleep.</p><p>They&#32;yawn.</p>"

    def results(text):
        table = pl.DataFrame({"text": [text], "passage": [text]})
        return [
            prosa.extract(table, lang="en", source_column="passage").fill_nan(None).rows(),
            prosa.extract([clean], lang="en", source=save("source.txt", text)).fill_nan(None).rows(),
            Indices(lang="en", indices="words,paragraphs").fit_transform([text]).tolist(),
            prosa.annotate([text], lang="en"),
        ]

    assert results(damaged) == results(clean)
