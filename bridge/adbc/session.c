/*-------------------------------------------------------------------------
 *
 * session.c
 *	  The handles of an ADBC session, the meaning of their failures, and the
 *	  reading of their streams.
 *
 * A session is opened by calling session_new_database, session_option,
 * session_init_database and session_add_connection in that order.
 *
 * ADBC's status codes are coarse, streams have none, and drivers seldom give a
 * SQLSTATE. So for the drivers that we know, the words of the message decide
 * what kind of failure it is.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bridge/adbc/session.h"

/* Readies a zeroed session, and finds its kind. */
void
session_init(Session *session, Host *host)
{
	const LinkConfig *config = host->config;

	session->host = host;
	session->config = config;
	if (strcmp(config->scheme, "duckdb") == 0)
		session->kind = SOURCE_DUCKDB;
	else if (strcmp(config->scheme, "flightsql") == 0)
		session->kind = SOURCE_FLIGHT;
	pthread_mutex_init(&session->lock, NULL);
}

/* Makes a database handle for the library that was loaded. */
bool
session_new_database(Session *session)
{
	return session_check(session, AdbcDatabaseNew(&session->database,
												  &session->reason)) &&
		   session_check(session, AdbcDriverManagerDatabaseSetInitFunc(
									  &session->database, session->entrypoint,
									  &session->reason));
}

/* Sets an option of the database. A value of NULL sets nothing. */
bool
session_option(Session *session, const char *key, const char *value)
{
	return value == NULL ||
		   session_check(session,
						 AdbcDatabaseSetOption(&session->database, key, value,
											   &session->reason));
}

/* Sets the server's adbc_options, which are "key=value;...". */
static bool
set_raw_options(Session *session)
{
	char *rest = arena_string(&session->scratch, session->config->adbc_options);
	char *pair;

	if (session->scratch.failed)
		return session_out_of_memory(session);

	while ((pair = strsep(&rest, ";")) != NULL)
	{
		char *key = strsep(&pair, "=");

		key += strspn(key, " \t\r\n");
		key[strcspn(key, " \t")] = '\0';
		if (key[0] != '\0' &&
			!session_option(session, key, pair ? pair + strspn(pair, " ") : ""))
			return false;
	}
	return true;
}

/* Ends the setting of options. The server's own come last, and so win. */
bool
session_init_database(Session *session)
{
	return set_raw_options(session) &&
		   session_check(
			   session, AdbcDatabaseInit(&session->database, &session->reason));
}

/* Opens one more connection to the database. */
bool
session_add_connection(Session *session)
{
	struct AdbcConnection *connection =
		&session->connections[session->nconnections];

	Assert(session->nconnections < MAX_CONNECTIONS);
	memset(connection, 0, sizeof(*connection));
	if (!session_check(session,
					   AdbcConnectionNew(connection, &session->reason)))
		return false;
	if (!session_check(session,
					   AdbcConnectionInit(connection, &session->database,
										  &session->reason)))
	{
		AdbcConnectionRelease(connection, &session->reason);
		clear_reason(&session->reason);
		return false;
	}

	pthread_mutex_lock(&session->lock);
	session->nconnections++;
	pthread_mutex_unlock(&session->lock);
	return true;
}

/*
 * Sets Session.product, if the driver can tell it. Each row of the answer has
 * a code, and a union that holds its value.
 */
bool
session_read_product(Session *session)
{
	static const uint32_t codes[] = {ADBC_INFO_VENDOR_NAME,
									 ADBC_INFO_VENDOR_VERSION};
	Reader reader = {0};
	const char *words[lengthof(codes)] = {NULL};
	Value row;
	bool ok =
		session_check(session, AdbcConnectionGetInfo(
								   session->connections, codes, lengthof(codes),
								   &reader.stream, &session->reason)) &&
		reader_begin(session, &reader);

	while (ok && (ok = reader_next_row(session, &reader, &row)) && row.type)
	{
		Value code = named_field(row, "info_name", ARROW_INTEGER);
		Value text = named_field(row, "info_value", ARROW_TEXT);

		if (code.type && text.type &&
			(uint64) value_integer(code) < lengthof(codes))
			words[value_integer(code)] = value_string(&session->scratch, text);
	}
	reader_free(&reader);
	snprintf(session->product, sizeof(session->product), "%s %s",
			 words[0] ? words[0] : "", words[1] ? words[1] : "");
	return ok || strcmp(session->error.sqlstate, "0A000") == 0;
}

