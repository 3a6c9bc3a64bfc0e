/*-------------------------------------------------------------------------
 *
 * db2.c
 *	  The dialect of Db2 11.1 and later, for Linux, UNIX and Windows.
 *
 * Db2 pads text with spaces and follows the database's collation, so we
 * compare text by its bytes. That needs the bytes to be UTF-8, and the empty
 * string not to be NULL, as it is in a database that imitates Oracle. Where
 * either condition fails, the catalog query adds that to the type's spelling,
 * which makes the column opaque.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "dialect/dialect.h"
#include "sources/standard/standard.h"

/*
 * We do not know where NULLs sort, because a registry variable can reverse
 * that. Frames must count ROWS, because an explicit RANGE frame allows only
 * one sort key.
 */
static const Syntax db2_syntax = {
	.features = FEATURES_STANDARD,
	.quirks = QUIRK_ROW_FRAMES_ONLY,
	.lexical = LEX_NESTED_COMMENTS,
	.quote_open = '"',
	.quote_close = '"',
	.null_order = NULLS_SORT_UNKNOWN,
	.limit = FETCH_FIRST,
	.offset = OFFSET_ROWS,
	.limit_offset = OFFSET_FETCH_NEXT,
	.for_update = "WITH RS USE AND KEEP UPDATE LOCKS",
	.for_share = "WITH RS",
	.random = "RAND()",
};

static const Limits db2_limits = {
	.list_items = 1000,
	.statement_bytes = 2 * 1000 * 1000,
	.string_bytes = 16336, /* a binary literal's most */
	.decimal_digits = 31,
	.decimal_scale = 31,
	.summed_digits = 21, /* with dft_sqlmathwarn, an overflow is NULL */
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
	.normal_floats = true,
};

static const char *const db2_pinned[] = {"isolation", NULL};

#define ISOLATION "SET CURRENT ISOLATION = "

static const SessionRules db2_session = {
	.pinned_settings = db2_pinned,
	.set = "SET CURRENT $1 = $2",
	.set_schema = "SET SCHEMA $2",
	.transactions = TRANSACTIONS_FULL,

	/* Every level above cursor stability blocks writers. */
	.set_isolation = {ISOLATION "CS", ISOLATION "CS", ISOLATION "RR"},
	.savepoint = "SAVEPOINT $1 ON ROLLBACK RETAIN CURSORS",
	.rollback_to = "ROLLBACK TO SAVEPOINT $1",
	.release = "RELEASE SAVEPOINT $1",
	.ping = "SELECT 1 FROM sysibm.sysdummy1",
};

#define OF_TABLES "WHERE tabschema = $1{ AND tabname = $2}"

/* This expression spells a column's type with its modifiers and code page. */
#define TYPE \
	"RTRIM(typename) || CASE WHEN typename = 'DECIMAL' " \
	"THEN '(' || VARCHAR(length) || ',' || VARCHAR(scale) || ')' " \
	"WHEN typename = 'TIMESTAMP' THEN '(' || VARCHAR(scale) || ')' " \
	"WHEN typename IN ('CHARACTER', 'VARCHAR', 'BINARY', 'VARBINARY') " \
	"THEN '(' || VARCHAR(length) || ')' ELSE ' ' END || " \
	"CASE WHEN typename NOT IN ('CHARACTER', 'VARCHAR') THEN ' ' " \
	"WHEN codepage = 0 THEN ' FOR BIT DATA' " \
	"WHEN codepage <> 1208 THEN ' CCSID ' || VARCHAR(codepage) " \
	"WHEN LENGTH('') IS NULL THEN ' VARCHAR2' ELSE ' ' END"

/* This subquery lists the schema's relations of one kind: T or V. */
#define NAMES_OF_TYPE(type) \
	"(SELECT tabname FROM syscat.tables WHERE tabschema = $1 " \
	"AND type = '" type "')"

/* With dft_sqlmathwarn, any computed column of a view may be NULL. */
#define IS_NULLABLE "\"NULLS\" = 'Y' OR tabname IN " NAMES_OF_TYPE("V")

