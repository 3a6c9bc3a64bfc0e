"""What every kind of source gives the tests. The kinds are in sources/, one a file."""

import itertools
import re
import secrets
from dataclasses import dataclass, field

from support import sandbox
from support.session import identifier, options_clause

CAPABILITIES = {
    "port": "listens on a port, so that a proxy can stand in front of it",
    "network": "also wants a password, and keeps its tables when it is stopped and started",
    "tls": "can be started with a certificate from support.tls",
    "queries": "lists and kills the wrapper's running queries",
    "sessions": "also has sessions, which it lists while they are idle too",
    "sleep": "has a query that takes as long as asked",
    "transactions": "rolls back writes",
    "savepoints": "rolls back part of a transaction",
    "two_phase": "can prepare a transaction",
    "streaming": "sends a result that the driver need not hold whole",
    "keys": "has primary keys, unique indexes and NOT NULL",
    "conflicts": "also tells which rows ON CONFLICT DO NOTHING must skip",
    "identities": "has identity columns, stored generated columns and cascading deletes",
    "mixed_case": "keeps the letter case of names",
    "table_locks": "can lock a table against its readers",
    "skip_locked": "has FOR SHARE, and SKIP LOCKED that goes before a limit",
    "engines": "has InnoDB, with its choice of a deadlock's victim, and MyISAM",
    "charsets": "has MySQL's character sets besides utf8mb4",
    "icu": "is a PostgreSQL with nondeterministic collations",
    "lengths": "keeps the length that a varchar was declared with",
    "changes": "takes ALTER TABLE, UPDATE, DELETE and ANALYZE as the standard spells them",
}
# What every row store has, and an analytic engine may lack.
ROW_STORE = frozenset(
    {
        "transactions",
        "savepoints",
        "keys",
        "conflicts",
        "lengths",
        "identities",
        "mixed_case",
        "changes",
    }
)
# What a database server has, and an embedded engine or a stand-in may lack.
SERVER = frozenset({"port", "network", "tls", "queries", "sessions", "sleep", "streaming"})

_running = {}


@dataclass
class Table:
    """A table for any source: PostgreSQL's names of the types, and Python's values."""

    name: str
    columns: dict
    rows: list = field(default_factory=list)
    key: tuple = ()
    indexes: tuple = ()


@dataclass
class RemoteSession:
    id: int
    query: str | None  # None while it is idle


