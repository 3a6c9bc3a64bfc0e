/*-------------------------------------------------------------------------
 *
 * create.c
 *	  From the chosen path to a ForeignScan.
 *
 * Only now is it known which values the scan must return, so this is where the
 * statement is finally written. All that the executor needs goes into a
 * ScanPlan, which travels as the node's fdw_private.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/heap.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "optimizer/tlist.h"
#include "plan/batch/batch.h"
#include "plan/modify/modify.h"
#include "plan/planner.h"
#include "plan/runtime_filter/runtime_filter.h"
#include "plan/scan/relation.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

/*
 * In a result of up to this many rows, one more column costs next to nothing.
 */
#define SMALL_RESULT_ROWS 100

/* These are the positions of a ScanPlan's fields in fdw_private. */
typedef enum PlanField
{
	FIELD_SETTINGS,
	FIELD_SQL,
	FIELD_RESULTS,
	FIELD_PROBE,
	FIELD_PROBED,
	FIELD_CTIDS,
	FIELD_FILTER_COLUMNS,
	FIELD_SPLIT,
	FIELD_LATE_LOCKS,
	FIELD_WHOLE_ROWS,
	FIELD_BRANCH,
	FIELD_RELIDS,
	FIELD_TABLES,
	FIELD_REASONS,
	FIELD_RECHECKED,
	FIELD_NOTES,
	FIELD_SUBPLANS,
	NUM_PLAN_FIELDS
} PlanField;

/* Returns the plan as a List that copyObject() can copy. */
static List *
scan_plan_pack(const ScanPlan *plan)
{
	void *fields[NUM_PLAN_FIELDS] = {
		[FIELD_SETTINGS] = pack_struct(plan->settings, sizeof(ScanSettings)),
		[FIELD_SQL] = plan->sql,
		[FIELD_RESULTS] = plan->results,
		[FIELD_PROBE] = plan->probe ? makeString(pstrdup(plan->probe)) : NULL,
		[FIELD_PROBED] = plan->probed,
		[FIELD_CTIDS] = plan->ctids,
		[FIELD_FILTER_COLUMNS] = plan->filter_columns,
		[FIELD_SPLIT] = plan->split,
		[FIELD_LATE_LOCKS] = plan->late_locks,
		[FIELD_WHOLE_ROWS] = plan->whole_rows,
		[FIELD_BRANCH] = plan->branch,
		[FIELD_RELIDS] = plan->relids,
		[FIELD_TABLES] = plan->tables,
		[FIELD_REASONS] = plan->reasons,
		[FIELD_RECHECKED] = plan->rechecked,
		[FIELD_NOTES] = plan->notes,
		[FIELD_SUBPLANS] = plan->subplans,
	};
	List *packed = NIL;

	for (int i = 0; i < NUM_PLAN_FIELDS; i++)
		packed = lappend(packed, fields[i]);
	return packed;
}

/* Reverses scan_plan_pack(). The result points into the List. */
ScanPlan
scan_plan_unpack(const List *packed)
{
	const String *probe = list_nth(packed, FIELD_PROBE);

	Assert(list_length(packed) == NUM_PLAN_FIELDS);
	return (ScanPlan){
		.settings = unpack_struct(list_nth(packed, FIELD_SETTINGS)),
		.sql = list_nth(packed, FIELD_SQL),
		.results = list_nth(packed, FIELD_RESULTS),
		.probe = probe != NULL ? probe->sval : NULL,
		.probed = list_nth(packed, FIELD_PROBED),
		.ctids = list_nth(packed, FIELD_CTIDS),
		.filter_columns = list_nth(packed, FIELD_FILTER_COLUMNS),
		.split = list_nth(packed, FIELD_SPLIT),
		.late_locks = list_nth(packed, FIELD_LATE_LOCKS),
		.whole_rows = list_nth(packed, FIELD_WHOLE_ROWS),
		.branch = list_nth(packed, FIELD_BRANCH),
		.relids = list_nth(packed, FIELD_RELIDS),
		.tables = list_nth(packed, FIELD_TABLES),
		.reasons = list_nth(packed, FIELD_REASONS),
		.rechecked = list_nth(packed, FIELD_RECHECKED),
		.notes = list_nth(packed, FIELD_NOTES),
		.subplans = list_nth(packed, FIELD_SUBPLANS),
	};
}

/* Returns true if a plan node is one of our scans. */
bool
is_our_scan(const Plan *plan)
{
	return IsA(plan, ForeignScan) &&
		   GetFdwRoutineByServerId(((const ForeignScan *) plan)->fs_server)
				   ->GetForeignPlan == federateGetForeignPlan;
}

