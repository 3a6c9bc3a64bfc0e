/*-------------------------------------------------------------------------
 *
 * plan_edits.c
 *	  The two places where a scan changes its finished plan.
 *
 * PostgreSQL's interfaces do not provide for this. Each edit is the only way
 * that we know to keep a documented behaviour, and no other file of the scans
 * makes one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "exec/scan/remote_scan.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "utils/memutils.h"

/* Replaces each window function in an expression with a plain call. */
static Node *
without_windows(Node *node, void *context)
{
	if (node != NULL && IsA(node, WindowFunc))
	{
		const WindowFunc *call = (WindowFunc *) node;

		return (Node *) makeFuncExpr(call->winfnoid, call->wintype,
									 copyObject(call->args), call->wincollid,
									 call->inputcollid, COERCE_EXPLICIT_CALL);
	}
	return expression_tree_mutator(node, without_windows, context);
}

/*
 * Lets EXPLAIN print a scan that has sent a window function.
 *
 * From PostgreSQL 18, EXPLAIN can print one only under its WindowAgg node, and
 * one that was sent has none. The planner needs it in the scan's target list
 * to the very end, while the executor takes only types from there. EXPLAIN
 * reaches that list from the nodes above, so it must change in the plan
 * itself.
 */
static void
hide_window_functions(ForeignScan *plan)
{
	MemoryContext outer;

	if (!contain_window_function((Node *) plan->fdw_scan_tlist))
		return;

	outer = MemoryContextSwitchTo(GetMemoryChunkContext(plan));
	plan->fdw_scan_tlist =
		(List *) without_windows((Node *) plan->fdw_scan_tlist, NULL);
	MemoryContextSwitchTo(outer);
}

/*
 * Keeps the executor from replacing each row's tableoid with the foreign
 * table's OID. The planner asks for that after we have made the node, so the
 * scan runs on a private copy.
 */
static void
keep_remote_tableoid(ForeignScanState *node)
{
	ForeignScan *copy = makeNode(ForeignScan);

	*copy = *castNode(ForeignScan, node->ss.ps.plan);
	copy->fsSystemCol = false;
	node->ss.ps.plan = &copy->scan.plan;
}

/* Makes the edits that the scan needs, when it begins. */
void
edit_scan_plan(const RemoteScan *scan)
{
	ForeignScan *plan = castNode(ForeignScan, scan->node->ss.ps.plan);

	hide_window_functions(plan);

	/* A scan of one table's groups has no open relation to take an OID from. */
	if (scan->plan.settings->ctid_use == CTID_WITH_TABLEOID ||
		(plan->fsSystemCol && plan->scan.scanrelid == 0))
		keep_remote_tableoid(scan->node);
}
