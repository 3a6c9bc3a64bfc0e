/*-------------------------------------------------------------------------
 *
 * trino.c
 *	  Trino, and through it the lakes and other systems that it reads.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/trino/trino.h"

/* NULLs come last in both directions. */
static const Syntax trino_syntax = {
	.features = FEATURES_STANDARD | FEATURE_BOOLEAN_VALUES |
				FEATURE_NULLS_CLAUSE | FEATURE_OVERFLOW_ERRORS |
				FEATURE_STRICT_TYPES | FEATURE_NONFINITE_FLOATS,
	.quirks = QUIRK_SUBQUERIES_AS_JOINS,
	.quote_open = '"',
	.quote_close = '"',
	.null_order = NULLS_SORT_UNKNOWN,
	.limit = "LIMIT $1",
	.offset = "OFFSET $2",
	.limit_offset = "OFFSET $2 LIMIT $1",
	.random = "random()",
};

static const Limits trino_limits = {
	.statement_bytes = 1000 * 1000,
	.decimal_digits = 38,
	.decimal_scale = 38,
	.product_scale = 6,
	.fraction_digits = 6,
	.any_year = true,
};

/* Most catalogs refuse to write inside a transaction. */
static const SessionRules trino_session = {
	.set = "SET SESSION $1 = $2",
	.transactions = TRANSACTIONS_NONE,
};

#define OF_TABLES "WHERE table_schema = $1{ AND table_name = $2}"

static const CatalogQueries trino_catalog = {
	.schemas =
		"SELECT schema_name, IF(schema_name = 'information_schema', 1, 0), "
		"IF(schema_name = COALESCE(current_schema, 'default'), 1, 0) "
		"FROM information_schema.schemata",
	.tables = "SELECT table_schema, table_name, IF(table_type = 'VIEW', 1, 0), "
			  "NULL, comment, 0 FROM information_schema.tables "
			  "LEFT JOIN (SELECT table_name, comment "
			  "FROM system.metadata.table_comments "
			  "WHERE catalog_name = current_catalog AND schema_name = $1"
			  "{ AND table_name = $2}) USING (table_name) " OF_TABLES,
	.columns =
		"SELECT table_schema, table_name, column_name, ordinal_position, "
		"data_type, IF(is_nullable = 'YES', 1, 0), NULL, comment, NULL, "
		"NULL FROM information_schema.columns " OF_TABLES,
	.statistics = "SHOW STATS FOR (SELECT 1 FROM $1)",
	.has_no_indexes = true,
	.ignores_column_case = true,
};

#define HAS_NUL "strpos($1, chr(0)) > 0"

#define ROUNDED_INSTANT IN_UTC("CAST($1 AS timestamp(6) with time zone)")

static const TypeRule trino_types[] = {
	{"boolean", BOOLOID, CLASS_BOOL},
	{"varchar", VARCHAROID, CLASS_TEXT, MODIFIER_LENGTH, .invalid = HAS_NUL},
	{"char", BPCHAROID, CLASS_TEXT, MODIFIER_LENGTH,
	 TYPE_TRIMMED | TYPE_UNINDEXED, .value = "rtrim(CAST($1 AS varchar), ' ')",
	 .invalid = HAS_NUL},
	{"uuid", UUIDOID, CLASS_UUID},
	{"ipaddress", INETOID, CLASS_OPAQUE, .write = "CAST($1 AS ipaddress)"},

	{"time", TIMEOID, CLASS_TIME, MODIFIER_FRACTION,
	 .guard = has_whole_microseconds},
	{"time with time zone", TIMETZOID, CLASS_OPAQUE},
	{"timestamp with time zone", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ,
	 MODIFIER_FRACTION, .guard = has_whole_microseconds, .read = IN_UTC("$1")},
	{"timestamp with time zone", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ,
	 READ_ROUNDED(ROUNDED_INSTANT)},

	{"json", JSONBOID, CLASS_OPAQUE},
	{NULL},
};

/* Iceberg has no smallint. */
static const ColumnType column_types[] = {
	{BOOLOID, "boolean"},
	{INT2OID, "integer"},
	{INT4OID, "integer"},
	{INT8OID, "bigint"},
	{NUMERICOID, "decimal($1,$2)", 38},
	{NUMERICOID, "decimal(38,18)"},
	{FLOAT4OID, "real"},
	{FLOAT8OID, "double"},
	{BYTEAOID, "varbinary"},
	{DATEOID, "date"},
	{TIMEOID, "time(6)"},
	{TIMESTAMPOID, "timestamp(6)"},
	{TIMESTAMPTZOID, "timestamp(6) with time zone"},
	{UUIDOID, "uuid"},
	{InvalidOid, "varchar"},
};

/* No row can be locked, so rows are only added.  Few catalogs have TRUNCATE. */
static const WriteRules trino_writes = {
	.features = WRITE_MANY_ROWS,
	.truncate = "DELETE FROM $1",
	.column_types = column_types,
};

static const UrlRule trino_url_rules[] = {
	{"SSL", "false", "sslmode", "disable"},
	{"SSLVerification", "none", "sslmode", "require"},
	{"SSLVerification", "ca", "sslmode", "verify-ca"},
	{"SSLVerification", "full", "sslmode", "verify-full"},
	{"SSL", "true", "sslmode", "verify-full"},
	{NULL},
};

static const UrlForm trino_url = {
	.rules = trino_url_rules,
	.schema_parameters = {"schema"},
};

const Dialect trino_dialect = {
	.name = "trino",
	.parent = &standard_dialect,
	.driver = "trino",
	.default_port = 8080,
	.startup_cost = CLUSTER_STARTUP_COST,
	.prefers_in = true,
	.url = &trino_url,
	.united_queries = 20, /* each takes a few of a query's 150 stages */
	.syntax = &trino_syntax,
	.limits = &trino_limits,
	.session = &trino_session,
	.zones = &(const ZoneRules){"SET TIME ZONE '$1'"},
	.catalog = &trino_catalog,
	.writes = &trino_writes,
	.types = trino_types,
	.rules = trino_rules,
	.map_type = trino_map_nested,
};
