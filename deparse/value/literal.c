/*-------------------------------------------------------------------------
 *
 * literal.c
 *	  PostgreSQL's values as a source's literals.
 *
 * PostgreSQL has values that a source has not: NaN, infinity, years before
 * Christ, a thousand digits. Sending one as it is would get it rounded,
 * wrapped or read as NULL. So a value is first placed among those that the
 * source can hold, and a comparison is rewritten from where it lands.
 *
 * Each fit_ function returns that place, and sets the literal's text if the
 * place refers to one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "common/shortest_dec.h"
#include "common/string.h"
#include "compat.h"
#include "convert/convert.h"
#include "deparse/deparse.h"
#include "deparse/value/literal.h"
#include "dialect/dialect.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/memutils.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include <float.h>
#include <math.h>

/* Rounds down to a multiple of "unit", and says whether that lost anything. */
static Fit
round_down(int64 *microseconds, int64 unit)
{
	int64 excess = ((*microseconds % unit) + unit) % unit;

	*microseconds -= excess;
	return excess == 0 ? FIT_EXACT : FIT_BETWEEN;
}

/* Returns the step of the source's time literals, in microseconds. */
static int64
finest_time_unit(const Limits *limits)
{
	int64 unit = USECS_PER_SEC;

	for (int i = 0; i < limits->fraction_digits && unit > 1; i++)
		unit /= 10;
	return unit;
}

static int64
first_day_of(int year)
{
	return date2j(year, 1, 1) - POSTGRES_EPOCH_JDATE;
}

/* Tells whether the source lacks a day because of the Gregorian reform. */
bool
is_in_calendar_gap(const Limits *limits, int64 day)
{
	day += POSTGRES_EPOCH_JDATE;
	return limits->calendar_gap && day > date2j(1582, 10, 4) &&
		   day < date2j(1582, 10, 15);
}

/*
 * Prints a date or a timestamp. As in ISO 8601, the year before 1 is 0, and
 * the one before that is -0001.
 */
static char *
calendar_text(Datum value, Oid type)
{
	char *text = portable_text(value, type);
	char *era = strstr(text, " BC");
	char *rest;
	long year;

	if (era == NULL)
		return text;
	*era = '\0';
	year = strtol(text, &rest, 10) - 1;
	return psprintf("%s%04ld%s", year > 0 ? "-" : "", year, rest);
}

/*
 * Returns FIT_EXACT if a literal can name the day. A source that has infinite
 * dates has as many finite ones as a timestamp does.
 */
static Fit
fit_day(const Dialect *dialect, int64 day)
{
	const Limits *limits = dialect->limits;

	if (limits->any_year || dialect_has(dialect, FEATURE_NONFINITE))
		return day < TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE ? FIT_EXACT
																 : FIT_UNKNOWN;
	if (day < first_day_of(Max(limits->first_year, 1)))
		return limits->first_year > 0 ? FIT_BELOW : FIT_UNKNOWN;
	if (day >= first_day_of((limits->last_year ? limits->last_year : 9999) + 1))
		return limits->last_year > 0 ? FIT_ABOVE : FIT_UNKNOWN;
	return is_in_calendar_gap(limits, day) ? FIT_UNKNOWN : FIT_EXACT;
}

static Fit
fit_unix_time(Timestamp time, char **text)
{
	int64 microseconds = time + UNIX_EPOCH_USECS;

	if (microseconds < 0 || microseconds / USECS_PER_SEC >= UNIX_TIME_LIMIT)
		return beyond(microseconds < 0);

	*text = psprintf(INT64_FORMAT, microseconds / USECS_PER_SEC);
	if (microseconds % USECS_PER_SEC != 0)
		*text =
			psprintf("%s.%06d", *text, (int) (microseconds % USECS_PER_SEC));
	return FIT_EXACT;
}

/*
 * Places a date or a timestamp. An instant is printed in UTC, or as Unix time.
 */
