"""Derby's server through its JDBC driver, from Debian. It has no dialect, so it gets ansi."""

import contextlib

from support.jdbc import JARS, JdbcClient, JdbcError, UnknownEngine, outside_gap, without_zone


class Derby(UnknownEngine):
    name = "derby"
    jars = (f"{JARS}/derbyclient.jar",)
    server_jars = (f"{JARS}/derby.jar", f"{JARS}/derbynet.jar")
    types = {"text": "varchar(32672)", "bytea": "blob", "timestamptz": "timestamp"}

    def server_command(self):
        address = ["-h", self.host, "-p", self.port]
        return [
            "org.apache.derby.drda.NetworkServerControl",
            "start",
            "-noSecurityManager",
            *address,
        ]

    def url(self, database, port=None):
        return (
            f"jdbc:derby://{self.host}:{port or self.port}/memory:{database or 'tests'};create=true"
        )

    def schema(self, database):
        return self.user.upper()

    def open_database(self, name):
        return self.connect(name).execute(f"CREATE SCHEMA {self.user}")

    def drop_database(self, name):
        """Derby reports its success as an error."""
        url = self.url(name).replace("create=", "drop=")
        with contextlib.suppress(JdbcError):
            JdbcClient(self.client_port, url, self.user, self.password)

    def holdable(self, value):
        return outside_gap(without_zone(value))

    def series_query(self, count):
        digits = f"(VALUES {', '.join(map(str, range(10)))})"
        places = range(len(str(count - 1)))
        number = " + ".join(f"{10**place} * t{place}.d" for place in places)
        tables = ", ".join(f"{digits} t{place} (d)" for place in places)
        return f"SELECT 1 + {number} AS n FROM {tables} WHERE {number} < {count}"
