/*-------------------------------------------------------------------------
 *
 * link.c
 *	  Finding the loops of a plan, and letting them feed the scans that they
 *	  repeat.
 *
 * Reading rows ahead must not show.  So whatever computes them must have no
 * side effects, and if the query might never have come to them, it must not be
 * able to fail either.  Only the whole plan can tell, which is why we decide
 * when the executor starts.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "compat.h"
#include "exec/batch/batch.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

/* A Loop runs "body" for each row of "input". */
typedef struct Loop
{
	PlanState *input; /* may be NULL if the node is a scan */
	PlanState *body;
	List *params; /* the IDs of those that it sets */
	List *values; /* of Expr: what it sets them to */
	bool wants_one_row;
	bool may_stop_early; /* it may not ask for all rows of the input */

	/* These are set when a scan first needs to know; see input_refusal. */
	bool is_input_judged;
	const char *input_refusal;
} Loop;

/* A Parent is a node on the way down a plan, with what we know of it. */
typedef struct Parent
{
	const PlanState *node; /* NULL above the top */
	bool may_stop_early;   /* not all of its rows may be asked for */
} Parent;

/*
 * Adds the expressions that a node computes for each row to *exprs.  Returns
 * false if it may do more than that and return rows.
 */
static bool
list_expressions(const Plan *plan, List **exprs)
{
	List *own = NIL;

	*exprs = list_make2(plan->targetlist, plan->qual);
	switch (nodeTag(plan))
	{
		case T_NestLoop:
			own = ((const Join *) plan)->joinqual;
			break;
		case T_HashJoin:
			own = list_make2(((const Join *) plan)->joinqual,
							 ((const HashJoin *) plan)->hashclauses);
			break;
		case T_MergeJoin:
			own = list_make2(((const Join *) plan)->joinqual,
							 ((const MergeJoin *) plan)->mergeclauses);
			break;
		case T_IndexScan:
			own = ((const IndexScan *) plan)->indexqualorig;
			break;
		case T_IndexOnlyScan:
			own = ((const IndexOnlyScan *) plan)->indexqual;
			break;
		case T_BitmapHeapScan:
			own = ((const BitmapHeapScan *) plan)->bitmapqualorig;
			break;
		case T_ValuesScan:
			own = ((const ValuesScan *) plan)->values_lists;
			break;
		case T_ForeignScan:
			own = ((const ForeignScan *) plan)->fdw_exprs;
			break;
		case T_CustomScan:
			own = ((const CustomScan *) plan)->custom_exprs;
			break;
		case T_Result:
			own = list_make1(((const Result *) plan)->resconstantqual);
			break;
		case T_FunctionScan:
			own = ((const FunctionScan *) plan)->functions;
			break;
		case T_TableFuncScan:
			own = list_make1(((const TableFuncScan *) plan)->tablefunc);
			break;
		case T_Append:
		case T_BitmapAnd:
		case T_BitmapIndexScan:
		case T_BitmapOr:
		case T_CteScan:
		case T_Hash:
		case T_Limit:
		case T_Material:
		case T_Memoize:
		case T_MergeAppend:
		case T_SeqScan:
		case T_Sort:
		case T_SubqueryScan:
		case T_Unique:
			break;
		default:
			return false;
	}
	*exprs = lappend(*exprs, own);
	return true;
}

/* Calls a walker on the nodes that a node reads, a WITH query included. */
static bool
walk_inputs(PlanState *node, bool (*walker)(PlanState *, void *))
{
	if (IsA(node, CteScanState) &&
		walker(((CteScanState *) node)->cteplanstate, NULL))
		return true;
	return planstate_tree_walker(node, walker, NULL);
}

/* Returns true if running a node early might be noticed without an error. */
static bool
has_side_effects(PlanState *node, void *context)
{
	const RemoteScan *scan = remote_scan_of(node);
	List *exprs;

	if (IsA(node, LockRowsState) || IsA(node, ModifyTableState) ||
		(scan != NULL &&
		 (scan->plan.settings->writes || scan->late_locks != NULL)))
		return true;

	list_expressions(node->plan, &exprs);
	return contain_volatile_functions((Node *) exprs) ||
		   walk_inputs(node, has_side_effects);
}

static bool
is_not_leakproof(Oid function, void *context)
{
	return !get_func_leakproof(function);
}

/* Returns true unless the expression is sure to raise no error for any value. */
static bool
expression_may_fail(Node *node, void *context)
{
	if (node == NULL)
		return false;

	switch (nodeTag(node))
	{
		case T_FuncExpr:
		case T_OpExpr:
		case T_ScalarArrayOpExpr:
			if (check_functions_in_node(node, is_not_leakproof, NULL))
				return true;
			break;
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_Const:
		case T_List:
		case T_NullTest:
		case T_Param:
		case T_RelabelType:
		case T_TargetEntry:
		case T_Var:
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, expression_may_fail, context);
}

