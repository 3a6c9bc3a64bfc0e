"""A Flight SQL server over the DuckDB files in its folder. Usage: serve_flight.py SETTINGS

A result has up to three endpoints, of which every other one is on a second port. Words in a
query's comments make it behave otherwise:

    endpoints=N   so many endpoints
    times=N       each sends its rows so many times
    together      none sends a row until all have been asked for
    sleep(N)      it is answered after N seconds, unless the client gives up
    endless       the last endpoint repeats its rows until the client gives up
    broken        the last endpoint fails after its rows
    altered       the last endpoint's first column has another type
    at=URI        the endpoints are said to be there
    as=TYPE       the first column is sent as this one of TYPES

A password is taken only in a handshake.
A query that sleeps has a file in the folder "running". Removing that kills it.
"""

import base64
import json
import re
import secrets
import sys
import threading
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import serve_duckdb
from flight_messages import decode, encode, pack, sql_info, unpack
from pyarrow import flight

SETTINGS = json.loads(Path(sys.argv[1]).read_text())
TOKEN = f"token-{SETTINGS['password']}"
LOGIN = base64.b64encode(f"{SETTINGS['user']}:{SETTINGS['password']}".encode()).decode()
SCHEME = "grpc+tls" if "tls" in SETTINGS else "grpc+tcp"
LOCATIONS = [f"{SCHEME}://{SETTINGS['host']}:{port}" for port in SETTINGS["ports"]]
BATCH_ROWS = 16384
YEAR_9999 = 253370764800 * 10**6  # in microseconds since 1970
UNSOUND = "statistics_propagation, join_filter_pushdown, common_subplan"
CATALOGS = "SELECT current_database() AS catalog_name"
SCHEMAS = """SELECT catalog_name, schema_name AS db_schema_name FROM information_schema.schemata
             WHERE catalog_name = current_database()"""
TYPES = {
    "view": pa.string_view(),
    "large": pa.large_string(),
    "dictionary": pa.dictionary(pa.int8(), pa.string()),
    "decimal32": pa.decimal32(9, 2),
    "decimal256": pa.decimal256(60, 2),
    "date64": pa.date64(),
    "seconds": pa.time32("s"),
    "duration": pa.duration("ms"),
    "large_list": pa.large_list(pa.int64()),
    "half": pa.float16(),
}

files = {}  # by catalog, kept open
catalogs = {}  # by session; None before one is chosen
tickets = {}
prepared = {}


def log(event):
    sys.stdout.write(event.replace("\n", " ") + "\n")
    sys.stdout.flush()


class Session(flight.ServerMiddleware):
    def __init__(self, name):
        self.name = name

    def sending_headers(self):
        return {"authorization": f"Bearer {TOKEN}", "set-cookie": f"session={self.name}"}


class Login(flight.ServerMiddlewareFactory):
    def start_call(self, info, headers):
        offered = headers.get("authorization", [""])[0].rstrip("=")
        greets = info.method == flight.FlightMethod.HANDSHAKE
        if offered != f"Bearer {TOKEN}" and not (
            greets and offered == f"Basic {LOGIN}".rstrip("=")
        ):
            raise flight.FlightUnauthenticatedError("wrong password or token")
        cookie = re.search(r"session=(\w+)", headers.get("cookie", [""])[0])
        if cookie and cookie[1] not in catalogs:
            raise flight.FlightUnauthenticatedError("no such session")
        name = cookie[1] if cookie else secrets.token_hex(8)
        catalogs.setdefault(name)
        return Session(name)


class NoHandshake(flight.ServerAuthHandler):
    def authenticate(self, outgoing, incoming):
        pass

    def is_valid(self, token):
        return b""


def use_catalog(context, name):
    if not Path(f"{name}.db").exists():
        raise flight.FlightServerError(f"no catalog {name}")
    if name not in files:
        files[name] = serve_duckdb.open_file(str(Path(f"{name}.db").absolute()))
        files[name].execute(f"SET disabled_optimizers = '{UNSOUND}'")
    catalogs[context.get_middleware("login").name] = name


