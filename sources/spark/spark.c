/*-------------------------------------------------------------------------
 *
 * spark.c
 *	  Spark SQL 3 behind its Thrift server, which speaks HiveServer2's protocol.
 *
 * It is reached with Hive's URLs and drivers, and has much of Hive's SQL. But
 * its TIMESTAMP is an instant, and it has subqueries and windows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/hive/hive.h"

static const Syntax spark_syntax = {
	.features = FEATURES_WAREHOUSE | FEATURE_SUBQUERY | FEATURE_WINDOW,
	.quirks = QUIRK_SEMI_JOINS_ONLY | QUIRK_NO_VALUE_WINDOWS,
	.lexical = LEX_NESTED_COMMENTS,
	.quote_open = '`',
	.quote_close = '`',
	.strings = STRING_BACKSLASH,
	.null_order = NULLS_SORT_LOW,
	.limit = "LIMIT $1",
	.random = "RAND()",
};

/* It loses sight of an aggregate's columns in an ORDER BY that follows HAVING. */
static const FlawRule spark_flaws[] = {
	{FLAW_ORDER_BY_WINDOW, NEVER_FIXED},
	{FLAW_ORDER_BY_AGGREGATE, NEVER_FIXED},
	{FLAW_NONE},
};

static const Limits spark_limits = {
	.list_items = 1000,
	.statement_bytes = 1024 * 1024,
	.terms = 300, /* each is a level of recursion in its parser */
	.decimal_digits = 38,
	.decimal_scale = 38,
	.rounds_comparisons = true,
	.summed_digits = SUMMED_DIGITS,
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
};

/*
 * By default it replaces ${name} inside a string, gives NULL for a value that
 * does not fit, and prints an early date in the Julian calendar.
 */
static const char *const spark_setup[] = {
	"SET spark.sql.variable.substitute=false",
	"SET spark.sql.parser.escapedStringLiterals=false",
	"SET spark.sql.ansi.enabled=true",
	"SET spark.sql.datetime.java8API.enabled=true",
	"SET spark.sql.legacy.timeParserPolicy=CORRECTED",
	NULL,
};

static const SessionRules spark_session = {
	.setup = spark_setup,
	.transactions = TRANSACTIONS_NONE,
	.remembers_files = true,
};

/* The driver would print an instant as a wall time, without its offset. */
#define WITH_OFFSET "DATE_FORMAT($1, 'yyyy-MM-dd HH:mm:ss.SSSSSSxxxxx')"
#define AS_STRING	"CAST($1 AS STRING)"

static const TypeRule spark_types[] = {
	{"timestamp", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ,
	 .flags = TYPE_NAMES_WALL_TIME, .read = WITH_OFFSET},
	{"timestamp_ntz", TIMESTAMPOID, CLASS_TIMESTAMP, .read = AS_STRING},
	{"date", DATEOID, CLASS_DATE, .read = AS_STRING},
	{"binary", BYTEAOID, CLASS_BYTES},
	{NULL},
};

#define TRUNCATED(length, rest) \
	"CAST(CONCAT(SUBSTR(" AS_STRING ", 1, " length "), '" rest \
	"') AS TIMESTAMP_NTZ)"

static const Rule spark_rules[] = {
	{OP_LITERAL, CLASS_BYTES, "X'$1'"},
	{OP_LITERAL, CLASS_TIMESTAMP, "TIMESTAMP_NTZ '$1'"},
	{OP_LITERAL, CLASS_TIMESTAMPTZ, "TIMESTAMP '$1Z'"},
	{OP_READ, CLASSES_WALL_TIME, AS_STRING},
	{OP_READ, CLASS_TIMESTAMPTZ, WITH_OFFSET},

	/* Its strings are UTF-8, and its positions count characters. */
	{OP_SORT_KEY, CLASS_TEXT, "$1"},
	{OP_LENGTH, CLASS_TEXT, "LENGTH($1)"},
	{OP_SUBSTRING, CLASS_TEXT, "SUBSTR($1, $2, $3)"},
	{OP_SUBSTRING_FROM, CLASS_TEXT, "SUBSTR($1, $2)"},

	{OP_TO_TIMESTAMP, CLASS_DATE, "CAST($1 AS TIMESTAMP_NTZ)"},
	{OP_YEAR, CLASSES_WALL_TIME, "YEAR($1)"},
	{OP_MONTH, CLASSES_WALL_TIME, "MONTH($1)"},
	{OP_DAY, CLASSES_WALL_TIME, "DAY($1)"},
	{OP_TRUNC_YEAR, CLASS_TIMESTAMP, TRUNCATED("4", "-01-01 00:00:00")},
	{OP_TRUNC_MONTH, CLASS_TIMESTAMP, TRUNCATED("7", "-01 00:00:00")},
	{OP_TRUNC_DAY, CLASS_TIMESTAMP, TRUNCATED("10", " 00:00:00")},
	{OP_TRUNC_HOUR, CLASS_TIMESTAMP, TRUNCATED("13", ":00:00")},
	{OP_TRUNC_MINUTE, CLASS_TIMESTAMP, TRUNCATED("16", ":00")},
	{OP_NONE},
};

static const ColumnType spark_column_types[] = {
	WAREHOUSE_COLUMN_TYPES,			 {BYTEAOID, "BINARY"},
	{TIMESTAMPOID, "TIMESTAMP_NTZ"}, {TIMESTAMPTZOID, "TIMESTAMP"},
	{InvalidOid, "STRING"},
};

static const WriteRules spark_writes = {
	WAREHOUSE_WRITES,
	STORAGE_CHECKS,
	.features = WRITE_MANY_ROWS | WRITE_STRINGS_CONVERT | WRITE_LENIENT |
				WRITE_NO_LOADS,
	.create_table = "CREATE TABLE $1 ($2) USING parquet",
	.column_types = spark_column_types,
};

const Dialect spark_dialect = {
	.name = "spark",
	.parent = &hive_dialect,
	.driver = "odbc",
	.default_port = 10000,
	.startup_cost = CLUSTER_STARTUP_COST,
	.product_word = "spark",
	.url = &(const UrlForm){.rules = hive_url_rules},
	.syntax = &spark_syntax,
	.flaws = spark_flaws,
	.limits = &spark_limits,
	.session = &spark_session,
	.zones = &(const ZoneRules){"SET TIME ZONE '$1'"},
	.catalog = &hive_catalog,
	.writes = &spark_writes,
	.types = spark_types,
	.rules = spark_rules,
};
