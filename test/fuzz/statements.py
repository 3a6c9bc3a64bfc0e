"""Random whole statements on one server, and the forms that are written for its indexes."""

from dataclasses import replace

from fuzz import grammar
from fuzz.generator import Generator, both, scope_of
from fuzz.tree import Constant, Node, Output, Select

OPERATIONS = ["UNION", "UNION ALL", "INTERSECT", "EXCEPT"] * 2 + ["INTERSECT ALL", "EXCEPT ALL"]

# Equal floats can differ, and the plan decides which of them a set operation keeps.
SET_TYPES = [type for type in grammar.TYPES if type != "float"]

CASE_TESTS = ["({0}({{}}) = {{}})", "({0}({{}}) IN ({{}}, {{}}))", "({0}({{}}) = {0}({{}}))"]
CASED = ["a", "A", "ab", "AB", "i", "I", "ss", "SS", "o''k", "O''K", "a ", "á", ""]

INDEXED = {"int": ("id", "i"), "text": ("t",), "date": ("dt",)}


class StatementGenerator(Generator):
    """Set operations, WITH, DISTINCT ON, full joins, changes of case and top-N over joins."""

    tables = ("ta", "tb", "tc") * 8 + ("empty", "here")
    query_sizes = (1, 1, 2, 2, 2, 3)
    joins = ("FULL JOIN",) * 4 + ("JOIN",) * 3 + ("LEFT JOIN", "RIGHT JOIN")

    def __init__(self, seed, number):
        super().__init__(seed, number)
        self._shared = None
        self._uses = 0

    def relation(self, nesting):
        """The first two relations after a WITH query, and some later ones, refer to it."""
        if self._shared is None or (self._uses >= 2 and self.chance(0.7)):
            return super().relation(nesting)
        self._uses += 1
        alias = next(self._aliases)
        columns = [Node(out.value.type, f"{alias}.{out.name}") for out in self._shared.outputs]
        return Node("from", f"shared {alias}"), scope_of(columns, keyed=False)

    def match(self, left, right):
        """Half of the joins are on a key, so that the source has an index for them."""
        if not (left.tables and right.tables) or self.chance(0.5):
            return super().match(left, right)
        sides = (
            f"{self.pick(scope.tables)}.{self.pick(INDEXED['int'])}" for scope in (left, right)
        )
        return Node("bool", "({} = {})", tuple(Node("int", side) for side in sides))

    def condition(self, scope, nesting):
        if "text" not in scope.columns or self.chance(0.8):
            return super().condition(scope, nesting)
        template = self.pick(CASE_TESTS).format(self.pick(("lower", "upper")))
        values = [
            Constant("text", f"'{self.pick(CASED)}'::text") for _ in range(template.count("{}") - 1)
        ]
        test = Node("bool", template, (self.pick(scope.columns["text"]), *values))
        if self.chance(0.6):
            return test
        form = self.pick(("({} OR {})", "({} AND {})", "(NOT {} OR {})"))
        return Node("bool", form, (test, self.expression("bool", scope, 1)))

    def operand(self, types, nesting):
        """A query with columns of these types, which may be a set operation itself."""
        source, scope, where = self.from_list(self.pick((1, 1, 1, 2)), nesting)
        if self.chance(0.4):
            where = both(where, self.condition(scope, nesting))
        outputs = []
        for index, type in enumerate(types):
            value = self.expression(type, scope, self.pick((0, 0, 1)))
            if type == "num":
                value = Node(type, "round(({})::numeric, 2)", (value,))
            outputs.append(Output(value, f"c{index}", self.pick(grammar.DIRECTIONS)))
        query = Select(tuple(outputs), source, where, distinct=self.chance(0.1))
        return self.combined(query, nesting) if self.chance(0.2) else self.sorted(query, 0.1)

    def combined(self, query, nesting):
        other = self.operand([output.value.type for output in query.outputs], max(nesting - 1, 0))
        return self.sorted(replace(query, operation=self.pick(OPERATIONS), other=other), 0.3)

    def sorted(self, query, probability):
        return replace(query, ordered=self.chance(probability), limit=self.pick(grammar.LIMITS))

    def top_n(self):
        """The first rows of a join, in the order of one table's index and then of its key."""
        source, scope = super().relation(0)
        (first,) = scope.tables
        type = self.pick(list(INDEXED))
        values = [Node(type, f"{first}.{self.pick(INDEXED[type])}"), Node("int", f"{first}.id")]
        keys = len(values)
        for _ in range(self.pick((1, 1, 2))):
            table, added = super().relation(0)
            link = Node(
                "bool", f"{self.pick(scope.tables)}.{self.pick('ij')} = {added.tables[0]}.id"
            )
            join, *sides = self.pick(
                [("JOIN", source, table), ("JOIN", table, source), ("LEFT JOIN", source, table)]
            )
            source, scope = (
                Node("from", f"({{}} {join} {{}} ON {{}})", (*sides, link)),
                scope + added,
            )
            values.append(self.leaf(self.pick(grammar.TYPES), added))
        outputs = tuple(
            Output(value, f"c{index}", self.pick(grammar.DIRECTIONS), is_decided=index >= keys)
            for index, value in enumerate(values)
        )
        where = self.condition(scope, 0) if self.chance(0.3) else None
        return Select(outputs, source, where, ordered=True, limit=self.pick(grammar.LIMITS[2:]))

    def query(self, nesting=2):
        if self.chance(0.3):
            types = [self.pick(SET_TYPES) for _ in range(self.pick((1, 1, 2, 3)))]
            return self.combined(self.operand(types, nesting - 1), nesting - 1)
        if self.chance(0.15):
            return self.top_n()
        query = super().query(nesting)
        if self.chance(0.25):
            keys = self.pick(range(len(query.outputs))) + 1
            return replace(query, distinct=False, distinct_on=keys, ordered=True)
        return query

    def statement(self, can_lock):
        if self.chance(0.25):
            self._shared = self.query(0)
            self.query_sizes = (2, 2, 3)
        return replace(super().statement(can_lock), shared=self._shared)
