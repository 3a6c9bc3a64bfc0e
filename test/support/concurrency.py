"""Sessions that compete for the rows of a source, and ways to see that one of them waits."""

import contextlib

import psycopg

from support.linked import Linked, in_background
from support.sandbox import wait_until

LEVELS = ("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE")


def row_waits(source):
    """How many sessions wait for a lock at the source. SQLite cannot tell."""
    if source.family == "postgresql":
        return source.admin("SELECT count(*) FROM pg_locks WHERE NOT granted")[0][0]
    if source.is_named("oceanbase"):
        waiters = "SELECT count(DISTINCT session_id) FROM oceanbase.V$OB_LOCKS WHERE block = 1"
        return source.admin(waiters)[0][0]
    if source.family == "mysql":
        return int(source.admin("SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'")[0][1])
    return 0


def outcome(session, sql):
    """A statement's rows, or else the number that it changed, or else its SQLSTATE."""
    try:
        cursor = session.execute(sql)
    except psycopg.Error as error:
        if error.sqlstate is None:
            raise
        session.last_error = str(error)
        return error.sqlstate
    return cursor.fetchall() if cursor.description else cursor.rowcount


class Contest(Linked):
    """The remote table n, with the rows (1, 10) to (5, 50), and any number of local sessions."""

    def __init__(self, db, remote):
        super().__init__(db, remote)
        self._sessions = []

    def session(self, first_statement=None):
        self._sessions.append(self.db.another())
        if first_statement:
            self._sessions[-1].execute(first_statement)
        return self._sessions[-1]

    def close(self):
        for session in self._sessions:
            with contextlib.suppress(psycopg.Error):
                session.connection.cancel()
            session.close()

    def stored(self, id):
        """The committed v of a row of n."""
        return self.remote.execute(f"SELECT v FROM n WHERE id = {id}")[0][0]

    def waits_locally(self, session):
        return self.db.value("SELECT pg_blocking_pids(%s) <> '{}'", session.pid)

    def start_waiting(self, session, sql, locally=False):
        """Start a statement that must wait for a lock, and return a Future for its outcome."""
        before = row_waits(self.source)
        future = in_background(outcome, session, sql)

        def is_waiting():
            return self.waits_locally(session) if locally else row_waits(self.source) > before

        wait_until(lambda: future.done() or is_waiting(), f"a wait in: {sql}", timeout=20)
        assert not future.done(), f"{future.result()} without a wait from: {sql}"
        return future
