/*-------------------------------------------------------------------------
 *
 * sqlite.c
 *	  SQLite: syntax, sessions and catalog queries.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "common/shortest_dec.h"
#include "sources/sqlite/sqlite.h"

/* The greatest power of two that is an integer literal */
#define MAX_SHIFT 62

/* Returns whether the text is short enough for SQLite's parser to round it right. */
static bool
parses_exactly(const char *text)
{
	const char *point = strchr(text, '.');

	return strchr(text, 'e') == NULL && strlen(text) <= DBL_DIG &&
		   (point == NULL || strlen(point + 1) <= SQLITE_EXACT_SCALE);
}

/*
 * Appends a double's literal.  One that SQLite might misread is written as an
 * integer, scaled by powers of two without rounding.
 */
void
sqlite_append_float(StringInfo sql, double value)
{
	const char *text = double_to_shortest_decimal(value);
	int exponent;
	int64 mantissa = (int64) ldexp(frexp(value, &exponent), DBL_MANT_DIG);

	if (parses_exactly(text))
	{
		appendStringInfo(sql, "%s%s", text, strchr(text, '.') ? "" : ".0");
		return;
	}

	appendStringInfo(sql, "(" INT64_FORMAT " * 1.0", mantissa);
	exponent -= DBL_MANT_DIG;
	for (int left = abs(exponent); left > 0; left -= MAX_SHIFT)
		appendStringInfo(sql, " %c " INT64_FORMAT, exponent > 0 ? '*' : '/',
						 INT64CONST(1) << Min(left, MAX_SHIFT));
	appendStringInfoChar(sql, ')');
}

static const Syntax sqlite_syntax = {
	.features = FEATURE_BOOLEAN_VALUES | FEATURE_NULLS_CLAUSE | FEATURE_JOIN |
				FEATURE_NESTED_JOIN | FEATURE_SUBQUERY | FEATURE_CORRELATION |
				FEATURE_WINDOW | FEATURE_GROUP_BY | FEATURE_OVERFLOW_ERRORS,
	.quirks = QUIRK_NO_OUTER_KEYS,
	.lexical = LEX_BRACKET_NAMES,
	.quote_open = '"',
	.quote_close = '"',
	.strings = STRING_STANDARD,
	.append_float = sqlite_append_float,
	.null_order = NULLS_SORT_LOW,
	.limit = "LIMIT $1",
	.offset = "LIMIT -1 OFFSET $2",
	.limit_offset = "LIMIT $1 OFFSET $2",
	.random = "((random() & 9007199254740991) / 9007199254740992.0)",
};

static const Limits sqlite_limits = {
	.statement_bytes = 64 * 1024 * 1024,
	.joined_tables = 64,
	.nesting = 11, /* its parser's stack has a hundred entries */
	.terms = 5000, /* it compiles them in our process, in quadratic time */
	.decimal_digits = DBL_DIG,
	.decimal_scale = DBL_DIG,
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
};

/* It would make every write return a row. */
static const char *const pinned_settings[] = {"count_changes", NULL};

static const SessionRules sqlite_session = {
	.pinned_settings = pinned_settings,
	.set = "PRAGMA $1 = $2",
	.transactions = TRANSACTIONS_FULL,
	.begin = {"BEGIN", "BEGIN", "BEGIN"},
	.savepoint = "SAVEPOINT $1",
	.rollback_to = "ROLLBACK TO $1",
	.release = "RELEASE $1",
	.reads_block_writers = true,
};

#define OF_TABLES \
	"$1 = 'main'{ AND m.name = $2 COLLATE NOCASE} " \
	"AND m.type IN ('table', 'view') AND m.name NOT GLOB 'sqlite_*'"

/*
 * SQLite keeps no count.  dbstat walks a table's tree from the left, so its
 * first pages hold either all the rows or the fan-out of each level.
 */
#define PAGES "200"
#define FAN_OUT(path) \
	"coalesce(max(CASE path WHEN '" path "' THEN ncell + 1 END), 1)"
/* clang-format off */
#define ROW_ESTIMATE \
	"(SELECT CASE WHEN count(*) < " PAGES " " \
	"THEN sum(ncell * (pagetype = 'leaf')) " \
	"ELSE " FAN_OUT("/") " * " FAN_OUT("/000/") " * " FAN_OUT("/000/000/") \
	" * " FAN_OUT("/000/000/000/") " * " FAN_OUT("/000/000/000/000/") " END " \
	"FROM (SELECT path, pagetype, ncell FROM dbstat WHERE name = m.name " \
	"LIMIT " PAGES "))"
/* clang-format on */

