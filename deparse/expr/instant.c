/*-------------------------------------------------------------------------
 *
 * instant.c
 *	  Functions of an instant that depend on a time zone.
 *
 * A source may not have PostgreSQL's rules for a zone, and a cached plan
 * outlives a change of the session's. So no zone is named in the SQL. When the
 * scan starts, PostgreSQL lists the zone's transitions, and the source looks
 * up each instant's offset in that list; see value/zone.c. The sum is a wall
 * time, which datetime.c can take apart.
 *
 * The list covers the range of Unix time, from 1970 to 2106. If a type can
 * hold other instants, those get a recheck. Only a PostgreSQL source is sent a
 * list for all times, and needs none; see also native_time.c.
 *
 * No index serves such an expression. But the date of an instant, or the start
 * of its month, is never far from the instant, so a filter can bound that too.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

/* No zone's wall time is further than this from another's. */
#define ZONE_SLACK_DAYS 2

/* A look-up repeats its operand, and so multiplies the lists inside that. */
#define MAX_NESTED_LOOK_UPS 3

/* Tells whether a zone's name, which may be NULL, is one of UTC's. */
bool
is_utc(const char *zone)
{
	return zone != NULL && (pg_strcasecmp(zone, "UTC") == 0 ||
							pg_strcasecmp(zone, "Etc/UTC") == 0 ||
							pg_strcasecmp(zone, "GMT") == 0);
}

/*
 * Returns the zone that a constant names, or refuses.  A name without a slash
 * could be an abbreviation, whose meaning depends on a setting.
 */
const char *
constant_zone(Scope *scope, Expr *expr)
{
	const char *name = constant_text(expr);
	pg_tz *zone;

	if (is_utc(name))
		return name;
	if (name == NULL || strchr(name, '/') == NULL ||
		(zone = pg_tzset(name)) == NULL || !pg_tz_acceptable(zone))
		return refuse(scope,
					  "the time zone is not a constant such as Europe/Paris");
	return name;
}

/*
 * Translates an instant or a wall time, as an argument for the rules that take
 * a wall time to be in UTC.  For those, "t AT TIME ZONE 'UTC'" is just t.
 */
RemoteExpr *
translate_utc_time(Scope *scope, Expr *time)
{
	if ((calls(time, F_TIMEZONE_TEXT_TIMESTAMP) ||
		 calls(time, F_TIMEZONE_TEXT_TIMESTAMPTZ)) &&
		is_utc(constant_text(argument_of(time, 0))))
		time = argument_of(time, 1);
	return translate_operand(scope, time);
}

/* Returns the seconds that one of a zone's tables has for a time. */
RemoteExpr *
look_up_in_zone(Scope *scope, ZoneTable table, RemoteExpr *time,
				const char *zone)
{
	if (time == NULL)
		return NULL;
	if (zone_table_nesting(time->sql) >= MAX_NESTED_LOOK_UPS)
		return refuse(scope, "the SQL would be too long for the source");
	return remote_expr(
		zone_table_placeholder(table, time->sql, time->range, time->type, zone),
		INT4OID, range_of_type(INT4OID));
}

/*
 * Returns the offset of a zone at a result of translate_utc_time.  A NULL zone
 * is the session's.  "days" is as for zone_recheck_placeholder.
 */
RemoteExpr *
zone_offset(Scope *scope, RemoteExpr *instant, const char *zone, int days)
{
	if (instant == NULL ||
		find_rule(scope, OP_WALL_TIME, instant->range.class) == NULL)
		return NULL;
	if (!scope->translator->has_all_types &&
		(days != 0 || !is_unix_time(scope->dialect, instant->range.class)))
		add_recheck(
			scope,
			zone_recheck_placeholder(instant->sql, instant->range,
									 instant->type, days),
			"the source is not sent the time zone's offsets for all times");
	return look_up_in_zone(scope, ZONE_OFFSET, instant, zone);
}

/*
 * If an expression adds a constant number of whole days to an instant, returns
 * that instant and sets *days.  Otherwise returns the expression.
 */
