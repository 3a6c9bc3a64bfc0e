"""A cycle of waits that no single database can see ends with one victim."""

import concurrent.futures

import pytest

from support.concurrency import outcome
from support.linked import in_background
from support.session import options_clause
from support.source import Table

pytestmark = pytest.mark.sources("mysql", "postgresql")

BEGIN = "SET deadlock_timeout = '100ms'; BEGIN"
REMOTE = "UPDATE n SET v = v + 1 WHERE id = 1"
LOCAL = "UPDATE here SET v = v + 1"


@pytest.fixture
def sees_waits(source):
    """It takes PROCESS to see InnoDB's waits, and on MySQL also the performance schema."""
    if "engines" not in source.capabilities:
        yield
        return
    source.admin("GRANT PROCESS ON *.* TO %s@'%%'", source.user)
    source.admin("GRANT SELECT ON performance_schema.* TO %s@'%%'", source.user)
    yield
    source.admin("REVOKE PROCESS ON *.* FROM %s@'%%'", source.user)
    source.admin("REVOKE SELECT ON performance_schema.* FROM %s@'%%'", source.user)


def cross(sessions, statements):
    """Each session runs its own statement and then the next one's. Returns the outcomes."""

    def finish(session, sql):
        result = outcome(session, sql)
        session.execute("COMMIT")
        return result if isinstance(result, str) else "done"

    for session, sql in zip(sessions, statements, strict=True):
        session.execute(f"{BEGIN}; {sql}")
    nexts = zip(sessions, statements[1:] + statements[:1], strict=True)
    running = [in_background(finish, session, sql) for session, sql in nexts]
    return sorted(future.result(timeout=10) for future in running)


@pytest.mark.parametrize("remote_step", [REMOTE, "SELECT FROM n WHERE id = 1 FOR UPDATE"])
def test_local_table_and_source(contest, sees_waits, remote_step):
    contest.attach().execute("CREATE TABLE here AS SELECT 0 AS v")
    assert cross([contest.session(), contest.session()], [LOCAL, remote_step]) == ["40P01", "done"]
    assert contest.db.value("TABLE here") == 1
    assert contest.stored(1) == (11 if remote_step == REMOTE else 10)


def test_three_sessions(contest, sees_waits):
    contest.attach().execute("CREATE TABLE here AS SELECT 0 AS v")
    steps = [LOCAL, REMOTE, "UPDATE n SET v = v + 1 WHERE id = 2"]
    assert cross([contest.session() for _ in steps], steps) == ["40P01", "done", "done"]


def test_within_one_source(contest):
    contest.attach()
    steps = [REMOTE, "UPDATE n SET v = v + 1 WHERE id = 2"]
    assert cross([contest.session() for _ in steps], steps) == ["40P01", "done"]


def test_two_servers_for_one_source(contest, sees_waits):
    contest.remote.create_table(Table("m", {"id": "integer", "v": "integer"}, [(1, 0)], ("id",)))
    contest.attach()
    contest.attach("again", into="again")
    steps = [REMOTE, "UPDATE again.m SET v = v + 1 WHERE id = 1"]
    assert cross([contest.session() for _ in steps], steps) == ["40P01", "done"]
    assert (contest.stored(1), contest.db.value("SELECT v FROM m")) == (11, 1)


def test_two_mappings(contest, sees_waits):
    db = contest.attach()
    role = f"other_{contest.remote.name}_{contest.source.name}"
    mapping = options_clause(contest.source.mapping_options())
    db.execute(f"CREATE ROLE {role} SUPERUSER; CREATE TABLE here AS SELECT 0 AS v")
    db.execute(f"CREATE USER MAPPING FOR {role} SERVER src {mapping}")
    sessions = [contest.session(), contest.session(f"SET ROLE {role}")]
    assert cross(sessions, [LOCAL, REMOTE]) == ["40P01", "done"]


@pytest.fixture
def own_cluster(db, postgres):
    """The local table "here" is also the foreign table "there"."""
    url = f"postgresql://127.0.0.1:{postgres.port}/{db.parameters['dbname']}"
    login = options_clause({"user": "postgres", "password": postgres.password})
    db.execute("CREATE TABLE here (id integer PRIMARY KEY, v integer)")
    db.execute("INSERT INTO here VALUES (1, 0), (2, 0)")
    db.execute("CREATE SERVER own FOREIGN DATA WRAPPER federate_fdw OPTIONS (url %s)", url)
    db.execute(f"CREATE USER MAPPING FOR CURRENT_USER SERVER own {login}")
    db.execute("CREATE FOREIGN TABLE there (id int, v int) SERVER own OPTIONS (table_name 'here')")


def test_two_sources(contest, sees_waits, own_cluster):
    contest.attach()
    steps = [REMOTE, "UPDATE there SET v = v + 1 WHERE id = 1"]
    assert cross([contest.session() for _ in steps], steps) == ["40P01", "done"]
    assert (contest.stored(1), contest.db.value("SELECT sum(v) FROM here")) == (11, 1)


@pytest.mark.sources("libpq")
def test_own_cluster_as_the_source(contest, own_cluster):
    steps = [f"{LOCAL} WHERE id = 1", "UPDATE there SET v = v + 1 WHERE id = 2"]
    assert cross([contest.session() for _ in steps], steps) == ["40P01", "done"]
    alone = contest.session(f"{BEGIN}; {steps[0]}")
    assert outcome(alone, "UPDATE there SET v = 0 WHERE id = 1") == "40P01"


def test_long_chain_of_waits_is_no_deadlock(contest, sees_waits):
    contest.attach().execute("CREATE TABLE here AS SELECT 0 AS v")
    head = contest.session(f"BEGIN; {REMOTE}")
    middle = contest.session(f"SET deadlock_timeout = '20ms'; BEGIN; {LOCAL}")
    last = contest.start_waiting(contest.session(), LOCAL, locally=True)
    waiting = contest.start_waiting(middle, REMOTE)
    assert not concurrent.futures.wait([waiting, last], timeout=0.4).done
    head.execute("COMMIT")
    assert waiting.result() == 1
    middle.execute("COMMIT")
    assert last.result() == 1
