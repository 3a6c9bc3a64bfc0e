/*-------------------------------------------------------------------------
 *
 * federate_fdw.c
 *	  The module's entry points: its initialization and its callbacks.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "command/command.h"
#include "compat.h"
#include "exec/modify.h"
#include "exec/scan.h"
#include "executor/executor.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "plan/modify/modify.h"
#include "utils/selfuncs.h"
#include "fmgr.h"
#include "options/option.h"
#include "plan/planner.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

PG_FUNCTION_INFO_V1(federate_fdw_handler);

static get_relation_stats_hook_type prev_get_relation_stats;
static set_rel_pathlist_hook_type prev_set_rel_pathlist;
static set_join_pathlist_hook_type prev_set_join_pathlist;
static create_upper_paths_hook_type prev_create_upper_paths;
static ExecutorStart_hook_type prev_ExecutorStart;
static ExecutorRun_hook_type prev_ExecutorRun;

/* Supplies the source's statistics for a table that was never analyzed here. */
static bool
federate_get_relation_stats(PlannerInfo *root, RangeTblEntry *rte,
							AttrNumber attnum, VariableStatData *vardata)
{
	if (prev_get_relation_stats != NULL &&
		prev_get_relation_stats(root, rte, attnum, vardata))
		return true;
	return query_has_our_tables(root) &&
		   supply_source_statistics(root, rte, attnum, vardata);
}

/*
 * Looks at subqueries, WITH queries and the parents of foreign tables, none of
 * which PostgreSQL offers to a wrapper.
 */
static void
federate_set_rel_pathlist(PlannerInfo *root, RelOptInfo *rel, Index rti,
						  RangeTblEntry *rte)
{
	if (prev_set_rel_pathlist != NULL)
		prev_set_rel_pathlist(root, rel, rti, rte);
	if (!query_has_our_tables(root))
		return;

	consider_append_members(root, rel, rte);
	consider_subquery(root, rel, rte);
	consider_with_query(root, rel, rte);
	consider_union_all(root, rel, rte);
}

/*
 * Adds the joins that send the keys of one side to the other side's source, and
 * corrects the estimate for a join of WITH queries.
 */
static void
federate_set_join_pathlist(PlannerInfo *root, RelOptInfo *joinrel,
						   RelOptInfo *outerrel, RelOptInfo *innerrel,
						   JoinType jointype, JoinPathExtraData *extra)
{
	if (prev_set_join_pathlist != NULL)
		prev_set_join_pathlist(root, joinrel, outerrel, innerrel, jointype,
							   extra);
	if (!query_has_our_tables(root))
		return;

	consider_runtime_filters(root, joinrel, outerrel, innerrel, jointype,
							 extra);
	consider_with_query_join(root, joinrel, outerrel, innerrel);
}

/*
 * Adds set operations, the aggregations that sources begin and PostgreSQL
 * finishes, and the nodes that let repeated scans go in batches.
 */
static void
federate_create_upper_paths(PlannerInfo *root, UpperRelationKind stage,
							RelOptInfo *input_rel, RelOptInfo *output_rel,
							void *extra)
{
	if (prev_create_upper_paths != NULL)
		prev_create_upper_paths(root, stage, input_rel, output_rel, extra);
	if (!query_has_our_tables(root))
		return;

	if (stage == UPPERREL_SETOP)
		consider_set_operation(root, output_rel);
	else if (stage == UPPERREL_FINAL)
		add_look_aheads(root, output_rel);
	else
		consider_reductions(root, stage, input_rel, output_rel, extra);
}

/*
 * Lets the scans under a Merge Append start together, and repeated scans go in
 * batches.
 */
static void
federate_ExecutorStart(QueryDesc *queryDesc, int eflags)
{
	uint64 scans_before = scans_begun;

	if (prev_ExecutorStart != NULL)
		prev_ExecutorStart(queryDesc, eflags);
	else
		standard_ExecutorStart(queryDesc, eflags);

	if (scans_begun - scans_before > 1)
		link_merged_scans(queryDesc->planstate);
	if (scans_begun > scans_before &&
		queryDesc->plannedstmt->paramExecTypes != NIL)
		link_repeated_scans(queryDesc, false);
}

