"""IMPORT FOREIGN SCHEMA: which tables it makes, under which names, and what it records."""

import json
import re

import pytest

from support.catalog import column_options, columns, foreign_tables, key_columns
from support.session import identifier
from support.source import Table

ITEM = Table("item", {"id": "integer", "name": "text"}, [(1, "a"), (2, "b")], key=("id",))


def create_tables(remote, *names):
    for name in names:
        remote.create_table(Table(name, {"id": "integer"}, [(1,)]))


@pytest.mark.needs("keys")
def test_tables_and_views(db, remote):
    remote.create_table(ITEM)
    remote.execute("CREATE VIEW names AS SELECT name FROM item")
    remote.create_server(db)
    remote.import_schema(db)

    assert foreign_tables(db) == ["item", "names"]
    assert [(name, not_null) for name, _, not_null in columns(db, "item")] == [
        ("id", True),
        ("name", False),
    ]
    assert db.column("SELECT name FROM names ORDER BY 1") == ["a", "b"]


@pytest.mark.needs("mixed_case")
def test_limit_to_and_except(db, remote):
    create_tables(remote, "a", "b", "Mixed")
    remote.create_server(db)
    db.execute("CREATE SCHEMA rest")
    source = f"IMPORT FOREIGN SCHEMA {identifier(remote.schema)}"

    db.execute(f"{source} LIMIT TO (a, Mixed, absent) FROM SERVER src INTO public")
    db.execute(f'{source} EXCEPT (a, "Mixed") FROM SERVER src INTO rest')

    assert foreign_tables(db) == ["Mixed", "a"]
    assert foreign_tables(db, "rest") == ["b"]
    assert db.notices == [f'remote schema "{remote.schema}" has no table "absent"']


def test_schema_names(db, remote):
    create_tables(remote, "a")
    remote.create_server(db)

    error = db.error(f'IMPORT FOREIGN SCHEMA "{remote.schema}x" FROM SERVER src INTO public')
    assert error.sqlstate == "HV00Q"
    assert remote.schema in error.message_hint

    db.execute(f'IMPORT FOREIGN SCHEMA "{remote.schema.upper()}" FROM SERVER src INTO public')
    assert db.column("SELECT id FROM a") == [1]


@pytest.mark.needs("mixed_case")
def test_awkward_names(db, remote):
    names = ["order", "a`b", 'a"b', "o'k", "50%_", "Ünï", "a.b", "$1", "{x}"]
    table = Table("it's {a} $2", dict.fromkeys(names, "integer"), [tuple(range(len(names)))])
    for statement in remote.source.table_statements(table):
        remote.execute(statement)
    values = ", ".join(map(str, table.rows[0]))
    remote.execute(f"INSERT INTO {remote.source.quote(table.name)} VALUES ({values})")
    remote.create_server(db)
    remote.import_schema(db)

    local = identifier(table.name)
    assert [name for name, _, _ in columns(db, local)] == names
    assert db.rows(f"SELECT * FROM {local}") == table.rows
    assert db.rows("SELECT * FROM federate_refresh('src', NULL, %s)", table.name) == []


@pytest.mark.sources("mysql", "sqlite", "adbc")
def test_column_with_the_name_of_a_system_column(db, remote):
    remote.create_table(Table("box", {"xmin": "integer"}, [(5,)]))
    remote.create_server(db)
    remote.import_schema(db)
    assert db.column("SELECT xmin_ FROM box") == [5]


@pytest.mark.needs("mixed_case")
def test_lower_case_names_and_name_mapping(db, remote):
    remote.create_table(Table("Item", {"ID": "integer", "Name": "text"}, [(1, "a")]))
    create_tables(remote, "Other")
    item = {"remoteDatabase": remote.schema, "remoteTable": "Item"}
    mapping = {
        "tables": [{**item, "mapping": "Thing"}],
        "columns": [{**item, "remoteColumn": "ID", "mapping": "number"}],
    }
    remote.create_server(db, lower_case_names="true")
    remote.import_schema(db, name_mapping=json.dumps(mapping))

    assert foreign_tables(db) == ["Thing", "other"]
    assert db.rows('SELECT number, name FROM "Thing"') == [(1, "a")]


@pytest.mark.sources("mysql", "postgresql")
@pytest.mark.needs("mixed_case")
def test_clash_shows_the_mapping_that_settles_it(db, remote):
    create_tables(remote, "Order'Line", "ORDER'LINE", "order'line")
    remote.create_server(db, lower_case_names="true")
    statement = f"IMPORT FOREIGN SCHEMA {identifier(remote.schema)} FROM SERVER src INTO public"

    def suggestion(error):
        return "OPTIONS ({})".format(re.search(r"name_mapping E?'.*'", error.message_hint).group())

    first = db.error(statement)
    assert """"ORDER'LINE" and "Order'Line" would""" in first.message_primary
    second = db.error(f"{statement} {suggestion(first)}")
    db.execute(f"{statement} {suggestion(second)}")
    assert foreign_tables(db) == ["order'line", "order'line_1", "order'line_2"]


