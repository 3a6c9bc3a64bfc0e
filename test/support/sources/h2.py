"""H2's server through its JDBC driver, from Debian. It has no dialect, so it gets ansi."""

from support.jdbc import JARS, UnknownEngine


class H2(UnknownEngine):
    name = "h2"
    jars = (f"{JARS}/h2.jar",)
    java_flags = [*UnknownEngine.java_flags, f"-Dh2.bindAddress={UnknownEngine.host}"]
    types = {
        "text": "varchar",
        "bytea": "varbinary",
        "timestamptz": "timestamp with time zone",
        "time": "time(6)",
    }

    def server_command(self):
        return ["org.h2.tools.Server", "-tcp", "-tcpPort", self.port, "-ifNotExists"]

    def url(self, database, port=None):
        address = f"{self.host}:{port or self.port}"
        return f"jdbc:h2:tcp://{address}/mem:{database or 'tests'};DB_CLOSE_DELAY=-1"

    def series_query(self, count):
        return f"SELECT x AS n FROM system_range(1, {count})"
