/*-------------------------------------------------------------------------
 *
 * native_time.c
 *	  Functions that depend on a time zone, for a source that is PostgreSQL.
 *
 * Such a source is sent the zone's offsets for all times; see value/zone.c. So
 * it can turn any instant into a wall time and back, without its own time zone
 * database. A function of an instant is then sent as the same function of the
 * wall time.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "deparse/expr/translator.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"

/* Returns the instant at which clocks with some offset show a wall time. */
static RemoteExpr *
at_offset(RemoteExpr *wall_time, RemoteExpr *offset)
{
	if (wall_time == NULL || offset == NULL)
		return NULL;
	return remote_expr(sql_fill2("timezone($2 * interval '1 second', $1)",
								 wall_time->sql, offset->sql),
					   TIMESTAMPTZOID, range_of_type(TIMESTAMPTZOID));
}

/* Returns the instant that a wall time stands for.  A NULL zone is the session's. */
RemoteExpr *
place_in_zone(Scope *scope, RemoteExpr *wall_time, const char *zone)
{
	Assert(scope->translator->has_all_types);
	return at_offset(wall_time,
					 look_up_in_zone(scope, ZONE_WALL_OFFSET, wall_time, zone));
}

/* Returns a constant's string in lower case, or "" for any other argument. */
static char *
lowered_constant(Expr *expr)
{
	const char *text = constant_text(expr);

	return text != NULL ? asc_tolower(text, strlen(text)) : "";
}

/* Returns the DTK_ code of a call's unit or field, or refuses with -1. */
static int
unit_of(Scope *scope, const Call *call)
{
	int unit;

	if (DecodeUnits(0, lowered_constant(linitial(call->args)), &unit) ==
			UNITS ||
		DecodeSpecial(0, lowered_constant(linitial(call->args)), &unit) ==
			UNITS)
		return unit;
	refuse(scope, "the unit of time is unknown or not a constant");
	return -1;
}

/* Tells whether the date alone decides a unit or a field. */
static bool
is_date_unit(int unit)
{
	return unit != DTK_HOUR && unit != DTK_MINUTE && unit != DTK_SECOND &&
		   unit != DTK_MILLISEC && unit != DTK_MICROSEC && unit != DTK_JULIAN;
}

/*
 * Sends a call as another function, which has a wall time in place of the
 * argument at "position".  The other argument is a constant.
 */
static RemoteExpr *
call_on_wall_time(Scope *scope, const Call *call, Oid function, int position,
				  RemoteExpr *time)
{
	RemoteExpr *constant =
		translate_value(scope, list_nth(call->args, 1 - position));
	Oid type = call->type == TIMESTAMPTZOID ? TIMESTAMPOID : call->type;

	if (time == NULL || constant == NULL ||
		!source_shares_function(scope, function))
		return NULL;
	return remote_expr(
		native_call_sql(
			&(Call){function}, NULL,
			list_insert_nth(list_make1(constant->sql), position, time->sql)),
		type, range_of_type(type));
}

/*
 * Translates date_trunc.  Below a day the instant keeps its offset.  Otherwise,
 * in the session's zone, the result stays a wall time until something has to
 * compute with it.
 */
static RemoteExpr *
native_trunc(Scope *scope, const Call *call)
{
	Expr *arg = lsecond(call->args);
	int unit = unit_of(scope, call);
	const char *zone = NULL;
	RemoteExpr *time;

	if (unit < 0 || (list_length(call->args) > 2 &&
					 (zone = constant_zone(scope, lthird(call->args))) == NULL))
		return NULL;

	time =
		call_on_wall_time(scope, call, F_DATE_TRUNC_TEXT_TIMESTAMP, 1,
						  wall_time_of(scope, arg, zone, is_date_unit(unit)));
	if (time == NULL)
		return NULL;
	if (!is_date_unit(unit))
		return at_offset(
			time, zone_offset(scope, translate_utc_time(scope, arg), zone, 0));
	if (zone != NULL)
		return place_in_zone(scope, time, zone);
	time->opaque = time->is_zoned = true;
	return time;
}

/* Translates AT TIME ZONE.  Only UTC is sure to be the same at the source. */
static RemoteExpr *
native_at_time_zone(Scope *scope, const Call *call)
{
	const char *zone = constant_zone(scope, linitial(call->args));
	Expr *arg = lsecond(call->args);

	if (zone == NULL)
		return NULL;
	if (is_utc(zone))
		return call_in_any_session(scope, call, true);
	if (call->type == TIMESTAMPOID)
		return wall_time_of(scope, arg, zone, false);
	return place_in_zone(scope, translate_value(scope, arg), zone);
}

