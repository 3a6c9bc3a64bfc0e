"""Sources that cannot run every isolation level."""

import contextlib

import pytest

from support.concurrency import Contest, outcome


@pytest.fixture(scope="module")
def statement_log(source_kind):
    class LogsStatements(source_kind):
        flags = [*source_kind.flags, "--log-bin=log", "--binlog-format=STATEMENT", "--server-id=1"]

    source = LogsStatements()
    yield source
    source.stop()


@pytest.mark.needs("engines")
def test_statement_log(db, statement_log):
    """InnoDB refuses to write at READ COMMITTED under binlog_format = STATEMENT."""
    assert statement_log.admin("SELECT @@log_bin, @@binlog_format") == [(1, "STATEMENT")]
    with contextlib.closing(Contest(db, statement_log.create_database())) as contest:
        contest.attach().execute("CREATE TABLE here (v integer)")
        db.execute("BEGIN; SELECT sum(v) FROM n; UPDATE n SET v = 11 WHERE id = 1")
        assert db.value("SELECT v FROM n WHERE id = 2") == 20
        contest.remote.execute("UPDATE n SET v = 0 WHERE id = 5")
        assert db.value("SELECT v FROM n WHERE id = 5") == 0

        waiting = contest.start_waiting(contest.session(), "UPDATE n SET v = v + 1 WHERE id = 1")
        db.execute("INSERT INTO n VALUES (9, 0); INSERT INTO here VALUES (1); COMMIT")
        assert waiting.result() == 1
        assert (contest.stored(1), contest.added()) == (12, [9])

        db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; UPDATE n SET v = 0 WHERE id = 9")
        contest.remote.execute("UPDATE n SET v = 0 WHERE id = 1")
        assert outcome(db, "UPDATE n SET v = 1 WHERE id = 1") == "40001"


@pytest.fixture(scope="module")
def standby_source(source_kind):
    """A source of its own, which the test turns into a hot standby."""
    source = source_kind()
    yield source
    source.stop()


@pytest.mark.sources("postgresql")
def test_hot_standby(db, standby_source):
    Contest(db, standby_source.create_database()).attach()
    # A standby refuses all queries of a role whose default is SERIALIZABLE.
    standby_source.admin(f"ALTER ROLE {standby_source.user} RESET default_transaction_isolation")
    standby_source.stop()
    (standby_source.server.folder / "data/standby.signal").touch()
    standby_source.start()
    assert standby_source.admin("SELECT pg_is_in_recovery()") == [(True,)]

    for level in ("SERIALIZABLE", "REPEATABLE READ", "READ COMMITTED"):
        for access in ("READ ONLY", "READ WRITE"):
            db.execute(f"BEGIN ISOLATION LEVEL {level} {access}")
            assert db.rows("SELECT (SELECT v FROM n WHERE id = 1), sum(v) FROM n") == [(10, 150)]
            db.execute("COMMIT; SELECT federate_disconnect()")
    assert outcome(db, "UPDATE n SET v = 0") == "25006"
