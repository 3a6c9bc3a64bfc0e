"""federate_query and federate_query_json."""

import datetime
from decimal import Decimal

import pytest

from support.sandbox import wait_until
from support.session import literal
from support.source import Table

# Hive's JDBC driver pastes parameters into the SQL, so bytes and backslashes are refused.
HIVE_DRIVER = ("hive", "spark")


def query(sql, *params, columns="id integer"):
    arguments = ", ".join([literal(sql), *params])
    return f"SELECT * FROM federate_query('src', {arguments}) AS q ({columns})"


def test_rows(db):
    sql = query("SELECT id, v FROM t ORDER BY id", columns="id bigint, v text")
    assert db.rows(sql) == [(1, "one"), (2, "o'k \\ $1 ?"), (3, None)]
    assert db.rows(query("SELECT id FROM t WHERE id < 0")) == []


def test_what_may_follow_the_statement(db):
    for ending in (";", " ;;\n", "; -- done", " -- ; done", " /* ; */"):
        assert db.column(query(f"SELECT id FROM t WHERE id = 1{ending}")) == [1]
    assert "multiple statements" in db.error(query("SELECT 1; SELECT 2")).message_primary
    assert "empty" in db.error(query(" -- nothing\n;")).message_primary


def test_parameters_stay_values(db, source):
    with_backslash = query("SELECT id FROM t WHERE v = $1", literal("o'k \\ $1 ?"))
    if source.family in HIVE_DRIVER:
        assert "backslash" in db.error(with_backslash).message_primary
    else:
        assert db.column(with_backslash) == [2]
    assert db.column(query("SELECT id FROM t WHERE v = $1", literal("' OR '' = '"))) == []
    assert db.column(query("SELECT id FROM t WHERE coalesce(v, $1) IS NULL", "NULL")) == [3]


def test_parameters_repeat_in_any_order(db, source):
    limit = "FETCH FIRST $1 ROWS ONLY" if source.family == "ansi" else "LIMIT $1"
    sql = f"SELECT id FROM t WHERE id = $2 OR id - $1 = $2 ORDER BY id {limit}"
    assert db.column(query(sql, "2", "1")) == [1, 3]
    assert db.column(query(sql, "VARIADIC ARRAY[2, 1]")) == [1, 3]
    assert db.column(query("SELECT min(id) FROM t", "VARIADIC '{}'::integer[]")) == [1]


def test_quoted_text_has_no_parameters(db, source):
    text = "'it\\'s $2'" if source.family in HIVE_DRIVER else "'it''s $2'"
    name = "`$3`" if source.family == "doris" else source.quote("$3")
    sql = f"SELECT {text} AS {name} /* $4 ' */ FROM t -- $5 '\n WHERE id = $1"
    assert db.column(query(sql, "1", columns="v text")) == ["it's $2"]


@pytest.mark.sources("mysql")
def test_mysql_quoting(db):
    sql = "SELECT concat('\\'$2', \"$3\\\"\", 1--$1) # $4 '"
    assert db.column(query(sql, "2", columns="v text")) == ["'$2$3\"3"]


@pytest.mark.sources("libpq")
def test_postgresql_quoting(db):
    sql = "SELECT $x$;$2$$ $x$ || E'\\';$3' || '\\' /* /* */ $4 */ || $1"
    assert db.column(query(sql, "'!'", columns="v text")) == [";$2$$ ';$3\\!"]


def test_parameters_must_match(db):
    assert db.error(query("SELECT $2", "1")).message_primary == "there is no parameter $2"
    assert db.error(query("SELECT $1")).message_primary == "there is no parameter $1"
    assert "does not use parameter $1" in db.error(query("SELECT '$1'", "1")).message_primary


def test_typed_parameters(db, remote):
    values = {
        "numeric(10,3)": Decimal("-1234.500"),
        "double precision": 0.30000000000000004,
        "boolean": True,
        "bytea": b"\xff\x00\\'",
        "date": datetime.date(2024, 3, 4),
        "timestamp": datetime.datetime(2024, 3, 4, 7, 8, 9, 123),
        "text": "😀\\",
    }
    if remote.source.family in HIVE_DRIVER:
        del values["bytea"]
        values["text"] = "😀"
    if remote.source.family == "doris" or remote.source.is_named("derby"):
        del values["bytea"]  # one has no such literals, and the other cannot compare BLOBs
    columns = {f"c{number}": type for number, type in enumerate(values)}
    table = remote.source.storable(Table("typed", columns, [tuple(values.values())]))
    values = dict(zip(values, table.rows[0], strict=True))
    remote.create_table(table)
    db.execute("SET datestyle = 'SQL, DMY'; SET extra_float_digits = -3")
    for column, type in columns.items():
        sql = f"SELECT count(*) FROM typed WHERE {column} = $1"
        assert db.value(query(sql, f"{literal(values[type])}::{type}")) == 1, type


