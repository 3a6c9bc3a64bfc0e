"""Transactions that a failure leaves prepared are finished as the local one was."""

import contextlib
import os
import signal

import pytest

from support import sandbox
from support.bank import (
    COMMIT_PREPARED,
    LIST_PREPARED,
    PREPARE,
    Bank,
    preparing,
)
from support.postgres import Postgres
from support.sandbox import wait_until
from support.session import options_clause

pytestmark = pytest.mark.needs("two_phase")

# For what does not depend on the driver.
on_one_source = pytest.mark.sources("libpq")

WORKERS = "SELECT pid FROM pg_stat_activity WHERE backend_type = %s"


@pytest.fixture(scope="module")
def postgres():
    """These tests crash the local server, so they have one of their own."""
    server = Postgres()
    yield server
    server.stop()


@pytest.fixture
def source(source_kind):
    with preparing(source_kind.running()) as source:
        yield source


@pytest.fixture
def bank(db):
    with Bank(db) as opened:
        yield opened


def hold_in_doubt(bank, decided=1, undecided=2):
    """Stop two transfers at the last branch: one has committed locally, and one has not."""
    proxy = bank.branches[-1].proxy
    sessions, traps = [bank.session(), bank.session()], []
    bank.begin(decided, sessions[0])
    bank.begin(undecided, sessions[1])
    for db, step in zip(sessions, [(COMMIT_PREPARED, "request"), (PREPARE, "answer")], strict=True):
        traps.append(proxy.trap(*step))
        traps[-1].commit = bank.commit_until(traps[-1], db)
    return traps


def cut_off(bank, traps):
    """End those transfers, and keep recovery away from their branch."""
    bank.branches[-1].proxy.refuse = True
    for trap in traps:
        trap.cut()
    assert [trap.commit.result()[:2] for trap in traps] == ["do", "08"]


def gauge(db, server="a"):
    name = f'federate_prepared_transactions{{server="{server}"}} '
    lines = db.value("SELECT federate_metrics()").splitlines()
    (value,) = [line.removeprefix(name) for line in lines if line.startswith(name)]
    return int(value)


def decisions(db):
    return db.column("SELECT decision FROM federate_prepared ORDER BY age DESC")


def markers(postgres):
    return list(postgres.folder.glob("data/federate_fdw/*"))


@contextlib.contextmanager
def launcher_stopped(postgres):
    (pid,) = wait_until(lambda: postgres.admin.column(WORKERS, "federate_fdw launcher"))
    os.kill(pid, signal.SIGSTOP)
    try:
        wait_until(lambda: not postgres.admin.column(WORKERS, "federate_fdw recovery"))
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_crash_needs_no_later_query(bank, source, postgres):
    bank.add(source, "a")
    b = bank.add(source, "b")
    traps = hold_in_doubt(bank)
    postgres.crash(bank.db.pid)
    for trap in traps:
        trap.cut()
    bank.await_recovery()
    assert b.entries() == [1]
    bank.db = bank.session()
    bank.check(1)


def test_restart_needs_one_query(bank, source, postgres):
    bank.add(source, "a")
    b = bank.add(source, "b")
    traps = hold_in_doubt(bank)
    postgres.stop(signal.SIGQUIT)
    for trap in traps:
        trap.cut()
    postgres.start()
    assert len(b.prepared()) >= 2

    bank.db = bank.session()
    assert bank.db.column("SELECT id FROM b.entries") == [1]
    bank.check(1)


@pytest.mark.slow
def test_restart_of_the_source(bank, source):
    a = bank.add(source, "a")
    cut_off(bank, hold_in_doubt(bank))
    source.restart()
    a.remote.reconnect()
    assert len(a.prepared()) == 2
    a.proxy.refuse = False
    bank.check(1)


def test_session_that_lingers_at_the_source(bank, source):
    a = bank.add(source, "a")
    bank.begin(1)
    trap = a.proxy.trap(COMMIT_PREPARED)
    commit = bank.commit_until(trap)
    trap.cut_client()
    assert commit.result() == "done"
    assert bank.db.column("SELECT id FROM a.entries") == [1]
    bank.check(1)


@pytest.mark.slow
def test_prepare_that_arrives_after_the_rollback(bank, source):
    a = bank.add(source, "a")
    bank.begin(1)
    trap = a.proxy.trap(PREPARE)
    commit = bank.commit_until(trap)
    trap.cut_client()
    assert commit.result().startswith("08")
    wait_until(lambda: gauge(bank.db) == 0, "recovery to find nothing")
    trap.release()
    wait_until(lambda: len(a.remote.sessions()) == 0, "the session to end")
    bank.check()


