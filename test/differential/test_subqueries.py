"""Subqueries and window functions."""

from differential.suite import lines, where


def test_subqueries_in_conditions(suite):
    conditions = """
        i IN (SELECT v FROM n)
        b NOT IN (SELECT si FROM w)
        1.005 IN (SELECT big.maybe FROM big WHERE big.id <> w.id) OR id = 9
        b NOT IN (SELECT maybe FROM big)
        i NOT IN (SELECT count(*) FROM nothing)
        i NOT IN (SELECT v FROM n)
        i NOT IN (SELECT v FROM n WHERE v IS NOT NULL)
        i NOT IN (SELECT v FROM nothing)
        b NOT IN (SELECT si FROM w)
        (i IN (SELECT v FROM n)) IS NULL
        t IN (SELECT t FROM s WHERE id = 1) OR id = 9
        t NOT IN (SELECT t FROM s WHERE id < 3)
        (i, t) IN (SELECT id, t FROM s)
        (i, t) NOT IN (SELECT id, t FROM s)
        i > ALL (SELECT id FROM n)
        t < ANY (SELECT t FROM s)
        i IN (SELECT id FROM n ORDER BY v DESC LIMIT 2)
        i = (SELECT max(id) - 2 FROM n)
        i = (SELECT v FROM nothing)
        d > (SELECT avg(id) / 2 FROM n)
        1 = (SELECT count(*) FROM s WHERE s.t = w.t)
        0 = (SELECT count(*) FROM n WHERE n.v = w.i)
        id = (SELECT min(id) FROM w b WHERE b.t = w.t)
        EXISTS (SELECT FROM s WHERE s.t = w.t) OR i = 3
        EXISTS (SELECT FROM n WHERE n.id = w.i AND NOT EXISTS (SELECT FROM s WHERE s.t = w.t))
        EXISTS (SELECT FROM (SELECT id FROM n WHERE n.id > w.i LIMIT 1) f)
        EXISTS (SELECT count(*) FROM nothing)
    """
    suite.same(where(lines(conditions)))


def test_subqueries_that_are_no_plain_join(suite):
    conditions = """
        EXISTS (SELECT FROM s JOIN n ON s.id + n.id = w.i) OR id = 9
        EXISTS (SELECT FROM s LEFT JOIN n ON n.id = s.id AND n.v = w.i WHERE n.v IS NULL) OR id = 9
        EXISTS (SELECT FROM s WHERE s.id < w.i GROUP BY t HAVING count(*) = 1) OR id = 9
        EXISTS (SELECT FROM s WHERE w.i + s.id IN (SELECT v FROM n)) OR id = 9
        EXISTS (SELECT FROM n WHERE n.v = w.i AND n.id = (SELECT min(id) FROM s WHERE s.t = w.t))
        2 = (SELECT id FROM n WHERE n.v > w.i ORDER BY id LIMIT 1)
        4 = (SELECT max(n.id + w.si) FROM n WHERE n.v > w.i)
        si IN (SELECT id FROM n WHERE n.v > w.i) IS NOT TRUE
        2 = (SELECT id FROM n ORDER BY abs(n.v - w.i), id LIMIT 1)
        5 = (SELECT id FROM n ORDER BY w.i, id DESC LIMIT 1)
        2 = (SELECT count(*) FROM n GROUP BY n.id > w.i ORDER BY 1 LIMIT 1)
        2 = (SELECT rank() OVER (PARTITION BY w.i ORDER BY id) FROM n ORDER BY 1 LIMIT 1 OFFSET 1)
    """
    suite.same(where(lines(conditions)))
    queries = """
        SELECT * FROM n LEFT JOIN s ON s.id = n.id AND s.t IN (SELECT t FROM w WHERE i = 1)
        SELECT * FROM n LEFT JOIN s ON s.id = (SELECT max(id) FROM w WHERE w.i = n.v + s.id)
        SELECT * FROM n LEFT JOIN s ON s.id = n.id AND NOT EXISTS (SELECT FROM w WHERE i = s.id)
    """
    suite.same(lines(queries))


def test_first_page_in_a_subquery(suite):
    query = "SELECT count(*) FROM (SELECT id FROM big ORDER BY id LIMIT 100 OFFSET 0) page"
    suite.same([query], whole=["subqueries", "sorts"])


