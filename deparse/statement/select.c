/*-------------------------------------------------------------------------
 *
 * select.c
 *	  Whole SELECT statements, and the translator's entry points.
 *
 * A statement may have optional conditions, which a scan adds when it starts.
 * Each has a parameter of its own, whose value the scan supplies itself. These
 * come first among the statement's parameters, in the same order.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "deparse/statement/statement.h"
#include "dialect/dialect.h"
#include "nodes/plannodes.h"
#include "optimizer/clauses.h"
#include "utils/memutils.h"

/*
 * Makes the parameter for the query's next optional condition. Its ID is
 * negative, which no real parameter's is.
 */
Param *
optional_cond_value(const SelectQuery *query, Oid type)
{
	Param *param = makeNode(Param);

	param->paramkind = PARAM_EXEC;
	param->paramid = -1 - list_length(query->optional_conds);
	param->paramtype = type;
	param->paramtypmod = -1;
	param->location = -1;
	return param;
}

/* Adds to a copy of the list, which copies of the query may share. */
static void
append_optional_cond(SelectQuery *query, OptionalCond optional_cond)
{
	OptionalCond *kept = palloc(sizeof(OptionalCond));

	*kept = optional_cond;
	query->optional_conds = lappend(list_copy(query->optional_conds), kept);
}

/* Adds an optional condition, unless it cannot be sent. */
Fidelity
add_optional_cond(SelectQuery *query, Expr *condition, Param *value)
{
	const char *reason;
	Fidelity fidelity = deparse_condition_fidelity(query, condition, &reason);

	if (fidelity != FIDELITY_NONE)
		append_optional_cond(query, (OptionalCond){condition, value});
	return fidelity;
}

/* Adds an optional condition that is already in the source's SQL. */
void
add_written_optional_cond(SelectQuery *query, const char *template, Oid type)
{
	append_optional_cond(
		query,
		(OptionalCond){NULL, optional_cond_value(query, type), template});
}

static Sql *
translate_optional_cond(Scope *scope, const OptionalCond *optional_cond,
						int parameter)
{
	const ScopeTable *table = linitial(scope->tables);
	Scope rows = *scope;
	const char *inexact;
	Sql *sql;

	if (optional_cond->template != NULL)
		return sql_fill2(
			optional_cond->template, sql_text(table->alias),
			value_placeholder(parameter, optional_cond->value->paramtype));

	rows.clause = CLAUSE_ROWS;
	if ((sql = translate_filter(&rows, optional_cond->condition, &inexact)) ==
		NULL)
		elog(ERROR, "could not deparse an optional condition: %s",
			 scope->translation->refusal);
	return sql;
}

static List *
optional_cond_values(const SelectQuery *query)
{
	List *values = NIL;

	foreach_ptr(OptionalCond, optional_cond, query->optional_conds)
		values = lappend(values, optional_cond->value);
	return values;
}

/* Prints a WHERE clause, with a placeholder for the optional conditions. */
static Sql *
where_with_optional_conds(Scope *scope, List *conditions)
{
	Sql *where = where_clause("WHERE", conditions);
	List *optional = NIL;

	foreach_ptr(OptionalCond, optional_cond, scope->query->optional_conds)
		optional = lappend(optional, translate_optional_cond(
										 scope, optional_cond,
										 foreach_current_index(optional_cond)));
	if (optional == NIL)
		return where;
	return list_concat(where,
					   optional_conds_placeholder(optional, where == NIL));
}

/* Prints a select list whose columns are called c1, c2 and so on. */
Sql *
named_items(List *items)
{
	List *named = NIL;

	foreach_ptr(Sql, item, items)
	{
		char *template = psprintf("$1 AS c%d", foreach_current_index(item) + 1);

		named = lappend(named, sql_fill1(template, item));
	}
	return sql_join(named, ", ");
}

/* Returns references to the first columns of such a list. */
List *
item_references(const char *alias, int count)
{
	List *references = NIL;

	for (int i = 1; i <= count; i++)
		references =
			lappend(references, sql_text(psprintf("%s.c%d", alias, i)));
	return references;
}

