"""The constants, functions and aggregates that random queries are made of.

In a form, <type> is an expression of that type, <T> one of a type chosen for the whole form,
and <name> an entry of WORDS. A form that is listed twice is picked twice as often.
"""

from fuzz.tables import TEXTS, TIMES
from support.session import literal

TYPES = ["int"] * 5 + ["text"] * 5 + ["num"] * 3 + ["float", "date", "ts"] * 2
TYPES += ["tz", "bool", "bytes"]


def _typed(type, *values):
    return [f"{literal(str(value))}::{type}" for value in values]


ODD_TIMES = ["infinity", "-infinity", "0044-03-15 BC", "12000-01-01", "0001-01-01"]

# type: ordinary constants, and constants at the edge of what sources hold
CONSTANTS = {
    "int": (
        ["0", "1", "2", "3", "7", "10", "(-1)", "(-3)", "2::bigint", "1::smallint"],
        ["2147483647", "9007199254740993", "9223372036854775807", "NULL::int"],
    ),
    "num": (
        ["0.5", "1.0", "2.50", "0.1", "(-1.25)", "0.125", "1.005", "2::numeric"],
        [*_typed("numeric", "NaN", "Infinity", "1e-40", "1e70"), "NULL::numeric"],
    ),
    "float": (
        [*_typed("float8", 0, 1, 0.1, 0.3, 0.7, 2.5, -1.5), *_typed("real", 0.7, 0.1)],
        [*_typed("float8", "NaN", "Infinity", "-Infinity", 1e300, 1e-300), "NULL::float8"],
    ),
    "text": (_typed("text", *TEXTS), ["NULL::text"]),
    "bool": (["true", "false"], ["NULL::boolean"]),
    "bytes": (_typed("bytea", "", "a", "A", "\\x6100", "\\xff"), ["NULL::bytea"]),
    "date": (_typed("date", *(time.date() for time in TIMES)), _typed("date", *ODD_TIMES)),
    "ts": (_typed("timestamp", *TIMES), _typed("timestamp", *ODD_TIMES)),
    "tz": (_typed("timestamptz", *(f"{t}Z" for t in TIMES)), _typed("timestamptz", *ODD_TIMES)),
}

