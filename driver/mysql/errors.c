/*-------------------------------------------------------------------------
 *
 * errors.c
 *	  What MySQL's error numbers mean to PostgreSQL.
 *
 * MySQL's SQLSTATEs are coarse: every broken constraint is 23000.  The error
 * number tells more, and lets an exception handler that was written for a local
 * table work on a foreign one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <errmsg.h>
#include <mysqld_error.h>

#include "driver/mariadb_client.h"
#include "driver/mysql/link.h"

/* These are MySQL's numbers, which MariaDB's header lacks. */
#define MYSQL_MALFORMED_GTID_SET 1772
#define MYSQL_QUERY_TIMEOUT		 3024
#define MYSQL_INVALID_JSON_TEXT	 3140
#define MYSQL_LOCK_NOWAIT		 3572
#define MYSQL_CHECK_VIOLATED	 3819
#define MYSQL_IDLE_TIMEOUT		 4031

/* These are OceanBase's own. */
#define OCEANBASE_SESSION_KILLED   5066
#define OCEANBASE_CANNOT_SERIALIZE 6235

/*
 * A KnownError gives an error number PostgreSQL's SQLSTATE and a FailureKind.
 */
typedef struct KnownError
{
	unsigned int code;
	const char *sqlstate;
	FailureKind kind;
} KnownError;

