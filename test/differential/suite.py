"""Checks lists of queries: their answers everywhere, and their plans where a source can push."""

import re
import textwrap

import pytest

from support.twins import Failure, answer, difference

BASICS = {"comparisons", "limit"}
QUERIES = {"text", "dates", "sorts", "aggregates", "joins", "subqueries", "windows", "functions"}
QUERIES |= {"correlation"}
NUMBERS = {"arithmetic", "decimals", "floats"}

# What each source or family must send. Of any other, only the answers are checked.
PUSHES = {
    "chdb": BASICS | QUERIES - {"correlation"} | NUMBERS | {"date functions", "full joins"},
    "doris": {"comparisons", "sorts", "aggregates", "windows", "functions"},
    "duckdb": BASICS | QUERIES | NUMBERS | {"date functions", "full joins"},
    "mysql": BASICS | QUERIES | NUMBERS | {"date functions"},
    "postgresql": BASICS | QUERIES | NUMBERS | {"date functions", "full joins", "means"},
    "spark": {"comparisons"},
    "sqlite": BASICS | QUERIES - {"dates", "windows"},
    "trino": BASICS | QUERIES | NUMBERS | {"date functions", "full joins"},
}
PUSHES["mysql57"] = PUSHES["mysql"] - {"windows"}
# Before 14, extract gives a float, and split_part takes no negative position.
OLD_POSTGRESQL = ("postgresql96", "postgresql11", "postgresql13")
for release in OLD_POSTGRESQL:
    PUSHES[release] = PUSHES["postgresql"] - {"date functions", "functions"}


def where(conditions, table="w"):
    return [f"SELECT id FROM {table} WHERE {condition}" for condition in conditions]


def lines(text):
    """The statements or expressions of a block: one a line, continued by further indentation."""
    return re.sub(r"\n +", " ", textwrap.dedent(text).strip()).split("\n")


class Suite:
    """Collects every failure of a test, so that one run shows them all."""

    def __init__(self, twins, collation):
        self.twins = twins
        self.collation = collation
        source = twins.remote.source
        self._pushes = PUSHES.get(source.name) or PUSHES.get(source.family, set())

    def pushes(self, *topics):
        # Only code-point order can be had from a source.
        known = self._pushes | ({"text order"} if self.collation == "C" else set())
        return known.issuperset(topics)

    def same(self, queries, ordered=False, whole=(), at_most=None):
        """Each query has the same answer on both sides.

        A source that pushes all the topics in "whole" must also send no more rows than the
        answer has, or than at_most.
        """
        self._each(
            queries, lambda sql: self._answer(sql, ordered) or self._plan(sql, whole, at_most)
        )

    def fail(self, queries):
        """Each query fails on local tables, and must on foreign ones."""

        def problem(sql):
            expected = answer(self.twins.local, sql)
            assert isinstance(expected, Failure) and expected.sqlstate.startswith("22"), sql
            return difference(expected, answer(self.twins.foreign, sql), ordered=False)

        self._each(queries, problem)

    def same_values(self, expressions, table="w"):
        """Each expression has the same value as an output, a grouping key and in a filter."""
        queries = []
        for expression in expressions:
            values = f"SELECT ({expression}) AS e FROM {table}"
            type = self.twins.local.value(f"SELECT pg_typeof(e)::text FROM ({values}) v LIMIT 1")
            found = self.twins.local.text(f"SELECT DISTINCT e FROM ({values}) v ORDER BY 1")
            samples = dict.fromkeys(found[index][0] for index in (0, len(found) // 2, -1))
            tests = [f"= $v${value}$v$::{type}" for value in samples if value is not None]
            tests += [tests[-1].replace("=", "<>", 1), "IS NULL"] if tests else ["IS NULL"]
            queries += where([f"({expression}) {test}" for test in tests], table)
            queries.append(f"SELECT id, {expression} FROM {table} GROUP BY 1, 2")
            queries.append(f"SELECT min(id), count(*) FROM {table} GROUP BY ({expression})")
        self.same(queries)

    def _answer(self, sql, ordered):
        return difference(self.twins.local.text(sql), answer(self.twins.foreign, sql), ordered)

    def _plan(self, sql, whole, at_most):
        if not whole or not self.pushes(*whole):
            return None
        plan = self.twins.explain(sql)
        allowed = at_most or plan.nodes[0]["Actual Rows"]
        if plan.remote_rows > allowed:
            return (
                f"{plan.remote_rows} rows were sent, not {allowed}; kept local: {plan.kept_local}"
            )
        return None

    def _each(self, queries, problem_of):
        problems = [(sql, problem) for sql in queries if (problem := problem_of(sql))]
        if problems:
            shown = [f"{sql}\n{text}\n{self.twins.describe(sql)}" for sql, text in problems[:10]]
            pytest.fail("\n\n".join([f"{len(problems)} queries failed", *shown]), pytrace=False)
