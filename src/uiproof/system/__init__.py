"""Whatever is done in one way on Linux and macOS, and in another on Windows. Both modules have the same names."""

import sys

if sys.platform == "win32":
    from uiproof.system import windows as system
else:
    from uiproof.system import posix as system

__all__ = ["system"]
