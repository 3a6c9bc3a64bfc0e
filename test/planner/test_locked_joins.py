"""A join under FOR UPDATE goes to its source, and locks what a local one would."""

import pytest

from support.linked import in_background
from support.sandbox import wait_until
from support.source import Table
from support.twins import Twins

pytestmark = [pytest.mark.sources("mysql", "postgresql"), pytest.mark.needs("skip_locked")]
locking_early = pytest.mark.sources("postgresql")

JOIN = "o JOIN c ON c.id = o.c"


@pytest.fixture
def shop(db, remote):
    twins = Twins(db, remote)
    orders = [(n, n % 60, f"item{n % 9}") for n in range(600)]
    customers = [(n, f"name{n % 5}") for n in range(50)]
    twins.add(
        Table("o", {"id": "integer", "c": "integer", "item": "text"}, orders, key=("id",)),
        Table("c", {"id": "integer", "name": "text"}, customers, key=("id",)),
    )
    yield twins
    twins.close()


def free_rows(rows_of, strengths):
    """The rows that another session can lock, for each table and strength."""
    return {
        (table, strength): sorted(rows_of(f"SELECT id FROM {table} FOR {strength} SKIP LOCKED"))
        for table in "oc"
        for strength in strengths
    }


def compare_locks(twins, query, strengths=("UPDATE", "SHARE")):
    with twins.local.another() as near, twins.foreign.another() as far:
        near.execute("SET search_path = near")
        far.execute("SET search_path = far")
        rows_of = far.rows if len(strengths) == 2 else twins.remote.execute
        assert free_rows(rows_of, strengths) == free_rows(near.rows, strengths), query


def check_locks(twins, query, **options):
    """Compares the answers and the locks, and returns the plan."""
    twins.both("BEGIN")
    assert twins.check(query, ordered="ORDER" in query)
    compare_locks(twins, query, **options)
    plan = twins.explain(query)
    twins.both("ROLLBACK")
    return plan


def is_joined_at_source(plan):
    return any("Relations" in node for node in plan.nodes)


@locking_early
def test_whole_query_is_sent(shop):
    for query in (
        f"SELECT o.id, name FROM {JOIN} WHERE name = 'name1' FOR UPDATE",
        f"SELECT * FROM {JOIN} WHERE item = 'item2' FOR SHARE OF c",
        f"SELECT 1 FROM {JOIN} WHERE c.id < 9 FOR NO KEY UPDATE OF o NOWAIT FOR KEY SHARE OF c",
        f"SELECT initcap(name) FROM {JOIN} WHERE c.id < 9 ORDER BY o.id DESC FOR UPDATE OF o",
        "SELECT o.id, name FROM o LEFT JOIN c ON c.id = o.c WHERE o.id < 70 FOR UPDATE OF o",
        "SELECT * FROM o WHERE NOT EXISTS (SELECT FROM c WHERE c.id = o.c) FOR UPDATE",
        "SELECT * FROM c WHERE id IN (SELECT c FROM o WHERE item = 'item3') FOR UPDATE",
        f"SELECT d.id FROM {JOIN} JOIN c d ON d.id = o.id FOR UPDATE OF d",
    ):
        plan = check_locks(shop, query, strengths=("UPDATE", "NO KEY UPDATE", "SHARE", "KEY SHARE"))
        assert plan.remote_statements == 1 and " OF r" in plan.remote_sql[0], plan


def test_rows_of_a_sent_join_are_locked_in_groups(shop):
    for query in (
        f"SELECT o.id, name FROM {JOIN} WHERE name = 'name1' FOR UPDATE",
        f"SELECT * FROM {JOIN} WHERE item = 'item2' FOR SHARE OF c",
        f"SELECT o, c FROM {JOIN} WHERE o.id < 55 FOR UPDATE OF o FOR SHARE OF c",
        f"SELECT o.id FROM {JOIN} WHERE name = 'name1' ORDER BY o.id LIMIT 30 FOR UPDATE",
        f"SELECT o.id FROM {JOIN} ORDER BY c.id DESC, o.id LIMIT 20 OFFSET 3 FOR UPDATE OF o",
        f"SELECT o.id FROM {JOIN} WHERE c.id < 9 FOR UPDATE SKIP LOCKED",
        "SELECT o.id, c FROM o LEFT JOIN c ON c.id = o.c WHERE o.id < 70 FOR UPDATE OF o",
        "SELECT * FROM o WHERE NOT EXISTS (SELECT FROM c WHERE c.id = o.c) FOR UPDATE",
        "SELECT * FROM o WHERE c IN (SELECT id FROM c WHERE name = 'name3') FOR UPDATE",
        f"SELECT d.id FROM {JOIN} JOIN c d ON d.id = o.id FOR UPDATE OF d",
    ):
        plan = check_locks(shop, query)
        assert len(plan.remote_sql) == 1 and plan.remote_statements <= 3, (query, plan)
        assert not any(line.startswith("JOIN") for line in plan.kept_local), (query, plan)


def test_rows_that_are_dropped_here_are_not_locked(shop):
    for query in (
        f"SELECT o.id FROM {JOIN} WHERE name = 'name4' AND format('%s', o.id + c.id) = '8'",
        f"SELECT o.id FROM {JOIN} JOIN generate_series(1, 90) n ON n % 80 = o.id + c.id"
        " WHERE name = 'name4'",
        f"SELECT o.id FROM {JOIN} WHERE name = 'name4' ORDER BY format('%s', o.id) LIMIT 3",
    ):
        plan = check_locks(shop, f"{query} FOR UPDATE OF o, c")
        assert is_joined_at_source(plan), (query, plan)
        assert not any("FOR UPDATE" in sql for sql in plan.remote_sql), plan


