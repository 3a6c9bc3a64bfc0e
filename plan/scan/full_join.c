/*-------------------------------------------------------------------------
 *
 * full_join.c
 *	  FULL JOIN for a source that lacks it.
 *
 * The rows of a full join are those of the left join, and those of the right
 * side that have no match:
 *
 * 	(SELECT a.x, b.y FROM a LEFT JOIN b ON ...
 * 	 UNION ALL SELECT NULL, b.y FROM b WHERE NOT EXISTS (SELECT FROM a ...))
 *
 * That subquery takes the join's place, so it can be filtered, joined and
 * grouped like any other.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "plan/scan/relation.h"

/*
 * Each value goes through a temporary table.  That is slow enough for a join
 * that returns all its rows to be better done here.
 */
#define UNITED_VALUE_COST 0.01

/* Returns true if a join of this type has to be sent as a union. */
bool
join_is_emulated(const Dialect *dialect, JoinType jointype)
{
	return jointype == JOIN_FULL && !dialect_has(dialect, FEATURE_FULL_JOIN);
}

/*
 * Returns true if the item is sure to give the same rows each time that one
 * statement reads it.  A view or a subquery may choose among its rows.
 */
static bool
is_repeatable(const FromItem *item)
{
	if (contain_subplans((Node *) list_make2(item->where, item->on)))
		return false;
	if (item->relid == 0)
		return is_repeatable(item->outer) && is_repeatable(item->inner);
	return item->table != NULL && !item->table->is_view;
}

/* Returns the range table indexes of an item's tables, without those of joins. */
static Relids
tables_of(const FromItem *item)
{
	if (item->relid != 0)
		return bms_make_singleton((int) item->relid);
	return bms_join(tables_of(item->outer), tables_of(item->inner));
}

/* Returns a query of the same level that reads these targets from one join. */
static SelectQuery *
make_branch(const SelectQuery *query, FromItem join, List *targets)
{
	SelectQuery *branch = palloc(sizeof(SelectQuery));

	*branch = *query;
	branch->from = memcpy(palloc(sizeof(FromItem)), &join, sizeof(FromItem));
	branch->targets = targets;
	return branch;
}

/*
 * Replaces the full join in *join by a union that has the columns which "exprs"
 * use.  Returns why that cannot be done, or NULL.
 */
const char *
emulate_full_join(const SelectQuery *query, FromItem *join, List *exprs)
{
	Relids tables = tables_of(join);
	FromItem left = *join;
	FromItem anti = *join;
	List *columns = NIL;
	List *unmatched = NIL;

	Assert(join->jointype == JOIN_FULL && join->where == NIL);
	if (query->root->rowMarks != NIL || !is_repeatable(join))
		return "the source has no full join, and a side cannot be read twice";

	foreach_ptr(Var, var,
				pull_var_clause((Node *) exprs, PVC_INCLUDE_PLACEHOLDERS))
	{
		if (!IsA(var, Var))
			return "the source has no full join, and a side computes a column";
		if (column_position(columns, var) >= 0)
			continue;

		columns = lappend(columns, var);
		unmatched = lappend(
			unmatched, bms_is_member(var->varno, join->inner->relids)
						   ? (Expr *) var
						   : (Expr *) makeNullConst(
								 var->vartype, var->vartypmod, var->varcollid));
	}

	left.jointype = JOIN_LEFT;
	anti.jointype = JOIN_ANTI;
	anti.outer = join->inner;
	anti.inner = join->outer;
	*join =
		(FromItem){tables, .relid = bms_next_member(tables, -1),
				   .subquery = make_branch(query, left, columns),
				   .united = list_make1(make_branch(query, anti, unmatched)),
				   .join_columns = columns};
	return NULL;
}

/* Estimates the union that "join" has in the place of a full join. */
RemoteWork
emulated_join_work(const RemoteRel *join, const RemoteRel *outer,
				   const RemoteRel *inner, List *restrictlist)
{
	double rows = Max(join->work.rows, Max(outer->work.rows, inner->work.rows));
	int columns = list_length(join->query.from->join_columns);
	RemoteWork work = join_work(outer, inner, JOIN_LEFT, restrictlist, rows);

	work.total += join_work(inner, outer, JOIN_ANTI, restrictlist, 0).total +
				  rows * columns * UNITED_VALUE_COST;
	work = stored_work(work);
	work.rows = join->work.rows;
	return work;
}
