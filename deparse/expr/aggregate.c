/*-------------------------------------------------------------------------
 *
 * aggregate.c
 *	  Aggregates and window functions.
 *
 * Only PostgreSQL has PostgreSQL's digits for a mean. On other sources avg is
 * a sum and a count that the scan divides, so it can be a result but not an
 * operand.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "deparse/deparse.h"
#include "deparse/expr/translator.h"
#include "deparse/statement/statement.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

static WindowClause *
find_window(const Scope *scope, const WindowFunc *function)
{
	if (scope->query->distinct_window != NULL)
		return scope->query->distinct_window;
	foreach_node(WindowClause, window, scope->query->root->parse->windowClause)
	{
		if (window->winref == function->winref)
			return window;
	}
	elog(ERROR, "could not find window clause for winref %u", function->winref);
}

/* Translates the keys of PARTITION BY, leaving out constants. */
static bool
partition_items(Scope *scope, List *keys, List **items)
{
	foreach_ptr(SortKey, key, keys)
	{
		Sql *sql;

		if (is_local_value(scope, key->expr))
			continue;

		sql = grouping_key(scope, translate_key_value(scope, key->expr),
						   key->collation);
		if (sql == NULL)
			return false;
		*items = lappend(*items, sql);
		if (sort_hides_nulls(scope, key))
			*items = lappend(*items, sql_fill1("$1 IS NULL", sql));
	}
	return true;
}

/* Prints one end of a frame, or returns NULL if its offset cannot be sent. */
static const char *
frame_bound(Node *offset, bool unbounded, bool preceding)
{
	const char *side = preceding ? "PRECEDING" : "FOLLOWING";
	int64 rows;

	if (unbounded)
		return psprintf("UNBOUNDED %s", side);
	if (offset == NULL)
		return "CURRENT ROW";
	if (!constant_integer((Expr *) offset, &rows) || rows < 0 ||
		rows > PG_INT32_MAX)
		return NULL;
	return psprintf(INT64_FORMAT " %s", rows, side);
}

/*
 * Prints a window's frame. Returns "" for the default, and NULL for one that
 * is not sent. Sources disagree on frames that can be empty, so the current
 * row must be inside.
 */
static const char *
frame_clause(const WindowClause *window, bool ordered)
{
	int options = window->frameOptions;
	int unsent = FRAMEOPTION_GROUPS | FRAMEOPTION_EXCLUSION |
				 FRAMEOPTION_START_OFFSET_FOLLOWING |
				 FRAMEOPTION_END_OFFSET_PRECEDING;
	bool by_rows = (options & FRAMEOPTION_ROWS) != 0;
	const char *start =
		frame_bound(window->startOffset,
					options & FRAMEOPTION_START_UNBOUNDED_PRECEDING, true);
	const char *end =
		frame_bound(window->endOffset,
					options & FRAMEOPTION_END_UNBOUNDED_FOLLOWING, false);

	if ((options & ~(FRAMEOPTION_NONDEFAULT | FRAMEOPTION_BETWEEN)) ==
		FRAMEOPTION_DEFAULTS)
		return "";
	if ((options & unsent) || start == NULL || end == NULL || !ordered ||
		(!by_rows && (window->startOffset || window->endOffset)))
		return NULL;
	return psprintf("%s BETWEEN %s AND %s", by_rows ? "ROWS" : "RANGE", start,
					end);
}

/* Tells whether a function's result depends on its window's frame. */
static bool
uses_frame(const WindowFunc *function)
{
	return function->winagg || function->winfnoid == F_FIRST_VALUE ||
		   function->winfnoid == F_LAST_VALUE;
}

/* Tells whether a window has a RANGE frame and is ordered by text. */
static bool
ranges_over_text(const WindowClause *window, List *order_keys)
{
	foreach_ptr(SortKey, key, order_keys)
	{
		if (OidIsValid(key->collation))
			return (window->frameOptions & FRAMEOPTION_RANGE) != 0;
	}
	return false;
}

/* Tells whether the dialect can be sent this frame. */
static bool
takes_frame(const Dialect *dialect, const WindowClause *window,
			List *order_keys, const char *frame)
{
	if (has_quirk(dialect, QUIRK_ROW_FRAMES_ONLY) && *frame != '\0' &&
		(window->frameOptions & FRAMEOPTION_ROWS) == 0)
		return false;
	return !has_quirk(dialect, QUIRK_NO_TEXT_RANGES) ||
		   !ranges_over_text(window, order_keys);
}