static Fit
fit_dated(const Dialect *dialect, ValueClass class, Datum value, Oid type,
		  char **text)
{
	Timestamp time = type == DATEOID ? 0 : DatumGetTimestamp(value);
	int64 day = type == DATEOID
					? DatumGetDateADT(value)
					: time / USECS_PER_DAY - (time % USECS_PER_DAY < 0 ? 1 : 0);
	Fit fit;

	if (type == DATEOID ? DATE_NOT_FINITE(day) : TIMESTAMP_NOT_FINITE(time))
		return beyond(day < 0);
	if ((fit = fit_day(dialect, day)) != FIT_EXACT)
		return fit;

	if (type == DATEOID)
		time = day * USECS_PER_DAY;
	if (class == CLASS_DATE)
	{
		*text = calendar_text(DateADTGetDatum((DateADT) day), DATEOID);
		return round_down(&time, USECS_PER_DAY);
	}
	if (is_unix_time(dialect, class))
		return fit_unix_time(time, text);
	fit = round_down(&time, finest_time_unit(dialect->limits));
	*text = calendar_text(TimestampGetDatum(time), TIMESTAMPOID);
	return fit;
}

/* Places a time of day or an interval. */
static Fit
fit_duration(const Limits *limits, ValueClass class, Datum value, Oid type,
			 char **text)
{
	Interval span = {0};
	int64 hours = class == CLASS_TIME ? HOURS_PER_DAY : limits->interval_hours;
	Fit fit;

	if (type == TIMEOID)
		span.time = DatumGetTimeADT(value);
	else
	{
		/* Intervals compare as if every month had thirty days. */
		const Interval *given = DatumGetIntervalP(value);
		int64 days = (int64) given->month * DAYS_PER_MONTH + given->day +
					 given->time / USECS_PER_DAY;

		if (pg_mul_s64_overflow(days, USECS_PER_DAY, &span.time) ||
			pg_add_s64_overflow(span.time, given->time % USECS_PER_DAY,
								&span.time))
			return beyond(days < 0);
	}

	if (hours > 0 && span.time >= hours * USECS_PER_HOUR)
		return FIT_ABOVE;
	if (class == CLASS_TIME && span.time < 0)
		return FIT_BELOW;
	if (hours > 0 && span.time <= -hours * USECS_PER_HOUR)
		return FIT_BELOW;

	fit = round_down(&span.time, finest_time_unit(limits));
	*text = class == CLASS_TIME
				? portable_text(TimeADTGetDatum(span.time), TIMEOID)
				: portable_text(IntervalPGetDatum(&span), INTERVALOID);
	return fit;
}

/* This is 2^63, which a double holds exactly. */
#define INT64_LIMIT 9223372036854775808.0

/* Prints a value in a form that depends on no setting. */
char *
portable_text(Datum value, Oid type)
{
	StringInfoData text;

	initStringInfo(&text);
	append_portable_text(&text, value, type);
	return finish_text(&text);
}

/* Prints a typed literal for a PostgreSQL source. */
static const char *
builtin_literal(const Dialect *dialect, Datum value, Oid type)
{
	StringInfoData text;
	StringInfoData sql;

	initStringInfo(&text);
	append_postgres_text(&text, value, type);
	if (type == INT4OID && DatumGetInt32(value) >= 0)
		return finish_text(&text);

	initStringInfo(&sql);
	append_string(&sql, dialect, text.data);
	appendStringInfo(&sql, "::%s", format_type_with_typemod(type, -1));
	pfree(text.data);
	return finish_text(&sql);
}

static bool
numeric_is_finite(Datum value)
{
	return !numeric_is_nan(DatumGetNumeric(value)) &&
		   !numeric_is_inf(DatumGetNumeric(value));
}

static int
numeric_display_scale(Datum value)
{
	return DatumGetInt32(DirectFunctionCall1(numeric_scale, value));
}

static int
digits_before_point(const char *number)
{
	return (int) strcspn(number + strspn(number, "-0"), ".");
}

