/*-------------------------------------------------------------------------
 *
 * stream.h
 *	  Running a statement at a source, and reading its rows.
 *
 * All statements of a user mapping share one connection and one remote
 * transaction, which follows the local one. Any number of streams may be open.
 * They run in the order opened, and when a later one needs the connection, the
 * remaining rows of the earlier ones are set aside.
 *
 * A stream lives in the memory context that opened it, so nobody has to close
 * it after an error.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_CONNECTION_STREAM_H
#define FEDERATE_CONNECTION_STREAM_H

#include "convert/convert.h"
#include "datatype/timestamp.h"
#include "dialect/dialect.h"
#include "driver/driver.h"
#include "nodes/pg_list.h"

struct EState;
struct SnapshotData;

typedef struct Assistant Assistant;
typedef struct Stream Stream;

/* A Remote says whose connection to use. */
typedef struct Remote
{
	Oid serverid;
	Oid userid; /* the role whose user mapping logs in */
} Remote;

/* A Request is a statement, with what its transaction needs to know of it. */
typedef struct Request
{
	Statement statement; /* its text is in the database's encoding */

	/*
	 * This SELECT without rows runs just before the statement, unless it is
	 * NULL. stream_probed returns its columns. The statement does not wait for
	 * anybody to look at them.
	 */
	const char *probe;

	/* It is true if the statement changes or locks rows. */
	bool writes;

	/* It is true if it only locks them, and so leaves nothing to commit. */
	bool only_locks;

	/* This names the written table if the source cannot roll it back. */
	const char *irreversible_table;

	/*
	 * A write belongs to this transaction nesting level, or to the current one
	 * if it is 0. No write of a deeper level may have been sent, unless it has
	 * been rolled back.
	 */
	int level;

	/*
	 * These values of DriverError.code mean only that the write affected no
	 * row. The array is static and ends with 0, or is NULL. A source with
	 * errors_abort cannot use it.
	 */
	const int *harmless_codes;

	/*
	 * It is true for a read if its local statement asks nothing else of any
	 * source.
	 */
	bool stands_alone;

	/* It is true for a read by one of the processes of a parallel scan. */
	bool is_parallel;

	/*
	 * It is true for a read that no savepoint may enclose. The transaction
	 * must not have written.
	 */
	bool outside_savepoints;

	/*
	 * It is true for the user's SQL if no transaction can hold it, like much
	 * DDL.
	 */
	bool outside_transaction;

	/*
	 * It is true for the user's SQL if that is not meant to change the
	 * session.
	 */
	bool keeps_session;

	/* stream_open sets this and the next. See statement_of_snapshot. */
	uint64 local_statement;

	/* It is true if the read stands alone in the client's own command. */
	bool is_whole_command;

	/*
	 * This fills in TransactionRules.lock_tables, if the request begins a
	 * snapshot.  NULL stands for the tables that the local statement scans.
	 */
	const char *tables_to_lock;
} Request;

/* A stream adds to these counters as it goes, for EXPLAIN ANALYZE. */
typedef struct RemoteUsage
{
	int64 statements;
	int64 rows;
	int64 bytes;
	double wait_ms;
} RemoteUsage;

/*
 * This is called before each statement, so that rows which a writer has
 * buffered can be sent first.  It may open streams of its own.
 */
extern void (*before_stream_hook)(Remote remote, bool writes);

/*
 * What this layer needs from the executor to give each local statement one
 * snapshot of a source.  A statement is a number from statement_of_snapshot.
 */
typedef struct StatementHooks
{
	/* Sends what the statement has yet to read, since its snapshot is ending. */
	void (*read_ahead)(Remote remote, uint64 statement);

	/* Returns the remote names of the plain tables that it reads, or NULL. */
	char *(*list_tables)(Remote remote, uint64 statement);
} StatementHooks;

extern void install_statement_hooks(const StatementHooks *hooks);

