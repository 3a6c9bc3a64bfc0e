/*-------------------------------------------------------------------------
 *
 * read_ahead.c
 *	  Letting open queries read what a write is about to change.
 *
 * A scan must not be sent after a write that its snapshot hides; see
 * write_log.c. So before a write, the open queries that it would affect read
 * ahead. A scan whose statements are known is sent by itself, and keeps its
 * rows for rescans. A scan that takes values from the running plan needs that
 * plan to run ahead too; see spool.c. Scans also read ahead when their
 * statement is about to lose its snapshot of a source, which would show them
 * the commits of others.
 *
 * This is the only file that runs a scan or a plan from outside its own
 * portal. There is no other way to let a cursor or a FOR loop go on after its
 * transaction has written to its table: the source keeps no old versions for
 * us, and PostgreSQL tells no waiting query of a write. We set up the
 * snapshot, resource owner and portal as the query's own FETCH would, and
 * never run one of its functions as another role.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "compat.h"
#include "exec/modify/writer.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "tcop/pquery.h"
#include "utils/snapmgr.h"

/* This lists the scans of all open queries. */
static dlist_head readers = DLIST_STATIC_INIT(readers);

static EState *
estate_of(const RemoteScan *scan)
{
	return scan->node->ss.ps.state;
}

/*
 * Returns true if the scan is an UPDATE or a DELETE that is sent as a whole.
 */
static bool
is_direct_modify(const RemoteScan *scan)
{
	return castNode(ForeignScan, scan->node->ss.ps.plan)->operation !=
		   CMD_SELECT;
}

/* Takes a scan off the list, so that no write starts it. */
void
unlist_reader(RemoteScan *scan)
{
	if (scan->reader.owner != NULL)
		dlist_delete(&scan->reader.node);
	scan->reader.owner = NULL;
}

static void
on_free(void *scan)
{
	unlist_reader(scan);
}

/*
 * Forgets the scans of a resource owner that is being released. The memory of
 * a query that failed may outlast its snapshot and its tables.
 */
static void
on_release(ResourceReleasePhase phase, bool is_commit, bool is_top_level,
		   void *arg)
{
	dlist_mutable_iter iter;

	if (phase != RESOURCE_RELEASE_BEFORE_LOCKS)
		return;
	dlist_foreach_modify(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (scan->reader.owner == CurrentResourceOwner)
			unlist_reader(scan);
	}
}

/* Makes a scan that is being initialized known to later writes. */
void
list_reader(RemoteScan *scan)
{
	static bool is_registered = false;
	Reader *reader = &scan->reader;

	/* An EvalPlanQual recheck is handed its rows. */
	if (estate_of(scan)->es_epq_active != NULL)
		return;

	if (!is_registered)
		RegisterResourceReleaseCallback(on_release, NULL);
	is_registered = true;

	reader->on_free = (MemoryContextCallback){on_free, scan};
	MemoryContextRegisterResetCallback(estate_of(scan)->es_query_cxt,
									   &reader->on_free);
	reader->role = GetUserId();
	reader->subtransaction = GetCurrentSubTransactionId();
	reader->portal = ActivePortal;
	reader->owner = CurrentResourceOwner;
	dlist_push_tail(&readers, &reader->node);
}

/* Returns the scans of a query that may yet send a statement. */
List *
scans_of_query(const EState *estate)
{
	List *scans = NIL;
	dlist_iter iter;

	dlist_foreach(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (estate_of(scan) == estate)
			scans = lappend(scans, scan);
	}
	return scans;
}

/* Returns a table of the scan that the write may affect, or NULL. */
const TableMetadata *
table_affected_by(const RemoteScan *scan, const Write *write)
{
	ListCell *cell;

	if (scan->remote.serverid != write->remote.serverid)
		return NULL;

	foreach(cell, scan->plan.relids)
	{
		const TableMetadata *table =
			table_metadata(lfirst_oid(cell), scan->remote.userid);

		if (write_affects(write, table))
			return table;
	}
	return NULL;
}

