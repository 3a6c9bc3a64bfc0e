"""A scan that is repeated for each outer row sends its statements in batches."""

import os
import socket
import struct

import pytest

from support.linked import in_background
from support.proxy import Proxy
from support.sandbox import wait_until
from support.source import Table
from support.twins import answer
from values.test_round_trips import Tables

OUTER = 300
KEYS = Table("keys", {"k": "integer"}, [(n,) for n in range(1, OUTER + 1)], key=("k",))

# The most branches that a batch has, where that is not 400
BRANCHES = {"oceanbase": 100, "chdb": 100, "doris": 100}

pytestmark = pytest.mark.sources("mysql", "postgresql", "chdb", "doris")

# Loops and their outer rows are the same whatever the source.
on_one_source = pytest.mark.sources("libpq")

# Each has the outer rows "o".
FORMS = [
    """SELECT k, x.* FROM {o} o, LATERAL (SELECT id, word FROM items WHERE basket = k
        ORDER BY kind DESC, id LIMIT 2) x""",
    """SELECT k, x.* FROM {o} o LEFT JOIN LATERAL (SELECT id, kind, word, price, day FROM items
        WHERE basket = k * 7 ORDER BY day DESC LIMIT 2 OFFSET 1) x ON true""",
    """SELECT k, x.* FROM {o} o, LATERAL (SELECT count(*), sum(price), avg(kind), max(day)
        FROM items WHERE basket = k) x""",
    """SELECT k, x.* FROM {o} o, LATERAL (SELECT kind / 3, count(*) FROM items
        WHERE id BETWEEN k AND k + 9 GROUP BY 1) x""",
    "SELECT k, (SELECT word FROM items WHERE id = k) FROM {o} o",
    "SELECT k, (SELECT id FROM items WHERE word = 'k' || k) FROM {o} o",
    "SELECT k, ARRAY(SELECT id FROM items WHERE basket = k ORDER BY kind, id DESC) FROM {o} o",
    "SELECT k, (SELECT max(initcap(word)) FROM items WHERE basket = k) FROM {o} o",
    "SELECT k, EXISTS (SELECT FROM items WHERE basket = k AND kind > k % 9) FROM {o} o",
    "SELECT k, k % 7 IN (SELECT kind FROM items WHERE basket = k) FROM {o} o",
    "SELECT k FROM {o} o WHERE k = 3 OR EXISTS (SELECT FROM items WHERE id = k AND kind > k % 5)",
    "SELECT k FROM {o} o WHERE k > 2 AND 12 < (SELECT sum(kind) FROM items WHERE basket = k)",
    "SELECT sum((SELECT max(price) FROM items WHERE basket = k)) FROM {o} o",
    "SELECT k, (SELECT word FROM items WHERE id = k) FROM {o} o ORDER BY k DESC",
    "SELECT k, count(*), (SELECT word FROM items WHERE id = k) FROM {o} o GROUP BY k",
]
LOOK_UP = "(SELECT max(id) FROM items WHERE basket = k)"
SORTED = "there ORDER BY format('%s', k)"


@pytest.fixture(scope="module")
def shared_store(shared_shop):
    db, remote = shared_shop.foreign, shared_shop.remote
    shared_shop.add(KEYS)
    db.execute("CREATE TABLE public.here AS TABLE near.keys; CREATE INDEX ON here (k)")
    for column in ("id", "basket", "word"):
        db.execute(f"CREATE INDEX ON near.items ({column})")
    db.execute("CREATE SCHEMA other; CREATE VIEW near.there AS TABLE near.keys")
    remote.create_server(db, "second")
    remote.import_schema(db, "second", into="other", only=["keys"])
    db.execute("CREATE VIEW far.there AS TABLE other.keys")
    return shared_shop


@pytest.fixture
def store(shared_store, shop):
    """The shop, with the keys "here", on its server, and "there" on another."""
    return shop


