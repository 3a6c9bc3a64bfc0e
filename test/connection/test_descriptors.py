"""A backend may have as many data files open as the kernel allows, and still reach its sources."""

import pytest

from support import sandbox
from support.linked import ROWS, Linked
from support.postgres import Postgres

FILES = 240


@pytest.fixture(scope="module")
def tight_server():
    server = Postgres(max_files_per_process=FILES)
    yield server
    server.stop()


@pytest.fixture
def tight(tight_server, remote):
    with tight_server.open_database() as db:
        yield Linked(db, remote)
    tight_server.check_for_crashes()


def count_on_servers(linked, servers):
    return [linked.db.value(f"SELECT count(*) FROM s{n}.n") for n in range(servers)]


@pytest.mark.needs("network")
def test_data_files_make_room(tight):
    servers = 7
    for n in range(servers):
        tight.attach(f"s{n}", into=f"s{n}")
    db = tight.db
    db.execute("CREATE TABLE whole (id integer) PARTITION BY LIST (id)")
    db.execute(
        ";".join(f"CREATE TABLE p{n} PARTITION OF whole FOR VALUES IN ({n})" for n in range(FILES))
    )
    sandbox.run(*sandbox.as_server("prlimit", f"--pid={db.pid}", f"--nofile={FILES + 4}"))

    for _ in range(2):
        assert db.value("SELECT count(*) FROM whole") == 0
        assert count_on_servers(tight, servers) == [ROWS] * servers


@pytest.mark.sources("libpq")
@pytest.mark.needs("sessions")  # more than a pooler has
def test_more_servers_than_postgresql_has_wait_sets_for(tight):
    servers = FILES // 3 + 5
    for n in range(servers):
        tight.attach(f"s{n}", into=f"s{n}")
    assert count_on_servers(tight, servers) == [ROWS] * servers
