"""Turn a Hunspell dictionary into stems and paradigms: millions of forms in a few megabytes, exactly."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_FORBIDDEN = "ý"
_TAIL = 3  # A root's last letters rule out most conditions, and many roots share them.


class _Rule(NamedTuple):
    strip: str
    add: str


class Stem(NamedTuple):
    root: str  # in lower case
    paradigm: int
    capitalised: bool


class Paradigms:
    """Every form is a stem followed by an ending of that stem's paradigm."""

    def __init__(self) -> None:
        self.stems: dict[str, list[Stem]] = defaultdict(list)
        self.endings: list[frozenset[str]] = []
        self._numbers: dict[frozenset[str], int] = {}

    def number(self, endings: frozenset[str]) -> int:
        if endings not in self._numbers:
            self._numbers[endings] = len(self.endings)
            self.endings.append(endings)
        return self._numbers[endings]

    def analyses(self, word: str) -> list[Stem]:
        return [
            stem
            for split in range(len(word) + 1)
            for stem in self.stems.get(word[:split], ())
            if word[split:] in self.endings[stem.paradigm]
        ]


class _Affixes:
    def __init__(self, file: Path) -> None:
        self.prefixes: dict[str, dict[str, list[_Rule]]] = defaultdict(lambda: defaultdict(list))
        self.suffixes: dict[str, dict[str, list[_Rule]]] = defaultdict(lambda: defaultdict(list))
        for fields in map(str.split, file.read_text(encoding="utf-8-sig").splitlines()):
            if len(fields) >= 5 and fields[0] in ("PFX", "SFX"):
                kind, flag, strip, add, condition = fields[:5]
                rule = _Rule(*("" if text == "0" else text for text in (strip, add.partition("/")[0])))
                (self.prefixes if kind == "PFX" else self.suffixes)[flag][condition].append(rule)
        self._candidates = functools.cache(self._find_candidates)

    def _find_candidates(self, flag: str, tail: str) -> list[tuple[str, re.Pattern[str]]]:
        found = []
        for condition in self.suffixes.get(flag, ()):
            last = re.findall(r"\[.*?\]|.", condition)[-_TAIL:]
            if _ending("".join(last)).search(tail):
                found.append((condition, _ending(condition)))
        return found

    def conditions(self, root: str, flags: str) -> tuple[tuple[str, str], ...]:
        return tuple(
            (flag, condition)
            for flag in flags
            for condition, pattern in self._candidates(flag, root[-_TAIL:])
            if pattern.search(root)
        )

    def beginnings(self, root: str, flags: str) -> Iterator[_Rule]:
        yield _Rule("", "")
        for flag in flags:
            for condition, rules in self.prefixes.get(flag, {}).items():
                if re.match(condition, root):
                    yield from (rule for rule in rules if root.startswith(rule.strip))


@functools.cache
def _ending(condition: str) -> re.Pattern[str]:
    return re.compile(f"{condition}$")


def read_paradigms(dictionary: Path, additions: list[str]) -> Paradigms:
    """`dictionary` is the .dic file; `additions` are further entries in its form, ROOT/FLAGS."""
    affixes, paradigms = _Affixes(dictionary.with_suffix(".aff")), Paradigms()

    @functools.cache
    def rules_of(conditions: tuple[tuple[str, str], ...]) -> tuple[list[_Rule], int]:
        rules = [rule for flag, condition in conditions for rule in affixes.suffixes[flag][condition]]
        return rules, max((len(rule.strip) for rule in rules), default=0)

    @functools.cache
    def paradigm_of(conditions: tuple[tuple[str, str], ...], tail: str) -> int:
        rules = [rule for rule in rules_of(conditions)[0] if tail.endswith(rule.strip)]
        endings = {tail, *(tail.removesuffix(rule.strip) + rule.add for rule in rules)}
        return paradigms.number(frozenset(map(str.lower, endings)))

    for entry in dictionary.read_text(encoding="utf-8-sig").splitlines()[1:] + additions:
        root, _, flags = entry.strip().partition("/")
        if not root or " " in root or _FORBIDDEN in flags:
            continue
        conditions = affixes.conditions(root, flags)
        split = max(0, len(root) - rules_of(conditions)[1])
        paradigm = paradigm_of(conditions, root[split:])
        for strip, add in affixes.beginnings(root, flags):
            if len(strip) <= split:
                whole = add + root[len(strip) :]
                stem = Stem(whole.lower(), paradigm, whole != whole.lower())
                paradigms.stems[(add + root[len(strip) : split]).lower()].append(stem)
    return paradigms