static Expr *
without_added_days(Expr *expr, int *days)
{
	bool adds = calls(expr, F_TIMESTAMPTZ_PL_INTERVAL);
	const Interval *span;
	int64 microseconds;

	if ((!adds && !calls(expr, F_TIMESTAMPTZ_MI_INTERVAL)) ||
		!constant_microseconds(argument_of(expr, 1), &microseconds))
		return expr;
	span = DatumGetIntervalP(((Const *) argument_of(expr, 1))->constvalue);
	if (span->time != 0)
		return expr;
	*days = adds ? span->day : -span->day;
	return argument_of(expr, 0);
}

/*
 * Returns the wall time of an instant in a zone, or if that is NULL in the
 * session's zone.
 *
 * PostgreSQL moves a wall time that a change of the clocks skips, which seldom
 * changes its date.  If the caller needs nothing but the date, which it says
 * with "date_only", an instant that is computed from a wall time can therefore
 * stay one.  Most sources could not convert it.
 */
RemoteExpr *
wall_time_of(Scope *scope, Expr *expr, const char *zone, bool date_only)
{
	int days = 0;
	RemoteExpr *instant;
	RemoteExpr *offset;

	if (date_only && zone == NULL && calls(expr, F_TIMESTAMPTZ_DATE))
	{
		RemoteExpr *date = translate_operand(scope, argument_of(expr, 0));

		if (date == NULL)
			return NULL;
		return cast_to(scope, with_sql(date, calendar_placeholder(date->sql)),
					   TIMESTAMPOID);
	}
	if (date_only && zone == NULL && calls(expr, F_DATE_TRUNC_TEXT_TIMESTAMPTZ))
	{
		/* The source may hold a truncated instant as a wall time already. */
		if ((instant = translate_any(scope, expr)) == NULL)
			return NULL;
		if (instant->is_zoned)
			return remote_expr(instant->sql, TIMESTAMPOID, instant->range);
	}
	if (date_only && zone == NULL)
		expr = without_added_days(expr, &days);

	instant = translate_utc_time(scope, expr);
	offset = zone_offset(scope, instant, zone, days);
	instant = apply_operation(scope, OP_WALL_TIME, list_make2(instant, offset),
							  TIMESTAMPOID);
	if (instant == NULL || days == 0 || !scope->translator->has_all_types)
		return shift_time(scope, instant, OP_ADD_DAYS, days);

	instant =
		with_sql(instant, sql_fill2("($1 + interval '$2 days')", instant->sql,
									integer_literal(days)->sql));
	offset = look_up_in_zone(scope, ZONE_DATE_SKIP, instant, NULL);
	return apply_operation(scope, OP_WALL_TIME, list_make2(instant, offset),
						   TIMESTAMPOID);
}

/* Translates a date or a timestamp as a wall time in the session's zone. */
RemoteExpr *
translate_wall_time(Scope *scope, Expr *time, bool date_only)
{
	if (calls(time, F_TIMESTAMP_TIMESTAMPTZ))
		time = argument_of(time, 0);
	if (getBaseType(exprType((Node *) time)) == TIMESTAMPTZOID)
		return wall_time_of(scope, time, NULL, date_only);
	return translate_operand(scope, time);
}

/* Translates the cast of an instant to timestamp, and AT TIME ZONE. */
static RemoteExpr *
translate_at_time_zone(Scope *scope, const Call *call)
{
	const char *zone = NULL;

	if (list_length(call->args) > 1 &&
		(zone = constant_zone(scope, linitial(call->args))) == NULL)
		return NULL;
	return wall_time_of(scope, llast(call->args), zone, false);
}

/* Translates the cast of an instant to date. */
static RemoteExpr *
translate_instant_date(Scope *scope, const Call *call)
{
	return cast_to(scope, wall_time_of(scope, linitial(call->args), NULL, true),
				   DATEOID);
}

/*
 * Translates date_trunc of an instant.  The source computes a wall time, which
 * the scan places in the zone.  That would not do for units below a day, where
 * PostgreSQL keeps the offset, and so tells the two halves of a repeated hour
 * apart.  But a date has no such hours.
 */
