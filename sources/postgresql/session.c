/*-------------------------------------------------------------------------
 *
 * session.c
 *	  Settings, locks, two-phase commit and parallel reads on PostgreSQL.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/postgresql/postgresql.h"

/*
 * pg_catalog is searched first unless the path lists it.  So it is taken off,
 * and no function of the source's can stand in for a built-in one.
 */
#define WITHOUT_CATALOG(path) \
	"pg_catalog.btrim(pg_catalog.regexp_replace(" path ", " \
	"'(^|,) *\"?pg_catalog\"? *(?![^,])', '', 'gi'), ', ')"
#define USERS_PATH WITHOUT_CATALOG("pg_catalog.current_setting('search_path')")
#define URLS_PATH  WITHOUT_CATALOG("$1")

/*
 * The source's timeouts count the time for which a cursor is paused, so they
 * are lifted.  Settings that the source's release lacks are skipped.
 */
#define SET_UP(is_local) \
	"SELECT pg_catalog.set_config(name, value, " is_local ") FROM (VALUES " \
	"('search_path', " USERS_PATH "), ('client_encoding', 'UTF8'), " \
	"('standard_conforming_strings', 'on'), " \
	"('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'), " \
	"('extra_float_digits', '3'), ('bytea_output', 'hex'), " \
	"('array_nulls', 'on'), ('xmloption', 'content'), " \
	" ('transform_null_equals', 'off'), " \
	"('quote_all_identifiers', 'off'), ('gin_fuzzy_search_limit', '0'), " \
	"('statement_timeout', '0'), ('transaction_timeout', '0'), " \
	"('idle_in_transaction_session_timeout', '0'), " \
	"('idle_session_timeout', '0'), ('tcp_user_timeout', '0')) " \
	"setting (name, value) " \
	"WHERE pg_catalog.current_setting(name, true) IS NOT NULL"

#define SET_SCHEMA(is_local) \
	"SELECT pg_catalog.set_config('search_path', " URLS_PATH ", " is_local \
	"), " \
	"pg_catalog.set_config(" PATH_IS_CHOSEN ", 'on', " is_local ")"

/* In a string, the sign of an offset would be read as POSIX has it. */
/* clang-format off */
#define ZONE_RULES(set) \
	{set " TIME ZONE '$1'", set " TIME ZONE INTERVAL '$1' HOUR TO MINUTE"}
/* clang-format on */

/* Behind a pooler, our application_name is this and the session's number. */
#define NUMBERED "federate_fdw #"

static const char *const postgresql_setup[] = {SET_UP("false"), NULL};
static const char *const pooled_setup[] = {SET_UP("true"), NULL};

const ZoneRules postgresql_zones = ZONE_RULES("SET");
static const ZoneRules pooled_zones = ZONE_RULES("SET LOCAL");

static const PoolRules pool_rules = {
	.setup = pooled_setup,
	.set = "SET LOCAL $1 = $2",
	.set_schema = SET_SCHEMA("true"),
	.zones = &pooled_zones,
	.set_number = "SET LOCAL application_name = '" NUMBERED "$1'",
};

const char *const postgresql_pinned_settings[] = {
	"array_nulls",
	"bytea_output",
	"client_encoding",
	"datestyle",
	"extra_float_digits",
	"intervalstyle",
	"search_path",
	"standard_conforming_strings",
	"timezone",
	"transform_null_equals",
	NULL,
};

const SessionRules postgresql_session = {
	.setup = postgresql_setup,
	.pinned_settings = postgresql_pinned_settings,
	.set = "SET $1 = $2",
	.set_schema = SET_SCHEMA("false"),
	.transactions = TRANSACTIONS_FULL,
	.begin = {"BEGIN ISOLATION LEVEL READ COMMITTED",
			  "BEGIN ISOLATION LEVEL REPEATABLE READ",
			  "BEGIN ISOLATION LEVEL SERIALIZABLE"},
	.savepoint = "SAVEPOINT $1",
	.rollback_to = "ROLLBACK TO SAVEPOINT $1",
	.release = "RELEASE SAVEPOINT $1",
	.errors_abort = true,
	.read_only = "SET TRANSACTION READ ONLY",
	.verify = "SET CONSTRAINTS ALL IMMEDIATE",
	.pool = &pool_rules,
};

/*
 * The server is told from others by the microsecond at which it started.  That
 * also lets us recognize our own cluster.
 */
#define DESCRIBE_SESSION \
	"SELECT concat_ws(' ', pg_backend_pid(), " \
	"(extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint, " \
	"CASE WHEN pg_is_in_recovery() " \
	"THEN '" WORD_READ_ONLY " " WORD_STANDBY "' " \
	"WHEN current_setting('max_prepared_transactions') <> '0' " \
	"THEN '" WORD_PREPARES "' END)"

#define SESSION_NUMBER(pid) \
	"coalesce((SELECT substring(application_name FROM '^" NUMBERED \
	"([0-9]+)$') " \
	"FROM pg_stat_get_activity(" pid ")), " pid "::text)"

