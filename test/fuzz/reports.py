"""Random reports: groupings of which a source can do only a part."""

from dataclasses import replace

from fuzz import grammar
from fuzz.federation import FederatedGenerator
from fuzz.generator import Generator
from fuzz.tree import Node, Output, Select

# Each gives the same answer whatever the order of its rows.
AGGREGATES = [
    ("num", "variance(<int>)"),
    ("num", "stddev(<num>)"),
    ("num", "stddev_pop(<int>)"),
    ("num", "var_pop(<num>)"),
    ("num", "sum(CASE WHEN <bool> THEN <num> ELSE 0 END)"),
    ("int", "count(CASE WHEN <bool> THEN <text> END)"),
    ("int", "count(DISTINCT (<int>, <text>))"),
    ("int", "bit_xor(<int>)"),
    ("int", "percentile_disc(0.3) WITHIN GROUP (ORDER BY <int>)"),
    ("float", "percentile_cont(0.5) WITHIN GROUP (ORDER BY <int>)"),
    ("text", "mode() WITHIN GROUP (ORDER BY <text>)"),
    ("int", "rank(2) WITHIN GROUP (ORDER BY <int>)"),
    ("text", "string_agg(DISTINCT <text>, ',')"),
    ("text", "array_agg(DISTINCT <text>)::text"),
    ("text", "array_agg(DISTINCT <date>)::text"),
    ("int", "length(string_agg(<text>, ','))"),
    ("int", "cardinality(array_agg(<date>))"),
    ("int", "jsonb_array_length(jsonb_agg(<text>))"),
    ("text", "jsonb_agg(DISTINCT <int>)::text"),
    ("text", "json_agg(DISTINCT <tz>)::text"),
    ("int", "dense_rank('a', 2) WITHIN GROUP (ORDER BY <text> DESC, <int>)"),
    ("float", "cume_dist(1.5) WITHIN GROUP (ORDER BY <num>)"),
    ("text", "percentile_disc(0.5) WITHIN GROUP (ORDER BY <text> USING ~>~)"),
    ("int", "regr_count(<float>, <int>)"),
    ("float", "regr_avgx(<float>, <summable>)"),
]

# Few sources compute these.
KEYS = [
    ("text", "initcap(<text>)"),
    ("text", "to_char(<ts>, 'YYYY-MM')"),
    ("text", "to_char(<tz>, 'IYYY IW')"),
    ("text", "to_char(<date>, 'Dy')"),
    ("text", "format('%s', <num>)"),
    ("text", "format('%s', <float>)"),
    ("ts", "date_bin('5 minutes', <ts>, '2000-01-01')"),
]


class ReportGenerator(FederatedGenerator):
    tables = ("ta", "ta", "tb", "here", "elsewhere", "spread") * 5 + ("empty",)
    query_sizes = (1, 1, 2, 2, 3)
    settings = FederatedGenerator.settings | {"federate_fdw.pushdown": ("all", "all", 0)}

    def form(self, forms, scope):
        type, form = self.pick(forms)
        return self.expand(form, type, type, scope, 1)

    def summary(self, scope):
        keys, values, having = Generator.summary(self, scope)
        if self.chance(0.4):
            keys.append(self.form(KEYS, scope))
        if self.chance(0.5):
            values.append(self.form(AGGREGATES, scope))
        return keys, values, having

    def statement(self, can_lock):
        source, scope, where = self.from_list(self.pick(self.query_sizes), 1)
        if self.chance(0.4):
            test = self.condition(scope, 1)
            where = Node("bool", "({} AND {})", (where, test)) if where else test
        keys, values, having = self.summary(scope)
        outputs = tuple(
            Output(value, f"c{index}", self.pick(grammar.DIRECTIONS), grouped=index < len(keys))
            for index, value in enumerate(keys + values)
        )
        query = Select(outputs, source, where, having, ordered=self.chance(0.3))
        if keys and self.chance(0.1):
            columns = tuple(replace(output, grouped=False) for output in outputs[: len(keys)])
            return replace(query, outputs=columns, having=None, distinct=True)
        sets = self.pick(["{}"] * 6 + ["ROLLUP ({})", "CUBE ({})"])

        # Before 18, PostgreSQL does not sort by a constant key that a grouping set makes NULL.
        ordered = query.ordered and sets == "{}"
        return replace(query, grouping=sets, ordered=ordered, prepared=self.chance(0.1))
