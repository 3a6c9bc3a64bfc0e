"""Passthrough that writes, and what it may not do to the transaction or the session."""

import pytest

from support.source import Table

EXECUTE = "SELECT federate_execute('src', %s)"
QUERY = "SELECT federate_query_json('src', %s)"


def ids(remote):
    return [id for (id,) in remote.execute("SELECT id FROM t ORDER BY id")]


@pytest.mark.needs("changes")
def test_counts_and_runs_once(db, remote):
    assert db.value(EXECUTE, "CREATE TABLE other (n integer);") == 0
    assert db.value("SELECT federate_execute('src', 'INSERT INTO other VALUES ($1)', 7)") == 1
    assert db.value(EXECUTE, "UPDATE t SET v = v") == 3
    assert db.value(EXECUTE, "DELETE FROM t WHERE id < 0") == 0
    assert remote.execute("SELECT n FROM other") == [(7,)]


@pytest.mark.sources("mariadb", "postgresql", "duckdb")
def test_query_that_writes_runs_once(db, remote):
    assert db.column(QUERY, "INSERT INTO t VALUES (4, 'x') RETURNING id") == [{"id": 4}]
    assert ids(remote) == [1, 2, 3, 4]


@pytest.mark.needs("savepoints")
def test_follows_the_local_transaction(db, remote):
    db.execute("BEGIN")
    db.execute(EXECUTE, "DELETE FROM t WHERE id = 1")
    db.execute("SAVEPOINT s")
    db.execute(EXECUTE, "DELETE FROM t WHERE id = 2")
    assert db.column(QUERY, "SELECT id FROM t") == [{"id": 3}]
    db.execute("ROLLBACK TO s; COMMIT; BEGIN")
    db.execute(EXECUTE, "DELETE FROM t")
    db.execute("ROLLBACK")
    assert ids(remote) == [2, 3]


def test_transaction_control_is_refused(db):
    for sql in (
        "commit",
        "/* */ ROLLBACK;",
        "BEGIN",
        "START TRANSACTION",
        "SAVEPOINT s",
        "END",
        "XA START 'x'",
        "PREPARE TRANSACTION 'x'",
        "SET @@autocommit = 1",
        "LOCK TABLE t WRITE",
        "BEGIN NOT ATOMIC COMMIT; END",
    ):
        assert db.error(EXECUTE, sql).sqlstate == "2D000", sql
    for sql in ("DELETE FROM t; COMMIT", "BEGIN; DELETE FROM t; END", "BEGIN WORK; END"):
        assert "multiple statements" in db.error(EXECUTE, sql).message_primary


@pytest.mark.sources("mysql")
def test_ddl_that_commits_says_so(db, remote):
    db.execute("BEGIN")
    db.execute(EXECUTE, "DELETE FROM t WHERE id = 1")
    db.execute(EXECUTE, "CREATE TABLE other (n integer)")
    assert any("committed" in notice for notice in db.notices)
    db.execute(EXECUTE, "DELETE FROM t WHERE id = 2")
    db.execute("ROLLBACK")
    assert ids(remote) == [2, 3]


@pytest.mark.sources("mariadb")
def test_a_temporary_table_commits_nothing(db, remote):
    db.execute("BEGIN")
    db.execute(EXECUTE, "DELETE FROM t WHERE id = 1")
    db.execute(EXECUTE, "CREATE OR REPLACE TEMPORARY TABLE scratch (n integer)")
    db.execute("ROLLBACK")
    assert ids(remote) == [1, 2, 3]


@pytest.mark.sources("mysql")
def test_compound_statement(db, remote):
    db.execute(EXECUTE, "CREATE PROCEDURE p() BEGIN DELETE FROM t WHERE id = 1; DO 1; END;")
    db.execute(EXECUTE, "CALL p()")
    assert ids(remote) == [2, 3]


@pytest.mark.sources("libpq")
def test_statements_that_need_no_transaction(db, remote):
    db.execute(EXECUTE, "VACUUM t")
    db.execute(EXECUTE, f"REINDEX DATABASE {remote.name}")
    db.execute(EXECUTE, "CREATE INDEX CONCURRENTLY by_v ON t (v)")
    assert remote.execute("SELECT to_regclass('by_v') IS NOT NULL") == [(True,)]


