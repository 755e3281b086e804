"""The scheduling recipes, as the manual prints them."""

import re

from tests.run.corpora import ROOT


def recipe(language):
    page = (ROOT / "docs/scheduling.md").read_text(encoding="utf-8")
    [text] = re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    return text
