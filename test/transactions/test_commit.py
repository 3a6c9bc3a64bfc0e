"""A commit with several writers takes effect everywhere or nowhere, whatever interrupts it."""

import functools
import random
import time

import pytest

from support import registry
from support.bank import COMMIT, COMMIT_PREPARED, PREPARE, Bank, outcome, preparing
from support.linked import in_background
from support.sandbox import wait_until
from support.sources.postgresql import PostgreSQL

on_preparing_sources = pytest.mark.needs("two_phase")
on_servers = pytest.mark.sources("mysql", "postgresql")
on_postgresql = pytest.mark.sources("postgresql")
at_either_end = pytest.mark.parametrize("at", ["request", "answer"])

# These faults cost a grace period each. The transfers under random faults have them too.
slowly = functools.partial(pytest.param, marks=pytest.mark.slow)

UNCONFIRMED = 'the transaction is committed, but server "a" has not confirmed that yet'


class PostgreSQLAsInstalled(PostgreSQL):
    server_settings = {"max_prepared_transactions": 0}


@pytest.fixture
def bank(db):
    with Bank(db) as opened:
        yield opened


@pytest.fixture
def source(source_kind):
    with preparing(source_kind.running()) as source:
        yield source


def interrupt(bank, how, db, trap):
    if how == "cut":
        trap.cut()
    elif how != "timeout":
        bank.db.execute(f"SELECT pg_{how}_backend({db.pid})")


def add_deferred_trigger(branch, body):
    branch.remote.execute(
        f"CREATE FUNCTION act() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body}; RETURN NULL;"
        " END$$; CREATE CONSTRAINT TRIGGER act AFTER INSERT ON entries INITIALLY DEFERRED"
        " FOR EACH ROW EXECUTE FUNCTION act()"
    )


@on_preparing_sources
def test_only_a_commit_with_several_writers_prepares(bank, source):
    a = bank.add(source, "a")
    bank.begin(1, local=False)
    bank.db.execute("COMMIT")
    bank.db.execute("BEGIN; SELECT * FROM a.entries FOR UPDATE; INSERT INTO entries VALUES (1)")
    bank.db.execute("COMMIT")
    assert not a.proxy.has_seen(PREPARE)
    bank.transfer(2)
    assert a.proxy.has_seen(PREPARE) and a.prepared() == []
    bank.check(1, 2)
    assert bank.db.notices == []


@on_preparing_sources
def test_sources_prepare_together_and_commit_in_two_round_trips(bank, source):
    branches = [bank.add(source, "a"), bank.add(source, "b")]
    bank.begin(1)
    steps = [[b.proxy.trap(sql) for b in branches] for sql in (PREPARE, COMMIT_PREPARED)]
    commit = in_background(outcome, bank.db, "COMMIT")
    for traps in steps:
        for trap in traps:
            trap.wait()
        for trap in traps:
            trap.release()
    assert commit.result() == "done"

    bank.begin(2)
    for branch in branches:
        # Without a delay, an answer can come between statements that travel together.
        branch.proxy.delay = 0.05
        branch.proxy.reset_counts()
    bank.db.execute("COMMIT")
    # ODBC and JDBC send one statement at a time, and XA takes two to prepare.
    expected = 3 if source.family == "mysql" and source.driver in ("odbc", "jdbc") else 2
    assert [branch.proxy.round_trips for branch in branches] == [expected] * 2
    bank.check(1, 2)


@on_preparing_sources
@at_either_end
@pytest.mark.parametrize(
    ("how", "result"),
    [
        ("cut", "08006"),
        slowly("cancel", "57014"),
        slowly("timeout", "57014"),
        slowly("terminate", "gone"),
    ],
)
def test_interrupted_prepare_rolls_everything_back(bank, source, at, how, result):
    bank.add(source, "a")
    b = bank.add(source, "b")
    db = bank.session()
    bank.begin(1, db)
    if how == "timeout":
        db.execute("SET LOCAL statement_timeout = 200")
    trap = b.proxy.trap(PREPARE, at)
    commit = bank.commit_until(trap, db)
    interrupt(bank, how, db, trap)
    assert commit.result()[:2] == result[:2]
    trap.cut()
    bank.check()
    bank.transfer(1, bank.db if how == "terminate" else db)
    bank.check(1)


