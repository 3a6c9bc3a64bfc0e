/*-------------------------------------------------------------------------
 *
 * placeholder.c
 *	  The placeholders in an Sql, and their filling when a scan starts.
 *
 * Parameters reach the source as literals.  That costs no round trip to
 * prepare, lets the source plan for the real value, and lets a test fold where
 * the source cannot hold the value.
 *
 * A placeholder is a List that starts with a packed Placeholder.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>
#include <time.h>

#include "catalog/pg_type.h"
#include "compat.h"
#include "deparse/value/placeholder.h"
#include "nodes/value.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/date.h"

/* A source with a limit may well have been set to take only a megabyte. */
#define MAX_OPTIONAL_COND_BYTES (900 * 1024)

typedef enum PlaceholderKind
{
	PLACEHOLDER_VALUE,
	PLACEHOLDER_TEST, /* followed by the test's exact, bare and fit_literal */
	PLACEHOLDER_CALENDAR,	  /* followed by a date */
	PLACEHOLDER_ZONE_TABLE,	  /* followed by a time and a zone's name */
	PLACEHOLDER_ZONE_RECHECK, /* followed by an instant */
	PLACEHOLDER_LIMIT,
	PLACEHOLDER_OPTIONAL_CONDS /* followed by their conditions */
} PlaceholderKind;

/* The fixed part of a placeholder. Each kind uses its own fields. */
typedef struct Placeholder
{
	PlaceholderKind kind;
	int parameter;
	Oid type;
	TestSpec test;
	LimitForm form;
	LimitValue count;
	LimitValue offset;
	bool begins_where;
	ValueRange range;
	int days;
	ZoneTable table;
} Placeholder;

/* The state of printing one statement. */
typedef struct Renderer
{
	Product product;

	/* Parameters are shown as $n, for EXPLAIN. */
	bool outline;
	bool hides_optional_conds;
	NullableDatum *parameters;
	StringInfoData text;
	bool has_no_rows;
	NullableDatum *optional_cond; /* the value of the one being rendered */
} Renderer;

static Node *
pack_placeholder(Placeholder placeholder)
{
	return pack_struct(&placeholder, sizeof(placeholder));
}

/* Makes a placeholder for a parameter's literal. */
Sql *
value_placeholder(int parameter, Oid type)
{
	Node *placeholder =
		pack_placeholder((Placeholder){PLACEHOLDER_VALUE, parameter, type});

	return list_make1(list_make1(placeholder));
}

/* Makes a placeholder for a test against a parameter. */
Sql *
test_placeholder(int parameter, const ValueTest *test)
{
	Node *placeholder = pack_placeholder(
		(Placeholder){PLACEHOLDER_TEST, parameter, .test = test->spec});
	Sql *fit_literal = test->fit_literal ? sql_text(test->fit_literal) : NIL;

	return list_make1(
		list_make4(placeholder, test->exact, test->bare, fit_literal));
}

/*
 * Makes one for the date on which a date's midnight falls in the session's
 * zone.
 */
Sql *
calendar_placeholder(Sql *date)
{
	return list_make1(list_make2(
		pack_placeholder((Placeholder){PLACEHOLDER_CALENDAR}), date));
}

/*
 * Makes one for a look-up in a table of a zone.  A NULL zone is the session's.
 * Except on PostgreSQL, the result is NULL outside the range of Unix time.
 */
Sql *
zone_table_placeholder(ZoneTable table, Sql *time, ValueRange range, Oid type,
					   const char *zone)
{
	Node *placeholder = pack_placeholder((Placeholder){
		PLACEHOLDER_ZONE_TABLE, .type = type, .range = range, .table = table});

	return list_make1(
		list_make3(placeholder, time, zone != NULL ? sql_text(zone) : NIL));
}

/* Returns how deeply such look-ups are nested in some SQL. */
int
zone_table_nesting(const Sql *sql)
{
	int deepest = 0;

	foreach_ptr(Node, piece, sql)
	{
		const Placeholder *placeholder;
		int depth;

		if (!IsA(piece, List))
			continue;
		placeholder = unpack_struct(linitial((List *) piece));
		if (placeholder->kind != PLACEHOLDER_ZONE_TABLE)
			continue;
		depth = 1 + zone_table_nesting(lsecond((List *) piece));
		deepest = Max(deepest, depth);
	}
	return deepest;
}

/*
 * Makes one for the condition that an instant is outside that range.  It is
 * also true where adding "days" in the session's zone might not add as many to
 * the date.
 */
