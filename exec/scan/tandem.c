/*-------------------------------------------------------------------------
 *
 * tandem.c
 *	  One large table, read by one backend on two connections.
 *
 * A source's session takes over twice as long to send a row as we take to
 * decode it.  So the scan cuts the table into short ranges of blocks, which its
 * own session and an assistant send in turns, under one snapshot.  While we
 * decode one piece, the next collects in the other connection's socket.  The
 * rows thus keep their order, and we need no memory for them.
 *
 * The assistant is only a help.  If it cannot be had, or has to go because
 * something else needs the source, the scan's own session reads all the rest in
 * one statement.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "exec/scan/pieces.h"

/* A piece must fit into a socket's buffers, and be worth its round trips. */
#define BLOCKS_PER_PIECE 384

/* A table with fewer blocks is read before an assistant has paid for its login. */
#define MIN_BLOCKS (5 * BLOCKS_PER_PIECE)

struct Tandem
{
	SharedSnapshot snapshot;
	int64 next_block;	  /* where the first piece that is unsent begins */
	Assistant *assistant; /* NULL before its first piece */
};

/* Returns whether the planner has prepared the scan for a tandem. */
bool
may_run_in_tandem(const RemoteScan *scan)
{
	return scan->plan.split != NULL && !scan->node->ss.ps.plan->parallel_aware;
}

/*
 * Returns whether the scan is one that could be read in tandem just now. One
 * that is replayed or runs beside others must be a single statement. Above READ
 * COMMITTED, an exported snapshot would bar the transaction from PREPARE.
 */
static bool
suits_tandem(const RemoteScan *scan)
{
	return may_run_in_tandem(scan) && scan->sql == NULL &&
		   !scan->node->ss.ps.async_capable && scan->merge == NULL &&
		   scan->replay.rows == NULL && scan->parameters == NIL &&
		   !IsolationUsesXactSnapshot() &&
		   remote_view_is_sharable(scan->remote);
}

/* Decides whether a scan that is about to start is read in tandem. */
bool
tandem_start(RemoteScan *scan)
{
	Tandem tandem = {0};

	if (!suits_tandem(scan) || remote_is_far(scan->remote) ||
		!export_snapshot(scan, &tandem.snapshot) ||
		remote_is_far(scan->remote) || remote_snapshot(scan->remote) == 0 ||
		tandem.snapshot.blocks < MIN_BLOCKS)
		return false;

	scan->tandem = MemoryContextAlloc(scan->node->ss.ps.state->es_query_cxt,
									  sizeof(Tandem));
	*scan->tandem = tandem;
	return true;
}

/* Returns the statement for the next piece, or for all that remains. */
static char *
take_piece(RemoteScan *scan, bool takes_rest)
{
	Tandem *tandem = scan->tandem;
	NullableDatum start = {Int64GetDatum(tandem->next_block),
						   tandem->next_block == 0};
	NullableDatum end;

	tandem->next_block += BLOCKS_PER_PIECE;
	end = (NullableDatum){Int64GetDatum(tandem->next_block), takes_rest};
	scan->pieces++;
	return piece_statement(scan, split_plan(scan)->by_block, start, end);
}

/* Stops reading in tandem, and leaves the unsent pieces unread. */
void
tandem_stop(RemoteScan *scan)
{
	Tandem *tandem = scan->tandem;

	scan->tandem = NULL;
	if (tandem->assistant != NULL)
		assistant_dismiss(tandem->assistant);
	pfree(tandem);
}

/* Stops reading in tandem, and sends one statement for the unsent pieces. */
void
tandem_send_rest(RemoteScan *scan)
{
	Assistant *assistant = scan->tandem->assistant;
	char *sql = take_piece(scan, true);

	/* Both sessions go on working while we wait for the assistant's last rows. */
	scan->tandem->assistant = NULL;
	tandem_stop(scan);
	scan_send_ahead(scan, sql, NULL);
	if (assistant != NULL)
		assistant_dismiss(assistant);
}

/*
 * Sends the next piece to the session whose turn it is, or ends the tandem.
 *
 * The assistant is called only for the third piece.  By then our own session has
 * all the locks that the scan needs, and so never queues behind DDL that waits
 * for the assistant.
 */
static void
send_piece(RemoteScan *scan)
{
	Tandem *tandem = scan->tandem;
	bool is_assisted = scan->pieces > 0 && scan->pieces % 2 == 0;
	bool is_last =
		tandem->next_block + BLOCKS_PER_PIECE >= tandem->snapshot.blocks;

	if (is_assisted && tandem->assistant == NULL)
		tandem->assistant = assistant_call(
			scan->remote, import_statement(scan, &tandem->snapshot),
			deparse_lock_probe(scanned_table(scan)),
			scan->node->ss.ps.state->es_query_cxt);

	if (is_last || (is_assisted && tandem->assistant == NULL))
		tandem_send_rest(scan);
	else
		scan_send_ahead(scan, take_piece(scan, false),
						is_assisted ? tandem->assistant : NULL);
}

/* Gives each idle session a piece. The scan must be between two statements. */
void
tandem_send_pieces(RemoteScan *scan)
{
	int wanted = scan->pieces == 0 ? 1 : 2;

	Assert(scan->stream == NULL);

	/* This sends any buffered writes, which would end the tandem. */
	if (!remote_view_is_sharable(scan->remote) && scan->tandem != NULL)
		tandem_send_rest(scan);
	while (scan->tandem != NULL && list_length(scan->backlog) < wanted)
		send_piece(scan);
}
