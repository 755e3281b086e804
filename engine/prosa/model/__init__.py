"""A trained model, its file, and scoring with it. Nothing here imports scikit-learn, LightGBM or SciPy.

A `trained.TrainedModel` has a `Head` for each label and --by value, whose predictor is plain data. `file`
stores it, and a `scorer.Scorer` applies it to batches of texts. `screen`, `signals` and `sketches` raise the
flags. Explanations rest on `profile`, `attribution`, `contributions` and `main_contributions`. `padding`
finds the sentences that are padding, and `trimming` measures texts without them. `calibration` gives each
score its interval and doubt, and `review` reads --cut and --review. `drift` compares a whole run with the
training texts.
"""
