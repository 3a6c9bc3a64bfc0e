"""A statement that was sent whole is still subject to PostgreSQL's rights and policies."""

import itertools

import pytest

from support.source import Table

pytestmark = pytest.mark.sources("mariadb", "libpq")

_roles = itertools.count(1)

ROWS = [(1, 10), (2, 0), (3, 30)]


@pytest.fixture
def reader(db, remote):
    """A session of a role that may read the table open, and not the table secret."""
    role = f"planner_reader_{next(_roles)}"
    for name in ("open", "secret"):
        remote.create_table(Table(name, {"id": "integer", "v": "integer"}, ROWS, key=("id",)))
    remote.create_server(db)
    remote.import_schema(db)
    login = remote.source.mapping_options()
    db.execute(f"CREATE ROLE {role} LOGIN; GRANT SELECT ON open TO {role}")
    db.execute(
        f"CREATE USER MAPPING FOR {role} SERVER src OPTIONS (user %s, password %s)",
        login["user"],
        login["password"],
    )
    with db.another(user=role) as session:
        yield session


NESTED = [
    "SELECT o.id FROM open o JOIN secret s ON s.id = o.id",
    "SELECT o.id FROM open o JOIN (SELECT id, sum(v) FROM secret GROUP BY 1) s ON s.id = o.id",
    "SELECT count(*) FROM (SELECT v FROM secret GROUP BY 1) s",
    "SELECT count(*) FROM (SELECT n FROM (SELECT sum(id) n FROM secret GROUP BY v) a GROUP BY 1) b",
    "SELECT id FROM open o WHERE v = (SELECT max(v) FROM secret s WHERE s.id = o.id)",
    "SELECT id FROM open WHERE v NOT IN (SELECT v FROM secret)",
]


@pytest.mark.parametrize("query", NESTED)
def test_every_table_of_a_remote_statement_is_checked(db, reader, query):
    assert len(db.explain(query).remote_sql) == 1
    assert reader.error(query).sqlstate == "42501"


def test_every_part_of_a_union_is_checked(db, reader):
    query = "SELECT count(*) FROM (TABLE open UNION ALL SELECT * FROM secret WHERE v > 0) u"
    assert db.explain(query).remote_rows == 1
    assert reader.error(query).sqlstate == "42501"


def test_cached_plan_follows_a_table_inside_a_subquery(db, reader):
    role = reader.parameters["user"]
    db.execute(f"GRANT SELECT ON secret TO {role}")
    reader.execute("PREPARE q AS SELECT count(*) FROM (SELECT v FROM secret GROUP BY 1) s")
    assert reader.value("EXECUTE q") == 3

    db.execute(f"REVOKE SELECT ON secret FROM {role}")
    assert reader.error("EXECUTE q").sqlstate == "42501"


def test_condition_cannot_overtake_a_security_barrier(db, reader):
    db.execute(
        """CREATE FUNCTION allowed(integer) RETURNS boolean LANGUAGE plpgsql STABLE
               AS 'BEGIN RETURN $1 <> 2; END';
           CREATE VIEW local_rule WITH (security_barrier) AS SELECT * FROM secret WHERE allowed(id);
           CREATE VIEW sent_rule WITH (security_barrier) AS SELECT * FROM secret WHERE id + 0 <> 2;
           GRANT SELECT ON local_rule, sent_rule TO PUBLIC"""
    )
    for view in ("local_rule", "sent_rule"):
        query = f"SELECT count(*) FROM {view} WHERE 60 / v > 0"
        assert reader.value(query) == 2
        assert "60" not in reader.explain(query).remote_sql[0]


def test_condition_cannot_overtake_a_policy_on_a_parent(db, reader):
    db.execute(
        """CREATE TABLE parent (id integer, v integer);
           ALTER FOREIGN TABLE secret INHERIT parent;
           ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
           CREATE POLICY hide ON parent USING (id + 0 <> 2);
           GRANT SELECT ON parent TO PUBLIC"""
    )
    plan = reader.explain("SELECT id FROM parent WHERE 60 / v > 0 AND id >= 2")

    assert reader.column("SELECT id FROM parent WHERE 60 / v > 0 ORDER BY 1") == [1, 3]
    assert plan.remote_rows == 1
    assert "leakproof" in plan.kept_local[0]
