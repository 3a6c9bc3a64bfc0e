/*-------------------------------------------------------------------------
 *
 * oracle.c
 *	  The dialect of Oracle Database 12.2 and later.
 *
 * This file has its syntax, session, types, catalog queries, writes and URLs.
 * The expressions that it can compute are in rules.c. The catalog queries use
 * the ALL_ views, which take no privilege and show the objects on which the
 * user has one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/string.h"
#include "mb/pg_wchar.h"
#include "sources/oracle/oracle.h"
#include "catalog/pg_type.h"

/* Appends a character to the argument of UNISTR, in UTF-16 units. */
static void
append_code_point(StringInfo sql, pg_wchar code)
{
	if (code == '\'' || code == '\\')
		appendStringInfo(sql, "%c%c", (char) code, (char) code);
	else if (code < 0x80)
		appendStringInfoChar(sql, (char) code);
	else if (code < 0x10000)
		appendStringInfo(sql, "\\%04X", code);
	else
		appendStringInfo(sql, "\\%04X\\%04X", 0xD800 + ((code - 0x10000) >> 10),
						 0xDC00 + (code & 0x3FF));
}

/*
 * Appends a string literal. Oracle converts a statement to the database's
 * character set, in which a character may turn into another one, so text
 * beyond ASCII is given to UNISTR as numbers. The cast makes it, like any
 * literal, equal to a CHAR that holds it with padding.
 */
static void
append_literal(StringInfo sql, const char *text)
{
	const unsigned char *utf8;
	int units = 0;

	if (pg_is_ascii(text))
	{
		append_string(sql, &ansi_dialect, text);
		return;
	}

	utf8 =
		(unsigned char *) pg_server_to_any(text, (int) strlen(text), PG_UTF8);
	appendStringInfoString(sql, "CAST(UNISTR('");
	for (; *utf8 != '\0'; utf8 += pg_utf_mblen(utf8))
	{
		pg_wchar code = utf8_to_unicode(utf8);

		append_code_point(sql, code);
		units += code < 0x10000 ? 1 : 2;
	}
	appendStringInfo(sql, "') AS NCHAR(%d))", units);
}

/*
 * Returns the literal for a timestamp of whole seconds, or NULL for any other
 * value. A DATE column that is compared with a TIMESTAMP would lose its index.
 */
static char *
date_literal(ValueClass class, int scale, const char *text)
{
	if (class != CLASS_TIMESTAMP || scale != 0 || strchr(text, '.') != NULL)
		return NULL;
	return psprintf("TO_DATE('%s', 'YYYY-MM-DD HH24:MI:SS')", text);
}

static const Syntax oracle_syntax = {
	.features = FEATURES_STANDARD | FEATURE_NULLS_CLAUSE | FEATURE_ROW_IN,
	.quirks = QUIRK_EMPTY_IS_NULL | QUIRK_NATIONAL_LITERALS,
	.lexical = LEX_Q_STRINGS,
	.quote_open = '"',
	.quote_close = '"',
	.append_string = append_literal,
	.special_literal = date_literal,
	.null_order = NULLS_SORT_HIGH,
	.limit = FETCH_FIRST,
	.offset = OFFSET_ROWS,
	.limit_offset = OFFSET_FETCH_NEXT,
	.for_update = "FOR UPDATE",
	.random = "DBMS_RANDOM.VALUE",
};

static const Limits oracle_limits = {
	.list_items = 1000,
	.statement_bytes = 1024 * 1024,
	.string_bytes = 1000, /* the longest NCHAR */
	.decimal_digits = 38,
	.decimal_scale = 38,
	.summed_digits = 28, /* a NUMBER is rounded from its fortieth digit */
	.fraction_digits = 6,
	.last_year = 9999, /* there are dates before the year 1 */
	.normal_floats = true,
	.calendar_gap = true,
};

/*
 * Without NLS_NCHAR_CONV_EXCP, a character that the database's character set
 * lacks would be replaced in a value that is stored, or in a pattern.
 */
