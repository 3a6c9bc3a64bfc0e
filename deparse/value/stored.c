/*-------------------------------------------------------------------------
 *
 * stored.c
 *	  Checking a local value on its way into a remote column.
 *
 * Most sources refuse a value that does not fit, and need no help. What is
 * checked here is what a source would cut, turn into NULL, or replace by
 * another value without an error.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "compat.h"
#include "connection/stream.h"
#include "deparse/value/literal.h"
#include "deparse/value/stored.h"
#include "mb/pg_wchar.h"
#include "metadata/metadata.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

static int
type_flags(const StoredColumn *column)
{
	return column->metadata->mapped.rule->flags;
}

/*
 * Tells whether a column would lose trailing spaces that matter. One that is
 * declared as char(n) keeps its meaning without them.
 */
static bool
drops_spaces(const StoredColumn *column)
{
	return (type_flags(column) & TYPE_TRIMMED) && column->class == CLASS_TEXT &&
		   column->type != BPCHAROID &&
		   column->metadata->mapped.type != BPCHAROID;
}

static bool
drops_time_of_day(const StoredColumn *column)
{
	return (column->class & CLASSES_TIMESTAMP) &&
		   column->metadata->mapped.rule->class == CLASS_DATE;
}

/* Tells whether the column's type replaces some values by others. */
static bool
may_be_replaced(const StoredColumn *column)
{
	return (type_flags(column) &
			(TYPE_LABEL | TYPE_LABELS | TYPE_YEAR | TYPE_PADDED |
			 TYPE_JSON_DOUBLES | TYPE_PARSES_NUMBERS)) ||
		   drops_spaces(column) || drops_time_of_day(column);
}

/* Requires a value of an ENUM or a SET to be spelled as the source would. */
static void
check_labels(const StoredColumn *column, Datum value)
{
	char *text = portable_text(value, column->type);
	size_t length = strlen(text);

	/* EXPLAIN asks the source nothing. */
	if (!OidIsValid(column->remote.serverid))
		return;

	while (column->type == BPCHAROID && length > 0 && text[length - 1] == ' ')
		text[--length] = '\0';
	if (labels_spell(column->remote, column->table, column->metadata, text))
		return;

	reject_stored_value(
		column, ERRCODE_INVALID_TEXT_REPRESENTATION,
		psprintf(type_flags(column) & TYPE_LABELS
					 ? "\"%s\" is not a list of its labels, in their order"
					 : "\"%s\" is not one of its labels",
				 text));
}

/*
 * Refuses a year of two digits. As a number, zero is the year 0000, while as a
 * string it would be 2000.
 */
static void
check_year(const StoredColumn *column, Datum value)
{
	const char *text = portable_text(value, column->type);
	double year = strtod(text, NULL);

	if (year < 100 && (year != 0 || (column->class != CLASS_INT &&
									 strcmp(text, "0000") != 0)))
		reject_stored_value(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
							"the source would add a century to the year");
}

static bool
numerics_are_equal(Datum number, const char *text)
{
	return DatumGetBool(DirectFunctionCall2(
		numeric_eq, number,
		DirectFunctionCall3(numeric_in, CStringGetDatum(text),
							ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1))));
}

/*
 * Tells whether a number is an integer of 64 bits, or prints as a double does.
 */
static bool
fits_json_number(Datum number)
{
	const char *text = portable_text(number, NUMERICOID);
	double nearest;
	char *end;

	errno = 0;
	if (text[0] == '-')
		(void) strtoi64(text, &end, 10);
	else
		(void) strtou64(text, &end, 10);
	if (errno == 0 && *end == '\0')
		return true;

	nearest = strtod(text, NULL);
	return isfinite(nearest) &&
		   numerics_are_equal(number, double_to_shortest_decimal(nearest));
}

