"""The SQL that each vendor would be sent. Tables whose facts are recorded plan without a server."""

import json
import re
from pathlib import Path

import psycopg
import pytest

from support import cache, sandbox
from support.golden import check_golden
from support.session import options_clause

HERE = Path(__file__).parent
QUERIES = (HERE / "queries.sql").read_text().splitlines()[1:]

# Of these, one branch of a batch is recorded.
REPEATED = [
    "SELECT (SELECT max(amount) FROM sale WHERE item_id = k) FROM generate_series(1, 9) k",
    "SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount LIMIT 2 OFFSET 1)"
    " FROM generate_series(1, 9) k",
    "SELECT ARRAY(SELECT id FROM sale WHERE item_id = k ORDER BY amount)"
    " FROM generate_series(1, 9) k",
]

PRODUCTS = {
    "ansi": "1.0",
    "db2": "11.5",
    "doris": "3.0",
    "hana": "2.0",
    "hive": "4.0",
    "impala": "4.4",
    "oceanbase": "4.3",
    "oracle": "19.0",
    "sqlserver": "16.0",
}

# Local and remote types, as standard SQL spells them.
COLUMNS = {
    "id": ("bigint", "bigint"),
    "qty": ("integer", "int"),
    "price": ("numeric(10,2)", "decimal(10,2)"),
    "weight": ("double precision", "double"),
    "name": ("varchar(40)", "varchar(40)"),
    "code": ("char(2)", "char(2)"),
    "flag": ("boolean", "boolean"),
    "image": ("bytea", "varbinary(16)"),
    "day": ("date", "date"),
    "stamp": ("timestamp", "timestamp(6)"),
}
MYSQL_COLUMNS = {"code": ("varchar(2)", "char(2)"), "stamp": ("timestamp", "datetime(6)")}
HIVE_COLUMNS = {"image": ("bytea", "binary"), "stamp": ("timestamp", "timestamp")}
VENDOR_COLUMNS = {
    "db2": {"code": ("char(2)", "CHARACTER(2)")},
    "doris": {**MYSQL_COLUMNS, "flag": ("boolean", "tinyint(1)")},
    "hive": HIVE_COLUMNS,
    "impala": HIVE_COLUMNS,
    "oceanbase": {**MYSQL_COLUMNS, "flag": ("boolean", "bit(1)")},
    "oracle": {
        "id": ("bigint", "NUMBER(18,0)"),
        "qty": ("integer", "NUMBER(9,0)"),
        "price": ("numeric(10,2)", "NUMBER(10,2)"),
        "weight": ("double precision", "BINARY_DOUBLE"),
        "name": ("varchar(40)", "VARCHAR2(40)"),
        "image": ("bytea", "RAW(16)"),
        "day": ("timestamp", "DATE"),
    },
    "sqlserver": {
        "weight": ("double precision", "float"),
        "flag": ("boolean", "bit"),
        "stamp": ("timestamp", "datetime2(7)"),
    },
}
KEY = {"key": "true", "traits": "not null, key, unique, indexed"}
TABLES = {
    "item": {name: name for name in COLUMNS},
    "sale": {"id": "id", "item_id": "id", "amount": "qty", "buyer": "name"},
}

# sqlglot has no Db2 or HANA, and reads Impala as Hive and OceanBase as MySQL.
GRAMMARS = {"impala": "hive", "oceanbase": "mysql", "sqlserver": "tsql"}
STANDARD_GRAMMAR = {"ansi", "db2", "hana"}

# Oracle's LIKE4 and doubles; HANA's LIKE_REGEXPR; Db2's binary literals, locks and NEW TABLE
UNKNOWN_TO_SQLGLOT = {
    " LIKE(4|_REGEXPR) ": " LIKE ",
    r"(\de\d+)d\b": r"\1",
    "BX'": "X'",
    " WITH RS.*": "",
    r".* NEW TABLE \((.*)\) r1 ORDER BY INPUT SEQUENCE": r"\1",
}


