/*-------------------------------------------------------------------------
 *
 * clickhouse.c
 *	  ClickHouse, and its releases before 24.8.
 *
 * The query analyzer of 24.8 made ClickHouse's SQL close to the standard's.
 * Older servers, which the driver calls "legacy", differ too much from one
 * another to be sent more than filters, sorts and aggregates on one table.
 *
 * HTTP has no session to set up: the driver sends the pinned settings with
 * each request.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "dialect/writes.h"
#include "sources/clickhouse/clickhouse.h"
#include "sources/registry.h"

/* clang-format off */
#define SYNTAX(its_features, its_quirks, literal, with_offset) \
{ \
	.features = FEATURE_BOOLEAN_VALUES | FEATURE_NULLS_CLAUSE | \
				FEATURE_GROUP_BY | (its_features), \
	.quirks = (its_quirks), \
	.lexical = LEX_HASH_COMMENTS, \
	.quote_open = '`', \
	.quote_close = '`', \
	.escapes_in_names = true, \
	.strings = STRING_BACKSLASH, \
	.special_literal = (literal), \
	.like_escape = '\\', \
	.null_order = NULLS_SORT_UNKNOWN, \
	.limit = "LIMIT $1", \
	.limit_offset = (with_offset), \
	.random = "(rand() / 4294967296)", \
	.final = "FINAL", \
}

#define LIMITS(longest, summed, fraction, first, last) \
{ \
	.list_items = 10000, \
	.statement_bytes = 250 * 1024, \
	.decimal_digits = (longest), \
	.decimal_scale = (longest), \
	.short_digits = DECIMAL128_DIGITS, \
	.summed_digits = (summed), \
	.fraction_digits = (fraction), \
	.first_year = (first), \
	.last_year = (last), \
}
/* clang-format on */

static const Syntax current_syntax =
	SYNTAX(FEATURE_JOIN | FEATURE_FULL_JOIN | FEATURE_SUBQUERY |
			   FEATURE_ROW_IN | FEATURE_NONFINITE_FLOATS | FEATURE_WINDOW,
		   QUIRK_TWO_SIDED_ON | QUIRK_NO_VALUE_WINDOWS, clickhouse_literal,
		   "LIMIT $1 OFFSET $2");

/* An offset with the largest limit crashes 18.16. */
static const Syntax legacy_syntax =
	SYNTAX(0, QUIRK_TWO_VALUED, clickhouse_legacy_literal, NULL);

/* No sum of decimals is checked, so that of any table must fit. */
static const Limits current_limits = LIMITS(76, 61, 6, 1, 9999);
static const Limits legacy_limits = LIMITS(38, 23, 0, 1970, 2149);

/* Those of the driver's, and its own parameters of the URL */
static const char *const pinned_settings[] = {
	"aggregate_functions_null_for_empty",
	"allow_experimental_analyzer",
	"count_distinct_implementation",
	"database",
	"decimal_check_overflow",
	"default_format",
	"distinct_overflow_mode",
	"empty_result_for_aggregation_by_empty_set",
	"enable_analyzer",
	"group_by_overflow_mode",
	"join_default_strictness",
	"join_overflow_mode",
	"join_use_nulls",
	"limit",
	"offset",
	"prefer_global_in_and_join",
	"query",
	"query_id",
	"read_overflow_mode",
	"read_overflow_mode_leaf",
	"result_overflow_mode",
	"set_overflow_mode",
	"skip_unavailable_shards",
	"sort_overflow_mode",
	"timeout_overflow_mode",
	"timeout_overflow_mode_leaf",
	"transfer_overflow_mode",
	"transform_null_in",
	"use_query_cache",
	NULL,
};

static const SessionRules clickhouse_session = {
	.pinned_settings = pinned_settings,
	.set = "SET $1 = $2",
	.transactions = TRANSACTIONS_NONE,
};

#define SCHEMAS \
	"SELECT name, lower(name) IN ('system', 'information_schema'), " \
	"name = currentDatabase() FROM system.databases"

#define MERGES_AWAY "match(engine, '(Replacing|Collapsing)MergeTree')"

#define ENGINE_ARGUMENT(n) \
	"replaceRegexpAll(splitByString(', ', engine_full)[" n \
	"], '^\\'|\\'.*', '')"
#define SPREAD_TABLE "(" ENGINE_ARGUMENT("2") ", " ENGINE_ARGUMENT("3") ")"

/* A Distributed table is as the table that it spreads, if this server has it. */
#define IS_UNMERGED \
	MERGES_AWAY \
	" OR (engine = 'Distributed' AND " SPREAD_TABLE \
	" IN (SELECT database, name FROM system.tables WHERE " MERGES_AWAY "))"

#define TABLES(rows, comment, from) \
	"SELECT database, name, engine = 'View', " rows ", " comment \
	", 0, " IS_UNMERGED " FROM " from
#define OF_TABLES \
	"system.tables WHERE database = $1{ AND name = $2} AND name NOT LIKE '.inner%'"

#define COLUMNS(position) \
	"SELECT database, table, name, " position ", type, " \
	"match(type, '^(LowCardinality\\\\(|SimpleAggregateFunction\\\\([^,]*, )?" \
	"(Nullable|Variant|Dynamic)'), NULL, nullIf(comment, ''), " \
	"multiIf(default_kind = '', NULL, default_kind = 'DEFAULT', 'default', 'generated'), NULL " \
	"FROM system.columns WHERE database = $1{ AND table = $2} AND default_kind != 'EPHEMERAL'"