@pytest.fixture
def watched(store):
    """A proxy through which the foreign session reads, until the test ends."""
    with Proxy(store.remote.source.port) as proxy:
        store.foreign.execute("CREATE SCHEMA watched; SET search_path = watched, public")
        store.remote.create_server(store.foreign, "watched", port=proxy.port)
        store.remote.import_schema(store.foreign, "watched", into="watched")
        yield proxy
        store.foreign.execute("DROP SERVER watched CASCADE; DROP SCHEMA watched")


def rescans(plan):
    return [node["Rescans"] for node in plan.nodes if "Rescans" in node]


def check(store, sql, most_statements, ordered=False):
    source = store.remote.source
    branches = BRANCHES.get(source.name, BRANCHES.get(source.family, 400))
    store.check(sql, ordered)
    plan = store.explain(sql)
    assert plan.remote_statements <= most_statements * 400 / branches, f"{sql} {rescans(plan)}"
    return plan


def check_refusal(store, sql, reason):
    store.check(sql)
    (shown,) = rescans(store.explain(sql))
    assert shown.startswith("one at a time: ") and reason in shown


def first_rows(session, sql, count):
    """The values that an Execute message with a row limit gets.  libpq never sends one."""

    def message(kind, body=b""):
        return kind + struct.pack("!i", len(body) + 4) + body

    values = []
    with socket.socket(fileno=os.dup(session.connection.fileno())) as wire:
        wire.settimeout(20)
        wire.sendall(
            message(b"P", b"\0" + sql.encode() + b"\0" * 3)
            + message(b"B", b"\0" * 8)
            + message(b"E", b"\0" + struct.pack("!i", count))
            + message(b"S")
        )
        with wire.makefile("rb") as answers:
            kind = None
            while kind != b"Z":
                kind, length = struct.unpack("!ci", answers.read(5))
                body = answers.read(length - 4)
                assert kind != b"E", body
                if kind == b"D":
                    values.append(body[6:])
    return values


def check_forms(store, outer):
    for form in FORMS:
        check(store, form.format(o=outer), 4, ordered=outer == "here" and "GROUP" not in form)


def test_each_form_takes_a_few_statements(store):
    check_forms(store, "here")


@pytest.mark.sources("mariadb", "libpq")
@pytest.mark.parametrize("outer", ["keys", "there"])
def test_so_it_does_for_foreign_outer_rows(store, outer):
    check_forms(store, outer)


@pytest.mark.sources("mariadb", "libpq")
@pytest.mark.needs("network")
def test_each_form_takes_five_round_trips(store, watched):
    def count(sql):
        watched.reset_counts()
        store.foreign.execute(sql)
        return watched.round_trips

    for sql in (form.format(o=outer) for form in FORMS for outer in ("here", "keys")):
        # The first run connects, and a busy machine may split a pipeline.
        assert any(count(sql) <= 5 for _ in range(4)), sql


def test_the_first_query_of_a_session_is_batched(store):
    plan = store.explain(f"SELECT {LOOK_UP} FROM here WHERE k <= 20")
    assert (rescans(plan), plan.remote_statements) == (["in batches"], 2)


@on_one_source
def test_a_moved_condition_keeps_its_reason(store):
    plan = store.foreign.explain(f"SELECT k FROM there WHERE {LOOK_UP} > 40", analyze=False)
    (node,) = (node for node in plan.nodes if node.get("Custom Plan Provider") == "Look Ahead")
    assert "SubPlan" in node["Filter"] and node["Kept Local"][0].startswith(node["Filter"])


