"""The raw text that the teachers annotate. Each source yields texts, given the data and NLTK folders."""

import html
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from recipes.models.corpora import essay_br

Source = Callable[[Path, Path], Iterator[str]]

_FULL_PARAGRAPH = 300  # characters
_SPACED = re.compile(r" (?=[.,;:!?%)\]]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=[(\[$]) |(?<=\w-) ")
_QUOTED = re.compile(r"(?:``?|\") ([^`\"]*?) (?:''?|\")(?!\w)")


def _joined(tokenised: str) -> str:
    """Undo a corpus's own tokenisation, so that ours can take its place."""
    return _SPACED.sub("", _QUOTED.sub(r'"\1"', tokenised)).replace("``", '"').replace("''", '"')


def _corpus(name: str) -> Source:
    return lambda data, _: iter(pl.read_parquet(data / "corpora" / f"{name}.parquet")["text"])


def _lines(folder: Path, pattern: str, encoding: str = "latin-1") -> Iterator[str]:
    for path in sorted(folder.glob(pattern)):
        yield from path.read_text(encoding).splitlines()


def masc(_: Path, nltk: Path) -> Iterator[str]:
    for line in _lines(nltk / "masc_tagged", "*/*.txt", "utf-8"):
        yield _joined(" ".join(item.rpartition("_")[0] for item in line.split()))


def state_of_the_union(_: Path, nltk: Path) -> Iterator[str]:
    for pattern in ("19[89]*.txt", "20*.txt"):
        yield from (line.replace("(Applause.)", "") for line in _lines(nltk / "state_union", pattern))


def framenet(_: Path, nltk: Path) -> Iterator[str]:
    # The units with even numbers hold more than enough sentences.
    for path in sorted((nltk / "framenet_v17" / "lu").glob("*[02468].xml")):
        for text in re.findall("<text>(.*?)</text>", path.read_text("utf-8")):
            yield _joined(html.unescape(text))


def wordnet_examples(_: Path, nltk: Path) -> Iterator[str]:
    for line in _lines(nltk / "wordnet", "data.verb"):
        for example in re.findall('"([^"]{20,})"', line):
            yield example[0].upper() + example[1:] + "." * example[-1].isalnum()


def product_reviews(_: Path, nltk: Path) -> Iterator[str]:
    for line in _lines(nltk, "product_reviews_?/*.txt"):
        if not line.startswith("*"):
            yield _joined(line.partition("##")[2])


def essays_pt(data: Path, _: Path) -> Iterator[str]:
    return iter(essay_br(data)["text"])


def wikipedia_pt(data: Path, _: Path) -> Iterator[str]:
    """Paragraphs of some length: the short ones are mostly formulas about towns, asteroids and species."""
    for article in pl.read_parquet(data / "text" / "pt_wikipedia.parquet")["text"]:
        yield from (paragraph for paragraph in article.split("\n\n") if len(paragraph) >= _FULL_PARAGRAPH)


def machado(_: Path, nltk: Path) -> Iterator[str]:
    for path in sorted((nltk / "machado").glob("[cr]o*/*.txt")):  # stories and novels
        for paragraph in path.read_text("cp1252", "ignore").split("\n\n"):
            if not paragraph.isupper():
                yield " ".join(paragraph.split())


#: The sources that pupils wrote.
STUDENTS = ("summaries", "essay_br")
#: Each source, with the most tokens to take from it.
SOURCES: dict[str, list[tuple[str, Source, int]]] = {
    "en": [
        ("summaries", _corpus("summaries"), 550_000),
        ("onestopenglish", _corpus("onestopenglish"), 300_000),
        ("masc", masc, 600_000),
        ("framenet", framenet, 750_000),
        ("state_of_the_union", state_of_the_union, 120_000),
        ("wordnet_examples", wordnet_examples, 60_000),
        ("product_reviews", product_reviews, 140_000),
    ],
    "pt": [
        ("essay_br", essays_pt, 400_000),
        ("porsimples", _corpus("porsimples"), 300_000),
        ("wikipedia", wikipedia_pt, 2_000_000),
        ("machado", machado, 550_000),
    ],
}
