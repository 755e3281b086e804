"""python -m recipes.words LANGUAGE --data ... : rebuild data/prosa_data/LANGUAGE/words/."""

import argparse
from pathlib import Path

from prosa.language.pack import DATA
from recipes.languages import recipe_languages
from recipes.words.build import build
from recipes.words.sources import Sources


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Rebuild a language pack's word data.")
    parser.add_argument("language", choices=recipe_languages())
    parser.add_argument("--out", type=Path, help="the folder to write; by default the pack's words/")
    parser.add_argument("--seed", type=int, default=0)
    Sources.add_options(parser)
    options = parser.parse_args(arguments)
    folder = options.out or DATA / options.language / "words"
    build(options.language, Sources.from_options(options), folder, options.seed)


if __name__ == "__main__":
    main()
