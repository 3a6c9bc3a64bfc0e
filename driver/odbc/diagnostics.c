/*-------------------------------------------------------------------------
 *
 * diagnostics.c
 *	  From ODBC's diagnostic records to a DriverError.
 *
 * A SQLSTATE tells most failures of a statement apart.  For a failed login most
 * drivers have only one, and SQLite's has one for everything, so there the
 * message decides.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/odbc/calls.h"
#include "driver/odbc/diagnostics.h"

typedef struct Symptom
{
	const char *text; /* the start of a SQLSTATE, or part of a message */
	FailureKind kind;
	const char *sqlstate; /* to report in place of the driver's */
} Symptom;

/* Each table ends with what holds if nothing else does. */
static const Symptom statement_states[] = {
	{"08", FAILURE_NETWORK},	  {"57P0", FAILURE_NETWORK},
	{"HYT01", FAILURE_NETWORK},	  {"HY008", FAILURE_CANCELED},
	{"57014", FAILURE_CANCELED},  {"70100", FAILURE_CANCELED},
	{"42S02", FAILURE_UNDEFINED}, {"42S22", FAILURE_UNDEFINED},
	{"42P01", FAILURE_UNDEFINED}, {"42703", FAILURE_UNDEFINED},
	{"40", FAILURE_TRANSACTION},  {"", FAILURE_STATEMENT},
};

static const Symptom sqlite_messages[] = {
	{"no such table", FAILURE_UNDEFINED, "42P01"},
	{"no such column", FAILURE_UNDEFINED, "42703"},
	{"has no column named", FAILURE_UNDEFINED, "42703"},
	{"UNIQUE constraint failed", FAILURE_STATEMENT, "23505"},
	{"NOT NULL constraint failed", FAILURE_STATEMENT, "23502"},
	{"FOREIGN KEY constraint failed", FAILURE_STATEMENT, "23503"},
	{"CHECK constraint failed", FAILURE_STATEMENT, "23514"},
	{"syntax error", FAILURE_STATEMENT, "42601"},
	{"not authorized", FAILURE_STATEMENT, "42501"},
	{"authorization denied", FAILURE_STATEMENT, "42501"},
	{"integer overflow", FAILURE_STATEMENT, "22003"},
	{"readonly database", FAILURE_STATEMENT, "25006"},
	{"database is locked", FAILURE_STATEMENT, "40001"},
	{"interrupted", FAILURE_CANCELED, "57014"},
	{"", FAILURE_STATEMENT},
};

/* Its own state for all of these is 23000. */
static const Symptom mariadb_messages[] = {
	{"Duplicate entry", FAILURE_STATEMENT, "23505"},
	{"cannot be null", FAILURE_STATEMENT, "23502"},
	{"foreign key constraint fails", FAILURE_STATEMENT, "23503"},
	{"", FAILURE_STATEMENT},
};

static const Symptom login_messages[] = {
	{"could not translate host name", FAILURE_RESOLVE},
	{"Unknown server host", FAILURE_RESOLVE},
	{"the database system is", FAILURE_NETWORK},
	{"FATAL", FAILURE_LOGIN},
	{"Access denied", FAILURE_LOGIN},
	{"Login failed", FAILURE_LOGIN},
	{"password", FAILURE_LOGIN},
	{"PASSWORD", FAILURE_LOGIN},
	{"authentication", FAILURE_LOGIN},
	{"certificate", FAILURE_TLS},
	{"SSL", FAILURE_TLS},
	{"TLS", FAILURE_TLS},
	{"Can't connect", FAILURE_NETWORK},
	{"Lost connection", FAILURE_NETWORK},
	{"TNS:", FAILURE_NETWORK},
	{"", FAILURE_STATEMENT},
};

/* What we do not recognize is not retried, since retries lock accounts. */
static const Symptom login_states[] = {
	{"08004", FAILURE_LOGIN},  {"08", FAILURE_NETWORK},
	{"HYT", FAILURE_NETWORK},  {"IM", FAILURE_CLIENT},
	{"01000", FAILURE_CLIENT}, /* the manager could not load the library */
	{"", FAILURE_LOGIN},
};

static bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const Symptom *
match_state(const Symptom *symptom, const char *sqlstate)
{
	while (!starts_with(sqlstate, symptom->text))
		symptom++;
	return symptom;
}

static const Symptom *
match_message(const Symptom *symptom, const char *message)
{
	while (strstr(message, symptom->text) == NULL)
		symptom++;
	return symptom;
}

static bool
is_harmless(const Diagnostic *record)
{
	return (starts_with(record->sqlstate, "01") ||
			starts_with(record->sqlstate, "00")) &&
		   strcmp(record->sqlstate, "01004") != 0 && /* text was cut */
		   strcmp(record->sqlstate, "01S07") != 0;	 /* a fraction was cut */
}

