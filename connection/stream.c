/*-------------------------------------------------------------------------
 *
 * stream.c
 *	  The interface through which other folders run remote statements.
 *
 * stream.h describes each function. The work is done in queue.c; this file
 * adds the checks that come before a statement, and the waiting.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <poll.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "connection/commit.h"
#include "connection/queue.h"
#include "connection/recovery.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

/*
 * A cancel costs about as much as a connection, so a read that is stopped early
 * gets that long to end by itself, within these bounds.
 */
#define MIN_DRAIN_MS 5
#define MAX_DRAIN_MS 25

void (*before_stream_hook)(Remote remote, bool writes);

static const char *
copy_text(const char *text)
{
	return text ? pstrdup(text) : NULL;
}

/*
 * Makes a stream in a memory context of its own, with a copy of the request.
 */
static Stream *
create_stream(const Request *request, RemoteUsage *usage)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw stream", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Stream *stream = palloc0(sizeof(Stream));
	Statement *statement = &stream->request.statement;

	stream->context = context;
	stream->usage = usage ? usage : palloc0(sizeof(RemoteUsage));
	stream->sql = copy_text(request->statement.sql);
	stream->request = *request;
	if (request->level == 0)
		stream->request.level = GetCurrentTransactionNestLevel();
	stream->request.irreversible_table = copy_text(request->irreversible_table);
	stream->request.probe = text_for_source(copy_text(request->probe));
	stream->request.tables_to_lock =
		text_for_source(copy_text(request->tables_to_lock));
	statement->irreversible = request->irreversible_table != NULL;
	statement->sql = text_for_source(stream->sql);
	statement->schema = text_for_source(copy_text(statement->schema));
	statement->table = text_for_source(copy_text(statement->table));

	stream->on_free.func = queue_drop;
	stream->on_free.arg = stream;
	MemoryContextRegisterResetCallback(context, &stream->on_free);
	MemoryContextSwitchTo(caller);
	return stream;
}

/*
 * Waits until a write is on the wire, so that it belongs to the current
 * subtransaction and the source can work on it while its caller goes on.
 */
static void
send_whole(Stream *stream)
{
	queue_await_turn(stream);
	while (!queue_poll(stream) && (stream->state == STREAM_QUEUED ||
								   (stream->conn->link->wait_events & POLLOUT)))
		queue_wait(stream, NEVER);
}

/*
 * Refuses a read in a parallel worker, whose session is not the leader's, if it
 * might then see something else.  A parallel scan has taken care of that.
 */
static void
check_worker_can_read(Connection *conn, const Request *request)
{
	if (!IsParallelWorker() || request->is_parallel ||
		request->statement.kind == STATEMENT_DESCRIBE ||
		conn->local.leader_is_checked)
		return;

	if (IsolationUsesXactSnapshot() ||
		leader_has_written(conn->config->serverid))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
			errmsg("cannot read from server \"%s\" in a parallel worker",
				   conn->config->name),
			IsolationUsesXactSnapshot()
				? errdetail(
					  "The worker would not have the transaction's snapshot of the source.")
				: errdetail(
					  "The worker would not see what this transaction has written there."),
			errhint(
				"Mark functions that read foreign tables PARALLEL RESTRICTED."));
	conn->local.leader_is_checked = true;
}

/* Puts a request into a connection's queue, and sends it if it has its turn. */
Stream *
stream_enqueue(Connection *conn, const Request *request, RemoteUsage *usage)
{
	Stream *stream = create_stream(request, usage);

	stream->conn = conn;
	dlist_push_tail(&conn->local.queue, &stream->node);

	stream->in_call = true;
	if (may_write(request))
		send_whole(stream);
	else if (queue_is_first(stream))
		queue_poll(stream);
	stream->in_call = false;
	return stream;
}

Stream *
stream_open(Remote remote, const Request *given, RemoteUsage *usage)
{
	Request completed = *given;
	const Request *request = &completed;
	Connection *conn;

	if (before_stream_hook != NULL)
		before_stream_hook(remote, may_write(request));

	conn = connection_acquire(remote);
	if (request->writes && conn->config->read_only)
		ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("cannot write to read-only server \"%s\"",
					   conn->config->name),
				errdetail("The server has the option \"read_only\"."));
	if (request->writes && XactReadOnly)
		ereport(
			ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
			errmsg("cannot write to server \"%s\" in a read-only transaction",
				   conn->config->name));

	check_worker_can_read(conn, request);
	barrier_await_source(conn);
	recovery_await(conn);
	statement_complete_request(conn, remote, &completed);
	return stream_enqueue(conn, request, usage);
}

