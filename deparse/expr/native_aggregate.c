/*-------------------------------------------------------------------------
 *
 * native_aggregate.c
 *	  Sending a built-in aggregate as itself, to a source that is PostgreSQL.
 *
 * This covers all that aggregate.c does not reduce to an operation: those that
 * collect values, statistics, ordered-set and hypothetical-set aggregates.
 *
 * Without ORDER BY, a collection has the order in which a plan yields the rows,
 * here as well as there. But queries count on the order of a sorted subquery,
 * which a source is free to drop, so such a collection is not sent.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "deparse/statement/statement.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

/* Tells whether an aggregate returns one of its arguments, by comparing them. */
static bool
is_extreme(const char *name)
{
	return strcmp(name, "min") == 0 || strcmp(name, "max") == 0;
}

/* Tells whether an expression is a call that this file should translate. */
bool
is_native_aggregate(const Scope *scope, const Expr *expr)
{
	const Aggref *aggref = (const Aggref *) expr;

	return scope->translator->has_all_types && IsA(expr, Aggref) &&
		   aggref->aggfnoid < FirstGenbkiObjectId &&
		   aggref->aggsplit == AGGSPLIT_SIMPLE &&
		   (aggref->aggorder != NIL ||
			!is_common_aggregate(get_func_name(aggref->aggfnoid)));
}

/* Tells whether some of an item's rows come from a sorted subquery. */
static bool
has_sorted_subquery(const FromItem *item)
{
	if (item->relid == 0)
		return has_sorted_subquery(item->outer) ||
			   has_sorted_subquery(item->inner);
	foreach_ptr(SelectQuery, query, subqueries_of(item))
	{
		if (query->order_by != NIL || has_sorted_subquery(query->from))
			return true;
	}
	return false;
}

/* Tells whether no setting affects how a type's values are written as JSON. */
static bool
has_fixed_json_form(Oid type)
{
	Oid element;

	type = getBaseType(type);
	if (OidIsValid(element = get_element_type(type)))
		return has_fixed_json_form(element);
	return type == JSONOID ||
		   (class_of_type(type) &
			(CLASS_BOOL | CLASSES_EXACT_NUMBER | CLASS_TEXT |
			 CLASSES_WALL_TIME | CLASS_TIME | CLASS_UUID | CLASS_JSON)) != 0;
}

/* Refuses an aggregate whose result might be another at the source. */
static bool
has_same_result(Scope *scope, const Aggref *aggref, const char *name)
{
	bool collects = strstr(name, "_agg") != NULL;

	if (!scope->translator->sends_type(aggref->aggtype))
		return refuse(scope, "values of type %s are never sent",
					  format_type_be(aggref->aggtype));
	if (collects && aggref->aggorder == NIL && aggref->aggdistinct == NIL &&
		has_sorted_subquery(scope->query->from))
		return refuse(scope, "%s builds on the order of a subquery", name);

	foreach_oid(type, aggref->aggargtypes)
	{
		if ((aggref->aggtype == JSONOID || aggref->aggtype == JSONBOID) &&
			collects && !has_fixed_json_form(type))
			return refuse(scope, "%s of type %s may depend on the session",
						  name, format_type_be(type));
	}
	return true;
}

/* Translates an argument, as its sort key if the aggregate compares it. */
static Sql *
translate_argument(Scope *scope, Expr *expr, bool is_compared, Oid collation)
{
	RemoteExpr *arg = translate_value(scope, expr);

	if (arg == NULL)
		return NULL;
	if (arg->foreign_text)
		return refuse(scope,
					  "the text has another encoding or collation there");
	if (is_compared && !is_local_value(scope, expr))
		return sort_key(scope, arg, collation);
	return arg->sql;
}

/*
 * Translates the arguments of a plain aggregate into *args.  With DISTINCT, the
 * source takes only an argument for a sort key.
 */
static bool
plain_arguments(Scope *rows, const Aggref *aggref, const char *name,
				List **args)
{
	bool is_compared = aggref->aggdistinct != NIL || is_extreme(name);

	foreach_node(TargetEntry, entry, aggref->args)
	{
		Oid collation = exprCollation((Node *) entry->expr);

		if (entry->resjunk)
			continue;
		if (is_compared && OidIsValid(collation) &&
			collation != aggref->inputcollid &&
			!is_local_value(rows, entry->expr))
			return refuse(rows, "the arguments of %s have different collations",
						  name);
		*args = lappend(*args, translate_argument(rows, entry->expr,
												  is_compared, collation));
		if (llast(*args) == NULL)
			return false;
	}
	return true;
}

