/*-------------------------------------------------------------------------
 *
 * set_operation.c
 *	  UNION, INTERSECT and EXCEPT of queries on one server.
 *
 * A source is sent only UNION ALL, since its other set operations compare values
 * in its own way.  The others become a grouping of that, which has exact keys:
 *
 * 	SELECT x FROM (SELECT x, 0 AS side ... UNION ALL SELECT x, 1 ...)
 * 	GROUP BY x HAVING max(side) = 0
 *
 * PostgreSQL plans a plain UNION ALL as a relation with members, and all else from
 * the tree of the statement.  So there are two ways in.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"
#include "parser/parse_coerce.h"
#include "plan/modify/modify.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/fmgroids.h"
#include "utils/typcache.h"

/*
 * Returns a RemoteRel that reads the rows of all the branches, which are
 * RemoteRels with their targets.  Returns NULL unless one statement can hold
 * them.
 */
static RemoteRel *
unite(PlannerInfo *root, List *branches, Relids relids)
{
	const RemoteRel *first = linitial(branches);
	RemoteRel *remote = remote_rel_create(&first->query);
	FromItem *from = palloc(sizeof(FromItem));

	*from = (FromItem){relids, .relid = bms_next_member(relids, -1),
					   .subquery = &first->query};
	foreach_ptr(RemoteRel, branch, branches)
	{
		/* A query may count on the order of a branch, which a source would drop. */
		if (branch->local != NIL ||
			!is_same_login(&branch->query, &first->query) ||
			branch->query.root->qual_security_level > 0 ||
			(branch->query.order_by != NIL && branch->query.limit == NULL))
			return NULL;
		if (branch != first)
			from->united = lappend(from->united, &branch->query);
		remote->work.rows += branch->work.rows;
		remote->work.total += branch->work.total;
	}
	remote->query.root = root;
	remote->query.from = from;
	remote->work = stored_work(remote->work);
	return pushdown_level(&remote->query) == PUSHDOWN_ALL ? remote : NULL;
}

/* Returns a member of a UNION ALL as a branch, with the columns that are read. */
static RemoteRel *
member_branch(const PlannerInfo *root, const RelOptInfo *parent,
			  const RelOptInfo *member)
{
	RemoteRel *branch = remote_rel_copy(remote_rel_of(member));
	Bitmapset *used = NULL;

	pull_varattnos((Node *) parent->reltarget->exprs, parent->relid, &used);
	branch->query.targets = NIL;
	foreach_ptr(Node, column,
				root->append_rel_array[member->relid]->translated_vars)
	{
		int attnum = foreach_current_index(column) + 1;

		branch->query.targets = lappend(
			branch->query.targets,
			bms_is_member(attnum - FirstLowInvalidHeapAttributeNumber, used)
				? column
				: (Node *) makeNullConst(exprType(column), -1, InvalidOid));
	}
	return branch;
}

/* Adopts a UNION ALL whose members are on one server, so that it can be joined there. */
void
consider_union_all(PlannerInfo *root, RelOptInfo *rel,
				   const RangeTblEntry *entry)
{
	List *branches = NIL;
	RemoteRel *remote;
	const char *reason;

	if (entry->rtekind != RTE_SUBQUERY || !entry->inh || IS_DUMMY_REL(rel) ||
		root->rowMarks != NIL || !bms_is_empty(rel->lateral_relids))
		return;

	foreach_node(RelOptInfo, member, members_of(root, rel))
	{
		if (IS_DUMMY_REL(member))
			continue;
		if (remote_rel_of(member) == NULL ||
			!bms_is_empty(member->lateral_relids))
			return;
		branches = lappend(branches, member_branch(root, rel, member));
	}
	if (list_length(branches) < 2 ||
		(remote = unite(root, branches, rel->relids)) == NULL)
		return;

	remote->query.targets = collect_targets(remote, rel->reltarget);
	if (deparse_select(&remote->query, &reason) != NULL)
		adopt_relation(rel, remote);
}

static RemoteRel *describe_node(PlannerInfo *root, Node *node);

static Expr *
make_side(int side)
{
	return (Expr *) makeConst(INT4OID, -1, InvalidOid, sizeof(int32),
							  Int32GetDatum(side), false, true);
}

/* Returns the range table indexes of the queries under a node of the tree. */
static Relids
leaves_of(const Node *node)
{
	const SetOperationStmt *operation = (const SetOperationStmt *) node;

	check_stack_depth();
	if (IsA(node, RangeTblRef))
		return bms_make_singleton(((const RangeTblRef *) node)->rtindex);
	return bms_join(leaves_of(operation->larg), leaves_of(operation->rarg));
}

/*
 * Adds an operand of a set operation to its branches, in the operation's types.
 * A UNION inside a UNION adds its own operands.
 */
static bool
add_branches(PlannerInfo *root, const SetOperationStmt *parent, Node *node,
			 List **branches)
{
	const SetOperationStmt *inner = (SetOperationStmt *) node;
	RemoteRel *branch;
	ListCell *cell;

	if (IsA(node, SetOperationStmt) && inner->op == SETOP_UNION &&
		parent->op == SETOP_UNION && equal(inner->colTypes, parent->colTypes) &&
		(inner->all ||
		 (!parent->all && equal(inner->colCollations, parent->colCollations))))
		return add_branches(root, parent, inner->larg, branches) &&
			   add_branches(root, parent, inner->rarg, branches);

	if ((branch = describe_node(root, node)) == NULL)
		return false;
	foreach(cell, branch->query.targets)
	{
		Node *value = coerce_to_common_type(
			NULL, lfirst(cell),
			list_nth_oid(parent->colTypes, foreach_current_index(cell)),
			"UNION");

		lfirst(cell) = IsA(lfirst(cell), Const)
						   ? eval_const_expressions(NULL, value)
						   : value;
	}
	if (parent->op != SETOP_UNION)
		branch->query.targets =
			lappend(branch->query.targets, make_side(list_length(*branches)));
	*branches = lappend(*branches, branch);
	return true;
}

