"""federate_copy carries over the rows and the definitions, and says what it left."""

import threading
from datetime import date
from decimal import Decimal

import pytest

from support import sandbox
from support.source import Table

pytestmark = pytest.mark.sources("mariadb", "mysql", "postgresql", "sqlite")


def test_shop(db, copied):
    copied.create_shop()
    skipped = copied.copy()
    assert copied.counts == {"customers": 3, "kinds": 2, "log": 3, "orders": 2}
    copied.check()

    expected = {("big_orders", "view", "big_orders"), ("orders", "trigger", "audit")}
    expected |= {("orders", "generated column", "twice")}
    expected |= {
        "mysql": {("customers", "full-text index", "words")},
        "postgresql": {(None, "function", "keep()")},
        "sqlite": {("customers", "index", "words")},
    }[copied.family]
    assert set(skipped) == expected
    assert all(reason and definition for reason, definition in skipped.values())
    assert "quantity" in skipped["big_orders", "view", "big_orders"][1]

    assert {
        "PRIMARY KEY (id)",
        "UNIQUE (email)",
        "FOREIGN KEY (referrer) REFERENCES copy.customers(id) ON DELETE SET NULL",
    } <= set(copied.constraints("customers"))
    assert any(index.startswith("btree (tier, credit") for index in copied.indexes("customers"))
    assert len(copied.indexes("customers")) >= 2 - (copied.family == "sqlite")

    # The copy behaves as the source did, and does so without the extension.
    db.execute("DROP EXTENSION federate_fdw CASCADE")
    assert db.rows(
        "INSERT INTO copy.customers (email) VALUES ('dan')"
        " RETURNING id, tier, note, credit, created IS NOT NULL"
    ) == [(41, "free", "it's \\ fine", Decimal("-1.50"), True)]
    new_order = "INSERT INTO copy.orders (customer) VALUES (41) RETURNING id, quantity"
    assert db.rows(new_order) == [(71, 1)]
    db.execute("INSERT INTO copy.kinds (id) VALUES (3)")
    assert db.value("SELECT o FROM copy.kinds WHERE id = 3") == date(2024, 2, 29)
    others = "SELECT to_jsonb(k) - 'id' - 'q' FROM copy.kinds k WHERE id = %s"
    assert db.value(others, 3) == db.value(others, 2)

    db.execute("UPDATE copy.customers SET tier = 'it''s paid'")
    db.execute("UPDATE copy.customers SET tier = 'a\\b'")
    for change, sqlstate in [
        ("UPDATE copy.customers SET tier = 'gold'", "23514"),
        ("UPDATE copy.customers SET created = NULL", "23502"),
        ("UPDATE copy.customers SET email = 'ann'", "23505"),
        ("UPDATE copy.orders SET quantity = 0", "23514"),
        ("UPDATE copy.orders SET customer = 9", "23503"),
    ]:
        assert db.error(change).sqlstate == sqlstate
    db.execute("DELETE FROM copy.customers WHERE id = 2")
    assert db.column("SELECT id FROM copy.orders ORDER BY 1") == [1, 71]

    if copied.family != "sqlite":
        comments = "SELECT obj_description(%s::regclass), col_description(%s::regclass, 1)"
        assert db.rows(comments, *["copy.customers"] * 2) == [("people", "the number")]


@pytest.mark.sources("mariadb", "mysql")
def test_stamps_and_sets(db, copied):
    copied.create_shop()
    copied.at_source("UPDATE customers SET changed = '2020-01-01 12:00'")
    copied.copy()
    year = "SELECT extract(year FROM changed) FROM copy.customers WHERE id = 1"
    db.execute("UPDATE copy.customers SET email = email")
    assert db.value(year) == 2020
    db.execute("UPDATE copy.customers SET flags = 'x,y', changed = '2021-06-01'")
    assert db.value(year) == 2021
    db.execute("UPDATE copy.customers SET flags = ''")
    assert db.value(year) > 2021
    assert db.error("UPDATE copy.customers SET flags = 'x,z'").sqlstate == "23514"

    # A sync brings the source's stamp, also where that has not moved.
    copied.sync()
    copied.at_source("UPDATE customers SET bio = 'new', changed = changed")
    assert copied.sync() == {"customers": (0, 3, 0)}
    assert db.value(year) == 2020


