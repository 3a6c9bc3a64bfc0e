"""Logging in to a Flight SQL server, with and without TLS."""

import pytest

from arrow.queries import numbers
from support import sandbox, tls
from support.proxy import Proxy
from support.session import literal
from support.source import Table

pytestmark = pytest.mark.sources("flightsql")

ENCRYPTED = "SELECT encrypted FROM federate_connections"


@pytest.mark.parametrize("option", ["password", "token"])
def test_logins(db, remote, source, option):
    remote.create_server(db)
    db.execute("ALTER USER MAPPING FOR CURRENT_USER SERVER src OPTIONS (DROP password)")
    db.execute(f"ALTER USER MAPPING FOR CURRENT_USER SERVER src OPTIONS ({option} 'hunter2')")
    error = db.error(numbers(3))
    assert error.sqlstate == "08001"
    assert "wrong password or token" in error.message_detail
    assert "hunter2" not in error.message_detail
    right = literal(getattr(source, option))
    db.execute(f"ALTER USER MAPPING FOR CURRENT_USER SERVER src OPTIONS (SET {option} {right})")
    assert len(db.rows(numbers(3))) == 3


def test_refused_logins_leave_no_connection(db, remote):
    with Proxy(remote.source.port) as proxy:
        remote.create_server(db, "src", proxy.port)
        db.execute("ALTER USER MAPPING FOR CURRENT_USER SERVER src OPTIONS (SET password 'no')")
        for _ in range(5):
            assert "wrong password" in db.error(numbers(1)).message_detail
        sandbox.wait_until(lambda: proxy.open_connections == 0, "the connections to close")


def test_ordinary_role_reads_with_a_password(db, remote):
    remote.create_table(Table("t", {"id": "integer"}, [(1,)]))
    db.execute("CREATE ROLE flyer; GRANT ALL ON SCHEMA public TO flyer")
    db.execute("GRANT USAGE ON FOREIGN DATA WRAPPER federate_fdw TO flyer; SET ROLE flyer")
    remote.create_server(db)
    remote.import_schema(db)
    assert db.rows("TABLE t") == [(1,)]


@pytest.mark.parametrize(
    ("sslmode", "on_plain", "on_tls"),
    [("disable", False, None), ("allow", False, True), ("prefer", False, True),
     ("require", None, True), ("verify-full", None, None)],
)  # fmt: skip
def test_ssl_modes(new_db, remote, tls_remote, sslmode, on_plain, on_tls):
    """Whether the link is encrypted, or None if there is none."""
    for database, expected in ((remote, on_plain), (tls_remote, on_tls)):
        db = new_db()
        database.create_server(db, sslmode=sslmode, connect_retries=0)
        if expected is None:
            assert db.error(numbers(3)).sqlstate == "08001"
        else:
            assert len(db.rows(numbers(3))) == 3
            assert db.value(ENCRYPTED) is expected


@pytest.mark.parametrize("sslmode", ["verify-ca", "verify-full"])
def test_certificate_is_checked(db, tls_remote, sslmode):
    tls_remote.create_server(db, sslmode=sslmode, sslrootcert=tls.authority("another").cert)
    assert "sslrootcert" in db.error(numbers(3)).message_hint
    db.execute(f"ALTER SERVER src OPTIONS (SET sslrootcert '{tls.authority().cert}')")
    assert len(db.rows(numbers(3))) == 3