static void
check_json_numbers(const StoredColumn *column, Datum value)
{
	JsonbIterator *iterator = JsonbIteratorInit(&DatumGetJsonbP(value)->root);
	JsonbIteratorToken token;
	JsonbValue member;

	while ((token = JsonbIteratorNext(&iterator, &member, false)) != WJB_DONE)
	{
		if ((token == WJB_VALUE || token == WJB_ELEM) &&
			member.type == jbvNumeric &&
			!fits_json_number(NumericGetDatum(member.val.numeric)))
			reject_stored_value(
				column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
				"the source would round a number in the document");
	}
}

/*
 * If a column of TYPE_PARSES_NUMBERS would store this text as a number, returns
 * the text that would be read back.  Otherwise returns NULL.
 */
static const char *
parsed_number(const StoredColumn *column, const char *text)
{
	const MappedType *declared = column->metadata->mapped.declared;
	bool has_integers = declared->rule->class != CLASS_FLOAT8;
	char *end;
	char *integer_end;
	double number;
	int64 integer;

	/* This rules out the words and the hex digits that strtod accepts. */
	if (text[strspn(text, "0123456789+-.eE \t\n\v\f\r")] != '\0')
		return NULL;

	/* The source's parser rounds twice, to a long double first. */
	number = (double) strtold(text, &end);
	if (end == text || end[strspn(end, " \t\n\v\f\r")] != '\0')
		return NULL;

	errno = 0;
	integer = strtoi64(text, &integer_end, 10);
	if (has_integers && errno == 0 && integer_end == end)
		return psprintf(INT64_FORMAT, integer);
	if (has_integers && number == rint(number) && FLOAT8_FITS_IN_INT64(number))
		return psprintf(INT64_FORMAT, (int64) number);

	/* Zero loses its sign, and a whole double is read with a point. */
	text = double_to_shortest_decimal(number == 0 ? 0 : number);
	return strpbrk(text, ".eI") != NULL ? text : psprintf("%s.0", text);
}

/* Refuses text that would come back in another spelling, as "007" does as 7. */
static void
check_not_parsed(const StoredColumn *column, Datum value)
{
	const char *text = portable_text(value, column->type);
	const char *number;

	if (column->type == UUIDOID)
	{
		char *digits = palloc0(2 * UUID_LEN + 1);

		hex_encode(DatumGetPointer(value), UUID_LEN, digits);
		text = digits;
	}
	if ((number = parsed_number(column, text)) == NULL)
		return;

	/* In jsonb, a number is the same however it is spelled. */
	if (column->type == JSONBOID
			? numerics_are_equal(DirectFunctionCall1(jsonb_numeric, value),
								 number)
			: strcmp(text, number) == 0)
		return;
	reject_stored_value(
		column, ERRCODE_INVALID_TEXT_REPRESENTATION,
		psprintf("the source would store \"%s\" as the number %s", text,
				 number));
}

static bool
ends_in_space(const text *string)
{
	size_t length = VARSIZE_ANY_EXHDR(string);

	return length > 0 && VARDATA_ANY(string)[length - 1] == ' ';
}

/* Raises an error for a value that the column's type would replace. */
static void
check_not_replaced(const StoredColumn *column, Datum value)
{
	int flags = type_flags(column);

	if (flags & (TYPE_LABEL | TYPE_LABELS))
		check_labels(column, value);
	else if (flags & TYPE_YEAR)
		check_year(column, value);
	else if (flags & TYPE_PARSES_NUMBERS)
		check_not_parsed(column, value);
	else if ((flags & TYPE_JSON_DOUBLES) && column->type == JSONBOID)
		check_json_numbers(column, value);
	else if ((flags & TYPE_PADDED) && column->class == CLASS_BYTES &&
			 (int) VARSIZE_ANY_EXHDR(DatumGetByteaPP(value)) <
				 column->metadata->mapped.size)
		reject_stored_value(column, ERRCODE_STRING_DATA_LENGTH_MISMATCH,
							"the source would pad the value with zeros");
	else if (drops_spaces(column) && ends_in_space(DatumGetTextPP(value)))
		reject_stored_value(column, ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
							"the source would drop the spaces at the end");
	else if (drops_time_of_day(column) &&
			 !TIMESTAMP_NOT_FINITE(DatumGetTimestamp(value)) &&
			 DatumGetTimestamp(value) % USECS_PER_DAY != 0)
		reject_stored_value(column, ERRCODE_DATETIME_VALUE_OUT_OF_RANGE,
							"the source would drop the time of day");
}