@on_preparing_sources
@at_either_end
@pytest.mark.parametrize("how", ["cut", slowly("cancel"), slowly("terminate")])
def test_commit_stands_once_it_is_decided(bank, source, at, how):
    a = bank.add(source, "a")
    bank.add(source, "b")
    db = bank.session()
    bank.begin(1, db)
    trap = a.proxy.trap(COMMIT_PREPARED, at)
    commit = bank.commit_until(trap, db)
    interrupt(bank, how, db, trap)
    assert commit.result() in (("done", "gone") if how == "terminate" else ("done",))
    assert db.notices[0] == UNCONFIRMED
    trap.cut()
    bank.check(1)


@on_preparing_sources
def test_next_statement_sees_a_commit_that_the_source_missed(bank, source):
    a = bank.add(source, "a")
    readers = [bank.db, bank.session(), None]
    readers[1].execute("SELECT * FROM a.entries")
    for id, reader in enumerate(readers, 1):
        bank.begin(id)
        trap = a.proxy.trap(COMMIT_PREPARED)
        commit = bank.commit_until(trap)
        trap.cut()
        assert commit.result() == "done"
        assert (reader or bank.session()).value("SELECT max(id) FROM a.entries") == id


@on_preparing_sources
def test_statement_waits_for_recovery_while_others_commit(bank, source):
    a = bank.add(source, "a")
    other, reader = bank.session(), bank.session()
    bank.begin(2, other)
    bank.begin(1)
    lost, retried = a.proxy.trap(COMMIT_PREPARED), a.proxy.trap(COMMIT_PREPARED)
    commit = bank.commit_until(lost)
    lost.cut()
    assert commit.result() == "done"
    retried.wait()

    read = in_background(reader.column, "SELECT id FROM a.entries ORDER BY id")
    waits = "SELECT wait_event_type = 'Extension' FROM pg_stat_activity WHERE pid = %s"
    wait_until(lambda: bank.db.value(waits, reader.pid), "the reader to wait")
    other.execute("COMMIT")
    time.sleep(0.1)
    retried.release()
    assert read.result() == [1, 2]


@pytest.mark.sources("mysql", "postgresql", "sqlite")
@pytest.mark.parametrize("atomic_commit", ["auto", "off"])
def test_moved_rows_are_in_one_table_whenever_the_move_is_canceled(bank, source, atomic_commit):
    count = 30
    bank.add(source, "a", atomic_commit=atomic_commit)
    bank.db.execute(f"INSERT INTO a.entries SELECT generate_series(0, {count})")
    move = (
        "WITH d AS (DELETE FROM a.entries WHERE id = {} RETURNING id)"
        " INSERT INTO entries SELECT * FROM d"
    )
    start = time.monotonic()
    bank.db.execute(move.format(0))
    duration = time.monotonic() - start

    mover, moved, chance = bank.session(), [0], random.Random(1)
    for id in range(1, count + 1):
        result = in_background(outcome, mover, move.format(id))
        time.sleep(chance.random() * duration)
        bank.db.execute(f"SELECT pg_cancel_backend({mover.pid})")
        assert result.result() in ("done", "57014")
        moved += [id] * (result.result() == "done")
    bank.await_recovery()
    assert bank.entries() == [moved, [id for id in range(count + 1) if id not in moved]]


@on_postgresql
def test_constraint_that_fails_at_prepare(bank, source):
    bank.add(source, "a")
    b = bank.add(source, "b")
    b.remote.execute("ALTER TABLE entries ADD EXCLUDE ((id % 10) WITH =) INITIALLY DEFERRED")
    bank.transfer(1)
    bank.begin(11)
    error = bank.db.error("COMMIT")
    assert error.sqlstate == "23P01" and 'on server "b"' in error.message_primary
    assert [branch.prepared() for branch in bank.branches] == [[], []]
    bank.transfer(2)
    bank.check(1, 2)