/*
 * Returns whether the scan may yet send a statement that only its running plan
 * can complete, and that the write would affect.
 */
static bool
needs_plan_before(const RemoteScan *scan, const Write *write)
{
	return scan->plan.settings->needs_running_plan &&
		   table_affected_by(scan, write) != NULL;
}

/* Returns true if needs_plan_before holds for any scan of a query. */
bool
query_needs_plan_before(const EState *estate, const Write *write)
{
	dlist_iter iter;

	dlist_foreach(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (estate_of(scan) == estate && needs_plan_before(scan, write))
			return true;
	}
	return false;
}

/*
 * Returns whether locks that are taken now last as long as the scan's query.
 * They do not if a subtransaction has begun since, which may roll back.
 */
static bool
can_lock_now(const RemoteScan *scan)
{
	return scan->reader.subtransaction >= GetCurrentSubTransactionId();
}

/* Returns whether the plan's rows come straight from a scan of a local table. */
static bool
passes_on_local_rows(const Plan *plan)
{
	switch (plan != NULL ? nodeTag(plan) : T_Invalid)
	{
		case T_Result:
		case T_Limit:
			return passes_on_local_rows(outerPlan(plan));
		case T_SubqueryScan:
			return passes_on_local_rows(((const SubqueryScan *) plan)->subplan);
		case T_Append:
			foreach_ptr(Plan, member, ((const Append *) plan)->appendplans)
			{
				if (passes_on_local_rows(member))
					return true;
			}
			return false;
		case T_SeqScan:
		case T_SampleScan:
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_BitmapHeapScan:
		case T_TidScan:
		case T_TidRangeScan:
			return true;
		case T_CustomScan:
			return ((const Scan *) plan)->scanrelid != 0;
		default:
			return false;
	}
}

/*
 * Returns whether WHERE CURRENT OF could ask the cursor's plan for its row in a
 * local table.  The cursor of a FOR loop over a query has no name in SQL, and
 * unlike the others is not planned for a fast start.
 */
static bool
may_serve_current_of(Portal portal)
{
	const PlannedStmt *statement = portal->queryDesc->plannedstmt;

	if (!(portal->cursorOptions & CURSOR_OPT_FAST_PLAN))
		return false;

	foreach_node(PlanRowMark, mark, statement->rowMarks)
	{
		if (RowMarkRequiresRowShareLock(mark->markType))
			return true;
	}
	return passes_on_local_rows(statement->planTree);
}

/*
 * Runs a waiting cursor's plan to its end, and leaves its position alone.  If
 * that fails, the abort finds the portal active and marks it as failed.
 */
static void
spool_cursor(Portal portal)
{
	Portal active = ActivePortal;
	ResourceOwner owner = CurrentResourceOwner;

	/* The plan of a scrollable cursor stores the rows by itself. */
	if (portal->cursorOptions & CURSOR_OPT_SCROLL)
	{
		uint64 rows =
			PortalRunFetch(portal, FETCH_FORWARD, FETCH_ALL, None_Receiver);

		PortalRunFetch(portal, FETCH_BACKWARD, (long) rows + 1, None_Receiver);
		return;
	}

	MarkPortalActive(portal);
	PG_TRY();
	{
		ActivePortal = portal;
		CurrentResourceOwner = portal->resowner;
		PushActiveSnapshot(portal->queryDesc->snapshot);
		spool_plan(portal->queryDesc->planstate);
		PopActiveSnapshot();
	}
	PG_FINALLY();
	{
		ActivePortal = active;
		CurrentResourceOwner = owner;
	}
	PG_END_TRY();
	portal->status = PORTAL_READY;
}

/* Returns the cursor that the scan is part of, unless that is running. */
static Portal
waiting_cursor_of(const RemoteScan *scan)
{
	Portal portal = scan->reader.portal;

	if (portal == NULL || portal->status != PORTAL_READY ||
		portal->queryDesc == NULL ||
		portal->queryDesc->estate != estate_of(scan))
		return NULL;
	return portal;
}