/*
 * Translates extract for a release that lacks it, through date_part.  Such a
 * release has no numeric for the year of an infinite instant.
 */
static RemoteExpr *
field_by_rules(Scope *scope, const Call *call, int unit)
{
	RemoteExpr *field = call_by_rules(scope, call);
	RemoteExpr *instant;

	if (field == NULL || unit != DTK_YEAR)
		return field;
	if ((instant = translate_value(scope, lsecond(call->args))) == NULL)
		return NULL;
	add_recheck(scope, sql_fill1("NOT isfinite($1)", instant->sql),
				"the source has no number for an infinite year");
	return with_sql(field, sql_fill2("CASE WHEN isfinite($1) THEN $2 END",
									 instant->sql, field->sql));
}

/* Translates extract and date_part. */
static RemoteExpr *
native_field(Scope *scope, const Call *call)
{
	Oid function = call->type == NUMERICOID ? F_EXTRACT_TEXT_TIMESTAMP
											: F_DATE_PART_TEXT_TIMESTAMP;
	RemoteExpr *result;
	int unit;

	/* The epoch is the one field that needs no zone. */
	if (is_epoch_field(linitial(call->args)))
		return call_in_any_session(scope, call, true);

	if ((unit = unit_of(scope, call)) < 0)
		return NULL;
	if (unit == DTK_TZ || unit == DTK_TZ_HOUR || unit == DTK_TZ_MINUTE)
		return refuse(scope, "this field of a time is never sent");

	result = call_on_wall_time(
		scope, call, function, 1,
		wall_time_of(scope, lsecond(call->args), NULL, is_date_unit(unit)));
	return result != NULL ? result : field_by_rules(scope, call, unit);
}

/*
 * Translates to_char.  Its format must not name the zone or ask for the
 * locale's words, nor hold what only some releases understand.
 */
static RemoteExpr *
native_format(Scope *scope, const Call *call)
{
	static const char *const unsent[] = {"tz", "of", "tm", "ff", "sssss", "\\"};
	const char *format = lowered_constant(lsecond(call->args));

	if (*format == '\0' || !pg_is_ascii(format))
		return refuse(scope, "the format is not a constant in ASCII");
	for (size_t i = 0; i < lengthof(unsent); i++)
	{
		if (strstr(format, unsent[i]) != NULL)
			return refuse(scope,
						  "the format depends on the session or the version");
	}
	return call_on_wall_time(
		scope, call, F_TO_CHAR_TIMESTAMP_TEXT, 0,
		translate_wall_time(
			scope, linitial(call->args),
			format_shows_only_date(constant_text(lsecond(call->args)))));
}

/* Translates an instant plus or minus hours, which is the same in any zone. */
static RemoteExpr *
native_shift(Scope *scope, const Call *call)
{
	const Const *span = lsecond(call->args);

	if (!IsA(span, Const) || span->constisnull ||
		DatumGetIntervalP(span->constvalue)->month != 0 ||
		DatumGetIntervalP(span->constvalue)->day != 0)
		return refuse(scope, "the result depends on the session's time zone");
	return call_in_any_session(scope, call, true);
}

/* Translates the cast of a date or a timestamp to an instant. */
static RemoteExpr *
native_instant(Scope *scope, const Call *call)
{
	RemoteExpr *arg = translate_value(scope, linitial(call->args));

	return place_in_zone(scope, cast_to(scope, arg, TIMESTAMPOID), NULL);
}

/* Translates the cast of an instant to time. */
static RemoteExpr *
native_time_of_day(Scope *scope, const Call *call)
{
	return cast_to(
		scope, wall_time_of(scope, linitial(call->args), NULL, false), TIMEOID);
}

/* Returns this file's translator for a function, or NULL if it has none. */
CallTranslator
native_time_translator(Oid function)
{
	switch (function)
	{
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
			return native_trunc;
		case F_TIMEZONE_TEXT_TIMESTAMP:
		case F_TIMEZONE_TEXT_TIMESTAMPTZ:
			return native_at_time_zone;
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
			return native_field;
		case F_TO_CHAR_TIMESTAMP_TEXT:
		case F_TO_CHAR_TIMESTAMPTZ_TEXT:
			return native_format;
		case F_TIMESTAMPTZ_PL_INTERVAL:
		case F_TIMESTAMPTZ_MI_INTERVAL:
			return native_shift;
		case F_TIMESTAMPTZ_DATE:
		case F_TIMESTAMPTZ_TIMESTAMP:
			return native_instant;
		case F_TIME_TIMESTAMPTZ:
			return native_time_of_day;
		default:
			return NULL;
	}
}
