/*-------------------------------------------------------------------------
 *
 * sqlserver.c
 *	  The dialect of Microsoft SQL Server 2012 and later, and of Azure SQL.
 *
 * This file has its syntax, session, types, catalog queries, writes and URLs.
 * The expressions that it can compute are in rules.c. The catalog views take
 * no privilege, and show the objects on which the user has one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/string.h"
#include "dialect/dialect.h"
#include "sources/sqlserver/sqlserver.h"
#include "catalog/pg_type.h"

/* A string that is not of a (max) type has at most this many UTF-16 units. */
#define SHORT_TEXT 4000

/*
 * Appends a string literal. It is national only where it must be, because a
 * varchar column that is compared with a national literal may lose its index.
 * A long one must be, since beside national text it would be cut to an
 * nvarchar(4000).
 *
 * A backslash at the end of a line would vanish together with the line break,
 * so the literal is split there.
 */
static void
append_literal(StringInfo sql, const char *text)
{
	bool national = !pg_is_ascii(text) || strlen(text) > SHORT_TEXT;
	const char *open = national ? "N'" : "'";
	bool split = strstr(text, "\\\n") != NULL || strstr(text, "\\\r") != NULL;

	if (split)
		appendStringInfoString(sql, "(" LONG_TEXT("''") " + ");
	appendStringInfoString(sql, open);
	for (const char *c = text; *c != '\0'; c++)
	{
		appendStringInfoChar(sql, *c);
		if (*c == '\'')
			appendStringInfoChar(sql, '\'');
		else if (*c == '\\' && (c[1] == '\n' || c[1] == '\r'))
			appendStringInfo(sql, "' + %s", open);
	}
	appendStringInfoString(sql, split ? "')" : "'");
}

/*
 * Returns the literal for a decimal that has no fraction, or NULL for any
 * other value. Without a point it would be an int, to which a CASE gives ten
 * digits. That is more than we reckoned with, so a product of it could be
 * rounded.
 */
static char *
decimal_literal(ValueClass class, int scale, const char *text)
{
	if (class == CLASS_DECIMAL && strchr(text, '.') == NULL)
		return psprintf("%s.", text);
	return NULL;
}

static const Syntax sqlserver_syntax = {
	.features = FEATURES_STANDARD | FEATURE_OVERFLOW_ERRORS,
	.quirks = QUIRK_ORDERED_OFFSET | QUIRK_NO_TEXT_RANGES,
	.lexical = LEX_NESTED_COMMENTS | LEX_KEEP_SEMICOLON,
	.quote_open = '[',
	.quote_close = ']',
	.append_string = append_literal,
	.special_literal = decimal_literal,
	.like_specials = "%_[",
	.null_order = NULLS_SORT_LOW,
	.top = "TOP ($1)",
	.offset = OFFSET_ROWS,
	.limit_offset = OFFSET_FETCH_NEXT,
	.table_for_update = "WITH (UPDLOCK, ROWLOCK)",
	.random = "RAND(CHECKSUM(NEWID()))",
};

static const Limits sqlserver_limits = {
	.list_items = 2000,
	.statement_bytes = 16 * 1024 * 1024,
	.nesting = 32,
	.decimal_digits = 38,
	.decimal_scale = 38,
	.product_scale = 6,
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
	.normal_floats = true,
};

/*
 * The rules rest on two properties that the manual leaves open, so a server on which
 * they do not hold is refused.  NUL, which is "undefined" in a collation, must
 * be found and sorted as the least of characters in a binary one.  A remainder
 * must have the sign of the dividend.
 */
/* clang-format off */
#define SHORTER "NCHAR(1)"
#define LONGER	"NCHAR(1) + NCHAR(1)"
#define REFUSAL "SQL Server does not compute as federate_fdw expects"

#define TEST_ASSUMPTIONS \
	"IF NOT (" UNIT_ORDER(SHORTER) " < " UNIT_ORDER(LONGER) \
	" AND " HAS_NUL(SHORTER " + NCHAR(0)") " AND NOT " HAS_NUL(SHORTER) \
	" AND (-3) % 2 = -1) RAISERROR('" REFUSAL "', 16, 1); "

