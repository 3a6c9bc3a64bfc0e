"""SQLite's columns hold what they like, and no query may notice where it ran."""

import random
import struct

import pytest

pytestmark = pytest.mark.sources("sqlite")


def fill(twins, declared, stored, meant=None):
    """A table t(id, v), and a twin that holds what the stored values mean."""
    twins.remote.execute(f"CREATE TABLE t (id INTEGER PRIMARY KEY, v {declared})")
    twins.remote.execute("CREATE INDEX t_v ON t (v)")
    twins.remote.client.executemany("INSERT INTO t VALUES (?, ?)", enumerate(stored))
    twins.adopt({"t": list(enumerate(meant or stored))})


def check_comparisons(twins, literals):
    twins.check("SELECT * FROM t")
    for literal in literals:
        for operator in ("=", "<>", "<", ">="):
            twins.check(f"SELECT id FROM t WHERE v {operator} {literal}")
    twins.check("SELECT v, count(*) FROM t GROUP BY v")
    twins.check("SELECT count(DISTINCT v) FROM t")
    twins.check("SELECT a.id, b.id FROM t a JOIN t b USING (v)")
    twins.check("SELECT id FROM t ORDER BY v, id LIMIT 4", ordered=True)


@pytest.mark.parametrize("collate", ["NOCASE", "RTRIM"])
def test_collations(twins, collate):
    fill(twins, f"varchar(2) COLLATE {collate}", ["kiwi", "KIWI", "kiwi ", "kíwi", "Lime", None])
    check_comparisons(twins, ["'kiwi'", "'Lime'"])
    twins.check("SELECT min(v), max(v), count(nullif(v, 'kiwi')) FROM t")


def test_like(twins):
    texts = ["a*", "a?", "a[b]", "a!", "a%", "a_", "ab", "AB", "a!b", "aé", "", None]
    fill(twins, "text", texts)
    for pattern in ["a*", "a?", "a[b]", "a[%", "a!%", "a!_", r"a\%", r"a\_", "a_", "A%", "%", ""]:
        twins.check(f"SELECT id FROM t WHERE v LIKE '{pattern}'")
        twins.check(f"SELECT id FROM t WHERE v NOT LIKE '{pattern}'")


def test_untyped_column(twins):
    fill(twins, "", [1, "1", 1.0, 0.1, "a", b"a", None], ["1", "1", "1.0", "0.1", "a", "a", None])
    check_comparisons(twins, ["'1'", "'a'"])


@pytest.mark.parametrize("declared", ["decimal(10,2)", "decimal(14,6)", "decimal(30,2)", "numeric"])
def test_floating_decimals(twins, declared):
    stored = [0.1 + 0.2, 0.3, 1.005, 2.675, 2.6749999999999994, -1.005, 7, 1.0000005, -0.001, None]
    fill(twins, declared, stored, [None if v is None else repr(v) for v in stored])
    check_comparisons(twins, ["0.3", "1.01", "2.675", "-1.01", "7", "1.000001", "0"])
    twins.check("SELECT sum(v), avg(v), min(v), max(v), sum(v * 3), max(coalesce(v, 1)) FROM t")


def test_a_parameter_with_more_digits_than_a_double(twins):
    fill(twins, "decimal(30,4)", [1.5, 2e15, 4e15, None], ["1.5", "2e15", "4e15", None])
    for operator in ("=", "<>", "<", ">="):
        twins.check(f"SELECT id FROM t WHERE v {operator} (SELECT 2000000000000000.0001)")


def test_doubles(twins):
    draw = random.Random(1)
    values = [struct.unpack("d", struct.pack("Q", draw.getrandbits(62)))[0] for _ in range(60)]
    values += [5e-324, 1.7976931348623157e308, float("inf"), 0.1, 123456.7891, -2.5e15, None]
    fill(twins, "real", values)
    for value in values[:-1]:
        assert len(twins.check(f"SELECT id FROM t WHERE v = '{value!r}'")) == 1
    check_comparisons(twins, ["'Infinity'", "'NaN'", "0"])
    twins.check_error("SELECT id FROM t WHERE v * 2 < 0", "22003")


def test_dates_in_several_forms(twins):
    fill(
        twins, "date", ["2024-01-05", "2024-1-5", "2024-01-05 10:00", "Jan 6 2024", 20240105, None]
    )
    check_comparisons(twins, ["'2024-01-05'", "'2024-01-06'"])


def test_timestamps_in_several_forms(twins):
    ends = [" 10:00:00", "T10:00:00", " 10:00:00.000", " 10:00", "T10:00:00Z", "", " 10:00:00.50"]
    ends += [" 09:59:59.9999999", " 24:00:00", " 10:00:00."]
    fill(twins, "datetime", ["2024-01-05" + end for end in ends] + [None])
    check_comparisons(twins, ["'2024-01-05 10:00'", "'2024-01-05 10:00:00.5'", "'2024-01-06'"])
    twins.check("SELECT id FROM t WHERE extract(hour FROM v) = 10")


def test_booleans(twins):
    fill(twins, "boolean", [0, 1, 2, "t", "FALSE", None], [False, True, True, True, False, None])
    check_comparisons(twins, ["true", "false"])


def test_integer_overflow(twins):
    fill(twins, "bigint", [2**63 - 1, -(2**63), 1])
    for expression in ["v + 1", "v - 1", "v * 2", "-v", "v / -1", "abs(v)"]:
        twins.check_error(f"SELECT count(*) FROM t WHERE {expression} <> 5", "22003")


