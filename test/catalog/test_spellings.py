"""What people really type in options works like the clean form, or is pointed out."""

import json

import pytest

from support.source import Table

pytestmark = pytest.mark.sources("mariadb")


@pytest.fixture(autouse=True)
def item(remote):
    remote.create_table(Table("item", {"id": "integer", "v": "text"}, [(1, "a;")], key=("id",)))


@pytest.mark.parametrize("end", [";", " ;;\n", "; -- all of them", "; /* ; */ ;", " -- a;"])
def test_what_follows_a_query(db, remote, end):
    remote.create_server(db)
    query = "SELECT id FROM item WHERE v = 'a;'" + end
    db.execute("SELECT federate_import_query('src', 'q', %s)", query)
    assert db.rows("TABLE q") == [(1,)]


def test_refresh_of_one_named_query(db, remote):
    remote.create_server(db)
    for name in ("a", "b"):
        db.execute("SELECT federate_import_query('src', %s, 'SELECT * FROM item')", name)
    remote.execute("ALTER TABLE item ADD w integer")
    changes = db.rows("SELECT local_name, change FROM federate_refresh('src', NULL, 'a')")
    assert changes == [("public.a", "add column")]
    assert db.notices == []


@pytest.mark.parametrize(
    "settings",
    [
        "wait_timeout=77,lc_time_names=de_DE",
        "wait_timeout = 77; lc_time_names = 'de_DE';\n",
        'lc_time_names="de_DE" ,\r\n wait_timeout=77,',
    ],
)
def test_session_settings(db, remote, settings):
    remote.create_server(db, session_settings=settings)
    query = "SELECT @@wait_timeout, @@lc_time_names"
    assert db.rows("SELECT * FROM federate_query('src', %s) t (a int, b text)", query) == [
        (77, "de_DE")
    ]


@pytest.mark.parametrize(
    "names",
    [
        "substr(text, integer), LENGTH,",
        "length()",
        'pg_catalog."length" (text)',
        '["length", "lower"]',
        "{lower,length}",
    ],
)
def test_function_blacklist(db, remote, names):
    remote.create_server(db, function_blacklist=names)
    remote.import_schema(db)
    plan = "\n".join(db.column("EXPLAIN VERBOSE SELECT id FROM item WHERE length(v) = 2"))
    assert "function_blacklist" in plan


def test_name_mapping_that_matches_nothing(db, remote):
    entry = {"remoteDatabase": remote.schema, "remoteTable": "item", "mapping": "x"}
    mapping = {
        "tables": [entry, entry | {"remoteTable": "Item"}, entry | {"remoteDatabase": "other"}],
        "columns": [entry | {"remoteColumn": "id"}, entry | {"remoteColumn": "V"}],
    }
    remote.create_server(db)
    remote.import_schema(db, name_mapping=json.dumps(mapping))
    assert [notice.split(",")[0] for notice in db.notices] == [
        'name_mapping names table "Item"',
        'name_mapping names column "V"',
    ]


def test_lists_of_schemas(db, remote):
    source = remote.source
    options = {"include_schemas": f" {remote.schema}, ", "exclude_schemas": "typo"}
    url = source.server_options(remote.name)["url"] + "/"
    attach = "SELECT federate_attach('shop', %s, %s, %s, %s)"
    assert db.value(attach, url, source.user, source.password, json.dumps(options)) == 1
    assert db.notices[0] == 'excluded schema "typo" is not present on the foreign server'


@pytest.mark.parametrize("name", ["Src", " src\n", '"src"'])
def test_a_servers_name_as_sql_spells_it(db, remote, name):
    remote.create_server(db)
    assert db.value("SELECT federate_execute(%s, 'DELETE FROM item')", name) == 1
    assert db.value("SELECT federate_disconnect(%s)", name)


def test_refresh_in_another_letter_case(db, remote):
    remote.create_server(db)
    remote.import_schema(db)
    remote.execute("ALTER TABLE item ADD w integer")
    remote.execute("CREATE TABLE `Item` (id integer)")
    changes = "SELECT local_name, change FROM federate_refresh('src', %s, %s)"
    assert db.rows(changes, remote.schema.upper(), "Item") == [('public."Item"', "add table")]
    db.execute('DROP FOREIGN TABLE "Item"')
    assert db.rows(changes, remote.schema.upper(), "ITEM") == [("public.item", "add column")]


def test_a_named_query_that_could_never_be_read(db, remote):
    remote.create_server(db)
    for sql, message in (
        (" ", "is empty"),
        ("SHOW TABLES", "must be a SELECT"),
        ("DELETE FROM item RETURNING id", "must be a SELECT"),
        ("SELECT 1 AS a; SELECT 2", "multiple statements"),
        ("SELECT id FROM item WHERE id = $1", "no parameter $1"),
    ):
        error = db.error("SELECT federate_import_query('src', 'q', %s)", sql)
        assert message in error.message_primary


@pytest.mark.parametrize("options", ["dialect %s", "dialect 'mysql', host %s"])
def test_a_url_in_another_option_is_not_quoted(db, options):
    create = f"CREATE SERVER src FOREIGN DATA WRAPPER federate_fdw OPTIONS ({options})"
    error = db.error(create, "mysql://app:secret@db.example/shop")
    assert '"url"' in error.message_hint
    assert "secret" not in error.message_primary
