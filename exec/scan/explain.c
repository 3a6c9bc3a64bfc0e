/*-------------------------------------------------------------------------
 *
 * explain.c
 *	  What EXPLAIN shows of a foreign scan.
 *
 * That is its statement, the reasons for the work that stays local, and after
 * ANALYZE what crossed the wire.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/explain.h"
#include "compat.h"
#include "exec/scan/remote_scan.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

/*
 * Makes executor parameters print as $n. To name one, PostgreSQL would need
 * the nodes above the scan, which we are not told.
 */
static Node *
with_plain_params(Node *node, void *context)
{
	if (node != NULL && IsA(node, Param))
	{
		Param *param = (Param *) copyObject(node);

		param->paramkind = PARAM_EXTERN;
		return (Node *) param;
	}
	return expression_tree_mutator(node, with_plain_params, context);
}

/*
 * Shows a list. The text format gets a line for each item, since the items
 * hold commas.
 */
static void
explain_items(const char *label, List *items, ExplainState *es)
{
	if (es->format != EXPLAIN_FORMAT_TEXT && items != NIL)
	{
		ExplainPropertyList(label, items, es);
		return;
	}
	foreach_ptr(char, item, items)
		ExplainPropertyText(label, item, es);
}

static List *
c_strings(List *strings)
{
	List *result = NIL;

	foreach_node(String, string, strings)
		result = lappend(result, string->sval);
	return result;
}

/*
 * Shows each of a node's conditions with its reason, and then the lines for other
 * local work.  "reasons" and "rechecks" are as in a ScanPlan.
 */
void
explain_conditions(Plan *plan, List *reasons, List *rechecks, List *other_work,
				   ExplainState *es)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, plan, NIL);
	List *kept = NIL;
	List *rechecked = NIL;

	Assert(list_length(plan->qual) == list_length(reasons));
	foreach_ptr(Node, condition, plan->qual)
	{
		int index = foreach_current_index(condition);
		char *line =
			psprintf("%s: %s",
					 deparse_expression(with_plain_params(condition, NULL),
										context, true, false),
					 strVal(list_nth(reasons, index)));

		if (list_member_int(rechecks, index))
			rechecked = lappend(rechecked, line);
		else
			kept = lappend(kept, line);
	}
	explain_items("Kept Local", list_concat(kept, other_work), es);
	explain_items("Rechecked", rechecked, es);
}

/* Shows what crossed the wire. */
void
explain_usage(const RemoteUsage *usage, ExplainState *es)
{
	ExplainPropertyInteger("Remote Statements", NULL, usage->statements, es);
	ExplainPropertyInteger("Remote Rows", NULL, usage->rows, es);
	ExplainPropertyInteger("Remote Bytes", NULL, usage->bytes, es);
	if (es->timing)
		ExplainPropertyFloat("Remote Wait Time", "ms", usage->wait_ms, 3, es);
}

/* Adds our properties to the scan's node. */
void
federateExplainForeignScan(ForeignScanState *node, ExplainState *es)
{
	const RemoteScan *scan = node->fdw_state;
	Plan *plan = node->ss.ps.plan;

	if (scan->only_serves_rechecks)
	{
		ExplainPropertyText("Purpose", "rechecks of changed rows", es);
		return;
	}

	if (((Scan *) plan)->scanrelid == 0)
		ExplainPropertyList("Relations", c_strings(scan->plan.tables), es);

	if (scan->plan.filter_columns != NIL)
		explain_runtime_filter(scan, es);

	if (scan->batcher != NULL)
		explain_batcher(scan->batcher, es);

	if (scan->plan.late_locks != NULL)
		ExplainPropertyText("Row Locks", "by key", es);
	if (scan->pieces > 0)
		ExplainPropertyInteger("Pieces", NULL, scan->pieces, es);

	/* A tandem is decided on at run time, so its cuts are left out. */
	if (es->verbose)
		ExplainPropertyText("Remote SQL",
							sql_outline(scan_product(scan->plan.settings),
										scan->plan.sql,
										may_run_in_tandem(scan)),
							es);
	explain_conditions(plan, scan->plan.reasons, scan->plan.rechecked,
					   local_work_above(plan, es->pstmt), es);
	if (es->analyze)
		explain_usage(&scan->usage, es);
}
