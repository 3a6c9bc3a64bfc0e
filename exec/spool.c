/*-------------------------------------------------------------------------
 *
 * spool.c
 *	  Reading all of a statement's input before any of it is written.
 *
 * A local scan does not see the rows that its own statement writes, but a
 * remote one that starts late does: the inner side of a nested loop, a
 * subquery, the next partition.  So where the statement also reads the server
 * that it writes to, the plan below the ModifyTable is first run to its end.
 *
 * PostgreSQL has no node that reads ahead, and with tuple routing it is known
 * only at run time that a table is ours.  So this wraps the node that is there.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "compat.h"
#include "exec/modify.h"
#include "executor/executor.h"
#include "foreign/foreign.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/tuplestore.h"

typedef struct Spool
{
	dlist_node node;
	MemoryContextCallback on_free;
	PlanState *input;
	ExecProcNodeMtd next_input;
	Tuplestorestate *rows; /* NULL until the first row is asked for */
	int64 rows_given;
	TupleTableSlot *stored;
	TupleTableSlot *result; /* of the kind that the parent expects */
} Spool;

static dlist_head spools = DLIST_STATIC_INIT(spools);

static void
forget_spool(void *spool)
{
	dlist_delete(&((Spool *) spool)->node);
}

static Spool *
spool_of(const PlanState *input)
{
	dlist_iter iter;

	dlist_foreach(iter, &spools)
	{
		Spool *spool = dlist_container(Spool, node, iter.cur);

		if (spool->input == input)
			return spool;
	}
	return NULL;
}

static void
fill_spool(Spool *spool)
{
	PlanState *input = spool->input;
	MemoryContext caller = MemoryContextSwitchTo(input->state->es_query_cxt);
	TupleTableSlot *slot;

	spool->rows = tuplestore_begin_heap(false, false, work_mem);
	while (slot = spool->next_input(input), !TupIsNull(slot))
		tuplestore_puttupleslot(spool->rows, slot);
	MemoryContextSwitchTo(caller);
}

/* A row was routed to us, and is still in a slot that the input will reuse. */
static void
fill_spool_midway(Spool *spool, ModifyTableState *state)
{
	TupleTableSlot *current = state->mt_epqstate.origslot;
	TupleTableSlot *projected = state->resultRelInfo->ri_newTupleSlot;

	if (!TupIsNull(projected))
		ExecMaterializeSlot(projected);
	ExecCopySlot(spool->stored, current);
	fill_spool(spool);
	ExecCopySlot(current, spool->stored);
}

static TupleTableSlot *
next_spooled(PlanState *input)
{
	Spool *spool = spool_of(input);

	CHECK_FOR_INTERRUPTS();
	if (spool->rows == NULL)
		fill_spool(spool);
	spool->rows_given++;
	if (tuplestore_gettupleslot(spool->rows, true, false, spool->stored))
		return ExecCopySlot(spool->result, spool->stored);

	tuplestore_clear(spool->rows);
	return NULL;
}

/* Which row of its VALUES an INSERT is at, from 0. */
int
values_row_number(const ModifyTableState *state)
{
	const ValuesScanState *input =
		castNode(ValuesScanState, outerPlanState(state));
	const Spool *spool = spool_of(&input->ss.ps);

	return spool != NULL ? (int) spool->rows_given - 1 : input->curr_idx;
}

/* One scan is one remote statement, which began before any write. */
static bool
is_lone_scan(const PlanState *input)
{
	if (input == NULL || input->subPlan != NIL)
		return false;
	if (IsA(input, SubqueryScanState))
		return is_lone_scan(((const SubqueryScanState *) input)->subplan);
	if (IsA(input, ResultState))
		return is_lone_scan(outerPlanState(input));
	return IsA(input, ForeignScanState);
}

static bool
reads_server(const ModifyTableState *state, Oid serverid)
{
	if (state->operation != CMD_INSERT)
		return true;

	foreach_node(RangeTblEntry, entry, state->ps.state->es_range_table)
	{
		if (entry->rtekind == RTE_RELATION &&
			entry->relkind == RELKIND_FOREIGN_TABLE &&
			foreach_current_index(entry) + 1 !=
				(int) state->rootResultRelInfo->ri_RangeTableIndex &&
			GetForeignServerIdByRelId(entry->relid) == serverid)
			return true;
	}
	return false;
}

void
spool_input_if_needed(ModifyTableState *state, Oid serverid)
{
	const ModifyTable *plan = (ModifyTable *) state->ps.plan;
	EState *estate = state->ps.state;
	PlanState *input = outerPlanState(state);
	Spool *spool;

	/*
	 * COPY has no plan, and a direct change must not run ahead of its parent.
	 */
	if (plan == NULL || !bms_is_empty(plan->fdwDirectModifyPlans) ||
		is_lone_scan(input) || !reads_server(state, serverid) ||
		spool_of(input) != NULL)
		return;

	spool = MemoryContextAllocZero(estate->es_query_cxt, sizeof(Spool));
	spool->input = input;
	spool->next_input = input->ExecProcNodeReal;
	spool->stored = ExecInitExtraTupleSlot(estate, ExecGetResultType(input),
										   &TTSOpsMinimalTuple);
	spool->result = ExecInitExtraTupleSlot(estate, ExecGetResultType(input),
										   ExecGetResultSlotOps(input, NULL));

	spool->on_free.func = forget_spool;
	spool->on_free.arg = spool;
	MemoryContextRegisterResetCallback(estate->es_query_cxt, &spool->on_free);
	dlist_push_head(&spools, &spool->node);
	ExecSetExecProcNode(input, next_spooled);

	if (state->operation == CMD_INSERT &&
		!TupIsNull(state->mt_epqstate.origslot))
		fill_spool_midway(spool, state);
}
