/*-------------------------------------------------------------------------
 *
 * logic.c
 *	  AND, OR, NOT, null tests, CASE and its shorthands.
 *
 * A source gives all arms of a CASE one decimal type, while PostgreSQL shows
 * each value with the decimals that it came with. The same choice, made among
 * the arms' scales, tells how many those are; see RemoteExpr.shown_scale.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

/*
 * Refuses AND, OR and IN on a source that gives false where they should be
 * NULL. In a filter that makes no difference.
 */
bool
may_combine(Scope *scope, bool filter)
{
	if (filter || !has_quirk(scope->dialect, QUIRK_TWO_VALUED))
		return true;

	refuse(scope, "the source's logic takes NULL for false");
	return false;
}

RemoteExpr *
translate_bool(Scope *scope, BoolExpr *expr, bool filter)
{
	Branch outside = scope->branch;
	bool may_drop = filter && expr->boolop == AND_EXPR;
	int most = scope->dialect->limits->terms;
	List *parts = NIL;

	if (most > 0 && list_length(expr->args) > most)
		return refuse(scope, "there are too many conditions");
	if (expr->boolop != NOT_EXPR && !may_combine(scope, filter))
		return NULL;

	foreach_ptr(Expr, arg, expr->args)
	{
		Sql *part =
			translate_condition(scope, arg, filter && expr->boolop != NOT_EXPR);

		/* Without one of its terms, a conjunction is a superset. */
		if (part != NULL)
			parts = lappend(parts, part);
		else if (may_drop)
			add_recheck(scope, NIL, scope->translation->refusal);
		else
		{
			parts = NIL;
			break;
		}
		enter_branch(scope, arg,
					 expr->boolop == OR_EXPR ? IS_NOT_TRUE : IS_NOT_FALSE);
	}
	scope->branch = outside;

	if (parts == NIL)
		return NULL;
	if (expr->boolop == NOT_EXPR)
		return remote_condition(sql_fill1("(NOT $1)", linitial(parts)));
	return remote_condition(sql_combine(parts, expr->boolop == OR_EXPR));
}

static bool
may_be_zero_date(const RemoteExpr *expr)
{
	return expr->bare != NIL && expr->bare_kind == BARE_ZERO_IS_NULL;
}

/*
 * Returns IS NULL for a value. For a date that may be zero it tests the bare
 * column, so that an index can find both the NULLs and the zeros.
 */
Sql *
is_null_sql(Scope *scope, const RemoteExpr *expr)
{
	if (!may_be_zero_date(expr))
		return sql_fill1("($1 IS NULL)", expr->sql);
	return sql_fill2("($1 IS NULL OR NOT $2)", expr->bare,
					 not_zero_sql(scope->translation->product, expr->bare));
}

Sql *
is_not_null_sql(Scope *scope, const RemoteExpr *expr)
{
	if (!may_be_zero_date(expr))
		return sql_fill1("($1 IS NOT NULL)", expr->sql);
	return sql_fill2("($1 IS NOT NULL AND $2)", expr->bare,
					 not_zero_sql(scope->translation->product, expr->bare));
}

RemoteExpr *
translate_null_test(Scope *scope, NullTest *test)
{
	RemoteExpr *arg;

	if (test->argisrow)
		return refuse(scope, "tests of whole rows are never sent");
	if ((arg = translate_any(scope, test->arg)) == NULL)
		return NULL;

	if (test->nulltesttype == IS_NULL)
		return remote_condition(is_null_sql(scope, arg));
	return remote_condition(is_not_null_sql(scope, arg));
}

/* Translates IS TRUE, IS UNKNOWN and their kin. */
RemoteExpr *
translate_boolean_test(Scope *scope, BooleanTest *test)
{
	BoolTestType type = test->booltesttype;
	bool negated =
		type == IS_NOT_TRUE || type == IS_NOT_FALSE || type == IS_NOT_UNKNOWN;
	Sql *arg = translate_condition(scope, test->arg, false);
	const char *outcome;

	if (arg == NULL)
		return NULL;

	/* Few sources have IS TRUE, and all have CASE. */
	if (type == IS_TRUE || type == IS_NOT_TRUE)
		outcome = "CASE WHEN $1 THEN 1 ELSE 0 END";
	else if (type == IS_FALSE || type == IS_NOT_FALSE)
		outcome = "CASE WHEN NOT $1 THEN 1 ELSE 0 END";
	else
		outcome = "CASE WHEN $1 OR NOT $1 THEN 0 ELSE 1 END";

	return remote_condition(
		sql_fill1(negated ? "($1 = 0)" : "($1 = 1)", sql_fill1(outcome, arg)));
}