static const Dialect *
dialect_of(const StoredColumn *column)
{
	return column->table->product.dialect;
}

const char *
code_page_of(const Dialect *dialect, const ColumnMetadata *column)
{
	const char *dot =
		column->collation != NULL ? strrchr(column->collation, '.') : NULL;

	return dot && writes_have(dialect, WRITE_CODE_PAGES) ? dot + 1 : NULL;
}

/* Tells whether the source would let some unfit value of a column pass. */
static bool
needs_guard(const StoredColumn *column)
{
	const Dialect *dialect = dialect_of(column);
	ValueClass remote = column->metadata->mapped.rule->class;

	if (dialect_has(dialect, FEATURE_BUILTINS))
		return false;
	if (column->class & (CLASSES_DATED | CLASS_TIME | CLASS_INTERVAL))
		return true;
	if (column->class & (CLASS_TEXT | CLASS_BYTES) &&
		has_quirk(dialect, QUIRK_EMPTY_IS_NULL))
		return true;
	if (column->class == CLASS_TEXT && code_page_of(dialect, column->metadata))
		return true;
	if (column->class == CLASS_DECIMAL && remote == CLASS_DECIMAL &&
		column->metadata->local_typmod != column->metadata->mapped.typmod)
		return true;
	return writes_have(dialect, WRITE_LENIENT) &&
		   (column->class & (CLASSES_NUMBER | CLASS_TEXT));
}

StoredColumn *
stored_columns(const TableMetadata *table)
{
	StoredColumn *columns = palloc0(table->ncolumns * sizeof(StoredColumn));

	for (int i = 0; i < table->ncolumns; i++)
	{
		const ColumnMetadata *metadata = &table->columns[i];

		Oid type;

		if (metadata->local_name == NULL)
			continue;

		type = getBaseType(metadata->local_type);
		columns[i] = (StoredColumn){
			table, metadata,
			i,	   quoted_identifier(table->product.dialect, metadata->name),
			type,  class_of_type(type)};
		get_typlenbyval(type, &columns[i].length, &columns[i].by_value);
		columns[i].is_checked = may_be_replaced(&columns[i]);
		columns[i].is_guarded =
			columns[i].is_checked || needs_guard(&columns[i]);
	}
	return columns;
}

void
bind_to_source(StoredColumn *columns, const TableMetadata *table, Remote remote)
{
	SourceZone *zone = source_zone(remote);

	for (int i = 0; i < table->ncolumns; i++)
	{
		columns[i].remote = remote;
		if (columns[i].name != NULL &&
			(columns[i].metadata->mapped.rule->flags & TYPE_UNIX_TIME))
			columns[i].zone = zone;
	}
}

/* Raises the error for a value that cannot be written. */
void
reject_stored_value(const StoredColumn *column, int sqlstate,
					const char *reason)
{
	ereport(
		ERROR, errcode(sqlstate),
		errmsg("could not write column \"%s\" of foreign table \"%s\": %s",
			   column->metadata->local_name, column->table->local_name, reason),
		errdetail("The remote column is of type %s.",
				  column->metadata->remote_type ? column->metadata->remote_type
												: "unknown"));
}

/* Rounds a time to the column's precision, since some sources would cut it. */
static int64
rounded_time(const StoredColumn *column, int64 microseconds)
{
	const MappedType *mapped = &column->metadata->mapped;
	int64 unit = USECS_PER_SEC;

	if (mapped->rule->modifier != MODIFIER_FRACTION)
		return microseconds;
	if (mapped->scale == UNBOUNDED &&
		!writes_have(dialect_of(column), WRITE_WHOLE_SECONDS))
		return microseconds;

	for (int i = 0; i < mapped->scale && unit > 1; i++)
		unit /= 10;
	return (microseconds + (microseconds < 0 ? -unit : unit) / 2) / unit * unit;
}

