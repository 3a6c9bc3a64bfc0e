"""Tests of bare text columns, which are only there for an index, must lose no row."""

import pytest

from support.icu import require_icu
from support.source import Table
from support.twins import Twins, answer

TAILS = ["", "😀", "\t", "\x01", "h", "ÿ", "я", "中", "\uffffz", " ", "\U0010ffff"]

UCA = ["unicode_ci", "unicode_520_ci", "czech_ci"]
COLLATIONS = {
    "mariadb": [*UCA, "uca1400_ai_ci", "nopad_bin"],
    "mysql": [*UCA, "0900_ai_ci", "0900_bin", "0900_as_cs"],
}
SHARED_COLLATIONS = ["general_ci", "bin"]


@pytest.mark.sources("mysql")
def test_prefix_search_finds_every_ending(db, remote):
    twins = Twins(db, remote)
    values = [f"abc{tail}" for tail in TAILS] + [f"other{n}" for n in range(300)]
    own = COLLATIONS.get(remote.source.name.removesuffix("_odbc"), [])

    for collation in SHARED_COLLATIONS + own:
        name = f"t_{collation}"
        remote.execute(f"CREATE TABLE {name} (t varchar(20) COLLATE utf8mb4_{collation}, KEY (t))")
        remote.client.cursor().executemany(f"INSERT INTO {name} VALUES (%s)", values)
        twins.adopt({name: [(value,) for value in values]})

        assert len(twins.check(f"SELECT t FROM {name} WHERE t LIKE 'abc%'")) == len(TAILS)
        for value in values[: len(TAILS)]:
            assert len(twins.check(f"SELECT t FROM {name} WHERE t = '{value}'")) == 1
    twins.close()


@pytest.mark.sources("libpq")
@pytest.mark.parametrize("encoding", ["WIN1251", "SQL_ASCII"])
def test_text_that_a_source_in_another_encoding_computes(db, source, encoding):
    name = source.server.create_database(
        encoding.lower(), "C", encoding=encoding, owner=source.user
    )
    rows = [(text, text, f'["{text}"]') for text in ("ё", "я", "z")] + [(None, None, None)]
    with source.server.connect(name, user="postgres", options=f"-c role={source.user}") as far:
        far.execute("CREATE TABLE t (t text, c char(3), j jsonb)")
        far.connection.cursor().executemany("INSERT INTO t VALUES (%s, %s, %s)", rows)

    twins = Twins(db, source.create_database(), url=source.server_options(name)["url"])
    twins.adopt({"t": rows})
    for test in ("t LIKE '_'", "j ->> 0 = '😀'", "j ->> 0 > 'я' COLLATE \"C\""):
        twins.check(f"SELECT t FROM t WHERE {test}")
    twins.check("SELECT sum(octet_length(j ->> 0)) FROM t")
    twins.check("SELECT c, count(*) FROM t GROUP BY c")

    # The source may refuse a literal that it cannot hold, but no row is lost in silence.
    query = "SELECT count(*) FROM t WHERE coalesce(t, '😀') = '😀'"
    found = answer(twins.foreign, query)
    assert found == [("1",)] or found.sqlstate == "22P05"
    twins.close()


@pytest.mark.sources("libpq")
def test_postgresql_source_in_another_encoding(db, source):
    name = source.server.create_database("cyrillic", "C", encoding="WIN1251", owner=source.user)
    rows = [("ё",), ("я",), ("Ђ",), ("z",), (None,)]
    with source.server.connect(name, user="postgres", options=f"-c role={source.user}") as far:
        far.execute("CREATE TABLE t (t text)")
        far.connection.cursor().executemany("INSERT INTO t VALUES (%s)", rows)

    remote = source.create_database()
    twins = Twins(db, remote, url=source.server_options(name)["url"])
    twins.adopt({"t": rows})
    for test in (
        "= '😀'",
        "<> '😀'",
        "IN ('я', '😀')",
        "NOT IN ('я', '😀')",
        "LIKE '%😀'",
        "> 'я'",
    ):
        twins.check(f"SELECT t FROM t WHERE t {test}")
    twins.check("SELECT t, octet_length(t) FROM t ORDER BY t LIMIT 3", ordered=True)
    twins.check("SELECT max(t), sum(octet_length(t)) FROM t")
    assert twins.explain("SELECT t FROM t WHERE t = 'я'").remote_rows == 1

    twins.close()
    remote.drop()
    source.server.drop_database(name)


@pytest.mark.sources("libpq")
def test_postgresql_column_that_ignores_case(db, remote):
    require_icu()
    rows = [("kiwi",), ("KIWI",), ("Lime",)]
    remote.execute(
        "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    )
    remote.execute("CREATE TABLE t (t text COLLATE blind)")
    remote.client.cursor().executemany("INSERT INTO t VALUES (%s)", rows)
    twins = Twins(db, remote)
    twins.adopt({"t": rows})

    for test in ("= 'kiwi'", "<> 'kiwi'", "IN ('kiwi', 'lime')", "LIKE 'k%'", "< 'a'"):
        twins.check(f"SELECT t FROM t WHERE t {test}")
    twins.check("SELECT t, count(*) FROM t GROUP BY 1")
    twins.check("SELECT count(DISTINCT t), count(DISTINCT lower(t)) FROM t")
    twins.check("SELECT * FROM t a JOIN t b USING (t)")
    twins.close()


@pytest.mark.sources("mariadb", "mysql")
def test_long_text_is_grouped_whole_at_the_source(twins):
    values = ["x" * 9000 + tail for tail in ("a", "A", "a ", "a")] + ["", None]
    twins.add(Table("t", {"t": "text"}, [(value,) for value in values]))

    for query in ("SELECT t, count(*) FROM t GROUP BY 1", "SELECT count(DISTINCT t) FROM t"):
        assert twins.explain(query).remote_rows == len(twins.check(query))