class Source:
    """A running source. A subclass starts its server in __init__."""

    name: str  # on the command line
    variant_of = None  # the name of the source whose tests it runs too
    family: str  # whose SQL it speaks
    driver: str  # which of the wrapper's drivers reaches it
    scheme: str
    capabilities = frozenset()
    is_pooled = False
    counts_rows = True  # its catalog gives an import the sizes of tables
    types = {}  # its names for PostgreSQL's types, where they differ; {} takes the "(p,s)"
    import_options = {}  # that its tables need to get the types of their twins
    placeholder = "%s"  # in the statements of its own client
    takes_joins = True  # or else the wrapper sends it neither joins nor subqueries

    host = sandbox.LOOPBACK
    port = None
    user = "tester"  # the wrapper's login, which has no rights over the server as a whole

    def __init__(self, use_tls=False):
        self.use_tls = use_tls
        self.password = secrets.token_hex(8)
        self._numbers = itertools.count(1)

    @classmethod
    def prepare(cls):
        """Get what the extension needs for this source, before it is built."""

    @classmethod
    def running(cls, use_tls=False):
        """The server of this kind that all tests share, started on first use."""
        if (cls, use_tls) not in _running:
            _running[cls, use_tls] = cls(use_tls)
        return _running[cls, use_tls]

    def is_named(self, name):
        """Whether it is that source, or a variant of it."""
        return name in (self.name, self.variant_of)

    def create_database(self, name=None):
        name = name or f"db{next(self._numbers)}"
        return Remote(self, name, self.open_database(name))

    def open_database(self, name):
        """Create a database, and return a DB-API connection to it in autocommit mode."""
        raise NotImplementedError

    def drop_database(self, name):
        raise NotImplementedError

    def schema(self, database):
        """What IMPORT FOREIGN SCHEMA calls the place where the database's tables are."""
        return database

    def server_options(self, database, port=None):
        return {"url": f"{self.scheme}://{self.host}:{port or self.port}/{database}"}

    def mapping_options(self):
        return {"user": self.user, "password": self.password}

    def stored_name(self, name):
        return name

    def quote(self, name):
        return identifier(self.stored_name(name))

    def column_type(self, logical):
        base, modifier = re.fullmatch(r"([^(]+)(.*)", logical).groups()
        return self.types[base].format(modifier) if base in self.types else logical

    def table_statements(self, table):
        """The statements that create the table, empty."""
        name = self.quote(table.name)
        parts = [
            f"{self.quote(column)} {self.column_type(logical)}"
            + (" NOT NULL" if column in table.key else "")
            for column, logical in table.columns.items()
        ]
        if table.key:
            parts.append(f"PRIMARY KEY ({', '.join(map(self.quote, table.key))})")
        return [f"CREATE TABLE {name} ({', '.join(parts)})"] + [
            f"CREATE INDEX {self.quote(f'{table.name}_{column}')} ON {name} ({self.quote(column)})"
            for column in table.indexes
        ]

    def storable(self, table):
        """The table, with any values that this source cannot hold replaced by ones it can."""
        return table

    def adapt(self, value):
        """A Python value in the form that the source's own client takes."""
        return value

    def insert(self, client, table):
        marks = ", ".join([self.placeholder] * len(table.columns))
        rows = [tuple(map(self.adapt, row)) for row in table.rows]
        # Not executemany, which hangs on long values in psycopg 3.1. Short tables have those.
        step = 1 if len(rows) < 100 else 100
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            values = ", ".join([f"({marks})"] * len(batch))
            statement = f"INSERT INTO {self.quote(table.name)} VALUES {values}"
            client.cursor().execute(statement, tuple(itertools.chain(*batch)))

    def series_query(self, count):
        """A query whose column n runs from 1 to count, for making large tables quickly."""
        raise NotImplementedError

    def sleep_query(self, seconds):
        """A query that gives one row with the integer column n, after so many seconds."""
        raise NotImplementedError

    def sessions(self, database=None):
        """The wrapper's sessions, as RemoteSessions."""
        raise NotImplementedError

    def kill(self, session):
        raise NotImplementedError

    def prepared(self, database):
        """The names of the prepared transactions that may have used the database."""
        return []

    def start(self):
        raise NotImplementedError

    def stop(self):
        raise NotImplementedError

    def restart(self):
        self.stop()
        self.start()

    def connect(self, database):
        """A DB-API connection in autocommit mode, which sessions() does not list."""
        raise NotImplementedError

    def shell_command(self, database):
        """The command line of the source's own interactive client, or None without one."""
        return None


class Remote:
    """A database at a source, reached directly and not through the wrapper."""

    def __init__(self, source, name, client):
        self.source = source
        self.name = name
        self.schema = source.schema(name)
        self.client = client

    def table_name(self, name):
        """What the source calls a table that a test has created under this name."""
        return self.source.stored_name(name)

    def execute(self, sql, *params):
        """Run a statement in the source's own SQL, and return its rows."""
        cursor = self.client.cursor()
        cursor.execute(sql, *([params] if params else []))
        return [tuple(row) for row in cursor.fetchall()] if cursor.description else []

    def create_table(self, table):
        for statement in self.source.table_statements(table):
            self.execute(statement)
        if table.rows:
            self.source.insert(self.client, table)

    def create_server(self, db, name="src", port=None, **options):
        """CREATE SERVER and USER MAPPING in db. The port may be a proxy's."""
        server = options_clause({**self.source.server_options(self.name, port), **options})
        mapping = options_clause(self.source.mapping_options())
        db.execute(f"CREATE SERVER {identifier(name)} FOREIGN DATA WRAPPER federate_fdw {server}")
        db.execute(f"CREATE USER MAPPING FOR CURRENT_USER SERVER {identifier(name)} {mapping}")

    def import_schema(self, db, server="src", into="public", only=(), **options):
        options = self.source.import_options | options
        limit = f"LIMIT TO ({', '.join(map(identifier, only))})" if only else ""
        db.execute(
            f"IMPORT FOREIGN SCHEMA {identifier(self.schema)} {limit}"
            f" FROM SERVER {identifier(server)} INTO {identifier(into)} {options_clause(options)}"
        )

    def sessions(self):
        return self.source.sessions(self.name)

    def reconnect(self):
        """Needed after the source was restarted."""
        self.client = self.source.connect(self.name)

    def drop(self):
        self.client.close()
        self.source.drop_database(self.name)
