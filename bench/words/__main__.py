"""python -m bench.words --data ... [--only SECTION]: print the tables of docs/word-data.md."""

import argparse
import importlib

from bench.tables import print_table
from recipes.words.sources import Sources

SECTIONS = ("syllables", "spelling", "language", "norms", "speed")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the packs' word data.")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="repeatable; default: all")
    parser.add_argument("--texts", type=int, help="use at most this many texts of each corpus")
    Sources.add_options(parser)
    options = parser.parse_args()
    for section in options.only or SECTIONS:
        measure = importlib.import_module(f"bench.words.{section}").measure
        header, *rows = measure(Sources.from_options(options), options.texts)
        print_table(section.capitalize(), header, rows)


if __name__ == "__main__":
    main()
