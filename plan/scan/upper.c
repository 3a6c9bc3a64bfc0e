/*-------------------------------------------------------------------------
 *
 * upper.c
 *	  Grouping, windows, DISTINCT, ORDER BY and LIMIT.
 *
 * Each stage adds to the query of the stage before it.  A stage that cannot be
 * sent leaves its relation without a RemoteRel, which ends the chain.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "plan/modify/modify.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/fmgroids.h"
#include "utils/selfuncs.h"
#include "utils/typcache.h"

/*
 * Sources are no faster at windows than PostgreSQL.  Over more rows than this,
 * a window is sent only if a LIMIT or an outer query may then cut the rows.
 */
#define MANY_WINDOW_ROWS 10000

/* This holds what is known of one stage while it is being planned. */
typedef struct Stage
{
	PlannerInfo *root;
	const RemoteRel *input;
	RelOptInfo *output_rel;
	RemoteRel *remote;
	PathTarget *target;
	List *pathkeys;
	double rows; /* after the local conditions */
} Stage;

static const char *const LOCAL_BELOW = "a condition below it stays local";

/* Compares a bigint with a number, by TYPECACHE_EQ_OPR or TYPECACHE_GT_OPR. */
static Expr *
compare_with_count(Expr *value, int comparison, int64 count)
{
	const TypeCacheEntry *type = lookup_type_cache(INT8OID, comparison);
	Const *number = makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
							  Int64GetDatum(count), false, FLOAT8PASSBYVAL);

	return make_opclause(
		comparison == TYPECACHE_EQ_OPR ? type->eq_opr : type->gt_opr, BOOLOID,
		false, value, (Expr *) number, InvalidOid, InvalidOid);
}

/* Returns the condition count(*) > 0. */
Expr *
has_any_row(void)
{
	return compare_with_count((Expr *) make_row_count(), TYPECACHE_GT_OPR, 0);
}

static bool
is_same_for_all_rows(Node *expr)
{
	return is_pseudo_constant_clause(expr) && !expression_returns_set(expr);
}

/*
 * Groups the stage's query by these SortGroupClauses. Like the functions for
 * the stages below, it returns why that cannot be sent, or NULL.
 */
static const char *
group_by_clauses(Stage *stage, List *clauses, List *tlist)
{
	SelectQuery *query = &stage->remote->query;
	List *keys;
	List *exprs = NIL;
	bool has_computed_key = false;
	EstimationInfo estimate;

	if (stage->input->local != NIL)
		return LOCAL_BELOW;
	if (!sort_keys_from_clauses(clauses, tlist, &keys))
		return "a key has operators of its own";

	/* A constant splits no group, and need not be sent. */
	foreach_ptr(SortKey, key, keys)
	{
		if (is_same_for_all_rows((Node *) key->expr))
			continue;
		query->group_by = lappend(query->group_by, key);
		exprs = lappend(exprs, key->expr);
		has_computed_key |=
			!IsA(strip_implicit_coercions((Node *) key->expr), Var);
	}

	/* With no key left, the source would make a group even of no rows. */
	if (keys != NIL && exprs == NIL)
		query->having = list_make1(has_any_row());

	query->aggregated = true;
	stage->rows = estimate_num_groups(stage->root, exprs,
									  stage->input->work.rows, NULL, &estimate);

	/* PostgreSQL expects as many months as there are timestamps. */
	if (has_computed_key)
		stage->rows =
			Min(stage->rows, estimate_remote_groups(query, stage->input->work));

	/* A guess of one group for each row would keep a shard from grouping. */
	if (IS_OTHER_REL(stage->output_rel) &&
		((estimate.flags & SELFLAG_USED_DEFAULT) ||
		 stage->input->work.rows <= DEFAULT_NUM_DISTINCT))
		stage->rows =
			Min(stage->rows, clamp_row_est(stage->input->work.rows / 10));
	stage->remote->work = grouped_work(
		stage->input->work, list_length(stage->target->exprs) + 1, stage->rows);
	return NULL;
}

