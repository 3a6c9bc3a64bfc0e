"""Comparisons of rows, ANY with other operators, and regular expressions."""

from differential.suite import lines, where


def test_row_comparisons(suite):
    conditions = """
        (i, t, id) > (1, 'kiwi', 7)
        NOT (i, si) <= (1, NULL)
        ((i, si) >= (2, 1)) IS NULL
        (i, si, b, d, f, dt, id) < (1, 1, 1, 1, 1, '2024-01-31', 30)
        (1, si) < (2, i)
        (i, hashint8(id)) >= (3, 0)
        (t, id) <= ('kiwi', (SELECT 30))
    """
    suite.same(where(lines(conditions)))


def test_next_page_by_key(suite):
    page = "SELECT id FROM big WHERE (grp, id) > (3, 2000) ORDER BY grp, id LIMIT 5"
    suite.same([page], ordered=True, whole=["comparisons", "sorts"])


def test_any_and_all_of_patterns(suite):
    conditions = """
        t LIKE ANY (ARRAY['k%', NULL, '%e'])
        t NOT LIKE ALL (ARRAY['k%', '%e'])
        NOT t LIKE ANY (ARRAY['k%', NULL])
        t LIKE ALL ('{}')
        t LIKE ANY ('{{k%}, {L%}}')
        t ILIKE ANY (ARRAY['k%', (SELECT 'l%')])
    """
    suite.same(where(lines(conditions)))
    suite.same(where(["email LIKE ANY (ARRAY['User7@%', 'User8@%'])"], "big"), whole=["text"])


def test_regular_expressions(suite):
    patterns = ["^kiwi$", "^50%", "^a_", r"^end\\", "^ki?", "^(a|L)", "^🥝", "(?n)^break"]
    patterns += ["(?i)^KÍWI", r"^k\ww", "k[[:alpha:]]w", "k[a-ÿ]w"]
    for form in ("t ~ '{}'", "t !~ '{}'", "NOT (t ~ '{}' AND id > 3)"):
        suite.same(where(form.format(pattern) for pattern in patterns))
    suite.same(where(["email ~ '^User77@.*com$'"], "big"), whole=["text"])


def test_subscripts(suite):
    suite.same(where(["(ARRAY[t, x])[2] = 'kiwi'", "(ARRAY[i, si])[si] IS NULL"]))
