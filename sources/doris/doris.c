/*-------------------------------------------------------------------------
 *
 * doris.c
 *	  Apache Doris 2.1 and later, where it differs from MySQL.
 *
 * Doris has MySQL's protocol and much of its grammar over an engine of its
 * own. A transaction takes nothing but INSERTs into one table.
 *
 * Scans over Flight SQL leave enable_parallel_result_sink alone: some versions
 * lack it, and others then return the rows of only one backend.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/doris/doris.h"

/* Some versions read "" as one quote, even between single quotes. */
static void
append_literal(StringInfo sql, const char *text)
{
	appendStringInfoChar(sql, '\'');
	for (const char *c = text; *c != '\0'; c++)
	{
		if (strchr("'\"\\", *c) != NULL)
			appendStringInfoChar(sql, '\\');
		appendStringInfoChar(sql, *c);
	}
	appendStringInfoChar(sql, '\'');
}

/* In some versions lag and lead must be told what stands for a missing row. */
static const Syntax doris_syntax = {
	.features = FEATURES_WAREHOUSE | FEATURE_SUBQUERY | FEATURE_WINDOW,
	.quirks = QUIRK_NO_VALUE_WINDOWS | QUIRK_ORDERED_OFFSET |
			  QUIRK_SEMI_JOINS_ONLY | QUIRK_ROW_FRAMES_ONLY |
			  QUIRK_NO_PARAMETERS,
	.lexical = LEX_HASH_COMMENTS,
	.quote_open = '`',
	.quote_close = '`',
	.strings = STRING_BACKSLASH,
	.append_string = append_literal,
	.special_literal = whole_decimal_literal,
	.null_order = NULLS_SORT_LOW,
	.limit = "LIMIT $1",
	.limit_offset = "LIMIT $1 OFFSET $2",
	.random = "RAND()",
};

static const Limits doris_limits = {
	.list_items = 9000,
	.statement_bytes = 1024 * 1024,
	.terms = 1500, /* each is a level of an expression, of which it has 3000 */
	.decimal_digits = 38,
	.decimal_scale = 38,
	.rounds_comparisons = true,
	.summed_digits = SUMMED_DIGITS,
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
};

/*
 * An unknown variable is an error, so MySQL's statement will not do.  The
 * timeouts are raised because they count the time for which a cursor is paused.
 */
static const char *const doris_setup[] = {
	"SET sql_mode = 'STRICT_TRANS_TABLES', "
	"sql_select_limit = 9223372036854775807, default_order_by_limit = -1, "
	"check_overflow_for_decimal = true, enable_insert_strict = true, "
	"query_timeout = 259200, net_write_timeout = 259200, wait_timeout = 259200",
	NULL,
};

static const char *const doris_pinned[] = {
	"check_overflow_for_decimal",
	"default_order_by_limit",
	"enable_insert_strict",
	"sql_dialect",
	"sql_mode",
	"sql_select_limit",
	"time_zone",
	NULL,
};

static const SessionRules doris_session = {
	.setup = doris_setup,
	.pinned_settings = doris_pinned,
	.set = "SET SESSION $1 = $2",
	.flight_use = "USE $1",
	.transactions = TRANSACTIONS_WRITES_ONLY,
	.begin = {"BEGIN", "BEGIN", "BEGIN"},
	.ddl_commits = true,
};

#define OF_TABLES "WHERE table_schema = $1{ AND table_name = $2}"

/*
 * The key of a table of the Unique model is all that is like an index.  Not all
 * versions show defaults here, so any column may have one.
 */
const CatalogQueries doris_catalog = {
	.schemas = "SELECT schema_name, schema_name IN ('information_schema', "
			   "'mysql', '__internal_schema'), schema_name = DATABASE() "
			   "FROM information_schema.schemata",
	.tables = "SELECT table_schema, table_name, table_type LIKE '%VIEW', "
			  "table_rows, NULLIF(table_comment, ''), 1 "
			  "FROM information_schema.tables " OF_TABLES,
	.columns = "SELECT table_schema, table_name, column_name, "
			   "ordinal_position, column_type, is_nullable = 'YES', NULL, "
			   "NULLIF(column_comment, ''), 'default', NULL "
			   "FROM information_schema.columns " OF_TABLES,
	.indexes =
		"SELECT table_schema, table_name, 'PRIMARY', 1, 1, "
		"ordinal_position, column_name, NULL "
		"FROM information_schema.columns " OF_TABLES " AND column_key = 'UNI'",
	.describe_query = "SELECT * FROM ($1\n) described LIMIT 0",
	.schema_is_database = true,
	.ignores_column_case = true,
};

static const ColumnType doris_column_types[] = {
	WAREHOUSE_COLUMN_TYPES,
	{TIMESTAMPOID, "DATETIME(6)"},
	{TIMESTAMPTZOID, "DATETIME(6)"},
	{InvalidOid, "STRING"},
};

/* clang-format off */
#define CREATE_TABLE(properties) \
	"CREATE TABLE $1 ($2) DISTRIBUTED BY RANDOM BUCKETS AUTO PROPERTIES " \
	"('enable_duplicate_without_keys_by_default' = 'true'" properties ")"
/* clang-format on */

/* A table has three replicas by default, and each needs a backend of its own. */
static const char *const fewer_replicas[] = {
	CREATE_TABLE(", 'replication_num' = '2'"),
	CREATE_TABLE(", 'replication_num' = '1'"),
	NULL,
};

/*
 * A load would have to ask for the size of a packet, which a transaction does
 * not allow.  And within one, all INSERTs already feed a single stream.
 */
static const WriteRules doris_writes = {
	WAREHOUSE_WRITES,
	.features = WRITE_MANY_ROWS | WRITE_STRINGS_CONVERT | WRITE_LENIENT |
				WRITE_SIZES_IN_BYTES | WRITE_WHOLE_SECONDS |
				WRITE_FLAGS_ARE_BOOLEAN | WRITE_NO_LOADS,
	.column_order =
		"SELECT column_name FROM information_schema.columns " OF_TABLES
		" ORDER BY ordinal_position",
	.create_table = CREATE_TABLE(""),
	.too_few_replicas = "replication num",
	.create_smaller = fewer_replicas,
	.column_types = doris_column_types,
};

const Dialect doris_dialect = {
	.name = "doris",
	.parent = &mysql_dialect,
	.driver = "mysql",
	.default_port = 9030,
	.product_word = "doris",
	.imitates = &mysql_dialect,
	.url = &mysql_url,
	.united_queries = 100,
	.syntax = &doris_syntax,
	.limits = &doris_limits,
	.session = &doris_session,
	.zones = &(const ZoneRules){"SET time_zone = '$1'"},
	.catalog = &doris_catalog,
	.writes = &doris_writes,
	.types = doris_types,
	.map_type = doris_map_nested,
	.rules = doris_rules,
	.blacklist = doris_blacklist,
};
