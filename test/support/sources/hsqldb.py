"""HSQLDB's server through its JDBC driver, from Debian. It has no dialect, so it gets ansi."""

import contextlib

from support.jdbc import JARS, JdbcClient, UnknownEngine, outside_gap


class HSQLDB(UnknownEngine):
    name = "hsqldb"
    jars = (f"{JARS}/hsqldb.jar",)
    types = {
        "text": "varchar(16M)",
        "bytea": "varbinary(16M)",
        "timestamptz": "timestamp with time zone",
        "time": "time(6)",
    }

    def server_command(self):
        address = ["--address", self.host, "--port", self.port]
        return ["org.hsqldb.server.Server", *address, "--remote_open", "true"]

    def url(self, database, port=None):
        name = database or "tests"
        return f"jdbc:hsqldb:hsql://{self.host}:{port or self.port}/{name};mem:{name}"

    def open_database(self, name):
        """The server gives a new database the one user SA."""
        with contextlib.closing(JdbcClient(self.client_port, self.url(name), "SA", "")) as admin:
            admin.execute(f"CREATE USER \"{self.user}\" PASSWORD '{self.password}' ADMIN")
            admin.execute("SET DATABASE TRANSACTION CONTROL MVCC")
        return self.connect(name)

    def connect(self, database):
        if database is None:
            return JdbcClient(self.client_port, self.url(None), "SA", "")
        return super().connect(database)

    def holdable(self, value):
        return outside_gap(value)

    def series_query(self, count):
        return f"SELECT n FROM unnest(sequence_array(1, {count}, 1)) series (n)"