/* A primary key without an index is the rowid.  Any other may hold NULL. */
#define IS_ROWID \
	"(c.pk = 1 AND NOT EXISTS " \
	"(SELECT 1 FROM pragma_index_list(m.name) WHERE origin = 'pk'))"

/*
 * No pragma shows a column's collation.  So if a table's definition names one
 * that is not built in, any of its columns of text may have it.  So may a view's.
 */
#define NAMES_OWN_COLLATION(table) \
	"replace(replace(replace(lower(" table ".sql), 'collate nocase', ''), " \
	"'collate binary', ''), 'collate rtrim', '') LIKE '%collate%'"
#define COLLATION \
	"CASE WHEN (c.type LIKE '%char%' OR c.type LIKE '%text%' OR c.type LIKE '%clob%') AND (" NAMES_OWN_COLLATION( \
		"m") " OR m.type = 'view' AND EXISTS (SELECT 1 FROM sqlite_master t " \
			 "WHERE t.type = 'table' AND " NAMES_OWN_COLLATION( \
				 "t") ")) THEN '" SQLITE_OWN_COLLATION "' END"

static const CatalogQueries sqlite_catalog = {
	.schemas = "SELECT 'main', 0, 1",
	.tables =
		"SELECT 'main', m.name, m.type = 'view', " ROW_ESTIMATE ", NULL, 1 "
		"FROM sqlite_master m WHERE " OF_TABLES,
	.columns =
		"SELECT 'main', m.name, c.name, c.cid + 1, "
		"c.type || CASE hex('a') WHEN '61' THEN '' ELSE ' " SQLITE_UTF16_MARK
		"' END, "
		"NOT (c.\"notnull\" OR " IS_ROWID "), " COLLATION ", NULL, "
		"CASE WHEN c.hidden > 1 THEN 'generated' "
		"WHEN " IS_ROWID " THEN 'identity' "
		"WHEN c.dflt_value IS NOT NULL THEN 'default' END, NULL "
		"FROM sqlite_master m, pragma_table_xinfo(m.name) c "
		"WHERE c.hidden <> 1 AND " OF_TABLES,
	.indexes =
		"WITH m AS (SELECT m.name FROM sqlite_master m WHERE " OF_TABLES ") "
		"SELECT 'main', m.name, 'rowid', 1, 1, 1, c.name, NULL "
		"FROM m, pragma_table_info(m.name) c WHERE " IS_ROWID " UNION ALL "
		"SELECT 'main', m.name, i.name, i.origin = 'pk', i.\"unique\", "
		"c.seqno + 1, c.name, NULL "
		"FROM m, pragma_index_list(m.name) i, pragma_index_info(i.name) c "
		"WHERE NOT i.partial",

	/* An index serves MIN and MAX only if it has its column's collation. */
	.index_leaders =
		"WITH m AS (SELECT name, sql FROM sqlite_master "
		"WHERE type = 'table' AND name IN ($2)) "
		"SELECT m.name, c.name FROM m, pragma_table_info(m.name) c "
		"WHERE " IS_ROWID " UNION SELECT m.name, c.name "
		"FROM m, pragma_index_list(m.name) i, pragma_index_xinfo(i.name) c "
		"WHERE NOT i.partial AND c.seqno = 0 AND c.coll = 'BINARY' "
		"AND m.sql NOT LIKE '%collate%'",
	.delete_effects =
		"SELECT '' FROM sqlite_master m "
		"WHERE m.type = 'trigger' AND m.sql LIKE '%delete%' "
		"AND m.tbl_name = $2 COLLATE NOCASE UNION ALL "
		"SELECT m.name FROM sqlite_master m, pragma_foreign_key_list(m.name) k "
		"WHERE m.type = 'table' AND k.\"table\" = $2 COLLATE NOCASE "
		"AND m.name <> $2 COLLATE NOCASE",
	.ignores_column_case = true,
	.retypes_views =
		true, /* a UNION's types are its first or its last part's */
};

static const UrlForm sqlite_url = {.aliases = {"sqlite3"}};

const Dialect sqlite_dialect = {
	.name = "sqlite",
	.driver = "sqlite",
	.is_file = true,
	.url = &sqlite_url,
	.syntax = &sqlite_syntax,
	.limits = &sqlite_limits,
	.session = &sqlite_session,
	.catalog = &sqlite_catalog,
	.writes = &sqlite_writes,
	.copy = &sqlite_copy,
	.rules = sqlite_rules,
	.blacklist = sqlite_blacklist,
	.map_type = sqlite_map_type,
	.map_column = sqlite_map_column,
	.loose_typing = &sqlite_loose_typing,
};