static const KnownError known_errors[] = {
	{ER_DUP_KEY, "23505", FAILURE_STATEMENT},
	{ER_DUP_ENTRY, "23505", FAILURE_STATEMENT},
	{ER_DUP_UNIQUE, "23505", FAILURE_STATEMENT},
	{ER_DUP_ENTRY_WITH_KEY_NAME, "23505", FAILURE_STATEMENT},
	{ER_BAD_NULL_ERROR, "23502", FAILURE_STATEMENT},
	{ER_WARN_NULL_TO_NOTNULL, "23502", FAILURE_STATEMENT},
	{ER_NO_DEFAULT_FOR_FIELD, "23502", FAILURE_STATEMENT},
	{ER_NO_REFERENCED_ROW, "23503", FAILURE_STATEMENT},
	{ER_NO_REFERENCED_ROW_2, "23503", FAILURE_STATEMENT},
	{ER_ROW_IS_REFERENCED, "23503", FAILURE_STATEMENT},
	{ER_ROW_IS_REFERENCED_2, "23503", FAILURE_STATEMENT},
	{ER_CONSTRAINT_FAILED, "23514", FAILURE_STATEMENT},
	{MYSQL_CHECK_VIOLATED, "23514", FAILURE_STATEMENT},
	{ER_NO_PARTITION_FOR_GIVEN_VALUE, "23514", FAILURE_STATEMENT},
	{ER_VIEW_CHECK_FAILED, "44000", FAILURE_STATEMENT},

	{ER_DATA_TOO_LONG, "22001", FAILURE_STATEMENT},
	{WARN_DATA_TRUNCATED, "22001", FAILURE_STATEMENT},
	{ER_WARN_DATA_OUT_OF_RANGE, "22003", FAILURE_STATEMENT},
	{ER_DATA_OUT_OF_RANGE, "22003", FAILURE_STATEMENT},
	{ER_TRUNCATED_WRONG_VALUE, "22007", FAILURE_STATEMENT},
	{ER_DIVISION_BY_ZERO, "22012", FAILURE_STATEMENT},
	{ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, "22P02", FAILURE_STATEMENT},
	{MYSQL_INVALID_JSON_TEXT, "22P02", FAILURE_STATEMENT},
	{ER_WARN_ALLOWED_PACKET_OVERFLOWED, "54000", FAILURE_STATEMENT},
	{ER_CUT_VALUE_GROUP_CONCAT, "54000", FAILURE_STATEMENT},

	{ER_PARSE_ERROR, "42601", FAILURE_STATEMENT},
	{ER_TABLE_EXISTS_ERROR, "42P07", FAILURE_STATEMENT},
	{ER_NO_SUCH_TABLE, "42P01", FAILURE_UNDEFINED},
	{ER_BAD_TABLE_ERROR, "42P01", FAILURE_UNDEFINED},
	{ER_BAD_FIELD_ERROR, "42703", FAILURE_UNDEFINED},
	{ER_BAD_DB_ERROR, "3D000", FAILURE_UNDEFINED},

	{ER_ACCESS_DENIED_ERROR, "28000", FAILURE_STATEMENT},
	{ER_DBACCESS_DENIED_ERROR, "42501", FAILURE_STATEMENT},
	{ER_TABLEACCESS_DENIED_ERROR, "42501", FAILURE_STATEMENT},
	{ER_COLUMNACCESS_DENIED_ERROR, "42501", FAILURE_STATEMENT},
	{ER_SPECIFIC_ACCESS_DENIED_ERROR, "42501", FAILURE_STATEMENT},
	{ER_PROCACCESS_DENIED_ERROR, "42501", FAILURE_STATEMENT},

	{ER_LOCK_WAIT_TIMEOUT, "55P03", FAILURE_STATEMENT},
	{MYSQL_LOCK_NOWAIT, "55P03", FAILURE_STATEMENT},
	{ER_LOCK_DEADLOCK, "40P01", FAILURE_TRANSACTION},
	{ER_CHECKREAD, "40001", FAILURE_TRANSACTION},
	{ER_LOCK_TABLE_FULL, "53200", FAILURE_TRANSACTION},

	{ER_QUERY_INTERRUPTED, "57014", FAILURE_CANCELED},
	{ER_STATEMENT_TIMEOUT, "57014", FAILURE_CANCELED},
	{MYSQL_QUERY_TIMEOUT, "57014", FAILURE_CANCELED},

	/* The server hangs up after these. */
	{ER_CON_COUNT_ERROR, "53300", FAILURE_NETWORK},
	{ER_NET_PACKET_TOO_LARGE, "54000", FAILURE_NETWORK},
	{ER_SERVER_SHUTDOWN, "57P01", FAILURE_NETWORK},
	{ER_CONNECTION_KILLED, "57P01", FAILURE_NETWORK},
	{ER_NET_READ_ERROR, "08006", FAILURE_NETWORK},
	{ER_NET_READ_INTERRUPTED, "08006", FAILURE_NETWORK},
	{ER_NET_ERROR_ON_WRITE, "08006", FAILURE_NETWORK},
	{ER_NET_WRITE_INTERRUPTED, "08006", FAILURE_NETWORK},
	{OCEANBASE_SESSION_KILLED, "08006", FAILURE_NETWORK},
	{CR_SERVER_GONE_ERROR, "08006", FAILURE_NETWORK},
	{CR_SERVER_LOST, "08006", FAILURE_NETWORK},
	{CR_SERVER_LOST_EXTENDED, "08006", FAILURE_NETWORK},
	{CR_SSL_CONNECTION_ERROR, "08006", FAILURE_NETWORK},
	{CR_ERR_NET_READ, "08006", FAILURE_NETWORK},
	{CR_ERR_NET_WRITE, "08006", FAILURE_NETWORK},
	{CR_CONNECTION_ERROR, "08001", FAILURE_NETWORK},
	{CR_CONN_HOST_ERROR, "08001", FAILURE_NETWORK},
	{CR_UNKNOWN_HOST, "08001", FAILURE_RESOLVE},
};

/* Returns true if the error comes from the library and not from the server. */
static bool
is_client_error(unsigned int code)
{
	return (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) ||
		   (code >= CER_MIN_ERROR && code <= CR_MARIADB_LAST_ERROR);
}

