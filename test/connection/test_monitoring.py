"""What an administrator can see."""

import re

import pytest

from support import sandbox
from support.postgres import Postgres
from support.session import identifier


def check(db):
    return db.rows("SELECT step, ok FROM federate_check('src')")


def test_check_of_a_working_server(db, remote):
    remote.create_server(db)
    steps = ["login", "product", "version", "round trip"]
    # Only a JDBC driver knows how to read its URL.
    if remote.source.port is not None and remote.source.driver != "jdbc":
        steps = ["name", "tcp", "tls", *steps]
    assert check(db) == [(step, True) for step in steps]
    assert db.rows("SELECT * FROM federate_connections") == []


@pytest.mark.needs("network")
def test_check_stops_at_the_step_that_fails(db, remote):
    remote.create_server(db, port=sandbox.free_port(), connect_retries=0)
    if remote.source.driver == "jdbc":
        # Only the driver knows the host in its URL, and it has its own options for TLS.
        assert check(db) == [("tcp", False)]
        return
    assert check(db) == [("name", True), ("tcp", False)]

    db.execute("DROP SERVER src CASCADE")
    remote.create_server(db, sslmode="verify-full")
    assert check(db) == [("name", True), ("tcp", True), ("tls", False)]

    db.execute("ALTER SERVER src OPTIONS (DROP sslmode)")
    db.execute("ALTER USER MAPPING FOR CURRENT_USER SERVER src OPTIONS (SET password 'mistaken')")
    assert check(db)[-1] == ("login", False)


def test_connections(linked):
    db = linked.attach()
    show = "SELECT server, local_user, has_written FROM federate_connections"
    linked.count()
    assert db.rows(show) == [("src", "postgres", False)]
    db.execute("BEGIN")
    db.execute(linked.insert(6))
    assert db.rows(show) == [("src", "postgres", True)]
    with db.another() as other:
        assert other.rows(show) == []


@pytest.mark.needs("keys")
def test_stats_count_all_sessions(linked):
    db = linked.attach()
    db.execute("SELECT * FROM n")
    show = "SELECT statements, rows, errors FROM federate_stats WHERE server = 'src'"
    ((statements, rows, errors),) = db.rows(show)
    with db.another() as other:
        other.error(linked.insert(1))
    db.execute("SELECT * FROM n")
    assert db.rows(show) == [(statements + 2, rows + 5, errors + 1)]


def test_metrics_quote_any_name(db, remote):
    remote.create_server(db, 'a"b\\c\nd')
    db.execute("SELECT * FROM federate_check(%s)", 'a"b\\c\nd')
    lines = db.value("SELECT federate_metrics()").split("\n")
    assert lines.pop() == ""
    assert r'federate_connections_total{server="a\"b\\c\nd"} 1' in lines
    sample = r'federate_\w+\{server="(?:[^"\\]|\\["\\n])*"\} [\d.]+'
    assert all(re.fullmatch(rf"# (HELP|TYPE) federate_\w+ .+|{sample}", line) for line in lines)

    db.execute(f"DROP SERVER {identifier(db.value('SELECT server FROM federate_stats'))} CASCADE")
    assert "server=" not in db.value("SELECT federate_metrics()")


def test_log_remote_sql(linked, postgres):
    db = linked.attach()
    db.execute("SET federate_fdw.log_remote_sql = on")
    db.execute(linked.insert(987654))
    assert 'remote SQL on server "src": INSERT INTO n VALUES (987654, 0)' in postgres.log()


@pytest.mark.sources("postgresql")
def test_the_source_sees_a_program_name(linked):
    linked.attach()
    linked.count()
    (session,) = linked.session_ids()
    found = linked.source.admin(
        "SELECT application_name FROM pg_stat_activity WHERE pid = %s", session
    )
    assert found == [("federate_fdw",)]


@pytest.mark.sources("mariadb")
def test_queries_work_when_shared_memory_has_run_out(remote):
    server = Postgres(max_locks_per_transaction=10, max_connections=10)
    try:
        with server.open_database() as db:
            hoard = "SELECT count(pg_advisory_xact_lock(n)) FROM generate_series(1, 10000000) n"
            assert db.error(hoard).sqlstate == "53200"
            remote.create_server(db)
            assert db.value("SELECT * FROM federate_query('src', 'SELECT 1') AS t (n integer)") == 1
            assert db.error("SELECT * FROM federate_stats").sqlstate == "53200"
    finally:
        server.stop()
