/*-------------------------------------------------------------------------
 *
 * distribution.c
 *	  What a source knows of a column's values, as a row of pg_statistic.
 *
 * Common values and the bounds of a histogram are the user's data, so they
 * cannot go into options, which every role can read. In pg_statistic they are
 * removed with their column, and ANALYZE simply overwrites them. We leave
 * pg_class.reltuples alone, so that it tells whose they are.
 *
 * pg_stats would show them to each role that may read the foreign table, whatever
 * the source lets that role's own login see. So they are stored in slots of
 * private kinds, which mean nothing to PostgreSQL until reveal_values() is called.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/indexing.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "compat.h"
#include "metadata/distribution.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"
#include "utils/sortsupport.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

/*
 * This is added to the kind of a slot. pg_statistic.h leaves the kinds from 10000
 * to 30000 for private use.
 */
#define PRIVATE_KINDS 21740

/*
 * A bare range is cut into so many buckets, since the planner believes nothing
 * about the outer hundredth of the first and the last one.
 */
#define RANGE_BUCKETS 100

/* This share of the rows is left for values that the source had not yet seen. */
#define UNSEEN_SHARE DEFAULT_EQ_SEL

/* A row of pg_statistic that is being filled in. */
typedef struct Draft
{
	Datum values[Natts_pg_statistic];
	bool nulls[Natts_pg_statistic];
	int nslots;

	/* These describe the column, or its base type if that is a domain. */
	TypeCacheEntry *type;
	int32 typmod;
	Oid collation;
} Draft;

/* Returns true for the types whose values measure_value can put on a line. */
bool
type_is_measurable(Oid type)
{
	return (class_of_type(type) & (CLASSES_NUMBER | CLASSES_DATED)) != 0;
}

/* Returns a number as a double, and a date or a timestamp as seconds. */
double
measure_value(Datum value, Oid type)
{
	switch (type)
	{
		case INT2OID:
			return DatumGetInt16(value);
		case INT4OID:
			return DatumGetInt32(value);
		case INT8OID:
			return (double) DatumGetInt64(value);
		case FLOAT4OID:
			return DatumGetFloat4(value);
		case FLOAT8OID:
			return DatumGetFloat8(value);
		case NUMERICOID:
			return DatumGetFloat8(
				DirectFunctionCall1(numeric_float8_no_overflow, value));
		case DATEOID:
			return (double) DatumGetInt32(value) * SECS_PER_DAY;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return (double) DatumGetTimestamp(value) / USECS_PER_SEC;
		default:
			elog(ERROR, "cannot measure a value of type %u", type);
	}
}

/* The inverse of measure_value, for a measure between two of the type's own. */
static Datum
value_of_measure(double measure, Oid type)
{
	switch (type)
	{
		case INT2OID:
			return DirectFunctionCall1(dtoi2, Float8GetDatum(measure));
		case INT4OID:
			return DirectFunctionCall1(dtoi4, Float8GetDatum(measure));
		case INT8OID:
			return DirectFunctionCall1(dtoi8, Float8GetDatum(measure));
		case FLOAT4OID:
			return Float4GetDatum((float4) measure);
		case FLOAT8OID:
			return Float8GetDatum(measure);
		case NUMERICOID:
			return DirectFunctionCall1(float8_numeric, Float8GetDatum(measure));
		case DATEOID:
			return DirectFunctionCall1(timestamp_date,
									   value_of_measure(measure, TIMESTAMPOID));
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return DirectFunctionCall1(
				float8_timestamptz,
				Float8GetDatum(measure +
							   (double) UNIX_EPOCH_USECS / USECS_PER_SEC));
		default:
			elog(ERROR, "cannot measure a value of type %u", type);
	}
}

/* Starts a row whose slots are all empty. */
static Draft
empty_draft(double distinct)
{
	Draft draft = {0};

	for (int i = Anum_pg_statistic_stanumbers1 - 1; i < Natts_pg_statistic; i++)
		draft.nulls[i] = true;
	draft.values[Anum_pg_statistic_stadistinct - 1] =
		Float4GetDatum((float4) distinct);
	return draft;
}

/* Starts the row for a column. A recorded count of distinct values comes first. */
static Draft
column_draft(const TableMetadata *table, AttrNumber attnum, double distinct)
{
	double recorded = table->columns[attnum - 1].distinct;
	Draft draft = empty_draft(recorded != 0 ? recorded : distinct);
	Oid type;

	draft.values[Anum_pg_statistic_starelid - 1] =
		ObjectIdGetDatum(table->relid);
	draft.values[Anum_pg_statistic_staattnum - 1] = Int16GetDatum(attnum);
	get_atttypetypmodcoll(table->relid, attnum, &type, &draft.typmod,
						  &draft.collation);
	draft.type = lookup_type_cache(getBaseTypeAndTypmod(type, &draft.typmod),
								   TYPECACHE_EQ_OPR | TYPECACHE_LT_OPR);
	return draft;
}

