"""make conformance passes on a healthy server, and leaves the user's database as it was."""

import os
import subprocess
import sys

import pytest

from support import sandbox
from support.source import Table

TABLES = {
    "mysql": "SHOW TABLES",
    "postgresql": "SELECT relname FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'v')",
    "sqlite": "SELECT name FROM sqlite_master",
}


@pytest.mark.slow
@pytest.mark.sources("mariadb", "postgresql", "sqlite")
def test_conformance(source, remote):
    if source.driver not in ("mysql", "libpq", "sqlite"):
        pytest.skip("a URL alone does not reach this source")
    remote.create_table(Table("stock", {"id": "integer"}, [(7,)]))
    login = {name.upper(): value for name, value in source.mapping_options().items()}
    command = [sys.executable, "-m", "pytest", "-q", "test/differential", "test/fuzz"]
    command += [f"--url={source.server_options(remote.name)['url']}", "--fuzz-queries=100"]

    run = subprocess.run(
        command, cwd=sandbox.CHECKOUT, env=os.environ | login, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout[-3000:]
    assert remote.execute(TABLES[source.family]) == [("stock",)]
    assert remote.execute("SELECT id FROM stock") == [(7,)]