/* Returns true if the node reads all of its input before it returns a row. */
static bool
reads_all_first(const Plan *plan)
{
	if (IsA(plan, Agg))
		return ((const Agg *) plan)->aggstrategy == AGG_PLAIN ||
			   ((const Agg *) plan)->aggstrategy == AGG_HASHED;
	return IsA(plan, Sort) || IsA(plan, Hash) || IsA(plan, ModifyTable);
}

/* Returns true if a node might raise an error in computing any of its rows. */
static bool
may_fail(PlanState *node, void *context)
{
	List *exprs;

	return !list_expressions(node->plan, &exprs) ||
		   expression_may_fail((Node *) exprs, NULL) ||
		   walk_inputs(node, may_fail);
}

/*
 * Does the same for the rows after its first.  By then a node that stores its
 * input has read that.
 */
static bool
may_fail_later(PlanState *node)
{
	const Plan *plan = node->plan;

	if (!reads_all_first(plan) && !IsA(plan, FunctionScan) &&
		!IsA(plan, Result) && !IsA(plan, SubqueryScan) && !IsA(plan, Limit))
		return may_fail(node, NULL);

	if (expression_may_fail((Node *) list_make2(plan->targetlist, plan->qual),
							NULL))
		return true;
	if (IsA(plan, SubqueryScan))
		return may_fail_later(((SubqueryScanState *) node)->subplan);
	return !reads_all_first(plan) && outerPlanState(node) != NULL &&
		   may_fail_later(outerPlanState(node));
}

/* Collects the IDs of the executor parameters in an expression. */
static bool
collect_params(Node *node, void *ids)
{
	if (node != NULL && IsA(node, Param) &&
		((Param *) node)->paramkind == PARAM_EXEC)
		*(Bitmapset **) ids =
			bms_add_member(*(Bitmapset **) ids, ((Param *) node)->paramid);
	return expression_tree_walker(node, collect_params, ids);
}

static bool
is_not_built_in(Oid function, void *context)
{
	return function >= FirstNormalObjectId;
}

/* Returns true if the expression may run the user's code, as a domain's check is. */
static bool
runs_users_code(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, SubPlan) || IsA(node, CoerceToDomain) ||
		   check_functions_in_node(node, is_not_built_in, NULL) ||
		   expression_tree_walker(node, runs_users_code, context);
}

/*
 * Returns the column of a Look Ahead node's child that a loop's value is, or 0
 * if it is anything else.  The loop is that node's own, or its parent's.
 */
static AttrNumber
column_of_value(const PlanState *ahead, const Expr *value)
{
	const Var *var = (const Var *) value;

	if (IsA(value, Var) && var->varno == OUTER_VAR)
		return column_of_value(ahead, list_nth_node(TargetEntry,
													ahead->plan->targetlist,
													var->varattno - 1)
										  ->expr);
	if (IsA(value, Var) && var->varno == INDEX_VAR)
		return var->varattno;
	return InvalidAttrNumber;
}

/* Returns why a loop's Look Ahead node must not read ahead, or NULL. */
static const char *
input_refusal(Loop *loop)
{
	PlanState *rows = child_of((CustomScanState *) loop->input);

	if (loop->is_input_judged)
		return loop->input_refusal;

	loop->is_input_judged = true;
	if (has_side_effects(rows, NULL))
		loop->input_refusal =
			"reading the outer rows locks, writes or calls a volatile function";
	else if (loop->may_stop_early && may_fail_later(rows))
		loop->input_refusal =
			"an outer row that the query never reaches might raise an error";
	return loop->input_refusal;
}

/* Completes the feed from a loop to a scan, or returns why there can be none. */
static const char *
complete_feed(Feed *feed, Loop *loop, const RemoteScan *scan)
{
	const PlanState *node = &scan->node->ss.ps;
	const char *refusal = branch_plan_unpack(scan->plan.branch).refusal;

	if (refusal != NULL)
		return refusal;
	if ((feed->node = look_ahead_of(loop->input)) == NULL)
		return "the outer rows cannot be read ahead in this place";
	if (IsInParallelMode() || node->state->es_plannedstmt->parallelModeNeeded)
		return "the query runs in parallel";
	if (!bms_is_subset(feed->params_read, loop->body->plan->extParam))
		return "a parameter comes from within the repeated plan";
	if (runs_users_code((Node *) ((const ForeignScan *) node->plan)->fdw_exprs,
						NULL))
		return "a parameter needs a subquery or a function that is not built in";
	if ((refusal = input_refusal(loop)) != NULL)
		return refusal;

	for (int i = 0; i < list_length(loop->params); i++)
	{
		int id = list_nth_int(loop->params, i);
		AttrNumber column =
			column_of_value(loop->input, list_nth(loop->values, i));

		if (!bms_is_member(id, feed->params_read))
			continue;
		if (column == InvalidAttrNumber)
			return "a parameter is not a column of the outer rows";
		feed->params = lappend_int(feed->params, id);
		feed->columns = lappend_int(feed->columns, column);
	}
	feed->wants_one_row =
		loop->wants_one_row && loop->body == node && node->plan->qual == NIL;
	return NULL;
}

