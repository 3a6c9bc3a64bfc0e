"""A PostgreSQL source sorts and classifies text if its default collation is ours."""

import contextlib

import pytest

from support.icu import require_icu
from support.source import Remote
from support.twins import Twins

pytestmark = pytest.mark.sources("postgresql")

WORDS = ["zebra", "Åsa", "apple", "Apple", "ärlig", "Öl", "a b", "ab", "ÉCLAIR", "ß", "", None]
ROWS = [(n, word, word, word, word) for n, word in enumerate(WORDS + [f"w{n}" for n in range(900)])]
COLUMNS = 'id int PRIMARY KEY, t text, v varchar(9), c char(9), p text COLLATE "POSIX"'
TOP_N = "SELECT t FROM w ORDER BY t LIMIT 5"

SENT = [
    TOP_N,
    "SELECT id FROM w ORDER BY v DESC NULLS LAST, id LIMIT 4 OFFSET 1",
    "SELECT c FROM w ORDER BY c LIMIT 9",
    "SELECT p FROM w ORDER BY p || t LIMIT 9",
    "SELECT id FROM w ORDER BY ARRAY[t, p], id LIMIT 9",
    "SELECT min(t), max(v), max(c), max(p), max(ARRAY[t]), max(t) = max(p || '') FROM w",
    "SELECT coalesce(max(t), min(t COLLATE \"C\")), min(greatest(t, p, 'b')) FROM w",
    "SELECT id FROM w WHERE t > 'x' ORDER BY 1",
    "SELECT id FROM w WHERE t BETWEEN 'a' AND 'b' AND p < ALL ('{b,c}') ORDER BY 1",
    "SELECT id FROM w WHERE (t, id) < ('Apple', 9) ORDER BY 1",
    "SELECT count(*) FROM w a JOIN w b ON a.t < b.p WHERE a.id < 12",
    "SELECT id FROM w WHERE lower(t) = 'åsa' OR upper(p) = 'ÄRLIG' ORDER BY 1",
    "SELECT count(*) FROM w WHERE lower(t) = p || '' AND lower(v) = lower(p)",
    "SELECT count(*) FROM w WHERE lower(t) = p AND lower(t) || p <> upper(v)",
    "SELECT id FROM w WHERE t ILIKE 'é%' OR v ~* '^ö' OR p ~ '^[[:upper:]]s' ORDER BY 1",
    "SELECT initcap(left(t, 1)), count(*) FROM w GROUP BY 1 ORDER BY 1",
    "SELECT max(x) FROM (SELECT lower(t) FROM w UNION SELECT p FROM w) u (x)",
    "SELECT string_agg(t, ',' ORDER BY p DESC, id), array_agg(v ORDER BY v, id) FROM w",
    "SELECT array_agg(DISTINCT c), string_agg(DISTINCT lower(t), '|') FROM w",
    "SELECT array_agg(DISTINCT t ORDER BY t DESC NULLS LAST) FILTER (WHERE id < 12) FROM w",
    "SELECT id % 2, mode() WITHIN GROUP (ORDER BY t) || max(p) FROM w GROUP BY 1 ORDER BY 1",
    "SELECT percentile_disc('{0,0.5,1}'::float8[]) WITHIN GROUP (ORDER BY v) FROM w",
    "SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY id DESC) FROM w",
    "SELECT id FROM w WHERE 3 > ALL (ARRAY[id, nullif(id, 1)]) ORDER BY 1",
    "SELECT id FROM (SELECT id, rank() OVER (ORDER BY t) r FROM w) s WHERE r <= 3 ORDER BY r",
]


@pytest.fixture(autouse=True)
def tells_its_version(source):
    if source.server.admin.connection.info.server_version < 150000:
        pytest.skip("the source cannot tell the version of its default collation")


def fill(remote):
    remote.execute(
        f"CREATE TABLE w ({COLUMNS}); CREATE INDEX ON w (t); CREATE INDEX ON w (lower(t))"
    )
    remote.client.cursor().executemany("INSERT INTO w VALUES (%s, %s, %s, %s, %s)", ROWS)
    remote.execute("ANALYZE w")


@pytest.fixture
def alike(new_db, remote, source):
    """Twins in a local database with the source's own locale."""
    fill(remote)
    with contextlib.closing(Twins(new_db(collation=source.collation), remote)) as twins:
        twins.adopt({"w": ROWS})
        yield twins


