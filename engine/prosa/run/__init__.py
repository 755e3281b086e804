"""Where work runs: shards, threads and Ray actors, and resumable datasets."""
