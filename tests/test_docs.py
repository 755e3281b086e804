"""The manual says what is true.

Every `sh` and `python` block runs, in its page's order, beside a copy of the samples. A `text` block directly
below one holds what it prints in a terminal. With REFRESH_DOCS=1, such blocks are rewritten, not checked.
"""

import contextlib
import math
import os
import pkgutil
import pty
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

import pytest

import prosa

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
EXAMPLE = re.compile(
    r"^```(?P<language>sh|python)\n(?P<code>.*?)^```\n(\n```text\n(?P<shown>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
DECIMAL = re.compile(r"(-?\d+\.\d+)")
#: The lines of a table, whose lengths follow the widths of its columns.
RULES = str.maketrans("", "", "─═")
DURATION = re.compile(r"\d+\.\d s\b")
#: What only a first run or a slow machine prints, and the terminal's control codes.
NOISE = re.compile(r"^(Compiling|Compiled|Still compiling).*\n|\x1b\[[\d;?]*[a-zA-Z]", re.MULTILINE)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def python():
    """The command that starts Python."""
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be shorter than pytest's are.
        program = ["-P", str(ROOT / "tests" / "warm_python.py"), f"{folder}/socket"]
        with subprocess.Popen([sys.executable, *program], stdout=subprocess.PIPE) as server:
            server.stdout.readline()
            yield [sys.executable, "-S", *program]
            server.kill()


def printed_by(example, folder, python):
    """Run an example in a terminal, where commands print tables instead of CSV."""
    define_prosa = f'prosa() {{ {shlex.join(python)} -m prosa "$@"; }}\n'
    code = example["code"]
    is_shell = example["language"] == "sh"
    command = ["bash", "-ec", define_prosa + code] if is_shell else [*python, "-c", code]
    # A dumb terminal gets no progress bar. Rich takes its width only if the height is given too.
    environment = os.environ | {"TERM": "dumb", "COLUMNS": "110", "LINES": "50"}
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (50, 110))
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal
    )
    os.close(terminal)
    received = b""
    # On Linux, reading fails once the last writer has gone.
    with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
        while chunk := stream.read(4096):
            received += chunk
    lines = NOISE.sub("", received.decode()).splitlines()
    printed = "\n".join(line.rstrip() for line in lines).strip("\n") + "\n"
    assert process.wait() == 0, code + printed
    return printed


def is_same_output(shown, printed):
    """Whether two outputs agree but for times, the widths of columns and the last digit of a decimal."""
    ours, theirs = (
        DECIMAL.split(" ".join(DURATION.sub("", text).translate(RULES).split())) for text in (shown, printed)
    )
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(one), float(other), abs_tol=2.5 * 10 ** -len(one.partition(".")[2]))
        for one, other in zip(ours[1::2], theirs[1::2], strict=True)
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=name
)
def test_examples_run_and_print_what_is_shown(page, tmp_path, python):
    shutil.copytree(ROOT / "data" / "samples", tmp_path / "data" / "samples")
    text = page.read_text("utf-8")
    results = [(example, printed_by(example, tmp_path, python)) for example in EXAMPLE.finditer(text)]
    for example, printed in reversed(results):
        if example["shown"] is None or is_same_output(example["shown"], printed):
            continue
        if not os.environ.get("REFRESH_DOCS"):
            assert example["shown"] == printed, "if the change is meant, run `make refresh-docs`"
        text = text[: example.start("shown")] + printed + text[example.end("shown") :]
        page.write_text(text, "utf-8")


@pytest.mark.parametrize(
    ("printed", "is_same"),
    [
        ("e01   0.713  high\nDone in 12.0 s.", True),
        ("e01 0.722 high\nDone in 0.3 s.", False),
        ("e01 -0.712 high\nDone in 0.3 s.", False),
        ("e02 0.712 high\nDone in 0.3 s.", False),
        ("e01 0.712 low\nDone in 0.3 s.", False),
        ("e01 0.712 high", False),
    ],
)
def test_only_times_and_last_digits_may_differ(printed, is_same):
    assert is_same_output("e01 0.712 high\nDone in 0.3 s.", printed) == is_same


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [name(page) for page in PAGES[1:] if name(page) not in readme] == []


def test_the_python_reference_has_every_public_name():
    page = (DOCS / "python-reference.md").read_text("utf-8")
    assert set(prosa.__all__) <= set(re.findall(r"^\.\. auto\w+:: prosa\.(\w+)$", page, re.MULTILINE))


@pytest.mark.parametrize("page", [DOCS / "architecture.md", DOCS / "contributing.md"], ids=name)
def test_the_code_that_contributors_are_shown_exists(page):
    quoted = re.findall(r"`([\w./]+)`", page.read_text("utf-8"))
    paths = [each for each in quoted if "/" in each and not re.search("[A-Z]{2}", each)]
    names = [each for each in quoted if re.fullmatch(r"prosa(_kernels)?(\.\w+)+", each)]
    assert paths
    assert names
    assert [path for path in paths if not (ROOT / path).exists()] == []
    for each in names:
        pkgutil.resolve_name(each)
