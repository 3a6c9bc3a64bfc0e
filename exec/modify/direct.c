/*-------------------------------------------------------------------------
 *
 * direct.c
 *	  Running an UPDATE or a DELETE that goes to the source as a whole.
 *
 * With columns to return it is a scan like any other.  Without, it yields an
 * empty row for each one that it matched, if a RETURNING list waits for them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/explain.h"
#include "compat.h"
#include "deparse/deparse.h"
#include "exec/modify/writer.h"
#include "executor/executor.h"
#include "utils/rel.h"

/* Returns the table that a scan locks or changes. */
static const TableMetadata *
table_of(const RemoteScan *scan)
{
	return table_metadata(RelationGetRelid(scan->node->ss.ss_currentRelation),
						  scan->remote.userid);
}

/*
 * Completes the request of a scan that locks its rows, or returns those that
 * it changes. Whatever must precede that statement is sent here.
 */
void
prepare_writing_scan(RemoteScan *scan, Request *request)
{
	request->writes = true;
	if (castNode(ForeignScan, scan->node->ss.ps.plan)->operation != CMD_SELECT)
		request->statement.kind = STATEMENT_COMMAND;
	else
		request->only_locks = true;

	/* A join has no relation, and goes only to a source that locks by row. */
	if (scan->sql == NULL && scan->node->ss.ss_currentRelation != NULL)
		lock_whole_table(scan->remote, table_of(scan));

	/* A runtime filter has done this, with the keys of each statement. */
	if (scan->plan.filter_columns == NIL && IsolationUsesXactSnapshot())
		check_conflicts(scan, scan_parameters(scan));
}

/* Adds rows to the command's count, if they are the ones that it reports. */
static void
count_rows(const RemoteScan *scan, int64 rows)
{
	if (scan->plan.settings->sets_tag)
		scan->node->ss.ps.state->es_processed += rows;
}

/* Runs the statement, and returns the number of rows that it matched. */
static int64
run_without_results(RemoteScan *scan, Request *request)
{
	Stream *stream;
	int64 rows;

	add_probe(scan, request);
	stream = stream_open(scan->remote, request, &scan->usage);
	stream_drain(stream);
	check_probe(scan, stream);
	rows = Max(stream_rows_affected(stream), 0);
	stream_close(stream);
	return rows;
}

/*
 * Returns the scan's statement with the source's default in place of each NULL
 * that was written as DEFAULT.  See direct_with_values for the placeholders.
 */
static Sql *
with_defaults(const RemoteScan *scan, const Writer *writer,
			  const NullableDatum *parameters)
{
	Sql *result = NIL;

	foreach_ptr(List, piece, scan->plan.sql)
	{
		const char *sql =
			IsA(piece, IntList) && parameters[linitial_int(piece)].isnull
				? assigned_default(writer, scan->node->resultRelInfo,
								   &writer->columns[lsecond_int(piece) - 1])
				: NULL;

		result = sql != NULL ? list_concat(result, sql_text(sql))
							 : lappend(result, piece);
	}
	return result;
}

/*
 * Sends the UPDATE or DELETE. Unless it has columns to return, this also waits
 * for its end.
 */
void
direct_start(RemoteScan *scan)
{
	NullableDatum *parameters = scan_parameters(scan);
	MemoryContext caller =
		MemoryContextSwitchTo(scan->node->ss.ps.state->es_query_cxt);
	Writer *writer = palloc0(sizeof(Writer));
	BoundSql statement = {NULL};
	Request request;
	Sql *sql;

	/* It is no reader that its own write, or any later one, must wait for. */
	unlist_reader(scan);
	writer_init(writer, scan->remote, scan->node->ss.ss_currentRelation,
				scan->node->ss.ps.state);
	read_ahead_of(&writer->write, writer->estate);
	sql = direct_with_values(with_defaults(scan, writer, parameters),
							 writer->columns, parameters, &statement.bound);

	if (scan->plan.results != NIL)
	{
		scan->plan.sql = sql;
		scan->phase = scan_start(scan);
		write_log_add(&writer->write);
	}
	else
	{
		check_visibility(scan);
		lock_whole_table(scan->remote, writer->table);
		check_conflicts(scan, parameters);
		statement.sql = sql_render(writer->table->product, sql, parameters);
		request = write_request(writer, statement);
		scan->unreturned = run_without_results(scan, &request);
		scan->phase = SCAN_ENDED;
		count_rows(scan, scan->unreturned);
	}
	MemoryContextSwitchTo(caller);
}

/*
 * Runs the statement on the first call, and returns its next row for
 * RETURNING.
 */
TupleTableSlot *
federateIterateDirectModify(ForeignScanState *node)
{
	RemoteScan *scan = node->fdw_state;
	ProjectionInfo *returning = node->resultRelInfo->ri_projectReturning;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (scan->phase == SCAN_IDLE)
		direct_start(scan);
	if (returning == NULL)
		return slot;

	if (scan->plan.results != NIL)
	{
		slot = federateIterateForeignScan(node);
		count_rows(scan, TupIsNull(slot) ? 0 : 1);
	}
	else if (scan->unreturned-- > 0)
		ExecStoreAllNullTuple(slot);

	slot->tts_tableOid = RelationGetRelid(node->ss.ss_currentRelation);
	returning->pi_exprContext->ecxt_scantuple = slot;
	return slot;
}

/*
 * Shows the statement. Constants appear as they are, and other values as $1,
 * $2 and so on.
 */
void
federateExplainDirectModify(ForeignScanState *node, ExplainState *es)
{
	const RemoteScan *scan = node->fdw_state;

	if (es->verbose)
	{
		const TableMetadata *table = table_of(scan);
		Sql *sql =
			direct_outline(scan->plan.sql, stored_columns(table),
						   castNode(ForeignScan, node->ss.ps.plan)->fdw_exprs);

		ExplainPropertyText("Remote SQL",
							sql_outline(table->product, sql, false), es);
	}
	if (es->analyze)
		explain_usage(&scan->usage, es);
}
