"""MariaDB, from Debian."""

import contextlib
import datetime
import signal
from pathlib import Path

import pymysql

from support import cache, sandbox, tls
from support.source import ROW_STORE, SERVER, RemoteSession, Source

FLAGS = [
    "--skip-name-resolve",
    "--skip-log-bin",
    "--performance-schema=OFF",
    "--character-set-server=utf8mb4",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-doublewrite=OFF",
    "--innodb-use-native-aio=OFF",
    # Not UTC, so that a session which fails to set its own time zone shows.
    "--default-time-zone=+05:30",
]
DIGITS = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10))


class MariaDB(Source):
    name = "mariadb"
    family = "mysql"
    driver = "mysql"
    scheme = "mysql"
    capabilities = ROW_STORE | SERVER | {"table_locks", "skip_locked", "two_phase"}
    capabilities |= {"engines", "charsets"}
    types = {
        "numeric": "decimal{}",
        "real": "float",
        "boolean": "bit(1)",
        "text": "longtext",
        "bytea": "longblob",
        "timestamp": "datetime(6)",
        "timestamptz": "timestamp(6) NULL",
    }
    environment = {}  # of the server
    flags = []  # these override FLAGS
    client_settings = "time_zone = '+00:00'"  # of the tests' own sessions

    def __init__(self, use_tls=False):
        super().__init__(use_tls)
        self.folder = sandbox.folder(self.name)
        self.port = sandbox.free_port()
        cache.copy_data_folder(self.folder / "data", self.program(), self.initialize_command)
        self.start()
        self.admin("DROP USER IF EXISTS root@'127.0.0.1', root@'::1'")
        self.admin("CREATE USER %s@'%%' IDENTIFIED BY %s", self.user, self.password)
        self.admin("GRANT ALL ON `%%`.* TO %s@'%%'", self.user)

    def program(self):
        return Path("/usr/sbin/mariadbd")

    def initialize_command(self, folder):
        flags = ["--auth-root-authentication-method=normal", "--skip-test-db", *self.own_flags()]
        return ["mariadb-install-db", "--no-defaults", f"--datadir={folder}", *flags]

    def own_flags(self):
        return ["--innodb-log-file-size=16M", "--debug-no-sync"]

    def start(self):
        command = [self.program(), "--no-defaults", *FLAGS, *self.own_flags(), *self.flags]
        command += [f"--datadir={self.folder}/data", f"--tmpdir={self.folder}"]
        command += [f"--socket={self.folder}/socket", f"--bind-address={self.host}"]
        command += [f"--port={self.port}"]
        if self.use_tls:
            command += [f"--ssl-cert={tls.certificate().cert}", f"--ssl-ca={tls.authority().cert}"]
            command += [f"--ssl-key={tls.certificate().key}"]
        self.process = sandbox.Process(
            command, self.folder / "log", signal.SIGKILL, self.environment
        )
        self._admin = self.process.wait_for(lambda: self.connect(None), pymysql.OperationalError)

    def stop(self):
        self._admin.close()
        self.process.stop(signal.SIGTERM)

    def connect(self, database):
        return pymysql.connect(
            unix_socket=str(self.folder / "socket"),
            user="root",
            database=database,
            charset="utf8mb4",
            autocommit=True,
            init_command=f"SET {self.client_settings}",
        )

    def shell_command(self, database):
        flags = ["--no-defaults", "--default-character-set=utf8mb4", "--user=root"]
        return ["mariadb", *flags, f"--socket={self.folder}/socket", database]

    def admin(self, sql, *params):
        """Run a statement as the server's administrator, and return its rows."""
        with self._admin.cursor() as cursor:
            cursor.execute(sql, params or None)
            return list(cursor.fetchall())

    def open_database(self, name):
        self.admin(f"CREATE DATABASE {self.quote(name)}")
        return self.connect(name)

    def drop_database(self, name):
        for session in self.sessions(name):
            self.kill(session)
        sandbox.wait_until(lambda: self._roll_back_prepared(name), "prepared transactions to end")
        self.admin(f"DROP DATABASE IF EXISTS {self.quote(name)}")

    def prepared(self, database):
        names = (row[-1] for row in self.admin("XA RECOVER"))
        return [name.decode() if isinstance(name, bytes) else name for name in names]

    def _roll_back_prepared(self, database):
        """Returns whether there were none. One is refused until its session has ended."""
        names = self.prepared(database)
        for name in names:
            with contextlib.suppress(pymysql.Error):
                self.admin("XA ROLLBACK %s", name)
        return not names

    def quote(self, name):
        return "`" + name.replace("`", "``") + "`"

    def adapt(self, value):
        if isinstance(value, datetime.datetime) and value.tzinfo:
            return value.astimezone(datetime.UTC).replace(tzinfo=None)
        return value

    def series_query(self, count):
        places = range(len(str(count - 1)))
        number = " + ".join(f"{10**place} * t{place}.d" for place in places)
        tables = ", ".join(f"({DIGITS}) t{place}" for place in places)
        return f"SELECT 1 + {number} AS n FROM {tables} WHERE {number} < {count} ORDER BY 1"

    def sleep_query(self, seconds):
        return f"SELECT sleep({seconds}) AS n"

    def sessions(self, database=None):
        found = self.admin(
            "SELECT id, info, db FROM information_schema.processlist WHERE user = %s", self.user
        )
        return [RemoteSession(id, query) for id, query, db in found if database in (None, db)]

    def kill(self, session):
        # It may have ended since it was listed.
        with contextlib.suppress(pymysql.OperationalError):
            self.admin(f"KILL {session.id}")