/* This expression gives COLUMN_FILL. */
#define FILL \
	"CASE WHEN \"IDENTITY\" = 'Y' THEN 'identity' " \
	"WHEN \"GENERATED\" = 'A' THEN 'generated' " \
	"WHEN \"DEFAULT\" IS NOT NULL THEN 'default' END"

/*
 * The catalog does not list what a DELETE reaches behind a view, an alias or a
 * nickname. This condition is true of those.
 */
#define MAY_HIDE_EFFECTS "$2 NOT IN " NAMES_OF_TYPE("T")

/*
 * Db2 pads the names of schemas to eight bytes, and gives -1 for no
 * statistics.
 */
static const CatalogQueries db2_catalog = {
	.schemas = "SELECT RTRIM(schemaname), CASE WHEN schemaname LIKE 'SYS%' "
			   "OR schemaname IN ('NULLID', 'SQLJ') THEN 1 ELSE 0 END, "
			   "CASE WHEN schemaname = CURRENT_SCHEMA THEN 1 ELSE 0 END "
			   "FROM syscat.schemata",
	.tables =
		"SELECT RTRIM(tabschema), tabname, CASE WHEN type = 'V' "
		"THEN 1 ELSE 0 END, NULLIF(card, -1), remarks, 1 "
		"FROM syscat.tables " OF_TABLES " AND type IN ('T', 'V', 'S', 'N')",
	.columns =
		"SELECT RTRIM(tabschema), tabname, colname, colno + 1, RTRIM(" TYPE
		"), CASE WHEN " IS_NULLABLE " THEN 1 ELSE 0 END, NULL, remarks, " FILL
		", NULLIF(colcard, -1) FROM syscat.columns " OF_TABLES,
	.indexes =
		"SELECT RTRIM(tabschema), tabname, i.indname, "
		"CASE WHEN uniquerule = 'P' THEN 1 ELSE 0 END, "
		"CASE WHEN uniquerule <> 'D' THEN 1 ELSE 0 END, colseq, colname, "
		"CASE colseq WHEN 1 THEN NULLIF(firstkeycard, -1) END "
		"FROM syscat.indexes i JOIN syscat.indexcoluse k "
		"ON k.indschema = i.indschema AND k.indname = i.indname " OF_TABLES
		" AND colorder <> 'I' AND indextype IN ('REG', 'CLUS', 'RCT')",
	.delete_effects =
		"SELECT CASE WHEN tabschema = $1 THEN tabname ELSE '' END "
		"FROM syscat.\"REFERENCES\" WHERE reftabschema = $1 "
		"AND reftabname = $2 AND deleterule IN ('C', 'N') "
		"AND NOT (tabschema = $1 AND tabname = $2) "
		"UNION ALL SELECT '' FROM syscat.triggers WHERE tabschema = $1 "
		"AND tabname = $2 AND eventdelete = 'Y' "
		"UNION ALL SELECT '' FROM sysibm.sysdummy1 WHERE " MAY_HIDE_EFFECTS,
	.hides_collations = true,
};

#define BYTES	"VARBINARY($1)"
#define HAS_NUL "POSSTR($1, X'00') > 0"

/*
 * This expression gives the timestamp that PostgreSQL reads. To Db2, 24:00:00
 * is less than the next day's midnight, but PostgreSQL takes the two for the
 * same. The last day of the year 9999 has no next one, so its last microsecond
 * stands in.
 */
#define NEXT_MIDNIGHT \
	"CASE WHEN HOUR($1) = 24 AND DAYS($1) < 3652059 " \
	"THEN CAST(DATE(DAYS($1) + 1) AS TIMESTAMP(6)) " \
	"WHEN HOUR($1) = 24 THEN TIMESTAMP '9999-12-31 23:59:59.999999' " \
	"ELSE CAST($1 AS TIMESTAMP(6)) END"

