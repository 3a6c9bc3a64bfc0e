/*-------------------------------------------------------------------------
 *
 * local_work.c
 *	  Why the joins, aggregations and sorts above a scan are done here.
 *
 * The planner notes why it could not send some work, but it tries much that is
 * not in the final plan, and is never asked about work whose input is local.
 * So EXPLAIN goes by the plan. Each node that does such work gets one line,
 * with the planner's reason if it reads a scan directly. We can only add lines
 * to our own nodes, so the nearest scan below shows it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat.h"
#include "exec/scan/remote_scan.h"
#include "optimizer/clauses.h"

/* This is one search of a statement's plan, on behalf of one scan. */
typedef struct Search
{
	const PlannedStmt *statement;
	const Plan *scan;
	List *lines; /* of C strings */
} Search;

static bool
is_join(const Plan *plan)
{
	return IsA(plan, NestLoop) || IsA(plan, HashJoin) || IsA(plan, MergeJoin);
}

/* Returns the first of our scans that contributes to a node's rows, or NULL. */
static const Plan *
first_scan(const Search *search, const Plan *plan)
{
	if (is_our_scan(plan))
		return plan;
	if (IsA(plan, CteScan))
		return first_scan(search,
						  list_nth(search->statement->subplans,
								   ((const CteScan *) plan)->ctePlanId - 1));

	foreach_ptr(Plan, child, plan_children(plan))
	{
		const Plan *found = first_scan(search, child);

		if (found != NULL)
			return found;
	}
	return NULL;
}

/*
 * Returns what EXPLAIN calls the work of a node, or NULL if the node only serves
 * another's.  A sort does that if its parent needs sorted input.
 */
static const char *
work_of(const Plan *plan, const Plan *parent)
{
	switch (nodeTag(plan))
	{
		case T_NestLoop:
		case T_HashJoin:
		case T_MergeJoin:
			return "JOIN";
		case T_Agg:
		case T_Group:
			return "Aggregation";
		case T_Unique:
			return "DISTINCT";
		case T_WindowAgg:
			return "Window";
		case T_SetOp:
		case T_RecursiveUnion:
			return "Set operation";
		case T_Limit:
			return "LIMIT";
		case T_Sort:
		case T_IncrementalSort:
			if (parent != NULL && !IsA(parent, Limit) &&
				!IsA(parent, NestLoop) && !IsA(parent, HashJoin) &&
				work_of(parent, NULL) != NULL)
				return NULL;
			return "ORDER BY";
		default:
			return NULL;
	}
}

static ScanPlan
plan_of(const Plan *scan)
{
	return scan_plan_unpack(((const ForeignScan *) scan)->fdw_private);
}

/* Returns the reason that the planner has noted for some work above a scan, or NULL. */
static const char *
noted_reason(const Plan *scan, const char *work, int partner)
{
	foreach_node(List, note, plan_of(scan).notes)
	{
		if (intVal(list_nth(note, NOTE_PARTNER)) == partner &&
			strcmp(strVal(list_nth(note, NOTE_WORK)), work) == 0)
			return strVal(list_nth(note, NOTE_REASON));
	}
	return NULL;
}

/*
 * Returns true if a node under a join removes a scan's duplicates although the
 * query did not ask for that.  It is how PostgreSQL makes a join of a semi-join.
 */
static bool
serves_semi_join(const Plan *plan, const Plan *reader)
{
	const Plan *scan = plan->lefttree;

	if (reader == NULL || !is_join(reader) ||
		(!IsA(plan, Agg) && !IsA(plan, Unique)))
		return false;
	if (IsA(scan, Sort))
		scan = scan->lefttree;
	return is_our_scan(scan) &&
		   !contain_agg_clause((Node *) plan->targetlist) &&
		   noted_reason(scan, "Aggregation", 0) == NULL &&
		   noted_reason(scan, "DISTINCT", 0) == NULL;
}

/*
 * Returns the nearest node at or below "plan" that does more than pass rows on
 * to "reader".
 */
static const Plan *
input_of(const Plan *plan, const Plan *parent, const Plan *reader)
{
	List *children = plan_children(plan);

	if (list_length(children) != 1 ||
		(work_of(plan, parent) != NULL && !serves_semi_join(plan, reader)))
		return plan;
	return input_of(linitial(children), IsA(plan, Material) ? parent : plan,
					reader);
}

/* Returns a noun for the work of a node. */
static const char *
step_name(const Plan *plan)
{
	if (is_join(plan))
		return "join";
	if (IsA(plan, Sort) || IsA(plan, IncrementalSort))
		return "sort";
	if (IsA(plan, Agg) || IsA(plan, Group))
		return "aggregation";
	if (IsA(plan, WindowAgg))
		return "window";
	return "step";
}

