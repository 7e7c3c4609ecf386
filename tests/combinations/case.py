"""One run of a command: the traits of its table, and its options."""

import shlex
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    """Keys of ``settings`` that start with ``--`` are options, and the others are traits of the table.

    A case without ``conflict`` must succeed. One with it may instead end in a message.
    """

    command: str
    seed: int
    settings: dict = field(default_factory=dict)
    conflict: bool = False

    def __getitem__(self, name):
        return self.settings.get(name)

    def get(self, name, default):
        return default if self[name] is None else self[name]

    def __str__(self):
        return f"{self.command}-{self.seed}"

    @property
    def options(self):
        return {name: value for name, value in self.settings.items() if name[0] == "-" and value is not None}

    @property
    def traits(self):
        return {name: value for name, value in self.settings.items() if name[0] != "-" and value is not None}

    def line(self, *files):
        """The command as it is typed, less the program's name."""
        words = [self.command, *files]
        for name, value in self.options.items():
            words += (
                [name] if value is True else [f"--no-{name[2:]}"] if value is False else [name, str(value)]
            )
        return shlex.join(words)
