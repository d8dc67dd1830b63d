"""The exceptions that questions raise."""

import contextlib
from collections.abc import Iterator


class Error(Exception):
    """A question has no answer. It prints the place, the cause and the way out."""

    message: str
    """The cause alone."""
    line: int | None
    """The line at fault, counted from 1."""
    source_line: str | None
    """The text of that line."""
    output: str = ""
    """What `main` had printed, if the error comes from `Game.run`."""

    def __init__(
        self,
        message: str,
        line: int | None = None,
        source_line: str | None = None,
        text: str | None = None,
        /,
    ) -> None:
        super().__init__(message, line, source_line, text)
        self._text = text or message
        self.message, self.line, self.source_line = message, line, source_line

    def __str__(self) -> str:
        heading, *notes = self._text.split("\n")
        quoted = [f"    {self.source_line.strip()}"] if self.source_line else []
        return "\n".join([heading, *quoted, *notes])


class InputError(Error, ValueError):
    """The rules, the input or the question is at fault."""


class LimitError(Error):
    """A limit was reached. A limit is never an answer."""


class TimeLimitError(LimitError):
    """`time_limit` was reached."""


class MemoryLimitError(LimitError):
    """`memory_limit` was reached."""


@contextlib.contextmanager
def refusing_overflow() -> Iterator[None]:
    """Takes an int that does not fit its native type for bad input."""
    try:
        yield
    except OverflowError as cause:
        raise InputError(f"an int is out of range: {cause}") from None


for _class in (Error, InputError, LimitError, TimeLimitError, MemoryLimitError):
    _class.__module__ = "winnable"
