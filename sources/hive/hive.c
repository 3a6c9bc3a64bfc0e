/*-------------------------------------------------------------------------
 *
 * hive.c
 *	  The dialect of Apache Hive 3 and later.
 *
 * Hive seldom fails where it can answer: an integer that overflows wraps
 * around, and most other errors give NULL. So we send only what cannot go
 * wrong.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/hive/hive.h"

/*
 * We do not know where NULLs sort, because a setting decides that. OFFSET is
 * not sent, because it needs a count, which has only 32 bits. Its
 * folding of constants can turn FALSE AND NULL into NULL.
 */
static const Syntax hive_syntax = {
	.features = FEATURES_WAREHOUSE,
	.quirks = QUIRK_TWO_VALUED,
	.quote_open = '`',
	.quote_close = '`',
	.strings = STRING_BACKSLASH,
	.null_order = NULLS_SORT_UNKNOWN,
	.limit = "LIMIT $1",
	.random = "RAND()",
};

static const FlawRule hive_flaws[] = {
	{FLAW_ORDER_BY_INPUTS, PRODUCT_VERSION(3, 0, 0)},
	{FLAW_HAVING_NEEDS_GROUP_BY, NEVER_FIXED},
	{FLAW_NONE},
};

/*
 * A search can miss high characters because ORC records the minimum and
 * maximum of text in UTF-8 order, but compares them in UTF-16 order.
 */
static const Limits hive_limits = {
	.list_items = 1000,
	.statement_bytes = 1024 * 1024,
	.decimal_digits = 38,
	.decimal_scale = 38,
	.rounds_comparisons = true,
	.summed_digits = SUMMED_DIGITS,
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
	.misses_high_characters = true,
};

/*
 * Without these settings, stale statistics may answer COUNT, MIN and MAX, an
 * empty partition's key may be counted, and ${name} is replaced even inside a
 * string.
 */
static const char *const hive_setup[] = {
	"SET hive.compute.query.using.stats=false",
	"SET hive.optimize.metadataonly=false",
	"SET hive.variable.substitute=false",
	NULL,
};

/*
 * There is no "set" template, since Hive would keep the quotes around a value.
 */
static const SessionRules hive_session = {
	.setup = hive_setup,
	.transactions = TRANSACTIONS_NONE,
};

/* There are no catalog queries, so the driver's own catalog calls are used. */
const CatalogQueries hive_catalog = {
	.has_no_indexes = true,
	.schema_is_database = true,
	.ignores_column_case = true,
};

static const TypeRule hive_types[] = {
	{"boolean", BOOLOID, CLASS_BOOL},
	{"float", FLOAT4OID, CLASS_FLOAT4},
	{"string", TEXTOID, CLASS_TEXT, .invalid = HAS_NUL},
	{"varchar", VARCHAROID, CLASS_TEXT, MODIFIER_LENGTH, .invalid = HAS_NUL},
	{"binary", BYTEAOID, CLASS_OPAQUE},

	/* A TIMESTAMP has nine digits, and no type has six. */
	{"timestamp", TIMESTAMPOID, CLASS_TIMESTAMP,
	 READ_ROUNDED("CAST(SUBSTR(CAST($1 AS STRING), 1, 26) AS TIMESTAMP)")},
	{NULL},
};

#define HIVE_4 PRODUCT_VERSION(4, 0, 0)

/* This recheck is true of a string with anything but printable ASCII. */
#define NOT_ASCII "$1 RLIKE '[^ -~]'"

/*
 * This recheck is true of a string that LIKE may get wrong. Hive turns some
 * patterns into regular expressions, which stop at whatever Java takes for a
 * line break, or split a character beyond U+FFFF in two.
 */
#define MISLEADS_LIKE \
	"$1 RLIKE '[^ -~\\\\x{a0}-\\\\x{2027}\\\\x{202a}-\\\\x{ffff}]'"

/*
 * We truncate a timestamp as text, which works in every version and in Impala.
 */
#define TRUNCATED(length, rest) \
	"CAST(CONCAT(SUBSTR(CAST($1 AS STRING), 1, " length "), '" rest \
	"') AS TIMESTAMP)"

/* Hive 3 takes the fields of an early date from the Julian calendar. */
/* clang-format off */
#define DATE_FIELD(operation, field) \
	{operation, CLASSES_WALL_TIME, "EXTRACT(" field " FROM $1)", \
	 .since = HIVE_4}, \
	{operation, CLASSES_WALL_TIME, "EXTRACT(" field " FROM $1)", \
	 "CAST($1 AS DATE) < DATE '1582-10-15'"}
/* clang-format on */

