/*-------------------------------------------------------------------------
 *
 * from.c
 *	  The FROM clause: tables, subqueries and joins.
 *
 * The conditions on an item's rows rise to the nearest place that keeps their
 * meaning: the ON clause of the outer join that can null the item, or else
 * WHERE. A semi-join or an anti-join becomes such a condition, with EXISTS or
 * IN.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "deparse/statement/statement.h"
#include "optimizer/optimizer.h"

static bool is_semi_or_anti(const FromItem *item);
static Sql *translate_from_item(Scope *scope, const FromItem *item,
								List **conditions);

/*
 * Hides or shows an item's tables. The inner side of a semi-join is visible
 * only inside its condition.
 */
static void
set_hidden(Scope *scope, const FromItem *item, bool hidden)
{
	if (item->relid == 0)
	{
		set_hidden(scope, item->outer, hidden);
		if (!is_semi_or_anti(item))
			set_hidden(scope, item->inner, hidden);
		return;
	}

	foreach_ptr(ScopeTable, table, scope->tables)
	{
		if (table->item == item)
			table->hidden = hidden;
	}
}

/* Adds the keys of a condition that equates the join's two sides. */
static bool
add_key_pair(Scope *scope, const FromItem *join, Expr *condition,
			 List **outer_keys, List **inner_keys)
{
	const OpExpr *test = (OpExpr *) condition;
	Comparison comparison;
	RemoteExpr *outer;
	RemoteExpr *inner;
	int side;

	if (!IsA(test, OpExpr) || !comparison_of(test->opno, &comparison) ||
		comparison != COMPARE_EQUAL)
		return false;

	side = bms_overlap(pull_varnos(scope->query->root, linitial(test->args)),
					   join->inner->relids);
	if (bms_overlap(pull_varnos(scope->query->root, list_nth(test->args, side)),
					join->inner->relids) ||
		bms_overlap(
			pull_varnos(scope->query->root, list_nth(test->args, !side)),
			join->outer->relids))
		return false;

	outer = translate_value(scope, list_nth(test->args, side));
	inner = translate_value(scope, list_nth(test->args, !side));
	if (!make_comparable(scope, &outer, &inner) ||
		!in_needs_no_rounding(scope, outer, inner))
		return false;

	/* EXISTS can add the test of bare columns that an index needs. */
	*outer_keys =
		lappend(*outer_keys, equality_key(scope, outer, test->inputcollid));
	*inner_keys =
		lappend(*inner_keys, equality_key(scope, inner, test->inputcollid));
	if (dialect_has(scope->dialect, FEATURE_CORRELATION) &&
		outer->bare != NIL && !equal(outer->bare, llast(*outer_keys)))
		return false;
	return llast(*outer_keys) != NULL && llast(*inner_keys) != NULL &&
		   scope->inexact == NULL;
}

/*
 * Prints a semi-join or an anti-join with IN. Returns NIL unless the join is
 * on equalities alone, and IN suits the source.
 */
static Sql *
match_as_in(Scope *scope, const FromItem *join, Sql *rows)
{
	const Dialect *dialect = scope->dialect;
	Scope trial = *scope;
	List *outer_keys = NIL;
	List *inner_keys = NIL;
	Sql *select = NIL;
	bool is_semi = join->jointype == JOIN_SEMI;

	if (join->on == NIL ||
		(!is_semi && has_quirk(dialect, QUIRK_SEMI_JOINS_ONLY)) ||
		(!(is_semi && dialect->prefers_in) &&
		 dialect_has(dialect, FEATURE_CORRELATION)) ||
		(list_length(join->on) > 1 && !dialect_has(dialect, FEATURE_ROW_IN)))
		return NIL;

	foreach_ptr(Expr, condition, join->on)
	{
		if (!add_key_pair(&trial, join, condition, &outer_keys, &inner_keys))
			return NIL;
	}

	if (join->inner->relid != 0)
		select = select_from_derived_table(
			find_table(scope, join->inner->relid), inner_keys);
	if (select == NIL)
		select =
			sql_fill2("SELECT $1 FROM $2", sql_join(inner_keys, ", "), rows);

	/* Unlike NOT IN, an anti-join keeps the rows for which IN is unknown. */
	return sql_fill2(is_semi ? "(($1) IN ($2))"
							 : "(CASE WHEN ($1) IN ($2) THEN 1 ELSE 0 END = 0)",
					 sql_join(outer_keys, ", "), select);
}

