/*-------------------------------------------------------------------------
 *
 * queue.c
 *	  Running the streams of a connection one at a time, in the order opened.
 *
 * Rows normally go from the link's buffer straight to the reader. When a later
 * stream needs the link, it runs those before it to their end and sets their
 * rows aside. That can be interrupted between any two batches, and go on
 * later.
 *
 * Small statements are bound by round trips. So the session's set-up, BEGIN
 * and the statement go out together, unless a failure of one would leave us
 * unsure what the others did.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "connection/commit.h"
#include "connection/queue.h"
#include "miscadmin.h"

/*
 * We resend a statement only if its link fails within this time, as one does
 * that died while idle. A later failure may be an administrator's doing, whom
 * we would defy by running the statement again.
 */
#define RESEND_WINDOW_MS 200

/* A result of this size is read for throughput, and no longer for latency. */
#define BULKY_BYTES ((int64) 256 * 1024)

/* A link that answered so recently has not been dropped along the way. */
#define RECENT_MS 500

/* Returns the stream whose turn it is. The queue must not be empty. */
Stream *
first_stream(Connection *conn)
{
	Assert(!dlist_is_empty(&conn->local.queue));
	return dlist_head_element(Stream, node, &conn->local.queue);
}

bool
queue_is_first(const Stream *stream)
{
	return first_stream(stream->conn) == stream;
}

/*
 * Moves a stream from the queue to the served list. If its statement is still
 * running, that becomes an unattended activity.
 */
void
queue_leave(Stream *stream, StreamState state)
{
	Connection *conn = stream->conn;

	Assert(state != STREAM_QUEUED && state != STREAM_RUNNING);
	if (conn->activity.stream == stream)
		conn->activity.stream = NULL;
	stream->state = state;
	dlist_delete(&stream->node);
	dlist_push_tail(&conn->local.served, &stream->node);
}

/* Returns whether the link needs no round trip to show that it is alive. */
static bool
is_surely_alive(const Connection *conn)
{
	if (conn->session.proven || conn->driver->reconnects)
		return true;

	/* A file has no session to lose, but the process that holds it can die. */
	if (conn->config->dialect->is_file)
		return conn->link->socket < 0 || session_is_quiet(conn);
	return instant_now() - conn->session.idle_since < MILLISECONDS(RECENT_MS) &&
		   session_is_quiet(conn);
}

/*
 * Returns whether our settings have to be sent before the request. The user's
 * own statements see the session as the earlier ones left it.
 */
static bool
needs_set_up(const Connection *conn, const Request *request)
{
	/* Behind a pooler they come with BEGIN. */
	if (conn->session.is_pooled && !in_transaction(conn))
		return false;
	return !conn->session.is_set_up ||
		   (conn->session.settings_may_differ &&
			request->statement.kind != STATEMENT_USER);
}

/*
 * Starts the set-up or the ping that must succeed before the request is sent,
 * and returns false if there is none.
 *
 * A write must not run on a session whose set-up failed, and what cannot be
 * sent twice must not be sent on a dead link. The user's settings go alone, so
 * that their failure is not taken for the statement's.
 */
static bool
start_set_up(Connection *conn, const Request *request)
{
	bool can_undo = transaction_can_undo(conn, request);
	Script script = {0};

	if (needs_traits(conn, request) && session_start_describing(conn))
		return true;
	if (needs_set_up(conn, request) &&
		(request->writes || !can_undo || conn->transaction.bound ||
		 has_own_settings(conn->config)))
		script_add_set_up(&script, conn);
	if (script.count == 0 && !can_undo && !is_surely_alive(conn))
		transaction_test_link(conn, request, &script);

	if (script.count > 0)
		activity_start(conn, ACTIVITY_SET_UP, &script);
	return script.count > 0;
}

/* Raises an error on a source whose transactions cannot contain a query. */
static void
refuse_read_after_write(const Connection *conn, const Request *request)
{
	if (session_rules(conn)->transactions == TRANSACTIONS_WRITES_ONLY &&
		in_transaction(conn) && !request->writes)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"server \"%s\" cannot be read in a transaction that has written to it",
				conn->config->name),
			errhint("Commit the transaction first."));
}