/* Returns what follows OVER. */
static Sql *
translate_over(Scope *scope, const WindowFunc *function)
{
	const WindowClause *window = find_window(scope, function);
	List *tlist = scope->query->root->processed_tlist;
	List *partition_keys;
	List *order_keys;
	List *partition = NIL;
	List *order = NIL;
	const char *frame;

	if (!dialect_has(scope->dialect, FEATURE_WINDOW) ||
		scope->translation->product.version < scope->dialect->windows_since)
		return refuse(scope, "the source has no window functions");
	if (!sort_keys_from_clauses(window->partitionClause, tlist,
								&partition_keys) ||
		!sort_keys_from_clauses(window->orderClause, tlist, &order_keys))
		return refuse(scope, "a window has operators of its own");
	if (!partition_items(scope, partition_keys, &partition) ||
		!translate_order(scope, order_keys, &order))
		return NULL;

	frame = uses_frame(function) ? frame_clause(window, order != NIL) : "";
	if (frame == NULL ||
		(uses_frame(function) &&
		 !takes_frame(scope->dialect, window, order_keys, frame)))
		return refuse(scope, "this window frame is never sent");
	if (order == NIL && !function->winagg &&
		!scope->translator->has_exact_order)
		return refuse(scope, "some sources need the window to be ordered");

	return sql_fill1(
		"($1)",
		sql_join(list_make3(partition ? sql_fill1("PARTITION BY $1",
												  sql_join(partition, ", "))
									  : NIL,
							order_clause(order),
							*frame ? sql_text(frame) : NIL),
				 " "));
}

static bool
is_rank(Oid function)
{
	return function == F_ROW_NUMBER || function == F_RANK_ ||
		   function == F_DENSE_RANK_;
}

/*
 * Translates the arguments of first_value and last_value, and of lag and lead
 * without a default. Returns the value, as a model for the result.
 */
static RemoteExpr *
value_of_other_row(Scope *scope, const WindowFunc *function, List **args)
{
	Oid oid = function->winfnoid;
	bool has_distance =
		oid == F_LAG_ANYELEMENT_INT4 || oid == F_LEAD_ANYELEMENT_INT4;
	int64 distance = 0;
	RemoteExpr *value;

	if (!has_distance && oid != F_LAG_ANYELEMENT && oid != F_LEAD_ANYELEMENT &&
		!uses_frame(function))
		return refuse(scope, "window function %s is never sent in this form",
					  get_func_name(oid));
	if (has_quirk(scope->dialect, QUIRK_NO_VALUE_WINDOWS))
		return refuse(scope, "the source's %s differs from PostgreSQL's",
					  get_func_name(oid));
	if (has_distance &&
		(!constant_integer(lsecond(function->args), &distance) || distance < 0))
		return refuse(scope, "the distance is negative or not a constant");
	if ((value = translate_operand(scope, linitial(function->args))) == NULL)
		return NULL;

	*args = list_make2(value->sql,
					   has_distance ? integer_literal(distance)->sql : NIL);
	return value;
}

RemoteExpr *
translate_window_function(Scope *scope, WindowFunc *function)
{
	const char *name = get_func_name(function->winfnoid);
	RemoteExpr *model = integer_literal(PG_INT64_MAX / 1000);
	List *args = NIL;
	Sql *over;

	if (function->winagg)
		return translate_aggregate(scope, (Expr *) function);

	if (!name_is_allowed(scope, name) ||
		(!is_rank(function->winfnoid) &&
		 (model = value_of_other_row(scope, function, &args)) == NULL) ||
		(over = translate_over(scope, function)) == NULL ||
		!require_exact(scope))
		return NULL;

	return with_sql(model, sql_fill3("$1($2) OVER $3", sql_text(name),
									 sql_join(args, ", "), over));
}

/* No table has 10^15 rows, and no source types a sum narrower than this. */
#define SUM_EXTRA_DIGITS 15
#define SUM_LEAST_DIGITS 38

/* An Aggref or a WindowFunc, with its parts translated. */
typedef struct Aggregate
{
	const char *name;
	Oid type;
	Oid collation;
	bool distinct;
	RemoteExpr *arg; /* NULL for count(*) */
	Sql *filter;
	Sql *over;
} Aggregate;

static Oid
aggregate_function(Expr *expr)
{
	return IsA(expr, Aggref) ? ((Aggref *) expr)->aggfnoid
							 : castNode(WindowFunc, expr)->winfnoid;
}

