"""Someone else changed the draft before this write could be made (`component`).

A verdict belongs to the source and schema that it was given for, so nothing was written.

Instead, read the draft again, and make the change on what it is now.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "COMPONENT_BASELINE_CHANGED",
    "error",
    "backend-contract",
    __name__,
    suggestion="Read it again, and make the change on what it is now.",
)