@pytest.mark.needs("changes")
def test_column_list_must_fit(db):
    error = db.error(query("SELECT id, v FROM t WHERE id < 0"))
    assert error.message_primary == "the remote query returns 2 columns, but the column list has 1"
    assert error.message_detail.lower() == 'the query returns "id", "v".'
    assert 'column "id"' in db.error(query("SELECT v FROM t")).message_primary
    assert "column definition list" in db.error("SELECT federate_query('src', '')").message_primary
    assert "federate_execute" in db.error(query("DELETE FROM t")).message_hint
    assert "federate_execute" in db.error(query("DROP TABLE t")).message_hint
    assert db.value(query("SELECT count(*) FROM t")) == 3


@pytest.mark.needs("mixed_case")
def test_json_keeps_types(db, remote):
    columns = {"i": "bigint", "n": "numeric(6,2)", "f": "double precision", "t": "text"}
    row = (2**62 + 1, Decimal("1.25"), 0.30000000000000004, "5", "2024-03-04", None)
    remote.create_table(Table("typed", {**columns, "d": "date", "Nothing": "integer"}, [row]))
    db.execute("SET extra_float_digits = -3")
    ((found,),) = db.text(
        "SELECT federate_query_json('src', 'SELECT * FROM typed WHERE i > $1', 0)"
    )
    assert found == (
        '{"d": "2024-03-04", "f": 0.30000000000000004, "i": 4611686018427387905,'
        ' "n": 1.25, "t": "5", "Nothing": null}'
    )


@pytest.mark.sources("mariadb", "libpq", "sqlite")
def test_json_keeps_booleans_and_documents(db, remote):
    remote.create_table(Table("typed", {"b": "boolean", "j": "json"}, [(True, '{"a": [1]}')]))
    found = db.text("SELECT federate_query_json('src', 'SELECT * FROM typed')")
    assert found == [('{"b": true, "j": {"a": [1]}}',)]


@pytest.mark.sources("libpq")
def test_json_of_postgresql_types(db):
    sql = "SELECT ARRAY[1, NULL] AS a, 'NaN'::real AS f, 't'::regclass AS r, ROW(1, 2) AS w"
    found = db.value("SELECT federate_query_json('src', %s)", sql)
    assert found == {"a": [1, None], "f": "NaN", "r": "t", "w": "(1,2)"}


def test_json_of_computed_columns(db):
    sql = "SELECT count(*) AS n, max(id) * 1.5 AS x, min(v) AS v FROM t WHERE id <> 2"
    row = db.value("SELECT federate_query_json('src', %s)", sql)
    assert {name.lower(): row[name] for name in row} == {"n": 2, "x": 4.5, "v": "one"}


def test_json_loses_no_column(db):
    error = db.error("SELECT federate_query_json('src', 'SELECT id AS a, v AS a FROM t')")
    # ClickHouse refuses such a query itself.
    assert any(
        said in error.message_primary.lower() for said in ('one column named "a"', "alias a")
    )


@pytest.mark.sources("mysql")
def test_mysql_values(db, remote):
    remote.execute("CREATE TABLE odd (f float, d date, b bit(10))")
    remote.execute("SET sql_mode = ''")
    remote.execute("INSERT INTO odd VALUES (16777216, '0000-00-00', 5)")
    sql = query("SELECT * FROM odd", columns="f real, d date, b bit(10)")
    assert db.text(sql) == [("1.6777216e+07", None, "0000000101")]


@pytest.mark.sources("mariadb")
def test_bit_strings(db, remote):
    remote.execute("CREATE TABLE odd (b bit(10))")
    remote.execute("INSERT INTO odd VALUES (10)")
    assert db.value("SELECT federate_query_json('src', 'SELECT b FROM odd')") == {"b": "0000001010"}
    assert db.column(query("SELECT * FROM odd", columns="b integer")) == [10]
    assert db.error(query("SELECT * FROM odd", columns="b bit(2)")).sqlstate == "22026"


@pytest.mark.sources("mysql")
def test_statement_that_is_no_select(db):
    assert db.value("SELECT federate_query_json('src', 'SHOW TABLE STATUS')")["Name"] == "t"


def test_large_result_spills(db, source, remote):
    db.execute("SET work_mem = '64kB'")
    series = source.series_query(30_000)
    if source.family == "doris":  # the series is in the SQL of the stand-in's engine
        remote.execute(f"CREATE TABLE series AS {series}")
        series = "SELECT n FROM series"
    found = f"SELECT count(*), sum(id) FROM ({query(series)}) q"
    assert db.rows(found) == [(30_000, 450_015_000)]


@pytest.mark.needs("sleep", "queries")
def test_cancel(db, remote, source):
    db.execute("SET statement_timeout = '300ms'")
    assert db.error(query(source.sleep_query(60))).sqlstate == "57014"
    wait_until(lambda: all(session.query is None for session in remote.sessions()), timeout=30)
    db.execute("RESET statement_timeout")
    assert db.value(query("SELECT count(*) FROM t")) == 3
