/*-------------------------------------------------------------------------
 *
 * zoned_test.c
 *	  Comparisons of an instant with a wall time, in the session's time zone.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/value_test.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"

bool
crosses_time_zone(const TestSpec *spec)
{
	return (compared_type(spec) == TIMESTAMPTZOID) !=
		   (spec->operand_type == TIMESTAMPTZOID);
}

static Sql *
compare_wall_time(Product product, const ValueTest *test, Comparison comparison,
				  TimestampTz instant, long offset)
{
	Timestamp wall = instant + offset * USECS_PER_SEC;

	if (!IS_VALID_TIMESTAMP(wall))
		return NULL;
	return compare_value(product, test, comparison, TimestampGetDatum(wall),
						 TIMESTAMPOID);
}

/*
 * Compares wall times with an instant, as PostgreSQL does: by reading them in
 * the session's time zone.  Where the clocks change, it reads the wall times
 * from the new offset's first one onward with that offset and all earlier ones
 * with the old, so near a change the test has those two halves.
 */
static Sql *
compare_instant(Product product, const ValueTest *test, TimestampTz instant)
{
	const pg_time_t margin = (pg_time_t) 2 * SECS_PER_DAY;
	Comparison comparison = test->spec.comparison;
	pg_time_t from = timestamptz_to_time_t(instant) - margin;
	pg_time_t change;
	long before;
	long after;
	int is_dst;
	TimestampTz at;
	List *parts;

	if (pg_next_dst_boundary(&from, &before, &is_dst, &change, &after, &is_dst,
							 session_timezone) <= 0 ||
		change > from + 2 * margin)
		return compare_wall_time(product, test, comparison, instant, before);

	at = time_t_to_timestamptz(change);
	parts = list_make4(
		compare_wall_time(product, test, COMPARE_LESS, at, after),
		compare_wall_time(product, test, comparison, instant, before),
		compare_wall_time(product, test, COMPARE_AT_LEAST, at, after),
		compare_wall_time(product, test, comparison, instant, after));
	if (list_member_ptr(parts, NULL))
		return NULL;
	return sql_template("(($1 AND $2) OR ($3 AND $4))", parts);
}

/* Brings the value to the operand's side of the time zone, if they differ. */
Sql *
scalar_test_sql(Product product, const ValueTest *test, Datum value, Oid type)
{
	bool operand_is_instant = test->spec.operand_type == TIMESTAMPTZOID;

	if (type == TIMESTAMPTZOID && !operand_is_instant)
	{
		if (!TIMESTAMP_NOT_FINITE(DatumGetTimestampTz(value)))
			return compare_instant(product, test, DatumGetTimestampTz(value));
		type = TIMESTAMPOID;
	}
	else if (type == TIMESTAMPOID && operand_is_instant)
	{
		value = DirectFunctionCall1(timestamp_timestamptz, value);
		type = TIMESTAMPTZOID;
	}
	else if (type == DATEOID && operand_is_instant &&
			 DatumGetDateADT(value) <
				 TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE - 1)
	{
		value = DirectFunctionCall1(date_timestamptz, value);
		type = TIMESTAMPTZOID;
	}
	return compare_value(product, test, test->spec.comparison, value, type);
}
