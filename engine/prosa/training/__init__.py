"""From labelled texts to a model, in the order in which `prosa.train` takes the steps.

1. `one_candidate` or `candidate_grid` says what to fit.
2. `open_labelled` and `read_examples` give the `Examples`, with their features, and each label's `Target`.
3. `assign_folds` and `cross_validate` give an `Outcome` for each target and candidate: its held-out scores.
4. `assemble` makes a model of that `Training`, with its estimates.

`memory` refuses a job that would not fit, and says how many fits may run at once.

Nothing is imported here, since `evaluate` needs only `copies`, and the learners take a second to load.
"""
