"""The error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from eigenatlas.notes import Note, Part, Spelling


class InputError(ValueError):
    """The data or an option cannot be used. The message gives the cause and what to do.

    Args:
        *parts: The message's text, with a `Setting` wherever it names one.

    >>> from eigenatlas.notes import Setting
    >>> print(InputError("The table has gaps. Use ", Setting("missing", "drop"), "."))
    The table has gaps. Use missing="drop".
    """

    def __init__(self, *parts: Part) -> None:
        super().__init__(Note(*parts))

    @property
    def note(self) -> Note:
        """The message with its settings, to be worded for a user or to be part of another message."""
        return self.args[0]


class ColumnValuesError(InputError):
    """The columns exist, but their values do not suit. In a streamed table, later rows may change that."""


@contextmanager
def errors_worded(spelling: Spelling) -> Iterator[None]:
    """Spell the settings in this way in any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        error.args = (Note(error.note, spelling=spelling),)
        raise
