import os
import runpy
from pathlib import Path
from unittest import mock

import pytest

from eval.environment import sealed_environment

SEALED = Path(__file__).parent / "sealed"
runpy.run_path(str(SEALED / "sitecustomize.py"))


@pytest.fixture(autouse=True)
def sealed(tmp_path):
    """Every test gets an environment built from an allowlist, and a home of its own."""
    home = tmp_path / "home"
    home.mkdir()
    environment = sealed_environment(home) | {"PYTHONPATH": str(SEALED)}
    with mock.patch.dict(os.environ, environment, clear=True):
        yield