static RemoteExpr *
translate_instant_trunc(Scope *scope, const Call *call)
{
	const TimeField *field =
		find_time_field(constant_text(linitial(call->args)), true);
	Expr *arg = lsecond(call->args);
	RemoteExpr *time;

	if (field == NULL ||
		(!is_date_field(field) && !calls(arg, F_TIMESTAMPTZ_DATE)))
		return refuse(scope, "the result depends on the session's time zone");

	time = truncate_time(scope, field, wall_time_of(scope, arg, NULL, true));
	if (time != NULL)
		time->opaque = time->is_zoned = true;
	return time;
}

/* Translates extract and date_part of an instant. */
static RemoteExpr *
translate_instant_field(Scope *scope, const Call *call)
{
	const TimeField *field =
		find_time_field(constant_text(linitial(call->args)), false);
	Expr *arg = lsecond(call->args);

	if (!name_is_allowed(scope, "extract"))
		return NULL;
	if (is_epoch_field(linitial(call->args)) && call->type == NUMERICOID)
		return translate_epoch(scope, arg);
	if (field == NULL)
		return refuse(scope, "this field of a time is never sent");
	return cast_to(
		scope,
		extract_field(scope, field,
					  wall_time_of(scope, arg, NULL, is_date_field(field))),
		call->type);
}

/*
 * If an expression is an instant's date or wall time, or the start of its month
 * or the like, returns that instant.  *days is set to the most that the
 * expression can be less than it.  Otherwise returns NULL.
 */
static Expr *
nearby_instant(Expr *expr, int *days)
{
	const TimeField *field;

	*days = 1;
	if (calls(expr, F_DATE_TIMESTAMPTZ) || calls(expr, F_TIMESTAMP_TIMESTAMPTZ))
		return argument_of(expr, 0);
	if (!calls(expr, F_DATE_TRUNC_TEXT_TIMESTAMPTZ) ||
		(field = find_time_field(constant_text(argument_of(expr, 0)), true)) ==
			NULL)
		return NULL;
	*days = Max(field->seconds / SECS_PER_DAY, 1);
	return argument_of(expr, 1);
}

/* Tests that an instant is not beyond a value moved by some days. */
static RemoteExpr *
bound_instant(Scope *scope, Expr *instant, Expr *value, int days)
{
	TestSpec spec = {TEST_SCALAR, days < 0 ? COMPARE_AT_LEAST : COMPARE_AT_MOST,
					 .shift_days = days, .filter = true};

	return test_against_value(scope, spec, instant, value, InvalidOid);
}

/*
 * Returns a superset of the filter "expr <comparison> value" that an index on
 * the instant inside "expr" can serve.  Returns NIL if there is none.
 */
Sql *
instant_bounds(Scope *scope, Comparison comparison, Expr *expr, Expr *value)
{
	int days;
	Expr *instant = nearby_instant(expr, &days);
	List *bounds = NIL;

	if (instant == NULL || comparison == COMPARE_NOT_EQUAL ||
		!function_is_allowed(scope, get_func_name(((FuncExpr *) expr)->funcid)))
		return NIL;

	if (comparison != COMPARE_LESS && comparison != COMPARE_AT_MOST)
		bounds =
			list_make1(bound_instant(scope, instant, value, -ZONE_SLACK_DAYS));
	if (comparison != COMPARE_GREATER && comparison != COMPARE_AT_LEAST)
		bounds = lappend(bounds, bound_instant(scope, instant, value,
											   days + ZONE_SLACK_DAYS));
	if (list_member_ptr(bounds, NULL))
		return NIL;
	return sql_combine(sql_of_each(bounds), false);
}

/* clang-format off */
const FunctionFamily instant_functions[] = {
	{translate_at_time_zone, OP_WALL_TIME,
	 {F_TIMESTAMP_TIMESTAMPTZ, F_TIMEZONE_TEXT_TIMESTAMPTZ}},
	{translate_instant_date, OP_WALL_TIME, {F_DATE_TIMESTAMPTZ}},
	{translate_instant_trunc, OP_WALL_TIME, {F_DATE_TRUNC_TEXT_TIMESTAMPTZ}},
	{translate_instant_field, OP_WALL_TIME,
	 {F_EXTRACT_TEXT_TIMESTAMPTZ, F_DATE_PART_TEXT_TIMESTAMPTZ}},
	{NULL},
};
/* clang-format on */
