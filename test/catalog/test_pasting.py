"""What people bring from their applications and from other wrappers works, or gets a hint."""

import json
from urllib.parse import quote

import pytest

from support.catalog import foreign_tables
from support.source import Table

TABLES = [Table(name, {"id": "integer"}, [(1,)], key=("id",)) for name in ("a", "b", "c")]
NATIVE = pytest.mark.sources("mariadb", "postgresql")
WRAPPER = "FOREIGN DATA WRAPPER federate_fdw"


@pytest.fixture
def attach(db, remote):
    """attach(url, **options) fills in {login}, {address} and the like, and counts the tables."""
    for table in TABLES:
        remote.create_table(table)
    source = remote.source

    def run(url="{scheme}://{user}:{password}@{address}", *login, **options):
        url = url.format(
            scheme=source.scheme,
            user=source.user,
            password=quote(source.password or ""),
            host=f"{source.host}:{source.port}",
            database=remote.name,
            address=f"{source.host}:{source.port}/{remote.name}",
        )
        user, password = (*login, None, None)[:2]
        return db.value(
            "SELECT federate_attach('shop', %s, %s, %s, %s)",
            url,
            user,
            password,
            json.dumps(options),
        )

    return run


@NATIVE
@pytest.mark.parametrize(
    "url",
    [
        "{scheme}://{user}:{password}@{address}",
        " {scheme}+driver://{user}:{password}@{address}?charset=utf8mb4&parseTime=true&ssl=false",
        "{scheme}://{user}:{password}@tcp({host})/{database}?tls=preferred&application_name=a@b",
        "{scheme}://{user}@{address}?password={password}",
        "jdbc:{scheme}://{address}?user={user}&connectTimeout=9000&password={password}",
        "jdbc:{scheme}://{address}?Password={password}&user={user}&unheardOf=1",
    ],
)
def test_login_moves_from_the_url_to_the_mapping(db, source, attach, url):
    assert attach(url) == 3
    assert db.value("SELECT id FROM shop.a") == 1
    assert db.value("SELECT umoptions FROM pg_user_mappings") == [
        f"user={source.user}",
        f"password={source.password}",
    ]
    stored = "SELECT (s, a)::text FROM pg_foreign_server s, federate_attachments a"
    assert not any(source.password in text for text in db.column(stored) + db.notices)


@pytest.mark.sources("mariadb")
@pytest.mark.parametrize("password", ["p@ss/w:rd?#", "a=b&c;d", "100%", "é %41"])
@pytest.mark.parametrize("is_escaped", [True, False])
def test_awkward_passwords(db, remote, attach, password, is_escaped):
    user = f"u_{remote.name}"
    remote.execute(f"CREATE USER {user} IDENTIFIED BY '{password}'")
    remote.execute(f"GRANT SELECT ON {remote.name}.* TO {user}")
    spelled = quote(password, safe="") if is_escaped else password.replace("%41", "%2541")
    assert attach(f"mysql2://{user}:{spelled}@{{address}}") == 3
    remote.execute(f"DROP USER {user}")


@NATIVE
def test_arguments_win_over_the_url(source, attach):
    assert attach("{scheme}://nobody:wrong@{address}", source.user, source.password) == 3


@pytest.mark.parametrize(
    ("parameters", "sslmode"),
    [
        ("ssl=true", "verify-full"),
        ('ssl={"rejectUnauthorized":false}', "require"),
        ("tls=skip-verify", "require"),
        ("sslaccept=strict", "verify-full"),
        ("ssl_mode=DISABLED", "disable"),
        ("ssl=false&sslmode=verify-ca", "verify-ca"),
    ],
)
def test_clients_ways_to_ask_for_tls(db, parameters, sslmode):
    db.execute(f"CREATE SERVER s {WRAPPER} OPTIONS (url 'mysql://localhost/d?{parameters}')")
    assert db.value("SELECT sslmode FROM federate_servers") == sslmode


@pytest.mark.parametrize("parameters", ["ssl=maybe", "gssencmode=require", "chraset=utf8"])
def test_parameter_that_might_matter_is_not_skipped(db, parameters):
    error = db.error(f"CREATE SERVER s {WRAPPER} OPTIONS (url 'postgres://h/d?{parameters}')")
    assert parameters.partition("=")[0] in error.message_primary


@pytest.mark.sources("postgresql")
def test_libpq_is_given_its_own_parameters(db, source, attach):
    url = "{scheme}://{user}:{password}@{address}?connect_retries=0&"
    for parameter, cause in (
        ("target_session_attrs=standby", "not in hot standby"),
        ("sslmode=disable&channel_binding=require", "channel binding"),
    ):
        with pytest.raises(Exception, match=cause):
            attach(url + parameter)
    assert attach(url + "target_session_attrs=read-write&channel_binding=prefer") == 3


