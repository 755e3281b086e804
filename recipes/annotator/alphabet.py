"""Build the Unicode tables that all languages share: python -m recipes.annotator.alphabet"""

import sys
import unicodedata
from pathlib import Path

import numpy as np

import prosa_data
from prosa_kernels.annotate import characters as chars

PLAIN = {
    **dict.fromkeys("‘’‚‛′ʼ´`‹›", "'"),
    **dict.fromkeys("“”„‟″«»¨", '"'),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("‒–―", "—"),
    **dict.fromkeys("。।", "."),
    "…": "...",
    "、": ",",
    "،": ",",
    "؟": "?",
    "œ": "oe",
    "Œ": "Oe",
    "ς": "σ",
}
COMPATIBLE = (range(0xFB00, 0xFB07), range(0xFF01, 0xFF5F), range(0x132, 0x134))  # ligatures, wide ASCII
SELECTORS = (range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0))


def replacement(character: str) -> str:
    code = ord(character)
    if unicodedata.category(character) in ("Cc", "Cf") or any(code in span for span in SELECTORS):
        return ""
    form = "NFKC" if any(code in span for span in COMPATIBLE) else "NFC"
    return "".join(PLAIN.get(part, part) for part in unicodedata.normalize(form, character))


def kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] == "L":
        is_latin = ord(character) < 0x370 or unicodedata.name(character, "").startswith("LATIN")
        return chars.LETTER | chars.UPPER * (category in ("Lu", "Lt")) | chars.FOREIGN * (not is_latin)
    return {"N": chars.DIGIT, "M": chars.MARK}.get(category[0], 0)


def composed_from(character: str) -> tuple[str, str] | None:
    """The two characters that NFC merges into this one."""
    parts = unicodedata.normalize("NFD", character)
    if len(parts) < 2 or unicodedata.normalize("NFC", parts) != character:
        return None
    first = unicodedata.normalize("NFC", parts[:-1])
    return (first, parts[-1]) if len(first) == 1 else None


def pair_key(first: str, second: str) -> int:
    return ord(second) << chars.CODE_BITS | ord(first)


def main() -> None:
    kind = np.zeros(sys.maxunicode + 1, np.uint8)
    case_shift = np.zeros(0x1E944, np.int32)  # The last script with capitals ends here.
    replacements, composed = {}, {}
    for code in range(len(kind)):
        character = chr(code)
        if unicodedata.category(character) in ("Cn", "Co", "Cs"):
            continue
        kind[code] |= kind_of(character)
        if kind[code] & chars.UPPER:
            case_shift[code] = ord(character.lower()[0].replace("ς", "σ")) - code
        if (plain := replacement(character)) != character:
            assert len(plain) <= min(len(character.encode()), chars.LONGEST_REPLACEMENT)
            kind[code] |= chars.REPLACED
            replacements[code] = [*map(ord, plain.ljust(chars.LONGEST_REPLACEMENT, "\0"))]
        if pair := composed_from(character):
            kind[ord(pair[1])] |= chars.COMPOSES
            composed[pair_key(*pair)] = code
    pairs = sorted(composed)
    arrays = {
        "kind": kind,
        "case_shift": case_shift,
        "replaced": np.array(list(replacements), np.int64),
        "replacements": np.array(list(replacements.values()), np.int32),
        "pairs": np.array(pairs, np.int64),
        "composed": np.array([composed[pair] for pair in pairs], np.int32),
    }
    for name, array in arrays.items():
        np.save(Path(prosa_data.__file__).parent / "unicode" / name, array)


if __name__ == "__main__":
    main()
