"""Take the README's picture of a report: python -m recipes.report_picture

It needs Chromium on the PATH.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

import prosa

ROOT = Path(__file__).parents[1]
PICTURE = ROOT / "docs" / "images" / "report.png"
WIDTH, HEIGHT = 900, 770

#: Without these, Chromium contacts its makers' servers as it starts.
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def photograph(page: Path) -> Path:
    """Save the top of a page as a PNG file beside it."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        raise SystemExit("Chromium is not on the PATH.")
    screenshot = page.with_suffix(".png")
    command = [chromium, "--headless", "--disable-gpu", "--hide-scrollbars", *_OFFLINE]
    command += [f"--user-data-dir={page.parent / 'profile'}", f"--window-size={WIDTH},{HEIGHT}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # Chromium does not start as root otherwise.
    subprocess.run([*command, f"--screenshot={screenshot}", page.as_uri()], check=True, capture_output=True)
    return screenshot


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        essays = ROOT / "data" / "samples" / "essays.csv"
        # The first score is so easy to predict that its report would show no disagreement.
        prosa.train(essays, label="second_score", report=page)
        # A palette keeps the file small.
        Image.open(photograph(page)).convert("RGB").quantize(64).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