/* Adds GROUP BY and HAVING to *clauses. */
static bool
add_grouping(Scope *scope, List **clauses)
{
	const SelectQuery *query = scope->query;
	Scope having = *scope;
	List *keys = NIL;
	List *conditions = NIL;

	if (!dialect_has(scope->dialect, FEATURE_GROUP_BY))
		return refuse(scope, "the source is not asked to aggregate");
	if (query->group_by == NIL && !contain_agg_clause((Node *) query->targets))
		return refuse(scope, "no aggregate is returned");

	foreach_ptr(SortKey, key, query->group_by)
	{
		RemoteExpr *value;
		Sql *sql = group_key(scope, key, &value);

		if (sql == NULL)
			return false;
		keys = list_append_unique(keys, sql);
	}
	if (keys != NIL)
		*clauses =
			lappend(*clauses, sql_fill1("GROUP BY $1", sql_join(keys, ", ")));

	having.clause = CLAUSE_HAVING;
	if (!translate_filters(&having, query->having, &conditions))
		return false;
	if (keys == NIL && conditions != NIL &&
		has_flaw(scope->translation->product, FLAW_HAVING_NEEDS_GROUP_BY))
		return refuse(scope, "the source has no HAVING without GROUP BY");
	*clauses = lappend(*clauses, where_clause("HAVING", conditions));
	return true;
}

/*
 * Adds ORDER BY and LIMIT to *clauses. A limit that goes before the select
 * list is put in *top.
 */
static bool
add_order_and_limit(Scope *scope, List **clauses, Sql **top)
{
	const SelectQuery *query = scope->query;
	bool limited = query->limit != NULL || query->offset != NULL;
	List *order = NIL;
	LimitForm form;
	LimitValue count;
	LimitValue offset;

	/* Some sources refuse to sort a subquery to no purpose. */
	if ((limited || !scope->is_subquery) &&
		!translate_query_order(scope, query->order_by, &order))
		return false;
	if (order != NIL)
		*clauses = lappend(*clauses, order_clause(order));
	if (!limited)
		return true;

	if (!translate_limit(scope, order != NIL, &form, &count, &offset))
		return false;
	if (form == LIMIT_TOP)
		*top = limit_placeholder(form, count, offset);
	else
		*clauses = lappend(*clauses, limit_placeholder(form, count, offset));
	return true;
}

/* Returns the conditions that check the columns used so far. */
List *
column_guards(const Scope *scope)
{
	return scope->translator->guards != NULL ? scope->translator->guards(scope)
											 : NIL;
}

/*
 * Prints WHERE with the guards. It is called after the other clauses, whose
 * columns may need guards too.
 */
static Sql *
guarded_where_clause(Scope *scope, List *conditions)
{
	Sql *where = where_with_optional_conds(scope, conditions);
	List *guards = column_guards(scope);

	return guards == NIL ? where
						 : where_with_optional_conds(
							   scope, list_concat(conditions, guards));
}

/* Labels a clause of a locking read, so that conflict checks can reuse it. */
static Sql *
label_if_locking(const Scope *scope, SqlClause clause, Sql *sql)
{
	return scope->query->lock != NULL ? sql_label(clause, sql) : sql;
}

/* Prints the clause that locks one table of a join; see WRITE_JOINED_LOCKS. */
static Sql *
locking_clause(const Scope *scope, const PlanRowMark *mark)
{
	static const char *const strengths[] = {
		[LCS_FORKEYSHARE] = "KEY SHARE",
		[LCS_FORSHARE] = "SHARE",
		[LCS_FORNOKEYUPDATE] = "NO KEY UPDATE",
		[LCS_FORUPDATE] = "UPDATE",
	};

	Assert(mark->strength != LCS_NONE && mark->waitPolicy != LockWaitSkip);
	return sql_text(
		psprintf("FOR %s OF %s%s", strengths[mark->strength],
				 find_table(scope, mark->rti)->alias,
				 mark->waitPolicy == LockWaitError ? " NOWAIT" : ""));
}

/* Prints the query with this select list, without its "qualify" conditions. */
static Sql *
translate_plain_select(Scope *scope, Sql *select_list)
{
	List *conditions = NIL;
	Sql *from = translate_from(scope, &conditions);
	Sql *top = NIL;
	Sql *ends;
	List *grouping = NIL;
	List *ending = NIL;
	List *clauses;

	if (from == NULL ||
		(scope->query->aggregated && !add_grouping(scope, &grouping)) ||
		!add_order_and_limit(scope, &ending, &top))
		return NULL;
	if ((ends = translate_index_ends(scope, from, conditions)) != NIL)
	{
		from = ends;
		conditions = NIL;
	}

	clauses = list_make4(
		top, select_list,
		sql_fill1("FROM $1", label_if_locking(scope, SQL_TABLE, from)),
		label_if_locking(scope, SQL_WHERE,
						 guarded_where_clause(scope, conditions)));
	clauses = list_concat(clauses, grouping);
	if (ending != NIL)
		clauses = lappend(clauses, label_if_locking(scope, SQL_ORDER_LIMIT,
													sql_join(ending, " ")));
	if (scope->query->lock != NULL)
		clauses =
			lappend(clauses, sql_label(SQL_LOCK, sql_text(scope->query->lock)));
	foreach_node(PlanRowMark, mark, scope->query->row_marks)
		clauses = lappend(clauses, locking_clause(scope, mark));
	return sql_fill1("SELECT $1", sql_join(clauses, " "));
}

