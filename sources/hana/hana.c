/*-------------------------------------------------------------------------
 *
 * hana.c
 *	  The dialect of SAP HANA 2.0 and HANA Cloud.
 *
 * HANA compares text by its bytes, so equality is exact. But those bytes are
 * CESU-8, in which a character beyond U+FFFF counts as two and sorts before
 * U+E000. So positions and order need a recheck beyond ASCII.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/standard/standard.h"

/*
 * OFFSET is not sent, because it needs a count, and no count is known to mean
 * all rows. Nor are first_value and last_value, which have an ORDER BY of
 * their own in HANA's grammar.
 */
static const Syntax hana_syntax = {
	.features =
		(FEATURES_STANDARD & ~FEATURE_CORRELATION) | FEATURE_NULLS_CLAUSE,
	.quirks = QUIRK_ROW_FRAMES_ONLY | QUIRK_NO_VALUE_WINDOWS,
	.quote_open = '"',
	.quote_close = '"',
	.string_prefix = "N",
	.null_order = NULLS_SORT_UNKNOWN,
	.limit = "LIMIT $1",
	.for_update = "FOR UPDATE",
	.random = "RAND()",
};

static const Limits hana_limits = {
	.list_items = 1000,
	.statement_bytes = 1024 * 1024,
	.string_bytes = 4096, /* a binary literal's most */
	.decimal_digits = 34, /* longer results may be floating decimals */
	.decimal_scale = 34,
	.summed_digits = 24, /* leaves room for 10^10 values */
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
	.normal_floats = true,
	.calendar_gap = true,
};

/* In ABAP's mode, trailing spaces would not count in a comparison. */
static const char *const hana_setup[] = {
	"SET 'ABAPVARCHARMODE' = 'FALSE'",
	"SET 'CASE_SENSITIVE' = 'TRUE'",
	NULL,
};

/* The formats are pinned because they say how a string is read as a date. */
static const char *const hana_pinned[] = {
	"abapvarcharmode",	 "case_sensitive",	 "date_format",
	"seconddate_format", "timestamp_format", NULL,
};

#define ISOLATION "SET TRANSACTION ISOLATION LEVEL "

static const SessionRules hana_session = {
	.setup = hana_setup,
	.pinned_settings = hana_pinned,
	.set = "SET '$1' = $2",
	.set_schema = "SET SCHEMA $2",
	.transactions = TRANSACTIONS_FULL,
	.set_isolation = {ISOLATION "READ COMMITTED", ISOLATION "REPEATABLE READ",
					  ISOLATION "SERIALIZABLE"},
	.savepoint = "SAVEPOINT $1",
	.rollback_to = "ROLLBACK TO SAVEPOINT $1",
	.release = "RELEASE SAVEPOINT $1",
	.ddl_commits = true,
	.ping = "SELECT 1 FROM dummy",
};

#define OF_TABLES "WHERE schema_name = $1{ AND table_name = $2}"
#define OF_VIEWS  "WHERE schema_name = $1{ AND view_name = $2}"

/*
 * These are the fields from COLUMN_NAME to COLUMN_COMMENT. A DECIMAL without a
 * scale is a floating one, so it gets no modifiers.
 */
#define COLUMN_METADATA \
	"column_name, position, data_type_name || " \
	"CASE WHEN data_type_name = 'DECIMAL' AND scale IS NOT NULL " \
	"THEN '(' || length || ',' || scale || ')' " \
	"WHEN data_type_name IN ('VARCHAR', 'NVARCHAR', 'VARBINARY') " \
	"THEN '(' || length || ')' ELSE '' END, " \
	"CASE is_nullable WHEN 'TRUE' THEN 1 ELSE 0 END, NULL, comments"
/* This expression gives COLUMN_FILL. */
#define FILL \
	"CASE WHEN generation_type LIKE '%IDENTITY' THEN 'identity' " \
	"WHEN generation_type IS NOT NULL THEN 'generated' " \
	"WHEN default_value IS NOT NULL THEN 'default' END"

/* The words may have a space between them, which "_" matches too. */
#define IS_PRIMARY "\"CONSTRAINT\" LIKE 'PRIMARY_KEY'"

/*
 * MAY_HIDE_EFFECTS is true if the catalog may not show all that a DELETE
 * reaches. Without CATALOG READ, a foreign key is hidden from a user who has
 * no right on the table that holds it. But such a key needs a unique key to
 * refer to, and from another schema a grant, which the owner can see. What
 * lies behind a view or a synonym is always hidden.
 */