static HeapTuple
finish_draft(Draft *draft)
{
	TupleDesc descriptor =
		lookup_rowtype_tupdesc(get_rel_type_id(StatisticRelationId), -1);
	HeapTuple row = heap_form_tuple(descriptor, draft->values, draft->nulls);

	ReleaseTupleDesc(descriptor);
	return row;
}

/* Fills the next slot. It has no numbers if that array is NULL. */
static void
add_slot(Draft *draft, int16 kind, Oid operator, Datum * values, Datum *numbers,
		 int count)
{
	const TypeCacheEntry *type = draft->type;
	int slot = draft->nslots++;
	int values_at = Anum_pg_statistic_stavalues1 - 1 + slot;
	int numbers_at = Anum_pg_statistic_stanumbers1 - 1 + slot;

	draft->values[Anum_pg_statistic_stakind1 - 1 + slot] = Int16GetDatum(kind);
	draft->values[Anum_pg_statistic_staop1 - 1 + slot] =
		ObjectIdGetDatum(operator);
	draft->values[Anum_pg_statistic_stacoll1 - 1 + slot] =
		ObjectIdGetDatum(draft->collation);
	draft->values[values_at] = PointerGetDatum(
		construct_array(values, count, type->type_id, type->typlen,
						type->typbyval, type->typalign));
	draft->nulls[values_at] = false;
	if (numbers == NULL)
		return;
	draft->values[numbers_at] = PointerGetDatum(construct_array(
		numbers, count, FLOAT4OID, sizeof(float4), true, TYPALIGN_INT));
	draft->nulls[numbers_at] = false;
}

static Datum
read_value(const Draft *draft, const char *text)
{
	return value_from_text(text, draft->type->type_id, draft->typmod);
}

static int
compare_shares(const ListCell *left, const ListCell *right)
{
	double one = ((CommonValue *) lfirst(left))->share;
	double other = ((CommonValue *) lfirst(right))->share;

	return (one < other) - (one > other);
}

/* Adds the most common values, which may have no more than a share of the rows. */
static void
add_common_values(Draft *draft, List *common, double most)
{
	int count = list_length(common);
	Datum *values = palloc(count * sizeof(Datum));
	Datum *shares = palloc(count * sizeof(Datum));
	double total = 0;

	common = list_copy(common);
	list_sort(common, compare_shares);
	foreach_ptr(CommonValue, value, common)
		total += value->share;
	if (!(total > 0 && isfinite(total)))
		return;

	for (int i = 0; i < count; i++)
	{
		const CommonValue *value = list_nth(common, i);

		values[i] = read_value(draft, value->text);
		shares[i] = Float4GetDatum(
			(float4) (Max(value->share, 0) * Min(most / total, 1)));
	}
	add_slot(draft, PRIVATE_KINDS + STATISTIC_KIND_MCV, draft->type->eq_opr,
			 values, shares, count);
}

static int
compare_bounds(const void *left, const void *right, void *order)
{
	return ApplySortComparator(*(const Datum *) left, false,
							   *(const Datum *) right, false, order);
}

/*
 * Adds a histogram. The source may order the values in another way, but its
 * bounds are a fair sample of them all the same.
 */
static void
add_histogram(Draft *draft, Datum *bounds, int count)
{
	SortSupportData order = {.ssup_cxt = CurrentMemoryContext,
							 .ssup_collation = draft->collation};

	PrepareSortSupportFromOrderingOp(draft->type->lt_opr, &order);
	qsort_arg(bounds, count, sizeof(Datum), compare_bounds, &order);
	add_slot(draft, PRIVATE_KINDS + STATISTIC_KIND_HISTOGRAM,
			 draft->type->lt_opr, bounds, NULL, count);
}

/*
 * Adds a histogram from one value to another, if the type has a way between
 * them. Without places, as in Distribution, the values are spread evenly.
 */
static void
add_range(Draft *draft, Datum low, Datum high, const double *places,
		  int nplaces)
{
	Oid type = draft->type->type_id;
	int inner = nplaces > 0 ? nplaces : RANGE_BUCKETS - 1;
	Datum *bounds = palloc((inner + 2) * sizeof(Datum));
	double start;
	double width;

	if (!type_is_measurable(type))
		return;
	start = measure_value(low, type);
	width = measure_value(high, type) - start;
	if (!(width > 0 && isfinite(width)))
		return;

	for (int i = 0; i < inner; i++)
	{
		double place = nplaces > 0 ? places[i] : (i + 1.0) / RANGE_BUCKETS;

		bounds[i] = value_of_measure(start + width * place, type);
	}
	bounds[inner] = low;
	bounds[inner + 1] = high;
	add_histogram(draft, bounds, inner + 2);
}

