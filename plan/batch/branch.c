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
	if (!dialect->unites_statements)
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
	if (query->locks_rows || remote->late_mark_id != 0)
		return "the scan locks rows";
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
pack_branch(const char *refusal, Sql *sql, List *sources, int max_branches)
{
	return list_make4(refusal != NULL ? makeString(pstrdup(refusal)) : NULL,
					  sql, sources, makeInteger(max_branches));
}

/* Reverses pack_branch().  The result points into the List. */
BranchPlan
branch_plan_unpack(const List *packed)
{
	const String *refusal = linitial(packed);

	return (BranchPlan){refusal != NULL ? refusal->sval : NULL, lsecond(packed),
						lthird(packed), intVal(lfourth(packed))};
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

/*
 * Returns the packed BranchPlan for a scan whose own statement is "select", or
 * NIL if no loop can repeat it.
 */
List *
plan_branch(const RemoteRel *remote, const RemoteSelect *select)
{
	SelectQuery query = remote->query;
	const RemoteSelect *branch;
	const char *reason;
	List *sources = NIL;
	double affordable;

	if (!may_be_repeated(&query, select))
		return NIL;
	if ((reason = statement_refusal(remote, select)) != NULL)
		return pack_branch(reason, NIL, NIL, 0);

	/* The scan's own statement goes first, and has the columns' types checked. */
	query.is_small = false;
	query.targets = lappend(list_copy(query.targets),
							batch_parameter(BRANCH_NUMBER, INT4OID));
	if (query.limit == NULL)
		query.limit = batch_parameter(BRANCH_LIMIT, INT8OID);
	if ((branch = deparse_select(&query, &reason)) == NULL)
		return pack_branch(reason, NIL, NIL, 0);
	Assert(list_length(branch->outputs) <= list_length(select->outputs) + 1);

	foreach_ptr(Expr, parameter, branch->parameters)
		sources = lappend_int(sources, parameter_source(parameter, select));
	affordable = MAX_BATCH_COST / Max(remote->work.total, 1);
	return pack_branch(NULL, branch->sql, sources,
					   (int) Min(Max(affordable, MIN_BRANCHES), MAX_BRANCHES));
}
