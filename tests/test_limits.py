"""docs/limits.md gives the values that the source has. The source is read, since some of it is slow to import."""

import ast
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent
UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20}
VALUE = re.compile(r"(\d[\d,.]*) ?([KM]iB)?<!--(\S+) (\w+)-->")


def numbers_in(node):
    """A constant's value, or a field's default and upper bound."""
    if isinstance(node, ast.keyword) and node.arg not in ("le", "max_length"):
        return []
    if isinstance(node, ast.BinOp | ast.Constant) and re.fullmatch(r"[\d. *]+", ast.unparse(node)):
        return [eval(ast.unparse(node))]
    return [number for child in ast.iter_child_nodes(node) for number in numbers_in(child)]


@cache
def statements_of(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    return [node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign)]


def defined(module, name):
    path = ROOT / "src/uiproof" / module
    if path.with_suffix(".js").exists():
        return [int(each) for each in re.findall(rf"const {name} = (\d+);", path.with_suffix(".js").read_text())]
    found = []
    for node in statements_of(path.with_suffix(".py")):
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                found += [value for target, value in zip(names, values, strict=True) if ast.unparse(target) == name]
            case ast.Assign([ast.Name(target)]) | ast.AnnAssign(ast.Name(target)) if target == name:
                found.append(node)
    return [number for node in found for number in numbers_in(node)]


def table():
    lines = (ROOT / "docs/limits.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:3]] for line in lines if line[:2] == "| "]
    return [(what, limit) for what, limit in rows[1:] if limit]


def test_every_row_has_a_trial():
    listing = "import limits; print(*{trial.row for trial in limits.TRIALS}, sep='\\n')"
    tried = subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT / "benchmarks", text=True)
    assert sorted(tried.splitlines()) == sorted(what for what, _ in table())


def test_the_table_of_limits_agrees_with_the_source():
    cells = [limit for _, limit in table()]
    values = [value for cell in cells for value in VALUE.findall(cell)]
    wrong = [
        (module, name, number)
        for number, unit, module, name in values
        if float(number.replace(",", "")) * UNITS[unit] not in defined(module, name)
    ]
    unheld = [cell for cell in cells if re.search(r"\d", VALUE.sub("", cell))]
    assert values
    assert (wrong, unheld) == ([], [])
