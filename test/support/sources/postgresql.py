"""A second PostgreSQL server, whose settings differ from the local one's where they can."""

from support.postgres import Postgres
from support.source import ROW_STORE, SERVER, RemoteSession, Source


class PostgreSQL(Source):
    name = "postgresql"
    family = "postgresql"
    driver = "libpq"
    scheme = "postgresql"
    capabilities = ROW_STORE | SERVER | {"table_locks", "skip_locked", "icu", "two_phase"}

    # Swedish puts å, ä and ö after z, unlike both of the local collations.
    collation = "sv_SE.UTF-8"
    server_settings = {"timezone": "Asia/Kolkata", "datestyle": "German, DMY"}

    def __init__(self, use_tls=False):
        super().__init__(use_tls)
        self.server = self.create_postgres()
        self.port = self.server.port
        self.admin(f"CREATE ROLE {self.user} LOGIN PASSWORD %s", self.password)
        self.admin("ALTER ROLE postgres SET datestyle = ISO")

    def create_postgres(self):
        return Postgres(self.use_tls, **self.server_settings)

    def start(self):
        self.server.start()

    def stop(self):
        self.server.stop()

    def connect(self, database):
        return self.server.connect(database, options=f"-c role={self.user}").connection

    def shell_command(self, database):
        return self.server.psql_command(database, self.user)

    def admin(self, sql, *params):
        """Run a statement as the server's administrator, and return its rows."""
        cursor = self.server.admin.execute(sql, *params)
        return cursor.fetchall() if cursor.description else []

    def open_database(self, name):
        return self.connect(self.server.create_database(name, self.collation, owner=self.user))

    def drop_database(self, name):
        self.server.drop_database(name)

    def schema(self, database):
        return "public"

    def series_query(self, count):
        return f"SELECT n FROM generate_series(1, {count}) n"

    def sleep_query(self, seconds):
        return f"SELECT 0 AS n FROM pg_sleep({seconds})"

    def sessions(self, database=None):
        found = self.admin(
            "SELECT pid, CASE state WHEN 'active' THEN query END, datname FROM pg_stat_activity"
            " WHERE usename = %s AND client_port IS NOT NULL",
            self.user,
        )
        return [RemoteSession(id, query) for id, query, db in found if database in (None, db)]

    def prepared(self, database):
        return self.server.prepared(database)

    def kill(self, session):
        self.admin("SELECT pg_terminate_backend(%s)", session.id)
