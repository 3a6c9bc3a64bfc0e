/*-------------------------------------------------------------------------
 *
 * mysql.c
 *	  The dialects for MySQL and MariaDB: syntax, limits and URLs.
 *
 * MariaDB inherits from MySQL, and lists only where it differs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "sources/mysql/mysql.h"

const Syntax mysql_syntax = {
	.features = FEATURE_BOOLEAN_VALUES | FEATURE_JOIN | FEATURE_SUBQUERY |
				FEATURE_CORRELATION | FEATURE_WINDOW | FEATURE_GROUP_BY |
				FEATURE_NESTED_JOIN | FEATURE_ROW_IN | FEATURE_OVERFLOW_ERRORS,
	.lexical = LEX_HASH_COMMENTS,
	.quote_open = '`',
	.quote_close = '`',
	.strings = STRING_BACKSLASH,
	.null_order = NULLS_SORT_LOW,
	.limit = "LIMIT $1",
	.offset = "LIMIT 4611686018427387904 OFFSET $2", /* their sum must fit */
	.limit_offset = "LIMIT $1 OFFSET $2",
	.for_update = "FOR UPDATE",
	.for_share = "LOCK IN SHARE MODE",
	.random = "RAND()",
};

const Limits mysql_limits = {
	.statement_bytes = 16 * 1024 * 1024,
	.computed_size = 1024 * 1024,
	.joined_tables = 61,
	.sort_key_size = SORT_BYTES / 4 - 1,
	.decimal_digits = 65,
	.decimal_scale = 30,
	.summed_digits = 53, /* under GROUP BY, a sum stops at 65 nines */
	.fraction_digits = 6,
	.first_year = 1,
	.last_year = 9999,
	.interval_hours = 839,
};

#define ER_OUT_OF_SORTMEMORY 1038

#define SELECT		"SELECT "
#define SELECT_HINT SELECT "/*+"

/*
 * Returns the size of the sort buffer for a query's next try, or 0 if there is
 * to be none.
 *
 * MySQL 8 sorts the rows themselves, with every JSON, geometry and TEXT value
 * that the query uses, and fails if one row is too large for its buffer. Both
 * products fail if the keys are too long for it. No catalog tells how large
 * the values are, and a large buffer for every query would burden the source,
 * so a query is given one only after it has failed.
 */
static int64
next_buffer_size(const char *sql, int code, int retries)
{
	static const int megabytes[] = {16, 128, 1024, 4095};

	if (code != ER_OUT_OF_SORTMEMORY || retries >= lengthof(megabytes) ||
		strncmp(sql, SELECT, strlen(SELECT)) != 0)
		return 0;
	return (int64) megabytes[retries] * 1024 * 1024;
}

/*
 * Implements Dialect.with_sort_memory. MySQL reads only one comment for hints,
 * so ours joins any that is there.
 */
static char *
mysql_with_sort_memory(const char *sql, int code, int retries)
{
	int64 size = next_buffer_size(sql, code, retries);
	bool has_hint = strncmp(sql, SELECT_HINT, strlen(SELECT_HINT)) == 0;

	if (size == 0)
		return NULL;
	return psprintf(SELECT_HINT " SET_VAR(sort_buffer_size = %lld)%s%s",
					(long long) size, has_hint ? "" : " */ ",
					sql + strlen(has_hint ? SELECT_HINT : SELECT));
}

/* Implements Dialect.with_sort_memory. */
static char *
mariadb_with_sort_memory(const char *sql, int code, int retries)
{
	int64 size = next_buffer_size(sql, code, retries);

	if (size == 0)
		return NULL;
	return psprintf("SET STATEMENT sort_buffer_size = %lld FOR %s",
					(long long) size, sql);
}

/*
 * When MySQL 8 materializes a semi-join, it can lose a condition: one on a
 * view's computed column, or the whole WHERE clause inside an outer join.  Its
 * other strategies are sound, and so is materializing an IN that is no join.
 */
#define NO_MATERIALIZATION \
	"/*+ SET_VAR(optimizer_switch = 'materialization=off') */"

/* These rules map serverTimezone, where only Java knows the name CTT. */
/* clang-format off */
#define SERVER_TIME_ZONE \
	{"serverTimezone", "CTT", "time_zone", "Asia/Shanghai"}, \
	{"serverTimezone", NULL, "time_zone", "$1"}
/* clang-format on */

static const UrlRule mysql_url_rules[] = {
	{"sslMode", "disabled", "sslmode", "disable"},
	{"sslMode", "preferred", "sslmode", "prefer"},
	{"sslMode", "required", "sslmode", "require"},
	{"sslMode", "verify_ca", "sslmode", "verify-ca"},
	{"sslMode", "verify_identity", "sslmode", "verify-full"},
	{"sslMode", NULL, "sslmode", "$1"},
	{"ssl-mode", "disabled", "sslmode", "disable"},
	{"ssl-mode", "preferred", "sslmode", "prefer"},
	{"ssl-mode", "required", "sslmode", "require"},
	{"ssl-mode", "verify_ca", "sslmode", "verify-ca"},
	{"ssl-mode", "verify_identity", "sslmode", "verify-full"},
	{"useSSL", "false", "sslmode", "disable"},
	{"verifyServerCertificate", "true", "sslmode", "verify-ca"},
	{"requireSSL", "true", "sslmode", "require"},
	{"useSSL", "true", "sslmode", "require"},
	SERVER_TIME_ZONE,
	{"connectTimeout", NULL, "connect_timeout", "$1ms"},
	{NULL},
};

