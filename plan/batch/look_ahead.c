/*-------------------------------------------------------------------------
 *
 * look_ahead.c
 *	  Placing Look Ahead nodes below the loops that repeat a foreign scan.
 *
 * A loop is a nested loop or a correlated subquery.  A Look Ahead node passes
 * on the rows that drive one, and knows which come next, so that the scan can
 * send its statements for them together; see exec/batch/.
 *
 * The node changes neither rows nor their order, so it is added to the finished
 * paths of each query level, and plays no part in choosing among them.  Whether
 * it may really read ahead depends on the whole plan, and is decided when that
 * starts.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "compat.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "plan/batch/batch.h"

/*
 * Returns true if one of these relations, or of their members, is read by a
 * scan that may go in batches.  NULL stands for all of the query level's.
 */
static bool
may_batch(const PlannerInfo *root, Relids relids)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *rel = root->simple_rel_array[i];
		const RemoteRel *remote;

		if (rel == NULL || (relids != NULL && !bms_is_member(i, relids) &&
							!bms_overlap(rel->top_parent_relids, relids)))
			continue;
		remote = remote_rel_of(rel);
		if (remote != NULL
				? server_batch_refusal(&remote->query) == NULL
				: rel->subroot != NULL && may_batch(rel->subroot, NULL))
			return true;
	}
	return false;
}

/* Returns true if the node is a correlated subquery with such a scan. */
static bool
is_loop(const Node *node, const PlannerInfo *root)
{
	const SubPlan *subquery = (const SubPlan *) node;

	return IsA(node, SubPlan) && subquery->parParam != NIL &&
		   may_batch(list_nth(root->glob->subroots, subquery->plan_id - 1),
					 NULL);
}

/* Returns true if an expression has such a subquery. */
static bool
has_loop(Node *node, void *root)
{
	return node != NULL && (is_loop(node, root) ||
							expression_tree_walker(node, has_loop, root));
}

/* Does the same for the arguments of an expression's aggregates. */
static bool
has_loop_in_aggregate(Node *node, void *root)
{
	if (node != NULL && IsA(node, Aggref))
		return has_loop(node, root);
	return expression_tree_walker(node, has_loop_in_aggregate, root);
}

/* Returns why a path of ours tests a condition here, or NULL if it does not. */
static const JudgedClause *
local_clause_of(const Path *scan, const RestrictInfo *info)
{
	const RemoteRel *remote =
		linitial(((const ForeignPath *) scan)->fdw_private);

	foreach_ptr(JudgedClause, clause, remote->local)
	{
		if (clause->info == info && !remote->is_reduced)
			return clause;
	}
	return NULL;
}

/*
 * Makes the node's plan.  Its scan tuple is its child's row.  If its conditions
 * come from one of our scans, custom_private has the reason for each.
 */
static Plan *
plan_look_ahead(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
				List *tlist, List *clauses, List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	const Path *original = linitial(path->custom_private);

	foreach_node(RestrictInfo, info, IsA(original, ForeignPath) ? clauses : NIL)
		plan->custom_private = lappend(
			plan->custom_private,
			makeString(pstrdup(local_clause_of(original, info)->reason)));
	if (ExecSupportsBackwardScan(linitial(children)))
		plan->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN;

	plan->scan.plan.targetlist = tlist;
	plan->scan.plan.qual = extract_actual_clauses(clauses, false);
	plan->custom_plans = children;
	plan->custom_scan_tlist =
		copyObject(((Plan *) linitial(children))->targetlist);
	plan->methods = &look_ahead_methods;
	return &plan->scan.plan;
}

/* Returns a copy of a relation that has other conditions. */
static RelOptInfo *
with_conditions(const RelOptInfo *rel, List *conditions)
{
	RelOptInfo *copy = makeNode(RelOptInfo);

	*copy = *rel;
	copy->baserestrictinfo = conditions;
	return copy;
}

/*
 * Returns a node that stands in for "original".  It reads "child", and tests
 * those of the original's conditions that the child does not.
 */