Expr *
make_is_null(Expr *arg)
{
	NullTest *test = makeNode(NullTest);

	test->arg = arg;
	test->nulltesttype = IS_NULL;
	test->location = -1;
	return (Expr *) test;
}

/*
 * Translates "arg IS NULL". A constant is tested here, as it has no type
 * there.
 */
static Sql *
translate_is_null(Scope *scope, Expr *arg)
{
	if (IsA(arg, Const))
		return sql_text(((Const *) arg)->constisnull ? "(1 = 1)" : "(1 = 0)");
	return translate_condition(scope, make_is_null(arg), false);
}

/* Translates IS DISTINCT FROM, which few sources have. */
RemoteExpr *
translate_distinct(Scope *scope, DistinctExpr *expr)
{
	Comparison comparison;
	RemoteExpr *same;
	Sql *left_null;
	Sql *right_null;

	if (!comparison_of(expr->opno, &comparison))
		return refuse(scope, "the type's equality is not built in");

	same = translate_comparison(scope, comparison, expr->args,
								expr->inputcollid, false);
	if (same == NULL ||
		(left_null = translate_is_null(scope, linitial(expr->args))) == NULL ||
		(right_null = translate_is_null(scope, lsecond(expr->args))) == NULL)
		return NULL;

	return remote_condition(
		sql_fill3("(CASE WHEN $1 OR ($2 AND $3) THEN 0 ELSE 1 END = 1)",
				  same->sql, left_null, right_null));
}

/*
 * Returns SQL for the decimals that PostgreSQL would show, or NULL if unknown.
 */
Sql *
shown_scale(const RemoteExpr *expr)
{
	if (expr->scale_varies)
		return expr->shown_scale;
	return sql_text(psprintf("%d", expr->range.scale));
}

/* Tells whether a value is NULL or an empty string, which fit any range. */
static bool
is_empty(const RemoteExpr *value)
{
	return value->range.size == 0;
}

/* Widens a range to include another. */
static void
widen_range(ValueRange *range, ValueRange other)
{
	if (range->class != other.class)
		range->class = CLASS_DECIMAL;

	if (range->size == UNBOUNDED || other.size == UNBOUNDED)
		range->size = UNBOUNDED;
	else if (range->class == CLASS_DECIMAL)
		range->size =
			Max(range->size - range->scale, other.size - other.scale) +
			Max(range->scale, other.scale);
	else
		range->size = Max(range->size, other.size);

	if (range->scale == UNBOUNDED || other.scale == UNBOUNDED)
		range->scale = UNBOUNDED;
	else
		range->scale = Max(range->scale, other.scale);
}

/* Refuses CASE for a class that the dialect bans it for. */
bool
choices_are_allowed(Scope *scope, ValueClass class)
{
	const char *ban = NULL;

	dialect_rule(scope->translation->product, OP_CHOICE, class, &ban);
	if (ban != NULL)
		refuse(scope, "case is blacklisted for %s: %s", scope->dialect->name,
			   ban);
	return ban == NULL;
}

/* Describes a value that is one of several. The caller fills in its SQL. */
RemoteExpr *
common_value(Scope *scope, List *values, Oid type)
{
	RemoteExpr *result = NULL;
	bool shows_no_more = true;

	foreach_ptr(RemoteExpr, value, values)
	{
		shows_no_more &= !value->scale_varies || value->shows_no_more;
		if (result == NULL || is_empty(result))
			result = with_sql(value, value->sql);
		if (is_empty(value))
			continue;

		if (value->range.class != result->range.class &&
			(value->range.class | result->range.class) != CLASSES_EXACT_NUMBER)
			return refuse(scope, "the choices have different remote types");

		result->scale_varies |=
			value->scale_varies || (value->range.class == CLASS_DECIMAL &&
									value->range.scale != result->range.scale);
		result->may_be_minus_zero |= value->may_be_minus_zero;
		widen_range(&result->range, value->range);
	}
	if (result == NULL)
		return NULL;

	result->type = getBaseType(type);
	result->typmod = -1;
	result->shows_no_more = shows_no_more;
	return scope->translator->choice(scope, result, values);
}

