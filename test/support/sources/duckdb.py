"""DuckDB files, through the ADBC driver in conda-forge's libduckdb."""

import dataclasses
import shutil
import signal
from multiprocessing.connection import Client

from support import adbc, sandbox
from support.source import Source


class DuckDBError(Exception):
    pass


class DuckDBClient:
    """Talks to tools/serve_duckdb.py, in the shape of DB-API. It is its own cursor."""

    def __init__(self, address, path):
        self._connection = Client(str(address))
        self._connection.send(str(path))
        self.description = None

    def cursor(self):
        return self

    def close(self):
        self._connection.close()

    def execute(self, sql, params=(), rows=None):
        """The statement may read the given rows as the table "given"."""
        self._connection.send((sql, params, rows))
        answer = self._connection.recv()
        if isinstance(answer, str):
            raise DuckDBError(answer)
        self.description, self._rows = answer
        return self

    def fetchall(self):
        return self._rows


class DuckDB(Source):
    name = "duckdb"
    family = "duckdb"
    driver = "adbc"
    scheme = "duckdb"
    capabilities = frozenset(
        {"transactions", "streaming", "keys", "conflicts", "mixed_case", "changes"}
    )
    types = {"numeric": "decimal{}", "jsonb": "json"}
    placeholder = "?"
    scripts = ["serve_duckdb.py", "serve_flight.py", "flight_messages.py"]

    @classmethod
    def prepare(cls):
        adbc.enable()

    def __init__(self, use_tls=False):
        super().__init__(use_tls)
        self.folder = sandbox.folder(self.name)
        self.address = self.folder / "admin"
        for script in self.scripts:
            shutil.copy(sandbox.CHECKOUT / "test/tools" / script, self.folder)
        self.start()

    def command(self):
        return ["serve_duckdb.py", self.address]

    def start(self):
        self.address.unlink(missing_ok=True)
        command = [adbc.python(), *self.command()]
        self.process = sandbox.Process(command, self.folder / "log", signal.SIGKILL)
        self.process.wait_for(lambda: self.connect("probe").close(), OSError)

    def stop(self):
        self.process.stop()

    def path(self, database):
        return self.folder / f"{database}.db"

    def connect(self, database):
        return DuckDBClient(self.address, self.path(database))

    def shell_command(self, database):
        return ["duckdb", self.path(database)]

    def open_database(self, name):
        return self.connect(name).execute("SELECT 1")

    def drop_database(self, name):
        self.path(name).unlink()

    def schema(self, database):
        return "main"

    def server_options(self, database, port=None):
        return {"url": f"duckdb://{self.path(database)}"}

    def mapping_options(self):
        return {}

    def table_statements(self, table):
        """An index would keep the table from being altered."""
        return super().table_statements(dataclasses.replace(table, indexes=()))

    def insert(self, client, table):
        client.execute(f"INSERT INTO {self.quote(table.name)} FROM given", rows=table.rows)

    def series_query(self, count):
        return f"SELECT n FROM generate_series(1, {count}) series(n)"
