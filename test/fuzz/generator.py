"""Random, well-typed queries whose answer does not depend on the plan."""

import functools
import itertools
import random
import re
from dataclasses import dataclass, replace

from fuzz import grammar
from fuzz.settings import PLANNER
from fuzz.tables import COLUMNS
from fuzz.tree import Constant, Node, Output, Select

AGGREGATE_TYPES = [type for type in grammar.TYPES if type in grammar.AGGREGATES] + ["num"] * 3

# PostgreSQL locks no rows in a query with these.
UNLOCKABLE = re.compile(
    r"DISTINCT|OVER|UNION|INTERSECT|EXCEPT|(LEFT|RIGHT|FULL) JOIN"
    r"|(count|sum|avg|min|max|bool_\w+)\("
)


@dataclass(frozen=True)
class Scope:
    """What an expression may refer to."""

    columns: dict  # type: Nodes
    tables: tuple = ()  # aliases of base tables
    keyed: bool = True  # do their ids tell all rows apart?

    def __add__(self, other):
        types = dict.fromkeys([*self.columns, *other.columns])
        columns = {type: self.columns.get(type, ()) + other.columns.get(type, ()) for type in types}
        return Scope(columns, self.tables + other.tables, self.keyed and other.keyed)


def scope_of(nodes, **rest):
    columns = {}
    for node in nodes:
        columns[node.type] = (*columns.get(node.type, ()), node)
    return Scope(columns, **rest)


@functools.cache
def _table_scope(alias):
    nodes = [Node(spec[0], f"{alias}.{name}") for name, spec in COLUMNS.items()]
    return scope_of([Node("int", f"{alias}.id"), *nodes], tables=(alias,))


@functools.cache
def _parse(form):
    """Literal text at the even positions, and names of holes at the odd ones."""
    return re.split(r"<(\w+)>", form)


def both(left, right):
    """The AND of two conditions, either of which may be None."""
    return Node("bool", "({} AND {})", (left, right)) if left and right else left or right


