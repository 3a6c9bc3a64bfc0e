"""UPDATE and DELETE."""

import datetime
import decimal
import re

import pytest

from support.source import Table

pytestmark = pytest.mark.needs("changes")


def is_unknown_engine(pair):
    """Of such a one we know neither what it does with a value too large, nor its literals."""
    return pair.remote.source.family in ("flightsql", "ansi")


def test_an_exact_statement_goes_as_a_whole(pair):
    for sql, count in (
        ("UPDATE n SET v = v + 1 WHERE id > 1", 4),
        ("UPDATE n SET v = v", 5),
        ("UPDATE n SET t = 'x' || 1, v = (SELECT 3) WHERE t = 'b'", 1),
        ("UPDATE n SET v = 0 WHERE t = 'A'", 0),
        ("UPDATE n SET id = id + 100, v = id WHERE v IS NOT NULL", 4),
        ("DELETE FROM n WHERE v IS NULL RETURNING 1", 1),
    ):
        assert pair.is_direct(sql) or is_unknown_engine(pair), sql
        assert pair.write(sql) == count


def test_assignments_are_simultaneous(pair):
    pair.add(Table("p", {"id": "integer", "a": "integer", "b": "integer"}, [(1, 2, 3)], ("id",)))
    assert pair.is_direct("UPDATE p SET a = a + 1, b = a") or is_unknown_engine(pair)
    pair.write("UPDATE p SET a = a + 1, b = a", "p")
    pair.write("UPDATE p SET a = b, b = a", "p")


def test_the_assignment_cast_is_postgresqls(pair):
    columns = {"id": "integer", "i": "smallint", "m": "numeric(6,2)", "w": "numeric(12,5)"}
    rows = [(1, 30000, decimal.Decimal("2.50"), decimal.Decimal("-0.12500"))]
    pair.add(Table("p", columns, rows, ("id",)))
    for assignment in ("m = w", "m = m * 1.005", "i = m", "i = w * 20", "w = m / 3", "i = 30000"):
        pair.write(f"UPDATE p SET {assignment}", "p")
    for sql in ("p SET m = i", "p SET i = i + i", "p SET i = 1 / (id - 1)", "n SET t = t || t"):
        for _ in range(4):
            pair.attempt(f"UPDATE {sql}")
    pair.check("TABLE p")
    pair.check("TABLE n")


def test_parameters(pair):
    pair.both("PREPARE change (int, numeric, text) AS UPDATE n SET v = $2, t = $3 WHERE id = $1")
    for i in range(8):
        pair.write(f"EXECUTE change ({i}, {i}.5, 'it''s {i}')")
    pair.write("EXECUTE change (1, NULL, NULL)")


KEYS = {
    "varchar(10)": ["kiwi", "o'k", "\\", "😀"],
    "bytea": [b"\x00", b"'", b"ab", b"AB"],
    "date": [datetime.date(2024, 1, day) for day in range(1, 5)],
    "timestamp": [datetime.datetime(2024, 1, 1, 0, 0, 0, n) for n in range(4)],
    "double precision": [0.1, 0.30000000000000004, 1e-300, -1e300],
    "real": [0.5, 0.25, 16777216.0, 1.5],
    "numeric(10,2)": [decimal.Decimal(n) / 4 for n in range(4)],
}


def test_keys_of_every_kind(pair):
    for number, (kind, keys) in enumerate(KEYS.items()):
        if kind == "bytea" and pair.remote.source.family == "mysql":
            continue  # a BLOB cannot be a key there
        if kind in ("bytea", "real", "double precision") and is_unknown_engine(pair):
            continue
        if kind in ("date", "timestamp") and pair.remote.source.family == "ansi":
            continue
        name = f"k{number}"
        rows = [(key, i) for i, key in enumerate(keys)]
        pair.add(Table(name, {"k": kind, "v": "integer"}, rows, ("k",)))
        assert pair.write(f"UPDATE {name} SET v = v * 2 WHERE keep(v) AND v > 0", name) == 3
        assert pair.write(f"DELETE FROM {name} WHERE keep(v) AND v IN (0, 4)", name) == 2


