/*-------------------------------------------------------------------------
 *
 * histogram.c
 *	  Reading the histograms of MySQL and MariaDB.
 *
 * Both keep buckets of about equal height, and give a very common value a
 * bucket to itself. PostgreSQL lists such values apart from its histogram.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat.h"
#include "mb/pg_wchar.h"
#include "sources/mysql/mysql.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

/* MySQL writes a string as this, the number of its type, a colon and base64. */
#define ENCODED_STRING "base64:type"

/* Returns a member of a JSON object, or NULL. */
static JsonbValue *
member_of(JsonbContainer *object, const char *key)
{
	return JsonContainerIsObject(object)
			   ? getKeyJsonValueFromContainer(object, key, (int) strlen(key),
											  NULL)
			   : NULL;
}

static JsonbContainer *
parse_document(const char *text)
{
	return &DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)))
				->root;
}

pg_noreturn static void
report_malformed(void)
{
	ereport(ERROR, errcode(ERRCODE_FDW_ERROR),
			errmsg("the source's histogram has an unknown form"));
}

static JsonbContainer *
container_of(const JsonbValue *value)
{
	if (value == NULL || value->type != jbvBinary)
		report_malformed();
	return value->val.binary.data;
}

static JsonbValue *
element_of(JsonbContainer *array, uint32 index)
{
	if (!JsonContainerIsArray(array))
		report_malformed();
	return getIthJsonbValueFromContainer(array, index);
}

static char *
text_of(const JsonbValue *value)
{
	if (value != NULL && value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (value == NULL || value->type != jbvNumeric)
		report_malformed();
	return DatumGetCString(
		DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
}

static double
number_of(const JsonbValue *value)
{
	return strtod(text_of(value), NULL);
}

/* Adds a bucket that begins at a value, and has a share of all the rows. */
static void
add_bucket(Distribution *distribution, char *start, double share,
		   double distinct)
{
	distribution->distinct += distinct;
	if (distinct > 1)
		distribution->bounds = lappend(distribution->bounds, start);
	else
		add_common_value(distribution, start, share);
}

/* Returns the text of a value in one of MySQL's buckets. */
static char *
mysql_value(const JsonbValue *value)
{
	char *string = text_of(value);
	bytea *bytes;

	if (strncmp(string, ENCODED_STRING, strlen(ENCODED_STRING)) != 0)
		return string;
	bytes = DatumGetByteaPP(DirectFunctionCall2(
		binary_decode, CStringGetTextDatum(strrchr(string, ':') + 1),
		CStringGetTextDatum("base64")));
	return pg_any_to_server(
		pnstrdup(VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)),
		(int) VARSIZE_ANY_EXHDR(bytes), PG_UTF8);
}

/*
 * Reads a histogram of MySQL. A bucket is either a value and the share of the
 * rows up to it, or two values, that share and the number of distinct values.
 */
void
mysql_read_distribution(char **details, double rows, Distribution *distribution)
{
	JsonbContainer *buckets;
	char *end = NULL;
	double before = 0;

	if (details[0] == NULL)
		return;
	buckets = container_of(member_of(parse_document(details[0]), "buckets"));
	for (uint32 i = 0; i < JsonContainerSize(buckets); i++)
	{
		JsonbContainer *bucket = container_of(element_of(buckets, i));
		bool is_range = JsonContainerSize(bucket) > 2;
		double reached = number_of(element_of(bucket, is_range ? 2 : 1));

		add_bucket(distribution, mysql_value(element_of(bucket, 0)),
				   reached - before,
				   is_range ? number_of(element_of(bucket, 3)) : 1);
		if (is_range)
			end = mysql_value(element_of(bucket, 1));
		before = reached;
	}
	if (distribution->bounds != NIL)
		distribution->bounds = lappend(distribution->bounds, end);
}

/* Reads MariaDB's JSON_HB, whose sizes are shares of the values that are not NULL. */
static void
read_json_buckets(const char *document, Distribution *distribution)
{
	JsonbContainer *buckets =
		container_of(member_of(parse_document(document), "histogram_hb"));

	for (uint32 i = 0; i < JsonContainerSize(buckets); i++)
	{
		JsonbContainer *bucket = container_of(element_of(buckets, i));

		add_bucket(distribution, text_of(member_of(bucket, "start")),
				   number_of(member_of(bucket, "size")) *
					   (1 - distribution->null_share),
				   number_of(member_of(bucket, "ndv")));
	}
}

/*
 * Reads MariaDB's older histograms, as the widths of their buckets in parts of
 * the column's range.
 */
static void
read_widths(const char *list, Distribution *distribution)
{
	double place = 0;

	distribution->places = palloc(strlen(list) * sizeof(double));
	for (const char *comma; (comma = strchr(list, ',')) != NULL;
		 list = comma + 1)
	{
		place += strtod(list, NULL);
		distribution->places[distribution->nplaces++] = Min(place, 1);
	}
}

static bool
is_number(const char *text)
{
	char *end;

	(void) strtod(text, &end);
	return *end == '\0';
}

/*
 * Reads MariaDB's least and greatest value, rows for each value, and histogram.
 * The older histograms measure a time by its digits, so only those of numbers
 * are of use.
 */
void
mariadb_read_distribution(char **details, double rows,
						  Distribution *distribution)
{
	char *least = details[0];
	char *greatest = details[1];
	double repeats = details[2] ? strtod(details[2], NULL) : 0;
	const char *histogram = details[3];

	if (histogram != NULL && histogram[0] == '{')
		read_json_buckets(histogram, distribution);
	else if (least != NULL)
	{
		distribution->bounds = list_make1(least);
		if (histogram != NULL && is_number(least))
			read_widths(histogram, distribution);
	}

	if (distribution->bounds != NIL && greatest != NULL)
		distribution->bounds = lappend(distribution->bounds, greatest);
	if (distribution->distinct == 0 && repeats >= 1)
		distribution->distinct =
			Max(rows * (1 - distribution->null_share) / repeats, 1);
}