@pytest.mark.sources("mariadb")
def test_options(db, copied):
    copied.create_shop()
    skipped = copied.copy('{"include_tables": ["orders", "BIG_ORDERS"], "data": false}')
    assert copied.counts == {"big_orders": 0, "orders": 0}
    assert "is not copied" in skipped["orders", "foreign key", "orders_ibfk_1"][0]

    db.execute("DROP SCHEMA copy CASCADE")
    copied.copy('{"exclude_tables": "log, kinds", "indexes": false, "foreign_keys": false}')
    assert copied.tables() == ["customers", "orders"]
    assert copied.indexes("customers") == []
    assert not any("FOREIGN" in text for text in copied.constraints("orders"))
    assert copied.sync() == {}
    assert copied.tables() == ["customers", "orders"]

    for arguments, words in [
        ("'src', 'x', '{\"include_tables\": \"order\"}'", 'no foreign table "order"'),
        ("'src', 'x', '{\"index\": false}'", 'invalid option "index"'),
        ("'src', 'copy'", "already exists"),
        ("'copy', 'x'", "has no foreign tables"),
        ("'nowhere', 'x'", "does not exist"),
        ("'src', NULL", "must not be null"),
    ]:
        assert words in db.error(f"SELECT * FROM federate_copy({arguments})").message_primary


@pytest.mark.sources("mariadb")
def test_bad_value(db, copied):
    copied.at_source(
        "CREATE TABLE a (id int PRIMARY KEY)",
        "CREATE TABLE t (id int, part char(1), v text NOT NULL, PRIMARY KEY (id, part))",
        "INSERT INTO t VALUES (1, 'x', 'fine'), (7, 'y', 'a\\0b')",
    )
    copied.attach()
    error = db.error("SELECT * FROM federate_copy('src', 'copy')")
    assert 'table "t" with key (id, part)=(7, y)' in error.message_detail
    assert 'column "v"' in error.message_primary
    assert "invalid_values" in error.message_hint
    assert db.value("SELECT to_regnamespace('copy')") is None

    db.execute("ALTER FOREIGN TABLE src.t OPTIONS (invalid_values 'null')")
    assert list(copied.copy()) == [("t", "not null", "v")]
    copied.check()


@pytest.mark.sources("mariadb")
def test_constraints_that_the_rows_break_are_reported(copied):
    copied.at_source(
        "CREATE TABLE p (code char(2) PRIMARY KEY)",
        """CREATE TABLE c (code char(2) CHECK (code <> 'x'), r double DEFAULT rand(),
               CONSTRAINT k FOREIGN KEY (code) REFERENCES p (code))""",
        "INSERT INTO p VALUES ('US')",
        "INSERT INTO c (code) VALUES ('us')",
    )
    skipped = copied.copy()
    assert set(skipped) == {("c", "foreign key", "k"), ("c", "check", None), ("c", "default", "r")}
    assert "(code)=(us)" in skipped["c", "foreign key", "k"][0]
    copied.check()


@pytest.mark.sources("mariadb")
def test_keys_of_a_table_with_history(copied):
    copied.at_source(
        """CREATE TABLE t (id int PRIMARY KEY, code int UNIQUE,
               born timestamp(6) GENERATED ALWAYS AS ROW START,
               died timestamp(6) GENERATED ALWAYS AS ROW END,
               PERIOD FOR SYSTEM_TIME (born, died), KEY (code, died)) WITH SYSTEM VERSIONING""",
        """CREATE TABLE child (id int, died int, UNIQUE (id, died),
               FOREIGN KEY (id) REFERENCES t (id))""",
        "INSERT INTO t (id, code) VALUES (1, 1)",
        "UPDATE t SET code = 2",
    )
    assert {kind for _, kind, _ in copied.copy()} == {"generated column", "history"}
    assert copied.constraints("t") == ["PRIMARY KEY (id)", "UNIQUE (code)"]
    assert copied.indexes("t") == ["btree (code, died)"]
    assert copied.constraints("child") == [
        "FOREIGN KEY (id) REFERENCES copy.t(id)",
        "UNIQUE (id, died)",
    ]
    copied.at_source("UPDATE t SET code = 3")
    assert copied.sync() == {"t": (0, 1, 0)}


@pytest.mark.sources("mariadb")
def test_a_key_without_overlaps_is_reported(copied):
    copied.at_source(
        """CREATE TABLE t (room int, first date, last date, PERIOD FOR stay (first, last),
               UNIQUE (room, stay WITHOUT OVERLAPS))"""
    )
    assert list(copied.copy()) == [("t", "period of a key", "stay")]


@pytest.mark.sources("mariadb", "mysql")
def test_labels_that_the_catalog_cannot_show(db, copied):
    copied.at_source(
        "CREATE TABLE t (e enum('why?', 'ok 🙂'), s set('a', '🙂')) CHARACTER SET utf8mb4",
        "INSERT INTO t VALUES ('why?', 'a')",
    )
    assert copied.copy() == {}
    db.execute("INSERT INTO copy.t VALUES ('ok 🙂', 'a,🙂')")
    for change in ("e = 'ok é'", "s = 'b'"):
        assert db.error(f"UPDATE copy.t SET {change}").sqlstate == "23514"


