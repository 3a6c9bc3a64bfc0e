/*-------------------------------------------------------------------------
 *
 * cost.c
 *	  What remote work and the rows it sends cost.
 *
 * No source is asked for its plan.  The model knows a table's size and which
 * columns lead an index, and takes the source to be about as clever as
 * PostgreSQL.  What mostly decides is then how many rows cross the wire, and in
 * how many round trips.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "plan/scan/relation.h"
#include "utils/selfuncs.h"

#define TRANSFER_ROW_COST  0.02
#define TRANSFER_BYTE_COST 0.0002
#define REMOTE_ROW_COST	   0.01
#define REMOTE_STEP_COST   0.002 /* a comparison, a hash or a transition */
#define INDEX_PROBE_COST   0.02
#define INDEX_ROW_COST	   0.02
#define REPEATED_SCAN_RISK 4

/* A many-to-many join returns at least this many times the rows that it reads. */
#define MANY_TO_MANY 5

/*
 * An expression of the usual length, in bytes, is covered by the other costs.
 * Beyond that, we charge one step for each so many bytes.
 */
#define USUAL_SQL_LENGTH   2000
#define SQL_LENGTH_OF_STEP 50

/* So many rows, or such a share of a statement's work, are not worth counting. */
#define FEW_ROWS		 200
#define NEGLIGIBLE_SHARE 0.02

/* Returns the indexed column that a condition searches by, or NULL. */
static const ColumnMetadata *
searched_column(const SelectQuery *query, const RestrictInfo *info)
{
	Expr *clause = info->clause;
	List *args = NIL;

	if (IsA(clause, OpExpr))
		args = ((OpExpr *) clause)->args;
	else if (IsA(clause, ScalarArrayOpExpr))
		args = ((ScalarArrayOpExpr *) clause)->args;

	foreach_ptr(Node, arg, args)
	{
		const ColumnMetadata *column = column_of(query, arg);

		if (column != NULL && column->indexed)
			return column;
	}
	return NULL;
}

/*
 * Estimates a scan of one table with these conditions. The source reads all of
 * the table, or uses an index if that is cheaper.
 */
RemoteWork
scan_work(const SelectQuery *query, RelOptInfo *rel, List *judged)
{
	PlannerInfo *root = query->root;
	List *sent = NIL;
	List *searches = NIL;
	RemoteWork work = {0, 0, rel->tuples * REMOTE_ROW_COST};

	foreach_ptr(JudgedClause, clause, judged)
	{
		if (clause->fidelity == FIDELITY_NONE)
			continue;
		sent = lappend(sent, clause->info);
		if (searched_column(query, clause->info) != NULL)
			searches = lappend(searches, clause->info);
	}

	work.rows = clamp_row_est(
		rel->tuples *
		clauselist_selectivity(root, sent, (int) rel->relid, JOIN_INNER, NULL));
	work.blind_rows =
		rel->tuples * clauselist_selectivity(root, searches, (int) rel->relid,
											 JOIN_INNER, NULL);
	work.total = Min(work.total, work.blind_rows * INDEX_ROW_COST);
	return work;
}

/*
 * Estimates one iteration of a nested loop, whose outer row gives the
 * conditions in "joining". If no index serves them, each iteration repeats the
 * whole scan. We then charge extra, since a loop that was expected to run once
 * is ruinous when it runs a thousand times.
 */
RemoteWork
lookup_work(const RemoteRel *table, RelOptInfo *rel, List *joining)
{
	RemoteWork work =
		scan_work(&table->query, rel, list_concat_copy(joining, table->judged));

	if (work.total >= table->work.total)
		work.total *= REPEATED_SCAN_RISK;
	return work;
}

/*
 * Returns the cost of looking each row of "driver" up in an index of "table",
 * or HUGE_VAL if there is no such index.
 */
static Cost
lookup_join_cost(const RemoteRel *driver, const RemoteRel *table,
				 List *restrictlist, double rows)
{
	foreach_node(RestrictInfo, info, restrictlist)
	{
		if (table->query.from->table != NULL && info->mergeopfamilies != NIL &&
			searched_column(&table->query, info) != NULL)
			return driver->work.total + driver->work.rows * INDEX_PROBE_COST +
				   rows * REMOTE_STEP_COST;
	}
	return HUGE_VAL;
}

