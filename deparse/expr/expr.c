/*-------------------------------------------------------------------------
 *
 * expr.c
 *	  The walk over an expression, and whole conditions.
 *
 * A subexpression is wanted either as a condition or as a value, which some
 * sources keep apart. A condition may also be in filter position: at the top
 * of a WHERE, ON or HAVING clause, or under AND and OR there. Only "true"
 * matters in that position, which allows two things that would be wrong under
 * NOT. We may add a test that an index can serve, and we may send a superset.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "deparse/statement/statement.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

/* Makes a RemoteExpr, or returns NULL if the SQL was refused. */
RemoteExpr *
remote_expr(Sql *sql, Oid type, ValueRange range)
{
	RemoteExpr *expr;

	if (sql == NULL)
		return NULL;
	expr = palloc(sizeof(RemoteExpr));
	*expr = (RemoteExpr){sql, type, -1, range};
	return expr;
}

/* Does the same for SQL that is a condition. */
RemoteExpr *
remote_condition(Sql *sql)
{
	RemoteExpr *expr = remote_expr(sql, BOOLOID, range_of_type(BOOLOID));

	if (expr != NULL)
		expr->is_condition = true;
	return expr;
}

/* Makes a computed expression whose values are among those of "model". */
RemoteExpr *
with_sql(const RemoteExpr *model, Sql *sql)
{
	RemoteExpr *expr = remote_expr(sql, model->type, model->range);

	if (expr != NULL)
	{
		expr->typmod = model->typmod;
		expr->scale_varies = model->scale_varies;
		expr->may_be_minus_zero = model->may_be_minus_zero;
		expr->opaque = model->opaque;
		expr->is_zoned = model->is_zoned;
		expr->foreign_text = model->foreign_text;
		expr->encoding = model->encoding;
	}
	return expr;
}

RemoteExpr *
copy_remote(const RemoteExpr *expr)
{
	return memcpy(palloc(sizeof(RemoteExpr)), expr, sizeof(RemoteExpr));
}

/* Strips the casts that change no value. */
RemoteExpr *
without_casts(RemoteExpr *expr)
{
	while (expr != NULL && expr->uncast != NULL)
		expr = expr->uncast;
	return expr;
}

List *
sql_of_each(List *exprs)
{
	List *result = NIL;

	foreach_ptr(RemoteExpr, expr, exprs)
		result = lappend(result, expr->sql);
	return result;
}

/* Sources' parsers give up at a depth of a hundred or so. */
#define MAX_DEPTH 48

/* Templates repeat their arguments, so nesting can multiply the text. */
#define MAX_SQL_LENGTH		(64 * 1024 * 1024)
#define MAX_COMPUTED_LENGTH (64 * 1024)

/* Records why something cannot be sent, and returns NULL. */
void *
refuse(Scope *scope, const char *format, ...)
{
	char reason[256];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	scope->translation->refusal = pstrdup(reason);
	return NULL;
}

/* Turns a condition into a value, which not all sources do by themselves. */
static RemoteExpr *
as_value(Scope *scope, RemoteExpr *expr)
{
	if (expr == NULL || !expr->is_condition)
		return expr;
	if (!choices_are_allowed(scope, CLASS_BOOL))
		return NULL;
	if (dialect_has(scope->dialect, FEATURE_BOOLEAN_VALUES))
		return expr;
	return with_sql(expr,
					sql_fill3("CASE WHEN $1 THEN $2 WHEN NOT $1 THEN $3 END",
							  expr->sql, boolean_literal(scope, true),
							  boolean_literal(scope, false)));
}

/* Brings a column into the form that rules expect; see OP_WIDEN. */
RemoteExpr *
as_operand(Scope *scope, RemoteExpr *expr)
{
	RemoteExpr *result;
	bool is_unsigned;

	if (expr == NULL || expr->use == NULL || expr->opaque)
		return expr;

	is_unsigned = (expr->use->column->mapped.rule->flags & TYPE_UNSIGNED) != 0;
	if (!is_unsigned && !(expr->range.class == CLASS_TEXT &&
						  has_rule(scope, OP_WIDEN, CLASS_TEXT)))
		return expr;

	result = with_sql(expr, apply_rule(scope, OP_WIDEN, expr->range.class,
									   list_make1(expr->sql)));
	if (result != NULL)
		result->uncast = expr;
	return result;
}

/* Translates a group key where it is used above the grouping. */
static RemoteExpr *
translate_group_reference(Scope *scope, const SortKey *key)
{
	RemoteExpr *value;

	if (group_key(scope, key, &value) == NULL)
		return NULL;

	/* Some sources resolve only plain columns there. */
	if (scope->clause == CLAUSE_HAVING &&
		!scope->translator->resolves_group_keys &&
		(value->use == NULL || value->use->column->mapped.rule->value != NULL))
		return refuse(scope, "HAVING refers to a computed group key");
	return value;
}

