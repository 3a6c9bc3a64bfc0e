"""A scan of a file is repeated for each outer row, as there are no round trips to save."""

import pytest

pytestmark = pytest.mark.sources("sqlite", "duckdb")


def test_a_file_gets_no_batches(shop):
    for sql in (
        "SELECT p.id, (SELECT initcap(max(word)) FROM items WHERE basket = p.basket) FROM picks p",
        """SELECT p.id, x.* FROM picks p, LATERAL (SELECT id, word FROM items
            WHERE basket = p.basket ORDER BY kind DESC, id LIMIT 2) x""",
    ):
        shop.check(sql)
        shown = [node["Rescans"] for node in shop.explain(sql).nodes if "Rescans" in node]
        assert shown == ["one at a time: a file has no round trips to save"]