/* Returns a row that holds nothing but a number of distinct values. */
HeapTuple
distinct_count_row(double distinct)
{
	Draft draft = empty_draft(distinct);

	return finish_draft(&draft);
}

/*
 * Returns the row for a column that the source has statistics of. It is an
 * error if one of the values does not fit the column's local type.
 */
HeapTuple
distribution_row(const TableMetadata *table, AttrNumber attnum,
				 const Distribution *distribution)
{
	Draft draft = column_draft(table, attnum, distribution->distinct);
	double nulls = fmin(fmax(distribution->null_share, 0), 1);
	int count = list_length(distribution->bounds);
	Datum *bounds = palloc(count * sizeof(Datum));

	draft.values[Anum_pg_statistic_stanullfrac - 1] =
		Float4GetDatum((float4) nulls);
	if (!OidIsValid(draft.type->lt_opr))
		return finish_draft(&draft);

	add_common_values(&draft, distribution->common,
					  (1 - nulls) * (1 - UNSEEN_SHARE));
	for (int i = 0; i < count; i++)
		bounds[i] = read_value(&draft, list_nth(distribution->bounds, i));
	if (count > 2)
		add_histogram(&draft, bounds, count);
	else if (count == 2)
		add_range(&draft, bounds[0], bounds[1], distribution->places,
				  distribution->nplaces);
	return finish_draft(&draft);
}

/* Returns the row for a column of which only the extremes are known. */
HeapTuple
range_row(const TableMetadata *table, AttrNumber attnum, Datum low, Datum high)
{
	Draft draft = column_draft(table, attnum, 0);

	add_range(&draft, low, high, NULL, 0);
	return finish_draft(&draft);
}

/* Gives the slots in a copy of one of our rows the kinds that the planner knows. */
void
reveal_values(HeapTuple row)
{
	int16 *kinds = &((Form_pg_statistic) GETSTRUCT(row))->stakind1;

	for (int i = 0; i < STATISTIC_NUM_SLOTS; i++)
	{
		if (kinds[i] == PRIVATE_KINDS + STATISTIC_KIND_MCV ||
			kinds[i] == PRIVATE_KINDS + STATISTIC_KIND_HISTOGRAM)
			kinds[i] -= PRIVATE_KINDS;
	}
}

/* Returns true if ANALYZE has found rows in a foreign table. */
bool
table_is_analyzed(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	bool is_analyzed;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", relid);
	is_analyzed = ((Form_pg_class) GETSTRUCT(tuple))->reltuples > 0;
	ReleaseSysCache(tuple);
	return is_analyzed;
}

/* Returns a copy of the stored row for the same column, or NULL. */
static HeapTuple
stored_row(HeapTuple row)
{
	Form_pg_statistic form = (Form_pg_statistic) GETSTRUCT(row);

	return SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(form->starelid),
							   Int16GetDatum(form->staattnum),
							   BoolGetDatum(false));
}

/* Returns true if pg_statistic has this very row. */
bool
statistics_are_stored(HeapTuple row)
{
	HeapTuple stored = stored_row(row);
	Relation catalog = table_open(StatisticRelationId, AccessShareLock);
	TupleDesc descriptor = RelationGetDescr(catalog);
	bool is_same = HeapTupleIsValid(stored);

	for (int i = 0; is_same && i < Natts_pg_statistic; i++)
	{
		Form_pg_attribute field = TupleDescAttr(descriptor, i);
		bool is_null;
		bool was_null;
		Datum now = heap_getattr(row, i + 1, descriptor, &is_null);
		Datum was = heap_getattr(stored, i + 1, descriptor, &was_null);

		is_same =
			is_null || was_null
				? is_null == was_null
				: datum_image_eq(now, was, field->attbyval, field->attlen);
	}
	table_close(catalog, AccessShareLock);
	return is_same;
}

/*
 * Writes a row to pg_statistic, and has the table's queries planned again. The
 * caller must keep ANALYZE and ALTER TABLE away from the table.
 */
void
store_statistics(HeapTuple row)
{
	Relation catalog = table_open(StatisticRelationId, RowExclusiveLock);
	HeapTuple stored = stored_row(row);

	if (HeapTupleIsValid(stored))
		CatalogTupleUpdate(catalog, &stored->t_self, row);
	else
		CatalogTupleInsert(catalog, row);
	table_close(catalog, RowExclusiveLock);
	CacheInvalidateRelcacheByRelid(
		((Form_pg_statistic) GETSTRUCT(row))->starelid);
}
