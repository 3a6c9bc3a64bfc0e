/*-------------------------------------------------------------------------
 *
 * early.c
 *	  Starting scans before their table is written to.
 *
 * A query sees the rows of its snapshot, whatever its own transaction writes
 * while it runs.  A source has no such thing: each statement sees all that was
 * sent before it.  So before a table is written to, the scans of it that have
 * yet to start are started.  They may be a cursor's, those of a query that
 * calls a function, or those of another part of the writing statement.  Their
 * rows are set aside, and kept for rescans.
 *
 * That is not possible where a scan takes values from the running plan.  Within
 * one statement the planner avoids those; see plan/rivals.c.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat.h"
#include "exec/scan.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/snapmgr.h"

static dlist_head readers = DLIST_STATIC_INIT(readers);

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

/* The memory of a query that failed may outlast its snapshot and its tables. */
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

void
list_reader(RemoteScan *scan)
{
	static bool is_registered = false;
	const PlanState *node = &scan->node->ss.ps;
	Reader *reader = &scan->reader;

	/* A recheck is handed its rows, and a parallel query never writes. */
	if (node->state->es_epq_active != NULL || node->plan->parallel_aware)
		return;

	if (!is_registered)
		RegisterResourceReleaseCallback(on_release, NULL);
	is_registered = true;

	reader->on_free = (MemoryContextCallback){on_free, scan};
	MemoryContextRegisterResetCallback(node->state->es_query_cxt,
									   &reader->on_free);
	reader->role = GetUserId();
	reader->owner = CurrentResourceOwner;
	dlist_push_tail(&readers, &reader->node);
}

/*
 * Locks must not be taken in another statement's subtransaction, and functions
 * among the parameters must not run as the owner of one that writes.
 */
static bool
can_start(const RemoteScan *scan, const EState *writing)
{
	const ScanSettings *settings = scan->plan.settings;

	if (scan->phase != SCAN_IDLE || scan->sql != NULL ||
		settings->needs_running_plan)
		return false;
	return scan->node->ss.ps.state == writing ||
		   (!settings->writes &&
			(scan->parameters == NIL || scan->reader.role == GetUserId()));
}

/* As if its own query had asked for a row. */
static void
start_early(RemoteScan *scan)
{
	const PlanState *node = &scan->node->ss.ps;
	ResourceOwner owner = CurrentResourceOwner;
	MemoryContext caller =
		MemoryContextSwitchTo(node->ps_ExprContext->ecxt_per_tuple_memory);

	scan->reader.is_early = true;
	CurrentResourceOwner = scan->reader.owner;
	PushActiveSnapshot(node->state->es_snapshot);
	if (castNode(ForeignScan, node->plan)->operation != CMD_SELECT)
		direct_start(scan);
	else
	{
		scan_expect_rescans(scan);
		scan->phase = scan_start(scan);
	}
	PopActiveSnapshot();
	CurrentResourceOwner = owner;
	MemoryContextSwitchTo(caller);
}

/* "writing" is the statement that is about to write, if it has an executor. */
void
start_readers_of(Oid relid, const EState *writing)
{
	List *scans = NIL;
	dlist_iter iter;

	/* Starting one may add others to the list, or take some off. */
	dlist_foreach(iter, &readers)
	{
		RemoteScan *scan = dlist_container(RemoteScan, reader.node, iter.cur);

		if (list_member_oid(scan->plan.relids, relid))
			scans = lappend(scans, scan);
	}

	foreach_ptr(RemoteScan, scan, scans)
	{
		if (!scan->reader.is_early && can_start(scan, writing))
			start_early(scan);
		scan->reader.is_overtaken = true;
		scan->reader.is_self_overtaken |= scan->node->ss.ps.state == writing;
	}
	list_free(scans);
}

/* The scan is about to send a statement. */
void
check_not_overtaken(const RemoteScan *scan)
{
	if (scan->reader.is_self_overtaken)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot read from server \"%s\" what this statement has written to",
				GetForeignServer(scan->remote.serverid)->servername),
			errdetail("The source would show the statement its own changes."),
			errhint("Do the reading and the writing in separate statements."));
}
