"""What people gain by reviewing the most doubtful scores: agreement against the share that they review."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prosa.analysis.evaluation.ratings import Rated
from prosa.metrics.samples import Samples
from prosa.model.calibration import disagree, tolerance

SHARES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)


def review_curve(parts: Sequence[Rated]) -> dict[str, Any] | None:
    """The `review` entry of a label or of one --by value. Each value has the same share of its rows reviewed.

    A reviewed row counts as if it had got the person's label. Without doubts there is no entry.
    """
    parts = [rated for rated in parts if np.isfinite(rated.doubt).all()]
    if not parts:
        return None
    wrong, reviewed, qwks = [], [], []
    for rated in parts:
        paired, rows = rated.paired, len(rated.rows)
        wrong.append(disagree(paired.scale, paired.human, paired.predicted, rated.cut))
        # Equal doubts are taken in a random order, since a table may be sorted by its labels.
        ranks = np.lexsort([np.random.default_rng(0).permutation(rows), -rated.doubt]).argsort()
        reviewed.append(ranks < np.round(np.array(SHARES)[:, None] * rows))
        final = np.where(reviewed[-1], paired.human, paired.predicted)
        with np.errstate(invalid="ignore"):
            qwks.append([Samples(np.ones((1, rows))).qwk(paired.human, each)[0] for each in final])
    is_wrong, is_reviewed = np.concatenate(wrong), np.concatenate(reviewed, axis=1)
    left = (is_wrong & ~is_reviewed).sum(axis=1)
    with np.errstate(invalid="ignore"):
        columns = {
            "share": SHARES,
            "reviewed": is_reviewed.sum(axis=1),
            "caught": 1 - left / is_wrong.sum(),
            "agreement": 1 - left / len(is_wrong),
            "agreement_of_rest": 1 - left / (~is_reviewed).sum(axis=1),
        }
    if all(rated.paired.is_ordered for rated in parts):
        columns["qwk"] = np.average(qwks, axis=0, weights=[len(rated.rows) for rated in parts])
    return {
        "agreement_is": _meaning(parts),
        "mean_doubt": np.concatenate([rated.doubt for rated in parts]).mean(),
        "disagreement": is_wrong.mean(),
        "curve": [dict(zip(columns, point, strict=True)) for point in zip(*columns.values(), strict=True)],
    }


def _meaning(parts: Sequence[Rated]) -> str:
    meanings = set()
    for rated in parts:
        scale = rated.paired.scale
        if rated.cut is not None:
            cut = f"{rated.cut:g}" if not rated.classes else [*rated.classes, "the top"][int(rated.cut)]
            meanings.add(f"the same side of the cut at {cut}")
        elif scale.classes or tolerance(scale) < scale.step:
            meanings.add("the same label")
        else:
            meanings.add(f"a label within {tolerance(scale):.3g} of the score")
    return meanings.pop() if len(meanings) == 1 else "as each --by value defines it"