class Generator:
    """The same seed and number always give the same query."""

    # Each choice is listed as often as it is to be picked.
    tables = ("ta",) * 10 + ("tb",) * 10 + ("tc",) * 6 + ("empty", "elsewhere", "here", "here")
    query_sizes = (1, 1, 1, 1, 1, 2, 2, 2, 3, 4)
    subquery_sizes = (1, 1, 1, 2)
    joins = grammar.JOINS
    settings = PLANNER

    def __init__(self, seed, number):
        self._random = random.Random(seed << 32 | number).random
        self._aliases = (f"q{count}" for count in itertools.count(1))
        self._table_of = {}

    def pick(self, choices):
        return choices[int(self._random() * len(choices))]

    def chance(self, probability):
        return self._random() < probability

    def constant(self, type):
        return Constant(type, self.pick(grammar.CONSTANTS[type][self.chance(0.08)]))

    def whole_or_system(self, type, alias):
        """An expression of a table's whole row, or of its system columns."""
        form = self.pick(grammar.ROW_FORMS[type])
        other = next(self._aliases)
        return Node(type, form.format(row=alias, table=self._table_of[alias], other=other))

    def leaf(self, type, scope):
        if type in grammar.ROW_FORMS and scope.tables and self.chance(0.02):
            return self.whole_or_system(type, self.pick(scope.tables))
        if type in scope.columns and self.chance(0.8):
            return self.pick(scope.columns[type])
        return self.constant(type)

    def expression(self, type, scope, depth):
        if depth <= 0 or self.chance(0.05 if type == "bool" else 0.4):
            return self.leaf(type, scope)
        if self.chance(0.04 if type == "bool" else 0.2):
            return self.expand(self.pick(grammar.CONDITIONALS), type, type, scope, depth)
        form = self.pick(grammar.FORMS[type])
        return self.expand(form, type, self.pick(grammar.TYPES), scope, depth)

    def expand(self, form, type, chosen_type, scope, depth):
        parts, arguments = list(_parse(form)), []
        for index in range(1, len(parts), 2):
            hole = parts[index]
            if hole in grammar.WORDS:
                parts[index] = self.pick(grammar.WORDS[hole])
                continue
            parts[index] = "{}"
            if hole == "constant":
                arguments.append(self.constant(chosen_type))
            elif hole == "summable":
                column = f"{self.pick(scope.tables)}.h" if scope.tables else "0.5::float8"
                arguments.append(Node("float", column))
            else:
                hole_type = chosen_type if hole == "T" else hole
                arguments.append(self.expression(hole_type, scope, depth - 1))
        return Node(type, "".join(parts), tuple(arguments))

    def aggregate(self, type, scope):
        node = self.expand(self.pick(grammar.AGGREGATES[type]), type, type, scope, 2)
        if self.chance(0.15) and not node.template.startswith("CAST"):
            condition = self.expression("bool", scope, 1)
            return Node(type, node.template + " FILTER (WHERE {})", (*node.arguments, condition))
        return node

    def window(self, scope):
        partition, key = (self.leaf(self.pick(grammar.TYPES), scope) for _ in range(2))
        over = "PARTITION BY {} ORDER BY {}" + self.pick(grammar.DIRECTIONS)
        calls = [("int", "rank()"), ("int", "dense_rank()"), ("int", "count(<text>)")]
        calls += [("num", "sum(<num>)"), ("num", "avg(<int>)"), ("text", "max(<text>)")]
        if scope.keyed and self.chance(0.6):
            over += "".join(f", {alias}.id" for alias in scope.tables) + self.pick(grammar.FRAMES)
            calls += [("int", "row_number()"), ("int", "lag(<int>)"), ("text", "lead(<text>)")]
            calls += [("date", "first_value(<date>)"), ("int", "ntile(3)")]
        type, form = self.pick(calls)
        call = self.expand(form, type, type, scope, 1)
        return Node(type, f"{call.template} OVER ({over})", (*call.arguments, partition, key))

    def match(self, left, right):
        """An equality between two scopes, as joins and correlated subqueries have."""
        shared = [type for type in grammar.TYPES if type in left.columns and type in right.columns]
        if not shared:
            return Node("bool", "true")
        type = self.pick(shared)
        sides = (self.pick(left.columns[type]), self.pick(right.columns[type]))
        return Node("bool", "({} = {})", sides)

    def relation(self, nesting):
        alias = next(self._aliases)
        if nesting > 0 and self.chance(0.12):
            query = self.query(nesting - 1)
            columns = [Node(out.value.type, f"{alias}.{out.name}") for out in query.outputs]
            return Node("from", f"({{}}) {alias}", (query,)), scope_of(columns, keyed=False)
        self._table_of[alias] = self.pick(self.tables)
        return Node("from", f"{self._table_of[alias]} {alias}"), _table_scope(alias)

    def joined(self, count, nesting):
        if count == 1:
            return self.relation(nesting)
        split = self.pick(range(1, count))
        left, left_scope = self.joined(split, nesting)
        right, right_scope = self.joined(count - split, nesting)
        scope, condition = left_scope + right_scope, self.match(left_scope, right_scope)
        if self.chance(0.3):
            condition = Node("bool", "({} AND {})", (condition, self.expression("bool", scope, 2)))
        template = f"({{}} {self.pick(self.joins)} {{}} ON {{}})"
        return Node("from", template, (left, right, condition)), scope

    def from_list(self, count, nesting):
        """A FROM clause that may have commas, its scope, and what WHERE needs to link its items."""
        if count == 1 or self.chance(0.7):
            return *self.joined(count, nesting), None
        split = self.pick(range(1, count))
        left, left_scope, links = self.from_list(split, nesting)
        right, right_scope = self.joined(count - split, nesting)
        links = both(links, self.match(left_scope, right_scope))
        return Node("from", "{}, {}", (left, right)), left_scope + right_scope, links

    def subquery(self, type, outer, nesting, scalar):
        source, scope, where = self.from_list(self.pick(self.subquery_sizes), nesting)
        if self.chance(0.4):
            where = both(where, self.condition(scope, nesting))
        if self.chance(0.6):
            where = both(self.match(outer, scope), where)
        if scalar and type in grammar.AGGREGATES and self.chance(0.8):
            return Select((Output(self.aggregate(type, scope), "c"),), source, where)
        outputs = (Output(self.expression(type, scope, 1), "c", self.pick(grammar.DIRECTIONS)),)
        return Select(outputs, source, where, ordered=scalar, limit=" LIMIT 1" * scalar)

    def condition(self, scope, nesting):
        if nesting <= 0 or self.chance(0.75):
            return self.expression("bool", scope, self.pick((1, 2, 2, 3)))
        type, negation = self.pick(grammar.TYPES), self.pick(grammar.WORDS["not"])
        operator = self.pick(grammar.WORDS["compare"])
        template, scalar = self.pick(
            [
                (f"({negation}EXISTS ({{1}}))", False),
                (f"({{0}} {negation}IN ({{1}}))", False),
                (f"({{0}} {operator} {self.pick(('ANY', 'ALL'))} ({{1}}))", False),
                (f"({{0}} {operator} ({{1}}))", True),
            ]
        )
        arguments = (self.leaf(type, scope), self.subquery(type, scope, nesting - 1, scalar))
        test = Node("bool", template, arguments)
        if self.chance(0.3):
            other = self.expression("bool", scope, 1)
            return Node("bool", f"({{}} {self.pick(('AND', 'OR'))} {{}})", (test, other))
        return test

    def values(self, scope, nesting):
        types = [self.pick(grammar.TYPES) for _ in range(self.pick((1, 2, 2, 3)))]
        values = [self.expression(type, scope, self.pick((0, 1, 2))) for type in types]
        if scope.tables and self.chance(0.5):
            values.append(Node("int", f"{self.pick(scope.tables)}.id"))
        if self.chance(0.12):
            values.append(self.window(scope))
        elif nesting > 0 and self.chance(0.08):
            values.append(Node(types[0], "({})", (self.subquery(types[0], scope, 0, True),)))
        return values

    def summary(self, scope):
        """Grouping keys, expressions over aggregates, and a HAVING clause or None."""
        types = [self.pick(grammar.TYPES) for _ in range(self.pick((0, 1, 1, 2)))]
        keys = [self.expression(type, scope, self.pick((0, 0, 1))) for type in types]
        count = self.pick((1, 2, 3))
        values = [self.aggregate(self.pick(AGGREGATE_TYPES), scope) for _ in range(count)]
        above = scope_of(values)
        if self.chance(0.3):
            values.append(self.expression(values[0].type, above, 2))
        having = None
        if self.chance(0.3):
            having = self.expand("(<T> <compare> <T>)", "bool", values[0].type, above, 1)
        return keys, values, having

    def statement(self, can_lock):
        query = self.query()
        locking = can_lock and not UNLOCKABLE.search(str(query)) and self.chance(0.4)
        return replace(query, prepared=self.chance(0.2), locking=locking)

    def query(self, nesting=2):
        count = self.pick(self.query_sizes)
        source, scope, where = self.from_list(count, nesting)
        if self.chance(0.4 if count > 1 else 0.8):
            where = both(where, self.condition(scope, nesting))
        if self.chance(0.35):
            keys, values, having = self.summary(scope)
        else:
            keys, values, having = [], self.values(scope, nesting), None
        outputs = tuple(
            Output(value, f"c{index}", self.pick(grammar.DIRECTIONS), grouped=index < len(keys))
            for index, value in enumerate(keys + values)
        )
        distinct, ordered = self.chance(0.1), self.chance(0.35)
        return Select(outputs, source, where, having, distinct, ordered, self.pick(grammar.LIMITS))
