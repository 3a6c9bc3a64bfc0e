/*-------------------------------------------------------------------------
 *
 * types.c
 *	  The column types and collations of MySQL's family.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "sources/mysql/mysql.h"
#include "utils/builtins.h"

/* WKB begins with its byte order and a type; EWKB may add an SRID to those. */
#define WORD_DIGITS	  8
#define HEADER_DIGITS (2 + WORD_DIGITS)
#define HAS_SRID	  0x20 /* in the most significant byte of the type */

/* clang-format off */
#define SIGNED(name, type, digits) \
	{name, type, CLASS_INT, .size = (digits)}
#define UNSIGNED(name, type, digits) \
	{name " unsigned", type, CLASS_INT, .flags = TYPE_UNSIGNED, \
	 .size = (digits)}

#define DECIMAL(name) \
	{name, NUMERICOID, CLASS_DECIMAL, MODIFIER_PRECISION, \
	 .guard = has_fraction, .computed = &computed_decimal}, \
	{name, NUMERICOID, CLASS_DECIMAL, MODIFIER_PRECISION}

/* As text a FLOAT has six digits, and a DOUBLE(m,d) compares to d places. */
#define WIDENED(name, type, class) \
	{name, type, class, .read = "($1 * 1e0)", .value = "($1 * 1e0)"}

#define STRING(name, type, modifier, length, ...) \
	{name, type, CLASS_TEXT, modifier, .size = (length), .flags = __VA_ARGS__, \
	 .invalid = "INSTR(CAST(CONVERT($1 USING utf8mb4) AS BINARY), X'00') > 0"}

/* NULLIF would do, but MySQL rounds its result to seconds in date functions. */
#define DATED(name, type, class) \
	{name, type, class, MODIFIER_FRACTION, TYPE_ZERO_IS_NULL, \
	 .value = "CASE WHEN $1 <> 0 THEN $1 END", \
	 .invalid = "(YEAR($1) = 0 OR MONTH($1) = 0 OR DAYOFMONTH($1) = 0 OR " \
				"DAYOFMONTH($1) > DAYOFMONTH(LAST_DAY($1)))"}

/*
 * The stored form is the SRID and then WKB, in little-endian order and with
 * longitude first.  EWKB has a flag in the type, and the SRID after that.
 */
#define STORED(from, count) "SUBSTRING(CAST($1 AS BINARY), " from count ")"
#define AS_EWKB \
	"IF(ST_SRID($1) = 0, " STORED("5", "") ", CONCAT(" STORED("5", ", 4") \
	", X'20', " STORED("1", ", 4") ", " STORED("10", "") "))"
#define GEOMETRY(name) \
	{name, BYTEAOID, CLASS_OPAQUE, .read = AS_EWKB, \
	 .construct = mysql_construct_geometry}
/* clang-format on */

/* Returns true for TINYINT(1) and BIT(1), which hold flags. */
static bool
has_width_one(const RemoteType *remote)
{
	return remote->modifiers[0] == 1;
}

/* Returns true for a DOUBLE that was declared without (m,d). */
static bool
has_no_scale(const RemoteType *remote)
{
	return remote->modifiers[1] == UNBOUNDED;
}

/* Returns true for a DECIMAL with digits after the point. */
static bool
has_fraction(const RemoteType *remote)
{
	return remote->modifiers[1] > 0;
}

/*
 * Returns true for the type of a view's NULL, which a result describes as
 * text.
 */
static bool
has_width_zero(const RemoteType *remote)
{
	return remote->modifiers[0] == 0;
}

/* A quotient has more digits than its type, and only shows them to SQL. */
static const TypeRule computed_decimal = {
	"decimal",			NUMERICOID,		CLASS_DECIMAL,
	MODIFIER_PRECISION, TYPE_UNINDEXED, .value = "ROUND($1, $2)"};

/* Out of a function or a subquery, a BIT arrives as decimal digits. */
static const TypeRule computed_bit = {"bit",
									  BOOLOID,
									  CLASS_BOOL,
									  .flags = TYPE_UNINDEXED,
									  .read = "($1 = 1)",
									  .value = "($1 = 1)"};

static const TypeRule computed_bits = {
	"bit", BITOID, CLASS_OPAQUE, MODIFIER_LENGTH,
	.read = "UNHEX(LPAD(HEX($1 + 0), 16, '0'))"};

