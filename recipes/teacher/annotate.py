"""Write silver shards: python -m recipes.teacher.annotate LANG WEIGHTS SENTENCES FOLDER"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from recipes.teacher.predict import Teacher
from recipes.teacher.sentences import Sentence
from recipes.teacher.settings import SETTINGS

_SHARD_TOKENS = 250_000


def shards(path: Path) -> Iterator[list[Sentence]]:
    shard, count = [], 0
    for line in path.read_text("utf-8").removesuffix("\n").split("\n"):
        shard.append(Sentence(line.split("\t")))
        count += len(shard[-1].forms)
        if count >= _SHARD_TOKENS:
            yield shard
            shard, count = [], 0
    if shard:
        yield shard


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang", choices=SETTINGS)
    parser.add_argument("weights", type=Path)
    parser.add_argument("sentences", type=Path, help="what recipes.teacher.gather wrote")
    parser.add_argument("folder", type=Path, help="shards that are already there are kept")
    arguments = parser.parse_args()
    settings = SETTINGS[arguments.lang]
    teacher = Teacher(settings, arguments.weights)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for number, shard in zip(range(settings.shards), shards(arguments.sentences), strict=False):
        path = arguments.folder / f"{number:03}.conllu"
        if not path.exists():
            teacher.annotate(shard)
            partial = path.with_suffix(".partial")
            partial.write_text("".join(f"{sentence.conllu()}\n" for sentence in shard), "utf-8")
            partial.rename(path)
            print(f"{path} CPU {time.process_time():.0f} s", flush=True)


if __name__ == "__main__":
    main()
