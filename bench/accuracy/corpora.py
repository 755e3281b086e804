"""The corpora, how each is cross-validated, and which of its rows the default scorer was designed on."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

TRAITS = ("cohesion", "syntax", "vocabulary", "phraseology", "grammar", "conventions")


class Task(NamedTuple):
    corpus: str
    labels: tuple[str, ...]
    figure: str
    options: dict[str, Any]

    def read(self, data: Path) -> pl.DataFrame:
        """A corpus of several files has + between their names."""
        files = (data / "corpora" / f"{name}.parquet" for name in self.corpus.split("+"))
        return pl.concat(map(pl.read_parquet, files), how="diagonal_relaxed")

    def is_development(self, frame: pl.DataFrame) -> pl.Series:
        """A third of the rows, or of the articles. Under an official split, its training part."""
        if "split" in self.options:
            return frame["split"] == "train"
        keys = frame["article" if "article" in frame.columns else "id"]
        return pl.Series([zlib.crc32(str(key).encode()) % 3 == 0 for key in keys])


_EN, _PT = {"lang": "en"}, {"lang": "pt"}
_SOURCE = {"source_column": "source"}
_PROMPTS = _EN | {"group": "prompt"}
_OFFICIAL = _EN | {"split": "split"}

TASKS = {
    "ellipse": Task("ellipse", TRAITS, "rmse", _EN),
    "clear": Task("clear", ("easiness",), "rmse", _EN),
    "onestopenglish": Task(
        "onestopenglish", ("level",), "accuracy", _EN | {"group": "article", "classes": "ele,int,adv"}
    ),
    "essay_br": Task("essay_br", ("score",), "qwk", _PT),
    "essay_br_both": Task("essay_br+essay_br_more", ("score",), "qwk", _PT),
    "asap": Task("asap", ("score",), "qwk", _EN | {"by": "prompt"}),
    "uol_essays": Task("uol_essays", ("score",), "qwk", _PT),
    "porsimples": Task(
        "porsimples", ("level",), "accuracy", _PT | {"group": "article", "classes": "STR,NAT,ORI"}
    ),
    "school_stages_pt": Task("school_stages_pt", ("level",), "accuracy", _PT | {"classes": "1,2,3,4"}),
    "summaries": Task("summaries", ("content", "wording"), "rmse", _PROMPTS),
    "summaries+source": Task("summaries", ("content", "wording"), "rmse", _PROMPTS | _SOURCE),
    "short_answers": Task("short_answers", ("label",), "accuracy", _OFFICIAL),
    "short_answers+source": Task("short_answers", ("label",), "accuracy", _OFFICIAL | _SOURCE),
}