static Path *
look_ahead_path(const Path *original, Path *child, List *conditions)
{
	static const CustomPathMethods methods = {"Look Ahead", plan_look_ahead};
	CustomPath *path = makeNode(CustomPath);

	path->path = *original;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parent = with_conditions(original->parent, conditions);
	path->custom_private = list_make1((Path *) original);
	path->path.parallel_aware = false;
	path->custom_paths = list_make1(child);
	path->methods = &methods;
	return &path->path;
}

static bool
is_look_ahead(const Path *path)
{
	return IsA(path, CustomPath) &&
		   ((const CustomPath *) path)->methods->PlanCustomPath ==
			   plan_look_ahead;
}

/*
 * Returns the input of a loop with a node above it.  The node finds its columns
 * by their expressions, which cannot tell two volatile ones apart, and EXPLAIN
 * cannot print a window function there.
 */
static Path *
with_look_ahead(Path *input)
{
	Node *columns = (Node *) input->pathtarget->exprs;

	/* An input that several paths share may have its node already. */
	if ((is_look_ahead(input) && input->parent->baserestrictinfo == NIL) ||
		input->param_info != NULL || contain_volatile_functions(columns) ||
		contain_window_function(columns))
		return input;
	return look_ahead_path(input, input, NIL);
}

/* Returns the size of a path that scans one relation, or 0 for any other. */
static Size
scan_path_size(const Path *path)
{
	if (!IS_SIMPLE_REL(path->parent) || path->param_info != NULL)
		return 0;

	switch (nodeTag(path))
	{
		case T_Path:
			return sizeof(Path);
		case T_IndexPath:
			return sizeof(IndexPath);
		case T_BitmapHeapPath:
			return sizeof(BitmapHeapPath);
		case T_SubqueryScanPath:
			return sizeof(SubqueryScanPath);
		case T_ForeignPath:
			return path->parent->rtekind == RTE_RELATION &&
						   remote_rel_of(path->parent) != NULL
					   ? sizeof(ForeignPath)
					   : 0;
		default:
			return 0;
	}
}

/* Returns true if PostgreSQL alone tests this condition of a scan. */
static bool
is_tested_here(const Path *scan, const RestrictInfo *info)
{
	const JudgedClause *clause;

	if (!IsA(scan, ForeignPath))
		return !info->pseudoconstant;

	clause = local_clause_of(scan, info);
	return clause != NULL && clause->fidelity == FIDELITY_NONE;
}

/*
 * Returns the conditions of a scan that are to be tested above it: all with a
 * subquery, if one of them is a loop.  Returns NIL if row security wants a loop
 * to be tested before another condition.
 */
static List *
conditions_from_loop(PlannerInfo *root, const Path *scan)
{
	List *all = scan->parent->baserestrictinfo;
	List *loops = NIL;
	List *later = NIL;

	foreach_node(RestrictInfo, info, all)
	{
		if (is_tested_here(scan, info) && has_loop((Node *) info->clause, root))
			loops = lappend(loops, info);
	}

	foreach_node(RestrictInfo, info, all)
	{
		foreach_node(RestrictInfo, loop, loops)
		{
			if (info->security_level > loop->security_level)
				return NIL;
		}
		if (loops != NIL && is_tested_here(scan, info) &&
			contain_subplans((Node *) info->clause))
			later = lappend(later, info);
	}
	return later;
}

static bool
are_columns(List *exprs)
{
	foreach_ptr(Node, expr, exprs)
	{
		if (!IsA(expr, Var))
			return false;
	}
	return true;
}

/* Returns a path's target with the columns that some conditions need, or NULL. */
static PathTarget *
target_for_conditions(const Path *path, List *conditions)
{
	PathTarget *target = copy_pathtarget(path->pathtarget);

	add_new_columns_to_pathtarget(
		target,
		pull_var_clause((Node *) extract_actual_clauses(conditions, false),
						PVC_INCLUDE_PLACEHOLDERS));
	return are_columns(target->exprs) ? target : NULL;
}

