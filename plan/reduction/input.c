/*-------------------------------------------------------------------------
 *
 * input.c
 *	  The scans and joins below a reduction's Agg node.
 *
 * Any one relation in the planner's cheapest join tree can be reduced: a
 * foreign table, a join or subquery that a source can produce, or an Append
 * with such members. Each of its sources groups by what it needs to compute
 * the relation's columns and its own local conditions. The joins above are
 * copied with the new columns.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"
#include "plan/modify/modify.h"
#include "plan/reduction/reduction.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

/* A source is asked to group only if at most this share of the rows remains. */
#define MAX_SHARE_OF_GROUPS 0.5

/* Beyond so many keys, the parts of an expression give way to its bare columns. */
#define MAX_COMPUTED_KEYS 32

/* This is the scan of one part, while its keys are being chosen. */
typedef struct GroupedScan
{
	RemoteRel *remote;
	List *local_exprs; /* all that PostgreSQL will compute from its keys */
} GroupedScan;

static Path *
without_projection(Path *path)
{
	return IsA(path, ProjectionPath) ? ((ProjectionPath *) path)->subpath
									 : path;
}

/* Returns a copy of a relation that groups its rows, as yet by no key. */
static RemoteRel *
grouping_copy(const RemoteRel *remote)
{
	RemoteRel *copy = remote_rel_copy(remote);

	Assert(remote->query.limit == NULL);
	copy->query.aggregated = true;
	copy->query.order_by = NIL;
	copy->is_reduced = true;
	return copy;
}

/* Returns true if the source can return this key or aggregate from a grouping. */
static bool
can_return(const RemoteRel *remote, Expr *target, SortKey *key)
{
	MemoryContext trial = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(trial);
	SelectQuery *query = &grouping_copy(remote)->query;
	const char *reason;
	bool can;

	query->targets = list_make1(target);
	query->group_by = key != NULL ? list_make1(key) : NIL;
	can = deparse_select(query, &reason) != NULL;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(trial);
	return can;
}

/*
 * Returns the RemoteRel whose rows a path returns, or NULL unless its source can
 * group them.  A foreign path has its own, which may have a runtime filter.
 */
static const RemoteRel *
groupable_remote(const Path *path)
{
	const RemoteRel *remote = remote_rel_of(path->parent);

	if (remote == NULL || path->param_info != NULL)
		return NULL;
	if (IsA(path, ForeignPath) && !path->parallel_aware)
		remote = linitial(((const ForeignPath *) path)->fdw_private);

	/* A table that asks for workers is to share its local conditions among them. */
	if (remote->local != NIL && remote->query.from->table != NULL &&
		remote->query.from->table->parallel_workers > 0)
		return NULL;

	/*
	 * Under row security, the source would aggregate rows that are to stay
	 * hidden. A condition without columns has to be tested before the scan's
	 * parameters are computed, which only the plain scan's plan does.
	 */
	foreach_ptr(JudgedClause, clause, remote->local)
	{
		if (remote->query.root->qual_security_level > 0 ||
			clause->info->pseudoconstant ||
			contain_subplans((Node *) clause->info->clause))
			return NULL;
	}
	return pushdown_level(&remote->query) == PUSHDOWN_ALL &&
				   can_return(remote, (Expr *) make_row_count(), NULL)
			   ? remote
			   : NULL;
}

/* Adds a path, or the paths of its members, to the parts of the relation. */
static void
add_parts(Reduction *reduction, Path *path)
{
	List *members =
		IsA(path, AppendPath) ? NIL : members_of(reduction->root, path->parent);
	ReducedPart *part;

	if (IsA(path, AppendPath))
	{
		foreach_ptr(Path, member, ((AppendPath *) path)->subpaths)
			add_parts(reduction, without_projection(member));
		return;
	}
	foreach_node(RelOptInfo, member, members)
	{
		if (!IS_DUMMY_REL(member))
			add_parts(reduction,
					  without_projection(member->cheapest_total_path));
	}
	if (members != NIL)
		return;

	part = palloc(sizeof(ReducedPart));
	*part = (ReducedPart){path, groupable_remote(path)};
	reduction->parts = lappend(reduction->parts, part);
	reduction->is_impossible |= path->param_info != NULL;
	reduction->drops_rows |= part->remote != NULL && part->remote->local != NIL;
}

