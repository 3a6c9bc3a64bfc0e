/*-------------------------------------------------------------------------
 *
 * subquery.c
 *	  Subqueries in expressions and in FROM.
 *
 * PostgreSQL has planned a subquery on its own by the time we meet it. If all
 * of it could be sent then, it is translated again here, inside the outer
 * statement, with the outer query's columns in place of its parameters.
 *
 * An engine that runs on a cluster never evaluates a subquery once for each
 * row. It lifts the conditions that name the outer query out of the subquery,
 * joins by them, and refuses the statement if something is in their way. So
 * for such a source we check first that nothing is.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "deparse/statement/statement.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

static bool
names_any(List *exprs, List *paramids)
{
	return contain_exec_param((Node *) exprs, paramids);
}

/*
 * Tells whether all of an item's conditions on these parameters can be lifted.
 * "rises" says whether the item's conditions end up in the WHERE clause.
 */
static bool
conditions_can_be_lifted(const FromItem *item, List *paramids, bool rises)
{
	foreach_ptr(Node, condition, item->where)
	{
		if (contain_exec_param(condition, paramids) &&
			(!rises || contain_subplans(condition)))
			return false;
	}
	if (item->relid != 0)
		return true;

	return !names_any(item->on, paramids) &&
		   conditions_can_be_lifted(item->outer, paramids,
									rises && item->jointype != JOIN_FULL) &&
		   conditions_can_be_lifted(item->inner, paramids,
									rises && item->jointype == JOIN_INNER);
}

/*
 * Tells whether a subquery that is correlated by these parameters can be a
 * join.
 */
static bool
can_become_join(const SelectQuery *query, List *paramids)
{
	if (paramids == NIL)
		return true;

	return query->limit == NULL && query->offset == NULL &&
		   query->group_by == NIL && query->having == NIL &&
		   !contain_window_function((Node *) query->targets) &&
		   !names_any(query->targets, paramids) &&
		   conditions_can_be_lifted(query->from, paramids, true);
}

/* Tells whether a condition that rises from the item has a subquery. */
static bool
has_rising_subquery(const FromItem *item)
{
	if (contain_subplans((Node *) item->where))
		return true;
	if (item->relid != 0 || item->jointype == JOIN_FULL)
		return false;
	if (item->jointype == JOIN_SEMI || item->jointype == JOIN_ANTI)
		return true;
	return has_rising_subquery(item->outer) ||
		   (item->jointype == JOIN_INNER && has_rising_subquery(item->inner));
}

/*
 * Tells whether a join has a subquery that could not become a join. No join
 * can be put inside an outer join's ON clause. The condition of a semi-join is
 * in a subquery already, so one more would be two levels down.
 */
bool
matches_by_subquery(const FromItem *join)
{
	if (join->jointype == JOIN_INNER)
		return false;
	return contain_subplans((Node *) join->on) ||
		   (join->jointype == JOIN_LEFT && has_rising_subquery(join->inner));
}

typedef struct Replacement
{
	int paramid;
	Node *expr;
} Replacement;

/* Puts an expression in place of a PARAM_EXEC. */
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

/* Prints the right side of an IN. */
static Sql *
select_for_in(Scope *inner, Sql *item)
{
	return with_hint(translate_select(inner, list_make1(item)),
					 inner->bindings == NIL ? inner->dialect->lone_in_hint
											: NULL);
}

/* Returns a test for whether the subquery has a row that meets a condition. */
static Sql *
has_row_where(Scope *inner, Sql *condition)
{
	Sql *flag = sql_fill1("CASE WHEN $1 THEN 1 ELSE 0 END", condition);

	return sql_fill1("1 IN ($1)", select_for_in(inner, flag));
}

/* Tells whether a value may be NULL, and notes it if we rely on NOT NULL. */
static bool
may_be_null(RemoteExpr *expr)
{
	if (expr->not_null && expr->use != NULL)
		expr->use->trusts_not_null = true;
	return !expr->not_null;
}

/*
 * Spells out the cases in which IN is unknown. Sources agree on when it is
 * true, but some answer false where a NULL makes it unknown. MariaDB does so
 * for a value too large for the subquery's type.
 */
