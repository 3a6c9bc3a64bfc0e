/*-------------------------------------------------------------------------
 *
 * parallel.c
 *	  One table, read in pieces by the processes under a Gather.
 *
 * Before the workers start, the leader asks the source for the span of the
 * table's blocks or keys.  That is cut into even pieces, which the processes
 * take one at a time.  The first and the last are open-ended, so a span that is
 * wrong or out of date costs time but never a row.
 *
 * Where other sessions would not see what the leader sees, no workers are
 * started and the leader reads the table in one piece.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "compat.h"
#include "connection/stream.h"
#include "exec/scan/pieces.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "plan/planner.h"
#include "port/atomics.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "utils/builtins.h"
#include "utils/wait_event.h"

/* More pieces even out the work, but each takes a round trip. */
#define PIECES_PER_PROCESS 8
#define MIN_ROWS_PER_PIECE 2000

/* A worker that waits for its table looks this often whether work is left. */
#define LOOK_MS 10

/* Any cut up to this size survives the conversion to bigint. */
#define LARGEST_CUT 9e18

/*
 * This lives in shared memory, and tells each process how the table is
 * divided.
 */
struct SharedSplit
{
	SharedSnapshot snapshot;
	Cuts cuts;
	Oid type; /* of their values */
	double low;
	double high;

	uint32 pieces;
	pg_atomic_uint32 next_piece;
};

/* Asks the source for the lowest and the highest value of the key. */
static void
find_key_span(const RemoteScan *scan, SharedSplit *shared)
{
	const TableMetadata *table = scanned_table(scan);
	CatalogScan answer = catalog_scan_sql(
		scan->remote,
		deparse_span(table, &table->columns[split_plan(scan)->key - 1]), 2);

	while (catalog_scan_next(&answer))
	{
		shared->low = number_field(&answer, 0, 0);
		shared->high = number_field(&answer, 1, 0) + 1;
	}

	/* These also take the place of NaN. */
	shared->low = fmin(fmax(shared->low, -LARGEST_CUT), LARGEST_CUT);
	shared->high = fmax(fmin(shared->high, LARGEST_CUT), shared->low);
}

/*
 * Chooses the number of pieces. They are not cheap without an index, as each
 * is then a scan of the whole table at the source.
 */
static uint32
count_pieces(const RemoteScan *scan, const SharedSplit *shared, int processes,
			 bool are_cheap)
{
	double pieces = processes;

	if (are_cheap)
		pieces = Max(pieces, Min(pieces * PIECES_PER_PROCESS,
								 scan->plan.settings->expected_rows /
									 MIN_ROWS_PER_PIECE));
	return (uint32) Max(Min(pieces, shared->high - shared->low), 1);
}

/*
 * Decides how to divide the table, and returns the number of pieces. A
 * serializable transaction gets one, since the source would know nothing of
 * what the workers read.
 */
static uint32
cut_table(const RemoteScan *scan, SharedSplit *shared, int processes)
{
	const SplitPlan *plan = split_plan(scan);

	if (processes == 1 || !remote_view_is_sharable(scan->remote) ||
		IsolationIsSerializable() ||
		(plan->shares_snapshot && !export_snapshot(scan, &shared->snapshot)))
		return 1;

	if (plan->by_block.from != NO_CONDITION && shared->snapshot.blocks > 0)
	{
		shared->cuts = plan->by_block;
		shared->type = INT8OID;
		shared->high = shared->snapshot.blocks;
		return count_pieces(scan, shared, processes, true);
	}
	if (plan->by_key.from == NO_CONDITION)
		return 1;

	shared->cuts = plan->by_key;
	shared->type = plan->key_type;
	find_key_span(scan, shared);
	return count_pieces(scan, shared, processes, plan->key_is_indexed);
}

Size
federateEstimateDSMForeignScan(ForeignScanState *node, ParallelContext *context)
{
	return sizeof(SharedSplit);
}

/*
 * Divides the table before the workers start. One that is too small for that
 * can still be read by any one process, if they share a snapshot.
 */
