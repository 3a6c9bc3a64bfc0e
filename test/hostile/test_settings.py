"""A quick pass over the hostile variant of each source. make test-all runs all tests on them."""

import datetime
from decimal import Decimal

import pytest

from support import registry
from support.source import Table

pytestmark = pytest.mark.sources("mysql", "postgresql")

COLUMNS = {
    "id": "integer",
    "s": "varchar(20)",
    "b": "bytea",
    "f": "double precision",
    "d": "numeric(12,3)",
    "at": "timestamp",
}
SKIPPED_HOUR = datetime.datetime(2024, 3, 10, 2, 30)
ROWS = [
    (1, "é😀", b"\x00\\\xff", 0.1 + 0.2, Decimal("1.005"), SKIPPED_HOUR),
    (2, "", b"", -1e-300, Decimal("-2.5"), datetime.datetime(2001, 2, 3, 4, 5, 6, 7)),
    (3, "a\\'\"b", b"'", 1e15, Decimal(0), datetime.datetime(2024, 11, 3, 1, 30)),
    (4, None, None, None, None, None),
]


@pytest.fixture
def source(source_kind):
    name = f"{source_kind.variant_of or source_kind.name}_hostile"
    return registry.running(name if name in registry.HOSTILE else source_kind.name)


@pytest.fixture
def attached(db, remote):
    remote.create_table(Table("t", COLUMNS, ROWS, key=("id",)))
    remote.create_table(Table("copy", COLUMNS, key=("id",)))
    remote.create_server(db)
    remote.import_schema(db)
    return db


def test_reads_and_filters_are_exact(attached):
    assert attached.rows("SELECT * FROM t ORDER BY id") == ROWS
    for row in ROWS[:3]:
        for column, value in zip(COLUMNS, row, strict=True):
            assert attached.column(f"SELECT id FROM t WHERE {column} = %s", value) == [row[0]]
    assert attached.column("SELECT id FROM t WHERE s IS NULL") == [4]
    assert attached.column("SELECT id FROM t WHERE length(s) = 2") == [1]
    assert attached.column("SELECT id FROM t WHERE NOT id BETWEEN 2 AND 4") == [1]
    assert attached.value("SELECT avg(d) FROM t") == Decimal("-0.49833333333333333333")


def test_writes_are_exact(attached, remote):
    attached.execute("INSERT INTO copy SELECT * FROM t")
    assert remote.execute("SELECT * FROM copy ORDER BY id") == ROWS

    attached.execute("UPDATE copy SET s = s || 'ü😀'")
    attached.execute("UPDATE copy SET s = reverse(s) WHERE id = 1")
    attached.execute("BEGIN; DELETE FROM copy; ROLLBACK")
    stored = remote.execute("SELECT s FROM copy ORDER BY id")
    assert stored == [("😀ü😀é",), ("ü😀",), ("a\\'\"bü😀",), (None,)]


def test_names_and_passthrough_keep_their_characters(db, remote):
    remote.create_table(Table("größe", {"é": "varchar(5)"}, [("😀",)]))
    remote.create_server(db)
    remote.import_schema(db)
    assert db.value('SELECT "é" FROM "größe"') == "😀"

    quote = remote.source.quote
    db.execute(
        "SELECT federate_execute('src', %s, 'ö😀')", f"INSERT INTO {quote('größe')} VALUES ($1)"
    )
    assert sorted(remote.execute(f"SELECT * FROM {quote('größe')}")) == [("ö😀",), ("😀",)]


def test_uncommitted_rows_are_not_read(attached, remote):
    remote.execute("BEGIN")
    remote.execute("DELETE FROM t")
    # From the third on, reads may do without a transaction.
    assert [attached.value("SELECT count(*) FROM t") for _ in range(5)] == [len(ROWS)] * 5
    remote.execute("ROLLBACK")


@pytest.mark.sources("mysql")
def test_value_that_the_source_drops_is_an_error_though_it_keeps_no_warnings(db, remote):
    source = remote.source
    if source.driver == "odbc":
        pytest.skip("MariaDB's ODBC driver does not pass warnings on")
    remote.execute("CREATE VIEW v AS SELECT repeat('x', 100000000) AS s")
    remote.create_server(db)
    [(before,)] = source.admin("SELECT @@global.max_error_count")
    source.admin("SET GLOBAL max_error_count = 0")
    try:
        remote.import_schema(db)
        error = db.error("SELECT s FROM v")
    finally:
        source.admin("SET GLOBAL max_error_count = %s", before)
    assert "max_allowed_packet" in error.message_primary or "max_error_count" in error.message_hint