def test_a_join_that_cannot_be_rechecked_says_so(shop):
    query = "SELECT * FROM c WHERE EXISTS (SELECT FROM o WHERE o.c = c.id AND o.id > c.id * 20)"
    plan = check_locks(shop, f"{query} FOR UPDATE SKIP LOCKED")
    assert any("a recheck needs the row" in line for line in plan.kept_local), plan


def test_skipped_rows_leave_their_partners_free(shop):
    query = f"SELECT o.id FROM {JOIN} ORDER BY c.id, o.id LIMIT 25 FOR UPDATE SKIP LOCKED"
    with shop.local.another() as near, shop.foreign.another() as far:
        for holder, schema in ((near, "near"), (far, "far")):
            holder.execute(f"BEGIN; SET search_path = {schema}")
            holder.execute("SELECT FROM o WHERE c < 15 AND format('%s', c) <> '3' FOR UPDATE")
            holder.execute("SELECT FROM c WHERE id = 16 FOR UPDATE")
        assert is_joined_at_source(check_locks(shop, query))


def test_cursor_locks_only_what_it_fetches(shop):
    shop.both(f"BEGIN; DECLARE k CURSOR FOR SELECT o.id FROM {JOIN} ORDER BY 1 FOR UPDATE")
    for count in (2, 40, 1):
        shop.check(f"FETCH {count} FROM k", ordered=True)
        compare_locks(shop, count)


def test_select_into_locks_only_its_row(shop):
    shop.both(f"""BEGIN; DO $$ DECLARE n int; BEGIN
        SELECT o.id INTO n FROM {JOIN} WHERE name = 'name2' ORDER BY o.id DESC FOR UPDATE;
        ASSERT n = 587;
    END $$""")
    compare_locks(shop, "SELECT INTO")


def test_nowait_fails_on_a_locked_row(shop):
    with shop.foreign.another() as holder:
        holder.execute("BEGIN; SELECT FROM far.c WHERE id = 7 FOR UPDATE")
        assert shop.foreign.error(f"SELECT FROM {JOIN} FOR SHARE NOWAIT").sqlstate == "55P03"
        assert shop.check(f"SELECT o.id FROM {JOIN} FOR SHARE OF o NOWAIT")


def answer_after_wait(shop, schema, change, query):
    """The rows of a query that has to wait for a change."""

    def is_waiting():
        if watcher.value(f"SELECT pg_blocking_pids({waiter.pid})"):
            return True
        running = (session.query or "" for session in shop.remote.sessions())
        return schema == "far" and any("FOR UPDATE" in sql for sql in running)

    waiter = shop.foreign if schema == "far" else shop.local
    with waiter.another() as changer, waiter.another() as watcher:
        changer.execute(f"BEGIN; SET search_path = {schema}; {change}")
        rows = in_background(waiter.text, query)
        wait_until(is_waiting, "the locking statement")
        changer.execute("COMMIT")
        return rows.result(20)


def test_rows_that_change_during_a_wait_are_rechecked(shop):
    shop.foreign.execute("""CREATE TABLE near.mine AS SELECT generate_series(0, 599) n, 0 v;
        CREATE TABLE far.mine AS TABLE near.mine""")
    ending = "ORDER BY o.id LIMIT 12 FOR UPDATE"
    for change, query in (
        (
            """UPDATE o SET item = 'new' WHERE id = 1; UPDATE o SET c = 11 WHERE id = 6;
            DELETE FROM o WHERE id = 11""",
            f"SELECT * FROM {JOIN} WHERE name = 'name1' {ending}",
        ),
        (
            "UPDATE c SET name = 'name9' WHERE id = 2; UPDATE c SET name = 'nameX' WHERE id = 7",
            f"SELECT o.id, c FROM {JOIN} WHERE o.c < 9 AND name <> 'nameX' {ending}",
        ),
        (
            "UPDATE o SET c = 55 WHERE id = 48; UPDATE o SET c = 3, item = 'new' WHERE id = 52",
            f"SELECT o, c, name FROM o LEFT JOIN c ON c.id = o.c WHERE o.id > 45 {ending} OF o",
        ),
        (
            "UPDATE o SET c = 3 WHERE id = 53; UPDATE o SET item = 'new' WHERE id = 54",
            f"SELECT * FROM o WHERE NOT EXISTS (SELECT FROM c WHERE c.id = o.c) {ending}",
        ),
        (
            "UPDATE o SET item = 'gone' WHERE id = 3; UPDATE o SET item = 'kept' WHERE id = 8",
            f"SELECT o.*, name FROM {JOIN} WHERE name = 'name3' AND format('%s', item) <> 'gone'"
            f" {ending} OF o",
        ),
        (
            "UPDATE mine SET v = 1 WHERE n = 8; UPDATE mine SET v = 99 WHERE n = 18",
            f"SELECT * FROM {JOIN} JOIN mine ON n = o.id + c.id AND v < c.id"
            " WHERE name = 'name4' AND o.id < 99 ORDER BY o.id FOR UPDATE OF mine",
        ),
    ):
        assert is_joined_at_source(shop.foreign.explain(query, analyze=False)), query
        expected = answer_after_wait(shop, "near", change, query)
        assert answer_after_wait(shop, "far", change, query) == expected, query


def test_locked_rows_can_be_changed_in_a_loop(shop):
    shop.both(
        f"""DO $$ DECLARE r record; BEGIN
            FOR r IN SELECT o.id, name FROM {JOIN} WHERE o.c < 9 FOR UPDATE OF o LOOP
                UPDATE o SET item = r.name WHERE id = r.id;
            END LOOP;
        END $$"""
    )
    shop.check("SELECT * FROM o")