@NATIVE
def test_tables_are_chosen_and_refresh_remembers(db, remote, attach):
    included = ["A", "b", f"{remote.schema}.c", "later"]
    assert attach(include_tables=included, exclude_tables="b", local_schema="crm") == 1
    assert [note for note in db.notices if "no attached" in note] == [
        'no attached schema has a table "A"',
        'no attached schema has a table "later"',
    ]
    for name in ("later", "never"):
        remote.create_table(Table(name, {"id": "integer"}))
    db.execute("SELECT federate_refresh('shop')")
    assert foreign_tables(db, "crm") == ["c", "later"]
    assert db.value("SELECT federate_use('shop')").startswith("crm")
    db.execute("SELECT public.federate_detach('shop')")
    assert db.value("SELECT to_regnamespace('crm')") is None


@NATIVE
def test_schema_that_exists_is_filled_and_kept(db, attach):
    db.execute("CREATE TABLE mine ()")
    assert attach(local_schema="public") == 3
    db.execute("CREATE VIEW seen AS TABLE a")
    error = db.error("SELECT federate_detach('shop')")
    assert "seen" in error.message_detail and "DROP SERVER shop CASCADE" in error.message_hint
    db.execute("DROP VIEW seen; SELECT federate_detach('shop'); TABLE mine")
    assert foreign_tables(db) == []


@pytest.mark.needs("changes")
def test_read_only_server(db, remote):
    remote.create_table(TABLES[0])
    remote.create_server(db, read_only="true")
    remote.import_schema(db)
    db.execute("ALTER FOREIGN TABLE a OPTIONS (updatable 'true', truncatable 'true')")
    for sql in (
        "INSERT INTO a VALUES (2)",
        "COPY a FROM PROGRAM 'echo 2'",
        "UPDATE a SET id = 2",
        "DELETE FROM a",
        "TRUNCATE a",
        "SELECT federate_overwrite('a', 'SELECT 2')",
        "SELECT federate_upsert('a', 'SELECT 2')",
        "SELECT federate_create_table('src', 'made', 'SELECT 2 AS id')",
        "SELECT federate_execute('src', 'DELETE FROM a')",
    ):
        assert db.error(sql).sqlstate in ("25006", "55000"), sql

    # A source without transactions never returns rows from a write.
    has_transactions = "transactions" in remote.source.capabilities
    error = db.error("SELECT federate_query_json('src', 'DELETE FROM a RETURNING id')")
    assert error.sqlstate in (("25006", "55000") if has_transactions else ("0A000",))
    assert db.rows("TABLE a") == [(1,)]
    assert db.value("SELECT federate_query_json('src', 'SELECT id FROM a')") == {"id": 1}


@pytest.mark.sources("mariadb", "postgresql", "mariadb_odbc", "postgresql_odbc")
@pytest.mark.parametrize("begin", ["", "BEGIN; SAVEPOINT s"])
def test_source_stops_a_function_that_writes(db, remote, begin):
    remote.create_table(TABLES[0])
    remote.execute(
        "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'DELETE FROM a; SELECT 1'"
        if remote.source.family == "postgresql"
        else "CREATE FUNCTION f() RETURNS int DETERMINISTIC BEGIN DELETE FROM a; RETURN 1; END"
    )
    remote.execute("CREATE VIEW v AS SELECT f() AS n")
    remote.create_server(db, read_only="true")
    remote.import_schema(db)
    for sql in ("SELECT federate_query_json('src', 'SELECT f()')", "TABLE v"):
        for _ in range(5):
            db.execute("TABLE a")
        # MariaDB calls a view invalid whose function it may not run.
        assert db.error(f"{begin}; {sql}").sqlstate in ("25006", "42P01")
        db.execute("ROLLBACK")
    assert remote.execute("SELECT id FROM a") == [(1,)]


PEER_OPTIONS = {
    "CREATE SERVER t {wrapper} OPTIONS (url 'mysql://h/d', {option} '1')": """
        init_command secure_auth use_remote_estimate reconnect character_set mysql_default_file
        sql_mode ssl_key ssl_cert ssl_ca ssl_capath ssl_cipher hostaddr service passfile options
        application_name keepalives keepalives_idle tcp_user_timeout sslcrl requirepeer gssencmode
        fdw_startup_cost fdw_tuple_cost extensions parallel_commit parallel_abort
        analyze_sampling""",
    "CREATE FOREIGN TABLE t () SERVER s OPTIONS ({option} '1')": "dbname max_blob_size",
    "IMPORT FOREIGN SCHEMA d FROM SERVER s INTO public OPTIONS ({option} '1')": """
        import_default import_generated import_collate import_enum_as_text""",
}


def test_each_option_of_the_other_wrappers_has_a_hint_of_its_own(db):
    db.execute(f"CREATE SERVER s {WRAPPER} OPTIONS (url 'mysql://h/d')")
    for statement, names in PEER_OPTIONS.items():
        for name in names.split():
            hint = db.error(statement.format(wrapper=WRAPPER, option=name)).message_hint
            assert hint.startswith(("Use ", "Leave it out", "Give ", "Declare ")), name
