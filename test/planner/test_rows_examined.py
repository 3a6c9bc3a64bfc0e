"""Selective queries use the source's indexes, as its own count of the rows that it read shows."""

import datetime

import pytest

from support.icu import require_icu
from support.twins import Twins

pytestmark = [pytest.mark.sources("mysql"), pytest.mark.needs("charsets")]

ROWS = 3000
FEW = 60

# The last five turn into ASCII letters when their case changes.
NAMES = ["kiss", "KISS", "Kiss", "kiss ", "kíss", "björk", "BJÖRK", "", None]
NAMES += ["\u212aiss", "k\u0130ss", "k\u0131ss", "ki\u017fs", "kiß"]

NARROW = {"ascii_general_ci": "ascii", "latin1_swedish_ci": "latin1"}
CASELESS = [*NARROW, "utf8mb3_general_ci", "utf8mb3_unicode_ci", "utf8mb4_general_ci"]
CASELESS += ["utf8mb4_unicode_ci", "utf8mb4_unicode_520_ci"]
NEWEST = {"mariadb": ["utf8mb4_uca1400_ai_ci"], "mysql": ["utf8mb4_0900_ai_ci"]}

READS = """SELECT sum(n)
    FROM federate_query('src', 'SHOW SESSION STATUS LIKE ''Handler_read%''') s (name text, n int)"""


def examined(twins, sql, ordered=False):
    """Checks a query's answer, and returns how many rows the source read for it."""
    twins.check(sql, ordered)
    first, second = twins.foreign.value(READS), twins.foreign.value(READS)
    twins.foreign.execute(sql)
    return twins.foreign.value(READS) - second - (second - first)


def load(twins, name, columns, rows):
    twins.remote.execute(f"CREATE TABLE {name} ({columns})")
    marks = ", ".join(["%s"] * len(rows[0]))
    twins.remote.client.cursor().executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
    twins.remote.execute(f"ANALYZE TABLE {name}")
    twins.adopt({name: rows})


def load_names(twins, table, collation):
    codec = NARROW.get(collation, "utf8")
    names = [n for n in NAMES if n is None or n.encode(codec, "ignore").decode(codec) == n]
    rows = list(enumerate(names + [f"other{n}" for n in range(ROWS)]))
    load(twins, table, f"id int PRIMARY KEY, t varchar(40) COLLATE {collation}, KEY (t)", rows)


def test_change_of_case_uses_an_index_that_ignores_case(twins, source):
    for collation in CASELESS + NEWEST.get(source.name, []):
        load_names(twins, collation, collation)
        for test in (
            "lower(t) = 'kiss'",
            "'KISS' = upper(t)",
            "lower(t) = 'Kiss'",
            "lower(t) IN ('kiss', 'other7', '', NULL)",
            "upper(t) = (SELECT upper('kiss'))",
            "lower(t) = ANY ((SELECT '{kiss,NULL,other7}')::text[])",
            "lower(t) = 'kiss' OR t = 'other7'",
        ):
            query = f"SELECT id FROM {collation} WHERE {test}"
            assert 0 < examined(twins, query) < FEW, query


def test_change_of_case_with_a_parameter(twins):
    load_names(twins, "t", "utf8mb4_general_ci")
    twins.set("plan_cache_mode", "force_generic_plan")
    twins.both("PREPARE q (text) AS SELECT id FROM t WHERE lower(t) = $1")
    for value in ("'kiss'", "'other1'", "NULL", "'kiss '"):
        assert examined(twins, f"EXECUTE q ({value})") < FEW
    for value in ("'björk'", "repeat('k', 40)"):
        assert examined(twins, f"EXECUTE q ({value})") >= ROWS


