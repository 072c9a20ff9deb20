"""The instructions that models get, a file each."""

from pathlib import Path
from string import Template


def read(name: str, **values: object) -> str:
    return Template(Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")).substitute(values).strip()
