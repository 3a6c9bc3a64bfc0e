"""A stand-in for Apache Doris over the DuckDB files in its folder. Usage: serve_doris.py SETTINGS

It is not Doris. It acts out what Doris's source and manual say of one version, over MySQL's
protocol and over Flight SQL:

- No result tells NOT NULL or a string's length, and no statement can be prepared.
- A transaction takes only INSERTs of literals into one table. They stay unseen until COMMIT, a
  value that does not fit becomes NULL or is cut, and before 3.0.2 a list of columns is taken in
  the table's order.
- An unknown variable is an error, and there is one backend, which cannot hold three replicas.
- Over Flight SQL, a column named ipv4 is an integer. Before 4.0 a DATETIME has a zone, and with
  enable_parallel_result_sink, only the first endpoint is returned.

A column's comment in DuckDB holds its type as Doris's catalog spells it.
"""

import contextlib
import datetime
import decimal
import hashlib
import ipaddress
import re
import socketserver
import struct
import threading
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute
import serve_duckdb
import serve_flight
from doris_sql import DorisError, Group, engine_type, parse, quote, render, split, unquote, word
from pyarrow import flight
from serve_flight import SETTINGS, log

VERSION = tuple(map(int, SETTINGS["version"].split(".")))
VARIABLES = {
    "sql_mode",
    "sql_select_limit",
    "default_order_by_limit",
    "check_overflow_for_decimal",
    "enable_insert_strict",
    "query_timeout",
    "net_write_timeout",
    "wait_timeout",
    "time_zone",
    *(["enable_parallel_result_sink"] if VERSION > (2, 1, 3) else []),
}
HOME_ZONE = "Asia/Shanghai"
ENGINE_SETUP = f"""SET disabled_optimizers = '{serve_flight.UNSOUND}'; SET threads = 1;
    SET GLOBAL default_null_order = 'nulls_first_on_asc_last_on_desc';
    SET GLOBAL TimeZone = '{HOME_ZONE}'"""
CATALOG = {
    "schemata": "SELECT current_database() AS schema_name",
    "tables": """SELECT table_catalog AS table_schema, table_name, table_type, '' AS table_comment,
        (SELECT estimated_size FROM duckdb_tables() d WHERE d.table_name = t.table_name) table_rows
        FROM information_schema.tables t""",
    "columns": """SELECT database_name AS table_schema, table_name, column_name, '' column_comment,
        column_index AS ordinal_position, IF(is_nullable, 'YES', 'NO') AS is_nullable,
        coalesce(replace(comment, ' key', ''), lower(replace(data_type, 'VARCHAR', 'string')))
        AS column_type, IF(comment LIKE '% key', 'UNI', '') AS column_key
        FROM duckdb_columns() WHERE NOT internal""",
}
# MySQL's code and length for each of DuckDB's types. Any other is a string.
WIRE_TYPES = {
    "BOOLEAN": (1, 1),
    "TINYINT": (1, 4),
    "SMALLINT": (2, 6),
    "INTEGER": (3, 11),
    "BIGINT": (8, 20),
    "FLOAT": (4, 12),
    "DOUBLE": (5, 22),
    "BLOB": (252, 255),
    "DATE": (10, 10),
    "TIMESTAMP": (12, 19),
}


