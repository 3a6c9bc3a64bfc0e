"""Rewrites Doris's SQL as DuckDB's, for serve_doris.py.

Only the functions and types that are listed here exist, so that SQL which Doris would not know
fails. Each has the meaning that Doris's manual gives it, but none has Doris's bugs.
"""

import re

TOKEN = re.compile(
    r"""\s+|/\*.*?\*/|--[ \t].*?(?:\n|$)|('(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*"|`(?:[^`]|``)*`"""
    r"|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[@\w]+|<=>|<>|<=|>=|!=|->|.)",
    re.DOTALL | re.IGNORECASE,
)
ESCAPES = {"0": "\0", "n": "\n", "r": "\r", "t": "\t", "%": "\\%", "_": "\\_"}

SAME = """abs coalesce count greatest least ifnull nullif if lower upper ltrim rtrim trim replace
    round left right instr min max sum avg row_number rank dense_rank ntile map_keys map_values
    year quarter month hour minute second dayofmonth dayofyear extract""".split()  # noqa: SIM905
FUNCTIONS = {name: f"{name}({{all}})" for name in SAME} | {
    "char_length": "length({0})",
    "length": "strlen({0})",
    "substring": "substring({all})",
    "unhex": "decode(unhex({0}))",
    "rand": "random()",
    "database": "current_database()",
    "date": "CAST({0} AS DATE)",
    "datediff": "datediff('day', CAST({1} AS DATE), CAST({0} AS DATE))",
    "date_trunc": "CAST(date_trunc({1}, {0}) AS TIMESTAMP)",
    "dayofweek": "(dayofweek({0}) + 1)",
    "weekday": "(isodow({0}) - 1)",
    "week": "IF({1} = 3, week({0}), error('only mode 3 is known here'))",
    "json_quote": "CAST(to_json({0}) AS VARCHAR)",
}
KEYWORDS = """and or not in exists from join on as select where having by over when then else case
    values union all distinct like between using except intersect is div decimal datetime""".split()  # noqa: SIM905
TYPES = {
    "string": "VARCHAR",
    "char": "VARCHAR",
    "varchar": "VARCHAR",
    "largeint": "HUGEINT",
    "ipv4": "VARCHAR",
    "ipv6": "VARCHAR",
    "datetime": "TIMESTAMP",
    "timestamptz": "TIMESTAMPTZ",
    **{name: name for name in ("boolean", "tinyint", "smallint", "int", "bigint", "date", "json")},
    **{name: name for name in ("float", "double")},
}
OPERATORS = {"DIV": "//", "<=>": "IS NOT DISTINCT FROM"}


class DorisError(Exception):
    pass


class Group(list):
    """The tokens between two parentheses."""


def parse(sql):
    stack = [Group()]
    for token in filter(None, TOKEN.findall(sql)):
        if token == "(":
            stack.append(Group())
        elif token == ")" and len(stack) > 1:
            group = stack.pop()
            stack[-1].append(group)
        else:
            stack[-1].append(token)
    if len(stack) > 1:
        raise DorisError("Syntax error: a parenthesis is not closed")
    return stack[0]


def word(token):
    return "" if isinstance(token, Group) else token.upper()


def split(tokens):
    """The parts of a list with commas."""
    parts = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts if tokens else []


def unquote(token):
    """The value of a string, or the name in backticks."""
    if token[0] == "`":
        return token[1:-1].replace("``", "`")
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)|''", lambda m: ESCAPES.get(m[1], m[1] or "'"), token[1:-1], flags=re.S)


def literal(text):
    return "(" + " || chr(0) || ".join(map(quote, text.split("\0"))) + ")"


def quote(text, mark="'"):
    return mark + text.replace(mark, mark * 2) + mark


def engine_type(tokens):
    name = tokens[0].lower()
    if name == "decimal":
        return f"DECIMAL({render(tokens[1])})"
    if name not in TYPES:
        raise DorisError(f"Syntax error: unsupported data type {name}")
    return TYPES[name]


def cast(tokens):
    """A cast gives NULL where it fails, and a boolean's text is a digit."""
    place = max(i for i, token in enumerate(tokens) if word(token) == "AS")
    value, target = render(tokens[:place]), engine_type(tokens[place + 1 :])
    if target == "json":
        return f"to_json({value})"
    if target == "VARCHAR":
        return f"IF(typeof({value}) = 'BOOLEAN', IF({value} IS NULL, NULL, IF(CAST({value} AS VARCHAR) = 'true', '1', '0')), CAST({value} AS VARCHAR))"  # noqa: E501
    return f"TRY_CAST({value} AS {target})"


def array_map(parts):
    (names, _, *body), *arrays = parts
    names = [name for name in names if name != ","] if isinstance(names, Group) else [names]
    first = render(arrays[0])
    if len(names) == 1:
        return f"list_transform({first}, lambda {names[0]}: {render(body)})"

    def second(tokens):
        item = Group([f"{render(arrays[1])}[place]"])
        return Group(
            second(t) if isinstance(t, Group) else item if t == names[1] else t for t in tokens
        )

    return f"list_transform({first}, lambda {names[0]}, place: {render(second(body))})"


def call(name, tokens):
    if name == "cast":
        return cast(tokens)
    if name == "array_map":
        return array_map(split(tokens))

    arguments = [render(part) for part in split(tokens)]
    if name == "concat":
        return "(" + " || ".join(arguments) + ")"
    if name == "array_join":
        array, separator, null = [*arguments, "NULL"][:3]
        items = f"list_transform({array}, lambda item: coalesce(item, {null}))"
        return f"IF(len({array}) = 0, '', array_to_string({items}, {separator}))"
    if name not in FUNCTIONS:
        raise DorisError(f"Can not found function '{name}'")
    return FUNCTIONS[name].format(*arguments, all=", ".join(arguments))


def render(tokens):
    """DuckDB's SQL for some parsed tokens."""
    out, escape_after, i = [], None, 0
    while i < len(tokens):
        token, following = tokens[i], tokens[i + 1] if i + 1 < len(tokens) else None
        if isinstance(token, Group):
            out.append(f"({render(token)})")
        elif (
            isinstance(following, Group) and token.isidentifier() and token.lower() not in KEYWORDS
        ):
            out.append(call(token.lower(), following))
            i += 1
        elif token[0] in "'\"":
            is_typed = out and out[-1].upper() in ("DATE", "TIMESTAMP", "INTERVAL")
            out.append(quote(unquote(token)) if is_typed else literal(unquote(token)))
        elif token[0] == "`":
            out.append(quote(unquote(token), '"'))
        elif word(token) in ("ESCAPE", "COLLATE", "FOR", "BINARY", "REGEXP", "STRAIGHT_JOIN"):
            raise DorisError(f"Syntax error: mismatched input '{token}'")
        elif token == "*" and out and out[-1][-1] in ')"0123456789':
            out.append("* CAST(1 AS HUGEINT) *")  # a product of decimals gets the digits it needs
        else:
            out.append(OPERATORS.get(word(token), token))

        if word(token) == "LIKE":
            escape_after = len(out) + 1
        elif len(out) == escape_after:
            out.append("ESCAPE '\\'")
        i += 1
    return " ".join(out)
