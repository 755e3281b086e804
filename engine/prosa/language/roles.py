"""A pack's lists that give strings a role each line, as tables for the kernels."""

from collections.abc import Sequence

import numpy as np

from prosa_kernels.hashing import HashTable, build_table, hash_strings


def read_roles(rows: Sequence[Sequence[str]], names: Sequence[str]) -> dict[str, int]:
    """Each string's roles as bits, in the order of `names`."""
    roles: dict[str, int] = {}
    for name, strings in rows:
        for string in strings.split():
            roles[string] = roles.get(string, 0) | 1 << names.index(name)
    return roles


def role_table(roles: dict[str, int]) -> HashTable:
    return build_table(hash_strings(roles), np.array(list(roles.values())))
