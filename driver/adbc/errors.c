/*-------------------------------------------------------------------------
 *
 * errors.c
 *	  What the failure of an ADBC call means.
 *
 * ADBC's status codes are coarse, streams have none, and drivers seldom give a
 * SQLSTATE.  So for the drivers that we know, the words decide.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/adbc/session.h"

typedef struct Symptom
{
	SourceKind source;
	const char *words;
	FailureKind kind;
	const char *sqlstate;
} Symptom;

/* The first that fits counts.  Flight SQL servers often run on DuckDB. */
static const Symptom symptoms[] = {
	{SOURCE_FLIGHT, "handshake failed: EOF", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "handshake failed: unexpected EOF", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "handshake failed: read tcp", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "handshake failed: write tcp", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "authentication handshake failed", FAILURE_TLS},
	{SOURCE_FLIGHT, "remote error: tls:", FAILURE_TLS},
	{SOURCE_FLIGHT, "name resolver error", FAILURE_RESOLVE},
	{SOURCE_FLIGHT, "(Unavailable", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "code = Unavailable", FAILURE_NETWORK},

	{SOURCE_DUCKDB, "Could not set lock", FAILURE_STATEMENT, "55P03"},
	{SOURCE_DUCKDB, "attached in read-only mode", FAILURE_STATEMENT, "25006"},
	{SOURCE_DUCKDB, "Catalog Error: Table with name", FAILURE_UNDEFINED,
	 "42P01"},
	{SOURCE_DUCKDB, "does not have a column", FAILURE_UNDEFINED, "42703"},
	{SOURCE_DUCKDB, "Binder Error: Referenced column", FAILURE_UNDEFINED,
	 "42703"},
	{SOURCE_DUCKDB, "duplicate key", FAILURE_STATEMENT, "23505"},
	{SOURCE_DUCKDB, "NOT NULL constraint", FAILURE_STATEMENT, "23502"},
	{SOURCE_DUCKDB, "Constraint Error", FAILURE_STATEMENT, "23000"},
	{SOURCE_DUCKDB, "Conversion Error", FAILURE_STATEMENT, "22000"},
	{SOURCE_DUCKDB, "Out of Range Error", FAILURE_STATEMENT, "22003"},
	{SOURCE_DUCKDB, "Parser Error", FAILURE_STATEMENT, "42601"},
	{SOURCE_DUCKDB, "Permission Error", FAILURE_STATEMENT, "42501"},
};

static Symptom
diagnose(Session *session, AdbcStatusCode status, const char *message)
{
	if (status == ADBC_STATUS_CANCELLED || atomic_load(&session->stop))
		return (Symptom){.kind = FAILURE_CANCELED, .sqlstate = "57014"};

	for (size_t i = 0; i < lengthof(symptoms); i++)
	{
		if ((symptoms[i].source == session->kind ||
			 session->kind == SOURCE_FLIGHT) &&
			strcasestr(message, symptoms[i].words) != NULL)
			return symptoms[i];
	}
	if (status == ADBC_STATUS_UNAUTHENTICATED)
		return (Symptom){.kind = FAILURE_LOGIN, .sqlstate = "28000"};
	if (status == ADBC_STATUS_UNAUTHORIZED)
		return (Symptom){.sqlstate = "42501"};
	if (status == ADBC_STATUS_NOT_FOUND)
		return (Symptom){.kind = FAILURE_UNDEFINED, .sqlstate = "42704"};
	if (status == ADBC_STATUS_NOT_IMPLEMENTED)
		return (Symptom){.sqlstate = "0A000"};
	return (Symptom){.kind = FAILURE_STATEMENT};
}

bool
session_fail(Session *session, AdbcStatusCode status, const char *message)
{
	Symptom symptom;

	if (message == NULL)
		message = AdbcStatusCodeMessage(status);
	symptom = diagnose(session, status, message);
	driver_fail(&session->error, symptom.kind, "%s", message);
	driver_error_sqlstate(&session->error, symptom.sqlstate);
	return false;
}

void
forget_reason(struct AdbcError *reason)
{
	if (reason->release != NULL)
		reason->release(reason);
	memset(reason, 0, sizeof(*reason));
}

bool
session_check(Session *session, AdbcStatusCode status)
{
	struct AdbcError *reason = &session->reason;

	if (status != ADBC_STATUS_OK)
	{
		char sqlstate[sizeof(reason->sqlstate) + 1] = "";

		memcpy(sqlstate, reason->sqlstate, sizeof(reason->sqlstate));
		session_fail(session, status, reason->message);
		if (session->error.sqlstate[0] == '\0')
			driver_error_sqlstate(&session->error, sqlstate);
	}
	forget_reason(reason);
	return status == ADBC_STATUS_OK;
}

bool
session_check_stream(Session *session, struct ArrowArrayStream *stream,
					 int code)
{
	return code == 0 || session_fail(session, ADBC_STATUS_UNKNOWN,
									 stream->get_last_error(stream));
}

bool
session_out_of_memory(Session *session)
{
	driver_out_of_memory(&session->error);
	return false;
}

/* Whether the backend has told us to stop, which sets Session.error. */
bool
session_stopped(Session *session)
{
	return atomic_load(&session->stop) &&
		   !session_fail(session, ADBC_STATUS_CANCELLED,
						 "the statement was canceled");
}
