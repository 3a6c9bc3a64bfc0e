"""Triggers, views, partitions and inheritance over tables that are written to."""

import pytest

from support.source import Table

pytestmark = pytest.mark.needs("changes")


def trigger(pair, when, body, level="ROW"):
    pair.both(f"""
        CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body} END$$;
        CREATE TRIGGER fire {when} ON n FOR EACH {level} EXECUTE FUNCTION fire();
        CREATE TABLE log (entry text)
    """)


@pytest.mark.needs("keys")
def test_a_before_trigger_changes_other_columns(pair):
    body = "IF NEW.id % 2 = 0 THEN NEW.t = 'even'; END IF;"
    trigger(pair, "BEFORE INSERT OR UPDATE", f"{body} RETURN CASE WHEN NEW.id <> 3 THEN NEW END;")
    assert pair.write("UPDATE n SET v = 0") == 4
    pair.write("INSERT INTO n (id) SELECT generate_series(6, 20)")


def test_after_triggers_get_old_and_new_rows(pair):
    body = "INSERT INTO log VALUES (concat(OLD, NEW)); RETURN NULL;"
    trigger(pair, "AFTER INSERT OR UPDATE OR DELETE", body)
    for sql in ("INSERT INTO n VALUES (6), (7)", "UPDATE n SET v = id", "DELETE FROM n"):
        pair.write(sql, "n", "log")


@pytest.mark.parametrize(("when", "level"), [("BEFORE", "ROW"), ("AFTER", "STATEMENT")])
def test_a_trigger_sees_the_rows_before_it(pair, when, level):
    body = "INSERT INTO log SELECT concat(count(*), '/', sum(v)) FROM n; RETURN coalesce(NEW, OLD);"
    trigger(pair, f"{when} INSERT OR UPDATE OR DELETE", body, level)
    pair.write("INSERT INTO n SELECT g, 1 FROM generate_series(6, 9) g", "n", "log")
    pair.write("UPDATE n SET v = 2 WHERE keep(id) AND id > 5", "n", "log")
    pair.write("DELETE FROM n WHERE keep(id) AND id > 5", "n", "log")


@pytest.mark.needs("savepoints")
def test_rows_outlive_a_triggers_exception_block(pair):
    pair.add(Table("other", {"id": "integer"}))
    block = "BEGIN INSERT INTO other VALUES (1); PERFORM 1 / 0; EXCEPTION WHEN OTHERS THEN END;"
    trigger(pair, "BEFORE INSERT", f"{block} RETURN NEW;")
    pair.write("INSERT INTO n SELECT generate_series(6, 9)", "n", "other")
    # The trigger's block catches the source's error about an earlier row, so the statement fails.
    assert pair.foreign.error("INSERT INTO n VALUES (20), (1), (21)").sqlstate in ("23505", "55000")
    pair.check("TABLE n")


@pytest.mark.needs("keys")
def test_a_check_option_sees_the_sources_default(declare, db):
    declare("t", "id int PRIMARY KEY, v int DEFAULT 7")
    db.execute("CREATE VIEW small AS SELECT * FROM t WHERE coalesce(v, 0) < 5 WITH CHECK OPTION")
    assert db.error("INSERT INTO small (id) VALUES (1)").sqlstate == "44000"
    db.execute("INSERT INTO small VALUES (2, 2)")
    assert db.error("UPDATE small SET v = 9").sqlstate == "44000"
    assert db.rows("TABLE t") == [(2, 2)]


def test_a_view_writes_with_its_owners_mapping(pair):
    db = pair.foreign
    role = f"writer_{db.pid}"
    db.execute(f"CREATE ROLE {role}; CREATE VIEW public.v AS TABLE n; GRANT ALL ON v TO {role}")
    db.execute(f"SET ROLE {role}")
    db.execute("INSERT INTO v VALUES (6); UPDATE v SET v = 1; DELETE FROM v WHERE keep(id)")
    db.execute("RESET ROLE")
    assert db.rows("TABLE n") == []


