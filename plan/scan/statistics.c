/*-------------------------------------------------------------------------
 *
 * statistics.c
 *	  The source's statistics, for a table that was never analyzed here.
 *
 * Without a count of distinct values PostgreSQL assumes 200, and every estimate
 * for a look-up or a join by key is then far off. That count is in
 * a column's options. An import may also have put the source's common values
 * and histogram into pg_statistic, which serve only the roles that log in as
 * the table's owner does; see metadata/distribution.c.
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
#include "metadata/distribution.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/acl.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

/* We guess that a text or smallint column which is grouped by has this many values. */
#define TYPICAL_CATEGORIES 20

/* At least this share of the rows is taken to lie above any bound. */
#define NEW_ROWS_SHARE DEFAULT_RANGE_INEQ_SEL

/* Without a histogram, we guess that the times in a column lie within a year. */
#define TYPICAL_SECONDS_SPANNED ((double) SECS_PER_YEAR)

/* Returns the query for a range table entry, or NULL unless it is one of our tables. */
static const SelectQuery *
find_table(const PlannerInfo *root, const RangeTblEntry *entry)
{
	if (entry->rtekind != RTE_RELATION ||
		entry->relkind != RELKIND_FOREIGN_TABLE)
		return NULL;

	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RemoteRel *remote = root->simple_rte_array[i] == entry
									  ? remote_rel_of(root->simple_rel_array[i])
									  : NULL;

		if (remote != NULL)
			return &remote->query;
	}
	return NULL;
}

static bool
has_own_mapping(Oid role, Oid serverid)
{
	return SearchSysCacheExists2(USERMAPPINGUSERSERVER, ObjectIdGetDatum(role),
								 ObjectIdGetDatum(serverid));
}

/* Returns true if a query's role could read the source as the table's owner does. */
static bool
has_owners_login(const SelectQuery *query, Oid relid)
{
	Oid role = OidIsValid(query->userid) ? query->userid : GetUserId();
	Oid serverid = query->server->serverid;
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", relid);
	owner = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);

	return has_privs_of_role(role, owner) ||
		   (!has_own_mapping(role, serverid) &&
			!has_own_mapping(owner, serverid));
}

/* Returns true if the current user may read each value of a column. */
static bool
may_read_column(const RangeTblEntry *entry, AttrNumber attnum)
{
	return entry->securityQuals == NIL &&
		   (pg_class_aclcheck(entry->relid, GetUserId(), ACL_SELECT) ==
				ACLCHECK_OK ||
			pg_attribute_aclcheck(entry->relid, attnum, GetUserId(),
								  ACL_SELECT) == ACLCHECK_OK);
}

/*
 * Fills in a column's statistics from the source's. Returns false if there are
 * none, or if ANALYZE has made better ones. The row in pg_statistic repeats the
 * recorded count of distinct values, and is ignored if the user has set another.
 */
bool
supply_source_statistics(PlannerInfo *root, RangeTblEntry *entry,
						 AttrNumber attnum, VariableStatData *data)
{
	const SelectQuery *query = attnum > 0 ? find_table(root, entry) : NULL;
	double distinct;
	HeapTuple row;

	if (query == NULL)
		return false;
	distinct = query->from->table->columns[attnum - 1].distinct;
	row = SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(entry->relid),
							  Int16GetDatum(attnum), BoolGetDatum(false));
	if (row != NULL && table_is_analyzed(entry->relid))
	{
		heap_freetuple(row);
		return false;
	}

	if (row != NULL && has_owners_login(query, entry->relid) &&
		(distinct == 0 || ((Form_pg_statistic) GETSTRUCT(row))->stadistinct ==
							  (float4) distinct))
	{
		reveal_values(row);
		data->statsTuple = row;
		data->acl_ok = may_read_column(entry, attnum);
	}
	else if (distinct != 0)
		data->statsTuple = distinct_count_row(distinct);

	data->freefunc = heap_freetuple;
	return data->statsTuple != NULL;
}

static bool
has_slot(const VariableStatData *data, int kind)
{
	AttStatsSlot slot;

	return HeapTupleIsValid(data->statsTuple) &&
		   get_attstatsslot(&slot, data->statsTuple, kind, InvalidOid, 0);
}

/*
 * Settles the selectivity of a condition if it is an inequality, where the
 * planner would make too much of the source's statistics.
 *
 * Given statistics without any values, it takes each inequality to hold for
 * half of the rows, and concludes that none lie between two bounds. And it
 * finds none above the greatest value, although the newest rows are the most
 * asked for, and have come since the import.
 */
