"""Money that moves between a local table and sources, for the tests of atomic commit."""

import contextlib
from dataclasses import dataclass

import psycopg

from support.linked import in_background
from support.proxy import Proxy
from support.sandbox import wait_until
from support.source import Remote, Table

# What the wrapper sends at each step, on any source that can prepare transactions.
PREPARE = "PREPARE TRANSACTION '|XA PREPARE '"
COMMIT_PREPARED = "COMMIT PREPARED '|XA COMMIT '[^']*'(?! ONE)"
ROLLBACK_PREPARED = "ROLLBACK PREPARED '|XA ROLLBACK 'federate"
COMMIT = "(?<!XA )COMMIT(?!TED| PREPARED)|ONE PHASE"
LIST_PREPARED = "pg_prepared_xacts|XA RECOVER"


@dataclass
class Branch:
    """A source's table of entries, which is NAME.entries in the local database."""

    name: str
    remote: Remote
    proxy: Proxy | None

    def entries(self):
        """The committed ones, as the source's own clients see them."""
        return sorted(id for (id,) in self.remote.execute("SELECT id FROM entries"))

    def prepared(self):
        return self.remote.source.prepared(self.remote.name)


class Bank(contextlib.ExitStack):
    """A transfer leaves an entry with its id in the local table and at each branch."""

    def __init__(self, db):
        super().__init__()
        self.db = db
        self.branches = []
        db.execute("CREATE TABLE entries (id integer PRIMARY KEY)")

    def add(self, source, name, **options):
        """Add a branch in a new database of the source, behind a proxy if it has a port."""
        remote = source.create_database()
        self.callback(remote.drop)
        remote.create_table(Table("entries", {"id": "integer"}, key=("id",)))
        proxy = self.enter_context(Proxy(source.port)) if source.port else None
        remote.create_server(self.db, name, port=proxy and proxy.port, **options)
        self.db.execute(f"CREATE SCHEMA {name}")
        remote.import_schema(self.db, name, name)
        self.branches.append(Branch(name, remote, proxy))
        return self.branches[-1]

    def session(self, **changes):
        return self.enter_context(self.db.another(**changes))

    def begin(self, id, db=None, local=True):
        """Make a transfer, all but its COMMIT."""
        schemas = [branch.name for branch in self.branches] + ["public"] * local
        inserts = (f"INSERT INTO {schema}.entries VALUES ({id})" for schema in schemas)
        (db or self.db).execute("; ".join(["BEGIN", *inserts]))

    def transfer(self, id, db=None):
        self.begin(id, db)
        (db or self.db).execute("COMMIT")

    def commit_until(self, trap, db=None):
        """Start COMMIT, and return a Future for its outcome() once the trap has sprung."""
        future = in_background(outcome, db or self.db, "COMMIT")
        trap.wait()
        return future

    def entries(self):
        """Those of the local table, and then of each branch."""
        local = self.db.column("SELECT id FROM entries ORDER BY id")
        return [local] + [branch.entries() for branch in self.branches]

    def await_recovery(self):
        wait_until(lambda: not any(b.prepared() for b in self.branches), "recovery", timeout=20)

    def check(self, *ids):
        """Once nothing is prepared, each database has exactly these transfers."""
        self.await_recovery()
        assert self.entries() == [list(ids)] * (1 + len(self.branches))


def outcome(db, sql):
    """Run a statement, and return "done", its SQLSTATE, or "gone" if the session has ended."""
    try:
        db.execute(sql)
    except psycopg.Error as error:
        return "gone" if db.connection.closed else error.sqlstate
    return "done"


@contextlib.contextmanager
def preparing(source):
    """The source, with an account that may prepare. On MySQL that takes a privilege."""
    with contextlib.ExitStack() as stack:
        if source.is_named("mysql"):
            source.admin(f"GRANT XA_RECOVER_ADMIN ON *.* TO {source.user}")
            stack.callback(source.admin, f"REVOKE XA_RECOVER_ADMIN ON *.* FROM {source.user}")
        yield source