class Session:
    """What one client has set, and the rows of its transaction."""

    def __init__(self):
        self.name = self.database = None
        self.variables = {}
        self.pending = None  # the columns and rows for each INSERT, within a transaction
        self.target = None

    def use(self, name):
        if not Path(f"{name}.db").exists():
            raise DorisError(f"Unknown database '{name}'")
        self.name, self.database = name, None

    @contextlib.contextmanager
    def engine(self):
        try:
            if self.database is None:
                path = str(Path(f"{self.name}.db").absolute()) if self.name else ":memory:"
                self.database = serve_duckdb.open_file(path).execute(ENGINE_SETUP)
            with self.database.cursor() as cursor:
                yield cursor
        except duckdb.Error as error:
            if missing := re.search(r'column (?:named )?"(.*)"', str(error).splitlines()[0]):
                raise DorisError(f"Unknown column '{missing[1]}' in 'table list'") from None
            raise DorisError(str(error)) from None

    def run(self, sql):
        """Returns a count of rows, or an Arrow table and DuckDB's names for its types."""
        log(f"query {sql[:2000]}")
        tokens = parse(sql)
        verb = word(tokens[0]) or "SELECT"
        if self.pending is not None and verb not in ("INSERT", "COMMIT", "ROLLBACK", "BEGIN"):
            raise DorisError(
                "This is in a transaction, only insert, commit, rollback is acceptable."
            )
        if not hasattr(self, f"do_{verb.lower()}"):
            raise DorisError(f"Syntax error: mismatched input '{verb}'")
        return getattr(self, f"do_{verb.lower()}")(tokens) or 0

    def do_set(self, tokens):
        for part in split(tokens[1:]):
            name, _, value = part[word(part[0]) == "SESSION" :][:3]
            if name.lower() not in VARIABLES and name.upper() != "NAMES":
                raise DorisError(f"Unknown system variable '{name}'")
            self.variables[name.lower()] = unquote(value)

    def do_use(self, tokens):
        self.use(unquote(tokens[1]))

    def do_kill(self, tokens):
        pass

    def do_select(self, tokens):
        sql = render(tokens)
        sql = sql.replace("@@version_comment", quote(f"Doris version doris-{SETTINGS['version']}"))
        sql = re.sub(r"information_schema \. (\w+)", lambda name: f"({CATALOG[name[1]]})", sql)
        with self.engine() as database:
            result = database.execute(sql)
            types = [str(column[1]) for column in result.description]
            return result.to_arrow_table(), types

    do_with = do_select

    def do_begin(self, tokens):
        self.pending = self.pending or []

    def do_rollback(self, tokens):
        if len(tokens) > 1:
            raise DorisError("Syntax error: mismatched input 'TO'")
        self.pending = self.target = None

    def do_commit(self, tokens):
        inserts, table = self.pending or [], self.target
        self.pending = self.target = None
        with self.engine() as database:
            database.begin()
            for columns, rows in inserts:
                store(database, table, columns, rows)
            database.commit()

    def do_insert(self, tokens):
        overwrites = word(tokens[1]) == "OVERWRITE"
        end = [word(token) for token in tokens].index("VALUES")
        head = tokens[3 if overwrites else 2 : end]
        named = (
            [unquote(name) for (name,) in split(head.pop())] if isinstance(head[-1], Group) else []
        )
        table = unquote(head[-1])
        rows = [list(map(constant, split(row))) for (row,) in split(tokens[end + 1 :])]

        with self.engine() as database:
            own = list(column_types(database, table))
            if unknown := set(named) - set(own):
                raise DorisError(f"Unknown column '{unknown.pop()}' in target table.")
            if self.pending is None:
                database.begin()
                if overwrites:
                    database.execute(f"DELETE FROM {quote(table, chr(34))}")
                store(database, table, named or own, rows)
                database.commit()
                return len(rows)

        if overwrites or self.target not in (None, table):
            raise DorisError("Only one table can be inserted in one transaction.")
        if VERSION < (3, 0, 2):
            named.sort(key=own.index)
        self.target = table
        self.pending.append((named or own, rows))
        return len(rows)

    def do_create(self, tokens):
        place = next(i for i, token in enumerate(tokens) if isinstance(token, Group))
        replicas = re.search(r"replication_num'\) = \('(\d+)", render(tokens[-1]))
        if (count := int(replicas[1]) if replicas else 3) > 1:
            raise DorisError(
                "replication num should be less than the number of available backends."
                f" replication num is {count}, available backend num is 1"
            )
        table = render(tokens[2:place])
        columns = {render(part[:1]): part[1:] for part in split(tokens[place])}
        with self.engine() as database:
            listed = ", ".join(f"{name} {engine_type(type)}" for name, type in columns.items())
            database.execute(f"CREATE TABLE {table} ({listed})")
            for name, (base, *rest) in columns.items():
                digits = f"({''.join(rest[0])})" if rest and isinstance(rest[0], Group) else ""
                spelled = "tinyint(1)" if word(base) == "BOOLEAN" else base.lower() + digits
                database.execute(f"COMMENT ON COLUMN {table}.{name} IS '{spelled}'")

    def do_truncate(self, tokens):
        with self.engine() as database:
            database.execute(render(tokens))

    do_drop = do_truncate


