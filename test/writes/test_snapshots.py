"""A query does not see what its own transaction writes while it runs."""

import pytest

from support.source import Table

pytestmark = pytest.mark.needs("changes")

BUMP = "WITH u AS (UPDATE n SET v = v + 1 RETURNING *)"


def test_the_parts_of_a_with_do_not_see_each_other(pair):
    pair.add(Table("m", {"id": "integer", "v": "integer", "t": "varchar(8)"}, key=("id",)))
    for sql in (
        f"{BUMP} SELECT u.v, n.v FROM u JOIN n USING (id)",
        f"{BUMP} SELECT (SELECT count(*) FROM u), (SELECT max(v) FROM n)",
        f"{BUMP} SELECT v FROM n WHERE id = (SELECT min(id) FROM u)",
        f"{BUMP} SELECT (SELECT max(v) FROM n WHERE n.id <= u.id) FROM u",
        "WITH u AS (UPDATE n SET v = 1 WHERE id < 3) UPDATE n SET v = 2 WHERE id > 3",
        "WITH u AS (UPDATE n SET v = 1 WHERE v = 2) UPDATE n SET v = 2 WHERE v = 1",
        "WITH copied AS (INSERT INTO m TABLE n) DELETE FROM n",
        "WITH gone AS (DELETE FROM m) INSERT INTO m VALUES (9, 9)",
    ):
        pair.write(sql, "n", "m")


def test_returning_does_not_see_the_statements_rows(pair):
    pair.write("UPDATE n SET v = 0 WHERE id = 5 RETURNING (SELECT max(v) FROM n)")
    pair.write(
        "INSERT INTO n VALUES (8), (9) RETURNING (SELECT count(*) FROM n b WHERE b.id < n.id)"
    )
    pair.write("DELETE FROM n WHERE id < 3 RETURNING (SELECT b.v FROM n b WHERE b.id = n.id)")


def test_work_that_cannot_go_first_stays_local(pair):
    pair.add(Table("m", {"id": "integer"}, [(1,), (2,)], ("id",)))
    for subquery in (
        "SELECT max(n.v) FROM n JOIN m USING (id) WHERE m.id <= u.id",
        "SELECT max(v + u.id) FROM n",
        "SELECT v FROM n ORDER BY id OFFSET u.id LIMIT 1",
    ):
        pair.write(f"{BUMP} SELECT ({subquery}) FROM u")


@pytest.mark.needs("savepoints")
def test_a_cursor_has_the_rows_of_its_declaration(pair):
    pair.both("""
        CREATE TABLE picks AS SELECT generate_series(1, 2) AS id;
        BEGIN;
        DECLARE plain CURSOR FOR SELECT * FROM n WHERE id > length(current_user) * 0;
        DECLARE joined CURSOR FOR SELECT * FROM n JOIN picks USING (id);
        SAVEPOINT s; DELETE FROM n; ROLLBACK TO s;
        UPDATE n SET v = 0
    """)
    pair.check("FETCH ALL plain")
    pair.check("FETCH ALL joined")
    pair.both("ROLLBACK")


@pytest.mark.needs("savepoints")
def test_cursors_that_a_rollback_has_spoiled(pair):
    pair.both("""
        BEGIN;
        DECLARE failed CURSOR FOR SELECT 1 / g, (SELECT max(v) FROM n)
            FROM generate_series(0, 1) g;
        DECLARE locking CURSOR FOR TABLE n FOR UPDATE;
        SAVEPOINT s; FETCH locking
    """)
    pair.check_error("FETCH failed", "22012")
    pair.both("ROLLBACK TO s; DELETE FROM n WHERE id = 1; COMMIT")
    pair.check("TABLE n")


def test_a_function_that_writes_does_not_change_its_callers_rows(pair):
    pair.both("""
        CREATE FUNCTION empty() RETURNS int LANGUAGE plpgsql
        AS 'BEGIN DELETE FROM n; RETURN 0; END'
    """)
    pair.write("SELECT empty(), (SELECT count(*) FROM n)")


def test_no_function_of_a_cursor_runs_as_the_role_that_writes(pair):
    db = pair.foreign
    role = f"reader_{db.pid}"
    db.execute(f"""
        CREATE ROLE {role};
        CREATE VIEW public.v AS TABLE n; GRANT SELECT ON v TO {role};
        CREATE FUNCTION public.write() RETURNS void SECURITY DEFINER LANGUAGE sql
        AS 'INSERT INTO far.n VALUES (9)';
        CREATE FUNCTION public.one_for_reader() RETURNS int STABLE LANGUAGE plpgsql
        AS $$BEGIN RETURN (current_user = '{role}')::int; END$$;
        SET ROLE {role}; BEGIN;
        DECLARE c CURSOR FOR SELECT id FROM v WHERE id = one_for_reader();
        DECLARE plain CURSOR FOR SELECT id FROM v WHERE id > 4;
        SELECT write()
    """)
    assert db.column("FETCH ALL plain") == [5]
    assert db.error("FETCH ALL c").sqlstate == "0A000"
    db.execute("ROLLBACK")


