from recipes.words.hunspell import read_paradigms

AFFIXES = """SET UTF-8
PFX R Y 2
PFX R 0 re [^rs]
PFX R 0 res s
SFX V Y 3
SFX V ar o [^c]ar
SFX V car quei car
SFX V ar á-lo ar
"""


def test_paradigms_hold_exactly_the_dictionarys_forms(tmp_path):
    (tmp_path / "x.aff").write_text(AFFIXES, encoding="utf-8")
    (tmp_path / "x.dic").write_text("3\nsecar/VR\namar/V\nmenas/ý\n", encoding="utf-8")
    paradigms = read_paradigms(tmp_path / "x.dic", ["Rio"])
    forms = {
        text + ending: stem.root
        for text, stems in paradigms.stems.items()
        for stem in stems
        for ending in paradigms.endings[stem.paradigm]
    }
    assert forms == {
        **dict.fromkeys(["secar", "sequei", "secá-lo"], "secar"),
        **dict.fromkeys(["ressecar", "ressequei", "ressecá-lo"], "ressecar"),
        **dict.fromkeys(["amar", "amo", "amá-lo"], "amar"),
        "rio": "rio",
    }
    assert [stem.capitalised for word in ("rio", "amo", "seco") for stem in paradigms.analyses(word)] == [
        True,
        False,
    ]
