/*-------------------------------------------------------------------------
 *
 * batch.h
 *	  Sending the statements of a repeated scan together.
 *
 * A nested loop or a correlated subquery repeats a scan for each of its rows.
 * look_ahead.c reads those rows early, batch.c fetches the scan's results for
 * them in one statement, and link.c ties the two together where that is safe.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_EXEC_BATCH_BATCH_H
#define FEDERATE_EXEC_BATCH_BATCH_H

#include "exec/scan/remote_scan.h"

/* What has proved useful is followed by this many times as much. */
#define BATCH_GROWTH 4

typedef struct LookAhead LookAhead;

/* A Feed tells how the rows of a Look Ahead node give a scan its parameters. */
typedef struct Feed
{
	LookAhead *node;
	Batcher *batcher;

	/* The loop sets these executor parameters to these columns of each row. */
	List *params;
	List *columns;

	/* These are all the executor parameters that the scan reads. */
	Bitmapset *params_read;

	/* This is true if the loop only asks whether the scan has a row. */
	bool wants_one_row;
} Feed;

/* look_ahead.c */
extern LookAhead *look_ahead_of(PlanState *node);
extern void look_ahead_add_feed(Feed *feed, bool may_stop_early);
extern void look_ahead_drop_feeds(LookAhead *ahead);
extern TupleTableSlot *look_ahead_peek(LookAhead *ahead, int distance);

/* batch.c */
extern Batcher *batcher_of(RemoteScan *scan);
extern void batcher_set_refusal(Batcher *batcher, const char *refusal);
extern void batcher_set_feed(Batcher *batcher, const Feed *feed);

#endif /* FEDERATE_EXEC_BATCH_BATCH_H */
