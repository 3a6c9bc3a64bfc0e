/*-------------------------------------------------------------------------
 *
 * session.c
 *	  The handles of an ADBC session, and their lifetimes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/adbc/bypass.h"
#include "driver/adbc/reader.h"

void
session_init(Session *session, const LinkConfig *config)
{
	session->config = config;
	if (strcmp(config->scheme, "duckdb") == 0)
		session->kind = SOURCE_DUCKDB;
	else if (strcmp(config->scheme, "flightsql") == 0)
		session->kind = SOURCE_FLIGHT;
	pthread_mutex_init(&session->lock, NULL);
}

void
session_free(Session *session)
{
	free(session->bypass);
	arena_free(&session->scratch);
	pthread_mutex_destroy(&session->lock);
}

bool
session_new_database(Session *session)
{
	return session_check(session, AdbcDatabaseNew(&session->database,
												  &session->reason)) &&
		   session_check(session, AdbcDriverManagerDatabaseSetInitFunc(
									  &session->database, session->entrypoint,
									  &session->reason));
}

/* A value of NULL sets nothing. */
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

bool
session_init_database(Session *session)
{
	return set_raw_options(session) &&
		   session_check(
			   session, AdbcDatabaseInit(&session->database, &session->reason));
}

bool
session_add_connection(Session *session)
{
	struct AdbcConnection *connection =
		&session->connections[session->nconnections];

	memset(connection, 0, sizeof(*connection));
	if (!session_check(session,
					   AdbcConnectionNew(connection, &session->reason)))
		return false;
	if (!session_check(session,
					   AdbcConnectionInit(connection, &session->database,
										  &session->reason)))
	{
		AdbcConnectionRelease(connection, &session->reason);
		forget_reason(&session->reason);
		return false;
	}

	pthread_mutex_lock(&session->lock);
	session->nconnections++;
	pthread_mutex_unlock(&session->lock);
	return true;
}

/* Each row has a code, and a union that holds its value. */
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

void
session_end_statement(Session *session)
{
	if (!session->has_statement)
		return;

	pthread_mutex_lock(&session->lock);
	session->has_statement = false;
	pthread_mutex_unlock(&session->lock);

	AdbcStatementRelease(&session->statement, &session->reason);
	forget_reason(&session->reason);
}

bool
session_run_statement(Session *session, struct ArrowArrayStream *stream,
					  int64_t *count)
{
	if (session->bypass != NULL)
		return bypass_execute(session, stream, count);
	return session_check(session,
						 AdbcStatementExecuteQuery(&session->statement, stream,
												   count, &session->reason));
}

bool
session_execute(Session *session, const char *sql)
{
	int64_t count;

	return session_new_statement(session, sql) &&
		   session_run_statement(session, NULL, &count);
}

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

bool
session_execute_buffer(Session *session, ByteBuffer *sql)
{
	bool ok = sql->failed ? session_out_of_memory(session)
						  : session_execute(session, sql->data);

	buffer_free(sql);
	return ok;
}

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
		forget_reason(&session->reason);
	}
	if (session->database.private_data || session->database.private_driver)
		AdbcDatabaseRelease(&session->database, &session->reason);
	forget_reason(&session->reason);
	memset(&session->database, 0, sizeof(session->database));
}

void
session_ignore_cancels(Session *session, bool ignore)
{
	pthread_mutex_lock(&session->lock);
	session->ignores_cancels = ignore;
	pthread_mutex_unlock(&session->lock);
}

/* A handle with nothing to stop reports an error, which we ignore. */
void
session_cancel(Session *session)
{
	struct AdbcError reason = {0};

	pthread_mutex_lock(&session->lock);
	if (!session->ignores_cancels && session->has_statement)
		AdbcStatementCancel(&session->statement, &reason);
	for (int i = 0; !session->ignores_cancels && i < session->nconnections; i++)
	{
		forget_reason(&reason);
		AdbcConnectionCancel(&session->connections[i], &reason);
	}
	pthread_mutex_unlock(&session->lock);
	forget_reason(&reason);
}