/* Returns true if the join can take one row in place of several on this side. */
static bool
can_reduce_side(const JoinPath *join, bool is_outer)
{
	foreach_node(RestrictInfo, info, join->joinrestrictinfo)
	{
		if (contain_subplans((Node *) info->clause))
			return false;
	}
	if (join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI)
		return is_outer;
	return join->jointype == JOIN_INNER || join->jointype == JOIN_LEFT ||
		   join->jointype == JOIN_RIGHT || join->jointype == JOIN_FULL;
}

/*
 * Adds to *found a Reduction for each relation at or below "path" that a source
 * can group.  "route" leads to the path.
 */
static void
search_path(PlannerInfo *root, Path *path, List *route, bool is_nullable,
			List **found)
{
	Reduction *reduction;

	if (path->param_info != NULL)
		return;
	route = lappend(list_copy(route), path);

	if (IsA(path, MaterialPath) || is_runtime_filter_path(path))
	{
		search_path(root,
					IsA(path, MaterialPath)
						? ((MaterialPath *) path)->subpath
						: linitial(((CustomPath *) path)->custom_paths),
					route, is_nullable, found);
		return;
	}
	if (IsA(path, HashPath) || IsA(path, NestPath))
	{
		JoinPath *join = (JoinPath *) path;
		bool is_full = join->jointype == JOIN_FULL;

		if (can_reduce_side(join, true))
			search_path(root, join->outerjoinpath, route,
						is_nullable || is_full || join->jointype == JOIN_RIGHT,
						found);
		if (can_reduce_side(join, false))
			search_path(root, join->innerjoinpath, route,
						is_nullable || is_full || join->jointype == JOIN_LEFT,
						found);
	}

	/* This path has fewer rows than its relation. */
	if (IsA(path, UniquePath))
		return;

	reduction = palloc(sizeof(Reduction));
	*reduction =
		(Reduction){root, route, path->parent, .is_nullable = is_nullable,
					.drops_rows = list_length(route) > 1};
	add_parts(reduction, path);
	foreach_ptr(ReducedPart, part, reduction->parts)
	{
		if (part->remote != NULL)
		{
			*found = lappend(*found, reduction);
			return;
		}
	}
}

/* Returns a Reduction, as yet without columns, for each relation that could have one. */
List *
find_reductions(PlannerInfo *root, Path *input)
{
	List *found = NIL;

	search_path(root, without_projection(input), NIL, false, &found);
	return found;
}

/* Rewrites an expression on the reduced relation for one of its parts. */
static Node *
in_part_terms(const Reduction *reduction, const ReducedPart *part, Node *expr)
{
	return for_member(reduction->root, in_relation_terms(reduction, expr),
					  reduction->rel->relids, part->path->parent->relids);
}

/* Returns true if all of the relation's sources can compute a partial aggregate. */
bool
can_send_partial(const Reduction *reduction, Aggref *partial)
{
	foreach_ptr(ReducedPart, part, reduction->parts)
	{
		Aggref *own =
			part->remote != NULL
				? (Aggref *) in_part_terms(reduction, part, (Node *) partial)
				: NULL;

		if (own != NULL && !is_of_constants(own) &&
			!can_return(part->remote, (Expr *) own, NULL))
			return false;
	}
	return true;
}

/*
 * Returns true if equal values of the expression are identical, so that nothing
 * can tell which of them stands for a group.  That is not so for 0 and -0, for
 * 1.0 and 1.00, or for '1 day' and '24 hours'.
 */
