/*-------------------------------------------------------------------------
 *
 * columns.c
 *	  Choosing the keys of a reduced relation.
 *
 * The keys are the largest parts of the query's expressions that use only that
 * relation, since those have the fewest distinct values. They are computed
 * below the joins, and outside any CASE, so only parts that cannot fail
 * qualify. Whether a source computes a key or only its inputs is decided
 * later, in input.c.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/placeholder.h"
#include "plan/reduction/reduction.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/*
 * These built-in operators and functions are not leakproof, yet fail only by
 * overflow, or for a constant argument with which they fail on every row.
 */
static const char *const total_functions[] = {
	"=",		 "<>",			"<",	   "<=",		">",		  ">=",
	"+",		 "-",			"*",	   "||",		"~~",		  "!~~",
	"~~*",		 "!~~*",		"->",	   "->>",		"abs",		  "btrim",
	"ceil",		 "concat",		"date",	   "date_part", "date_trunc", "extract",
	"float8",	 "floor",		"initcap", "left",		"length",	  "lower",
	"ltrim",	 "numeric_mul", "right",   "round",		"rtrim",	  "text",
	"timestamp", "timestamptz", "to_char", "upper",		"varchar",
};

/* These do so too, as long as all their arguments but the first are constants. */
static const char *const total_with_constants[] = {
	"/", "%", "mod", "split_part", "substr", "substring",
};

static bool
is_listed(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

/* Returns true if a call of the built-in operator or function cannot fail. */
static bool
is_total_call(const char *name, List *args)
{
	if (is_listed(name, total_functions, lengthof(total_functions)))
		return true;
	return is_listed(name, total_with_constants,
					 lengthof(total_with_constants)) &&
		   !contain_var_clause((Node *) list_copy_tail(args, 1));
}

static bool
is_not_leakproof(Oid function, void *context)
{
	return !get_func_leakproof(function);
}

static bool
may_fail_walker(Node *node, void *context)
{
	const OpExpr *operation = (OpExpr *) node;
	const ScalarArrayOpExpr *test = (ScalarArrayOpExpr *) node;
	const FuncExpr *call = (FuncExpr *) node;
	bool is_total = false;

	if (node == NULL)
		return false;

	if (IsA(node, OpExpr) || IsA(node, DistinctExpr) || IsA(node, NullIfExpr))
		is_total = operation->opno < FirstGenbkiObjectId &&
				   is_total_call(get_opname(operation->opno), operation->args);
	else if (IsA(node, ScalarArrayOpExpr))
		is_total = test->opno < FirstGenbkiObjectId &&
				   is_total_call(get_opname(test->opno), test->args);
	else if (IsA(node, FuncExpr))
		is_total = call->funcid < FirstGenbkiObjectId &&
				   (call->funcformat == COERCE_IMPLICIT_CAST ||
					is_total_call(get_func_name(call->funcid), call->args));
	else if (IsA(node, CoerceToDomain) || IsA(node, XmlExpr) ||
			 IsA(node, ArrayExpr) || expression_is_json_query(node))
		return contain_var_clause(node);

	/* What has no columns is computed once, and fails for all rows or none. */
	if (!is_total && check_functions_in_node(node, is_not_leakproof, NULL))
		return contain_var_clause(node);
	return expression_tree_walker(node, may_fail_walker, NULL);
}

/*
 * Returns true if some row could make the expression raise an error.  It must
 * then not be computed for rows that the query would never give it.
 */
bool
may_fail(Node *expr)
{
	return may_fail_walker(expr, NULL);
}

/* Returns true if the expression reads the operand of a CASE around it. */
static bool
has_outer_case_test(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, CaseExpr) && ((CaseExpr *) node)->arg != NULL)
		return has_outer_case_test((Node *) ((CaseExpr *) node)->arg, NULL);
	return IsA(node, CaseTestExpr) ||
		   expression_tree_walker(node, has_outer_case_test, NULL);
}

/* Returns true if this node of an expression could be a column of its own. */
bool
is_divisible_at(Node *expr)
{
	switch (nodeTag(expr))
	{
		case T_FuncExpr:
		case T_OpExpr:
		case T_ScalarArrayOpExpr:
		case T_BoolExpr:
		case T_NullTest:
		case T_CaseExpr:
		case T_CoalesceExpr:
		case T_CoerceViaIO:
			return !type_is_rowtype(exprType(expr)) &&
				   !has_outer_case_test(expr, NULL);
		default:
			return false;
	}
}

/* Returns an expression as it reads below the outer joins above the relation. */
Node *
in_relation_terms(const Reduction *reduction, Node *expr)
{
	return without_joins_above(reduction->root, expr, reduction->rel->relids);
}

/* Returns true if the expression has no columns of other relations. */
bool
is_of_relation(const Reduction *reduction, Node *expr)
{
	return bms_is_subset(
		pull_varnos(reduction->root, in_relation_terms(reduction, expr)),
		reduction->rel->relids);
}

/*
 * Returns true if the expression uses the relation's columns and no others, and
 * has the same value below the joins as above.  Under an outer join, it has to
 * be NULL when those columns are.
 */
bool
can_compute_early(const Reduction *reduction, Node *expr)
{
	return contain_var_clause(expr) && is_of_relation(reduction, expr) &&
		   !(reduction->is_nullable && contain_nonstrict_functions(expr));
}