/*
 * Returns whether the scan is part of a cursor that can run ahead now.  Its
 * functions must not run as another role, such as the owner of the function
 * that writes.
 */
static bool
can_run_cursor_of(const RemoteScan *scan)
{
	Portal portal = waiting_cursor_of(scan);

	return portal != NULL && scan->reader.role == GetUserId() &&
		   (portal->queryDesc->plannedstmt->rowMarks == NIL ||
			can_lock_now(scan)) &&
		   !portal->atEnd && !may_serve_current_of(portal);
}

/*
 * Returns whether the scan should be sent ahead of the write.  The source's
 * triggers and cascades may reach any table, so a cursor that has fetched
 * nothing yet is sent whatever it reads there, unless it would lose a runtime
 * filter by that.
 */
static bool
should_precede(const RemoteScan *scan, const Write *write)
{
	Portal portal = waiting_cursor_of(scan);

	if (portal != NULL && portal->atStart && scan->plan.filter_columns == NIL)
		return scan->remote.serverid == write->remote.serverid;
	return table_affected_by(scan, write) != NULL;
}

/* Finds a cursor that must run ahead of the write, or returns NULL. */
static Portal
find_cursor_to_spool(const Write *write)
{
	dlist_iter iter;

	dlist_foreach(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (needs_plan_before(scan, write) && can_run_cursor_of(scan))
			return scan->reader.portal;
	}
	return NULL;
}

/* Takes a query that has read all of its rows off the list. */
static void
unlist_query(const EState *estate)
{
	dlist_mutable_iter iter;

	dlist_foreach_modify(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (estate_of(scan) == estate)
			unlist_reader(scan);
	}
}

/* Returns whether computing the expressions calls no function. */
static bool
are_plain_values(List *exprs)
{
	foreach_ptr(Node, expr, exprs)
	{
		if (!IsA(expr, Const) && !IsA(expr, Param))
			return false;
	}
	return true;
}

/*
 * Returns whether the scan has yet to start, and can without its plan.  As for
 * a cursor, the functions in its parameters must not run as another role.
 */
static bool
can_start(const RemoteScan *scan, const EState *writing)
{
	const ForeignScan *plan = castNode(ForeignScan, scan->node->ss.ps.plan);

	if (scan->phase != SCAN_IDLE || scan->sql != NULL ||
		scan->plan.settings->needs_running_plan)
		return false;
	if (estate_of(scan) == writing)
		return true;
	return !is_direct_modify(scan) && (scan->reader.role == GetUserId() ||
									   are_plain_values(plan->fdw_exprs));
}

/* Sends what is known of the scan's statements, as its own query would. */
static void
send_ahead(RemoteScan *scan, const EState *writing)
{
	ResourceOwner owner = CurrentResourceOwner;
	MemoryContext caller = MemoryContextSwitchTo(
		scan->node->ss.ps.ps_ExprContext->ecxt_per_tuple_memory);

	CurrentResourceOwner = scan->reader.owner;
	PushActiveSnapshot(estate_of(scan)->es_snapshot);
	if (can_start(scan, writing))
	{
		scan->reader.is_early = true;
		if (is_direct_modify(scan))
			direct_start(scan);
		else
		{
			scan_expect_rescans(scan);
			scan->phase = scan_start(scan);
		}
	}
	scan_send_backlog(scan);
	PopActiveSnapshot();
	CurrentResourceOwner = owner;
	MemoryContextSwitchTo(caller);
}

/*
 * Lets the open queries read what the write is about to change, as far as they
 * can.  "writing" is the statement that writes, if it has an executor.
 */