static const Rule hive_rules[] = {
	{OP_LITERAL, CLASS_BOOL, "($1 = 1)"},
	{OP_LITERAL, CLASS_DECIMAL, "$1BD"},
	{OP_LITERAL, CLASS_TIMESTAMP, "CAST('$1' AS TIMESTAMP)"},

	/*
	 * Some file formats yield Java's strings, which sort by UTF-16 units.  What
	 * a function returns is UTF-8, and sorts by its bytes.
	 */
	{OP_EQUALITY_KEY, CLASS_TEXT, "$1"},
	{OP_SORT_KEY, CLASS_TEXT, "CONCAT($1, '')"},
	{OP_FROM_KEY, CLASS_TEXT, "$1"},
	{OP_LITERAL_KEY, CLASS_TEXT, "$1"},
	{OP_PLAIN_LIKE, CLASS_TEXT, "($1 LIKE $2)", MISLEADS_LIKE},

	{OP_DIVIDE, CLASS_INT, "(CAST($1 AS BIGINT) DIV " DIVISOR ")"},
	{OP_MODULO, CLASS_INT, "($1 % " DIVISOR ")"},
	{OP_TO_TEXT, CLASS_INT, "CAST($1 AS STRING)"},

	/* Positions count bytes, UTF-16 units or characters, by version. */
	{OP_LENGTH, CLASS_TEXT, "LENGTH($1)", NOT_ASCII},
	{OP_SUBSTRING, CLASS_TEXT, "SUBSTR($1, $2, $3)", NOT_ASCII},
	{OP_SUBSTRING_FROM, CLASS_TEXT, "SUBSTR($1, $2)", NOT_ASCII},
	{OP_LOWER, CLASS_TEXT, "LOWER($1)", NOT_ASCII},
	{OP_UPPER, CLASS_TEXT, "UPPER($1)", NOT_ASCII},
	{OP_CONCAT, CLASS_TEXT, "CONCAT(CAST($1 AS STRING), CAST($2 AS STRING))"},

	DATE_FIELD(OP_YEAR, "YEAR"),
	DATE_FIELD(OP_MONTH, "MONTH"),
	DATE_FIELD(OP_DAY, "DAY"),
	{OP_TRUNC_YEAR, CLASS_TIMESTAMP, TRUNCATED("4", "-01-01 00:00:00")},
	{OP_TRUNC_MONTH, CLASS_TIMESTAMP, TRUNCATED("7", "-01 00:00:00")},
	{OP_TRUNC_DAY, CLASS_TIMESTAMP, TRUNCATED("10", " 00:00:00")},
	{OP_TRUNC_HOUR, CLASS_TIMESTAMP, TRUNCATED("13", ":00:00")},
	{OP_TRUNC_MINUTE, CLASS_TIMESTAMP, TRUNCATED("16", ":00")},
	{OP_NONE},
};

#define NAN_DIFFERS "NaN is not equal to itself, and has no place in the order"

static const Ban hive_blacklist[] = {
	{OP_LITERAL, CLASS_BYTES, "there are no binary literals"},
	{OP_EQUALITY_KEY, CLASSES_FLOAT, NAN_DIFFERS},
	{OP_SORT_KEY, CLASSES_FLOAT, NAN_DIFFERS},
	{OP_SUM, CLASS_FLOAT8, "a sum that overflows is infinite, not an error"},
	{OP_NONE},
};

const ColumnType hive_column_types[] = {
	WAREHOUSE_COLUMN_TYPES,		 {BYTEAOID, "BINARY"},
	{TIMESTAMPOID, "TIMESTAMP"}, {TIMESTAMPTZOID, "TIMESTAMP"},
	{InvalidOid, "STRING"},
};

static const WriteRules hive_writes = {
	WAREHOUSE_WRITES,
	STORAGE_CHECKS,
	.features = WRITE_MANY_ROWS | WRITE_STRINGS_CONVERT | WRITE_LENIENT,
	.create_table = CREATE_STORED_AS("ORC"),
	.column_types = hive_column_types,
};

const UrlRule hive_url_rules[] = {
	{"ssl", "false", "sslmode", "disable"},
	{"AllowSelfSignedCerts", "true", "sslmode", "require"},
	{"CAIssuedCertsMismatch", "true", "sslmode", "verify-ca"},
	{"CAIssuedCertNamesMismatch", "true", "sslmode", "verify-ca"},
	{"ssl", "true", "sslmode", "verify-full"},
	{"serviceDiscoveryMode", NULL, NULL,
	 "Give the servers' own hosts and ports."},
	{NULL},
};

static const UrlForm hive_url = {
	.rules = hive_url_rules,
	.aliases = {"hive2"},
};

const Dialect hive_dialect = {
	.name = "hive",
	.parent = &standard_dialect,
	.driver = "odbc",
	.default_port = 10000,
	.startup_cost = CLUSTER_STARTUP_COST,
	.url = &hive_url,
	.syntax = &hive_syntax,
	.flaws = hive_flaws,
	.limits = &hive_limits,
	.session = &hive_session,
	.catalog = &hive_catalog,
	.writes = &hive_writes,
	.types = hive_types,
	.rules = hive_rules,
	.blacklist = hive_blacklist,
};
