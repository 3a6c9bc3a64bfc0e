/*-------------------------------------------------------------------------
 *
 * with.c
 *	  The WITH clause of a remote statement.
 *
 * Each use of a local WITH query is translated as a subquery in FROM.  If the
 * source would run a WITH query only once, the first translation moves to the
 * head of the statement, and all uses read it from there.  A use inside a
 * correlated subquery would otherwise be run again for each row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "deparse/statement/statement.h"

/* This is an element of Translation.with_queries. */
typedef struct WithQuery
{
	int id;
	Sql *select;
} WithQuery;

/* Returns a name that is not likely to hide a table whose schema is left out. */
static Sql *
with_name(const Translation *translation, int id)
{
	return sql_text(quoted_identifier(translation->product.dialect,
									  psprintf("federate with %d", id)));
}

static bool
is_known(const Translation *translation, int id)
{
	foreach_ptr(WithQuery, with, translation->with_queries)
	{
		if (with->id == id)
			return true;
	}
	return false;
}

/*
 * Returns the SELECT to put in FROM for a subquery that translates to "select".
 * A WITH query that reads another is finished later, and so comes after it.
 */
Sql *
share_with_query(Scope *scope, const FromItem *item, Sql *select)
{
	Translation *translation = scope->translation;

	if (item->with_id == 0 || !dialect_has(scope->dialect, FEATURE_SHARED_WITH))
		return select;

	/* Behind a guard its parameters may be NULL, which would not do for other uses. */
	if (scope->branch.guards != NIL)
		return select;

	if (!is_known(translation, item->with_id))
	{
		WithQuery *with = palloc(sizeof(WithQuery));

		*with = (WithQuery){item->with_id, select};
		translation->with_queries = lappend(translation->with_queries, with);
	}
	return sql_fill1("SELECT * FROM $1", with_name(translation, item->with_id));
}

/* Puts the WITH queries, if there are any, before a whole statement. */
Sql *
add_with_clause(const Translation *translation, Sql *select)
{
	List *definitions = NIL;

	foreach_ptr(WithQuery, with, translation->with_queries)
		definitions =
			lappend(definitions,
					sql_fill2("$1 AS ($2)", with_name(translation, with->id),
							  with->select));
	if (definitions == NIL)
		return select;
	return sql_fill2("WITH $1 $2", sql_join(definitions, ", "), select);
}