/*
 * Returns one side of a "qualify" condition as the query above sees it. A
 * window function is added to *items if it is not there yet.
 */
static Sql *
qualified_operand(Scope *scope, Expr *expr, const char *alias, List **items)
{
	RemoteExpr *value = translate_value(scope, expr);
	int position = 1;

	if (value == NULL)
		return NULL;
	if (is_local_value(scope, expr))
		return value->sql;

	*items = list_append_unique(*items, value->sql);
	while (!equal(list_nth(*items, position - 1), value->sql))
		position++;
	return llast(item_references(alias, position));
}

/*
 * Prints a query with conditions on its window functions, which can only be
 * tested one level up. A plain comparison there lets the source stop ranking a
 * partition early.
 */
static Sql *
translate_qualified_select(Scope *scope, List *items)
{
	const char *alias = new_alias(scope->translation, 's');
	List *columns = list_copy(items);
	List *conditions = NIL;
	Sql *inner;

	foreach_node(OpExpr, test, scope->query->qualify)
	{
		List *sides = NIL;
		Comparison comparison;

		if (!comparison_of(test->opno, &comparison))
			return refuse(scope, "the operator is not built in");
		foreach_ptr(Expr, side, test->args)
			sides =
				lappend(sides, qualified_operand(scope, side, alias, &columns));
		if (list_member_ptr(sides, NULL) || !require_exact(scope))
			return NULL;
		conditions = lappend(conditions,
							 sql_fill3("$1 $2 $3", linitial(sides),
									   sql_text(comparison_symbols[comparison]),
									   lsecond(sides)));
	}

	if ((inner = translate_plain_select(scope, named_items(columns))) == NULL)
		return NULL;
	return sql_template(
		"SELECT $1 FROM ($2) $3 $4",
		list_make4(named_items(item_references(alias, list_length(items))),
				   inner, sql_text(alias), where_clause("WHERE", conditions)));
}

/*
 * Prints the query with these items as its select list. A subquery names its
 * columns. So does a join with a limit, which some sources turn into a
 * subquery.
 */
Sql *
translate_select(Scope *scope, List *items)
{
	const SelectQuery *query = scope->query;
	bool needs_names =
		scope->is_subquery || query->is_derived ||
		(query->from->relid == 0 && (query->limit || query->offset));

	if (query->qualify != NIL)
		return translate_qualified_select(scope, items);
	return translate_plain_select(scope, needs_names ? named_items(items)
													 : sql_join(items, ", "));
}

/* Puts a hint, which may be NULL, after a statement's SELECT. */
Sql *
with_hint(Sql *select, const char *hint)
{
	const char *rest;

	if (select == NULL || hint == NULL)
		return select;
	Assert(strncmp(strVal(linitial(select)), "SELECT", strlen("SELECT")) == 0);
	rest = strVal(linitial(select)) + strlen("SELECT");
	return lcons(makeString(psprintf("SELECT %s%s", hint, rest)),
				 list_copy_tail(select, 1));
}

/* Starts on a statement, and opens the scope of its top level. */
bool
begin_translation(Scope *scope, const SelectQuery *query)
{
	Translation *translation = palloc(sizeof(Translation));

	*translation = (Translation){query->product, query->server};
	translation->parameters = optional_cond_values(query);
	return open_scope(scope, translation, query, NIL, false);
}

static Fidelity
try_condition(const SelectQuery *query, Expr *condition, const char **reason)
{
	Scope scope;

	if (begin_translation(&scope, query))
	{
		if (query->aggregated)
			scope.clause = CLAUSE_HAVING;
		if (translate_filter(&scope, condition, reason) != NULL)
			return *reason != NULL ? FIDELITY_SUPERSET : FIDELITY_EXACT;
	}
	*reason = scope.translation->refusal;
	return FIDELITY_NONE;
}

