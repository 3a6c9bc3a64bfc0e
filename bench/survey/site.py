"""One way to one source, on which the same work is done through the wrapper and without it."""

import itertools
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from bench import bare, measure
from bench.lab import Lab, Route
from bench.result import Result
from bench.survey.samples import ITEMS, SHELVES, Sample
from support import sandbox, tls
from support.source import Source

WITHIN = 1.5
BUDGET = 0.5
PEER_CAP = 2.0
INSERT_BYTES = 500_000  # of a bare client's INSERT, where it has no better way to load rows


def nothing() -> None:
    pass


def best(run: Callable[[], float], before: Callable[[], object] = nothing) -> float:
    def prepared() -> float:
        before()
        return run()

    return measure.best(prepared, BUDGET)


def _through(
    route: Route, statements: Sequence[str], before: Callable[[], object], cap: float
) -> float:
    with route.connect() as db:

        def work() -> None:
            for sql in statements:
                db.execute(sql)

        db.execute("SELECT * FROM shelves LIMIT 1")
        return best(lambda: measure.capped(route, db, work, cap), before)


class Site:
    """The tables are at the source, and under the same names in the local schema public."""

    def __init__(self, lab: Lab, source: Source, size: float, port: int | None = None) -> None:
        self.lab = lab
        self.source = source
        self.size = size  # the share of each sample's rows that this source gets
        self.port = port
        self._folder = sandbox.folder("rows")
        self.remote = source.create_database()
        secure = {"sslmode": "verify-full", "sslrootcert": tls.authority().cert}
        self.ours = lab.ours(self.remote, port=port, **(secure if source.use_tls else {}))
        self.peer = None if source.use_tls else self._peer()
        for sample in (SHELVES, ITEMS):
            self.add(sample)
            self.fill(sample)
        self.learn_sizes()

    def _peer(self) -> Route | None:
        if self.source.name == "mariadb":
            return self.lab.mysql_fdw(self.remote, self.port)
        if self.source.name == "postgresql":
            return self.lab.postgres_fdw(self.remote, port=self.port)
        return None

    def rows(self, sample: Sample) -> int:
        return max(100, round(self.lab.scaled(sample.rows) * self.size))

    def add(self, sample: Sample) -> None:
        """The local table with its rows, and the source's without."""
        with self.lab.local() as db:
            db.execute(f"DROP TABLE IF EXISTS {sample.name}")
            db.execute(f"CREATE TABLE {sample.name} AS {sample.query(self.rows(sample))}")
            db.execute(f"ALTER TABLE {sample.name} ADD PRIMARY KEY (id)")
            db.execute(f"VACUUM (FREEZE, ANALYZE) {sample.name}")
            db.execute(f"COPY ({sample.portable_query}) TO '{self._file(sample)}'")
        self.empty(sample)
        for route in filter(None, (self.ours, self.peer)):
            route.imported([sample.name])

    def empty(self, sample: Sample) -> None:
        """By the one way that every source has."""
        self.remote.execute(f"DROP TABLE IF EXISTS {sample.name}")
        self.remote.create_table(sample.table)

    def fill(self, sample: Sample) -> None:
        self.empty(sample)
        self.execute(f"INSERT INTO {sample.name} TABLE public.{sample.name}")

    def execute(self, sql: str) -> None:
        with self.ours.connect() as db:
            db.execute(sql)

    def learn_sizes(self) -> None:
        """The tables were empty at import."""
        if self.source.family == "mysql":
            self.remote.execute("ANALYZE TABLE items, shelves")
        elif "changes" in self.source.capabilities:
            self.remote.execute("ANALYZE")
        self.execute(f"SELECT federate_refresh('{self.ours.name}')")

    def locally(self, statements: Sequence[str]) -> float:
        """What PostgreSQL needs for the statements when the tables are its own."""
        with self.lab.local() as db:

            def run() -> float:
                db.execute("BEGIN")
                seconds = measure.clock(lambda: list(map(db.execute, statements)))
                db.execute("ROLLBACK")
                return seconds

            return best(run)

    def bare(self, statements: Sequence[str], value_size: int = 64) -> float:
        remote, port = self.remote, self.port
        match self.source.driver:
            case "odbc":
                return bare.odbc(remote, *statements, port=port, value_size=value_size)[1]
            case "adbc":
                return bare.adbc(remote, *statements, port=port)[1]
            case "clickhouse":
                return bare.clickhouse(remote, *statements, port=port)
            case "trino":
                return bare.trino(remote, *statements, port=port)
        return bare.native(remote, *statements, port=port)[1]

    def bare_best(self, statements: Sequence[str], before: Callable[[], object] = nothing) -> float:
        return best(lambda: self.bare(statements), before)

    def bare_scan(self, sql: str, value_size: int = 64) -> float:
        """COPY is the one way in which libpq streams at full speed."""
        streamed = f"COPY ({sql}) TO STDOUT" if self.source.driver == "libpq" else sql
        return best(lambda: self.bare([streamed], value_size))

    def bare_load(self, sample: Sample) -> float:
        """The sample's rows, by the fastest way that the client library has."""
        file = self._file(sample)
        match self.source.driver:
            case "libpq":
                sql = f"COPY {sample.name} FROM STDIN"
                return bare.native(self.remote, sql, port=self.port, copied=file)[1]
            case "mysql":
                return self.bare([f"LOAD DATA LOCAL INFILE '{file}' INTO TABLE {sample.name}"])
            case "clickhouse":
                head = f"INSERT INTO {sample.name} FORMAT TabSeparated\n"
                return self.bare([head + file.read_text()])
        return self.bare_inserts(sample)

    def bare_inserts(self, sample: Sample, clause: str = "") -> float:
        inserts = [f"{sql} {clause}" for sql in self._inserts(sample, self._file(sample))]
        atomic = "transactions" in self.source.capabilities
        return self.bare(["BEGIN", *inserts, "COMMIT"] if atomic else inserts)

    def _file(self, sample: Sample) -> Path:
        return self._folder / f"{sample.name}.tsv"

    def _inserts(self, sample: Sample, file: Path) -> list[str]:
        forms = [self._literal_form(logical) for logical in sample.table.columns.values()]
        row = f"({', '.join(forms)})"
        lines = file.read_text().splitlines()
        rows = iter([row.format(*line.split("\t")) for line in lines])
        step = max(1, min(5000, INSERT_BYTES // len(row + lines[0])))
        batches = iter(lambda: ", ".join(itertools.islice(rows, step)), "")
        return [f"INSERT INTO {sample.name} VALUES {batch}" for batch in batches]

    def _literal_form(self, logical: str) -> str:
        if logical == "boolean":
            return "{} = 1"
        if re.search("int|numeric|real|double", logical):
            return "{}"
        typed = self.source.family == "trino"
        return f"CAST('{{}}' AS {self.source.column_type(logical)})" if typed else "'{}'"

    def compare(
        self,
        work: str,
        statements: Sequence[str],
        limit: float,
        before: Callable[[], object] = nothing,
        peer_can: bool = True,
    ) -> Result:
        ours = _through(self.ours, statements, before, measure.CAP)
        peer = _through(self.peer, statements, before, PEER_CAP) if self.peer and peer_can else None
        return Result(work, ours, peer, limit, within=WITHIN)
