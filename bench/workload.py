"""A set of tables and queries, which runs on local tables, through us and through a peer."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import answers, measure
from bench.lab import Lab, Route
from bench.result import Capped, Result, geometric_mean
from support.source import Remote

COLLATION = "en_US.UTF-8"
TIME_ZONE = "America/New_York"
CAP = 30.0
PEER_CAP = 2.0

# A query may move this many rows beyond its answer, and still count as reduced.
SPARE_ROWS = 1000

# These nodes do work that a source could have done.
LOCAL_WORK = re.compile("Join|Loop|Aggregate|Group|Unique|Window|SetOp|Sort|Limit")


@dataclass
class Workload:
    name: str
    tables: dict[str, str]  # each with its columns and keys, in PostgreSQL's SQL
    indexes: list[str]
    folder: Path  # has TABLE.csv, in which NULL is empty and instants are in UTC
    queries: dict[str, str]

    def load_postgresql(self, connection: Any) -> None:
        connection.execute("SET timezone = 'UTC'")
        for table, columns in self.tables.items():
            connection.execute(f"CREATE TABLE {table} ({columns})")
            with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
                copy.write((self.folder / f"{table}.csv").read_bytes())
        for statement in self.indexes:
            connection.execute(statement)
        connection.execute(f"VACUUM (FREEZE, ANALYZE) {', '.join(self.tables)}")

    def load_mariadb(self, connection: Any) -> None:
        cursor = connection.cursor()
        cursor.execute("SET time_zone = '+00:00'")
        for table, columns in self.tables.items():
            own = columns.replace("timestamptz", "TIMESTAMP NULL").replace("timestamp", "DATETIME")
            cursor.execute(f"CREATE TABLE {table} ({own})")
            with (self.folder / f"{table}.csv").open(newline="") as file:
                rows = [[cell or None for cell in row] for row in csv.reader(file)]
            if rows:
                places = ", ".join(["%s"] * len(rows[0]))
                cursor.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
        for statement in self.indexes:
            cursor.execute(statement)
        cursor.execute(f"ANALYZE TABLE {', '.join(self.tables)}")

    def load(self, model: Remote) -> Remote:
        """A new database with the tables, on the same server as another."""
        remote = model.source.create_database(self.name)
        is_mysql = model.source.family == "mysql"
        (self.load_mariadb if is_mysql else self.load_postgresql)(remote.client)
        return remote


@dataclass
class Outcome:
    """What one query did through us."""

    seconds: float
    local_seconds: float
    is_right: bool  # false too if either side was stopped
    spare_rows: float  # that crossed the wire beyond those of the answer
    statements: float
    hides_reasons: bool = False  # some work is local, and EXPLAIN does not say why


# Each query's time and answer on the local copy, which serve all sources.
_local_runs: dict[str, tuple[float, answers.Answer | None]] = {}


def _local_copy(lab: Lab, workload: Workload) -> None:
    with lab.local(COLLATION) as db:
        if db.value("SELECT to_regnamespace(%s)", workload.name) is None:
            db.execute(f"CREATE SCHEMA {workload.name}; SET search_path = {workload.name}")
            workload.load_postgresql(db.connection)


def _run(route: Route, schema: str, sql: str, cap: float) -> tuple[float, answers.Answer | None]:
    """The best time and the sorted answer on the tables of that schema."""
    found: list[answers.Answer] = []
    with measure.warm_session(route) as db:
        db.execute(f"SET search_path = {schema}; SET timezone = '{TIME_ZONE}'; SET jit = off")

        def once() -> float:
            return measure.capped(route, db, lambda: found.append(db.text(sql)), cap)

        return measure.best(once, answers.BUDGET), sorted(found[0], key=str) if found else None


def _outcome(route: Route, workload: Workload, sql: str) -> Outcome:
    if sql not in _local_runs:
        _local_runs[sql] = _run(route, workload.name, sql, CAP)
    local_seconds, expected = _local_runs[sql]
    seconds, answer = _run(route, route.name, sql, CAP)
    if answer is None:
        return Outcome(seconds, local_seconds, False, float("inf"), float("inf"))
    with route.connect() as db:
        db.execute(f"SET timezone = '{TIME_ZONE}'; SET jit = off")
        plan = db.explain(sql)
    spare = max(plan.remote_rows - len(answer), 0)
    hides_reasons = any(map(LOCAL_WORK.search, plan.node_types)) and not plan.kept_local
    return Outcome(
        seconds, local_seconds, expected == answer, spare, plan.remote_statements, hides_reasons
    )


def compare(lab: Lab, workload: Workload, source: str, unreduced_at_most: int) -> Iterator[Result]:
    """The tables are imported with the default settings, and never analyzed here."""
    is_mariadb = source == "MariaDB"
    remote = workload.load(lab.mariadb if is_mariadb else lab.postgresql)
    _local_copy(lab, workload)
    route = lab.ours(remote, COLLATION).imported(list(workload.tables))
    peer = lab.mysql_fdw(remote) if is_mariadb else lab.postgres_fdw(remote)
    peer.imported(list(workload.tables))

    outcomes, peer_times = {}, []
    for name, sql in workload.queries.items():
        outcome = outcomes[name] = _outcome(route, workload, sql)
        peer_times.append(_run(peer, peer.name, sql, PEER_CAP)[0])
        limit = None if isinstance(outcome.local_seconds, Capped) else outcome.local_seconds
        work = f"  {name} on {source}: {outcome.spare_rows:,.0f} rows beyond the answer"
        yield Result(work, outcome.seconds, peer_times[-1], limit, within=5, slack=1)

    unit = f"of {len(outcomes)}"
    wrong = [name for name, outcome in outcomes.items() if not outcome.is_right]
    work = f"Answers that are missing, or differ from the local copy's {' '.join(wrong)}"
    yield Result(work.strip(), len(wrong), unit=unit, at_most=0)
    silent = [name for name, outcome in outcomes.items() if outcome.hides_reasons]
    work = f"Queries whose local work has no reason in EXPLAIN {' '.join(silent)}"
    yield Result(work.strip(), len(silent), unit=unit, at_most=0)
    unreduced = sum(o.spare_rows > SPARE_ROWS or o.statements > 100 for o in outcomes.values())
    work = f"Queries that move over {SPARE_ROWS:,} rows beyond their answer, or ask row by row"
    yield Result(work, unreduced, unit=unit, at_most=unreduced_at_most)
    yield Result(
        f"{workload.name} on {source}, geometric mean",
        geometric_mean(outcome.seconds for outcome in outcomes.values()),
        geometric_mean(peer_times),
        geometric_mean(outcome.local_seconds for outcome in outcomes.values()),
        faster=3,
    )
