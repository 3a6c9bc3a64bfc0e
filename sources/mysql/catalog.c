/*-------------------------------------------------------------------------
 *
 * catalog.c
 *	  The catalog queries of MySQL and MariaDB.
 *
 * MariaDB fills an information_schema table by opening each table that the
 * constant conditions leave, and has no index on the result.  So nothing here
 * is a join.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/mysql/mysql.h"

#define OF_TABLES "WHERE table_schema = $1{ AND table_name = $2}"

#define SCHEMAS \
	"SELECT schema_name, schema_name IN ('information_schema', 'mysql', " \
	"'performance_schema', 'sys'), " \
	"CAST(schema_name AS BINARY) <=> CAST(DATABASE() AS BINARY) " \
	"FROM information_schema.schemata"

#define TABLES \
	"SELECT table_schema, table_name, table_type LIKE '%VIEW', table_rows, " \
	"IF(table_type LIKE '%VIEW', NULL, NULLIF(table_comment, '')), " \
	"engine IN (SELECT engine FROM information_schema.engines " \
	"WHERE transactions = 'YES') " \
	"FROM information_schema.tables " OF_TABLES \
	" AND table_type NOT IN ('SEQUENCE', 'TEMPORARY')"

/* MariaDB's JSON is a LONGTEXT with a check constraint. */
#define TYPE_OR_JSON \
	"IF(data_type = 'longtext' AND CAST(CONCAT(table_name, '/json_valid(`', " \
	"REPLACE(column_name, '`', '``'), '`)') AS BINARY) IN " \
	"(SELECT CAST(CONCAT(table_name, '/', LEFT(check_clause, 90)) AS BINARY) " \
	"FROM information_schema.check_constraints " \
	"WHERE constraint_schema = $1{ AND table_name = $2}), 'json', " MYSQL_COLUMN_TYPE \
	")"

/* MariaDB shows the absence of a default as the word NULL. */
#define COLUMNS(type) \
	"SELECT table_schema, table_name, column_name, ordinal_position, " type \
	", is_nullable = 'YES', collation_name, NULLIF(column_comment, ''), " \
	"CASE WHEN extra LIKE '%auto_increment%' THEN 'identity' " \
	"WHEN generation_expression <> '' THEN 'generated' " \
	"WHEN column_default <> 'NULL' OR column_default = '' THEN 'default' " \
	"END, NULL FROM information_schema.columns " OF_TABLES

#define INDEXES \
	"SELECT table_schema, table_name, index_name, index_name = 'PRIMARY', " \
	"non_unique = 0, seq_in_index, column_name, cardinality " \
	"FROM information_schema.statistics " OF_TABLES \
	" AND index_type NOT IN ('FULLTEXT', 'SPATIAL')"

/*
 * MIN and MAX would scan an index that is descending, hidden or disabled, or
 * that also holds the history of its rows.
 */
#define INDEX_LEADERS \
	"SELECT DISTINCT table_name, column_name " \
	"FROM information_schema.statistics " \
	"WHERE table_schema = $1 AND table_name IN ($2) AND seq_in_index = 1 " \
	"AND table_name NOT IN (SELECT table_name FROM information_schema.tables " \
	"WHERE table_schema = $1 AND table_name IN ($2) " \
	"AND table_type = 'SYSTEM VERSIONED') " \
	"AND index_type = 'BTREE' AND collation = 'A' AND comment <> 'disabled'" \
	" /*!80000 AND is_visible = 'YES' */ /*M!100600 AND ignored = 'NO' */"

/* The histogram of an ENUM or a SET holds the numbers of its labels. */
#define MYSQL_DISTRIBUTIONS \
	"SELECT table_name, column_name, histogram ->> '$$.\"null-values\"', " \
	"IF(histogram ->> '$$.\"data-type\"' IN ('enum', 'set'), NULL, " \
	"CAST(histogram AS CHAR)), NULL, NULL, NULL " \
	"FROM information_schema.column_statistics " \
	"WHERE schema_name = $1 AND table_name IN ($2)"

#define MARIADB_DISTRIBUTIONS \
	"SELECT table_name, column_name, nulls_ratio, " \
	"CONVERT(min_value USING utf8mb4), CONVERT(max_value USING utf8mb4), " \
	"avg_frequency, " \
	"CONVERT(DECODE_HISTOGRAM(hist_type, histogram) USING utf8mb4) " \
	"FROM mysql.column_stats WHERE db_name = $1 AND table_name IN ($2) " \
	"AND nulls_ratio IS NOT NULL"

#define SHOWS_TABLE(schema, table) \
	"SELECT 1 FROM information_schema.tables " \
	"WHERE table_schema = '" schema "' AND table_name = '" table "'"

#define DELETE_EFFECTS \
	"SELECT IF(constraint_schema = $1, table_name, '') " \
	"FROM information_schema.referential_constraints " \
	"WHERE unique_constraint_schema = $1 AND referenced_table_name = $2 " \
	"AND delete_rule NOT IN ('RESTRICT', 'NO ACTION') " \
	"AND NOT (constraint_schema = $1 AND table_name = $2) " \
	"UNION ALL SELECT '' FROM information_schema.triggers " \
	"WHERE event_object_schema = $1 AND event_object_table = $2 " \
	"AND event_manipulation = 'DELETE'"

const CatalogQueries mysql_catalog = {
	.schemas = SCHEMAS,
	.tables = TABLES,
	.columns = COLUMNS(MYSQL_COLUMN_TYPE),
	.indexes = INDEXES,
	.distributions = MYSQL_DISTRIBUTIONS,
	.read_distribution = mysql_read_distribution,
	.shows_distributions =
		SHOWS_TABLE("information_schema", "COLUMN_STATISTICS"),
	.index_leaders = INDEX_LEADERS,
	.delete_effects = DELETE_EFFECTS,
	.show_columns = "SHOW COLUMNS FROM $1",
	.parse_labels = mysql_parse_labels,
	.schema_is_database = true,
	.ignores_column_case = true,
};

const CatalogQueries mariadb_catalog = {
	.schemas = SCHEMAS,
	.tables = TABLES,
	.columns = COLUMNS(TYPE_OR_JSON),
	.indexes = INDEXES,
	.distributions = MARIADB_DISTRIBUTIONS,
	.read_distribution = mariadb_read_distribution,
	.shows_distributions = SHOWS_TABLE("mysql", "column_stats"),
	.index_leaders = INDEX_LEADERS,
	.delete_effects = DELETE_EFFECTS,
	.show_columns = "SHOW COLUMNS FROM $1",
	.parse_labels = mysql_parse_labels,
	.schema_is_database = true,
	.ignores_column_case = true,
};