def cursor(context):
    name = catalogs.get(context.get_middleware("login").name)
    return (files[name].cursor() if name else duckdb.connect()).execute("SET TimeZone = 'UTC'")


def sleep(context, sql, seconds):
    deadline = time.monotonic() + seconds
    mark = Path("running", f"{catalogs[context.get_middleware('login').name]}.{time.time_ns()}")
    mark.write_text(sql)
    try:
        while time.monotonic() < deadline:
            if context.is_cancelled():
                log("canceled")
                raise flight.FlightCancelledError("canceled")
            if not mark.exists():
                raise flight.FlightServerError("killed")
            time.sleep(0.01)
    finally:
        mark.unlink(missing_ok=True)


def fits_python(value):
    if pa.types.is_timestamp(value.type):
        return value.is_valid and 0 <= value.value < YEAR_9999
    return not (pa.types.is_temporal(value.type) or pa.types.is_nested(value.type))


def bound(sql, given):
    """The statement and its parameters. What Python cannot hold is read from the table "given"."""
    if given.num_rows > 1:
        return re.sub(r"VALUES \([?, ]*\)$", "FROM given", sql), []
    names, values = iter(given.column_names), []

    def replace(found):
        if found[0] != "?":
            return found[0]
        name = next(names)
        if not fits_python(given[name][0]):
            return f"(SELECT {name} FROM given)"
        values.append(given[name][0].as_py())
        return "?"

    return re.sub(r"""'[^']*'|"[^"]*"|/\*.*?\*/|--.*|\?""", replace, sql), values


def execute(context, sql, given=None):
    """Takes Doris's settings and quotes as well."""
    log(f"query {sql}")
    if use := re.fullmatch(r"USE `(.*)`", sql):
        use_catalog(context, use[1])
    if use or sql.startswith("SET "):
        return pa.table({"StatusResult": ["0"]})
    if pause := re.search(r"/\* sleep\(([\d.]+)", sql):
        sleep(context, sql, float(pause[1]))
    try:
        sql = re.sub(r"`(\w+)`", r'"\1"', sql)
        database, values = cursor(context), []
        if given is not None:
            database.register("given", given)
            sql, values = bound(sql, given)
        table = database.execute(sql, values).to_arrow_table(BATCH_ROWS)
    except duckdb.Error as error:
        raise flight.FlightServerError(str(error)) from None
    if cast := re.search(r"/\* as=(\w+)", sql):
        table = table.set_column(0, table.field(0).name, table[0].cast(TYPES[cast[1]]))
    return table


def required(table, *names):
    """The driver insists on the nullability that the protocol gives each column."""
    return table.cast(pa.schema(f.with_nullable(f.name not in names) for f in table.schema))


def tables(context, fields):
    found = cursor(context).execute(
        "SELECT table_catalog AS catalog_name, table_schema AS db_schema_name, table_name,"
        " table_type FROM information_schema.tables"
        " WHERE table_catalog = current_database() AND table_schema LIKE ? AND table_name LIKE ?",
        [fields.get(number, b"%").decode() for number in (2, 3)],
    )
    found = found.to_arrow_table()
    if not fields.get(5):
        return found
    schemas = [table_schema(context, row) for row in found.to_pylist()]
    return found.append_column("table_schema", pa.array(schemas, pa.binary()))


def table_schema(context, row):
    name = ".".join('"' + row[k].replace('"', '""') + '"' for k in ("db_schema_name", "table_name"))
    described = cursor(context).execute(f"DESCRIBE {name}").fetchall()
    schema = cursor(context).execute(f"FROM {name} LIMIT 0").to_arrow_table().schema
    fields = [f.with_nullable(d[2] == "YES") for f, d in zip(schema, described, strict=True)]
    return pa.schema(fields).serialize().to_pybytes()