const TypeRule mysql_types[] = {
	{"tinyint", INT2OID, CLASS_INT, .flags = TYPE_MAY_BE_FLAG, .size = 3,
	 .guard = has_width_one},
	{"tinyint unsigned", INT2OID, CLASS_INT,
	 .flags = TYPE_MAY_BE_FLAG | TYPE_UNSIGNED, .size = 3,
	 .guard = has_width_one},
	SIGNED("tinyint", INT2OID, 3),
	SIGNED("smallint", INT2OID, 5),
	SIGNED("mediumint", INT4OID, 7),
	SIGNED("int", INT4OID, 10),
	SIGNED("bigint", INT8OID, 19),
	UNSIGNED("tinyint", INT2OID, 3),
	UNSIGNED("smallint", INT4OID, 5),
	UNSIGNED("mediumint", INT4OID, 8),
	UNSIGNED("int", INT8OID, 10),
	{"bigint unsigned", NUMERICOID, CLASS_DECIMAL, MODIFIER_DIGITS,
	 TYPE_UNSIGNED, 20},

	/* A bare YEAR takes 24 to mean 2024. */
	{"year", INT2OID, CLASS_INT, .flags = TYPE_UNINDEXED | TYPE_YEAR, .size = 4,
	 .value = "CAST($1 AS SIGNED)",
	 .assign = "IF($1 BETWEEN 1 AND 99, -1, $1)"},

	DECIMAL("decimal"),
	DECIMAL("decimal unsigned"),
	WIDENED("float", FLOAT4OID, CLASS_FLOAT4),
	WIDENED("float unsigned", FLOAT4OID, CLASS_FLOAT4),
	{"double", FLOAT8OID, CLASS_FLOAT8, .guard = has_no_scale},
	WIDENED("double", FLOAT8OID, CLASS_FLOAT8),
	WIDENED("double unsigned", FLOAT8OID, CLASS_FLOAT8),

	{"bit", BOOLOID, CLASS_BOOL, .flags = TYPE_UNINDEXED,
	 .guard = has_width_one, .value = "($1 = 1)", .computed = &computed_bit},
	{"bit", BITOID, CLASS_OPAQUE, MODIFIER_LENGTH, .computed = &computed_bits},

	STRING("char", VARCHAROID, MODIFIER_LENGTH, 0, TYPE_TRIMMED,
		   .assign = "IF($1 LIKE '% ', REPEAT('x', $2 + 1), $1)"),
	STRING("varchar", VARCHAROID, MODIFIER_LENGTH, 0, 0),
	STRING("tinytext", TEXTOID, MODIFIER_NONE, 255, 0),
	STRING("text", TEXTOID, MODIFIER_NONE, 65535, 0),
	STRING("mediumtext", TEXTOID, MODIFIER_NONE, 0, 0),
	STRING("longtext", TEXTOID, MODIFIER_NONE, 0, 0),
	STRING("enum", TEXTOID, MODIFIER_NONE, 255, TYPE_TRIMMED | TYPE_LABEL),

	/* An invalid value reads as '' too, but an index finds only the label. */
	STRING("enum with blank", TEXTOID, MODIFIER_NONE, 255,
		   TYPE_TRIMMED | TYPE_UNINDEXED | TYPE_LABEL),
	STRING("set", TEXTOID, MODIFIER_NONE, 0,
		   TYPE_TRIMMED | TYPE_UNINDEXED | TYPE_LABELS),
	{"json", JSONBOID, CLASS_JSON, .flags = TYPE_JSON_DOUBLES},

	{"binary", BYTEAOID, CLASS_OPAQUE, .guard = has_width_zero},
	{"varbinary", BYTEAOID, CLASS_OPAQUE, .guard = has_width_zero},
	{"binary", BYTEAOID, CLASS_BYTES, MODIFIER_LENGTH, TYPE_PADDED,
	 .assign = "IF(LENGTH($1) < $2, REPEAT('x', $2 + 1), $1)"},
	{"varbinary", BYTEAOID, CLASS_BYTES, MODIFIER_LENGTH},
	{"tinyblob", BYTEAOID, CLASS_BYTES, .size = 255},
	{"blob", BYTEAOID, CLASS_BYTES, .size = 65535},
	{"mediumblob", BYTEAOID, CLASS_BYTES},
	{"longblob", BYTEAOID, CLASS_BYTES},
	{"vector", BYTEAOID, CLASS_OPAQUE},

	DATED("date", DATEOID, CLASS_DATE),
	DATED("datetime", TIMESTAMPOID, CLASS_TIMESTAMP),
	{"timestamp", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ, MODIFIER_FRACTION,
	 TYPE_ZERO_IS_NULL | TYPE_UNIX_TIME, .read = "UNIX_TIMESTAMP($1)",
	 .value = "NULLIF(UNIX_TIMESTAMP($1), 0)", .invalid = "FALSE"},
	{"time", INTERVALOID, CLASS_INTERVAL, MODIFIER_FRACTION},

	GEOMETRY("geometry"),
	GEOMETRY("point"),
	GEOMETRY("linestring"),
	GEOMETRY("polygon"),
	GEOMETRY("multipoint"),
	GEOMETRY("multilinestring"),
	GEOMETRY("multipolygon"),
	GEOMETRY("geometrycollection"),
	GEOMETRY("geomcollection"),
	{NULL},
};