/*
 * Returns true if the source can do the join in linear time without an index.
 */
static bool
can_hash(const RemoteRel *outer, const RemoteRel *inner, List *restrictlist)
{
	/* Even a source without hash joins indexes a subquery's result. */
	if (outer->query.product.dialect->lacks_hash_join &&
		outer->query.from->subquery == NULL &&
		inner->query.from->subquery == NULL)
		return false;

	foreach_node(RestrictInfo, info, restrictlist)
	{
		if (info->can_join && info->mergeopfamilies != NIL)
			return true;
	}
	return false;
}

/*
 * Returns RemoteWork.blind_rows for an inner join.  A source that loops adds one
 * table at a time, so between two joins only one condition is sure to help.
 */
static double
blind_join_rows(const RemoteRel *outer, const RemoteRel *inner,
				List *restrictlist)
{
	const FromItem *left = outer->query.from;
	const FromItem *right = inner->query.from;
	SpecialJoinInfo sides = {.type = T_SpecialJoinInfo,
							 .min_lefthand = left->relids,
							 .min_righthand = right->relids,
							 .syn_lefthand = left->relids,
							 .syn_righthand = right->relids,
							 .jointype = JOIN_INNER};
	Selectivity kept = 1;

	foreach_node(RestrictInfo, info, restrictlist)
	{
		Selectivity own =
			info->mergeopfamilies == NIL
				? 1
				: clause_selectivity(outer->query.root, (Node *) info, 0,
									 JOIN_INNER, &sides);

		kept =
			left->relid == 0 && right->relid == 0 ? Min(kept, own) : kept * own;
	}
	return outer->work.blind_rows * inner->work.blind_rows * kept;
}

/*
 * Returns the rows to reckon with for one side of a join that compares all
 * pairs.  That is ruinous if there are far more than we think, and histograms
 * do not show how conditions depend on each other.  So those that no index
 * serves count for no more than one equality about which nothing is known.
 */
static double
looped_rows(const RemoteRel *side)
{
	return Max(side->work.rows, side->work.blind_rows * DEFAULT_EQ_SEL);
}

/*
 * Estimates a join that returns so many rows, by the cheapest method that the
 * source has.  One that returns no more rows than it reads can only reduce the
 * transfer, and so is discounted.
 *
 * A source without hash joins orders its loops by its indexes, and does not see
 * how selective the other conditions are.  So it may well make all the pairs of
 * a many-to-many join first, and only then join the tables that filter them.
 */
RemoteWork
join_work(const RemoteRel *outer, const RemoteRel *inner, JoinType jointype,
		  List *restrictlist, double rows)
{
	double steps = can_hash(outer, inner, restrictlist)
					   ? outer->work.rows + inner->work.rows
					   : looped_rows(outer) * looped_rows(inner);
	Cost total = outer->work.total + inner->work.total +
				 (steps + rows) * REMOTE_STEP_COST;
	double blind_rows = outer->work.blind_rows;
	RemoteWork work;

	total = Min(total, lookup_join_cost(outer, inner, restrictlist, rows));
	if (jointype == JOIN_INNER || jointype == JOIN_SEMI)
		total = Min(total, lookup_join_cost(inner, outer, restrictlist, rows));

	if (jointype == JOIN_INNER && outer->query.product.dialect->lacks_hash_join)
	{
		blind_rows = blind_join_rows(outer, inner, restrictlist);
		if (blind_rows >
			MANY_TO_MANY * (outer->work.blind_rows + inner->work.blind_rows))
			total += Max(blind_rows - rows, 0) * INDEX_ROW_COST;
	}

	work = (RemoteWork){rows,
						Min(outer->work.startup + inner->work.startup, total),
						total, blind_rows};
	return rows <= outer->work.rows + inner->work.rows ? discounted_work(work)
													   : work;
}

/*
 * Returns true if an index can deliver rows in the order of the first key.
 * That is not so for text and for dates that may be all zeros, whose sort keys
 * are computed.
 */
