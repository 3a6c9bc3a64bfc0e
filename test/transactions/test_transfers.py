"""Transfers over three databases under seeded faults, at each step of a commit and of recovery.

TRANSFER_FAULTS and SEED say how many faults and which; see make soak. The moment of a fault
depends on the scheduler too, so no check assumes that it hit or missed.
"""

import collections
import itertools
import os
import random
import signal
import time

import pytest

from support import registry
from support.bank import (
    COMMIT_PREPARED,
    LIST_PREPARED,
    PREPARE,
    ROLLBACK_PREPARED,
    Bank,
    outcome,
    preparing,
)
from support.linked import in_background
from support.postgres import Postgres
from support.source import Table

FAULTS = int(os.environ.get("TRANSFER_FAULTS", "12"))
SEED = int(os.environ.get("SEED", "1"))
DEADLINE = 60
CLIENTS = 2
BALANCE = 1000

# A fault strikes while the proxy holds back a statement or its answer, or at any moment.
COMMIT_STEPS = {"write": "UPDATE ", "prepare": PREPARE, "commit": COMMIT_PREPARED}
RECOVERY_STEPS = {
    "recovery's list": LIST_PREPARED,
    "recovery's commit": COMMIT_PREPARED,
    "recovery's rollback": ROLLBACK_PREPARED,
}
STEPS = [*COMMIT_STEPS, *RECOVERY_STEPS, "any moment"]

# A restart costs a hundred times what the others do.
WEIGHTS = {
    "cut": 25,
    "cut one end": 10,
    "cancel": 15,
    "terminate": 15,
    "kill at source": 15,
    "kill -9": 10,
    "restart": 5,
    "restart source": 3,
    "crash source": 2,
}

RECOVERY_WORKERS = "SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'federate_fdw %'"


def crash(source):
    """Stop the source without a shutdown, and start it again."""
    if source.family == "postgresql":
        source.server.stop(signal.SIGQUIT)
    else:
        source.process.stop(signal.SIGKILL)
    source.start()


@pytest.fixture
def source(source_kind):
    """A server of this test's own, which loses no commit in a crash."""
    flags = [*source_kind.flags, "--innodb-flush-log-at-trx-commit=2"]
    server = type("Durable", (source_kind,), {"flags": flags})()
    with preparing(server):
        yield server
    server.stop()


