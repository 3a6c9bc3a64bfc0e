/*-------------------------------------------------------------------------
 *
 * ordered_aggregate.c
 *	  Aggregates that sort their input, for a source that is PostgreSQL.
 *
 * These are the ones that collect values, and the percentiles. A collection is
 * sent only if ORDER BY or DISTINCT gives its order. Without those, queries
 * count on the order of the rows below, which a source is free to change.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "deparse/expr/translator.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

/* Tells whether an expression is a call that this file can translate. */
bool
is_ordered_aggregate(const Scope *scope, const Expr *expr)
{
	const Aggref *aggref = (const Aggref *) expr;
	const char *name;

	if (!scope->translator->has_all_types || !IsA(expr, Aggref) ||
		aggref->aggfnoid >= FirstGenbkiObjectId ||
		aggref->aggsplit != AGGSPLIT_SIMPLE)
		return false;
	if (aggref->aggkind == AGGKIND_ORDERED_SET)
		return true;

	name = get_func_name(aggref->aggfnoid);
	return (aggref->aggorder != NIL || aggref->aggdistinct != NIL) &&
		   (strcmp(name, "string_agg") == 0 || strcmp(name, "array_agg") == 0);
}

/*
 * Translates the arguments that the call has in its parentheses into *args.
 * Only a collection's first may vary by row.
 */
static bool
plain_arguments(Scope *rows, const Aggref *aggref, List **args)
{
	List *exprs = list_copy(aggref->aggdirectargs);
	bool collects = aggref->aggkind == AGGKIND_NORMAL;

	foreach_node(TargetEntry, entry, collects ? aggref->args : NIL)
	{
		if (!entry->resjunk)
			exprs = lappend(exprs, entry->expr);
	}
	foreach_ptr(Expr, expr, exprs)
	{
		RemoteExpr *arg;

		if (!(collects && *args == NIL) && !is_local_value(rows, expr))
			return refuse(rows, "a delimiter or a fraction varies by row");
		if ((arg = translate_value(rows, expr)) == NULL)
			return false;
		if (arg->foreign_text)
			return refuse(rows,
						  "the text has another encoding or collation there");
		*args = lappend(*args, arg->sql);
	}
	return true;
}

/* Prints the aggregate's ORDER BY, and sets *first to its first key. */
static Sql *
input_order(Scope *rows, const Aggref *aggref, Sql **first)
{
	List *keys;
	List *items = NIL;

	if (!sort_keys_from_clauses(aggref->aggdistinct != NIL ? aggref->aggdistinct
														   : aggref->aggorder,
								aggref->args, &keys))
		return refuse(rows, "a key has operators of its own");

	foreach_ptr(SortKey, key, keys)
	{
		Sql *sql;

		if (is_local_value(rows, key->expr))
			continue;
		sql = sort_key(rows, translate_value(rows, key->expr), key->collation);
		if (sql == NULL)
			return NULL;
		if (items == NIL)
			*first = sql;
		items = lappend(
			items, sql_fill3("$1 $2 NULLS $3", sql,
							 sql_text(key->descending ? "DESC" : "ASC"),
							 sql_text(key->nulls_first ? "FIRST" : "LAST")));
	}
	if (items == NIL)
		return refuse(rows, "an aggregate is sorted by a constant");
	return sql_fill1("ORDER BY $1", sql_join(items, ", "));
}

/* Prints the call without its FILTER. */
static Sql *
ordered_call(Scope *rows, const Aggref *aggref)
{
	Sql *name = sql_text(get_func_name(aggref->aggfnoid));
	List *args = NIL;
	Sql *first = NIL;
	Sql *order;

	if (!plain_arguments(rows, aggref, &args) ||
		(order = input_order(rows, aggref, &first)) == NULL)
		return NULL;
	if (aggref->aggkind == AGGKIND_ORDERED_SET)
		return sql_fill3("$1($2) WITHIN GROUP ($3)", name, sql_join(args, ", "),
						 order);

	/* With DISTINCT, the source takes only an argument for a key. */
	if (aggref->aggdistinct != NIL)
		linitial(args) = sql_fill1("DISTINCT $1", first);
	return sql_fill3("$1($2 $3)", name, sql_join(args, ", "), order);
}

/* Translates an Aggref that is_ordered_aggregate has accepted. */
RemoteExpr *
translate_ordered_aggregate(Scope *scope, Aggref *aggref)
{
	const char *name = get_func_name(aggref->aggfnoid);
	Scope rows = *scope;
	Sql *filter = NIL;
	Sql *call;
	RemoteExpr *result;

	if (!name_is_allowed(scope, name) ||
		!source_shares_function(scope, aggref->aggfnoid))
		return NULL;

	/* With no column of its own, it would aggregate the outer query there. */
	if (!contain_var_clause(linitial(aggref->args)) ||
		!scope->translator->sends_type(aggref->aggtype))
		return refuse(scope, "this form of %s is never sent", name);

	rows.clause = CLAUSE_ROWS;
	rows.inexact = NULL;
	if (aggref->aggfilter != NULL)
	{
		filter = translate_condition(&rows, aggref->aggfilter, false);
		if (filter == NULL)
			return NULL;
		enter_branch(&rows, aggref->aggfilter, IS_TRUE);
	}
	if ((call = ordered_call(&rows, aggref)) == NULL || !require_exact(&rows))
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