def test_a_composite_key(pair):
    rows = [(o, pos, 0) for o in range(30) for pos in range(30)]
    pair.add(Table("line", {"o": "integer", "pos": "integer", "v": "integer"}, rows, ("o", "pos")))
    assert pair.write("UPDATE line SET v = 1 WHERE o = 7 AND pos = 2 AND keep(pos)", "line") == 1
    pair.write("UPDATE line SET v = o * pos WHERE keep(o)", "line")
    pair.write("DELETE FROM line WHERE keep(o) AND v % 3 = 0", "line")


def test_changes_by_key_are_batched(pair):
    pair.write("INSERT INTO n SELECT g, g FROM generate_series(6, 2000) g")
    # SQLite compiles small statements faster, and an unknown source may take only small ones.
    most = 20 if pair.remote.source.family in ("sqlite", "ansi") else 4
    assert pair.statements("UPDATE n SET v = -v WHERE keep(id)") <= most
    assert pair.statements("DELETE FROM n WHERE keep(id)") <= most


def test_only_the_columns_that_matter_are_read(pair):
    assert "t" not in re.findall(r"r1\.\W(\w+)", pair.plan("UPDATE n SET v = id WHERE keep(id)"))
    pair.write("UPDATE n SET v = length(n::text)")
    assert pair.write("UPDATE n SET v = 0 WHERE n::text LIKE '%,b)'") == 1


def test_a_row_joined_twice_changes_once(pair):
    twice = "(VALUES (1), (2), (1), (2), (9)) j (id) WHERE j.id = n.id"
    assert pair.write(f"UPDATE n SET v = v + 1 FROM {twice}") == 2
    assert pair.write(f"UPDATE n SET v = v + 1 FROM {twice} RETURNING n.*, j.id") == 2
    assert pair.write(f"DELETE FROM n USING {twice} RETURNING n.*") == 2


@pytest.mark.parametrize("ending", ["", "RETURNING n.*"])
def test_a_statement_does_not_see_its_own_writes(pair, ending):
    pair.both("SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_material = off")
    pair.foreign.execute("ALTER FOREIGN TABLE n OPTIONS (batch_size '1')")
    for sql in (
        "UPDATE n SET v = (SELECT sum(b.v) FROM n b WHERE b.id <= n.id AND keep(b.id))",
        "UPDATE n SET id = n.id + 10 FROM (VALUES (1), (11), (21)) j (id) WHERE j.id = n.id",
        "INSERT INTO n SELECT g + 100 FROM generate_series(1, 3) g"
        " WHERE (SELECT count(*) FROM n WHERE id > g) < 6",
        "INSERT INTO n SELECT id + 1000, v FROM n",
    ):
        pair.write(f"{sql} {ending}")


def test_the_parts_of_a_with_keep_their_order(pair):
    pair.write("INSERT INTO n SELECT g, g FROM generate_series(6, 1500) g")
    pair.write("WITH gone AS (DELETE FROM n RETURNING *) INSERT INTO n SELECT id, -v FROM gone")


def test_without_a_key(pair):
    pair.add(Table("loose", {"v": "integer"}, [(1,), (1,), (2,)]))
    pair.write("INSERT INTO loose VALUES (3)", "loose")
    assert pair.write("DELETE FROM loose WHERE v = 1", "loose") == 2
    if pair.remote.source.family == "postgresql":
        assert pair.write("DELETE FROM loose WHERE keep(v)", "loose") == 2
        return
    error = pair.foreign.error("DELETE FROM loose WHERE keep(v)")
    assert error.message_primary == 'this DELETE needs a key, and foreign table "loose" has none'
    assert "keep" in error.message_detail