static const char *const oracle_setup[] = {
	"ALTER SESSION SET NLS_COMP = BINARY NLS_SORT = BINARY "
	"NLS_NCHAR_CONV_EXCP = TRUE "
	"NLS_CALENDAR = GREGORIAN NLS_NUMERIC_CHARACTERS = '.,' "
	"NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' "
	"NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' "
	"NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FFTZH:TZM'",
	"ALTER SESSION SET TIME_ZONE = '+00:00'",
	NULL,
};

/*
 * A language or a territory is pinned because it resets the other NLS
 * settings.
 */
static const char *const oracle_pinned[] = {
	"isolation_level",
	"nls_calendar",
	"nls_comp",
	"nls_date_format",
	"nls_language",
	"nls_nchar_conv_excp",
	"nls_numeric_characters",
	"nls_sort",
	"nls_territory",
	"nls_timestamp_format",
	"nls_timestamp_tz_format",
	"time_zone",
	NULL,
};

#define ISOLATION "ALTER SESSION SET ISOLATION_LEVEL = "

static const SessionRules oracle_session = {
	.setup = oracle_setup,
	.pinned_settings = oracle_pinned,
	.set = "ALTER SESSION SET $1 = $2",
	.transactions = TRANSACTIONS_FULL,

	/* Oracle's SERIALIZABLE is a snapshot, and blocks nobody. */
	.set_isolation = {ISOLATION "READ COMMITTED", ISOLATION "SERIALIZABLE",
					  ISOLATION "SERIALIZABLE"},
	.savepoint = "SAVEPOINT $1",
	.rollback_to = "ROLLBACK TO SAVEPOINT $1",
	.ddl_commits = true,
	.read_only = "SET TRANSACTION READ ONLY",
	.ping = "SELECT 1 FROM dual",
};

/* Returns whether a NUMBER holds only integers of at most this many digits. */
static bool
is_integer(const RemoteType *remote, int digits)
{
	return has_precision(remote) && remote->modifiers[0] <= digits &&
		   remote->modifiers[1] <= 0;
}

static bool
fits_smallint(const RemoteType *remote)
{
	return is_integer(remote, 4);
}

static bool
fits_integer(const RemoteType *remote)
{
	return is_integer(remote, 9);
}

static bool
fits_bigint(const RemoteType *remote)
{
	return is_integer(remote, 18);
}

/* clang-format off */
#define INTEGERS(name) \
	{name, INT2OID, CLASS_INT, MODIFIER_PRECISION, .guard = fits_smallint}, \
	{name, INT4OID, CLASS_INT, MODIFIER_PRECISION, .guard = fits_integer}, \
	{name, INT8OID, CLASS_INT, MODIFIER_PRECISION, .guard = fits_bigint}

#define STRING(name) \
	{name, VARCHAROID, CLASS_TEXT, MODIFIER_LENGTH, \
	 .invalid = "INSTR($1, CHR(0)) > 0"}

/* A value of spaces alone trims to NULL, where PostgreSQL's is empty. */
#define PADDED(name) \
	{name, BPCHAROID, CLASS_TEXT, MODIFIER_LENGTH, TYPE_TRIMMED, \
	 .value = "RTRIM($1)", .recheck = "$1 = ' '", \
	 .invalid = "INSTR($1, CHR(0)) > 0"}

/*
 * NaN needs a recheck, as we place constants among the floats as if it were
 * absent.
 */
#define FLOATING(name, type, class) \
	{name, type, class, .recheck = "$1 = BINARY_DOUBLE_NAN"}

/*
 * A type that may be finer than a microsecond is rounded, also in expressions.
 */
#define ROUNDED(sql) \
	.flags = TYPE_ROUNDED, .read = WHOLE_TIMESTAMP(sql), \
	.value = "CAST(" sql " AS TIMESTAMP(6))"