/*
 * Translates the conditions of a join, and adds them to a list.  Where an empty
 * string could match NULL, the sides of an equality are also tested for that.
 */
static bool
translate_on(Scope *scope, const FromItem *join, List **conditions)
{
	List *on = list_copy(join->on);

	foreach_ptr(
		OpExpr, test,
		has_flaw(scope->translation->product, FLAW_JOINS_EMPTY_WITH_NULL)
			? join->on
			: NIL)
	{
		Comparison comparison;

		if (!IsA(test, OpExpr) || !comparison_of(test->opno, &comparison) ||
			comparison != COMPARE_EQUAL)
			continue;
		foreach_ptr(Expr, side, test->args)
		{
			if (is_string_expr(side) && !is_local_value(scope, side))
				on = lappend(on, negate_clause((Node *) make_is_null(side)));
		}
	}
	return translate_filters(scope, on, conditions);
}

static Sql *
filtered_rows(Sql *from, List *conditions)
{
	return sql_join(list_make2(from, where_clause("WHERE", conditions)), " ");
}

/*
 * Returns the condition that a semi-join or an anti-join puts on its outer
 * rows.
 */
static Sql *
translate_match(Scope *scope, const FromItem *join)
{
	List *conditions = NIL;
	Sql *inner = translate_from_item(scope, join->inner, &conditions);
	Sql *in;

	if (inner == NULL)
		return NULL;
	scope->translation->has_subquery = true;
	if ((in = match_as_in(scope, join, filtered_rows(inner, conditions))) !=
		NIL)
		return in;

	if (!dialect_has(scope->dialect, FEATURE_CORRELATION))
		return refuse(scope, "the source has no correlated subqueries");
	if (!translate_on(scope, join, &conditions))
		return NULL;
	return sql_fill1(join->jointype == JOIN_SEMI
						 ? "EXISTS (SELECT 1 FROM $1)"
						 : "NOT EXISTS (SELECT 1 FROM $1)",
					 filtered_rows(inner, conditions));
}

/* Adds that condition to a list, with the inner side visible meanwhile. */
static bool
add_match_condition(Scope *scope, const FromItem *join, List **conditions)
{
	Sql *match;

	set_hidden(scope, join->inner, false);
	match = translate_match(scope, join);
	set_hidden(scope, join->inner, true);

	*conditions = lappend(*conditions, match);
	return match != NULL;
}

/* Returns an alias that is unique in the statement. */
const char *
new_alias(Translation *translation, char letter)
{
	return psprintf("%c%d", letter, ++translation->aliases);
}

static bool
is_semi_or_anti(const FromItem *item)
{
	return item->relid == 0 &&
		   (item->jointype == JOIN_SEMI || item->jointype == JOIN_ANTI);
}

/* Adds an item's tables to the scope, and translates its subqueries. */
static bool
add_tables(Scope *scope, const FromItem *item, bool nullable, bool hidden)
{
	Translation *translation = scope->translation;
	ScopeTable *table;

	if (item->relid == 0)
		return add_tables(scope, item->outer,
						  nullable || item->jointype == JOIN_FULL, hidden) &&
			   add_tables(scope, item->inner,
						  nullable || item->jointype != JOIN_INNER,
						  hidden || is_semi_or_anti(item));

	table = palloc(sizeof(ScopeTable));
	*table = (ScopeTable){item, new_alias(translation, item->table ? 'r' : 's'),
						  nullable, hidden};
	scope->tables = lappend(scope->tables, table);
	if (item->subquery != NULL)
		return translate_derived_table(scope, table);

	translation->tables = list_append_unique_ptr(
		translation->tables, unconstify(TableMetadata *, item->table));
	return true;
}

