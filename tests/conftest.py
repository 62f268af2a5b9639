import os
import shutil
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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        paths = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
        paths.append(playwright.chromium.executable_path)
        installed = next((path for path in paths if path and Path(path).exists()), None)
        if installed is None:
            pytest.skip("Chromium is not installed: run `playwright install chromium`")
        launched = playwright.chromium.launch(executable_path=installed)
        yield launched
        launched.close()


@pytest.fixture
def command(capsys):
    """Run `samesense ...` in this process, and return its status, stdout and stderr."""

    def run(*args):
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run