/* An instant is read as the time in UTC. */
#define INSTANT(name) \
	{name, TIMESTAMPTZOID, CLASS_TIMESTAMPTZ, ROUNDED("SYS_EXTRACT_UTC($1)")}
/* clang-format on */

static const TypeRule oracle_types[] = {
	INTEGERS("number"),
	INTEGERS("decimal"), /* as ODBC may describe a NUMBER in a result */
	{"number", NUMERICOID, CLASS_DECIMAL, MODIFIER_PRECISION,
	 .guard = has_precision},
	{"number", NUMERICOID, CLASS_DECIMAL, .read = ALL_DIGITS},
	{"float", NUMERICOID, CLASS_DECIMAL, .read = ALL_DIGITS},

	/* To Oracle this is a FLOAT, but a driver may mean any number by it. */
	{"double precision", NUMERICOID, CLASS_OPAQUE, .read = ALL_DIGITS},
	FLOATING("binary_float", FLOAT4OID, CLASS_FLOAT4),
	FLOATING("binary_double", FLOAT8OID, CLASS_FLOAT8),

	PADDED("char"),
	PADDED("nchar"),
	STRING("varchar2"),
	STRING("nvarchar2"),

	/* In some releases, what cannot be serialized is by default NULL. */
	{"json", JSONBOID, CLASS_OPAQUE,
	 .read = "JSON_SERIALIZE($1 RETURNING CLOB ERROR ON ERROR)"},
	{"xmltype", TEXTOID, CLASS_OPAQUE,
	 .read = "XMLSERIALIZE(CONTENT $1 AS CLOB)"},

	{"raw", BYTEAOID, CLASS_BYTES, MODIFIER_LENGTH},
	{"long raw", BYTEAOID, CLASS_OPAQUE},
	{"bfile", BYTEAOID, CLASS_OPAQUE},
	{"sdo_geometry", BYTEAOID, CLASS_OPAQUE,
	 .read = "SDO_UTIL.TO_WKBGEOMETRY($1)"},

	{"timestamp", TIMESTAMPOID, CLASS_TIMESTAMP, MODIFIER_FRACTION,
	 .guard = has_whole_microseconds, .read = WHOLE_TIMESTAMP("$1")},
	{"timestamp", TIMESTAMPOID, CLASS_TIMESTAMP, ROUNDED("$1")},
	INSTANT("timestamp with time zone"),
	INSTANT("timestamp with local time zone"),

	/* Of INTERVAL DAY(2) TO SECOND(6), the name is what precedes a modifier. */
	{"interval day", TEXTOID, CLASS_OPAQUE, .read = "TO_CHAR($1)"},
	{"interval year to month", TEXTOID, CLASS_OPAQUE, .read = "TO_CHAR($1)"},
	{NULL},
};

/*
 * Maps a DATE to a timestamp of whole seconds. The type table cannot do that,
 * because the type's spelling has no modifier to take the scale from.
 */
static bool
oracle_map_date(const RemoteType *remote, MappedType *mapped)
{
	static const TypeRule date = {
		"date", TIMESTAMPOID, CLASS_TIMESTAMP, MODIFIER_FRACTION,
		.read = WITH_ERA("$1", "YYYY-MM-DD HH24:MI:SS")};

	if (strcmp(remote->name, date.name) != 0)
		return false;
	*mapped = (MappedType){&date, date.type, -1, UNBOUNDED, 0};
	return true;
}

/*
 * This expression spells a column's type. An INTEGER has a scale and no
 * precision. A collation that does not compare bytes becomes part of the
 * type's name, which makes the column opaque.
 */
#define TYPE \
	"c.data_type || CASE WHEN c.data_type = 'NUMBER' AND " \
	"c.data_scale IS NOT NULL " \
	"THEN '(' || NVL(c.data_precision, 38) || ',' || c.data_scale || ')' " \
	"WHEN c.data_type = 'RAW' THEN '(' || c.data_length || ')' " \
	"WHEN c.char_length > 0 THEN '(' || c.char_length || ')' END || " \
	"CASE WHEN c.collation NOT IN ('USING_NLS_COMP', 'BINARY') " \
	"THEN ' COLLATE ' || c.collation END"