/*
 * Judges a condition by translating it. The SQL is thrown away at once, since
 * that of a long list is large.
 */
Fidelity
deparse_condition_fidelity(const SelectQuery *query, Expr *condition,
						   const char **reason)
{
	MemoryContext trial = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(trial);
	Fidelity fidelity = try_condition(query, condition, reason);

	MemoryContextSwitchTo(caller);
	if (*reason != NULL)
		*reason = pstrdup(*reason);
	MemoryContextDelete(trial);
	return fidelity;
}

const char *
deparse_order_refusal(const SelectQuery *query, List *keys)
{
	Scope scope;
	List *items = NIL;

	if (begin_translation(&scope, query) &&
		translate_query_order(&scope, keys, &items))
		return NULL;
	return scope.translation->refusal;
}

/*
 * Supplies a dummy item for an empty select list. A source that can only scan
 * has no constants, so it is asked for a column.
 */
static List *
at_least_one_item(Scope *scope, List *items, RemoteSelect *select)
{
	const TableMetadata *table = scope->query->from->table;
	OutputColumn *unused;

	if (items != NIL)
		return items;

	unused = palloc0(sizeof(OutputColumn));
	unused->role = OUTPUT_UNUSED;
	select->outputs = list_make1(unused);
	for (int i = 0;
		 has_quirk(scope->dialect, QUIRK_ONLY_SCANS) && i < table->ncolumns;
		 i++)
	{
		if (table->columns[i].remote_type != NULL)
			return list_make1(sql_text(
				quoted_identifier(scope->dialect, table->columns[i].name)));
	}
	return list_make1(sql_text("1"));
}

/* Adds the item for SelectQuery.is_ranked. */
static bool
add_rank(Scope *scope, List **items)
{
	List *order = NIL;

	if (!dialect_has(scope->dialect, FEATURE_WINDOW) ||
		scope->translation->product.version < scope->dialect->windows_since)
		return refuse(scope, "the source has no window functions");
	foreach_ptr(SortKey, key, scope->query->order_by)
	{
		if (contain_window_function((Node *) key->expr))
			return refuse(scope, "the rows are sorted by a window function");
	}
	if (!translate_query_order(scope, scope->query->order_by, &order))
		return false;

	*items = lappend(*items, order != NIL ? sql_fill1("ROW_NUMBER() OVER ($1)",
													  order_clause(order))
										  : sql_text("1"));
	return true;
}

/* Fills in the SQL of a SELECT, its outputs and its type checks. */
static bool
translate_statement(Scope *scope, RemoteSelect *select)
{
	const SelectQuery *query = scope->query;
	List *items = NIL;
	bool split;
	bool plain;

	if (!translate_outputs(scope, &items, &select->outputs))
		return false;
	foreach_ptr(Sql, item, items)
		select->longest_output = Max(select->longest_output, sql_length(item));

	split = !query->is_derived && wants_split_top_n(scope, select->outputs);
	plain = !split && query->from->table != NULL && !query->aggregated &&
			query->qualify == NIL &&
			!contain_window_function((Node *) query->targets);
	items = at_least_one_item(scope, items, select);
	if (query->is_ranked && !add_rank(scope, &items))
		return false;

	select->sql = split ? translate_split_top_n(scope, items)
						: translate_select(scope, items);
	if (select->sql == NULL)
		return false;

	/* Only now is it known which columns the statement relies on. */
	if (plan_type_checks(scope, select, &items, plain))
		select->sql = translate_select(scope, items);
	if (scope->translation->has_subquery)
		select->sql = with_hint(select->sql, scope->dialect->subqueries_hint);
	select->sql = add_with_clause(scope->translation, select->sql);
	return true;
}

RemoteSelect *
deparse_select(const SelectQuery *query, const char **reason)
{
	RemoteSelect *select = palloc0(sizeof(RemoteSelect));
	Scope scope;

	if (!begin_translation(&scope, query) ||
		!translate_statement(&scope, select))
	{
		*reason = scope.translation->refusal;
		return NULL;
	}
	Assert(scope.translation->depth == 0);
	select->parameters = list_copy_tail(scope.translation->parameters,
										list_length(query->optional_conds));
	select->tables = scope.translation->tables;
	select->ctid_tables = scope.translation->ctid_tables;
	select->subplans = scope.translation->subplans;
	return select;
}
