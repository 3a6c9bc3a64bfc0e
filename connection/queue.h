/*-------------------------------------------------------------------------
 *
 * queue.h
 *	  The inside of a stream, which waits its turn on a connection.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_CONNECTION_QUEUE_H
#define FEDERATE_CONNECTION_QUEUE_H

#include "connection/connection.h"
#include "storage/fd.h"

/*
 * A Spill is a queue of batches that wait for their reader. It starts zeroed,
 * and allocates in the memory context of each call.
 */
typedef struct Spill
{
	List *memory; /* the oldest batches */
	int memory_read;
	Size memory_used;

	File file; /* the rest; 0 until there is one */
	off_t file_read;
	off_t file_written;

	/* The batch that we handed out last points into these two. */
	struct PackedBatch *current;
	Cell *cells;
} Spill;

/* A stream is in its connection's queue in the first two of these states. */
typedef enum StreamState
{
	STREAM_QUEUED, /* its statement has not been sent */
	STREAM_RUNNING,
	STREAM_ENDED,
	STREAM_FAILED,	 /* see Stream.error */
	STREAM_ABANDONED /* an error of the backend's has cut it short */
} StreamState;

/* A Stream is one statement, with the rows that its reader has yet to take. */
struct Stream
{
	MemoryContext context; /* holds all of the stream */
	MemoryContextCallback on_free;

	/* It is NULL once the transaction has ended. */
	Connection *conn;
	dlist_node node; /* in its queue or its served list */
	StreamState state;

	Request request; /* its text is UTF-8 */
	const char *sql; /* in the database's encoding */
	RemoteUsage *usage;
	void *label; /* its reader's; or NULL */

	int nprobed;
	WireColumn *probed; /* NULL until the probe has been answered */

	/*
	 * The statement has been resent this often with more memory for sorting.
	 */
	int retries;

	/*
	 * It is true if the link may have been dead when the statement was sent.
	 */
	bool may_resend;

	/*
	 * It is true if the statement was resent without Request.tables_to_lock.
	 */
	bool lock_was_dropped;

	/*
	 * It is true during a call, and stays so if an error interrupts that call.
	 */
	bool in_call;

	/* It is true if rows have come since the last wait. */
	bool is_flowing;
	int64 received; /* bytes */
	int64 waited;	/* microseconds */

	/*
	 * The reader last got rows at this time. It is 0 without a query_timeout.
	 */
	Instant paused_at;

	/* This is the current batch. */
	RowBatch batch;

	/* It is true until the reader has been given that batch. */
	bool batch_is_new;

	/* It is true while that batch points into the link's buffers. */
	bool batch_is_borrowed;

	/* The batches after it wait here. */
	Spill spill;

	/* It is true once the source has answered, which sets the next three. */
	bool answered;
	Product product;
	int ncolumns;
	WireColumn *columns;
	int64 rows_affected;
	uint64 generated_key;
	DriverError *error;
};

/* Returns whether the stream is in its connection's queue. */
static inline bool
needs_link(const Stream *stream)
{
	return stream->state == STREAM_QUEUED || stream->state == STREAM_RUNNING;
}

/* spill.c */
/* Adds a copy of the batch to the end of the queue. */
extern void spill_put(Spill *spill, const RowBatch *batch);

static inline bool
spill_is_empty(const Spill *spill)
{
	return spill->memory == NIL && spill->file_read == spill->file_written;
}

/*
 * spill_get takes the first batch of the queue, and spill_adopt points a batch
 * at a copy of its rows. The result is valid until the next call of either.
 */
extern void spill_get(Spill *spill, RowBatch *batch);
extern void spill_adopt(Spill *spill, RowBatch *batch);

/*
 * Empties the queue, which is due before the transaction ends. This cannot
 * fail.
 */
extern void spill_release(Spill *spill);

/* queue.c */
extern Stream *first_stream(Connection *conn);
extern bool queue_is_first(const Stream *stream);
extern bool queue_poll(Stream *stream);
extern void queue_wait(Stream *stream, Instant give_up);
extern void queue_await_turn(Stream *stream);
extern bool queue_run_ahead(Connection *conn);
extern void queue_leave(Stream *stream, StreamState state);
extern void queue_drop(void *arg);

/* stream.c */
extern Stream *stream_enqueue(Connection *conn, const Request *request,
							  RemoteUsage *usage);

#endif /* FEDERATE_CONNECTION_QUEUE_H */