/*
 * Moves the loops among the local conditions of a join that is sent to a node
 * above it.  Rechecks of locked rows and row security need them where they are.
 */
static Path *
with_join_conditions_above(PlannerInfo *root, ForeignPath *path)
{
	RemoteRel *remote = remote_rel_copy(linitial(path->fdw_private));
	List *kept = NIL;
	List *moved = NIL;
	bool has_any_loop = false;
	ForeignPath *join;

	if (remote->is_reduced || path->path.param_info != NULL ||
		root->rowMarks != NIL || root->qual_security_level > 0)
		return &path->path;

	foreach_ptr(JudgedClause, clause, remote->local)
	{
		Node *test = (Node *) clause->info->clause;

		if (clause->fidelity == FIDELITY_NONE && contain_subplans(test))
		{
			moved = lappend(moved, clause->info);
			has_any_loop |= has_loop(test, root);
		}
		else
			kept = lappend(kept, clause);
	}
	if (!has_any_loop)
		return &path->path;

	join = makeNode(ForeignPath);
	*join = *path;
	remote->local = kept;
	join->fdw_private = list_make1(remote);
	join->path.pathtarget = target_for_conditions(&path->path, moved);
	return join->path.pathtarget != NULL
			   ? look_ahead_path(&path->path, &join->path, moved)
			   : &path->path;
}

/*
 * Moves the loops among a scan's conditions to a node above it.  The scan must
 * compute nothing, since it then returns rows that fail them.
 */
static Path *
with_conditions_above(PlannerInfo *root, Path *path)
{
	Size size = scan_path_size(path);
	List *moved = size > 0 ? conditions_from_loop(root, path) : NIL;
	PathTarget *target;
	Path *scan;

	if (IsA(path, ForeignPath) && path->parent->reloptkind == RELOPT_JOINREL &&
		remote_rel_of(path->parent) != NULL)
		return with_join_conditions_above(root, (ForeignPath *) path);
	if (moved == NIL || (target = target_for_conditions(path, moved)) == NULL)
		return path;

	scan = memcpy(palloc(size), path, size);
	scan->pathtarget = target;
	scan->parent = with_conditions(
		path->parent,
		list_difference_ptr(path->parent->baserestrictinfo, moved));

	/* An index scan takes its conditions from its index. */
	if (IsA(scan, IndexPath))
	{
		IndexOptInfo *index = makeNode(IndexOptInfo);

		*index = *((IndexPath *) path)->indexinfo;
		index->indrestrictinfo =
			list_difference_ptr(index->indrestrictinfo, moved);
		((IndexPath *) scan)->indexinfo = index;
	}
	return look_ahead_path(path, scan, moved);
}

/*
 * Returns the values that an aggregation's target is computed from, or NIL if
 * its input lacks one of them.
 */
static List *
grouped_values(const AggPath *path)
{
	List *given = path->subpath->pathtarget->exprs;
	List *values = NIL;

	foreach_ptr(Node, expr, path->path.pathtarget->exprs)
		values = list_concat(
			values, list_member(given, expr)
						? list_make1(expr)
						: pull_var_clause(expr, PVC_INCLUDE_AGGREGATES |
													PVC_INCLUDE_PLACEHOLDERS));
	foreach_ptr(Node, value, values)
	{
		if (!IsA(value, Aggref) && !list_member(given, value))
			return NIL;
	}
	return values;
}

/*
 * Returns a copy of a path that computes its own target, which returns only
 * the values that go into that.  Returns NULL if we know of no such copy.
 */
