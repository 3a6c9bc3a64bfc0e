"""The sources by name, each started on first use."""

import functools
import importlib
import pkgutil

import support.sources
from support.source import Source

# What make test runs. These need only Debian's packages.
DEFAULT = [
    "mariadb",
    "postgresql",
    "sqlite",
    "postgresql_odbc",
    "mariadb_odbc",
]

# What make test-all adds, from conda-forge and PyPI.
EXTRA = [
    "oceanbase",
    "mysql",
    "duckdb",
    "flightsql",
    "trino",
    "clickhouse",
    "chdb",
    "mariadb_jdbc",
    "postgresql_jdbc",
    "spark",
]

# Engines that have no dialect, through JDBC.
UNKNOWN = ["h2", "derby", "hsqldb"]

# The same servers, configured against the wrapper. make test runs only test/hostile/ on them.
HOSTILE = [
    "mariadb_hostile",
    "postgresql_hostile",
    "postgresql_odbc_hostile",
    "mariadb_odbc_hostile",
    "mysql_hostile",
]

# Other releases, and PostgreSQL behind a pooler. docs/testing.md says which tests they run.
RELEASES = [
    "postgresql96",
    "postgresql11",
    "postgresql13",
    "mysql57",
    "mysql8019",
    "mysql8028",
    "mysql9",
]
POOLED = ["pgbouncer", "pgbouncer_session"]

# The stand-in for three versions of Doris, with and without Flight SQL.
DORIS = ["doris", "doris2", "doris3", "doris_flight", "doris2_flight", "doris3_flight"]


@functools.cache
def kinds():
    """The classes in sources/ that have a name of their own."""
    found = {}
    for file in pkgutil.iter_modules(support.sources.__path__):
        for value in vars(importlib.import_module(f"support.sources.{file.name}")).values():
            is_source = isinstance(value, type) and issubclass(value, Source)
            if is_source and "name" in vars(value):
                found[value.name] = value
    return found


def select(names):
    """The source names in a list such as "default,mysql"."""
    groups = {"default": DEFAULT, "extra": EXTRA, "hostile": HOSTILE, "unknown": UNKNOWN}
    groups |= {"releases": RELEASES, "pooled": POOLED, "doris_stand_ins": DORIS}
    groups["all"] = DEFAULT + EXTRA + HOSTILE
    chosen = [name for word in names.replace(",", " ").split() for name in groups.get(word, [word])]
    for name in chosen:
        if name not in kinds():
            raise ValueError(f"no source {name}: choose from {', '.join([*groups, *kinds()])}")
    return list(dict.fromkeys(chosen))


def running(name, use_tls=False):
    return kinds()[name].running(use_tls)
