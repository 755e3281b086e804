"""What drives a model, and each of its scores.

`overview` is about a model as a whole, `texts` about each text's score, and `rounding` about the step from a
raw estimate to a score. `sentences` words the contributions. `results` holds what `prosa.explain` returns.
"""