def answer(context, command, fields):
    """The result of a command, and its SQL if it has any."""
    if command == "CommandGetSqlInfo":
        return sql_info("Test server", "1.0.0"), ""
    if command == "CommandGetTables":
        return required(tables(context, fields), "table_name", "table_type", "table_schema"), ""
    if command == "CommandGetCatalogs":
        return required(execute(context, CATALOGS), "catalog_name"), ""
    if command == "CommandGetDbSchemas":
        return required(execute(context, SCHEMAS), "db_schema_name"), ""
    if command == "CommandPreparedStatementQuery":
        sql, given = prepared[fields[1]]
        return execute(context, sql, given), sql
    return execute(context, fields[1].decode()), fields[1].decode()


def batches(context, part, sql, barrier):
    try:
        if "/* together */" in sql:
            barrier.wait(timeout=30)
        times = re.search(r"/\* times=(\d+)", sql)
        yield from part.to_batches(BATCH_ROWS) * (int(times[1]) if times else 1)
        while "/* endless */" in sql and not context.is_cancelled():
            yield from part.to_batches(BATCH_ROWS)
        if "/* broken */" in sql:
            raise flight.FlightServerError("the endpoint broke")
    finally:
        if "/* endless */" in sql:
            log("canceled")


def split(table, sql):
    asked = re.search(r"endpoints=(\d+)", sql)
    count = int(asked[1]) if asked else min(3, table.num_rows) if sql else 1
    place = re.search(r"/\* at=(\S+)", sql)
    barrier = threading.Barrier(max(count, 1))
    for i in range(count):
        start, end = (table.num_rows * n // count for n in (i, i + 1))
        words = sql if i == count - 1 else re.sub("endless|broken|altered", "", sql)
        part = table[start:end]
        if "/* altered" in words:
            part = part.set_column(0, part.field(0).name, part[0].cast(pa.int32()))
        ticket = secrets.token_bytes(8)
        tickets[ticket] = part, words, barrier
        yield flight.FlightEndpoint(ticket, [place[1]] if place else LOCATIONS[1:] * (i % 2))


class Server(flight.FlightServerBase):
    def get_flight_info(self, context, descriptor):
        table, sql = answer(context, *unpack(descriptor.command))
        return flight.FlightInfo(table.schema, descriptor, list(split(table, sql)), -1, -1)

    def get_schema(self, context, descriptor):
        sql = unpack(descriptor.command)[1][1].decode().replace("/* sleep", "/*")
        return flight.SchemaResult(execute(context, f"FROM ({sql}\n) LIMIT 0").schema)

    def do_get(self, context, ticket):
        part, sql, barrier = tickets.pop(ticket.ticket)
        if not re.search(r"/\* (times|together|endless|broken)", sql):
            return flight.RecordBatchStream(part)
        return flight.GeneratorStream(part.schema, batches(context, part, sql, barrier))

    def do_put(self, context, descriptor, reader, writer):
        command, fields = unpack(descriptor.command)
        if command == "CommandPreparedStatementQuery":
            prepared[fields[1]][1] = reader.read_all()
            writer.write(encode({1: fields[1]}))
            return
        if command == "CommandStatementUpdate":
            result = execute(context, fields[1].decode())
        else:
            result = execute(context, prepared[fields[1]][0], reader.read_all())
        writer.write(encode({1: sum(row.get("Count", 0) for row in result.to_pylist())}))

    def do_action(self, context, action):
        body = action.body.to_pybytes()
        if action.type == "CreatePreparedStatement":
            handle = secrets.token_bytes(8)
            prepared[handle] = [unpack(body)[1][1].decode(), None]
            return [pack("ActionCreatePreparedStatementResult", {1: handle})]
        if action.type == "ClosePreparedStatement":
            del prepared[unpack(body)[1][1]]
            return []
        if action.type == "SetSessionOptions":
            use_catalog(context, decode(decode(decode(body)[1])[2])[1].decode())
        return [b""]


def start(location):
    pairs = [tuple(Path(p).read_bytes() for p in SETTINGS["tls"])] if "tls" in SETTINGS else None
    return Server(location, NoHandshake(), pairs, middleware={"login": Login()})


if __name__ == "__main__":
    Path("running").mkdir(exist_ok=True)
    servers = list(map(start, LOCATIONS))
    serve_duckdb.serve(SETTINGS["admin"])