/*
 * MAY_HIDE_EFFECTS is true if the catalog may not show all that a DELETE
 * reaches. A foreign key is hidden from a user who has no right on the table
 * that holds it, and so is all that lies behind a view or a synonym. But such
 * a key needs a unique key to refer to, and from another schema a grant, which
 * the owner can see.
 */
#define REFERENCES_GRANTED(view) \
	"EXISTS (SELECT 1 FROM " view " WHERE table_schema = $1 " \
	"AND table_name = $2 AND privilege = 'REFERENCES')"
/* clang-format off */
#define MAY_HIDE_EFFECTS \
	"NOT EXISTS (SELECT 1 FROM all_tables " \
	"WHERE owner = $1 AND table_name = $2) " \
	"OR (EXISTS (SELECT 1 FROM all_constraints WHERE owner = $1 " \
	"AND table_name = $2 AND constraint_type IN ('P', 'U')) " \
	"AND NOT EXISTS (SELECT 1 FROM session_privs " \
	"WHERE privilege = 'SELECT ANY TABLE') " \
	"AND (USER <> $1 OR " REFERENCES_GRANTED("all_tab_privs") \
	" OR " REFERENCES_GRANTED("all_col_privs") "))"
/* clang-format on */

/*
 * This expression gives COLUMN_FILL. An XMLTYPE column may be listed as
 * virtual, though it has no expression.
 */
#define FILL \
	"CASE WHEN c.identity_column = 'YES' THEN 'identity' " \
	"WHEN c.default_length > 0 AND c.virtual_column = 'YES' THEN 'generated' " \
	"WHEN c.default_length > 0 THEN 'default' END"

static const CatalogQueries oracle_catalog = {
	.hides_collations = true,
	.schemas = "SELECT username, CASE WHEN oracle_maintained = 'Y' "
			   "THEN 1 ELSE 0 END, "
			   "CASE WHEN username = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') "
			   "THEN 1 ELSE 0 END FROM all_users",
	.tables = "SELECT owner, table_name, 1, NULL, comments, 1 "
			  "FROM all_tab_comments WHERE owner = $1{ AND table_name = $2} "
			  "AND table_type = 'VIEW' "
			  "UNION ALL SELECT t.owner, t.table_name, 0, t.num_rows, "
			  "c.comments, 1 FROM all_tables t "
			  "LEFT JOIN all_tab_comments c ON c.owner = t.owner "
			  "AND c.table_name = t.table_name "
			  "WHERE t.owner = $1{ AND t.table_name = $2} AND t.dropped = 'NO' "
			  "AND t.nested = 'NO' AND t.secondary = 'N' "
			  "AND NVL(t.iot_type, 'IOT') = 'IOT'",
	.columns = "SELECT c.owner, c.table_name, c.column_name, c.column_id, " TYPE
			   ", CASE WHEN c.nullable = 'Y' THEN 1 ELSE 0 END, NULL, "
			   "m.comments, " FILL ", c.num_distinct FROM all_tab_cols c "
			   "LEFT JOIN all_col_comments m ON m.owner = c.owner "
			   "AND m.table_name = c.table_name "
			   "AND m.column_name = c.column_name WHERE c.owner = $1"
			   "{ AND c.table_name = $2} AND c.hidden_column = 'NO'",

	/* An expression is indexed as a hidden column, whose name matches none. */
	.indexes = "SELECT i.table_owner, i.table_name, i.index_name, "
			   "CASE WHEN p.owner IS NOT NULL THEN 1 ELSE 0 END, "
			   "CASE WHEN i.uniqueness = 'UNIQUE' OR p.owner IS NOT NULL "
			   "THEN 1 ELSE 0 END, k.column_position, k.column_name, NULL "
			   "FROM all_indexes i JOIN all_ind_columns k "
			   "ON k.index_owner = i.owner AND k.index_name = i.index_name "
			   "LEFT JOIN all_constraints p ON p.owner = i.table_owner "
			   "AND p.table_name = i.table_name "
			   "AND p.index_name = i.index_name AND p.constraint_type = 'P' "
			   "AND p.validated = 'VALIDATED' WHERE i.table_owner = $1"
			   "{ AND i.table_name = $2} AND i.index_type <> 'DOMAIN' "
			   "AND i.status <> 'UNUSABLE'",
	.delete_effects =
		"SELECT CASE WHEN f.owner = p.owner THEN f.table_name END "
		"FROM all_constraints f JOIN all_constraints p "
		"ON p.owner = f.r_owner AND p.constraint_name = f.r_constraint_name "
		"WHERE p.owner = $1 AND p.table_name = $2 "
		"AND f.delete_rule <> 'NO ACTION' AND f.status = 'ENABLED' "
		"AND NOT (f.owner = $1 AND f.table_name = $2) "
		"UNION ALL SELECT NULL FROM all_triggers WHERE table_owner = $1 "
		"AND table_name = $2 AND triggering_event LIKE '%DELETE%' "
		"AND status = 'ENABLED' "
		"UNION ALL SELECT NULL FROM dual WHERE " MAY_HIDE_EFFECTS,
};