/* Links a scan to a loop, if that sets one of its parameters. */
static void
link_scan(Loop *loop, RemoteScan *scan)
{
	Feed *feed = palloc0(sizeof(Feed));
	const char *refusal;

	collect_params((Node *) ((ForeignScan *) scan->node->ss.ps.plan)->fdw_exprs,
				   &feed->params_read);
	if (!bms_overlap_list(feed->params_read, loop->params))
		return;

	/* Of several loops, the innermost comes last and has the last word. */
	feed->batcher = batcher_of(scan);
	refusal = complete_feed(feed, loop, scan);
	batcher_set_refusal(feed->batcher, refusal);
	if (refusal == NULL)
		look_ahead_add_feed(feed, loop->may_stop_early);
}

/* Links the scans in a loop's body. */
static bool
link_scans(PlanState *node, void *loop)
{
	RemoteScan *scan = remote_scan_of(node);

	if (scan != NULL && scan->plan.branch != NIL)
		link_scan(loop, scan);
	return planstate_tree_walker(node, link_scans, loop);
}

static void
link_nested_loop(PlanState *node, bool may_stop_early)
{
	const NestLoop *plan = castNode(NestLoop, node->plan);
	Loop loop = {outerPlanState(node), innerPlanState(node),
				 .may_stop_early = may_stop_early};

	foreach_node(NestLoopParam, param, plan->nestParams)
	{
		loop.params = lappend_int(loop.params, param->paramno);
		loop.values = lappend(loop.values, param->paramval);
	}
	loop.wants_one_row =
		plan->join.joinqual == NIL &&
		(plan->join.jointype == JOIN_SEMI || plan->join.jointype == JOIN_ANTI);
	link_scans(loop.body, &loop);
}

/* Links a subquery that a node runs for its own rows, or for its input's. */
static void
link_subquery(PlanState *node, const SubPlanState *subquery,
			  bool may_stop_early)
{
	const SubPlan *plan = subquery->subplan;
	Loop loop = {look_ahead_of(node) != NULL ? node : outerPlanState(node),
				 subquery->planstate,
				 plan->parParam,
				 plan->args,
				 plan->subLinkType == EXISTS_SUBLINK,
				 may_stop_early && !reads_all_first(node->plan)};

	link_scans(loop.body, &loop);
}

static bool
is_among_subqueries(const PlanState *node, List *subqueries)
{
	foreach_node(SubPlanState, subquery, subqueries)
	{
		if (subquery->planstate == node)
			return true;
	}
	return false;
}

/* Returns true if a node's parent might not ask for all of its rows. */
static bool
may_be_left_early(const PlanState *node, const Parent *parent)
{
	const PlanState *reader = parent->node;

	if (reader == NULL)
		return parent->may_stop_early;
	if (is_among_subqueries(node, reader->initPlan) ||
		is_among_subqueries(node, reader->subPlan))
		return true;
	if (reads_all_first(reader->plan))
		return false;
	return parent->may_stop_early || IsA(reader, LimitState) ||
		   IsA(reader, MergeJoinState) || IsA(reader, WindowAggState) ||
		   (IsA(reader, NestLoopState) && node == innerPlanState(reader));
}

/* Links the loops at and below a node, the outer ones first. */
static bool
link_loops(PlanState *node, void *parent)
{
	Parent self = {node, may_be_left_early(node, parent)};

	if (IsA(node, NestLoopState))
		link_nested_loop(node, self.may_stop_early);
	foreach_node(SubPlanState, subquery, node->subPlan)
		link_subquery(node, subquery, self.may_stop_early);
	return planstate_tree_walker(node, link_loops, &self);
}

/* Undoes the links at and below a node. */
static bool
unlink_loops(PlanState *node, void *context)
{
	if (look_ahead_of(node) != NULL)
		look_ahead_drop_feeds(look_ahead_of(node));
	return planstate_tree_walker(node, unlink_loops, context);
}

/*
 * Lets the repeated scans of a query go in batches.  This is called when the query
 * starts, and again if its caller turns out to ask for only some rows.
 */
void
link_repeated_scans(QueryDesc *query, bool may_stop_early)
{
	Parent top = {NULL, may_stop_early};
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);

	if (may_stop_early)
		unlink_loops(query->planstate, NULL);
	link_loops(query->planstate, &top);
	MemoryContextSwitchTo(caller);
}
