"""Fixtures for tests that run sonde as a user does."""

import pytest

from harness import Sonde


@pytest.fixture
def sonde(tmp_path):
    """sonde, run in an empty folder."""
    return Sonde(tmp_path)
