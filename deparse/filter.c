/*-------------------------------------------------------------------------
 *
 * filter.c
 *	  Whole conditions of WHERE, ON and HAVING, and whether they are exact.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "deparse/translate.h"

/*
 * One whole condition of a WHERE, ON or HAVING clause.  Where no doubt is true
 * the SQL is exact, however deep the doubtful part lies; so with the doubts
 * ORed on at the top, it is a superset.  *inexact says why it is one.
 */
Sql *
translate_filter(Scope *scope, Expr *expr, const char **inexact)
{
	Sql *sql = translate_condition(scope, expr, true);

	if (sql != NULL)
		sql = sql_combine(lcons(sql, scope->doubts), true);
	*inexact = scope->inexact;
	scope->inexact = NULL;
	scope->doubts = NIL;
	return sql;
}

/* The planner rechecks supersets, but it cannot see inside a subquery. */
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

/* PostgreSQL tests the conditions without columns first, as a gate. */
bool
translate_filters(Scope *scope, List *exprs, List **conditions)
{
	Branch outside = scope->branch;
	List *gated = NIL;
	bool translated = true;

	foreach_ptr(Expr, expr, exprs)
	{
		if (!is_local_value(scope, expr))
		{
			gated = lappend(gated, expr);
			continue;
		}
		translated = translated && add_filter(scope, expr, conditions);
		enter_branch(scope, expr, IS_TRUE);
	}
	foreach_ptr(Expr, expr, gated)
		translated = translated && add_filter(scope, expr, conditions);
	scope->branch = outside;
	return translated;
}

/* For what nothing rechecks: results, keys, and arguments of aggregates. */
bool
require_exact(Scope *scope)
{
	if (scope->inexact != NULL)
		refuse(scope, "%s", scope->inexact);
	return scope->inexact == NULL;
}
