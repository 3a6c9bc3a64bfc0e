/*-------------------------------------------------------------------------
 *
 * subquery.c
 *	  Subqueries, in FROM and in expressions.
 *
 * PostgreSQL has planned a subquery on its own by the time we meet it.  If all
 * of it could be sent then, it is translated again here, inside the outer
 * statement, with the outer query's columns in place of its parameters.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/translate.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

static bool
open_subquery(Scope *inner, const Scope *outer, const SelectQuery *query,
			  List *bindings)
{
	if (!open_scope(inner, outer->translation, query, bindings, true))
		return false;
	inner->branch = outer->branch;
	return true;
}

/* Few sources let a subquery in FROM see the queries around it. */
static List *
barred(List *bindings)
{
	List *result = NIL;

	foreach_ptr(Binding, binding, bindings)
	{
		Binding *copy = palloc0(sizeof(Binding));

		copy->paramid = binding->paramid;
		result = lappend(result, copy);
	}
	return result;
}

/* What a subquery returns for a target; an opaque column in its read form. */
static RemoteExpr *
translate_result(Scope *scope, Expr *target)
{
	RemoteExpr *value = as_operand(scope, translate_any(scope, target));

	if (value == NULL || !require_exact(scope))
		return NULL;
	if (value->opaque && value->use != NULL &&
		value->use->column->mapped.rule->read != NULL)
		return refuse(scope, "a subquery returns remote type %s",
					  value->use->column->remote_type);
	return value;
}

static bool
select_derived_table(Scope *scope, ScopeTable *table)
{
	const SelectQuery *query = table->item->subquery;
	List *references =
		item_references(table->alias, list_length(query->targets));
	Scope *inner = table->scope = palloc(sizeof(Scope));

	if (!dialect_has(scope->dialect, FEATURE_SUBQUERY))
		return refuse(scope, "the source is not sent subqueries");
	if (!open_subquery(inner, scope, query, barred(scope->bindings)))
		return false;

	foreach_ptr(Expr, target, query->targets)
	{
		RemoteExpr *value;

		/* PostgreSQL leaves a NULL for a column that nothing reads. */
		if (IsA(target, Const) && ((Const *) target)->constisnull)
		{
			Oid type = exprType((Node *) target);

			table->items = lappend(table->items, sql_text("1"));
			value = remote_expr(sql_text("NULL"), type, range_of_type(type));
			value->opaque = true;
		}
		else if ((value = translate_result(inner, target)) == NULL)
			return false;
		else
		{
			table->items = lappend(table->items, value->sql);
			value = with_sql(
				value, list_nth(references, foreach_current_index(target)));
		}
		table->columns = lappend(table->columns, value);
	}

	table->sql = translate_select(
		inner, table->items ? table->items : list_make1(sql_text("1")));
	return table->sql != NULL;
}

bool
translate_derived_table(Scope *scope, ScopeTable *table)
{
	bool translated;

	if (!descend(scope))
		return false;

	translated = select_derived_table(scope, table);
	scope->translation->depth--;
	return translated;
}

/*
 * The subquery itself with just these of its columns, for IN.  Returns NIL if
 * one is no plain column, or if IN could not take the subquery as it is.
 */
Sql *
select_from_derived_table(const ScopeTable *table, List *columns)
{
	const SelectQuery *query = table->item->subquery;
	List *items = NIL;

	if (query == NULL || table->item->where != NIL || query->limit != NULL ||
		query->offset != NULL)
		return NIL;

	foreach_ptr(Sql, wanted, columns)
	{
		foreach_ptr(RemoteExpr, column, table->columns)
		{
			if (equal(column->sql, wanted))
				items = lappend(items, list_nth(table->items,
												foreach_current_index(column)));
		}
	}
	if (list_length(items) != list_length(columns) ||
		(query->aggregated && query->group_by == NIL))
		return NIL;
	return translate_select(table->scope, items);
}

static bool
bind_parameters(Scope *scope, const SubPlan *subplan, List **bindings)
{
	*bindings = dialect_has(scope->dialect, FEATURE_SUBQUERIES_AS_JOINS)
					? barred(scope->bindings)
					: list_copy(scope->bindings);
	if (subplan->parParam != NIL &&
		(scope->clause != CLAUSE_ROWS ||
		 !dialect_has(scope->dialect, FEATURE_CORRELATION)))
		return refuse(scope, "a correlated subquery is not sent from here");

	foreach_int(paramid, subplan->parParam)
	{
		Binding *binding = palloc(sizeof(Binding));

		binding->paramid = paramid;
		binding->value = translate_any(
			scope, list_nth(subplan->args, foreach_current_index(paramid)));
		if (binding->value == NULL)
			return false;
		*bindings = lcons(binding, *bindings);
	}
	return true;
}

