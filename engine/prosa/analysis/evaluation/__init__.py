"""How well scores agree with people's ratings, or with another model's scores.

`questions` settles what to evaluate. `held_out` gets a model's scores of unseen rows, and `given` those that
a table holds, both as the types of `scores`. `ratings` pairs them with people's ratings, `results` measures
the pairs, and `judging` sets the figures beside their limits. `review` says what people gain by checking the
doubtful scores. `changes` compares two models, with `alignment`, `moves` and `paired_test`.
"""

from prosa.analysis.evaluation.held_out import on_new_rows, out_of_fold
from prosa.analysis.evaluation.questions import pair_second_raters, read_questions
from prosa.analysis.evaluation.results import Evaluation

__all__ = ["Evaluation", "on_new_rows", "out_of_fold", "pair_second_raters", "read_questions"]