static void
temper_inequality(PlannerInfo *root, RestrictInfo *info)
{
	const OpExpr *test = (OpExpr *) info->clause;
	RegProcedure estimator =
		IsA(test, OpExpr) ? get_oprrest(test->opno) : InvalidOid;
	bool is_greater = estimator == F_SCALARGTSEL || estimator == F_SCALARGESEL;
	VariableStatData data;
	Node *bound;
	bool is_on_left;

	if ((!is_greater && estimator != F_SCALARLTSEL &&
		 estimator != F_SCALARLESEL) ||
		!get_restriction_variable(root, test->args, 0, &data, &bound,
								  &is_on_left))
		return;

	if (!has_slot(&data, STATISTIC_KIND_HISTOGRAM) &&
		!has_slot(&data, STATISTIC_KIND_MCV))
		info->norm_selec = DEFAULT_INEQ_SEL;
	else if (is_greater == is_on_left)
		info->norm_selec =
			fmax(clause_selectivity(root, (Node *) info, 0, JOIN_INNER, NULL),
				 NEW_ROWS_SHARE);
	ReleaseVariableStats(data);
}

/* Does that for the conditions on a table that was never analyzed here. */
void
temper_inequalities(PlannerInfo *root, RelOptInfo *rel)
{
	foreach_node(RestrictInfo, info, rel->baserestrictinfo)
		temper_inequality(root, info);
}

/* Returns the share of a table's rows that pass its conditions on one column. */
static Selectivity
share_kept_by_column(PlannerInfo *root, const RelOptInfo *rel, Var *column)
{
	List *own = NIL;

	foreach_node(RestrictInfo, info, rel->baserestrictinfo)
	{
		if (equal(list_union(NIL, pull_var_clause((Node *) info->clause,
												  PVC_RECURSE_PLACEHOLDERS)),
				  list_make1(column)))
			own = lappend(own, info);
	}
	return clauselist_selectivity(root, own, 0, JOIN_INNER, NULL);
}

/*
 * Estimates the seconds between the first and the last time that a query reads
 * of a column, and returns false if it has no histogram.  The outer buckets are
 * taken to be like the others, since they hold such times as 9999-12-31.
 */
static bool
measure_span(PlannerInfo *root, Var *column, double *seconds)
{
	VariableStatData data;
	AttStatsSlot slot = {0};
	bool is_known;

	examine_variable(root, (Node *) column, 0, &data);
	is_known =
		HeapTupleIsValid(data.statsTuple) && data.acl_ok &&
		get_attstatsslot(&slot, data.statsTuple, STATISTIC_KIND_HISTOGRAM,
						 InvalidOid, ATTSTATSSLOT_VALUES) &&
		slot.nvalues > 3 && (class_of_type(slot.valuetype) & CLASSES_DATED);
	if (is_known)
	{
		int last = slot.nvalues - 1;

		*seconds = (measure_value(slot.values[last - 1], slot.valuetype) -
					measure_value(slot.values[1], slot.valuetype)) *
				   last / (last - 2) *
				   share_kept_by_column(root, data.rel, column);
	}
	free_attstatsslot(&slot);
	ReleaseVariableStats(data);
	return is_known;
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
 * Returns how many values a column can have left in a join, which is no more
 * than there are rows in any relation that it has to match.
 */
static double
count_matches(const SelectQuery *query, Var *column)
{
	double most = HUGE_VAL;

	foreach_node(EquivalenceClass, class, query->root->eq_classes)
	{
		bool has_column = false;
		double fewest = HUGE_VAL;

		foreach_node(EquivalenceMember, member, class->ec_members)
		{
			int relid;

			if (equal(strip_implicit_coercions((Node *) member->em_expr),
					  column))
				has_column = true;
			else if (bms_get_singleton_member(member->em_relids, &relid) &&
					 bms_is_member(relid, query->from->relids))
				fewest = Min(fewest, find_base_rel(query->root, relid)->rows);
		}
		if (has_column)
			most = Min(most, fewest);
	}
	return clamp_row_est(most);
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
		*count = Min(*count, count_matches(query, column));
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
		double seconds = TYPICAL_SECONDS_SPANNED;

		is_known =
			measure_span(query->root, castNode(Var, key->expr), &seconds);
		*count = time_keys_groups(key->coarser, seconds);
		return is_known;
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
