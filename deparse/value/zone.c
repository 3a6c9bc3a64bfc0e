/*-------------------------------------------------------------------------
 *
 * zone.c
 *	  The rules of a time zone, written out in a source's SQL.
 *
 * These are printed when a scan starts, from PostgreSQL's own zone data.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "compat.h"
#include "deparse/value/placeholder.h"
#include "utils/date.h"
#include "utils/timestamp.h"

/* A change of a zone's offset from UTC. */
typedef struct Transition
{
	pg_time_t at;
	long before; /* the offsets, in seconds */
	long after;
} Transition;

/*
 * Returns the Transitions of a zone after one time and before another, and sets
 * *first_offset to the offset at the former.
 */
static List *
zone_transitions(const pg_tz *zone, pg_time_t from, pg_time_t to,
				 long *first_offset)
{
	List *transitions = NIL;
	Transition next = {from};
	int is_dst;

	*first_offset = pg_localtime(&from, zone)->tm_gmtoff;
	while (pg_next_dst_boundary(&from, &next.before, &is_dst, &next.at,
								&next.after, &is_dst, zone) > 0 &&
		   next.at < to)
	{
		if (next.before != next.after)
			transitions = lappend(
				transitions, memcpy(palloc(sizeof(next)), &next, sizeof(next)));
		from = next.at;
	}
	return transitions;
}

/* Returns the days from 1970 to a wall time, given in seconds. */
static int64
day_of(pg_time_t wall)
{
	return wall / SECS_PER_DAY - (wall % SECS_PER_DAY < 0);
}

/* Returns a day's literal, or NIL if the source has none. */
static Sql *
date_literal(Product product, int64 day)
{
	DateADT date = (DateADT) (day + UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE);
	const char *literal;

	if (fit_value(product, range_of_type(DATEOID), DateADTGetDatum(date),
				  DATEOID, &literal) != FIT_EXACT)
		return NIL;
	return sql_text(literal);
}

/*
 * Moves a date past the day that the session's zone left out, if it is one of
 * the few that crossed the date line.  The tz database begins after 1800.
 */
Sql *
calendar_sql(Product product, Sql *date)
{
	long offset;
	List *transitions =
		zone_transitions(session_timezone, -(pg_time_t) 170 * SECS_PER_YEAR,
						 UNIX_TIME_LIMIT, &offset);

	foreach_ptr(Transition, change, transitions)
	{
		int64 next = day_of(change->at + change->after);
		Sql *skipped = change->after - change->before >= SECS_PER_DAY
						   ? date_literal(product, next - 1)
						   : NIL;

		if (skipped != NIL)
			date = sql_fill3("CASE WHEN $1 = $2 THEN $3 ELSE $1 END", date,
							 skipped, date_literal(product, next));
	}
	return date;
}

/* Compares the instant with a Unix time. */
static Sql *
compare_with_time(const ZoneOperand *instant, Comparison comparison,
				  pg_time_t time)
{
	ValueTest test = {
		{TEST_SCALAR, comparison, instant->range, instant->type, instant->type},
		instant->sql};
	Sql *sql =
		value_test_sql(instant->product, &test,
					   TimestampTzGetDatum(time_t_to_timestamptz(time)), false);

	if (sql == NULL)
		elog(ERROR, "could not print a transition of the time zone");
	return sql;
}

/*
 * Prints a binary search of the periods from "first" to "last".  Period i ends
 * at bounds[i].
 */
static Sql *
search_periods(const ZoneOperand *instant, const pg_time_t *bounds,
			   List *offsets, int first, int last)
{
	int middle = (first + last) / 2;

	if (first == last)
		return list_nth(offsets, first);
	return sql_fill3(
		"CASE WHEN $1 THEN $2 ELSE $3 END",
		compare_with_time(instant, COMPARE_LESS, bounds[middle]),
		search_periods(instant, bounds, offsets, first, middle),
		search_periods(instant, bounds, offsets, middle + 1, last));
}