#define THIS_TABLE "WHERE schema_name = $1 AND table_name = $2"
#define MAY_HIDE_EFFECTS \
	"NOT EXISTS (SELECT 1 FROM sys.tables " THIS_TABLE ") " \
	"OR (EXISTS (SELECT 1 FROM sys.index_columns " THIS_TABLE ") " \
	"AND NOT EXISTS (SELECT 1 FROM sys.effective_privileges " \
	"WHERE user_name = CURRENT_USER AND privilege = 'CATALOG READ') " \
	"AND (NOT EXISTS (SELECT 1 FROM sys.schemas WHERE schema_name = $1 " \
	"AND schema_owner = CURRENT_USER) " \
	"OR EXISTS (SELECT 1 FROM sys.granted_privileges WHERE schema_name = $1 " \
	"AND COALESCE(object_name, $2) = $2 AND grantee <> CURRENT_USER " \
	"AND privilege IN ('REFERENCES', 'ALL PRIVILEGES'))))"

static const CatalogQueries hana_catalog = {
	.schemas = "SELECT schema_name, CASE WHEN schema_name = 'SYS' "
			   "OR LEFT(schema_name, 4) = '_SYS' THEN 1 ELSE 0 END, "
			   "CASE WHEN schema_name = CURRENT_SCHEMA THEN 1 ELSE 0 END "
			   "FROM sys.schemas",
	.tables =
		"SELECT schema_name, table_name, 0, (SELECT MAX(m.record_count) "
		"FROM sys.m_tables m WHERE m.schema_name = t.schema_name "
		"AND m.table_name = t.table_name), comments, 1 "
		"FROM sys.tables t " OF_TABLES " AND is_user_defined_type = 'FALSE' "
		"UNION ALL SELECT schema_name, view_name, 1, NULL, comments, 1 "
		"FROM sys.views " OF_VIEWS,
	.columns = "SELECT schema_name, table_name, " COLUMN_METADATA ", " FILL
			   ", NULL FROM sys.table_columns " OF_TABLES
			   " UNION ALL SELECT schema_name, view_name, " COLUMN_METADATA
			   ", NULL, NULL FROM sys.view_columns " OF_VIEWS,
	.indexes = "SELECT schema_name, table_name, index_name, "
			   "CASE WHEN " IS_PRIMARY " THEN 1 ELSE 0 END, "
			   "CASE WHEN " IS_PRIMARY
			   " OR \"CONSTRAINT\" LIKE '%UNIQUE' THEN 1 ELSE 0 END, "
			   "position, column_name, NULL FROM sys.index_columns " OF_TABLES,
	.delete_effects =
		"SELECT CASE WHEN schema_name = $1 THEN table_name ELSE '' END "
		"FROM sys.referential_constraints "
		"WHERE referenced_schema_name = $1 AND referenced_table_name = $2 "
		"AND delete_rule <> 'RESTRICT' "
		"AND NOT (schema_name = $1 AND table_name = $2) "
		"UNION ALL SELECT '' FROM sys.triggers WHERE subject_table_schema = $1 "
		"AND subject_table_name = $2 AND trigger_event LIKE '%DELETE%' "
		"UNION ALL SELECT '' FROM dummy WHERE " MAY_HIDE_EFFECTS,
};

/*
 * The empty date, 0000-00-00, sorts below all others and is not NULL, although
 * a client may report it so. We make it NULL both at the source and here.
 */
#define NOT_EMPTY	 "($1 <> '')"
#define UNLESS_EMPTY "CASE WHEN " NOT_EMPTY " THEN $1 END"
#define EMPTY_IS_NULL \
	.flags = TYPE_ZERO_IS_NULL, .read = UNLESS_EMPTY, .value = UNLESS_EMPTY

static const TypeRule hana_types[] = {
	{"smalldecimal", NUMERICOID, CLASS_OPAQUE},
	{"binary", BYTEAOID, CLASS_OPAQUE},
	{"varbinary", BYTEAOID, CLASS_OPAQUE},
	{"st_geometry", BYTEAOID, CLASS_OPAQUE, .read = "$1.ST_AsWKB()"},
	{"st_point", BYTEAOID, CLASS_OPAQUE, .read = "$1.ST_AsWKB()"},

	{"date", DATEOID, CLASS_DATE, EMPTY_IS_NULL},
	{"time", TIMEOID, CLASS_OPAQUE, MODIFIER_FRACTION},
	{"seconddate", TIMESTAMPOID, CLASS_TIMESTAMP, MODIFIER_FRACTION,
	 EMPTY_IS_NULL},

	/* A TIMESTAMP has seven digits, and no type has six. */
	{"timestamp", TIMESTAMPOID, CLASS_TIMESTAMP, EMPTY_IS_NULL,
	 .recheck = "TO_VARCHAR($1, 'FF7') NOT LIKE '%0'"},
	{NULL},
};

#define NOT_ASCII "$1 LIKE_REGEXPR '[^ -~]'"

/* HANA's manual does not define a substring that begins past the end. */
#define ODD_SUBSTRING NOT_ASCII " OR LENGTH($1) < $2"

