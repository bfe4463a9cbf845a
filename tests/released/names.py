"""Each name that users can depend on, as one line of text."""

import inspect
import re
from pkgutil import resolve_name

import pandas as pd
import pytest
import typer.main
from prometheus_client.parser import text_string_to_metric_families

from monitor.errors import UserError
from monitor.surfaces.cli import build_app
from monitor.surfaces.parameters import ForCohort
from tests.support.product import run_bhi


def commands(command=None, path="bhi"):
    command = command or typer.main.get_command(build_app())
    yield path
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    yield from (f"{path} ARGUMENT-{place + 1}" for place in range(len(arguments)))
    for option in (one for one in command.params if one not in arguments):
        yield from (f"{path} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for flag, choices in re.findall(r"(--[\w-]+) <(\S+\|\S+)>", run_bhi(*path.split()[1:], "--help").out):
        yield from (f"{path} {flag} {choice}" for choice in choices.split("|"))
    if hasattr(command, "list_commands"):
        context = typer.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def routes(openapi):
    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} " + re.sub(r"\{\w+\}", "{id}", path))
            yield from (f"{route} {one['name']}" for one in operation.get("parameters", ()))


def json_fields(value, place=""):
    """Such as `steps.action`. A list adds nothing to the name."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{place}{key}"
            yield from json_fields(inner, f"{place}{key}.")
    elif isinstance(value, list):
        for row in value:
            yield from json_fields(row, place)


def metrics(page):
    """With all of its labels, since one more label makes another series."""
    for family in text_string_to_metric_families(page):
        yield f"{family.name} {family.type}"
        yield from (f"{sample.name}{{{','.join(sorted(sample.labels))}}}" for sample in family.samples)


def python_names(name):
    """The name, which has to exist, and the arguments of a function or class."""
    found = resolve_name(name)
    yield name
    if not callable(found) or (inspect.isclass(found) and issubclass(found, Exception)):
        return
    for place, one in enumerate(inspect.signature(found).parameters.values(), 1):
        yield f"{name}: {one.name}"
        if one.kind < one.VAR_POSITIONAL:
            yield from (f"{name}: argument {place}", f"{name}: argument {place} {one.name}")
        elif one.kind == one.VAR_KEYWORD and name.startswith("monitor.frames"):
            yield from (f"{name}: {keyword}" for keyword in ForCohort.model_fields if accepts(found, keyword))


def accepts(function, keyword):
    """Whether a function of `frames` reads the keyword: only then does it complain of its value."""
    table = [pd.DataFrame()] * ("scores" in inspect.signature(function).parameters)
    with pytest.raises(UserError) as refused:
        function(*table, **{keyword: [1, 2, 3]})
    return "no such parameter" not in str(refused.value)
