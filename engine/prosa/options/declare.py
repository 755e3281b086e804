"""How an option is declared, and how a group of options becomes the keywords of a function."""

import contextlib
import dataclasses
import functools
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar

from prosa.errors import InputError

#: The docstring's entry for each parameter that public functions have before their options.
_LEADING = {
    "model": "model : Model, path or name\n    A model, its file, or the name of a ready-made model.",
    "inputs": """inputs : texts, a table or a location
    A list of texts; a Polars, pandas or Arrow table or column; or a file, folder, glob or
    bucket URL. Give several locations as a list of `Path` objects. Labels are columns beside the texts.""",
}

Location = str | os.PathLike[str]
#: One name, several, or several joined by commas.
Names = str | Iterable[str] | None
#: MIN:MAX:STEP or its numbers; several, each as NAME=MIN:MAX:STEP; or a dict from names to scales.
Scales = str | Sequence[str] | Sequence[float] | Mapping[Any, str | Sequence[float]] | None

Keywords = ParamSpec("Keywords")
Group = TypeVar("Group")
Result = TypeVar("Result", covariant=True)


class Declared(NamedTuple):
    #: What stands for the value in `--help`. A switch has none.
    metavar: str | None
    help: str
    #: The type that the command line parses.
    parsed_as: Any
    #: Turns what Python callers may give into what the engine reads.
    tidy: Callable[[Any], Any] | None = None


def _field(declared: Declared, default: Any, positional: bool = False) -> Any:
    return dataclasses.field(default=default, kw_only=not positional, metadata={Declared: declared})


def option(
    metavar: str, help: str, default: Any = None, parsed_as: type = str, positional: bool = False
) -> Any:
    return _field(Declared(metavar, help, parsed_as | None), default, positional)


def switch(help: str) -> Any:
    return _field(Declared(None, help, bool | None), False)


def repeatable(metavar: str, help: str, positional: bool = False) -> Any:
    """Python callers may give one value or several. The engine reads a tuple."""
    return _field(Declared(metavar, f"{help} Repeatable.", list[str] | None, listed), (), positional)


def names(metavar: str, help: str) -> Any:
    """As `repeatable`, and one value may hold several names with commas between them."""
    return _field(Declared(metavar, help, list[str] | None, split_names), ())


def values(metavar: str, help: str) -> Any:
    """As `repeatable`, and Python callers may give numbers, or a dict in place of NAME=VALUE."""
    return _field(Declared(metavar, f"{help} Repeatable.", list[str] | None, written), ())


def scales(metavar: str, help: str) -> Any:
    """As `values`, and Python callers may give a scale as its numbers."""
    return _field(Declared(metavar, f"{help} Repeatable.", list[str] | None, written_scales), ())


def one_value(metavar: str, help: str) -> Any:
    """Python callers may give a number, or a dict in place of NAME=VALUE. The engine reads a string."""
    return _field(Declared(metavar, help, str | None, _written_once), None)


def _written_once(given: Any) -> str | None:
    if len(found := written(given)) > 1:
        raise InputError(f"give one value, not {', '.join(found[:3])}")
    return found[0].strip() if found else None


def written_scales(given: Any) -> tuple[str, ...]:
    def joined(scale: Any) -> Any:
        is_numbers = isinstance(scale, list | tuple) and not any(isinstance(part, str) for part in scale)
        return ":".join(map(str, scale)) if is_numbers else scale

    if isinstance(given, Mapping):
        # A pair is a label and a --by value.
        given = {
            "{}[{}]".format(*name) if isinstance(name, tuple) else name: joined(scale)
            for name, scale in given.items()
        }
    return tuple(filter(None, written(joined(given))))


def written(given: Any) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        return tuple(f"{name}={value}" for name, value in given.items())
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return () if given is None else tuple(dict.fromkeys(map(str, [given] if is_one else given)))


def listed(given: Any) -> tuple[str, ...]:
    values = [given] if isinstance(given, str | os.PathLike) else () if given is None else given
    return tuple(dict.fromkeys(os.fspath(value) for value in values if value))


def split_names(given: Any) -> tuple[str, ...]:
    return listed(name.strip() for value in listed(given) for name in value.split(","))


def declarations(group: Any) -> Iterator[tuple[dataclasses.Field[Any], Declared]]:
    """The options of a group: any positional one, its own, then those of its bases in their order."""
    order = [name for base in group.__mro__ for name in inspect.get_annotations(base)]
    for field in sorted(dataclasses.fields(group), key=lambda each: (each.kw_only, order.index(each.name))):
        if Declared in field.metadata:
            yield field, field.metadata[Declared]


@dataclass(frozen=True, kw_only=True)
class OptionGroup:
    """A subclass may define `check`, which refuses bad values. Every base's `check` runs."""

    def __post_init__(self) -> None:
        group: Any = type(self)
        for name, tidy in _tidiers(group):
            object.__setattr__(self, name, tidy(getattr(self, name)))
        for base in group.__mro__:
            if "check" in vars(base):
                vars(base)["check"](self)


@functools.cache
def _tidiers(group: Any) -> list[tuple[str, Callable[[Any], Any]]]:
    return [(field.name, declared.tidy) for field, declared in declarations(group) if declared.tidy]


class OfTexts(Protocol[Keywords, Result]):
    def __call__(self, inputs: Any, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Result: ...


class OfModel(Protocol[Keywords, Result]):
    def __call__(
        self, model: Any, inputs: Any = None, *args: Keywords.args, **kwargs: Keywords.kwargs
    ) -> Result: ...


class Call(NamedTuple):
    options: Any
    cleanup: contextlib.ExitStack  # It is unwound when the call ends.


#: The call of a public function that this thread is in.
running_call: ContextVar[Call | None] = ContextVar("running_call", default=None)


def takes(
    group: Callable[Keywords, Group],
) -> Callable[[Callable[[Any, Group], Result]], OfTexts[Keywords, Result]]:
    """Turn `function(inputs, options)` into `function(inputs, **keywords)`.

    Editors read the keywords from the type of `group`, and `help()` from the signature and the docstring.
    """
    return functools.partial(_with_keywords, group)


def takes_model_and(
    group: Callable[Keywords, Group],
) -> Callable[[Callable[[Any, Any, Group], Result]], OfModel[Keywords, Result]]:
    """As `takes`, for `function(model, inputs, options)`."""
    return functools.partial(_with_keywords, group)


def _with_keywords(group: Any, function: Any) -> Any:
    signature = inspect.signature(function)
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    keywords = inspect.signature(group).parameters
    declared = list(declarations(group))
    signature = signature.replace(parameters=[*own, *(keywords[field.name] for field, _ in declared)])

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        arguments = [given.pop(parameter.name, parameter.default) for parameter in own]
        options = group(**given)
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(running_call.reset, running_call.set(Call(options, cleanup)))
            return function(*arguments, options=options)

    entries = [_LEADING[parameter.name] for parameter in own] + [
        f"{field.name} : {each.metavar or 'bool'}\n{textwrap.indent(textwrap.fill(each.help, 96), '    ')}"
        for field, each in declared
    ]
    before, heading, after = (inspect.getdoc(function) or "").partition("\n\nReturns\n")
    call.__doc__ = "\n".join([before, "\nParameters\n----------", *entries]) + heading + after
    call.__signature__ = signature  # type: ignore[attr-defined]
    return call