@on_one_source
def test_other_shapes(store):
    for sql, statements in [
        (f"SELECT {LOOK_UP} FROM generate_series(1, 1500) k", 5),
        (f"SELECT {LOOK_UP} FROM (SELECT nullif(k % 5, 0) k FROM here OFFSET 0) o", 2),
        (f"SELECT {LOOK_UP}, (SELECT word FROM items WHERE id = k) FROM here", 4),
        (f"SELECT {LOOK_UP} FROM here WHERE k < 0", 0),
        (f"SELECT {LOOK_UP} FROM here WHERE k = 7", 1),
        (f"SELECT {LOOK_UP} FROM here WHERE k % 2 = 0 AND {LOOK_UP} > 100", 4),
        (f"SELECT {LOOK_UP} FROM (TABLE here UNION ALL SELECT k + 300 FROM here) u", 4),
        (f"SELECT k + 1, {LOOK_UP} FROM keys ORDER BY k DESC LIMIT 200", 3),
        (f"SELECT {LOOK_UP} FROM there WHERE {LOOK_UP} > 40 ORDER BY k DESC", 5),
        (f"SELECT k % 7 + {LOOK_UP}, sum({LOOK_UP}) FROM here GROUP BY k, k % 7", 4),
        (f"SELECT {LOOK_UP}, count(*) FROM there GROUP BY 1", 3),
        (f"SELECT {LOOK_UP} + count(*) FROM here GROUP BY k HAVING k > 9 ORDER BY 1", 2),
        (f"WITH w AS MATERIALIZED (TABLE here) SELECT {LOOK_UP} FROM w", 2),
        (
            "SELECT ARRAY(SELECT id FROM items WHERE basket = k ORDER BY id LIMIT k % 3) FROM here",
            3,
        ),
        (
            """SELECT a.id, b.id FROM here,
                LATERAL (SELECT id FROM items WHERE basket = k ORDER BY id LIMIT 1) a,
                LATERAL (SELECT id FROM items WHERE id > a.id ORDER BY id LIMIT 1) b""",
            5,
        ),
        (
            """SELECT (SELECT sum((SELECT max(id) FROM items WHERE basket = k + g)) FROM here)
                FROM generate_series(0, 1000, 500) g""",
            7,
        ),
    ]:
        check(store, sql, statements)


@pytest.mark.parametrize("banned", ["indexscan", "bitmapscan", "bitmapscan indexonlyscan"])
@on_one_source
def test_a_condition_of_an_index_scan_is_tested_once(store, banned):
    for scan in ("seqscan", *banned.split()):
        store.set(f"enable_{scan}", "off")
    check(store, f"SELECT k FROM here WHERE k < 200 AND {LOOK_UP} % 3 = 0", 2)


@on_one_source
def test_a_prepared_statement_gets_new_batches(store):
    store.set("plan_cache_mode", "force_generic_plan")
    store.both(
        "PREPARE q(int) AS SELECT (SELECT min(id) FROM items WHERE basket = k + $1) FROM here"
    )
    for shift in (0, 5, 2000):
        check(store, f"EXECUTE q({shift})", 2)


@on_one_source
def test_a_limit_wastes_little(store):
    for count in (1, 2, 10, 50, 300):
        plan = check(store, f"SELECT k, {LOOK_UP} FROM here LIMIT {count}", 5, ordered=True)
        assert plan.remote_rows <= 4 * count - 3


def test_exists_fetches_one_row_for_each(store):
    sql = "SELECT EXISTS (SELECT FROM items WHERE id > k) FROM here"
    assert check(store, sql, 4).remote_rows <= OUTER + 6000


def test_a_long_result_goes_alone(store):
    sql = "SELECT ARRAY(SELECT id FROM items WHERE id <= k ORDER BY id) FROM unnest({}) k"
    check(store, sql.format("ARRAY[1, 2, 999, 1000, 1001, 3000, 3]"), 5, ordered=True)


@pytest.mark.sources("mariadb", "libpq")
def test_results_beyond_work_mem_are_complete(store):
    store.set("work_mem", "64kB")
    sql = "SELECT md5(ARRAY(SELECT i FROM items i WHERE id < k ORDER BY id)::text) FROM here"
    assert check(store, sql, OUTER, ordered=True).remote_statements > 20


