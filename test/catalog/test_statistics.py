"""The planner uses the source's histograms and ranges, without an ANALYZE here."""

from datetime import datetime, timedelta

import pytest

from support.source import Table

pytestmark = pytest.mark.sources("mysql", "postgresql", "sqlite")

ROWS = 2000
START = datetime(2024, 1, 1)
COLUMNS = {
    "id": "integer",
    "at": "timestamp",
    "status": "varchar(10)",
    "amount": "numeric(12,2)",
    "note": "varchar(10)",
}


def order(n):
    """One an hour. A tenth are open, and most amounts are small."""
    status = "öpen" if n % 10 == 0 else "paid"
    return (n, START + timedelta(hours=n), status, n * n, None if n % 4 else f"n{n}")


def analyze(remote, name):
    """Has the source count the rows. Only PostgreSQL makes histograms unasked."""
    remote.execute(f"ANALYZE {'TABLE' if remote.source.family == 'mysql' else ''} {name}")


def create_orders(remote, name="orders"):
    rows = [order(n) for n in range(ROWS)]
    remote.create_table(Table(name, COLUMNS, rows, key=("id",), indexes=("at", "note")))
    analyze(remote, name)


def make_histograms(remote, kind="JSON_HB"):
    if remote.source.family != "mysql":
        return
    version = remote.execute("SELECT version()")[0][0]
    if "MariaDB" in version:
        reach = "SELECT 1 FROM mysql.db WHERE user = %s AND 'mysql' LIKE db"
        if not remote.source.admin(reach, remote.source.user):
            pytest.skip("the account may not read histograms")
        remote.execute(f"SET histogram_type = {kind}")
        remote.execute("ANALYZE TABLE orders PERSISTENT FOR ALL")
    elif version.startswith(("8.", "9.")):
        remote.execute("ANALYZE TABLE orders UPDATE HISTOGRAM ON `at`, status, amount, note")
    else:
        pytest.skip("the source has no histograms")


def attach(db, remote, **options):
    remote.create_server(db)
    remote.import_schema(db, **options)


def estimate(db, sql):
    return db.explain(sql, analyze=False).nodes[0]["Plan Rows"]


def share(db, condition, table="orders"):
    whole = f"SELECT * FROM {table}"
    return estimate(db, f"{whole} WHERE {condition}") / estimate(db, whole)


def about(expected):
    return pytest.approx(expected, rel=0.2)


def described(db):
    query = "SELECT DISTINCT tablename FROM pg_stats WHERE schemaname = 'public' ORDER BY 1"
    return db.column(query)


def add_orders(remote):
    remote.source.insert(
        remote.client, Table("orders", COLUMNS, [order(n) for n in range(ROWS, 2 * ROWS)])
    )
    analyze(remote, "orders")


def test_ranges_of_indexed_columns(db, remote):
    create_orders(remote)
    remote.create_table(Table("small", COLUMNS, [order(n) for n in range(20)], key=("id",)))
    analyze(remote, "small")
    attach(db, remote)

    assert described(db) == ["orders"]
    assert share(db, "id < 200") == about(0.1)
    assert share(db, "at BETWEEN '2024-01-10' AND '2024-01-20'") == about(240 / ROWS)
    assert share(db, "'2024-03-01' < at") == about(560 / ROWS)
    assert db.value("SELECT errors FROM federate_stats") == 0


@pytest.mark.sources("mysql", "postgresql")
def test_histograms_and_common_values(db, remote):
    create_orders(remote)
    make_histograms(remote)
    attach(db, remote)

    assert share(db, "status = 'öpen'") == about(0.1)
    assert share(db, "status = 'new'") == about(0.005)
    assert share(db, "amount < 40000") == about(0.1)
    assert share(db, "note IS NULL") == about(0.75)
    assert share(db, "at < '2024-01-11'") == about(240 / ROWS)