/* A batch that names an unknown collation does not compile. */
#define TEST_UTF8 \
	"IF COLLATIONPROPERTY('Latin1_General_100_BIN2_UTF8', 'CodePage') " \
	"IS NOT NULL EXEC('IF " UTF8_ORDER(SHORTER) " >= " UTF8_ORDER(LONGER) \
	" RAISERROR(''" REFUSAL "'', 16, 1)'); "
/* clang-format on */

static const char *const sqlserver_setup[] = {
	TEST_ASSUMPTIONS TEST_UTF8
	"SET ANSI_NULLS, ANSI_NULL_DFLT_ON, ANSI_PADDING, ANSI_WARNINGS, "
	"ARITHABORT, CONCAT_NULL_YIELDS_NULL, QUOTED_IDENTIFIER ON; "
	"SET NOCOUNT, NUMERIC_ROUNDABORT, XACT_ABORT OFF; "
	"SET ROWCOUNT 0; SET TEXTSIZE 2147483647",
	NULL,
};

static const char *const sqlserver_pinned[] = {
	"ansi_defaults",
	"ansi_null_dflt_off",
	"ansi_null_dflt_on",
	"ansi_nulls",
	"ansi_padding",
	"ansi_warnings",
	"arithabort",
	"arithignore",
	"concat_null_yields_null",
	"fmtonly",
	"implicit_transactions",
	"nocount",
	"noexec",
	"numeric_roundabort",
	"parseonly",
	"quoted_identifier",
	"rowcount",
	"showplan_all",
	"showplan_text",
	"showplan_xml",
	"textsize",
	"transaction",
	"xact_abort",
	NULL,
};

#define ISOLATION "SET TRANSACTION ISOLATION LEVEL "

static const SessionRules sqlserver_session = {
	.setup = sqlserver_setup,
	.pinned_settings = sqlserver_pinned,
	.set = "SET $1 $2",
	.transactions = TRANSACTIONS_FULL,

	/* A database may forbid SNAPSHOT, and REPEATABLE READ blocks writers. */
	.set_isolation[ISOLATION_READ_COMMITTED] = ISOLATION "READ COMMITTED",
	.set_isolation[ISOLATION_SNAPSHOT] =
		"IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() "
		"AND snapshot_isolation_state = 1) " ISOLATION "SNAPSHOT "
		"ELSE " ISOLATION "READ COMMITTED",
	.set_isolation[ISOLATION_SERIALIZABLE] = ISOLATION "SERIALIZABLE",

	/* SAVE opens no implicit transaction, and BEGIN opens two. */
	.savepoint = "IF @@TRANCOUNT = 0 BEGIN TRANSACTION; "
				 "IF @@TRANCOUNT > 1 COMMIT; SAVE TRANSACTION $1",
	.rollback_to = "ROLLBACK TRANSACTION $1",
};

/* Without SNAPSHOT, only SERIALIZABLE also keeps new rows out of a read. */
static const TransactionRules sqlserver_transactions = {
	.repeatable_read =
		"IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() "
		"AND snapshot_isolation_state = 1) " ISOLATION "SNAPSHOT "
		"ELSE " ISOLATION "SERIALIZABLE",
	.lock_timeout = {"SET LOCK_TIMEOUT $1", "SET LOCK_TIMEOUT -1", 1},
};

/* clang-format off */
#define STRING(name, type, ...) \
	{name, type, CLASS_TEXT, MODIFIER_LENGTH, \
	 .invalid = HAS_NUL("$1"), __VA_ARGS__}
#define PADDED(name) \
	STRING(name, BPCHAROID, .flags = TYPE_TRIMMED, \
		   .value = WITHOUT_TRAILING_SPACES)