/* Starts on one query level, in the clause that sees its results. */
bool
open_scope(Scope *scope, Translation *translation, const SelectQuery *query,
		   List *bindings, bool is_subquery)
{
	int limit = translation->product.dialect->limits->joined_tables;

	*scope = (Scope){translation,
					 translation->product.dialect,
					 query,
					 .translator = translator_for(translation->product.dialect),
					 .bindings = bindings,
					 .clause = query->aggregated ? CLAUSE_GROUPS : CLAUSE_ROWS,
					 .is_subquery = is_subquery};
	if (!add_tables(scope, query->from, false, false))
		return false;
	if (limit > 0 && translation->aliases > limit)
		return refuse(scope, "the source joins at most %d tables", limit);
	return true;
}

/*
 * Prints a table with its alias. A table's query may end in a comment, so the
 * parenthesis after it gets a line of its own.
 */
Sql *
table_reference(const Dialect *dialect, const TableMetadata *table,
				const char *alias)
{
	StringInfoData sql;

	initStringInfo(&sql);
	if (table->query != NULL)
		appendStringInfo(&sql, "(%s\n)", table->query);
	else
		append_table_name(&sql, dialect, table->schema, table->name);
	if (!has_quirk(dialect, QUIRK_ONLY_SCANS))
		appendStringInfo(&sql, " %s", alias);
	if (table->unmerged && table->access.final &&
		dialect->syntax->final != NULL)
		appendStringInfo(&sql, " %s", dialect->syntax->final);
	return sql_text(sql.data);
}

/* Prints WHERE or HAVING, or returns NIL if there are no conditions. */
Sql *
where_clause(const char *keyword, List *conditions)
{
	if (conditions == NIL)
		return NIL;
	return sql_fill2("$1 $2", sql_text(keyword),
					 list_length(conditions) > LONGEST_RUN
						 ? sql_combine(conditions, false)
						 : sql_join(conditions, " AND "));
}

static Sql *
translate_semi_join(Scope *scope, const FromItem *join, List **conditions)
{
	Sql *outer = translate_from_item(scope, join->outer, conditions);

	return outer != NULL && add_match_condition(scope, join, conditions) ? outer
																		 : NULL;
}

/*
 * Translates a side of a full join. Its conditions have nowhere to rise to, so
 * they go into a subquery, or for a join into the ON of one more join.
 */
static Sql *
translate_sealed(Scope *scope, const FromItem *item)
{
	List *conditions = NIL;
	Sql *sql = translate_from_item(scope, item, &conditions);

	if (sql == NULL || conditions == NIL)
		return sql;
	if (item->relid == 0 && !scope->translator->has_exact_subqueries)
		return refuse(scope, "a side of a full join is a filtered join");
	if (item->relid == 0)
		return sql_fill3("$1 JOIN (SELECT) $2 ON $3", sql,
						 sql_text(new_alias(scope->translation, 's')),
						 sql_combine(conditions, false));
	return sql_fill3("(SELECT * FROM $1 $2) $3", sql,
					 where_clause("WHERE", conditions),
					 sql_text(find_table(scope, item->relid)->alias));
}

/* Tells whether some condition of a join refers to both of its sides. */
static bool
links_both_sides(const Scope *scope, const FromItem *join)
{
	foreach_ptr(Node, condition, join->on)
	{
		Relids relids = pull_varnos(scope->query->root, condition);

		if (bms_overlap(join->outer->relids, relids) &&
			bms_overlap(join->inner->relids, relids))
			return true;
	}
	return false;
}

