import json
import shutil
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
        return subprocess.run([program, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=100)

    return run


@pytest.fixture(scope="session")
def printed(command):
    return lambda *arguments, stdin=None: json.loads(command(*arguments, "--json", stdin=stdin).stdout)