void
federateInitializeDSMForeignScan(ForeignScanState *node,
								 ParallelContext *context, void *space)
{
	RemoteScan *scan = node->fdw_state;
	SharedSplit *shared = memset(space, 0, sizeof(SharedSplit));

	shared->pieces = cut_table(scan, shared, context->nworkers + 1);
	pg_atomic_init_u32(&shared->next_piece, 0);
	scan->split = shared;
	scan->pieces = shared->pieces;

	if (!OidIsValid(shared->type) && shared->snapshot.name[0] == '\0')
		ReinitializeParallelWorkers(context, 0);
}

/* Makes all pieces available again, for a rescan. */
void
federateReInitializeDSMForeignScan(ForeignScanState *node,
								   ParallelContext *context, void *space)
{
	pg_atomic_write_u32(&((SharedSplit *) space)->next_piece, 0);
}

/*
 * Attaches a worker, whose remote transaction will import the leader's
 * snapshot.
 */
void
federateInitializeWorkerForeignScan(ForeignScanState *node, shm_toc *contents,
									void *space)
{
	RemoteScan *scan = node->fdw_state;

	scan->split = space;
	if (scan->split->snapshot.name[0] != '\0')
		remote_begin_with(scan->remote,
						  import_statement(scan, &scan->split->snapshot));
}

/*
 * Returns the value at which a piece begins. A later piece never begins lower.
 * The first piece and the one after the last have none.
 */
static NullableDatum
cut_value(const SharedSplit *shared, uint32 piece)
{
	double step = (shared->high - shared->low) / shared->pieces;
	int64 cut = (int64) floor(shared->low + step * piece);

	if (piece == 0 || piece == shared->pieces)
		return NO_CUT;
	if (shared->type == NUMERICOID)
		return (NullableDatum){
			DirectFunctionCall1(int8_numeric, Int64GetDatum(cut))};
	return (NullableDatum){Int64GetDatum(cut)};
}

/*
 * Locks the table in a worker's session, before the worker takes any piece.
 * Returns false if the other processes have taken all of them meanwhile.
 *
 * DDL at the source may be waiting for the leader's lock, and then we wait behind
 * it.  If we held a piece, the leader would in turn wait for us.
 */
static bool
await_table(RemoteScan *scan)
{
	SharedSplit *shared = scan->split;
	Request request = {
		{STATEMENT_READ, deparse_lock_probe(scanned_table(scan))},
		.is_parallel = true};
	Stream *stream;
	bool is_locked;
	int waited = 0;
	pgsocket socket;
	int events;

	/* The time that it takes to connect does not count. */
	remote_product(scan->remote);
	stream = stream_open(scan->remote, &request, NULL);
	while (!(is_locked = stream_poll(stream, &socket, &events) ||
						 socket == PGINVALID_SOCKET) &&
		   pg_atomic_read_u32(&shared->next_piece) < shared->pieces)
	{
		events |= WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH;
		if (WaitLatchOrSocket(MyLatch, events, socket, LOOK_MS,
							  WaitEventExtensionNew("FederateResult")) &
			WL_TIMEOUT)
			waited += LOOK_MS;
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();

		if (!parallel_leader_participation && waited > DeadlockTimeout &&
			pg_atomic_read_u32(&shared->next_piece) == 0)
			ereport(
				ERROR, errcode(ERRCODE_T_R_DEADLOCK_DETECTED),
				errmsg("no parallel worker could lock foreign table \"%s\"",
					   scanned_table(scan)->local_name),
				errdetail(
					"A command at the source may be waiting for the leader, which waits for the workers."),
				errhint("Turn parallel_leader_participation on."));
	}

	if (is_locked)
		stream_drain(stream);
	stream_close(stream);
	return is_locked;
}

/* Takes a piece and returns its statement, or NULL if none is left. */
char *
parallel_next_statement(RemoteScan *scan)
{
	SharedSplit *shared = scan->split;
	uint32 piece;

	if (IsParallelWorker() && scan->sql == NULL && !await_table(scan))
		return NULL;
	piece = pg_atomic_fetch_add_u32(&shared->next_piece, 1);
	if (piece >= shared->pieces)
		return NULL;
	return piece_statement(scan, shared->cuts, cut_value(shared, piece),
						   cut_value(shared, piece + 1));
}