#define LIST_WAITS \
	"SELECT concat(" SESSION_NUMBER("l.pid") ", ' ', " SESSION_NUMBER( \
		"blocker") ") " \
				   "FROM pg_locks l, unnest(pg_blocking_pids(l.pid)) blocker WHERE NOT granted"

#define LIST_PREPARING \
	"SELECT query FROM pg_stat_activity WHERE state = 'active' " \
	"AND datname = current_database() AND query LIKE 'PREPARE TRANSACTION %'"

#define DESCRIBE_TRANSACTION(number) \
	"SELECT concat_ws(' ', " number ", " \
	"CASE WHEN pg_my_temp_schema() <> 0 THEN '" WORD_TEMPORARY "' END)"

/* pg_stat_activity has only the low 32 bits of a transaction's number. */
#define FIND_OUTCOME \
	"SELECT (SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity " \
	"WHERE backend_xid::text = ($1 % 4294967296)::text), " \
	"txid_status($1)"

/* clang-format off */
#define TRANSACTION_RULES(number, outcome) \
	.describe_session = DESCRIBE_SESSION, \
	.list_waits = LIST_WAITS, \
	.lock_tables = "LOCK TABLE $1 IN ACCESS SHARE MODE", \
	.lock_timeout = {"SET LOCAL lock_timeout = $1", \
					 "SET LOCAL lock_timeout TO DEFAULT", 1, true}, \
	.two_phase = { \
		.prepare = "PREPARE TRANSACTION $1", \
		.commit_prepared = "COMMIT PREPARED $1", \
		.rollback_prepared = "ROLLBACK PREPARED $1", \
		.list_prepared = "SELECT gid FROM pg_prepared_xacts " \
						 "WHERE database = current_database()", \
		.list_preparing = LIST_PREPARING, \
		.describe_transaction = DESCRIBE_TRANSACTION(number), \
		.find_outcome = (outcome), \
	}
/* clang-format on */

/* 9.6 cannot tell a transaction's outcome, so the low bits of its number do. */
static const TransactionRules transactions_of_9_6 = {TRANSACTION_RULES(
	"coalesce((SELECT transactionid::text FROM pg_locks "
	"WHERE pid = pg_backend_pid() AND locktype = 'transactionid' LIMIT 1), '0')",
	NULL)};

const TransactionRules postgresql_transactions = {
	TRANSACTION_RULES("coalesce(txid_current_if_assigned(), 0)", FIND_OUTCOME),
	.since = PRODUCT_VERSION(10, 0, 0),
	.older = &transactions_of_9_6,
};

/*
 * Several sessions read a table by ranges of ctid. The partitions of a table
 * are all read by the same ranges, so the largest one gives the number of
 * blocks. A grant on columns does not cover ctid, row security may depend on
 * the state of a session, and without TID scans each range is a full scan.
 */
#define BLOCKS \
	"(SELECT max(pg_relation_size(c.oid)) / current_setting('block_size')::int " \
	"FROM pg_class c LEFT JOIN pg_am a ON a.oid = c.relam " \
	"WHERE c.oid = t.id OR c.oid IN (SELECT relid FROM pg_partition_tree(t.id)) " \
	"HAVING has_table_privilege(t.id, 'SELECT') AND NOT bool_or(c.relrowsecurity) " \
	"AND current_setting('enable_tidscan')::bool AND bool_and(c.relkind = 'p' OR " \
	"a.amname IS NOT DISTINCT FROM 'heap' AND NOT c.relhassubclass))"

/* This is true if the source can spare connections for our workers. */
#define HAS_ROOM \
	"(SELECT sum(numbackends) FROM pg_stat_database) < " \
	"current_setting('max_connections')::int * 0.75 " \
	"AND NOT EXISTS (SELECT FROM pg_roles " \
	"WHERE rolname = session_user AND rolconnlimit >= 0) " \
	"AND NOT EXISTS (SELECT FROM pg_database " \
	"WHERE datname = current_database() AND datconnlimit >= 0)"

/* Workers would queue behind a session that is waiting for the leader. */
#define NO_LOCK_IS_AWAITED \
	"NOT EXISTS (SELECT FROM pg_locks " \
	"WHERE NOT granted AND mode = 'AccessExclusiveLock')"

const SharingRules postgresql_sharing = {
	.since = PRODUCT_VERSION(14, 0, 0),
	.export_snapshot = "SELECT pg_export_snapshot(), " BLOCKS " "
					   "FROM to_regclass($1) t (id) "
					   "WHERE " HAS_ROOM " AND " NO_LOCK_IS_AWAITED,
	.import_snapshot = "SET TRANSACTION SNAPSHOT $1",
	.from_block = "($1.ctid >= ('(' || $2 || ',0)')::tid)",
	.before_block = "($1.ctid < ('(' || $2 || ',0)')::tid)",
};