/*
 * Returns a number for the local statement that a snapshot belongs to, or 0 if
 * no executor uses it.  The queries of a STABLE function have their caller's.
 */
extern uint64 statement_of_snapshot(const struct SnapshotData *snapshot);

/* Returns whether no query that encloses this one has the same snapshot. */
extern bool query_owns_snapshot(const struct EState *estate);

/* Calls work(arg), whose reads share a snapshot as those of one query do. */
extern void run_as_one_statement(void (*work)(void *), void *arg);

/*
 * Returns a number for the snapshot that the next read would be given, or 0 if
 * the source holds none for us.  Never connects.
 */
extern uint64 remote_snapshot(Remote remote);

/*
 * Starts a statement, connecting if need be.  A read does not wait for the
 * source; a write waits until it has been sent.  usage may be NULL.
 *
 * The request is copied, except for its input and input_columns, which are
 * UTF-8 already and must last until the stream has ended.
 */
extern Stream *stream_open(Remote remote, const Request *given,
						   RemoteUsage *usage);

/*
 * Waits for rows.  They stay valid until the next call on this stream, whatever
 * other streams do, but may move: keep the batch, not pointers to its cells.
 * NULL means that the source has confirmed the end.
 */
extern const RowBatch *stream_next(Stream *stream);

/*
 * Waits as stream_next would.  Returns true if that would then report that the
 * source has refused a read, and the transaction can go on as if it had never
 * been sent.  The caller may then close the stream instead.
 */
extern bool stream_is_refused(Stream *stream);

/* Waits for the statement to end, and discards its rows. */
extern void stream_drain(Stream *stream);

/*
 * Makes what progress it can without waiting.  Returns true if stream_next
 * would not wait; otherwise says what to wait for, in WL_SOCKET_* flags.
 * *fd is PGINVALID_SOCKET if there is nothing to wait on, as when an earlier
 * stream has the connection; then read that one first, or call stream_next.
 */
extern bool stream_poll(Stream *stream, pgsocket *fd, int *events);

/* Sleeps until one of the streams, which gave descriptors, is worth polling. */
extern void streams_wait(List *streams);

/*
 * A reader that polls can label its stream, for others to recognize it by.
 * stream_label_in_front returns the label of the stream whose turn it is on the
 * connection that this one waits for, or NULL.  stream_labels_unsent returns
 * those of all streams that have their turn but have not been sent yet.
 */
extern void stream_set_label(Stream *stream, void *label);
extern void *stream_label_in_front(const Stream *stream);
extern List *stream_labels_unsent(void);

/*
 * These describe the result, once stream_next has returned for the first time.
 */
extern int stream_columns(const Stream *stream, const WireColumn **columns);
extern int stream_probed(const Stream *stream, const WireColumn **columns);
extern Product stream_product(const Stream *stream);

/* Returns a decoder for the result, which must have a column for each target. */
extern RowDecoder *stream_decoder(const Stream *stream,
								  const DecodeTarget *targets, int ntargets);

/* These describe a write, once stream_next has returned NULL. */
extern int64 stream_rows_affected(const Stream *stream);
extern uint64 stream_generated_key(const Stream *stream);

/*
 * Frees the stream.  A read that has not ended is stopped at the source.  A
 * write is run to its end, and raises if it fails.
 */
extern void stream_close(Stream *stream);

/*
 * Runs a statement to its end, and returns the number of rows that it matched.
 */
extern int64 remote_execute(Remote remote, const Request *request,
							RemoteUsage *usage);

/* Returns what product the source is, connecting if we do not know yet. */
extern Product remote_product(Remote remote);

/* Returns whether a pooler stands in front of the source.  It may connect. */
extern bool remote_is_pooled(Remote remote);

/*
 * Waits for all of these sources at once, until each has said what product it
 * is and the rows of its open streams have been set aside.
 */
