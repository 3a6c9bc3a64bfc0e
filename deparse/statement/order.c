/*-------------------------------------------------------------------------
 *
 * order.c
 *	  The keys of GROUP BY and ORDER BY, LIMIT, and top-N queries.
 *
 * Sources sort NULLs in their own ways, and sorting by "x IS NULL, x" reads
 * the whole table. So a top-N by a nullable column is split into two branches,
 * one for the values and one for the NULLs. Each stops after N entries of the
 * index on x, and the few rows that they give are sorted once more.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "deparse/statement/statement.h"
#include "dialect/dialect.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* Tells whether one of the item's joins is by a column that leads no index. */
static bool
joins_without_index(const Scope *scope, const FromItem *item)
{
	if (item->relid != 0)
		return false;

	foreach_node(Var, var,
				 pull_var_clause((Node *) item->on, PVC_RECURSE_PLACEHOLDERS))
	{
		const ScopeTable *used = find_table(scope, var->varno);
		const TableMetadata *table = used != NULL ? used->item->table : NULL;

		if (table != NULL && var->varattno > 0 &&
			!table->columns[var->varattno - 1].indexed)
			return true;
	}
	return joins_without_index(scope, item->outer) ||
		   joins_without_index(scope, item->inner);
}

/*
 * Tells whether a group key should be hidden from its index. To spare itself a
 * temporary table, a source may walk a secondary index on the key and fetch
 * every row through it, which is many times slower than a scan. That cannot
 * pay where another column's condition has to be tested.
 *
 * A source may also compute a subquery's groups one at a time, as the outer
 * query looks them up.  If a join lacks an index, each then takes a whole scan.
 */
static bool
index_would_mislead(const Scope *scope, const RemoteExpr *expr,
					const SortKey *key)
{
	const FromItem *from = scope->query->from;
	const ColumnMetadata *column = expr->use != NULL ? expr->use->column : NULL;

	if (column == NULL || !column->indexed || scope->query->limit != NULL ||
		!has_rule(scope, OP_UNINDEXED, expr->range.class))
		return false;
	if (from->table == NULL)
		return scope->is_subquery && joins_without_index(scope, from);
	return from->where != NIL && !column->key &&
		   !list_member(
			   pull_var_clause((Node *) from->where, PVC_RECURSE_PLACEHOLDERS),
			   key->expr);
}

/*
 * Returns what GROUP BY lists for a key that has coarser ones.  A row for which
 * those may be wrong is grouped by the whole value.  Any member of a group
 * stands for all of it, so *value is set to the least.
 */
static Sql *
coarse_group_key(Scope *rows, const SortKey *key, RemoteExpr **value)
{
	RemoteExpr *column = translate_value(rows, key->expr);
	Sql *whole = sort_key(rows, column, InvalidOid);
	List *items = NIL;

	if (whole == NULL || !require_exact(rows))
		return NULL;
	*value = from_key(
		rows, column, whole,
		apply_rule(rows, OP_MIN, column->range.class, list_make1(whole)));

	rows->rechecks = NIL;
	foreach_ptr(Expr, call, key->coarser)
	{
		List *parts = translate_time_key(rows, call);

		if (parts == NIL)
			return NULL;
		items = list_concat_unique(items, sql_of_each(parts));
	}
	if (rows->rechecks != NIL)
		items =
			lappend(items, sql_fill2("CASE WHEN $1 THEN $2 END",
									 sql_combine(rows->rechecks, true), whole));
	return *value != NULL ? sql_join(items, ", ") : NULL;
}

