import inspect
from dataclasses import dataclass

import pytest
import typer

import prosa
from prosa.cli.options import with_options
from prosa.options import takes
from prosa.options.declare import names, option
from prosa.options.groups import RunOptions


@dataclass(frozen=True, kw_only=True)
class GreetOptions(RunOptions):
    times: int = option("N", "How often to greet.", 1, int)
    people: tuple = names("NAME,...", "Whom to greet.")


@takes(GreetOptions)
def greet(inputs, options):
    """Greet."""
    return inputs * options.times, options.people, options.workers


def test_one_declaration_gives_the_keyword_and_its_help():
    assert greet("hi", times=2, people="Ann, Bia") == ("hihi", ("Ann", "Bia"), None)
    assert list(inspect.signature(greet).parameters)[:3] == ["inputs", "times", "people"]
    assert "times : N\n    How often to greet." in greet.__doc__
    assert greet.__doc__.startswith("Greet.\n\nParameters\n----------\ninputs : texts")


def test_one_declaration_gives_the_option():
    results = []

    @with_options(GreetOptions)
    def command(word: str, **keywords):
        results.append(greet(word, **keywords))

    app = typer.Typer()
    app.command()(command)
    typer.main.get_command(app).main(["hi", "--times", "3", "--people", "Ann"], standalone_mode=False)
    assert results == [("hihihi", ("Ann",), None)]


def test_the_checks_of_every_group_run():
    with pytest.raises(prosa.InputError, match="--workers"):
        greet("hi", workers=0)
    with pytest.raises(prosa.InputError, match="executor"):
        greet("hi", executor="fast")


def test_an_unknown_keyword_names_the_function():
    with pytest.raises(TypeError, match=r"extract\(\) .* 'langs'"):
        prosa.extract(["Hello."], langs="en")
