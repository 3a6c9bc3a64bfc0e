"""A PostgreSQL source's enums, domains and extension types keep their meaning and their index."""

import re

import pytest

from support import catalog
from support.twins import Twins, answer

pytestmark = pytest.mark.sources("postgresql")

TYPES = """
CREATE SCHEMA ext; CREATE EXTENSION citext; CREATE EXTENSION ltree SCHEMA ext;
CREATE EXTENSION hstore;
CREATE TYPE mood AS ENUM ('sad', 'it''s ok', 'happy');
CREATE TYPE pair AS (a integer, b text);
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
"""
COLUMNS = (
    "id positive, email citext, mood mood, path ext.ltree, tags hstore, pair pair, moods mood[]"
)
MOODS = {7: "happy", 8: "it's ok"}
ROWS = [
    (n, f"User{n}@X", MOODS.get(n, "sad"), f"top.n{n}", f"k=>{n}", f"({n},b)", "{happy}")
    for n in range(1, 5001)
] + [(5001, "É@x", None, None, None, None, None)]


def fill(remote):
    with remote.source.server.connect(remote.name, user="postgres") as admin:
        admin.execute(f"{TYPES} GRANT USAGE ON SCHEMA ext TO PUBLIC")
    remote.execute(f"CREATE TABLE t ({COLUMNS}, PRIMARY KEY (email))")
    with remote.client.cursor().copy("COPY t FROM STDIN") as copy:
        for row in ROWS:
            copy.write_row(row)
    remote.execute("CREATE INDEX ON t (mood); CREATE INDEX ON t USING gist (path); ANALYZE t")


def uses_index(twins, query):
    twins.check(query)
    twins.foreign.execute("SET federate_fdw.log_remote_sql = on; SET client_min_messages = log")
    twins.foreign.notices.clear()
    twins.foreign.execute(query)
    [sql] = re.findall(r"SELECT r1.*", "\n".join(twins.foreign.notices))
    return "Index" in str(twins.remote.execute(f"EXPLAIN {sql}"))


@pytest.fixture
def typed(twins):
    fill(twins.remote)
    twins.foreign.execute(f"SET search_path = public; {TYPES} SET search_path = far, public")
    twins.adopt({"t": ROWS})
    return twins


def test_import_takes_the_local_types(typed):
    columns = [f"{name} {type}" for name, type, _ in catalog.columns(typed.foreign, "t")]
    assert ", ".join(columns) == COLUMNS
    typed.check("SELECT * FROM t")
    typed.check("SELECT mood, count(*) FROM t GROUP BY 1 ORDER BY 1", ordered=True)
    assert typed.foreign.rows("SELECT * FROM federate_refresh('src')") == []


def test_filters_keep_their_meaning_and_their_index(typed):
    for test in (
        "email = 'user7@x'",
        "email IN ('USER7@x', 'user8@x')",
        "mood = 'happy'",
        "mood IN ('happy', 'it''s ok')",
        "path OPERATOR(ext.<@) 'top.n7'",
    ):
        assert uses_index(typed, f"SELECT id FROM t WHERE {test}"), test
    for test in ("email = 'é@X'", "email <> 'user7@x'", "email < 'USER2'", "mood > 'sad'"):
        typed.check(f"SELECT count(*) FROM t WHERE {test}")
    assert typed.explain("SELECT id FROM t WHERE tags -> 'k' = '7'").remote_rows == 1

    typed.both("SET plan_cache_mode = force_generic_plan")
    typed.both("PREPARE find AS SELECT id FROM t WHERE email = $1")
    assert typed.check("EXECUTE find('USER9@X')") == [("9",)]
    assert typed.explain("EXECUTE find('USER9@X')").remote_rows == 1
    typed.check("EXECUTE find('é@X')")
    typed.check("EXECUTE find(NULL)")


def test_a_recorded_schema_stays_a_name(typed):
    db = typed.foreign
    db.execute("ALTER FOREIGN TABLE t OPTIONS (DROP fingerprint)")
    for schema in ("ext.<@) 'top' OR (r1.path OPERATOR(ext", '"ext) --"'):
        recorded = f"extension {schema}.ltree"
        db.execute("ALTER FOREIGN TABLE t ALTER path OPTIONS (SET remote_type %s)", recorded)
        found = answer(db, "SELECT id FROM t WHERE path OPERATOR(ext.<@) 'top.n7'")
        assert found == [("7",)] or found.sqlstate == "3F000"


def test_writes(typed):
    typed.both("INSERT INTO t VALUES (9000, 'New@x', 'happy', 'a.b', 'x=>1', '(1,c)', '{sad}')")
    typed.both("UPDATE t SET mood = 'sad', path = 'c' WHERE email = 'NEW@X'")
    typed.both("DELETE FROM t WHERE mood = 'it''s ok'")
    typed.check("SELECT * FROM t")

    typed.foreign.execute("SET federate_fdw.log_remote_sql = on; SET client_min_messages = log")
    typed.both("UPDATE t SET id = id + (random() * 0)::integer WHERE id = 9")
    [update] = re.findall(r"UPDATE .*", "\n".join(typed.foreign.notices))
    assert "Index" in str(typed.remote.execute(f"EXPLAIN {update}")), update


def test_without_local_types(db, remote):
    fill(remote)
    twins = Twins(db, remote)
    twins.adopt({"t": [(*row[:4], f'"k"=>"{row[0]}"', *row[5:]) for row in ROWS[:-1]]})
    assert any("letter case counts" in str(notice) for notice in db.notices)

    for test in ("email = 'User7@X'", "email = 'user7@x'", "mood = 'happy'"):
        assert uses_index(twins, f"SELECT id FROM t WHERE {test}"), test
    assert twins.check("SELECT id FROM t WHERE mood IN ('happy', 'no label')") == [("7",)]

    remote.execute("INSERT INTO t (id, email) VALUES (9000, 'new')")
    with remote.source.server.connect(remote.name, user="postgres") as admin:
        admin.execute("ALTER TYPE mood ADD VALUE 'later'")
    remote.execute("UPDATE t SET mood = 'later' WHERE id = 9000")
    assert db.column("SELECT id FROM t WHERE mood = 'later'") == [9000]
    twins.close()


@pytest.mark.parametrize(("choice", "bad"), [("null", None), ("replace", "caf\ufffd é")])
def test_bytes_that_are_not_utf8_in_sql_ascii(db, source, choice, bad):
    name = source.server.create_database(choice, "C", encoding="SQL_ASCII", owner=source.user)
    with source.server.connect(name, user="postgres", options=f"-c role={source.user}") as far:
        far.execute("CREATE TABLE t (id integer, t text, v varchar(20))")
        far.execute(
            r"INSERT INTO t SELECT id, t, t FROM (VALUES (1, E'caf\xe9 \xc3\xa9'),"
            r" (2, E'\xf0\x9f\x98\x80'), (3, '')) given (id, t)"
        )
    twins = Twins(db, source.create_database(), **source.server_options(name))
    twins.adopt({"t": [(1, bad, bad), (2, "😀", "😀"), (3, "", "")]})
    assert db.error("SELECT t FROM t").sqlstate == "22021"

    db.execute(f"ALTER SERVER src OPTIONS (invalid_values '{choice}')")
    twins.check("SELECT * FROM t")
    twins.check("SELECT id FROM t WHERE t IS NULL OR v = 'caf\ufffd é'")
    twins.check("SELECT t, count(v) FROM t GROUP BY 1")
    twins.close()