/* Returns the greatest multiple of 10^-scale that is not above the value. */
static Datum
numeric_floor_at(Datum value, int scale)
{
	Datum cut = DirectFunctionCall2(numeric_trunc, value, Int32GetDatum(scale));

	if (DatumGetBool(DirectFunctionCall2(numeric_le, cut, value)))
		return cut;
	return DirectFunctionCall2(
		numeric_sub, cut, NumericGetDatum(int64_div_fast_to_numeric(1, scale)));
}

/* Places a numeric among the source's integers or decimals. */
static Fit
fit_numeric(const Limits *limits, ValueRange range, Datum value, char **text)
{
	Datum nearest = value;
	int digits;
	int scale;

	*text = portable_text(value, NUMERICOID);
	if (!numeric_is_finite(value))
		return beyond(**text == '-');

	if (range.scale != UNBOUNDED && numeric_display_scale(value) > range.scale)
	{
		nearest = numeric_floor_at(value, range.scale);
		*text = portable_text(nearest, NUMERICOID);
	}

	digits = digits_before_point(*text);
	scale = numeric_display_scale(nearest);
	if (limits->rounds_comparisons || limits->short_digits > 0)
		scale = Max(scale, range.scale);

	if (range.class == CLASS_INT)
	{
		errno = 0;
		if (strtoi64(*text, NULL, 10) != 0 && errno == ERANGE)
			return beyond(**text == '-');
	}
	else if (digits + scale > limits->decimal_digits ||
			 limits->short_digits > 0)
	{
		/* Some sources refuse a listed decimal wider than the operand. */
		if (is_bounded(range) && digits > whole_digits(range))
			return beyond(**text == '-');
		if (digits + scale > limits->decimal_digits)
			return FIT_UNKNOWN;
	}

	return DatumGetBool(DirectFunctionCall2(numeric_eq, nearest, value))
			   ? FIT_EXACT
			   : FIT_BETWEEN;
}

static Fit
fit_float_to_integers(double value, char **text)
{
	if (isnan(value) || value >= INT64_LIMIT || value < -INT64_LIMIT)
		return beyond(value < 0);

	*text = psprintf(INT64_FORMAT, (int64) floor(value));
	return floor(value) == value ? FIT_EXACT : FIT_BETWEEN;
}

static char *
float_text(const Syntax *syntax, double value)
{
	StringInfoData text;

	initStringInfo(&text);
	if (syntax->append_float != NULL)
		syntax->append_float(&text, value);
	else
	{
		/* Without an exponent it would be read as a decimal. */
		appendStringInfoString(&text, double_to_shortest_decimal(value));
		if (strchr(text.data, 'e') == NULL)
			appendStringInfoString(&text, "e0");
	}
	return finish_text(&text);
}

/* Places a float among the source's integers, reals or doubles. */
static Fit
fit_float(const Dialect *dialect, ValueClass class, double value, char **text)
{
	const Syntax *syntax = dialect->syntax;
	double largest = class == CLASS_FLOAT4 ? FLT_MAX : DBL_MAX;
	double nearest = value;

	if (class == CLASS_INT)
		return fit_float_to_integers(value, text);
	if (isnan(value))
		return FIT_ABOVE;

	/* These forms are right whether or not the source has infinities. */
	if (isinf(value))
	{
		*text = float_text(syntax, copysign(largest, value));
		return value > 0 ? FIT_INFINITY : FIT_NEG_INFINITY;
	}

	if (class == CLASS_FLOAT4 && fabs(value) <= largest)
	{
		float single = (float) value;

		nearest = single > value ? nextafterf(single, -FLT_MAX) : single;
	}
	if (dialect->limits->normal_floats && fpclassify(nearest) == FP_SUBNORMAL)
		return FIT_UNKNOWN;

	*text = float_text(syntax, nearest);
	return nearest == value ? FIT_EXACT : FIT_BETWEEN;
}

bool
text_is_ascii(Datum string)
{
	char *copy = TextDatumGetCString(string);
	bool ascii = pg_is_ascii(copy);

	pfree(copy);
	return ascii;
}

/*
 * Tells whether a string's literal has a type that others cannot be mixed
 * with.
 */