def test_a_volatile_function_sees_the_rows_before_it(pair):
    pair.both("""
        CREATE FUNCTION next_id() RETURNS int LANGUAGE plpgsql
        AS 'BEGIN RETURN (SELECT max(id) + 1 FROM n); END'
    """)
    assert pair.write("INSERT INTO n SELECT next_id() FROM n") == 5


def add_picks(pair, count=30):
    """A table of many rows, and a local one for which the planner looks each key up."""
    rows = [(i, i) for i in range(1, 3001)]
    pair.add(Table("big", {"id": "integer", "v": "integer"}, rows, ("id",)))
    pair.both(f"""
        CREATE TABLE picks AS SELECT generate_series(1, {count}) AS id; ANALYZE picks;
        SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_material = off
    """)


def function(pair, head, body):
    pair.both(f"CREATE FUNCTION {head} LANGUAGE plpgsql AS $$BEGIN {body}; END$$")


def refused(pair, sql, sqlstate="0A000", table="n"):
    """Assert that a statement fails on foreign tables, and changes nothing."""
    assert pair.foreign.error(sql).sqlstate == sqlstate, sql
    pair.check(f"TABLE {table}")


NEXT_VALUE = "(SELECT v FROM big WHERE big.id = p.id + 1)"


@pytest.mark.needs("transactions")
def test_a_stable_function_sees_none_of_its_statements_rows(pair):
    add_picks(pair)
    pair.foreign.execute("ALTER FOREIGN TABLE n OPTIONS (batch_size '2')")
    function(pair, "total(bigint) RETURNS int STABLE", "RETURN (SELECT sum(v) FROM n)")
    pair.write("UPDATE n SET v = total(id)")
    pair.write("UPDATE n SET v = total(id) RETURNING *")
    pair.write("INSERT INTO n SELECT g, total(g) FROM generate_series(10, 16) g")
    refused(pair, "INSERT INTO n VALUES (99, 1) RETURNING total(id)")


def test_a_volatile_function_sees_the_rows_before_it_in_a_join(pair):
    pair.add(Table("m", {"id": "integer"}, [(1,), (2,)], ("id",)))
    function(pair, "next_id() RETURNS int", "RETURN (SELECT max(id) + 1 FROM n)")
    assert pair.write("INSERT INTO n SELECT next_id() FROM n, m WHERE keep(n.id + m.id)") == 10
    refused(
        pair,
        "INSERT INTO n SELECT next_id(), (SELECT v FROM n WHERE id = g)"
        " FROM generate_series(1, 3) g",
    )


@pytest.mark.parametrize("kind", ["", "SCROLL", "WITH HOLD"])
def test_a_cursor_with_a_correlated_subquery(pair, kind):
    add_picks(pair)
    declaration = f"CURSOR {kind}" if "HOLD" in kind else f"{kind} CURSOR"
    pair.both(f"""
        BEGIN;
        DECLARE c {declaration} FOR SELECT id, {NEXT_VALUE} FROM (TABLE big ORDER BY 1 LIMIT 9) p
    """)
    pair.check("FETCH 2 c")
    pair.both("UPDATE big SET v = 0")
    pair.check("FETCH 2 c")
    pair.both("DELETE FROM big")
    if kind == "SCROLL":
        pair.check("FETCH BACKWARD 3 c")
    if kind == "WITH HOLD":
        pair.both("COMMIT")
    pair.check("FETCH ALL c")
    pair.both("ROLLBACK")


def test_a_cursor_that_cannot_run_ahead_keeps_its_current_row(pair):
    add_picks(pair)
    db = pair.foreign
    db.execute(f"BEGIN; DECLARE c CURSOR FOR SELECT id, {NEXT_VALUE} FROM picks p; FETCH c")
    db.execute("UPDATE big SET v = 0")
    assert db.column("DELETE FROM picks WHERE CURRENT OF c RETURNING id") == [1]
    assert db.error("FETCH c").sqlstate == "0A000"
    db.execute("ROLLBACK")


@pytest.mark.needs("savepoints")
def test_a_write_that_was_rolled_back_stops_no_cursor(pair):
    add_picks(pair)
    pair.both(f"""
        BEGIN; DECLARE c CURSOR FOR SELECT id, {NEXT_VALUE} FROM picks p;
        SAVEPOINT s; UPDATE big SET v = 0; ROLLBACK TO s; UPDATE n SET v = 0
    """)
    pair.check("FETCH ALL c")
    pair.both("ROLLBACK")