static const TypeRule db2_types[] = {
	{"character", BPCHAROID, CLASS_TEXT, MODIFIER_LENGTH, TYPE_TRIMMED,
	 .value = "RTRIM($1)", .invalid = HAS_NUL},
	{"varchar", VARCHAROID, CLASS_TEXT, MODIFIER_LENGTH, .invalid = HAS_NUL},
	{"character for bit data", BYTEAOID, CLASS_OPAQUE},
	{"varchar for bit data", BYTEAOID, CLASS_OPAQUE},
	{"xml", TEXTOID, CLASS_OPAQUE, .read = "XMLSERIALIZE($1 AS CLOB(2G))"},

	{"time", TIMEOID, CLASS_OPAQUE, MODIFIER_FRACTION},
	{"timestamp", TIMESTAMPOID, CLASS_TIMESTAMP, MODIFIER_FRACTION,
	 READ_ROUNDED(NEXT_MIDNIGHT)},

	/* A BINARY is padded with zeros, also in a comparison. */
	{"binary", BYTEAOID, CLASS_OPAQUE},
	{NULL},
};

#define LENGTH	  "CHARACTER_LENGTH($1, CODEUNITS32)"
#define NOT_ASCII "OCTET_LENGTH($1) <> " LENGTH

static const Rule db2_rules[] = {
	{OP_LITERAL, CLASS_BYTES, "BX'$1'"},

	{OP_EQUALITY_KEY, CLASS_TEXT, BYTES},
	{OP_SORT_KEY, CLASS_TEXT, BYTES},
	{OP_LOOSE_EQUAL, CLASS_TEXT | CLASS_BYTES, "($1 = $2)"},
	{OP_PLAIN_LIKE, CLASS_TEXT, "(BLOB($1) LIKE BLOB($2))"},

	/*
	 * A database that imitates Oracle divides integers as decimals.  With
	 * dft_sqlmathwarn, the least INTEGER divided by -1 would be NULL.
	 */
	{OP_DIVIDE, CLASS_INT, "BIGINT(BIGINT($1) / " DIVISOR ")"},
	{OP_MODULO, CLASS_INT, "MOD(BIGINT($1), " DIVISOR ")"},
	{OP_TO_TEXT, CLASS_INT, "VARCHAR(BIGINT($1))"},
	{OP_TO_DATE, CLASS_TIMESTAMP, "DATE(DAYS($1))"},

	{OP_LENGTH, CLASS_TEXT, LENGTH},
	{OP_OCTET_LENGTH, CLASS_TEXT | CLASS_BYTES, "OCTET_LENGTH($1)"},
	{OP_LOWER, CLASS_TEXT, "LOWER($1)", NOT_ASCII},
	{OP_UPPER, CLASS_TEXT, "UPPER($1)", NOT_ASCII},

	{OP_QUARTER, CLASSES_WALL_TIME, "QUARTER($1)"},
	{OP_DAY_OF_WEEK, CLASSES_WALL_TIME, "(DAYOFWEEK($1) - 1)"},
	{OP_ISO_DAY_OF_WEEK, CLASSES_WALL_TIME, "DAYOFWEEK_ISO($1)"},
	{OP_DAY_OF_YEAR, CLASSES_WALL_TIME, "DAYOFYEAR($1)"},
	{OP_ISO_WEEK, CLASSES_WALL_TIME, "WEEK_ISO($1)"},
	{OP_TRUNC_YEAR, CLASS_TIMESTAMP, "TRUNC_TIMESTAMP($1, 'YYYY')"},
	{OP_TRUNC_QUARTER, CLASS_TIMESTAMP, "TRUNC_TIMESTAMP($1, 'Q')"},
	{OP_TRUNC_MONTH, CLASS_TIMESTAMP, "TRUNC_TIMESTAMP($1, 'MM')"},
	{OP_TRUNC_DAY, CLASS_TIMESTAMP, "TRUNC_TIMESTAMP($1, 'DD')"},
	{OP_TRUNC_HOUR, CLASS_TIMESTAMP, "TRUNC_TIMESTAMP($1, 'HH24')"},
	{OP_TRUNC_MINUTE, CLASS_TIMESTAMP, "TRUNC_TIMESTAMP($1, 'MI')"},
	{OP_DAYS_BETWEEN, CLASS_DATE, "(DAYS($1) - DAYS($2))"},

	/* COUNT has only 32 bits. */
	{OP_COUNT, CLASSES_ALL, "COUNT_BIG($2$1)"},
	{OP_NONE},
};

