"""A Failure is what is known of an error as text, whether it was caught live or pasted."""

from typing import NamedTuple, Optional

from .diagnosis import Error

KERAS_BACKEND = "cntk_backend"  # Keras calls CNTK in this module.


def speaks_for_cntk(package: str, module: str) -> bool:
    """Return whether an error raised in this module counts as CNTK's, in a kernel and in pasted text alike."""
    return package == "cntk" or module == KERAS_BACKEND


class Platform(NamedTuple):
    """Where CNTK ran. None stands for unknown."""

    cntk: Optional[str] = None  # This is a release, such as "2.7" or "2.0.beta9".
    build: Optional[str] = None  # This is "CPU" or "GPU".
    os: Optional[str] = None  # This is "Linux", "Windows" or "macOS".
    language: Optional[str] = None  # This is "python", "csharp", "cpp", "brainscript" or "java".
    python: Optional[str] = None  # This is a version, such as "3.6".
    live: bool = False  # It was read from the running process, and not from text.


class Failure(NamedTuple):
    error: Error
    platform: Platform = Platform()
    context: str = ""  # This is the text around a pasted error.

    @property
    def headline(self) -> str:
        """Return the line that patterns are matched against."""
        return f"{self.error.type}: {self.error.message}" if self.error.type else self.error.message

    @property
    def whole_text(self) -> str:
        """Return all that an entry's `when` and `unless` may look at."""
        return "\n".join((self.headline, self.error.frames, self.error.native_stack, self.context))
