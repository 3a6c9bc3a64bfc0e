"""DEFAULT stores the source's default, and NULL stores NULL, wherever they are written."""

import pytest

pytestmark = pytest.mark.needs("changes", "identities")

BOTH = "(11, DEFAULT, NULL), (12, NULL, DEFAULT)"
STORED = [(11, 42, None), (12, None, "x")]


@pytest.fixture
def t(declare, db):
    declare("t", "id int PRIMARY KEY, v int DEFAULT 42, s varchar(8) DEFAULT 'x'")
    db.execute("INSERT INTO t VALUES (1, 1, 'a'), (2, 2, 'b')")
    return db


def rows(db, first=0):
    return db.rows(f"SELECT * FROM t WHERE id >= {first} ORDER BY id")


def atomic(db, name, body):
    db.execute(f"CREATE FUNCTION {name}() RETURNS void BEGIN ATOMIC {body}; END")


def before(db, event, body):
    db.execute(f"""
        CREATE OR REPLACE FUNCTION change() RETURNS trigger LANGUAGE plpgsql
        AS $$BEGIN {body}; RETURN NEW; END$$;
        CREATE OR REPLACE TRIGGER change BEFORE {event} ON t FOR EACH ROW EXECUTE FUNCTION change()
    """)


@pytest.mark.parametrize("condition", ["true", "keep(id)"])
def test_update(t, condition):
    t.execute(f"UPDATE t SET v = DEFAULT, s = NULL WHERE {condition}")
    assert rows(t) == [(1, 42, None), (2, 42, None)]
    returned = t.rows(f"UPDATE t SET (v, s) = (NULL, DEFAULT) WHERE {condition} RETURNING v, s")
    assert returned == [(None, "x"), (None, "x")]


def test_first_statement_of_a_session(t):
    for sql in ("UPDATE t SET v = DEFAULT, s = NULL", f"INSERT INTO t VALUES {BOTH}"):
        session = t.another()
        session.execute(sql)
        session.close()
    assert rows(t) == [(1, 42, None), (2, 42, None), *STORED]


def test_prepared_statements_and_plpgsql(t):
    t.execute("PREPARE p (text) AS UPDATE t SET v = DEFAULT, s = $1 WHERE id = 1")
    t.execute("EXECUTE p (NULL); DO 'BEGIN UPDATE t SET s = DEFAULT, v = NULL WHERE id = 2; END'")
    t.execute(f"SELECT 1; PREPARE q (int) AS INSERT INTO t VALUES {BOTH.replace('11', '$1')}")
    t.execute("EXECUTE q (11)")
    assert rows(t) == [(1, 42, None), (2, None, "x"), *STORED]


@pytest.mark.parametrize(
    "statement",
    [
        "EXPLAIN ANALYZE {}",
        "CREATE TABLE copy AS WITH i AS ({} RETURNING id) TABLE i",
        "COPY ({} RETURNING id) TO '/dev/null'",
        "DO $$DECLARE n int; BEGIN WITH i AS ({} RETURNING 1) SELECT 1 INTO n; END$$",
        "CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $$SELECT 1; {}$$; SELECT f()",
    ],
)
def test_inside_other_statements(t, statement):
    t.execute("SELECT 'é'; " + statement.format(f"INSERT INTO t VALUES {BOTH}"))
    assert rows(t, 11) == STORED


def test_a_local_default_comes_first(t):
    t.execute("ALTER FOREIGN TABLE t ALTER v SET DEFAULT nullif(1, 1); UPDATE t SET v = DEFAULT")
    assert t.column("SELECT v FROM t") == [None, None]


def test_several_inserts_of_one_with(t):
    t.execute(f"""
        WITH one AS (INSERT INTO t VALUES {BOTH})
        INSERT INTO t VALUES (13, NULL, DEFAULT), (14, DEFAULT, NULL)
    """)
    assert rows(t, 11) == [*STORED, (13, None, "x"), (14, 42, None)]


def test_begin_atomic(t):
    atomic(
        t, "one", f"INSERT INTO t VALUES {BOTH}; UPDATE t SET v = DEFAULT, s = NULL WHERE id = 1"
    )
    atomic(t, "two", "INSERT INTO t VALUES (13, NULL, NULL), (14, NULL, NULL)")
    t.execute("SELECT one(), two()")
    assert rows(t) == [(1, 42, None), (2, 2, "b"), *STORED, (13, None, None), (14, None, None)]


def test_stored_statements_that_cannot_be_told_apart(t):
    atomic(t, "clear", "UPDATE t SET v = NULL")
    atomic(t, "reset", "UPDATE t SET v = DEFAULT")
    assert t.error("SELECT reset()").sqlstate == "0A000"
    assert t.column("SELECT v FROM t ORDER BY id") == [1, 2]


