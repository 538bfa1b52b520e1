import io
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples" / "data"
PETS = EXAMPLES / "pets.csv"
BINARY = os.environ.get("CROWDLABEL_BINARY", ROOT / "target" / "debug" / "crowdlabel")


def public(name):
    return Path(os.environ["CROWDLABEL_DATA"]) / name


@pytest.fixture
def pets():
    return pd.read_csv(PETS)


@pytest.fixture(scope="session")
def command():
    """Runs the command line, which is CROWDLABEL_BINARY or what `cargo test` built."""

    def run(*arguments):
        done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def parsed(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


def assert_same(table, text):
    ours, theirs = parsed(table.to_csv(index=False)), parsed(text)
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True, check_dtype=False)