/* Gives the arms a common type, and checks that it has enough digits. */
RemoteExpr *
choice_by_rules(Scope *scope, RemoteExpr *result, List *values)
{
	const Rule *rule;

	if (!choices_are_allowed(scope, result->range.class))
		return NULL;
	if (is_long_decimal(scope, result->range))
		return refuse(scope,
					  "a choice may have more digits than the source keeps");

	rule = dialect_rule(scope->translation->product, OP_CHOICE,
						result->range.class, NULL);
	if (rule != NULL)
	{
		foreach_ptr(RemoteExpr, value, values)
			value->sql = sql_fill2(rule->sql, value->sql,
								   integer_literal(result->range.scale)->sql);
	}
	return decimal_fits(scope, result->range) ? result : NULL;
}

/* Prints a CASE. There is one more result than conditions, for the ELSE. */
static Sql *
case_sql(List *conditions, List *results)
{
	List *parts = NIL;

	Assert(list_length(results) == list_length(conditions) + 1);
	if (list_member_ptr(results, NULL))
		return NULL;

	foreach_ptr(Sql, condition, conditions)
	{
		Sql *result = list_nth(results, foreach_current_index(condition));

		parts = lappend(parts, sql_fill2("WHEN $1 THEN $2", condition, result));
	}
	return sql_fill2("CASE $1 ELSE $2 END", sql_join(parts, " "),
					 llast(results));
}

/* Builds a CASE from translated conditions and values. */
RemoteExpr *
choose(Scope *scope, List *conditions, List *values, Oid type)
{
	RemoteExpr *result = common_value(scope, values, type);
	List *scales = NIL;

	if (result == NULL)
		return NULL;

	result->sql = case_sql(conditions, sql_of_each(values));
	if (result->scale_varies)
	{
		foreach_ptr(RemoteExpr, value, values)
			scales = lappend(scales, shown_scale(value));
		result->shown_scale = case_sql(conditions, scales);
	}
	return result;
}

/* Puts the subject of a simple CASE in place of its CaseTestExpr. */
static Node *
replace_case_test(Node *node, void *subject)
{
	if (node != NULL && IsA(node, CaseTestExpr))
		return subject;
	return expression_tree_mutator(node, replace_case_test, subject);
}

/* Returns a WHEN's whole condition, such as x = 1 for "CASE x WHEN 1". */
static Expr *
when_condition(Scope *scope, const CaseExpr *expr, const CaseWhen *when)
{
	OpExpr *comparison;

	if (expr->arg == NULL || IsA(when->expr, Const))
		return when->expr;
	if (!IsA(when->expr, OpExpr))
		return refuse(scope, "this form of CASE is never sent");

	comparison = (OpExpr *) copyObject(when->expr);
	linitial(comparison->args) =
		replace_case_test(linitial(comparison->args), expr->arg);
	return (Expr *) comparison;
}

/* Adds one WHEN, and leaves the scope in the branch of those that follow. */
static bool
add_arm(Scope *scope, Expr *test, Expr *result, List **conditions,
		List **values)
{
	Branch before = scope->branch;

	*conditions = lappend(*conditions, translate_condition(scope, test, false));
	if (llast(*conditions) == NULL)
		return false;

	enter_branch(scope, test, IS_TRUE);
	*values = lappend(*values, translate_operand(scope, result));
	scope->branch = before;
	enter_branch(scope, test, IS_NOT_TRUE);
	return llast(*values) != NULL;
}

static RemoteExpr *
translate_arms(Scope *scope, const CaseExpr *expr)
{
	List *conditions = NIL;
	List *values = NIL;
	RemoteExpr *otherwise;

	foreach_node(CaseWhen, when, expr->args)
	{
		Expr *test = when_condition(scope, expr, when);

		if (test == NULL ||
			!add_arm(scope, test, when->result, &conditions, &values))
			return NULL;
	}
	if ((otherwise = translate_operand(scope, expr->defresult)) == NULL)
		return NULL;
	return choose(scope, conditions, lappend(values, otherwise),
				  expr->casetype);
}

