"""A table read by several processes gives each of its rows once."""

import pytest

from support.source import Table

EAGER = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
           SET max_parallel_workers_per_gather = 2"""

# Rows take long enough that the workers get some, and say who read them.
READER = """CREATE OR REPLACE FUNCTION public.reader(n bigint) RETURNS integer
            LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 AS
            'BEGIN IF n % 400 = 0 THEN PERFORM pg_sleep(0.02); END IF;
                   RETURN pg_backend_pid(); END'"""


def workers(plan):
    return sum(node.get("Workers Launched", 0) for node in plan.nodes)


def pieces(plan):
    return [node["Pieces"] for node in plan.nodes if "Pieces" in node]


def ask_for_workers(db, table, count=2):
    db.execute(f"ALTER FOREIGN TABLE {table} OPTIONS (ADD parallel_workers '{count}')")


@pytest.fixture
def eager(shop):
    shop.foreign.execute(EAGER)
    shop.foreign.execute(READER)
    return shop


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM items",
        "SELECT id FROM items WHERE kind <> 3 AND reader(id * 2 + 1) > 0",
        "SELECT kind, sum(id + 0 * reader(id * 2 + 1)) FROM items GROUP BY 1",
        "SELECT s.* FROM generate_series(1, 3) n, LATERAL"
        " (SELECT id, n FROM (SELECT id FROM items WHERE reader(1 + id * 200) > 0 OFFSET 0) i"
        " OFFSET 0) s",
    ],
)
def test_every_row_once(eager, sql):
    eager.foreign.execute("BEGIN")
    ask_for_workers(eager.foreign, "items")
    eager.foreign.execute("SET enable_material = off")
    eager.check(sql)
    plan = eager.explain(sql)
    # Workers stay out of a pool, where they could wait for their leader's session.
    if not eager.remote.source.is_pooled:
        assert workers(plan) > 0, plan
        assert min(pieces(plan)) >= 3


@pytest.mark.parametrize(
    ("column_type", "keys"),
    [
        ("bigint", [None, None, -(2**63), 2**63 - 1, 0, *[7] * 20, *range(50)]),
        ("bigint", [2**63 - 1 - n for n in range(50)]),
        ("numeric(12,2)", [None, *(n / 4 - 9 for n in range(90))]),
        ("smallint", [None, -32768, 32767, 5]),
        ("integer", [None] * 5),
        ("integer", []),
    ],
)
def test_null_and_skewed_keys(remote, db, column_type, keys):
    rows = [(key, f"row {n}") for n, key in enumerate(keys)]
    remote.create_table(Table("t", {"k": column_type, "label": "varchar(9)"}, rows))
    remote.create_server(db)
    db.execute(
        f"CREATE FOREIGN TABLE t (k {column_type}, label text) SERVER src"
        " OPTIONS (query 'SELECT * FROM t', parallel_workers '2')"
    )
    db.execute(EAGER)
    assert sorted(db.column("SELECT label FROM t")) == sorted(label for _, label in rows)
    assert pieces(db.explain("SELECT label FROM t"))


@pytest.mark.sources("mysql", "sqlite")
def test_no_workers_without_a_shared_snapshot_unless_asked(eager):
    assert "Gather" not in eager.explain("SELECT sum(reader(id * 200 + 1)) FROM items").node_types


# A JVM starts so slowly that the leader would have read these small tables alone.
@pytest.mark.sources("postgresql")
@pytest.mark.sources("libpq", "odbc")
class TestOneSnapshot:
    @pytest.fixture
    def tables(self, remote, db):
        remote.execute(
            """CREATE TABLE t AS SELECT generate_series(1, 9000) AS n;
               CREATE TABLE parts (n integer) PARTITION BY RANGE (n);
               CREATE TABLE few PARTITION OF parts FOR VALUES FROM (0) TO (500);
               CREATE TABLE many PARTITION OF parts DEFAULT;
               INSERT INTO parts TABLE t; CREATE VIEW v AS TABLE t; ANALYZE t, parts"""
        )
        remote.create_server(db)
        remote.import_schema(db)
        db.execute(READER)
        return db

    @staticmethod
    def read(db, table="t"):
        """The rows, their sum, and how many processes read them."""
        db.execute(f"CREATE TEMP TABLE seen AS SELECT n, reader(n) FROM {table}")
        result = db.rows("SELECT count(*), sum(n), count(DISTINCT reader) > 1 FROM seen")[0]
        db.execute("DROP TABLE seen")
        return result

    @pytest.mark.parametrize("table", ["t", "parts"])
    @pytest.mark.needs("sessions")
    def test_heavy_work_is_shared_by_default(self, tables, table):
        assert self.read(tables, table) == (9000, 40504500, True)

    def test_light_work_is_not(self, tables):
        assert "Gather" not in tables.explain("SELECT max(md5(n::text)) FROM t").node_types

    @pytest.mark.needs("sessions")
    def test_workers_see_what_the_transaction_saw(self, tables, remote):
        tables.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t LIMIT 1; SAVEPOINT s")
        remote.execute("UPDATE t SET n = 1")
        assert self.read(tables) == (9000, 40504500, True)

    @pytest.mark.parametrize("participation", ["on", "off"])
    def test_serial_after_a_write(self, tables, participation):
        tables.execute(f"SET parallel_leader_participation = {participation}")
        tables.execute("BEGIN; INSERT INTO t VALUES (1)")
        assert self.read(tables) == (9001, 40504501, False)

    def test_serial_where_workers_might_be_refused(self, tables, remote):
        remote.source.admin(f"ALTER DATABASE {remote.name} CONNECTION LIMIT 2")
        assert self.read(tables) == (9000, 40504500, False)

    def test_a_table_that_became_a_view(self, tables, remote):
        remote.execute("ALTER TABLE t RENAME TO old; ALTER VIEW v RENAME TO t")
        assert self.read(tables)[:2] == (9000, 40504500)

    def test_no_workers_if_the_table_says_so(self, tables):
        ask_for_workers(tables, "t", 0)
        assert self.read(tables) == (9000, 40504500, False)
