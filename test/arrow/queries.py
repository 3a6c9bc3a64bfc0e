"""A query for the Flight SQL test server, whose words tools/serve_flight.py explains."""

from support.session import literal


def numbers(count, *words, tail=""):
    comments = " ".join(f"/* {word} */" for word in words)
    sql = f"SELECT {comments} n, n AS m FROM range({count}) r(n) {tail}"
    return f"SELECT n FROM federate_query('src', {literal(sql)}) AS q(n bigint, m bigint)"