@pytest.mark.slow
@pytest.mark.parametrize("at", ["request", "answer"])
@pytest.mark.parametrize("step", [LIST_PREPARED, COMMIT_PREPARED], ids=["list", "commit"])
def test_recovery_is_cut_off_too(bank, source, step, at):
    a = bank.add(source, "a")
    cut_off(bank, hold_in_doubt(bank))
    trap = a.proxy.trap(step, at)
    a.proxy.refuse = False
    trap.wait()
    trap.cut()
    bank.check(1)


@pytest.mark.slow
@on_one_source
@pytest.mark.parametrize("process", ["federate_fdw launcher", "federate_fdw recovery"])
def test_recovery_is_terminated(bank, source, postgres, process):
    a = bank.add(source, "a")
    cut_off(bank, hold_in_doubt(bank))
    trap = a.proxy.trap(LIST_PREPARED)
    a.proxy.refuse = False
    trap.wait()
    for pid in postgres.admin.column(WORKERS, process):
        postgres.admin.execute("SELECT pg_terminate_backend(%s)", pid)
    trap.cut()
    bank.check(1)


def test_running_commits_are_left_alone(bank, source):
    bank.add(source, "a")
    traps = hold_in_doubt(bank)
    assert bank.db.value("SELECT federate_recover()") == 0
    assert decisions(bank.db) == ["pending", "pending"]
    for trap in traps:
        trap.release()
    assert [trap.commit.result() for trap in traps] == ["done", "done"]
    bank.check(1, 2)


def test_watching_and_recovering_by_hand(bank, source, postgres):
    db, a = bank.db, bank.add(source, "a")
    traps = hold_in_doubt(bank)
    with launcher_stopped(postgres):
        cut_off(bank, traps)
        assert db.value("SELECT federate_recover('a')") == 0
        assert db.notices == ['transactions may remain prepared on server "a"']
        for refuse in (True, False):
            a.proxy.refuse = refuse
            rows = db.rows(
                "SELECT server, identifier, decision, age > '0', last_error <> ''"
                " FROM federate_prepared ORDER BY identifier"
            )
            first, second = sorted(a.prepared())
            assert rows == [
                ("a", first, "commit", True, True),
                ("a", second, "rollback", True, True),
            ]
            assert gauge(db) == 2

        assert db.value("SELECT federate_recover('a')") == 2
        assert a.prepared() == [] and decisions(db) == [] and gauge(db) == 0
    bank.check(1)


@pytest.fixture
def role(postgres, db):
    postgres.admin.execute("CREATE ROLE clerk LOGIN")
    yield "clerk"
    with postgres.connect(db.parameters["dbname"]) as session:
        session.execute("DROP OWNED BY clerk CASCADE; DROP ROLE clerk")


@on_one_source
def test_privileges(bank, source, postgres, role):
    a = bank.add(source, "a")
    clerk = bank.session(user=role)
    traps = hold_in_doubt(bank)
    with launcher_stopped(postgres):
        cut_off(bank, traps)
        a.proxy.refuse = False
        assert decisions(clerk) == [] and clerk.value("SELECT federate_recover()") == 0
        for sql in ("federate_recover('a')", "federate_take_over()", "* FROM federate_decisions"):
            assert clerk.error(f"SELECT {sql}").sqlstate == "42501"

        bank.db.execute("GRANT pg_read_all_stats TO clerk")
        assert decisions(clerk) == ["commit", "rollback"]
        assert clerk.value("SELECT federate_recover()") == 0

        bank.db.execute("REVOKE pg_read_all_stats FROM clerk; ALTER SERVER a OWNER TO clerk")
        assert decisions(clerk) == ["commit", "rollback"]
        assert clerk.error("SELECT federate_take_over('a')").sqlstate == "42501"
        assert clerk.value("SELECT federate_recover('a')") == 2
    bank.check(1)


@pytest.mark.parametrize("mapped", ["PUBLIC", "clerk"])
def test_ordinary_role(bank, source, role, mapped):
    a = bank.add(source, "a")
    bank.db.execute(
        "DROP USER MAPPING FOR CURRENT_USER SERVER a;"
        f" CREATE USER MAPPING FOR {mapped} SERVER a {options_clause(source.mapping_options())};"
        " GRANT USAGE ON SCHEMA a TO clerk; GRANT ALL ON entries, a.entries TO clerk"
    )
    bank.db = bank.session(user=role)
    cut_off(bank, hold_in_doubt(bank))
    a.proxy.refuse = False
    bank.check(1)


