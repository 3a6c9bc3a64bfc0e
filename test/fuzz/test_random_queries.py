"""Random queries give the same answers over foreign tables as over their twins."""

import contextlib

import pytest

from fuzz import tables
from fuzz.federation import FederatedGenerator
from fuzz.generator import Generator
from fuzz.judge import Judge
from fuzz.reports import ReportGenerator
from fuzz.settings import FIXED, random_settings
from fuzz.statements import StatementGenerator
from fuzz.tree import shrink
from support.trino_memo import port_for_reading
from support.twins import Twins

MAX_FAULTS = 10


@pytest.fixture
def twins(remote, new_db, collation):
    with (
        port_for_reading(remote.source) as port,
        contextlib.closing(Twins(new_db(collation=collation), remote, port=port)) as pair,
    ):
        yield pair


def report(judge, query, fault):
    def still_fails(smaller):
        found = Judge(judge.twins).fault(smaller)
        return found is not None and found.kind == fault.kind

    query = shrink(query, still_fails)
    fault = Judge(judge.twins).fault(query) or fault
    return f"{fault.kind}\n{query.statement()};\n{fault.detail}\n{judge.twins.describe(str(query))}"


def run(twins, collation, seed, count, kind):
    """Runs queries from that kind of Generator, each under settings of its own."""
    twins.both(FIXED)
    twins.set("timezone", "UTC" if collation == "C" else "America/New_York")
    judge = Judge(twins)
    reports = []
    can_lock = "skip_locked" in twins.remote.source.capabilities

    # The two collations share the queries between them.
    for number in range(collation != "C", count, 2):
        generator = kind(seed, number)
        query, settings = (
            generator.statement(can_lock),
            random_settings(generator.chance, kind.settings),
        )
        twins.foreign.execute(settings)
        if fault := judge.fault(query):
            text = report(judge, query, fault)
            reports.append(f"seed {seed}, query {number}: {text}\n{settings}")
            if len(reports) == MAX_FAULTS:
                break

    print(f"\nseed {seed}: {dict(judge.tally)}")
    if reports:
        pytest.fail("\n\n".join(reports), pytrace=False)
    total = judge.tally.total()
    assert judge.tally["same rows"] > total / 3
    assert judge.tally["source error only"] < total / 50


def test_random_queries(twins, collation, pytestconfig):
    seed, count = pytestconfig.option.fuzz_seed, pytestconfig.option.fuzz_queries
    tables.load(twins, seed)
    run(twins, collation, seed, count, Generator)


def test_random_federated_queries(twins, collation, pytestconfig):
    seed, count = pytestconfig.option.fuzz_seed, pytestconfig.option.fuzz_queries
    tables.load(twins, seed)
    tables.load_federation(twins, seed)
    twins.foreign.execute("SET parallel_tuple_cost = 0")
    run(twins, collation, seed, count // 4, FederatedGenerator)


def test_random_reports(twins, collation, pytestconfig):
    seed, count = pytestconfig.option.fuzz_seed, pytestconfig.option.fuzz_queries
    tables.load(twins, seed)
    tables.load_federation(twins, seed)
    run(twins, collation, seed, count // 4, ReportGenerator)


def test_random_statements(twins, collation, pytestconfig):
    seed, count = pytestconfig.option.fuzz_seed, pytestconfig.option.fuzz_queries
    tables.load(twins, seed)
    run(twins, collation, seed, count // 2, StatementGenerator)


@pytest.mark.sources("postgresql")
@pytest.mark.needs("port")
@pytest.mark.parametrize("kind", [Generator, StatementGenerator, ReportGenerator])
def test_random_queries_in_the_sources_locale(new_db, remote, source, kind, pytestconfig):
    seed, count = pytestconfig.option.fuzz_seed, pytestconfig.option.fuzz_queries
    with contextlib.closing(Twins(new_db(collation=source.collation), remote)) as twins:
        tables.load(twins, seed)
        tables.load_federation(twins, seed)
        run(twins, source.collation, seed, count // 2, kind)