@pytest.mark.sources("mysql", "sqlite", "adbc")
def test_long_names_are_cut_between_characters(db, remote):
    long = "é" * 35
    remote.create_table(Table("t", {long + "a": "integer"}, [(7,)]))
    remote.create_table(Table("u", {long + "a": "integer", long + "b": "integer"}))
    remote.create_server(db)

    remote.import_schema(db, only=["t"])
    assert db.column(f"SELECT {long[:31]} FROM t") == [7]
    source = f"IMPORT FOREIGN SCHEMA {identifier(remote.schema)}"
    error = db.error(f"{source} EXCEPT (t) FROM SERVER src INTO public")
    assert f'"{long}a" and "{long}b"' in error.message_primary


@pytest.mark.sources("mariadb", "libpq", "adbc")
def test_names_that_the_local_encoding_cannot_hold(new_db, remote):
    db = new_db(encoding="LATIN1")
    create_tables(remote, "表")
    remote.create_table(Table("é", {"ü": "integer", "列": "integer"}, [(1, 2)]))
    remote.create_server(db)
    remote.import_schema(db)

    assert [notice[:16] for notice in db.notices] == ["skipping a table", "skipping a colum"]
    assert db.rows('SELECT * FROM "é"') == [(1,)]


@pytest.mark.needs("keys")
def test_key_is_the_primary_key_or_the_narrowest_unique_index(db, remote):
    shape = "a integer NOT NULL, b integer NOT NULL, c integer NOT NULL, n integer"
    remote.execute(f"CREATE TABLE primary_key ({shape}, PRIMARY KEY (b, a), UNIQUE (c))")
    remote.execute(f"CREATE TABLE unique_key ({shape}, UNIQUE (n), UNIQUE (a, b), UNIQUE (c))")
    remote.execute(f"CREATE TABLE no_key ({shape}, UNIQUE (a, n))")
    remote.create_server(db)
    remote.import_schema(db)

    assert key_columns(db, "primary_key") == ["a", "b"]
    assert key_columns(db, "unique_key") == ["c"]
    assert key_columns(db, "no_key") == []
    # Derby enforces that constraint without a unique index.
    traits = "indexed" if remote.source.is_named("derby") else "unique, indexed"
    assert column_options(db, "unique_key")["n"]["traits"] == traits


def test_import_not_null_can_be_turned_off(db, remote):
    remote.create_table(ITEM)
    remote.create_server(db)
    remote.import_schema(db, import_not_null="false")
    assert not any(not_null for _, _, not_null in columns(db, "item"))


@pytest.mark.sources("mysql")
def test_mysql_particulars(db, remote):
    remote.execute(
        "CREATE TABLE t (flag TINYINT(1) COMMENT 'o''k', d DATE NOT NULL, small TINYINT)"
        " COMMENT 'all of it'"
    )
    remote.create_server(db)
    db.execute("CREATE SCHEMA other")
    remote.import_schema(db)
    remote.import_schema(db, into="other", tinyint1_as_boolean="true", import_comments="false")

    rest = [("d", "date", False), ("small", "smallint", False)]
    assert columns(db, "t") == [("flag", "smallint", False), *rest]
    assert columns(db, "other.t") == [("flag", "boolean", False), *rest]
    comments = "SELECT obj_description(%s::regclass), col_description(%s::regclass, 1)"
    assert db.rows(comments, "t", "t") == [("all of it", "o'k")]
    assert db.rows(comments, "other.t", "other.t") == [(None, None)]


def test_hostile_search_path(db, remote):
    remote.create_table(ITEM)
    remote.create_server(db)
    db.execute("CREATE SCHEMA trap; CREATE DOMAIN trap.text AS date")
    db.execute("CREATE TABLE trap.federate_imports (a int); SET search_path = trap, pg_catalog")
    remote.import_schema(db)

    assert db.rows("SELECT * FROM public.federate_refresh('src')") == []
    assert db.column("SELECT name FROM public.item ORDER BY 1") == ["a", "b"]


@pytest.mark.sources("mariadb", "libpq")
def test_cost_does_not_grow_with_the_tables(db, remote, proxy):
    remote.create_server(db, port=proxy.port)
    db.execute("CREATE SCHEMA warm; CREATE SCHEMA few; CREATE SCHEMA many")

    def cost(into):
        before = proxy.round_trips
        db.execute("BEGIN")
        remote.import_schema(db, into=into)
        locks = db.value("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()")
        trips = proxy.round_trips - before
        db.execute("COMMIT")
        return trips, locks

    create_tables(remote, "first")
    cost("warm")
    few = cost("few")
    create_tables(remote, *(f"t{i}" for i in range(30)))
    many = cost("many")
    assert many[0] <= few[0] + 2
    assert many[1] == few[1]