/* Raises an error for a statement that would have to run without its settings. */
static void
refuse_lost_settings(const Connection *conn, const Request *request)
{
	if (conn->session.is_pooled && request->outside_transaction &&
		has_own_settings(conn->config))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot run this statement on server \"%s\" through a connection pooler",
				conn->config->name),
			errdetail(
				"The statement cannot run in a transaction, and only there can the server's default schema, time zone and session_settings be set."),
			errhint(
				"Use a foreign server without those options, or one that connects directly."));
}

/* Adds the stream's own statement to the script, behind its probe. */
static void
add_statements(Stream *stream, Script *script)
{
	const Request *request = &stream->request;
	Statement *statement;

	if (request->probe != NULL)
		script_add(script, STATEMENT_PROBE, request->probe);

	statement = script_add(script, request->statement.kind, NULL);
	*statement = request->statement;
	statement->is_far = is_far(stream->conn);
	stream->usage->statements++;
	stream->conn->counters.usage.statements++;
}

/*
 * Sends the stream's statement, with all that can go in the same round trip.
 */
static void
send_request(Stream *stream)
{
	Connection *conn = stream->conn;
	const Request *request = &stream->request;
	Script script = {0};

	refuse_read_after_write(conn, request);
	refuse_lost_settings(conn, request);
	check_new_writer(conn, request);
	if (needs_set_up(conn, request))
		script_add_set_up(&script, conn);
	transaction_enter(conn, request, &script);
	add_statements(stream, &script);
	activity_start(conn, request->writes ? ACTIVITY_WRITE : ACTIVITY_READ,
				   &script);

	conn->activity.stream = stream;
	stream->state = STREAM_RUNNING;
	stream->may_resend =
		!conn->session.proven && transaction_can_undo(conn, request);
	stream->waited = 0;
}

/*
 * Lets a request go out before the last transaction's end is answered, if the
 * driver can do that and the request could be sent again.
 */
static void
pipeline_behind_release(Connection *conn, const Request *request)
{
	if (conn->activity.kind == ACTIVITY_RELEASE && conn->driver->can_pipeline &&
		transaction_can_undo(conn, request) &&
		conn->driver->can_pipeline(conn->link))
		conn->activity.kind = ACTIVITY_NONE;
}

/*
 * Works toward sending the first stream's statement. Returns false if the
 * caller has to wait and call again.
 */
static bool
dispatch_poll(Stream *stream)
{
	Connection *conn = stream->conn;

	do
	{
		pipeline_behind_release(conn, &stream->request);
		if (!connection_poll_ready(conn))
			return false;
	} while (transaction_leave_statement(conn, &stream->request) ||
			 start_set_up(conn, &stream->request) ||
			 transaction_start_preparing(conn, &stream->request));

	send_request(stream);
	return true;
}

/*
 * Copies a description of columns, which the link keeps only until its next
 * statement.
 */
static WireColumn *
copy_columns(const WireColumn *columns, int count)
{
	WireColumn *copies = palloc(count * sizeof(WireColumn));

	for (int i = 0; i < count; i++)
	{
		copies[i] = columns[i];
		if (columns[i].name != NULL)
			copies[i].name = pstrdup(columns[i].name);
		if (columns[i].type_name != NULL)
			copies[i].type_name = pstrdup(columns[i].type_name);
	}
	return copies;
}

/*
 * Keeps what the source's first answer to a statement says about its result.
 */
static void
note_answer(Stream *stream)
{
	Connection *conn = stream->conn;
	const Link *link = conn->link;

	/* One of the user's statements that was refused has changed nothing. */
	if (stream->request.writes && !in_transaction(conn) &&
		stream->request.irreversible_table == NULL)
		irreversible_add(conn, NULL, conn->transaction.last_write_level);

	/* A link may still hold the answer to an earlier statement's probe. */
	if (stream->request.probe != NULL && link->probed != NULL)
		stream->probed = copy_columns(link->probed, link->nprobed);
	stream->nprobed = link->nprobed;
	stream->columns = copy_columns(link->columns, link->ncolumns);
	stream->ncolumns = link->ncolumns;
	stream->product = conn->product;
	stream->answered = true;
	conn->cannot_lock_tables |= stream->lock_was_dropped;
}

static void
count_rows(RemoteUsage *usage, const RowBatch *batch)
{
	usage->rows += batch->nrows;
	usage->bytes += (int64) batch->bytes;
}

