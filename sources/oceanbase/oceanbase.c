/*-------------------------------------------------------------------------
 *
 * oceanbase.c
 *	  OceanBase 4 in MySQL mode, where it differs from MySQL.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "dialect/dialect.h"
#include "sources/mysql/mysql.h"
#include "sources/mysql/writes.h"
#include "sources/oceanbase/oceanbase.h"

/*
 * By default a statement is ended after ten seconds.  The timeouts are in
 * microseconds, and sql_select_limit is a signed number.  The optimizer would
 * group below a join by a column's collation, though the join compares bytes.
 */
static const char *const oceanbase_setup[] = {
	MYSQL_SETTINGS
	", sql_select_limit = 9223372036854775807, "
	"ob_query_timeout = 31536000000000, ob_trx_timeout = 31536000000000, "
	"ob_trx_idle_timeout = 31536000000000, "
	"_optimizer_cost_based_transformation = 0",
	NULL,
};

static const SessionRules oceanbase_session =
	MYSQL_SESSION_RULES(oceanbase_setup);

/* It fails on an ENUM that is tested both bare and converted. */
static const TypeRule oceanbase_types[] = {
	{"enum", TEXTOID, CLASS_TEXT, .flags = TYPE_UNINDEXED | TYPE_LABEL,
	 .size = 255},
	{NULL},
};

/* An interval's count has only 32 bits. */
#define PLUS_MICROSECONDS(time, count) \
	"(" time " + INTERVAL (" count " DIV 60000000) MINUTE + " \
	"INTERVAL (" count " % 60000000) MICROSECOND)"
#define SHIFTED PLUS_MICROSECONDS("$1", "$2")
#define EPOCH_PLUS(seconds) \
	PLUS_MICROSECONDS("TIMESTAMP '1970-01-01 00:00:00'", \
					  "CAST(" seconds " * 1000000 AS SIGNED)")

static const Rule oceanbase_rules[] = {
	{OP_ADD_MICROSECONDS, CLASS_TIMESTAMP, SHIFTED,
	 "$1 IS NOT NULL AND IFNULL(YEAR(" SHIFTED "), 0) = 0"},
	{OP_READ, CLASS_TIMESTAMPTZ, EPOCH_PLUS("$1")},
	{OP_WALL_TIME, CLASS_TIMESTAMPTZ, EPOCH_PLUS("($1 + $2)")},
	{OP_NONE},
};

/*
 * In a waiter's row of the view, id2 is the session that holds the lock.  The
 * timeout is in microseconds.
 */
static const TransactionRules oceanbase_transactions = {
	.describe_session =
		"SELECT CONCAT_WS(' ', CONNECTION_ID(), CRC32(@@server_uuid))",
	.list_waits = "SELECT CONCAT(session_id, ' ', id2) "
				  "FROM oceanbase.V$OB_LOCKS WHERE block = 1",
	.lock_timeout = {"SET ob_trx_lock_timeout = $1 * 1000",
					 "SET ob_trx_lock_timeout = DEFAULT", 1},
};

/* All its row locks are exclusive, also those of LOCK IN SHARE MODE. */
static const WriteRules oceanbase_writes = {
	MYSQL_WRITES,
	.column_defaults =
		COLUMN_DEFAULTS("IF(" MAY_BE_EXPRESSION ", NULL, " QUOTED_DEFAULT ")"),
	.identity_step = "SELECT @@auto_increment_increment",
	.eager_locks = {"FOR UPDATE $1", "FOR UPDATE $1", .cannot_skip = true},
};

const Dialect oceanbase_dialect = {
	.name = "oceanbase",
	.parent = &mysql_dialect,
	.driver = "mysql",
	.default_port = 2881,
	.product_word = "oceanbase",
	.url = &mariadb_url,
	.united_queries = 100,
	.syntax = &mysql_syntax,
	.limits = &mysql_limits,
	.session = &oceanbase_session,
	.zones = &mysql_plain_zones,
	.transactions = &oceanbase_transactions,
	.catalog = &mysql_catalog,
	.writes = &oceanbase_writes,
	.copy = &oceanbase_copy,
	.types = oceanbase_types,
	.rules = oceanbase_rules,
	.map_column = mysql_map_column,
	.fit_literal = mysql_fit_literal,
	.bare_gaps = mysql_bare_gaps,
	.finds_prefixes = mysql_finds_prefixes,
};
