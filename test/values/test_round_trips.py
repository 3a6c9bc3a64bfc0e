"""Every type's awkward values are read and written back, and compared at the source."""

import psycopg
import pytest

from values import awkward

pytestmark = pytest.mark.sources("mysql", "postgresql", "sqlite", "duckdb")

# The stored value, in a form that hides no difference
BYTES = {
    "mysql": "HEX(CAST(v AS BINARY))",
    "postgresql": "v::text",
    "sqlite": "typeof(v) || quote(v)",
    "duckdb": "CAST(v AS VARCHAR)",
}
KEEP = "CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN new; END'"


def types_of(source):
    release = getattr(source, "release", None)
    if source.family == "postgresql" and release and float(release) < 14:
        lacking = {"int4multirange"}
        if float(release) < 12:  # whose builds have no libxml
            lacking |= {"xml"}
        if float(release) < 10:
            lacking |= {"macaddr8"}
        types = {type: values for type, values in awkward.POSTGRESQL.items() if type not in lacking}
        return types | {"numeric": [v for v in types["numeric"] if "Infinity" not in v]}
    if source.family == "mysql" and release == "5.7":
        return awkward.MYSQL | {"geometry": [v for v in awkward.SHAPES if "EMPTY" not in v]}
    if source.family != "mysql":
        return getattr(awkward, source.family.upper())
    if source.name == "oceanbase":  # which has neither other character sets nor reference systems
        types = {type: values for type, values in awkward.MYSQL.items() if "CHARACTER" not in type}
        return types | {"geometry": awkward.SHAPES[:1]}
    if "mariadb" in source.name:
        return awkward.MYSQL | awkward.MARIADB
    return awkward.MYSQL | awkward.MYSQL_8


class Tables:
    """For each type, a table t<n> with a row for each value and an empty table c<n>."""

    def __init__(self, db, remote):
        self.db, self.remote = db, remote
        self.types = list(types_of(remote.source).items())
        if remote.source.family == "postgresql":
            remote.execute("CREATE TYPE mood AS ENUM ('sad ')")
            remote.execute("CREATE TYPE pair AS (a text, b timestamptz)")
        if remote.source.family == "mysql":
            remote.execute("SET sql_mode = 'STRICT_ALL_TABLES'")
        for n, (type, values) in enumerate(self.types):
            for name in (f"t{n}", f"c{n}"):
                remote.execute(f"CREATE TABLE {name} (id int PRIMARY KEY, v {type}, other int)")
            for id, value in enumerate(values):
                remote.execute(f"INSERT INTO t{n} VALUES ({id}, {value}, 0)")
        remote.create_server(db)
        remote.import_schema(db)

    def stored(self, table, type):
        form = BYTES[self.remote.source.family]
        if self.remote.source.family == "mysql" and type.startswith(("float", "double")):
            form = "v * 1e0"
        return dict(self.remote.execute(f"SELECT id, {form} FROM {table}"))

    def attempt(self, sql):
        """Returns the error's message, or None."""
        try:
            self.db.execute(sql)
        except psycopg.Error as error:
            return error.diag.message_primary
        return None


def test_values_come_back_unchanged(db, remote):
    tables = Tables(db, remote)
    db.execute(KEEP)
    faults = []
    for n, (type, values) in enumerate(tables.types):
        before = tables.stored(f"t{n}", type)
        plain = [id for id, value in enumerate(values) if value.__class__ is str]
        trigger = f"CREATE TRIGGER k BEFORE UPDATE ON t{n} FOR EACH ROW EXECUTE FUNCTION keep()"
        changes = {
            "whole": f"UPDATE t{n} SET v = v",
            "by key": f"UPDATE t{n} SET v = v, other = id WHERE random() < 2",
            "trigger": f"""{trigger}; UPDATE t{n} SET v = v, other = 1;
                UPDATE t{n} SET other = 2; DROP TRIGGER k ON t{n}""",
            "from a copy": f"""CREATE TABLE l{n} AS
                SELECT * FROM t{n} WHERE id = ANY (ARRAY{plain}::int[]);
                UPDATE t{n} t SET v = l.v FROM l{n} l WHERE l.id = t.id""",
        }
        for way, sql in changes.items():
            error = tables.attempt(sql)
            if error or (after := tables.stored(f"t{n}", type)) != before:
                faults.append((type, way, error or (before, after)))
                break

        # Without RETURNING the rows are loaded, where the driver can do that.
        for ending in ("", "RETURNING id"):
            for id, value in enumerate(values):
                if not isinstance(value, awkward.Lossy):
                    error = tables.attempt(
                        f"INSERT INTO c{n} SELECT * FROM t{n} WHERE id = {id} {ending}"
                    )
                    if (error is not None) != isinstance(value, awkward.Refused):
                        faults.append((type, f"insert {ending}", value, error))
            if (after := tables.stored(f"c{n}", type)).items() - before.items():
                faults.append((type, f"insert {ending}", before, after))
            remote.execute(f"DELETE FROM c{n}")
    assert not faults, "\n".join(map(str, faults))