/* Prints the offset at an instant in the range of Unix time. */
static Sql *
unix_offset_sql(const ZoneOperand *instant, const pg_tz *zone)
{
	const Rule *rule = dialect_rule(instant->product, OP_ZONE_OFFSET,
									instant->range.class, NULL);
	long offset;
	List *transitions = zone_transitions(zone, 0, UNIX_TIME_LIMIT, &offset);
	int nbounds = list_length(transitions) + 2;
	pg_time_t *bounds = palloc0(nbounds * sizeof(pg_time_t));
	List *offsets =
		list_make2(sql_text("NULL"), sql_text(psprintf("%ld", offset)));
	List *listed = NIL;

	/* In GROUP BY, a bare number would be the position of a column. */
	if (transitions == NIL &&
		is_unix_time(instant->product.dialect, instant->range.class))
		return sql_fill1("($1 + 0)", llast(offsets));

	foreach_ptr(Transition, change, transitions)
	{
		bounds[foreach_current_index(change) + 1] = change->at;
		offsets = lappend(offsets, sql_text(psprintf("%ld", change->after)));
	}
	bounds[nbounds - 1] = UNIX_TIME_LIMIT;
	offsets = lappend(offsets, sql_text("NULL"));

	if (rule == NULL)
		return search_periods(instant, bounds, offsets, 0, nbounds);
	for (int i = 0; i < nbounds; i++)
		listed = lappend(listed,
						 sql_text(psprintf(INT64_FORMAT, (int64) bounds[i])));
	return sql_fill3(rule->sql, instant->sql, sql_join(listed, ","),
					 sql_join(offsets, ","));
}

/* Tells whether PostgreSQL moves some of the skipped wall times to another day. */
static bool
skips_into_next_day(const Transition *change)
{
	long gap = change->after - change->before;

	return gap > 0 && day_of(change->at + change->before) !=
						  day_of(change->at + change->after + gap - 1);
}

/* The calendar repeats after 400 years, and with it a zone's last rules. */
#define CALENDAR_CYCLE (INT64CONST(146097) * SECS_PER_DAY)

/* No timestamp is as many seconds from 1970. */
#define BEYOND_ALL_TIMES INT64CONST(10000000000000)

/*
 * Looks up the time $1 on PostgreSQL.  The quick way serves the range of Unix
 * time, whose periods have the bounds $2 and the values $3.
 *
 * Further out, a float no longer tells the last microsecond of a period from
 * the next.  So the time is cut to seconds, held between $6 and $7, and moved
 * by whole cycles $9 until it is within one cycle of $8.  The periods of those
 * two cycles have the bounds $4 and the values $5.
 */
#define LOOK_UP_UNIX_TIME \
	"('{$3}'::int4[])[width_bucket(date_part('epoch', $1), '{$2}'::float8[])]"
#define LOOK_UP_ANY_TIME \
	"coalesce(" LOOK_UP_UNIX_TIME ", " \
	"('{$5}'::int4[])[width_bucket((least(greatest(" \
	"date_part('epoch', date_trunc('second', $1)), $6), $7)::int8 - $8) % $9 + $8, " \
	"'{$4}'::int8[])])"

/* From this time on, a ZoneTable has this value. */
typedef struct Period
{
	pg_time_t start;
	long value;
} Period;

static List *
add_period(List *periods, pg_time_t start, long value)
{
	Period *period = palloc(sizeof(Period));

	*period = (Period){start, value};
	return lappend(periods, period);
}

/*
 * Returns the Periods that some Transitions begin in a table.  PostgreSQL gives
 * a skipped wall time the earlier offset and a repeated one the later, so both
 * change at the wall time that the clocks are set to.
 */
static List *
table_periods(ZoneTable table, List *transitions)
{
	List *periods = NIL;

	foreach_ptr(Transition, change, transitions)
	{
		pg_time_t set_to = change->at + change->after;

		if (table != ZONE_DATE_SKIP)
			periods =
				add_period(periods, table == ZONE_OFFSET ? change->at : set_to,
						   change->after);
		else if (skips_into_next_day(change))
		{
			periods = add_period(periods, change->at + change->before,
								 change->after - change->before);
			periods = add_period(periods, set_to, 0);
		}
	}
	return periods;
}

/*
 * Returns two lists for SQL, with the bounds and the values of the periods from
 * one time to another.  "value" is the one before all Periods.
 */
