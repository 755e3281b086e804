"""Write this release's model fixture: `python -m recipes.models.fixture`.

Every later release must open it and give nearly the same scores, so never rewrite one that has been released.
"""

import dataclasses
from pathlib import Path

import polars as pl

import prosa

_ROOT = Path(__file__).parents[2]
#: Between them they use every predictor form and every kind of n-gram.
_LABELS = {
    "auto": {},
    "bayes": {"learner": "naive-bayes", "features": "unigrams,linguistic", "select": "infogain"},
    "svm": {
        "learner": "svm-rbf",
        "classes": "low=1..2,middle=3,high=4..5",
        "hierarchy": "low,neural:(middle,high)",
    },
}


def main() -> None:
    essays = pl.read_csv(_ROOT / "data/samples/essays.csv")
    models = [
        prosa.train(essays[:40], name, raters="score", lang="en", folds=2, **options).trained
        for name, options in _LABELS.items()
    ]
    heads = [head for model in models for head in model.heads]
    model = prosa.Model(dataclasses.replace(models[0], heads=heads))
    path = _ROOT / "tests/learn/fixtures" / f"{prosa.__version__}.prosa"
    path.parent.mkdir(exist_ok=True)
    model.save(path)
    # The texts are kept too, so that the samples may change.
    scores = model.score(essays[40:]).select("raw_auto", "raw_bayes", "p_svm_high")
    scores.with_columns(essays["text"][40:]).write_csv(path.with_suffix(".csv"))


if __name__ == "__main__":
    main()
