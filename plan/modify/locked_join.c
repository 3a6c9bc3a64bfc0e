/*-------------------------------------------------------------------------
 *
 * locked_join.c
 *	  Sending a join under FOR UPDATE or FOR SHARE.
 *
 * A join can lock early, as the source reads it, if it is the whole query and
 * the source locks just what PostgreSQL would.  PostgreSQL then has no row to
 * lock itself, and so none to recheck.
 *
 * Any other join is sent without locks, and its tables lock late as they would
 * under a local join; see lock.c.  It returns all their columns, from which
 * exec/scan/recheck.c forms the whole rows that LockRows needs.  Its outer plan
 * is that local join, which runs only to recheck a row that has changed.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_opfamily.h"
#include "deparse/statement/dml.h"
#include "dialect/writes.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "plan/modify/modify.h"
#include "plan/scan/relation.h"
#include "utils/lsyscache.h"

/* A Presence tells whether a row of a join holds a row of one of its tables. */
typedef enum Presence
{
	ALWAYS_PRESENT,
	MAYBE_PRESENT,	/* on the inner side of a left join */
	PRESENT_UNSEEN, /* of a semi-join, whose columns SQL cannot return */
	NEVER_PRESENT	/* of an anti-join */
} Presence;

static Presence
presence_of(const FromItem *item, Index relid)
{
	Presence inner;

	if (item->relid != 0)
		return ALWAYS_PRESENT;
	if (bms_is_member((int) relid, item->outer->relids))
		return presence_of(item->outer, relid);

	inner = presence_of(item->inner, relid);
	switch (item->jointype)
	{
		case JOIN_INNER:
			return inner;
		case JOIN_LEFT:
			return Max(inner, MAYBE_PRESENT);
		case JOIN_SEMI:
			return Max(inner, PRESENT_UNSEEN);
		default:
			Assert(item->jointype == JOIN_ANTI);
			return NEVER_PRESENT;
	}
}

/* Returns the RemoteRel of the table that a row mark is for. */
static const RemoteRel *
marked_table(PlannerInfo *root, const PlanRowMark *mark)
{
	return described_rel_of(find_base_rel(root, (int) mark->rti));
}

/* Returns the row marks of the tables whose rows a join may have. */
static List *
marks_of(const SelectQuery *query)
{
	List *marks = NIL;

	foreach_node(PlanRowMark, mark, query->root->rowMarks)
	{
		if (bms_is_member((int) mark->rti, query->from->relids) &&
			presence_of(query->from, mark->rti) != NEVER_PRESENT)
			marks = lappend(marks, mark);
	}
	return marks;
}

/* Returns the path that stands for one side of a join in a recheck, or NULL. */
static Path *
local_side_path(RelOptInfo *rel)
{
	RemoteRel *remote = described_rel_of(rel);

	if (rel->reloptkind == RELOPT_JOINREL)
		return remote->local_join;
	if (rel->reloptkind != RELOPT_BASEREL ||
		remote->query.from->table == NULL || !bms_is_empty(rel->lateral_relids))
		return NULL;
	return (Path *) make_remote_path(remote, rel, rel->reltarget, NIL, NULL);
}

/*
 * Returns a path that rechecks a join, or NULL if there is none.  With one row of
 * each table, plain nested loops will do.  The planner's own paths might not last,
 * and may pass keys from one side to the other.
 */
Path *
local_join_path(RelOptInfo *joinrel, RelOptInfo *outerrel, RelOptInfo *innerrel,
				JoinType jointype, JoinPathExtraData *extra)
{
	PlannerInfo *root = described_rel_of(outerrel)->query.root;
	Path *outer = local_side_path(outerrel);
	Path *inner = local_side_path(innerrel);
	JoinCostWorkspace costs;

	if (outer == NULL || inner == NULL || jointype == JOIN_FULL)
		return NULL;

	initial_cost_nestloop(root, &costs, jointype, outer, inner, extra);
	return (Path *) create_nestloop_path(root, joinrel, jointype, &costs, extra,
										 outer, inner, extra->restrictlist, NIL,
										 NULL);
}

static bool
is_whole_query(const PlannerInfo *root, const RelOptInfo *joinrel)
{
	return bms_is_subset(root->all_baserels, joinrel->relids);
}

/* Sorts a join as the query is sorted.  Returns false if the source cannot. */
static bool
add_query_order(RemoteRel *remote, RelOptInfo *joinrel)
{
	SelectQuery *query = &remote->query;
	PlannerInfo *root = query->root;
	List *keys;

	if (root->query_pathkeys == NIL)
		return true;
	if (!sort_keys_from_pathkeys(root, joinrel, root->query_pathkeys, &keys) ||
		deparse_order_refusal(query, keys) != NULL)
		return false;

	remote->work = sorted_work(remote, keys, root->limit_tuples);
	query->order_by = keys;
	return true;
}

