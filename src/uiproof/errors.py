"""The two ways an operation ends without a judgement."""

import errno

_DISK_ADVICE = {
    errno.ENOSPC: " Free some space, then run again.",
    errno.EROFS: " Make it writable, then run again.",
}


class InputError(ValueError):
    """The request itself is wrong: a missing path, a bad setting. Exit code 2."""


class ConflictError(InputError):
    """Someone or something else got there first."""


class CancelledRunError(InputError):
    """Someone ran `uiproof cancel`. Exit code 130."""


class UnavailableError(Exception):
    """The browser or the network is at fault, not the page. Exit code 3."""

    def __init__(self, code: str, message: str, suggestion: str = "Run the check again.") -> None:
        super().__init__(message)
        self.code = code
        self.suggestion = suggestion
        self.facts: dict[str, str] = {}


def unwritable(place: object, error: OSError) -> Exception:
    """A full or read-only disk is the machine's fault. Any other refusal is that of the place that was asked for."""
    if error.errno in _DISK_ADVICE:
        return OSError(error.errno, error.strerror, str(place))
    return InputError(f"Cannot write to {place}: {error.strerror}.")


def explained(error: Exception) -> str:
    """For a person: the cause, and what to do about it."""
    if isinstance(error, UnavailableError):
        return f"{error} {error.suggestion}"
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror}{place}.{_DISK_ADVICE.get(error.errno or 0, '')}"


UNAVAILABLE_CODES = {
    "BROWSER_UNAVAILABLE": "No browser was found, it did not start, or it crashed twice on this page.",
    "CHECK_TIMED_OUT": "The time limit passed, and no script of the page was found to be the cause.",
    "COMPONENT_CHECK_UNAVAILABLE": "The compiler or the browser failed, timed out or was too busy for a component.",
    "DEPENDENCY_UNAVAILABLE": "The page needs a script, stylesheet or data from another site, and that did not arrive.",
    "MODEL_UNAVAILABLE": "The model's service refused the key, could not be reached, or kept failing.",
    "LOGIN_REFUSED": "The server answered with its login form, or with 401 or 403, in spite of the login given.",
    "PAGE_SET_ASIDE": "In a batch, the page's worker died again and again.",
    "QUEUE_UNAVAILABLE": "The queue's database could not be reached, or a worker could not do the job.",
    "PACKAGES_MISSING": "The project's own packages are not installed, or are for another machine.",
    "START_FAILED": "The project's start command ended or never answered, or another program has its port.",
    "TOOLCHAIN_UNAVAILABLE": "Node or npm failed or timed out, or the pinned packages could not be installed.",
    "TOO_MANY_CONTROLS": "A change may have broken more controls than a comparison can try.",
    "TARGET_UNREACHABLE": "No server answered at the URL.",
}
