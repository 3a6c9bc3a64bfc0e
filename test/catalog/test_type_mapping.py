"""type_mapping and stored_as give columns other types, for reads, filters and writes alike."""

import uuid
from datetime import UTC, datetime

import pytest

from support.source import Table

on_mysql = pytest.mark.sources("mariadb", "mysql")


def types(db):
    return db.column(
        "SELECT format_type(atttypid, atttypmod) FROM pg_attribute"
        " WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum"
    )


@on_mysql
def test_types_and_columns(db, remote):
    remote.execute("CREATE TABLE t (id bigint unsigned PRIMARY KEY, at datetime, n int, m int)")
    remote.execute("INSERT INTO t VALUES (1, '2024-01-02 03:04:05', 1, 1)")
    remote.create_server(db, type_mapping='{"BIGINT UNSIGNED": "bigint", "integer": "numeric"}')
    mapping = '{"datetime": "timestamptz", "t.m": "boolean", "t.typo": "text"}'
    remote.import_schema(db, type_mapping=mapping)
    expected = ["bigint", "timestamp with time zone", "numeric", "boolean"]
    assert types(db) == expected
    assert any('"typo"' in notice for notice in db.notices)

    query = "SELECT at FROM t WHERE id = 1 AND at > '2024-01-02 03:00+00'"
    assert db.value(query) == datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC)
    remote.execute("ALTER TABLE t ADD later datetime")
    db.execute("SELECT federate_refresh('src')")
    assert types(db) == [*expected, "timestamp with time zone"]

    remote.execute("INSERT INTO t (id) VALUES (18446744073709551615)")
    assert db.error("TABLE t").sqlstate == "22003"


@on_mysql
@pytest.mark.parametrize(
    ("declared", "spell"),
    [("binary(16)", lambda u: u.bytes), ("char(32)", lambda u: u.hex), ("char(36)", str)],
)
def test_uuids(db, remote, declared, spell):
    ids = [uuid.UUID(int=n * 0xABCDEF0123456789ABCDEF01234567) for n in range(1, 200)]
    remote.execute(f"CREATE TABLE t (id {declared} PRIMARY KEY, n int)")
    remote.create_server(db)
    remote.import_schema(db, type_mapping=f'{{"{declared}": "uuid"}}')
    db.execute("INSERT INTO t SELECT * FROM unnest(%s::uuid[]) WITH ORDINALITY", ids)
    assert remote.execute("SELECT id FROM t WHERE n = 9") == [(spell(ids[8]),)]

    query = f"SELECT * FROM t WHERE id = '{ids[8]}'"
    assert db.rows(query) == [(ids[8], 9)]
    (statement,) = db.explain(query).remote_sql
    if remote.source.is_named("oceanbase"):
        assert "TABLE GET" in str(remote.execute(f"EXPLAIN FORMAT = JSON {statement}"))
    else:
        assert "const" in remote.execute(f"EXPLAIN {statement}")[0]
    assert db.value("SELECT count(*) FROM t a JOIN t b USING (id)") == len(ids)
    assert db.column("SELECT id FROM t ORDER BY id DESC LIMIT 2") == ids[:-3:-1]
    assert db.execute("UPDATE t SET n = random() * 0 WHERE n < 4").rowcount == 3
    assert db.execute("DELETE FROM t WHERE id = ANY (%s)", ids[:5]).rowcount == 5


@pytest.mark.sources("mariadb", "postgresql")
def test_unix_time_in_an_integer(db, remote):
    remote.create_table(Table("t", {"id": "integer", "at": "bigint"}, [(1, 86400)], key=("id",)))
    remote.create_server(db)
    remote.import_schema(db, type_mapping='{"t.at": "timestamptz"}')
    db.execute("ALTER FOREIGN TABLE t ALTER at OPTIONS (stored_as 'unix_seconds')")
    db.execute("UPDATE t SET at = at + interval '1 s' WHERE at = '1970-01-02 00:00+00'")
    db.execute("INSERT INTO t VALUES (2, '1970-01-01 00:01+00')")
    assert sorted(remote.execute("SELECT * FROM t")) == [(1, 86401), (2, 60)]


@pytest.mark.sources("mariadb")
@pytest.mark.parametrize("mapping", ["[]", "{", '{"int": "no such"}', '{"int": "absent"}'])
def test_bad_mappings(db, remote, mapping):
    remote.create_server(db)
    sql = f'IMPORT FOREIGN SCHEMA "{remote.name}" FROM SERVER src INTO public'
    assert "type_mapping" in db.error(f"{sql} OPTIONS (type_mapping %s)", mapping).context


@pytest.mark.sources("mariadb", "sqlite")
def test_invalid_text_is_replaced(db, remote):
    rows = [(1, "a\0b", 0), (2, "a\ufffdb", 0), (3, "ab", 0)]
    remote.create_table(Table("t", {"id": "integer", "v": "text", "n": "integer"}, rows, ("id",)))
    remote.create_server(db, invalid_values="replace")
    remote.import_schema(db)
    assert sorted(db.column("SELECT id FROM t WHERE v = 'a\ufffdb'")) == [1, 2]
    assert db.rows("SELECT v, count(*) FROM t WHERE id < 3 GROUP BY v") == [("a\ufffdb", 2)]
    db.execute("UPDATE t SET n = random() * 0 + 1, v = v || ''")
    assert remote.execute("SELECT v FROM t WHERE id = 1") == [("a\0b",)]
