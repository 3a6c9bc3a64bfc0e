/*-------------------------------------------------------------------------
 *
 * rules.c
 *	  What Trino computes as PostgreSQL does.
 *
 * It is close to the standard, compares text by code point and reports
 * overflow.  What differs is floating point: NaN is unequal to itself, and
 * nothing there overflows or underflows with an error.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/trino/trino.h"

#define NOT_ASCII "length(to_utf8($1)) <> length($1)"
#define OWN_ORDER (CLASS_TEXT | CLASS_TIME | CLASS_UUID)

/* All NaNs have the same bits, above infinity's.  Adding 0 turns -0 into 0. */
#define BITS(sql) "from_big_endian_64(to_ieee754_64(" sql "))"

/* These would return a NULL that has a key. */
#define KEY_OF_VALUE "IF($1 IS NOT NULL, $2)"

/* The first argument of fail() is the code of NUMERIC_VALUE_OUT_OF_RANGE. */
#define CHECKED(sql, out_of_range) \
	"IF(" out_of_range ", fail(19, 'value out of range'), " sql ")"
#define OVERFLOWS(sql) \
	"is_infinite(" sql ") AND is_finite($1) AND is_finite($2)"
#define UNDERFLOWS "$1 * $2 = 0 AND $1 <> 0 AND $2 <> 0"

/* A bare NULL has no type, and Trino could not choose among its sums. */
#define TYPED(type) "COALESCE($1, CAST(NULL AS " type "))"
#define FLOAT_SUM	"sum($2" TYPED("double") ")"

#define TRUNCATED(unit) "date_trunc('" unit "', $1)"