/* The manual does not say which calendar counts the days before 1583. */
#define IS_EARLY(sql) sql " < DATE '1583-01-01'"

static const Rule hana_rules[] = {
	{OP_LITERAL, CLASSES_FLOAT, "TO_DOUBLE('$1')"},

	{OP_EQUALITY_KEY, CLASS_TEXT, "$1"},
	{OP_SORT_KEY, CLASS_TEXT, "$1", NOT_ASCII},
	{OP_NOT_ZERO, CLASSES_WALL_TIME, NOT_EMPTY},
	{OP_PLAIN_LIKE, CLASS_TEXT, "($1 LIKE $2)"},
	{OP_LIKE, CLASS_TEXT, "($1 LIKE $2 ESCAPE '!')", NOT_ASCII},

	/* A quotient is a decimal, which is exact if nothing remains. */
	{OP_DIVIDE, CLASS_INT,
	 "CAST((CAST($1 AS BIGINT) - MOD($1, " DIVISOR ")) / " DIVISOR
	 " AS BIGINT)"},
	{OP_TO_TEXT, CLASS_INT, "CAST($1 AS NVARCHAR)"},

	{OP_LENGTH, CLASS_TEXT, "LENGTH($1)", NOT_ASCII},
	{OP_LOWER, CLASS_TEXT, "LOWER($1)", NOT_ASCII},
	{OP_UPPER, CLASS_TEXT, "UPPER($1)", NOT_ASCII},
	{OP_SUBSTRING, CLASS_TEXT, "SUBSTRING($1, $2, $3)", ODD_SUBSTRING},
	{OP_SUBSTRING_FROM, CLASS_TEXT, "SUBSTRING($1, $2)", ODD_SUBSTRING},

	/* Only national text may grow beyond 5000 characters. */
	{OP_CONCAT, CLASS_TEXT, "(N'' || $1 || $2)"},

	{OP_QUARTER, CLASSES_WALL_TIME, "CAST(TO_VARCHAR($1, 'Q') AS INTEGER)"},
	{OP_DAY_OF_WEEK, CLASSES_WALL_TIME, "MOD(WEEKDAY($1) + 1, 7)",
	 IS_EARLY("$1")},
	{OP_ISO_DAY_OF_WEEK, CLASSES_WALL_TIME, "(WEEKDAY($1) + 1)",
	 IS_EARLY("$1")},
	{OP_DAYS_BETWEEN, CLASS_DATE, "DAYS_BETWEEN($2, $1)",
	 IS_EARLY("$1") " OR " IS_EARLY("$2")},

	/* A sum may have no more digits than its argument, so that gets ten more. */
	{OP_SUM, CLASS_DECIMAL, "SUM($2CAST(1 AS DECIMAL(10, 0)) * $1)"},
	{OP_NONE},
};

static const ColumnType hana_column_types[] = {
	NUMBER_COLUMN_TYPES(38, "DOUBLE"),
	{NUMERICOID, "DECIMAL"},
	{BOOLOID, "BOOLEAN"},
	{VARCHAROID, "NVARCHAR(5000)", 2500},
	{BYTEAOID, "BLOB"},
	{DATEOID, "DATE"},
	{TIMESTAMPOID, "TIMESTAMP"},
	{TIMESTAMPTZOID, "TIMESTAMP"},
	{UUIDOID, "NVARCHAR(36)"},
	{InvalidOid, "NCLOB"},
};

/* This is the error number of a duplicate key. */
static const int hana_conflicts[] = {301, 0};

static const WriteRules hana_writes = {
	.features = WRITE_CHANGES | WRITE_WHOLE_SECONDS,
	.conflict_codes = hana_conflicts,
	.column_types = hana_column_types,
};

static const UrlRule hana_url_rules[] = {
	{"encrypt", "false", "sslmode", "disable"},
	{"validateCertificate", "false", "sslmode", "require"},
	{"encrypt", "true", "sslmode", "verify-full"},
	{"databaseName", NULL, "dbname", "$1"},
	{"connectTimeout", NULL, "connect_timeout", "$1ms"},
	{"instanceNumber", NULL, NULL,
	 "Give the instance's port in place of its number."},
	{NULL},
};

static const UrlForm hana_url = {
	.rules = hana_url_rules,
	.aliases = {"sap"},
	.schema_parameters = {"currentSchema"},
	.semicolon_separates_hosts = true,
};

const Dialect hana_dialect = {
	.name = "hana",
	.parent = &standard_dialect,
	.driver = "odbc",
	.default_port = 30015,
	.url = &hana_url,
	.united_queries = 100,
	.syntax = &hana_syntax,
	.limits = &hana_limits,
	.session = &hana_session,
	.catalog = &hana_catalog,
	.writes = &hana_writes,
	.types = hana_types,
	.rules = hana_rules,
};