@on_one_source
def test_wide_outer_rows_are_read_ahead_only_up_to_work_mem(store):
    store.set("work_mem", "64kB")
    sql = f"SELECT w, {LOOK_UP} FROM (SELECT k, repeat(k::text, 1000) w FROM here OFFSET 0) o"
    assert check(store, sql, 40).remote_statements > 10


def test_a_parameter_that_is_never_computed_raises_no_error(store):
    look_up = "(SELECT max(id) FROM items WHERE basket = 100 / (k % 50))"
    check(store, f"SELECT CASE WHEN k % 50 <> 0 THEN {look_up} END FROM here", 2)
    check(store, f"SELECT {look_up} FROM here LIMIT 49", 4)
    store.check_error(f"SELECT {look_up} FROM here", "22012")


@pytest.mark.needs("transactions")
def test_such_a_parameter_leaves_the_statements_reads_and_writes_alone(store):
    look_up = "(SELECT max(k) FROM keys WHERE k < 100 / kind + id % 9)"
    store.both("BEGIN")
    store.both(f"""INSERT INTO items (id, basket)
        SELECT id + 9000, CASE WHEN kind <> 0 THEN {look_up} END FROM items WHERE id < 900""")
    assert len(store.check("SELECT id, basket FROM items WHERE id > 9000")) == 899


@on_one_source
def test_an_outer_row_that_is_never_reached_raises_no_error(store):
    sql = f"SELECT {LOOK_UP} FROM here WHERE 10 / (k - 4) < 99"
    check_refusal(store, f"{sql} LIMIT 3", "might raise an error")
    store.check_error(sql, "22012")
    store.both(f"""CREATE FUNCTION pg_temp.second() RETURNS int LANGUAGE plpgsql AS
        'DECLARE n int; BEGIN {sql} AND {LOOK_UP} > 8 INTO n; RETURN n; END'""")
    assert store.check("SELECT pg_temp.second()") == [("11",)]
    store.both(f"BEGIN; DECLARE c CURSOR FOR {FORMS[0].format(o='here')} WHERE 10 / (k - 4) < 99")
    assert len(store.check("FETCH 6 FROM c")) == 6


@on_one_source
def test_a_row_limit_of_the_protocol_is_such_a_case(store):
    sql = f"SELECT {LOOK_UP} FROM here WHERE 10 / (k - 4) < 99"
    expected = first_rows(store.local, sql, 3)
    assert first_rows(store.foreign, sql, 3) == expected == [b"7", b"11", b"15"]


@pytest.mark.sources("postgresql")
@pytest.mark.parametrize("begin", ["SELECT", "BEGIN; UPDATE items SET kind = 9 WHERE id = 5"])
def test_the_sources_error_for_a_row_that_is_never_reached(store, begin):
    store.both(begin)
    look_up = "(SELECT sum(kind) FROM items WHERE basket = k AND 10 / (basket - k + id - 40) < 99)"
    sql = f"SELECT CASE WHEN k <> 10 THEN {look_up} END FROM here WHERE k < 20"
    check_refusal(store, sql, "the source has refused a batch")
    store.check_error(f"SELECT {look_up} FROM here", "22012")


@on_one_source
def test_volatile_outer_rows_are_not_read_ahead(store):
    store.both("CREATE TEMPORARY SEQUENCE s")
    sql = f"SELECT currval('s'), {LOOK_UP} FROM here WHERE nextval('s') > 0 AND k < 20"
    check_refusal(store, sql, "volatile function")


@on_one_source
def test_volatile_work_above_the_loop_keeps_its_order(store):
    store.both("CREATE TEMPORARY SEQUENCE s")
    check(store, f"SELECT nextval('s'), k, {LOOK_UP} FROM here", 2, ordered=True)


