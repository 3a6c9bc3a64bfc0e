/*-------------------------------------------------------------------------
 *
 * reduction.c
 *	  Aggregations that a source begins and PostgreSQL finishes.
 *
 * If a source cannot do all of a GROUP BY or a DISTINCT, it can mostly still
 * reduce the rows. It groups them by the inputs of whatever cannot be sent,
 * which we call the keys, and returns a count and partial aggregates for each
 * group. All rows of a group look the same to the local conditions, joins and
 * expressions, so PostgreSQL can work on the group in their place. For
 * example, "SELECT upper(c), avg(x) FROM t GROUP BY 1" sends "SELECT c,
 * sum(x), count(x) FROM t GROUP BY c".
 *
 * The plan has these nodes, from the bottom up. First come the scans, and the
 * joins that the planner has chosen for the whole rows (input.c). If an
 * aggregate such as percentile_cont must see each row, Repeat Rows then
 * returns each group as often as it counts. An ordinary Agg node combines the
 * partial aggregates (aggregates.c). Its results are other expressions than
 * the query's own, which the nodes above look for, so Finish Aggregate passes
 * them on under the names of those.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "plan/reduction/reduction.h"
#include "rewrite/rewriteManip.h"

/* This is the query's GROUP BY or DISTINCT, as one Reduction finishes it. */
typedef struct Grouping
{
	Reduction *reduction;
	RelOptInfo *rel;	/* the upper relation */
	const Path *model;	/* the planner's own cheapest path for it */
	List *clauses;		/* of SortGroupClause */
	List *keys;			/* their expressions in the query */
	PathTarget *target; /* the query's */
	List *having;

	/* The Agg node's input.  Its first columns are the rewritten keys. */
	PathTarget *input_target;
	Expr *count; /* of each row's repeats, or NULL if rows are not repeated */
} Grouping;

/* Rewrites an expression on the query's groups for the finishing Agg node. */
static Node *
finish_expression(Node *node, void *context)
{
	Grouping *grouping = context;

	if (node == NULL)
		return NULL;
	foreach_ptr(Node, key, grouping->keys)
	{
		if (equal(key, node))
			return list_nth(grouping->input_target->exprs,
							foreach_current_index(key));
	}

	if (IsA(node, Aggref))
	{
		Aggref aggregate = *(Aggref *) node;

		aggregate.aggdirectargs = (List *) finish_expression(
			(Node *) aggregate.aggdirectargs, grouping);
		return (Node *) split_aggregate(grouping->reduction, &aggregate);
	}

	/* A column may depend on the keys without being one. */
	if (IsA(node, Var) || IsA(node, PlaceHolderVar))
		return (Node *) row_expression(grouping->reduction, (Expr *) node);
	return expression_tree_mutator(node, finish_expression, grouping);
}

/* Makes the plan for either of our nodes, which never compute their target list. */
static Plan *
plan_pass_through(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
				  List *tlist, List *clauses, List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	Assert(list_length(tlist) ==
		   list_length(((Plan *) linitial(children))->targetlist));
	plan->scan.plan.targetlist = tlist;
	plan->custom_scan_tlist = copyObject(tlist);
	plan->custom_plans = children;
	plan->custom_private = path->custom_private;
	plan->methods = path->custom_private != NIL ? &repeat_rows_methods
												: &finish_aggregate_methods;
	return &plan->scan.plan;
}

/* Returns a path whose columns are those of its child, under the names in "target". */
static CustomPath *
pass_through_path(RelOptInfo *rel, Path *child, PathTarget *target)
{
	static const CustomPathMethods methods = {"federate_fdw",
											  plan_pass_through};
	CustomPath *path = makeNode(CustomPath);

	path->path = *child;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parent = rel;
	path->path.pathtarget = target;
	path->path.pathkeys = NIL;
	path->path.parallel_safe = false;
	path->custom_paths = list_make1(child);
	path->methods = &methods;
	return path;
}