Sql *
zone_recheck_placeholder(Sql *instant, ValueRange range, Oid type, int days)
{
	Node *placeholder = pack_placeholder((Placeholder){
		PLACEHOLDER_ZONE_RECHECK, .type = type, .range = range, .days = days});

	return list_make1(list_make2(placeholder, instant));
}

Sql *
limit_placeholder(LimitForm form, LimitValue count, LimitValue offset)
{
	Node *placeholder = pack_placeholder((Placeholder){
		PLACEHOLDER_LIMIT, .form = form, .count = count, .offset = offset});

	return list_make1(list_make1(placeholder));
}

Sql *
optional_conds_placeholder(List *conditions, bool begins_where)
{
	Node *placeholder = pack_placeholder((Placeholder){
		PLACEHOLDER_OPTIONAL_CONDS, .begins_where = begins_where});

	return list_make1(lcons(placeholder, conditions));
}

static const char *
parameter_mark(int64 parameter)
{
	return psprintf("$" INT64_FORMAT, parameter + 1);
}

pg_noreturn static void
report_unfit(Oid type)
{
	ereport(ERROR,
			(errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
			 errmsg("parameter of type %s cannot be sent to the source exactly",
					format_type_be(type)),
			 errhint("Set federate_fdw.pushdown to \"none\" for this query.")));
}

static void
render_value(Renderer *renderer, const Placeholder *placeholder)
{
	const char *literal;

	if (renderer->outline)
		literal = parameter_mark(placeholder->parameter);
	else if (renderer->parameters[placeholder->parameter].isnull)
		literal = null_literal(renderer->product, placeholder->type);
	else if (fit_value(renderer->product, range_of_type(placeholder->type),
					   renderer->parameters[placeholder->parameter].value,
					   placeholder->type, &literal) != FIT_EXACT)
		report_unfit(placeholder->type);
	appendStringInfoString(&renderer->text, literal);
}

static void render(Renderer *renderer, const Sql *sql);

/*
 * Prints a test. If its value has no literal, an optional condition is dropped
 * and a rechecked one passes all rows.
 */
static void
render_test(Renderer *renderer, const Placeholder *placeholder,
			const List *parts)
{
	const Sql *fit_literal = lfourth(parts);
	ValueTest test = {placeholder->test, lsecond(parts), lthird(parts),
					  fit_literal ? strVal(linitial(fit_literal)) : NULL};
	Sql *sql;

	if (renderer->outline)
		sql = value_test_outline(renderer->product, &test,
								 parameter_mark(placeholder->parameter));
	else
		sql =
			value_test_sql(renderer->product, &test,
						   renderer->parameters[placeholder->parameter].value,
						   renderer->parameters[placeholder->parameter].isnull);
	if (sql == NULL && renderer->optional_cond != NULL)
		renderer->optional_cond->isnull = true;
	else if (sql == NULL && placeholder->test.is_rechecked)
		sql = sql_text("(1 = 1)");
	else if (sql == NULL)
		report_unfit(placeholder->test.value_type);
	render(renderer, sql);
}

/* Returns a count or an offset, or a negative number if there is none. */
static int64
limit_number(const Renderer *renderer, LimitValue value, const char *clause,
			 int sqlstate)
{
	NullableDatum given;

	if (value.parameter == NO_PARAMETER)
		return value.constant;
	if (renderer->outline)
		return 1;

	given = renderer->parameters[value.parameter];
	if (given.isnull)
		return -1;
	if (DatumGetInt64(given.value) < 0)
		ereport(ERROR,
				(errcode(sqlstate), errmsg("%s must not be negative", clause)));
	return DatumGetInt64(given.value);
}

static const char *
limit_text(const Renderer *renderer, LimitValue value, int64 number)
{
	if (renderer->outline && value.parameter != NO_PARAMETER)
		return parameter_mark(value.parameter);
	return psprintf(INT64_FORMAT, number);
}

