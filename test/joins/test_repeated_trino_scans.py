"""Trino takes long over each branch of a batch, so it is tried on a few outer rows."""

import pytest

from joins.test_repeated_scans import FORMS, rescans

pytestmark = pytest.mark.sources("trino")


def test_sorted_and_aggregated_branches(shop):
    for form in (FORMS[1], FORMS[2], FORMS[6], FORMS[8]):
        sql = form.format(o="(SELECT generate_series(1, 21) k)")
        shop.check(sql)
        import time; t=time.time()
        plan = shop.explain(sql)
        t1=time.time()
        shop.foreign.execute("SET federate_fdw.runtime_filters = off"); shop.explain(sql); shop.foreign.execute("RESET federate_fdw.runtime_filters")
        open("/var/tmp/locks-trino","a").write(f"{t1-t} {time.time()-t1} {rescans(plan)} {plan.remote_statements}\n")
        assert (rescans(plan), plan.remote_statements) == (["in batches"], 2), sql
