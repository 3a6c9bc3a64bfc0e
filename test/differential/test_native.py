"""Forms that only a PostgreSQL source is sent, as they are."""

import contextlib
from datetime import datetime, timedelta

import pytest

from differential.suite import Suite, lines, where
from support.source import Table
from support.twins import Twins

pytestmark = pytest.mark.sources("postgresql")

SENT = ["functions"]


def test_aggregates(suite):
    aggregates = """
        cardinality(array_agg(email))
        length(string_agg(email, kind || ','))
        json_array_length(json_agg(ts))
        jsonb_agg(price ORDER BY id)
        jsonb_object_agg(email, maybe)
        array_agg(DISTINCT price ORDER BY price DESC)
        array_agg(id ORDER BY kind USING ~>~, id USING <) FILTER (WHERE id < 90)
        rank(40) WITHIN GROUP (ORDER BY maybe)
        cume_dist('kiwi', 7) WITHIN GROUP (ORDER BY kind COLLATE "C" DESC, id)
        percentile_disc(grp / 10.0) WITHIN GROUP (ORDER BY ts)
        round(corr(id, price)::numeric, 9), regr_count(maybe, id)
        round(stddev(price::float8)::numeric, 9)
        sum(id ORDER BY price), max(kind COLLATE "C" ORDER BY id)
    """
    suite.same([f"SELECT grp, {a} FROM big GROUP BY grp" for a in lines(aggregates)], whole=SENT)


def test_conditions(suite):
    conditions = """
        (ARRAY[id, grp, 7])[2:] = '{3,7}'
        (ARRAY[[id, grp], [1, 2]])[:1][grp:grp] = '{{2}}'
        ((ARRAY[id, grp])[1:2])::numeric(6,1)[] = '{13,3}'
        ((ARRAY[id, grp])[1:2])::text[] = '{13,3}'
        string_to_array(email, '@')::varchar(5)[] = '{User7,examp}'
        array_position(string_to_array(email, '@'), 'User7') = 1
        'User77' LIKE ANY (string_to_array(email, '@'))
        ARRAY[kind COLLATE "C"] < '{a}'
        kind ~<~ 'a'
        regexp_replace(email, '[0-9]+', kind, 'g') = 'Userkiwi@example.com'
        substring(email FROM '[1-3]+') = '12'
    """
    suite.same(where(lines(conditions), "big"), whole=SENT)


def test_orders_and_whole_rows(suite):
    ordered = "SELECT id FROM big ORDER BY kind USING ~>~, id USING > LIMIT 3"
    suite.same([ordered], ordered=True, whole=SENT)
    queries = """
        SELECT w, big FROM w JOIN big ON big.id = w.id
        SELECT n, s, s IS NULL FROM n FULL JOIN s ON s.id = n.id + 3
        SELECT count(w) FROM big LEFT JOIN w ON w.id = big.id
    """
    suite.same(lines(queries), whole=SENT)


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT jsonb_agg(tz ORDER BY id) FROM w", "may depend on the session"),
        ("SELECT jsonb_agg(f ORDER BY id) FROM w", "may depend on the session"),
        ("SELECT array_agg(id) FROM (SELECT id FROM w ORDER BY -id) s", "order of a subquery"),
        ("SELECT id FROM w WHERE to_tsvector('english', t) @@ 'kiwi'", "the source's"),
        ("SELECT id FROM w WHERE to_char(tz, 'TZ') = 'EST'", "depends on the session"),
        ("SELECT id FROM w WHERE tz AT TIME ZONE 'EST' < ts", "time zone is not a constant"),
    ],
)
def test_what_could_differ_stays_local(data, query, reason):
    data.both("SET timezone = 'America/New_York'; SET extra_float_digits = -3")
    data.check(query)
    assert reason in str(data.explain(query).kept_local)


def test_text_search_in_the_sources_locale(new_db, remote, source):
    with contextlib.closing(Twins(new_db(collation=source.collation), remote)) as twins:
        rows = list(enumerate(["The Foxes ran", "ÅNGSTRÖM", "a fox", "none", None]))
        twins.add(Table("notes", {"id": "integer", "body": "text"}, rows))
        tests = [
            "to_tsvector('english', body) @@ to_tsquery('english', 'fox')",
            "to_tsvector('simple', body) @@ 'ångström'",
        ]
        Suite(twins, source.collation).same(where(tests, "notes"), whole=SENT)


# Changes of the clocks: the first, one up to midnight, a day left out, and some in later cycles.
CHANGES = [datetime(1883, 11, 18, 17), datetime(2024, 3, 31, 1), datetime(2011, 12, 30, 10)]
CHANGES += [datetime(year, 3, 10, 7) for year in (424, 2024, 2424, 9224)]
CHANGES += [datetime(year, 11, 3, 6) for year in (2024, 2824)]
STEPS = [timedelta(minutes=minutes) for minutes in (-1470, -300, -270, -30, 0, 30)]
STEPS.append(timedelta(microseconds=-1))

OF_INSTANTS = """
    tz::date, tz::time, tz::timestamp, ts::timestamptz, ts::date::timestamptz
    date_trunc('day', tz), date_trunc('hours', tz), date_trunc('decade', tz)
    date_trunc('month', tz) < tz, date_trunc('week', tz + interval '1 day')
    extract(hour FROM tz), date_part('second', tz), extract(year FROM date_trunc('week', tz))
    to_char(tz, 'Dy YYYY-MM-DD HH24:MI:SS.US'), to_char(date_trunc('day', tz), 'DD HH24')
    (tz + interval '1 day')::date, (tz - interval '90 minutes')::date
    tz AT TIME ZONE 'Europe/Dublin', ts AT TIME ZONE 'America/Nuuk'
    date_trunc('day', tz, 'America/Havana'), date_trunc('hour', tz, 'Asia/Kathmandu')
"""


def test_time_zones_hold_for_all_times(db, remote):
    times = [str(change + step) for change in CHANGES for step in STEPS]
    times += ["-infinity", "infinity", "0044-03-15 12:00 BC", "200024-03-10 06:59:59.999999"]
    values = ", ".join(f"('{time}')" for time in times)
    rows = (
        f"SELECT ts, ts AT TIME ZONE 'UTC' AS tz FROM (VALUES (NULL::timestamp), {values}) v (ts)"
    )
    with contextlib.closing(Twins(db, remote)) as twins:
        remote.execute(f"CREATE TABLE times AS SELECT t.* FROM ({rows}) t, generate_series(1, 20)")
        remote.execute("ANALYZE times")
        remote.import_schema(db, into="far")
        twins.local.execute(f"CREATE TABLE near.times AS {rows}")
        queries = [f"SELECT DISTINCT ts, {calls} FROM times" for calls in lines(OF_INSTANTS)]
        queries += [
            "SELECT count(DISTINCT date_trunc('day', tz)), max(tz::date) FROM times",
            "SELECT min(day) FROM (SELECT DISTINCT date_trunc('day', tz) AS day FROM times) d",
        ]
        for zone in ("America/New_York", "America/Nuuk", "Pacific/Apia", "AAA5BBB,M3.2.0,M11.1.0"):
            twins.set("timezone", zone)
            Suite(twins, "C").same(queries, whole=SENT)
