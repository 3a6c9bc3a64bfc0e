/*-------------------------------------------------------------------------
 *
 * activity.c
 *	  Giving a link something to do, and seeing chores to their end.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/settings.h"
#include "commands/defrem.h"
#include "connection/connection.h"

/* The text is UTF-8, and stays the caller's. */
Statement *
script_add(Script *script, StatementKind kind, const char *sql)
{
	if (script->count == script->capacity)
	{
		Size size;

		script->capacity = Max(script->capacity * 2, 4);
		size = script->capacity * sizeof(Statement);
		script->statements = script->statements
								 ? repalloc(script->statements, size)
								 : palloc(size);
	}
	script->statements[script->count] = (Statement){.kind = kind, .sql = sql};
	return &script->statements[script->count++];
}

/* Numbers and switches are bare, since not every source takes them quoted. */
static const char *
setting_value(const Dialect *dialect, const char *value)
{
	const char *digits = value + (value[0] == '-');
	StringInfoData literal;

	if ((digits[0] != '\0' && digits[strspn(digits, "0123456789.")] == '\0') ||
		pg_strcasecmp(value, "on") == 0 || pg_strcasecmp(value, "off") == 0)
		return value;

	initStringInfo(&literal);
	append_string(&literal, dialect, value);
	return literal.data;
}

void
script_add_set_up(Script *script, Connection *conn)
{
	const SessionRules *rules = session_rules(conn);
	const Dialect *dialect = conn->product.dialect;

	conn->is_set_up = true;
	conn->settings_in_doubt = conn->autocommits = false;
	for (const char *const *sql = rules->setup; sql && *sql; sql++)
		script_add(script, STATEMENT_COMMAND, *sql);
	if (conn->config->set_schema != NULL)
		script_add(script, STATEMENT_COMMAND,
				   text_for_source(conn->config->set_schema));

	foreach_node(DefElem, setting, conn->config->session_settings)
	{
		if (rules->set == NULL)
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("server \"%s\" does not support session_settings",
						   conn->config->name));
		script_add(script, STATEMENT_COMMAND,
				   text_for_source(fill_template(
					   rules->set, setting->defname,
					   setting_value(dialect, defGetString(setting)))));
	}
}

void
script_add_ping(Script *script, const Connection *conn)
{
	const char *ping = session_rules(conn)->ping;

	script_add(script, STATEMENT_COMMAND, ping ? ping : "SELECT 1");
}

static void
log_statement(const Connection *conn, const Statement *statement)
{
	if (statement->sql != NULL)
		ereport(LOG,
				errmsg("remote SQL on server \"%s\": %s", conn->config->name,
					   text_from_source(statement->sql)),
				errhidestmt(true), errhidecontext(true));
	else if (statement->input != NULL)
		ereport(LOG,
				errmsg("remote load on server \"%s\": %d rows into %s",
					   conn->config->name, statement->input->nrows,
					   text_from_source(statement->table)),
				errhidestmt(true), errhidecontext(true));
}

/* Gives the script to an idle link, and frees it. */
void
activity_start(Connection *conn, Activity activity, Script *script)
{
	Assert(conn->activity == ACTIVITY_NONE && script->count > 0);

	for (int i = 0; setting_log_remote_sql && i < script->count; i++)
		log_statement(conn, &script->statements[i]);

	conn->driver->start(conn->link, script->statements, script->count);
	conn->activity = activity;
	conn->started_at = instant_now();
	conn->deadline = instant_after(conn->config->query_timeout);
	pfree(script->statements);
}

void
activity_start_one(Connection *conn, Activity activity, StatementKind kind,
				   const char *sql)
{
	Script script = {0};

	script_add(&script, kind, sql);
	activity_start(conn, activity, &script);
}

/* Stops the running statement.  The stream, if any, hears no more of it. */
void
activity_cancel(Connection *conn)
{
	conn->stream = NULL;
	conn->activity = ACTIVITY_CANCEL;
	conn->deadline = instant_after(conn->config->connect_timeout);
}

/* Acts on Connection.failure, which has ended the activity. */
static void
activity_failed(Connection *conn, bool close_link)
{
	Activity activity = conn->activity;

	conn->activity = ACTIVITY_NONE;
	if (close_link)
		connection_close_link(conn);
	transaction_note_failure(conn, activity);
}