static bool
equal_means_identical(Node *expr)
{
	int32 typmod = exprTypmod(expr);
	Oid type = getBaseTypeAndTypmod(exprType(expr), &typmod);
	Oid function =
		IsA(expr, FuncExpr) ? ((FuncExpr *) expr)->funcid : InvalidOid;

	switch (type)
	{
		case BOOLOID:
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case TEXTOID:
		case VARCHAROID:
		case BYTEAOID:
		case UUIDOID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return true;
		case BPCHAROID:
			return typmod >= 0;
		case NUMERICOID:
			return typmod >= 0 || function == F_FLOOR_NUMERIC ||
				   function == F_CEIL_NUMERIC || function == F_ROUND_NUMERIC;
		default:
			return type_is_enum(type);
	}
}

/*
 * Groups by an expression if the source can.  Text is grouped by its bytes, and
 * a time by the coarsest unit that decides all that is computed from it.
 */
static bool
try_group_key(GroupedScan *scan, Node *expr)
{
	SelectQuery *query = &scan->remote->query;
	SortKey *key;

	if (list_member(query->targets, expr))
		return true;

	key = palloc(sizeof(SortKey));
	*key = (SortKey){(Expr *) expr, OidIsValid(exprCollation(expr))
										? C_COLLATION_OID
										: InvalidOid};
	if (IsA(expr, Var))
		key->coarser =
			deciding_time_keys(query, scan->local_exprs, (Var *) expr);
	if (!can_return(scan->remote, key->expr, key))
		return false;
	query->group_by = lappend(query->group_by, key);
	query->targets = lappend(query->targets, expr);
	return true;
}

/*
 * Groups by the largest parts of an expression that the source can compute.
 * Returns true, which ends the walk, at a column that it cannot group by.
 */
static bool
group_by_inputs(Node *node, void *context)
{
	GroupedScan *scan = context;

	if (node == NULL || !contain_var_clause(node))
		return false;
	if (IsA(node, Var) || IsA(node, PlaceHolderVar))
		return !equal_means_identical(node) || !try_group_key(scan, node);
	if (list_length(scan->remote->query.group_by) < MAX_COMPUTED_KEYS &&
		is_divisible_at(node) && equal_means_identical(node) &&
		!may_fail(node) && try_group_key(scan, node))
		return false;
	return expression_tree_walker(node, group_by_inputs, scan);
}

/*
 * Returns the expression by which a grouped scan computes one column, and adds
 * what that needs to its query.  Returns NULL if it cannot be had.
 */
static Expr *
add_remote_column(GroupedScan *scan, const ReducedColumn *column, Node *expr)
{
	if (IsA(expr, Aggref))
	{
		Aggref *partial = (Aggref *) expr;
		List **targets = &scan->remote->query.targets;

		if (is_of_constants(partial))
			return partial_of_row(
				partial,
				add_remote_column(scan, column, (Node *) make_row_count()));
		*targets = list_append_unique(*targets, expr);
		return (Expr *) expr;
	}

	if (contain_subplans(expr))
		return NULL;
	if (contain_var_clause(expr) &&
		(column->may_merge_equals || equal_means_identical(expr)) &&
		try_group_key(scan, expr))
		return (Expr *) expr;
	return group_by_inputs(expr, scan) ? NULL : (Expr *) expr;
}

/* Returns the target list that the nodes above the relation read. */
static PathTarget *
reference_target(const Reduction *reduction)
{
	PathTarget *target = create_empty_pathtarget();

	foreach_ptr(ReducedColumn, column, reduction->columns)
		add_column_to_pathtarget(target, column->reference, 0);
	return set_pathtarget_cost_width(reduction->root, target);
}

/* Returns true if the part is the relation itself, and not a member of it. */
static bool
is_whole_relation(const Reduction *reduction, const ReducedPart *part)
{
	return bms_equal(part->path->parent->relids, reduction->rel->relids);
}

/*
 * Returns the target list for a part, given how it computes each column.  An
 * Append matches the columns of its members by position.
 */