@pytest.mark.needs("savepoints")
def test_a_cursor_that_fails_while_it_runs_ahead(pair):
    db = pair.foreign
    db.execute("""
        BEGIN; DECLARE c CURSOR FOR
        SELECT 1 / (3 - g), (SELECT v FROM n WHERE id = g) FROM generate_series(1, 5) g;
        SAVEPOINT s
    """)
    assert db.error("DELETE FROM n").sqlstate == "22012"
    db.execute("ROLLBACK TO s; DELETE FROM n")
    assert db.error("FETCH c").sqlstate == "55000"
    db.execute("ROLLBACK")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, v FROM big WHERE id < 30",
        "SELECT id, v FROM big JOIN picks USING (id)",
        f"SELECT id, {NEXT_VALUE} AS v FROM picks p",
    ],
)
def test_a_loop_that_updates_the_table_it_reads(pair, query):
    add_picks(pair)
    pair.write(
        f"""DO $$DECLARE r record; BEGIN FOR r IN {query} LOOP
            UPDATE big SET v = v + r.v WHERE id IN (r.id + 1, r.id + 15);
        END LOOP; END$$""",
        "big",
    )


@pytest.mark.needs("savepoints")
def test_a_loop_that_commits_or_rolls_back_as_it_goes(pair):
    add_picks(pair)
    change = "UPDATE big SET v = v + r.v WHERE id = r.id + 15"
    for body in (
        f"{change}; COMMIT",
        f"BEGIN {change}; PERFORM 1 / (r.id % 2); EXCEPTION WHEN division_by_zero THEN END",
    ):
        loop = f"FOR r IN SELECT * FROM big JOIN picks USING (id) LOOP {body}; END LOOP"
        pair.write(f"DO $$DECLARE r record; BEGIN {loop}; END$$", "big")


def test_two_foreign_tables_for_one_remote_table(pair):
    pair.foreign.execute("CREATE SCHEMA again")
    pair.remote.import_schema(pair.foreign, into="again", only=["n"])
    pair.foreign.execute("CREATE VIEW other AS TABLE again.n")
    pair.local.execute("CREATE VIEW other AS TABLE n")
    pair.write(f"{BUMP} SELECT (SELECT max(v) FROM other WHERE other.id <= u.id) FROM u")
    pair.both("BEGIN; DECLARE c CURSOR FOR TABLE other; DELETE FROM n")
    assert len(pair.check("FETCH ALL c")) == 5
    pair.both("ROLLBACK")


def test_a_remote_view_of_the_written_table(pair):
    pair.remote.execute("CREATE VIEW nv AS SELECT * FROM n")
    pair.remote.import_schema(pair.foreign, into="far", only=["nv"])
    pair.local.execute("CREATE VIEW nv AS TABLE n")
    pair.write(f"{BUMP} SELECT (SELECT max(v) FROM nv WHERE nv.id <= u.id) FROM u")


@pytest.mark.needs("transactions")
def test_passthrough_is_a_write_like_any_other(pair):
    db = pair.foreign
    empty = "federate_execute('src', 'DELETE FROM n')"
    db.execute(f"BEGIN; DECLARE c CURSOR FOR TABLE n; SELECT {empty}")
    assert len(db.rows("FETCH ALL c")) == 5
    assert db.rows("TABLE n") == []
    db.execute("ROLLBACK")
    refused(pair, f"SELECT {empty}, (SELECT v FROM n WHERE id = g) FROM generate_series(1, 2) g")
    assert db.rows(f"SELECT {empty}, (SELECT count(*) FROM n)") == [(5, 5)]


def test_a_rescan_after_a_function_has_written(pair):
    function(pair, "bump() RETURNS int", "UPDATE n SET v = v + 1; RETURN 0")
    pair.write(
        "SELECT (SELECT sum(v) FROM n WHERE keep(n.id + g)), bump() FROM generate_series(1, 3) g"
    )


def test_an_update_does_not_see_what_its_statement_trigger_wrote(pair):
    function(pair, "add() RETURNS trigger", "INSERT INTO n VALUES (9, 9); RETURN NULL")
    pair.both("CREATE TRIGGER add BEFORE UPDATE ON n EXECUTE FUNCTION add()")
    assert pair.write("UPDATE n SET v = 0") == 5