/* Returns the position of an expression in a target list, or -1. */
static int
position_in(const PathTarget *target, const Expr *expr)
{
	foreach_ptr(Expr, other, target->exprs)
	{
		if (equal(other, expr))
			return foreach_current_index(other);
	}
	return -1;
}

/* Puts a Repeat Rows node on the input. */
static Path *
repeat_rows_path(const Grouping *grouping, Path *input)
{
	const Reduction *reduction = grouping->reduction;
	CustomPath *path =
		pass_through_path(grouping->rel, input, input->pathtarget);

	path->custom_private = list_make1(
		makeInteger(position_in(input->pathtarget, grouping->count)));
	foreach_ptr(ReducedColumn, column, reduction->columns)
	{
		if (IsA(column->expr, Aggref))
			path->custom_private = lappend(
				path->custom_private,
				makeInteger(position_in(input->pathtarget, column->reference)));
	}

	path->path.rows = ((Path *) linitial(reduction->route))->rows;
	path->path.total_cost += path->path.rows * cpu_operator_cost;
	return &path->path;
}

/*
 * Returns the Agg node's input, sorted by some of its keys or by none.  Rows are
 * repeated only after the sort, which then has far fewer.
 */
static Path *
prepared_input(const Grouping *grouping, Path *input, List *clauses)
{
	PlannerInfo *root = grouping->reduction->root;
	List *pathkeys = make_pathkeys_for_sortclauses(
		root, clauses, make_tlist_from_pathtarget(input->pathtarget));

	if (pathkeys != NIL)
		input =
			(Path *) create_sort_path(root, grouping->rel, input, pathkeys, -1);
	return grouping->count != NULL ? repeat_rows_path(grouping, input) : input;
}

/* Returns a copy of the planner's own path for grouping sets, with another input. */
static Path *
grouping_sets_path(const Grouping *grouping, Path *input, PathTarget *target,
				   List *having)
{
	const GroupingSetsPath *model = (const GroupingSetsPath *) grouping->model;
	GroupingSetsPath *path = makeNode(GroupingSetsPath);
	List *order = NIL;
	Cost own_cost;

	/* The first rollup that is not hashed expects its input to be sorted. */
	foreach_node(RollupData, rollup, model->rollups)
	{
		if (!rollup->is_hashed)
		{
			order = rollup->groupClause;
			break;
		}
	}
	input = prepared_input(grouping, input, order);
	own_cost = (model->path.total_cost - model->subpath->total_cost) *
			   input->rows / model->subpath->rows;

	*path = *model;
	path->subpath = input;
	path->qual = having;
	path->path.pathtarget = target;
	path->path.startup_cost = path->path.total_cost =
		input->total_cost + own_cost;
	return &path->path;
}

/* Returns the Agg node that finishes the work. */
static Path *
aggregate_path(const Grouping *grouping, Path *input, PathTarget *target,
			   List *having)
{
	PlannerInfo *root = grouping->reduction->root;
	List *clauses = grouping->clauses;
	AggClauseCosts costs = {0};
	AggStrategy strategy = AGG_SORTED;

	if (root->parse->groupingSets != NIL)
		return grouping_sets_path(grouping, input, target, having);

	if (clauses == NIL)
		strategy = AGG_PLAIN;
	else if (root->numOrderedAggs == 0 && grouping_is_hashable(clauses) &&
			 (enable_hashagg || !grouping_is_sortable(clauses)))
		strategy = AGG_HASHED;
	input =
		prepared_input(grouping, input, strategy == AGG_SORTED ? clauses : NIL);

	get_agg_clause_costs(root, AGGSPLIT_SIMPLE, &costs);
	return (Path *) create_agg_path(
		root, grouping->rel, input, target, strategy, AGGSPLIT_SIMPLE, clauses,
		having, &costs, Min(grouping->model->rows, input->rows));
}