/*
 * This does not affect the keys of text, which cannot hold a zero in
 * PostgreSQL.
 */
#define MAY_BE_PADDED "trailing zero bytes are not known to count"

static const Ban db2_blacklist[] = {
	{OP_EQUALITY_KEY, CLASS_BYTES, MAY_BE_PADDED},
	{OP_SORT_KEY, CLASS_BYTES, MAY_BE_PADDED},
	{OP_CONCAT, CLASS_TEXT,
	 "beyond 4000 bytes the result is a LONG VARCHAR, which cannot be sorted"},
	{OP_SUM, CLASS_FLOAT8,
	 "with dft_sqlmathwarn, a sum that overflows is NULL"},
	{OP_NONE},
};

static const TransactionRules db2_transactions = {
	.repeatable_read = ISOLATION "RR",
	.lock_timeout = {"SET CURRENT LOCK TIMEOUT $1",
					 "SET CURRENT LOCK TIMEOUT NULL", 1000},
};

static const ColumnType db2_column_types[] = {
	NUMBER_COLUMN_TYPES(31, "DOUBLE"),
	{NUMERICOID, "DECFLOAT(34)"},
	{BOOLOID, "BOOLEAN"},
	{VARCHAROID, "VARCHAR($1 CODEUNITS32)", 255},
	{BYTEAOID, "BLOB(1G)"},
	{DATEOID, "DATE"},
	{TIMESTAMPOID, "TIMESTAMP(6)"},
	{TIMESTAMPTZOID, "TIMESTAMP(6)"},
	{UUIDOID, "CHAR(36)"},
	{InvalidOid, "CLOB(1G)"},
};

/* This is the SQLCODE of a duplicate key. */
static const int db2_conflicts[] = {-803, 0};

/*
 * We use NEW TABLE, since FINAL TABLE fails if an AFTER trigger changes the
 * row.
 */
static const WriteRules db2_writes = {
	.features = WRITE_CHANGES | WRITE_MANY_ROWS | WRITE_WHOLE_SECONDS |
				WRITE_RETURNS_IN_ORDER,
	.conflict_codes = db2_conflicts,
	.insert_returning =
		"SELECT $3 FROM NEW TABLE ($1 $2) r1 ORDER BY INPUT SEQUENCE",
	.returned_as = "r1",
	.column_types = db2_column_types,
};

static const UrlRule db2_url_rules[] = {
	{"sslConnection", "false", "sslmode", "disable"},
	{"sslClientHostnameValidation", "off", "sslmode", "verify-ca"},
	{"sslClientHostnameValidation", "basic", "sslmode", "verify-full"},
	{"sslConnection", "true", "sslmode", "verify-full"},
	{"sslCertLocation", NULL, "sslrootcert", "$1"},
	{"loginTimeout", NULL, "connect_timeout", "$1"},
	{NULL},
};

static const UrlForm db2_url = {
	.rules = db2_url_rules,
	.schema_parameters = {"currentSchema"},
	.colon_starts_parameters = true,
};

const Dialect db2_dialect = {
	.name = "db2",
	.parent = &standard_dialect,
	.driver = "odbc",
	.default_port = 50000,
	.url = &db2_url,
	.united_queries = 100,
	.syntax = &db2_syntax,
	.limits = &db2_limits,
	.session = &db2_session,
	.transactions = &db2_transactions,
	.catalog = &db2_catalog,
	.writes = &db2_writes,
	.types = db2_types,
	.rules = db2_rules,
	.blacklist = db2_blacklist,
};