static PathTarget *
part_target(const Reduction *reduction, const ReducedPart *part, List *exprs)
{
	PathTarget *target = reference_target(reduction);

	if (!is_whole_relation(reduction, part))
		target->exprs = exprs;
	return set_pathtarget_cost_width(reduction->root, target);
}

/* Estimates the groups of a part.  A runtime filter removes whole groups. */
static double
count_groups(const ReducedPart *part, const RemoteRel *remote)
{
	RemoteWork own = part->remote->work;
	RemoteWork all =
		remote->filter != NULL ? remote_rel_of(part->path->parent)->work : own;

	return clamp_row_est(estimate_remote_groups(&remote->query, all) *
						 own.rows / all.rows);
}

/* Keeps the costs that a runtime filter has added to the part's own path. */
static void
add_filter_costs(const ReducedPart *part, Path *path)
{
	Path bare = *part->path;

	cost_remote_path(part->remote, &bare);
	path->startup_cost += part->path->startup_cost - bare.startup_cost;
	path->total_cost += part->path->total_cost - bare.total_cost;
}

/* Returns a scan that groups a part's rows, or NULL if it cannot or would not pay. */
static Path *
grouped_scan_path(const Reduction *reduction, const ReducedPart *part)
{
	RemoteRel *remote = grouping_copy(part->remote);
	GroupedScan scan = {
		remote,
		(List *) in_part_terms(reduction, part, (Node *) reduction->row_exprs)};
	SelectQuery *query = &remote->query;
	RelOptInfo *parent = part->path->parent;
	double rows = remote->work.rows;
	List *exprs = NIL;
	const RemoteSelect *select;
	const char *reason;
	double groups;
	Path *path;

	/* An aggregate such as array_agg may count on the order of a subquery. */
	if (reduction->repeats && query->from->subquery != NULL &&
		query->from->subquery->order_by != NIL)
		return NULL;

	foreach_ptr(JudgedClause, clause, remote->local)
		scan.local_exprs =
			lcons(clause->info->clause, list_copy(scan.local_exprs));

	query->targets = NIL;
	foreach_ptr(ReducedColumn, column, reduction->columns)
		exprs = lappend(
			exprs, add_remote_column(
					   &scan, column,
					   in_part_terms(reduction, part, (Node *) column->expr)));
	if (list_member_ptr(exprs, NULL))
		return NULL;
	foreach_ptr(JudgedClause, clause, remote->local)
	{
		if (group_by_inputs((Node *) clause->info->clause, &scan))
			return NULL;
	}

	/* Without a key, the source would make a group even of no rows. */
	if (query->group_by == NIL)
	{
		query->targets = list_append_unique(query->targets, make_row_count());
		query->having = list_make1(has_any_row());
	}

	groups = count_groups(part, remote);
	if (groups > Max(rows * MAX_SHARE_OF_GROUPS, 1) ||
		(select = deparse_select(query, &reason)) == NULL ||
		overlaps_refusal(query) != NULL)
		return NULL;
	remote->work = computed_work(
		grouped_work(remote->work, list_length(query->targets), groups), select,
		rows);

	/* A partition has to stay its path's parent, to be pruned at run time. */
	if (IS_SIMPLE_REL(parent) &&
		!(IS_OTHER_REL(parent) && query->from->table != NULL))
		parent = as_join_rel(parent);
	path = (Path *) make_remote_path(
		remote, parent, part_target(reduction, part, exprs), NIL, NULL);
	path->rows = clamp_row_est(groups * part->path->rows / rows);
	cost_remote_path(remote, path);
	if (remote->filter != NULL)
		add_filter_costs(part, path);
	return path;
}

/* Returns a path for a part that is not grouped: each row is a group of its own. */
static Path *
ungrouped_path(const Reduction *reduction, const ReducedPart *part)
{
	List *exprs = NIL;

	foreach_ptr(ReducedColumn, column, reduction->columns)
	{
		Node *expr = in_part_terms(reduction, part, (Node *) column->expr);

		exprs = lappend(exprs, IsA(expr, Aggref)
								   ? partial_of_row((Aggref *) expr, NULL)
								   : (Expr *) expr);
	}
	return (Path *) create_projection_path(reduction->root, part->path->parent,
										   part->path,
										   part_target(reduction, part, exprs));
}

