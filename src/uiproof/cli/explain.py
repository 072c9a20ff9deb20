"""`uiproof explain`."""

import difflib
from argparse import Namespace

from uiproof.errors import UNAVAILABLE_CODES, InputError
from uiproof.rules import all_rules
from uiproof.verdict import SCHEMA_VERSION, to_json


def entries() -> list[dict[str, str]]:
    rules = [(rule.code, rule.severity, rule.manual) for rule in all_rules().values()]
    others = [(code, "unavailable", manual) for code, manual in UNAVAILABLE_CODES.items()]
    return [{"code": code, "severity": severity, "manual": manual} for code, severity, manual in [*rules, *others]]


def run(arguments: Namespace) -> int:
    chosen = entries()
    if arguments.code:
        code = arguments.code.upper().replace("-", "_")
        close = difflib.get_close_matches(code, [entry["code"] for entry in chosen], n=1)
        if not (chosen := [entry for entry in chosen if entry["code"] == code]):
            hint = f"Did you mean {close[0]}?" if close else "`uiproof explain` lists them."
            raise InputError(f"{arguments.code} is not a code. {hint}")
    if arguments.format == "json":
        print(to_json({"schema_version": SCHEMA_VERSION, "rules": chosen}))
    elif arguments.code:
        print("{code} ({severity})\n\n{manual}".format(**chosen[0]))
    else:
        for entry in chosen:
            print(f"{entry['code']:<23} {entry['severity']:<12} {entry['manual'].splitlines()[0]}")
    return 0