/* Plans GROUP BY, the aggregates and HAVING. */
static const char *
plan_grouping(Stage *stage, List *tlist, List *having)
{
	PlannerInfo *root = stage->root;
	RemoteRel *remote = stage->remote;
	List *judged = NIL;
	const char *reason;

	if (root->parse->groupingSets != NIL)
		return "it has grouping sets";
	if ((reason = group_by_clauses(stage, root->parse->groupClause, tlist)) !=
		NULL)
		return reason;

	foreach_ptr(Expr, condition, having)
		judged = lappend(
			judged, judge_clause(&remote->query,
								 make_simple_restrictinfo(root, condition)));
	distribute_clauses(judged, &remote->query.having, &remote->local);

	remote->work.rows = clamp_row_est(
		stage->rows * clauselist_selectivity(root, remote->query.having, 0,
											 JOIN_INNER, NULL));
	stage->rows =
		clamp_row_est(stage->rows * clauselist_selectivity(root, having, 0,
														   JOIN_INNER, NULL));

	/* If an index can find a minimum for PostgreSQL, it can for the source. */
	foreach_ptr(Path, path, stage->output_rel->pathlist)
	{
		if (IsA(path, MinMaxAggPath))
			remote->work = discounted_work((RemoteWork){1, 0, 0});
	}
	return NULL;
}

/* Plans DISTINCT ON, as the rows that come first in the windows of its keys. */
static const char *
plan_distinct_on(Stage *stage)
{
	const PlannerInfo *root = stage->root;
	List *keys = root->parse->distinctClause;
	List *order = list_difference(root->parse->sortClause, keys);
	RemoteRel *remote = stage->remote;
	WindowClause *window = makeNode(WindowClause);
	WindowFunc *place = makeNode(WindowFunc);

	if (stage->input->local != NIL)
		return LOCAL_BELOW;
	if (root->parse->hasWindowFuncs ||
		contain_volatile_functions((Node *) root->processed_tlist))
		return "it builds on a window function or a volatile one";

	window->partitionClause = keys;
	window->orderClause = order != NIL ? order : keys;
	place->winfnoid = F_ROW_NUMBER;
	place->wintype = INT8OID;
	remote->query.distinct_window = window;
	remote->query.qualify =
		list_make1(compare_with_count((Expr *) place, TYPECACHE_EQ_OPR, 1));

	stage->rows = estimate_num_groups(
		stage->root, get_sortgrouplist_exprs(keys, root->processed_tlist),
		stage->rows, NULL, NULL);
	remote->work = grouped_work(
		remote->work, list_length(keys) + list_length(order), stage->rows);
	return NULL;
}

/* Plans DISTINCT, as a grouping by all columns. */
static const char *
plan_distinct(Stage *stage)
{
	const Query *parse = stage->root->parse;

	if (parse->hasDistinctOn)
		return plan_distinct_on(stage);
	if (stage->input->query.aggregated || parse->hasWindowFuncs)
		return "the rows are already grouped or windowed";
	return group_by_clauses(stage, parse->distinctClause,
							stage->root->processed_tlist);
}

/*
 * Returns the run conditions of the query's windows. An outer query's test
 * such as "rank <= 3" may have become one, and then exists nowhere else.
 */
static List *
window_run_conditions(const PlannerInfo *root, const PathTarget *target)
{
	List *conditions = NIL;

	foreach_node(WindowClause, window, root->parse->windowClause)
		conditions = list_concat(conditions, window_clause_conditions(window));

	foreach_ptr(Expr, expr, target->exprs)
	{
		if (!IsA(expr, WindowFunc))
			continue;

		foreach_ptr(WindowFuncRunCondition, test,
					window_function_conditions((WindowFunc *) expr))
			conditions = lappend(
				conditions, make_opclause(test->opno, BOOLOID, false,
										  test->wfunc_left ? expr : test->arg,
										  test->wfunc_left ? test->arg : expr,
										  InvalidOid, test->inputcollid));
	}
	return conditions;
}

/* Plans the window functions. */
static const char *
plan_windows(Stage *stage)
{
	RemoteRel *remote = stage->remote;
	RemoteWork *work = &remote->work;
	int windows = list_length(stage->root->parse->windowClause);

	if (stage->input->local != NIL)
		return LOCAL_BELOW;

	remote->query.qualify = window_run_conditions(stage->root, stage->target);
	if (remote->query.qualify == NIL && work->rows > MANY_WINDOW_ROWS &&
		stage->root->parse->limitCount == NULL &&
		stage->root->parent_root == NULL)
		return "it would not reduce the rows";

	*work = grouped_work(*work, windows, work->rows);
	if (remote->query.qualify != NIL)
		work->rows = clamp_row_est(work->rows * DEFAULT_INEQ_SEL);
	return NULL;
}

