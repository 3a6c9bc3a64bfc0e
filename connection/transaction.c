/*-------------------------------------------------------------------------
 *
 * transaction.c
 *	  Keeping a remote transaction in step with the local one's statements.
 *
 * BEGIN travels with the first statement.  Until the source has answered one or
 * taken a write, the transaction is not "bound": after any doubt it is simply
 * started again, on a new link if need be.
 *
 * A local subtransaction gets its savepoint only when it is about to write, and
 * the savepoint is released only when its name is needed again.  Savepoints go
 * in a round trip of their own, which is never canceled, so that we always know
 * which of them exist.
 *
 * Where a failed or canceled statement spoils the transaction, reads run behind
 * a further savepoint, the guard.  One guard serves all reads up to the next
 * write.  It travels with the read, so each has a new name: rolling back to one
 * that was never set must fail, and not find an older one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "connection/connection.h"

/* Leaving that mode again can cost a write one round trip more. */
#define LONE_READS_BEFORE_AUTOCOMMIT 3

static void
add_savepoint_command(Script *script, const char *template, const char *prefix,
					  uint32 number)
{
	char name[32];

	if (template == NULL)
		return;
	snprintf(name, sizeof(name), "%s%u", prefix, number);
	script_add(script, STATEMENT_COMMAND, fill_template(template, name, NULL));
}

static void
add_level_command(Script *script, const char *template, int level)
{
	add_savepoint_command(script, template, "federate_", level);
}

static void
add_guard_command(Script *script, const char *template, const Connection *conn)
{
	add_savepoint_command(script, template, "federate_read_",
						  conn->transaction.guard_number);
}

static void
release_guard(Connection *conn, Script *script)
{
	if (conn->transaction.guard != GUARD_NONE)
		add_guard_command(script, session_rules(conn)->release, conn);
	conn->transaction.guard = GUARD_NONE;
}

static Isolation
wanted_isolation(const Connection *conn)
{
	if (conn->config->isolation == ISOLATION_SNAPSHOT &&
		IsolationIsSerializable())
		return ISOLATION_SERIALIZABLE;
	return conn->config->isolation;
}

/*
 * One statement has one snapshot anyway, so BEGIN and COMMIT would only slow a
 * look-up down.  Commands that a client pipelines do share a local transaction,
 * but at READ COMMITTED they share no snapshot of local tables either.
 */
static bool
is_lone_read(const Connection *conn, const Request *request)
{
	return request->stands_alone && request->probe == NULL &&
		   !IsTransactionBlock() && !XactReadOnly &&
		   !IsolationUsesXactSnapshot() &&
		   wanted_isolation(conn) != ISOLATION_SERIALIZABLE;
}

static bool
needs_no_transaction(const Connection *conn, const Request *request)
{
	const SessionRules *rules = session_rules(conn);
	Isolation isolation = wanted_isolation(conn);

	if (!is_lone_read(conn, request))
		return false;
	if (rules->autocommit_on != NULL)
		return conn->lone_reads >= LONE_READS_BEFORE_AUTOCOMMIT;
	return rules->begin[isolation] != NULL &&
		   rules->set_isolation[isolation] == NULL;
}

static bool
runs_in_transaction(const Connection *conn, const Request *request)
{
	const SessionRules *rules = session_rules(conn);

	if (request->outside_transaction ||
		rules->transactions == TRANSACTIONS_NONE)
		return false;
	if (conn->transaction.open)
		return true;
	if (needs_no_transaction(conn, request))
		return false;
	if (rules->transactions == TRANSACTIONS_WRITES_ONLY)
		return request->writes && request->statement.kind != STATEMENT_USER;
	return may_write(request) || !rules->reads_block_writers ||
		   conn->link->has_snapshots ||
		   wanted_isolation(conn) == ISOLATION_SERIALIZABLE;
}

/* Whether losing the link is sure to take the request's effects with it. */
bool
transaction_can_undo(const Connection *conn, const Request *request)
{
	if (request->statement.kind == STATEMENT_USER)
		return false;
	return !request->writes || (runs_in_transaction(conn, request) &&
								request->irreversible_table == NULL);
}

static void
add_session_modes(Connection *conn, Script *script, bool autocommits)
{
	const SessionRules *rules = session_rules(conn);
	Isolation isolation = wanted_isolation(conn);

	if (conn->isolation != (int) isolation && rules->set_isolation[isolation])
		script_add(script, STATEMENT_COMMAND, rules->set_isolation[isolation]);
	if (conn->autocommits != autocommits)
		script_add(script, STATEMENT_COMMAND,
				   autocommits ? rules->autocommit_on : rules->autocommit_off);
	conn->isolation = isolation;
	conn->autocommits = autocommits;
}

static void
add_begin(Connection *conn, Script *script)
{
	const SessionRules *rules = session_rules(conn);
	Isolation isolation = wanted_isolation(conn);

	add_session_modes(conn, script, false);
	script_add(script, STATEMENT_BEGIN, rules->begin[isolation]);
	if (conn->after_begin != NULL)
		script_add(script, STATEMENT_COMMAND, conn->after_begin);

	/* A subtransaction's being read-only says nothing of what follows it. */
	if (XactReadOnly && !IsSubTransaction() && rules->read_only != NULL)
		script_add(script, STATEMENT_COMMAND, rules->read_only);

	conn->transaction.open = true;
	conn->transaction.must_wait = isolation == ISOLATION_SERIALIZABLE;
	conn->transaction.savepoint_level = 1;
}

