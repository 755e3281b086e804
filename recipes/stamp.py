"""Give each changed pack a new version: python -m recipes.stamp [--same-values]"""

import argparse
import json

from prosa.language.pack import DATA, Pack


def stamp(language: str, same_values: bool = False) -> None:
    """Record the digest of the pack's contents, which a test checks, so that no change goes unnoticed."""
    file = DATA / language / "pack.json"
    pack = Pack(file.parent)
    if (digest := pack.digest()) != pack.settings.digest:
        stamps = {"version": pack.version if same_values else digest, "digest": digest}
        settings = json.loads(file.read_text(encoding="utf-8")) | stamps
        file.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--same-values",
        action="store_true",
        help="keep the version, when you have checked that no value moves",
    )
    options = parser.parse_args()
    for file in DATA.glob("*/pack.json"):
        stamp(file.parent.name, options.same_values)