/*
 * Makes an expression a column of the reduced relation, unless it is one, and
 * returns the node by which to refer to it.  For a computed column that is a
 * PlaceHolderVar, which joins pass on without computing it again.
 */
Expr *
add_column(Reduction *reduction, Expr *expr, bool may_merge_equals)
{
	Expr *own = (Expr *) in_relation_terms(reduction, (Node *) expr);
	bool is_bare = IsA(expr, Var) || IsA(expr, PlaceHolderVar);
	ReducedColumn *column;

	foreach_ptr(ReducedColumn, known, reduction->columns)
	{
		if (equal(known->expr, own))
		{
			known->may_merge_equals &= may_merge_equals;
			return is_bare ? expr : known->reference;
		}
	}

	column = palloc(sizeof(ReducedColumn));
	*column = (ReducedColumn){own, own, may_merge_equals};
	if (!is_bare)
		column->reference = (Expr *) make_placeholder_expr(
			reduction->root, own, reduction->rel->relids);
	reduction->columns = lappend(reduction->columns, column);
	return is_bare ? expr : column->reference;
}

/* Makes keys of the largest parts of an expression that the relation can compute. */
static Node *
replace_with_keys(Node *node, void *context)
{
	Reduction *reduction = context;

	if (node == NULL)
		return NULL;
	if (IsA(node, Var) || IsA(node, PlaceHolderVar))
		return is_of_relation(reduction, node)
				   ? (Node *) add_column(reduction, (Expr *) node, false)
				   : node;
	if (is_divisible_at(node) && can_compute_early(reduction, node) &&
		!may_fail(node))
		return (Node *) add_column(reduction, (Expr *) node, false);
	return expression_tree_mutator(node, replace_with_keys, reduction);
}

/*
 * Notes an expression that the query computes for each row, and that will now
 * be computed for each group.  We cannot tell whether a subplan is volatile.
 */
static void
note_row_expression(Reduction *reduction, Expr *expr)
{
	reduction->is_impossible |= contain_subplans((Node *) expr);
	reduction->row_exprs = lappend(reduction->row_exprs, expr);
}

/* Rewrites an expression on the query's rows for the reduced relation's keys. */
Expr *
row_expression(Reduction *reduction, Expr *expr)
{
	note_row_expression(reduction, expr);
	return (Expr *) replace_with_keys((Node *) expr, reduction);
}

/* Does the same for an expression that the query groups by, with this operator. */
Expr *
group_expression(Reduction *reduction, Expr *expr, Oid equality)
{
	Node *node = (Node *) expr;

	if (!(IsA(node, Var) || is_divisible_at(node)) ||
		!can_compute_early(reduction, node) ||
		(reduction->drops_rows && may_fail(node)))
		return row_expression(reduction, expr);

	note_row_expression(reduction, expr);
	return add_column(
		reduction, expr,
		equality ==
			lookup_type_cache(exprType(node), TYPECACHE_EQ_OPR)->eq_opr);
}

/*
 * Returns true if a join above the relation reads this Var or PlaceHolderVar.
 * Relation 0 stands for the query's result.
 */
static bool
is_needed_by_join(const Reduction *reduction, Node *column)
{
	Relids needed = NULL;

	if (IsA(column, Var))
	{
		const Var *var = (Var *) column;
		const RelOptInfo *table = find_base_rel(reduction->root, var->varno);

		needed = table->attr_needed[var->varattno - table->min_attr];
	}
	else
	{
		foreach_node(PlaceHolderInfo, info, reduction->root->placeholder_list)
		{
			if (info->phid == castNode(PlaceHolderVar, column)->phid)
				needed = info->ph_needed;
		}
	}
	return bms_nonempty_difference(
		needed, bms_add_member(bms_copy(reduction->rel->relids), 0));
}

/*
 * Returns the conditions of the joins above the relation, or NIL if those are
 * not all that the joins use its columns for.
 */
static List *
join_conditions(const Reduction *reduction)
{
	List *conditions = NIL;

	foreach_ptr(Path, path, reduction->route)
	{
		const JoinPath *join = (JoinPath *) path;

		if (path == llast(reduction->route) ||
			(!IsA(path, HashPath) && !IsA(path, NestPath)))
			continue;
		if (join->innerjoinpath->param_info != NULL)
			return NIL;
		foreach_node(RestrictInfo, info, join->joinrestrictinfo)
			conditions = lappend(conditions, info->clause);
	}
	return reduction->root->placeholder_list == NIL ? conditions : NIL;
}

/* Makes keys of the columns that the relation is joined by. */
void
add_join_columns(Reduction *reduction)
{
	List *conditions;

	if (list_length(reduction->route) == 1)
		return;

	/* A join by the day of a timestamp needs no more than the day. */
	conditions = join_conditions(reduction);
	reduction->row_exprs = list_concat(reduction->row_exprs, conditions);

	foreach_ptr(Node, column, reduction->rel->reltarget->exprs)
	{
		if (!is_needed_by_join(reduction, column))
			continue;
		if (conditions == NIL)
			reduction->row_exprs = lappend(reduction->row_exprs, column);
		add_column(reduction, (Expr *) column, false);
	}
}