/*
 * Returns how many sorted rows the query needs, or a negative number for all.
 * PostgreSQL does not record that for a set operation.
 */
static double
sorted_rows_needed(const PlannerInfo *root)
{
	const Query *parse = root->parse;
	int64 count = 0;

	if (parse->setOperations == NULL)
		return root->limit_tuples;
	return parse->limitCount != NULL &&
				   add_row_count(parse->limitCount, &count) &&
				   add_row_count(parse->limitOffset, &count)
			   ? (double) count
			   : -1;
}

/* Plans ORDER BY. */
static const char *
plan_order(Stage *stage)
{
	RemoteRel *remote = stage->remote;

	if (remote->query.qualify != NIL)
		return "the rows are filtered by a window function";
	if (!sort_keys_from_clauses(stage->root->parse->sortClause,
								result_tlist(stage->root),
								&remote->query.order_by))
		return "a key has operators of its own";
	if (!locks_allow_order(remote, remote->query.order_by))
		return "the source would lock the rows before it sorts them";

	remote->work =
		sorted_work(stage->input, remote->query.order_by,
					remote->local ? -1 : sorted_rows_needed(stage->root));
	stage->pathkeys = stage->root->sort_pathkeys;
	return NULL;
}

/* Plans LIMIT and OFFSET. */
static const char *
plan_limit(Stage *stage, const FinalPathExtraData *extra)
{
	const Query *parse = stage->root->parse;
	SelectQuery *query = &stage->remote->query;
	RemoteWork *work = &stage->remote->work;

	if (stage->input->local != NIL || query->qualify != NIL)
		return LOCAL_BELOW;
	if (limit_locks_too_many(stage->input))
		return "the source would lock all the rows that it sorts";
	if (parse->limitOption == LIMIT_OPTION_WITH_TIES)
		return "WITH TIES is never sent";
	if (parse->limitOffset != NULL &&
		contain_volatile_functions((Node *) stage->target->exprs))
		return "the skipped rows call a volatile function";

	query->limit = (Expr *) parse->limitCount;
	query->offset = (Expr *) parse->limitOffset;
	adjust_limit_rows_costs(&work->rows, &work->startup, &work->total,
							extra->offset_est, extra->count_est);

	/*
	 * Any shortcut that PostgreSQL found on one table is open to the source,
	 * and so is a merge of a set operation's sorted branches.  One through a
	 * join counts on early rows, which a cluster does not send.
	 */
	foreach_ptr(Path, path, stage->output_rel->pathlist)
	{
		if (query->from->table != NULL || parse->setOperations != NULL ||
			query->product.dialect->startup_cost > 0)
			work->total = Min(work->total, path->total_cost - ROUND_TRIP_COST);
	}
	work->startup = Min(work->startup, work->total);
	*work = discounted_work(*work);
	stage->rows = work->rows;
	stage->pathkeys = stage->root->sort_pathkeys;
	return NULL;
}

/*
 * Returns true if the stage reads a sorted subquery. Queries count on its
 * order, but a source is free to drop it.
 */
static bool
relies_on_subquery_order(const SelectQuery *query, UpperRelationKind kind)
{
	return query->from->subquery != NULL &&
		   query->from->subquery->order_by != NIL && !query->aggregated &&
		   query->order_by == NIL && kind != UPPERREL_GROUP_AGG;
}

/* Returns why no stage of this kind can be sent, whatever its expressions, or NULL. */
static const char *
stage_obstacle(const RemoteRel *input, UpperRelationKind kind)
{
	const PlannerInfo *root = input->query.root;

	if (pushdown_level(&input->query) != PUSHDOWN_ALL)
		return REASON_PUSHDOWN;
	if (root->rowMarks != NIL && !locks_allow_limit(&input->query))
		return "the rows have to be locked first";
	if (root->parse->hasTargetSRFs && kind != UPPERREL_GROUP_AGG)
		return "the query has a set-returning function";
	if (relies_on_subquery_order(&input->query, kind))
		return "it builds on the order of a subquery";
	return NULL;
}

/* Adds one stage to the query. Returns why it cannot be sent, or NULL. */
static const char *
plan_stage(Stage *stage, UpperRelationKind kind, void *extra)
{
	const GroupPathExtraData *grouping = extra;

	switch (kind)
	{
		case UPPERREL_GROUP_AGG:
			return plan_grouping(stage, grouping->targetList,
								 (List *) grouping->havingQual);
		case UPPERREL_WINDOW:
			return plan_windows(stage);
		case UPPERREL_DISTINCT:
			return plan_distinct(stage);
		case UPPERREL_ORDERED:
			return plan_order(stage);
		default:
			return plan_limit(stage, extra);
	}
}

