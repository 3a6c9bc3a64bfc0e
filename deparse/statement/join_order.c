/*-------------------------------------------------------------------------
 *
 * join_order.c
 *	  Choosing the order of a top-N's joins, for a source that would not.
 *
 * MySQL orders joins without regard to LIMIT.  For the latest ten orders with
 * their customers it starts from the smaller table, joins everything and sorts
 * that.  Starting from the index that has the order, it would read twenty rows.
 *
 * We dictate that start only if it is sure to end soon, which it is when the
 * other tables are looked up by their keys and drop few rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "deparse/statement/statement.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

/* A table that has a row for one in so many references still drops few. */
#define SPARSEST_MATCH 10

/* Returns the item of the table or subquery that has this range table index. */
static const FromItem *
leaf_of(const FromItem *item, int relid)
{
	Assert(bms_is_member(relid, item->relids));
	while (item->relid == 0)
		item = bms_is_member(relid, item->outer->relids) ? item->outer
														 : item->inner;
	return item;
}

/*
 * Returns the column of a table in "side" that a comparison has as an operand,
 * and sets *leaf to that table. Returns NULL if there is none.
 */
static const ColumnMetadata *
compared_column(const OpExpr *test, const FromItem *side, const FromItem **leaf)
{
	foreach_ptr(Node, arg, test->args)
	{
		const Var *var =
			(Var *) (IsA(arg, RelabelType) ? (Node *) ((RelabelType *) arg)->arg
										   : arg);

		if (IsA(var, Var) && var->varattno > 0 &&
			bms_is_member(var->varno, side->relids) &&
			(*leaf = leaf_of(side, var->varno))->table != NULL)
			return &(*leaf)->table->columns[var->varattno - 1];
	}
	return NULL;
}

/* Tells whether the index of one column can be searched for another's values. */
static bool
are_stored_alike(const ColumnMetadata *one, const ColumnMetadata *other)
{
	if (one->mapped.rule->class != other->mapped.rule->class)
		return false;
	return one->collation == NULL || other->collation == NULL
			   ? one->collation == other->collation
			   : strcmp(one->collation, other->collation) == 0;
}

/*
 * Returns the table of "other" in which an inner join finds one row for most
 * rows of "first", by a unique index. Returns NULL if there is none.
 */
static const FromItem *
referenced_table(const FromItem *join, const FromItem *first,
				 const FromItem *other)
{
	const OpExpr *test = list_length(join->on) == 1 ? linitial(join->on) : NULL;
	Comparison comparison;
	const ColumnMetadata *reference;
	const ColumnMetadata *key;
	const FromItem *from;
	const FromItem *to;
	double references;

	if (test == NULL || !IsA(test, OpExpr) ||
		!comparison_of(test->opno, &comparison) ||
		comparison != COMPARE_EQUAL ||
		(reference = compared_column(test, first, &from)) == NULL ||
		(key = compared_column(test, other, &to)) == NULL ||
		key->distinct != -1 || !key->indexed || to->where != NIL ||
		!are_stored_alike(reference, key))
		return NULL;

	/* Without an index on the reference, no other order avoids a scan either. */
	if (!reference->indexed)
		return to;

	references = reference->distinct > 0
					 ? reference->distinct
					 : from->table->rows *
						   (reference->distinct < 0 ? -reference->distinct : 1);
	return references > 0 && to->table->rows * SPARSEST_MATCH >= references
			   ? to
			   : NULL;
}

/*
 * Returns the item with its joins in a fixed order that starts from one table,
 * or NULL if they might drop many of its rows.
 */
static const FromItem *
starting_from(const FromItem *item, Index relid)
{
	FromItem *join;
	const FromItem *referenced;

	if (item->relid != 0)
		return item;

	join = palloc(sizeof(FromItem));
	*join = *item;
	if (!bms_is_member((int) relid, item->outer->relids))
	{
		join->outer = item->inner;
		join->inner = item->outer;
	}
	if (item->where != NIL ||
		(item->jointype != JOIN_INNER &&
		 (item->jointype != JOIN_LEFT || join->outer != item->outer)))
		return NULL;

	if (item->jointype == JOIN_INNER)
	{
		referenced = referenced_table(item, join->outer, join->inner);
		if (referenced == NULL)
			return NULL;
		join->inner = starting_from(join->inner, referenced->relid);
		join->keeps_order = true;
	}
	join->outer = starting_from(join->outer, relid);
	return join->outer != NULL && join->inner != NULL ? join : NULL;
}

/* Returns the query's FROM item, rearranged if that helps its top-N. */
const FromItem *
in_join_order(const Scope *scope)
{
	const SelectQuery *query = scope->query;
	Scope trial = *scope;
	const FromItem *ordered;
	int relid;
	Relids sorted = NULL;

	if (scope->dialect->ordered_join == NULL || query->from->relid != 0 ||
		query->limit == NULL || query->order_by == NIL || query->aggregated ||
		contain_window_function((Node *) query->targets))
		return query->from;

	foreach_ptr(SortKey, key, query->order_by)
		sorted = bms_join(sorted, pull_varnos(query->root, (Node *) key->expr));
	if (!bms_get_singleton_member(sorted, &relid) ||
		indexed_key(&trial, linitial(query->order_by)) == NULL)
		return query->from;

	ordered = starting_from(query->from, relid);
	return ordered != NULL ? ordered : query->from;
}
