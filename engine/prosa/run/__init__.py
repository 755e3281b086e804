"""Doing the work on a whole corpus, with threads or on Ray, as a stream of rows or into a dataset.

Nothing is imported here, because `--workers` has to limit the libraries before they load. Start at `job`.

- `job` runs a `Job` as one ordered stream of rows, and `store` runs it into a dataset.
- `work` is what is done to each batch, `shards` is what a worker is given, and `summary` records the run.
- `executors` chooses between the pools in `threads` and `ray`, `pool` says what both offer, and `cores`
  counts the workers.
- `isolation` finds the texts that kill a worker.
"""
