"""OceanBase's engine in MySQL mode, as its makers publish it on PyPI."""

import signal

import pymysql

from support import cache, sandbox
from support.source import ROW_STORE, SERVER, Source
from support.sources.mariadb import MariaDB


class OceanBase(MariaDB):
    name = "oceanbase"
    capabilities = (ROW_STORE | SERVER) - {"tls", "mixed_case"}
    types = MariaDB.types | {"uuid": "char(36)"}

    def __init__(self, use_tls=False):
        Source.__init__(self, use_tls)
        self.folder = sandbox.folder(self.name)
        self.port = sandbox.free_port()
        self.start()
        self.admin("SET GLOBAL time_zone = '+05:30'")
        # With this edition's default, it takes half a minute to find a deadlock.
        self.admin("ALTER SYSTEM SET _lcl_op_interval = '30ms'")
        self.admin("CREATE USER %s@'%%' IDENTIFIED BY %s", self.user, self.password)
        self.admin("GRANT ALL ON `%%`.* TO %s@'%%'", self.user)

    def prepared(self, database):
        """It has no XA RECOVER, and the wrapper prepares nothing there."""
        return []

    def start(self):
        python = cache.pypi("seekdb-1.4", "pylibseekdb==1.4.*") / "bin/python"
        script = sandbox.share(sandbox.CHECKOUT / "test/tools/serve_seekdb.py")
        command = [python, script, self.folder / "data", self.port]
        self.process = sandbox.Process(command, self.folder / "log", signal.SIGTERM)
        self._admin = self.process.wait_for(lambda: self.connect(None), pymysql.OperationalError)

    def connect(self, database):
        return pymysql.connect(
            host=self.host,
            port=self.port,
            user="root",
            database=database,
            charset="utf8mb4",
            autocommit=True,
            init_command="SET time_zone = '+00:00', ob_query_timeout = 600000000",
        )

    def insert(self, client, table):
        """It would gather statistics only later, on a schedule."""
        super().insert(client, table)
        client.cursor().execute(f"ANALYZE TABLE {self.quote(table.name)}")

    def shell_command(self, database):
        flags = ["--no-defaults", "--default-character-set=utf8mb4", "--user=root"]
        return ["mariadb", *flags, f"--host={self.host}", f"--port={self.port}", database]
