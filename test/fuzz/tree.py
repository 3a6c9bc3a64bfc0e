"""Queries as trees that print themselves, and that list their own simplifications."""

from dataclasses import dataclass, replace

SIMPLEST = {
    "int": "1",
    "num": "1.5",
    "float": "1.5::float8",
    "text": "'a'::text",
    "bool": "true",
    "bytes": "'a'::bytea",
    "date": "date '2024-01-31'",
    "ts": "timestamp '2024-01-31'",
    "tz": "timestamptz '2024-01-31'",
}


def _replacing(items, index, item):
    return (*items[:index], item, *items[index + 1 :])


@dataclass(frozen=True, slots=True)
class Node:
    """An expression of a type in SIMPLEST, or a FROM item, whose type is "from"."""

    type: str
    template: str
    arguments: tuple = ()

    def __str__(self):
        return self.template.format(*self.arguments) if self.arguments else self.template

    def walk(self):
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def map(self, change):
        """The tree with change(leaf) in place of each leaf."""
        if not self.arguments:
            return change(self)
        return replace(self, arguments=tuple(node.map(change) for node in self.arguments))

    def simpler(self):
        """Smaller trees of the same type. PostgreSQL may reject some of them."""
        yield from (node for node in self.walk() if node.type == self.type and node is not self)
        if self.arguments and self.type in SIMPLEST:
            yield Node(self.type, SIMPLEST[self.type])
        for index, argument in enumerate(self.arguments):
            for smaller in argument.simpler():
                yield replace(self, arguments=_replacing(self.arguments, index, smaller))


class Constant(Node):
    """A literal, which can be a parameter instead."""

    @property
    def sql_type(self):
        if "::" in self.template:
            return self.template.rpartition("::")[2]
        if self.type == "int":
            return "int" if int(self.template.strip("()")) < 2**31 else "bigint"
        return {"num": "numeric", "bool": "boolean"}[self.type]


@dataclass(frozen=True, slots=True)
class Output:
    value: Node
    name: str
    direction: str = ""
    grouped: bool = False
    is_decided: bool = False  # by the outputs before it, so that nothing need sort by it


@dataclass(frozen=True, slots=True)
class Select:
    """An ordered query sorts by all its outputs, so its answer is fixed however it shrinks."""

    type = "select"

    outputs: tuple
    source: Node
    where: Node | None = None
    having: Node | None = None
    distinct: bool = False
    ordered: bool = False
    limit: str = ""
    prepared: bool = False
    locking: bool = False
    grouping: str = "{}"  # of the keys
    distinct_on: int = 0  # so many of the first outputs, if the query is ordered
    shared: "Select | None" = None  # the WITH query of that name
    operation: str = "UNION"
    other: "Select | None" = None  # the operation's right side

    def __str__(self):
        numbered = list(enumerate(self.outputs, 1))
        keys = ", ".join(str(number) for number, output in numbered if output.grouped)
        select = "SELECT DISTINCT" if self.distinct else "SELECT"
        if self.distinct_on and self.ordered:
            firsts = ", ".join(str(number) for number, _ in numbered[: self.distinct_on])
            select = f"SELECT DISTINCT ON ({firsts})"
        order = [f"{number}{out.direction}" for number, out in numbered if not out.is_decided]
        clauses = {
            "WITH shared AS": self.shared and f"({self.shared})",
            select: ", ".join(f"{output.value} AS {output.name}" for output in self.outputs),
            "FROM": self.source,
            "WHERE": self.where,
            "GROUP BY": keys and self.grouping.format(keys),
            "HAVING": self.having,
            self.operation: self.other and f"({self.other})",
            "ORDER BY": self.ordered and ", ".join(order) + self.limit,
            "FOR": self.locking and "SHARE",
        }
        return " ".join(f"{keyword} {clause}" for keyword, clause in clauses.items() if clause)

    def walk(self):
        yield self
        for node in (*(o.value for o in self.outputs), *(getattr(self, name) for name in PARTS)):
            if node:
                yield from node.walk()

    def map(self, change):
        outputs = tuple(replace(out, value=out.value.map(change)) for out in self.outputs)
        parts = {name: getattr(self, name) for name in PARTS}
        changed = {name: node and node.map(change) for name, node in parts.items()}
        return replace(self, outputs=outputs, **changed)

    def statement(self):
        """The SQL that runs the query. A prepared one has parameters for all its constants."""
        constants = []

        def as_parameter(leaf):
            if not isinstance(leaf, Constant):
                return leaf
            constants.append(leaf)
            return Node(leaf.type, f"${len(constants)}")

        query = self.map(as_parameter) if self.prepared else self
        if not constants:
            return str(self)
        types = ", ".join(constant.sql_type for constant in constants)
        values = ", ".join(map(str, constants))
        return f"DEALLOCATE ALL; PREPARE q ({types}) AS {query}; EXECUTE q ({values})"

    def simpler(self):
        # The outputs that decide the order of the others have to stay as they are.
        is_keyed = self.ordered and any(output.is_decided for output in self.outputs)
        for name, absent in ABSENT.items():
            if getattr(self, name):
                yield replace(self, **{name: absent})
        if len(self.outputs) > 1 and not is_keyed:
            for index in range(len(self.outputs)):
                yield replace(self, outputs=self.outputs[:index] + self.outputs[index + 1 :])
        for name in PARTS:
            if node := getattr(self, name):
                yield from (replace(self, **{name: smaller}) for smaller in node.simpler())
        for index, output in enumerate(() if is_keyed else self.outputs):
            for smaller in output.value.simpler():
                changed = replace(output, value=smaller)
                yield replace(self, outputs=_replacing(self.outputs, index, changed))


PARTS = ("shared", "source", "where", "having", "other")

ABSENT = {
    "prepared": False,
    "locking": False,
    "ordered": False,
    "limit": "",
    "having": None,
    "where": None,
    "distinct": False,
    "distinct_on": 0,
    "shared": None,
    "other": None,
}


def shrink(query, still_fails):
    while smaller := next(filter(still_fails, query.simpler()), None):
        query = smaller
    return query