/*
 * Translates the arguments before WITHIN GROUP, which see the group and not its
 * rows.  Those of a hypothetical row are compared with the sort keys.
 */
static bool
direct_arguments(Scope *scope, const Aggref *aggref, List **args)
{
	bool is_compared = aggref->aggkind == AGGKIND_HYPOTHETICAL;

	foreach_ptr(Expr, expr, aggref->aggdirectargs)
	{
		const TargetEntry *key = list_nth(
			aggref->args, is_compared ? foreach_current_index(expr) : 0);

		*args = lappend(*args,
						translate_argument(scope, expr, is_compared,
										   exprCollation((Node *) key->expr)));
		if (llast(*args) == NULL)
			return false;
	}
	return true;
}

/* Translates the aggregate's ORDER BY into *items. */
static bool
input_order(Scope *rows, const Aggref *aggref, List **items)
{
	List *keys;

	if (!sort_keys_from_clauses(aggref->aggorder, aggref->args, &keys))
		return refuse(rows, "a key has operators of its own");

	foreach_ptr(SortKey, key, keys)
	{
		Sql *sql;

		/* DISTINCT and a hypothetical row tie a key to an argument's collation. */
		if (key->collation != exprCollation((Node *) key->expr) &&
			(aggref->aggdistinct != NIL || aggref->aggdirectargs != NIL))
			return refuse(rows, "a key has operators of its own");
		if (is_local_value(rows, key->expr) && OidIsValid(key->collation))
			return refuse(rows, "an aggregate is sorted by a constant string");
		if ((sql = translate_argument(rows, key->expr, true, key->collation)) ==
			NULL)
			return false;
		*items = lappend(
			*items, sql_fill3("$1 $2 NULLS $3", sql,
							  sql_text(key->descending ? "DESC" : "ASC"),
							  sql_text(key->nulls_first ? "FIRST" : "LAST")));
	}
	return true;
}

/* Prints the call without its FILTER. */
static Sql *
aggregate_call(Scope *scope, Scope *rows, const Aggref *aggref,
			   const char *name)
{
	bool is_plain = aggref->aggkind == AGGKIND_NORMAL;
	List *args = NIL;
	List *order = NIL;
	Sql *list;

	if (!(is_plain ? plain_arguments(rows, aggref, name, &args)
				   : direct_arguments(scope, aggref, &args)) ||
		!input_order(rows, aggref, &order))
		return NULL;

	list = aggref->aggstar ? sql_text("*") : sql_join(args, ", ");
	if (!is_plain)
		return sql_fill3("$1($2) WITHIN GROUP ($3)", sql_text(name), list,
						 order_clause(order));
	return sql_fill2(aggref->aggdistinct != NIL ? "$1(DISTINCT $2)" : "$1($2)",
					 sql_text(name),
					 sql_join(list_make2(list, order_clause(order)), " "));
}

/* Translates an Aggref that is_native_aggregate has accepted. */
RemoteExpr *
translate_native_aggregate(Scope *scope, Aggref *aggref)
{
	const char *name = get_func_name(aggref->aggfnoid);
	Scope rows = *scope;
	Sql *filter = NIL;
	Sql *call;
	RemoteExpr *result;

	if (!name_is_allowed(scope, name) ||
		!source_shares_function(scope, aggref->aggfnoid) ||
		!aggregates_own_rows(scope, aggref) ||
		!has_same_result(scope, aggref, name))
		return NULL;

	rows.clause = CLAUSE_ROWS;
	rows.inexact = NULL;
	if (aggref->aggfilter != NULL)
	{
		filter = translate_condition(&rows, aggref->aggfilter, false);
		if (filter == NULL)
			return NULL;
		enter_branch(&rows, aggref->aggfilter, IS_TRUE);
	}
	if ((call = aggregate_call(scope, &rows, aggref, name)) == NULL ||
		!require_exact(&rows))
		return NULL;
	if (filter != NIL)
		call = sql_fill2("$1 FILTER (WHERE $2)", call, filter);

	/* The source may have text for varchar, and the collation of a key. */
	result = scope->translator->cast(
		scope,
		remote_expr(call, aggref->aggtype, range_of_type(aggref->aggtype)),
		aggref->aggtype);
	return type_is_collatable(aggref->aggtype)
			   ? from_key(scope, result, call, result->sql)
			   : result;
}