/* Translates a correlated subquery's reference to its outer query. */
static RemoteExpr *
translate_bound_param(Scope *scope, Param *param)
{
	Binding *binding = find_binding(scope, param);

	if (binding == NULL || binding->value == NULL)
		return refuse(scope, "the subquery cannot see that outer query");
	return copy_remote(binding->value);
}

/* Translates an expression that varies by row, according to its node type. */
static RemoteExpr *
translate_node(Scope *scope, Expr *expr, bool filter)
{
	switch (nodeTag(expr))
	{
		case T_Var:
			return translate_var(scope, (Var *) expr);
		case T_Param:
			return translate_bound_param(scope, (Param *) expr);
		case T_OpExpr:
		case T_FuncExpr:
			return translate_call(scope, expr, filter);
		case T_ScalarArrayOpExpr:
			return translate_array_test(scope, (ScalarArrayOpExpr *) expr,
										filter);
		case T_RowCompareExpr:
			return translate_row_comparison(scope, (RowCompareExpr *) expr,
											filter);
		case T_BoolExpr:
			return translate_bool(scope, (BoolExpr *) expr, filter);
		case T_NullTest:
			return translate_null_test(scope, (NullTest *) expr);
		case T_BooleanTest:
			return translate_boolean_test(scope, (BooleanTest *) expr);
		case T_DistinctExpr:
			return translate_distinct(scope, (DistinctExpr *) expr);
		case T_CaseExpr:
			return translate_case(scope, (CaseExpr *) expr);
		case T_CoalesceExpr:
			return translate_coalesce(scope, (CoalesceExpr *) expr);
		case T_NullIfExpr:
			return translate_nullif(scope, (NullIfExpr *) expr);
		case T_MinMaxExpr:
			return translate_min_max(scope, (MinMaxExpr *) expr);
		case T_Aggref:
			return translate_aggregate(scope, expr);
		case T_WindowFunc:
			return translate_window_function(scope, (WindowFunc *) expr);
		case T_SubPlan:
			return translate_subplan(scope, (SubPlan *) expr, filter);
		case T_AlternativeSubPlan:
			return translate_subplan(
				scope, linitial(((AlternativeSubPlan *) expr)->subplans),
				filter);
		default:
			return scope->translator->other_node(scope, expr);
	}
}

/*
 * Translates an expression as the current clause sees it. Above a grouping, a
 * column is visible only as part of a group key.
 */
static RemoteExpr *
translate_in_clause(Scope *scope, Expr *expr, bool filter)
{
	if (is_local_value(scope, expr))
		return translate_local_value(scope, expr);
	if (scope->clause == CLAUSE_ROWS)
		return translate_node(scope, expr, filter);

	foreach_ptr(SortKey, key, scope->query->group_by)
	{
		if (equal(key->expr, expr))
			return translate_group_reference(scope, key);
	}
	if (IsA(expr, Var))
		return refuse(scope, "a column is neither grouped nor aggregated");
	return translate_node(scope, expr, filter);
}

/* Enters one more level of nesting, which the caller must leave again. */
bool
descend(Scope *scope)
{
	int limit = scope->dialect->limits->nesting;

	if (scope->translation->depth >= (limit > 0 ? limit : MAX_DEPTH))
		return refuse(scope, "the query is nested too deeply");

	Assert(scope->translation->depth >= 0);
	scope->translation->depth++;
	return true;
}

/* Translates an expression, within the source's limits of depth and length. */
static RemoteExpr *
translate_expr(Scope *scope, Expr *expr, bool filter)
{
	Translation *translation = scope->translation;
	int limit = scope->dialect->limits->statement_bytes;
	RemoteExpr *result;

	CHECK_FOR_INTERRUPTS();
	if (!descend(scope))
		return NULL;

	result = translate_in_clause(scope, expr, filter);
	translation->depth--;
	if (result == NULL)
		return NULL;

	if (sql_length(result->sql) > (size_t) (limit ? limit : MAX_SQL_LENGTH))
		return refuse(scope, "the SQL would be too long for the source");

	if (result->typmod < 0)
		result->typmod = exprTypmod((Node *) expr);
	return result;
}

/* Translates an expression as a value, which may be opaque. */
RemoteExpr *
translate_any(Scope *scope, Expr *expr)
{
	RemoteExpr *value = as_value(scope, translate_expr(scope, expr, false));

	if (value != NULL && !IsA(expr, Const) &&
		sql_length(value->sql) > MAX_COMPUTED_LENGTH)
		return refuse(scope, "the SQL would be too long for the source");
	return value;
}

/* Refuses an opaque value that cannot be converted, and passes any other on. */
static RemoteExpr *
require_transparent(Scope *scope, RemoteExpr *expr)
{
	if (expr == NULL || !expr->opaque)
		return expr;
	if (expr->is_zoned && scope->translator->has_all_types)
		return place_in_zone(scope, expr, NULL);
	if (expr->is_zoned)
		return refuse(scope, "the value depends on the session's time zone");
	if (expr->use == NULL)
		return refuse(scope, "the source has no counterpart of type %s",
					  format_type_be(expr->type));
	return refuse(scope, "remote type %s does not behave as %s does",
				  expr->use->column->remote_type, format_type_be(expr->type));
}

