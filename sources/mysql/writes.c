/*-------------------------------------------------------------------------
 *
 * writes.c
 *	  Writing to MySQL and MariaDB.
 *
 * INSERT IGNORE would hide every error, and ON DUPLICATE KEY UPDATE fires the
 * update triggers of the row that it meets.  So a conflict is left to fail.
 * The row is then sent again with IGNORE, which does not hide a trigger's errors.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/mysql/writes.h"

const int mysql_conflict_codes[] = {1022, 1062, 1169, 1586, 0};

/*
 * The columns of a row share 65,535 bytes, unless they are TEXT.  TIMESTAMP is
 * the only type that reads back as an instant.
 */
const ColumnType mysql_column_types[] = {
	{BOOLOID, "BIT(1)"},
	{INT2OID, "SMALLINT"},
	{INT4OID, "INT"},
	{INT8OID, "BIGINT"},
	{NUMERICOID, "DECIMAL($1,$2)", 65},
	{NUMERICOID, "DECIMAL(65,30)"},
	{FLOAT4OID, "FLOAT"},
	{FLOAT8OID, "DOUBLE"},
	{VARCHAROID, "VARCHAR($1)", 255},
	{BPCHAROID, "VARCHAR($1)", 255},
	{BYTEAOID, "LONGBLOB"},
	{BITOID, "BIT($1)", 64},
	{DATEOID, "DATE"},
	{TIMEOID, "TIME(6)"},
	{TIMESTAMPOID, "DATETIME(6)"},
	{TIMESTAMPTZOID, "TIMESTAMP(6) NULL"},
	{INTERVALOID, "TIME(6)"},
	{JSONOID, "JSON"},
	{JSONBOID, "JSON"},
	{UUIDOID, "CHAR(36)"},
	{InvalidOid, "LONGTEXT"},
};

const WriteRules mysql_writes = {
	MYSQL_WRITES,
	.column_defaults = COLUMN_DEFAULTS(QUOTED_DEFAULT),
	.identity_step = "SELECT @@auto_increment_increment",
	.eager_locks = {"FOR UPDATE $1", "FOR SHARE $1", PRODUCT_VERSION(8, 0, 1)},
};

const WriteRules mariadb_writes = {
	MYSQL_WRITES,
	.column_defaults = COLUMN_DEFAULTS("column_default"),
	.insert_returning = "$1 $2 RETURNING $3",
	.returning_since = PRODUCT_VERSION(10, 5, 0),
	.simultaneous = "SET STATEMENT sql_mode = "
					"'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,"
					"SIMULTANEOUS_ASSIGNMENT' FOR $1",
	.eager_locks = {"FOR UPDATE $1", "LOCK IN SHARE MODE $1",
					PRODUCT_VERSION(10, 6, 0)},
};