def set_source_locale(source, remote, locale):
    """Stands for a restore into another locale, or for an upgrade of the system."""
    source.admin(
        "UPDATE pg_database SET datcollate = %s, datctype = %s WHERE datname = %s",
        locale,
        locale,
        remote.name,
    )
    for session in remote.sessions():
        source.kill(session)


def test_text_is_sorted_and_classified_at_the_source(alike):
    for query in SENT:
        assert len(alike.check(query, ordered=True)) == alike.explain(query).remote_rows, query


def test_the_sources_indexes_serve(alike):
    for query in (TOP_N, "SELECT max(t) FROM w", "SELECT id FROM w WHERE lower(t) = 'åsa'"):
        (sql,) = alike.explain(query).remote_sql
        plan = str(alike.remote.client.execute(f"EXPLAIN {sql}").fetchall())
        assert "Index" in plan and "Seq Scan on w" not in plan, plan


def test_another_collation_is_not_taken_for_it(alike):
    require_icu()
    for collation in ("C", "und-x-icu"):
        alike.check(f'SELECT t FROM w ORDER BY t COLLATE "{collation}" LIMIT 7', ordered=True)


def test_another_locale_sorts_here(twins):
    fill(twins.remote)
    twins.adopt({"w": ROWS})
    for query in SENT:
        twins.check(query, ordered=True)
        assert '"default"' not in twins.describe(query)


def test_another_version_sorts_here(alike):
    recorded = alike.foreign.value(
        "SELECT option_value FROM pg_foreign_table, pg_options_to_table(ftoptions)"
        " WHERE option_name = 'locale'"
    )
    alike.foreign.execute("SET plan_cache_mode = force_generic_plan")
    alike.foreign.execute(f"PREPARE q AS {TOP_N}")
    assert alike.explain("EXECUTE q").remote_rows == 5
    alike.foreign.execute(f"ALTER FOREIGN TABLE w OPTIONS (SET locale '{recorded}.1')")
    assert alike.explain("EXECUTE q").remote_rows == len(ROWS)


def test_source_whose_locale_changes(alike, source):
    alike.both(f"PREPARE q AS {TOP_N}")
    alike.check("EXECUTE q", ordered=True)
    set_source_locale(source, alike.remote, "en_US.UTF-8")

    for statement in (
        "EXECUTE q",
        "SELECT max(t) FROM w",
        "SELECT count(*) FROM w WHERE id IN (SELECT id FROM w ORDER BY t LIMIT 5)",
        "DELETE FROM w WHERE t > 'x'",
        "UPDATE w SET t = upper(t)",
    ):
        error = alike.foreign.error(statement)
        assert "default collation as it was imported" in error.message_primary, statement
        assert "federate_refresh" in error.message_hint
    alike.check("SELECT * FROM w WHERE v = 'Öl'")

    alike.foreign.execute("SELECT * FROM federate_refresh('src')")
    alike.check("EXECUTE q", ordered=True)
    assert alike.explain("EXECUTE q").remote_rows == len(ROWS)


def test_jsonb_sorts_by_the_shared_locale(alike):
    rows = [(f'"{word}"',) for word in WORDS]
    alike.remote.execute("CREATE TABLE j (j jsonb)")
    alike.remote.client.cursor().executemany("INSERT INTO j VALUES (%s)", rows)
    alike.adopt({"j": rows})
    query = "SELECT j FROM j ORDER BY j LIMIT 9"
    assert len(alike.check(query, ordered=True)) == alike.explain(query).remote_rows


@pytest.mark.parametrize(("local", "is_sent"), [("sv-SE", True), ("de-DE", False)])
def test_databases_that_use_icu(postgres, source, local, is_sent):
    require_icu()
    create = "CREATE DATABASE icu TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE '{}' OWNER {}"
    source.admin(create.format("sv-SE", source.user))
    postgres.admin.execute(create.format(local, "postgres"))
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(source.drop_database, "icu")
        cleanup.callback(postgres.drop_database, "icu")
        far = Remote(source, "icu", cleanup.enter_context(source.connect("icu")))
        fill(far)
        db = postgres.connect("icu")
        db.execute("CREATE EXTENSION federate_fdw")
        twins = cleanup.enter_context(contextlib.closing(Twins(db, far)))
        twins.adopt({"w": ROWS})
        for query in SENT:
            twins.check(query, ordered=True)
        assert twins.explain(TOP_N).remote_rows == (5 if is_sent else len(ROWS))
