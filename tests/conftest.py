import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from mcframe.cli import main
from tests.support import strict_json

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Shared by all test processes, so that each set of plugins compiles once.
    os.environ["MCFRAME_CACHE"] = str(config.rootpath / ".pytest_cache" / "mcframe")
    os.environ["MCFRAME_DRAFTS"] = str(config.rootpath / ".pytest_cache" / "drafts")
    os.environ["COLUMNS"] = "100"
    # Whatever the developer's own language is. LANGUAGE outranks the rest of the locale.
    os.environ["LANGUAGE"] = "en"
    for name in ("MCFRAME_LANG", "FORCE_COLOR", "TTY_COMPATIBLE", "GITHUB_ACTIONS"):
        os.environ.pop(name, None)


class Output(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def words(self):
        """The output as one line, wherever it was wrapped."""
        return " ".join(self.out.split())

    @property
    def json(self):
        assert self.status == 0, self.err
        return strict_json(self.out)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. A string is split at spaces; further words are kept whole."""

    def call(command, *words):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([*command.split(), *map(str, words)])
        return Output(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, _downloads):
    from tests import browsing

    if not browsing.is_installed(request.param):
        pytest.skip("it needs {} and {}".format(*browsing.PROGRAMS[request.param]))
    with browsing.open_browser(request.param, _downloads) as driver:
        yield driver


@pytest.fixture(scope="session")
def _downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture
def downloads(_downloads):
    """The folder that the browser saves to, empty."""
    for file in _downloads.iterdir():
        file.unlink()
    return _downloads