static RemoteExpr *
translate_exists_link(Scope *inner)
{
	Sql *item = sql_text(inner->query->aggregated ? "COUNT(*)" : "1");
	Sql *select = translate_select(inner, list_make1(item));

	return select ? remote_condition(sql_fill1("(EXISTS ($1))", select)) : NULL;
}

/* The attribute that a condition equates with something from outside, or 0. */
static AttrNumber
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

/* Whether the query is a look-up by one table's whole key. */
static bool
finds_one_row(const SelectQuery *query)
{
	const TableFacts *table = query->from->table;
	List *pinned = NIL;
	bool has_key = false;

	foreach_ptr(Expr, condition, query->from->where)
		pinned = lappend_int(pinned, pinned_attribute(condition));

	for (int i = 0; table != NULL && i < table->ncolumns; i++)
	{
		if (table->columns[i].key && !list_member_int(pinned, i + 1))
			return false;
		has_key |= table->columns[i].key;
	}
	return has_key;
}

/* Of several rows, some sources would take the first where PostgreSQL fails. */
static RemoteExpr *
translate_scalar_link(Scope *inner)
{
	const SelectQuery *query = inner->query;
	int64 limit;
	RemoteExpr *value;
	Sql *select;

	if (!inner->translation->builtins &&
		!(query->aggregated && query->group_by == NIL) &&
		!(query->limit && constant_integer(query->limit, &limit) &&
		  limit == 1) &&
		!finds_one_row(query))
		return refuse(inner, "a scalar subquery may return several rows");

	if ((value = translate_result(inner, linitial(query->targets))) == NULL ||
		(select = translate_select(inner, list_make1(value->sql))) == NULL)
		return NULL;
	return with_sql(value, sql_fill1("($1)", select));
}

typedef struct Replacement
{
	int paramid;
	Node *expr;
} Replacement;

static Node *
replace_param(Node *node, void *context)
{
	const Replacement *replacement = context;

	if (node != NULL && IsA(node, Param) &&
		((Param *) node)->paramkind == PARAM_EXEC &&
		((Param *) node)->paramid == replacement->paramid)
		return replacement->expr;
	return expression_tree_mutator(node, replace_param, context);
}

/* The right side of an IN. */
static Sql *
select_for_in(Scope *inner, Sql *item)
{
	return with_hint(translate_select(inner, list_make1(item)),
					 inner->bindings == NIL ? inner->dialect->lone_in_hint
											: NULL);
}

/* Whether the subquery has a row for which a condition is true. */
static Sql *
has_row_where(Scope *inner, Sql *condition)
{
	Sql *flag = sql_fill1("CASE WHEN $1 THEN 1 ELSE 0 END", condition);

	return sql_fill1("1 IN ($1)", select_for_in(inner, flag));
}

static bool
may_be_null(RemoteExpr *expr)
{
	if (expr->not_null && expr->use != NULL)
		expr->use->trusts_not_null = true;
	return !expr->not_null;
}

/*
 * Sources agree on when IN is true, but some answer false where a NULL makes it
 * unknown: MariaDB does so for a value too large for the subquery's type.  So
 * the unknown cases are spelled out.
 */
static Sql *
three_valued_in(Scope *inner, Sql *in, RemoteExpr *left, RemoteExpr *right)
{
	/* It names the value, which may be what makes the subquery aggregate. */
	Sql *always = sql_fill1("$1 IS NULL OR $1 IS NOT NULL", right->sql);
	List *unknown = NIL;

	if (may_be_null(right))
		unknown = list_make1(has_row_where(inner, is_null_sql(inner, right)));
	if (may_be_null(left))
		unknown =
			lappend(unknown, sql_fill2("($1 AND $2)", is_null_sql(inner, left),
									   has_row_where(inner, always)));

	if (unknown == NIL)
		return in;
	return sql_fill2("(CASE WHEN $1 THEN 1 WHEN $2 THEN NULL ELSE 0 END = 1)",
					 in, sql_combine(unknown, true));
}