def test_read_only_transaction(db, remote):
    db.execute("SET default_transaction_read_only = on")
    assert db.error(EXECUTE, "DELETE FROM t").sqlstate == "25006"
    for sql in ("DELETE FROM t RETURNING id", "WITH d AS (DELETE FROM t RETURNING id) TABLE d"):
        assert db.error(QUERY, sql).sqlstate == "25006"
    [row] = db.column(QUERY, "SELECT 'delete' AS v FROM t WHERE id = 1")
    assert list(row.values()) == ["delete"]
    assert ids(remote) == [1, 2, 3]


WRITING_FUNCTIONS = {
    "mysql": "CREATE FUNCTION f() RETURNS int BEGIN DELETE FROM t; RETURN 1; END",
    "postgresql": "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'DELETE FROM t; SELECT 1'",
}


@pytest.mark.sources(*WRITING_FUNCTIONS)
def test_function_that_writes(db, remote, source):
    remote.execute(WRITING_FUNCTIONS[source.family])
    db.execute("BEGIN READ ONLY")
    assert "read" in db.error(QUERY, "SELECT f()").message_primary.lower()
    db.execute("ROLLBACK; BEGIN")
    db.execute(QUERY, "SELECT f()")
    db.execute("ROLLBACK")
    assert ids(remote) == [1, 2, 3]
    db.execute(QUERY, "SELECT f()")
    assert ids(remote) == []


SETTINGS = {
    "mysql": ["SET time_zone = '+09:00'", "SET sql_select_limit = 0"],
    "postgresql": ["SET timezone = 'Asia/Tokyo'", "SELECT set_config('datestyle', 'SQL', false)"],
}


@pytest.mark.sources(*SETTINGS)
def test_settings_do_not_reach_later_scans(db, remote, source):
    remote.create_table(Table("moments", {"at": "timestamptz"}))
    insert = "SELECT federate_execute('src', 'INSERT INTO moments VALUES ($1)', %s::timestamptz)"
    db.execute(insert, "2024-03-04 00:00+00")
    remote.import_schema(db)
    for opening, closing in (("BEGIN", "COMMIT"), ("SELECT", "SELECT")):
        db.execute(opening)
        for sql in SETTINGS[source.family]:
            # PostgreSQL's JDBC driver hangs up on any DateStyle but ISO.
            if source.driver != "jdbc" or "datestyle" not in sql:
                db.execute(EXECUTE, sql)
        assert db.text("TABLE moments") == [("2024-03-04 00:00:00+00",)]
        db.execute(closing)
    for sql in ("USE other", "SET NAMES 'latin1'", "SET ROLE other"):
        assert db.error(EXECUTE, sql).sqlstate == "0A000"


@pytest.mark.needs("network")
def test_rights(db, source):
    def refusal():
        return user.error(QUERY, "SELECT 1 AS n").message_primary

    role = f"reader_{db.pid}"
    db.execute(f"CREATE ROLE {role} LOGIN")
    with db.another(user=role) as user:
        assert refusal() == "permission denied for function federate_query_json"
        db.execute(f"GRANT EXECUTE ON FUNCTION federate_query_json(text, text) TO {role}")
        assert refusal() == "permission denied for foreign server src"
        db.execute(f"GRANT USAGE ON FOREIGN SERVER src TO {role}")
        assert "user mapping not found" in refusal()
        db.execute(
            f"CREATE USER MAPPING FOR {role} SERVER src OPTIONS (user %s, password %s)",
            source.user,
            source.password,
        )
        assert user.column(QUERY, "SELECT 1 AS n") == [{"n": 1}]


def test_public_may_call_none_of_them(db):
    granted = db.column(
        "SELECT has_function_privilege('public', oid, 'EXECUTE') FROM pg_proc"
        " WHERE proname IN ('federate_query', 'federate_query_json', 'federate_execute')"
    )
    assert granted == [False] * 6