/* Returns the path that finishes the grouping from one reduction, or NULL. */
static Path *
reduced_grouping_path(Grouping *grouping)
{
	Reduction *reduction = grouping->reduction;
	PlannerInfo *root = reduction->root;
	PathTarget *target = copy_pathtarget(grouping->target);
	PathTarget *input_target = create_empty_pathtarget();
	List *having;
	Path *path;

	add_join_columns(reduction);
	foreach_node(SortGroupClause, clause, grouping->clauses)
		add_column_to_pathtarget(
			input_target,
			group_expression(
				reduction,
				list_nth(grouping->keys, foreach_current_index(clause)),
				clause->eqop),
			clause->tleSortGroupRef);
	grouping->input_target = input_target;

	target->exprs = (List *) finish_expression(
		without_grouping_nulls(root, (Node *) target->exprs), grouping);
	having = (List *) finish_expression(
		without_grouping_nulls(root, (Node *) grouping->having), grouping);
	grouping->count =
		reduction->repeats
			? add_column(reduction, (Expr *) make_row_count(), false)
			: NULL;
	if (reduction->is_impossible ||
		(path = reduced_input_path(reduction)) == NULL)
		return NULL;

	add_new_columns_to_pathtarget(
		input_target,
		pull_var_clause(
			(Node *) list_make3(target->exprs, having, grouping->count),
			PVC_RECURSE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS));
	path = (Path *) create_projection_path(
		root, path->parent, path,
		set_pathtarget_cost_width(root, input_target));

	path = &pass_through_path(grouping->rel,
							  aggregate_path(grouping, path, target, having),
							  grouping->target)
				->path;
	path->rows = grouping->model->rows;
	return path;
}

/* Returns true if one of the aggregates in an expression has to see each row. */
static bool
needs_each_row(Node *node, void *context)
{
	if (node != NULL && IsA(node, Aggref))
		return aggregate_needs_each_row((Aggref *) node);
	return expression_tree_walker(node, needs_each_row, NULL);
}

/*
 * Adds the paths in which a source begins the query's aggregation or DISTINCT,
 * unless it can do all of that.  Even then, the members of a UNION ALL may be
 * quicker at their own parts.  A volatile function has to be called for each
 * row, so a query with one is left alone.
 */
void
consider_reductions(PlannerInfo *root, UpperRelationKind kind,
					RelOptInfo *input, RelOptInfo *output, void *extra)
{
	Query *parse = root->parse;
	Grouping grouping = {.rel = output};
	List *paths = NIL;

	if (kind == UPPERREL_GROUP_AGG)
	{
		grouping.clauses = parse->groupClause;
		grouping.target = output->reltarget;
		grouping.having = (List *) ((GroupPathExtraData *) extra)->havingQual;
	}
	else if (kind == UPPERREL_DISTINCT && !parse->hasDistinctOn)
	{
		grouping.clauses = parse->distinctClause;
		grouping.target = root->upper_targets[kind];
	}
	else
		return;

	if ((input->reloptkind != RELOPT_BASEREL &&
		 input->reloptkind != RELOPT_JOINREL) ||
		IS_DUMMY_REL(input) ||
		(remote_rel_of(output) != NULL && members_of(root, input) == NIL) ||
		output->pathlist == NIL || parse->hasTargetSRFs ||
		contain_volatile_functions((Node *) parse))
		return;

	grouping.model = linitial(output->pathlist);
	if (parse->groupingSets != NIL && !IsA(grouping.model, GroupingSetsPath))
		return;
	grouping.keys = (List *) without_grouping_nulls(
		root, (Node *) get_sortgrouplist_exprs(grouping.clauses,
											   root->processed_tlist));

	foreach_ptr(Reduction, reduction,
				find_reductions(root, input->cheapest_total_path))
	{
		reduction->repeats = needs_each_row(
			(Node *) list_make2(grouping.target->exprs, grouping.having), NULL);
		grouping.reduction = reduction;
		paths = lappend(paths, reduced_grouping_path(&grouping));
	}

	/* This comes last, since add_path() may free the model. */
	foreach_ptr(Path, path, paths)
	{
		if (path != NULL)
			add_path(output, path);
	}
}
