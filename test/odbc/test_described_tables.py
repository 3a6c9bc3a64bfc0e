"""What depends on how a table is made, before a mock that tells."""

import struct

import pytest

from support import sandbox, tds
from support.session import options_clause

HIVE_TEXT = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'"
IMPALA_TEXT = "STORED AS TEXTFILE"
PROCEDURE_CALL = 3


class Source(tds.TdsServer):
    """Answers the statements that begin with "question" with one string."""

    question = "SHOW CREATE TABLE"

    def _run(self, sql):
        return super()._run("SELECT" if sql.startswith(self.question) else "")

    def say(self, text):
        value = text.encode("utf-16-le")
        nvarchar = b"\xe7" + struct.pack("<H", 8000) + tds.LATIN1_COLLATION
        self.column = (nvarchar, struct.pack("<H", len(value)) + value)


@pytest.fixture
def source():
    with Source() as server:
        yield server


def connect(lab, source, dialect):
    address = f"Server={sandbox.LOOPBACK};Port={source.server_address[1]};TDS_Version=7.4"
    lab.server(dialect=dialect, odbc_connection=f"DRIVER=FreeTDS;{address}", connect_retries=0)


def declare(lab, source, dialect, local="text", remote="string"):
    connect(lab, source, dialect)
    facts = options_clause({"product": f"{dialect} 4.0", "schema_name": "s", "row_estimate": 1})
    column = options_clause({"remote_type": remote})
    lab.execute(f"CREATE FOREIGN TABLE t (v {local} {column}) SERVER q {facts}")


def with_delimiter(stored, delimiter):
    return f"{stored} WITH SERDEPROPERTIES ('field.delim'='{delimiter}')"


@pytest.mark.parametrize(
    ("dialect", "definition", "held", "refused"),
    [
        ("hive", HIVE_TEXT, "a,\tb", ["a\nb", "a\rb", "a\x01b"]),
        ("hive", with_delimiter(HIVE_TEXT, ","), "a\x01b", ["a,b", "a\nb"]),
        ("hive", with_delimiter(HIVE_TEXT, r"\;"), "a\\b", ["a;b"]),
        ("hive", with_delimiter(HIVE_TEXT, "9"), "9", ["a\tb"]),
        ("impala", with_delimiter(IMPALA_TEXT, r"\t"), "t", ["a\tb"]),
        ("impala", with_delimiter(IMPALA_TEXT, r"\u001F"), "u", ["a\x1fb"]),
        ("impala", IMPALA_TEXT + " ('line.delim'='|')", "a", ["a|b"]),
        ("hive", HIVE_TEXT + " ('serialization.null.format'='')", " ", [""]),
        ("impala", IMPALA_TEXT + r" ('serialization.null.format'='n\;a')", "", ["n;a"]),
        ("impala", "STORED AS PARQUET ('serialization.null.format'='')", "", []),
        ("hive", "ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.orc.OrcSerde'", "\n\x01", []),
        ("impala", with_delimiter("STORED AS PARQUET", ","), ",\n", []),
    ],
)
def test_text_table_takes_no_separator(lab, source, dialect, definition, held, refused):
    source.say(definition)
    declare(lab, source, dialect)
    lab.execute(f"INSERT INTO t VALUES ('{held}'); INSERT INTO t VALUES (NULL)")
    for value in refused:
        error = lab.error(f"INSERT INTO t VALUES ('a'), ('{value}')")
        assert "stored as text" in error.message_detail


def test_separator_is_found_in_any_type(lab, source):
    source.say(with_delimiter(HIVE_TEXT, ","))
    declare(lab, source, "hive", local="jsonb")
    assert "stored as text" in lab.error("INSERT INTO t VALUES ('[1, 2]')").message_detail


@pytest.mark.parametrize("dialect", ["hive", "impala"])
def test_null_marker_is_not_stored(lab, source, dialect):
    source.say("STORED AS PARQUET")
    declare(lab, source, dialect)
    assert "as NULL" in lab.error(r"INSERT INTO t VALUES ('\N')").message_primary


@pytest.mark.parametrize("clause", ["PARTITIONED BY (d INT)", "PARTITION BY SPEC (d)"])
def test_partitioned_table_is_not_overwritten(lab, source, clause):
    source.say(f"CREATE TABLE s.t (v STRING)\n{clause}\nSTORED AS ICEBERG")
    declare(lab, source, "impala")
    error = lab.error("SELECT federate_overwrite('t', $$SELECT 'a' AS v$$)")
    assert "is partitioned" in error.message_detail


def test_conflicts_are_not_skipped_under_a_trigger(lab, source):
    source.question = "SELECT 1 WHERE NOT EXISTS"
    source.say("1")
    declare(lab, source, "sqlserver", remote="nvarchar")
    lab.execute("INSERT INTO t VALUES ('a')")
    assert (
        "trigger" in lab.error("INSERT INTO t VALUES ('a') ON CONFLICT DO NOTHING").message_detail
    )


class Describer(Source):
    def answer(self, kind, request):
        return self._run(self.question) if kind == PROCEDURE_CALL else super().answer(kind, request)


@pytest.mark.parametrize(("dialect", "local"), [("ansi", "varchar"), ("db2", "text")])
def test_text_of_a_query_is_only_read_where_its_code_page_matters(lab, dialect, local):
    with Describer() as source:
        source.say("")
        connect(lab, source, dialect)
        lab.execute("SELECT federate_import_query('q', 't', 'SELECT v FROM w')")
    types = "SELECT typname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid"
    assert lab.value(f"{types} WHERE attrelid = 't'::regclass AND attname = 'v'") == local
