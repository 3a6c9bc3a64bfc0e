/*-------------------------------------------------------------------------
 *
 * driver.c
 *	  The ADBC driver, as the blocking calls of a threaded link.
 *
 * The worker fetches and checks Arrow's batches, and the backend cuts them into
 * slices of cells.  Cells that were made on another core would cost more to
 * fetch than to make.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/adbc/duckdb.h"
#include "driver/adbc/flight.h"
#include "driver/adbc/slice.h"
#include "driver/threaded.h"

/*
 * A call gets this long to return before it is canceled.  A cancel aborts
 * DuckDB's transaction, which must survive a scan that merely stops early.
 */
#define DUCKDB_PATIENCE_MS 250

/* A batch, which the reader keeps alive until the one after the next. */
typedef struct Rows
{
	const ArrowType *type;
	struct ArrowArray array;
	int fetch_size;
} Rows;

typedef struct AdbcLink
{
	ThreadedLink threaded;
	Session session;
	Result result;
	Rows fetched[2];
	int turn;

	/* Only the backend's thread uses these. */
	Slice slice;
	int64 position; /* in ThreadedLink.raw */
} AdbcLink;

/* For a driver that we do not know, adbc_options says where to connect. */
static bool
open_other(Session *session)
{
	const LinkConfig *config = session->config;

	return session_new_database(session) &&
		   session_option(session, ADBC_OPTION_USERNAME, config->user) &&
		   session_option(session, ADBC_OPTION_PASSWORD, config->password) &&
		   session_init_database(session) && session_add_connection(session) &&
		   session_read_product(session) && session_choose_catalog(session);
}

static bool
log_in(ThreadedLink *link)
{
	static bool (*const openers[])(Session *) = {[SOURCE_OTHER] = open_other,
												 [SOURCE_DUCKDB] = duckdb_open,
												 [SOURCE_FLIGHT] = flight_open};
	Session *session = &((AdbcLink *) link)->session;

	if (load_driver(session) && openers[session->kind](session))
		return true;
	if (session->error.kind < FAILURE_RESOLVE)
		session->error.kind = FAILURE_CLIENT;
	return false;
}

/*
 * A write has no stream and skips reader_fill, so a cancel that comes just
 * after it does not make it look failed.
 */
static bool
fetch(ThreadedLink *link, const Statement *statement, Portion *portion)
{
	AdbcLink *adbc = (AdbcLink *) link;
	Result *result = &adbc->result;
	Reader *reader = &result->reader;

	*portion = (Portion){.ncolumns = result->ncolumns,
						 .columns = result->columns,
						 .rows_affected = result->rows_affected};
	if (result->listing.nrows > 0)
		return batch_finish(&result->listing, &portion->batch) ||
			   session_out_of_memory(&adbc->session);
	if (reader->stream.release != NULL && !reader_fill(&adbc->session, reader))
		return false;

	if (reader_has_rows(reader))
	{
		adbc->turn = !adbc->turn;
		adbc->fetched[adbc->turn] =
			(Rows){reader->type, reader->batch, statement->fetch_size};
		reader->position = reader->batch.length;
		portion->raw = &adbc->fetched[adbc->turn];
		portion->has_more = true;
	}
	return true;
}

static bool
run(ThreadedLink *link, const Statement *statement, Portion *portion)
{
	Session *session = &((AdbcLink *) link)->session;
	Result *result = &((AdbcLink *) link)->result;

	reader_free(&result->reader);
	arena_free(&session->scratch);
	*result = (Result){.rows_affected = -1, .listing = result->listing};
	result->listing.nrows = 0;

	return (session->kind == SOURCE_DUCKDB
				? duckdb_run(session, statement, result)
				: statement_run(session, statement, result)) &&
		   fetch(link, statement, portion);
}

static void
end_statement(ThreadedLink *link, bool failed)
{
	AdbcLink *adbc = (AdbcLink *) link;
	Session *session = &adbc->session;

	/* We were logged in, so the session has expired: a new one may work. */
	if (failed && session->error.kind == FAILURE_LOGIN)
		session->error.kind = FAILURE_NETWORK;

	session_ignore_cancels(session, true);
	reader_stop(&adbc->result.reader);
	session_end_statement(session);
	if (session->kind == SOURCE_DUCKDB)
		duckdb_settle(session, failed);
	session_ignore_cancels(session, false);
}

static void
log_out(ThreadedLink *link)
{
	AdbcLink *adbc = (AdbcLink *) link;

	reader_free(&adbc->result.reader);
	if (adbc->session.file != NULL)
		duckdb_close(&adbc->session);
	session_close(&adbc->session);
}

static bool
send_cancel(ThreadedLink *link, void *helper)
{
	session_cancel(&((AdbcLink *) link)->session);
	return true;
}

static void
destroy(ThreadedLink *link)
{
	AdbcLink *adbc = (AdbcLink *) link;

	batch_free(&adbc->result.listing);
	slice_free(&adbc->slice);
	session_free(&adbc->session);
}

static Link *
adbc_open(const LinkConfig *config)
{
	static const BlockingCalls calls = {
		.log_in = log_in,
		.run = run,
		.fetch = fetch,
		.end_statement = end_statement,
		.log_out = log_out,
		.send_cancel = send_cancel,
		.destroy = destroy,
	};
	AdbcLink *adbc = threaded_open(sizeof(AdbcLink), &calls, config);

	if (adbc == NULL)
		return NULL;
	note_backend_thread();
	session_init(&adbc->session, adbc->threaded.config);
	adbc->threaded.error = &adbc->session.error;
	adbc->threaded.stop = &adbc->session.stop;
	if (adbc->session.kind == SOURCE_DUCKDB)
		adbc->threaded.patience_ms = DUCKDB_PATIENCE_MS;
	return &adbc->threaded.link;
}

static DriverStatus
adbc_connect(Link *link)
{
	const Session *session = &((AdbcLink *) link)->session;
	DriverStatus status = threaded_connect(link);

	if (status == DRIVER_DONE)
	{
		link->product = session->product;
		link->encrypted = session->encrypted;
		link->redials = session->kind == SOURCE_FLIGHT;
	}
	return status;
}

static DriverStatus
adbc_next(Link *link)
{
	AdbcLink *adbc = (AdbcLink *) link;
	const Rows *rows = adbc->threaded.raw;

	if (rows == NULL || adbc->position == rows->array.length)
	{
		DriverStatus status;

		adbc->threaded.raw = NULL;
		adbc->position = 0;
		status = threaded_next(link);
		if ((rows = adbc->threaded.raw) == NULL)
			return status;
	}
	if (!slice_fill(&adbc->slice, rows->type, &rows->array, adbc->position,
					rows->fetch_size))
		return driver_out_of_memory(&link->error);
	link->batch = adbc->slice.batch;
	adbc->position += link->batch.nrows;
	return DRIVER_ROWS;
}

const Driver *
federate_driver(void)
{
	static const Driver driver = {
		.open = adbc_open,
		.connect = adbc_connect,
		.start = threaded_start,
		.next = adbc_next,
		.cancel = threaded_cancel,
		.close = threaded_close,
		.can_load = true,
	};

	return &driver;
}