@on_preparing_sources
def test_local_failure_after_prepare(bank, source):
    a = bank.add(source, "a")
    other = bank.session()
    for id, db in enumerate([bank.db, other], 1):
        db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM entries")
        db.execute(f"INSERT INTO entries VALUES ({id})")
    bank.db.execute("INSERT INTO a.entries VALUES (1)")
    trap = a.proxy.trap(PREPARE, "answer")
    commit = bank.commit_until(trap)
    other.execute("COMMIT")
    trap.release()
    assert commit.result() == "40001"
    assert a.prepared() == [] and bank.entries() == [[2], []]


@on_postgresql
@pytest.mark.parametrize(
    "body",
    ["NOTIFY changes", "CREATE TEMP TABLE IF NOT EXISTS t (n int); INSERT INTO t VALUES (1)"],
)
def test_trigger_that_cannot_be_prepared(bank, source, body):
    bank.add(source, "a")
    add_deferred_trigger(bank.add(source, "b"), body)
    bank.begin(1)
    error = bank.db.error("COMMIT")
    assert error.sqlstate == "0A000" and "atomic_commit" in error.message_hint
    bank.check()
    bank.db.execute("ALTER SERVER b OPTIONS (atomic_commit 'off')")
    bank.transfer(1)
    bank.check(1)


@on_postgresql
def test_passthrough_sql_with_a_temporary_table(bank, source):
    bank.add(source, "a")
    bank.begin(1)
    bank.db.execute("SELECT federate_execute('a', 'CREATE TEMP TABLE t (n int)'); COMMIT")
    bank.check(1)


@pytest.mark.sources("mysql")
@on_preparing_sources
def test_procedure_that_commits(bank, source):
    a = bank.add(source, "a")
    a.remote.execute(
        "CREATE PROCEDURE enter(n int)"
        " BEGIN START TRANSACTION; INSERT INTO entries VALUES (n); COMMIT; END"
    )
    bank.db.execute("BEGIN; INSERT INTO entries VALUES (1)")
    bank.db.execute("SELECT federate_execute('a', 'CALL enter(1)'); COMMIT")
    bank.db.execute("INSERT INTO entries VALUES (2)")
    bank.db.execute("BEGIN; SELECT * FROM a.entries")
    bank.db.execute("SELECT federate_execute('a', 'CALL enter(2)'); COMMIT")
    bank.check(1, 2)

    # It would commit half of a transfer.
    bank.begin(3)
    assert "XA" in bank.db.error("SELECT federate_execute('a', 'CALL enter(4)')").message_primary
    bank.db.execute("ROLLBACK")
    bank.check(1, 2)


@on_preparing_sources
def test_source_that_cannot_prepare_commits_between_the_phases(bank, source):
    file = bank.add(registry.running("sqlite"), "file")
    a = bank.add(source, "a")
    for id, step in enumerate([PREPARE, COMMIT_PREPARED], 1):
        bank.begin(id)
        trap = a.proxy.trap(step, "answer")
        commit = bank.commit_until(trap)
        assert file.entries() == [2] * (step == COMMIT_PREPARED)
        trap.cut()
        assert (commit.result() == "done") == (step == COMMIT_PREPARED)
    bank.check(2)


@on_preparing_sources
def test_refused_commit_rolls_the_prepared_back(bank, source):
    bank.add(source, "a")
    last = bank.add(registry.running("sqlite"), "file", session_settings="foreign_keys=on")
    last.remote.execute("DROP TABLE entries")
    last.remote.execute("CREATE TABLE known (id integer PRIMARY KEY)")
    last.remote.execute(
        "CREATE TABLE entries (id integer PRIMARY KEY"
        " REFERENCES known DEFERRABLE INITIALLY DEFERRED)"
    )
    bank.begin(1)
    assert bank.db.error("COMMIT").message_detail == "No other server has committed."
    bank.check()


@pytest.mark.sources("libpq")
@pytest.mark.parametrize("how", ["cut", slowly("cancel")])
@at_either_end
def test_lost_commit_is_learned_from_postgresql(bank, source, at, how):
    bank.add(source, "a")
    last = bank.add(PostgreSQLAsInstalled.running(), "last", connect_timeout="2s")
    db = bank.session()
    bank.begin(1, db)
    trap = last.proxy.trap(COMMIT, at)
    commit = bank.commit_until(trap, db)
    interrupt(bank, how, db, trap)
    assert commit.result() == ("done" if at == "answer" else "08006" if how == "cut" else "57014")
    trap.release()
    wait_until(lambda: not any(session.query for session in last.remote.sessions()))
    bank.check(*[1] * (at == "answer"))