extern void remotes_run_ahead(const Remote *remotes, int count);

/*
 * Has a statement follow each BEGIN, so that a parallel worker can import a
 * snapshot.
 */
extern void remote_begin_with(Remote remote, const char *sql);

/*
 * Opens a second session, which runs "import" and then "probe" to share the
 * role's snapshot and take a scan's locks.  Returns NULL if it cannot do that at
 * once.  The session ends with the memory context at the latest.
 */
extern Assistant *assistant_call(Remote remote, const char *import,
								 const char *probe, MemoryContext context);

/* Starts a read on the assistant's session, as stream_open does. */
extern Stream *assistant_read(Assistant *assistant, const Request *request,
							  RemoteUsage *usage);

/* Ends the session, after setting the rows of its open streams aside. */
extern void assistant_dismiss(Assistant *assistant);

/* Returns the driver that serves the source. Never connects. */
extern const Driver *remote_driver(Remote remote);

/*
 * Returns whether a round trip takes milliseconds, or false before connecting.
 */
extern bool remote_is_far(Remote remote);

/*
 * Returns whether other sessions can be given the view that this one has of
 * the source. They cannot once it has written. Never connects.
 */
extern bool remote_view_is_sharable(Remote remote);

/* Returns whether one session at the source serves both. Never connects. */
extern bool remotes_share_session(Remote one, Remote other);

/*
 * Returns whether the caller has to find out for itself if a row that it locks
 * has changed since the snapshot; see TransactionRules.ignores_conflicts.
 */
extern bool remote_misses_conflicts(Remote remote);

/* A Subject is the remote schema or table that a catalog query describes. */
typedef struct Subject
{
	Remote remote;
	const Dialect *dialect;
	const char *schema;
	const char *table; /* NULL for all */
} Subject;

/* Makes a Subject, connecting if we do not know the dialect yet. */
extern Subject subject_of(Remote remote, const char *schema, const char *table);

/* No catalog query returns more fields than this. */
#define MAX_FIELDS (COLUMN_TYPE_NAME + 1)

/*
 * A CatalogScan reads the result of a catalog query row by row, as C strings.
 */
typedef struct CatalogScan
{
	Stream *stream;
	int nfields;
	RowDecoder *decoder;
	const RowBatch *batch;
	int row;
	char *fields[MAX_FIELDS];
} CatalogScan;

/*
 * Starts one of the dialect's catalog queries. If the template is NULL, the
 * driver's own call of the kind "fallback" answers instead.
 */
extern CatalogScan catalog_scan_open(const Subject *subject,
									 const char *template,
									 StatementKind fallback, int nfields);

/* Starts a query that has no placeholders to fill in. */
extern CatalogScan catalog_scan_sql(Remote remote, const char *sql,
									int nfields);

/*
 * Reads the next row, or closes the scan and returns false. A field is NULL if
 * it is empty, or if the database's encoding cannot hold it.
 */
extern bool catalog_scan_next(CatalogScan *scan);

/* These read a field of the current row, and return "unknown" for a NULL. */
extern double number_field(const CatalogScan *scan, int field, double unknown);
extern bool flag_field(const CatalogScan *scan, int field, bool unknown);

typedef struct SourceZone SourceZone;

/*
 * Returns a handle that serves one local statement.  The source is asked only
 * when the functions below need something that the session has not yet told.
 */
extern SourceZone *source_zone(Remote remote);

/* Returns whether the zone is known never to change its offset. */
extern bool zone_is_fixed(SourceZone *zone);

/*
 * These convert between instants and the source's wall-clock times. They
 * return false for a time in an hour that the clocks repeat.
 */
extern bool zone_wall_time(SourceZone *zone, TimestampTz instant,
						   Timestamp *wall);
extern bool zone_instant(SourceZone *zone, Timestamp wall,
						 TimestampTz *instant);

#endif /* FEDERATE_CONNECTION_STREAM_H */
