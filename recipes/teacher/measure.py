"""A teacher's accuracy given gold tokens: python -m recipes.teacher.measure LANG DATA WEIGHTS [--dev]"""

import numpy as np

from prosa_kernels.model import relations
from recipes.teacher.predict import Teacher
from recipes.teacher.sentences import Sentence, read_treebank
from recipes.teacher.settings import SETTINGS, command_line
from recipes.teacher.train import held_out

_BASE = np.array([relations.NAMES.index(name.partition(":")[0]) for name in relations.NAMES])


def accuracy(teacher: Teacher, gold: list[Sentence]) -> str:
    guessed = [Sentence(sentence.forms) for sentence in gold]
    teacher.annotate(guessed)
    right, guess = (
        np.hstack([[s.tags, s.features, s.heads, _BASE[s.relations]] for s in sentences])
        for sentences in (gold, guessed)
    )
    tags, features, heads, labels = right == guess
    return " | ".join(f"{100 * hits.mean():.1f}" for hits in (tags, features, heads, heads & labels))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--dev", action="store_true", help="also the dev sets: never choose by these")
    arguments = parser.parse_args()
    settings = SETTINGS[arguments.lang]
    teacher = Teacher(settings, arguments.weights)
    print("| Sentences | UPOS | Features | UAS | LAS |\n|---|---|---|---|---|")
    print(f"| held out of train | {accuracy(teacher, held_out(arguments.data, settings))} |")
    for name in settings.dev if arguments.dev else ():
        print(f"| {name} | {accuracy(teacher, list(read_treebank(arguments.data, name)))} |")


if __name__ == "__main__":
    main()