/* Money keeps four places, whatever is done with it. */
#define MONEY(name, digits) \
	{name, NUMERICOID, CLASS_DECIMAL, MODIFIER_PRECISION, \
	 .guard = has_precision, .read = "CAST($1 AS decimal(" #digits ", 4))", \
	 .value = "CAST($1 AS decimal(" #digits ", 4))"}, \
	{name, NUMERICOID, CLASS_OPAQUE}
/* clang-format on */

static const TypeRule sqlserver_types[] = {
	{"bit", BOOLOID, CLASS_BOOL},
	MONEY("money", 19),
	MONEY("smallmoney", 10),

	PADDED("char"),
	PADDED("nchar"),
	STRING("varchar", VARCHAROID),
	STRING("nvarchar", VARCHAROID),
	{"uniqueidentifier", UUIDOID, CLASS_UUID},
	{"json", JSONBOID, CLASS_OPAQUE, .read = LONG_TEXT("$1")},
	{"hierarchyid", TEXTOID, CLASS_OPAQUE, .read = "$1.ToString()"},

	/* "timestamp" is the catalog's name for rowversion. */
	{"timestamp", BYTEAOID, CLASS_OPAQUE},
	{"image", BYTEAOID, CLASS_OPAQUE},
	{"geometry", BYTEAOID, CLASS_OPAQUE, .read = "$1.STAsBinary()"},
	{"geography", BYTEAOID, CLASS_OPAQUE, .read = "$1.STAsBinary()"},

	/* A datetime counts 300ths of a second, and is shown in milliseconds. */
	{"datetime", TIMESTAMPOID, CLASS_TIMESTAMP,
	 READ_ROUNDED("CAST($1 AS datetime2(3))")},
	{"smalldatetime", TIMESTAMPOID, CLASS_TIMESTAMP,
	 READ_ROUNDED("CAST($1 AS datetime2(3))")},
	{"datetime2", TIMESTAMPOID, CLASS_TIMESTAMP, MODIFIER_FRACTION,
	 .guard = has_whole_microseconds},
	{"datetime2", TIMESTAMPOID, CLASS_TIMESTAMP,
	 READ_ROUNDED("CAST($1 AS datetime2(6))")},
	{"datetimeoffset", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ, MODIFIER_FRACTION,
	 .guard = has_whole_microseconds},
	{"datetimeoffset", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ,
	 READ_ROUNDED("CAST($1 AS datetimeoffset(6))")},
	{NULL},
};

#define OBJECTS \
	"FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id "
#define OF_TABLES "WHERE o.type IN ('U', 'V') AND s.name = $1{ AND o.name = $2}"
#define COMMENT_OF_PART \
	"(SELECT CAST(e.value AS nvarchar(4000)) FROM sys.extended_properties e " \
	"WHERE e.class = 1 AND e.name = 'MS_Description' " \
	"AND e.major_id = o.object_id AND e.minor_id = "

/*
 * This expression names a column's type, or the base type of an alias type.
 * The built-in types have numbers below 256, and 240 is the base of every CLR
 * type.
 */
#define TYPE_NAME \
	"TYPE_NAME(IIF(c.user_type_id < 256 OR c.system_type_id = 240, " \
	"c.user_type_id, c.system_type_id))"
#define TYPE \
	"CONCAT(t.name, CASE WHEN c.max_length < 0 THEN '' " \
	"WHEN t.name IN ('nchar', 'nvarchar') " \
	"THEN CONCAT('(', c.max_length / 2, ')') " \
	"WHEN t.name IN ('char', 'varchar', 'binary', 'varbinary') " \
	"THEN CONCAT('(', c.max_length, ')') " \
	"WHEN t.name IN ('decimal', 'numeric', 'money', 'smallmoney') " \
	"THEN CONCAT('(', c.precision, ',', c.scale, ')') " \
	"WHEN t.name IN ('time', 'datetime2', 'datetimeoffset') " \
	"THEN CONCAT('(', c.scale, ')') END)"

/*
 * COLLATION adds the code page to a collation's name, as WRITE_CODE_PAGES
 * expects. Code page 65001 is UTF-8.
 */
#define CODE_PAGE "CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int)"
#define COLLATION \
	"IIF(t.name IN ('char', 'varchar', 'text') AND " CODE_PAGE " <> 65001, " \
	"CONCAT(c.collation_name, '.windows', " CODE_PAGE "), c.collation_name)"

/*
 * This expression gives COLUMN_FILL. GeneratedAlwaysType is NULL before SQL
 * Server 2016, which has no such columns.
 */
#define FILL \
	"CASE WHEN c.is_identity = 1 THEN 'identity' " \
	"WHEN c.is_computed = 1 OR t.name = 'timestamp' OR " \
	"COLUMNPROPERTY(o.object_id, c.name, 'GeneratedAlwaysType') > 0 " \
	"THEN 'generated' WHEN c.default_object_id <> 0 THEN 'default' END"

/*
 * These tell a trigger's events, and are NULL if the user has too few rights.
 */
#define ON_DELETE "OBJECTPROPERTY(t.object_id, 'ExecIsDeleteTrigger')"
#define ON_INSERT "OBJECTPROPERTY(t.object_id, 'ExecIsInsertTrigger')"

/* A DENY on a table or a schema overrides a right on the whole database. */
#define IS_DENIED \
	"EXISTS (SELECT 1 FROM sys.database_permissions p " \
	"JOIN sys.user_token u ON u.principal_id = p.grantee_principal_id " \
	"WHERE p.state = 'D' AND p.class IN (1, 3) AND p.major_id > 0 " \
	"AND p.type IN ('CL', 'SL', 'VW'))"

/*
 * This condition is true if the catalog may not show all that a DELETE
 * reaches. A foreign key is hidden from a user who has no right on the table
 * that holds it, and so is all that lies behind a view or a synonym.
 */
#define MAY_HIDE_EFFECTS \
	"NOT EXISTS (SELECT 1 " OBJECTS \
	"WHERE s.name = $1 AND o.name = $2 AND o.type = 'U' " \
	"AND (OBJECTPROPERTY(o.object_id, 'TableHasForeignRef') = 0 " \
	"OR ((HAS_PERMS_BY_NAME(NULL, 'DATABASE', 'VIEW DEFINITION') = 1 " \
	"OR HAS_PERMS_BY_NAME(NULL, 'DATABASE', 'SELECT') = 1) " \
	"AND NOT " IS_DENIED ")))"

/* Every new database has these schemas, and dbo. */
#define SYSTEM_SCHEMAS \
	"('guest', 'sys', 'INFORMATION_SCHEMA', 'db_accessadmin', " \
	"'db_backupoperator', 'db_datareader', 'db_datawriter', 'db_ddladmin', " \
	"'db_denydatareader', 'db_denydatawriter', 'db_owner', " \
	"'db_securityadmin')"

static const CatalogQueries sqlserver_catalog = {
	.schemas = "SELECT name, IIF(name IN " SYSTEM_SCHEMAS ", 1, 0), "
			   "IIF(name = SCHEMA_NAME(), 1, 0) FROM sys.schemas",
	.tables =
		"SELECT s.name, o.name, IIF(o.type = 'V', 1, 0), "
		"(SELECT SUM(p.rows) FROM sys.partitions p "
		"WHERE p.object_id = o.object_id AND p.index_id < 2), " COMMENT_OF_PART
		"0), 1 " OBJECTS OF_TABLES " AND o.is_ms_shipped = 0",
	.columns = "SELECT s.name, o.name, c.name, c.column_id, " TYPE ", "
			   "IIF(c.is_nullable = 1, 1, 0), " COLLATION ", " COMMENT_OF_PART
			   "c.column_id), " FILL ", NULL " OBJECTS
			   "JOIN sys.columns c ON c.object_id = o.object_id "
			   "CROSS APPLY (SELECT " TYPE_NAME " AS name) t " OF_TABLES,
	.indexes =
		"SELECT s.name, o.name, i.name, IIF(i.is_primary_key = 1, 1, 0), "
		"IIF(i.is_unique = 1 AND i.has_filter = 0, 1, 0), "
		"k.key_ordinal, COL_NAME(o.object_id, k.column_id), NULL " OBJECTS
		"JOIN sys.indexes i ON i.object_id = o.object_id "
		"JOIN sys.index_columns k ON k.object_id = o.object_id "
		"AND k.index_id = i.index_id " OF_TABLES " AND k.key_ordinal > 0 "
		"AND i.is_disabled = 0 AND i.is_hypothetical = 0",
	.delete_effects =
		"SELECT IIF(f.schema_id = o.schema_id, "
		"OBJECT_NAME(f.parent_object_id), NULL) " OBJECTS
		"JOIN sys.foreign_keys f ON f.referenced_object_id = o.object_id "
		"WHERE s.name = $1 AND o.name = $2 AND f.is_disabled = 0 "
		"AND f.delete_referential_action <> 0 "
		"AND f.parent_object_id <> o.object_id "
		"UNION ALL SELECT NULL " OBJECTS
		"JOIN sys.triggers t ON t.parent_id = o.object_id "
		"WHERE s.name = $1 AND o.name = $2 AND t.is_disabled = 0 "
		"AND COALESCE(" ON_DELETE ", 1) = 1 "
		"UNION ALL SELECT NULL WHERE " MAY_HIDE_EFFECTS,
	.insert_effects = "SELECT 1 WHERE NOT EXISTS (SELECT 1 " OBJECTS
					  "WHERE s.name = $1 AND o.name = $2 AND o.type = 'U' "
					  "AND NOT EXISTS (SELECT 1 FROM sys.triggers t "
					  "WHERE t.parent_id = o.object_id AND t.is_disabled = 0 "
					  "AND COALESCE(" ON_INSERT ", 1) = 1))",
	.ignores_column_case = true,
};

/* A character may take two of the units that NVARCHAR counts. */
static const ColumnType column_types[] = {
	{BOOLOID, "BIT"},
	{INT2OID, "SMALLINT"},
	{INT4OID, "INTEGER"},
	{INT8OID, "BIGINT"},
	{NUMERICOID, "DECIMAL($1,$2)", 38},
	{NUMERICOID, "DECIMAL(38,18)"},
	{FLOAT4OID, "REAL"},
	{FLOAT8OID, "DOUBLE PRECISION"},
	{VARCHAROID, "NVARCHAR(4000)", 2000},
	{BYTEAOID, "VARBINARY(MAX)"},
	{DATEOID, "DATE"},
	{TIMEOID, "TIME(6)"},
	{TIMESTAMPOID, "DATETIME2(6)"},
	{TIMESTAMPTZOID, "DATETIMEOFFSET(6)"},
	{UUIDOID, "UNIQUEIDENTIFIER"},
	{InvalidOid, "NVARCHAR(MAX)"},
};

/* These errors report a duplicate in a unique index, and in a constraint. */
static const int duplicate_key[] = {2601, 2627, 0};

/* TRUNCATE is not used, since it would restart the identity. */
static const WriteRules sqlserver_writes = {
	.features = WRITE_CHANGES | WRITE_MANY_ROWS | WRITE_CODE_PAGES,
	.default_row = "DEFAULT VALUES",
	.conflict_codes = duplicate_key,
	.insert_returning = "$1 OUTPUT $3 $2",
	.returned_as = "INSERTED",
	.column_types = column_types,
};

static const UrlRule sqlserver_url_rules[] = {
	{"encrypt", "false", "sslmode", "prefer"},
	{"encrypt", "optional", "sslmode", "prefer"},
	{"encrypt", "strict", "sslmode", "verify-full"},
	{"trustServerCertificate", "true", "sslmode", "require"},
	{"encrypt", "true", "sslmode", "verify-full"},
	{"encrypt", "mandatory", "sslmode", "verify-full"},
	{"ssl", "off", "sslmode", "disable"},
	{"ssl", "request", "sslmode", "prefer"},
	{"ssl", "require", "sslmode", "require"},
	{"ssl", "authenticate", "sslmode", "verify-ca"},
	{"databaseName", NULL, "dbname", "$1"},
	{"database", NULL, "dbname", "$1"},
	{"serverName", NULL, "host", "$1"},
	{"server", NULL, "host", "$1"},
	{"portNumber", NULL, "port", "$1"},
	{"loginTimeout", NULL, "connect_timeout", "$1"},
	{"instanceName", NULL, NULL,
	 "Give the instance's port in place of its name."},
	{"instance", NULL, NULL, "Give the instance's port in place of its name."},
	{NULL},
};

static const UrlForm sqlserver_url = {
	.rules = sqlserver_url_rules,
	.aliases = {"mssql", "jtds"},
	.host_may_name_instance = true,
};

const Dialect sqlserver_dialect = {
	.name = "sqlserver",
	.parent = &standard_dialect,
	.driver = "odbc",
	.default_port = 1433,
	.url = &sqlserver_url,
	.united_queries = 100,
	.syntax = &sqlserver_syntax,
	.limits = &sqlserver_limits,
	.session = &sqlserver_session,
	.transactions = &sqlserver_transactions,
	.catalog = &sqlserver_catalog,
	.writes = &sqlserver_writes,
	.types = sqlserver_types,
	.rules = sqlserver_rules,
	.blacklist = sqlserver_blacklist,
};
