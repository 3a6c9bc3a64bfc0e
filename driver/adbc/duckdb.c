/*-------------------------------------------------------------------------
 *
 * duckdb.c
 *	  Statements and transactions on a DuckDB file.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/adbc/duckdb.h"
#include "driver/adbc/duckdb_file.h"
#include "driver/adbc/input.h"

#define LOAD_TABLE "federate_load"

/* Remembers a SET statement, which each new engine runs before it is sealed. */
static bool
keep_setting(Session *session, const char *sql)
{
	ByteBuffer *settings = &session->file->settings;
	size_t size = strlen(sql) + 1;

	if (settings->length == 0 ||
		!memmem(settings->data, settings->length, sql, size))
		buffer_append(settings, sql, size);
	return !settings->failed || session_out_of_memory(session);
}

static bool
set_load_option(Session *session, const char *key, const char *value)
{
	return session_check(session,
						 AdbcStatementSetOption(&session->statement, key, value,
												&session->reason));
}

/*
 * The driver's own loads can neither leave a column out nor convert it, so the
 * rows pass through a temporary table.  One row is cheaper as parameters.
 */
static bool
load(Session *session, const Statement *statement, Result *result)
{
	ByteBuffer sql = {0};
	int64_t count;

	if (statement->input->nrows == 1)
		return statement_run(session, statement, result);
	if (!session_new_statement(session, NULL) ||
		!set_load_option(session, ADBC_INGEST_OPTION_TEMPORARY, "true") ||
		!set_load_option(session, ADBC_INGEST_OPTION_TARGET_TABLE,
						 LOAD_TABLE) ||
		!bind_rows(session, statement) ||
		!session_check(session,
					   AdbcStatementExecuteQuery(&session->statement, NULL,
												 &count, &session->reason)))
		return false;

	result->rows_affected = statement->input->nrows;
	append_insert_head(&sql, statement);
	buffer_append_string(&sql, "FROM temp." LOAD_TABLE
							   "; DROP TABLE temp." LOAD_TABLE);
	return session_execute_buffer(session, &sql);
}

static bool
end_transaction(Session *session, const char *sql)
{
	DuckFile *file = session->file;
	bool has_begun = file->in_transaction && file->is_open && file->is_writable;

	file->in_transaction = false;
	return !has_begun || session_execute(session, sql);
}

/*
 * A query or DML leaves nothing behind, unless it calls a function that sets
 * something or runs other SQL, or has a PIVOT, which makes a temporary type.  A
 * false alarm costs only a new engine.
 */
static bool
may_change_engine(const char *sql)
{
	static const char *const verbs[] = {"DELETE", "FROM",	"INSERT",
										"MERGE",  "SELECT", "UPDATE",
										"VALUES", "WITH",	NULL};
	static const char *const alarms[] = {
		";", "disable_", "enable_", "execute", "pivot", "query", "setseed"};

	for (size_t i = 0; i < lengthof(alarms); i++)
	{
		if (strcasestr(sql, alarms[i]) != NULL)
			return true;
	}
	return !begins_with_any(sql, verbs);
}

/* What a user's SQL leaves in the engine must not meet a later transaction. */
static bool
run_on_open_file(Session *session, const Statement *statement, Result *result)
{
	if (statement->kind == STATEMENT_USER && may_change_engine(statement->sql))
		session->file->is_spent = true;
	return statement_run(session, statement, result);
}

/*
 * Unless the statement plainly writes, it is tried on the file opened for
 * reading.  If it does write, DuckDB refuses it before it has done anything.
 */
static bool
run_sql(Session *session, const Statement *statement, Result *result)
{
	if (statement->kind >= STATEMENT_LIST_SCHEMAS || !is_change(statement->sql))
	{
		if (!file_open_for_reading(session))
			return false;
		if (run_on_open_file(session, statement, result))
			return true;
		if (is_own_select(statement) ||
			strcmp(session->error.sqlstate, "25006") != 0)
			return false;
	}
	return file_open_for_writing(session) &&
		   run_on_open_file(session, statement, result);
}

bool
duckdb_run(Session *session, const Statement *statement, Result *result)
{
	StatementKind kind = statement->kind;
	const char *sql = statement->sql;

	if (kind == STATEMENT_BEGIN)
	{
		session->file->in_transaction = true;
		return true;
	}
	if (kind == STATEMENT_COMMIT || kind == STATEMENT_ROLLBACK)
		return end_transaction(session, sql);
	if (kind == STATEMENT_COMMAND && strncmp(sql, "SET ", strlen("SET ")) == 0)
		return keep_setting(session, sql);
	if (kind == STATEMENT_LOAD)
		return file_open_for_writing(session) &&
			   load(session, statement, result);
	return run_sql(session, statement, result);
}

/* Only a further statement shows whether an error aborted the transaction. */
void
duckdb_settle(Session *session, bool failed)
{
	DuckFile *file = session->file;

	if (failed && file->in_transaction && file->is_open && file->is_writable)
	{
		DriverError error = session->error;

		if (!session_execute(session, "SELECT 1"))
			error.kind = Max(error.kind, FAILURE_TRANSACTION);
		session->error = error;
	}
	if (failed && session->error.kind >= FAILURE_TRANSACTION)
		file->in_transaction = false;
	file->is_spent |= failed && file->is_writable;
	if (!file->in_transaction)
		file_close(session);
}

/* This does not open the file: the engine can tell its version without. */
bool
duckdb_open(Session *session)
{
	bool ok;

	if ((session->file = calloc(1, sizeof(DuckFile))) == NULL)
		return session_out_of_memory(session);
	if (session->config->password_required)
	{
		driver_fail(&session->error, FAILURE_NO_PASSWORD,
					"a file has no password");
		return false;
	}

	/* This query is out of the reach of bypass.c, so it must not fail. */
	session_ignore_cancels(session, true);
	ok = file_prepare(session) && session_read_product(session);
	session_ignore_cancels(session, false);
	return ok;
}

void
duckdb_close(Session *session)
{
	session->file->is_spent = true;
	file_close(session);
	buffer_free(&session->file->settings);
	free(session->file);
}