/*
 * Adds a round trip that shows the link to be alive.  The request's BEGIN will
 * do, if that is a statement.  A ping goes after it otherwise, since leaving the
 * mode in which transactions begin by themselves would cost two more.
 */
void
transaction_test_link(Connection *conn, const Request *request, Script *script)
{
	bool begins = !conn->transaction.open && runs_in_transaction(conn, request);

	if (begins)
		add_begin(conn, script);
	if (!begins || session_rules(conn)->begin[wanted_isolation(conn)] == NULL)
		script_add_ping(script, conn);
}

/* Starts the chore that sets the savepoints that a request lacks. */
static bool
start_savepoints(Connection *conn, const Request *request)
{
	RemoteTransaction *xact = &conn->transaction;
	const SessionRules *rules = session_rules(conn);
	int level = request->level;
	Script script = {0};

	if (!may_write(request) || level <= Max(xact->savepoint_level, 1) ||
		rules->savepoint == NULL || !runs_in_transaction(conn, request))
		return false;

	if (!xact->open)
		add_begin(conn, &script);
	release_guard(conn, &script);
	if (xact->spare_savepoint)
		add_level_command(&script, rules->release, xact->savepoint_level + 1);
	xact->spare_savepoint = false;
	while (xact->savepoint_level < level)
		add_level_command(&script, rules->savepoint, ++xact->savepoint_level);

	activity_start(conn, ACTIVITY_SAVEPOINT, &script);
	return true;
}

/* Commits ahead of a statement that no transaction can hold. */
static void
start_early_commit(Connection *conn)
{
	const RemoteTransaction *xact = &conn->transaction;
	bool has_writes = xact->wrote && xact->write_level != 0;

	if (has_writes && session_rules(conn)->errors_abort)
		ereport(
			ERROR, errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
			errmsg(
				"this statement cannot run in a transaction that has written to server \"%s\"",
				conn->config->name),
			errhint("Commit the transaction first."));
	if (has_writes)
		ereport(
			WARNING,
			errmsg(
				"changes made earlier in this transaction on server \"%s\" were committed",
				conn->config->name),
			errdetail("The source commits before a statement of this kind."));
	activity_start_one(conn, ACTIVITY_COMMIT, STATEMENT_COMMIT, "COMMIT");
}

/* Starts the chore that must succeed before a request, if there is one. */
bool
transaction_start_preparing(Connection *conn, const Request *request)
{
	if (!request->outside_transaction || !conn->transaction.open)
		return start_savepoints(conn, request);
	start_early_commit(conn);
	return true;
}

static void
note_write(Connection *conn, const Request *request)
{
	RemoteTransaction *xact = &conn->transaction;
	int level = request->level;

	if (request->irreversible_table != NULL)
		irreversible_add(conn, request->irreversible_table, level);

	xact->wrote |= request->writes;
	xact->last_write_level = level;
	xact->harmless_codes = request->harmless_codes;
	if (xact->open && xact->write_level == 0)
		xact->write_level = level;

	if (request->statement.kind == STATEMENT_USER)
	{
		xact->ran_user_sql = true;
		xact->bound = xact->open;
		xact->must_flush =
			request->outside_transaction &&
			!session_rules(conn)->errors_abort &&
			session_rules(conn)->transactions == TRANSACTIONS_FULL;
		conn->is_set_up = request->keeps_session;
		conn->settings_in_doubt = true;
		conn->must_retire |= !request->keeps_session;
	}
}

/* Adds what must come just before a request, which is then sent for sure. */
void
transaction_enter(Connection *conn, const Request *request, Script *script)
{
	RemoteTransaction *xact = &conn->transaction;
	const SessionRules *rules = session_rules(conn);

	if (!xact->open && runs_in_transaction(conn, request))
		add_begin(conn, script);
	else if (!xact->open && rules->autocommit_on != NULL && !may_write(request))
		add_session_modes(conn, script, true);
	conn->lone_reads =
		is_lone_read(conn, request)
			? Min(conn->lone_reads + 1, LONE_READS_BEFORE_AUTOCOMMIT)
			: 0;

	if (may_write(request) || request->outside_savepoints ||
		xact->guard == GUARD_SPENT)
		release_guard(conn, script);
	if (!request->writes && !request->outside_savepoints &&
		rules->errors_abort && xact->open && xact->guard == GUARD_NONE)
	{
		xact->guard_number++;
		xact->guard = may_write(request) ? GUARD_SPENT : GUARD_INTACT;
		add_guard_command(script, rules->savepoint, conn);
	}

	if (may_write(request))
		note_write(conn, request);
}

/* Starts the rollback or commit that is due, if one is. */
bool
transaction_start_repair(Connection *conn)
{
	RemoteTransaction *xact = &conn->transaction;
	const char *rollback_to = session_rules(conn)->rollback_to;
	Script script = {0};

	if (xact->must_restart)
	{
		transaction_forget(conn);
		activity_start_one(conn, ACTIVITY_RELEASE, STATEMENT_ROLLBACK,
						   "ROLLBACK");
		return true;
	}
	if (xact->must_flush)
	{
		activity_start_one(conn, ACTIVITY_COMMIT, STATEMENT_COMMIT, "COMMIT");
		return true;
	}

	if (xact->rewind_level != 0)
	{
		add_level_command(&script, rollback_to, xact->rewind_level);
		xact->rewind_level = 0;
		xact->guard = GUARD_NONE;
	}
	else if (xact->guard == GUARD_TRIPPED)
	{
		add_guard_command(&script, rollback_to, conn);
		xact->guard = GUARD_INTACT;
	}
	else
		return false;

	activity_start(conn, ACTIVITY_REWIND, &script);
	return true;
}
