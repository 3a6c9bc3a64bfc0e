"""Tables declared by hand, and tables that changed at the source after they were imported."""

from decimal import Decimal

import pytest

from differential.suite import Suite, where
from differential.tables import numbered
from support.session import options_clause
from support.twins import Failure, answer


def declare(twins, name, columns, table):
    """A foreign table for "table" with other types, and a twin that has its values cast to them."""
    options = options_clause(
        {"schema_name": twins.remote.schema, "table_name": twins.remote.table_name(table)}
    )
    declared = ", ".join(f"{column} {type}" for column, type in columns.items())
    casts = ", ".join(f"{column}::{type}" for column, type in columns.items())
    twins.foreign.execute(f"CREATE FOREIGN TABLE far.{name} ({declared}) SERVER src {options}")
    twins.local.execute(f"CREATE TABLE near.{name} ({declared})")
    twins.local.execute(f"INSERT INTO near.{name} SELECT {casts} FROM near.{table}")


def exercise(suite, table, column):
    suite.same_values([column], table)
    middle = f"(SELECT {column} FROM near.{table} WHERE id = 2)"
    suite.same(where([f"{column} {operator} {middle}" for operator in ("<", "=", ">=")], table))
    suite.same([f"SELECT id FROM {table} ORDER BY {column}, id LIMIT 20"], ordered=True)
    suite.same([f"SELECT count(*) FROM {table} a JOIN {table} b USING ({column})"])
    first = f"(SELECT id, {column} FROM {table} ORDER BY id LIMIT 20)"
    suite.same([f"SELECT a.* FROM {first} a JOIN {table} b USING (id)"])


DECLARATIONS = {
    "same": {"i": "integer", "d": "numeric(12,3)", "t": "varchar(30)", "ts": "timestamp"},
    "wider": {"i": "bigint", "si": "integer", "d": "numeric(20,5)", "t": "text", "dt": "timestamp"},
    "unlike": {"i": "text", "si": "numeric(6,1)", "b": "numeric", "d": "float8", "t": "char(30)"},
    "textual": {"i": "float8", "b": "text", "t": 'text COLLATE "C"', "dt": "text", "x": "name"},
}


@pytest.mark.parametrize("name", DECLARATIONS)
def test_declared_types(suite, name):
    declare(suite.twins, name, {"id": "integer", **DECLARATIONS[name]}, "w")
    for column in DECLARATIONS[name]:
        exercise(suite, name, column)


def test_declared_table_still_pushes(suite):
    declare(suite.twins, "plain", {"id": "integer", "email": "text"}, "big")
    suite.same(where(["id < 5", "email = 'User7@example.com'"], "plain"), whole=["text"])


def test_local_enum_and_domain(twins, collation):
    twins.add(numbered("sizes", "v", "varchar(9)", ["small", "large", "medium", "small", None]))
    twins.local.execute("CREATE TYPE public.size AS ENUM ('small', 'medium', 'large')")
    twins.local.execute("CREATE DOMAIN public.word AS text CHECK (VALUE <> '')")
    for type in ("size", "word"):
        declare(twins, f"as_{type}", {"id": "integer", "v": type}, "sizes")
        exercise(Suite(twins, collation), f"as_{type}", "v")

    for test in ("= 'small'", "<> 'small'", "> 'medium'", "IN ('large', 'medium')", "::text < 'm'"):
        twins.check(f"SELECT id FROM as_size WHERE v {test}")
    # A source that is unsure of NULL sends that row too.
    assert twins.explain("SELECT id FROM as_size WHERE v = 'large'").remote_rows <= 2
    listed = twins.explain("SELECT id FROM as_size WHERE v IN ('large', 'medium')")
    assert listed.remote_rows <= 3