/* Translates an aggregate's argument and FILTER, which must both be exact. */
static bool
translate_inputs(Scope *scope, Aggregate *aggregate, Expr *arg, Expr *filter)
{
	if (!scope->translator->has_exact_subqueries &&
		contain_subplans((Node *) list_make2(arg, filter)))
		return refuse(scope, "an aggregate's argument holds a subquery");
	if (filter != NULL &&
		(aggregate->filter = translate_condition(scope, filter, false)) == NULL)
		return false;
	if (arg == NULL)
		return require_exact(scope);

	if (filter != NULL)
		enter_branch(scope, filter, IS_TRUE);
	if (strcmp(aggregate->name, "count") == 0 && !aggregate->distinct)
		aggregate->arg = translate_any(scope, arg);
	else
		aggregate->arg = translate_value(scope, arg);
	return aggregate->arg != NULL && require_exact(scope);
}

/*
 * Refuses an aggregate in a correlated subquery that has no column of its own.
 * The source would take it for an aggregate of the outer query.
 */
bool
aggregates_own_rows(Scope *scope, const Aggref *aggref)
{
	Node *inputs = (Node *) list_make2(aggref->args, aggref->aggfilter);

	if (scope->bindings != NIL &&
		(aggref->args != NIL || aggref->aggfilter != NULL) &&
		!contain_var_clause(inputs))
		return refuse(scope, "an aggregate has only outer columns");
	return true;
}

static bool
read_aggref(Scope *scope, Aggref *aggref, Aggregate *aggregate)
{
	Scope rows = *scope;
	Expr *arg =
		aggref->args ? linitial_node(TargetEntry, aggref->args)->expr : NULL;

	if (aggref->aggsplit != AGGSPLIT_SIMPLE || aggref->aggorder != NIL ||
		aggref->aggkind != AGGKIND_NORMAL || list_length(aggref->args) > 1)
		return refuse(scope, "this form of %s is never sent", aggregate->name);

	if (!aggregates_own_rows(scope, aggref))
		return false;

	rows.clause = CLAUSE_ROWS;
	rows.inexact = NULL;
	aggregate->distinct = aggref->aggdistinct != NIL;
	return translate_inputs(&rows, aggregate, arg, aggref->aggfilter);
}

static bool
read_window_function(Scope *scope, WindowFunc *function, Aggregate *aggregate)
{
	Scope rows = *scope;

	if (list_length(function->args) > 1)
		return refuse(scope, "this form of %s is never sent", aggregate->name);

	rows.inexact = NULL;
	aggregate->over = translate_over(&rows, function);
	return aggregate->over != NULL &&
		   translate_inputs(&rows, aggregate,
							function->args ? linitial(function->args) : NULL,
							function->aggfilter);
}

/* Fills in *aggregate from an Aggref or a WindowFunc, or refuses. */
static bool
read_aggregate(Scope *scope, Expr *expr, Aggregate *aggregate)
{
	Oid function = aggregate_function(expr);

	*aggregate = (Aggregate){get_func_name(function), exprType((Node *) expr),
							 exprInputCollation((Node *) expr)};
	if (function >= FirstGenbkiObjectId)
		return refuse(scope, "aggregate %s is not built in", aggregate->name);
	if (!name_is_allowed(scope, aggregate->name))
		return false;
	if (IsA(expr, Aggref))
		return read_aggref(scope, (Aggref *) expr, aggregate);
	return read_window_function(scope, (WindowFunc *) expr, aggregate);
}

/* Applies FILTER to an input as a CASE, since aggregates pass over NULLs. */
static Sql *
filtered(const Aggregate *aggregate, Sql *input)
{
	if (input == NULL || aggregate->filter == NIL)
		return input;
	return sql_fill2("CASE WHEN $1 THEN $2 END", aggregate->filter, input);
}

/* Appends the OVER clause, if there is one. */
static Sql *
windowed(const Aggregate *aggregate, Sql *call)
{
	if (call == NULL || aggregate->over == NIL)
		return call;
	return sql_fill2("$1 OVER $2", call, aggregate->over);
}

/* Tells whether a rule is one call. OVER cannot follow a cast around it. */
static bool
is_plain_call(const char *template, Operation operation)
{
	const char *name = operation_name(operation);
	int depth = 0;

	if (pg_strncasecmp(template, name, strlen(name)) != 0)
		return false;
	for (const char *c = strchr(template, '('); c[1] != '\0'; c++)
	{
		depth += (*c == '(') - (*c == ')');
		if (depth == 0)
			return false;
	}
	return true;
}