const Rule trino_rules[] = {
	{OP_LITERAL, CLASS_BOOL, "BOOLEAN '$1'"},
	{OP_LITERAL, CLASS_DECIMAL, "DECIMAL '$1'"},
	{OP_LITERAL, CLASS_TIME, "TIME '$1'"},
	{OP_LITERAL, CLASS_TIMESTAMPTZ, "TIMESTAMP '$1 UTC'"},
	{OP_LITERAL, CLASS_UUID, "UUID '$1'"},
	{OP_READ, CLASS_TIMESTAMPTZ, IN_UTC("$1")},

	{OP_EQUALITY_KEY, OWN_ORDER, "$1"},
	{OP_SORT_KEY, OWN_ORDER, "$1"},
	{OP_EQUALITY_KEY, CLASSES_FLOAT, BITS("$1 + 0e0")},
	{OP_SORT_KEY, CLASSES_FLOAT, "(IF($1 < 0, -1, 1) * " BITS("abs($1)") ")"},
	{OP_LIKE, CLASS_TEXT, "($1 LIKE $2 ESCAPE '!')"},

	{OP_ADD, CLASS_FLOAT8, CHECKED("$1 + $2", OVERFLOWS("$1 + $2"))},
	{OP_SUBTRACT, CLASS_FLOAT8, CHECKED("$1 - $2", OVERFLOWS("$1 - $2"))},
	{OP_MULTIPLY, CLASS_FLOAT8,
	 CHECKED("$1 * $2", OVERFLOWS("$1 * $2") " OR " UNDERFLOWS)},
	{OP_DIVIDE, CLASS_INT, "(CAST($1 AS BIGINT) / " DIVISOR ")"},
	{OP_MODULO, CLASS_DECIMAL, "MOD($1, " DIVISOR ")"},
	{OP_NEGATE, CLASSES_FLOAT, "(- $1)"},
	{OP_ABS, CLASSES_FLOAT, "ABS($1)"},
	{OP_SIGN, CLASS_DECIMAL, "sign($1)"},
	{OP_ROUND, CLASS_DECIMAL, "round($1, $2)"},
	{OP_TRUNC, CLASS_DECIMAL, "truncate($1, $2)"},
	{OP_BIT_AND, CLASS_INT, "bitwise_and($1, $2)"},
	{OP_BIT_OR, CLASS_INT, "bitwise_or($1, $2)"},

	{OP_TO_FLOAT8, CLASS_INT | CLASS_FLOAT4, "CAST($1 AS double)"},
	{OP_TO_TEXT, CLASS_INT | CLASS_UUID, "CAST($1 AS varchar)"},

	/*
	 * By default trim takes all white space, and replace finds '' everywhere.
	 */
	{OP_LENGTH, CLASS_TEXT, "length($1)"},
	{OP_OCTET_LENGTH, CLASS_TEXT, "length(to_utf8($1))"},
	{OP_OCTET_LENGTH, CLASS_BYTES, "length($1)"},
	{OP_LOWER, CLASS_TEXT, "lower($1)", NOT_ASCII},
	{OP_UPPER, CLASS_TEXT, "upper($1)", NOT_ASCII},
	{OP_SUBSTRING, CLASS_TEXT, "substr($1, $2, $3)"},
	{OP_SUBSTRING_FROM, CLASS_TEXT, "substr($1, $2)"},
	{OP_RIGHT, CLASS_TEXT, "reverse(substr(reverse($1), 1, $2))"},
	{OP_TRIM, CLASS_TEXT, "trim($1, ' ')"},
	{OP_LTRIM, CLASS_TEXT, "ltrim($1, ' ')"},
	{OP_RTRIM, CLASS_TEXT, "rtrim($1, ' ')"},
	{OP_REPLACE, CLASS_TEXT,
	 "replace($1, $2, IF($2 = '', substr($3, 1, 0), $3))"},
	{OP_POSITION, CLASS_TEXT, "strpos($1, $2)"},

	/* Trino has a year 0, and PostgreSQL goes from 1 BC to 1. */
	{OP_YEAR, CLASSES_WALL_TIME, "(year($1) - IF(year($1) < 1, 1, 0))"},
	{OP_QUARTER, CLASSES_WALL_TIME, "quarter($1)"},
	{OP_DAY_OF_WEEK, CLASSES_WALL_TIME, "(day_of_week($1) % 7)"},
	{OP_ISO_DAY_OF_WEEK, CLASSES_WALL_TIME, "day_of_week($1)"},
	{OP_DAY_OF_YEAR, CLASSES_WALL_TIME, "day_of_year($1)"},
	{OP_ISO_WEEK, CLASSES_WALL_TIME, "week($1)"},
	DATE_TRUNC_RULES(TRUNCATED),
	{OP_ADD_DAYS, CLASSES_WALL_TIME, "date_add('day', $2, $1)"},
	{OP_ADD_MONTHS, CLASS_TIMESTAMP, "date_add('month', $2, $1)"},
	{OP_ADD_MICROSECONDS, CLASS_TIMESTAMP,
	 "date_add('millisecond', $2 / 1000, CAST($1 AS timestamp(6)))",
	 "$2 % 1000 <> 0"},
	{OP_DAYS_BETWEEN, CLASS_DATE, "date_diff('day', $2, $1)"},

	/* It takes the count of a constant, even a view's, for that of all rows. */
	{OP_COUNT_DISTINCT, CLASSES_ALL, "COUNT($2IF(random() < 2, $1))"},
	{OP_SUM, CLASS_DECIMAL, "SUM($2" TYPED("decimal(1, 0)") ")"},
	{OP_SUM, CLASS_FLOAT8,
	 CHECKED(FLOAT_SUM,
			 "NOT is_finite(" FLOAT_SUM ") AND bool_and(is_finite($1))")},
	{OP_MIN, CLASS_TIME, "MIN($1)"},
	{OP_MAX, CLASS_TIME, "MAX($1)"},
	{OP_MIN_BY, CLASSES_FLOAT, "min_by($1, " KEY_OF_VALUE ")"},
	{OP_MAX_BY, CLASSES_FLOAT, "max_by($1, " KEY_OF_VALUE ")"},
	{OP_NONE},
};