/* Returns what GROUP BY lists for a key; *value is the key's value there. */
Sql *
group_key(Scope *scope, const SortKey *key, RemoteExpr **value)
{
	Scope rows = *scope;
	RemoteExpr *expr;
	Sql *sql;

	rows.clause = CLAUSE_ROWS;
	rows.inexact = NULL;
	rows.branch = (Branch){0};
	if (key->coarser != NIL)
		return coarse_group_key(&rows, key, value);
	if (is_local_value(&rows, key->expr))
		return refuse(scope, "a group key is a constant");
	if (contain_subplans((Node *) key->expr))
		return refuse(scope, "a group key holds a subquery");

	expr = translate_key_value(&rows, key->expr);
	if (expr != NULL && index_would_mislead(scope, expr, key))
		expr = with_sql(expr,
						apply_rule(scope, OP_UNINDEXED, expr->range.class,
								   list_make1(as_operand(scope, expr)->sql)));
	sql = grouping_key(&rows, expr, key->collation);
	if (expr == NULL || sql == NULL || !require_exact(&rows))
		return NULL;

	/* A digest has no inverse, but all values of its group are the same. */
	if (!key_is_whole(scope, expr))
	{
		*value = with_sql(expr, apply_rule(scope, OP_MIN, expr->range.class,
										   list_make1(expr->sql)));
		return *value != NULL ? sql : NULL;
	}

	/* What is inside the key cannot be named above the grouping. */
	*value = copy_remote(expr);
	(*value)->uncast = NULL;
	(*value)->bare = NIL;
	(*value)->shown_scale = NIL;

	if (equal(sql, expr->sql))
		return sql;
	if (has_rule(scope, OP_MIN_BY, expr->range.class))
	{
		*value = with_sql(expr, apply_rule(scope, OP_MIN_BY, expr->range.class,
										   list_make2(expr->sql, sql)));
		return sql;
	}
	if (!has_rule(scope, OP_FROM_KEY, expr->range.class))
		return sql_fill2("$1, $2", sql, expr->sql);

	*value = from_key(scope, expr, sql, sql);
	return sql;
}

/*
 * Tells whether a sort operator is one such as ~<~, which orders text by its
 * bytes.  If so, this completes the key as one under "C".
 */
static bool
read_pattern_order(Oid sortop, SortKey *key)
{
	RegProcedure function = get_opcode(sortop);

	key->descending =
		function == F_TEXT_PATTERN_GT || function == F_BPCHAR_PATTERN_GT;
	if ((!key->descending && function != F_TEXT_PATTERN_LT &&
		 function != F_BPCHAR_PATTERN_LT) ||
		!OidIsValid(key->collation) ||
		!get_collation_isdeterministic(key->collation))
		return false;
	key->collation = C_COLLATION_OID;
	return true;
}