/*
 * Rewrites a query that has failed for lack of memory to sort in, so that it
 * gets more.  Returns false for any other failure.
 */
static bool
grant_sort_memory(Stream *stream)
{
	const Connection *conn = stream->conn;
	const Dialect *dialect = conn->product.dialect;
	const char *sql;

	if (stream->answered || stream->request.writes ||
		stream->request.statement.kind != STATEMENT_READ || dialect == NULL ||
		dialect->with_sort_memory == NULL)
		return false;

	sql = dialect->with_sort_memory(stream->sql, conn->failure.code,
									stream->retries++);
	if (sql != NULL)
		stream->request.statement.sql = text_for_source(sql);
	return sql != NULL;
}

/*
 * Returns whether the failure may be that of TransactionRules.lock_tables, which
 * needs a privilege on the whole table and refuses some kinds of relation.
 * Behind a pooler it also comes before the default schema is set.
 */
static bool
lock_may_be_refused(const Stream *stream)
{
	const Connection *conn = stream->conn;

	return stream->request.tables_to_lock != NULL && conn->link != NULL &&
		   conn->transaction.must_restart &&
		   (strcmp(conn->failure.sqlstate, "42501") == 0 ||
			strcmp(conn->failure.sqlstate, "42809") == 0 ||
			(conn->session.is_pooled &&
			 conn->failure.kind == FAILURE_UNDEFINED));
}

/* Has a statement that has failed sent again, when the link is ready for it. */
static void
requeue(Stream *stream)
{
	stream->conn->activity.stream = NULL;
	stream->state = STREAM_QUEUED;
}

/* Fails the stream, or queues it again if its statement can be resent. */
static void
note_failure(Stream *stream)
{
	Connection *conn = stream->conn;
	int64 window =
		Max(MILLISECONDS(RESEND_WINDOW_MS), conn->attempt.connect_time);

	if (stream->may_resend && !stream->answered && stream->waited < window &&
		conn->failure.kind == FAILURE_NETWORK && !conn->local.lost)
	{
		transaction_forget(conn);
		conn->local.wrote = false;
		conn->local.failed_level = 0;
		requeue(stream);
		return;
	}
	if (lock_may_be_refused(stream))
	{
		stream->request.tables_to_lock = NULL;
		stream->lock_was_dropped = true;
		requeue(stream);
		return;
	}
	if (grant_sort_memory(stream))
	{
		requeue(stream);
		return;
	}

	conn->counters.errors++;
	queue_leave(stream, STREAM_ABANDONED);
	stream->error = palloc(sizeof(DriverError));
	*stream->error = conn->failure;
	stream->state = STREAM_FAILED;
}

/*
 * Polls the stream's statement. The time that a reader takes over its rows
 * does not count toward query_timeout.
 */
static DriverStatus
poll_statement(Stream *stream)
{
	Connection *conn = stream->conn;
	DriverStatus status;

	if (stream->paused_at != 0)
		conn->activity.deadline += instant_now() - stream->paused_at;
	status = activity_poll(conn);
	stream->paused_at =
		status == DRIVER_ROWS && conn->activity.deadline != NEVER
			? instant_now()
			: 0;
	return status;
}

/*
 * Takes one step of the first stream. After DRIVER_ROWS the rows are in the
 * link.
 */
static DriverStatus
advance(Stream *stream)
{
	Connection *conn = stream->conn;
	DriverStatus status;

	Assert(needs_link(stream) && queue_is_first(stream));
	if (stream->state == STREAM_QUEUED && !dispatch_poll(stream))
		return DRIVER_WAIT;

	Assert(conn->activity.stream == stream);
	status = poll_statement(stream);
	if (status == DRIVER_FAILED)
		note_failure(stream);
	else if (status != DRIVER_WAIT && !stream->answered)
		note_answer(stream);

	if (status == DRIVER_ROWS)
	{
		stream->is_flowing = true;
		stream->received += (int64) conn->link->batch.bytes;
		count_rows(stream->usage, &conn->link->batch);
		count_rows(&conn->counters.usage, &conn->link->batch);
	}
	else if (status == DRIVER_DONE)
	{
		stream->rows_affected = conn->link->rows_affected;
		stream->generated_key = conn->link->generated_key;
		queue_leave(stream, STREAM_ENDED);
	}
	return status;
}

