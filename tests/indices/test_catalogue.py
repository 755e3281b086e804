import json
import re

from prosa.extraction import FAMILIES, ExtractionSpec, Extractor, Lexicon, catalogue, describe_catalogue
from recipes import index_page


def test_names_are_plain_and_distinct():
    names = [index.name for index in catalogue()]
    assert len({*names, *FAMILIES}) == len(names) + len(FAMILIES)
    assert all(re.fullmatch(r"[a-z][a-z0-9_]*", name) for name in names)


def test_each_language_has_200_indices_without_a_source():
    assert all(len(Extractor(ExtractionSpec(lang=lang)).names) >= 200 for lang in ("en", "pt"))


def test_every_index_is_described():
    for entry in json.loads(json.dumps(describe_catalogue(), allow_nan=False)):
        assert entry["definition"].endswith(".") and entry["unit"], entry["name"]
        assert re.search(r"\d{4}", entry["citation"]), entry["name"]


def test_all_76_features_of_the_education_study_are_reachable():
    units = Lexicon("picture", "units", ("carro",), ("carro",), ((0,),))
    indices = Extractor(ExtractionSpec(lang="pt", lexicons=(units,))).indices
    given_with_extra = {68, 69, 72, 73}  # writing time, picture, age and order are no properties of the text
    assert {row for index in indices for row in index.education_rows} == set(range(1, 77)) - given_with_extra


def test_the_docs_page_is_current():
    is_current = index_page.PAGE.read_text("utf-8") == index_page.render()
    assert is_current, "run: python -m recipes.index_page"
