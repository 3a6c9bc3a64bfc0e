/*-------------------------------------------------------------------------
 *
 * time_key.c
 *	  Grouping by no more of a time than a query looks at.
 *
 * When an expression such as to_char(at, 'YYYY-MM') cannot be sent, the
 * planner may group at the source by the column, and compute the expression
 * here. That reduces little if each row has its own time. But the year and the
 * month decide the result. So the source groups by those, and returns the
 * least time of each group, for which PostgreSQL gets the same result as for
 * any other.
 *
 * Such a key need not equal the call that it stands for, and need not be right
 * for every row, since the rows that need a recheck can keep their whole time.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "deparse/statement/statement.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

/* A call whose result is decided by less than the whole of its time. */
typedef struct TimeKey
{
	Oid function;
	Expr *time;
	Expr *zone; /* NULL for the session's */

	/* It is decided by one of these. */
	const TimeField *unit; /* the time truncated to this unit */
	List *fields;		   /* these TimeFields of the time */
	int64 width;		   /* its bucket of this many microseconds */
	int64 origin; /* where a bucket starts, in microseconds from 1970 */
} TimeKey;

/* A pattern of to_char, and the fields that decide what it prints. */
typedef struct FormatPattern
{
	const char *name;
	const char *fields[3];
} FormatPattern;

/* A pattern comes before any that is a prefix of it. */
/* clang-format off */
static const FormatPattern patterns[] = {
	{"YYYY", {"year"}}, {"YY", {"year"}},
	{"IYYY", {"year", "quarter", "week"}},
	{"Q", {"quarter"}},
	{"MONTH", {"month"}}, {"MON", {"month"}}, {"MM", {"month"}},
	{"IW", {"week"}}, {"WW", {"doy"}}, {"W", {"day"}},
	{"DDD", {"doy"}}, {"DD", {"day"}},
	{"DAY", {"dow"}}, {"DY", {"dow"}}, {"D", {"dow"}},
	{"HH", {"hour"}}, {"AM", {"hour"}}, {"PM", {"hour"}},
	{"MI", {"minute"}},
};
/* clang-format on */

/*
 * Returns the pattern that a format begins with, or NULL.  As in to_char, it is
 * in upper case or in lower case, and a name may also be capitalized.
 */
