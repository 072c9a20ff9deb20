"""Each operation, defined once. The command line, Python and MCP only present these."""

from uiproof.operations.base import Host, Operation
from uiproof.operations.fixing import Fix
from uiproof.operations.judging import Check, Compare
from uiproof.operations.resuming import Answer, Resume

__all__ = ["OPERATIONS", "Answer", "Check", "Compare", "Fix", "Host", "Operation", "Resume"]

OPERATIONS: dict[str, type[Operation]] = {kind.__name__.lower(): kind for kind in (Check, Compare, Fix, Answer, Resume)}
