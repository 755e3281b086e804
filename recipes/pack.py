"""Rebuild one language pack from its sources: python -m recipes.pack LANGUAGE WORK --data ... --nltk-data ...

Every step is seeded. The teacher and its annotations are kept in WORK, and reused when they are there.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from recipes.languages import recipe_languages
from recipes.stamp import stamp
from recipes.words.sources import Sources

#: In the order in which they run. Each reads what the earlier ones wrote.
STEPS = (
    "teacher",
    "annotator",
    "annotator.usual_tags",
    "words",
    "word_order",
    "spelling",
    "segmenter",
    "errors",
    "phrases",
)


def _run(recipe: str, *arguments: object) -> None:
    """In a process of its own, since a process keeps the arrays of a pack that it has once read."""
    subprocess.run([sys.executable, "-m", f"recipes.{recipe}", *map(str, arguments)], check=True)


def _teach(language: str, sources: Sources, work: Path, silver: Path) -> None:
    teacher, sentences = work / f"{language}-teacher.pt", work / f"{language}-raw.txt"
    work.mkdir(parents=True, exist_ok=True)
    if not teacher.exists():
        _run("teacher.train", language, sources.data, teacher)
    if not sentences.exists():
        _run("teacher.gather", language, sources.data, sources.nltk_data, sentences)
    _run("teacher.annotate", language, teacher, sentences, silver)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=recipe_languages())
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="run only these")
    Sources.add_options(parser)
    options = parser.parse_args()
    language, sources = options.language, Sources.from_options(options)
    silver = options.work / f"{language}-silver"
    arguments = {
        "annotator": ["--silver", silver, *sources.as_options()],
        "words": sources.as_options(),
        "spelling": [sources.data, "--share", sources.share],
    }
    for step in (step for step in STEPS if step in options.steps):
        if step == "teacher":
            _teach(language, sources, options.work, silver)
        else:
            _run(step, language, *arguments.get(step, [sources.data]))
    stamp(language)


if __name__ == "__main__":
    main()