static const FormatPattern *
pattern_at(const char *format)
{
	for (size_t i = 0; i < lengthof(patterns); i++)
	{
		const char *name = patterns[i].name;
		size_t length = strlen(name);
		size_t upper = strspn(format, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
		bool is_word = strncmp(name, "MON", 3) == 0 ||
					   strcmp(name, "DAY") == 0 || strcmp(name, "DY") == 0;

		if (pg_strncasecmp(format, name, length) != 0)
			continue;
		if (upper >= length)
			return &patterns[i];
		if (upper <= (is_word ? 1 : 0) &&
			upper + strspn(format + upper, "abcdefghijklmnopqrstuvwxyz") >=
				length)
			return &patterns[i];
		return NULL;
	}
	return NULL;
}

/* Returns the TimeFields that decide to_char's result, or NIL if unknown. */
static List *
fields_of_format(const char *format)
{
	List *fields = NIL;

	if (format == NULL || strchr(format, '\\') != NULL)
		return NIL;

	while (*format != '\0')
	{
		const FormatPattern *pattern;

		/* These prefixes change only how a field is printed. */
		if (strncmp(format, "FM", 2) == 0 || strncmp(format, "TM", 2) == 0)
			format += 2;
		pattern = pattern_at(format);

		if (pattern != NULL)
		{
			for (size_t i = 0;
				 i < lengthof(pattern->fields) && pattern->fields[i] != NULL;
				 i++)
				fields = list_append_unique_ptr(
					fields,
					unconstify(TimeField *,
							   find_time_field(pattern->fields[i], false)));
			format += strlen(pattern->name);
		}
		else if (*format == '"' && strchr(format + 1, '"') != NULL)
			format = strchr(format + 1, '"') + 1;
		else if (*format == '\0')
			break;
		else if (strchr(" -/:0123456789", *format) != NULL ||
				 (strchr(",.", *format) != NULL &&
				  !isalpha((unsigned char) format[1])))
			format++;
		else
			return NIL;
	}
	return fields;
}

/* Tells whether the date alone is known to decide to_char's result. */
bool
format_shows_only_date(const char *format)
{
	List *fields = fields_of_format(format);

	foreach_ptr(TimeField, field, fields)
	{
		if (!is_date_field(field))
			return false;
	}
	return fields != NIL;
}

/* Reads the stride and the origin of date_bin, which must be constants. */
static bool
read_bins(const FuncExpr *call, TimeKey *key)
{
	const Const *origin = lthird(call->args);

	if (!constant_microseconds(linitial(call->args), &key->width) ||
		key->width <= 0 || key->width > UNIX_TIME_LIMIT * USECS_PER_SEC ||
		!IsA(origin, Const) || origin->constisnull ||
		TIMESTAMP_NOT_FINITE(DatumGetTimestamp(origin->constvalue)))
		return false;
	key->origin =
		DatumGetTimestamp(origin->constvalue) % key->width + UNIX_EPOCH_USECS;
	return true;
}

/* Fills in *key, and returns false if the node is no such call. */
static bool
read_time_key(Node *node, TimeKey *key)
{
	const FuncExpr *call = (FuncExpr *) node;
	const TimeField *field;

	if (!IsA(node, FuncExpr) || call->args == NIL)
		return false;
	*key = (TimeKey){call->funcid,
					 list_nth(call->args, list_length(call->args) > 1)};

	switch (call->funcid)
	{
		case F_DATE_TIMESTAMP:
		case F_DATE_TIMESTAMPTZ:
			key->unit = find_time_field("day", true);
			return true;
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
			key->zone = list_length(call->args) > 2 ? lthird(call->args) : NULL;
			key->unit =
				find_time_field(constant_text(linitial(call->args)), true);
			return key->unit != NULL;
		case F_EXTRACT_TEXT_DATE:
		case F_EXTRACT_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
			field = find_time_field(constant_text(linitial(call->args)), false);
			key->fields = list_make1(unconstify(TimeField *, field));
			return field != NULL;
		case F_TO_CHAR_TIMESTAMP_TEXT:
		case F_TO_CHAR_TIMESTAMPTZ_TEXT:
			key->time = linitial(call->args);
			key->fields = fields_of_format(constant_text(lsecond(call->args)));
			return key->fields != NIL;
		case F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP:
		case F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ:
			return read_bins(call, key);
		case F_FLOOR_NUMERIC:
		case F_FLOOR_FLOAT8:
			key->time = match_epoch_quotient(key->time, &key->width);
			key->width *= USECS_PER_SEC;
			return key->time != NULL;
		default:
			return false;
	}
}

/*
 * Translates a key with a unit.  Below a day, date_trunc keeps an instant's
 * offset, so that decides its result too.
 */
static List *
translate_unit_key(Scope *scope, const TimeKey *key)
{
	const char *zone = NULL;
	bool date_only = is_date_field(key->unit);
	RemoteExpr *time;
	List *parts;

	if (key->zone != NULL && (zone = constant_zone(scope, key->zone)) == NULL)
		return NIL;
	time = zone != NULL ? wall_time_of(scope, key->time, zone, date_only)
						: translate_wall_time(scope, key->time, date_only);
	parts = list_make1(truncate_time(scope, key->unit, time));
	if (!date_only && key->function != F_DATE_TRUNC_TEXT_TIMESTAMP)
		parts = lappend(
			parts,
			zone_offset(scope, translate_utc_time(scope, key->time), zone, 0));
	return parts;
}

/*
 * Returns the RemoteExprs that decide the result of one of deciding_time_keys'
 * calls, except for the rows that they add rechecks for.  Refuses with NIL.
 */
List *
translate_time_key(Scope *scope, Expr *call)
{
	TimeKey key;
	List *parts = NIL;

	if (!read_time_key((Node *) call, &key) ||
		!function_is_allowed(scope, get_func_name(key.function)))
		return NIL;

	if (key.unit != NULL)
		parts = translate_unit_key(scope, &key);
	else if (key.width != 0)
		parts = list_make1(
			scope->translator->has_all_types
				? translate_value(scope, call)
				: time_bucket(scope, key.time, key.width, key.origin));

	foreach_ptr(TimeField, field, key.fields)
		parts = lappend(
			parts, extract_field(scope, field,
								 translate_wall_time(scope, key.time,
													 is_date_field(field))));
	return list_member_ptr(parts, NULL) ? NIL : parts;
}

/* The state of deciding_time_keys. */
typedef struct KeySearch
{
	Scope scope;
	const Var *column;
	List *calls;
} KeySearch;

/* Tells whether a call has the column as its only input, and can be a key. */
static bool
is_usable_key(KeySearch *search, Node *node)
{
	TimeKey key;
	List *inputs;

	if (!read_time_key(node, &key) || contain_subplans(node))
		return false;
	inputs =
		pull_var_clause(node, PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_WINDOWFUNCS |
								  PVC_INCLUDE_PLACEHOLDERS);
	foreach_ptr(Node, input, inputs)
	{
		if (!equal(input, search->column))
			return false;
	}
	return inputs != NIL &&
		   translate_time_key(&search->scope, (Expr *) node) != NIL;
}

/* Collects the outermost usable calls.  True if the column is outside them. */
static bool
needs_whole_value(Node *node, void *context)
{
	KeySearch *search = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varno == search->column->varno &&
			   (((Var *) node)->varattno == search->column->varattno ||
				((Var *) node)->varattno == InvalidAttrNumber);
	if (!is_usable_key(search, node))
		return expression_tree_walker(node, needs_whole_value, context);

	search->calls = list_append_unique(search->calls, node);
	return false;
}

/*
 * Returns the calls through which some expressions see a column of dates or
 * times, for SortKey.coarser.  Returns NIL if they need its whole value, or the
 * source cannot group by less.
 */
List *
deciding_time_keys(const SelectQuery *query, List *exprs, const Var *column)
{
	KeySearch search = {.column = column};
	SortKey key = {(Expr *) unconstify(Var *, column)};
	RemoteExpr *value;

	if (!(class_of_type(getBaseType(column->vartype)) & CLASSES_DATED) ||
		!begin_translation(&search.scope, query))
		return NIL;

	search.scope.clause = CLAUSE_ROWS;
	if (needs_whole_value((Node *) exprs, &search) || search.calls == NIL)
		return NIL;
	key.coarser = search.calls;
	return group_key(&search.scope, &key, &value) != NULL ? search.calls : NIL;
}

/* Tells whether a node is a call of the kind that deciding_time_keys returns. */
bool
is_time_key(Node *node)
{
	TimeKey key;

	return read_time_key(node, &key);
}

/* Estimates the groups that such calls make of the times in some span. */
double
time_keys_groups(List *coarser, double seconds_spanned)
{
	double finest = seconds_spanned;
	double combinations = 1;

	foreach_ptr(Node, call, coarser)
	{
		TimeKey key;

		if (!read_time_key(call, &key))
			elog(ERROR, "unrecognized time key");
		if (key.fields == NIL)
		{
			double seconds = key.unit != NULL
								 ? key.unit->seconds
								 : (double) key.width / USECS_PER_SEC;

			finest = Min(finest, seconds);
			combinations *= seconds_spanned / seconds + 1;
		}
		foreach_ptr(TimeField, field, key.fields)
		{
			finest = Min(finest, field->seconds);
			combinations *= field->cycle > 0
								? field->cycle
								: seconds_spanned / field->seconds + 1;
		}
	}
	return finest > 0 ? Min(combinations, seconds_spanned / finest + 1) : 1;
}