@pytest.mark.parametrize(
    ("declared", "stray"),
    [
        ("integer", "n/a"),
        ("integer", 1.5),
        ("real", "NaN"),
        ("text", b"a"),
        ("text", b""),
        ("date", "2024-02-30"),
    ],
)
def test_stray_value_is_an_error(db, remote, declared, stray):
    remote.execute(f"CREATE TABLE t (v {declared})")
    remote.execute("INSERT INTO t VALUES (?)", stray)
    remote.create_server(db)
    remote.import_schema(db)
    db.error("SELECT v FROM t")
    db.error("SELECT max(v) FROM t")


def test_number_in_a_view_of_text(db, remote):
    remote.execute("CREATE TABLE t (v text, n integer)")
    remote.execute("INSERT INTO t VALUES ('', 7)")
    remote.execute("CREATE VIEW w AS SELECT v FROM t UNION ALL SELECT n FROM t")
    remote.create_server(db)
    remote.import_schema(db)
    assert db.rows("SELECT * FROM t") == [("", 7)]
    assert "another kind of value" in db.error("SELECT v FROM w").message_primary


def test_nul_byte(db, remote):
    remote.execute("CREATE TABLE t (v text)")
    remote.execute("INSERT INTO t VALUES (?)", "a\0b")
    remote.create_server(db)
    remote.import_schema(db)
    assert '"v"' in db.error("SELECT v FROM t").message_primary


def test_utf16_database(twins):
    twins.remote.execute("PRAGMA encoding = 'UTF-16le'")
    fill(twins, "text", ["b", "ā", "😀", "ｚ", "X'41'", None])
    check_comparisons(twins, ["'b'", "'ā'"])


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM t WHERE id = 7",
        "SELECT * FROM t WHERE id IN (7, 8)",
        "SELECT * FROM t WHERE v = 'k7'",
        "SELECT a.v FROM t a JOIN t b ON a.v = b.v WHERE b.id = 7",
        "SELECT a.v FROM t a JOIN t b ON a.id = b.id WHERE b.v = 'k7'",
    ],
)
def test_look_ups_use_indexes(twins, query):
    fill(twins, "text COLLATE NOCASE", [f"k{i}" for i in range(1000)])
    (sql,) = twins.explain(query).remote_sql
    steps = [row[-1] for row in twins.remote.execute(f"EXPLAIN QUERY PLAN {sql}")]
    assert all(step.startswith("SEARCH") for step in steps), (sql, steps)


def test_aggregates_are_sent(twins):
    fill(twins, "text", [f"k{i % 3}" for i in range(1000)])
    query = "SELECT v, count(*), sum(id), max(id) FROM t GROUP BY v"
    twins.check(query)
    assert twins.explain(query).remote_rows == 3


def declare(db, remote, declared, first):
    """A foreign table t whose column v has one row, beside columns that hold "007"."""
    remote.execute(f"CREATE TABLE t (id INTEGER PRIMARY KEY, v {declared}, s text, untyped)")
    remote.execute("INSERT INTO t VALUES (1, ?, '007', '007')", first)
    remote.create_server(db)
    remote.import_schema(db)


@pytest.mark.parametrize("declared", ["string", "point", "integer", "real", "decimal(9, 2)"])
def test_text_is_not_stored_as_another_number(db, remote, declared):
    declare(db, remote, declared, "first")
    db.execute("ALTER FOREIGN TABLE t ALTER v TYPE text")
    for value in ["007", "1.10", "5.", "-0.0", "+5", "-0", " 5", "5\n", "4e2", "9E999", "1" * 20]:
        for write in (
            "INSERT INTO t (id, v) VALUES (2, %s)",
            "INSERT INTO t (id, v) SELECT n, %s FROM generate_series(2, 300) n",
            "UPDATE t SET v = %s",
            "UPDATE t SET v = %s WHERE random() < 2",
        ):
            assert "as the number" in db.error(write, value).message_primary
    for column in ("s", "untyped"):
        assert "as the number" in db.error(f"UPDATE t SET v = {column}").message_primary
    assert remote.execute("SELECT v FROM t") == [("first",)]

    kept = ["-1.5", "3.14159", "1e+300", "", " ", ".", "1e", "0x10", "inf", "1-2"]
    for value in kept + (["7.0"] if declared == "real" else ["7", "0", "9007199254740993"]):
        db.execute("UPDATE t SET v = %s", value)
        assert db.value("SELECT v FROM t") == value


@pytest.mark.parametrize("declared", ["", "varchar(9)", "json text"])
def test_other_affinities_keep_any_text(db, remote, declared):
    declare(db, remote, declared, "first")
    db.execute("UPDATE t SET v = '007'")
    assert db.value("SELECT v FROM t") == "007"


def test_json_that_is_one_number_keeps_its_value(db, remote):
    declare(db, remote, "json", "{}")
    assert db.error("UPDATE t SET v = %s", "1" * 25).sqlstate == "22P02"
    for value in ["2.50", "0.00001", '"007"', f"[{'1' * 25}]"]:
        db.execute("UPDATE t SET v = %s", value)
        assert db.value("SELECT v = %s FROM t", value)


def test_uuid_of_decimal_digits_is_not_stored_as_a_number(db, remote):
    declare(db, remote, "uuid", "ab" * 16)
    assert db.error("UPDATE t SET v = %s", "12" * 16).sqlstate == "22P02"
    db.execute("UPDATE t SET v = %s", "1f" * 16)
    assert remote.execute("SELECT v FROM t") == [("1f" * 16,)]