static List *
list_periods(List *periods, long value, pg_time_t from, pg_time_t to)
{
	StringInfoData bounds;
	StringInfoData values;

	initStringInfo(&bounds);
	initStringInfo(&values);
	appendStringInfo(&bounds, INT64_FORMAT, (int64) from);
	foreach_ptr(Period, period, periods)
	{
		if (period->start >= to)
			break;
		if (period->start > from)
		{
			appendStringInfo(&bounds, "," INT64_FORMAT, (int64) period->start);
			appendStringInfo(&values, "%ld,", value);
		}
		value = period->value;
	}
	appendStringInfo(&bounds, "," INT64_FORMAT, (int64) to);
	appendStringInfo(&values, "%ld", value);
	return list_make2(sql_text(bounds.data), sql_text(values.data));
}

/*
 * Prints a look-up that holds for all times.  The tz database has no change
 * before 1800, and none but yearly ones after 2100.  A zone that is written in
 * the manner of POSIX has its yearly changes in all the past, too.
 */
static Sql *
any_time_sql(ZoneTable table, const ZoneOperand *time, const pg_tz *zone)
{
	pg_time_t from = UNIX_TIME_LIMIT - CALENDAR_CYCLE;
	pg_time_t to = UNIX_TIME_LIMIT + CALENDAR_CYCLE;
	long value;
	List *transitions = zone_transitions(zone, from - SECS_PER_YEAR,
										 to + SECS_PER_YEAR, &value);
	List *periods = table_periods(table, transitions);
	bool repeats_in_past =
		transitions != NIL && ((Transition *) linitial(transitions))->at < from;
	const int64 numbers[] = {repeats_in_past ? -BEYOND_ALL_TIMES : from + 1,
							 BEYOND_ALL_TIMES, UNIX_TIME_LIMIT, CALENDAR_CYCLE};
	List *args;

	if (table == ZONE_DATE_SKIP)
		value = 0;
	if (periods == NIL)
		return sql_text(psprintf("(%ld + 0)", value));

	args = list_concat(list_make1(time->sql),
					   list_periods(periods, value, 0, UNIX_TIME_LIMIT));
	args = list_concat(args, list_periods(periods, value, from, to));
	for (size_t i = 0; i < lengthof(numbers); i++)
		args = lappend(args, sql_text(psprintf(INT64_FORMAT, numbers[i])));
	return sql_template(LOOK_UP_ANY_TIME, args);
}

/* Prints what zone_table_placeholder stands for. */
Sql *
zone_table_sql(ZoneTable table, const ZoneOperand *time, const pg_tz *zone)
{
	if (dialect_has(time->product.dialect, FEATURE_BUILTINS))
		return any_time_sql(table, time, zone);
	Assert(table == ZONE_OFFSET);
	return unix_offset_sql(time, zone);
}

/* Prints the same for EXPLAIN, without the hundreds of transitions. */
Sql *
zone_table_outline(const ZoneOperand *time)
{
	const Rule *rule =
		dialect_rule(time->product, OP_ZONE_OFFSET, time->range.class, NULL);
	const char *template =
		rule != NULL ? rule->sql : "CASE WHEN $1 < $2 THEN $3 END";

	if (dialect_has(time->product.dialect, FEATURE_BUILTINS))
		template = "coalesce(" LOOK_UP_UNIX_TIME ", ...)";
	return sql_fill3(template, time->sql, sql_text("..."), sql_text("..."));
}

/* Prints what zone_recheck_placeholder stands for. */
Sql *
zone_recheck_sql(const ZoneOperand *instant, int days)
{
	const pg_time_t slack = (pg_time_t) 2 * SECS_PER_DAY;
	pg_time_t shift = (pg_time_t) days * SECS_PER_DAY;
	List *tests = list_make2(
		compare_with_time(instant, COMPARE_LESS, 0),
		compare_with_time(instant, COMPARE_AT_LEAST, UNIX_TIME_LIMIT));
	long offset;

	if (days == 0)
		return sql_combine(tests, true);

	foreach_ptr(Transition, change,
				zone_transitions(session_timezone, shift - slack,
								 UNIX_TIME_LIMIT + shift + slack, &offset))
	{
		if (skips_into_next_day(change))
			tests = lappend(
				tests,
				sql_fill2("($1 AND $2)",
						  compare_with_time(instant, COMPARE_GREATER,
											change->at - shift - slack),
						  compare_with_time(instant, COMPARE_LESS,
											change->at - shift + slack)));
	}
	return sql_combine(tests, true);
}
