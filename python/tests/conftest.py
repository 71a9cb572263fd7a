import json
import shutil
import signal
import subprocess
import sysconfig

import pytest


@pytest.fixture(scope="session")
def program():
    """The command that was installed with the package."""
    found = shutil.which("fewest", path=sysconfig.get_path("scripts"))
    assert found, "the package is not installed"
    return found


@pytest.fixture(scope="session")
def command(program):
    def run(*arguments, stdin=None):
        words = [program, *map(str, arguments)]
        return subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=100, check=False)

    return run


@pytest.fixture(scope="session")
def printed(command):
    return lambda *arguments, stdin=None: json.loads(command(*arguments, "--json", stdin=stdin).stdout)


@pytest.fixture
def ctrl_c():
    """A job in the background ignores it, and so would its children."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)