bool
is_national_literal(const Dialect *dialect, ValueClass class, Datum value)
{
	return has_quirk(dialect, QUIRK_NATIONAL_LITERALS) && class == CLASS_TEXT &&
		   !text_is_ascii(value);
}

/*
 * Looks for a character from U+E000 up, by the byte that begins it in UTF-8.
 */
static bool
has_high_character(const char *string)
{
	return strpbrk(pg_server_to_any(string, (int) strlen(string), PG_UTF8),
				   "\xEE\xEF\xF0\xF1\xF2\xF3\xF4") != NULL;
}

/*
 * Places text or bytes. A char(n) is sent without padding, as its columns are.
 */
static Fit
fit_string(const Dialect *dialect, Datum value, Oid type, char **text)
{
	char *string = portable_text(value, type);
	size_t length = strlen(string);
	size_t longest = dialect->limits->string_bytes;

	while (type == BPCHAROID && length > 0 && string[length - 1] == ' ')
		string[--length] = '\0';

	if (length == 0 && has_quirk(dialect, QUIRK_EMPTY_IS_NULL))
		return FIT_BELOW;
	if ((longest > 0 && length > longest) ||
		(dialect->limits->misses_high_characters && has_high_character(string)))
		return FIT_UNKNOWN;

	*text = type == BYTEAOID ? string : quoted_string(dialect, string);
	return FIT_EXACT;
}

/* Prints NaN or an infinity for a source that has them, or returns NULL. */
static char *
nonfinite_text(const Dialect *dialect, ValueClass class, Datum value, Oid type)
{
	double number;

	if (dialect_has(dialect, FEATURE_NONFINITE) &&
		(type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID))
	{
		bool is_infinite = type == DATEOID
							   ? DATE_NOT_FINITE(DatumGetDateADT(value))
							   : TIMESTAMP_NOT_FINITE(DatumGetTimestamp(value));

		return is_infinite ? portable_text(value, type) : NULL;
	}
	if (!(class & CLASSES_FLOAT) || (type != FLOAT4OID && type != FLOAT8OID))
		return NULL;

	number = type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value);
	return isfinite(number)
			   ? NULL
			   : psprintf("CAST('%s' AS DOUBLE)", portable_text(value, type));
}

/* Places a value of any type, and prints the text that OP_LITERAL takes. */
static Fit
fit_text_form(const Dialect *dialect, ValueRange range, Datum value, Oid type,
			  char **text)
{
	const Limits *limits = dialect->limits;

	if (dialect_has(dialect, FEATURE_NONFINITE | FEATURE_NONFINITE_FLOATS) &&
		(*text = nonfinite_text(dialect, range.class, value, type)) != NULL)
		return FIT_EXACT;

	switch (class_of_type(type))
	{
		case CLASS_DECIMAL:
			return fit_numeric(limits, range, value, text);
		case CLASS_FLOAT4:
			return fit_float(dialect, range.class, DatumGetFloat4(value), text);
		case CLASS_FLOAT8:
			return fit_float(dialect, range.class, DatumGetFloat8(value), text);
		case CLASS_DATE:
		case CLASS_TIMESTAMP:
		case CLASS_TIMESTAMPTZ:
			return fit_dated(dialect, range.class, value, type, text);
		case CLASS_TIME:
		case CLASS_INTERVAL:
			return fit_duration(limits, range.class, value, type, text);
		case CLASS_TEXT:
		case CLASS_BYTES:
			return fit_string(dialect, value, type, text);
		default:
			*text = portable_text(value, type);
			return FIT_EXACT;
	}
}

/* Turns that text into the dialect's literal. */
static const char *
spell_literal(const Dialect *dialect, const Rule *rule, ValueRange range,
			  const char *text)
{
	const char *special =
		dialect->syntax->special_literal
			? dialect->syntax->special_literal(range.class, range.scale, text)
			: NULL;

	if (special != NULL)
		return special;
	return strcmp(rule->sql, "$1") == 0 ? text
										: fill_template(rule->sql, text, NULL);
}

/*
 * Places a value in a range of a class that it can be compared with.  *literal
 * is set where the result speaks of one.
 */