/*
 * Returns the parent for the stage's path. A single table stays the parent, so
 * that its scan can return whole rows and system columns.
 */
static RelOptInfo *
path_parent(const Stage *stage)
{
	const SelectQuery *query = &stage->remote->query;

	if (query->from->table != NULL && !query->aggregated &&
		!stage->root->parse->hasWindowFuncs)
		return find_base_rel(stage->root, (int) query->from->relid);
	return stage->output_rel;
}

/*
 * Adds the stage's path if its statement can be written. Otherwise returns the
 * reason.
 */
static const char *
add_stage_path(Stage *stage)
{
	RelOptInfo *output_rel = stage->output_rel;
	RemoteRel *remote = stage->remote;
	RelOptInfo *parent = path_parent(stage);
	bool is_set_operation = stage->root->parse->setOperations != NULL;
	PathTarget *target = is_set_operation
							 ? set_operation_target(stage->root, stage->target)
							 : stage->target;
	const RemoteSelect *select;
	const char *reason = NULL;
	Path *path;

	remote->query.targets =
		parent == output_rel ? collect_targets(remote, target) : NIL;
	if ((select = deparse_select(&remote->query, &reason)) == NULL ||
		(reason = overlaps_refusal(&remote->query)) != NULL)
		return reason;
	if (remote->query.aggregated && !stage->input->query.aggregated)
		remote->work =
			computed_work(remote->work, select, stage->input->work.rows);

	path = (Path *) make_remote_path(remote, parent, target, stage->pathkeys,
									 NULL);
	path->rows = stage->rows;
	cost_remote_path(remote, path);
	add_path(output_rel, is_set_operation ? as_set_operation(stage->root, path,
															 stage->target)
										  : path);

	remote->rows = stage->rows;
	output_rel->fdw_private = remote;
	return NULL;
}

/* Returns what EXPLAIN calls a stage, or NULL for one that is never sent. */
static const char *
stage_name(UpperRelationKind kind)
{
	switch (kind)
	{
		case UPPERREL_GROUP_AGG:
			return "Aggregation";
		case UPPERREL_WINDOW:
			return "Window";
		case UPPERREL_DISTINCT:
			return "DISTINCT";
		case UPPERREL_ORDERED:
			return "ORDER BY";
		case UPPERREL_FINAL:
			return "LIMIT";
		default:
			return NULL;
	}
}

/*
 * Considers sending one more stage of a query whose earlier stages can be
 * sent.
 */
void
federateGetForeignUpperPaths(PlannerInfo *root, UpperRelationKind kind,
							 RelOptInfo *input_rel, RelOptInfo *output_rel,
							 void *extra)
{
	RemoteRel *input = remote_rel_of(input_rel);
	Stage stage = {root, input, output_rel};
	bool groups = kind == UPPERREL_GROUP_AGG;
	const char *reason;

	if (input == NULL || stage_name(kind) == NULL)
		return;
	if ((reason = stage_obstacle(input, kind)) != NULL)
	{
		note_kept_local(input, stage_name(kind), reason);
		return;
	}

	if (kind == UPPERREL_FINAL && !((FinalPathExtraData *) extra)->limit_needed)
	{
		output_rel->fdw_private = input;
		return;
	}

	/* Each member of a UNION ALL is sorted on its own, and can use its indexes. */
	if (IS_SIMPLE_REL(input_rel) && input->query.from->united != NIL && !groups)
		return;

	stage.remote = remote_rel_copy(input);

	/* A sorted path of the input may stand in for ours, and needs its notes. */
	if (kind != UPPERREL_ORDERED)
		stage.remote->notes = new_notes();
	stage.rows = IS_UPPER_REL(input_rel) ? input->rows : input_rel->rows;
	stage.target = groups ? output_rel->reltarget : root->upper_targets[kind];
	if (root->parse->setOperations != NULL)
		stage.target = ((Path *) linitial(input_rel->pathlist))->pathtarget;

	if ((reason = plan_stage(&stage, kind, extra)) != NULL ||
		(reason = add_stage_path(&stage)) != NULL)
		note_kept_local(input, stage_name(kind), reason);
	else
		note_kept_local(input, stage_name(kind), REASON_CHEAPER);
}