@pytest.mark.sources("mariadb")
def test_binary_histograms(db, remote):
    create_orders(remote)
    make_histograms(remote, "DOUBLE_PREC_HB")
    attach(db, remote)

    assert share(db, "amount < 40000") == about(0.1)
    assert share(db, "at < '2024-01-11'") == about(240 / ROWS)
    assert share(db, "status = 'paid'") == about(0.5)


@pytest.mark.sources("mariadb")
def test_an_account_without_the_histograms_gets_ranges(db, remote):
    create_orders(remote)
    make_histograms(remote)
    user = f"reader_{remote.name}"
    remote.source.admin(f"GRANT SELECT ON {remote.name}.* TO {user} IDENTIFIED BY 'secret'")
    remote.create_server(db)
    db.execute(
        "ALTER USER MAPPING FOR CURRENT_USER SERVER src"
        f" OPTIONS (SET user '{user}', SET password 'secret')"
    )
    remote.import_schema(db)
    remote.source.admin(f"DROP USER {user}")

    query = "SELECT attname FROM pg_stats WHERE tablename = 'orders' ORDER BY 1"
    assert db.column(query) == ["at", "id"]
    assert db.value("SELECT errors FROM federate_stats") == 0


@pytest.mark.sources("mariadb")
def test_an_index_that_would_be_scanned_is_not_asked(db, remote):
    create_orders(remote)
    remote.execute("ALTER TABLE orders ALTER INDEX orders_at IGNORED, ADD INDEX (amount DESC)")
    create_orders(remote, "versioned")
    remote.execute("ALTER TABLE versioned ADD SYSTEM VERSIONING")
    attach(db, remote)
    query = "SELECT tablename, attname FROM pg_stats WHERE schemaname = 'public'"
    assert db.rows(query) == [("orders", "id")]


@pytest.mark.parametrize(
    "condition",
    [
        "at > '2025-01-01'",
        "at BETWEEN '2025-01-01' AND '2025-01-02'",
        "at >= now() - interval '1 day' AND at < now()",
        "id BETWEEN 5000 AND 6000",
        "note BETWEEN 'n1' AND 'n2'",
    ],
)
def test_rows_are_expected_where_none_are_known(db, remote, condition):
    create_orders(remote)
    attach(db, remote)
    assert share(db, condition) > 0.004


def test_refresh_renews_statistics_and_reports_no_change(db, remote):
    create_orders(remote)
    attach(db, remote)
    versions = "SELECT xmin::text FROM pg_statistic WHERE starelid = 'orders'::regclass"
    before = db.column(versions)
    assert db.rows("SELECT * FROM federate_refresh('src')") == []
    assert db.column(versions) == before

    add_orders(remote)
    assert db.rows("SELECT * FROM federate_refresh('src', dry_run => true)") == []
    assert db.column(versions) == before
    assert db.rows("SELECT * FROM federate_refresh('src')") == []
    assert share(db, f"id > {ROWS}") == about(0.5)

    create_orders(remote, "later")
    db.execute("SELECT federate_refresh('src')")
    assert described(db) == ["later", "orders"]


def test_refresh_keeps_what_analyze_found(db, remote):
    create_orders(remote)
    attach(db, remote)
    db.execute("ANALYZE orders")
    query = "SELECT s::text FROM pg_stats s WHERE tablename = 'orders' ORDER BY attname"
    analyzed = db.column(query)
    add_orders(remote)
    db.execute("SELECT federate_refresh('src')")
    assert db.column(query) == analyzed


@pytest.mark.sources("mysql", "postgresql")
def test_a_count_that_the_user_sets_comes_first(db, remote):
    create_orders(remote)
    make_histograms(remote)
    attach(db, remote)
    verb = "SET" if remote.source.family == "postgresql" else "ADD"
    db.execute(f"ALTER FOREIGN TABLE orders ALTER status OPTIONS ({verb} n_distinct '50')")
    assert share(db, "status = 'paid'") == about(0.02)