/* Applies an aggregate's rule to an input, with its FILTER and its window. */
static Sql *
fold(Scope *scope, const Aggregate *aggregate, Operation operation,
	 ValueClass class, Sql *input, bool distinct)
{
	const Rule *rule = find_rule(scope, operation, class);

	if (rule == NULL || input == NULL)
		return NULL;
	if (rule->recheck != NULL ||
		(distinct && strstr(rule->sql, "$2") == NULL) ||
		(aggregate->over != NIL && !is_plain_call(rule->sql, operation)))
		return refuse(scope, "the source's %s is not exact here",
					  aggregate->name);
	return windowed(aggregate,
					sql_fill2(rule->sql, filtered(aggregate, input),
							  sql_text(distinct ? "DISTINCT " : "")));
}

/* Returns the argument, or its key if only its distinct values count. */
static Sql *
counted_input(Scope *scope, const Aggregate *aggregate, const RemoteExpr *arg)
{
	if (arg == NULL || !aggregate->distinct)
		return arg != NULL ? arg->sql : NULL;
	return grouping_key(scope, arg, aggregate->collation);
}

static RemoteExpr *
count_of(Scope *scope, const Aggregate *aggregate)
{
	const RemoteExpr *arg = aggregate->arg;
	Sql *input = arg != NULL ? counted_input(scope, aggregate, arg)
							 : sql_text(aggregate->filter ? "1" : "*");
	ValueClass class = arg != NULL ? arg->range.class : CLASS_INT;
	Operation operation =
		aggregate->distinct && has_rule(scope, OP_COUNT_DISTINCT, class)
			? OP_COUNT_DISTINCT
			: OP_COUNT;
	RemoteExpr *count = remote_expr(
		fold(scope, aggregate, operation, class, input, aggregate->distinct),
		INT8OID, (ValueRange){CLASS_INT, SUM_EXTRA_DIGITS, 0});

	if (count != NULL)
		count->not_null = true;
	return count;
}

/*
 * Returns the decimals that a sum shows, which are those of its longest term.
 */
static Sql *
longest_scale(Scope *scope, const Aggregate *aggregate, const RemoteExpr *arg)
{
	if (arg->shown_scale == NIL || aggregate->distinct)
		return NULL;
	return fold(scope, aggregate, OP_MAX, CLASS_INT,
				sql_fill2("CASE WHEN $1 IS NOT NULL THEN $2 END", arg->sql,
						  arg->shown_scale),
				false);
}

/* Translates sum, if the source has the digits for any number of rows. */
static RemoteExpr *
sum_of(Scope *scope, const Aggregate *aggregate, RemoteExpr *arg)
{
	int most_digits = scope->dialect->limits->summed_digits;
	RemoteExpr *sum;
	ValueRange range;
	Sql *input;

	arg = as_operand(scope, arg);
	if (arg == NULL || !decimal_fits(scope, arg->range))
		return NULL;

	range = arg->range;
	if ((range.class & CLASSES_FLOAT) &&
		has_flaw(scope->translation->product, FLAW_SUMS_STRAY_FLOATS))
		return refuse(scope,
					  "this release of the source may sum floats wrongly");
	if (range.class == CLASS_DECIMAL && most_digits > 0 &&
		range.size > most_digits)
		return refuse(scope,
					  "the sum may have more digits than the source keeps");
	if (aggregate->type == NUMERICOID)
	{
		range.class = CLASS_DECIMAL;
		range.size = Max(range.size + SUM_EXTRA_DIGITS, SUM_LEAST_DIGITS);
	}
	else if (range.size != UNBOUNDED)
		range.size += SUM_EXTRA_DIGITS;

	if ((arg = with_room_for(scope, arg, range)) == NULL ||
		(input = counted_input(scope, aggregate, arg)) == NULL)
		return NULL;
	if (!equal(input, arg->sql))
		return refuse(scope, "the source tells distinct values only by a key");

	sum = remote_expr(fold(scope, aggregate, OP_SUM, arg->range.class, input,
						   aggregate->distinct),
					  aggregate->type, range);
	if (sum != NULL && arg->scale_varies)
	{
		sum->scale_varies = true;
		sum->shown_scale = longest_scale(scope, aggregate, arg);
	}
	return sum;
}

/* Translates min or max, through the argument's sort key. */
static RemoteExpr *
extreme_of(Scope *scope, const Aggregate *aggregate, Operation operation)
{
	const RemoteExpr *arg = aggregate->arg;
	Sql *key = sort_key(scope, arg, aggregate->collation);
	Operation by_key = operation == OP_MIN ? OP_MIN_BY : OP_MAX_BY;

	if (key != NULL && has_rule(scope, by_key, arg->range.class))
		return with_sql(
			arg, windowed(aggregate,
						  apply_rule(
							  scope, by_key, arg->range.class,
							  list_make2(filtered(aggregate, arg->sql), key))));
	return from_key(
		scope, arg, key,
		fold(scope, aggregate, operation, arg->range.class, key, false));
}