/* Translates an expression as a value that the source can compute with. */
RemoteExpr *
translate_value(Scope *scope, Expr *expr)
{
	return require_transparent(scope, translate_any(scope, expr));
}

/* Translates a value that will only be sorted, grouped or compared. */
RemoteExpr *
translate_ordinal(Scope *scope, Expr *expr)
{
	RemoteExpr *value = translate_any(scope, expr);

	return value != NULL && value->is_zoned ? value
											: require_transparent(scope, value);
}

/* Translates a value that will be the argument of a rule. */
RemoteExpr *
translate_operand(Scope *scope, Expr *expr)
{
	return as_operand(scope, translate_value(scope, expr));
}

/* Translates a list of operands, and returns NIL if any is refused. */
List *
translate_operands(Scope *scope, List *exprs)
{
	List *result = NIL;

	foreach_ptr(Expr, expr, exprs)
	{
		RemoteExpr *operand = translate_operand(scope, expr);

		if (operand == NULL)
			return NIL;
		result = lappend(result, operand);
	}
	return result;
}

/* Translates a boolean expression as a condition. */
Sql *
translate_condition(Scope *scope, Expr *expr, bool filter)
{
	RemoteExpr *result =
		require_transparent(scope, translate_expr(scope, expr, filter));

	if (result == NULL)
		return NULL;
	if (result->is_condition || scope->translator->has_all_types)
		return result->sql;
	return sql_fill2("($1 = $2)", result->sql, boolean_literal(scope, true));
}

/*
 * Translates one whole condition of a WHERE, ON or HAVING clause. The SQL is
 * exact for each row of which no recheck is true, however deep the inexact
 * part lies. So with the rechecks ORed on at the top, it is a superset. In
 * that case *inexact says why.
 */
Sql *
translate_filter(Scope *scope, Expr *expr, const char **inexact)
{
	Sql *sql = translate_condition(scope, expr, true);

	if (sql != NULL)
		sql = sql_combine(lcons(sql, scope->rechecks), true);
	*inexact = scope->inexact;
	scope->inexact = NULL;
	scope->rechecks = NIL;
	return sql;
}

/*
 * Adds a filter to a list. The planner arranges to recheck supersets, but it
 * cannot see inside a subquery, so there the filter must be exact.
 */
static bool
add_filter(Scope *scope, Expr *expr, List **conditions)
{
	const char *inexact;
	Sql *sql = translate_filter(scope, expr, &inexact);

	if (sql != NULL && inexact != NULL && scope->is_subquery)
		sql = refuse(scope, "%s", inexact);
	*conditions = lappend(*conditions, sql);
	return sql != NULL;
}

/* Returns the attribute that a condition equates with a value, or zero. */
AttrNumber
pinned_attribute(Expr *condition)
{
	const OpExpr *test = (OpExpr *) condition;
	Comparison comparison;

	if (!IsA(test, OpExpr) || !comparison_of(test->opno, &comparison) ||
		comparison != COMPARE_EQUAL)
		return InvalidAttrNumber;

	for (int side = 0; side < 2; side++)
	{
		Node *column = list_nth(test->args, side);

		if (IsA(column, RelabelType))
			column = (Node *) ((RelabelType *) column)->arg;
		if (IsA(column, Var) &&
			!contain_var_clause(list_nth(test->args, 1 - side)))
			return ((Var *) column)->varattno;
	}
	return InvalidAttrNumber;
}

/*
 * Puts conditions in the order in which the source should test them. Those
 * without columns come first, since PostgreSQL tests them first, as a gate.
 * Equalities come next. PostgreSQL lists them last, but they are the cheapest
 * and the most selective, and some sources test in the order given.
 */
static List *
in_testing_order(const Scope *scope, List *exprs)
{
	List *gates = NIL;
	List *equalities = NIL;
	List *others = NIL;

	foreach_ptr(Expr, expr, exprs)
	{
		if (is_local_value(scope, expr))
			gates = lappend(gates, expr);
		else if (pinned_attribute(expr) != InvalidAttrNumber)
			equalities = lappend(equalities, expr);
		else
			others = lappend(others, expr);
	}
	return list_concat(list_concat(gates, equalities), others);
}

/* Translates an implicitly ANDed list of filters into *conditions. */
bool
translate_filters(Scope *scope, List *exprs, List **conditions)
{
	Branch outside = scope->branch;
	bool translated = true;

	foreach_ptr(Expr, expr, in_testing_order(scope, exprs))
	{
		if (!(translated = add_filter(scope, expr, conditions)))
			break;
		if (is_local_value(scope, expr))
			enter_branch(scope, expr, IS_TRUE);
	}
	scope->branch = outside;
	return translated;
}

/*
 * Refuses unless all that was translated since the last filter is exact.
 * Nothing rechecks a result, a key or an aggregate's argument.
 */
bool
require_exact(Scope *scope)
{
	if (scope->inexact != NULL)
		refuse(scope, "%s", scope->inexact);
	return scope->inexact == NULL;
}
