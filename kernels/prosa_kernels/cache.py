"""The on-disk store of compiled kernels.

numba's own cache looks only at a kernel's file, ignores bounds checking, needs a writable folder at import
and shares one index file between racing processes. Here each compiled kernel is one file, named by a digest
of everything that its machine code depends on.
"""

import contextlib
import functools
import hashlib
import opcode
import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.core import config

_CHECKSUM_BYTES = 4
_IMPORT = opcode.opmap["IMPORT_NAME"]


@functools.cache
def _folders() -> tuple[list[Path], Path | None]:
    """The folders that are read, and the one that is written.

    That is the first writable of PROSA_CACHE_DIR, the user's cache and a private temporary folder. Those
    before it are still read: an image or an administrator can supply kernels in a read-only folder.
    """
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    read = []
    for base in (os.environ.get("PROSA_CACHE_DIR"), os.path.expanduser(f"{user_cache}/prosa")):
        if base and not base.startswith("~"):
            read.append(folder := Path(base, "kernels"))
            if _prepare(folder):
                return read, folder
    if hasattr(os, "getuid"):
        shared = Path(tempfile.gettempdir(), f"prosa-kernels-{os.getuid()}")
        # Cached kernels are code: never load them from a folder that somebody else can fill.
        if _prepare(shared) and (info := shared.lstat()).st_uid == os.getuid() and not info.st_mode & 0o022:
            return [*read, shared], shared
    return read, None


def is_writable() -> bool:
    return _folders()[1] is not None


@contextlib.contextmanager
def claim(name: str, seconds: float = 0) -> Iterator[bool]:
    """Take on a task unless another process holds it for so long. A claim dies with its process.

    Claims only spare work, so where files cannot be locked, everyone gets theirs.
    """
    import filelock

    with contextlib.ExitStack() as held:
        is_ours = True
        if folder := _folders()[1]:
            file = folder / f"{name}.claim"
            try:
                held.enter_context(filelock.FileLock(file, timeout=seconds))
                held.callback(_remove, file)
            except filelock.Timeout:
                is_ours = False
            except (OSError, NotImplementedError):
                pass
        yield is_ours


def _remove(file: Path) -> None:
    with contextlib.suppress(OSError):
        file.unlink()


def _prepare(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


# Files are named by strings here: pathlib would add a twentieth to the time that every start takes.
@functools.cache
def _files_by_name() -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for folder, subfolders, names in os.walk(os.path.dirname(__file__)):
        subfolders[:] = set(subfolders) - {"__pycache__"}
        for name in names:
            if name.endswith(".py"):
                files.setdefault(name.removesuffix(".py"), []).append(os.path.join(folder, name))
    return files


@functools.cache
def _file_digest(file: str) -> bytes:
    with open(file, "rb", buffering=0) as source:
        return hashlib.sha256(source.read()).digest()


def _names_near_imports(code: CodeType) -> Iterator[str]:
    """All names of each scope that imports anything. Those of the imported modules are among them."""
    if _IMPORT in code.co_code[::2]:
        for name in code.co_names:
            yield from name.split(".")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_near_imports(constant)


@functools.cache
def _imported_by(module: str) -> set[str]:
    """The kernel files that `module` may import. One too many only costs a compilation when it changes.

    Bytecode shows every import alike, however it was written, and is read much faster than source is parsed.
    """
    code = SourceFileLoader("module", module).get_code("module")
    assert code
    return {
        path for name in {"__init__", *_names_near_imports(code)} for path in _files_by_name().get(name, ())
    }


@functools.cache
def _source_digest(module: str) -> bytes:
    """A digest of `module` and of every kernel file that it reaches through imports."""
    reached, pending = {module}, [module]
    while pending:
        found = _imported_by(pending.pop()) - reached
        reached |= found
        pending += found
    return hashlib.sha256(b"".join(map(_file_digest, sorted(reached)))).digest()


@functools.cache
def _toolchain(codegen: Any) -> str:
    return repr((sys.version, numba.__version__, np.__version__, codegen.magic_tuple()))


def _checksum(code: bytes) -> bytes:
    return zlib.crc32(code, 1).to_bytes(_CHECKSUM_BYTES)


class KernelCache:
    """The compiled versions of one kernel."""

    def __init__(self, function: Callable[..., Any], codegen: Any) -> None:
        self.kernel = f"{function.__module__.removeprefix('prosa_kernels.')}.{function.__qualname__}"
        # Read at import: files that an upgrade replaces later must not name the code that is in memory.
        self._sources = _source_digest(function.__code__.co_filename)
        self._codegen = codegen

    def name_for(self, signature: Any) -> str:
        build = repr((signature, _toolchain(self._codegen), bool(getattr(config, "BOUNDSCHECK", False))))
        return f"{self.kernel}.{hashlib.sha256(self._sources + build.encode()).hexdigest()[:32]}"

    def load(self, name: str) -> bytes | None:
        for folder in _folders()[0]:
            # A missing or damaged file is a miss: damaged machine code would crash, or give wrong values.
            with contextlib.suppress(OSError):
                stored = (folder / name).read_bytes()
                if stored[:_CHECKSUM_BYTES] == _checksum(code := stored[_CHECKSUM_BYTES:]):
                    return code
        return None

    def save(self, name: str, code: bytes) -> None:
        if folder := _folders()[1]:
            file = folder / name
            draft = file.with_name(f"{file.name}.{os.urandom(8).hex()}")
            try:
                draft.write_bytes(_checksum(code) + code)
                draft.replace(file)
                # Those of killed runs. A living run that loses its draft has no need of it now.
                for other in file.parent.glob(f"{file.name}.*"):
                    other.unlink()
            except OSError:  # A full disk costs the next run a compilation, and nothing more.
                draft.unlink(missing_ok=True)
