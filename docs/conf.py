"""Sphinx's settings for the manual. `make docs` builds it from the repository's root."""

import contextlib
import io
import re
import shutil

from sphinx.application import Sphinx

import prosa
import prosa.cli

project = "Prosa"
release = prosa.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "data/samples/*.md", "data/prosa_data/*.md"]
myst_heading_anchors = 3
# Typographic dashes would turn `--option` in a docstring into something that cannot be typed.
smartquotes = False
default_role = "literal"

autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
napoleon_use_param = napoleon_use_rtype = False

html_theme = "furo"
html_show_copyright = False
html_copy_source = False


def _contents(readme: str) -> str:
    """A part of the sidebar for each row of the README's table of pages."""
    rows = re.findall(r"^\| (.+?) \| (\[.+) \|$", readme.partition("\n## Manual\n")[2], re.MULTILINE)
    return "".join(
        f"\n```{{toctree}}\n:caption: {part}\n:hidden:\n\n"
        + "".join(f"{page}\n" for page in re.findall(r"\((\S+)\.md\)", links))
        + "```\n"
        for part, links in rows
    )


def _help_section(command: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if prosa.cli.run([command, "--help"]) != 0:
            raise RuntimeError(f"prosa {command} --help failed")
    return f"\n## prosa {command}\n\n```text\n{printed.getvalue()}```\n"


def _add_generated_text(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += _contents(source[0])
    elif page == "docs/command-reference":
        source[0] += "".join(map(_help_section, prosa.cli.COMMANDS))


def _add_front_page(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_generated_text)
    app.connect("build-finished", _add_front_page)