bool
sort_keys_from_clauses(List *clauses, List *tlist, List **keys)
{
	*keys = NIL;
	foreach_node(SortGroupClause, clause, clauses)
	{
		Node *expr = get_sortgroupclause_expr(clause, tlist);
		TypeCacheEntry *type = lookup_type_cache(
			exprType(expr),
			TYPECACHE_EQ_OPR | TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
		SortKey *key = palloc(sizeof(SortKey));

		*key = (SortKey){(Expr *) expr, exprCollation(expr),
						 clause->sortop != type->lt_opr, clause->nulls_first};
		if (clause->eqop != type->eq_opr ||
			(clause->sortop != type->lt_opr && clause->sortop != type->gt_opr &&
			 !read_pattern_order(clause->sortop, key)))
			return false;
		*keys = lappend(*keys, key);
	}
	return true;
}

/*
 * Tells whether an order would trigger a fault of MariaDB. It groups by
 * sorting, and takes the direction from ORDER BY. Descending, it misses the
 * step from a computed decimal to NULL, and merges two groups.
 */
static bool
might_merge_groups(const Scope *scope, const SortKey *order,
				   const RemoteExpr *expr)
{
	if (scope->translator->has_exact_order || !order->descending ||
		expr->use != NULL ||
		(expr->range.class != CLASS_DECIMAL &&
		 !is_unix_time(scope->dialect, expr->range.class)))
		return false;

	foreach_ptr(SortKey, key, scope->query->group_by)
	{
		if (equal(key->expr, order->expr))
			return true;
	}
	return false;
}

/* Returns what ORDER BY lists for a key, and sets *value to its expression. */
static Sql *
order_key(Scope *scope, const SortKey *order, RemoteExpr **value)
{
	RemoteExpr *expr = without_casts(translate_key_value(scope, order->expr));
	Sql *key = sort_key(scope, expr, order->collation);

	if (key == NULL || !require_exact(scope) || !key_is_whole(scope, expr))
		return NULL;

	if (might_merge_groups(scope, order, expr))
		return refuse(scope, "the source may merge groups in this order");

	*value = expr;
	if (expr->bare != NIL && equal(key, expr->sql) &&
		(expr->bare_kind == BARE_SAME ||
		 (expr->use->column->mapped.rule->flags & TYPE_SORTS_BARE)))
		return expr->bare;
	return key;
}

/* Tells whether the source puts NULLs where a key wants them anyway. */
static bool
null_order_is_native(const Scope *scope, const SortKey *order)
{
	bool wants_low = order->nulls_first != order->descending;

	return scope->dialect->syntax->null_order ==
		   (wants_low ? NULLS_SORT_LOW : NULLS_SORT_HIGH);
}

/* Tells whether a sort by this key alone would mix NULLs with empty strings. */
bool
sort_hides_nulls(const Scope *scope, const SortKey *key)
{
	return has_flaw(scope->translation->product, FLAW_SORTS_EMPTY_AS_NULL) &&
		   is_string_expr(key->expr);
}

/* Returns the one or two items of ORDER BY that sort by a key. */
static List *
order_items(const Scope *scope, Sql *key, const SortKey *order, bool nullable)
{
	Sql *item = order->descending ? sql_fill1("$1 DESC", key) : key;

	if (!nullable ||
		(null_order_is_native(scope, order) && !sort_hides_nulls(scope, order)))
		return list_make1(item);
	if (dialect_has(scope->dialect, FEATURE_NULLS_CLAUSE))
		return list_make1(sql_fill1(
			order->nulls_first ? "$1 NULLS FIRST" : "$1 NULLS LAST", item));
	return list_make2(sql_fill1(order->nulls_first
									? "CASE WHEN $1 IS NULL THEN 0 ELSE 1 END"
									: "CASE WHEN $1 IS NULL THEN 1 ELSE 0 END",
								key),
					  item);
}

/*
 * Translates SortKeys into *items. A constant is left out, since a source
 * might take it for a column's position.
 */
bool
translate_order(Scope *scope, List *keys, List **items)
{
	foreach_ptr(SortKey, order, keys)
	{
		RemoteExpr *value;
		Sql *key;
		bool nullable;

		if (is_local_value(scope, order->expr))
			continue;
		if ((key = order_key(scope, order, &value)) == NULL)
			return false;

		/* Emulating the order of NULLs defeats an index, so avoid it. */
		nullable = !value->not_null || scope->translator->has_exact_order;
		if (!nullable && value->use != NULL &&
			!null_order_is_native(scope, order))
			value->use->trusts_not_null = true;
		*items = list_concat_unique(*items,
									order_items(scope, key, order, nullable));
	}
	return true;
}

/* Does the same for the ORDER BY of a query, where some sources have flaws. */
bool
translate_query_order(Scope *scope, List *keys, List **items)
{
	Product product = scope->translation->product;

	foreach_ptr(SortKey, order, keys)
	{
		Node *key = (Node *) order->expr;

		if (has_flaw(product, FLAW_ORDER_BY_INPUTS) ||
			(has_flaw(product, FLAW_ORDER_BY_WINDOW) &&
			 contain_window_function(key)) ||
			(has_flaw(product, FLAW_ORDER_BY_AGGREGATE) &&
			 contain_agg_clause(key)))
			return refuse(scope,
						  "the source cannot compute this key in ORDER BY");
	}
	return translate_order(scope, keys, items);
}

/* Prints ORDER BY, or returns NIL if there are no items. */
Sql *
order_clause(List *items)
{
	return items != NIL ? sql_fill1("ORDER BY $1", sql_join(items, ", ")) : NIL;
}

/* Translates a count or an offset. A constant must be at least "least". */
static bool
limit_value(Scope *scope, Expr *expr, int64 least, LimitValue *value)
{
	*value = (LimitValue){NO_PARAMETER, -1};
	if (expr == NULL || (IsA(expr, Const) && ((Const *) expr)->constisnull))
		return true;
	if (constant_integer(expr, &value->constant) && value->constant >= least)
		return true;

	/* The executor deals with the rest, but only for the whole statement. */
	if (scope->is_subquery || !is_local_value(scope, expr))
		return refuse(scope, "LIMIT or OFFSET is not a positive constant");
	value->parameter = add_parameter(scope, expr);
	return value->parameter != NO_PARAMETER;
}

/*
 * Chooses the form of a query's LIMIT and OFFSET, and translates their values.
 * "ordered" says whether an ORDER BY is printed.
 */
bool
translate_limit(Scope *scope, bool ordered, LimitForm *form, LimitValue *count,
				LimitValue *offset)
{
	const Syntax *syntax = scope->dialect->syntax;
	const SelectQuery *query = scope->query;
	bool has_suffix =
		syntax->limit_offset != NULL &&
		(ordered || !has_quirk(scope->dialect, QUIRK_ORDERED_OFFSET));

	Assert(query->limit != NULL || query->offset != NULL);
	if (query->offset == NULL && syntax->limit == NULL && syntax->top != NULL)
		*form = LIMIT_TOP;
	else if (has_suffix || (query->offset == NULL && syntax->limit != NULL))
		*form = LIMIT_SUFFIX;
	else
		return refuse(scope, "the source has no such form of LIMIT");

	return limit_value(scope, query->limit, 1, count) &&
		   limit_value(scope, query->offset, 0, offset);
}

/*
 * Returns the value of a key if an index on its bare column has the rows that
 * are not NULL in the key's order.  Returns NULL otherwise.
 */
RemoteExpr *
indexed_key(Scope *scope, const SortKey *order)
{
	RemoteExpr *value;
	Sql *key;

	if (is_local_value(scope, order->expr) ||
		(key = order_key(scope, order, &value)) == NULL || value->bare == NIL ||
		!value->use->column->indexed)
		return NULL;
	return value->bare_kind == BARE_ZERO_IS_NULL || equal(key, value->bare)
			   ? value
			   : NULL;
}

/* Tells whether the source can be sent branches that each have a LIMIT. */
static bool
takes_limited_branches(const Scope *scope)
{
	return dialect_has(scope->dialect, FEATURE_SUBQUERY) &&
		   scope->dialect->syntax->limit != NULL;
}

/* Tells whether a query needs the two branches to use its index. */
bool
wants_split_top_n(Scope *scope, List *outputs)
{
	const SelectQuery *query = scope->query;
	const SortKey *first;
	RemoteExpr *value;

	if (query->locks_rows || query->limit == NULL || query->order_by == NIL ||
		query->aggregated || contain_window_function((Node *) query->targets) ||
		!takes_limited_branches(scope))
		return false;

	/* A union might change such a value's type. */
	foreach_ptr(OutputColumn, output, outputs)
	{
		if (output->stored != NULL &&
			output->stored->column->mapped.rule->class == CLASS_OPAQUE)
			return false;
	}

	/* No index gives the order of the table that an outer join may leave out. */
	first = linitial(query->order_by);
	if ((value = indexed_key(scope, first)) == NULL ||
		find_table(scope, ((Var *) linitial(pull_var_clause(
							   (Node *) first->expr, PVC_RECURSE_PLACEHOLDERS)))
							  ->varno)
			->nullable)
		return false;
	return value->bare_kind == BARE_ZERO_IS_NULL ||
		   (!value->not_null && !null_order_is_native(scope, first) &&
			!dialect_has(scope->dialect, FEATURE_NULLS_CLAUSE));
}

/*
 * Returns a SortKey for each aggregate of a query that asks only for the least
 * and the greatest values of a table's columns.  Returns NIL for any other.
 */
static List *
extreme_keys(const SelectQuery *query)
{
	List *keys = NIL;

	if (!query->aggregated || query->group_by != NIL ||
		query->from->table == NULL)
		return NIL;

	foreach_ptr(
		Aggref, aggregate,
		pull_var_clause(
			(Node *) list_make3(query->targets, query->having, query->qualify),
			PVC_INCLUDE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS |
				PVC_INCLUDE_PLACEHOLDERS))
	{
		const char *name =
			IsA(aggregate, Aggref) ? get_func_name(aggregate->aggfnoid) : "";
		SortKey *key = palloc0(sizeof(SortKey));

		key->descending = strcmp(name, "max") == 0;
		if ((!key->descending && strcmp(name, "min") != 0) ||
			aggregate->aggfilter != NULL)
			return NIL;
		key->expr = linitial_node(TargetEntry, aggregate->args)->expr;
		key->collation = aggregate->inputcollid;
		if (!IsA(key->expr, Var))
			return NIL;
		keys = lappend(keys, key);
	}
	return keys;
}

/*
 * A source finds the minimum of a bare column in its index, but reads the whole
 * table for that of our expression for the column's value.  For such a query
 * this returns a FROM item that has only the rows at the ends of the indexes,
 * under the table's own alias.  It returns NIL for any other.
 */
Sql *
translate_index_ends(Scope *scope, Sql *from, List *conditions)
{
	List *keys = scope->bindings == NIL && takes_limited_branches(scope)
					 ? extreme_keys(scope->query)
					 : NIL;
	const ScopeTable *table = linitial(scope->tables);
	Sql *limit = limit_placeholder(LIMIT_BRANCH, (LimitValue){NO_PARAMETER, 1},
								   (LimitValue){NO_PARAMETER, -1});
	Scope rows = *scope;
	List *values = NIL;
	List *columns = NIL;
	List *others = keys ? pull_var_clause((Node *) scope->query->from->where,
										  PVC_RECURSE_PLACEHOLDERS)
						: NIL;
	List *branches = NIL;
	bool is_needed = false;

	rows.clause = CLAUSE_ROWS;
	foreach_ptr(SortKey, key, keys)
	{
		RemoteExpr *value = indexed_key(&rows, key);

		/* Under a condition on another column, the search could be long. */
		if (value == NULL ||
			list_difference(others, list_make1(key->expr)) != NIL)
			return NIL;
		values = lappend(values, value);
		columns = list_append_unique(columns, value->bare);
		is_needed |= !equal(value->sql, value->bare);
	}

	/* Guards and checks of loose values must see every row of the table. */
	if (!is_needed || scope->translator->guards != NULL ||
		scope->dialect->loose_typing != NULL)
		return NIL;

	foreach_ptr(RemoteExpr, value, values)
	{
		List *order =
			order_items(scope, value->bare,
						list_nth(keys, foreach_current_index(value)), false);
		Sql *where = where_clause("WHERE", lcons(is_not_null_sql(&rows, value),
												 list_copy(conditions)));

		branches = lappend(
			branches,
			sql_fill3(
				"SELECT * FROM (SELECT $1 FROM $2) $3", sql_join(columns, ", "),
				sql_join(list_make4(from, where, order_clause(order), limit),
						 " "),
				sql_text(new_alias(scope->translation, 's'))));
	}
	return sql_fill2("($1) $2", sql_join(branches, " UNION ALL "),
					 sql_text(table->alias));
}

/* Prints one branch of a split top-N. */
static Sql *
branch(Scope *scope, List *items, Sql *condition, List *order, Sql *limit)
{
	List *conditions = list_make1(condition);
	Sql *from = translate_from(scope, &conditions);

	if (from == NULL)
		return NULL;
	return sql_template(
		"SELECT * FROM (SELECT $1 FROM $2 $3) $4",
		list_make4(named_items(items), from,
				   sql_join(list_make3(where_clause("WHERE", conditions),
									   order_clause(order), limit),
							" "),
				   sql_text(new_alias(scope->translation, 's'))));
}

/* Adds the sort keys to the branches' columns, and orders the union by them. */
static bool
carry_keys(Scope *scope, const char *alias, List **items, List **order)
{
	foreach_ptr(SortKey, key, scope->query->order_by)
	{
		RemoteExpr *value;
		Sql *sql;

		if (is_local_value(scope, key->expr))
			continue;
		if ((sql = order_key(scope, key, &value)) == NULL)
			return false;

		*items = lappend(*items, sql);
		*order = list_concat(
			*order,
			order_items(scope,
						llast(item_references(alias, list_length(*items))), key,
						true));
	}
	return true;
}

/* Prints a top-N as the union of its two branches. */
Sql *
translate_split_top_n(Scope *scope, List *items)
{
	const SortKey *first = linitial(scope->query->order_by);
	const char *alias = new_alias(scope->translation, 's');
	List *columns = list_copy(items);
	List *rest = NIL;
	List *order = NIL;
	RemoteExpr *value;
	LimitForm form;
	LimitValue count;
	LimitValue offset;
	Sql *limit;
	Sql *values;
	Sql *nulls;

	if (order_key(scope, first, &value) == NULL ||
		!translate_order(scope, list_copy_tail(scope->query->order_by, 1),
						 &rest) ||
		!carry_keys(scope, alias, &columns, &order) ||
		!translate_limit(scope, true, &form, &count, &offset))
		return NULL;

	limit = limit_placeholder(LIMIT_BRANCH, count, offset);
	values =
		branch(scope, columns, is_not_null_sql(scope, value),
			   list_concat(order_items(scope, value->bare, first, false), rest),
			   limit);
	nulls = branch(scope, columns, is_null_sql(scope, value), rest, limit);
	if (values == NULL || nulls == NULL)
		return NULL;

	return sql_template(
		"SELECT $1 FROM ($2) $3 $4 $5",
		list_make5(sql_join(item_references(alias, list_length(items)), ", "),
				   sql_fill2("$1 UNION ALL $2", values, nulls), sql_text(alias),
				   order_clause(order),
				   limit_placeholder(form, count, offset)));
}