/* Returns why the statement of a join cannot be sent, or NULL. */
static const char *
statement_refusal(const SelectQuery *query)
{
	const char *reason;

	return deparse_select(query, &reason) == NULL ? reason
												  : overlaps_refusal(query);
}

/*
 * Returns the whole rows that PostgreSQL asks for only in order to recheck a
 * join.  Theirs are the only junk columns of a SELECT that have names.
 */
static List *
rows_for_rechecks(const PlannerInfo *root, const RelOptInfo *joinrel)
{
	List *rows = NIL;
	List *used = NIL;

	foreach_node(TargetEntry, entry, root->processed_tlist)
	{
		if (!entry->resjunk || entry->resname == NULL)
			used = lappend(used, entry->expr);
	}
	used = pull_var_clause((Node *) used, PVC_RECURSE_PLACEHOLDERS);

	foreach_ptr(Var, var, joinrel->reltarget->exprs)
	{
		if (IsA(var, Var) && var->varattno == InvalidAttrNumber &&
			column_position(used, var) < 0)
			rows = lappend(rows, var);
	}
	return rows;
}

/*
 * Adds the locks to the query of a join.  Returns false if that could lock other
 * rows than a local join would, or in another order.
 */
static bool
lock_early(RemoteRel *remote, RelOptInfo *joinrel)
{
	SelectQuery *query = &remote->query;
	PlannerInfo *root = query->root;

	if (!writes_have(query->product.dialect, WRITE_JOINED_LOCKS) ||
		remote->local != NIL || !is_whole_query(root, joinrel) ||
		root->parent_root != NULL || root->tuple_fraction > 0 ||
		root->parse->limitCount != NULL || !add_query_order(remote, joinrel))
		return false;

	foreach_node(PlanRowMark, mark, root->rowMarks)
	{
		if (mark->waitPolicy == LockWaitSkip)
			return false;
		if (mark->strength != LCS_NONE)
			query->row_marks = lappend(query->row_marks, mark);
	}
	query->locks_rows = query->row_marks != NIL;
	query->targets = collect_targets(remote, joinrel->reltarget);
	query->unread = rows_for_rechecks(root, joinrel);
	return statement_refusal(query) == NULL;
}

/* Returns true if a row of the table cannot be taken for an outer join's NULLs. */
static bool
has_required_column(const TableMetadata *table)
{
	for (int i = 0; i < table->ncolumns; i++)
	{
		if (table->columns[i].local_name != NULL && table->columns[i].not_null)
			return true;
	}
	return false;
}

/* Returns true if the source is known to keep a table's keys distinct. */
static bool
has_enforced_key(const TableMetadata *table)
{
	const KeyMatcher *matcher =
		key_matcher_create(table, stored_columns(table));

	if (matcher == NULL || table->is_view)
		return false;

	foreach_ptr(StoredColumn, column, key_columns(matcher))
	{
		if (!column->metadata->not_null)
			return false;
	}
	return key_is_exact(matcher);
}

static bool
is_column(const Node *expr, const FromItem *table, AttrNumber attnum)
{
	const Var *var = (const Var *) expr;

	return IsA(expr, Var) && var->varno == (int) table->relid &&
		   var->varattno == attnum;
}

/* Returns true if a join compares an integer column of its inner table with one value. */
static bool
pins_column(PlannerInfo *root, const FromItem *join, AttrNumber attnum)
{
	foreach_ptr(OpExpr, test, join->on)
	{
		if (!IsA(test, OpExpr) ||
			get_op_opfamily_strategy(test->opno, INTEGER_BTREE_FAM_OID) !=
				BTEqualStrategyNumber)
			continue;

		for (int side = 0; side < 2; side++)
		{
			if (is_column(list_nth(test->args, side), join->inner, attnum) &&
				!bms_overlap(pull_varnos(root, list_nth(test->args, 1 - side)),
							 join->inner->relids))
				return true;
		}
	}
	return false;
}

/*
 * Returns true if a semi-join finds its inner row by key.  It is then the same as
 * an inner join, which can return that row for a recheck.
 */
bool
semi_join_is_by_key(PlannerInfo *root, const FromItem *join)
{
	const TableMetadata *table = join->inner->table;

	if (table == NULL || !has_enforced_key(table))
		return false;

	for (AttrNumber attnum = 1; attnum <= table->ncolumns; attnum++)
	{
		if (table->columns[attnum - 1].key && !pins_column(root, join, attnum))
			return false;
	}
	return true;
}