@pytest.mark.sources("oceanbase")
def test_catalog_that_neither_escapes_nor_marks_expressions(db, copied):
    copied.at_source(
        r"""CREATE TABLE t (id int PRIMARY KEY, u varchar(36) DEFAULT (uuid()),
               d date DEFAULT (curdate()), b binary(3) DEFAULT x'00ff',
               h varbinary(4) DEFAULT '0x41', t timestamp NULL DEFAULT '2020-01-01 00:00:00',
               e enum('', 'a\'\'b', 'c\\n', 'd\')') DEFAULT 'c\\n',
               CONSTRAINT small CHECK (id < 9), CHECK (id < 0) NOT ENFORCED)""",
        "INSERT INTO t (id) VALUES (1)",
    )
    assert set(copied.copy()) == {("t", "default", "u")}
    db.execute("INSERT INTO copy.t (id) VALUES (2)")
    assert db.rows("SELECT count(d) FROM copy.t GROUP BY b, h, t, e") == [(2,)]
    for label in ("", "a''b", "d')"):
        db.execute("UPDATE copy.t SET e = %s", label)
    assert db.error("UPDATE copy.t SET id = id + 8").sqlstate == "23514"


@pytest.mark.sources("sqlite")
def test_bare_defaults_of_text(db, copied):
    copied.at_source(
        """CREATE TABLE t (a text DEFAULT 007, b text DEFAULT 1.50, c text DEFAULT true,
               d text DEFAULT -7, e text DEFAULT '007')"""
    )
    assert {name for _, _, name in copied.copy()} == {"a", "b", "c"}
    assert db.rows("INSERT INTO copy.t DEFAULT VALUES RETURNING d, e") == [("-7", "007")]


@pytest.mark.sources("postgresql", "sqlite")
def test_deferred_foreign_keys(db, copied):
    copied.at_source(
        "CREATE TABLE p (id integer PRIMARY KEY)",
        """CREATE TABLE t (id integer PRIMARY KEY,
               a integer REFERENCES p DEFERRABLE INITIALLY DEFERRED, b integer REFERENCES p,
               c integer REFERENCES p NOT DEFERRABLE, d integer, e integer REFERENCES p,
               CONSTRAINT k FOREIGN KEY (d) REFERENCES p DEFERRABLE INITIALLY DEFERRED)""",
    )
    assert copied.copy() == {}
    deferred = [text for text in copied.constraints("t") if text.endswith("INITIALLY DEFERRED")]
    assert [text.split()[2] for text in deferred] == ["(a)", "(d)"]
    db.execute(
        "BEGIN; INSERT INTO copy.t (id, a) VALUES (1, 5); INSERT INTO copy.p VALUES (5); COMMIT"
    )

    # A sync changes rows, and then alters the table whose checks those have queued.
    copied.at_source(
        "INSERT INTO p VALUES (6)",
        "INSERT INTO t (id, a) VALUES (2, 6)",
        "ALTER TABLE t ADD f integer NOT NULL DEFAULT 3",
        "ALTER TABLE p ADD f integer NOT NULL DEFAULT 3",
    )
    db.execute("BEGIN")
    assert copied.sync() == {"p": (1, 0, 1), "t": (1, 0, 1)}
    assert db.value("INSERT INTO copy.t (id, a) VALUES (3, 7) RETURNING f") == 3
    assert db.error("COMMIT").sqlstate == "23503"


@pytest.mark.sources("postgresql")
def test_partitions_are_copied_once(copied):
    copied.at_source(
        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (9) PARTITION BY HASH (id)",
        "CREATE TABLE leaf PARTITION OF low FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
        "CREATE TABLE child (t int REFERENCES t)",
        "INSERT INTO t VALUES (1)",
    )
    assert {kind for _, kind, _ in copied.copy()} == {"partition"}
    assert copied.constraints("child") == ["FOREIGN KEY (t) REFERENCES copy.t(id)"]
    copied.at_source("CREATE TABLE high PARTITION OF t DEFAULT", "INSERT INTO t VALUES (10)")
    assert copied.sync() == {"t": (1, 0, 0)}
    assert copied.tables() == ["child", "t"]


@pytest.mark.sources("postgresql")
def test_only_harmless_built_in_functions_are_called(db, copied):
    db.execute("CREATE FUNCTION own(int) RETURNS int IMMUTABLE RETURN 1")
    copied.at_source(
        "CREATE FUNCTION own(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1'",
        """CREATE TABLE t (a int DEFAULT own(1), b text DEFAULT set_config('a.b', 'c', false),
               c text DEFAULT upper('-- /* ;'), CHECK (own(a) > 0))""",
    )
    assert {name for table, _, name in copied.copy() if table} == {"a", "b", "t_a_check"}
    assert db.rows("INSERT INTO copy.t DEFAULT VALUES RETURNING *") == [(None, None, "-- /* ;")]


