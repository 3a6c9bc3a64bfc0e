"""INSERT and COPY."""

import pytest

from support.source import Table

pytestmark = pytest.mark.needs("changes")

FILLED = "id IDENTITY, v int DEFAULT 7, w int, twice int GENERATED ALWAYS AS (w * 2) STORED"


def copy(session, target, rows):
    with session.connection.cursor().copy(f"COPY {target} FROM STDIN") as stream:
        for row in rows:
            stream.write_row(row)


def test_rows_go_in_few_statements(pair):
    assert pair.write("INSERT INTO n VALUES (6, 60, 'f'), (7, NULL, '')") == 2
    many = "INSERT INTO n SELECT g, g, g FROM generate_series(10, 20000) g"
    pair.local.execute(many)
    assert pair.statements(many) < 25
    for session in (pair.local, pair.foreign):
        copy(session, "n", [(-i, i, "x\ty") for i in range(3000)])
    pair.check("TABLE n")


def test_batch_size(pair):
    pair.foreign.execute("ALTER FOREIGN TABLE n OPTIONS (batch_size '10')")
    assert pair.statements("INSERT INTO n SELECT generate_series(101, 200)") == 10


def test_values_are_kept_on_every_path(pair):
    columns = {"id": "integer", "t": "text", "b": "bytea", "f": "double precision"}
    columns |= {"m": "numeric(14,3)", "d": "date", "ts": "timestamp", "flag": "boolean"}
    pair.add(Table("w", columns, key=("id",)))
    pair.both("SET datestyle = 'SQL, DMY'")
    values = r"""
        (ARRAY['C:\new', 'end\', 'o''k', '😀', '', E'a\tb\n', '\N', 'NULL', '? $1', NULL])
            [g % 10 + 1],
        (ARRAY['\xff00015c27', '', NULL]::bytea[])[g % 3 + 1],
        (ARRAY[0.30000000000000004, 1e-300, -1e300, NULL]::float8[])[g % 4 + 1],
        -12345678901.125 + g, date '2024-02-01' + g,
        timestamp '2024-03-10 07:08:09.000123' + g * interval '1 hour', g % 2 = 0
    """
    for first, last, ending in (
        (1, 20, ""),
        (21, 400, ""),
        (401, 420, "ON CONFLICT DO NOTHING"),
        (421, 440, "RETURNING id, t, b, f, m, d::text, ts::text, flag"),
    ):
        series = f"generate_series({first}, {last}) g"
        if pair.can_run(ending):
            pair.write(f"INSERT INTO w SELECT g, {values} FROM {series} {ending}", "w")
    changed = values.replace("[g ", "[(g + 1) ").replace("+ g", "- g")
    pair.write(
        f"UPDATE w SET (t, b, f, m, d, ts, flag) = ({changed})"
        " FROM generate_series(1, 440) g WHERE id = g",
        "w",
    )


@pytest.mark.sources("mariadb", "mysql", "postgresql", "adbc")
def test_rows_of_a_megabyte(declare, db, remote):
    declare("big", f"id int, t {remote.source.column_type('text')}")
    db.execute("INSERT INTO big SELECT g, repeat('x', 1000000) FROM generate_series(1, 80) g")
    assert remote.execute("SELECT count(*), sum(length(t)) FROM big") == [(80, 80_000_000)]


@pytest.mark.parametrize("rows", [3, 30000])
@pytest.mark.needs("transactions", "keys")
def test_a_failure_halfway_leaves_nothing(pair, rows):
    sql = f"INSERT INTO n SELECT g FROM generate_series(10, 10 + {rows}) g UNION ALL SELECT 1"
    assert pair.foreign.error(sql).sqlstate == "23505"
    if "savepoints" in pair.remote.source.capabilities:
        pair.foreign.execute(f"DO $$BEGIN {sql}; EXCEPTION WHEN unique_violation THEN END$$")
    pair.check("TABLE n")


@pytest.mark.needs("identities")
def test_left_out_columns_get_the_sources_values(declare, db):
    declare("t", FILLED)
    db.execute("INSERT INTO t (w) VALUES (1)")
    db.execute("INSERT INTO t (v, w) VALUES (NULL, 2)")
    db.execute("INSERT INTO t VALUES (DEFAULT, DEFAULT, 3, DEFAULT)")
    db.execute("INSERT INTO t DEFAULT VALUES")
    copy(db, "t (w)", [(5,)])
    db.execute("ALTER TABLE t ALTER v SET DEFAULT 8; INSERT INTO t (w) VALUES (6)")
    assert db.rows("TABLE t ORDER BY id") == [
        (1, 7, 1, 2),
        (2, None, 2, 4),
        (3, 7, 3, 6),
        (4, 7, None, None),
        (5, 7, 5, 10),
        (6, 8, 6, 12),
    ]


@pytest.mark.needs("identities")
def test_default_in_one_of_several_rows(declare, db):
    declare("t", FILLED)
    db.execute(
        "INSERT INTO t (w, v, id) VALUES (1, DEFAULT, DEFAULT), (2, NULL, DEFAULT), (3, 9, 50)"
    )
    assert db.rows("SELECT id, v FROM t ORDER BY w") == [(1, 7), (2, None), (50, 9)]


