"""The treebanks that annotators are measured on, and the spaCy pipelines that are measured beside ours."""

import gzip
from pathlib import Path

PIPELINES = {"en": "en_core_web_sm", "pt": "pt_core_news_md"}


def read_blocks(data: Path, name: str, split: str) -> list[str]:
    """The CoNLL-U of each sentence."""
    text = gzip.decompress((data / "treebanks" / f"{name}-{split}.conllu.gz").read_bytes()).decode()
    return text.strip().split("\n\n")