static Sql *
three_valued_in(Scope *inner, Sql *in, RemoteExpr *left, RemoteExpr *right)
{
	/* True of any row.  It names the value, which may be the only aggregate. */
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

/*
 * Translates IN with a subquery that PostgreSQL made no join of. NOT IN is the
 * same under a NOT. The test has a parameter for the inner value.
 */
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
		(!scope->translator->has_exact_subqueries &&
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
	if (filter || scope->translator->has_exact_subqueries)
		return remote_condition(in);
	return remote_condition(three_valued_in(inner, in, left, right));
}

/* Opens a subquery's scope, in the outer query's branch. */
static bool
open_subquery(Scope *inner, const Scope *outer, const SelectQuery *query,
			  List *bindings)
{
	if (!open_scope(inner, outer->translation, query, bindings, true))
		return false;
	inner->branch = outer->branch;
	return true;
}

/*
 * Copies bindings without their values, so that using one is refused. Few
 * sources let a subquery in FROM see the queries around it.
 */
static List *
hidden_bindings(List *bindings)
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

/* Tells whether an expression has a column in the form that it is read in. */
static bool
arrives_as_read(const TypeRule *rule)
{
	return rule->read == NULL &&
		   (rule->value == NULL || (rule->flags & TYPE_CHECKED));
}

/*
 * Translates a subquery's target. An opaque column must be readable as it is.
 */
static RemoteExpr *
translate_subquery_result(Scope *scope, Expr *target)
{
	RemoteExpr *value = as_operand(scope, translate_any(scope, target));

	if (value == NULL || !require_exact(scope))
		return NULL;
	if (value->opaque && value->use != NULL &&
		!arrives_as_read(value->use->column->mapped.rule))
		return refuse(scope, "a subquery returns remote type %s",
					  value->use->column->remote_type);
	return value;
}

/* Translates the values that the outer query passes to a subplan. */
static bool
bind_parameters(Scope *scope, const SubPlan *subplan, List **bindings)
{
	*bindings = has_quirk(scope->dialect, QUIRK_SUBQUERIES_AS_JOINS)
					? hidden_bindings(scope->bindings)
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

/* Tells whether the query is a look-up by one table's whole key. */
static bool
finds_one_row(const SelectQuery *query)
{
	const TableMetadata *table = query->from->table;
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

/*
 * Translates a scalar subquery. Of several rows some sources would take the
 * first, where PostgreSQL fails, so there must be no more than one.
 */
static RemoteExpr *
translate_scalar_link(Scope *inner)
{
	const SelectQuery *query = inner->query;
	int64 limit;
	RemoteExpr *value;
	Sql *select;

	if (!inner->translator->has_exact_subqueries &&
		!(query->aggregated && query->group_by == NIL) &&
		!(query->limit && constant_integer(query->limit, &limit) &&
		  limit == 1) &&
		!finds_one_row(query))
		return refuse(inner, "a scalar subquery may return several rows");

	if ((value = translate_subquery_result(inner, linitial(query->targets))) ==
			NULL ||
		(select = translate_select(inner, list_make1(value->sql))) == NULL)
		return NULL;
	return with_sql(value, sql_fill1("($1)", select));
}

/* Returns a subplan's query, or NULL unless all of it runs on this server. */
static const SelectQuery *
query_of(const Scope *scope, const SubPlan *subplan)
{
	const SelectQuery *outer = scope->query;

	return outer->find_subquery(
		outer, list_nth(outer->root->glob->subroots, subplan->plan_id - 1));
}

/* Opens the scope of a subplan, if the source can be sent it. */
static bool
open_subplan(Scope *inner, Scope *scope, const SubPlan *subplan)
{
	const SelectQuery *query = query_of(scope, subplan);
	List *bindings;

	scope->translation->has_subquery = true;
	scope->translation->subplans =
		lappend_int(scope->translation->subplans, subplan->plan_id);
	if (query == NULL)
		refuse(scope, "the subquery cannot run on the same server");
	else if (!dialect_has(scope->dialect, FEATURE_SUBQUERY) ||
			 (query->qualify != NIL && subplan->parParam != NIL) ||
			 (has_quirk(scope->dialect, QUIRK_SUBQUERIES_AS_JOINS) &&
			  !can_become_join(query, subplan->parParam)) ||
			 (has_flaw(scope->translation->product,
					   FLAW_ON_HIDES_OUTER_COLUMNS) &&
			  !conditions_can_be_lifted(query->from, subplan->parParam, true)))
		refuse(scope, "the source is not sent such subqueries");
	else if (bind_parameters(scope, subplan, &bindings))
		return open_subquery(inner, scope, query, bindings);
	return false;
}

/* Translates EXISTS, IN or a scalar subquery. */
RemoteExpr *
translate_subplan(Scope *scope, SubPlan *subplan, bool filter)
{
	Scope inner;

	if (has_quirk(scope->dialect, QUIRK_SEMI_JOINS_ONLY) &&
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

/* Opens the scope of a subquery in FROM, or returns NULL. */
static Scope *
open_derived_scope(Scope *scope, const SelectQuery *query)
{
	Scope *inner = palloc(sizeof(Scope));

	if (!dialect_has(scope->dialect, FEATURE_SUBQUERY))
		return refuse(scope, "the source is not sent subqueries");
	return open_subquery(inner, scope, query, hidden_bindings(scope->bindings))
			   ? inner
			   : NULL;
}

/*
 * Tells whether nothing reads this column of the subqueries.  PostgreSQL leaves
 * a NULL in its place.
 */
static bool
is_unused_column(List *scopes, int position)
{
	foreach_ptr(Scope, inner, scopes)
	{
		const Const *target = list_nth(inner->query->targets, position);

		if (!IsA(target, Const) || !target->constisnull)
			return false;
	}
	return true;
}

/*
 * Translates one column of a UNION ALL.  *values receives each branch's value,
 * in the type that they have in common, as for the arms of a CASE.
 */
static RemoteExpr *
translate_united_column(Scope *scope, List *scopes, int position, List **values)
{
	const Scope *first = linitial(scopes);
	RemoteExpr *common;

	foreach_ptr(Scope, inner, scopes)
	{
		RemoteExpr *value = as_operand(
			inner,
			translate_value(inner, list_nth(inner->query->targets, position)));

		if (value == NULL || !require_exact(inner))
			return NULL;
		*values = lappend(*values, copy_remote(value));
	}

	common = common_value(scope, *values,
						  exprType(list_nth(first->query->targets, position)));
	if (common == NULL)
		return NULL;

	/* A char(n) can be padded again if all branches have the same length. */
	common->typmod = ((RemoteExpr *) linitial(*values))->typmod;
	foreach_ptr(RemoteExpr, value, *values)
	{
		if (value->typmod != common->typmod)
			common->typmod = -1;
	}
	return common;
}

/*
 * Adds a column to a subquery in FROM.  "lists" has a select list for each of
 * the scopes, and each grows by one item.
 */
static bool
add_derived_column(Scope *scope, ScopeTable *table, List *scopes, List *lists)
{
	int position = list_length(table->columns);
	Expr *target = list_nth(table->item->subquery->targets, position);
	Sql *reference = llast(item_references(table->alias, position + 1));
	List *values = NIL;
	RemoteExpr *column;
	ListCell *list;

	if (is_unused_column(scopes, position))
	{
		Oid type = exprType((Node *) target);

		column = remote_expr(sql_text("NULL"), type, range_of_type(type));
		column->opaque = true;
		reference = column->sql;
	}
	else if (table->item->united != NIL)
		column = translate_united_column(scope, scopes, position, &values);
	else
	{
		column = translate_subquery_result(linitial(scopes), target);
		values = list_make1(column);
	}
	if (column == NULL)
		return false;

	foreach(list, lists)
		lfirst(list) = lappend(
			lfirst(list),
			values != NIL
				? ((RemoteExpr *) list_nth(values, foreach_current_index(list)))
					  ->sql
				: sql_text("1"));
	column = with_sql(column, reference);
	column->is_from_key = values != NIL;
	foreach_ptr(RemoteExpr, value, values)
		column->is_from_key &= value->is_from_key;
	table->columns = lappend(table->columns, column);
	return true;
}

/* Prints one branch of a UNION ALL, where a LIMIT would count for them all. */
static Sql *
select_branch(Scope *inner, List *items)
{
	Sql *select = translate_select(inner, items);

	if (select == NULL ||
		(inner->query->limit == NULL && inner->query->offset == NULL))
		return select;
	return sql_fill2("SELECT * FROM ($1) $2", select,
					 sql_text(new_alias(inner->translation, 's')));
}

static bool
select_derived_table(Scope *scope, ScopeTable *table)
{
	List *scopes = NIL;
	List *lists = NIL;
	List *selects = NIL;

	foreach_ptr(SelectQuery, query, subqueries_of(table->item))
	{
		scopes = lappend(scopes, open_derived_scope(scope, query));
		lists = lappend(lists, NIL);
		if (llast(scopes) == NULL)
			return false;
	}
	while (list_length(table->columns) <
		   list_length(table->item->subquery->targets))
	{
		if (!add_derived_column(scope, table, scopes, lists))
			return false;
	}

	foreach_ptr(Scope, inner, scopes)
	{
		List *items = list_nth(lists, foreach_current_index(inner));

		if (items == NIL)
			items = list_make1(sql_text("1"));
		selects = lappend(selects, table->item->united != NIL
									   ? select_branch(inner, items)
									   : translate_select(inner, items));
		if (llast(selects) == NULL)
			return false;
	}
	table->scope = linitial(scopes);
	table->items = linitial(lists);
	table->sql =
		share_with_query(scope, table->item, sql_join(selects, " UNION ALL "));
	return true;
}

/* Translates a subquery in FROM, and describes its columns in *table. */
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
 * Prints a subquery in FROM again with just these of its columns, to be the
 * right side of an IN. Returns NIL if one is no plain column, or if IN could
 * not take the subquery as it is.
 */
Sql *
select_from_derived_table(const ScopeTable *table, List *columns)
{
	const SelectQuery *query = table->item->subquery;
	List *items = NIL;

	if (query == NULL || table->item->united != NIL ||
		table->item->where != NIL || query->limit != NULL ||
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