@pytest.mark.needs("identities")
def test_returning_gives_what_was_stored(declare, db):
    declare("t", FILLED)
    returned = db.rows("INSERT INTO t (w) VALUES (1), (2) RETURNING *")
    assert returned == [(1, 7, 1, 2), (2, 7, 2, 4)]
    assert db.rows("UPDATE t SET w = 5, id = 9 WHERE id = 1 RETURNING id, twice") == [(9, 10)]
    assert db.rows("DELETE FROM t WHERE w = 2 RETURNING t::text") == [("(2,7,2,4)",)]
    declare("keyless", "w int, v int")
    assert db.rows("INSERT INTO keyless (w) VALUES (1) RETURNING *") == [(1, None)]


@pytest.mark.needs("conflicts")
def test_on_conflict_skips_and_counts(pair):
    skip = "ON CONFLICT DO NOTHING"
    assert pair.write(f"INSERT INTO n VALUES (1, 0) {skip}") == 0
    assert pair.write(f"INSERT INTO n VALUES (1, 0), (6, 1), (6, 2), (7, 3) {skip}") == 2
    assert pair.write(f"INSERT INTO n SELECT generate_series(1, 1200) {skip}") == 1193
    assert pair.write(f"INSERT INTO n VALUES (2, 0), (0, 0) {skip} RETURNING *") == 1


@pytest.mark.needs("conflicts")
def test_on_conflict_hides_no_other_error(declare, db):
    declare("t", "id int PRIMARY KEY, v int NOT NULL, s varchar(3) CHECK (length(s) <= 3)")
    db.execute("ALTER TABLE t ALTER s TYPE text")
    for row in ("(2, NULL, '')", "(2, 2, 'too long')"):
        error = db.error(f"INSERT INTO t VALUES (1, 1, ''), {row} ON CONFLICT DO NOTHING")
        assert error.sqlstate[:2] in ("22", "23")
    assert db.rows("TABLE t") == []


@pytest.mark.sources("mysql")
@pytest.mark.parametrize("rows", [1, 500])
def test_mysql_cuts_nothing(declare, db, rows):
    declare("t", "s varchar(3), i tinyint, d date, m decimal(4,1), ts datetime, span time")
    db.execute("ALTER TABLE t ALTER s TYPE text, ALTER m TYPE numeric")
    series = f"FROM generate_series(1, {rows})"
    for column, value in (
        ("s", "'four'"),
        ("i", "128"),
        ("d", "'0044-03-15 BC'"),
        ("d", "'infinity'"),
        ("m", "999.95"),
        ("m", "'NaN'"),
        ("span", "'1 month'"),
        ("span", "'900 hours'"),
    ):
        assert db.error(f"INSERT INTO t ({column}) SELECT {value} {series}").sqlstate[:2] == "22"
    db.execute(f"INSERT INTO t (m, ts) SELECT 1.25, '2024-01-01 10:00:00.6' {series}")
    assert db.text("SELECT DISTINCT m, ts FROM t") == [("1.3", "2024-01-01 10:00:01")]


@pytest.mark.sources("mysql")
def test_mysql_types_without_a_literal(declare, db):
    declare("t", "id int PRIMARY KEY, bits bit(10), j json, g geometry, y year, f float")
    point = r"\x0101000000000000000000f03f0000000000000040"
    db.execute(f"INSERT INTO t VALUES (1, B'1000000001', '[1]', '{point}', 2024, 0.7)")
    assert db.text("TABLE t") == [("1", "1000000001", "[1]", point, "2024", "0.7")]
    db.execute("UPDATE t SET bits = ~bits, j = j || j, g = g, f = f * 2 WHERE keep(id)")
    assert db.text("TABLE t") == [("1", "0111111110", "[1, 1]", point, "2024", "1.4")]


@pytest.mark.sources("mysql")
@pytest.mark.needs("engines")
def test_a_table_that_cannot_roll_back_says_so(declare, db):
    declare("t", "id int PRIMARY KEY", "ENGINE = MyISAM")
    db.execute("BEGIN; INSERT INTO t VALUES (1), (1), (2) ON CONFLICT DO NOTHING; ROLLBACK")
    assert any('table "t"' in notice and "rolled back" in notice for notice in db.notices)
    assert db.column("TABLE t ORDER BY 1") == [1, 2]


@pytest.mark.sources("postgresql")
def test_postgresql_where_copy_would_differ(declare, db, remote):
    declare("t", "id int, bits bit(3), span interval, list int[]")
    remote.execute("CREATE VIEW v AS TABLE t")
    remote.import_schema(db, only=["v"])
    values = "g, B'101', '1 day 2 hours', '{1,NULL}' FROM generate_series(1, 300) g"
    db.execute(f"INSERT INTO v SELECT {values}; INSERT INTO t SELECT {values}")
    assert db.text("SELECT count(*), bits, span::text, list FROM t GROUP BY 2, 3, 4") == [
        ("600", "101", "1 day 02:00:00", "{1,NULL}")
    ]


def test_what_may_not_be_written(pair):
    db = pair.foreign
    db.execute("BEGIN READ ONLY")
    assert db.error("INSERT INTO n VALUES (9)").sqlstate == "25006"
    db.execute("ROLLBACK; ALTER SERVER src OPTIONS (updatable 'false')")
    for sql in ("INSERT INTO n VALUES (9)", "UPDATE n SET v = 1", "DELETE FROM n"):
        assert "does not allow" in db.error(sql).message_primary
    db.execute("ALTER FOREIGN TABLE n OPTIONS (updatable 'true')")
    pair.write("INSERT INTO n VALUES (9)")
