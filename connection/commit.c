/*-------------------------------------------------------------------------
 *
 * commit.c
 *	  Ending remote transactions when the local one ends.
 *
 * The sources that were written to commit just before the local transaction
 * does, one after another, so a failure still aborts it.  That is not atomic.
 * We narrow the window by checking them all first, and say which had committed.
 *
 * An abort cannot be interrupted and must not fail, so it waits only briefly.
 * Closing a link is always a valid way to roll back.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "connection/connection.h"
#include "storage/predicate.h"
#include "storage/proc.h"

/* Long enough for a cancel, and short enough for the user who asked for it. */
#define ABORT_GRACE_MS 750

/* Long enough for a batch of rows. */
#define WRITE_GRACE_MS 250

static bool
has_changes(const Connection *conn)
{
	const RemoteTransaction *xact = &conn->transaction;

	return xact->wrote || xact->ran_user_sql;
}

static bool
awaits_commit(const Connection *conn)
{
	return has_changes(conn) ||
		   (conn->transaction.must_wait && !conn->transaction.lost);
}

/* Cancels a statement that nobody wants.  It is not waited for here. */
static void
start_stopping(Connection *conn, int level)
{
	if (conn->stream != NULL)
		return;
	if (is_connecting(conn))
	{
		if (dlist_is_empty(&conn->queue))
			connection_close_link(conn);
		return;
	}

	if (conn->activity == ACTIVITY_WRITE &&
		conn->transaction.last_write_level >= level)
	{
		transaction_note_stop(conn);
		activity_cancel(conn);
	}
	if (conn->activity == ACTIVITY_READ || conn->activity == ACTIVITY_CANCEL)
		chore_poll(conn);
}

/*
 * Ends a transaction whose fate the source can no longer change.  The answer
 * is left for the link's next user, unless locks are to be released: a client
 * that has seen its ROLLBACK return expects them gone.
 */
static void
let_go(Connection *conn, bool commit, Instant give_up)
{
	RemoteTransaction *xact = &conn->transaction;
	bool waits = has_changes(conn);
	bool open;

	if (conn->activity == ACTIVITY_COMMIT)
	{
		ereport(WARNING, errcode(ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN),
				errmsg("it is unknown whether server \"%s\" committed",
					   conn->config->name));
		connection_close_link(conn);
	}
	if (!(commit && conn->activity == ACTIVITY_RELEASE) &&
		chore_finish(conn, give_up) != DRIVER_DONE)
		connection_close_link(conn);

	open = conn->link != NULL && xact->open;
	commit &= xact->guard != GUARD_TRIPPED && !xact->must_restart;
	*xact = (RemoteTransaction){0};
	if (!open)
		return;

	if (commit)
		activity_start_one(conn, ACTIVITY_RELEASE, STATEMENT_COMMIT, "COMMIT");
	else
		activity_start_one(conn, ACTIVITY_RELEASE, STATEMENT_ROLLBACK,
						   "ROLLBACK");
	if (!waits)
		chore_poll(conn);
	else if (chore_finish(conn, give_up) == DRIVER_WAIT)
		connection_close_link(conn);
}

/* PostgreSQL stops the clock of statement_timeout before it commits. */
static DriverStatus
await_chore(Connection *conn)
{
	DriverStatus status = chore_finish(conn, instant_after(StatementTimeout));

	if (status == DRIVER_WAIT)
		ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
				errmsg("canceling statement due to statement timeout"),
				errcontext("committing on server \"%s\"", conn->config->name));
	return status;
}

/* Lets the last write end, and raises if the transaction cannot commit. */
static void
finish_work(Connection *conn)
{
	queue_drop_all(conn);
	if (is_connecting(conn))
		connection_close_link(conn);

	do
	{
		await_chore(conn);
		transaction_check(conn);
	} while (conn->activity != ACTIVITY_NONE ||
			 (conn->link != NULL && transaction_start_repair(conn)));
}

static void
start_verifying(Connection *conn)
{
	const SessionRules *rules = session_rules(conn);
	Script script = {0};

	if (rules->verify != NULL)
		script_add(&script, STATEMENT_COMMAND, rules->verify);
	else if (rules->transactions == TRANSACTIONS_FULL)
		script_add_ping(&script, conn);
	else
		return;
	activity_start(conn, ACTIVITY_VERIFY, &script);
	chore_poll(conn);
}

static void
verify_all(List *writers)
{
	foreach_ptr(Connection, conn, writers)
		start_verifying(conn);

	foreach_ptr(Connection, conn, writers)
	{
		await_chore(conn);
		if (conn->transaction.lost)
			raise_failure(conn->config, &conn->cause, NULL);
	}
}

/*
 * The names of the servers whose changes are committed, or NULL.  They are
 * reported once.
 */
static char *
take_committed_servers(void)
{
	StringInfoData names = {0};
	dlist_iter iter;

	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);

		if (!conn->committed)
			continue;
		conn->committed = false;
		if (names.data == NULL)
			initStringInfo(&names);
		appendStringInfo(&names, "%s\"%s\"", names.len > 0 ? ", " : "",
						 conn->config->name);
	}
	return names.data;
}

