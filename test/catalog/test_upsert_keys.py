"""How federate_upsert finds the row that a key stands for."""

import pytest

from support.source import Table

pytestmark = pytest.mark.needs("changes", "keys")

UPSERT = "SELECT federate_upsert('t', %s)"


def import_table(db, remote, key_type, key):
    remote.create_table(Table("t", {"k": key_type, "v": "integer"}, [(key, 1)], key=("k",)))
    remote.create_server(db)
    remote.import_schema(db)


def test_a_key_is_rounded_as_it_would_be_stored(db, remote):
    import_table(db, remote, "integer", 1)
    assert db.value(UPSERT, "VALUES (1.2, 2), (1.7, 3)") == 2
    assert db.rows("TABLE t ORDER BY k") == [(1, 2), (2, 3)]
    assert db.error(UPSERT, "VALUES (3.1, 1), (3.2, 2)").sqlstate == "21000"


@pytest.mark.sources("mysql", "postgresql")
def test_a_key_is_never_cut_to_fit(db, remote):
    import_table(db, remote, "varchar(3)", "abc")
    assert db.error(UPSERT, "SELECT 'abcd'::varchar, 2").sqlstate == "22001"
    assert db.rows("TABLE t") == [("abc", 1)]


@pytest.mark.sources("libpq")
def test_neither_the_search_path_nor_the_querys_type_decides_a_match(db, remote):
    import_table(db, remote, "varchar(3)", "a ")
    db.execute(
        """CREATE FUNCTION always(varchar, varchar) RETURNS boolean RETURN true;
           CREATE OPERATOR = (FUNCTION = always, LEFTARG = varchar, RIGHTARG = varchar)"""
    )
    db.execute(UPSERT, "SELECT 'a'::char(3), 2")
    db.execute(UPSERT, "SELECT 'b'::varchar, 3")
    assert db.rows("TABLE t ORDER BY v") == [("a ", 1), ("a", 2), ("b", 3)]
