/*-------------------------------------------------------------------------
 *
 * error.c
 *	  Reporting a driver's failure as an error of PostgreSQL's.
 *
 * Drivers speak UTF-8, so this file also converts statements and messages from
 * and to the database's encoding.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "connection/connection.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

/*
 * An error shows this much of a statement, which may hold megabytes of values.
 */
#define CONTEXT_SQL_BYTES 2000

/* Fills in a failure that this layer has found by itself. */
void
failure_set(DriverError *error, FailureKind kind, const char *sqlstate,
			const char *message)
{
	memset(error, 0, sizeof(DriverError));
	error->kind = kind;
	strlcpy(error->sqlstate, sqlstate, sizeof(error->sqlstate));
	strlcpy(error->message, message, sizeof(error->message));
}

/* Returns whether the link can only be closed after this failure. */
bool
failure_ends_link(const DriverError *error)
{
	return error->kind >= FAILURE_RESOLVE;
}

/* Returns the error code that stands for a failure. */
int
failure_errcode(const DriverError *error)
{
	const char *state = error->sqlstate;

	if (error->kind == FAILURE_NETWORK)
		return ERRCODE_CONNECTION_FAILURE;
	if (state[0] == '\0' || strcmp(state, "00000") == 0)
		return ERRCODE_FDW_ERROR;
	return MAKE_SQLSTATE(state[0], state[1], state[2], state[3], state[4]);
}

/*
 * Adds the server and the statement, which may be NULL, to an error's context.
 */
static int
errcontext_sql(const ServerConfig *config, const char *sql)
{
	int length;
	int shown;

	if (sql == NULL)
		return errcontext("remote server \"%s\"", config->name);

	length = (int) strlen(sql);
	shown = pg_mbcliplen(sql, length, CONTEXT_SQL_BYTES);
	return errcontext("remote SQL command on server \"%s\": %.*s%s",
					  config->name, shown, sql, shown < length ? "..." : "");
}

/*
 * Returns a hint if the statement was too long for the source, which may then
 * hang up without a word. Returns an empty string otherwise.
 */
static char *
length_hint(const ServerConfig *config, const char *sql)
{
	int limit = config->dialect->limits->statement_bytes;

	if (sql == NULL || limit == 0 || strlen(sql) <= (size_t) limit)
		return "";
	return psprintf(
		"The statement has %zu bytes, and the source takes %d by default. "
		"Raise its limit, or set federate_fdw.pushdown to \"none\" for this query.",
		strlen(sql), limit);
}

/* Raises the error of a failed statement, whose text may be NULL. */
void
raise_failure(const ServerConfig *config, const DriverError *error,
			  const char *sql)
{
	char *message = text_from_source(error->message);
	char *detail = text_from_source(error->detail);
	char *hint = text_from_source(error->hint);

	if (error->kind == FAILURE_NETWORK)
	{
		detail = message;
		hint = length_hint(config, sql);
		message =
			psprintf("lost the connection to server \"%s\"", config->name);
	}
	else if (error->kind == FAILURE_UNDEFINED ||
			 failure_errcode(error) == ERRCODE_UNDEFINED_COLUMN ||
			 failure_errcode(error) == ERRCODE_UNDEFINED_TABLE)
		hint = psprintf(
			"If the table has changed at the source, run SELECT * FROM federate_refresh(%s).",
			quote_literal_cstr(config->name));

	ereport(ERROR, errcode(failure_errcode(error)),
			errmsg_internal("%s", message),
			detail[0] ? errdetail_internal("%s", detail) : 0,
			hint[0] ? errhint("%s", hint) : 0, errcontext_sql(config, sql));
}

/*
 * Returns how to give an option of the server this value.  A server that this
 * transaction has defined, as federate_attach does, vanishes with the error, so
 * there is nothing to alter.
 */
static char *
how_to_set(const Connection *conn, const char *option, const char *value)
{
	const ServerConfig *config = conn->config;
	const char *action = "ADD";

	if (TransactionIdIsCurrentTransactionId(conn->server_version))
		return psprintf("add the parameter %s=%s to the URL", option, value);

	foreach_node(DefElem, present, GetForeignServer(config->serverid)->options)
	{
		if (strcmp(present->defname, option) == 0)
			action = "SET";
	}
	return psprintf("run ALTER SERVER %s OPTIONS (%s %s '%s')",
					quote_identifier(config->name), action, option, value);
}

