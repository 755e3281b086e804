"""Running an earlier release beside this one."""

import argparse
import os
from pathlib import Path

_PACKAGES = ("engine", "kernels", "data")


def _checkout(written: str) -> Path:
    """A wrong folder has to be refused, or Python would quietly run the installed release in its place."""
    if not Path(written, "engine", "prosa").is_dir():
        raise argparse.ArgumentTypeError(f"{written} is no checkout of Prosa")
    return Path(written).resolve()


def add_release_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--release", type=_checkout, help="a checkout of an earlier release, to time too")


def release_variables(checkout: Path | None) -> dict[str, str]:
    """What makes `python -m prosa` run a checkout or, with None, this release."""
    return {"PYTHONPATH": os.pathsep.join(str(checkout / part) for part in _PACKAGES)} if checkout else {}
