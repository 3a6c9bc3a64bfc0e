"""Functions that depend on the session's time zone, in zones with odd histories."""

from datetime import UTC, date, datetime, timedelta

import pytest

from support.source import Table
from support.twins import Failure, answer

pytestmark = pytest.mark.sources("mariadb", "mysql", "postgresql")

# Apia left out 2011-12-30 and Kiritimati 1994-12-31; São Paulo had no midnight on 2018-11-04.
ZONES = ["UTC", "Pacific/Apia", "Pacific/Kiritimati", "America/Sao_Paulo", "Asia/Kathmandu"]
DAYS = [
    middle + timedelta(days=n)
    for middle in (date(2011, 12, 30), date(1994, 12, 31), date(2018, 11, 4))
    for n in range(-2, 3)
]
INSTANTS = [datetime(2018, 10, 1, tzinfo=UTC) + timedelta(hours=7 * n) for n in range(300)]

GROUPED = "SELECT date_trunc('{}', d){}, count(*) FROM days GROUP BY 1 ORDER BY 1 LIMIT 9"


@pytest.fixture
def calendar(twins):
    twins.add(
        Table("days", {"d": "date"}, [(day,) for day in [*DAYS, None]]),
        Table("instants", {"t": "timestamptz"}, [(instant,) for instant in INSTANTS]),
    )
    return twins


def test_dates_are_truncated_at_the_source(calendar):
    calendar.both(f"PREPARE cached AS {GROUPED.format('month', '')}")
    for zone in ZONES:
        calendar.set("timezone", zone)
        calendar.check("EXECUTE cached", ordered=True)
        for unit in ("day", "week", "month", "year"):
            for cast in ("", "::date"):
                query = GROUPED.format(unit, cast)
                rows = calendar.check(query, ordered=True)
                assert calendar.explain(query).remote_rows == len(rows)
            for test in ("= '1995-01-01'", "<= date '2011-12-30'", "> '2018-11-04 00:30'"):
                calendar.check(f"SELECT d FROM days WHERE date_trunc('{unit}', d) {test}")


def test_filter_on_the_date_of_an_instant_is_bounded(calendar):
    for zone in ZONES:
        calendar.set("timezone", zone)
        for cut in ("t::date", "t::timestamp", "date_trunc('week', t)", "date_trunc('month', t)"):
            for operator in ("=", "<", "<=", ">", ">=", "<>"):
                calendar.check(f"SELECT t FROM instants WHERE {cut} {operator} '2018-11-05'")
                calendar.check(f"SELECT t FROM instants WHERE NOT {cut} {operator} '2018-11-01'")

    assert calendar.explain("SELECT t FROM instants WHERE t::date = '2018-11-05'").remote_rows < 20


def test_cached_comparison_with_a_constant_follows_the_zone(calendar):
    conditions = [
        "instants WHERE t >= date '2018-11-05'",
        "instants WHERE t < timestamp '2018-11-05 06:00'",
        "instants WHERE t = ANY ('{2018-10-01 07:00, 2018-10-01 05:45}'::timestamp[])",
        "days WHERE d >= timestamptz '2018-11-05 00:00Z'",
        "days WHERE date_trunc('day', d) < timestamptz '2018-11-05 01:00Z'",
    ]
    for number, condition in enumerate(conditions):
        calendar.both(f"PREPARE p{number} AS SELECT count(*) FROM {condition}")
        for zone in ZONES:
            calendar.set("timezone", zone)
            calendar.check(f"EXECUTE p{number}")
            assert calendar.explain(f"EXECUTE p{number}").remote_rows == 1


ENDS = ["4714-11-24 00:00 BC", "4714-11-24 09:00 BC", "294276-12-31 15:00", "294276-12-31 23:59"]


def test_comparisons_at_the_ends_of_the_range(calendar):
    if calendar.remote.source.family == "postgresql":
        for end in (*ENDS, "infinity", "-infinity"):
            for session in (calendar.local, calendar.remote):
                session.execute(f"INSERT INTO days VALUES ('{end}')")
                session.execute(f"INSERT INTO instants VALUES (timestamp '{end}' AT TIME ZONE 'Z')")

    values = [f"timestamp '{end}'" for end in ENDS] + ["date '5000000-01-01'"]
    conditions = [f"instants WHERE t {{}} (SELECT {value})" for value in values]
    conditions += [f"days WHERE d {{}} (SELECT timestamptz '{end} UTC')" for end in ENDS]
    dates = [f"instants WHERE t::date {{}} '{end}'" for end in (ENDS[0], ENDS[-1])]
    for zone in ("America/Sao_Paulo", "Asia/Kathmandu"):
        calendar.set("timezone", zone)
        for condition in conditions:
            for operator in ("=", "<>", "<", ">="):
                calendar.check(f"SELECT count(*) FROM {condition.format(operator)}")

        # A source that is sent the cast fails on an instant whose wall time is no timestamp.
        for condition in dates:
            for operator in ("=", "<>", "<", ">="):
                query = f"SELECT count(*) FROM {condition.format(operator)}"
                found = answer(calendar.foreign, query)
                is_out_of_range = isinstance(found, Failure) and found.sqlstate == "22008"
                assert is_out_of_range or found == calendar.local.text(query), query