@pytest.mark.needs("transactions")
def test_locks_are_not_taken_ahead(store):
    inner = "(SELECT id FROM items WHERE id = k FOR UPDATE)"
    check_refusal(store, f"SELECT {inner} FROM here WHERE k < 9", "locks rows")
    outer = "(SELECT k FROM here WHERE k < 9 FOR SHARE)"
    check_refusal(store, f"SELECT {LOOK_UP} FROM {outer} o", "locks, writes")
    check_refusal(store, f"SELECT {LOOK_UP} FROM here WHERE k < 9 FOR SHARE", "in this place")


@on_one_source
def test_the_setting_turns_batches_off(store):
    store.foreign.execute("SET federate_fdw.runtime_filters = off")
    check_refusal(store, f"SELECT {LOOK_UP} FROM here WHERE k < 9", "runtime_filters is off")


@on_one_source
def test_row_security_keeps_its_order(store):
    store.both(f"""BEGIN; CREATE TEMPORARY TABLE guarded AS TABLE here;
        CREATE FUNCTION pg_temp.peek(bigint) RETURNS bool LANGUAGE plpgsql STABLE COST 0.001
            AS 'BEGIN ASSERT $1 < 9; RETURN true; END';
        CREATE TEMPORARY VIEW owned AS TABLE items;
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON guarded USING ({LOOK_UP.replace("items", "owned")} < 36);
        SET LOCAL ROLE pg_read_all_data""")
    assert len(store.check("SELECT k FROM guarded WHERE pg_temp.peek(k)")) == 8
    check(store, "SELECT k FROM guarded", 2)


@pytest.mark.needs("transactions")
def test_a_cursor_does_not_see_later_writes(store):
    store.both("BEGIN; UPDATE items SET kind = 50 WHERE basket = 100")
    store.both(f"DECLARE c CURSOR FOR {FORMS[2].format(o='here')}")
    store.check("FETCH 7 FROM c", ordered=True)
    store.both("SAVEPOINT s")
    store.check("FETCH 20 FROM c", ordered=True)
    store.both("ROLLBACK TO s; UPDATE items SET kind = 90 WHERE basket IN (28, 200)")
    store.check("FETCH ALL FROM c", ordered=True)
    check(store, FORMS[2].format(o="here"), 2)


@on_one_source
def test_cursors_keep_their_abilities(store):
    store.both("BEGIN; CREATE TEMPORARY TABLE mine AS TABLE here")
    store.both(f"DECLARE plain CURSOR FOR SELECT k, {LOOK_UP} FROM mine")
    store.both(f"DECLARE scrolls SCROLL CURSOR FOR {FORMS[0].format(o='here')}")
    store.both(f"DECLARE held CURSOR WITH HOLD FOR {FORMS[0].format(o='here')}")
    for cursor in ("plain", "scrolls"):
        for move in ("30", "BACKWARD 10", "5"):
            store.check(f"FETCH {move} FROM {cursor}", ordered=True)
    assert store.check("DELETE FROM mine WHERE CURRENT OF plain RETURNING k") == [("25",)]
    store.both("COMMIT")
    store.check("FETCH ALL FROM held", ordered=True)


@on_one_source
@pytest.mark.parametrize("rows", [SORTED, f"{SORTED} LIMIT 299", "here LIMIT 100"])
def test_a_cursor_goes_backwards_where_a_local_one_does(store, rows):
    store.both(f"BEGIN; DECLARE c CURSOR FOR SELECT k, {LOOK_UP} FROM {rows}")
    moves = "30, BACKWARD 10, 5, PRIOR, ABSOLUTE 98, BACKWARD 2, ABSOLUTE 298, BACKWARD 3, ALL"
    for move in f"{moves}, BACKWARD 4, 2, BACKWARD ALL, 7, LAST, FIRST".split(", "):
        store.check(f"FETCH {move} FROM c", ordered=True)


@on_one_source
def test_a_sorted_cursor_scrolls_after_a_write(store):
    store.both(f"BEGIN; DECLARE c CURSOR FOR SELECT k, {LOOK_UP} FROM {SORTED}")
    store.check("FETCH 7 FROM c", ordered=True)
    store.both("UPDATE items SET basket = 0 WHERE id < 2000")
    for move in ("BACKWARD 3", "ALL"):
        store.check(f"FETCH {move} FROM c", ordered=True)