static Path *
without_projection(PlannerInfo *root, const Path *path)
{
	List *values = NIL;
	Size size = 0;
	Path *copy;

	if (IsA(path, AggPath) &&
		((const AggPath *) path)->aggsplit == AGGSPLIT_SIMPLE)
	{
		values = grouped_values((const AggPath *) path);
		size = sizeof(AggPath);
	}
	else if (IsA(path, ForeignPath) && remote_rel_of(path->parent) != NULL)
	{
		const RemoteRel *remote =
			linitial(((const ForeignPath *) path)->fdw_private);

		if (!remote->is_reduced)
			values = collect_targets(remote, path->pathtarget);
		size = sizeof(ForeignPath);
	}
	if (values == NIL)
		return NULL;

	copy = memcpy(palloc(size), path, size);
	copy->pathtarget = create_empty_pathtarget();
	add_new_columns_to_pathtarget(copy->pathtarget, values);
	set_pathtarget_cost_width(root, copy->pathtarget);
	return copy;
}

/* Returns true if an expression has a loop that is not inside an aggregate. */
static bool
has_loop_above_aggregates(Node *node, void *root)
{
	if (node == NULL || IsA(node, Aggref))
		return false;
	return is_loop(node, root) ||
		   expression_tree_walker(node, has_loop_above_aggregates, root);
}

/* Moves the loops in a path's own target to a projection above a node. */
static Path *
with_projection_above(PlannerInfo *root, Path *path)
{
	Path *bare;
	Path *input;
	Path *projection;

	if (!has_loop_above_aggregates((Node *) path->pathtarget->exprs, root) ||
		(bare = without_projection(root, path)) == NULL ||
		has_loop_above_aggregates((Node *) bare->pathtarget->exprs, root))
		return path;

	bare = with_conditions_above(root, bare);
	if ((input = with_look_ahead(bare)) == bare)
		return path;

	projection = (Path *) create_projection_path(root, path->parent, input,
												 path->pathtarget);
	projection->startup_cost = path->startup_cost;
	projection->total_cost = path->total_cost;
	return projection;
}

static Path *add_nodes(PlannerInfo *root, Path *path);

static void
add_nodes_to_all(PlannerInfo *root, List *paths)
{
	ListCell *cell;

	foreach(cell, paths)
		lfirst(cell) = add_nodes(root, lfirst(cell));
}

/* Returns the place of the only input of a path, or NULL if we leave that alone. */
static Path **
input_of(Path *path)
{
	switch (nodeTag(path))
	{
		case T_AggPath:
			return &((AggPath *) path)->subpath;
		case T_GroupPath:
			return &((GroupPath *) path)->subpath;
		case T_GroupingSetsPath:
			return &((GroupingSetsPath *) path)->subpath;
		case T_IncrementalSortPath:
		case T_SortPath:
			return &((SortPath *) path)->subpath;
		case T_LimitPath:
			return &((LimitPath *) path)->subpath;
		case T_MaterialPath:
			return &((MaterialPath *) path)->subpath;
		case T_ModifyTablePath:
			return &((ModifyTablePath *) path)->subpath;
		case T_ProjectionPath:
			return &((ProjectionPath *) path)->subpath;
		case T_ProjectSetPath:
			return &((ProjectSetPath *) path)->subpath;
		case T_UniquePath:
			return &((UniquePath *) path)->subpath;
		case T_UpperUniquePath:
			return &((UpperUniquePath *) path)->subpath;
		case T_WindowAggPath:
			return &((WindowAggPath *) path)->subpath;
		default:
			return NULL;
	}
}

/* Returns true if a path runs a loop for each row of its only input. */
static bool
loops_over(PlannerInfo *root, const Path *path, const Path *input)
{
	List *exprs = path->pathtarget->exprs;

	if (IsA(path, AggPath))
		return has_loop_in_aggregate((Node *) exprs, root) ||
			   has_loop_in_aggregate((Node *) ((const AggPath *) path)->qual,
									 root);
	return IsA(path, ProjectionPath) && has_loop((Node *) exprs, root) &&
		   has_loop((Node *) list_difference(exprs, input->pathtarget->exprs),
					root);
}

