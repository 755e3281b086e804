"""Telling whether the texts and scores of a run are like those that a model was trained on.

`measures` says what is compared, and gives its value for each text. A model keeps a `baseline` of those
values. While it scores, a `watch` adds them up in whole numbers, so the sums of shards can be merged in any
order. `verdict` turns the sums into what moved.
"""
