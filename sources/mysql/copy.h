/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  The parts of CopyRules that the dialects of MySQL's family share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_SOURCES_MYSQL_COPY_H
#define FEDERATE_SOURCES_MYSQL_COPY_H

#include "sources/mysql/mysql.h"

#define INDEXES(condition) \
	"SELECT table_name, CASE WHEN index_name = 'PRIMARY' THEN 'primary key' " \
	"WHEN index_type = 'FULLTEXT' THEN 'full-text index' " \
	"WHEN index_type IN ('SPATIAL', 'VECTOR') " \
	"THEN CONCAT(LOWER(index_type), ' index') " \
	"WHEN non_unique = 0 THEN 'unique key' ELSE 'index' END, " \
	"IF(index_name = 'PRIMARY', '0', index_name), column_name, " \
	"IF(collation = 'D', 'DESC', 'ASC'), sub_part, NULL, NULL, NULL, " \
	"COALESCE(/*!80013 expression, */ NULL) " \
	"FROM information_schema.statistics WHERE table_schema = $1 " \
	"AND " condition " ORDER BY seq_in_index, index_name"

/* clang-format off */
#define OF_COLUMNS(kind, sql, text, condition) \
	"SELECT table_name, " kind ", column_name, column_name, NULL, NULL, " \
	"NULL, NULL, " sql ", " text " FROM information_schema.columns " \
	"WHERE table_schema = $1 AND " condition " ORDER BY ordinal_position"

#define NAMED(table, kind, name, text, from) \
	"SELECT " table ", " kind ", " name ", NULL, NULL, NULL, NULL, NULL, " \
	"NULL, " text " FROM information_schema." from

/* These list what the source computes or runs by itself. */
#define PROGRAMMED_DEFINITIONS \
	OF_COLUMNS("'on update'", "NULL", "extra", "extra LIKE '%on update%'"), \
	OF_COLUMNS("'generated column'", "NULL", "generation_expression", \
			   "generation_expression <> ''"), \
	NAMED("table_name", "'view'", "table_name", "view_definition", \
		  "views WHERE table_schema = $1"), \
	NAMED("event_object_table", "'trigger'", "trigger_name", \
		  "CONCAT_WS(' ', action_timing, event_manipulation, " \
		  "'FOR EACH ROW', action_statement)", \
		  "triggers WHERE event_object_schema = $1"), \
	NAMED("NULL", "LOWER(routine_type)", "routine_name", \
		  "routine_definition", "routines WHERE routine_schema = $1")
/* clang-format on */

extern const DefaultRule mysql_defaults[];
extern const ChecksumRules mysql_checksums;

#endif /* FEDERATE_SOURCES_MYSQL_COPY_H */