const TypeRule mariadb_types[] = {
	{"json", JSONBOID, CLASS_JSON},
	{"uuid", UUIDOID, CLASS_UUID},
	{"inet4", INETOID, CLASS_OPAQUE},
	{"inet6", INETOID, CLASS_OPAQUE},
	{NULL},
};

/* Returns the template that puts a literal under a collation. */
static const char *
collated_literal(const char *collation)
{
	return psprintf("CONVERT($1 USING %.*s) COLLATE %s",
					(int) strcspn(collation, "_"), collation, collation);
}

/*
 * Implements Dialect.fit_literal. A literal that the column's character set
 * cannot hold is an error. If we convert it first, it has question marks
 * instead, and the exact test rejects the rows that those happen to find.
 */
const char *
mysql_fit_literal(const char *collation)
{
	if (strncmp(collation, "utf8mb4_", strlen("utf8mb4_")) == 0)
		return NULL;
	return collated_literal(collation);
}

/*
 * Implements Dialect.caseless_literal. A language's collation may take "ch" for
 * a letter and "cH" for two, so only the neutral ones are listed. The literal
 * names the collation, and so still ignores case if the column stops doing so.
 */
const char *
mysql_caseless_literal(const char *collation)
{
	static const char *const collations[] = {
		"ascii_general_ci",	  "latin1_swedish_ci",	   "utf8_general_ci",
		"utf8_unicode_ci",	  "utf8mb3_general_ci",	   "utf8mb3_unicode_ci",
		"utf8mb4_general_ci", "utf8mb4_unicode_ci",	   "utf8mb4_unicode_520_ci",
		"utf8mb4_0900_ai_ci", "utf8mb4_uca1400_ai_ci",
	};

	for (size_t i = 0; i < lengthof(collations); i++)
	{
		if (strcmp(collation, collations[i]) == 0)
			return collated_literal(collation);
	}
	return NULL;
}

/*
 * Implements Dialect.bare_gaps. The Japanese character sets have two codes for
 * some characters, and a literal is converted to only one of them.
 */
int
mysql_bare_gaps(const char *collation)
{
	if (collation == NULL)
		return GAP_COLUMNS | GAP_BACKSLASH | GAP_NON_ASCII;
	if (strncmp(collation, "cp932_", strlen("cp932_")) == 0 ||
		strncmp(collation, "eucjpms_", strlen("eucjpms_")) == 0)
		return GAP_COLUMNS | GAP_NON_ASCII;
	if (strncmp(collation, "sjis_", strlen("sjis_")) == 0 ||
		strncmp(collation, "ujis_", strlen("ujis_")) == 0)
		return GAP_COLUMNS | GAP_BACKSLASH;
	return 0;
}

/*
 * Implements Dialect.finds_prefixes. LIKE 'abc%' reads an index up to 'abc'
 * and the collation's greatest character. Several collations have that wrong,
 * and then miss the rows that go on with an emoji or a control character.
 * Those listed here have it right.
 */
bool
mysql_finds_prefixes(const char *collation)
{
	return pg_str_endswith(collation, "_general_ci") ||
		   strcmp(collation, "latin1_swedish_ci") == 0 ||
		   strcmp(collation, "utf8mb4_0900_ai_ci") == 0 ||
		   strcmp(collation, "utf8mb4_uca1400_ai_ci") == 0 ||
		   strcmp(collation, "utf8mb4_unicode_520_ci") == 0;
}

