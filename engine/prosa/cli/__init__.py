"""The `prosa` command.

Command NAME is the function `command` in the module NAME here, imported only when it is called. Such a module
imports no heavy library at its top: `--workers` has to limit them before they load.
"""

import atexit
import contextlib
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

import prosa
from prosa.cli.messages import report_error, show_messages
from prosa.errors import InputError, ProsaError

#: Each command and its line in `prosa --help`, in the order shown.
COMMANDS: dict[str, str] = {
    "extract": "Compute indices, one row per text or smaller unit.",
    "mark": "List the errors, or what an index counts, as spans of the texts.",
    "score": "Score texts with a trained or ready-made model.",
    "annotate": "Write tags, lemmas and trees as CoNLL-U.",
    "indices": "List the indices and their definitions.",
    "train": "Learn to predict a label, with a cross-validated estimate.",
    "evaluate": "Measure how well scores agree with people, or with another model.",
    "explain": "Show what drives a model, or each of its scores.",
    "compare": "Cross-validate learners and feature sets against each other.",
    "describe": "Relate each index to a label.",
    "models": "List the ready-made models.",
}

# Rich's help pages take longer to import than all the rest of `prosa --help`.
_PLAIN: dict[str, Any] = {
    "rich_markup_mode": None,
    "add_completion": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}


class _LazyCommands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, summary in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            single = typer.Typer(**_PLAIN)
            single.command(name)(importlib.import_module(f"prosa.cli.{name}").command)
            self.add_command(typer.main.get_command(single))
        return super().resolve_command(ctx, args)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"prosa {prosa.__version__}")
        raise typer.Exit


_app = typer.Typer(cls=_LazyCommands, **_PLAIN)


@_app.callback()
def _prosa(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Linguistic indices and trained scorers for English and Portuguese texts, in bulk."""


def run(arguments: Sequence[str]) -> int:
    """Run a command line in this process, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe gets UTF-8, as every file does. A terminal shows an escape for a character that it lacks.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    with show_messages():
        try:
            status = typer.main.get_command(_app).main(
                arguments or ["--help"], "prosa", standalone_mode=False
            )
            sys.stdout.flush()
        except typer.TyperException as error:
            context = getattr(error, "ctx", None)
            report_error(
                f"{error.format_message()} See '{context.command_path if context else 'prosa'} --help'."
            )
            return 2
        except ProsaError as error:
            report_error(str(error))
            return 2 if isinstance(error, InputError) else 1
        except BrokenPipeError:
            # The reader has seen enough, as `head` does. Python flushes stdout once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except (OSError, MemoryError) as error:
            report_error(str(error) or "out of memory: try fewer --workers")
            return 1
    return status or 0


class _Terminated(BaseException):
    pass


def _terminate(number: int, frame: object) -> NoReturn:
    signal.signal(number, signal.SIG_IGN)  # Some schedulers send it twice, which would cut the tidying short.
    raise _Terminated


class _SpareImports:
    """Imports create a few hundred thousand lasting objects, which the collector need never scan."""

    _modules = 0

    def __call__(self, phase: str, info: object) -> None:
        if phase == "start" and len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()


def main() -> NoReturn:
    gc.set_threshold(10_000)
    gc.callbacks.append(_SpareImports())
    # Arrow's own allocator would take some 50 MB more, and a twentieth of a second to clear them.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Unwind as for Ctrl-C, so that drafts are removed, finished parts are recorded and workers are stopped.
    signal.signal(signal.SIGTERM, _terminate)
    try:
        status = run(sys.argv[1:])
    except _Terminated:
        status = 128 + signal.SIGTERM
    if status > 128:
        print("Interrupted.", file=sys.stderr, flush=True)
    # A normal exit would take the libraries apart, and wait for any thread that is in a long fit.
    atexit._run_exitfuncs()
    with contextlib.suppress(OSError):
        if status <= 128:
            sys.stdout.flush()
    os._exit(status)
