"""The SQL examples of the README and the docs, and the database that they speak of."""

import re
from decimal import Decimal

from support import sandbox
from support.golden import check_golden
from support.source import Table

ORDERS = Table(
    "orders",
    {"id": "integer", "customer_id": "integer", "product": "text", "total": "numeric(10,2)"},
    [(1, 1, "Kiwi", Decimal(150)), (2, 1, "fig", Decimal(20)), (7, 2, "fig", Decimal(5))],
    key=("id",),
)
CUSTOMERS = """CREATE TABLE customers (id integer PRIMARY KEY, name text);
    INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bob')"""
ATTACH = "SELECT federate_attach('shop', 'mysql://db.example/shop', 'app', 'secret')"

EXAMPLE = re.compile(r"```sql\n(?P<sql>.*?)```\n(?:```\n(?P<output>.*?)```\n)?", re.S)


def examples(page):
    return re.findall(r"```sql\n(.*?)```", (sandbox.CHECKOUT / page).read_text(), re.S)


def printed(server, database, sql, may_fail):
    """What psql prints for an example, without the spaces and lines that a page leaves out."""
    flags = ["--quiet", f"--set=ON_ERROR_STOP={int(not may_fail)}", "--pset=footer=off"]
    output = sandbox.run(*server.psql_command(database), *flags, input=sql, cwd="/")
    lines = [line.rstrip() for line in output.splitlines() if not line.startswith("NOTICE")]
    return "\n".join(lines).strip("\n") + "\n"


def pointed_at(remote, sql, url_parameters=""):
    """The example, with this database's address, driver and login in place of the made-up ones."""
    source = remote.source
    options = source.server_options(remote.name)
    scheme = getattr(source, "scheme", r"jdbc:[\w:]+")
    sql = re.sub(r"(?<=://)[^:/']+", source.host, sql)
    sql = re.sub(rf"(?<='){scheme}://[^']*", options["url"] + url_parameters, sql)
    sql = re.sub(r"/opt/drivers/[\w.-]+", options.get("driver_url", ""), sql)
    sql = sql.replace("/opt/adbc/lib/", "")
    return sql.replace("'app'", f"'{source.user}'").replace("'secret'", f"'{source.password}'")


def check_page(server, db, remote, page, url_parameters=""):
    """Run each example in a psql of its own. A plain block right after one is what it prints."""

    def with_real_output(found):
        sql, shown = found["sql"], found["output"]
        if "cron." in sql:
            return found[0]  # catalog/test_docs.py has a server with pg_cron.
        may_fail = "ERROR:" in (shown or "")
        script = pointed_at(remote, sql, url_parameters)
        output = printed(server, db.parameters["dbname"], script, may_fail)
        return found[0] if shown is None else f"```sql\n{sql}```\n```\n{output}```\n"

    path = sandbox.CHECKOUT / page
    check_golden(path, EXAMPLE.sub(with_real_output, path.read_text()))


def check_readme(server, remote):
    """Run the README's example in psql, on a database that does not have the extension yet."""
    psql = [*server.psql_command(server.create_database()), "-qAt", "--set=ON_ERROR_STOP=1"]
    script = f"{CUSTOMERS};\n{pointed_at(remote, examples('README.md')[0])}"
    output = sandbox.run(*psql, input=script, cwd="/")
    assert {"Ann|170.00", "Bob|5.00"} <= set(output.splitlines()), output