/* Returns the nodes whose rows a node reads. */
List *
plan_children(const Plan *plan)
{
	if (IsA(plan, Append))
		return ((const Append *) plan)->appendplans;
	if (IsA(plan, MergeAppend))
		return ((const MergeAppend *) plan)->mergeplans;
	if (IsA(plan, CustomScan))
		return ((const CustomScan *) plan)->custom_plans;
	if (IsA(plan, SubqueryScan))
		return list_make1(((const SubqueryScan *) plan)->subplan);
	if (is_our_scan(plan))
		return NIL;
	if (plan->righttree != NULL)
		return list_make2(plan->lefttree, plan->righttree);
	return plan->lefttree != NULL ? list_make1(plan->lefttree) : NIL;
}

/*
 * Adds a note to the first of our scans in a plan that has been made already.
 * Returns false if there is none.
 */
bool
note_in_plan(Plan *plan, const char *what, const char *reason)
{
	if (is_our_scan(plan))
	{
		ListCell *notes =
			list_nth_cell(((ForeignScan *) plan)->fdw_private, FIELD_NOTES);

		lfirst(notes) =
			lappend(list_copy(lfirst(notes)), make_note(0, what, reason));
		return true;
	}
	foreach_ptr(Plan, child, plan_children(plan))
	{
		if (note_in_plan(child, what, reason))
			return true;
	}
	return false;
}

/* Returns the earlier judgement of a condition, or judges it now. */
static JudgedClause *
judgement_of(const RemoteRel *remote, RestrictInfo *info)
{
	foreach_ptr(JudgedClause, clause, remote->judged)
	{
		if (clause->info == info)
			return clause;
	}
	return judge_clause(&remote->query, info);
}

/*
 * Replaces a table's conditions with those that the planner hands over, in its
 * order. It tests the ones without columns itself, before the scan starts.
 */
static void
take_scan_clauses(RemoteRel *remote, List *scan_clauses)
{
	FromItem *from = palloc(sizeof(FromItem));
	List *judged = NIL;

	foreach_node(RestrictInfo, info, scan_clauses)
	{
		if (!info->pseudoconstant)
			judged = lappend(judged, judgement_of(remote, info));
	}

	*from = *remote->query.from;
	from->where = remote->local = NIL;
	distribute_clauses(judged, &from->where, &remote->local);
	remote->query.from = from;
}

/*
 * Returns Vars for the columns that a table's scan must fetch, for this target
 * list and for its local conditions.
 */
List *
needed_columns(const RemoteRel *remote, const PathTarget *target)
{
	const FromItem *from = remote->query.from;
	Bitmapset *needed = NULL;
	List *columns = NIL;
	bool whole_row;

	pull_varattnos((Node *) target->exprs, from->relid, &needed);
	if (from->table->access.invalid_values == INVALID_IS_ERROR &&
		whole_row_is_unused(remote->query.root, from->relid))
		needed = bms_del_member(needed, 0 - FirstLowInvalidHeapAttributeNumber);
	foreach_ptr(JudgedClause, clause, remote->local)
		pull_varattnos((Node *) clause->info->clause, from->relid, &needed);
	whole_row = bms_is_member(0 - FirstLowInvalidHeapAttributeNumber, needed);

	for (AttrNumber attnum = 1; attnum <= from->table->ncolumns; attnum++)
	{
		const ColumnMetadata *column = &from->table->columns[attnum - 1];

		if (column->local_name != NULL &&
			(whole_row ||
			 bms_is_member(attnum - FirstLowInvalidHeapAttributeNumber,
						   needed)))
			columns = lappend(
				columns, makeVar((int) from->relid, attnum, column->local_type,
								 column->local_typmod, InvalidOid, 0));
	}

	/* The RETURNING list of a direct write takes only tableoid, and from here. */
	if (remote->query.target != 0)
		return columns;

	for (AttrNumber attnum = -1; attnum > FirstLowInvalidHeapAttributeNumber;
		 attnum--)
	{
		if (is_remote_system_column(from, attnum) &&
			bms_is_member(attnum - FirstLowInvalidHeapAttributeNumber, needed))
			columns = lappend(
				columns, makeVar((int) from->relid, attnum,
								 SystemAttributeDefinition(attnum)->atttypid,
								 -1, InvalidOid, 0));
	}
	return columns;
}

/* Records the type that the statement takes a column to have. */
static ColumnAssumption
assumption_of(const ColumnUse *use, bool is_checked)
{
	const MappedType *mapped = use->column->mapped.declared != NULL
								   ? use->column->mapped.declared
								   : &use->column->mapped;
	bool type_varies = use->table->is_view &&
					   use->table->product.dialect->catalog->retypes_views;
	ColumnAssumption assumed = {
		.relid = use->table->relid,
		.is_checked =
			is_checked && use->column->remote_type != NULL && !type_varies,
		.class = mapped->rule->class,
		.type = mapped->type,
		.typmod = mapped->typmod,
		.size = mapped->size,
		.scale = mapped->scale,
		.is_read_bare = mapped->rule->read == NULL,
		.not_null = use->trusts_not_null && !use->column->key,
	};

	namestrcpy(&assumed.table, use->table->local_name);
	namestrcpy(&assumed.column, use->column->local_name);
	return assumed;
}