/* Makes the URL's database the current catalog, if it names one. */
bool
session_choose_catalog(Session *session)
{
	const char *catalog = session->config->dbname;

	return catalog == NULL ||
		   session_check(session, AdbcConnectionSetOption(
									  session->connections,
									  ADBC_CONNECTION_OPTION_CURRENT_CATALOG,
									  catalog, &session->reason));
}

/* Replaces Session.statement. The SQL may be NULL. */
bool
session_new_statement(Session *session, const char *sql)
{
	struct AdbcStatement *statement = &session->statement;

	session_end_statement(session);
	memset(statement, 0, sizeof(*statement));
	if (!session_check(session, AdbcStatementNew(session->connections,
												 statement, &session->reason)))
		return false;

	pthread_mutex_lock(&session->lock);
	session->has_statement = true;
	pthread_mutex_unlock(&session->lock);

	return sql == NULL ||
		   session_check(session, AdbcStatementSetSqlQuery(statement, sql,
														   &session->reason));
}

/* Releases Session.statement, once the canceller can no longer reach it. */
void
session_end_statement(Session *session)
{
	if (!session->has_statement)
		return;

	pthread_mutex_lock(&session->lock);
	session->has_statement = false;
	pthread_mutex_unlock(&session->lock);

	AdbcStatementRelease(&session->statement, &session->reason);
	clear_reason(&session->reason);
}

/*
 * Executes Session.statement. Without a stream, drivers take it for an update.
 */
bool
session_run_statement(Session *session, struct ArrowArrayStream *stream,
					  int64_t *count)
{
	return session_check(session,
						 AdbcStatementExecuteQuery(&session->statement, stream,
												   count, &session->reason));
}

/* Runs SQL that returns no rows. */
bool
session_execute(Session *session, const char *sql)
{
	int64_t count;

	return session_new_statement(session, sql) &&
		   session_run_statement(session, NULL, &count);
}

/* Appends a string or a name in quotes, as standard SQL writes them. */
void
append_quoted(ByteBuffer *sql, const char *text, char quote)
{
	buffer_append_char(sql, quote);
	for (; *text != '\0'; text++)
	{
		buffer_append(sql, &quote, *text == quote);
		buffer_append_char(sql, *text);
	}
	buffer_append_char(sql, quote);
}

/* Runs the SQL in a buffer as session_execute does, and frees the buffer. */
bool
session_execute_buffer(Session *session, ByteBuffer *sql)
{
	bool ok = sql->failed ? session_out_of_memory(session)
						  : session_execute(session, sql->data);

	buffer_free(sql);
	return ok;
}

/* Releases all handles, in any state. The session can then be opened again. */
void
session_close(Session *session)
{
	int count = session->nconnections;

	session_end_statement(session);
	pthread_mutex_lock(&session->lock);
	session->nconnections = 0;
	pthread_mutex_unlock(&session->lock);

	while (count > 0)
	{
		AdbcConnectionRelease(&session->connections[--count], &session->reason);
		clear_reason(&session->reason);
	}
	if (session->database.private_data || session->database.private_driver)
		AdbcDatabaseRelease(&session->database, &session->reason);
	clear_reason(&session->reason);
	memset(&session->database, 0, sizeof(session->database));
}

/*
 * Turns session_cancel off while we clean up, which a cancel would only harm.
 */
void
session_ignore_cancels(Session *session, bool ignore)
{
	pthread_mutex_lock(&session->lock);
	session->ignores_cancels = ignore;
	pthread_mutex_unlock(&session->lock);
}

/*
 * Cancels whatever the handles are doing. The canceller's thread calls this. A
 * handle with nothing to stop reports an error, which we ignore.
 */