RemoteExpr *
translate_case(Scope *scope, CaseExpr *expr)
{
	Branch outside = scope->branch;
	RemoteExpr *result;

	if (!function_is_allowed(scope, "case"))
		return NULL;

	result = translate_arms(scope, expr);
	scope->branch = outside;
	return result;
}

/*
 * Translates the arguments of COALESCE, each of which is evaluated only if
 * those before it are NULL. Returns NIL after a refusal.
 */
static List *
translate_fallbacks(Scope *scope, List *exprs)
{
	Branch outside = scope->branch;
	List *values = NIL;

	foreach_ptr(Expr, expr, exprs)
	{
		values = lappend(values, translate_operand(scope, expr));
		enter_branch(scope, make_is_null(expr), IS_TRUE);
	}
	scope->branch = outside;
	return list_member_ptr(values, NULL) ? NIL : values;
}

RemoteExpr *
translate_coalesce(Scope *scope, CoalesceExpr *expr)
{
	List *conditions = NIL;
	List *values;
	RemoteExpr *result;

	if (!function_is_allowed(scope, "coalesce") ||
		(values = translate_fallbacks(scope, expr->args)) == NIL)
		return NULL;
	if (list_length(values) == 1)
		return linitial(values);

	foreach_ptr(RemoteExpr, value, values)
		conditions =
			lappend(conditions, sql_fill1("$1 IS NOT NULL", value->sql));

	result =
		choose(scope, list_delete_last(conditions), values, expr->coalescetype);
	if (result != NULL)
		result->sql =
			sql_fill1("COALESCE($1)", sql_join(sql_of_each(values), ", "));
	return result;
}

RemoteExpr *
translate_nullif(Scope *scope, NullIfExpr *expr)
{
	Comparison comparison;
	RemoteExpr *value;
	RemoteExpr *same;
	RemoteExpr *result;

	if (!comparison_of(expr->opno, &comparison))
		return refuse(scope, "the type's equality is not built in");
	if (!function_is_allowed(scope, "nullif") ||
		(value = translate_operand(scope, linitial(expr->args))) == NULL ||
		(same = translate_comparison(scope, comparison, expr->args,
									 expr->inputcollid, false)) == NULL ||
		(result = common_value(scope, list_make1(value), value->type)) == NULL)
		return NULL;

	result->sql =
		sql_fill2("CASE WHEN $1 THEN NULL ELSE $2 END", same->sql, value->sql);
	result->shown_scale = value->shown_scale;
	return result;
}

/*
 * Chooses the greater or the lesser of two values. PostgreSQL passes over
 * NULLs, and of equal values keeps the first.
 */
static RemoteExpr *
extreme_of_two(Scope *scope, const MinMaxExpr *expr, RemoteExpr *first,
			   RemoteExpr *second)
{
	RemoteExpr *better = compare_remote(
		scope, expr->op == IS_GREATEST ? COMPARE_GREATER : COMPARE_LESS, second,
		first, expr->inputcollid, false);

	if (better == NULL)
		return NULL;
	return choose(
		scope,
		list_make1(sql_fill2("$1 IS NULL OR $2", first->sql, better->sql)),
		list_make2(second, first), expr->minmaxtype);
}

/* Translates GREATEST and LEAST as CASEs. */
RemoteExpr *
translate_min_max(Scope *scope, MinMaxExpr *expr)
{
	const int most_arguments = 6; /* each one doubles the text */
	List *args = NIL;
	RemoteExpr *result = NULL;

	if (!function_is_allowed(scope,
							 expr->op == IS_GREATEST ? "greatest" : "least"))
		return NULL;
	if (list_length(expr->args) > most_arguments)
		return refuse(scope, "GREATEST or LEAST has too many arguments");

	/* A NULL is ignored, and some sources cannot compare one without a type. */
	foreach_ptr(Expr, arg, expr->args)
	{
		if (!IsA(arg, Const) || !((Const *) arg)->constisnull)
			args = lappend(args, arg);
	}

	foreach_ptr(RemoteExpr, value,
				translate_operands(scope, args ? args : expr->args))
	{
		result = result ? extreme_of_two(scope, expr, result, value) : value;
		if (result == NULL)
			return NULL;
	}
	return result;
}