/* IN, and NOT IN under a NOT.  The test has a parameter for the inner value. */
static RemoteExpr *
translate_in_link(Scope *scope, Scope *inner, const SubPlan *subplan,
				  bool filter)
{
	const OpExpr *test = (OpExpr *) subplan->testexpr;
	Replacement replacement;
	Comparison comparison;
	RemoteExpr *left;
	RemoteExpr *right;
	Sql *left_key;
	Sql *right_key;
	Sql *select;
	Sql *in;

	if (!IsA(test, OpExpr) || list_length(subplan->paramIds) != 1 ||
		!comparison_of(test->opno, &comparison) ||
		comparison != COMPARE_EQUAL ||
		(!scope->translation->builtins &&
		 (inner->query->limit != NULL || inner->query->offset != NULL)))
		return refuse(scope, "this form of subquery is never sent");

	replacement.paramid = linitial_int(subplan->paramIds);
	replacement.expr = linitial(inner->query->targets);
	left = translate_value(scope, linitial(test->args));
	right = translate_value(
		inner, (Expr *) replace_param(lsecond(test->args), &replacement));

	if (!make_comparable(inner, &left, &right) ||
		!in_needs_no_rounding(inner, left, right) ||
		(left_key = equality_key(scope, left, test->inputcollid)) == NULL ||
		(right_key = equality_key(inner, right, test->inputcollid)) == NULL ||
		!require_exact(inner) ||
		(select = select_for_in(inner, right_key)) == NULL)
		return NULL;

	in = sql_fill2("($1 IN ($2))", left_key, select);
	if (filter || scope->translation->builtins)
		return remote_condition(in);
	return remote_condition(three_valued_in(inner, in, left, right));
}

/* NULL unless all of it can be sent to the same server. */
static const SelectQuery *
query_of(const Scope *scope, const SubPlan *subplan)
{
	const SelectQuery *outer = scope->query;

	return outer->find_subquery(
		outer, list_nth(outer->root->glob->subroots, subplan->plan_id - 1));
}

static bool
open_subplan(Scope *inner, Scope *scope, const SubPlan *subplan)
{
	const SelectQuery *query = query_of(scope, subplan);
	List *bindings;

	scope->translation->has_subquery = true;
	if (query == NULL)
		refuse(scope, "the subquery cannot run on the same server");
	else if (!dialect_has(scope->dialect, FEATURE_SUBQUERY) ||
			 (query->qualify != NIL && subplan->parParam != NIL) ||
			 (dialect_has(scope->dialect, FEATURE_SUBQUERIES_AS_JOINS) &&
			  !can_become_join(query, subplan->parParam)))
		refuse(scope, "the source is not sent such subqueries");
	else if (bind_parameters(scope, subplan, &bindings))
		return open_subquery(inner, scope, query, bindings);
	return false;
}

RemoteExpr *
translate_subplan(Scope *scope, SubPlan *subplan, bool filter)
{
	Scope inner;

	if (dialect_has(scope->dialect, FEATURE_SEMI_JOINS_ONLY) &&
		subplan->subLinkType != EXPR_SUBLINK)
		return refuse(scope, "the source is not sent such subqueries");
	if (!open_subplan(&inner, scope, subplan))
		return NULL;

	switch (subplan->subLinkType)
	{
		case EXISTS_SUBLINK:
			return translate_exists_link(&inner);
		case EXPR_SUBLINK:
			return translate_scalar_link(&inner);
		case ANY_SUBLINK:
			return translate_in_link(scope, &inner, subplan, filter);
		default:
			return refuse(scope, "this form of subquery is never sent");
	}
}

bool
is_correlated_mean(const Scope *scope, Expr *expr)
{
	const SelectQuery *query;
	ScaledMean parts;

	return IsA(expr, SubPlan) &&
		   ((SubPlan *) expr)->subLinkType == EXPR_SUBLINK &&
		   has_rule(scope, OP_EXCESS, CLASS_DECIMAL) &&
		   (query = query_of(scope, (SubPlan *) expr)) != NULL &&
		   query->group_by == NIL &&
		   split_mean(scope, linitial(query->targets), &parts);
}

/* The subplan is one of which is_correlated_mean is true. */
RemoteExpr *
compare_with_mean(Scope *scope, Comparison comparison, Expr *value,
				  SubPlan *subplan)
{
	const RemoteExpr *compared = narrowest(translate_value(scope, value));
	ScaledMean parts;
	Scope inner;
	Sql *excess;
	Sql *select;

	if (contain_subplans((Node *) value))
		return refuse(scope, "a mean is compared with a subquery");
	if (compared == NULL || !open_subplan(&inner, scope, subplan) ||
		!split_mean(&inner, linitial(inner.query->targets), &parts) ||
		(excess = excess_over_mean(&inner, &parts, compared)) == NULL ||
		(select = translate_select(&inner, list_make1(excess))) == NULL)
		return NULL;
	return remote_condition(sql_fill2(
		"(($1) $2 0)", select, sql_text(comparison_symbols[comparison])));
}