/* A VARCHAR2 holds 4000 bytes, whatever its length in characters. */
static const ColumnType column_types[] = {
	{BOOLOID, "NUMBER(1)"},
	{INT2OID, "NUMBER(5)"},
	{INT4OID, "NUMBER(10)"},
	{INT8OID, "NUMBER(19)"},
	{NUMERICOID, "NUMBER($1,$2)", 38},
	{NUMERICOID, "NUMBER"},
	{FLOAT4OID, "BINARY_FLOAT"},
	{FLOAT8OID, "BINARY_DOUBLE"},
	{VARCHAROID, "VARCHAR2($1 CHAR)", 1000},
	{BYTEAOID, "BLOB"},
	{DATEOID, "DATE"},
	{TIMESTAMPOID, "TIMESTAMP(6)"},
	{TIMESTAMPTZOID, "TIMESTAMP(6) WITH TIME ZONE"},
	{UUIDOID, "CHAR(36)"},
	{InvalidOid, "CLOB"},
};

/* This is ORA-00001. */
static const int duplicate_key[] = {1, 0};

static const WriteRules oracle_writes = {
	.features = WRITE_CHANGES,
	.conflict_codes = duplicate_key,
	.eager_locks = {"FOR UPDATE $1", "FOR UPDATE $1"},

	/* Creating the segment for the first row would fail to serialize. */
	.create_table = "CREATE TABLE $1 ($2) SEGMENT CREATION IMMEDIATE",
	.column_types = column_types,
};

static const UrlRule oracle_url_rules[] = {
	{"ssl_server_dn_match", "false", "sslmode", "verify-ca"},
	{"protocol", "tcps", "sslmode", "verify-full"},
	{"protocol", "tcp", "sslmode", "disable"},
	{"protocol", "ldap", NULL, "Give the database's own host and port."},
	{"protocol", "ldaps", NULL, "Give the database's own host and port."},
	{"service_name", NULL, "dbname", "$1"},
	{"sid", NULL, "dbname", "$1"},
	{NULL},
};

static const UrlForm oracle_url = {
	.rules = oracle_url_rules,
	.has_connect_descriptor = true,
};

const Dialect oracle_dialect = {
	.name = "oracle",
	.parent = &standard_dialect,
	.driver = "odbc",
	.default_port = 1521,
	.url = &oracle_url,
	.united_queries = 100,
	.syntax = &oracle_syntax,
	.limits = &oracle_limits,
	.session = &oracle_session,
	.catalog = &oracle_catalog,
	.writes = &oracle_writes,
	.types = oracle_types,
	.rules = oracle_rules,
	.blacklist = oracle_blacklist,
	.map_type = oracle_map_date,
};