/* Returns the path for the reduced relation, or NULL if no source groups any of it. */
static Path *
reduced_relation_path(const Reduction *reduction)
{
	List *paths = NIL;
	bool is_reduced = false;
	Path *append;

	foreach_ptr(ReducedPart, part, reduction->parts)
	{
		Path *path =
			part->remote != NULL ? grouped_scan_path(reduction, part) : NULL;

		if (is_whole_relation(reduction, part))
			return path;
		is_reduced |= path != NULL;
		paths = lappend(paths,
						path != NULL ? path : ungrouped_path(reduction, part));
	}
	if (!is_reduced)
		return NULL;

	append = (Path *) create_append_path(reduction->root, reduction->rel, paths,
										 NIL, NIL, NULL, 0, false, -1);
	append->pathtarget = reference_target(reduction);

	/* See join_hashing_keys() for why a filtered Append must not seem to start sooner. */
	append->startup_cost = Max(
		append->startup_cost, ((Path *) llast(reduction->route))->startup_cost);
	append->total_cost = Max(append->total_cost, append->startup_cost);
	return append;
}

/* Returns a node's target list with the relation's new columns in place of its old. */
static PathTarget *
target_above(const Reduction *reduction, const PathTarget *old)
{
	PathTarget *target = create_empty_pathtarget();
	List *keys = NIL;

	foreach_ptr(ReducedColumn, column, reduction->columns)
	{
		if (column->reference == column->expr)
			keys = lappend(keys, column->expr);
		else
			add_column_to_pathtarget(target, column->reference, 0);
	}
	foreach_ptr(Node, expr, old->exprs)
	{
		if (!is_of_relation(reduction, expr) ||
			list_member(keys, in_relation_terms(reduction, expr)))
			add_column_to_pathtarget(target, (Expr *) expr, 0);
	}
	return set_pathtarget_cost_width(reduction->root, target);
}

/* Returns a copy of a node on the route, which reads "new" in place of "old". */
static Path *
copy_with_child(const Path *path, const Path *old, Path *new)
{
	if (IsA(path, MaterialPath))
	{
		MaterialPath *material = makeNode(MaterialPath);

		*material = *(const MaterialPath *) path;
		material->subpath = new;
		return &material->path;
	}
	if (IsA(path, CustomPath))
	{
		CustomPath *custom = makeNode(CustomPath);

		*custom = *(const CustomPath *) path;
		custom->custom_paths = list_make1(new);
		return &custom->path;
	}
	else
	{
		Size size = IsA(path, HashPath) ? sizeof(HashPath) : sizeof(NestPath);
		JoinPath *join = memcpy(palloc(size), path, size);

		*(join->outerjoinpath == old ? &join->outerjoinpath
									 : &join->innerjoinpath) = new;
		return &join->path;
	}
}

/*
 * Returns the aggregation's input with the reduced relation in it, or NULL.  The
 * joins stay as the planner chose them, and only get cheaper.
 */
Path *
reduced_input_path(const Reduction *reduction)
{
	Path *old = llast(reduction->route);
	Path *new = reduced_relation_path(reduction);

	for (int i = list_length(reduction->route) - 2; i >= 0 && new != NULL; i--)
	{
		Path *above = list_nth(reduction->route, i);
		Path *copy = copy_with_child(above, old, new);

		copy->pathtarget = target_above(reduction, above->pathtarget);
		copy->pathkeys = NIL;
		copy->parallel_safe = false;
		copy->rows = clamp_row_est(above->rows * new->rows / old->rows);
		copy->total_cost += new->total_cost - old->total_cost;
		copy->startup_cost =
			Min(copy->total_cost,
				above->startup_cost +
					Max(new->startup_cost - old->startup_cost, 0));
		old = above;
		new = copy;
	}
	return new;
}
