"""One rule a file: its code, its manual entry (the docstring), its judgement and its suggestion."""

import importlib
import pkgutil
from functools import cache

from uiproof.rules._base import Finding, Rule, View

__all__ = ["Finding", "Rule", "View", "all_rules"]


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule in this package by its code, errors first."""
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    rules: list[Rule] = [importlib.import_module(f"{__name__}.{name}").RULE for name in names]
    return {rule.code: rule for rule in sorted(rules, key=lambda rule: (rule.severity, rule.code))}
