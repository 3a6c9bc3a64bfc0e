/*-------------------------------------------------------------------------
 *
 * row_count.c
 *	  Queries that are run for a number of rows.
 *
 * FETCH, PL/pgSQL's SELECT INTO and the protocol's Execute message may ask for
 * only the first rows of a query.  A local plan then neither locks the others
 * nor fails on them, so ours must not either.  No plan shows such a count: it
 * is known only when the executor runs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat.h"
#include "exec/scan/remote_scan.h"
#include "tcop/pquery.h"

/* Returns true if the query will be ended after this run, being no cursor's. */
static bool
is_last_run(const QueryDesc *query)
{
	return query->dest->mydest == DestSPI &&
		   (ActivePortal == NULL || ActivePortal->queryDesc != query);
}

/* Tells a query's scans that it is about to be run for at most so many rows. */
void
begin_counted_run(QueryDesc *query, uint64 count)
{
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	List *scans = scans_of_query(query->estate);
	bool needs_new_links = false;

	Assert(count > 0);
	foreach_ptr(RemoteScan, scan, scans)
	{
		scan->rows_asked_for = (int64) Min(count, PG_INT64_MAX);
		needs_new_links |= scan->batcher != NULL && !scan->had_counted_run;
		scan->had_counted_run = true;

		/* A join that locks as it reads is all of its query. */
		if (scan->plan.settings->writes &&
			scan->plan.settings->limit_parameter >= 0 && is_last_run(query))
			scan_set_limit(scan, scan->rows_asked_for);
	}
	list_free(scans);
	MemoryContextSwitchTo(caller);

	if (needs_new_links)
		link_repeated_scans(query, true);
}

/* Is called after that run.  If a write makes the plan go on, it does to its end. */
void
end_counted_run(const QueryDesc *query)
{
	List *scans = scans_of_query(query->estate);

	foreach_ptr(RemoteScan, scan, scans)
		scan->rows_asked_for = 0;
	list_free(scans);
}

/* Returns how many more rows the scan's query may return in its present run. */
int64
rows_still_asked_for(const RemoteScan *scan)
{
	if (scan->rows_asked_for == 0)
		return PG_INT64_MAX;
	return scan->rows_asked_for - (int64) scan->node->ss.ps.state->es_processed;
}
