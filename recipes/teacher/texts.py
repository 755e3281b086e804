"""The raw text that the teachers annotate. Each source yields texts, given the data and NLTK folders."""

import html
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from recipes.teacher.sentences import treebank_text

Source = Callable[[Path, Path], Iterator[str]]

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


def gsd(data: Path, _: Path) -> Iterator[str]:
    return iter(re.findall("^# text = (.*)", treebank_text(data, "pt_gsd-train"), re.MULTILINE))


def mac_morpho(data: Path, nltk: Path) -> Iterator[str]:
    """The corpus marks the first half of a contraction with `|+`; Bosque shows how the whole is spelled."""
    spelled = re.findall(
        r"^\d+-\d+\t(\w+)\t.*\n\d+\t(\w+)\t.*\n\d+\t(\w+)\t",
        treebank_text(data, "pt_bosque-train").lower(),
        re.MULTILINE,
    )
    contractions = {(first, second): whole for whole, first, second in spelled}
    words: list[str] = []
    previous = ""
    for line in _lines(nltk / "mac_morpho", "*.txt"):
        word, _, tag = line.strip().rpartition("_")
        whole = previous.endswith("|+") and contractions.get((words[-1].lower(), word.lower()))
        if whole:
            words[-1] = whole.capitalize() if words[-1][0].isupper() else whole
        elif previous.endswith("|+") and previous.startswith("V"):
            words[-1] += f"-{word}"
        else:
            words.append(word)
        if tag in (".", "?", "!"):
            # An article before the stop shows that words were lost; "Editoria" opens a page's heading.
            if previous != "ART" and "Editoria" not in words:
                yield _joined(" ".join(words))
            words = []
        previous = tag


def machado(_: Path, nltk: Path) -> Iterator[str]:
    for path in sorted((nltk / "machado").glob("[cr]o*/*.txt")):  # stories and novels
        for paragraph in path.read_text("cp1252", "ignore").split("\n\n"):
            if not paragraph.isupper():
                yield " ".join(paragraph.split())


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
        ("essay_br", _corpus("essay_br"), 300_000),
        ("porsimples", _corpus("porsimples"), 300_000),
        ("gsd", gsd, 300_000),
        ("mac_morpho", mac_morpho, 1_200_000),
        ("machado", machado, 550_000),
    ],
}