/* Only a statement can be canceled: a chore would be left half done. */
static void
time_out(Connection *conn)
{
	bool is_statement =
		conn->activity == ACTIVITY_READ || conn->activity == ACTIVITY_WRITE;

	if (conn->activity == ACTIVITY_CANCEL)
		failure_set(&conn->failure, FAILURE_NETWORK, "",
					"the source did not answer a cancel request");
	else
		failure_set(&conn->failure, FAILURE_CANCELED, "57014",
					"canceling remote statement due to query_timeout");

	activity_failed(conn, !is_statement);
	if (is_statement)
		activity_cancel(conn);
}

static bool
failed_harmlessly(const Connection *conn)
{
	const DriverError *error = &conn->link->error;

	if (conn->activity != ACTIVITY_WRITE || error->kind != FAILURE_STATEMENT)
		return false;
	for (const int *code = conn->transaction.harmless_codes; code && *code;
		 code++)
	{
		if (*code == error->code)
			return true;
	}
	return false;
}

/*
 * One step of the activity on a connected link.  After a failure, which is in
 * Connection.failure, the link may be gone or may have a chore.
 */
DriverStatus
activity_poll(Connection *conn)
{
	bool canceling = conn->activity == ACTIVITY_CANCEL;
	DriverStatus status = canceling ? conn->driver->cancel(conn->link)
									: conn->driver->next(conn->link);

	if (status == DRIVER_FAILED && failed_harmlessly(conn))
	{
		conn->link->rows_affected = 0;
		status = DRIVER_DONE;
	}
	if (status == DRIVER_ROWS || status == DRIVER_DONE)
		transaction_note_answer(conn);

	if (status == DRIVER_DONE)
	{
		conn->was_quick |= instant_now() - conn->started_at < FAR_ROUND_TRIP;
		conn->activity = ACTIVITY_NONE;
	}
	else if (status == DRIVER_FAILED)
	{
		conn->failure = conn->link->error;
		activity_failed(conn, canceling || failure_ends_link(&conn->failure) ||
								  conn->activity == ACTIVITY_RELEASE ||
								  conn->activity == ACTIVITY_SET_UP);
	}
	else if (status == DRIVER_WAIT && conn->deadline != NEVER &&
			 instant_now() >= conn->deadline)
	{
		time_out(conn);
		status = DRIVER_FAILED;
	}
	return status;
}

/*
 * Advances the chore, if there is one.  It never raises: what a failure means
 * is recorded in the transaction.
 */
DriverStatus
chore_poll(Connection *conn)
{
	DriverStatus status;

	Assert(conn->stream == NULL && !is_connecting(conn));
	if (conn->activity == ACTIVITY_NONE)
		return DRIVER_DONE;
	if (conn->activity == ACTIVITY_READ)
	{
		transaction_note_stop(conn);
		activity_cancel(conn);
	}

	do
		status = activity_poll(conn);
	while (status == DRIVER_ROWS);
	return status;
}

/* Returns DRIVER_WAIT if it is time to give up. */
DriverStatus
chore_finish(Connection *conn, Instant give_up)
{
	DriverStatus status;

	while ((status = chore_poll(conn)) == DRIVER_WAIT &&
		   instant_now() < give_up)
		connection_wait(conn, give_up);
	return status;
}

/* Returns false to wait. */
static bool
poll_activity(Connection *conn)
{
	bool setting_up = conn->proven && (conn->activity == ACTIVITY_SET_UP ||
									   conn->activity == ACTIVITY_SAVEPOINT);
	DriverStatus status;

	if (is_connecting(conn))
	{
		status = connect_poll(conn);
		if (status == DRIVER_FAILED)
			raise_connect_failure(conn);
		return status == DRIVER_DONE;
	}

	/* An unproven link was merely old.  A new one would fail again. */
	status = chore_poll(conn);
	if (status == DRIVER_FAILED && setting_up)
	{
		conn->counters.errors++;
		raise_failure(conn->config, &conn->failure, NULL);
	}
	return status != DRIVER_WAIT;
}

/*
 * Works toward a connected, idle link whose transaction is fit for the next
 * statement.  Returns false to wait, and raises if that cannot be had.
 */
bool
connection_poll_ready(Connection *conn)
{
	for (;;)
	{
		transaction_check(conn);
		if (conn->activity != ACTIVITY_NONE)
		{
			if (!poll_activity(conn))
				return false;
		}
		else if (conn->link == NULL)
			connect_begin(conn);
		else if (!transaction_start_repair(conn))
			return true;
	}
}

void
connection_await_ready(Connection *conn)
{
	while (!connection_poll_ready(conn))
		connection_wait(conn, NEVER);
}
