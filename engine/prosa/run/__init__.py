"""Where work runs: shards, threads and Ray actors, and resumable datasets."""

#: The text in each part of a dataset: enough work that one driver can feed some 500 workers.
SHARD_MEGABYTES = 16.0