/* Returns whether stream_next can answer without the link. */
static bool
has_answer(const Stream *stream)
{
	return stream->batch_is_new || !needs_link(stream) ||
		   !spill_is_empty(&stream->spill);
}

/* Waits for the stream's turn, and then for its next batch or its end. */
static void
await_answer(Stream *stream)
{
	stream->in_call = true;
	queue_await_turn(stream);
	while (!queue_poll(stream))
		queue_wait(stream, NEVER);
	stream->in_call = false;
}

const RowBatch *
stream_next(Stream *stream)
{
	CHECK_FOR_INTERRUPTS();
	if (!has_answer(stream))
		await_answer(stream);
	if (stream->request.writes && stream->conn != NULL)
		barrier_await_local(stream->conn);

	if (stream->state == STREAM_ABANDONED ||
		(stream->state == STREAM_FAILED && stream->conn == NULL))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"the result of a remote statement was lost to an earlier error"));

	if (stream->batch_is_new)
		stream->batch_is_new = false;
	else if (!spill_is_empty(&stream->spill))
	{
		MemoryContext caller = MemoryContextSwitchTo(stream->context);

		spill_get(&stream->spill, &stream->batch);
		MemoryContextSwitchTo(caller);
	}
	else if (stream->state == STREAM_FAILED)
		raise_failure(stream->conn->config, stream->error, stream->sql);
	else
		return NULL;
	return &stream->batch;
}

bool
stream_is_refused(Stream *stream)
{
	Assert(!may_write(&stream->request));
	if (!has_answer(stream))
		await_answer(stream);
	return stream->state == STREAM_FAILED && stream->conn != NULL &&
		   stream->error->kind == FAILURE_STATEMENT &&
		   stream->conn->local.failed_level == 0;
}

bool
stream_poll(Stream *stream, pgsocket *fd, int *events)
{
	Connection *conn = stream->conn;

	*fd = PGINVALID_SOCKET;
	*events = 0;
	if (has_answer(stream))
		return true;
	if (!queue_is_first(stream))
		return false;
	if (queue_poll(stream))
		return true;

	if (conn->link != NULL)
	{
		*fd = conn->link->wait_fd;
		*events = wait_events(conn->link);
		connection_wake_at_deadline(conn);
	}
	return false;
}

void
stream_set_label(Stream *stream, void *label)
{
	stream->label = label;
}

void *
stream_label_in_front(const Stream *stream)
{
	Assert(needs_link(stream));
	return first_stream(stream->conn)->label;
}

List *
stream_labels_unsent(void)
{
	List *labels = NIL;
	dlist_iter iter;

	dlist_foreach(iter, &connections)
	{
		Connection *conn = dlist_container(Connection, node, iter.cur);
		const Stream *first =
			dlist_is_empty(&conn->local.queue) ? NULL : first_stream(conn);

		if (first != NULL && first->state == STREAM_QUEUED &&
			first->label != NULL)
			labels = lappend(labels, first->label);
	}
	return labels;
}

int
stream_columns(const Stream *stream, const WireColumn **columns)
{
	*columns = stream->columns;
	return stream->ncolumns;
}

RowDecoder *
stream_decoder(const Stream *stream, const DecodeTarget *targets, int ntargets)
{
	if (stream->ncolumns != ntargets)
		elog(ERROR, "source returned %d columns instead of %d",
			 stream->ncolumns, ntargets);
	return row_decoder_create(ntargets, stream->columns, targets);
}

void
stream_drain(Stream *stream)
{
	while (stream_next(stream) != NULL)
		;
}

int
stream_probed(const Stream *stream, const WireColumn **columns)
{
	*columns = stream->probed;
	return stream->nprobed;
}

Product
stream_product(const Stream *stream)
{
	return stream->product;
}

int64
stream_rows_affected(const Stream *stream)
{
	return stream->rows_affected;
}

uint64
stream_generated_key(const Stream *stream)
{
	return stream->generated_key;
}

/*
 * Ends a read whose remaining rows nobody wants. It gets a moment to end by
 * itself, and is then canceled.
 */
