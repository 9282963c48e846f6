"""Issues the library's warnings as Python's own."""

import inspect
import warnings


def warn(message: str) -> None:
    """Warn as from the line that called into this package, however deep in it the warning arose."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, stacklevel=level)