WORDS = {
    "compare": ["=", "=", "=", "<>", "<", "<=", ">", ">="],
    "not": ["", "NOT "],
    "small": ["0", "1", "2", "3", "-1"],
    "divisor": ["2", "3", "7", "-2"],
    "pattern": [
        literal(pattern)
        for pattern in (
            "a%",
            "A%",
            "%a",
            "_",
            "a_",
            "%b%",
            "a\\%",
            "a\\_b",
            "%\\\\%",
            "á%",
            "",
            "%",
        )
    ],
    "regex": [
        literal(regex)
        for regex in ("^a", "^a$", "^a ?", "^ab*", "^a_", "^(a|A)", "^á", "b", "(?i)^a")
    ],
    "day": ["year", "quarter", "month", "day", "dow", "isodow", "doy", "week"],
    "clock": ["hour", "minute", "second", "epoch"],
    "unit": ["year", "quarter", "month", "week", "day", "hour", "minute", "second"],
    "span": ["1 day", "1 month", "-1 year", "90 minutes", "1 mon 1 day", "0.000001 seconds"],
    "zone": ["UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "EST"],
    "format": ["YYYY-MM", "IYYY-IW", "Dy HH24", "FMMonth DD", "HH12:MI AM", "Q", "SS", "TZ"],
    "bound": ["", "1", "2"],
    "ratio": ["100.0", "0.08", "60.0", "1024.0", "(-3600.0)", "9999.9", "1000000.0"],
    "delimiter": ["'a'", "' '", "'s'", "'á'", "'ab'"],
    "width": ["1", "300", "86400.0"],
    "distinct": ["", "", "DISTINCT "],
}

CONDITIONALS = [
    "CASE WHEN <bool> THEN <T> ELSE <T> END",
    "CASE WHEN <bool> THEN <T> END",
    "CASE <int> WHEN 1 THEN <T> WHEN <int> THEN <T> END",
    "CASE <text> WHEN 'a' THEN <T> ELSE <T> END",
    "coalesce(<T>, <T>)",
    "nullif(<T>, <T>)",
    "greatest(<T>, <T>)",
    "(ARRAY[<T>, <T>])[<small>]",
    "((ARRAY[<T>, <T>, <T>])[<bound>:<bound>])[<small>]",
    "least(<T>, <T>)",
]

FORMS = {
    "bool": [
        *["(<T> <compare> <T>)"] * 12,
        *["(<bool> AND <bool>)", "(<bool> OR <bool>)"] * 3,
        *["(NOT <bool>)", "(<T> IS <not>NULL)", "(<T> <not>IN (<constant>, <constant>))"] * 2,
        "(<int> <compare> <num>)",
        "(<num> <compare> <float>)",
        "(<int> <compare> <float>)",
        "(<date> <compare> <ts>)",
        "(<ts> <compare> <tz>)",
        "(<ts> - <ts> <compare> interval '<span>')",
        "(<T> IS <not>DISTINCT FROM <T>)",
        "(<T> <not>BETWEEN <T> AND <T>)",
        "(<T> <not>IN (<T>, <T>))",
        "(<T> <compare> ANY (ARRAY[<constant>, <constant>, NULL]))",
        "(<T> <compare> ALL (ARRAY[<constant>, <constant>]))",
        "((<int>, <text>) <compare> (<int>, <text>))",
        "((<T>, <int>, <date>) <compare> (<T>, <int>, <date>))",
        "(<text> <not>LIKE ANY (ARRAY[<pattern>, <pattern>, NULL]))",
        "(<text> <not>ILIKE ALL (ARRAY[<pattern>, <pattern>]))",
        "(<text> ~ <regex>)",
        "(<text> !~ <regex>)",
        "CAST(CAST(<int> % 3 AS int) AS boolean)",
        "(<bool> IS <not>TRUE)",
        "(<bool> IS <not>FALSE)",
        "(<text> <not>LIKE <pattern>)",
        "(<text> <not>LIKE <pattern>)",
        "(<text> <not>ILIKE <pattern>)",
        '(<text> COLLATE "C" <compare> <text>)',
        "starts_with(<text>, <text>)",
        "(<text> ~<~ <text>)",
        "(<T> <compare> ANY (ARRAY[<T>, <T>]))",
        "(<text> ^@ ANY (string_to_array(<text>, <delimiter>)))",
        "(ARRAY[<text>, <text>] <compare> ARRAY[<text>])",
        "(to_tsvector('english', <text>) @@ plainto_tsquery('english', <text>))",
    ],
    "int": [
        *["(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)"] * 2,
        "(<int> / <divisor>)",
        "(<int> % <divisor>)",
        "(<int> / <int>)",
        "(<int> % nullif(<int>, 0))",
        "(<int> & <int>)",
        "(<int> | <int>)",
        "(- <int>)",
        "abs(<int>)",
        "CAST(<int> AS bigint)",
        "CAST(<num> AS bigint)",
        "CAST(<float> AS bigint)",
        "CAST(<bool> AS int)",
        "length(<text>)",
        "octet_length(<text>)",
        "length(<bytes>)",
        "strpos(<text>, <text>)",
        "(<date> - <date>)",
    ],
    "num": [
        *["(<num> + <num>)", "(<num> - <int>)", "(<num> * <num>)"] * 2,
        "(<num> / <divisor>)",
        "(<num> / <ratio>)",
        "(<int> / <ratio>)",
        "(<num> % <divisor>)",
        "(- <num>)",
        "abs(<num>)",
        "sign(<num>)",
        "ceil(<num>)",
        "floor(<num>)",
        "round(<num>)",
        "round(<num>, <small>)",
        "trunc(<num>, <small>)",
        "CAST(<int> AS numeric)",
        "CAST(<num> AS numeric(30,1))",
        "extract(<day> FROM <date>)",
        "extract(<day> FROM <ts>)",
        "extract(<clock> FROM <ts>)",
        "extract(<day> FROM <tz>)",
        "extract(<clock> FROM <tz>)",
        "extract(epoch FROM <ts> - <ts>)",
        "floor(extract(epoch FROM <tz>) / <width>)",
        "floor(extract(epoch FROM <ts>) / <width>)",
    ],
    "float": [
        "(<float> + <float>)",
        "(<float> - <float>)",
        "(<float> * <float>)",
        "(<float> / <divisor>)",
        "(<float> / <float>)",
        "(- <float>)",
        "abs(<float>)",
        "round(<float>)",
        "floor(<float>)",
        "CAST(<int> AS float8)",
        "CAST(<num> AS float8)",
        "CAST(<float> AS float8)",
        "date_part('<day>', <ts>)",
    ],
    "text": [
        *["(<text> || <text>)", "lower(<text>)"] * 2,
        "upper(<text>)",
        "btrim(<text>)",
        "ltrim(<text>)",
        "rtrim(<text>)",
        "concat(<text>, <text>)",
        "concat(<int>, '-', <text>)",
        "concat_ws(<delimiter>, <text>, <text>)",
        "split_part(<text>, <delimiter>, 1)",
        "split_part(<text>, <delimiter>, 2)",
        "CAST(<bool> AS text)",
        "substr(<text>, <small>)",
        "substr(<text>, <small>, 2)",
        "left(<text>, <small>)",
        "right(<text>, <small>)",
        "replace(<text>, <text>, <text>)",
        "CAST(<int> AS text)",
        "to_char(<ts>, '<format>')",
        "to_char(<tz>, '<format>')",
        "CAST(<text> AS varchar(1))",
        "(CAST(string_to_array(<text>, <delimiter>) AS varchar(1)[]))[1]",
        "regexp_replace(<text>, <regex>, <text>, 'g')",
    ],
    "bytes": ["(<bytes> || <bytes>)"],
    "date": [
        "(<date> + <small>)",
        "(<date> - CAST(<int> AS int))",
        "CAST(<ts> AS date)",
        "CAST(<tz> AS date)",
    ],
    "ts": [
        "(<ts> + interval '<span>')",
        "(<date> - interval '<span>')",
        "date_trunc('<unit>', <ts>)",
        "date_trunc('<unit>', <ts>)",
        "CAST(<date> AS timestamp)",
        "(<tz> AT TIME ZONE '<zone>')",
        "CAST(<tz> AS timestamp)",
        "date_bin('15 minutes', <ts>, '2001-01-01 00:07')",
    ],
    "tz": [
        "(<tz> + interval '<span>')",
        "date_trunc('<unit>', <tz>)",
        "CAST(<ts> AS timestamptz)",
        "date_trunc('<unit>', <tz> + interval '1 day')",
        "(<ts> AT TIME ZONE 'UTC')",
        "(<ts> AT TIME ZONE '<zone>')",
        "date_trunc('<unit>', <tz>, '<zone>')",
        "CAST(<date> AS timestamptz)",
    ],
}

# {row} is an alias of {table}. The values do not depend on where a row is stored.
ROW_FORMS = {
    "text": [
        "CAST({row} AS text)",
        "(to_jsonb({row}) ->> 't')",
        "CAST(CAST({row}.tableoid AS regclass) AS text)",
    ],
    "bool": [
        "({row} IS NULL)",
        "({row} IN (SELECT {other} FROM {table} {other} WHERE {other}.i > 1))",
        "({row}.ctid IS NULL)",
        "(({row}.tableoid, {row}.ctid) IN"
        " (SELECT tableoid, ctid FROM {table} {other} WHERE {other}.ok))",
        "(CAST({row}.xmin AS text) <> '0')",
    ],
}

EXTREMES = ["min(<T>)", "max(<T>)"]

# A float sum depends on the order of addition, except over the column that <summable> is.
AGGREGATES = {
    "int": ["count(*)", "count(<distinct><int>)", "count(<distinct><text>)", *EXTREMES],
    "num": [
        "sum(<distinct><num>)",
        "avg(<distinct><num>)",
        "CAST(sum(<distinct><int>) AS numeric)",
        "avg(<int>)",
        *EXTREMES,
    ],
    "float": ["sum(<summable>)", "avg(<summable>)", *EXTREMES],
    "bool": ["bool_and(<bool>)", "bool_or(<bool>)"],
    "text": EXTREMES,
    "date": EXTREMES,
    "ts": EXTREMES,
    "tz": EXTREMES,
}

JOINS = ["JOIN"] * 4 + ["LEFT JOIN"] * 3 + ["RIGHT JOIN", "FULL JOIN"]
DIRECTIONS = ["", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
LIMITS = ["", "", " LIMIT 1", " LIMIT 3", " LIMIT 5", " LIMIT 4 OFFSET 2", " OFFSET 3"]
FRAMES = ["", " ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING", " ROWS UNBOUNDED PRECEDING"]