/* Refuses a day that the source's calendar lacks. */
static void
check_day(const StoredColumn *column, int64 day)
{
	const Limits *limits = dialect_of(column)->limits;

	if (limits->last_year == 0 ||
		!(column->metadata->mapped.rule->class & CLASSES_DATED))
		return;
	if (is_in_calendar_gap(limits, day))
		reject_stored_value(column, ERRCODE_DATETIME_VALUE_OUT_OF_RANGE,
							"the source's calendar has no such day");

	day += POSTGRES_EPOCH_JDATE;
	if (day < date2j(Max(limits->first_year, 1), 1, 1) ||
		day >= date2j(limits->last_year + 1, 1, 1))
		reject_stored_value(column, ERRCODE_DATETIME_VALUE_OUT_OF_RANGE,
							"the date is out of the source's range");
}

static Datum
stored_timestamp(const StoredColumn *column, Timestamp time)
{
	if (!TIMESTAMP_NOT_FINITE(time))
		time = rounded_time(column, time);
	check_day(column, time / USECS_PER_DAY - (time % USECS_PER_DAY < 0));
	return TimestampGetDatum(time);
}

static Datum
stored_interval(const StoredColumn *column, const Interval *given)
{
	Interval *interval = palloc(sizeof(Interval));

	*interval = *given;
	if (column->metadata->mapped.rule->class & (CLASS_INTERVAL | CLASS_TIME))
	{
		if (given->month != 0 || given->time / 2 > PG_INT64_MAX / 4 ||
			given->time / 2 < PG_INT64_MIN / 4)
			reject_stored_value(column, ERRCODE_DATETIME_VALUE_OUT_OF_RANGE,
								"the interval is out of the source's range");
		interval->time = rounded_time(column, given->time);
	}
	return IntervalPGetDatum(interval);
}

/*
 * Refuses text outside the column's code page. Of a code page that PostgreSQL
 * does not know, only ASCII is certain.
 */
static void
check_characters(const StoredColumn *column, Datum value)
{
	const char *name = code_page_of(dialect_of(column), column->metadata);
	int encoding;

	if (name == NULL || text_is_ascii(value))
		return;

	encoding = pg_char_to_encoding(name);
	if (encoding < 0 || !encoding_holds(encoding, value))
		reject_stored_value(
			column, ERRCODE_UNTRANSLATABLE_CHARACTER,
			psprintf("a character is not in code page %s", name));
}

static bool
is_null_marker(const Dialect *dialect, const text *string)
{
	const char *marker = dialect->writes->null_marker;

	return marker != NULL && VARSIZE_ANY_EXHDR(string) == strlen(marker) &&
		   memcmp(VARDATA_ANY(string), marker, strlen(marker)) == 0;
}

/* Refuses a string that the source would cut, or store as NULL. */
static void
check_string(const StoredColumn *column, Datum value)
{
	const Dialect *dialect = dialect_of(column);
	const MappedType *mapped = &column->metadata->mapped;
	const text *string = DatumGetTextPP(value);
	int length = VARSIZE_ANY_EXHDR(string);

	if (length == 0 && has_quirk(dialect, QUIRK_EMPTY_IS_NULL))
		reject_stored_value(column, ERRCODE_ZERO_LENGTH_CHARACTER_STRING,
							"the source would store an empty string as NULL");
	if (is_null_marker(dialect, string))
		reject_stored_value(column, ERRCODE_INVALID_PARAMETER_VALUE,
							"the source may store this string as NULL");

	if (!writes_have(dialect, WRITE_LENIENT) || column->class != CLASS_TEXT ||
		mapped->rule->modifier != MODIFIER_LENGTH || mapped->size == UNBOUNDED)
		return;
	if (!writes_have(dialect, WRITE_SIZES_IN_BYTES))
		length = pg_mbstrlen_with_len(VARDATA_ANY(string), length);
	if (length > mapped->size)
		reject_stored_value(column, ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
							"the value is too long");
}

