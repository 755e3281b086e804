"""A trained model, its file, and scoring with it. Nothing here imports scikit-learn, LightGBM or SciPy.

A `TrainedModel` has a `Head` for each label and --by value, whose `Predictor` is plain data. `load_model`
opens one, and a `Scorer` applies it to batches of texts. The modules `screen`, `signals` and `sketches` raise
the flags, and `profile`, `contributions` and `attribution` are what explanations rest on.
"""

from prosa.model.loading import LoadedModel, load_model
from prosa.model.predictors import Predictor
from prosa.model.scorer import Scorer, open_scorer
from prosa.model.trained import Head, TrainedModel

__all__ = ["Head", "LoadedModel", "Predictor", "Scorer", "TrainedModel", "load_model", "open_scorer"]
