"""What version 1.0 stored works with today's files, before and after ALTER EXTENSION UPDATE."""

import datetime
import functools
import secrets
import subprocess
from decimal import Decimal

import pytest

from support import sandbox
from support.installation import Installation, installation
from support.postgres import Postgres
from support.session import options_clause
from support.source import Table

RELEASE_1_0 = "244348614d2eb88ebd271ef5e2001cf020367b73"

COLUMNS = {
    "id": "integer",
    "Name": "varchar(20)",
    "total": "numeric(10,2)",
    "day": "date",
    "stamp": "timestamp",
    "instant": "timestamptz",
    "image": "bytea",
}
NOON = datetime.datetime(2024, 7, 1, 12, 0, 0, 5)
ROWS = [
    (1, "é😀", Decimal("9.50"), NOON.date(), NOON, NOON.replace(tzinfo=datetime.UTC), b"\0\xff"),
    (2, "abc", Decimal("150.25"), None, None, None, None),
]

STORED = """
    SELECT srvname::text, unnest(srvoptions) FROM pg_foreign_server
    UNION ALL SELECT srvname || usename, unnest(umoptions) FROM pg_user_mappings
    UNION ALL SELECT ftrelid::regclass::text, unnest(ftoptions) FROM pg_foreign_table
    UNION ALL SELECT attrelid::regclass || attname,
        unnest(attfdwoptions || (format_type(atttypid, atttypmod) || attnotnull))
        FROM pg_attribute WHERE attfdwoptions IS NOT NULL
    UNION ALL SELECT 'attachments', count(*)::text FROM federate_attachments
    UNION ALL SELECT 'imports', count(*)::text FROM federate_imports
    UNION ALL SELECT 'functions', count(*)::text FROM federate_functions
    ORDER BY 1, 2
"""

OBJECTS = """
    SELECT pg_describe_object(classid, objid, 0), pg_get_functiondef(p.oid), p.proacl::text,
        c.relacl::text, pg_get_viewdef(c.oid), c.oid = ANY (e.extconfig),
        (SELECT array_agg(attname || ' ' || format_type(atttypid, atttypmod) ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
    FROM pg_depend d JOIN pg_extension e ON e.oid = refobjid AND extname = 'federate_fdw'
    LEFT JOIN pg_proc p ON classid = 'pg_proc'::regclass AND p.oid = objid
    LEFT JOIN pg_class c ON classid = 'pg_class'::regclass AND c.oid = objid
    WHERE deptype = 'e' ORDER BY 1
"""

VERSION = "SELECT extversion FROM pg_extension WHERE extname = 'federate_fdw'"


@functools.cache
def released():
    """An installation of version 1.0, which needs the repository's history."""
    find = ["git", "cat-file", "-e", RELEASE_1_0]
    if subprocess.run(find, cwd=sandbox.CHECKOUT, capture_output=True).returncode != 0:
        pytest.skip("this copy has no history: test a full clone")
    old = Installation(installation().pg_config)
    old.install_commit(RELEASE_1_0, "libpq mysql odbc")
    return old


def store_everything(db, remote):
    """Reach the table orders in each of the ways that version 1.0 has."""
    options = remote.source.server_options(remote.name)
    login = remote.source.mapping_options()
    url = options.pop("url")
    attach = "SELECT federate_attach('shop', %s, %s, %s, jsonb_object(%s, %s))"
    db.execute(
        attach, url, login.get("user"), login.get("password"), [*options], [*options.values()]
    )
    db.execute("SELECT federate_map_function('shop', 'initcap(text)', 'UPPER($1)')")
    query = "SELECT id FROM orders WHERE total > 100"
    db.execute("SELECT federate_import_query('shop', 'public.large', %s)", query)

    remote.create_server(db, "src", fetch_size=1, connect_timeout="20s")
    if "password" in login:
        encrypted = db.value("SELECT federate_encrypt_password(%s)", login["password"])
        db.execute(
            "ALTER USER MAPPING FOR CURRENT_USER SERVER src"
            " OPTIONS (DROP password, password_encrypted %s)",
            encrypted,
        )
    db.execute("CREATE SCHEMA sales")
    remote.import_schema(db, into="sales", lower_case_names="true")
    place = options_clause({"schema_name": remote.schema, "table_name": "orders"})
    db.execute(
        "CREATE FOREIGN TABLE declared (id integer OPTIONS (key 'true'),"
        f" name text OPTIONS (column_name 'Name')) SERVER src {place}"
    )


