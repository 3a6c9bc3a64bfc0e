/*-------------------------------------------------------------------------
 *
 * driver.c
 *	  The ODBC driver, as the blocking calls of a threaded link.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/odbc/psqlodbc.h"
#include "driver/odbc/sqlite.h"
#include "driver/odbc/statement.h"
#include "driver/threaded.h"

typedef struct OdbcLink
{
	ThreadedLink threaded;
	atomic_bool is_open; /* for the canceller */
	Session session;
	Result result;
	BatchBuilder builders[2];
	int turn;
} OdbcLink;

static bool
log_in(ThreadedLink *link)
{
	OdbcLink *odbc = (OdbcLink *) link;
	bool ok = session_open(&odbc->session);

	atomic_store(&odbc->is_open, ok);
	return ok;
}

static bool
hand_over(OdbcLink *odbc, Portion *portion)
{
	const Result *result = &odbc->result;
	BatchBuilder *builder = &odbc->builders[odbc->turn];

	odbc->turn = !odbc->turn;
	*portion = (Portion){.ncolumns = result->ncolumns,
						 .columns = result->columns,
						 .rows_affected = result->rows_affected,
						 .generated_key = result->generated_key,
						 .has_more = result->cursor != NULL};
	return batch_finish(builder, &portion->batch) ||
		   session_out_of_memory(&odbc->session);
}

static bool
run(ThreadedLink *link, const Statement *statement, Portion *portion)
{
	OdbcLink *odbc = (OdbcLink *) link;

	session_end_statement(&odbc->session);
	arena_free(&odbc->session.scratch);
	return statement_run(&odbc->session, statement, &odbc->result,
						 &odbc->builders[odbc->turn]) &&
		   hand_over(odbc, portion);
}

static bool
fetch(ThreadedLink *link, const Statement *statement, Portion *portion)
{
	OdbcLink *odbc = (OdbcLink *) link;

	return statement_fetch(&odbc->session, statement, &odbc->result,
						   &odbc->builders[odbc->turn]) &&
		   hand_over(odbc, portion);
}

static void
end_statement(ThreadedLink *link, bool failed)
{
	Session *session = &((OdbcLink *) link)->session;

	psqlodbc_abandon(session);
	session_end_statement(session);

	/* SQLite answers some failures, a canceled write among them, like this. */
	if (failed && session_has(session, TRAIT_SQLITE) &&
		session->in_transaction && !sqlite_in_transaction(session))
		session->error.kind = FAILURE_TRANSACTION;
}

static void
log_out(ThreadedLink *link)
{
	session_close(&((OdbcLink *) link)->session);
}

/* SQLite's engine looks at Session.stop itself. */
static bool
prepare_cancel(ThreadedLink *link, void **twin)
{
	OdbcLink *odbc = (OdbcLink *) link;

	if (!atomic_load(&odbc->is_open) ||
		session_has(&odbc->session, TRAIT_SQLITE) ||
		(*twin = malloc(sizeof(Session))) == NULL)
		return false;
	session_init(*twin, link->config);
	return session_prepare_cancel(&odbc->session, *twin);
}

static bool
send_cancel(ThreadedLink *link, void *twin)
{
	return session_cancel(&((OdbcLink *) link)->session, twin);
}

static void
end_cancel(void *twin)
{
	session_close(twin);
	session_free(twin);
	free(twin);
}

static void
destroy(ThreadedLink *link)
{
	OdbcLink *odbc = (OdbcLink *) link;

	session_free(&odbc->session);
	batch_free(&odbc->builders[0]);
	batch_free(&odbc->builders[1]);
}

static Link *
odbc_open(const LinkConfig *config)
{
	static const BlockingCalls calls = {
		.log_in = log_in,
		.run = run,
		.fetch = fetch,
		.end_statement = end_statement,
		.log_out = log_out,
		.prepare_cancel = prepare_cancel,
		.send_cancel = send_cancel,
		.end_cancel = end_cancel,
		.destroy = destroy,
	};
	OdbcLink *odbc = threaded_open(sizeof(OdbcLink), &calls, config);

	if (odbc == NULL)
		return NULL;
	session_init(&odbc->session, odbc->threaded.config);
	odbc->threaded.error = &odbc->session.error;
	odbc->threaded.stop = &odbc->session.stop;
	return &odbc->threaded.link;
}

static DriverStatus
odbc_log_in(Link *link)
{
	const Session *session = &((OdbcLink *) link)->session;
	DriverStatus status;

	if (!profile_set_environment(session->config->scheme))
		return driver_fail(&link->error, FAILURE_CLIENT,
						   "could not set the driver's environment: %m");
	if ((status = threaded_connect(link)) != DRIVER_DONE)
		return status;

	/* ODBC cannot tell whether a session that might be encrypted is. */
	link->product = session->product;
	link->encrypted = session->config->sslmode >= SSLMODE_REQUIRE &&
					  !session_has(session, TRAIT_SQLITE);
	link->has_snapshots = session->has_snapshots;
	((ThreadedLink *) link)->patience_ms = session->profile->patience_ms;
	return DRIVER_DONE;
}

const Driver *
federate_driver(void)
{
	static const Driver driver = {
		.open = odbc_open,
		.connect = odbc_log_in,
		.start = threaded_start,
		.next = threaded_next,
		.cancel = threaded_cancel,
		.close = threaded_close,
		.can_load = true,
	};

	return &driver;
}