def test_comparisons_with_a_correlated_mean(suite):
    means = ["avg(i)", "0.2 * avg(d)", "avg(DISTINCT si) * -0.5", "0.3 * avg(si)", "avg(b)"]
    suite.same(
        f"SELECT id FROM w a WHERE {value} (SELECT {mean} FROM w b WHERE b.t = a.t AND b.id > 9)"
        for mean in means
        for value in ("i =", "d <", "b >=")
    )
    query = "SELECT sum(id) FROM big a WHERE id < 30 AND price < (SELECT 0.2 * avg(price) {})"
    suite.same([query.format("FROM big b WHERE b.grp = a.grp")], whole=["means"])


def test_subquery_with_several_rows_is_an_error(data):
    data.check_error("SELECT id FROM n WHERE v = (SELECT v FROM n)", "21000")
    data.check_error("SELECT (SELECT id FROM w WHERE w.t = s.t) FROM s", "21000")


def test_subqueries_in_from_and_select(suite):
    queries = """
        SELECT t, (SELECT sum(id) FROM s WHERE s.t = w.t) FROM w
        SELECT id, (SELECT t FROM s WHERE s.id > n.id ORDER BY t LIMIT 1) FROM n
        SELECT id, ARRAY(SELECT id FROM s WHERE s.id > n.id ORDER BY id) FROM n
        SELECT * FROM s LEFT JOIN (SELECT t, count(*), avg(i) FROM w GROUP BY t) g USING (t)
        SELECT * FROM (SELECT t, sum(d) AS total FROM w GROUP BY t) g WHERE total > 1
        SELECT * FROM (SELECT id, i FROM w ORDER BY i, id LIMIT 9) top WHERE id > 20
        SELECT count(*) FROM (SELECT DISTINCT t FROM w) texts
        SELECT * FROM n LEFT JOIN LATERAL (SELECT max(t) FROM s WHERE s.id < n.id) m ON true
        WITH g AS (SELECT si, count(*) AS c FROM w GROUP BY si)
            SELECT * FROM g WHERE c = (SELECT max(c) FROM g)
        WITH RECURSIVE r (id) AS (SELECT 1 UNION SELECT n.id::int + 1 FROM n JOIN r USING (id))
            SELECT * FROM r
        SELECT si FROM w GROUP BY si HAVING count(*) > (SELECT count(*) + 2 FROM n)
    """
    suite.same(lines(queries))


def test_subqueries_are_sent(suite):
    queries = """
        SELECT id FROM big WHERE id IN (SELECT v FROM n)
        SELECT id FROM big WHERE id NOT IN (SELECT maybe FROM big WHERE maybe > 0)
        SELECT id FROM big WHERE id = (SELECT max(maybe) FROM big)
        SELECT c, count(*) FROM (SELECT count(*) AS c FROM big GROUP BY maybe) g GROUP BY c
        SELECT big.id FROM big JOIN (SELECT max(id) AS id FROM big GROUP BY grp) last USING (id)
    """
    suite.same(lines(queries), whole=["subqueries"], at_most=11)
    last = "id = (SELECT max(id) FROM big b WHERE b.grp = big.grp) AND id > 4900"
    suite.same(where([last], "big"), whole=["correlation"], at_most=11)


def test_windows(suite):
    calls = ["rank()", "dense_rank()", "count(*)", "sum(d)", "avg(i)", "min(t)", "cume_dist()"]
    calls += ["percent_rank()", "count(*) FILTER (WHERE ok)"]
    windows = ["", "PARTITION BY t", "ORDER BY i", "PARTITION BY ok ORDER BY t DESC"]
    windows += ["ORDER BY i RANGE 2 PRECEDING", "ORDER BY i NULLS FIRST GROUPS 1 PRECEDING"]
    suite.same(f"SELECT id, {call} OVER ({over}) FROM w" for call in calls for over in windows)

    calls = ["row_number()", "ntile(7)", "lag(t)", "lead(i, 2, -1)", "lag(i, -1)", "sum(i)"]
    calls += ["first_value(dt)", "last_value(d)", "nth_value(ok, 2)", "max(f)"]
    frames = [
        "",
        "ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING",
        "ROWS 1 PRECEDING EXCLUDE CURRENT ROW",
    ]
    frames += ["ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING"]
    suite.same(
        f"SELECT id, {call} OVER (PARTITION BY si ORDER BY i DESC, id {frame}) FROM w"
        for call in calls
        for frame in frames
    )
    suite.same(["SELECT t, rank() OVER (ORDER BY sum(i)), sum(count(*)) OVER () FROM w GROUP BY t"])


def test_windows_are_sent(suite):
    queries = """
        SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY grp ORDER BY id DESC) AS place
            FROM big) ranked WHERE place = 1
        SELECT id, sum(id) OVER (PARTITION BY grp) FROM big ORDER BY id LIMIT 3
    """
    suite.same(lines(queries), whole=["windows"])
