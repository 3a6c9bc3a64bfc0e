"""federate_overwrite is a DELETE and an INSERT to the foreign table's own triggers."""

import pytest

from support.source import Table

LOG = """
    CREATE TABLE log (operation text, id bigint);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO log VALUES (TG_OP, coalesce(OLD.id, NEW.id)); RETURN NULL; END';
    CREATE TRIGGER note AFTER INSERT OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION note()
"""


@pytest.mark.needs("changes", "keys", "transactions")
def test_local_triggers_see_both_the_old_rows_and_the_new(db, remote):
    remote.create_table(Table("t", {"id": "integer"}, [(1,), (2,)], key=("id",)))
    remote.create_server(db)
    remote.import_schema(db)
    db.execute(LOG)

    assert db.value("SELECT federate_overwrite('t', 'SELECT 2')") == 1
    assert sorted(db.rows("TABLE log")) == [("DELETE", 1), ("DELETE", 2), ("INSERT", 2)]
    assert remote.execute("SELECT id FROM t") == [(2,)]