def check_reads_and_writes(db, remote):
    for table in ("shop.orders", "sales.orders"):
        assert db.rows(f"SELECT * FROM {table} ORDER BY id") == ROWS
        assert db.column(f"SELECT id FROM {table} WHERE instant = %s", ROWS[0][5]) == [1]
    assert db.column("SELECT id::integer FROM large") == [2]
    assert db.column("SELECT id FROM declared WHERE name = 'é😀'") == [1]

    # Only the mapping, which is no true equivalent, finds this row.
    assert db.column("""SELECT id FROM shop.orders WHERE initcap("Name") = 'ABC'""") == [2]

    db.execute("INSERT INTO shop.orders VALUES (3, %s, %s, %s, %s, %s, %s)", *ROWS[0][1:])
    db.execute("UPDATE declared SET name = reverse(name) WHERE id = 3")
    db.execute("UPDATE sales.orders SET total = total + 1 WHERE id = 3")
    assert db.rows("SELECT * FROM sales.orders WHERE id = 3") == [
        (3, "😀é", Decimal("10.50"), *ROWS[0][3:])
    ]
    assert remote.execute("SELECT count(*) FROM orders") == [(3,)]
    db.execute("DELETE FROM sales.orders WHERE id = 3")
    assert remote.execute("SELECT count(*) FROM orders") == [(2,)]


def check_catalog_commands(db):
    """Both servers remember what was imported from them."""
    for server, schema in (("shop", "shop"), ("src", "sales")):
        db.execute(f"ALTER FOREIGN TABLE {schema}.orders DROP image")
        changes = db.rows("SELECT change, column_name, detail FROM federate_refresh(%s)", server)
        # Version 1.0 did not record what SQLite's columns hold, and kept the quotes that
        # quote_all_identifiers puts around a type.
        known = ("stored_as", "contents", 'type "date" is now date')
        others = [row[:2] for row in changes if not row[2].startswith(known)]
        assert others == [("add column", "image")], changes
    db.execute("DROP FOREIGN TABLE large; SELECT federate_detach('shop')")
    assert db.value("SELECT to_regnamespace('shop')") is None


def test_the_script_of_1_0_is_as_released():
    name = "federate_fdw--1.0.sql"
    (installed,) = released().root.rglob(name)
    assert (sandbox.CHECKOUT / "extension" / name).read_text() == installed.read_text()


@pytest.mark.sources("mariadb", "postgresql", "sqlite")
@pytest.mark.sources("mysql", "libpq", "odbc", "sqlite")  # 1.0 had no JDBC
def test_database_and_dump_of_1_0(remote):
    if remote.source.is_pooled:
        pytest.skip("version 1.0 cannot connect through a pooler")
    remote.create_table(Table("orders", COLUMNS, ROWS, key=("id",)))
    key = sandbox.folder("key") / "key"
    key.write_text(secrets.token_hex(32))
    sandbox.hand_over(key).chmod(0o600)

    server = Postgres(installed=released(), **{"federate_fdw.key_file": key})
    try:
        with server.open_database("old") as db:
            store_everything(db, remote)
            stored = db.rows(STORED)
        address = ["-h", server.folder, "-p", server.port, "-U", "postgres"]
        dump = sandbox.run(server.installed.bindir / "pg_dump", *address, "old")

        server.stop()
        server.installed = installation()
        server.start()

        with server.connect(server.create_database("fresh")) as db:
            db.execute("CREATE EXTENSION federate_fdw")
            current, objects = db.value(VERSION), db.rows(OBJECTS)

        # A dump names no version, so it gets the current one unless the extension exists.
        for name in ("restored", "restored_to_1_0"):
            server.create_database(name)
            script = "CREATE EXTENSION federate_fdw VERSION '1.0';" * name.endswith("1_0") + dump
            sandbox.run(*server.psql_command(name), "--set=ON_ERROR_STOP=1", input=script)

        for name, version in (("old", "1.0"), ("restored_to_1_0", "1.0"), ("restored", current)):
            with server.connect(name) as db:
                assert (db.value(VERSION), db.rows(STORED)) == (version, stored)
                check_reads_and_writes(db, remote)

                db.execute("ALTER EXTENSION federate_fdw UPDATE")
                assert (db.value(VERSION), db.rows(STORED)) == (current, stored)
                assert db.rows(OBJECTS) == objects
                check_reads_and_writes(db, remote)
                check_catalog_commands(db)
    finally:
        server.stop()
    server.check_for_crashes()
