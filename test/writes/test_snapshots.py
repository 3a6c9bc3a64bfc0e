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
        SELECT write()
    """)
    assert db.column("FETCH ALL c") == [1]
    db.execute("ROLLBACK")


def test_a_volatile_function_sees_the_rows_before_it(pair):
    pair.both("""
        CREATE FUNCTION next_id() RETURNS int LANGUAGE plpgsql
        AS 'BEGIN RETURN (SELECT max(id) + 1 FROM n); END'
    """)
    assert pair.write("INSERT INTO n SELECT next_id() FROM n") == 5
