/*-------------------------------------------------------------------------
 *
 * recheck.c
 *	  What a scan does so that PostgreSQL can recheck its rows.
 *
 * If a row has changed by the time that it is locked, PostgreSQL runs the plan
 * again on its new version, and on copies of the rows that it was joined with.
 * So the scan of a join has to supply the whole row of each table, which it
 * forms from the columns.  And its outer plan is a local join of those tables,
 * which runs only in such a recheck; see plan/modify/locked_join.c.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "compat.h"
#include "exec/scan/remote_scan.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "utils/rel.h"

/* Returns the scans of a local join, without those of its subqueries. */
static List *
joined_scans(const PlanState *node)
{
	if (node == NULL)
		return NIL;
	if (remote_scan_of(node) != NULL)
		return list_make1(remote_scan_of(node));
	return list_concat(joined_scans(outerPlanState(node)),
					   joined_scans(innerPlanState(node)));
}

/* Returns the WholeRow that one element of ScanPlan.whole_rows describes. */
static WholeRow *
begin_whole_row(const ForeignScan *join, List *planned, List *scans)
{
	WholeRow *row = palloc(sizeof(WholeRow));
	const TargetEntry *entry;

	*row = (WholeRow){intVal(list_nth(planned, WHOLE_ROW_POSITION)),
					  list_nth(planned, WHOLE_ROW_COLUMNS),
					  boolVal(list_nth(planned, WHOLE_ROW_IS_OPTIONAL))};
	entry = list_nth(join->fdw_scan_tlist, row->position);
	foreach_ptr(RemoteScan, scan, scans)
	{
		if ((int) ((Scan *) scan->node->ss.ps.plan)->scanrelid ==
			castNode(Var, entry->expr)->varno)
			row->table_scan = scan;
	}
	Assert(row->table_scan != NULL);
	return row;
}

/* Sets up the scan of a join that has an outer plan, which has begun already. */
void
begin_join_rechecks(RemoteScan *scan)
{
	PlanState *node = &scan->node->ss.ps;
	List *scans = joined_scans(outerPlanState(node));

	foreach_ptr(RemoteScan, table_scan, scans)
	{
		table_scan->only_serves_rechecks = true;
		unlist_reader(table_scan);
	}
	foreach_node(List, planned, scan->plan.whole_rows)
		scan->whole_rows = lappend(
			scan->whole_rows,
			begin_whole_row(castNode(ForeignScan, node->plan), planned, scans));

	/* The local join tests all conditions, and returns no columns for them. */
	if (node->state->es_epq_active != NULL)
		node->qual = NULL;
}

/* Forms a table's whole row from its columns in the arrays of a join's slot. */
void
form_whole_row(const WholeRow *row, TupleTableSlot *slot)
{
	TupleDesc type =
		RelationGetDescr(row->table_scan->node->ss.ss_currentRelation);
	Datum *values = palloc(type->natts * sizeof(Datum));
	bool *nulls = palloc(type->natts * sizeof(bool));
	bool is_missing = row->is_optional;

	Assert(list_length(row->columns) == type->natts);
	for (int i = 0; i < type->natts; i++)
	{
		int position = list_nth_int(row->columns, i);

		nulls[i] = position < 0 || slot->tts_isnull[position];
		values[i] = nulls[i] ? (Datum) 0 : slot->tts_values[position];
		is_missing &= nulls[i];
	}

	slot->tts_isnull[row->position] = is_missing;
	if (!is_missing)
		slot->tts_values[row->position] =
			HeapTupleGetDatum(heap_form_tuple(type, values, nulls));
}

/*
 * Puts the row of the local join into the slot, whose first columns are the
 * same.  Returns false if the rows no longer join.
 */
static bool
recheck_join(PlanState *join, TupleTableSlot *slot)
{
	TupleTableSlot *row = ExecProcNode(join);

	if (TupIsNull(row))
		return false;

	slot_getallattrs(row);
	ExecStoreAllNullTuple(slot);
	Assert(row->tts_nvalid <= slot->tts_nvalid);
	for (int i = 0; i < row->tts_nvalid; i++)
	{
		slot->tts_values[i] = row->tts_values[i];
		slot->tts_isnull[i] = row->tts_isnull[i];
	}
	return true;
}

/*
 * Rechecks a join.  For a table PostgreSQL tests the conditions by itself, but
 * on a copy of the row, which has no ctid.
 */
bool
federateRecheckForeignScan(ForeignScanState *node, TupleTableSlot *slot)
{
	const RemoteScan *scan = node->fdw_state;

	if (scan->plan.settings->ctid_use != CTID_UNUSED)
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not serialize access due to concurrent update"),
			errdetail(
				"A join that uses the ctid of a foreign table cannot be rechecked."));
	return outerPlanState(node) == NULL ||
		   recheck_join(outerPlanState(node), slot);
}
