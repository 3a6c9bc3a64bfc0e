/*-------------------------------------------------------------------------
 *
 * writes.h
 *	  The parts of WriteRules that the dialects of MySQL's family share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_SOURCES_MYSQL_WRITES_H
#define FEDERATE_SOURCES_MYSQL_WRITES_H

#include "sources/registry.h"

#define REFERRERS \
	"SELECT table_name FROM information_schema.referential_constraints " \
	"WHERE constraint_schema = $1 AND unique_constraint_schema = $1 " \
	"AND referenced_table_name = $2 AND table_name <> $2"

#define INSERT_TRIGGERS \
	"SELECT 1 FROM information_schema.triggers " \
	"WHERE event_object_schema = $1 AND event_object_table = $2 " \
	"AND event_manipulation = 'INSERT' AND action_timing = 'BEFORE'"

#define COLUMN_DEFAULTS(sql) \
	"SELECT column_name, " sql " FROM information_schema.columns " \
	"WHERE table_schema = $1 AND table_name = $2"

/* MySQL shows a literal without its quotes, and MariaDB as it is written. */
#define QUOTED_DEFAULT \
	"IF(extra NOT LIKE '%DEFAULT_GENERATED%' AND data_type <> 'bit' AND " \
	"column_default NOT LIKE 'CURRENT_TIMESTAMP%', QUOTE(column_default), NULL)"

#define MYSQL_WRITES \
	.features = WRITE_CHANGES | WRITE_MANY_ROWS | WRITE_STRINGS_CONVERT | \
				WRITE_LEFT_TO_RIGHT | WRITE_WHOLE_SECONDS | \
				WRITE_LIMITED_LOCKS | WRITE_LOCKS_BEFORE_SORT | \
				WRITE_RETURNS_IN_ORDER, \
	.default_row = "() VALUES ()", .conflict_codes = mysql_conflict_codes, \
	.insert_ignoring = "INSERT IGNORE INTO", .list_warnings = "SHOW WARNINGS", \
	.count_warnings = "SHOW COUNT(*) WARNINGS", \
	.insert_triggers = INSERT_TRIGGERS, \
	.create_table = "CREATE TABLE $1 ($2) DEFAULT CHARSET = utf8mb4", \
	.column_types = mysql_column_types, .referrers = REFERRERS

extern const int mysql_conflict_codes[];
extern const ColumnType mysql_column_types[];

#endif /* FEDERATE_SOURCES_MYSQL_WRITES_H */
