/*-------------------------------------------------------------------------
 *
 * copy.c
 *	  What copying and syncing need to know about MySQL and MariaDB.
 *
 * MariaDB hides the actions of foreign keys from an account that may only
 * SELECT, and each version lists check constraints in its own way. Both are
 * therefore read from SHOW CREATE TABLE.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/mysql/copy.h"
#include "utils/pg_crc.h"

/*
 * MariaDB appends the end of a row's life to each unique key of a table that
 * keeps its history. We copy the current rows, which are unique without it.
 */
#define COLUMN_ID "CAST(CONCAT(table_name, '/', column_name) AS BINARY)"
#define NOT_ROW_END \
	"(non_unique = 1 OR seq_in_index = 1 OR " COLUMN_ID " NOT IN " \
	"(SELECT " COLUMN_ID " FROM information_schema.columns " \
	"WHERE table_schema = $1 AND generation_expression = 'ROW END'))"

#define FOREIGN_KEYS \
	"SELECT table_name, 'foreign key', constraint_name, column_name, " \
	"referenced_column_name, NULL, referenced_table_schema, " \
	"referenced_table_name, NULL, NULL " \
	"FROM information_schema.key_column_usage WHERE table_schema = $1 " \
	"AND referenced_table_name IS NOT NULL " \
	"ORDER BY ordinal_position, constraint_name"

/* clang-format off */
/*
 * A constant instant is shown in the session's zone, and we want it in UTC. A
 * question mark may stand for a character that the catalog cannot show.
 */
#define DEFAULTS(sql, condition) \
	OF_COLUMNS("'default'", \
		"CASE WHEN column_default LIKE '%?%' THEN NULL " \
		"WHEN data_type = 'timestamp' AND column_default LIKE '%-__-__ %' " \
		"AND column_default NOT LIKE '%0000-00-00%' THEN QUOTE(CONVERT_TZ(" \
		"TRIM('''' FROM column_default), @@time_zone, '+00:00')) " \
		"ELSE " sql " END", "column_default", condition)

/*
 * MariaDB shows a default as SQL. MySQL shows a string bare, and puts a
 * backslash before each quote of an expression.
 */
#define UNESCAPED "REPLACE(column_default, '\\\\''', '''')"
#define MYSQL_DEFAULT \
	"CASE WHEN extra LIKE '%DEFAULT_GENERATED%' " \
	"THEN IF(LOCATE('\\\\', " UNESCAPED "), NULL, " UNESCAPED ") " \
	"WHEN data_type IN ('bit', 'timestamp', 'datetime') " \
	"AND column_default NOT LIKE '%-%' OR data_type LIKE '%binary' " \
	"AND column_default LIKE '0x%' THEN column_default " \
	"ELSE QUOTE(column_default) END"

#define OTHER_DEFINITIONS \
	FOREIGN_KEYS, \
	OF_COLUMNS("data_type", "column_type", "column_type", \
			   "data_type IN ('enum', 'set')"), \
	PROGRAMMED_DEFINITIONS, \
	NAMED("NULL", "'event'", "event_name", "event_definition", \
		  "events WHERE event_schema = $1"), \
	NAMED("NULL", "'sequence'", "table_name", "NULL", \
		  "tables WHERE table_schema = $1 AND table_type = 'SEQUENCE'")

static const char *const mysql_definitions[] = {
	DEFAULTS(MYSQL_DEFAULT, "column_default IS NOT NULL"),
	INDEXES("TRUE"),
	OTHER_DEFINITIONS,
	NULL,
};

static const char *const mariadb_definitions[] = {
	DEFAULTS("column_default", "column_default <> 'NULL'"),
	INDEXES(NOT_ROW_END),
	OTHER_DEFINITIONS,
	NAMED("table_name", "'history'", "table_name", "'WITH SYSTEM VERSIONING'",
		  "tables WHERE table_schema = $1 AND table_type = 'SYSTEM VERSIONED'"),
	NULL,
};
/* clang-format on */

const DefaultRule mysql_defaults[] = {
	{"current_timestamp", CLASSES_DATED, "CURRENT_TIMESTAMP"},
	{"now", CLASSES_DATED, "CURRENT_TIMESTAMP"},
	{"curdate", CLASSES_DATED, "CURRENT_DATE"},
	{"utc_timestamp", CLASS_TIMESTAMP, "(now() AT TIME ZONE 'UTC')"},
	{"uuid", CLASS_TEXT | CLASS_UUID, "gen_random_uuid()"},
	{"json_array", CLASS_JSON, "'[]'"},
	{"json_object", CLASS_JSON, "'{}'"},
	{NULL},
};

/* Computes what the source's CRC32() does. */
static uint32
hash_key(const char *text, size_t length)
{
	pg_crc32 crc;

	INIT_TRADITIONAL_CRC32(crc);
	COMP_TRADITIONAL_CRC32(crc, text, length);
	FIN_TRADITIONAL_CRC32(crc);
	return crc;
}

/*
 * The separator's explicit collation makes the whole row binary, so that
 * columns of any character sets can be mixed. A long value is hashed by
 * itself, because a concatenation beyond max_allowed_packet would be NULL.
 */
#define CHECKSUM_RULES(begin_hash, end_hash) \
	{ \
		.number = "$1", .short_string = "LENGTH($1), $1", \
		.other = begin_hash "$1" end_hash, .null_mark = "ISNULL($1)", \
		.sum = "MOD(SUM(CAST(CONV(LEFT(" begin_hash \
			   "CONCAT_WS(_binary ',' COLLATE `binary`, $1)" end_hash \
			   ", 16), 16, 10) AS UNSIGNED)), $2)", \
		.divide = "($1 DIV $2)", .key_text = "CONVERT($1 USING utf8mb4)", \
		.key_bytes = "LOWER(HEX($1))", .key_hash = "CRC32(CONCAT_WS('', $1))", \
		.hash_key = hash_key, \
	}

/* SHA-1 is the fastest of these hashes, but MySQL has deprecated it. */
const ChecksumRules mysql_checksums = CHECKSUM_RULES("SHA2(", ", 256)");
static const ChecksumRules mariadb_checksums = CHECKSUM_RULES("SHA1(", ")");

const CopyRules mysql_copy = {
	.definitions = mysql_definitions,
	.show_table = "SHOW CREATE TABLE $1",
	.defaults = mysql_defaults,
	.checksums = &mysql_checksums,
};

const CopyRules mariadb_copy = {
	.definitions = mariadb_definitions,
	.show_table = "SHOW CREATE TABLE $1",
	.defaults = mysql_defaults,
	.checksums = &mariadb_checksums,
};