class Storm:
    """In each round, every client transfers between its own accounts, and a fault strikes."""

    def __init__(self, postgres, bank):
        self.postgres = postgres
        self.bank = bank
        self.chance = random.Random(SEED)
        self.ids = itertools.count(1)
        self.clients = []
        self.duration = 0
        self.outcomes = collections.Counter()

        accounts = [(client, BALANCE) for client in range(CLIENTS)]
        table = Table("accounts", {"id": "integer", "balance": "integer"}, accounts, key=("id",))
        for branch in bank.branches:
            branch.remote.create_table(table)
            branch.remote.import_schema(bank.db, branch.name, branch.name, only=["accounts"])
        bank.db.execute("CREATE TABLE accounts AS TABLE a.accounts")
        self.reconnect()

    def reconnect(self):
        for db in self.clients:
            db.close()
        self.clients = [self.bank.db.another() for _ in range(CLIENTS)]
        if outcome(self.bank.db, "SELECT") != "done":
            self.bank.db.close()
            self.bank.db = self.bank.db.another()

    def transfer(self, client, id):
        """Return how it ended, for its client."""
        db = self.clients[client]
        statements = ["BEGIN"]
        for schema, amount in (("a", 1), ("b", 2), ("public", -3)):
            statements += [
                f"UPDATE {schema}.accounts SET balance = balance + {amount} WHERE id = {client}",
                f"INSERT INTO {schema}.entries VALUES ({id})",
            ]
        result = outcome(db, "; ".join(statements))
        return outcome(db, "COMMIT") if result == "done" else result

    def start_transfers(self):
        ids = [next(self.ids) for _ in range(CLIENTS)]
        return {id: in_background(self.transfer, client, id) for client, id in enumerate(ids)}

    def strike(self, fault, branch, trap, pids):
        source, admin = branch.remote.source, self.postgres.admin
        if fault == "cut":
            branch.proxy.cut()
        elif fault == "cut one end":
            trap.cut_client() if trap else branch.proxy.half_close()
        elif fault in ("cancel", "terminate"):
            for pid in pids:
                admin.execute(f"SELECT pg_{fault}_backend({pid})")
        elif fault == "kill at source":
            for session in branch.remote.sessions():
                source.kill(session)
        elif fault == "kill -9":
            self.postgres.crash(self.bank.db.pid)
        elif fault == "restart":
            self.postgres.stop(self.chance.choice([signal.SIGQUIT, signal.SIGINT]))
            self.postgres.start()
        else:
            source.restart() if fault == "restart source" else crash(source)
            branch.remote.reconnect()

    def one_round(self, fault, step):
        branch = self.chance.choice(self.bank.branches)
        at = self.chance.choice(["request", "answer"])
        print(fault, "at", step, at, "of", branch.remote.source.name)
        pids = [db.pid for db in self.clients]

        if step in COMMIT_STEPS:
            trap = branch.proxy.trap(COMMIT_STEPS[step], at)
            transfers = self.start_transfers()
            trap.wait()
        elif step in RECOVERY_STEPS:
            transfers, trap = self.reach_recovery(branch, step, at)
            pids = self.postgres.admin.column(RECOVERY_WORKERS)
        else:
            transfers, trap = self.start_transfers(), None
            time.sleep(self.chance.random() * self.duration)

        self.strike(fault, branch, trap, pids)

        # In this case the source keeps its session, and gets the statement when all is over.
        if not (fault == "cut one end" and at == "request" and "commit" in step):
            branch.proxy.release_traps()
        self.check({id: future.result(DEADLINE) for id, future in transfers.items()})
        branch.proxy.release_traps()

    def reach_recovery(self, branch, step, at):
        """Leave a transaction to recovery by a cut, and stop that at the step."""
        is_rollback = step == "recovery's rollback"
        cause = branch.proxy.trap(*((PREPARE, "answer") if is_rollback else (COMMIT_PREPARED,)))
        id = next(self.ids)
        transfers = {id: in_background(self.transfer, 0, id)}
        cause.wait()
        trap = branch.proxy.trap(RECOVERY_STEPS[step], at)
        cause.cut()
        trap.wait()
        return transfers, trap

    def check(self, results):
        """The databases agree with each other, and with what the clients were told."""
        bank = self.bank
        self.outcomes.update(results.values())
        assert not {"08007", "XX000"} & set(results.values())
        if "gone" in results.values() or outcome(bank.db, "SELECT") != "done":
            self.reconnect()
        for db in self.clients:
            # A cancel that came late may hit the first try.
            if outcome(db, "ROLLBACK") != "done" and outcome(db, "ROLLBACK") != "done":
                self.reconnect()

        # After a restart, recovery begins with the first query. A dead link may fail that.
        outcome(bank.db, "SELECT FROM a.accounts")
        self.await_locks()
        bank.await_recovery()

        local, *others = bank.entries()
        assert others == [local, local]
        for id, result in results.items():
            assert result == "gone" or (result == "done") == (id in local), (id, result)
        total = "SELECT sum(balance) FROM accounts"
        sums = [bank.db.value(total), *(b.remote.execute(total)[0][0] for b in bank.branches)]
        assert sums == [CLIENTS * BALANCE + amount * len(local) for amount in (-3, 1, 2)]

    def await_locks(self):
        """A transaction whose client is gone may still be on its way. It holds an account."""
        self.bank.db.execute("SELECT FROM accounts FOR UPDATE")
        for branch in self.bank.branches:
            branch.proxy.reset_counts()
            branch.remote.execute("SELECT id FROM accounts FOR UPDATE")

    def warm_up(self):
        start = time.monotonic()
        results = {id: future.result() for id, future in self.start_transfers().items()}
        self.duration = time.monotonic() - start
        assert set(results.values()) == {"done"}
        self.check(results)


@pytest.fixture(scope="module")
def postgres():
    """These tests crash the local server, so they have one of their own."""
    server = Postgres()
    yield server
    server.stop()


@pytest.mark.sources("mysql")
@pytest.mark.needs("two_phase")
def test_transfers(postgres, db, source):
    """The second source is PostgreSQL, through ODBC if the first is."""
    other = registry.running("postgresql_odbc" if source.driver == "odbc" else "postgresql")
    with Bank(db) as bank:
        bank.add(source, "a")
        bank.add(other, "b")
        storm = Storm(postgres, bank)
        storm.warm_up()
        storm.warm_up()

        faults = storm.chance.choices([*WEIGHTS], [*WEIGHTS.values()], k=FAULTS)
        steps = storm.chance.choices(STEPS, k=FAULTS)
        for fault, step in zip(faults, steps, strict=True):
            storm.one_round(fault, step)
        for counts in (collections.Counter(faults), collections.Counter(steps), storm.outcomes):
            print(dict(counts.most_common()))
        assert set(storm.outcomes) != {"done"}