@on_one_source
def test_user_mapping_is_made_again(bank, source):
    a = bank.add(source, "a")
    cut_off(bank, hold_in_doubt(bank))
    login = options_clause(source.mapping_options())
    bank.db.execute("DROP USER MAPPING FOR CURRENT_USER SERVER a")
    bank.db.execute(f"CREATE USER MAPPING FOR CURRENT_USER SERVER a {login}")
    a.proxy.refuse = False
    bank.check(1)


def client(postgres, program, *arguments, **options):
    address = ["-h", postgres.folder, "-p", postgres.port, "-U", "postgres"]
    command = sandbox.as_server(postgres.installed.bindir / program, *address, *arguments)
    return sandbox.run(*command, cwd=postgres.folder, **options)


@on_one_source
def test_restored_dump_leaves_them_alone(bank, source, postgres):
    a = bank.add(source, "a")
    traps = hold_in_doubt(bank)
    name = postgres.create_database()
    bank.callback(postgres.drop_database, name)
    dump = client(postgres, "pg_dump", bank.db.parameters["dbname"])
    client(postgres, "psql", "-X", "-v", "ON_ERROR_STOP=1", name, input=dump)

    copy = bank.session(dbname=name)
    assert copy.value("SELECT federate_recover() + federate_take_over()") == 0
    assert decisions(copy) == [] and len(a.prepared()) == 2
    for trap in traps:
        trap.release()
    bank.check(1, 2)


@on_one_source
@pytest.mark.parametrize("original", ["goes on", "is gone"])
def test_clone_finishes_only_what_it_knows(bank, source, postgres, original):
    a = bank.add(source, "a")
    traps = hold_in_doubt(bank)
    data = sandbox.folder("backup") / "data"
    client(postgres, "pg_basebackup", "-D", data, "--checkpoint=fast", "--no-sync", "--no-manifest")
    clone = Postgres(data=data)
    bank.callback(clone.stop)

    copy = bank.enter_context(clone.connect(bank.db.parameters["dbname"]))
    assert copy.column("SELECT id FROM a.entries") == [1]
    assert copy.value("SELECT federate_recover()") == 0
    assert decisions(copy) == ["unknown"] and gauge(copy) == 1

    if original == "goes on":
        traps[1].release()
        assert traps[1].commit.result() == "done"
        traps[0].cut()
        bank.check(1, 2)
    else:
        with launcher_stopped(postgres):
            cut_off(bank, traps)
            a.proxy.refuse = False
            assert copy.value("SELECT federate_take_over()") == 1
            bank.check(1)
    wait_until(lambda: gauge(copy) == 0, "the clone to see that")


@pytest.mark.slow
@on_one_source
def test_records_and_launcher_go_away(bank, source, postgres):
    a = bank.add(source, "a")
    bank.transfer(0)
    cut_off(bank, hold_in_doubt(bank))
    assert bank.db.value("SELECT count(*) FROM federate_decisions") == 2
    a.proxy.refuse = False
    wait_until(lambda: bank.db.value("SELECT count(*) FROM federate_decisions") == 0)
    bank.check(0, 1)

    def age_markers():
        for marker in markers(postgres):
            with contextlib.suppress(FileNotFoundError):
                os.utime(marker, (0, 0))
        return not postgres.admin.column(WORKERS, "federate_fdw launcher")

    wait_until(age_markers, "the launcher to exit")
    assert markers(postgres) == []
    cut_off(bank, hold_in_doubt(bank, 3, 4))
    a.proxy.refuse = False
    bank.check(0, 1, 3)


@on_one_source
def test_drop_database_is_not_held_up(source, postgres):
    with postgres.open_database() as db, Bank(db) as bank:
        a = bank.add(source, "a")
        cut_off(bank, hold_in_doubt(bank))
        trap = a.proxy.trap(LIST_PREPARED)
        a.proxy.refuse = False
        trap.wait()
        name = db.parameters["dbname"]
        db.close()
        clients = "FROM pg_stat_activity WHERE datname = %s AND backend_type = 'client backend'"
        postgres.admin.execute(f"SELECT pg_terminate_backend(pid) {clients}", name)
        postgres.admin.execute(f"DROP DATABASE {name}")
