/*-------------------------------------------------------------------------
 *
 * look_ahead.c
 *	  The node Look Ahead, which knows the rows that it will return next.
 *
 * It reads its child a window at a time.  The first window is a single row, so
 * a query that wants no more pays nothing.  If the reader may stop early, the
 * windows grow step by step, which keeps the waste in proportion to the rows
 * that were wanted.  A node that feeds no scan never reads ahead, and nor
 * does one that is going backwards.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/explain.h"
#include "compat.h"
#include "exec/batch/batch.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

/* This is the state of a Look Ahead node. */
struct LookAhead
{
	CustomScanState node;
	List *feeds;
	bool may_stop_early;

	MemoryContext context; /* holds the window */
	List *window;		   /* of MinimalTuple */
	int next;			   /* the index of the row to return next */
	int next_size;		   /* of the window after this one; 0 at the start */
	bool is_exhausted;	   /* the child has ended */

	TupleTableSlot *current;
	TupleTableSlot *peeked;
};

/* Returns the state of a Look Ahead node, or NULL for any other node. */
LookAhead *
look_ahead_of(PlanState *node)
{
	if (node == NULL || !IsA(node, CustomScanState) ||
		castNode(CustomScan, node->plan)->methods != &look_ahead_methods)
		return NULL;
	return (LookAhead *) node;
}

/* Makes the feed's node read ahead for the sake of a scan. */
void
look_ahead_add_feed(Feed *feed, bool may_stop_early)
{
	LookAhead *ahead = feed->node;
	EState *estate = ahead->node.ss.ps.state;
	TupleDesc row = ahead->node.ss.ss_ScanTupleSlot->tts_tupleDescriptor;

	Assert(CurrentMemoryContext == estate->es_query_cxt);
	if (ahead->context == NULL)
	{
		ahead->context =
			AllocSetContextCreate(estate->es_query_cxt, "federate_fdw window",
								  ALLOCSET_DEFAULT_SIZES);
		ahead->current =
			ExecInitExtraTupleSlot(estate, row, &TTSOpsMinimalTuple);
		ahead->peeked =
			ExecInitExtraTupleSlot(estate, row, &TTSOpsMinimalTuple);
	}
	ahead->feeds = lappend(ahead->feeds, feed);
	ahead->may_stop_early |= may_stop_early;
}

/* Makes the node feed no scan, until it gets new feeds. */
void
look_ahead_drop_feeds(LookAhead *ahead)
{
	ahead->feeds = NIL;
}

/*
 * Returns the child's row that comes so many after the current one, or NULL if
 * that is beyond the window.  It is valid until the next call.
 */
TupleTableSlot *
look_ahead_peek(LookAhead *ahead, int distance)
{
	int index = ahead->next - 1 + distance;

	Assert(distance > 0);
	if (index >= list_length(ahead->window))
		return NULL;
	return ExecStoreMinimalTuple(list_nth(ahead->window, index), ahead->peeked,
								 false);
}

static void
drop_window(LookAhead *ahead)
{
	if (ahead->window != NIL)
		MemoryContextReset(ahead->context);
	ahead->window = NIL;
	ahead->next = 0;
}

/* Replaces the window with the child's next rows, up to work_mem. */
static void
fill_window(LookAhead *ahead)
{
	Size bytes = 0;

	drop_window(ahead);
	while (!ahead->is_exhausted && bytes < (Size) work_mem * 1024 &&
		   list_length(ahead->window) < ahead->next_size)
	{
		TupleTableSlot *row = ExecProcNode(child_of(&ahead->node));
		MemoryContext caller;

		if ((ahead->is_exhausted = TupIsNull(row)))
			break;
		caller = MemoryContextSwitchTo(ahead->context);
		ahead->window = lappend(ahead->window, ExecCopySlotMinimalTuple(row));
		MemoryContextSwitchTo(caller);
		bytes += GetMemoryChunkSpace(llast(ahead->window));
	}
	ahead->next_size = Min(ahead->next_size * BATCH_GROWTH, MAX_BRANCHES);
}

/* Forgets what was read ahead, and starts again with a single row. */
static void
reset_windows(LookAhead *ahead)
{
	drop_window(ahead);
	ahead->next_size = 0;
	ahead->is_exhausted = false;
}

/*
 * Returns the row before the current one.  The child first has to go back over
 * the rest of the window, and over its own end if it was only we who met that.
 */
static TupleTableSlot *
previous_row(LookAhead *ahead)
{
	int lead = list_length(ahead->window) - ahead->next;

	if (ahead->window != NIL && ahead->is_exhausted)
		lead++;
	reset_windows(ahead);
	while (lead-- > 0)
		ExecProcNode(child_of(&ahead->node));
	return ExecProcNode(child_of(&ahead->node));
}

/* Returns the child's next row, or NULL after its last. */
static TupleTableSlot *
next_row(LookAhead *ahead)
{
	if (ahead->window == NIL && (ahead->feeds == NIL || ahead->next_size == 0))
	{
		ahead->next_size = ahead->may_stop_early ? BATCH_GROWTH : MAX_BRANCHES;
		return ExecProcNode(child_of(&ahead->node));
	}

	if (ahead->next == list_length(ahead->window))
	{
		fill_window(ahead);
		foreach_ptr(Feed, feed, ahead->feeds)
			batcher_set_feed(feed->batcher, feed);
	}
	if (ahead->window == NIL)
		return NULL;
	return ExecStoreMinimalTuple(list_nth(ahead->window, ahead->next++),
								 ahead->current, false);
}

/*
 * Returns the next row that passes the node's conditions.  ExecScan is of no
 * use, since it would take the node for a join when a row is rechecked.
 */
static TupleTableSlot *
exec_look_ahead(CustomScanState *node)
{
	PlanState *state = &node->ss.ps;

	for (;;)
	{
		TupleTableSlot *row;

		CHECK_FOR_INTERRUPTS();
		row = ScanDirectionIsBackward(state->state->es_direction)
				  ? previous_row((LookAhead *) node)
				  : next_row((LookAhead *) node);
		if (TupIsNull(row))
			return NULL;

		row = take_child_row(node, row);
		if (ExecQual(state->qual, state->ps_ExprContext))
			return state->ps_ProjInfo ? ExecProject(state->ps_ProjInfo) : row;
		InstrCountFiltered1(node, 1);
	}
}

static void
rescan_look_ahead(CustomScanState *node)
{
	reset_windows((LookAhead *) node);
	rescan_child(node);
}

/* Shows why the conditions that came from one of our scans were not sent. */
static void
explain_look_ahead(CustomScanState *node, List *ancestors, ExplainState *es)
{
	List *reasons = castNode(CustomScan, node->ss.ps.plan)->custom_private;

	if (reasons != NIL)
		explain_conditions(node->ss.ps.plan, reasons, NIL, NIL, es);
}

static Node *
create_look_ahead(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		"Look Ahead",	   begin_child,
		exec_look_ahead,   end_child,
		rescan_look_ahead, .ExplainCustomScan = explain_look_ahead};

	return create_custom_state(sizeof(LookAhead), &methods);
}

const CustomScanMethods look_ahead_methods = {"Look Ahead", create_look_ahead};