def test_rules(t):
    t.execute(f"""
        CREATE TABLE cue (id int);
        CREATE RULE r AS ON INSERT TO cue
        DO (INSERT INTO t VALUES {BOTH}; UPDATE t SET v = DEFAULT WHERE id = NEW.id);
        INSERT INTO cue VALUES (2)
    """)
    assert rows(t) == [(1, 1, "a"), (2, 42, "b"), *STORED]
    assert t.error("INSERT INTO cue SELECT id FROM cue").sqlstate == "0A000"


def test_a_view_has_the_defaults_that_it_has_over_a_local_table(t):
    t.execute("CREATE TABLE twin (id int, v int DEFAULT 42, s varchar(8) DEFAULT 'x')")
    t.execute("INSERT INTO twin TABLE t")
    for table in ("t", "twin"):
        t.execute(f"""
            CREATE VIEW over_{table} (a, b, c) AS TABLE {table};
            INSERT INTO over_{table} VALUES {BOTH};
            INSERT INTO over_{table} VALUES (13, DEFAULT, NULL);
            UPDATE over_{table} SET b = DEFAULT WHERE a = 1
        """)
    assert rows(t) == t.rows("TABLE twin ORDER BY id")


def test_a_partitioned_parent(t):
    t.execute("""
        CREATE TABLE whole AS SELECT s, id, v FROM t LIMIT 0;
        CREATE TABLE parent (LIKE whole) PARTITION BY RANGE (id);
        ALTER TABLE parent ATTACH PARTITION whole FOR VALUES FROM (100) TO (200);
        ALTER TABLE t ALTER id DROP NOT NULL;
        ALTER TABLE parent ATTACH PARTITION t FOR VALUES FROM (0) TO (100)
    """)
    t.execute(f"INSERT INTO parent (id, v, s) VALUES (100, 0, ''), {BOTH}")
    t.execute("INSERT INTO parent VALUES (NULL, 13, DEFAULT)")
    t.execute("UPDATE parent SET v = DEFAULT WHERE id = 1")
    t.execute("UPDATE parent SET s = DEFAULT, v = NULL WHERE id = 2 AND keep(id)")
    assert rows(t) == [(1, 42, "a"), (2, None, "x"), *STORED, (13, 42, None)]


def test_a_trigger_sees_the_default_and_can_set_null(t):
    before(t, "INSERT", "IF NEW.id = 11 THEN NEW.v = NULL; ELSE NEW.s = NEW.s || NEW.v; END IF")
    t.execute("INSERT INTO t (id) VALUES (11), (12)")
    t.execute("INSERT INTO t VALUES (13, DEFAULT, 'y'), (14, NULL, DEFAULT)")
    assert rows(t, 11) == [(11, None, "x"), (12, 42, "x42"), (13, 42, "y42"), (14, None, None)]


def test_a_null_that_a_trigger_may_have_meant_is_an_error(t):
    before(t, "INSERT OR UPDATE", "NEW.v = NULL")
    assert t.error("COPY t (id) FROM PROGRAM 'echo 11'").sqlstate == "0A000"
    assert t.error("UPDATE t SET v = DEFAULT").sqlstate == "0A000"
    before(t, "INSERT OR UPDATE", "NEW.s = 'z'")
    t.execute("COPY t (id) FROM PROGRAM 'echo 11'; UPDATE t SET v = DEFAULT WHERE id = 1")
    assert rows(t) == [(1, 42, "z"), (2, 2, "b"), (11, 42, "z")]


def test_a_trigger_that_uses_the_whole_row_sees_the_defaults(t):
    t.execute("CREATE TABLE audit (new jsonb)")
    before(t, "INSERT", "INSERT INTO audit VALUES (to_jsonb(NEW))")
    t.execute("INSERT INTO t (id) VALUES (11)")
    assert t.value("TABLE audit") == {"id": 11, "v": 42, "s": "x"}
    assert t.error("COPY t (id) FROM PROGRAM 'echo 12'").sqlstate == "0A000"

    before(t, "INSERT", "PERFORM 'new'; /* the new row */ RETURN coalesce(NEW, OLD)")
    t.execute("COPY t (id) FROM PROGRAM 'echo 12'")
    assert rows(t, 11) == [(11, 42, "x"), (12, 42, "x")]


@pytest.mark.sources("mysql")
def test_an_expression_is_not_taken_for_a_constant(declare, db):
    declare("t", "id int PRIMARY KEY, s varchar(36) DEFAULT (uuid())")
    before(db, "INSERT", "PERFORM NEW.s")
    assert db.error("INSERT INTO t (id) VALUES (1)").sqlstate == "0A000"
