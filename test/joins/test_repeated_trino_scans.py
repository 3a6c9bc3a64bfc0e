"""Trino takes long over each branch of a batch, so it is tried on a few outer rows."""

import pytest

from joins.test_repeated_scans import FORMS, rescans

pytestmark = pytest.mark.sources("trino")


def test_sorted_and_aggregated_branches(shop):
    for form in (FORMS[1], FORMS[2], FORMS[6], FORMS[8]):
        sql = form.format(o="(SELECT generate_series(1, 9) k)")
        shop.check(sql)
        plan = shop.explain(sql)
        assert (rescans(plan), plan.remote_statements) == (["in batches"], 2), sql