@pytest.mark.sources("mariadb", "postgresql")
def test_names_are_the_foreign_tables(copied):
    q = copied.remote.source.quote
    odd = q('it\'s "Odd" $1')
    copied.at_source(
        f"CREATE TABLE {q('Top')} ({q('Id')} int PRIMARY KEY, {odd} int UNIQUE CHECK ({odd} > 0))",
        f"CREATE TABLE {odd} (id int, FOREIGN KEY (id) REFERENCES {q('Top')} ({odd}))",
    )
    copied.attach({"lower_case_names": "true"})
    assert copied.copy() == {}
    assert len(copied.constraints("top")) == 3
    copied.at_source(f"INSERT INTO {q('Top')} VALUES (1, 2)", f"INSERT INTO {odd} VALUES (2)")
    assert len(copied.sync()) == 2
    copied.check()


@pytest.mark.sources("mariadb", "postgresql")
def test_one_snapshot(db, copied):
    """The source changes while the copy waits between its two tables."""
    for name in "ab":
        copied.remote.create_table(Table(name, {"id": "integer"}, [(1,)], key=("id",)))
    copied.attach()
    copied.at_source("INSERT INTO a VALUES (2)")
    db.execute(
        """CREATE DOMAIN slow AS int CHECK (VALUE < 2 OR pg_advisory_xact_lock(1) IS NOT NULL);
           ALTER FOREIGN TABLE src.a ALTER id TYPE slow"""
    )
    with db.another() as other:
        other.execute("SELECT pg_advisory_lock(1)")
        copying = threading.Thread(target=copied.copy)
        copying.start()
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pid = %s"
        sandbox.wait_until(lambda: other.value(waiting, db.pid), "the copy")
        copied.at_source("INSERT INTO b VALUES (2)")
    copying.join()
    assert copied.counts == {"a": 2, "b": 1}
    assert copied.sync() == {"b": (1, 0, 0)}


@pytest.mark.sources("postgresql")
def test_progress_and_cancel(db, copied):
    copied.at_source(
        "CREATE VIEW t AS SELECT 1 AS n FROM pg_sleep(1.1)",
        "CREATE VIEW u AS SELECT 1 AS n FROM pg_sleep(60)",
    )
    copied.attach()
    db.execute("ALTER FOREIGN TABLE src.t OPTIONS (SET row_estimate '4')")
    db.execute("SET statement_timeout = '1500ms'")
    error = db.error("""SELECT * FROM federate_copy('src', 'copy', '{"include_tables": "t,u"}')""")
    assert error.sqlstate == "57014"
    assert db.notices[-1].startswith('copying table "t": 1 of about 4 rows done, about ')
    assert db.value("SELECT to_regnamespace('copy')") is None


@pytest.mark.sources("mariadb")
def test_rights(db, copied, source):
    copied.create_shop()
    copied.attach()
    role = f"copier_{db.parameters['dbname']}"
    db.execute(
        f"""CREATE ROLE {role}; GRANT USAGE ON SCHEMA src TO {role};
            GRANT CREATE ON DATABASE {db.parameters["dbname"]} TO {role};
            CREATE USER MAPPING FOR {role} SERVER src
                OPTIONS (user '{source.user}', password '{source.password}');
            SELECT federate_copy('src', 'others'); GRANT ALL ON SCHEMA others TO {role};
            GRANT ALL ON ALL TABLES IN SCHEMA others TO {role}; SET ROLE {role}"""
    )
    for call in ("copy('src', 'copy')", "compare('src.log', 'others.log')", "sync('others')"):
        assert db.error(f"SELECT * FROM federate_{call}").sqlstate == "42501"
    assert db.error("DELETE FROM federate_copied_tables").sqlstate == "42501"

    db.execute(f"RESET ROLE; GRANT SELECT ON ALL TABLES IN SCHEMA src TO {role}; SET ROLE {role}")
    assert db.error("SELECT * FROM federate_sync('others')").sqlstate == "42501"
    skipped = copied.copy()
    assert skipped["orders", "trigger", "audit"][1] is None
    copied.at_source("DELETE FROM orders")
    assert copied.sync() == {"orders": (0, 0, 2)}

    db.execute(f"RESET ROLE; REVOKE SELECT ON src.log FROM {role}; SET ROLE {role}")
    assert db.error("SELECT * FROM federate_sync('copy')").sqlstate == "42501"