/* Returns the packed ResultColumn for one column of the select list. */
static Node *
pack_result(const OutputColumn *output, int position, int value_position)
{
	ResultColumn result = {output->role, value_position};
	const ColumnUse *stored = output->stored;

	if (stored != NULL)
	{
		result.assumed = assumption_of(stored, output->shows_type);
		result.target =
			column_decode_target(stored->table, stored->column, position);
		result.target.table = result.target.column = NULL;
	}
	result.target.position = position;
	result.target.type = output->type;
	result.target.typmod = output->typmod;
	return pack_struct(&result, sizeof(result));
}

/*
 * Decides where in the scan's tuple each result column goes. A table's scan
 * passes NULL for scan_tlist, and fills the table's own row. Any other has a
 * row of its targets, to which this adds a place for each scale and divisor.
 */
static List *
place_results(const RemoteSelect *select, const SelectQuery *query,
			  List **scan_tlist)
{
	List *results = NIL;

	foreach_ptr(OutputColumn, output, select->outputs)
	{
		int position = output->target;

		if (output->role == OUTPUT_UNUSED)
			position = -1;
		else if (scan_tlist == NULL)
			position = attribute_position(
				list_nth_node(Var, query->targets, output->target)->varattno,
				query->from->table->ncolumns);
		else if (output->role == OUTPUT_SCALE || output->role == OUTPUT_DIVISOR)
		{
			Const *place = makeNullConst(output->type, -1, InvalidOid);

			position = list_length(*scan_tlist);
			*scan_tlist = lappend(*scan_tlist,
								  makeTargetEntry((Expr *) place,
												  (AttrNumber) (position + 1),
												  NULL, true));
		}
		results =
			lappend(results, pack_result(output, position, output->target));
	}
	return results;
}

/*
 * Counts the floating-point columns, which some drivers must fetch in binary.
 */
static int
count_float_columns(const RemoteSelect *select)
{
	int count = 0;

	foreach_ptr(OutputColumn, output, select->outputs)
		count += output->stored != NULL &&
				 (output->stored->column->mapped.rule->class & CLASSES_FLOAT);
	return count;
}

/* Collects the scan's plain properties. */
static ScanSettings *
scan_settings(const RemoteRel *remote, const RemoteSelect *select,
			  CtidUse ctid_use)
{
	const SelectQuery *query = &remote->query;
	ScanSettings *settings = palloc0(sizeof(ScanSettings));

	settings->serverid = query->server->serverid;
	settings->userid = query->userid;
	while (all_dialects[settings->dialect] !=
		   listed_dialect(query->product.dialect))
		settings->dialect++;
	settings->traits = query->product.dialect->traits;
	settings->version = query->product.version;

	settings->notes_id = remote->notes->id;
	settings->ctid_use = ctid_use;
	settings->writes = query->locks_rows;
	settings->has_overlaps = has_overlaps(query->root, query->from);
	settings->needs_running_plan =
		needs_running_plan((Node *) select->parameters, NULL);
	settings->expected_rows = remote->work.rows;
	settings->may_stop_early =
		query->root->tuple_fraction > 0 && query->limit == NULL;
	settings->float_columns = count_float_columns(select);
	settings->fetch_size =
		((TableMetadata *) linitial(select->tables))->access.fetch_size;

	settings->limit_parameter = -1;
	foreach_ptr(Expr, parameter, select->parameters)
	{
		if (remote->has_open_limit && parameter == query->limit)
			settings->limit_parameter = foreach_current_index(parameter);
	}

	settings->is_async_capable = remote_rel_is_async_capable(remote);
	settings->optional_conds = list_length(query->optional_conds);
	if (remote->filter != NULL)
		settings->keys_link = runtime_filter_link(remote->filter);
	return settings;
}

/*
 * Fills in all of a ScanPlan but its results, and returns the conditions that
 * PostgreSQL must test.
 */
