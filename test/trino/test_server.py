"""What is particular to Trino, against the real server."""

import base64
import hmac
import json
import time

import pytest

from support import sandbox, tls
from support.examples import ORDERS, check_page
from support.session import options_clause

pytestmark = pytest.mark.sources("trino")


def test_examples_in_the_docs(postgres, db, tls_remote):
    tls_remote.create_table(ORDERS)
    trusting = f"?sslmode=verify-full&sslrootcert={tls.authority().cert}"
    check_page(postgres, db, tls_remote, "docs/trino.md", trusting)


def test_row_estimate_comes_from_the_source(db, source):
    options = options_clause({"url": f"trino://{source.host}:{source.port}/tpch"})
    db.execute(f"CREATE SERVER src FOREIGN DATA WRAPPER federate_fdw {options}")
    db.execute("CREATE USER MAPPING FOR CURRENT_USER SERVER src OPTIONS (user 'u')")
    db.execute("IMPORT FOREIGN SCHEMA tiny LIMIT TO (orders) FROM SERVER src INTO public")
    assert db.explain("SELECT * FROM orders", analyze=False).nodes[0]["Plan Rows"] == 15000


def test_session_properties(db, remote):
    def value(name):
        return db.value("SELECT federate_query_json('src', %s)", f"SHOW SESSION LIKE '{name}'")[
            "Value"
        ]

    remote.create_server(db, session_settings="query_max_run_time=90m")
    db.execute("BEGIN")
    db.execute("SELECT federate_execute('src', 'SET SESSION query_priority = 7')")
    assert (value("query_max_run_time"), value("query_priority")) == ("90m", "7")
    db.execute("SELECT federate_execute('src', 'RESET SESSION query_priority')")
    assert value("query_priority") == "1"


def test_timeout_ends_the_remote_query(db, remote):
    remote.create_server(db)
    slow = "SELECT max(comment) FROM tpch.sf1000.lineitem"
    db.execute("SELECT federate_execute('src', 'SELECT 1')")
    db.execute("SET statement_timeout = '3s'")
    assert db.error("SELECT federate_query_json('src', %s)", slow).sqlstate == "57014"
    sandbox.wait_until(lambda: not remote.sessions())


def token(key, subject):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = b".".join(
        encoded(json.dumps(p).encode()) for p in ({"alg": "HS256"}, {"sub": subject})
    )
    return (signed + b"." + encoded(hmac.digest(key, signed, "sha256"))).decode()


def who_is(db, source, port, mapping, **options):
    """The statement that asks Trino who has logged in."""
    server = options_clause(source.server_options("default", port) | options)
    db.execute("DROP SERVER IF EXISTS src CASCADE")
    db.execute(f"CREATE SERVER src FOREIGN DATA WRAPPER federate_fdw {server}")
    db.execute(f"CREATE USER MAPPING FOR CURRENT_USER SERVER src {options_clause(mapping)}")
    return "SELECT * FROM federate_query('src', 'SELECT current_user') t(name text)"


def refusal(db, sql):
    error = db.error(sql)
    return f"{error.message_primary} {error.message_detail} {error.message_hint}"


def test_logins_over_tls(db, source):
    def login(**mapping):
        trust = {"sslmode": "verify-full", "sslrootcert": tls.authority().cert}
        return who_is(db, source, source.tls_port, mapping, **trust)

    assert db.value(login(user=source.user, password=source.password)) == source.user
    assert db.value(login(token=token(source.token_key, "bearer"))) == "bearer"
    assert "status 401" in refusal(db, login(user=source.user, password="wrong"))
    assert "status 401" in refusal(db, login(token=token(b"k" * 64, "bearer")))


def test_token_that_nobody_checks_lets_nobody_in(db, source):
    login = who_is(db, source, source.port, {"user": "admin", "token": "anything"})
    assert "only over TLS" in refusal(db, login)


def test_set_time_zone_lasts_for_the_transaction(db, remote):
    remote.create_server(db)
    db.execute("BEGIN")
    db.execute("SELECT federate_execute('src', %s)", "SET TIME ZONE 'Asia/Tokyo'")
    zone = "SELECT * FROM federate_query('src', 'SELECT current_timezone()') t (zone text)"
    assert db.value(zone) == "Asia/Tokyo"


@pytest.mark.slow
def test_paused_cursor_outlasts_the_timeouts(db, source_kind):
    class Impatient(source_kind):
        tuning = source_kind.tuning | {"query.client.timeout": "15s"}

    source = Impatient()
    try:
        options = options_clause({"url": f"trino://{source.host}:{source.port}/tpch"})
        db.execute(f"CREATE SERVER src FOREIGN DATA WRAPPER federate_fdw {options}")
        db.execute("CREATE USER MAPPING FOR CURRENT_USER SERVER src OPTIONS (user 'u')")
        db.execute("IMPORT FOREIGN SCHEMA sf1 LIMIT TO (part) FROM SERVER src INTO public")
        db.execute("BEGIN; DECLARE c CURSOR FOR TABLE part; MOVE 1 IN c")
        time.sleep(45)
        assert db.execute("MOVE ALL c").rowcount == 199999
    finally:
        source.stop()
