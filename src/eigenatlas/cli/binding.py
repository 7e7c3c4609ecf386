"""Turning groups of declared options into the parameters of a Typer command."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from eigenatlas.errors import InputError
from eigenatlas.options import Option, Options, flag
from eigenatlas.phrases import listed


def with_options(*step_order: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Let a command take `Options` classes as parameters. ``--help`` shows their steps in this order."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        parameters = inspect.signature(command).parameters.values()
        groups = {
            parameter.name: parameter.annotation
            for parameter in parameters
            if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Options)
        }
        declared = [entry for group in groups.values() for entry in group.declared()]
        declared.sort(key=lambda entry: step_order.index(entry[2].step))

        def run(**typed: Any) -> None:
            collected = {name: _collect(group, typed) for name, group in groups.items()}
            command(**typed, **collected)

        plain = [parameter for parameter in parameters if parameter.name not in groups]
        expanded = [*plain, *(_parameter(*entry) for entry in declared)]
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in expanded}
        run.__signature__ = inspect.Signature(expanded)  # type: ignore[attr-defined]
        return run

    return decorate


def _parameter(name: str, default: Any, option: Option) -> inspect.Parameter:
    """Every parameter defaults to None, for "not typed", so that the real default stands in one place."""
    spelling = flag(name)
    kind: Any = list[str] | None if option.many else str | None
    help_text = option.help
    if option.is_switch:
        kind = bool | None
        spelling += "" if default is False else f"/--no-{spelling[2:]}"
    elif default not in (None, ()):
        help_text += f" Default: {default}."
    metavar = option.metavar or "|".join(_spellings(option)) or " "
    if len(option.choices) > 4:
        metavar = "KIND"
        help_text += f" One of {listed(_spellings(option), limit=None, conjunction='or')}."
    described = typer.Option(
        spelling,
        help=help_text.replace("[", r"\["),
        metavar=metavar,
        rich_help_panel=option.step,
        show_default=False,
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, described]
    )


def _spellings(option: Option) -> dict[str, str | None]:
    return {choice or "none": choice for choice in option.choices}


def _collect(group: type[Options], typed: dict[str, Any]) -> Options:
    """Take the group's values out of ``typed``, and parse them."""
    values = {}
    for name, _, option in group.declared():
        value = typed.pop(name)
        if value is None or value == []:
            continue
        values[name] = value if option.is_switch or option.many else _parse(name, value, option)
    return group.of(values)


def _parse(name: str, text: str, option: Option) -> Any:
    try:
        return _spellings(option)[text.lower()] if option.choices else option.parse(text)
    except (KeyError, ValueError):
        expected = "a whole number" if option.parse is int else "a number"
        if option.choices:
            expected = listed(_spellings(option), limit=None, conjunction="or")
        raise InputError(f"{flag(name)} takes {expected}, not {text!r}.") from None
