"""A server that the user already has, for make conformance.

It is reached only through the wrapper's passthrough functions, so it needs no Python client.
Nothing is created there but tables whose names start with a random prefix.
"""

import contextlib
import dataclasses
import itertools
import os
import re
import secrets
import shlex

import psycopg
import pytest

from support.postgres import Postgres
from support.session import identifier
from support.source import Remote, Source
from support.sources.mariadb import MariaDB
from support.sources.sqlite import SQLite

MAX_PARAMETERS = 98  # a function takes 100 arguments


@dataclasses.dataclass(frozen=True)
class Habits:
    """How a family's tables are created. The default schema may name the database or the user."""

    schema: str
    types: dict = dataclasses.field(default_factory=dict)
    quotes: str = '""'
    has_keys: bool = True
    table_options: str = ""
    inserts_many_rows: bool = True
    empty_is_null: bool = False


def _types(text):
    return dict(pair.split("=") for pair in text.split("; "))


HADOOP = _types(
    "integer=int; numeric=decimal{}; real=float; double precision=double; varchar=string; "
    "text=string; bytea=binary; timestamptz=timestamp"
)
HABITS = {
    "mysql": Habits("{database}", MariaDB.types, "``", table_options=" CHARSET utf8mb4"),
    "postgresql": Habits("public"),
    "sqlite": Habits("main", SQLite.types),
    "duckdb": Habits("main"),
    "sqlserver": Habits(
        "dbo",
        _types(
            "boolean=bit; varchar=nvarchar{}; text=nvarchar(max); bytea=varbinary(max); "
            "timestamp=datetime2(6); timestamptz=datetimeoffset(6)"
        ),
    ),
    "oracle": Habits(
        "{user}",
        _types(
            "smallint=number(5); integer=number(10); bigint=number(19); numeric=number{}; "
            "real=binary_float; double precision=binary_double; boolean=number(1); "
            "varchar=nvarchar2{}; text=nclob; bytea=blob; timestamptz=timestamp with time zone"
        ),
        inserts_many_rows=False,
        empty_is_null=True,
    ),
    "db2": Habits("{user}", _types("text=clob(16M); bytea=blob(16M); timestamptz=timestamp")),
    "hana": Habits(
        "{user}",
        _types(
            "numeric=decimal{}; varchar=nvarchar{}; text=nclob; bytea=blob; timestamptz=timestamp"
        ),
        inserts_many_rows=False,
    ),
    "impala": Habits("{database}", HADOOP, "``", has_keys=False),
    "hive": Habits("{database}", HADOOP, "``", has_keys=False),
    "doris": Habits(
        "{database}",
        HADOOP | _types("bytea=string; timestamp=datetime(6); timestamptz=datetime(6)"),
        "``",
        has_keys=False,
        table_options=" DISTRIBUTED BY RANDOM PROPERTIES ('replication_num' = '1')",
    ),
}
FAMILIES = {"mariadb": "mysql", "oceanbase": "mysql", "postgres": "postgresql"}


def server_environment():
    """Vendors' drivers find their libraries and settings through the environment."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PG")}


def kind_for(url):
    scheme = url.lower().removeprefix("jdbc:").partition(":")[0]
    family = FAMILIES.get(scheme, scheme)
    if family not in HABITS:
        raise ValueError(f"URL must start with one of {', '.join([*HABITS, *FAMILIES])}")
    return type("External", (External,), {"url": url, "family": family, "habits": HABITS[family]})


class External(Source):
    name = "external"
    driver = None
    url: str
    habits: Habits

    def __init__(self, use_tls=False):
        super().__init__(use_tls)
        self.types = self.habits.types
        self.user = os.environ.get("USER")
        self.password = os.environ.get("PASSWORD")
        self._loader = Postgres(env=server_environment())

    def create_database(self, name=None):
        return Scratch(self, self._loader.open_database())

    def schema(self, database):
        in_url = re.search(r"//[^/]*/([^?;]+)", self.url)
        names = {"database": in_url[1] if in_url else "default", "user": (self.user or "").upper()}
        return os.environ.get("SCHEMA") or self.habits.schema.format(**names)

    def server_options(self, database, port=None):
        pairs = (word.split("=", 1) for word in shlex.split(os.environ.get("OPTIONS", "")))
        return {"url": self.url, **dict(pairs)}

    def quote(self, name):
        return self.habits.quotes[0] + name + self.habits.quotes[1]

    def storable(self, table):
        if not self.habits.empty_is_null:
            return table
        rows = [tuple(None if value in ("", b"") else value for value in row) for row in table.rows]
        return dataclasses.replace(table, rows=rows)

    def table_statements(self, table):
        if not self.habits.has_keys:
            table = dataclasses.replace(table, key=(), indexes=())
        create, *indexes = super().table_statements(table)
        return [create + self.habits.table_options, *indexes]


class Scratch(Remote):
    """The tables of one test, among those that the user's database already has."""

    def __init__(self, source, session):
        super().__init__(source, f"federate_{secrets.token_hex(3)}", session)
        self._tables = set()
        self.create_server(session)

    def table_name(self, name):
        self._tables.add(f"{self.name}_{name}")
        return f"{self.name}_{name}"

    def execute(self, sql):
        if sql.startswith(("SELECT", "EXPLAIN")):
            rows = self.client.column("SELECT federate_query_json('src', %s)", sql)
            return [tuple(row.values()) for row in rows]
        if self.name not in sql:
            pytest.skip("its SQL names tables that may be the user's own")
        self.client.execute("SELECT federate_execute('src', %s)", sql)
        return []

    def create_table(self, table):
        name = self.table_name(table.name)
        for statement in self.source.table_statements(dataclasses.replace(table, name=name)):
            self.execute(statement)
        types = list(table.columns.values())
        if self.source.family == "sqlite":  # its REAL is a double
            types = ["double precision" if type == "real" else type for type in types]
        has_long_values = {"text", "bytea"} & set(types)
        one_by_one = has_long_values or not self.source.habits.inserts_many_rows
        step = 1 if one_by_one else MAX_PARAMETERS // len(types)
        for start in range(0, len(table.rows), step):
            self._insert(name, types, table.rows[start : start + step])

    def _insert(self, name, types, rows):
        numbers = itertools.count(1)
        marks = ", ".join(f"({', '.join(f'${next(numbers)}' for _ in types)})" for _ in rows)
        arguments = ", ".join(f"CAST(%s AS {type})" for type in types * len(rows))
        self.client.execute(
            f"SELECT federate_execute('src', %s, {arguments})",
            f"INSERT INTO {self.source.quote(name)} VALUES {marks}",
            *itertools.chain(*rows),
        )

    def import_schema(self, db, server="src", into="public", only=(), **options):
        super().import_schema(db, server, into, [self.table_name(name) for name in only], **options)
        for name in only:
            imported = f"{identifier(into)}.{identifier(self.table_name(name))}"
            db.execute(f"ALTER FOREIGN TABLE {imported} RENAME TO {identifier(name)}")

    def drop(self):
        # A new session, since an interrupted test may have left its own busy.
        self.client.close()
        with self.client.another() as self.client:
            for name in self._tables:
                with contextlib.suppress(psycopg.DatabaseError):
                    self.execute(f"DROP TABLE {self.source.quote(name)}")
