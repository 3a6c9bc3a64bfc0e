"""A role with USAGE on the wrapper gets no file, library or identity of the PostgreSQL host."""

import json

import pytest

from support import sandbox
from support.postgres import Postgres
from support.session import options_clause

URL = f"mysql://{sandbox.LOOPBACK}/shop"
DENIED = "42501"

FOR_SUPERUSERS = {
    "server": {"sslrootcert", "sslcert", "sslkey", "odbc_connection", "odbc_options"}
    | {"adbc_driver", "adbc_entrypoint", "adbc_options"}
    | {"driver_url", "driver_class", "jdbc_options"},
    "user mapping": {"password_file", "password_required"},
}

NAMES_A_FILE = [
    {"url": "sqlite:///data/a.db"},
    {"url": "SQLite3:///data/a.db\n"},
    {"url": "jdbc:sqlite:/data/a.db"},
    {"url": "jdbc:sqlite:file:/data/a.db"},
    {"url": f"{URL}?dialect=%73qlite"},
    {"url": f"{URL}?odbc_driver=SQLite3"},
    {"url": f"{URL}?odbc_driver=%2Fdata%2Fdriver"},
    {"url": f"{URL}?ssl%6Bey=/data/key"},
    {"url": f"{URL}?odbc_options=Trace%3Dyes"},
    {"url": f"jdbc:mariadb://{sandbox.LOOPBACK}/shop?serverSslCert=/data/ca"},
    {"url": f"jdbc:postgresql://{sandbox.LOOPBACK}/shop?sslkey=/data/key"},
    {"url": f"jdbc:sqlserver://{sandbox.LOOPBACK};sslcert=/data/cert"},
    {"url": f"jdbc:db2://{sandbox.LOOPBACK}:1/shop:sslCertLocation=/data/ca;"},
    {"url": URL, "odbc_driver": "libdriver.so"},
    {"dialect": "sqlite", "dbname": "/data/a.db"},
    {"url": "duckdb:///data/a.db"},
    {"url": f"flightsql://{sandbox.LOOPBACK}?dialect=duckdb"},
    {"url": f"flightsql://{sandbox.LOOPBACK}?adbc_driver=/data/driver"},
    *({"url": URL, name: "/data/file"} for name in sorted(FOR_SUPERUSERS["server"])),
]

NAMES_A_SOCKET = [
    {"url": "postgresql://%2Fdata/shop"},
    {"url": "postgresql:///shop?host=/data"},
    {"url": "jdbc:mysql://(host=/data/socket,port=1)/shop"},
    {"dialect": "postgresql", "host": "@abstract"},
    {"dialect": "postgresql", "host": f"{sandbox.LOOPBACK},/data"},
]


def create_server(options):
    return f"CREATE SERVER s FOREIGN DATA WRAPPER federate_fdw {options_clause(options)}"


def test_these_are_all_the_options_for_superusers(tenant):
    names = tenant.column("SELECT name FROM federate_options() WHERE superuser_only")
    assert set(names) == set.union(*FOR_SUPERUSERS.values())


def test_no_spelling_names_a_file(tenant):
    for options in NAMES_A_FILE:
        assert tenant.error(create_server(options)).sqlstate == DENIED, options

        rest = json.dumps({name: value for name, value in options.items() if name != "url"})
        attach = "SELECT federate_attach('s', %s, 'app', 'secret', %s)"
        assert tenant.error(attach, options.get("url"), rest).sqlstate == DENIED, options


def test_no_spelling_names_a_socket(tenant):
    for options in NAMES_A_SOCKET:
        assert "host" in tenant.error(create_server(options)).message_primary, options


def test_no_mapping_names_a_file_or_waives_the_password(tenant):
    tenant.execute(create_server({"url": URL}))
    for options in ({"password_file": "/data/password"}, {"password_required": "OFF"}):
        mapping = f"CREATE USER MAPPING FOR PUBLIC SERVER s {options_clause(options)}"
        attach = "SELECT federate_attach('a', %s, 'app', NULL, %s)"
        assert tenant.error(mapping).sqlstate == DENIED
        assert tenant.error(attach, URL, json.dumps(options)).sqlstate == DENIED


@pytest.mark.parametrize("setting", ["federate_fdw.key_file", "federate_fdw.driver_path"])
def test_settings_that_name_files(db, tenant, setting):
    # Before the module is loaded, PostgreSQL takes any value for a setting that it does not know.
    tenant.execute(f"SET {setting} = '/data/file'")
    tenant.execute("SELECT federate_options()")
    tenant.execute("SET ROLE NONE")

    assert "permission denied" in tenant.notices[-1]
    assert tenant.error(f"SET {setting} = '/data/file'").sqlstate == DENIED
    assert tenant.error(f"SHOW {setting}").sqlstate == DENIED


@pytest.mark.sources("mysql")
def test_localhost_is_not_the_socket(source, stocked):
    """On its socket, MariaDB may know the host's account and ask for no password."""
    server = Postgres(env={"MYSQL_UNIX_PORT": str(source.folder / "socket")})
    try:
        db = server.open_database()
        url = f"mysql://localhost:{sandbox.free_port()}/{stocked.name}"
        stocked.create_server(db, url=url, connect_retries=0)
        assert db.error("SELECT federate_execute('src', 'DO 1')").sqlstate == "08001"
    finally:
        server.stop()


@pytest.mark.sources("postgresql")
@pytest.mark.sources("libpq", "odbc")  # only a superuser may name a JDBC driver
@pytest.mark.needs("sessions")
def test_no_way_to_a_login_that_needs_no_password(db, tenant, source, stocked):
    source.server.admin.execute("CREATE ROLE passwordless LOGIN SUPERUSER")
    try:
        stocked.create_server(tenant)
        stocked.import_schema(tenant)
        tenant.execute(
            """DROP USER MAPPING FOR CURRENT_USER SERVER src;
               CREATE USER MAPPING FOR PUBLIC SERVER src
                   OPTIONS (user 'passwordless', password 'any');
               CREATE VIEW v AS TABLE t"""
        )
        for sql in (
            "TABLE t",
            "UPDATE t SET v = 'x'",
            "INSERT INTO t VALUES (3, 'x')",
            "TRUNCATE t",
            "SELECT federate_refresh('src')",
            "IMPORT FOREIGN SCHEMA public FROM SERVER src INTO public",
        ):
            assert tenant.error(sql).sqlstate == "2F003", sql
        assert False in tenant.column("SELECT ok FROM federate_check('src')")

        # What a superuser does with the role's objects runs with the role's rights.
        assert db.error("TABLE v").sqlstate == "2F003"
        assert db.error("ANALYZE t").sqlstate == "2F003"
    finally:
        db.execute("SELECT federate_disconnect()")
        source.server.admin.execute("DROP ROLE passwordless")
