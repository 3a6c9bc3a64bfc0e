"""The survey's writing: each type, each interface, and each way to change rows."""

from collections.abc import Iterator

from bench.result import Result
from bench.survey.samples import ITEMS, SHELVES, Sample
from bench.survey.site import Site, best
from support import sandbox

KEYS_PER_LIST = 1000


def load_time(site: Site, sample: Sample) -> float:
    return best(lambda: site.bare_load(sample), lambda: site.empty(sample))


def insert(site: Site, sample: Sample) -> Result:
    """Leaves the table filled. A peer needs too long for that: see the group "writes"."""
    sql = f"INSERT INTO {sample.name} TABLE public.{sample.name}"
    limit = load_time(site, sample)
    work = f"INSERT: {sample.label}"
    return site.compare(work, [sql], limit, lambda: site.empty(sample), peer_can=False)


def interfaces(site: Site) -> Iterator[Result]:
    def empty() -> None:
        site.empty(ITEMS)

    def drop_copy() -> None:
        site.remote.execute("DROP TABLE IF EXISTS made")
        site.execute("DROP FOREIGN TABLE IF EXISTS made")

    limit = load_time(site, ITEMS)
    file = sandbox.folder("rows") / "items.tsv"
    site.locally([f"COPY items TO '{file}'"])
    yield site.compare("COPY FROM", [f"COPY items FROM '{file}'"], limit, empty, peer_can=False)
    sql = f"SELECT federate_create_table('{site.ours.name}', 'made', 'TABLE public.items')"
    yield site.compare("federate_create_table", [sql], limit, drop_copy, peer_can=False)


def single_rows(site: Site, count: int) -> Iterator[Result]:
    """Each statement commits. The limit is one at the source and another on a local table."""

    def fill() -> None:
        site.fill(SHELVES)

    numbers = range(1000, 1000 + count)
    inserts = [f"INSERT INTO shelves VALUES ({n}, 1, 'new')" for n in numbers]
    works = {"INSERTs of one row": inserts}
    if "changes" in site.source.capabilities:
        update = "UPDATE shelves SET aisle = {} WHERE id = {}"
        works["UPDATEs of one row"] = [update.format(n, 1 + n % 100) for n in numbers]
    for work, statements in works.items():
        limit = site.bare_best(statements, fill) + site.locally(statements)
        yield site.compare(work, statements, limit, fill)

    call = f"SELECT federate_execute('{site.ours.name}', $$INSERT INTO shelves VALUES"
    calls = [f"{call} ($1, 1, 'new')$$, {n})" for n in numbers]
    limit = site.bare_best(inserts, fill) + site.locally(inserts)
    yield site.compare("federate_execute of one row", calls, limit, fill, peer_can=False)
    fill()


def _in_lists(head: str, count: int) -> list[str]:
    starts = range(1, count + 1, KEYS_PER_LIST)
    lists = (range(start, min(start + KEYS_PER_LIST, count + 1)) for start in starts)
    return [f"{head} WHERE id IN ({','.join(map(str, keys))})" for keys in lists]


def changes(site: Site) -> Iterator[Result]:
    """Under a local condition, any client has to lock the rows and then name their keys."""

    def fill() -> None:
        site.fill(ITEMS)

    count = site.rows(ITEMS) // 4
    chosen = f"WHERE id <= {count}"
    lock = "" if site.source.family in ("sqlite", "duckdb") else "FOR UPDATE"
    read = f"SELECT id, shelf FROM items {chosen} {lock}"
    test = site.locally([f"SELECT count(*) FROM items {chosen} AND keep(id)"])
    heads = {"UPDATE": "UPDATE items SET shelf = shelf + 1", "DELETE": "DELETE FROM items"}
    for verb, head in heads.items():
        sql = f"{head} {chosen}"
        yield site.compare(verb, [sql], site.bare_best([sql], fill), fill)
        limit = test + site.bare_best(["BEGIN", read, *_in_lists(head, count), "COMMIT"], fill)
        yield site.compare(f"{verb} by key", [f"{sql} AND keep(id)"], limit, fill)


def _upsert_clause(site: Site) -> str:
    head, new = "ON CONFLICT (id) DO UPDATE SET", "excluded.{}"
    if site.source.family == "mysql":
        head, new = "ON DUPLICATE KEY UPDATE", "VALUES({})"
    assignments = ", ".join(f"{name} = {new.format(name)}" for name in ITEMS.columns)
    return f"{head} {assignments}".replace("shelf = ", "shelf = 1 + ")


def replacements(site: Site) -> Iterator[Result]:
    """Every row exists, and is replaced."""

    def fill() -> None:
        site.fill(ITEMS)

    changed = "SELECT id, shelf + 1, price, label, since FROM public.items"
    for function, bare in {
        "federate_overwrite": lambda: site.bare(["DELETE FROM items"]) + site.bare_load(ITEMS),
        "federate_upsert": lambda: site.bare_inserts(ITEMS, _upsert_clause(site)),
    }.items():
        call = f"SELECT {function}('items', '{changed}')"
        yield site.compare(function, [call], best(bare, fill), fill, peer_can=False)
