"""The lists of options and functions say what is true, and the examples for pg_cron run."""

import re
from pathlib import Path

import pytest

from support import sandbox
from support.catalog import foreign_tables
from support.examples import ATTACH, examples, pointed_at
from support.installation import installation
from support.postgres import Postgres
from support.source import Table

OPTIONS = "docs/options.md"
CATALOGS = "docs/catalogs.md"
COPYING = "docs/copying.md"
FUNCTIONS = "docs/functions.md"

# The functions that only PostgreSQL and the extension's views call
INTERNAL = "^federate_(fdw|list|server|count)_"


@pytest.fixture
def shop(source):
    """The database of the examples."""
    remote = source.create_database("shop")
    remote.create_table(Table("orders", {"id": "integer", "total": "integer"}, [(1, 150)]))
    remote.create_table(Table("customers", {"id": "integer", "name": "text"}, [(1, "Ann")]))
    yield remote
    remote.drop()


def test_every_option_is_documented_as_it_is(db):
    page = (sandbox.CHECKOUT / OPTIONS).read_text()
    rows = re.findall(r"^\| `([\w.]+)`( †)? \| (?:`(.*?)` )?\|", page, re.M)
    documented = [(name, default, bool(dagger)) for name, dagger, default in rows]
    db.execute("SELECT federate_options()")
    real = db.rows(
        "SELECT name, coalesce(default_value, ''), superuser_only FROM federate_options()"
        " UNION ALL SELECT name, current_setting(name), context = 'superuser' FROM pg_settings"
        " WHERE name ^@ 'federate_fdw.'"
    )
    assert sorted(documented) == sorted(real)


def test_every_function_is_documented_as_it_is(db):
    page = (sandbox.CHECKOUT / FUNCTIONS).read_text()
    real = {}
    for name, arguments in db.rows(
        "SELECT proname, pg_get_function_arguments(oid) FROM pg_proc"
        " WHERE proname ^@ 'federate_' AND proname !~ %s ORDER BY pronargs",
        INTERNAL,
    ):
        inputs = re.findall(r'(?:^|, )(?!OUT )(?:INOUT |VARIADIC )?"?(\w+)([^,]*)', arguments)
        real[name] = ", ".join(f"[{word}]" if "DEFAULT" in rest else word for word, rest in inputs)
    assert dict(re.findall(r"^\| `(\w+)\((.*?)\)`", page, re.M)) == real


@pytest.fixture
def cron(shop):
    """A server with pg_cron, to which the shop is attached."""
    if not (Path(installation().setting("pkglibdir")) / "pg_cron.so").exists():
        if installation().bindir.is_relative_to("/usr"):
            pytest.fail("pg_cron is missing: make test installs it")
        pytest.skip("pg_cron is packaged only for the system's PostgreSQL")
    server = Postgres(shared_preload_libraries="pg_cron", **{"cron.use_background_workers": "on"})
    try:
        server.admin.execute("CREATE EXTENSION pg_cron; CREATE EXTENSION federate_fdw")
        server.admin.execute(pointed_at(shop, ATTACH))
        yield server
    finally:
        server.stop()


def run_job(server, page):
    """pg_cron 1.4 knows nothing shorter than a minute, except for jobs that run at start-up."""
    (schedule,) = [sql for sql in examples(page) if "cron." in sql]
    server.admin.execute(schedule)
    server.admin.execute(re.sub(r"'[^']* \* \* \*'", "'@reboot'", schedule))
    server.stop()
    server.start()


@pytest.mark.sources("mariadb")
def test_scheduled_refresh(shop, cron):
    shop.create_table(Table("later", {"id": "integer"}))
    run_job(cron, CATALOGS)
    sandbox.wait_until(lambda: "later" in foreign_tables(cron.admin, "shop"), "the job")


@pytest.mark.sources("mariadb")
def test_scheduled_sync(shop, cron):
    cron.admin.execute(examples(COPYING)[0])
    shop.execute("UPDATE customers SET name = 'Bea'")
    run_job(cron, COPYING)
    name = "SELECT name FROM shop_copy.customers"
    sandbox.wait_until(lambda: cron.admin.value(name) == "Bea", "the job")