/* Fills in *error for an error of an open session. sqlstate may be NULL. */
void
describe_error(DriverError *error, unsigned int code, const char *sqlstate,
			   const char *message)
{
	FailureKind kind =
		is_client_error(code) ? FAILURE_CLIENT : FAILURE_STATEMENT;
	const char *raised = strstr(message, MYSQL_RAISE_MARK);

	if (code == MYSQL_MALFORMED_GTID_SET && raised != NULL)
	{
		raised += strlen(MYSQL_RAISE_MARK);
		driver_fail(error, kind, "%.*s", (int) strcspn(raised, "'"), raised);
		driver_error_sqlstate(error, "22000");
		return;
	}

	/* Doris has one number for most of its errors. */
	if (code == ER_UNKNOWN_ERROR && strstr(message, "Unknown column '") != NULL)
		code = ER_BAD_FIELD_ERROR;

	/* MariaDB has the same number for an error that keeps the session. */
	if (code == MYSQL_IDLE_TIMEOUT && strstr(message, "inactivity") != NULL)
		kind = FAILURE_NETWORK;

	/* MySQL's newer numbers reach this far, but with other SQLSTATEs. */
	if (code == OCEANBASE_CANNOT_SERIALIZE && sqlstate != NULL &&
		strcmp(sqlstate, "25000") == 0)
		sqlstate = "40001";

	/* The class that the standard gives to a transaction's rollback */
	if (sqlstate != NULL && strncmp(sqlstate, "40", 2) == 0)
		kind = FAILURE_TRANSACTION;

	for (size_t i = 0; i < lengthof(known_errors); i++)
	{
		if (known_errors[i].code == code)
		{
			kind = known_errors[i].kind;
			sqlstate = known_errors[i].sqlstate;
		}
	}
	driver_fail(error, kind, "%s", message);
	error->code = (int) code;

	/* HY000 says only that something went wrong. */
	if (sqlstate != NULL && strcmp(sqlstate, "HY000") != 0)
		driver_error_sqlstate(error, sqlstate);
}

/* Fills in *error from the session's last error. */
void
describe_session_error(DriverError *error, MYSQL *mysql)
{
	describe_error(error, mysql_errno(mysql), mysql_sqlstate(mysql),
				   mysql_error(mysql));
}

/* Fills in *error from a row of SHOW WARNINGS. */
void
describe_warning(DriverError *error, MYSQL_ROW warning)
{
	describe_error(error, warning[1] ? strtoul(warning[1], NULL, 10) : 0, NULL,
				   warning[2] ? warning[2] : "");
	error->kind = FAILURE_STATEMENT;
}

/*
 * Fills in *error for a TCP connection that has failed.  The library's message
 * ends in errno's number.  If the failure came while it waited, that is still
 * EINPROGRESS, and the library has discarded the socket's own error.
 */
static void
describe_unreachable(DriverError *error, const char *message,
					 const LinkConfig *config)
{
	const char *number = strrchr(message, '(');
	int cause = number != NULL ? (int) strtol(number + 1, NULL, 10) : 0;
	char buffer[PG_STRERROR_R_BUFLEN];

	if (cause <= 0)
		return;
	driver_fail(error, FAILURE_NETWORK,
				"connection to server at \"%s\", port %d failed: %s",
				config->host, config->port,
				cause == EINPROGRESS
					? "Connection refused, or no route to host"
					: strerror_r(cause, buffer, sizeof(buffer)));
	driver_error_sqlstate(error, "08001");
}

/* Fills in *error from a login that has failed. */
void
describe_login_error(DriverError *error, MYSQL *mysql, const LinkConfig *config)
{
	unsigned int code = mysql_errno(mysql);

	describe_session_error(error, mysql);
	if (code == CR_SSL_CONNECTION_ERROR)
	{
		error->kind = FAILURE_TLS;
		driver_error_sqlstate(error, "08001");
	}
	else if (code == CR_CONNECTION_ERROR || code == CR_CONN_HOST_ERROR)
		describe_unreachable(error, mysql_error(mysql), config);
	else if (code == CR_PLUGIN_NOT_ALLOWED)
	{
		/* The library's message names the wrong plugin. */
		driver_fail(
			error, FAILURE_LOGIN,
			"the source asked for a way of logging in that could expose the password");
		driver_error_hint(
			error,
			"An account that needs mysql_clear_password can log in with sslmode verify-full.");
	}
	else if (error->kind < FAILURE_RESOLVE)
		error->kind = FAILURE_LOGIN;
}