void
session_cancel(Session *session)
{
	struct AdbcError reason = {0};

	pthread_mutex_lock(&session->lock);
	if (!session->ignores_cancels && session->has_statement)
		AdbcStatementCancel(&session->statement, &reason);
	for (int i = 0; !session->ignores_cancels && i < session->nconnections; i++)
	{
		clear_reason(&reason);
		AdbcConnectionCancel(&session->connections[i], &reason);
	}
	pthread_mutex_unlock(&session->lock);
	clear_reason(&reason);
}

/* An ErrorPattern says what some words in a driver's message mean. */
typedef struct ErrorPattern
{
	SourceKind source;
	const char *words;
	FailureKind kind;
	const char *sqlstate;
} ErrorPattern;

/*
 * The first pattern that matches counts. Flight SQL servers often run on
 * DuckDB, so they get its patterns too.
 */
static const ErrorPattern error_patterns[] = {
	{SOURCE_FLIGHT, "handshake failed: EOF", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "handshake failed: unexpected EOF", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "handshake failed: read tcp", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "handshake failed: write tcp", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "authentication handshake failed", FAILURE_TLS},
	{SOURCE_FLIGHT, "remote error: tls:", FAILURE_TLS},
	{SOURCE_FLIGHT, "name resolver error", FAILURE_RESOLVE},
	{SOURCE_FLIGHT, "(Unavailable", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "code = Unavailable", FAILURE_NETWORK},
	{SOURCE_FLIGHT, "Unknown column '", FAILURE_UNDEFINED, "42703"},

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
	{SOURCE_DUCKDB, "value out of range", FAILURE_STATEMENT, "22003"},
	{SOURCE_DUCKDB, "Invalid Input Error", FAILURE_STATEMENT, "22000"},
	{SOURCE_DUCKDB, "Parser Error", FAILURE_STATEMENT, "42601"},
	{SOURCE_DUCKDB, "Permission Error", FAILURE_STATEMENT, "42501"},
};

/* Returns the kind and the SQLSTATE of a failure. */
static ErrorPattern
diagnose(Session *session, AdbcStatusCode status, const char *message)
{
	if (status == ADBC_STATUS_CANCELLED || atomic_load(&session->host->stop))
		return (ErrorPattern){.kind = FAILURE_CANCELED, .sqlstate = "57014"};

	for (size_t i = 0; i < lengthof(error_patterns); i++)
	{
		if ((error_patterns[i].source == session->kind ||
			 session->kind == SOURCE_FLIGHT) &&
			strcasestr(message, error_patterns[i].words) != NULL)
			return error_patterns[i];
	}
	if (status == ADBC_STATUS_UNAUTHENTICATED)
		return (ErrorPattern){.kind = FAILURE_LOGIN, .sqlstate = "28000"};
	if (status == ADBC_STATUS_UNAUTHORIZED)
		return (ErrorPattern){.sqlstate = "42501"};
	if (status == ADBC_STATUS_NOT_FOUND)
		return (ErrorPattern){.kind = FAILURE_UNDEFINED, .sqlstate = "42704"};
	if (status == ADBC_STATUS_NOT_IMPLEMENTED)
		return (ErrorPattern){.sqlstate = "0A000"};
	return (ErrorPattern){.kind = FAILURE_STATEMENT};
}

/* Fills in Session.error, and returns false. The message may be NULL. */
bool
session_fail(Session *session, AdbcStatusCode status, const char *message)
{
	ErrorPattern pattern;

	if (message == NULL)
		message = AdbcStatusCodeMessage(status);
	pattern = diagnose(session, status, message);
	driver_fail(&session->error, pattern.kind, "%s", message);
	driver_error_sqlstate(&session->error, pattern.sqlstate);
	return false;
}

/* Frees an AdbcError, and makes it ready for the next call. */
void
clear_reason(struct AdbcError *reason)
{
	if (reason->release != NULL)
		reason->release(reason);
	memset(reason, 0, sizeof(*reason));
}

/* Returns whether a call that was given Session.reason succeeded. */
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
	clear_reason(reason);
	return status == ADBC_STATUS_OK;
}