/* Returns the ways past a failed TLS handshake. */
static char *
tls_hint(const Connection *conn)
{
	SslMode mode = conn->attempt.endpoint ? conn->attempt.endpoint->sslmode
										  : conn->config->sslmode;

	if (mode < SSLMODE_VERIFY_CA)
		return psprintf("To connect without encryption, %s.",
						how_to_set(conn, "sslmode", "disable"));

	return psprintf("To trust the source's certificate authority, %s. "
					"To encrypt without checking the certificate, %s. "
					"If the source has no TLS, %s.",
					how_to_set(conn, "sslrootcert", "/path/to/ca.pem"),
					how_to_set(conn, "sslmode", "require"),
					how_to_set(conn, "sslmode", "disable"));
}

/*
 * Returns what to do about a failed login, or an empty string.  A hint from the
 * driver or the source is more precise than ours.
 */
char *
connect_failure_hint(const Connection *conn)
{
	const Endpoint *endpoint = conn->attempt.endpoint;

	if (conn->failure.hint[0] != '\0')
		return text_from_source(conn->failure.hint);
	if (conn->failure.kind == FAILURE_TLS)
		return tls_hint(conn);
	if (endpoint == NULL)
		return "";

	switch (conn->failure.kind)
	{
		case FAILURE_RESOLVE:
			return psprintf(
				"Check the host name \"%s\". It is looked up on the PostgreSQL server's machine.",
				endpoint->host);
		case FAILURE_NETWORK:
			return psprintf(
				"Check that a %s server is running on host \"%s\", port %d, and that the PostgreSQL server's machine can reach it.",
				conn->config->scheme->name, endpoint->host, endpoint->port);
		case FAILURE_LOGIN:
			return "Check the user name, the password and the name of the database.";
		default:
			return "";
	}
}

/* Raises the error of a failed login, which is in Connection.failure. */
void
raise_connect_failure(const Connection *conn)
{
	const DriverError *error = &conn->failure;
	char *hint = connect_failure_hint(conn);

	if (error->kind == FAILURE_NO_PASSWORD)
		ereport(
			ERROR, errcode(ERRCODE_S_R_E_PROHIBITED_SQL_STATEMENT_ATTEMPTED),
			errmsg("password is required for server \"%s\"",
				   conn->config->name),
			errdetail(
				"A role that is not a superuser must log in with a password, and the source must ask for it."),
			errhint(
				"Give the user mapping a password, or have a superuser set its option password_required to false."));

	ereport(ERROR, errcode(ERRCODE_SQLCLIENT_UNABLE_TO_ESTABLISH_SQLCONNECTION),
			errmsg("could not connect to server \"%s\"", conn->config->name),
			errdetail_internal("%s%s%s", text_from_source(error->message),
							   error->detail[0] ? "\n" : "",
							   text_from_source(error->detail)),
			hint[0] ? errhint("%s", hint) : 0);
}

/*
 * Converts text to UTF-8. Returns the argument itself if that changes nothing.
 */
const char *
text_for_source(const char *text)
{
	if (text == NULL || GetDatabaseEncoding() == PG_UTF8)
		return text;
	return pg_server_to_any(text, (int) strlen(text), PG_UTF8);
}

/*
 * Appends as much text as can be converted from UTF-8, and returns its bytes.
 */
static int
append_convertible(StringInfo result, const char *text, int length)
{
	int encoding = GetDatabaseEncoding();
	Oid conversion = InvalidOid;
	int room;
	int taken;

	if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII)
	{
		taken = pg_encoding_verifymbstr(PG_UTF8, text, length);
		appendBinaryStringInfo(result, text, taken);
		return taken;
	}

	if (IsTransactionState())
		conversion = FindDefaultConversionProc(PG_UTF8, encoding);
	if (!OidIsValid(conversion))
	{
		for (taken = 0; taken < length && !IS_HIGHBIT_SET(text[taken]); taken++)
			appendStringInfoChar(result, text[taken]);
		return taken;
	}

	room = (int) Min((Size) length * MAX_CONVERSION_GROWTH + 1, MaxAllocSize);
	enlargeStringInfo(result, room);
	taken = pg_do_encoding_conversion_buf(
		conversion, PG_UTF8, encoding, (unsigned char *) text, length,
		(unsigned char *) result->data + result->len, room, true);
	result->len += (int) strlen(result->data + result->len);
	return taken;
}

/*
 * Converts a source's message to the database's encoding. What does not fit
 * becomes a question mark, since a conversion error would hide the message.
 */
char *
text_from_source(const char *text)
{
	const char *end = text + strlen(text);
	StringInfoData result;

	initStringInfo(&result);
	while ((text += append_convertible(&result, text, (int) (end - text))) <
		   end)
	{
		int length =
			pg_encoding_verifymbchar(PG_UTF8, text, (int) (end - text));

		appendStringInfoChar(&result, '?');
		text += Max(length, 1);
	}
	return result.data;
}