def test_partitions(pair):
    pair.add(Table("high", {"t": "varchar(8)", "v": "integer", "id": "integer"}, key=("id",)))
    pair.both("""
        CREATE TABLE whole (LIKE n) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF whole FOR VALUES FROM (MINVALUE) TO (0);
        ALTER TABLE whole ATTACH PARTITION n FOR VALUES FROM (0) TO (1000);
        ALTER TABLE whole ATTACH PARTITION high FOR VALUES FROM (1000) TO (MAXVALUE)
    """)
    for session in (pair.local, pair.foreign):
        with session.connection.cursor().copy("COPY whole (id, v) FROM STDIN") as stream:
            stream.write("".join(f"{i}\t1\n" for i in (-1, -2, 6, 1000, 7, 1001)))
    for sql in (
        "INSERT INTO whole VALUES (8, 8, 'x'), (1002, 9, 'y') RETURNING *",
        "INSERT INTO whole VALUES (8), (9), (1002) ON CONFLICT DO NOTHING",
        "INSERT INTO whole SELECT id + 5000, v FROM whole RETURNING id",
        "UPDATE whole SET v = v + 1",
        "UPDATE whole SET v = v + 1 RETURNING *",
        "UPDATE whole SET t = 'z' WHERE keep(id) AND v > 3",
        "UPDATE whole SET id = 500 WHERE id = -1",
        "DELETE FROM whole WHERE keep(id) AND id % 2 = 0 RETURNING *",
    ):
        if pair.can_run(sql):
            pair.write(sql, "whole", "n", "high")


def test_inheritance(pair):
    pair.add(Table("m", {"v": "integer", "k": "varchar(5)"}, [(1, "a"), (2, "b")], ("k",)))
    pair.both("""
        CREATE TABLE parent AS SELECT v FROM n LIMIT 0; INSERT INTO parent VALUES (7);
        ALTER TABLE n INHERIT parent; ALTER TABLE m INHERIT parent
    """)
    for sql in (
        "UPDATE parent SET v = v + 1",
        "UPDATE parent SET v = v * 2 WHERE keep(v) RETURNING v",
        "DELETE FROM parent USING (VALUES (4), (16), (22)) j (v) WHERE j.v = parent.v",
    ):
        pair.write(sql, "parent", "n", "m")


def test_no_row_lies_outside_its_partition(pair):
    pair.both("""
        CREATE TABLE whole (LIKE n) PARTITION BY RANGE (id);
        ALTER TABLE whole ATTACH PARTITION n FOR VALUES FROM (0) TO (100)
    """)
    for sql in ("INSERT INTO n VALUES (100)", "UPDATE n SET id = -1", "UPDATE whole SET id = -id"):
        pair.check_error(sql, "23514")
    pair.write("UPDATE whole SET id = id + 50")
    pair.write("UPDATE n SET v = 1 WHERE keep(v)")
    trigger(pair, "BEFORE INSERT", "NEW.id = -1; RETURN NEW;")
    assert pair.foreign.error("INSERT INTO whole VALUES (7)").sqlstate == "23514"


@pytest.mark.needs("identities")
def test_a_column_that_both_sides_generate(declare, db):
    columns = "id int, twice int GENERATED ALWAYS AS (id * 2) STORED"
    declare("t", columns)
    db.execute(f"CREATE FOREIGN TABLE mine ({columns}) SERVER src OPTIONS (table_name 't')")
    db.execute("INSERT INTO mine VALUES (1)")
    assert db.rows("TABLE t") == [(1, 2)]


@pytest.mark.needs("identities")
def test_a_partition_key_that_the_source_fills_in_is_checked(declare, db):
    declare("t", "id IDENTITY, v int")
    db.execute("""
        CREATE TABLE whole (LIKE t) PARTITION BY RANGE (id);
        ALTER TABLE whole ATTACH PARTITION t FOR VALUES FROM (0) TO (3);
        INSERT INTO t VALUES (DEFAULT, 1), (2, 2);
        DELETE FROM t
    """)
    assert db.error("INSERT INTO t (v) VALUES (3), (4), (5)").sqlstate == "23514"
    assert db.rows("TABLE t") == []