def constant(tokens):
    """The text of a literal, without its casts. The string \\N is NULL too."""
    if word(tokens[0]) == "CAST":
        return constant(tokens[1][: [word(token) for token in tokens[1]].index("AS")])
    if word(tokens[0]) in ("DATE", "TIMESTAMP"):
        tokens = tokens[1:]
    if any(isinstance(token, Group) for token in tokens):
        raise DorisError("do not support non-literal expr in transactional insert operation")
    text = "".join(map(unquote, tokens))
    return None if word(tokens[0]) == "NULL" or text == "\\N" else text


def column_types(database, table):
    query = "SELECT column_name, data_type, comment FROM duckdb_columns() WHERE table_name = ?"
    found = database.execute(query + " ORDER BY column_index", [table]).fetchall()
    if not found:
        raise DorisError(f"Table [{table}] does not exist in database")
    return {name: (type, spelled or "") for name, type, spelled in found}


def fit(text, spelled):
    """What a load without strict mode makes of a string or an address."""
    if text is not None and (length := re.match(r"varchar\((\d+)", spelled)):
        return text.encode()[: int(length[1])].decode(errors="ignore")
    if text is not None and spelled.startswith("ipv"):
        with contextlib.suppress(ValueError):
            return text if str(ipaddress.ip_address(text).version) in spelled else None
        return None
    return text


def store(database, table, columns, rows):
    types = column_types(database, table)
    given = {
        f"c{i}": pa.array([fit(row[i], types[name][1]) for row in rows], pa.string())
        for i, name in enumerate(columns)
    }
    database.register("given", pa.table(given))
    names = ", ".join(quote(name, '"') for name in columns)
    values = ", ".join(f"TRY_CAST(c{i} AS {types[name][0]})" for i, name in enumerate(columns))
    database.execute(f"INSERT INTO {quote(table, chr(34))} ({names}) SELECT {values} FROM given")


def counted(data):
    size = len(data)
    return (bytes([size]) if size < 251 else b"\xfe" + size.to_bytes(8, "little")) + data


def cell(value):
    if value is None:
        return b"\xfb"
    if isinstance(value, bytes):
        return counted(value)
    if isinstance(value, decimal.Decimal):
        value = format(value, "f")
    elif isinstance(value, datetime.datetime):
        value = value.isoformat(" ")
    return counted(str(int(value) if isinstance(value, bool) else value).encode())


def field(name, type):
    code, length = WIRE_TYPES.get(type, (253, 255))
    digits = {"TIMESTAMP": 6, "FLOAT": 31, "DOUBLE": 31}.get(type, 0)
    if sized := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", type):
        digits = int(sized[2])
        code, length = 246, int(sized[1]) + 1 + (digits > 0)
    names = b"".join(counted(text.encode()) for text in ("def", "", "", "", name, name))
    return names + struct.pack("<BHIBHBxx", 12, 33 if code == 253 else 63, length, code, 0, digits)