@pytest.mark.parametrize("statement", ["UPDATE n SET v = v + 1", "DELETE FROM n"])
@pytest.mark.needs("transactions")
def test_a_trigger_that_changes_another_row_of_the_statement(pair, statement):
    function(
        pair,
        "touch() RETURNS trigger",
        "IF pg_trigger_depth() = 1 AND OLD.id = 1 THEN UPDATE n SET v = v + 100 WHERE id = 4;"
        " END IF; RETURN coalesce(NEW, OLD)",
    )
    pair.both(
        "CREATE TRIGGER touch BEFORE UPDATE OR DELETE ON n FOR EACH ROW EXECUTE FUNCTION touch()"
    )
    assert pair.local.error(statement).sqlstate == "27000"
    refused(pair, statement, "27000")
    assert pair.write(f"{statement} WHERE id < 4") == 3


@pytest.mark.needs("transactions")
def test_a_function_that_changes_another_row_of_the_statement(pair):
    function(pair, "touch() RETURNS int", "UPDATE n SET v = v + 1 WHERE id = 4; RETURN 0")
    for statement in ("UPDATE n SET v = touch()", "DELETE FROM n WHERE touch() = 0"):
        assert pair.local.error(statement).sqlstate == "27000"
        refused(pair, statement, "27000")
    assert pair.write("UPDATE n SET v = touch() WHERE id < 3") == 2


@pytest.mark.sources("postgresql", "mariadb")
def test_a_declared_cursor_does_not_see_a_cascade(declare, db):
    declare("parent", "id int PRIMARY KEY")
    declare("child", "id int, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE")
    db.execute("INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1)")
    db.execute("BEGIN; DECLARE c CURSOR FOR TABLE child; DELETE FROM parent")
    assert db.column("FETCH ALL c") == [1]
    db.execute("ROLLBACK")


@pytest.mark.needs("transactions")
def test_a_statement_trigger_that_changes_a_row_of_the_statement(pair):
    function(pair, "touch() RETURNS trigger", "UPDATE n SET v = v + 1 WHERE id = 4; RETURN NULL")
    pair.both("CREATE TRIGGER touch BEFORE DELETE ON n EXECUTE FUNCTION touch()")
    assert pair.local.error("DELETE FROM n").sqlstate == "27000"
    refused(pair, "DELETE FROM n", "27000")
    assert pair.write("DELETE FROM n WHERE id < 3") == 2


def test_a_row_that_joins_several_fires_its_trigger_once(pair):
    pair.both("CREATE TABLE fired (id int); CREATE TABLE thrice AS VALUES (1), (1), (1), (2)")
    function(
        pair,
        "log() RETURNS trigger",
        "INSERT INTO fired VALUES (OLD.id); RETURN coalesce(NEW, OLD)",
    )
    pair.both("CREATE TRIGGER log BEFORE UPDATE OR DELETE ON n FOR EACH ROW EXECUTE FUNCTION log()")
    assert pair.write("UPDATE n SET v = v + 1 FROM thrice WHERE id = column1", "n", "fired") == 2
    assert pair.write("DELETE FROM n USING thrice WHERE id = column1", "n", "fired") == 2


def test_two_parts_of_a_with_change_a_row_once(pair):
    pair.write("WITH u AS (UPDATE n SET v = 1 WHERE id < 3) UPDATE n SET v = 2 WHERE id > 1")
    pair.write("WITH u AS (UPDATE n SET v = 7) DELETE FROM n WHERE id > 3")


@pytest.mark.parametrize("rest", ["ORDER BY id", "WHERE id < 90 ORDER BY id LIMIT 50"])
@pytest.mark.parametrize("lock", ["UPDATE", "SHARE"])
@pytest.mark.needs("transactions")
def test_a_locking_cursor_skips_rows_that_have_changed_since(pair, rest, lock):
    pair.add(Table("big", {"id": "integer", "v": "integer"}, [(i, i) for i in range(99)], ("id",)))
    pair.both(f"BEGIN; DECLARE c CURSOR FOR SELECT id FROM big {rest} FOR {lock}")
    pair.check("FETCH 2 c")
    pair.both("UPDATE big SET v = 0 WHERE id = 3; DELETE FROM big WHERE id = 5")
    pair.check("FETCH 10 c")
    pair.both("UPDATE big SET v = 0 WHERE id IN (15, 40)")
    pair.check("FETCH 30 c")
    pair.both("ROLLBACK")


@pytest.mark.sources("mariadb", "mysql", "postgresql")
def test_a_locking_cursor_that_is_sorted_here_returns_no_changed_row(pair):
    db = pair.foreign
    db.execute("BEGIN; DECLARE c CURSOR FOR SELECT id FROM n ORDER BY keep(id), id FOR UPDATE")
    assert db.column("FETCH c") == [1]
    db.execute("UPDATE n SET v = 0 WHERE id IN (1, 3)")
    assert db.column("FETCH c") == [2]
    assert db.error("FETCH c").sqlstate == "0A000"
    db.execute("ROLLBACK")
