"""A large PostgreSQL table is read on two connections, and gives what one would."""

import pytest

from support.linked import in_background
from support.sandbox import wait_until

pytestmark = [
    pytest.mark.sources("postgresql"),
    pytest.mark.sources("libpq"),
    pytest.mark.needs("sessions"),
]

ROWS = 70000
ALL = list(range(1, ROWS + 1))

# The scan stops at a row until the advisory lock is free, and then runs a statement.
PAUSE = """CREATE FUNCTION pause(n integer, at integer, sql text DEFAULT 'SELECT') RETURNS integer
           LANGUAGE plpgsql AS
           'BEGIN IF n = at THEN PERFORM pg_advisory_xact_lock(1); EXECUTE sql; END IF;
                  RETURN n; END'"""


@pytest.fixture
def large(remote, db):
    """The table has many blocks, and is taken to have many more rows than it has."""
    remote.execute(
        f"""CREATE TABLE t (n integer) WITH (fillfactor = 10, autovacuum_enabled = off);
            INSERT INTO t SELECT generate_series(1, {ROWS}); CREATE INDEX t_n ON t (n);
            CREATE TABLE log (n integer); ANALYZE t"""
    )
    remote.create_server(db)
    remote.import_schema(db)
    db.execute(f"ALTER FOREIGN TABLE t OPTIONS (SET row_estimate '5000000'); {PAUSE}")

    # One quick answer shows that the source is near, which a slow login leaves in doubt.
    for _ in range(30):
        db.execute("TABLE log")
    return db


def pieces(db, sql="TABLE t"):
    return sum(node.get("Pieces", 0) for node in db.explain(sql).nodes)


def read_around(db, at, interruption):
    """The scan's rows, when something happens while it is at a row."""
    with db.another() as gate:
        gate.execute("SELECT pg_advisory_lock(1)")
        reading = in_background(db.column, f"SELECT pause(n, {at}) FROM t")
        waits = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pid = %s"
        wait_until(lambda: gate.value(waits, db.pid), "the scan's pause")
        interruption()
    return reading.result()


def test_rows_keep_their_order(large, remote):
    assert large.column("TABLE t") == ALL
    assert pieces(large) > 8
    assert "ctid" not in large.explain("TABLE t").remote_sql[0]
    wait_until(lambda: len(remote.sessions()) == 1, "the end of the second session")


@pytest.mark.parametrize("at", [1, 15000])
def test_both_sessions_have_one_snapshot(large, remote, at):
    def change():
        assert len(remote.sessions()) == (1 if at == 1 else 2)
        remote.execute("UPDATE t SET n = -n WHERE n % 100 = 0")

    assert read_around(large, at, change) == ALL


@pytest.mark.parametrize("at", [1, 15000])
@pytest.mark.parametrize("ddl", ["ALTER TABLE t ADD m integer", "REINDEX INDEX t_n"])
def test_ddl_that_waits_for_the_scan(large, remote, ddl, at):
    changes = []

    def start_ddl():
        changes.append(in_background(remote.execute, ddl))
        waits = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation IS NOT NULL AND pid = %s"
        pid = remote.client.info.backend_pid
        wait_until(lambda: remote.source.admin(waits, pid), "the wait of the DDL")

    assert read_around(large, at, start_ddl) == ALL
    changes[0].result()


@pytest.mark.parametrize("at", [1, 15000, 18000, ROWS])
@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t",
        "INSERT INTO log VALUES (1)",
        "SELECT count(*) FROM log",
        "SELECT federate_execute('src', 'ALTER TABLE t ADD m integer')",
    ],
)
def test_other_work_at_the_source_meanwhile(large, sql, at):
    assert large.column(f"SELECT pause(n, {at}, %s) FROM t", sql) == ALL


def test_an_error_ends_the_second_session(large):
    large.execute("BEGIN; SAVEPOINT s")
    assert large.error("SELECT pause(n, 15000, 'SELECT 1 / 0') FROM t").sqlstate == "22012"
    large.execute("ROLLBACK TO s; SELECT federate_execute('src', 'ALTER TABLE t ADD m integer')")
    large.execute("COMMIT")


def test_losing_the_second_session_is_an_error(large, remote):
    (own,) = remote.sessions()

    def kill_assistant():
        (assistant,) = (session for session in remote.sessions() if session.id != own.id)
        remote.source.kill(assistant)

    with pytest.raises(Exception, match="connection"):
        read_around(large, 10000, kill_assistant)
    assert large.column("TABLE t") == ALL


def test_a_refused_login_leaves_the_rest_to_one_session(large, remote):
    def refuse():
        remote.source.admin(f"ALTER DATABASE {remote.name} ALLOW_CONNECTIONS false")

    assert read_around(large, 1, refuse) == ALL


@pytest.mark.parametrize(
    "condition",
    [
        "ALTER SERVER src OPTIONS (ADD max_connections '5')",
        "ALTER FOREIGN TABLE t OPTIONS (ADD parallel_workers '0')",
        "SET max_parallel_workers_per_gather = 0",
        "BEGIN ISOLATION LEVEL REPEATABLE READ",
        "BEGIN; INSERT INTO log VALUES (1)",
    ],
)
def test_one_session_where_two_would_not_do(large, condition):
    large.execute(condition)
    assert pieces(large) == 0


@pytest.mark.parametrize(
    "change",
    ["ALTER TABLE t ENABLE ROW LEVEL SECURITY", "ALTER DATABASE {} CONNECTION LIMIT 10"],
)
def test_one_session_where_the_source_calls_for_it(large, remote, change):
    (remote.source.admin if "{}" in change else remote.execute)(change.format(remote.name))
    assert pieces(large) == 0
