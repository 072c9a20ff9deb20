"""pytest loads this in every project that has uiproof installed, so it imports nothing until the fixture is used."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from uiproof.testing import Ui


@pytest.fixture(scope="session")
def ui() -> Iterator["Ui"]:
    """`ui.assert_passes(target)` judges a path, a URL, or a Playwright page as it stands."""
    from uiproof.testing import Ui

    tester = Ui()
    yield tester
    tester.close()