@on_servers
def test_lost_commit_of_a_source_that_did_not_prepare(bank, source):
    a = bank.add(source, "a", atomic_commit="off")
    bank.begin(1)
    trap = a.proxy.trap(COMMIT, "answer")
    commit = bank.commit_until(trap)
    trap.cut()
    can_ask = source.family == "postgresql"
    assert commit.result() == ("done" if can_ask else "08007")
    assert bank.entries() == [[1] * can_ask, [1]]
    assert not a.proxy.has_seen(PREPARE)


@on_servers
@pytest.mark.parametrize("how", ["cancel", "terminate"])
def test_interrupt_does_not_split_a_commit_without_prepare(bank, source, how):
    a = bank.add(source, "a", atomic_commit="off")
    db = bank.session()
    bank.begin(1, db)
    trap = a.proxy.trap(COMMIT, "answer")
    commit = bank.commit_until(trap, db)
    interrupt(bank, how, db, trap)
    time.sleep(0.05)
    trap.release()
    assert commit.result() in (("done", "gone") if how == "terminate" else ("done",))
    bank.check(1)


def check_second_writer_is_refused(bank, reason):
    bank.begin(1, local=False)
    bank.db.execute("COMMIT; INSERT INTO entries VALUES (1)")

    error = bank.db.error("INSERT INTO entries VALUES (2); INSERT INTO a.entries VALUES (2)")
    assert error.sqlstate == "0A000" and reason in error.message_detail
    bank.begin(3)
    assert bank.db.error("COMMIT").sqlstate == "0A000"
    bank.check(1)

    bank.db.execute("ALTER SERVER a OPTIONS (SET atomic_commit 'auto')")
    bank.transfer(4)
    bank.check(1, 4)


@on_preparing_sources
def test_require_is_met(bank, source):
    a = bank.add(source, "a", atomic_commit="require")
    bank.db.execute("BEGIN; SELECT federate_execute('a', 'INSERT INTO entries VALUES (1)')")
    bank.db.execute("INSERT INTO entries VALUES (1); COMMIT")
    assert a.proxy.has_seen(PREPARE)
    bank.check(1)


@pytest.mark.sources("sqlite", "oceanbase")
def test_require_on_a_kind_that_cannot_prepare(bank, source):
    bank.add(source, "a", atomic_commit="require")
    check_second_writer_is_refused(bank, "of its kind")


@pytest.mark.sources("libpq")
def test_require_without_max_prepared_transactions(bank, source):
    bank.add(PostgreSQLAsInstalled.running(), "a", atomic_commit="require")
    check_second_writer_is_refused(bank, "not set up")


@pytest.mark.extra
def test_require_without_the_privilege_to_recover(bank):
    a = bank.add(registry.running("mysql"), "a", atomic_commit="require")
    check_second_writer_is_refused(bank, "may not list")
    assert not a.proxy.has_seen(PREPARE)


@on_preparing_sources
def test_server_made_in_the_transaction_does_not_prepare(bank, source):
    bank.db.execute("BEGIN")
    a = bank.add(source, "a")
    bank.db.execute("INSERT INTO a.entries VALUES (1); INSERT INTO entries VALUES (1); COMMIT")
    assert not a.proxy.has_seen(PREPARE)
    bank.check(1)


@on_preparing_sources
def test_extension_that_was_not_updated(bank, source):
    bank.db.execute("DROP EXTENSION federate_fdw; CREATE EXTENSION federate_fdw VERSION '1.0'")
    a = bank.add(source, "a", atomic_commit="require")
    check_second_writer_is_refused(bank, "ALTER EXTENSION")
    assert not a.proxy.has_seen(PREPARE)
    bank.db.execute("ALTER EXTENSION federate_fdw UPDATE")
    bank.transfer(5)
    assert a.proxy.has_seen(PREPARE)
    bank.check(1, 4, 5)
