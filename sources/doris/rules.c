/*-------------------------------------------------------------------------
 *
 * rules.c
 *	  What Doris computes as PostgreSQL does.
 *
 * Doris inherits MySQL's rules, and this file has the exceptions. Text
 * compares by its bytes, which is exact. But an integer wraps, and most other
 * things that go wrong give NULL.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/doris/doris.h"

#define WIDE			"CAST($1 AS BIGINT)"
#define TRUNCATED(unit) "DATE_TRUNC($1, '" unit "')"
#define NOT_ASCII		"LENGTH($1) <> CHAR_LENGTH($1)"

/*
 * The optimizer turns a + 1 > b into a > b - 1, which may wrap, or need a digit
 * more than a decimal has.  It does not look inside a division or a function.
 */
#define KEPT_TOGETHER(sql)		   "((" sql ") DIV 1)"
#define DECIMAL_KEPT_TOGETHER(sql) "GREATEST(" sql ")"

/*
 * A pattern with "%" in its middle becomes a regular expression, whose end
 * also matches before a final newline, and is not anchored after a "*".  One
 * more character on both sides cures that; the bare test can use an index.
 */
#define ANCHORED_LIKE "($1 LIKE $2 AND CONCAT($1, '.') LIKE CONCAT($2, '.'))"

/* Past the last character of multibyte text, some versions give NULL. */
#define OR_EMPTY(sql) "IFNULL(" sql ", SUBSTRING($1, 1, 0))"

const Rule doris_rules[] = {
	{OP_LITERAL, CLASSES_FLOAT, "CAST('$1' AS DOUBLE)"},
	{OP_LITERAL, CLASS_TIMESTAMP, "CAST('$1' AS DATETIME(6))"},

	{OP_READ, CLASSES_WALL_TIME, AS_STRING},

	{OP_EQUALITY_KEY, CLASS_TEXT, "$1"},
	{OP_SORT_KEY, CLASS_TEXT, "$1"},
	{OP_FROM_KEY, CLASS_TEXT, "$1"},
	{OP_PLAIN_LIKE, CLASS_TEXT, ANCHORED_LIKE},

	{OP_WIDEN, CLASS_TEXT, "$1"},
	{OP_ADD, CLASS_INT, KEPT_TOGETHER(WIDE " + $2")},
	{OP_ADD, CLASS_DECIMAL, DECIMAL_KEPT_TOGETHER("$1 + $2")},
	{OP_SUBTRACT, CLASS_INT, KEPT_TOGETHER(WIDE " - $2")},
	{OP_SUBTRACT, CLASS_DECIMAL, DECIMAL_KEPT_TOGETHER("$1 - $2")},
	{OP_MULTIPLY, CLASS_INT, "(" WIDE " * $2)"},
	{OP_NEGATE, CLASS_INT, KEPT_TOGETHER("- " WIDE)},
	{OP_NEGATE, CLASS_DECIMAL, DECIMAL_KEPT_TOGETHER("- $1")},
	{OP_DIVIDE, CLASS_INT, "(" WIDE " DIV $2)"},

	/* The least integer modulo -1 would be an error. */
	{OP_MODULO, CLASS_INT, "($1 % IF($2 = -1, 1, $2))"},
	{OP_BIT_AND, CLASS_INT, "($1 & $2)"},
	{OP_BIT_OR, CLASS_INT, "($1 | $2)"},
	{OP_SUM, CLASS_INT, "SUM($2CAST($1 AS DECIMAL(19, 0)))"},

	{OP_TO_DECIMAL, CLASS_INT, "CAST($1 AS DECIMAL(19, 0))"},
	{OP_TO_TEXT, CLASS_INT, "CAST($1 AS STRING)"},
	{OP_SUBSTRING, CLASS_TEXT, OR_EMPTY("SUBSTRING($1, $2, $3)")},
	{OP_SUBSTRING_FROM, CLASS_TEXT, OR_EMPTY("SUBSTRING($1, $2)")},

	/* Some versions mix up bytes and characters in these. */
	{OP_RIGHT, CLASS_TEXT, "RIGHT($1, $2)", NOT_ASCII},
	{OP_POSITION, CLASS_TEXT, "INSTR($1, $2)", "$2 = '' OR " NOT_ASCII},

	DATE_TRUNC_RULES(TRUNCATED),
	{OP_NONE},
};

#define NO_SUCH_TYPE  "no column has this type"
#define NO_ESCAPE	  "LIKE takes no ESCAPE clause in most versions"
#define NAN_DIFFERS	  "the order and equality of NaN depend on the version"
#define SILENT_FLOAT  "overflow and underflow are not errors"
#define SILENT_DIGITS "the result's type depends on the version"
#define TOO_WIDE	  "the result keeps the precision of the argument"
#define REARRANGED	  "the optimizer moves it across a comparison"

const Ban doris_blacklist[] = {
	{OP_LITERAL, CLASS_BYTES | CLASS_INTERVAL | CLASS_TIMESTAMPTZ,
	 NO_SUCH_TYPE},
	{OP_EQUALITY_KEY, CLASSES_FLOAT, NAN_DIFFERS},
	{OP_SORT_KEY, CLASSES_FLOAT, NAN_DIFFERS},
	{OP_LIKE, CLASS_TEXT, NO_ESCAPE},
	{OP_LOOSE_LIKE, CLASS_TEXT, NO_ESCAPE},
	{OP_ADD, CLASS_FLOAT8, SILENT_FLOAT},
	{OP_SUBTRACT, CLASS_FLOAT8, SILENT_FLOAT},
	{OP_MULTIPLY, CLASS_FLOAT8, SILENT_FLOAT},
	{OP_DIVIDE, CLASS_FLOAT8, SILENT_FLOAT},
	{OP_SUM, CLASS_FLOAT8, SILENT_FLOAT},
	{OP_TO_FLOAT8, CLASSES_NUMBER, "a literal such as 1e0 is a decimal"},
	{OP_SIGN, CLASS_DECIMAL, "the argument is taken as a double"},
	{OP_TRUNC, CLASS_DECIMAL, SILENT_DIGITS},
	{OP_ROUND, CLASS_DECIMAL, SILENT_DIGITS},
	{OP_CEIL, CLASS_DECIMAL, TOO_WIDE},
	{OP_FLOOR, CLASS_DECIMAL, TOO_WIDE},
	{OP_ADD_DAYS, CLASSES_WALL_TIME, REARRANGED},
	{OP_ADD_MONTHS, CLASS_TIMESTAMP, REARRANGED},
	{OP_ADD_MICROSECONDS, CLASS_TIMESTAMP, "the count has only 32 bits"},
	{OP_EPOCH, CLASSES_TIMESTAMP, "not every release counts microseconds"},
	{OP_WALL_TIME, CLASSES_TIMESTAMP, REARRANGED},
	{OP_ZONE_OFFSET, CLASSES_TIMESTAMP, "there is no function INTERVAL"},
	{OP_ROUNDED_QUOTIENT, CLASS_DECIMAL, SILENT_DIGITS},
	{OP_SPLIT_PART, CLASS_TEXT, "SUBSTRING gives NULL past the end"},
	{OP_JSON_MEMBER, CLASS_JSON, "nothing can take its result"},
	{OP_JSON_TEXT, CLASS_JSON, "JSON_TYPE takes other arguments"},
	{OP_NONE},
};
