"""Runs the property tests on many more examples, and looks for input that a reader takes more than linear time over."""

import argparse
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import hypothesis
import pytest

TESTS = Path(__file__).resolve().parents[1] / "tests"
FILES = ("test_parsers.py", "test_properties.py", "test_promotion.py")
SIZE, FACTOR = 10_000, 4


class Longer:
    def __init__(self, examples):
        self.examples = examples

    def pytest_collection(self):
        """After conftest.py has loaded its own profile, and before any test is defined."""
        quiet = list(hypothesis.HealthCheck)
        hypothesis.settings.register_profile(
            "long", hypothesis.settings.default, max_examples=self.examples, suppress_health_check=quiet
        )
        hypothesis.settings.load_profile("long")


def seconds(read, text):
    started = time.thread_time()
    read(text)
    return time.thread_time() - started


def growth():
    sys.path.insert(0, str(TESTS))
    from test_parsers import READERS

    found = 0
    for name, (read, pieces) in READERS.items():
        shapes = [
            *itertools.product(["", *pieces], pieces),
            *(("", a + b) for a, b in itertools.combinations(pieces, 2)),
        ]
        for head, piece in shapes:
            small, large = (f"{head}{piece * (size // len(piece))}z" for size in (SIZE, SIZE * FACTOR))
            if (first := seconds(read, small)) > 0.005 and (second := seconds(read, large)) > 2.5 * FACTOR * first:
                found += 1
                print(
                    f"  {head!r} then {piece!r} repeated: {first:.2f} s, and {second:.2f} s at {FACTOR} times the size"
                )
        print(f"{name}: {len(shapes)} shapes", flush=True)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=5000, help="for each property; with 0, only time is looked at")
    given, rest = parser.parse_known_args()
    options = ["-m", "hypothesis", "--disable-warnings", "--hypothesis-show-statistics", *rest]
    failed = given.examples and pytest.main(
        [*(str(TESTS / file) for file in FILES), *options], [Longer(given.examples)]
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(bool((0 if rest else growth()) or failed))