const UrlForm mysql_url = {
	.rules = mysql_url_rules,
	.aliases = {"mysql2", "trilogy"},
};

static const FlawRule mysql_flaws[] = {
	{FLAW_SORTS_EMPTY_AS_NULL, PRODUCT_VERSION(8, 0, 28)},
	{FLAW_ON_HIDES_OUTER_COLUMNS, PRODUCT_VERSION(8, 0, 28)},
	{FLAW_ORDER_BY_WINDOW, PRODUCT_VERSION(8, 0, 28)},
	{FLAW_SUMS_STRAY_FLOATS, PRODUCT_VERSION(8, 0, 28)},
	{FLAW_JOINS_EMPTY_WITH_NULL, PRODUCT_VERSION(8, 0, 33)},
	{FLAW_NONE},
};

const Dialect mysql_dialect = {
	.name = "mysql",
	.driver = "mysql",
	.default_port = 3306,
	.windows_since = PRODUCT_VERSION(8, 0, 0),
	.united_queries = 400,
	.unites_in_order = true,
	.subqueries_hint = NO_MATERIALIZATION,
	.lone_in_hint = "/*+ SUBQUERY(MATERIALIZATION) */",
	.ordered_join = "STRAIGHT_JOIN",
	.oldest_version = PRODUCT_VERSION(5, 7, 0),
	.oldest_name = "MySQL 5.7",
	.identify = "SELECT @@version_comment",
	.url = &mysql_url,
	.syntax = &mysql_syntax,
	.limits = &mysql_limits,
	.session = &mysql_session,
	.zones = &mysql_zones,
	.transactions = &mysql_transactions,
	.catalog = &mysql_catalog,
	.writes = &mysql_writes,
	.flaws = mysql_flaws,
	.copy = &mysql_copy,
	.types = mysql_types,
	.rules = mysql_rules,
	.map_column = mysql_map_column,
	.fit_literal = mysql_fit_literal,
	.caseless_literal = mysql_caseless_literal,
	.bare_gaps = mysql_bare_gaps,
	.finds_prefixes = mysql_finds_prefixes,
	.with_sort_memory = mysql_with_sort_memory,
};

static const UrlRule mariadb_url_rules[] = {
	{"sslMode", "trust", "sslmode", "require"},
	{"sslMode", "disabled", "sslmode", "disable"},
	{"sslMode", "required", "sslmode", "require"},
	{"sslMode", "verify_ca", "sslmode", "verify-ca"},
	{"sslMode", "verify_full", "sslmode", "verify-full"},
	{"sslMode", "verify_identity", "sslmode", "verify-full"},
	{"sslMode", NULL, "sslmode", "$1"},
	{"useSsl", "false", "sslmode", "disable"},
	{"trustServerCertificate", "true", "sslmode", "require"},
	{"disableSslHostnameVerification", "true", "sslmode", "verify-ca"},
	{"useSsl", "true", "sslmode", "verify-full"},
	{"requireSSL", "true", "sslmode", "verify-full"},
	{"serverSslCert", NULL, "sslrootcert", "$1"},
	SERVER_TIME_ZONE,
	{"connectTimeout", NULL, "connect_timeout", "$1ms"},
	{NULL},
};

const UrlForm mariadb_url = {
	.rules = mariadb_url_rules,
};

const Dialect mariadb_dialect = {
	.name = "mariadb",
	.parent = &mysql_dialect,
	.driver = "mysql",
	.default_port = 3306,
	.product_word = "mariadb",
	.shares_scheme = true,
	.ordered_join = "STRAIGHT_JOIN",
	.oldest_version = PRODUCT_VERSION(10, 3, 0),
	.oldest_name = "MariaDB 10.3",
	.lacks_hash_join = true,
	.prefers_in = true,
	.united_queries = 400,
	.unites_in_order = true,
	.url = &mariadb_url,
	.syntax = &mysql_syntax,
	.limits = &mysql_limits,
	.session = &mariadb_session,
	.zones = &mariadb_zones,
	.transactions = &mariadb_transactions,
	.catalog = &mariadb_catalog,
	.writes = &mariadb_writes,
	.copy = &mariadb_copy,
	.types = mariadb_types,
	.rules = mariadb_rules,
	.map_column = mysql_map_column,
	.fit_literal = mysql_fit_literal,
	.caseless_literal = mysql_caseless_literal,
	.bare_gaps = mysql_bare_gaps,
	.finds_prefixes = mysql_finds_prefixes,
	.with_sort_memory = mariadb_with_sort_memory,
};