/* Tells the scans of a query that is asked for a number of rows. */
static void
federate_ExecutorRun(QueryDesc *queryDesc, ScanDirection direction,
					 uint64 count EXECUTE_ONCE_PARAMETER)
{
	ExecutorRun_hook_type run =
		prev_ExecutorRun != NULL ? prev_ExecutorRun : standard_ExecutorRun;

	if (count > 0)
		begin_counted_run(queryDesc, count);
	run(queryDesc, direction, count EXECUTE_ONCE_ARGUMENT);
	if (count > 0)
		end_counted_run(queryDesc);
}

/* Defines the settings and installs the hooks, when the library is loaded. */
void
_PG_init(void)
{
	settings_define();
	RegisterCustomScanMethods(&join_keys_methods);
	RegisterCustomScanMethods(&keys_first_methods);
	RegisterCustomScanMethods(&look_ahead_methods);
	RegisterCustomScanMethods(&finish_aggregate_methods);
	RegisterCustomScanMethods(&repeat_rows_methods);

	prev_get_relation_stats = get_relation_stats_hook;
	get_relation_stats_hook = federate_get_relation_stats;
	prev_set_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = federate_set_rel_pathlist;
	prev_set_join_pathlist = set_join_pathlist_hook;
	set_join_pathlist_hook = federate_set_join_pathlist;
	prev_create_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = federate_create_upper_paths;
	prev_ExecutorStart = ExecutorStart_hook;
	ExecutorStart_hook = federate_ExecutorStart;
	prev_ExecutorRun = ExecutorRun_hook;
	ExecutorRun_hook = federate_ExecutorRun;

	install_snapshot_hooks();
}

/* Returns the wrapper's callbacks. */
Datum
federate_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	routine->GetForeignRelSize = federateGetForeignRelSize;
	routine->GetForeignPaths = federateGetForeignPaths;
	routine->GetForeignJoinPaths = federateGetForeignJoinPaths;
	routine->GetForeignUpperPaths = federateGetForeignUpperPaths;
	routine->GetForeignPlan = federateGetForeignPlan;

	routine->BeginForeignScan = federateBeginForeignScan;
	routine->IterateForeignScan = federateIterateForeignScan;
	routine->ReScanForeignScan = federateReScanForeignScan;
	routine->RecheckForeignScan = federateRecheckForeignScan;
	routine->RefetchForeignRow = federateRefetchForeignRow;
	routine->EndForeignScan = federateEndForeignScan;
	routine->ExplainForeignScan = federateExplainForeignScan;

	routine->IsForeignRelUpdatable = federateIsForeignRelUpdatable;
	routine->AddForeignUpdateTargets = federateAddForeignUpdateTargets;
	routine->PlanForeignModify = federatePlanForeignModify;
	routine->BeginForeignModify = federateBeginForeignModify;
	routine->BeginForeignInsert = federateBeginForeignInsert;
	routine->ExecForeignInsert = federateExecForeignInsert;
	routine->GetForeignModifyBatchSize = federateGetForeignModifyBatchSize;
	routine->ExecForeignBatchInsert = federateExecForeignBatchInsert;
	routine->ExecForeignUpdate = federateExecForeignUpdate;
	routine->ExecForeignDelete = federateExecForeignDelete;
	routine->EndForeignModify = federateEndForeignModify;
	routine->EndForeignInsert = federateEndForeignModify;
	routine->ExplainForeignModify = federateExplainForeignModify;

	routine->PlanDirectModify = federatePlanDirectModify;
	routine->BeginDirectModify = federateBeginForeignScan;
	routine->IterateDirectModify = federateIterateDirectModify;
	routine->EndDirectModify = federateEndForeignScan;
	routine->ExplainDirectModify = federateExplainDirectModify;

	routine->ExecForeignTruncate = federateExecForeignTruncate;

	routine->IsForeignPathAsyncCapable = federateIsForeignPathAsyncCapable;
	routine->ForeignAsyncRequest = federateForeignAsyncRequest;
	routine->ForeignAsyncConfigureWait = federateForeignAsyncConfigureWait;
	routine->ForeignAsyncNotify = federateForeignAsyncRequest;

	routine->IsForeignScanParallelSafe = federateIsForeignScanParallelSafe;
	routine->EstimateDSMForeignScan = federateEstimateDSMForeignScan;
	routine->InitializeDSMForeignScan = federateInitializeDSMForeignScan;
	routine->ReInitializeDSMForeignScan = federateReInitializeDSMForeignScan;
	routine->InitializeWorkerForeignScan = federateInitializeWorkerForeignScan;

	routine->AnalyzeForeignTable = federateAnalyzeForeignTable;
	routine->ImportForeignSchema = federateImportForeignSchema;

	PG_RETURN_POINTER(routine);
}