static void
stop_reading(Stream *stream)
{
	Connection *conn = stream->conn;
	int64 patience =
		Min(Max(conn->attempt.connect_time, MILLISECONDS(MIN_DRAIN_MS)),
			MILLISECONDS(MAX_DRAIN_MS));
	Instant give_up = instant_now() + patience;

	stream->in_call = true;
	stream->may_resend = false;
	while (needs_link(stream) && instant_now() < give_up)
	{
		if (!queue_poll(stream))
			queue_wait(stream, give_up);
	}
	queue_leave(stream, STREAM_ABANDONED);

	/* An idle backend would leave the cancel half sent. */
	activity_finish(conn, NEVER);
}

void
stream_close(Stream *stream)
{
	/* The rollback that cut a locking read short has left nothing to report. */
	bool is_moot = stream->state == STREAM_ABANDONED &&
				   stream->request.statement.kind == STATEMENT_READ;

	if (stream->request.writes && !is_moot)
		stream_drain(stream);
	else if (stream->state == STREAM_RUNNING)
		stop_reading(stream);
	MemoryContextDelete(stream->context);
}

int64
remote_execute(Remote remote, const Request *request, RemoteUsage *usage)
{
	Stream *stream = stream_open(remote, request, usage);
	int64 rows_affected;

	stream_drain(stream);
	rows_affected = stream->rows_affected;
	stream_close(stream);
	return rows_affected;
}

/* What we learned from an earlier link still holds. */
Product
remote_product(Remote remote)
{
	Connection *conn = connection_acquire(remote);

	if (conn->product.dialect == NULL)
		connection_await_ready(conn);
	return conn->product;
}

bool
remote_is_pooled(Remote remote)
{
	Connection *conn = connection_acquire(remote);

	if (conn->link == NULL || is_connecting(conn))
		connection_await_ready(conn);
	return conn->session.is_pooled;
}

void
remote_begin_with(Remote remote, const char *sql)
{
	Connection *conn = connection_acquire(remote);

	conn->local.after_begin = MemoryContextStrdup(conn->context, sql);
}

const Driver *
remote_driver(Remote remote)
{
	return connection_acquire(remote)->driver;
}

bool
remote_is_far(Remote remote)
{
	return is_far(connection_acquire(remote));
}

bool
remote_view_is_sharable(Remote remote)
{
	Connection *conn;

	if (before_stream_hook != NULL)
		before_stream_hook(remote, false);

	conn = connection_find(remote);
	if (conn == NULL)
		return true;
	if (conn->transaction.state == REMOTE_OPEN && follows_statements(conn))
		return false;
	return !conn->local.wrote && !conn->transaction.ran_user_sql;
}

uint64
remote_snapshot(Remote remote)
{
	const Connection *conn = connection_find(remote);

	if (conn == NULL || (conn->transaction.state == REMOTE_STATEMENT &&
						 conn->transaction.statement !=
							 statement_of_snapshot(GetActiveSnapshot())))
		return 0;
	return conn->transaction.snapshot;
}

bool
remotes_share_session(Remote one, Remote other)
{
	return one.serverid == other.serverid &&
		   (one.userid == other.userid ||
			connection_find(one) == connection_find(other));
}

bool
remote_misses_conflicts(Remote remote)
{
	return IsolationUsesXactSnapshot() &&
		   dialect_transactions(remote_product(remote).dialect)
			   ->ignores_conflicts &&
		   must_detect_conflicts(connection_acquire(remote));
}

void
streams_wait(List *streams)
{
	List *conns = NIL;

	foreach_ptr(Stream, stream, streams)
		conns = list_append_unique_ptr(conns, stream->conn);
	connections_wait(conns);
	list_free(conns);
}

/*
 * Takes one step for remotes_run_ahead. Returns false if the caller has to
 * wait.
 */
static bool
run_ahead(Connection *conn)
{
	if (!dlist_is_empty(&conn->local.queue))
		return queue_run_ahead(conn);
	return conn->product.dialect != NULL || connection_poll_ready(conn);
}

void
remotes_run_ahead(const Remote *remotes, int count)
{
	List *busy = NIL;

	for (int i = 0; i < count; i++)
		busy = list_append_unique_ptr(busy, connection_acquire(remotes[i]));

	for (;;)
	{
		ListCell *cell;

		foreach(cell, busy)
		{
			if (run_ahead(lfirst(cell)))
				busy = foreach_delete_current(busy, cell);
		}
		if (busy == NIL)
			return;
		connections_wait(busy);
	}
}
