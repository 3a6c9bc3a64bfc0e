/*-------------------------------------------------------------------------
 *
 * psqlodbc.c
 *	  What psqlODBC needs in order to stream and to be exact.
 *
 * psqlODBC parses dates and times and prints them again, which loses offsets,
 * infinities, eras and years past 9999.  No setting stops that.  So a statement
 * is described first, and if it has such columns the source is asked for their
 * text.
 *
 * It holds a whole result in memory unless it uses a cursor, and then it
 * crashes if the connection breaks within a FETCH.  So the cursor is ours.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/odbc/calls.h"
#include "driver/odbc/diagnostics.h"
#include "driver/odbc/parameters.h"
#include "driver/odbc/psqlodbc.h"
#include "driver/odbc/sql_text.h"

/* One of the driver's own connection attributes */
#define PGOPT_USE_DECLAREFETCH 65539

#define FETCH_BYTES	   ((size_t) 2 * 1024 * 1024)
#define MAX_FETCH_ROWS 20000

/* An aborted transaction may leave a cursor behind, so each has a new name. */
#define CURSOR_NAME "federate_cursor_%u"

/* The driver sends a BEGIN of its own, and a second draws a logged warning. */
bool
psqlodbc_begin(Session *session, const char *sql)
{
	static const char begin[] = "BEGIN ";
	ByteBuffer modes = {0};

	if (strncmp(sql, begin, strlen(begin)) == 0)
	{
		buffer_printf(&modes, "SET TRANSACTION %s", sql + strlen(begin));
		sql = session_keep_text(session, &modes);
	}
	return sql != NULL && session_execute(session, sql);
}

static bool
is_reprinted(const WireColumn *column)
{
	return strcmp(column->type_name, "date") == 0 ||
		   strcmp(column->type_name, "uuid") == 0 ||
		   strncmp(column->type_name, "time", strlen("time")) == 0;
}

static void
write_column(ByteBuffer *sql, const Result *result, const char *name,
			 int column)
{
	buffer_append_string(sql, name);
	if (is_reprinted(&result->columns[column]))
		buffer_append_string(sql, "::pg_catalog.text");
}

static const char *
with_exact_columns(Session *session, const char *sql, const Result *result)
{
	for (int i = 0; i < result->ncolumns; i++)
	{
		if (is_reprinted(&result->columns[i]))
			return wrap_columns(session, sql, strlen(sql), result,
								write_column);
	}
	return sql;
}

static bool
has_word(const char *sql, const char *word)
{
	return strcasestr(sql, word) != NULL;
}

/* A cursor cannot hold a WITH that writes. */
static bool
suits_cursor(const Statement *statement)
{
	const char *sql = statement->sql;

	if (statement->kind == STATEMENT_READ)
		return true;
	return statement->kind == STATEMENT_USER && is_query(sql) &&
		   !(starts_with_word(sql, "WITH") &&
			 (has_word(sql, "INSERT") || has_word(sql, "UPDATE") ||
			  has_word(sql, "DELETE")));
}

/* Where it expects to use a cursor, the driver leaves no plan to deallocate. */
static bool
describe_by_preparing(Session *session, const Statement *statement,
					  Result *result)
{
	bool ok;

	set_connection_option(session, PGOPT_USE_DECLAREFETCH, true);
	ok = check_statement(session, odbc_prepare(session, statement->sql)) &&
		 (statement->input == NULL ||
		  bind_rows(session, statement, (RowRange){0, 1}, false)) &&
		 result_describe(session, result);
	set_connection_option(session, PGOPT_USE_DECLAREFETCH, false);
	return ok;
}

/* That takes two round trips, and asking for none of the rows takes one. */
static bool
describe(Session *session, const Statement *statement, Result *result)
{
	ByteBuffer text = {0};
	const char *sql;

	if (!is_own_select(statement))
		return describe_by_preparing(session, statement, result);

	buffer_printf(&text, "SELECT * FROM (%s\n) federate_rows WHERE false",
				  statement->sql);
	return (sql = session_keep_text(session, &text)) != NULL &&
		   check_statement(session, odbc_execute(session, sql)) &&
		   result_describe(session, result);
}

/* Outside a transaction, the cursor gets one of its own. */
static const char *
declare_cursor(Session *session, const char *sql)
{
	SourceCursor *cursor = &session->cursor;
	ByteBuffer text = {0};

	if (!session_set_manual_commit(session, true))
		return NULL;
	*cursor = (SourceCursor){true, cursor->number + 1, REREAD_BLOCK_ROWS, 0};
	buffer_printf(&text,
				  "DECLARE " CURSOR_NAME
				  " NO SCROLL CURSOR FOR %s\n;FETCH " INT64_FORMAT
				  " FROM " CURSOR_NAME,
				  cursor->number, sql, cursor->requested, cursor->number);
	return session_keep_text(session, &text);
}

const char *
psqlodbc_prepare(Session *session, const Statement *statement, Result *result)
{
	const char *sql = statement->sql;

	if ((is_query(sql) || has_word(sql, "RETURNING")) &&
		!(describe(session, statement, result) &&
		  session_new_statement(session)))
		return NULL;
	sql = with_exact_columns(session, sql, result);
	if (sql == NULL || result->ncolumns == 0 || !suits_cursor(statement))
		return sql;
	return declare_cursor(session, sql);
}

static bool
close_cursor(Session *session, SQLSMALLINT completion)
{
	char sql[NAMEDATALEN];

	session->cursor.is_open = false;
	if (!session->in_transaction)
		return check_connection(
			session,
			SQLEndTran(SQL_HANDLE_DBC, session->connection, completion));
	snprintf(sql, sizeof(sql), "CLOSE " CURSOR_NAME, session->cursor.number);
	return session_execute(session, sql);
}

/* Asks for about FETCH_BYTES of rows that are like the ones so far. */
static bool
fetch_more(Session *session)
{
	SourceCursor *cursor = &session->cursor;
	int64 rows =
		Min((int64) FETCH_BYTES * cursor->requested / (cursor->bytes + 1) + 1,
			MAX_FETCH_ROWS);
	char sql[NAMEDATALEN];

	cursor->requested += rows;
	snprintf(sql, sizeof(sql), "FETCH " INT64_FORMAT " FROM " CURSOR_NAME, rows,
			 cursor->number);
	return check_not_stopped(session) &&
		   check_statement(session, odbc_execute(session, sql));
}

bool
psqlodbc_fetch(Session *session, Result *result, BatchBuilder *builder,
			   int fetch_size)
{
	struct Cursor *block = result->cursor;

	for (;;)
	{
		size_t before = builder->values.length + builder->cells.length;

		if (!result_fetch(session, result, builder, fetch_size))
			return false;
		session->cursor.bytes +=
			(int64) (builder->values.length + builder->cells.length - before);
		if (result->cursor != NULL || !session->cursor.is_open)
			return true;
		if (result->rows_affected < session->cursor.requested)
			return close_cursor(session, SQL_COMMIT);

		if (!fetch_more(session))
			return false;
		result->cursor = block;
	}
}

/* CLOSE fails only where the transaction has, and that error is what counts. */
void
psqlodbc_abandon(Session *session)
{
	DriverError cause = session->error;

	if (session->cursor.is_open && !close_cursor(session, SQL_ROLLBACK))
		session->error = cause;
}