/* Reads a value of a column of CLASS_INT. */
int64
stored_integer(const StoredColumn *column, Datum value)
{
	Assert(column->class == CLASS_INT);
	if (column->type == INT2OID)
		return DatumGetInt16(value);
	return column->type == INT4OID ? DatumGetInt32(value)
								   : DatumGetInt64(value);
}

/*
 * Refuses an integer that is out of range. A type with fewer digits than any
 * of PostgreSQL's is one byte wide.
 */
static void
check_integer(const StoredColumn *column, Datum value)
{
	const MappedType *mapped = &column->metadata->mapped;
	int64 number = stored_integer(column, value);
	int64 largest;

	if ((mapped->rule->flags & TYPE_MAY_BE_FLAG) && number != 0 &&
		number != 1 && writes_have(dialect_of(column), WRITE_FLAGS_ARE_BOOLEAN))
		reject_stored_value(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
							"the source's booleans are 0 or 1");
	if (mapped->rule->class != CLASS_INT || mapped->type == INT8OID ||
		(mapped->rule->flags & TYPE_UNSIGNED))
		return;

	largest = mapped->type == INT4OID					   ? PG_INT32_MAX
			  : mapped->size < range_of_type(INT2OID).size ? PG_INT8_MAX
														   : PG_INT16_MAX;
	if (number > largest || number < -largest - 1)
		reject_stored_value(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
							"the value is out of range");
}

/*
 * Rounds a numeric to the column's scale, and refuses one that is too large.
 */
static Datum
stored_decimal(const StoredColumn *column, Datum value)
{
	const MappedType *mapped = &column->metadata->mapped;
	ValueRange range;

	if (numeric_is_nan(DatumGetNumeric(value)) ||
		numeric_is_inf(DatumGetNumeric(value)))
		reject_stored_value(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
							"the source's decimals are finite");
	if (mapped->rule->class != CLASS_DECIMAL || mapped->scale == UNBOUNDED ||
		mapped->size == UNBOUNDED)
		return value;

	value =
		DirectFunctionCall2(numeric_round, value, Int32GetDatum(mapped->scale));
	range = range_of_value(value, NUMERICOID);
	if (range.size - range.scale > Max(mapped->size - mapped->scale, 1))
		reject_stored_value(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
							"the value is out of range");
	return value;
}

Datum
stored_value(const StoredColumn *column, Datum value)
{
	if (column->is_checked)
	{
		check_not_replaced(column, value);
		if (!needs_guard(column))
			return value;
	}

	switch (column->is_guarded ? column->class : CLASS_OPAQUE)
	{
		case CLASS_INT:
			check_integer(column, value);
			return value;
		case CLASS_DECIMAL:
			return stored_decimal(column, value);
		case CLASS_FLOAT4:
		case CLASS_FLOAT8:
			if (isnan(column->class == CLASS_FLOAT4 ? DatumGetFloat4(value)
													: DatumGetFloat8(value)))
				reject_stored_value(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
									"the source has no NaN");
			return value;
		case CLASS_TEXT:
			check_characters(column, value);
			check_string(column, value);
			return value;
		case CLASS_BYTES:
			check_string(column, value);
			return value;
		case CLASS_DATE:
			check_day(column, DatumGetDateADT(value));
			return value;
		case CLASS_TIME:
			return TimeADTGetDatum(
				rounded_time(column, DatumGetTimeADT(value)));
		case CLASS_TIMESTAMP:
		case CLASS_TIMESTAMPTZ:
			return stored_timestamp(column, DatumGetTimestamp(value));
		case CLASS_INTERVAL:
			return stored_interval(column, DatumGetIntervalP(value));
		default:
			return value;
	}
}