@pytest.mark.needs("transactions")
def test_a_declared_key_is_checked(pair):
    rows = [("a", 1), ("A", 2), ("a ", 3), (None, 4), ("b", 5), ("b", 6)]
    pair.add(Table("loose", {"k": "varchar(5)", "v": "integer"}, rows))
    pair.foreign.execute("ALTER FOREIGN TABLE loose ALTER k OPTIONS (key 'true')")
    pair.write("UPDATE loose SET v = -v WHERE keep(v) AND v IN (1, 4)", "loose")
    for sql in ("DELETE FROM loose WHERE v = 5 AND", "UPDATE loose SET v = v + 1 WHERE"):
        assert pair.foreign.error(f"{sql} keep(v)").sqlstate == "21000"
    pair.check("TABLE loose")


@pytest.mark.sources("mysql")
def test_zero_dates_and_changed_types(declare, db, remote):
    declare("t", "id int PRIMARY KEY, d date, v int")
    remote.execute("SET sql_mode = ''")
    remote.execute("INSERT INTO t VALUES (1, '0000-00-00', 0), (2, '2024-01-01', 0)")
    assert db.execute("UPDATE t SET v = 1 WHERE d IS NULL").rowcount == 1
    assert db.execute("DELETE FROM t WHERE d < '2024-02-01'").rowcount == 1
    remote.execute("ALTER TABLE t MODIFY id varchar(5)")
    assert "has changed at the source" in db.error("DELETE FROM t WHERE id = 1").message_primary


@pytest.mark.sources("mariadb", "mysql", "postgresql")
@pytest.mark.needs("skip_locked")
def test_select_for_update_locks(pair):
    pair.foreign.execute("BEGIN; SELECT FROM n WHERE id = 1 FOR UPDATE")
    pair.foreign.execute("SELECT FROM n WHERE id = 2 FOR SHARE")
    with pair.foreign.another() as other:
        free = "SELECT id FROM far.n WHERE id IN (1, 2, 3) ORDER BY id FOR {} SKIP LOCKED"
        assert other.column(free.format("UPDATE")) == [3]
        assert other.column(free.format("SHARE")) == [2, 3]
        assert other.error("SELECT FROM far.n WHERE id = 1 FOR UPDATE NOWAIT").sqlstate[:2] != "42"
        pair.foreign.execute("COMMIT")
        assert other.column(free.format("UPDATE")) == [1, 2, 3]


@pytest.mark.sources("mariadb", "mysql", "postgresql")
@pytest.mark.needs("skip_locked")
def test_a_limit_bounds_what_is_locked(pair):
    take = "SELECT id FROM far.n WHERE id > 1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED"
    pair.foreign.execute("BEGIN")
    assert pair.foreign.value(take) == 2
    with pair.foreign.another() as other:
        assert other.value(f"SELECT max(id) FROM ({take}) taken") == 3


def test_delete_that_joins_on_the_whole_row(pair):
    picks = "(SELECT id, md5(id::text) AS digest FROM generate_series(1, 2) id) p"
    sql = f"DELETE FROM n USING {picks} WHERE p.id = n.id AND n::text <> p.digest RETURNING n.*"
    assert pair.write(sql) == 2


@pytest.mark.sources("mariadb", "mysql", "postgresql")
def test_a_cascade_may_delete_rows_first(declare, db):
    parent = "FOREIGN KEY (parent) REFERENCES tree (id) ON DELETE CASCADE"
    declare("tree", f"id int PRIMARY KEY, parent int, {parent}")
    db.execute("ALTER FOREIGN TABLE tree OPTIONS (batch_size '4')")
    db.execute("INSERT INTO tree SELECT g, nullif(g / 2, 0) FROM generate_series(1, 20) g")
    assert db.execute("DELETE FROM tree WHERE keep(id)").rowcount == 20
    assert db.rows("TABLE tree") == []


@pytest.mark.sources("postgresql")
def test_a_row_that_the_source_spares_fails_the_delete(pair):
    pair.remote.execute("CREATE RULE spare AS ON DELETE TO n WHERE OLD.id = 2 DO INSTEAD NOTHING")
    assert pair.foreign.error("DELETE FROM n WHERE keep(id)").sqlstate == "21000"