def declare_tables(db, dialect):
    # Nothing listens there: a plan that needs the source fails.
    address = {"dialect": dialect, "host": sandbox.LOOPBACK, "port": sandbox.free_port()}
    if dialect == "ansi":
        address = {"dialect": dialect, "odbc_connection": "DSN=none"}
    db.execute(f"CREATE SERVER src FOREIGN DATA WRAPPER federate_fdw {options_clause(address)}")
    db.execute("CREATE USER MAPPING FOR CURRENT_USER SERVER src")

    types = {**COLUMNS, **VENDOR_COLUMNS.get(dialect, {})}
    facts = {"schema_name": "s", "product": f"{dialect} {PRODUCTS[dialect]}", "row_estimate": 10000}
    for table, columns in TABLES.items():
        parts = []
        for name, kind in columns.items():
            local, remote = types[kind]
            options = {"remote_type": remote, **(KEY if name == "id" else {})}
            if dialect == "oceanbase" and "char" in remote:
                options["collation"] = "utf8mb4_bin"
            parts.append(f"{name} {local} {options_clause(options)}")
        db.execute(
            f"CREATE FOREIGN TABLE {table} ({', '.join(parts)}) SERVER src {options_clause(facts)}"
        )


def own_statements(db, dialect):
    return db.rows("SELECT purpose, sql FROM federate_statements(%s)", dialect)


def remote_sql(db, query):
    try:
        return db.explain(query, analyze=False).remote_sql
    except psycopg.errors.FeatureNotSupported:
        return []


def plans(db, dialect):
    # Which side of a local join gets a runtime filter depends on PostgreSQL's version.
    db.execute("SET federate_fdw.runtime_filters = off")
    declare_tables(db, dialect)
    sent = {query: remote_sql(db, query) for query in QUERIES}
    db.execute("RESET federate_fdw.runtime_filters")
    return sent | {query: db.explain(query, analyze=False).batched_sql for query in REPEATED}


@pytest.mark.parametrize("dialect", PRODUCTS)
def test_sql_is_as_recorded(db, dialect):
    sections = [(purpose, [sql]) for purpose, sql in own_statements(db, dialect)]
    sections += plans(db, dialect).items()
    text = "\n".join(
        f"-- {title}\n" + "".join(f"{sql};\n" for sql in sorted(statements))
        for title, statements in sections
    )
    check_golden(HERE / "golden" / f"{dialect}.sql", text)


def filled(template):
    return re.sub(r"\$\d", "x", template.replace("{", "").replace("}", ""))


@pytest.mark.extra
@pytest.mark.parametrize("dialect", PRODUCTS)
def test_sqlglot_parses_it(db, dialect):
    statements = [filled(sql) for sent in plans(db, dialect).values() for sql in sent]
    statements += [
        filled(sql) for _, sql in own_statements(db, dialect) if sql.startswith("SELECT")
    ]
    rules = db.rows("SELECT operation, sql, doubt FROM federate_rules(%s) WHERE sql <> ''", dialect)
    for operation, sql, doubt in rules:
        if operation != "literal":
            value = filled(
                sql.replace("($2", "(DISTINCT ") if "$2$1" in sql or "$2C" in sql else sql
            )
            statements.append(f"SELECT {value} FROM t WHERE {filled(doubt or '1 = 1')}")

    for pattern, replacement in UNKNOWN_TO_SQLGLOT.items():
        statements = [re.sub(pattern, replacement, sql) for sql in statements]
    grammar = "postgres" if dialect in STANDARD_GRAMMAR else GRAMMARS.get(dialect, dialect)
    python = cache.pypi("sqlglot-30", "sqlglot==30.*") / "bin/python"
    parser = sandbox.CHECKOUT / "test/tools/parse_sql.py"
    assert sandbox.run(python, parser, grammar, input=json.dumps(statements)) == ""