/* Returns why a join cannot be locked late and rechecked, or NULL. */
static const char *
late_lock_refusal(const RemoteRel *remote)
{
	const SelectQuery *query = &remote->query;

	if (remote->local_join == NULL)
		return "its rows are locked, and a full, lateral or partitionwise join cannot be rechecked";

	foreach_node(PlanRowMark, mark, marks_of(query))
	{
		const RemoteRel *table = marked_table(query->root, mark);
		Presence presence = presence_of(query->from, mark->rti);

		if (mark->strength != LCS_NONE && table->late_mark_id == 0)
			return "its rows are locked, and those of a table cannot be locked by key";
		if (presence == PRESENT_UNSEEN)
			return "its rows are locked, and a recheck needs the row that IN or EXISTS has found";
		if (presence == MAYBE_PRESENT &&
			!has_required_column(table->query.from->table))
			return "its rows are locked, and an outer-joined table has no NOT NULL column";
	}
	return NULL;
}

/* Returns the place of a table's column among the targets, adding it if need be. */
static int
place_column(SelectQuery *query, const FromItem *table, AttrNumber attnum)
{
	const ColumnMetadata *column = &table->table->columns[attnum - 1];

	if (column->local_name == NULL)
		return -1;

	foreach_ptr(Node, target, query->targets)
	{
		if (is_column(target, table, attnum))
			return foreach_current_index(target);
	}
	query->targets = lappend(
		query->targets, makeVar((int) table->relid, attnum, column->local_type,
								column->local_typmod, InvalidOid, 0));
	return list_length(query->targets) - 1;
}

/*
 * Makes a join that locks late read the columns of its whole rows in place of
 * those.  Returns ScanPlan.whole_rows.
 */
List *
plan_whole_rows(RemoteRel *remote)
{
	SelectQuery *query = &remote->query;
	List *wanted = list_copy(query->targets);
	List *rows = NIL;

	query->unread = NIL;
	foreach_node(PlanRowMark, mark, query->root->rowMarks)
	{
		foreach_ptr(Var, var, wanted)
		{
			const FromItem *table;
			Presence presence;
			List *columns = NIL;

			if (!IsA(var, Var) || var->varno != (int) mark->rti ||
				var->varattno != InvalidAttrNumber)
				continue;

			query->unread = lappend(query->unread, var);
			if ((presence = presence_of(query->from, mark->rti)) ==
				NEVER_PRESENT)
				continue;

			table = marked_table(query->root, mark)->query.from;
			for (AttrNumber attnum = 1; attnum <= table->table->ncolumns;
				 attnum++)
				columns =
					lappend_int(columns, place_column(query, table, attnum));
			rows = lappend(rows,
						   list_make3(makeInteger(foreach_current_index(var)),
									  columns,
									  makeBoolean(presence == MAYBE_PRESENT)));
		}
	}
	return rows;
}

/* Adds the path of a join, which has the query's order if it is sorted. */
static void
add_join_path(RemoteRel *remote, RelOptInfo *joinrel, Path *local_join)
{
	ForeignPath *path = make_remote_path(
		remote, joinrel, joinrel->reltarget,
		remote->query.order_by != NIL ? remote->query.root->query_pathkeys
									  : NIL,
		NULL);

	path->fdw_outerpath = local_join;
	cost_remote_path(remote, &path->path);
	add_path(joinrel, &path->path);
}

/* Adds the path of a join in a query that locks rows, or returns why it cannot. */
const char *
add_locked_join_path(const RemoteRel *described, RelOptInfo *joinrel)
{
	RemoteRel *remote = remote_rel_copy(described);
	const char *reason;

	if (lock_early(remote, joinrel))
	{
		add_join_path(remote, joinrel, NULL);
		return NULL;
	}

	remote = remote_rel_copy(described);
	if ((reason = late_lock_refusal(remote)) != NULL)
		return reason;

	/* Only rows that come in their final order can be locked in groups. */
	if (is_whole_query(remote->query.root, joinrel))
		add_query_order(remote, joinrel);
	remote->query.targets = collect_targets(remote, joinrel->reltarget);
	plan_whole_rows(remote);
	if ((reason = statement_refusal(&remote->query)) == NULL)
		add_join_path(remote, joinrel, remote->local_join);
	return reason;
}

/*
 * Does for a join what plan_locks does for a table.  The locks themselves are
 * settled by then: early ones with its path, and late ones with its outer plan.
 */
Node *
plan_join_locks(RemoteRel *remote, const Path *path)
{
	const SelectQuery *query = &remote->query;
	bool has_locks = false;
	bool may_page = true;
	LateLockPlan plan;

	/* The executor may be asked for the first rows only. */
	if (query->locks_rows)
		add_open_limit(remote, 0);
	if (((const ForeignPath *) path)->fdw_outerpath == NULL)
		return NULL;

	/* A page repeats the rows of the one before, which only keys can tell. */
	foreach_node(PlanRowMark, mark, marks_of(query))
	{
		if (mark->strength != LCS_NONE)
			has_locks = true;
		else
			may_page &= has_enforced_key(
				marked_table(query->root, mark)->query.from->table);
	}
	if (!has_locks)
		return NULL;

	plan = plan_candidates(remote, path, may_page);
	return pack_struct(&plan, sizeof(plan));
}
