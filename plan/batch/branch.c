/*-------------------------------------------------------------------------
 *
 * branch.c
 *	  A scan's statement, written as one branch of a batch.
 *
 * A batch is the UNION ALL of a scan's statement for many values of its
 * parameters; see exec/batch/batch.c.  A branch differs from the statement in
 * two ways.  Its last column is a number, which tells whose row it is.  And it
 * always has a LIMIT, which bounds the cost of a branch that nobody reads, and
 * without which a source may ignore its ORDER BY.
 *
 * A source that runs the branches in parallel may also shuffle the rows of one.
 * There a sorted branch has one more column, by which its rows are put in order
 * again.  And it is a subquery in FROM, the one place in a UNION ALL where every
 * dialect allows an ORDER BY.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat.h"
#include "optimizer/optimizer.h"
#include "options/option.h"
#include "plan/batch/batch.h"
#include "plan/modify/modify.h"

/*
 * This bounds the source's work on one batch.  Beyond it a round trip is no
 * longer worth saving, and a PostgreSQL source would start to compile each
 * branch by JIT.  As estimates can be far too high, a few are always allowed.
 */
#define MAX_BATCH_COST 50000.0
#define MIN_BRANCHES   20

/* Returns why no scan of the query's server goes in batches, or NULL. */
const char *
server_batch_refusal(const SelectQuery *query)
{
	const Dialect *dialect = query->product.dialect;

	if (!setting_runtime_filters)
		return "federate_fdw.runtime_filters is off";
	if (dialect->is_file)
		return "a file has no round trips to save";
	if (dialect->united_queries == 0)
		return psprintf(
			"%s is not known to keep the rows of a UNION ALL as they are",
			dialect->name);
	return NULL;
}

/*
 * Returns true if a UNION ALL might change a value.  It gives each column one
 * type for all branches, in which a parameter's literals may differ.
 */
static bool
union_may_convert(const SelectQuery *query, const RemoteSelect *select)
{
	if (dialect_has(query->product.dialect, FEATURE_BUILTINS))
		return false;

	foreach_ptr(OutputColumn, output, select->outputs)
	{
		if (output->role != OUTPUT_UNUSED && output->stored != NULL &&
			output->stored->column->mapped.rule->class == CLASS_OPAQUE)
			return true;
	}
	return needs_running_plan((Node *) query->targets, query->from->relids);
}

/* Returns why a scan's statements cannot be united, or NULL. */
static const char *
statement_refusal(const RemoteRel *remote, const RemoteSelect *select)
{
	const SelectQuery *query = &remote->query;
	const char *reason = server_batch_refusal(query);

	if (reason != NULL)
		return reason;
	if (query->locks_rows || remote->late_mark_id != 0 ||
		remote->local_join != NULL)
		return "its query locks rows";
	if (query->optional_conds != NIL)
		return "the scan adds conditions when it starts";
	if (query->qualify != NIL)
		return "the statement filters by a window function";
	if (union_may_convert(query, select))
		return "a UNION ALL might change the type of a column";
	return NULL;
}

/* Makes a parameter that the batch supplies.  No real one has a negative ID. */
static Expr *
batch_parameter(int id, Oid type)
{
	Param *param = makeNode(Param);

	Assert(id < 0);
	param->paramkind = PARAM_EXEC;
	param->paramid = id;
	param->paramtype = type;
	param->paramtypmod = -1;
	param->location = -1;
	return (Expr *) param;
}

/* Returns where the value for a parameter of the branch comes from. */
static int
parameter_source(const Expr *parameter, const RemoteSelect *select)
{
	foreach_ptr(Expr, known, select->parameters)
	{
		if (equal(known, parameter))
			return foreach_current_index(known);
	}
	if (!IsA(parameter, Param) || ((const Param *) parameter)->paramid >= 0)
		elog(ERROR, "branch of a batch has a parameter that its scan lacks");
	return ((const Param *) parameter)->paramid;
}

static List *
pack_branch(const char *refusal, Sql *sql, List *sources, int max_branches,
			bool is_ranked)
{
	return list_make5(refusal != NULL ? makeString(pstrdup(refusal)) : NULL,
					  sql, sources, makeInteger(max_branches),
					  makeBoolean(is_ranked));
}

static List *
pack_refusal(const char *refusal)
{
	return pack_branch(refusal, NIL, NIL, 0, false);
}

/* Reverses pack_branch().  The result points into the List. */
BranchPlan
branch_plan_unpack(const List *packed)
{
	const String *refusal = linitial(packed);

	return (BranchPlan){refusal != NULL ? refusal->sval : NULL, lsecond(packed),
						lthird(packed), intVal(lfourth(packed)),
						boolVal(llast(packed))};
}

/*
 * Returns true if a loop may give the statement a parameter.  At the top query
 * level, only a column of a join's other side can be one.
 */
static bool
may_be_repeated(const SelectQuery *query, const RemoteSelect *select)
{
	Node *parameters = (Node *) select->parameters;

	return query->root->parent_root != NULL
			   ? needs_running_plan(parameters, NULL)
			   : contain_var_clause(parameters);
}

/* Returns true if the query has LIMIT 1. */
static bool
has_one_row_at_most(const SelectQuery *query)
{
	int64 count = 0;

	return query->limit != NULL &&
		   add_row_count((Node *) query->limit, &count) && count <= 1;
}

/* Returns true if a statement has a WITH clause, which few sources take in FROM. */
static bool
has_with_clause(const Sql *sql)
{
	return strncmp(strVal(linitial(sql)), "WITH", strlen("WITH")) == 0;
}

/*
 * Returns the packed BranchPlan for a scan whose own statement is "select", or
 * NIL if no loop can repeat it.
 */
List *
plan_branch(const RemoteRel *remote, const RemoteSelect *select)
{
	SelectQuery query = remote->query;
	const Dialect *dialect = query.product.dialect;
	const RemoteSelect *branch;
	const char *reason;
	List *sources = NIL;
	double affordable;

	if (!may_be_repeated(&query, select))
		return NIL;
	if ((reason = statement_refusal(remote, select)) != NULL)
		return pack_refusal(reason);

	/* The scan's own statement goes first, and has the columns' types checked. */
	query.is_small = false;
	query.targets = lappend(list_copy(query.targets),
							batch_parameter(BRANCH_NUMBER, INT4OID));
	query.is_derived = !dialect->unites_in_order;
	query.is_ranked = query.is_derived && query.order_by != NIL &&
					  !has_one_row_at_most(&query);
	if (query.limit == NULL)
		query.limit = batch_parameter(BRANCH_LIMIT, INT8OID);
	if ((branch = deparse_select(&query, &reason)) == NULL)
		return pack_refusal(reason);
	if (query.is_derived && has_with_clause(branch->sql))
		return pack_refusal("the statement has a WITH clause");
	Assert(list_length(branch->outputs) <= list_length(select->outputs) + 1);

	foreach_ptr(Expr, parameter, branch->parameters)
		sources = lappend_int(sources, parameter_source(parameter, select));
	affordable = MAX_BATCH_COST / Max(remote->work.total, 1);
	return pack_branch(
		NULL,
		sql_fill1(query.is_derived ? "SELECT * FROM ($1) b" : "($1)",
				  branch->sql),
		sources,
		(int) Min(Max(affordable, MIN_BRANCHES), dialect->united_queries),
		query.is_ranked);
}