static List *
describe_scan(ScanPlan *plan, const RemoteRel *remote,
			  const RemoteSelect *select, CtidUse ctid_use)
{
	List *conditions = NIL;

	*plan = (ScanPlan){scan_settings(remote, select, ctid_use),
					   select->sql,
					   .probe = select->probe,
					   .filter_columns = remote->filter_columns,
					   .split = remote->split,
					   .notes = remote->notes->items};
	foreach_ptr(ColumnUse, use, select->probed)
	{
		ColumnAssumption assumed = assumption_of(use, true);

		plan->probed =
			lappend(plan->probed, pack_struct(&assumed, sizeof(assumed)));
	}
	foreach_ptr(TableMetadata, table, select->tables)
	{
		plan->relids = lappend_oid(plan->relids, table->relid);
		plan->tables =
			lappend(plan->tables, makeString(pstrdup(table->local_name)));
	}
	foreach_ptr(FromItem, item, select->ctid_tables)
	{
		CtidAssumption assumed = {item->table->relid,
								  item->ctid_use == CTID_ALONE};

		plan->ctids =
			lappend(plan->ctids, pack_struct(&assumed, sizeof(assumed)));
	}

	foreach_ptr(JudgedClause, clause, remote->local)
	{
		if (clause->fidelity == FIDELITY_SUPERSET)
			plan->rechecked =
				lappend_int(plan->rechecked, list_length(conditions));
		plan->reasons =
			lappend(plan->reasons, makeString(pstrdup(clause->reason)));
		conditions = lappend(conditions, clause->info->clause);
	}
	if (!contain_subplans((Node *) conditions))
		plan->subplans = select->subplans;
	return conditions;
}

/*
 * Returns the fdw_private for an UPDATE or a DELETE that is sent as a whole.
 */
List *
plan_direct_statement(const RemoteRel *remote, const RemoteSelect *statement,
					  bool sets_tag)
{
	ScanSettings settings;
	ScanPlan plan;

	describe_scan(&plan, remote, statement, CTID_UNUSED);
	settings = *plan.settings;
	settings.writes = true;
	settings.sets_tag = sets_tag;
	plan.settings = &settings;
	plan.results = place_results(statement, &remote->query, NULL);
	return scan_plan_pack(&plan);
}

/* Completes the plan of a scan that locks its rows late. */
static void
add_late_locks(ScanPlan *plan, Node *packed)
{
	plan->late_locks = packed;

	/*
	 * Only the running plan can tell which rows are to be locked, so a cursor
	 * has to run ahead of a write.  A part of the writing statement cannot, and
	 * sends its first page ahead instead.
	 */
	if (!plan->settings->has_overlaps)
		unconstify(ScanSettings *, plan->settings)->needs_running_plan = true;
}

/* Writes the statement for the chosen path, and returns its plan node. */
ForeignScan *
federateGetForeignPlan(PlannerInfo *root, RelOptInfo *rel, Oid relid,
					   ForeignPath *path, List *tlist, List *scan_clauses,
					   Plan *outer_plan)
{
	RemoteRel *remote = remote_rel_copy(linitial(path->fdw_private));
	SelectQuery *query = &remote->query;
	bool is_table = IS_SIMPLE_REL(rel) && !remote->is_reduced;
	List *scan_tlist = NIL;
	List *conditions;
	RemoteSelect *select;
	const char *reason;
	List *whole_rows;
	Node *late_locks = NULL;
	List *branch;
	ScanPlan plan;

	if (is_table)
		take_scan_clauses(remote, scan_clauses);
	if (!remote->is_reduced)
		query->targets = is_table
							 ? needed_columns(remote, path->path.pathtarget)
							 : collect_targets(remote, path->path.pathtarget);
	query->is_small = remote->work.rows <= SMALL_RESULT_ROWS;
	whole_rows = outer_plan != NULL ? plan_whole_rows(remote) : NIL;
	if (is_table)
	{
		late_locks = plan_locks(remote, &path->path);
		plan_tandem(remote, &path->path);
	}
	else if (remote->is_only_described)
		late_locks = plan_join_locks(remote, &path->path);

	if ((select = deparse_select(query, &reason)) == NULL)
		elog(ERROR, "could not write the remote query: %s", reason);
	branch = plan_branch(remote, select);
	absorb_subqueries(root, query->from);

	conditions = describe_scan(&plan, remote, select,
							   is_table ? query->from->ctid_use : CTID_UNUSED);
	plan.branch = branch;
	plan.whole_rows = whole_rows;
	if (late_locks != NULL)
		add_late_locks(&plan, late_locks);
	if (!is_table)
		scan_tlist = add_to_flat_tlist(NIL, query->targets);
	plan.results = place_results(select, query, is_table ? NULL : &scan_tlist);

	/* A row that PostgreSQL rechecks must pass the remote conditions again. */
	return make_foreignscan(
		tlist, conditions, is_table ? rel->relid : 0, select->parameters,
		scan_plan_pack(&plan), scan_tlist,
		is_table && root->rowMarks != NIL ? query->from->where : NIL,
		outer_plan);
}
