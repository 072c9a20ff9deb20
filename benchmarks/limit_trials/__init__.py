"""The trials of benchmarks/limits.py, one module for each part of docs/limits.md."""

import sys
from pathlib import Path

# The scripted model, the throw-away database and the small apps are the tests' own.
sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