/*
 * Gives the first stream its next batch or its end, and invalidates its
 * previous batch. Returns false if the caller has to wait and call again.
 */
bool
queue_poll(Stream *stream)
{
	MemoryContext caller = MemoryContextSwitchTo(stream->context);
	DriverStatus status;

	stream->batch_is_borrowed = false;
	do
		status = advance(stream);
	while (status == DRIVER_FAILED && stream->state == STREAM_QUEUED);

	if (status == DRIVER_ROWS)
	{
		stream->batch = stream->conn->link->batch;
		stream->batch_is_new = true;
		stream->batch_is_borrowed = true;
	}
	MemoryContextSwitchTo(caller);
	return status != DRIVER_WAIT;
}

/* Waits on the stream's connection, and counts that time as the stream's. */
void
queue_wait(Stream *stream, Instant give_up)
{
	bool naps = stream->is_flowing && stream->received >= BULKY_BYTES &&
				stream->conn->link->wait_fd == stream->conn->link->socket;
	int64 waited = naps ? connection_nap(stream->conn)
						: connection_wait(stream->conn, give_up);

	stream->is_flowing = false;
	stream->waited += waited;
	stream->usage->wait_ms += (double) waited / 1000;
}

/* Sets one batch of the first stream aside. Returns false if none has come. */
static bool
set_aside(Stream *stream)
{
	MemoryContext caller = MemoryContextSwitchTo(stream->context);
	DriverStatus status;

	if (stream->batch_is_borrowed)
		spill_adopt(&stream->spill, &stream->batch);
	stream->batch_is_borrowed = false;

	/* A batch that is dropped by an error here must take the stream with it. */
	stream->in_call = true;
	status = advance(stream);
	if (status == DRIVER_ROWS)
		spill_put(&stream->spill, &stream->conn->link->batch);
	stream->in_call = false;

	MemoryContextSwitchTo(caller);
	return status != DRIVER_WAIT;
}

/* Sets the rows of the earlier streams aside, until this one is the first. */
void
queue_await_turn(Stream *stream)
{
	while (!queue_is_first(stream))
	{
		CHECK_FOR_INTERRUPTS();
		if (!set_aside(first_stream(stream->conn)))
			queue_wait(stream, NEVER);
	}
}

/*
 * Sets the rows of all streams aside. Returns false if the caller has to wait.
 */
bool
queue_run_ahead(Connection *conn)
{
	while (!dlist_is_empty(&conn->local.queue))
	{
		CHECK_FOR_INTERRUPTS();
		if (!set_aside(first_stream(conn)))
			return false;
	}
	return true;
}

/* Cuts a stream off from its connection. Rows that were set aside are lost. */
static void
detach(Stream *stream)
{
	if (!spill_is_empty(&stream->spill))
		stream->state = STREAM_ABANDONED;
	spill_release(&stream->spill);
	dlist_delete(&stream->node);
	stream->conn = NULL;
}

/*
 * When a subtransaction aborts, ends its write and the streams that its error
 * interrupted, whose memory may be freed only later.  The others may be a
 * cursor's, and go on.
 */
void
queue_drop_interrupted(Connection *conn, int level)
{
	dlist_mutable_iter iter;

	dlist_foreach_modify(iter, &conn->local.queue)
	{
		Stream *stream = dlist_container(Stream, node, iter.cur);
		bool writes = stream->request.writes;

		if (writes && stream->state == STREAM_QUEUED &&
			stream->request.level < level)
			transaction_note_unsent(conn, stream->request.level);
		if (stream->in_call || (writes && stream == conn->activity.stream &&
								conn->transaction.last_write_level >= level))
			queue_leave(stream, STREAM_ABANDONED);
	}
}

/* Ends and detaches all streams, since none may outlast its transaction. */
void
queue_drop_all(Connection *conn)
{
	while (!dlist_is_empty(&conn->local.queue))
		queue_leave(first_stream(conn), STREAM_ABANDONED);
	while (!dlist_is_empty(&conn->local.served))
		detach(dlist_head_element(Stream, node, &conn->local.served));
}

/*
 * Is called when a stream's memory is freed, and so must not talk to the
 * source.
 */
void
queue_drop(void *arg)
{
	Stream *stream = arg;

	if (stream->conn == NULL)
		return;
	queue_leave(stream, STREAM_ABANDONED);
	detach(stream);
}
