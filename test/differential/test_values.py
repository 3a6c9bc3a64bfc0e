"""Every value arrives whole."""

from decimal import Decimal

import pytest

from differential import tables
from differential.tables import numbered
from support.twins import Twins


def test_whole_tables(suite):
    suite.same(f"SELECT * FROM {name}" for name in ("n", "s", "nothing", "w", "edges", "big"))


def test_single_columns(suite):
    suite.same(f"SELECT {column} FROM w" for column in tables.AWKWARD)


def test_rows_without_columns_and_columns_in_any_order(suite):
    suite.same(["SELECT FROM w", "SELECT w FROM w", "SELECT tz, t, id, t FROM w"])


def test_only_needed_columns_are_fetched(data):
    (sql,) = data.explain("SELECT price FROM big").remote_sql
    assert "price" in sql.lower() and "email" not in sql.lower()


@pytest.mark.parametrize(
    "setting",
    [
        "timezone = 'America/New_York'",
        "datestyle = 'SQL, DMY'",
        "extra_float_digits = -3",
        "bytea_output = escape",
        "intervalstyle = iso_8601",
        "standard_conforming_strings = off",
    ],
)
def test_local_settings_change_no_meaning(suite, setting):
    suite.twins.both(f"SET {setting}")
    conditions = [
        "dt = '2024-03-10'",
        "ts = '2024-03-10 02:30'",
        "tz = '2024-11-03 01:30-05'",
        "tz::date = '2024-01-30'",
        "tz > ts",
        "f = 0.30000000000000004",
        "r = 0.7::real",
        "y = decode('ff00015c27', 'hex')",
        "t = 'end' || chr(92)",
        "ts + interval '1 mon 1 day' > '2024-03-01'",
        "dt::text LIKE '10/03%'",
        "f::text = '0.3'",
    ]
    suite.same(["SELECT * FROM w", *(f"SELECT id FROM w WHERE {test}" for test in conditions)])


def test_lengths_around_buffer_sizes(twins):
    sizes = [2**power + step for power in (8, 10, 12, 13, 15, 16) for step in (-1, 0, 1)]
    texts = [("x" * (size - 4) + "🥝") for size in sizes] + ["é" * 70000, "x" * 3_000_000, "end"]
    twins.add(
        numbered("texts", "v", "clob" if twins.remote.source.is_named("derby") else "text", texts),
        numbered("blobs", "v", "bytea", [b"\0" + text.encode() for text in texts]),
    )
    twins.check("SELECT * FROM texts")
    twins.check("SELECT * FROM blobs")


def test_long_values_that_differ_only_at_the_end(twins):
    endings = ["b", "a", "c", "a", "A", "a "]
    twins.add(numbered("long", "v", "text", ["x" * 20000 + ending for ending in endings]))
    assert twins.check("SELECT count(DISTINCT v) FROM long") == [("5",)]
    twins.check("SELECT count(*), min(id) FROM long GROUP BY v")
    twins.check("SELECT id FROM long ORDER BY v, id LIMIT 3", ordered=True)
    twins.check("SELECT right(max(v), 2), right(min(v), 2) FROM long")
    twins.check("SELECT a.id, b.id FROM long a JOIN long b USING (v)")
    twins.check("SELECT id, rank() OVER (ORDER BY v), count(*) OVER (PARTITION BY v) FROM long")


@pytest.mark.sources("mysql", "postgresql")
def test_wide_decimals(twins):
    extreme = Decimal("-" + "9" * 36 + ".99")
    fine = Decimal("9" * 35 + "." + "123456789" * 3 + "012")
    twins.add(
        numbered("wide", "v", "numeric(38,2)", [extreme, extreme, Decimal("0.01")]),
        numbered("fine", "v", "numeric(65,30)", [fine, fine, Decimal("1e-30")]),
    )
    for table in ("wide", "fine"):
        twins.check(f"SELECT * FROM {table}")
        twins.check(f"SELECT sum(v), avg(v), sum(v * v), max(v + v) FROM {table}")
        twins.check(f"SELECT id FROM {table} WHERE v * v > 0")
    assert len(twins.check(f"SELECT id FROM fine WHERE v = {fine}")) == 2


@pytest.mark.parametrize("encoding", ["LATIN1", "WIN1252"])
def test_local_database_in_another_encoding(new_db, remote, encoding):
    twins = Twins(new_db(encoding=encoding), remote)
    texts = ["kiwi", "kíwi", "KÍWI", "ÿ", "å"] + (["€", "Š"] if encoding == "WIN1252" else [])
    twins.add(numbered("s", "t", "varchar(9)", texts))
    assert twins.check("SELECT id FROM s WHERE t = 'kíwi'") == [("2",)]
    twins.check("SELECT t FROM s ORDER BY t LIMIT 6", ordered=True)
    twins.check("SELECT id FROM s WHERE t > 'å' OR t LIKE 'K_WI'")
    twins.check("SELECT max(t), sum(octet_length(t)), sum(length(t)) FROM s")
    twins.close()


def test_character_that_the_local_encoding_lacks(new_db, remote):
    db = new_db(encoding="LATIN1")
    remote.create_table(numbered("fruit", "label", "varchar(9)", ["🥝"]))
    remote.create_server(db)
    remote.import_schema(db, only=["fruit"])
    error = db.error("SELECT label FROM fruit")
    assert "label" in f"{error.message_primary} {error.context}"