/* Finds the first record that matters, or else leaves the last in *record. */
static bool
find_fault(Session *session, SQLSMALLINT handle_type, Diagnostic *record)
{
	*record =
		(Diagnostic){"HY000", "the ODBC driver failed and gave no reason", 0};
	for (int i = 1; odbc_diagnostic(session, handle_type, i, record); i++)
	{
		if (!is_harmless(record))
			return true;
	}
	return false;
}

/* Leaves out the labels that each layer adds, as in [unixODBC][FreeTDS]. */
static const char *
without_labels(const char *message)
{
	const char *end;

	while (message[0] == '[' && (end = strchr(message, ']')) != NULL)
		message = end + 1 + strspn(end + 1, " ");
	return starts_with(message, "ERROR: ") ? message + strlen("ERROR: ")
										   : message;
}

static bool
report(Session *session, const Diagnostic *record, const Symptom *symptom)
{
	const char *message = without_labels(record->message);
	const char *end = message + strlen(message);
	const char *line_end;

	/* psqlODBC ends with a remark such as "Error while executing the query". */
	if (session_has(session, TRAIT_PSQLODBC) && strstr(message, ";\n"))
		end = strstr(message, ";\n");
	line_end = Min(end, message + strcspn(message, "\n"));

	driver_fail(&session->error, symptom->kind, "%.*s",
				(int) (line_end - message), message);
	driver_error_sqlstate(&session->error, symptom->sqlstate
											   ? symptom->sqlstate
											   : record->sqlstate);
	session->error.code = record->code;

	line_end += strspn(line_end, "\n\t");
	if (starts_with(line_end, "DETAIL: "))
		line_end += strlen("DETAIL: ");
	if (line_end < end)
		driver_error_detail(
			&session->error,
			arena_text(&session->scratch, line_end, end - line_end));
	return false;
}

bool
check_connect(Session *session, SQLRETURN status)
{
	Diagnostic record;
	const Symptom *symptom;

	if (SQL_SUCCEEDED(status))
		return true;

	find_fault(session, SQL_HANDLE_DBC, &record);
	symptom = match_message(login_messages, record.message);
	if (symptom->kind == FAILURE_STATEMENT ||
		starts_with(record.sqlstate, "28"))
		symptom = match_state(login_states, record.sqlstate);
	return report(session, &record, symptom);
}

static bool
is_dead(Session *session)
{
	SQLULEN dead = SQL_CD_FALSE;

	return SQL_SUCCEEDED(SQLGetConnectAttr(session->connection,
										   SQL_ATTR_CONNECTION_DEAD, &dead, 0,
										   NULL)) &&
		   dead == SQL_CD_TRUE;
}

static const Symptom *
statement_symptom(const Session *session, const Diagnostic *record)
{
	if (session_has(session, TRAIT_SQLITE))
		return match_message(sqlite_messages, record->message);
	if (session_has(session, TRAIT_MARIADB) &&
		strcmp(record->sqlstate, "23000") == 0)
		return match_message(mariadb_messages, record->message);
	return match_state(statement_states, record->sqlstate);
}

/* The driver's own errors have no number, or are told by their SQLSTATE. */
static Symptom
refine_by_number(const Session *session, const Symptom *symptom, int code)
{
	const NativeError *error = session->profile->errors;

	if (code == 0 || symptom->kind == FAILURE_NETWORK)
		return *symptom;

	for (; error != NULL && error->code != 0; error++)
	{
		if (error->code == code)
			return (Symptom){NULL, error->kind, error->sqlstate};
	}
	if (session_has(session, TRAIT_ERRORS_ROLL_BACK) &&
		symptom->kind != FAILURE_CANCELED)
		return (Symptom){NULL, FAILURE_TRANSACTION, symptom->sqlstate};
	return *symptom;
}

static bool
report_failure(Session *session, const Diagnostic *record)
{
	Symptom symptom = refine_by_number(
		session, statement_symptom(session, record), record->code);

	report(session, record, &symptom);
	if (is_dead(session))
		session->error.kind = FAILURE_NETWORK;
	return false;
}

static bool
check_handle(Session *session, SQLSMALLINT handle_type, SQLRETURN status)
{
	Diagnostic record;

	if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA)
		return true;
	find_fault(session, handle_type, &record);
	return report_failure(session, &record);
}

bool
check_connection(Session *session, SQLRETURN status)
{
	return check_handle(session, SQL_HANDLE_DBC, status);
}

bool
check_statement(Session *session, SQLRETURN status)
{
	return check_handle(session, SQL_HANDLE_STMT, status);
}

bool
check_write(Session *session, SQLRETURN status)
{
	Diagnostic record;

	if (status == SQL_SUCCESS_WITH_INFO &&
		find_fault(session, SQL_HANDLE_STMT, &record))
		return report_failure(session, &record);
	return check_statement(session, status);
}

bool
check_not_stopped(Session *session)
{
	return !atomic_load(&session->stop) ||
		   session_fail(session, FAILURE_CANCELED,
						"the statement was canceled");
}
