"""The sharding example of docs/sharding.md does what its comments say."""

import re
from pathlib import Path

import pytest

from support.source import Table

PAGE = Path(__file__).parents[2] / "docs" / "sharding.md"
ORDERS = Table("orders", {"id": "integer", "customer": "integer", "total": "numeric(10,2)"})


@pytest.mark.needs("network")
def test_sharding_example(source, remote, db):
    set_up, queries = re.findall(r"```sql\n(.*?)```", PAGE.read_text(), re.S)
    west = source.create_database()
    for name, shard in (("east", remote), ("west", west)):
        shard.create_table(ORDERS)
        options = source.server_options(shard.name)
        set_up = set_up.replace(
            f"url 'mysql://{name}.example/shop'",
            ", ".join(f"{option} '{value}'" for option, value in options.items()),
        )
    db.execute(set_up.replace("'app'", f"'{source.user}'").replace("secret", source.password))

    assert west.execute("SELECT id FROM orders ORDER BY 1") == [(3,), (4,)]
    queries = [line.partition(";")[0] for line in queries.splitlines()]
    assert [db.rows(sql) for sql in queries] == [[(30,)], [(4, 25)], [(4,)]]
    assert [db.explain(sql).remote_rows for sql in queries] == [1, 2, 2]
    west.drop()