class MySQLClient(socketserver.StreamRequestHandler):
    SALT = b"twenty bytes of salt"
    EOF = b"\xfe\0\0\x02\0"
    CAPABILITIES = 0x0008 | 0x0200 | 0x8000 | 0x80000

    def send(self, *packets):
        data = bytearray()
        for packet in packets:
            self.number += 1
            data += len(packet).to_bytes(3, "little") + bytes([self.number % 256]) + packet
        self.wfile.write(data)

    def receive(self):
        header = self.rfile.read(4).ljust(4, b"\0")
        self.number = header[3]
        return self.rfile.read(int.from_bytes(header[:3], "little"))

    def succeed(self, rows=0):
        self.send(b"\0\xfe" + struct.pack("<QBHH", rows, 0, 2, 0))

    def fail(self, message, code=1105, state=b"HY000"):
        text = f"errCode = 2, detailMessage = {message}"
        self.send(struct.pack("<BHc", 255, code, b"#") + state + text.encode())

    def log_in(self, session):
        self.number = -1
        flags = struct.pack(
            "<HBHHB", self.CAPABILITIES & 0xFFFF, 33, 2, self.CAPABILITIES >> 16, 21
        )
        start = b"\x0a5.7.99\0" + struct.pack("<I", 1) + self.SALT[:8] + b"\0"
        self.send(start + flags + bytes(10) + self.SALT[8:] + b"\0mysql_native_password\0")

        answer = self.receive()
        user, rest = answer[32:].split(b"\0", 1)
        secret = hashlib.sha1(SETTINGS["password"].encode()).digest()
        mask = hashlib.sha1(self.SALT + hashlib.sha1(secret).digest()).digest()
        proof = bytes(a ^ b for a, b in zip(secret, mask, strict=True))
        self.send(b"\xfemysql_native_password\0" + self.SALT + b"\0")
        if self.receive() != proof or user.decode() != SETTINGS["user"]:
            return self.fail("Access denied", 1045, b"28000")
        if answer[0] & 0x08:
            session.use(rest[1 + rest[0] :].split(b"\0")[0].decode())
        self.succeed()
        return True

    def answer(self, session, command):
        if command[0] == 0x0E:  # a ping
            return self.succeed()
        if command[0] != 0x03:
            return self.fail("Unsupported command")
        result = session.run(command[1:].decode())
        if isinstance(result, int):
            return self.succeed(result)
        table, types = result
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        head = b"\xfc" + struct.pack("<H", len(types))
        body = [b"".join(map(cell, row)) for row in rows]
        return self.send(head, *map(field, table.column_names, types), self.EOF, *body, self.EOF)

    def handle(self):
        session = Session()
        with contextlib.suppress(OSError, ValueError):
            try:
                if not self.log_in(session):
                    return
            except DorisError as error:
                self.fail(error, 1049, b"42000")
                return
            while (command := self.receive()) not in (b"", b"\x01"):
                try:
                    self.answer(session, command)
                except DorisError as error:
                    self.fail(error)


flight_sessions = {}


def as_doris_sends_it(column, type, name):
    if type == "TIMESTAMP" and VERSION < (4,):
        return pa.compute.assume_timezone(column, HOME_ZONE)
    if type == "HUGEINT" or (type == "DATE" and VERSION < (3,)):
        return column.cast(pa.string())
    if name == "ipv4":
        return pa.array([0] * len(column), pa.int32())
    return column


def execute_over_flight(context, sql, given=None):
    log(f"flight {sql[:2000]}")
    session = flight_sessions.setdefault(context.get_middleware("login").name, Session())
    try:
        result = session.run(sql)
    except DorisError as error:
        raise flight.FlightServerError(str(error)) from None
    if isinstance(result, int):
        return pa.table({"StatusResult": ["0"]})

    table, types = result
    columns = map(as_doris_sends_it, table.columns, types, table.column_names)
    table = pa.Table.from_arrays(list(columns), table.column_names)
    if session.variables.get("enable_parallel_result_sink") == "true" and VERSION < (4,):
        return table[: table.num_rows // 2]
    return table


class Frontend(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


if __name__ == "__main__":
    serve_flight.execute = execute_over_flight
    servers = list(map(serve_flight.start, serve_flight.LOCATIONS))
    frontend = Frontend((SETTINGS["host"], SETTINGS["query_port"]), MySQLClient)
    threading.Thread(target=frontend.serve_forever, daemon=True).start()
    serve_duckdb.serve(SETTINGS["admin"])
