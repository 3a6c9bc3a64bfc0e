/*-------------------------------------------------------------------------
 *
 * assistant.c
 *	  A second session that reads under the snapshot of a mapping's own.
 *
 * Its transaction only reads, and ends when the link is closed.  Until then it
 * holds locks that the mapping's own session could wait for for ever, so it
 * must not outlast the scan that it serves, even after an error.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "connection/queue.h"

/*
 * The end of the transaction may destroy the connection before the caller's
 * memory is freed, or the reverse.  Each has a callback that tells the other.
 */
struct Assistant
{
	Connection *conn; /* NULL once it has been destroyed */
	MemoryContextCallback on_free;
	MemoryContextCallback on_destroy;
};

static void
destroy_connection(void *arg)
{
	Assistant *assistant = arg;

	if (assistant->conn == NULL)
		return;
	queue_drop_all(assistant->conn);
	connection_destroy(assistant->conn);
}

static void
forget_connection(void *arg)
{
	((Assistant *) arg)->conn = NULL;
}

/* Returns whether this backend has an auxiliary session open already. */
static bool
has_auxiliary_session(void)
{
	dlist_iter iter;

	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);

		if (conn->purpose == CONNECTION_AUXILIARY && conn->link != NULL)
			return true;
	}
	return false;
}

/*
 * Begins the session's transaction, and returns false if that fails. The probe
 * must not wait for a lock, since the DDL ahead of it would be waiting for the
 * mapping's own session.
 */
static bool
begin_reading(Connection *conn, const char *import, const char *probe)
{
	const LockTimeoutRules *timeout = &transaction_rules(conn)->lock_timeout;
	Script script = {0};

	script_add_set_up(&script, conn);
	script_add(&script, STATEMENT_BEGIN,
			   session_rules(conn)->begin[ISOLATION_SNAPSHOT]);
	script_add(&script, STATEMENT_COMMAND, import);
	script_add(&script, STATEMENT_COMMAND,
			   fill_template(timeout->set, "1", NULL));
	script_add(&script, STATEMENT_COMMAND, text_for_source(probe));
	script_add(&script, STATEMENT_COMMAND, timeout->reset);
	return auxiliary_run_script(conn, &script);
}

/* A changed server or mapping might log in elsewhere, or as somebody else. */
Assistant *
assistant_call(Remote remote, const char *import, const char *probe,
			   MemoryContext context)
{
	const Connection *own = connection_acquire(remote);
	Assistant *assistant;

	if (own->stale || has_auxiliary_session())
		return NULL;

	assistant = MemoryContextAlloc(context, sizeof(Assistant));
	*assistant = (Assistant){auxiliary_connect(remote, own->attempt.host),
							 {destroy_connection, assistant},
							 {forget_connection, assistant}};
	MemoryContextRegisterResetCallback(context, &assistant->on_free);
	MemoryContextRegisterResetCallback(assistant->conn->context,
									   &assistant->on_destroy);

	if (assistant->conn->link != NULL &&
		begin_reading(assistant->conn, import, probe))
		return assistant;
	elog(DEBUG1, "could not open a second session: %s",
		 assistant->conn->failure.message);
	destroy_connection(assistant);
	return NULL;
}

/* A new link would lack the snapshot, so the loss of this one is an error. */
Stream *
assistant_read(Assistant *assistant, const Request *request, RemoteUsage *usage)
{
	Connection *conn = assistant->conn;
	Request own = *request;

	Assert(!may_write(request) && conn->session.proven);
	Assert(dlist_is_empty(&conn->local.queue));
	own.outside_transaction = true;
	return stream_enqueue(conn, &own, usage);
}

/* The streams need the connection until they are closed, but not its link. */
void
assistant_dismiss(Assistant *assistant)
{
	Connection *conn = assistant->conn;

	while (!queue_run_ahead(conn))
		connection_wait(conn, NEVER);
	connection_close_link(conn);
}
