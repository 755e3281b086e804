"""How often `wrong_language` flags texts in the right language, and in others."""

from pathlib import Path

import polars as pl

from bench.words.corpora import Rows, corpus_texts, tokenised
from prosa.language.detect import wrong_language
from prosa.language.pack import languages, load_pack
from recipes.words.sources import Sources

_CORPORA = {
    "en": ("ellipse", "summaries", "short_answers", "clear"),
    "pt": ("essay_br", "uol_essays", "school_stages_pt"),
}
_EUROPARL = ("english", "portuguese", "spanish", "french", "italian", "german", "dutch", "finnish", "greek")


def openings(texts: pl.Series, words: int) -> pl.Series:
    return texts.str.extract_all(r"\S*\p{L}\S*").list.head(words).list.join(" ")


def samples(sources: Sources, limit: int | None) -> dict[str, pl.Series]:
    found = {
        f"{name} ({language})": corpus_texts(sources, name, limit)
        for language, names in _CORPORA.items()
        for name in names
    }
    corpora = sources.nltk_data / "corpora"
    for name in _EUROPARL:
        lines = _lines(min((corpora / "europarl_raw" / name).iterdir()))
        found[f"Europarl sentences, {name.capitalize()}"] = pl.Series(lines[:limit])
    others = [
        file for file in sorted((corpora / "udhr2").glob("*.txt")) if file.stem[:3] not in ("eng", "por")
    ]
    found["UDHR, one text per language"] = pl.Series([" ".join(_lines(file))[:2000] for file in others])
    return found


def measure(sources: Sources, limit: int | None) -> Rows:
    yield (
        "Texts",
        "Number",
        *(f"{part}, as {language}" for language in languages() for part in ("whole", "5 words")),
    )
    for name, texts in samples(sources, limit).items():
        flags = (
            wrong_language(tokenised(language, part), load_pack(language))
            for language in languages()
            for part in (texts, openings(texts, 5))
        )
        yield name, len(texts), *(f"{flagged.mean():.2%}" for flagged in flags)


def _lines(file: Path) -> list[str]:
    return [
        line for line in file.read_text(encoding="utf-8", errors="replace").splitlines() if len(line) > 40
    ]
