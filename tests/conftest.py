import os
from pathlib import Path

import pytest

import samesense
from samesense.cli import main


@pytest.fixture(scope="session")
def scorer():
    return samesense.load()


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parent / "fixtures"


@pytest.fixture(scope="session")
def public_data():
    """The public sets, which may not be copied into the repository."""
    folder = os.environ.get("SAMESENSE_DATA")
    if not folder:
        pytest.skip("set SAMESENSE_DATA to the folder of public sets")
    return Path(folder)


@pytest.fixture
def command(capsys):
    """Run `samesense ...` in this process, and return its status, stdout and stderr."""

    def run(*args):
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run
