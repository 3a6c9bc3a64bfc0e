/*-------------------------------------------------------------------------
 *
 * copy.c
 *	  What copying and syncing need to know about OceanBase.
 *
 * SHOW CREATE TABLE does not escape the labels of an ENUM, so it cannot be
 * parsed, and everything is read from the catalog.  Not every edition has a
 * catalog of events.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/mysql/copy.h"
#include "sources/oceanbase/oceanbase.h"

/* clang-format off */

/* The catalog shows the bytes of a default as they are, without the padding. */
#define DEFAULT_BYTES \
	"CONCAT('0x', HEX(column_default), REPEAT('00', IF(data_type = 'binary', " \
	"character_octet_length - LENGTH(column_default), 0)))"
#define IS_BYTES "(data_type LIKE '%binary' OR data_type LIKE '%blob')"

/*
 * If a string's default looks like an expression, we cannot tell which it is.
 * A constant instant is shown in the session's zone, and we want it in UTC.
 */
#define DEFAULT_SQL \
	"CASE WHEN data_type IN ('enum', 'set') THEN QUOTE(column_default) " \
	"WHEN " MAY_BE_EXPRESSION " " \
	"THEN IF(character_octet_length IS NULL, column_default, NULL) " \
	"WHEN " IS_BYTES " THEN " DEFAULT_BYTES " " \
	"WHEN data_type IN ('bit', 'timestamp', 'datetime') " \
	"AND column_default NOT LIKE '%-%' THEN column_default " \
	"WHEN data_type = 'timestamp' AND column_default NOT LIKE '0000%' " \
	"THEN QUOTE(CONVERT_TZ(column_default, @@time_zone, '+00:00')) " \
	"ELSE QUOTE(column_default) END"

/* This escapes the labels in a column's type, as MySQL would have. */
#define BARE_LABELS \
	"SUBSTRING(column_type, LENGTH(data_type) + 3, " \
	"CHAR_LENGTH(column_type) - LENGTH(data_type) - 4)"
#define ESCAPED_LABELS \
	"CONCAT('(''', REPLACE(REPLACE(REPLACE(" BARE_LABELS ", " \
	"'\\\\', '\\\\\\\\'), '''', ''''''), ''''',''''', ''','''), ''')')"

/* A key that names no action is shown with RESTRICT. */
#define FOREIGN_KEYS \
	"SELECT k.table_name, 'foreign key', k.constraint_name, k.column_name, " \
	"k.referenced_column_name, NULL, k.referenced_table_schema, " \
	"k.referenced_table_name, CONCAT_WS(' ', " \
	"CONCAT('ON DELETE ', NULLIF(r.delete_rule, 'RESTRICT')), " \
	"CONCAT('ON UPDATE ', NULLIF(r.update_rule, 'RESTRICT'))), NULL " \
	"FROM information_schema.key_column_usage k " \
	"JOIN information_schema.referential_constraints r " \
	"USING (constraint_name, table_name) " \
	"WHERE k.table_schema = $1 AND r.constraint_schema = $1 " \
	"AND k.referenced_table_name IS NOT NULL " \
	"ORDER BY k.ordinal_position, k.constraint_name"

#define CHECKS \
	"SELECT t.table_name, 'check', t.constraint_name, NULL, NULL, NULL, " \
	"NULL, NULL, c.check_clause, CONCAT('CHECK ', c.check_clause) " \
	"FROM information_schema.table_constraints t " \
	"JOIN information_schema.check_constraints c USING (constraint_name) " \
	"WHERE t.table_schema = $1 AND c.constraint_schema = $1 " \
	"AND t.constraint_type = 'CHECK' AND t.enforced = 'YES' " \
	"ORDER BY t.constraint_name"

/* A generated column shows its expression as its default too. */
static const char *const definitions[] = {
	OF_COLUMNS("'default'", DEFAULT_SQL,
			   "IF(" IS_BYTES ", " DEFAULT_BYTES ", column_default)",
			   "column_default IS NOT NULL AND generation_expression = ''"),
	INDEXES("TRUE"),
	FOREIGN_KEYS,
	CHECKS,
	OF_COLUMNS("data_type", ESCAPED_LABELS, "column_type",
			   "data_type IN ('enum', 'set')"),
	PROGRAMMED_DEFINITIONS,
	NULL,
};
/* clang-format on */

const CopyRules oceanbase_copy = {
	.definitions = definitions,
	.defaults = mysql_defaults,
	.checksums = &mysql_checksums,
};