/* Adds nodes below a join.  A merge join may have to go back in its inner side. */
static void
add_nodes_to_join(PlannerInfo *root, JoinPath *join)
{
	const Path *inner = join->innerjoinpath;

	join->outerjoinpath = add_nodes(root, join->outerjoinpath);
	if (!IsA(join, MergePath))
		join->innerjoinpath = add_nodes(root, join->innerjoinpath);

	if (IsA(join, NestPath) &&
		bms_overlap(PATH_REQ_OUTER(inner),
					join->outerjoinpath->parent->relids) &&
		may_batch(root, inner->parent->relids))
		join->outerjoinpath = with_look_ahead(join->outerjoinpath);
}

/*
 * Adds nodes to a tree of paths, and returns its new top.  Other trees may
 * share its parts, which is harmless, as each still returns the same rows.
 */
static Path *
add_nodes(PlannerInfo *root, Path *path)
{
	Path **input = input_of(path);

	if (input != NULL)
	{
		*input = add_nodes(root, *input);
		if (loops_over(root, path, *input))
			*input = with_look_ahead(*input);
	}
	else if (IsA(path, NestPath) || IsA(path, HashPath) || IsA(path, MergePath))
		add_nodes_to_join(root, (JoinPath *) path);
	else if (IsA(path, AppendPath))
		add_nodes_to_all(root, ((AppendPath *) path)->subpaths);
	else if (IsA(path, MergeAppendPath))
		add_nodes_to_all(root, ((MergeAppendPath *) path)->subpaths);
	else if (is_runtime_filter_path(path) || is_look_ahead(path))
		add_nodes_to_all(root, ((CustomPath *) path)->custom_paths);
	else
		path = with_conditions_above(root, path);
	return with_projection_above(root, path);
}

/*
 * Returns true if the query level locks rows, or changes any but those of one
 * local table.  The plans for that rely on finding their scans where they are.
 */
static bool
identifies_rows(const PlannerInfo *root)
{
	const Query *query = root->parse;
	const RangeTblEntry *target;

	if (query->commandType == CMD_SELECT || query->commandType == CMD_INSERT)
		return query->rowMarks != NIL;

	target = root->simple_rte_array[query->resultRelation];
	return target->relkind != RELKIND_RELATION || target->inh ||
		   query->rowMarks != NIL;
}

/* Returns true if the query level is a cursor's.  Under a LIMIT we cannot tell. */
static bool
is_cursor(const PlannerInfo *root)
{
	return root->parent_root == NULL && root->tuple_fraction > 0 &&
		   root->tuple_fraction < 1 && root->parse->limitCount == NULL;
}

/*
 * Returns true if the query level may be a cursor that passes on the rows of
 * one local relation.  Such a cursor can serve WHERE CURRENT OF without having
 * asked for that, and our node would take it away.
 */
static bool
may_be_simple_cursor(const PlannerInfo *root)
{
	int relid;

	return is_cursor(root) &&
		   bms_get_singleton_member(root->all_baserels, &relid) &&
		   root->simple_rel_array[relid]->fdwroutine == NULL;
}

/*
 * Returns a cursor's path with its rows stored, if it runs a loop over sorted
 * rows.  Such a cursor can scroll, and would otherwise send its statements again,
 * which it may not do after a write.
 */
static Path *
with_rows_stored(Path *path)
{
	Path *input =
		IsA(path, ProjectionPath) ? ((ProjectionPath *) path)->subpath : path;

	if (!is_look_ahead(input) ||
		!IsA(linitial(((CustomPath *) input)->custom_paths), SortPath))
		return path;

	input = (Path *) create_material_path(path->parent, path);
	input->pathtarget = path->pathtarget;
	input->total_cost = path->total_cost;
	return input;
}

/* Adds nodes to the paths of a query level's final relation. */
void
add_look_aheads(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	if (identifies_rows(root) || may_be_simple_cursor(root))
		return;

	add_nodes_to_all(root, rel->pathlist);
	foreach(cell, is_cursor(root) ? rel->pathlist : NIL)
		lfirst(cell) = with_rows_stored(lfirst(cell));
}
