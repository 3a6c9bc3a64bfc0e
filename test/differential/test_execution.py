"""Scans that overlap, stop early, or run again."""

import pytest

from differential.tables import BIG_ROWS, numbered


def test_cursors_interleave_with_other_statements(data):
    data.both("BEGIN")
    data.both("DECLARE up CURSOR FOR SELECT * FROM big ORDER BY id")
    data.both("DECLARE down CURSOR FOR SELECT id FROM big ORDER BY id DESC")
    for statement in ("FETCH 10 up", "SELECT count(*) FROM w", "FETCH 3 down", "FETCH 2000 up"):
        data.check(statement, ordered=True)
    data.both("CLOSE down")
    assert len(data.check("FETCH ALL up", ordered=True)) == BIG_ROWS - 2010


def test_cursor_outlives_an_error_in_a_savepoint(data):
    if data.remote.source.is_named("hsqldb"):
        pytest.skip("HSQLDB ends the session whose statement is canceled")
    data.both("BEGIN; DECLARE c CURSOR FOR SELECT id FROM big ORDER BY id")
    data.check("FETCH 5 c")
    data.both("SAVEPOINT attempt")
    data.check_error("SELECT id / (id - 9) FROM big", "22012")
    data.both("ROLLBACK TO attempt")
    data.check("FETCH ALL c", ordered=True)
    data.check("SELECT * FROM n")


def test_scrolling_and_held_cursors(data):
    data.both("BEGIN; DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT id FROM w ORDER BY id")
    for statement in ("FETCH 5 c", "FETCH BACKWARD 2 c", "FETCH LAST c", "FETCH FIRST c"):
        data.check(statement, ordered=True)
    data.both("COMMIT")
    data.check("FETCH ALL c", ordered=True)


def test_early_stop_leaves_the_transaction_usable(data):
    data.both("BEGIN")
    for _ in range(3):
        data.check("SELECT 1 FROM big WHERE keep(id) LIMIT 1")
        data.check("SELECT * FROM n")


def test_rescans(suite):
    for method in ("hashjoin", "mergejoin", "material", "memoize"):
        suite.twins.set(f"enable_{method}", "off")
    suite.same(
        [
            "SELECT * FROM here LEFT JOIN n ON keep(n.id - here.id)",
            "SELECT * FROM n a JOIN s b ON keep(a.id - b.id)",
            "SELECT id FROM here WHERE EXISTS (SELECT FROM big WHERE NOT keep(big.id - here.id))",
        ]
    )


@pytest.mark.parametrize(("mode", "rows_sent"), [("filters", 100), ("none", BIG_ROWS)])
def test_less_pushdown_gives_the_same_answers(suite, mode, rows_sent):
    suite.twins.foreign.execute(f"SET federate_fdw.pushdown = {mode}")
    query = "SELECT count(*) FROM big WHERE id <= 100"
    suite.same([query])
    if suite.pushes("comparisons"):
        assert suite.twins.explain(query).remote_rows == rows_sent


def test_view_uses_its_owners_mapping(twins):
    twins.add(numbered("n", "v", "integer", [10, 20]))
    db = twins.foreign
    db.execute("BEGIN; CREATE ROLE view_reader; CREATE VIEW public.shown AS SELECT * FROM n")
    db.execute("GRANT SELECT ON shown TO view_reader; SET ROLE view_reader")
    assert db.value("SELECT sum(a.v) FROM shown a JOIN shown b USING (id)") == 30


@pytest.mark.sources("mysql", "postgresql")
def test_estimate_without_analyze(data):
    estimate = data.foreign.explain("SELECT * FROM big", analyze=False).nodes[0]["Plan Rows"]
    assert BIG_ROWS / 3 < estimate < BIG_ROWS * 3
