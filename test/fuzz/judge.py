"""Runs a random query on both twins, and decides whether the promise was kept."""

import re
from collections import Counter
from dataclasses import dataclass

from fuzz.tree import Select
from support.twins import Failure, difference

OVERFLOWS = {"22003", "22008"}

# Before release 14, a numeric cannot be infinite.
OLD_POSTGRESQL = ("postgresql96", "postgresql11", "postgresql13")
UNFIT_NUMERIC = "parameter of type numeric cannot be sent"

# With these, the plan decides whether an expression that fails is evaluated at all.
# A minimum or a maximum may be found as the first of the sorted rows.
MAY_SKIP = re.compile(
    r"\b(AND|OR|IN|ANY|ALL|JOIN|LIMIT|OFFSET|HAVING|EXISTS|min|max)\b|\(SELECT|\(\(.*, "
)

# With these, the plan decides which of two equal values is shown: 1.0 or 1.00.
PICKS_AMONG_EQUALS = re.compile(r"DISTINCT |GROUP BY|ORDER BY|min\(|max\(")
MIXES_SCALES = re.compile(r"CASE|coalesce|greatest|least|.* [/%] ")

REFUSED_COLUMN = re.compile(r'system column "(\w+)" is not available')


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str


class Judge:
    def __init__(self, twins):
        self.twins = twins
        self.tally = Counter()

    def fault(self, query):
        """How the query breaks the promise, or None."""
        sql = query.statement()
        expected = _answer(self.twins.local, sql)
        if isinstance(expected, Failure) and not expected.sqlstate.startswith("22"):
            return self._pass("rejected by PostgreSQL")
        actual = _answer(self.twins.foreign, sql)
        if isinstance(actual, Failure):
            return self._foreign_error(expected, actual)
        if isinstance(expected, Failure):
            if expected.sqlstate in OVERFLOWS or MAY_SKIP.search(str(query)):
                return self._pass("local error only")
            return Fault("lost error", expected.message)
        if expected != actual and difference(expected, actual, query.ordered):
            expected, actual = _unsigned_zeros(expected), _unsigned_zeros(actual)
            if _is_ambiguous(query, sql):
                expected, actual = _by_value(expected), _by_value(actual)
            if found := difference(_decoded(expected), _decoded(actual), query.ordered):
                return Fault("wrong answer", found)
        return self._pass("same rows" if expected else "no rows")

    def _foreign_error(self, expected, actual):
        """A source may raise an error of its own about data, but about nothing else."""
        if actual.sqlstate.startswith("22"):
            return self._pass("both fail" if isinstance(expected, Failure) else "source error only")
        if (refused := REFUSED_COLUMN.search(actual.message)) and not (
            refused[1] == "ctid" and self.twins.remote.source.family == "postgresql"
        ):
            return self._pass("no such system column")
        if UNFIT_NUMERIC in actual.message and self.twins.remote.source.name in OLD_POSTGRESQL:
            return self._pass("source error only")
        if not difference(expected, actual, ordered=False):
            return self._pass("both fail")
        return Fault(f"error {actual.sqlstate}", actual.message)

    def _pass(self, outcome):
        self.tally[outcome] += 1


def _answer(session, sql):
    """As support.twins.answer, but in bytes and straight from libpq, which is much cheaper."""
    result = session.connection.pgconn.exec_(sql.encode())
    if result.error_message:
        sqlstate = result.error_field(ord("C"))
        if sqlstate is None:
            raise ConnectionError(f"{result.error_message.decode()}during: {sql}")
        return Failure(sqlstate.decode(), result.error_message.decode(errors="replace"))
    get, columns = result.get_value, range(result.nfields)
    return [tuple([get(row, column) for column in columns]) for row in range(result.ntuples)]


def _is_ambiguous(query, sql):
    expressions = [node for node in query.walk() if not isinstance(node, Select)]
    return PICKS_AMONG_EQUALS.search(sql) and any(
        node.type == "num" and MIXES_SCALES.match(node.template) for node in expressions
    )


def _unsigned_zeros(rows):
    """A sum of floats may differ, and of 0 and -0 in one group either may be shown."""
    return [tuple(b"0" if cell == b"-0" else cell for cell in row) for row in rows]


def _by_value(rows):
    def plain(cell):
        if cell and re.fullmatch(rb"-?\d+\.\d+", cell):
            return cell.rstrip(b"0").rstrip(b".")
        return cell

    return [tuple(map(plain, row)) for row in rows]


def _decoded(rows):
    return [tuple(None if cell is None else cell.decode() for cell in row) for row in rows]
