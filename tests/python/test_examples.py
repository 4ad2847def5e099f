"""The programs in examples/python."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import snapshot

EXAMPLES = sorted((Path(__file__).parents[2] / "examples/python").glob("*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda file: file.stem)
def test_an_example_draws(example, url):
    with subprocess.Popen([sys.executable, example, url]) as program:
        try:
            picture = snapshot(url)
        finally:
            program.kill()
    assert len(np.unique(picture @ [1 << 24, 1 << 16, 1 << 8, 1])) > 100
