"""Sources that are written in Java, and which the tests too can reach only through JDBC."""

import dataclasses
import decimal
import signal
import socket
from datetime import UTC, date, datetime

from support import cache, sandbox
from support.source import Source

JARS = "/usr/share/java"
JAVA_FLAGS = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
JAVA_FLAGS += ["-Duser.timezone=UTC", "-Dfile.encoding=UTF-8"]

LETTERS = {bool: "z", int: "i", float: "f", decimal.Decimal: "d"}
PARSERS = {"i": int, "f": float, "d": decimal.Decimal, "s": str, "z": lambda t: t.lower() == "true"}


class JdbcError(Exception):
    pass


def compiled(pattern, class_path="."):
    """The folder with the classes of some of the checkout's Java files."""
    files = sorted(sandbox.CHECKOUT.glob(pattern))
    name = f"java-{files[-1].stem}-{cache.digest(*(file.read_text() for file in files))}"
    return cache.entry(
        name, lambda folder: sandbox.run("javac", "-cp", class_path, "-d", folder, *files)
    )


def outside_gap(value):
    """Java's old calendar lacks ten days of 1582."""
    is_near = isinstance(value, date) and (value.year, value.month) == (1582, 10)
    return value.replace(month=11) if is_near else value


def without_zone(value):
    is_instant = isinstance(value, datetime) and value.tzinfo
    return value.astimezone(UTC).replace(tzinfo=None) if is_instant else value


def _encode(value):
    if value is None:
        return "n"
    if isinstance(value, bytes):
        return "b" + value.hex()
    return LETTERS.get(type(value), "s") + str(value).encode().hex()


def _decode(field):
    data = bytes.fromhex(field[1:])
    return None if field == "n" else data if field[0] == "b" else PARSERS[field[0]](data.decode())


class JdbcClient:
    """Talks to tools/ServeJdbc.java, in the shape of DB-API. It is its own cursor."""

    def __init__(self, port, url, user, password):
        with socket.create_connection((sandbox.LOOPBACK, port)) as connection:
            self._file = connection.makefile("rw")
        self.execute(url, (user, password))

    def cursor(self):
        return self

    def close(self):
        self._file.close()

    def execute(self, sql, params=()):
        print(*map(_encode, (sql, *params)), sep="\t", file=self._file, flush=True)
        status, *fields = self._file.readline().rstrip("\n").split("\t")
        if status != "ok":
            raise JdbcError(_decode(fields[0]) if fields else "the server has ended")
        self.description, *cells = map(_decode, fields)
        self._rows = list(zip(*[iter(cells)] * self.description, strict=True))
        return self

    def fetchall(self):
        return self._rows


class JavaSource(Source):
    """A subclass names its jars and its server's main class."""

    driver = "jdbc"
    placeholder = "?"
    jars: tuple[str, ...]  # of the driver
    server_jars: tuple[str, ...] = ()
    java_flags = ["-Xmx512m"]
    environment: dict[str, str] = {}

    def __init__(self, use_tls=False):
        super().__init__(use_tls)
        self.folder = sandbox.folder(self.name)
        self.port = sandbox.free_port()
        self.client_port = sandbox.free_port()
        self.start()

    def server_command(self):
        """The server's main class and its arguments."""
        raise NotImplementedError

    def url(self, database, port=None):
        raise NotImplementedError

    def start(self):
        classes = compiled("test/tools/ServeJdbc.java")
        class_path = ":".join([str(classes), *self.jars, *self.server_jars])
        command = [
            "java",
            *JAVA_FLAGS,
            *self.java_flags,
            "-cp",
            class_path,
            f"-Djava.io.tmpdir={self.folder}",
            "ServeJdbc",
        ]
        command += [self.client_port, *self.server_command()]
        self.process = sandbox.Process(
            command, self.folder / "log", signal.SIGKILL, self.environment
        )
        self._admin = self.process.wait_for(lambda: self.connect(None), (OSError, JdbcError))

    def stop(self):
        self.process.stop()

    def connect(self, database):
        return JdbcClient(self.client_port, self.url(database), self.user, self.password)

    def holdable(self, value):
        """The value, or one like it that the source can hold."""
        return value

    def storable(self, table):
        rows = [tuple(map(self.holdable, row)) for row in table.rows]
        return dataclasses.replace(table, rows=rows)

    def server_options(self, database, port=None):
        return {"url": self.url(database, port), "driver_url": ",".join(self.jars)}


class UnknownEngine(JavaSource):
    """An engine without a dialect, which folds names to upper case as the standard says."""

    family = "ansi"
    takes_joins = False
    counts_rows = False
    capabilities = frozenset({"port", "keys", "lengths", "changes"})

    def open_database(self, name):
        """Each is made by its first connection."""
        return self.connect(name)

    def drop_database(self, name):
        self.connect(name).execute("SHUTDOWN")

    def schema(self, database):
        return "PUBLIC"

    def server_options(self, database, port=None):
        return super().server_options(database, port) | {"lower_case_names": "true"}

    def stored_name(self, name):
        return name.upper() if name.islower() else name

    def insert(self, client, table):
        """One row at a time, since some engines cannot type the parameters of a longer list."""
        marks = ", ".join("?" * len(table.columns))
        for row in table.rows:
            statement = f"INSERT INTO {self.quote(table.name)} VALUES ({marks})"
            client.execute(statement, tuple(map(self.adapt, row)))