void
read_ahead_of(const Write *write, const EState *writing)
{
	List *scans = NIL;
	dlist_iter iter;
	Portal portal;

	while ((portal = find_cursor_to_spool(write)) != NULL)
	{
		unlist_query(portal->queryDesc->estate);
		spool_cursor(portal);
	}

	/* Starting one may add others to the list, or take some off. */
	dlist_foreach(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (should_precede(scan, write))
			scans = lappend(scans, scan);
	}

	foreach_ptr(RemoteScan, scan, scans)
	{
		if (scan->reader.owner != NULL &&
			(!scan->plan.settings->writes || can_lock_now(scan)))
			send_ahead(scan, writing);
		scan->reader.is_outdated = true;
		if (scan->reader.owner != NULL && scan->plan.settings->writes &&
			!write->only_inserts && estate_of(scan) != writing &&
			table_affected_by(scan, write) != NULL)
			recheck_locked_rows(scan);
	}
	list_free(scans);
}

/*
 * Is called before a write that no executor runs, such as TRUNCATE or the
 * user's own SQL. The table is NULL if any may be written.
 */
void
announce_write(Remote remote, const TableMetadata *table)
{
	/* Using up the command ID makes the next command see the write. */
	Write write = {remote, table, .command = GetCurrentCommandId(true),
				   .level = GetCurrentTransactionNestLevel()};

	read_ahead_of(&write, NULL);
	write_log_add(&write);
}

/* Returns the scans of a local statement that use its snapshot of a source. */
static List *
scans_of_statement(Remote remote, uint64 statement)
{
	List *scans = NIL;
	dlist_iter iter;

	dlist_foreach(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (!scan->plan.settings->writes &&
			remotes_share_session(scan->remote, remote) &&
			statement_of_snapshot(estate_of(scan)->es_snapshot) == statement)
			scans = lappend(scans, scan);
	}
	return scans;
}

/* Returns whether a cursor computes its rows again after it has run ahead. */
static bool
recomputes_rows(Portal portal)
{
	return (portal->cursorOptions & CURSOR_OPT_SCROLL) &&
		   !IsA(portal->queryDesc->planstate, MaterialState);
}

/* Finds a cursor of the statement whose reads depend on its running plan. */
static Portal
find_cursor_of_statement(Remote remote, uint64 statement)
{
	foreach_ptr(RemoteScan, scan, scans_of_statement(remote, statement))
	{
		if (scan->plan.settings->needs_running_plan &&
			can_run_cursor_of(scan) && !recomputes_rows(scan->reader.portal))
			return scan->reader.portal;
	}
	return NULL;
}

/*
 * Implements StatementHooks.read_ahead.  A scan that would first have to call a
 * function stays behind, since we may be inside that very call.
 */
static void
read_ahead_in_snapshot(Remote remote, uint64 statement)
{
	Portal portal = find_cursor_of_statement(remote, statement);

	if (portal != NULL)
	{
		spool_cursor(portal);
		unlist_query(portal->queryDesc->estate);
	}

	foreach_ptr(RemoteScan, scan, scans_of_statement(remote, statement))
	{
		const ForeignScan *plan = castNode(ForeignScan, scan->node->ss.ps.plan);

		if (scan->split == NULL && !plan->scan.plan.parallel_aware &&
			(scan->phase != SCAN_IDLE || are_plain_values(plan->fdw_exprs)))
			send_ahead(scan, NULL);
	}
}

/* Implements StatementHooks.list_tables.  It never asks the source. */
static char *
list_plain_tables(Remote remote, uint64 statement)
{
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach_ptr(RemoteScan, scan, scans_of_statement(remote, statement))
	{
		foreach(cell, scan->plan.relids)
		{
			TableUse use = {lfirst_oid(cell), remote.userid};
			const TableMetadata *table =
				table_metadata_is_cached(use)
					? table_metadata(use.relid, use.userid)
					: NULL;

			if (table == NULL || table->is_view)
				continue;
			appendStringInfoString(&names, names.len > 0 ? ", ONLY " : "ONLY ");
			append_table_name(&names, table->product.dialect, table->schema,
							  table->name);
		}
	}
	return names.len > 0 ? names.data : NULL;
}

/*
 * Lets the connection layer call this file when a statement's snapshot ends.
 */
void
install_snapshot_hooks(void)
{
	static const StatementHooks hooks = {read_ahead_in_snapshot,
										 list_plain_tables};

	install_statement_hooks(&hooks);
}
