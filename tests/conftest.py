import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

#: These start first, so that neither test process is left to finish a long file alone.
SLOWEST = ("tests/test_docs.py", "tests/run/")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(prefix) for prefix in SLOWEST])


@pytest.fixture(scope="session")
def research_data():
    """The folder of real corpora, treebanks and norms, which is not part of the project."""
    folder = os.environ.get("PROSA_DATA")
    if not folder:
        pytest.skip("PROSA_DATA is not set")
    return Path(folder)