/* Returns the HAVING condition that makes an INTERSECT or an EXCEPT of a UNION. */
static Expr *
side_condition(const SelectQuery *query, SetOperation operation)
{
	const TypeCacheEntry *type =
		lookup_type_cache(INT4OID, TYPECACHE_EQ_OPR | TYPECACHE_GT_OPR);
	Expr *side =
		(Expr *) makeVar((int) query->from->relid,
						 (AttrNumber) (list_length(query->targets) + 1),
						 INT4OID, -1, InvalidOid, 0);
	bool needs_both = operation == SETOP_INTERSECT;

	return make_opclause(needs_both ? type->gt_opr : type->eq_opr, BOOLOID,
						 false, (Expr *) make_aggregate(F_MAX_INT4, side, NULL),
						 needs_both
							 ? (Expr *) make_aggregate(F_MIN_INT4, side, NULL)
							 : make_side(0),
						 InvalidOid, InvalidOid);
}

/* Returns the query for a node of the tree, or NULL if it cannot be sent. */
static RemoteRel *
describe_node(PlannerInfo *root, Node *node)
{
	const SetOperationStmt *operation = (SetOperationStmt *) node;
	List *branches = NIL;
	RemoteRel *remote;
	SelectQuery *query;

	if (IsA(node, RangeTblRef))
		return whole_subquery(
			find_base_rel(root, ((RangeTblRef *) node)->rtindex)->subroot);

	if ((operation->all && operation->op != SETOP_UNION) ||
		operation->colTypes == NIL ||
		!add_branches(root, operation, operation->larg, &branches) ||
		!add_branches(root, operation, operation->rarg, &branches) ||
		(remote = unite(root, branches, leaves_of(node))) == NULL)
		return NULL;

	query = &remote->query;
	foreach_oid(type, operation->colTypes)
	{
		int i = foreach_current_index(type);
		SortKey *key = palloc0(sizeof(SortKey));

		key->collation = list_nth_oid(operation->colCollations, i);
		key->expr = (Expr *) makeVar(
			(int) query->from->relid, (AttrNumber) (i + 1), type,
			list_nth_int(operation->colTypmods, i), key->collation, 0);
		query->targets = lappend(query->targets, key->expr);
		if (!operation->all)
			query->group_by = lappend(query->group_by, key);
	}
	if (operation->op != SETOP_UNION)
		query->having = list_make1(side_condition(query, operation->op));
	query->aggregated = !operation->all;
	if (query->aggregated)
		remote->work =
			grouped_work(remote->work, 1, clamp_row_est(remote->work.rows / 2));
	return remote;
}

/*
 * Returns a query's target list.  That of a set operation is the one that names
 * the columns of its first branch, as our query does.
 */
List *
result_tlist(const PlannerInfo *root)
{
	return root->parse->setOperations != NULL ? root->parse->targetList
											  : root->processed_tlist;
}

/*
 * Returns those columns as the target of a scan.  The target that PostgreSQL
 * wants may end in a flag, which nothing reads.
 */
PathTarget *
set_operation_target(PlannerInfo *root, const PathTarget *wanted)
{
	PathTarget *target = make_pathtarget_from_tlist(result_tlist(root));

	while (list_length(target->exprs) < list_length(wanted->exprs))
		add_column_to_pathtarget(target, make_side(0), 0);
	target->width = wanted->width;
	return target;
}

/*
 * Puts an Append above a scan with that target.  The columns that PostgreSQL
 * wants belong to no table, and only an Append can supply such columns.
 */
Path *
as_set_operation(PlannerInfo *root, Path *scan, PathTarget *wanted)
{
	Path *append;

	scan->pathkeys = NIL;
	append = (Path *) create_append_path(root, scan->parent, list_make1(scan),
										 NIL, NIL, NULL, 0, false, -1);
	append->pathtarget = wanted;
	return append;
}

/* Records for EXPLAIN why the set operations over some queries stay local. */
static void
note_local_set_operation(PlannerInfo *root, Relids leaves, const char *reason)
{
	for (int relid = -1; (relid = bms_next_member(leaves, relid)) >= 0;)
		note_kept_local(whole_subquery(find_base_rel(root, relid)->subroot),
						"Set operation", reason);
}

/* Adds a path for a whole tree of set operations, if it can be sent. */
void
consider_set_operation(PlannerInfo *root, RelOptInfo *rel)
{
	Node *tree = root->parse->setOperations;
	RemoteRel *remote;
	const char *reason;
	Path *scan;

	if (root->hasRecursion || !IS_UPPER_REL(rel) ||
		!bms_equal(rel->relids, leaves_of(tree)) ||
		(remote = describe_node(root, tree)) == NULL)
		return;

	if (deparse_select(&remote->query, &reason) != NULL)
		reason = overlaps_refusal(&remote->query);
	note_local_set_operation(root, rel->relids,
							 reason != NULL ? reason : REASON_CHEAPER);
	if (reason != NULL)
		return;

	remote->rows = remote->work.rows =
		Min(remote->work.rows, ((Path *) linitial(rel->pathlist))->rows);
	adopt_relation(rel, remote);

	scan = (Path *) make_remote_path(
		remote, rel, set_operation_target(root, rel->reltarget), NIL, NULL);
	scan->rows = remote->rows;
	cost_remote_path(remote, scan);
	add_path(rel, as_set_operation(root, scan, rel->reltarget));
}
