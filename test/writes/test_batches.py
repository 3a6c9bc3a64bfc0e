"""Writes that need an answer for each row still go in batches."""

import pytest

from support.source import Table

pytestmark = pytest.mark.needs("changes")

ROWS = "SELECT g, g % 7, 'r' || g FROM generate_series(301, 1, -1) g"


def same_rows_in_order(pair, sql):
    pair.check(sql, ordered=True)
    pair.check("TABLE n")


def test_returning_keeps_the_order_of_the_rows(pair):
    pair.both("DELETE FROM n")
    same_rows_in_order(pair, f"INSERT INTO n {ROWS} RETURNING t, id")
    pair.write("INSERT INTO n SELECT g FROM generate_series(1000, 3100) g RETURNING id")
    pair.write(
        "UPDATE n SET v = g, t = 'u' FROM generate_series(1, 2500) g WHERE id = g RETURNING *"
    )


@pytest.mark.needs("conflicts")
@pytest.mark.parametrize("returning", ["", "RETURNING *", "RETURNING 1"])
def test_conflicts_with_the_table_and_within_the_batch(pair, returning):
    rows = "SELECT g / 2, g FROM generate_series(1, 40) g"
    assert pair.write(f"INSERT INTO n {rows} ON CONFLICT DO NOTHING {returning}") == 16


def test_each_joined_row_is_returned_with_its_own_partner(pair):
    pair.both("CREATE TABLE wish AS VALUES (4, 'x'), (1, 'y'), (4, 'x'), (9, 'z'), (2, 'w')")
    pair.write("UPDATE n SET t = column2 FROM wish WHERE id = column1 RETURNING n.*, wish.*")
    pair.write("UPDATE n SET id = id + 10 * (id % 2) WHERE keep(id) RETURNING *")


@pytest.mark.needs("transactions")
def test_after_triggers_and_check_options_see_their_own_rows(pair):
    pair.both("""
        CREATE TABLE seen (n serial, old text, new text);
        CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO seen (old, new) VALUES (OLD::text, NEW::text); RETURN NULL; END';
        CREATE TRIGGER see AFTER INSERT OR UPDATE ON n FOR EACH ROW EXECUTE FUNCTION see();
        CREATE VIEW small AS SELECT * FROM n WHERE v < 100 WITH CHECK OPTION
    """)
    pair.write("INSERT INTO small SELECT g, g FROM generate_series(20, 10, -1) g", "n", "seen")
    pair.write("UPDATE small SET v = v + id")
    pair.check("SELECT old, new FROM seen")
    pair.check_error("UPDATE small SET v = v + 50", "44000")
    pair.check("TABLE n")


def test_volatile_functions_see_the_rows_written_so_far(pair):
    pair.both("""CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql
        AS 'BEGIN RETURN (SELECT count(*) FROM n); END'""")
    for sql in (
        "INSERT INTO n SELECT g, total() FROM generate_series(10, 14) g RETURNING *",
        "INSERT INTO n SELECT generate_series(20, 24) RETURNING id, total()",
        "WITH i AS (INSERT INTO n SELECT generate_series(30, 34) RETURNING id)"
        " SELECT id, total() FROM i",
    ):
        same_rows_in_order(pair, sql)


@pytest.mark.needs("identities")
def test_generated_keys_are_returned_with_their_rows(declare, db):
    declare("t", "id IDENTITY, v int UNIQUE, w int DEFAULT 7")
    rows = db.rows("INSERT INTO t (v) SELECT generate_series(1, 50) RETURNING *")
    assert rows == db.rows("TABLE t ORDER BY v") and len(rows) == 50
    more = "INSERT INTO t (v) SELECT generate_series(41, 60) ON CONFLICT DO NOTHING RETURNING *"
    assert db.rows(more) == db.rows("SELECT * FROM t WHERE v > 50 ORDER BY v")


@pytest.mark.sources("mariadb", "mysql")
def test_a_batch_with_conflicts_hides_no_other_error(declare, db):
    declare("parent", "id int PRIMARY KEY")
    declare(
        "t",
        "id int PRIMARY KEY, s varchar(2) NOT NULL, p int, FOREIGN KEY (p) REFERENCES parent (id)",
    )
    db.execute("ALTER FOREIGN TABLE t ALTER s TYPE text; INSERT INTO t VALUES (1, 'a')")
    for row, sqlstate in {
        "'long', NULL": "22001",
        "NULL, NULL": "23502",
        "'a', 5": "23503",
    }.items():
        insert = f"INSERT INTO t VALUES (1, 'b', NULL), (2, 'b', NULL), (3, {row})"
        assert db.error(f"{insert} ON CONFLICT DO NOTHING").sqlstate == sqlstate
    assert db.column("SELECT id FROM t") == [1]


@pytest.mark.sources("mariadb", "mysql", "postgresql")
def test_300_rows_take_a_few_statements(pair, source):
    # OceanBase does not warn of the conflicts that it ignores, so each row is tried by itself.
    for_conflicts = 304 if source.is_named("oceanbase") else 4
    pair.add(Table("m", {"id": "integer", "v": "integer", "t": "varchar(8)"}, key=("id",)))
    for sql, most in {
        f"INSERT INTO m {ROWS} RETURNING *": 2,
        "UPDATE m SET v = id + 1 WHERE keep(id) RETURNING *": 2,
        "INSERT INTO m SELECT generate_series(1, 600, 2) ON CONFLICT DO NOTHING": for_conflicts,
    }.items():
        assert pair.statements(sql) <= most, sql