/* A sorting key is not unique, and a look-up by it is not cheap. */
static const CatalogQueries current_catalog = {
	.schemas = SCHEMAS,
	.tables = TABLES("total_rows", "nullIf(comment, '')", OF_TABLES),
	.columns = COLUMNS("position"),
	.has_no_indexes = true,
	.schema_is_database = true,
};

/* At "LEFT JOIN" the driver would send a setting, which a reader may not. */
static const CatalogQueries legacy_catalog = {
	.schemas = SCHEMAS,
	.tables = TABLES(
		"nullIf(counted, 0)", "NULL",
		"(SELECT database, name, engine, engine_full FROM " OF_TABLES ") AS t "
		"ANY LEFT OUTER JOIN (SELECT table AS name, sum(rows) AS counted FROM system.parts "
		"WHERE active AND database = $1 GROUP BY table) AS p USING name"),
	.columns = COLUMNS("rowNumberInAllBlocks() + 1"),
	.has_no_indexes = true,
	.schema_is_database = true,
};

/* clang-format off */
#define COMMON_TYPES \
	{INT2OID, "Nullable(Int16)"}, \
	{INT4OID, "Nullable(Int32)"}, \
	{INT8OID, "Nullable(Int64)"}, \
	{NUMERICOID, "Nullable(Decimal($1, $2))", 38}, \
	{NUMERICOID, "Nullable(Decimal(38, 18))"}, \
	{FLOAT4OID, "Nullable(Float32)"}, \
	{FLOAT8OID, "Nullable(Float64)"}, \
	{UUIDOID, "Nullable(UUID)"}

/* Each batch becomes a part, which the server has to merge with the others. */
#define LOAD_BYTES ((size_t) 8 * 1024 * 1024)

#define WRITES(types) \
{ \
	.features = WRITE_MANY_ROWS, \
	.load_bytes = LOAD_BYTES, \
	.truncate = "TRUNCATE TABLE $1", \
	.create_table = "CREATE TABLE $1 ($2) ENGINE = MergeTree ORDER BY tuple()", \
	.column_types = (types), \
}
/* clang-format on */

static const ColumnType current_column_types[] = {
	COMMON_TYPES,
	{BOOLOID, "Nullable(Bool)"},
	{DATEOID, "Nullable(Date32)"},
	{TIMESTAMPOID, "Nullable(DateTime64(6, 'UTC'))"},
	{TIMESTAMPTZOID, "Nullable(DateTime64(6, 'UTC'))"},
	{InvalidOid, "Nullable(String)"},
};

/* Its DateTime would lose the fraction of a second, so a timestamp is text. */
static const ColumnType legacy_column_types[] = {
	COMMON_TYPES,
	{BOOLOID, "Nullable(UInt8)"},
	{DATEOID, "Nullable(Date)"},
	{InvalidOid, "Nullable(String)"},
};

static const WriteRules current_writes = WRITES(current_column_types);
static const WriteRules legacy_writes = WRITES(legacy_column_types);

/* A statement takes milliseconds, however little it reads. */
#define STARTUP_COST 500

static const UrlRule clickhouse_url_rules[] = {
	{"ssl", "false", "sslmode", "disable"},
	{"sslmode", "none", "sslmode", "require"},
	{"sslmode", "strict", "sslmode", "verify-full"},
	{"sslmode", NULL, "sslmode", "$1"},
	{"ssl", "true", "sslmode", "verify-full"},
	{"protocol", "https", "sslmode", "verify-full"},
	{"protocol", "http", "sslmode", "disable"},
	{"database", NULL, "dbname", "$1"},
	{NULL},
};

static const UrlForm clickhouse_url = {
	.rules = clickhouse_url_rules,
	.aliases = {"ch"},
};

const Dialect clickhouse_dialect = {
	.name = "clickhouse",
	.driver = "clickhouse",
	.default_port = 8123,
	.default_tls_port = 8443,
	.startup_cost = STARTUP_COST,
	.url = &clickhouse_url,
	.united_queries = 100,
	.syntax = &current_syntax,
	.limits = &current_limits,
	.session = &clickhouse_session,
	.zones = &(const ZoneRules){"SET session_timezone = '$1'"},
	.catalog = &current_catalog,
	.writes = &current_writes,
	.types = clickhouse_types,
	.rules = clickhouse_rules,
	.map_type = clickhouse_map_type,
};

const Dialect clickhouse_legacy_dialect = {
	.name = "clickhouse_legacy",
	.parent = &clickhouse_dialect,
	.driver = "clickhouse",
	.default_port = 8123,
	.default_tls_port = 8443,
	.startup_cost = STARTUP_COST,
	.product_word = "legacy",
	.syntax = &legacy_syntax,
	.limits = &legacy_limits,
	.session = &clickhouse_session,
	.catalog = &legacy_catalog,
	.writes = &legacy_writes,
	.types = clickhouse_legacy_types,
	.blacklist = clickhouse_legacy_bans,
	.map_type = clickhouse_legacy_map_type,
};
