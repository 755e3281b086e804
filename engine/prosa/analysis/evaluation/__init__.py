"""How well a model's scores agree with people's ratings.

`questions` settles what to evaluate, `held_out` gets the scores of unseen rows, `ratings` pairs them with
people's ratings, and `results` measures the pairs. `review` says what people gain by checking the
doubtful scores.
"""

from prosa.analysis.evaluation.held_out import on_new_rows, out_of_fold
from prosa.analysis.evaluation.questions import pair_second_raters, read_questions
from prosa.analysis.evaluation.results import Evaluation

__all__ = ["Evaluation", "on_new_rows", "out_of_fold", "pair_second_raters", "read_questions"]
