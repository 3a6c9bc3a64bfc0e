"""Remote locks last until the local commit is visible, and lock_timeout bounds a wait for one."""

import pytest

from support.concurrency import outcome
from support.linked import in_background

pytestmark = pytest.mark.needs("transactions", "savepoints")
row_locks = pytest.mark.sources("mysql", "postgresql")

CLIENTS = 3
ROUNDS = 25
LOCAL_COUNT = ("SELECT v FROM here", "UPDATE here SET v = %s")
REMOTE_COUNT = ("SELECT v FROM n WHERE id = 2", "UPDATE n SET v = %s WHERE id = 2")
TAKE = "UPDATE n SET v = v + 1 WHERE id = 1"


@row_locks
@pytest.mark.parametrize("atomic_commit", [None, "off"])
@pytest.mark.parametrize(
    ("guard", "counter"),
    [
        ("SELECT FROM n WHERE id = 1 FOR UPDATE", LOCAL_COUNT),
        (TAKE, LOCAL_COUNT),
        ("SELECT FROM here FOR UPDATE", REMOTE_COUNT),
        ("UPDATE here SET v = v + 1", REMOTE_COUNT),
        ("SELECT pg_advisory_xact_lock(1)", REMOTE_COUNT),
    ],
    ids=["remote lock", "remote update", "local lock", "local update", "advisory lock"],
)
def test_lock_on_one_side_guards_a_counter_on_the_other(contest, guard, counter, atomic_commit):
    db = contest.attach(atomic_commit=atomic_commit)
    db.execute("CREATE TABLE here AS SELECT 20 AS v")
    read, write = counter

    def count(session):
        for _ in range(ROUNDS):
            session.execute(f"BEGIN; {guard}")
            session.execute(f"{write}; COMMIT", session.value(read) + 1)

    for client in [in_background(count, contest.session()) for _ in range(CLIENTS)]:
        client.result()
    assert db.value(read) == 20 + CLIENTS * ROUNDS


@pytest.mark.parametrize(
    "statement", [TAKE, "SELECT FROM n WHERE id = 1 FOR UPDATE", "INSERT INTO n VALUES (9, 0)"]
)
def test_lock_timeout_ends_a_wait(contest, statement):
    db = contest.attach()
    holder = contest.session(f"BEGIN; {TAKE}; INSERT INTO n VALUES (9, 0)")
    db.execute("SET lock_timeout = '50ms'")
    assert outcome(db, statement) == "55P03"
    holder.execute("ROLLBACK")
    assert outcome(db, statement) in (1, [()])


@row_locks
@pytest.mark.parametrize(
    "lifted",
    [
        "SET lock_timeout = '10ms'; {read}; {write}; RESET lock_timeout; COMMIT; BEGIN",
        "SET LOCAL lock_timeout = '10ms'; {write}; COMMIT; BEGIN",
        "SET LOCAL lock_timeout = '10ms'; {write}; SET LOCAL lock_timeout = 0",
        "{write}; SAVEPOINT s; SET LOCAL lock_timeout = '10ms'; {write}; ROLLBACK TO s",
        "{write}; SAVEPOINT s; SET LOCAL lock_timeout = '10ms'; {read}; ROLLBACK TO s",
    ],
)
def test_lock_timeout_is_lifted_again(contest, lifted):
    db = contest.attach()
    setting = {
        "mysql": "@@innodb_lock_wait_timeout",
        "postgresql": "current_setting('lock_timeout')",
    }
    db.execute(
        "CREATE FOREIGN TABLE setting (value text) SERVER src OPTIONS (query %s)",
        f"SELECT concat({setting[contest.source.family]}) AS value",
    )
    default = db.value("TABLE setting")
    read, write = "SELECT sum(v) FROM n", "UPDATE n SET v = 0 WHERE id = 2"
    db.execute("BEGIN; " + lifted.format(read=read, write=write))
    db.execute(write)
    assert db.value("TABLE setting") == default


@row_locks
def test_lock_timeout_outlasts_a_rollback_to_a_savepoint(contest):
    db = contest.attach()
    contest.session(f"BEGIN; {TAKE}")
    db.execute("BEGIN; UPDATE n SET v = 0 WHERE id = 2; SET LOCAL lock_timeout = '50ms'")
    db.execute("SAVEPOINT s; UPDATE n SET v = 0 WHERE id = 3; ROLLBACK TO s")
    assert outcome(db, TAKE) == "55P03"
    db.execute("ROLLBACK TO s; COMMIT")
    assert [contest.stored(id) for id in (1, 2, 3)] == [10, 0, 30]


@pytest.mark.needs("table_locks")
def test_lock_timeout_ends_a_read_that_waits_for_a_table(contest):
    db = contest.attach()
    for _ in range(5):
        db.execute("SELECT v FROM n WHERE id = 1")
    is_mysql = contest.source.family == "mysql"
    contest.remote.execute("LOCK TABLES n WRITE" if is_mysql else "BEGIN; LOCK TABLE n")
    db.execute("SET lock_timeout = '50ms'")
    found = outcome(db, "SELECT v FROM n WHERE id = 1")
    contest.remote.execute("UNLOCK TABLES" if is_mysql else "ROLLBACK")
    assert found == "55P03"
    assert db.value("SELECT v FROM n WHERE id = 1") == 10


@pytest.mark.needs("skip_locked")
def test_nowait(contest):
    db = contest.attach()
    contest.session(f"BEGIN; {TAKE}")
    assert outcome(db, "SELECT FROM n WHERE id = 1 FOR UPDATE NOWAIT") == "55P03"


@pytest.mark.sources("oceanbase")
def test_nowait_without_skip_locked(contest):
    db = contest.attach()
    contest.session(f"BEGIN; {TAKE}")
    for strength in ("UPDATE", "SHARE"):
        assert outcome(db, f"SELECT FROM n WHERE id = 1 FOR {strength} NOWAIT") == "55P03"
        assert outcome(db, f"SELECT FROM n WHERE id = 2 FOR {strength} NOWAIT") == 1
    assert outcome(db, "SELECT FROM n LIMIT 1 FOR UPDATE SKIP LOCKED") == "0A000"