static void
raise_commit_failure(Connection *conn)
{
	bool unknown = conn->link == NULL;
	char *committed = take_committed_servers();

	conn->counters.errors++;
	ereport(
		ERROR,
		errcode(unknown ? ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN
						: failure_errcode(&conn->failure)),
		errmsg("could not commit on server \"%s\": %s", conn->config->name,
			   text_from_source(conn->failure.message)),
		committed
			? errdetail("These servers had already committed: %s.", committed)
			: errdetail("No other server has committed."),
		unknown
			? errhint(
				  "The source's answer never came. Check there whether it committed.")
			: 0);
}

static void
commit_one(Connection *conn)
{
	bool changed = has_changes(conn);

	activity_start_one(conn, ACTIVITY_COMMIT, STATEMENT_COMMIT, "COMMIT");
	if (await_chore(conn) == DRIVER_FAILED)
		raise_commit_failure(conn);

	conn->committed = changed;
}

static void
commit_all(void)
{
	List *pending = NIL;
	dlist_iter iter;

	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);

		if (!conn->in_use)
			continue;
		if (!awaits_commit(conn))
		{
			queue_drop_all(conn);
			start_stopping(conn, 1);
			let_go(conn, true, instant_after(ABORT_GRACE_MS));
			continue;
		}
		finish_work(conn);

		/* Readers go first: their failure can still spare every writer. */
		if (conn->transaction.open)
			pending = has_changes(conn) ? lappend(pending, conn)
										: lcons(conn, pending);
	}

	if (list_length(pending) > 1)
		verify_all(pending);

	/*
	 * PostgreSQL would look for a serialization failure only after us, and the
	 * client's retry would then repeat what the sources had committed.
	 */
	if (pending != NIL && has_changes(llast(pending)) && !IsParallelWorker())
		PreCommit_CheckForSerializationFailure();
	foreach_ptr(Connection, conn, pending)
		commit_one(conn);
}

static void
refuse_prepare_after_write(void)
{
	dlist_iter iter;

	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);

		if (has_changes(conn))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot PREPARE a transaction that has written to server \"%s\"",
					conn->config->name),
				conn->transaction.wrote
					? 0
					: errdetail("Any passthrough SQL counts as a write."));
	}
}

/* All cancels are sent before any is awaited, and share one deadline. */
static void
end_transaction(bool commit)
{
	char *committed = commit ? NULL : take_committed_servers();
	Instant give_up = 0;
	dlist_iter iter;

	if (committed != NULL)
		ereport(
			WARNING,
			errmsg(
				"the transaction was rolled back, but these servers had already committed: %s",
				committed));

	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);

		if (!conn->in_use)
			continue;
		give_up = instant_after(ABORT_GRACE_MS);
		queue_drop_all(conn);
		start_stopping(conn, 1);
	}
	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);

		if (!conn->in_use)
			continue;
		let_go(conn, commit, give_up);
		if (!commit)
			irreversible_abort_level(conn, 1);
		conn->irreversible = NIL;
		conn->committed = false;
	}
	connections_release();
}

static void
on_transaction_event(XactEvent event, void *arg)
{
	switch (event)
	{
		case XACT_EVENT_PRE_PREPARE:
			refuse_prepare_after_write();
			commit_all();
			break;
		case XACT_EVENT_PRE_COMMIT:
		case XACT_EVENT_PARALLEL_PRE_COMMIT:
			commit_all();
			break;
		case XACT_EVENT_COMMIT:
		case XACT_EVENT_PARALLEL_COMMIT:
		case XACT_EVENT_PREPARE:
			end_transaction(true);
			break;
		case XACT_EVENT_ABORT:
		case XACT_EVENT_PARALLEL_ABORT:
			end_transaction(false);
			break;
	}
}

/*
 * Rolls back now if the link is free, to release the source's locks.  What is
 * left undone, say under an outer cursor, is done before the next statement.
 */
static void
abort_subtransaction(Connection *conn, int level, Instant give_up)
{
	queue_drop_interrupted(conn, level);

	/* On some sources, canceling a write costs the whole transaction. */
	if (conn->activity == ACTIVITY_WRITE && conn->stream == NULL)
		chore_finish(conn, instant_after(WRITE_GRACE_MS));
	start_stopping(conn, level);
	transaction_abort_level(conn, level);
	irreversible_abort_level(conn, level);

	while (conn->link != NULL && conn->stream == NULL && !is_connecting(conn) &&
		   conn->activity != ACTIVITY_WRITE)
	{
		if (chore_finish(conn, give_up) == DRIVER_WAIT)
			break;
		if (conn->activity == ACTIVITY_NONE && conn->link != NULL &&
			!transaction_start_repair(conn))
			break;
	}
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId subid,
						SubTransactionId parent, void *arg)
{
	int level = GetCurrentTransactionNestLevel();
	Instant give_up = instant_after(ABORT_GRACE_MS);
	dlist_iter iter;

	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);

		if (conn->in_use && event == SUBXACT_EVENT_ABORT_SUB)
			abort_subtransaction(conn, level, give_up);
		else if (conn->in_use && event == SUBXACT_EVENT_COMMIT_SUB)
		{
			transaction_commit_level(conn, level);
			irreversible_commit_level(conn, level);
		}
	}
}

void
commit_register_callbacks(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
}
