"""Give each pack the version that its contents call for: python -m recipes.stamp"""

import hashlib
import json

from prosa.language.pack import DATA, languages

_WITHOUT_EFFECT = ("pack.json", "validity.tsv")


def content_version(language: str) -> str:
    """A digest of everything that a value can depend on, so that no change goes unrecorded."""
    digest = hashlib.sha256()
    for file in sorted(path for folder in (language, "unicode") for path in (DATA / folder).rglob("*.*")):
        if file.name not in _WITHOUT_EFFECT:
            digest.update(file.relative_to(DATA).as_posix().encode() + file.read_bytes())
    return digest.hexdigest()[:10]


def stamp(language: str) -> None:
    file = DATA / language / "pack.json"
    description = json.loads(file.read_text(encoding="utf-8")) | {"version": content_version(language)}
    file.write_text(json.dumps(description) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for each in languages():
        stamp(each)