Fit
fit_value(Product product, ValueRange range, Datum value, Oid type,
		  const char **literal)
{
	const Rule *rule;
	char *text = NULL;
	Fit fit;

	if (dialect_has(product.dialect, FEATURE_BUILTINS))
	{
		if (type == NUMERICOID && has_flaw(product, FLAW_FINITE_NUMERICS) &&
			numeric_is_inf(DatumGetNumeric(value)))
			return FIT_UNKNOWN;
		*literal = builtin_literal(product.dialect, value, type);
		return FIT_EXACT;
	}

	rule = dialect_rule(product, OP_LITERAL, range.class, NULL);
	if (rule == NULL)
		return FIT_UNKNOWN;

	fit = fit_text_form(product.dialect, range, value, type, &text);
	if (text != NULL)
		*literal = spell_literal(product.dialect, rule, range, text);
	return fit;
}

/* Returns a literal for just this value, or NULL.  Other types go as text. */
const char *
exact_literal(Product product, Datum value, Oid type)
{
	const char *literal = NULL;

	if (!dialect_rule(product, OP_LITERAL, class_of_type(type), NULL) &&
		!(class_of_type(type) & (CLASS_BYTES | CLASS_TIMESTAMPTZ)))
	{
		value = CStringGetTextDatum(portable_text(value, type));
		type = TEXTOID;
	}
	return fit_value(product, range_of_value(value, type), value, type,
					 &literal) == FIT_EXACT
			   ? literal
			   : NULL;
}

/* Returns the range that holds all values of a local type. */
ValueRange
range_of_type(Oid type)
{
	ValueRange range = {class_of_type(type), UNBOUNDED, UNBOUNDED};

	if (range.class == CLASS_INT)
	{
		range.size = type == INT2OID ? 5 : type == INT4OID ? 10 : 19;
		range.scale = 0;
	}
	return range;
}

/* Returns the narrowest range that holds a value. */
ValueRange
range_of_value(Datum value, Oid type)
{
	ValueRange range = range_of_type(type);

	if (range.class == CLASS_DECIMAL && numeric_is_finite(value))
		range.scale = numeric_display_scale(value);

	if (range.scale != UNBOUNDED)
		range.size = range.scale +
					 Max(digits_before_point(portable_text(value, type)), 1);
	else if (range.class == CLASS_TEXT)
		range.size = pg_mbstrlen(portable_text(value, type));
	return range;
}

/* Tells whether a string can be had in an encoding. Zero stands for any. */
bool
encoding_holds(int encoding, Datum string)
{
	char *local;
	char *utf8;
	int length;
	int room;

	if (encoding == 0)
		return true;

	local = TextDatumGetCString(string);
	utf8 = pg_server_to_any(local, (int) strlen(local), PG_UTF8);
	length = (int) strlen(utf8);
	room = (int) Min((Size) length * MAX_CONVERSION_GROWTH + 1, MaxAllocSize);
	return pg_do_encoding_conversion_buf(
			   FindDefaultConversionProc(PG_UTF8, encoding), PG_UTF8, encoding,
			   (unsigned char *) utf8, length, palloc(room), room,
			   true) == length;
}

const char *
null_literal(Product product, Oid type)
{
	if (dialect_has(product.dialect, FEATURE_BUILTINS))
		return psprintf("NULL::%s", format_type_with_typemod(type, -1));
	return "NULL";
}

/* Prints a UUID, given as its usual text, in the form that a column holds. */
char *
stored_uuid_literal(Product product, const StoredForm *form,
					const char *canonical)
{
	char *stored = uuid_as_stored(form, canonical);
	const char *literal = NULL;

	if (form->as != STORED_BYTES)
		return quoted_string(product.dialect, stored);
	if (fit_value(product, range_of_type(BYTEAOID),
				  DirectFunctionCall1(
					  byteain, CStringGetDatum(psprintf("\\x%s", stored))),
				  BYTEAOID, &literal) != FIT_EXACT)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("this source cannot be sent a UUID as bytes"));
	return unconstify(char *, literal);
}
