"""Each rule of a real source's dialect is sent, and gives PostgreSQL's answer for awkward rows."""

import re
from collections import defaultdict

from support.icu import require_icu
from support.operations import EXPRESSIONS, QUERIES, VALUES
from support.session import literal
from support.source import Table
from support.twins import Twins

# The types that only some dialects have: for a class, or for one operation on it.
MYSQL_TYPES = {
    "interval": "time(6)",
    "jsonb": "json",
    ("operand", "integer"): "smallint unsigned",
    ("operand", "numeric"): "bigint unsigned",
}
OWN_TYPES = {
    "clickhouse": {"uuid": "uuid"},
    "clickhouse_legacy": {"uuid": "uuid"},
    "duckdb": {"time": "time", "uuid": "uuid"},
    "mariadb": {**MYSQL_TYPES, "uuid": "uuid"},
    "mysql": MYSQL_TYPES,
    "oceanbase": MYSQL_TYPES,
    "postgresql": {("equality", "text"): "text COLLATE caseless"},
    "trino": {"time": "time", "uuid": "uuid"},
}
EVERYWHERE = sorted(VALUES.keys() - {"time", "interval", "uuid", "jsonb"})
CASELESS = "(provider = icu, locale = '@colStrength=primary', deterministic = false)"

# PostgreSQL has no min or max of these.
NO_EXTREMES = {"boolean", "bytea", "uuid", "jsonb"}


def pattern(template):
    return re.compile(".*".join(map(re.escape, re.split(r"\$\d", template))), re.DOTALL)


def imported_dialect(twins):
    twins.add(Table("probe", {"id": "integer"}))
    return twins.foreign.value(
        "SELECT split_part(option_value, ' ', 1) FROM pg_foreign_table,"
        " pg_options_to_table(ftoptions) WHERE option_name = 'product'"
    )


def add_pairs(twins, name, type, values):
    """A table with each pair of the values and NULL."""
    pairs = [(a, b) for a in [*values, None] for b in [*values, None]]
    rows = [(id, *pair) for id, pair in enumerate(pairs)]
    indexes = ("a",) if type.startswith(("varchar", "integer")) else ()
    twins.add(Table(name, {"id": "integer", "a": type, "b": type}, rows, ("id",), indexes))


def add_tables(twins, dialect):
    """Returns their names, under the same keys as OWN_TYPES."""
    if dialect == "postgresql":
        require_icu()
        twins.remote.execute(f"CREATE COLLATION caseless {CASELESS}")
    types = {kind: VALUES[kind][0] for kind in EVERYWHERE} | OWN_TYPES.get(dialect, {})
    names = {key: f"t{number}" for number, key in enumerate(types)}
    for key, type in types.items():
        kind = key if key in VALUES else key[1]
        add_pairs(twins, names[key], type, [0, 9, 60000] if "unsigned" in type else VALUES[kind][1])
    return names


def queries_for(twins, table, operation, kind):
    if operation in QUERIES:
        constant = literal(twins.local.text(f"SELECT a FROM {table} WHERE id = 0")[0][0])
        return [q.replace("FROM t", f"FROM {table}").format(c=constant) for q in QUERIES[operation]]

    # A doubtful rule is sent only in a filter, and an exact one is tested as a value too.
    queries = []
    for expression in EXPRESSIONS.get((operation, kind)) or EXPRESSIONS[operation]:
        results = twins.local.text(f"SELECT id, {expression} FROM {table}")
        tests = [f"id = {id} AND ({expression}) = {literal(value)}" for id, value in results]
        queries.append(f"SELECT id FROM {table} WHERE {' OR '.join(tests)}")
        queries.append(f"SELECT id, {expression}, count(*) FROM {table} GROUP BY 1, 2")
    return queries


def check_rule(twins, table, operation, kind, template):
    """Compares the answers, and returns whether the rule was in what was sent."""
    sent = []
    for query in queries_for(twins, table, operation, kind):
        if "max(a)" in query and kind in NO_EXTREMES:
            continue
        twins.check(query, ordered="ORDER BY" in query)
        sent += twins.foreign.explain(query, analyze=False).remote_sql
    return any(map(pattern(template).search, sent))


def test_every_operation_has_an_expression(db):
    operations = set(db.column("SELECT DISTINCT operation FROM federate_rules()"))
    assert operations - QUERIES.keys() - EXPRESSIONS.keys() == set()


def test_every_rule(db, remote):
    twins = Twins(db, remote)
    dialect = imported_dialect(twins)
    tables = add_tables(twins, dialect)
    rules = db.rows(
        "SELECT DISTINCT ON (1, 2) operation, class, sql FROM federate_rules(%s) WITH ORDINALITY"
        " WHERE sql IS NOT NULL ORDER BY 1, 2, ordinality",
        dialect,
    )

    # A rule is compared for each of its classes, though a column's type may keep it from some.
    sent = defaultdict(bool)
    differences = []
    for operation, kind, template in rules:
        table = tables.get((operation, kind)) or tables.get(kind)
        if kind == "uuid" and not table:
            continue  # only a column with stored_as has that class here
        sent[operation, template] |= False
        if table and not (operation in ("min", "max") and kind in NO_EXTREMES):
            try:
                sent[operation, template] |= check_rule(twins, table, operation, kind, template)
            except AssertionError as difference:
                lines = [line[:200] for line in str(difference).splitlines()]
                differences.append("\n".join([f"{operation} of {kind}:", *lines]))
    twins.local.close()
    assert not differences, "\n\n".join(differences)
    if dialect == "doris":
        # It lacks some of MySQL's types, and is sent a float only to store it.
        inherited = db.rows("SELECT operation, sql FROM federate_rules('mysql')")
        sent.update(dict.fromkeys([*inherited, ("literal", "CAST('$1' AS DOUBLE)")], True))
    # Its Nullable columns, which these all are, keep most rules from an old ClickHouse.
    if dialect != "clickhouse_legacy":
        assert not (unsent := [rule for rule in sent if not sent[rule]]), str(unsent)
