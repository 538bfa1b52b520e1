"""The exceptions, and warnings."""

import inspect
import warnings
from collections.abc import Iterable


class CrowdlabelError(Exception):
    """The base of every error. A name in backticks is a keyword argument."""


class InputError(CrowdlabelError, ValueError):
    """The data is not what it should be."""


class SettingError(CrowdlabelError, ValueError):
    """An argument is wrong, or does not go with another."""


class UnsupportedError(CrowdlabelError):
    """The model or the function cannot serve this data."""


class TooLargeError(CrowdlabelError, MemoryError):
    """The work would not fit in memory."""


class FileError(CrowdlabelError, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class CrowdlabelWarning(UserWarning):
    """Something to know before trusting a result."""


_KINDS = {"Io": FileError, "Input": InputError, "Setting": SettingError, "TooLarge": TooLargeError}


def from_native(kind: str, cause: str | None, message: str) -> CrowdlabelError:
    error = MissingFileError if cause == "NotFound" else _KINDS.get(kind, UnsupportedError)
    return error(message)


def warn(messages: Iterable[str]) -> None:
    """Warns from the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("crowdlabel."):
        frame, level = frame.f_back, level + 1
    for message in dict.fromkeys(messages):
        warnings.warn(message, CrowdlabelWarning, stacklevel=level)
