"""The survey's ratios of our time to the limit, as tables in Markdown."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

Record = dict[str, Any]

# The first pattern that a work matches gives its class.
CLASSES = {
    "Scans: prepared, cursor, COPY TO, CREATE TABLE AS": "Scan: prep|COPY TO|CREATE|Cursor",
    "Scans of each type and shape": "Scan:",
    "Passthrough scans": "federate_query",
    "Join to 200 local keys": "Join to",
    "Passthrough of one row": "Look-ups: federate|federate_execute",
    "Look-ups: plain, prepared": "Look-ups",
    "Writes of one row": ".* of one row",
    "Loads: COPY FROM, new table, overwrite": "COPY FROM|federate_create|federate_overwrite",
    "INSERT of each type and shape": "INSERT:",
    "UPDATE and DELETE: whole, by key": "UPDATE|DELETE",
    "`federate_upsert`": "federate_upsert",
    "Filters, sorts, aggregates, joins, windows": "",
}


def _class_of(work: str) -> str:
    return next(name for name, pattern in CLASSES.items() if re.match(pattern, work))


def _span(ratios: list[float]) -> str:
    ends = [f"{end(ratios):.1f}" for end in (min, max)] if ratios else []
    return "\N{EN DASH}".join(dict.fromkeys(ends))


def _table(records: list[Record], row_of: Callable[[str], str]) -> str:
    cells: dict[tuple[str, str], list[float]] = defaultdict(list)
    for record in records:
        cells[row_of(record["work"]), record["column"]].append(record["overhead"])

    names, columns = (list(dict.fromkeys(key[part] for key in cells)) for part in (0, 1))
    rows = [["Work", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(_span(cells[name, column]) for column in columns)] for name in names]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def ratios(records: list[Record]) -> str:
    """A column for each source. The first table has the classes of work, the second each work."""
    surveyed = [record for record in records if record["column"]]
    return f"{_table(surveyed, _class_of)}\n{_table(surveyed, str)}"
