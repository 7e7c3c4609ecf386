"""How a setting is declared, so that Python, the command line and the manual share one description.

Nothing here imports a numerical library, because ``--help`` reads it.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from eigenatlas.errors import InputError
from eigenatlas.phrases import suggestion
from eigenatlas.validation import one_of


@dataclass(frozen=True)
class Option:
    """``step`` groups options in ``--help``. ``parse`` reads the typed text, and ``many`` lets it repeat."""

    step: str
    help: str
    metavar: str = ""
    parse: Callable[[str], Any] = str
    choices: tuple[str | None, ...] = ()
    many: bool = False

    @property
    def is_switch(self) -> bool:
        return not self.metavar and not self.choices


def option(default: Any, step: str, help: str, metavar: str = "", **details: Any) -> Any:
    """A dataclass field that is also an option. Without a metavar or choices it is an on/off switch."""
    return dataclasses.field(default=default, metadata={"option": Option(step, help, metavar, **details)})


def flag(name: str) -> str:
    """The command line's spelling of a setting."""
    return "--" + name.replace("_", "-")


def number_or_text(text: str) -> int | float | str:
    """What was typed, as the first of these types that fits.

    >>> number_or_text("3"), number_or_text("0.9"), number_or_text("90%"), number_or_text("Kaiser")
    (3, 0.9, 0.9, 'kaiser')
    """
    try:
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        return text.lower()


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of settings declared with `option`."""

    def __post_init__(self) -> None:
        for name, _, declared in self.declared():
            value = getattr(self, name)
            if isinstance(value, str) and value == "none" and None in declared.choices:
                object.__setattr__(self, name, None)
            elif declared.choices:
                one_of(name, value, declared.choices)
            elif declared.many and value is not None and not isinstance(value, Mapping):
                several = (value,) if isinstance(value, str | int) else value
                object.__setattr__(self, name, tuple(map(str, several)))

    @classmethod
    def declared(cls) -> Iterator[tuple[str, Any, Option]]:
        """Each setting's name, default and description."""
        for field in dataclasses.fields(cls):
            yield field.name, field.default, field.metadata["option"]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """The settings with these values. A misspelt name gets a suggestion."""
        known = [name for name, _, _ in cls.declared()]
        for name in values:
            if name not in known:
                raise InputError(f"There is no option {name!r}. {suggestion(name, known)}")
        return cls(**values)

    def chosen(self, step: str | None = None) -> dict[str, Any]:
        """The settings that differ from their defaults, in all steps or in one."""
        return {
            name: value
            for name, default, declared in self.declared()
            if step in (None, declared.step)
            and (type(value := getattr(self, name)) is not type(default) or value != default)
        }