def test_declared_length_cuts_spaces(twins, collation):
    values = ["ab", "abc  ", "abc", "ab    ", "ab ", "ABC ", "é\t    ", "     ", "", None]
    twins.add(numbered("padded", "v", "varchar(9)", values))
    declare(twins, "cut", {"id": "integer", "v": "varchar(3)"}, "padded")
    suite = Suite(twins, collation)
    exercise(suite, "cut", "v")
    suite.same_values(["length(v)", "v || '.'"], "cut")
    tests = ["v = 'ab '", "v = 'abc  '", "v IN ('ab', 'abc', '   ')", "v LIKE 'ab_'", "v <> 'abc'"]
    suite.same(where(tests, "cut"))
    suite.same(where(["v = 'abc'", "v = 'ab'"], "cut"), whole=["text"])
    suite.same(["SELECT a.id, b.id FROM cut a JOIN padded b USING (v)"])


@pytest.mark.sources("sqlite")
def test_declared_scale_shows_stray_decimals(twins, collation):
    twins.remote.execute("CREATE TABLE prices (id integer, v decimal(6,2))")
    twins.remote.execute("INSERT INTO prices VALUES (1, 1.5), (2, 1.005), (3, 1.01), (4, 1.2345)")
    twins.local.execute("CREATE TABLE prices (id integer, v numeric)")
    twins.local.execute("INSERT INTO prices VALUES (1, 1.5), (2, 1.005), (3, 1.01), (4, 1.2345)")
    types = {"free": "numeric", "finer": "numeric(9,3)", "same": "numeric(9,2)", "shown": "text"}
    for name, type in types.items():
        declare(twins, name, {"id": "integer", "v": type}, "prices")
        exercise(Suite(twins, collation), name, "v")


def test_text_declared_as_a_number(twins, collation):
    twins.add(numbered("codes", "v", "varchar(9)", ["10", "9", "09", " 9", "-1", None]))
    declare(twins, "as_number", {"id": "integer", "v": "integer"}, "codes")
    exercise(Suite(twins, collation), "as_number", "v")


@pytest.mark.parametrize(
    ("stored", "value", "declared"),
    [
        ("integer", 40000, "smallint"),
        ("varchar(9)", "kiwi", "varchar(3)"),
        ("varchar(9)", "kiwi", "integer"),
        ("numeric(5,2)", Decimal("1.55"), "integer"),
    ],
)
def test_value_that_does_not_fit_is_an_error(db, remote, stored, value, declared):
    remote.create_table(numbered("stock", "amount", stored, [value]))
    remote.create_server(db)
    options = {"schema_name": remote.schema, "table_name": remote.table_name("stock")}
    db.execute(
        f"CREATE FOREIGN TABLE stock (amount {declared}) SERVER src {options_clause(options)}"
    )
    error = db.error("SELECT amount FROM stock")
    said = f"{error.message_primary} {error.context}"
    assert "stock" in said and "amount" in said


def recreate(twins, table):
    quoted = twins.remote.source.quote(twins.remote.table_name(table.name))
    twins.remote.execute(f"DROP TABLE {quoted}")
    twins.remote.create_table(table)


def test_dropped_column(twins):
    twins.add(numbered("item", "gone", "integer", [10, 20]))
    recreate(twins, numbered("item", "other", "integer", [1, 2]))
    assert len(twins.check("SELECT id FROM item")) == 2
    for query in ("SELECT gone FROM item", "SELECT id FROM item WHERE gone = 10"):
        error = twins.foreign.error(query)
        assert "federate_refresh" in (error.message_hint or ""), error.message_primary


def test_column_whose_type_changed(twins):
    """The answer is the one for the new values as the old type, or an error about the type."""
    twins.add(numbered("item", "v", "integer", [10, 9, 9]))
    recreate(twins, numbered("item", "v", "varchar(9)", ["10", "9", "09"]))
    for query in (
        "SELECT * FROM item",
        "SELECT id FROM item WHERE v > 9",
        "SELECT max(v), count(DISTINCT v) FROM item",
        "SELECT id FROM item ORDER BY v DESC LIMIT 1",
    ):
        found = answer(twins.foreign, query)
        if isinstance(found, Failure):
            assert "federate_refresh" in found.message or found.is_remote, query
            assert found.sqlstate[:2] not in ("08", "XX") and found.sqlstate != "42601", query
        else:
            assert found == twins.local.text(query), query