bool
index_gives_order(const SelectQuery *query, List *keys)
{
	const SortKey *first = linitial(keys);
	const ColumnMetadata *column = column_of(query, (Node *) first->expr);
	const Dialect *dialect = query->product.dialect;

	return !query->aggregated && column != NULL && column->indexed &&
		   column->mapped.rule->class != CLASS_TEXT &&
		   !(column->mapped.rule->flags &
			 (TYPE_ZERO_IS_NULL | TYPE_UNINDEXED)) &&
		   (column->not_null || dialect_has(dialect, FEATURE_NULLS_CLAUSE));
}

/*
 * Estimates a sort. "limit" is how many rows are wanted, or negative for all.
 */
RemoteWork
sorted_work(const RemoteRel *input, List *keys, double limit)
{
	RemoteWork work = input->work;
	double kept = limit > 0 ? Min(limit, work.rows) : work.rows;

	if (index_gives_order(&input->query, keys))
	{
		work.total += work.rows * REMOTE_STEP_COST;
		return work;
	}

	work.total += 2 * REMOTE_STEP_COST * work.rows * log2(Max(kept, 2));
	work.startup = work.total;
	return work;
}

/*
 * Makes a stage a little cheaper. One that can only reduce the rows is worth
 * sending even where the estimates see no gain, since they may be far too low.
 * The discount exceeds what add_path() takes for a tie.
 */
RemoteWork
discounted_work(RemoteWork work)
{
	work.startup = work.startup * 0.95 - ROUND_TRIP_COST / 10;
	work.total = work.total * 0.95 - ROUND_TRIP_COST / 10;
	return work;
}

/* Adds the cost of putting a result into a temporary table, and reading that. */
RemoteWork
stored_work(RemoteWork work)
{
	work.total += work.rows * REMOTE_ROW_COST;
	work.startup = work.total;
	return work;
}

/* Estimates a grouping that does so many operations on each row. */
RemoteWork
grouped_work(RemoteWork input, int operations, double groups)
{
	Cost total = input.total + input.rows * operations * REMOTE_STEP_COST / 2;

	return discounted_work((RemoteWork){groups, total, total});
}

/*
 * Adds the cost of a grouping's longest expression, for so many rows.  Rules
 * repeat their arguments, so a few nested ones can make the source compute
 * hundreds of steps where PostgreSQL would take three.
 */
RemoteWork
computed_work(RemoteWork work, const RemoteSelect *select, double rows)
{
	double excess = (double) select->longest_output - USUAL_SQL_LENGTH;
	Cost cost = rows * Max(excess, 0) / SQL_LENGTH_OF_STEP * REMOTE_STEP_COST;

	work.startup += cost;
	work.total += cost;
	return work;
}

/*
 * Returns true if grouping a result would add next to nothing to the work of
 * producing it.
 */
bool
grouping_is_negligible(RemoteWork input)
{
	return input.rows <= FEW_ROWS ||
		   input.rows * REMOTE_ROW_COST <= input.total * NEGLIGIBLE_SHARE;
}

/*
 * Sets the costs of a path: the source's work, the transfer, and the local
 * conditions and target list.
 */
void
cost_remote_path(const RemoteRel *remote, Path *path)
{
	PlannerInfo *root = remote->query.root;
	const RemoteWork *work = &remote->work;
	const PathTarget *target = path->pathtarget;
	List *local = clause_infos(remote->local);
	QualCost checks;

	cost_qual_eval(&checks, local, root);
	path->startup_cost = Max(ROUND_TRIP_COST + work->startup, 0) +
						 checks.startup + target->cost.startup;

	/*
	 * A cluster's cost of scheduling is charged only where it is paid again and
	 * again.  Added to all paths, it would blur the differences between them.
	 */
	if (path->param_info != NULL)
		path->startup_cost += remote->query.product.dialect->startup_cost;
	path->total_cost = path->startup_cost + (work->total - work->startup) +
					   work->rows * (TRANSFER_ROW_COST + checks.per_tuple +
									 TRANSFER_BYTE_COST * target->width) +
					   path->rows * target->cost.per_tuple;
}