def test_values_are_only_for_the_owners_login(db, remote):
    create_orders(remote)
    attach(db, remote)
    role = f"stranger_{db.pid}"
    db.execute(f"BEGIN; CREATE ROLE {role}; GRANT SELECT ON orders TO {role}")
    db.execute(f"CREATE USER MAPPING FOR {role} SERVER src")
    first_tenth = f"id < {ROWS // 10}"
    assert share(db, first_tenth) == about(0.1)

    db.execute(f"SET ROLE {role}")
    assert share(db, first_tenth) == about(1 / 3)
    values = "SELECT concat(most_common_vals, histogram_bounds) FROM pg_stats WHERE tablename = %s"
    assert set(db.column(values, "orders")) == {""}
    options = "SELECT attfdwoptions::text FROM pg_attribute WHERE attrelid = 'orders'::regclass"
    assert "2024" not in str(db.column(options))

    # The owner would see what another's login has read.
    db.execute(f"RESET ROLE; ALTER FOREIGN TABLE orders OWNER TO {role}")
    db.execute("DELETE FROM pg_statistic WHERE starelid = 'orders'::regclass")
    db.execute("SELECT federate_refresh('src')")
    assert described(db) == []
    db.execute("ROLLBACK")


@pytest.mark.sources("mysql", "postgresql")
def test_a_value_that_does_not_convert_costs_only_its_column(db, remote):
    create_orders(remote)
    make_histograms(remote)
    attach(db, remote, type_mapping='{"orders.status": "integer"}')
    columns = db.column("SELECT attname FROM pg_stats WHERE tablename = 'orders'")
    assert "status" not in columns
    assert "amount" in columns


@pytest.mark.sources("mysql")
@pytest.mark.needs("table_locks")
def test_a_locked_table_costs_only_its_ranges(db, remote):
    create_orders(remote)
    create_orders(remote, "locked")
    attach(db, remote, only=["orders"])
    remote.execute("LOCK TABLES locked WRITE")

    db.execute("BEGIN; DELETE FROM orders WHERE id = 7; DROP FOREIGN TABLE orders")
    remote.import_schema(db)
    assert db.value("SHOW lock_timeout") == "0"
    db.execute("COMMIT")
    remote.execute("UNLOCK TABLES")
    assert described(db) == ["orders"]
    assert remote.execute("SELECT count(*) FROM orders") == [(ROWS - 1,)]


@pytest.mark.sources("postgresql")
def test_a_failure_leaves_the_remote_transaction_whole(db, remote):
    create_orders(remote)
    attach(db, remote)
    remote.source.server.connect(remote.name).execute(
        """REVOKE SELECT ON pg_stats FROM PUBLIC;
           GRANT SELECT (schemaname, tablename, attname, n_distinct) ON pg_stats TO PUBLIC"""
    ).connection.close()

    db.execute("BEGIN; DELETE FROM orders WHERE id = 7; DROP FOREIGN TABLE orders")
    remote.import_schema(db)
    db.execute("DELETE FROM orders WHERE id = 8; COMMIT")
    assert described(db) == []
    assert remote.execute("SELECT count(*) FROM orders") == [(ROWS - 2,)]


@pytest.mark.sources("mysql")
def test_the_span_of_a_time_decides_its_groups(db, remote):
    """Minutes make many groups of a year's rows, and few of an hour's."""
    rows = [(n, START + timedelta(seconds=n)) for n in range(ROWS)]
    remote.create_table(Table("t", {"id": "integer", "at": "timestamp"}, rows, indexes=("at",)))
    analyze(remote, "t")
    attach(db, remote)
    query = "SELECT to_char(at, 'Dy HH24:MI'), count(*) FROM t GROUP BY 1"
    assert db.explain(query).remote_rows < 100
    db.execute("DELETE FROM pg_statistic WHERE starelid = 't'::regclass")
    assert db.explain(query).remote_rows == ROWS
