/*-------------------------------------------------------------------------
 *
 * mysql.h
 *	  The parts that the dialects of MySQL's family share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_SOURCES_MYSQL_MYSQL_H
#define FEDERATE_SOURCES_MYSQL_MYSQL_H

#include "nodes/pg_list.h"
#include "sources/registry.h"

/* The source sorts and groups by no more than this many bytes of a value. */
#define SORT_BYTES 8192

/*
 * The login asks for utf8mb4 too, but a server may ignore that, or undo it in
 * init_connect; the ODBC driver refuses SET NAMES.  The timeouts would end the
 * statement or the session behind a paused cursor; their value is the greatest
 * that a server on Windows takes.  Notes would crowd out the warnings by which
 * a load is checked.
 */
#define MYSQL_SETTINGS \
	"SET character_set_client = utf8mb4, character_set_results = utf8mb4, " \
	"collation_connection = utf8mb4_general_ci, " \
	"autocommit = 0, completion_type = 'NO_CHAIN', " \
	"sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO," \
	"ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', " \
	"sql_auto_is_null = 0, sql_safe_updates = 0, sql_notes = 0, " \
	"net_write_timeout = 2147483, wait_timeout = 2147483"

/*
 * This spells a column's type without an ENUM's labels, without ZEROFILL, and
 * without any comment on the storage format.
 */
#define MYSQL_COLUMN_TYPE \
	"IF(data_type IN ('enum', 'set'), IF(column_type LIKE 'enum(''''%' OR " \
	"column_type LIKE 'enum(%,''''%', 'enum with blank', data_type), " \
	"REPLACE(SUBSTRING_INDEX(column_type, ' /*', 1), ' zerofill', ''))"

/* This makes the SessionRules of a member of the family, given its set-up. */
#define MYSQL_SESSION_RULES(statements) \
	{ \
		.setup = (statements), .pinned_settings = mysql_pinned_settings, \
		.set = "SET SESSION $1 = $2", .transactions = TRANSACTIONS_FULL, \
		.set_isolation = \
			{"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", \
			 "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", \
			 "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE"}, \
		.autocommit_on = "SET autocommit = 1", \
		.autocommit_off = "SET autocommit = 0", .savepoint = "SAVEPOINT $1", \
		.rollback_to = "ROLLBACK TO SAVEPOINT $1", .ddl_commits = true, \
		.read_only = "SET TRANSACTION READ ONLY", \
	}
/* clang-format on */

/* copy.c */
extern const CopyRules mysql_copy;
extern const CopyRules mariadb_copy;

/* histogram.c */
extern void mysql_read_distribution(char **details, double rows,
									Distribution *distribution);
extern void mariadb_read_distribution(char **details, double rows,
									  Distribution *distribution);

/* session.c */
extern const char *const mysql_pinned_settings[];
extern const SessionRules mysql_session;
extern const SessionRules mariadb_session;
extern const TransactionRules mysql_transactions;
extern const TransactionRules mariadb_transactions;

/* types.c */
extern const TypeRule mysql_types[];
extern const TypeRule mariadb_types[];

extern void mysql_map_column(const ColumnStorage *column, MappedType *mapped);
extern const char *mysql_fit_literal(const char *collation);
extern const char *mysql_caseless_literal(const char *collation);
extern int mysql_bare_gaps(const char *collation);
extern bool mysql_finds_prefixes(const char *collation);
extern char *mysql_construct_geometry(const char *spelling, const char *text,
									  bool is_array, const char **problem);
extern List *mysql_parse_labels(const char *spelling);

/* zones.c */
extern const ZoneRules mysql_zones;
extern const ZoneRules mariadb_zones;
extern const ZoneRules mysql_plain_zones;

#endif /* FEDERATE_SOURCES_MYSQL_MYSQL_H */
