"""Every feature through every driver. The limit is a bare client on the same library."""

import dataclasses
from collections.abc import Callable, Iterator

from bench.lab import Lab
from bench.result import Result
from bench.survey import reads, samples, writes
from bench.survey.site import Site
from support import registry
from support.proxy import Proxy
from support.source import Source

DELAY = 0.02  # of a round trip

# Each source, and the share of the rows and of the small statements that it gets.
SOURCES = {
    "mariadb": 1,
    "postgresql": 1,
    "mariadb_odbc": 0.5,
    "postgresql_odbc": 0.5,
    "sqlite": 0.5,
    "clickhouse": 1,
    "duckdb": 0.5,
    "flightsql": 0.2,
    "trino": 0.03,
}
OVER_TLS = ("mariadb", "postgresql", "clickhouse")
FAR = ("mariadb", "postgresql", "postgresql_odbc", "clickhouse")
LACKING = {
    "mysql": ["jsonb"],
    "sqlite": ["numeric(38,10)"],
    "clickhouse": ["jsonb"],
    "trino": ["jsonb", "200 columns"],  # it takes a minute to plan their INSERT
}

Survey = Callable[[Lab, str], Iterator[Result]]


def _roomy(name: str, use_tls: bool = False) -> Source:
    """The tests' servers have small logs, whose checkpoints would decide each write's time."""
    source = registry.running(name, use_tls)
    if source.family == "mysql":
        source.admin("SET GLOBAL innodb_log_file_size = 512 * 1024 * 1024")
    elif source.family == "postgresql":
        source.admin("ALTER SYSTEM SET max_wal_size = '4GB'")
        source.admin("SELECT pg_reload_conf()")
    return source


def _bulk(site: Site, tables: list[samples.Sample]) -> Iterator[Result]:
    for sample in tables:
        site.add(sample)
        yield writes.insert(site, sample)
        yield reads.scan(site, sample)


def _features(site: Site, small_statements: int) -> Iterator[Result]:
    yield from reads.interfaces(site)
    yield from reads.pushed(site)
    yield from reads.look_ups(site, small_statements)
    yield reads.key_join(site)
    yield from writes.single_rows(site, small_statements)
    yield from writes.interfaces(site)
    if {"changes", "keys"} <= site.source.capabilities:
        yield from writes.changes(site)
        yield from writes.replacements(site)


def plain(lab: Lab, name: str) -> Iterator[Result]:
    site = Site(lab, _roomy(name), SOURCES[name])
    lacking = LACKING.get(site.source.family, ())
    yield from _features(site, max(5, round(300 * site.size)))
    yield from _bulk(site, [s for s in samples.SHAPES + samples.TYPED if s.label not in lacking])


def tls(lab: Lab, name: str) -> Iterator[Result]:
    site = Site(lab, _roomy(name, use_tls=True), SOURCES[name])
    yield from _features(site, 300)
    yield from _bulk(site, samples.SHAPES)


def far(lab: Lab, name: str) -> Iterator[Result]:
    source = _roomy(name)
    with Proxy(source.port) as proxy:
        proxy.delay = DELAY / 2
        yield from _features(Site(lab, source, SOURCES[name], proxy.port), 5)


def _case(survey: Survey, source: str) -> Callable[[Lab], Iterator[Result]]:
    name = source if survey is plain else f"{source}_{survey.__name__}"

    def case(lab: Lab) -> Iterator[Result]:
        return (dataclasses.replace(result, column=name) for result in survey(lab, source))

    case.__name__ = name
    return case


CASES = [
    _case(survey, source)
    for survey, sources in ((plain, SOURCES), (tls, OVER_TLS), (far, FAR))
    for source in sources
]