/* Returns why work on the rows of a node, which is not one of our scans, is local. */
static const char *
reason_of_input(const Search *search, const Plan *input)
{
	const Plan *scan = first_scan(search, input);
	const char *reason;

	if (scan == NULL)
		return "one side is not from this wrapper's tables";
	if (IsA(input, CteScan) && (reason = noted_reason(scan, "WITH", 0)) != NULL)
		return psprintf("it reads a WITH query that is stored here, as %s",
						reason);
	if (IsA(input, CteScan))
		return "it reads a WITH query that is stored here";
	if (IsA(input, Append) || IsA(input, MergeAppend))
		return "it reads the rows of several scans";
	return psprintf("it reads the result of a local %s", step_name(input));
}

/* Returns why two of our scans are joined here. */
static const char *
reason_of_join(const Plan *outer, const Plan *inner)
{
	const ScanSettings *left = plan_of(outer).settings;
	const ScanSettings *right = plan_of(inner).settings;
	const char *reason;

	if (left->serverid != right->serverid)
		return "its sides are on different servers";
	if (left->userid != right->userid)
		return "its sides are read as different users";
	if ((reason = noted_reason(inner, "JOIN", left->notes_id)) != NULL ||
		(reason = noted_reason(outer, "JOIN", right->notes_id)) != NULL ||
		(reason = noted_reason(outer, "Subquery", 0)) != NULL ||
		(reason = noted_reason(inner, "Subquery", 0)) != NULL)
		return reason;
	return REASON_CHEAPER;
}

/* Returns the line for a node that works directly on the rows of a scan. */
static char *
line_for_stage(const Plan *scan, const char *work)
{
	const char *reason = noted_reason(scan, work, 0);

	/* An Agg node may also be doing a DISTINCT. */
	if (reason == NULL && strcmp(work, "Aggregation") == 0 &&
		noted_reason(scan, "DISTINCT", 0) != NULL)
		return line_for_stage(scan, "DISTINCT");
	if (reason == NULL)
		reason = noted_reason(scan, "Subquery", 0);
	return psprintf(
		"%s: %s", work,
		reason != NULL ? reason : "PostgreSQL does not offer it to a source");
}

/* Returns the line for a node's work, or NULL if another scan is to show it. */
static char *
line_for(const Search *search, const Plan *plan, const char *work)
{
	const Plan *outer = input_of(plan->lefttree, plan, plan);
	const Plan *inner =
		is_join(plan) ? input_of(plan->righttree, plan, plan) : outer;
	const Plan *owner = is_our_scan(inner) && !is_our_scan(outer)
							? inner
							: first_scan(search, plan);
	const char *reason;

	if (owner == NULL || owner->plan_node_id != search->scan->plan_node_id)
		return NULL;

	if (!is_our_scan(outer))
		reason = reason_of_input(search, outer);
	else if (!is_our_scan(inner))
		reason = reason_of_input(search, inner);
	else if (is_join(plan))
		reason = reason_of_join(outer, inner);
	else
		return line_for_stage(outer, work);
	return psprintf("%s: %s", work, reason);
}

/*
 * Adds the scan's lines for a node and those below it, from the bottom up.
 * "reader" is the nearest node above that does some work, or NULL.
 */
static void
search_plan(Search *search, const Plan *plan, const Plan *parent,
			const Plan *reader)
{
	const char *work =
		serves_semi_join(plan, reader) ? NULL : work_of(plan, parent);
	char *line;

	foreach_ptr(Plan, child, plan_children(plan))
		search_plan(search, child, IsA(plan, Material) ? parent : plan,
					work != NULL ? plan : reader);
	if (work == NULL || (line = line_for(search, plan, work)) == NULL)
		return;

	foreach_ptr(char, known, search->lines)
	{
		if (strcmp(known, line) == 0)
			return;
	}
	search->lines = lappend(search->lines, line);
}

/* Returns the numbers of the subplans that the scans below a node send along. */
static List *
sent_subplans(const Plan *plan)
{
	List *ids = NIL;

	if (plan == NULL)
		return NIL;
	if (is_our_scan(plan))
		return list_copy(plan_of(plan).subplans);
	foreach_ptr(Plan, child, plan_children(plan))
		ids = list_concat(ids, sent_subplans(child));
	return ids;
}

/* Returns, as C strings, the lines that one scan shows for the work above it. */
List *
local_work_above(const Plan *scan, const PlannedStmt *statement)
{
	Search search = {statement, scan, NIL};
	List *sent = sent_subplans(statement->planTree);

	foreach_ptr(Plan, subplan, statement->subplans)
		sent = list_concat(sent, sent_subplans(subplan));

	/* A subquery that is sent still has a plan, which is never run. */
	foreach_ptr(Plan, subplan, statement->subplans)
	{
		if (subplan != NULL &&
			!list_member_int(sent, foreach_current_index(subplan) + 1))
			search_plan(&search, subplan, NULL, NULL);
	}
	search_plan(&search, statement->planTree, NULL, NULL);
	return search.lines;
}
