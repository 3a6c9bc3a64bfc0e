"""A URL's parameter names the schema of the tables that name none."""

import json

import pytest

from support.session import options_clause

on_postgresql = pytest.mark.sources("postgresql")


@pytest.fixture
def connect(db, source, remote):
    for schema in ("public", "sales", '"O\'Neil"'):
        remote.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
        remote.execute(f"CREATE TABLE {schema}.t AS SELECT $${schema}$$::text AS home")
    remote.execute("CREATE TABLE public.only_public AS SELECT 1 AS id")

    def with_parameters(parameters):
        url = source.server_options(remote.name)["url"].removeprefix("jdbc:")
        remote.create_server(db, url=f"jdbc:{url}?{parameters}")
        db.execute("CREATE FOREIGN TABLE t (home text) SERVER src")
        db.execute("CREATE FOREIGN TABLE only_public (id int) SERVER src")

    return with_parameters


@on_postgresql
@pytest.mark.parametrize(
    ("parameters", "home"),
    [
        ("currentSchema=sales", "sales"),
        ("currentschema=SALES", "sales"),
        ("schema=sales", "sales"),
        ("currentSchema=absent,sales,public", "sales"),
        ("currentSchema=pg_catalog,sales", "sales"),
        ("currentSchema=%22O'Neil%22", '"O\'Neil"'),
        ("currentSchema=", "public"),
        ("options=-c%20search_path=sales%20-c%20work_mem=1MB", "sales"),
    ],
)
def test_tables_and_queries_use_it(db, source, connect, parameters, home):
    if source.driver == "jdbc" and parameters == "currentSchema=":
        pytest.skip("the driver empties the search path")
    connect(parameters)
    assert db.value("SELECT home FROM t") == home
    query = "SELECT * FROM federate_query('src', 'SELECT home FROM t') AS q (home text)"
    assert db.value(query) == home


@on_postgresql
def test_it_outlasts_a_rollback_and_the_users_own_setting(db, connect):
    connect("currentSchema=sales,public")
    db.execute("BEGIN; SELECT * FROM only_public; ROLLBACK")
    db.execute("SELECT federate_execute('src', 'SET search_path = public')")
    assert db.value("SELECT home FROM t") == "sales"


@on_postgresql
@pytest.mark.parametrize("schema", ["sales", "absent"])
def test_no_other_schema_stands_in(db, connect, schema):
    connect(f"currentSchema={schema}")
    assert db.error("SELECT id FROM only_public").sqlstate == "42P01"


@on_postgresql
def test_attach_takes_it_for_the_default(db, source, remote):
    remote.execute("CREATE SCHEMA sales; CREATE TABLE sales.t AS SELECT 1 AS id")
    options = source.server_options(remote.name)
    url = f"jdbc:{options.pop('url').removeprefix('jdbc:')}?currentSchema=sales"
    login = (source.user, source.password)
    db.rows("SELECT federate_attach('src', %s, %s, %s, %s)", url, *login, json.dumps(options))
    assert db.column("SELECT id FROM src.t") == [1]


@on_postgresql
def test_schema_name_comes_first(db, connect):
    connect("currentSchema=sales")
    db.execute(f"ALTER FOREIGN TABLE t {options_clause({'schema_name': 'public'})}")
    assert db.value("SELECT home FROM t") == "public"


@pytest.mark.sources("flightsql")
def test_source_that_has_no_statement_for_it(db, source, remote):
    remote.execute("CREATE SCHEMA sales")
    remote.execute("CREATE TABLE sales.t AS SELECT 'sales' AS home")
    remote.execute("CREATE TABLE main.t AS SELECT 'main' AS home")
    url = source.server_options(remote.name)["url"]
    remote.create_server(db, url=f"{url}{'&' if '?' in url else '?'}schema=sales")
    db.execute("CREATE FOREIGN TABLE t (home text) SERVER src")
    assert db.value("SELECT home FROM t") == "sales"
