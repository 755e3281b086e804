"""Resumable Parquet datasets: a folder of parts, and a manifest that says which of them count."""