/* Prints LIMIT and OFFSET in the form that their values call for. */
static void
render_limit(Renderer *renderer, const Placeholder *placeholder)
{
	const Syntax *syntax = renderer->product.dialect->syntax;
	int64 offset =
		limit_number(renderer, placeholder->offset, "OFFSET",
					 ERRCODE_INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE);
	int64 count = limit_number(renderer, placeholder->count, "LIMIT",
							   ERRCODE_INVALID_ROW_COUNT_IN_LIMIT_CLAUSE);
	const char *template =
		placeholder->form == LIMIT_TOP ? syntax->top : syntax->limit;
	const char *args[2];

	renderer->has_no_rows |= count == 0;
	if (count < 0 && (offset <= 0 || placeholder->form == LIMIT_BRANCH))
		return;

	if (offset > 0 && placeholder->form == LIMIT_BRANCH)
		count += Min(offset, PG_INT64_MAX - count);
	else if (offset > 0 && count < 0 && syntax->offset != NULL)
		template = syntax->offset;
	else if (offset > 0 || template == NULL)
		template = syntax->limit_offset;

	args[0] = limit_text(renderer, placeholder->count,
						 count < 0 ? PG_INT64_MAX : count);
	args[1] = limit_text(renderer, placeholder->offset, Max(offset, 0));
	append_template(&renderer->text, template, lengthof(args), args);
}

/* Appends an optional condition, or returns false if it is left out. */
static bool
render_optional_cond(Renderer *renderer, const char *keyword,
					 const Sql *condition, NullableDatum *value)
{
	int limit = renderer->product.dialect->limits->statement_bytes;
	StringInfo text = &renderer->text;
	int start = text->len;

	if (value->isnull)
		return false;

	appendStringInfoString(text, keyword);
	renderer->optional_cond = value;
	render(renderer, condition);
	renderer->optional_cond = NULL;

	/* Half the limit is left for the text to come, and for a wider encoding. */
	value->isnull |= limit > 0 && (text->len > limit / 2 ||
								   text->len - start > MAX_OPTIONAL_COND_BYTES);
	if (value->isnull)
	{
		text->len = start;
		text->data[start] = '\0';
	}
	return !value->isnull;
}

static void
render_optional_conds(Renderer *renderer, const Placeholder *placeholder,
					  const List *parts)
{
	const char *keyword = placeholder->begins_where ? "WHERE " : " AND ";

	for (int i = 1; i < list_length(parts); i++)
	{
		NullableDatum unknown = {0, renderer->hides_optional_conds};

		if (render_optional_cond(
				renderer, keyword, list_nth(parts, i),
				renderer->outline ? &unknown : &renderer->parameters[i - 1]))
			keyword = " AND ";
	}
}

/* Prints a placeholder that depends on the rules of a time zone. */
static void
render_zoned(Renderer *renderer, const Placeholder *placeholder,
			 const List *parts)
{
	ZoneOperand instant = {renderer->product, lsecond(parts),
						   placeholder->range, placeholder->type};
	const Sql *zone;

	if (placeholder->kind == PLACEHOLDER_CALENDAR)
		render(renderer, calendar_sql(renderer->product, instant.sql));
	else if (placeholder->kind == PLACEHOLDER_ZONE_RECHECK)
		render(renderer, zone_recheck_sql(&instant, placeholder->days));
	else if (renderer->outline)
		render(renderer, zone_table_outline(&instant));
	else
	{
		zone = lthird(parts);
		render(renderer,
			   zone_table_sql(placeholder->table, &instant,
							  zone != NIL ? pg_tzset(strVal(linitial(zone)))
										  : session_timezone));
	}
}

static void
render(Renderer *renderer, const Sql *sql)
{
	foreach_ptr(Node, piece, sql)
	{
		const Placeholder *placeholder;

		if (IsA(piece, String))
			appendStringInfoString(&renderer->text, strVal(piece));
		if (!IsA(piece, List))
			continue;

		placeholder = unpack_struct(linitial((List *) piece));
		if (placeholder->kind == PLACEHOLDER_VALUE)
			render_value(renderer, placeholder);
		else if (placeholder->kind == PLACEHOLDER_TEST)
			render_test(renderer, placeholder, (List *) piece);
		else if (placeholder->kind == PLACEHOLDER_LIMIT)
			render_limit(renderer, placeholder);
		else if (placeholder->kind == PLACEHOLDER_OPTIONAL_CONDS)
			render_optional_conds(renderer, placeholder, (List *) piece);
		else
			render_zoned(renderer, placeholder, (List *) piece);
	}
}

char *
sql_render(Product product, const Sql *sql, NullableDatum *parameters)
{
	Renderer renderer = {.product = product, .parameters = parameters};

	initStringInfo(&renderer.text);
	render(&renderer, sql);
	return renderer.has_no_rows ? NULL : renderer.text.data;
}

char *
sql_outline(Product product, const Sql *sql, bool hides_optional_conds)
{
	Renderer renderer = {.product = product,
						 .outline = true,
						 .hides_optional_conds = hides_optional_conds};

	initStringInfo(&renderer.text);
	render(&renderer, sql);
	return renderer.text.data;
}