@pytest.mark.needs("transactions")
def test_a_statement_does_not_see_its_own_inserts(store):
    store.both("BEGIN")
    store.both(f"INSERT INTO items (id, basket, kind) SELECT 9000 + k, k + 1, {LOOK_UP} FROM here")
    store.check("SELECT id, kind FROM items WHERE id > 9000")


@on_one_source
def test_an_update_of_a_local_table(store):
    store.both("CREATE TEMPORARY TABLE mine AS SELECT k, 0 v FROM here")
    check(store, f"UPDATE mine SET v = {LOOK_UP} RETURNING *", 2)
    check(store, f"DELETE FROM mine WHERE v <> {LOOK_UP} OR k < 9 RETURNING *", 2)


@on_one_source
def test_a_row_that_was_changed_meanwhile_is_looked_up_again(store):
    db = store.foreign
    db.execute("CREATE TABLE public.contended AS SELECT k, 0 v FROM here")
    with db.another() as other:
        other.execute("BEGIN; UPDATE contended SET k = k + 1000 WHERE k IN (5, 6)")
        sql = f"UPDATE contended SET v = {LOOK_UP} WHERE {LOOK_UP} <> 4027"
        outcome = in_background(db.execute, sql)
        wait_until(lambda: other.value(f"SELECT pg_blocking_pids({db.pid})"))
        other.execute("COMMIT")
    assert outcome.result(20).rowcount == OUTER - 1
    assert db.rows("SELECT k, v FROM contended WHERE v <> k * 4 + 3") == [(1006, 0)]
    db.execute("DROP TABLE contended")


@pytest.mark.sources("mariadb", "libpq")
@pytest.mark.needs("network")
def test_a_batch_can_be_canceled(store, watched):
    sql = f"SELECT {LOOK_UP} FROM here"
    trap = watched.trap("UNION ALL", at="answer")
    outcome = in_background(store.foreign.error, sql)
    trap.wait()
    store.local.execute("SELECT pg_cancel_backend(%s)", store.foreign.pid)
    trap.release()
    assert outcome.result(20).sqlstate == "57014"
    check(store, sql, 2)


@pytest.mark.sources("mysql", "postgresql")
def test_every_type_comes_through_a_batch_unchanged(db, remote):
    tables = Tables(db, remote)
    batched = 0
    for n, (type, values) in enumerate(tables.types):
        sql = f"""SELECT (SELECT ROW(v)::text FROM t{n} WHERE id = k)
            FROM generate_series(-1, {len(values)}) k"""
        db.execute("SET federate_fdw.runtime_filters = off")
        alone = answer(db, sql)
        db.execute("RESET federate_fdw.runtime_filters")
        assert answer(db, sql) == alone, type
        batched += isinstance(alone, list) and db.explain(sql).remote_statements == 2
    assert batched > len(tables.types) / 2


def test_a_repeated_statement_may_have_a_with_query(store):
    store.check(
        """SELECT k, (WITH w AS (SELECT id, kind FROM items WHERE basket = k)
                      SELECT count(*) FROM w a JOIN w b USING (kind)) FROM here WHERE k < 30"""
    )
    store.check(
        """WITH w AS (SELECT basket, max(kind) AS top FROM items GROUP BY 1)
           SELECT k, (SELECT count(*) FROM w a JOIN w b USING (top) WHERE a.basket = k)
           FROM here WHERE k < 30"""
    )


def test_a_condition_on_a_join_that_is_sent(store):
    sql = """SELECT i.id, k FROM keys JOIN items i ON i.id = k WHERE initcap(i.word) <
             (SELECT max(initcap(word)) FROM items WHERE basket = k + i.kind)"""
    check(store, sql, 6)