/*
 * Returns the SQL for a geometry that is given in hexadecimal, as EWKB or WKB.
 *
 * The stored form is the SRID and then WKB, always with longitude first.  We
 * have the WKB parsed without its SRID, so that MySQL does not swap the axes.
 * MariaDB makes NULL of what it cannot parse, but refuses to store a string.
 */
char *
mysql_construct_geometry(const char *spelling, const char *text, bool is_array,
						 const char **problem)
{
	char *hex = pstrdup(text + (strncmp(text, "\\x", 2) == 0 ? 2 : 0));
	size_t length = strlen(hex);
	char srid[] = "00000000";
	bool is_little_endian;
	char *flag_digits;
	char flags;

	*problem = "the value is not a geometry in EWKB";
	if (length < HEADER_DIGITS + WORD_DIGITS || length % 2 != 0 ||
		strspn(hex, "0123456789abcdefABCDEF") != length)
		return NULL;

	is_little_endian = hex[1] == '1';
	flag_digits = hex + (is_little_endian ? HEADER_DIGITS - 2 : 2);
	hex_decode(flag_digits, 2, &flags);
	if (flags & HAS_SRID)
	{
		char *word = hex + HEADER_DIGITS;

		for (int i = 0; i < WORD_DIGITS; i += 2)
			memcpy(srid + i,
				   word + (is_little_endian ? i : WORD_DIGITS - 2 - i), 2);
		memmove(word, word + WORD_DIGITS, strlen(word + WORD_DIGITS) + 1);
		flags &= ~HAS_SRID;
		hex_encode(&flags, 1, flag_digits);
	}
	return psprintf("IFNULL(CONCAT(X'%s', SUBSTRING(CAST(ST_GeomFromWKB(X'%s') "
					"AS BINARY), 5)), 'not WKB')",
					srid, hex);
}

/*
 * Adds the next character of a label, and returns what follows it.  OceanBase
 * escapes nothing, so what is no escape stands for itself.
 */
static const char *
read_character(StringInfo label, const char *c)
{
	if (c[0] == '\\' && (c[1] == 'n' || c[1] == 'r'))
	{
		appendStringInfoChar(label, c[1] == 'n' ? '\n' : '\r');
		return c + 2;
	}
	appendStringInfoChar(label, c[0]);
	return c + ((c[0] == '\'' || c[0] == '\\') && c[1] == c[0] ? 2 : 1);
}

/* Returns the labels of a type that is spelled enum('a','b') or set('a'). */
List *
mysql_parse_labels(const char *spelling)
{
	const char *c = spelling;
	List *labels = NIL;

	while ((c = strchr(c, '\'')) != NULL)
	{
		StringInfoData label;

		initStringInfo(&label);
		c++;
		while (*c != '\0' && !(c[0] == '\'' && (c[1] == ',' || c[1] == ')')))
			c = read_character(&label, c);
		labels = lappend(labels, label.data);
		c += *c != '\0';
	}
	return labels;
}

#define HYPHENATED(digits) \
	"INSERT(INSERT(INSERT(INSERT(" digits \
	", 9, 0, '-'), 14, 0, '-'), 19, 0, '-'), 24, 0, '-')"
#define AS_TEXT(string) "LOWER(CONVERT(" string " USING utf8mb4))"

/*
 * Implements Dialect.map_column, for UUIDs in columns of strings.  Where the
 * collation ignores case, the index finds either, so both may be stored.
 */
void
mysql_map_column(const ColumnStorage *column, MappedType *mapped)
{
	StoredAs as = column->stored_as;

	if (column->local_type != UUIDOID)
		return;
	if (as == STORED_BYTES && mapped->rule->class == CLASS_BYTES)
		map_stored_uuid(column, mapped, as, HYPHENATED(AS_TEXT("HEX($1)")));
	else if ((as == STORED_HEX || as == STORED_TEXT) &&
			 mapped->rule->class == CLASS_TEXT)
	{
		map_stored_uuid(column, mapped, as,
						as == STORED_HEX ? HYPHENATED(AS_TEXT("$1"))
										 : AS_TEXT("$1"));
		if (mapped->form.text == TEXT_LOWER_CASE && column->collation != NULL &&
			pg_str_endswith(column->collation, "_ci"))
			mapped->form.text = TEXT_ANY;
	}
}