/* Returns whether a call on a stream succeeded. Such calls return an errno. */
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

/*
 * Returns whether the backend has given the statement up, and sets
 * Session.error if so.
 */
bool
session_stopped(Session *session)
{
	return atomic_load(&session->host->stop) &&
		   !session_fail(session, ADBC_STATUS_CANCELLED,
						 "the statement was canceled");
}

static void
release_array(struct ArrowArray *array)
{
	if (array->release != NULL)
		array->release(array);
	memset(array, 0, sizeof(*array));
}

/* Sets Reader.type from a schema, and releases that. */
bool
reader_take_schema(Session *session, Reader *reader, struct ArrowSchema *schema)
{
	reader->type = read_row_type(&session->scratch, schema, &session->error);
	schema->release(schema);
	return reader->type != NULL;
}

/* Sets Reader.type from the stream that a call has just filled in. */
bool
reader_begin(Session *session, Reader *reader)
{
	struct ArrowArrayStream *stream = &reader->stream;
	struct ArrowSchema schema = {0};

	return session_check_stream(session, stream,
								stream->get_schema(stream, &schema)) &&
		   reader_take_schema(session, reader, &schema);
}

/*
 * Makes a batch the current one, and checks its offsets before anything reads
 * them.
 */
static bool
take_batch(Session *session, Reader *reader, struct ArrowArray batch)
{
	Assert(!reader_has_rows(reader));
	release_array(&reader->batch);
	reader->batch = batch;
	reader->position = 0;
	if (array_is_sound(reader->type, &batch))
		return true;

	driver_fail(
		&session->error, FAILURE_CLIENT,
		"the source sent a malformed Arrow batch, or a value of 1 GB or more");
	return false;
}

/* Makes sure that the batch has an unread row, unless the stream has ended. */
bool
reader_fill(Session *session, Reader *reader)
{
	struct ArrowArrayStream *stream = &reader->stream;

	while (!reader_has_rows(reader) && stream->release != NULL)
	{
		struct ArrowArray batch = {0};

		if (session_stopped(session) ||
			!session_check_stream(session, stream,
								  stream->get_next(stream, &batch)))
			return false;

		if (batch.release == NULL)
			reader_stop(reader);
		else if (batch.length == 0)
			release_array(&batch);
		else
			return take_batch(session, reader, batch);
	}

	/* A stream that was canceled may seem to have ended. */
	return !session_stopped(session);
}

/* Returns the next row in *row, or a null at the end. */
bool
reader_next_row(Session *session, Reader *reader, Value *row)
{
	*row = (Value){NULL};
	if (!reader_fill(session, reader))
		return false;
	if (reader_has_rows(reader))
		*row = (Value){reader->type, &reader->batch,
					   reader->batch.offset + reader->position++};
	return true;
}

/* Releases the stream. The batch stays valid, but counts as read. */
void
reader_stop(Reader *reader)
{
	if (reader->stream.release != NULL)
		reader->stream.release(&reader->stream);
	reader->stream.release = NULL;
	reader->position = reader->batch.length;
}

/* Releases everything, and leaves the reader zeroed. */
void
reader_free(Reader *reader)
{
	reader_stop(reader);
	release_array(&reader->batch);
	memset(reader, 0, sizeof(*reader));
}

/* Returns a record's field, or a null if it has none of this name and kind. */
Value
named_field(Value record, const char *name, ArrowKind kind)
{
	bool is_record = record.type != NULL && record.type->kind == ARROW_STRUCT;

	for (int i = 0; is_record && i < record.type->nchildren; i++)
	{
		Value field = value_field(record, i);

		if (strcmp(record.type->children[i].name, name) == 0 &&
			field.type != NULL && field.type->kind == kind)
			return field;
	}
	return (Value){NULL};
}

/*
 * Returns a terminated copy of a string, or NULL for a null or if memory ran
 * out.
 */
const char *
value_string(Arena *arena, Value value)
{
	Cell text;

	if (value.type == NULL)
		return NULL;
	text = value_bytes(value);
	return arena_text(arena, text.data, text.length);
}
