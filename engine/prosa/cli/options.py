"""Shows Typer the options that `prosa.options` declares, and those that only the command line has."""

import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer

from prosa.options.declare import Declared, declarations
from prosa.run.cores import available_cores, thread_limits

Command = Callable[..., None]

_INPUTS = "Tables, documents, folders, globs or zips; - is standard input."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=_INPUTS, show_default=False)]
ModelName = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model file, or the name of a ready-made model.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]


def _limit_libraries(workers: int | None) -> int | None:
    if workers is not None and workers > 0:
        os.environ.update(thread_limits(min(workers, available_cores())))
    return workers


def _parameter(name: str, declared: Declared, is_required: bool) -> inspect.Parameter:
    flags = ["-o", "--output"] if name == "output" else [f"--{name.replace('_', '-')}"]
    callback = _limit_libraries if name == "workers" else None
    shown = typer.Option(
        *flags, metavar=declared.metavar, help=declared.help, show_default=False, callback=callback
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if is_required else None,
        annotation=Annotated[declared.parsed_as, shown],
    )


def with_options(group: type, required: str | None = None) -> Callable[[Command], Command]:
    """Give a command the options of `group`. Its `**keywords` receive those that the user gave."""

    def decorate(command: Command) -> Command:
        own = [
            each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD
        ]
        added = [_parameter(field.name, each, field.name == required) for field, each in declarations(group)]
        names = {each.name for each in own}
        shown = sorted([*own, *added], key=lambda each: each.name == "json")
        shown = [each.replace(kind=each.KEYWORD_ONLY) for each in shown]

        def call(**given: Any) -> None:
            from prosa.corpus import Paths

            if given.get("inputs"):  # The public functions would take a plain list for texts.
                given["inputs"] = Paths(given["inputs"])
            command(**{name: value for name, value in given.items() if name in names or value is not None})

        call.__doc__ = command.__doc__
        call.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        call.__annotations__ = {each.name: each.annotation for each in shown}
        return call

    return decorate