/*
 * Translates bool_and as the minimum of 0s and 1s, and bool_or as the maximum.
 */
static RemoteExpr *
truth_of(Scope *scope, const Aggregate *aggregate, Operation operation)
{
	Sql *number = boolean_as_integer(scope, aggregate->arg);
	Sql *extreme = fold(scope, aggregate, operation, CLASS_INT, number, false);

	return extreme ? remote_condition(sql_fill1("($1 = 1)", extreme)) : NULL;
}

/*
 * Sends a sum, a mean or a window's aggregate to PostgreSQL as itself. It must
 * pass over NULLs, and give one small result.
 */
static RemoteExpr *
builtin_aggregate(Scope *scope, const Aggregate *aggregate)
{
	const char *name = aggregate->name;
	bool is_spread =
		strncmp(name, "stddev", 6) == 0 || strncmp(name, "var", 3) == 0;
	Sql *input;

	if (strcmp(name, "sum") != 0 && strcmp(name, "avg") != 0 &&
		strncmp(name, "bit_", 4) != 0 && !is_spread)
		return refuse(scope, "aggregate %s is never sent", name);
	if ((input = counted_input(scope, aggregate, aggregate->arg)) == NULL)
		return NULL;

	return remote_expr(
		windowed(aggregate,
				 sql_fill2(aggregate->distinct ? "$1(DISTINCT $2)" : "$1($2)",
						   sql_text(name), filtered(aggregate, input))),
		aggregate->type, range_of_type(aggregate->type));
}

/* Tells whether this file has an aggregate's translation for every source. */
bool
is_common_aggregate(const char *name)
{
	static const char *const names[] = {"count", "min",		"max", "bool_and",
										"every", "bool_or", "sum", "avg"};

	for (size_t i = 0; i < lengthof(names); i++)
	{
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

/* Translates an Aggref, or a WindowFunc that is an aggregate. */
RemoteExpr *
translate_aggregate(Scope *scope, Expr *expr)
{
	Aggregate aggregate;
	const char *name;

	if (is_native_aggregate(scope, expr))
		return translate_native_aggregate(scope, (Aggref *) expr);
	if (!read_aggregate(scope, expr, &aggregate))
		return NULL;

	name = aggregate.name;
	if (strcmp(name, "count") == 0)
		return count_of(scope, &aggregate);
	if (aggregate.arg == NULL)
		return refuse(scope, "aggregate %s is never sent", name);
	if (strcmp(name, "min") == 0 || strcmp(name, "max") == 0)
		return extreme_of(scope, &aggregate, name[1] == 'i' ? OP_MIN : OP_MAX);
	if (strcmp(name, "bool_and") == 0 || strcmp(name, "every") == 0)
		return truth_of(scope, &aggregate, OP_MIN);
	if (strcmp(name, "bool_or") == 0)
		return truth_of(scope, &aggregate, OP_MAX);
	if (scope->translator->has_all_types)
		return !source_shares_function(scope, aggregate_function(expr))
				   ? NULL
				   : builtin_aggregate(scope, &aggregate);
	if (strcmp(name, "sum") == 0)
		return sum_of(scope, &aggregate, aggregate.arg);
	return refuse(scope, "the source's %s does not have PostgreSQL's digits",
				  name);
}

/* Tells whether an expression is an avg that must be sent as sum and count. */
bool
is_mean(const Scope *scope, Expr *expr)
{
	return !scope->translator->has_all_types &&
		   (IsA(expr, Aggref) || IsA(expr, WindowFunc)) &&
		   exprType((Node *) expr) != INTERVALOID &&
		   strcmp(get_func_name(aggregate_function(expr)), "avg") == 0;
}

/* Translates such an avg. Returns the sum, and sets *count. */
RemoteExpr *
translate_mean(Scope *scope, Expr *expr, RemoteExpr **count)
{
	Aggregate aggregate;

	if (!read_aggregate(scope, expr, &aggregate) ||
		(*count = count_of(scope, &aggregate)) == NULL)
		return NULL;
	return sum_of(scope, &aggregate,
				  aggregate.type == FLOAT8OID
					  ? cast_to(scope, aggregate.arg, FLOAT8OID)
					  : aggregate.arg);
}