/* Translates an inner, left or full join. */
static Sql *
translate_join(Scope *scope, const FromItem *join, List **conditions)
{
	const char *keyword =
		join->keeps_order ? scope->dialect->ordered_join : "JOIN";
	List *on = NIL;
	Sql *outer;
	Sql *inner;

	if (join->jointype != JOIN_INNER &&
		has_quirk(scope->dialect, QUIRK_TWO_SIDED_ON) &&
		!links_both_sides(scope, join))
		return refuse(scope, "no condition links the sides of an outer join");

	if (join->jointype == JOIN_FULL)
	{
		keyword = "FULL JOIN";
		outer = translate_sealed(scope, join->outer);
		inner = translate_sealed(scope, join->inner);
	}
	else
	{
		if (join->jointype == JOIN_LEFT)
			keyword = "LEFT JOIN";
		outer = translate_from_item(scope, join->outer, conditions);
		inner = translate_from_item(
			scope, join->inner, join->jointype == JOIN_LEFT ? &on : conditions);
	}
	if (outer == NULL || inner == NULL || !translate_on(scope, join, &on))
		return NULL;

	if (from_item_is_nested(join->inner) ||
		(join->jointype == JOIN_FULL && join->inner->relid == 0))
		inner = sql_fill1("($1)", inner);
	return sql_template(
		"$1 $2 $3 ON $4",
		list_make4(outer, sql_text(keyword), inner, sql_combine(on, false)));
}

bool
from_item_is_nested(const FromItem *item)
{
	return is_semi_or_anti(item) ? from_item_is_nested(item->outer)
								 : item->relid == 0;
}

/* Translates an item, and adds the conditions that rise from it to a list. */
static Sql *
translate_from_item(Scope *scope, const FromItem *item, List **conditions)
{
	Sql *sql;

	if (item->relid == 0 &&
		has_quirk(scope->dialect, QUIRK_SUBQUERIES_AS_JOINS) &&
		matches_by_subquery(item))
		return refuse(scope, "the source takes no subquery in this join");

	if (is_semi_or_anti(item))
		sql = translate_semi_join(scope, item, conditions);
	else if (item->relid == 0)
		sql = translate_join(scope, item, conditions);
	else
	{
		const ScopeTable *table = find_table(scope, item->relid);

		sql = item->table != NULL
				  ? table_reference(scope->dialect, item->table, table->alias)
				  : sql_fill2("($1) $2", table->sql, sql_text(table->alias));
		if (scope->query->table_hint != NULL)
			sql = sql_fill2("$1 $2", sql, sql_text(scope->query->table_hint));
	}
	return sql && translate_filters(scope, item->where, conditions) ? sql
																	: NULL;
}

/* Returns what follows FROM, and adds to the conditions for WHERE. */
Sql *
translate_from(Scope *scope, List **conditions)
{
	Scope rows = *scope;

	rows.clause = CLAUSE_ROWS;
	return translate_from_item(&rows, in_join_order(&rows), conditions);
}

/*
 * Translates the FROM item of an UPDATE or a DELETE. All but the table that
 * changes, "relid", is added to *others.
 */
bool
translate_beside(Scope *scope, const FromItem *item, Index relid, List **others,
				 List **conditions)
{
	bool is_outer;
	Sql *other;

	if (item->relid != 0)
		return translate_filters(scope, item->where, conditions);

	is_outer = bms_is_member((int) relid, item->outer->relids);
	if (item->jointype != JOIN_INNER && !(is_semi_or_anti(item) && is_outer))
		return refuse(scope, "its table is in an outer join");
	if (!translate_beside(scope, is_outer ? item->outer : item->inner, relid,
						  others, conditions))
		return false;

	if (is_semi_or_anti(item))
		return add_match_condition(scope, item, conditions) &&
			   translate_filters(scope, item->where, conditions);

	other = translate_from_item(scope, is_outer ? item->inner : item->outer,
								conditions);
	*others = lappend(*others, other);
	return other != NULL && translate_filters(scope, item->on, conditions) &&
		   translate_filters(scope, item->where, conditions);
}
