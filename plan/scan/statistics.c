/*-------------------------------------------------------------------------
 *
 * statistics.c
 *	  The source's statistics, for a table that was never analyzed here.
 *
 * Without a count of distinct values PostgreSQL assumes 200, and every estimate
 * for a look-up or a join by key is then far off.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "datatype/timestamp.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

/* We guess that a text or smallint column which is grouped by has this many values. */
#define TYPICAL_CATEGORIES 20

/* We guess that the times in a column lie within a year. */
#define TYPICAL_SECONDS_SPANNED ((double) SECS_PER_YEAR)

/*
 * Returns the metadata of a column, or NULL unless it belongs to one of our
 * tables.
 */
static const ColumnMetadata *
find_column(const PlannerInfo *root, const RangeTblEntry *entry,
			AttrNumber attnum)
{
	if (entry->rtekind != RTE_RELATION ||
		entry->relkind != RELKIND_FOREIGN_TABLE || attnum <= 0)
		return NULL;

	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RemoteRel *remote = root->simple_rte_array[i] == entry
									  ? remote_rel_of(root->simple_rel_array[i])
									  : NULL;

		if (remote != NULL)
			return &remote->query.from->table->columns[attnum - 1];
	}
	return NULL;
}

/*
 * Returns a row of pg_statistic that holds nothing but a number of distinct
 * values.
 */
static HeapTuple
distinct_count_tuple(double distinct)
{
	TupleDesc descriptor =
		lookup_rowtype_tupdesc(get_rel_type_id(StatisticRelationId), -1);
	Datum values[Natts_pg_statistic] = {0};
	bool nulls[Natts_pg_statistic];
	HeapTuple tuple;

	for (int i = 0; i < Natts_pg_statistic; i++)
		nulls[i] = i + 1 >= Anum_pg_statistic_stanumbers1;
	values[Anum_pg_statistic_stadistinct - 1] =
		Float4GetDatum((float4) distinct);

	tuple = heap_form_tuple(descriptor, values, nulls);
	ReleaseTupleDesc(descriptor);
	return tuple;
}

/*
 * Fills in a column's statistics from its metadata. Returns false if there are
 * none, or if ANALYZE has made better ones.
 */
bool
supply_source_statistics(PlannerInfo *root, RangeTblEntry *entry,
						 AttrNumber attnum, VariableStatData *data)
{
	const ColumnMetadata *column;

	column = find_column(root, entry, attnum);
	if (column == NULL || column->distinct == 0 ||
		SearchSysCacheExists3(STATRELATTINH, ObjectIdGetDatum(entry->relid),
							  Int16GetDatum(attnum), BoolGetDatum(false)))
		return false;

	data->statsTuple = distinct_count_tuple(column->distinct);
	data->freefunc = heap_freetuple;
	return true;
}

/*
 * Estimates an expression's distinct values. Returns false if the count is
 * only the planner's default.
 */
bool
count_distinct(PlannerInfo *root, Expr *expr, double *count)
{
	VariableStatData data;
	bool is_default;

	examine_variable(root, (Node *) expr, 0, &data);
	*count = get_variable_numdistinct(&data, &is_default);
	is_default |= !HeapTupleIsValid(data.statsTuple);
	ReleaseVariableStats(data);
	return !is_default;
}

/*
 * Estimates the distinct values of a column that is grouped by, and returns
 * false if that is a guess.  Then the type is the best hint: text that people
 * group by is a category, amounts repeat little, and timestamps hardly at all.
 */
static bool
count_column_values(const SelectQuery *query, Var *column, double rows,
					double *count)
{
	const SelectQuery *subquery = query->from->subquery;
	Oid type = column->vartype;

	if (subquery != NULL && query->from->united == NIL &&
		column->varattno > 0 &&
		IsA(list_nth(subquery->targets, column->varattno - 1), Const))
		*count = 1;
	else if (count_distinct(query->root, (Expr *) column, count))
		return true;
	else if (type == TIMESTAMPOID || type == TIMESTAMPTZOID)
		*count = rows * rows;
	else
	{
		*count = ceil(rows / 10);
		if (type_is_collatable(type) || type == INT2OID)
			*count = Min(*count, TYPICAL_CATEGORIES);
		else if (type != NUMERICOID)
			*count = Min(*count, DEFAULT_NUM_DISTINCT);
		return false;
	}
	return true;
}

/*
 * Does the same for any key.  People group by an expression because it has few
 * values, however many its columns have.
 */
static bool
count_key_values(const SelectQuery *query, const SortKey *key, double rows,
				 double *count)
{
	Node *expr = strip_implicit_coercions((Node *) key->expr);
	bool is_known = true;

	if (key->coarser != NIL)
	{
		*count = time_keys_groups(key->coarser, TYPICAL_SECONDS_SPANNED);
		return false;
	}

	*count = exprType(expr) == BOOLOID ? 2 : 1;
	if (exprType(expr) == BOOLOID)
		return true;

	foreach_node(
		Var, column,
		list_union(NIL, pull_var_clause(expr, PVC_RECURSE_PLACEHOLDERS)))
	{
		double values;

		is_known &= count_column_values(query, column, rows, &values);
		*count *= values;
	}
	if (IsA(expr, Var) || *count <= DEFAULT_NUM_DISTINCT)
		return is_known;
	*count = DEFAULT_NUM_DISTINCT;
	if (is_time_key(expr))
		*count = Min(*count, time_keys_groups(list_make1(expr),
											  TYPICAL_SECONDS_SPANNED));
	return false;
}

/* Estimates the groups that the query's keys make of a result. */
double
estimate_remote_groups(const SelectQuery *query, RemoteWork input)
{
	double rows = input.rows;
	double combinations = 1;
	double guesses = 1;
	double largest_guess = 1;

	foreach_ptr(SortKey, key, query->group_by)
	{
		const ColumnMetadata *column = column_of(query, (Node *) key->expr);
		double count;

		if (column != NULL && column->distinct == -1 && key->coarser == NIL &&
			query->from->table != NULL)
			return rows;
		if (count_key_values(query, key, rows, &count))
			combinations *= count;
		else
		{
			guesses *= count;
			largest_guess = Max(largest_guess, count);
		}
	}

	/* Guesses would multiply their errors, so all but the largest count less. */
	combinations =
		Min(combinations * sqrt(guesses * largest_guess), rows * rows);

	/* Where it costs nothing, we group in case there are far more rows than we think. */
	if (grouping_is_negligible(input))
		return clamp_row_est(Min(combinations, rows / 10));

	/* Each row falls on one of the combinations at random. */
	return clamp_row_est(-combinations * expm1(-rows / combinations));
}
