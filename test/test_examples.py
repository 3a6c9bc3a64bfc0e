"""Every SQL example in the README and the docs runs, and prints what its page shows."""

from datetime import datetime, timedelta

import pytest

from support import registry, sandbox
from support.examples import (
    ATTACH,
    CUSTOMERS,
    ORDERS,
    check_page,
    check_readme,
    examples,
    pointed_at,
)
from support.source import Table

# The pages that attach a source of their own, by the source that they run on.
SOURCE_PAGES = {
    "mariadb": "mysql.md",
    "postgresql": "postgresql.md",
    "postgresql_odbc": "odbc.md",
    "sqlite": "sqlite.md",
    "clickhouse": "clickhouse.md",
    "duckdb": "duckdb.md",
    "flightsql": "flightsql.md",
    "spark": "hive.md",
    "doris": "doris.md",
}

# The last test here, and those in joins/ and trino/, run these.
ELSEWHERE = {"jdbc.md", "sharding.md", "trino.md"}

PAGES = [
    f"docs/{path.name}"
    for path in sorted(sandbox.CHECKOUT.glob("docs/*.md"))
    if path.name not in {*ELSEWHERE, *SOURCE_PAGES.values()} and examples(path)
]

PAYMENTS = Table(
    "payments",
    {"id": "integer", "paid_at": "timestamp", "method": "varchar(10)", "amount": "numeric(10,2)"},
    [
        (n, datetime(2026, 1, 1) + timedelta(minutes=12 * n), ("card", "cash")[n % 2], n % 50)
        for n in range(10_000)
    ],
    key=("id",),
)


@pytest.fixture
def shop(source):
    remote = source.create_database("shop")
    remote.create_table(ORDERS)
    if source.family == "mysql":
        remote.execute("ALTER TABLE orders MODIFY id integer AUTO_INCREMENT")
    yield remote
    remote.drop()


@pytest.mark.sources("mariadb")
def test_readme(postgres, shop):
    check_readme(postgres, shop)


@pytest.mark.sources("mariadb")
@pytest.mark.parametrize("page", PAGES)
def test_page(postgres, db, shop, page):
    """A page goes on from the README's example, unless it creates the server itself."""
    script = "".join(examples(page))
    db.execute(f"{CUSTOMERS}; ANALYZE customers")
    db.execute("DROP ROLE IF EXISTS analyst; CREATE ROLE analyst")
    if "shop.payments" in script:
        shop.create_table(PAYMENTS)
        shop.execute("CREATE INDEX method ON payments (method)")
        shop.execute("ANALYZE TABLE payments")
    if "federate_encrypt_password" in script:
        key = sandbox.folder("key") / "key"
        key.write_text("0123456789abcdef" * 4)
        setting = f"federate_fdw.key_file = '{sandbox.hand_over(key)}'"
        db.execute(f"ALTER DATABASE {db.parameters['dbname']} SET {setting}")
        db.execute(f"SET {setting}")
    if "CREATE SERVER shop" not in script:
        db.execute(pointed_at(shop, ATTACH))

    check_page(postgres, db, shop, page)

    if "federate_encrypt_password" in script:
        db.execute("ALTER SERVER shop OPTIONS (DROP sslrootcert)")
        assert db.value("SELECT ok FROM federate_check('shop') WHERE step = 'login'")


@pytest.mark.sources(*SOURCE_PAGES)
def test_page_of_a_source(postgres, db, shop):
    """A variant, such as another release, runs the page of the source that it stands for."""
    source = shop.source
    page = SOURCE_PAGES.get(source.name) or SOURCE_PAGES.get(source.variant_of)
    check_page(postgres, db, shop, f"docs/{page or SOURCE_PAGES[source.family]}")


def test_page_of_jdbc(postgres, db):
    remote = registry.running("h2").create_database()
    remote.create_table(ORDERS)
    check_page(postgres, db, remote, "docs/jdbc.md")
    remote.drop()
