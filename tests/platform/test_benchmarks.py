from importlib import import_module
from pkgutil import iter_modules

import typer

import benchmarks
from benchmarks.commands import IN_A_NEW_HOME, OTHERS, READS, TIMED_ELSEWHERE
from sage_app.cli import app


def names_under(group, prefix=""):
    for name, command in group.commands.items():
        yield from names_under(command, f"{name} ") if hasattr(command, "commands") else [prefix + name]


def test_every_command_is_timed():
    timed = [f"{line} " for line in (*READS, *OTHERS, *IN_A_NEW_HOME, *TIMED_ELSEWHERE)]
    names = names_under(typer.main.get_command(app))
    assert [name for name in names if not any(line.startswith(f"{name} ") for line in timed)] == []


def test_every_benchmark_loads():
    scripts = ("__main__", "stopwatch")
    names = [module.name for module in iter_modules(benchmarks.__path__) if module.name not in scripts]
    assert all(import_module(f"benchmarks.{name}").__doc__ for name in names)
