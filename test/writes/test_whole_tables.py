"""TRUNCATE, federate_overwrite, federate_upsert and federate_create_table."""

import pytest

from support.session import options_clause
from support.source import Table

pytestmark = pytest.mark.needs("changes")


@pytest.mark.needs("transactions")
def test_truncate_rolls_back(pair):
    pair.both("BEGIN; TRUNCATE n; INSERT INTO n VALUES (1, 1)")
    pair.check("TABLE n")
    pair.both("ROLLBACK")
    assert len(pair.check("TABLE n")) == 5
    pair.write("TRUNCATE n")


@pytest.mark.parametrize("holder", ["SERVER src", "FOREIGN TABLE n"])
def test_nothing_changes_a_table_that_is_not_updatable(pair, holder):
    db = pair.foreign
    db.execute(f"""
        ALTER {holder} OPTIONS (updatable 'false');
        CREATE TABLE parent (LIKE n) PARTITION BY RANGE (id);
        ALTER TABLE parent ATTACH PARTITION n DEFAULT
    """)
    for sql in (
        "TRUNCATE n",
        "TRUNCATE parent",
        "DELETE FROM parent",
        "UPDATE parent SET v = 0",
        "INSERT INTO parent VALUES (9)",
        "COPY n (id) FROM PROGRAM 'echo 9'",
        "COPY parent (id) FROM PROGRAM 'echo 9'",
        "SELECT federate_overwrite('n', 'SELECT 9 AS id')",
        "SELECT federate_upsert('n', 'SELECT 9 AS id')",
    ):
        assert db.error(sql).sqlstate == "55000", sql
    pair.check("TABLE n")
    db.execute(f"ALTER {holder} OPTIONS (truncatable 'true')")
    pair.write("TRUNCATE n")


def test_truncatable(pair):
    pair.foreign.execute("ALTER FOREIGN TABLE n OPTIONS (truncatable 'false')")
    for sql in ("TRUNCATE n", "SELECT federate_overwrite('n', 'SELECT 1')"):
        assert "does not allow truncates" in pair.foreign.error(sql).message_primary


@pytest.mark.needs("identities")
def test_emptying_never_reaches_another_table(declare, db):
    declare("parent", "id int PRIMARY KEY")
    declare("child", "id int, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE")
    db.execute("INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1)")
    for sql in ("TRUNCATE parent", "SELECT federate_overwrite('parent', 'SELECT 1')"):
        assert db.error(sql).sqlstate == "0A000"
    assert db.rows("TABLE parent UNION ALL TABLE child") == [(1,), (1,)]
    declare("pinned", "id int, FOREIGN KEY (id) REFERENCES parent (id)")
    db.execute("INSERT INTO pinned VALUES (1); TRUNCATE parent, child, pinned")
    assert db.rows("TABLE parent UNION ALL TABLE child") == []


@pytest.mark.needs("identities")
def test_restart_identity(declare, db, remote):
    declare("t", "id IDENTITY, v int")
    db.execute("INSERT INTO t (v) VALUES (1), (2)")
    if remote.source.family == "postgresql":
        db.execute("TRUNCATE t RESTART IDENTITY")
        assert db.value("INSERT INTO t (v) VALUES (3) RETURNING id") == 1
    else:
        assert db.error("TRUNCATE t RESTART IDENTITY").sqlstate == "0A000"


@pytest.mark.needs("transactions")
def test_overwrite(pair):
    db = pair.foreign
    assert db.error("SELECT federate_overwrite('n', 'VALUES (1), (1)')").sqlstate == "23505"
    pair.check("TABLE n")
    assert db.value("SELECT federate_overwrite('n', 'SELECT id, -v FROM n WHERE id < 3;')") == 2
    assert db.rows("TABLE n ORDER BY id") == [(1, -10, None), (2, -20, None)]
    assert db.value("SELECT federate_overwrite('n', 'TABLE n LIMIT 0')") == 0
    assert db.rows("TABLE n") == []


@pytest.mark.sources("mysql")
@pytest.mark.needs("engines")
def test_overwrite_needs_transactions(declare, db):
    declare("t", "id int", "ENGINE = MyISAM")
    assert "atomically" in db.error("SELECT federate_overwrite('t', 'SELECT 1')").message_primary


def test_upsert(pair):
    for query, columns, count in (
        ("SELECT g, -g, 'new' FROM generate_series(4, 700) g", "id, v, t", 697),
        ("SELECT 'only' AS t, id + 1 AS id FROM n WHERE id IN (1, 700)", "t, id", 2),
    ):
        assignments = ", ".join(f"{name} = excluded.{name}" for name in columns.split(", "))
        pair.local.execute(
            f"INSERT INTO n ({columns}) {query} ON CONFLICT (id) DO UPDATE SET {assignments}"
        )
        assert pair.foreign.value("SELECT federate_upsert('n', %s)", query) == count
        pair.check("TABLE n")


def test_what_upsert_refuses(pair):
    pair.add(Table("loose", {"v": "integer"}))
    for target, query, message in (
        ("n", "VALUES (1, 1), (1, 2)", "more than once"),
        ("n", "SELECT 1 AS v", "whole key"),
        ("n", "SELECT 1, 2, 3, 4", "more columns"),
        ("n", "SELECT 1; SELECT 2", "one query"),
        ("n", "SELECT 1, 'one'", "invalid input"),
        ("loose", "SELECT 1", "needs a key"),
        ("pg_tables", "SELECT 1", "is not a table"),
    ):
        error = pair.foreign.error("SELECT federate_upsert(%s, %s)", target, query)
        assert message in error.message_primary
    pair.check("TABLE n")


def test_the_functions_need_the_tables_privileges(pair):
    db = pair.foreign
    role = f"inserter_{db.pid}"
    db.execute(f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA far TO {role}")
    login = options_clause(pair.remote.source.mapping_options())
    db.execute(f"CREATE USER MAPPING FOR {role} SERVER src {login}")
    db.execute(f"GRANT SELECT, INSERT ON n TO {role}; SET ROLE {role}")
    for call in ("overwrite('n',", "upsert('n',", "create_table('src', 'made',"):
        assert db.error(f"SELECT federate_{call} 'SELECT 1, 1')").sqlstate == "42501"


def test_create_table(pair):
    query = r"""
        SELECT id, t, v * 1.25::numeric(3,2)::float8 AS "Odd name", (v / 8.0)::numeric(9,3) AS m,
            id > 2 AS flag, '\x00ff'::bytea AS b, date '2024-02-29' AS d, repeat('😀', 300) AS long,
            timestamp '2024-03-10 02:30:00.000123' AS wall,
            timestamptz '2024-03-10 02:30+05:30' AS instant, '{"a": [1]}'::jsonb AS j
        FROM n
    """
    assert pair.foreign.value("SELECT federate_create_table('src', 'made', %s)", query) == 5
    pair.local.execute(f"CREATE TABLE made AS {query}")
    pair.check("TABLE made")
    made = '"made"' if pair.remote.source.family == "ansi" else "made"
    assert pair.remote.execute(f"SELECT count(*) FROM {made}") == [(5,)]
    again = pair.foreign.error("SELECT federate_create_table('src', 'made', 'SELECT 1')")
    assert again.sqlstate == "42P07"
