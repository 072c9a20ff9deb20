"""The instructions that models get, a file each."""

from pathlib import Path


def read(name: str) -> str:
    return Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8").strip()