@pytest.mark.parametrize("remote_collation", ["general_ci", "bin", "turkish_ci", "czech_ci"])
def test_change_of_case_loses_no_row(twins, remote_collation):
    load_names(twins, "t", f"utf8mb4_{remote_collation}")
    for test in ("= 'kiss'", "<> 'kiss'", "IN ('kiss', 'björk')", "NOT IN ('kiss', 'x')"):
        assert twins.check(f"SELECT id FROM t WHERE lower(t) {test}")
        assert twins.check(f"SELECT id FROM t WHERE upper(t) {test.upper()}")
        assert twins.check(f"SELECT id FROM t WHERE (lower(t) {test}) IS NOT TRUE")


def test_change_of_case_under_icu(db, remote):
    require_icu()
    twins = Twins(db, remote)
    load_names(twins, "t", "utf8mb4_general_ci")
    assert ("kiß",) in twins.check(
        """SELECT t FROM t WHERE upper(t COLLATE "und-x-icu") = 'KISS'"""
    )
    assert twins.check("""SELECT t FROM t WHERE lower(t COLLATE "tr-x-icu") = 'kiss'""")
    twins.close()


def test_column_that_no_longer_ignores_case(twins):
    load_names(twins, "t", "utf8mb4_general_ci")
    twins.remote.execute("ALTER TABLE t MODIFY t varchar(40) COLLATE utf8mb4_bin")
    assert ("KISS",) in twins.check("SELECT t FROM t WHERE lower(t) = 'kiss'")


@pytest.mark.parametrize("type", ["datetime", "datetime NOT NULL", "timestamp NULL", "date"])
def test_ends_of_an_index(twins, type):
    start = datetime.datetime(2015, 1, 1)
    orders = [(n, n % 500, start + datetime.timedelta(days=n * 7 % ROWS)) for n in range(ROWS)]
    twins.remote.execute("SET time_zone = '+00:00'")
    twins.set("timezone", "UTC")
    load(twins, "c", "id int PRIMARY KEY, name varchar(20)", [(n, f"c{n}") for n in range(500)])
    load(twins, "o", f"id int PRIMARY KEY, c int, at {type}, KEY (c), KEY (at)", orders)

    counts = {
        query: examined(twins, query, ordered=True)
        for query in (
            "SELECT max(at) FROM o",
            "SELECT min(at), max(at) FROM o",
            "SELECT max(at) FROM o WHERE at < '2020-01-01'",
            "SELECT id FROM o ORDER BY at DESC LIMIT 5",
            "SELECT o.id, name FROM o JOIN c ON c.id = o.c ORDER BY o.id DESC LIMIT 5",
            "SELECT o.id, name FROM o JOIN c ON c.id = o.c ORDER BY at DESC LIMIT 5",
            "SELECT o.id, name FROM c JOIN o ON c.id = o.c ORDER BY at LIMIT 5",
            "SELECT o.id, name FROM o LEFT JOIN c ON c.id = o.c ORDER BY at DESC LIMIT 5",
        )
    }
    assert {query: count for query, count in counts.items() if count >= FEW} == {}


def test_top_n_starts_from_the_sorted_table_only_if_the_joins_drop_little(twins):
    load(twins, "n", "id int PRIMARY KEY, name varchar(9)", [(n, f"n{n}") for n in range(20)])
    load(twins, "c", "id int PRIMARY KEY, n int, KEY (n)", [(n, n % 20) for n in range(1000)])
    load(twins, "vip", "id int PRIMARY KEY", [(1,), (2,)])
    load(twins, "o", "id int PRIMARY KEY, c int, KEY (c)", [(n, n // 3) for n in range(ROWS)])
    for tables in (
        "n JOIN c ON c.n = n.id JOIN o ON o.c = c.id",
        "o JOIN c ON o.c = c.id LEFT JOIN n ON c.n = n.id AND name <> ''",
        "o JOIN vip ON o.c = vip.id",
        "o JOIN c ON o.c = c.id WHERE c.id < 3",
    ):
        query = f"SELECT * FROM {tables} ORDER BY o.id DESC LIMIT 5"
        assert examined(twins, query, ordered=True) < FEW, twins.describe(query)
