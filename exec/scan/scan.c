/*-------------------------------------------------------------------------
 *
 * scan.c
 *	  Running a foreign scan.
 *
 * Nothing is sent before the first row is asked for: only then are the
 * parameters known, and many scans of a plan never run. The scan then fills
 * the placeholders of its SQL, opens a stream, and decodes one row of the
 * current batch at each call.
 *
 * One start may take several statements, if a runtime filter has many keys or
 * the table is read in pieces. A scan that is likely to be repeated
 * stores its rows, and replays them if a rescan comes to the same statement.
 * One that a loop repeats may find its rows in a batch; see exec/batch/.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "compat.h"
#include "exec/scan/remote_scan.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/numeric.h"

uint64 scans_begun;

static void stop_scan(RemoteScan *scan);

static MemoryContext
query_context(const RemoteScan *scan)
{
	return scan->node->ss.ps.state->es_query_cxt;
}

/* Makes the scan store the rows of each statement from now on. */
void
scan_expect_rescans(RemoteScan *scan)
{
	ScanState *state = &scan->node->ss;
	MemoryContext caller;

	if (scan->replay.rows != NULL)
		return;

	caller = MemoryContextSwitchTo(query_context(scan));
	scan->replay.rows = tuplestore_begin_heap(false, false, work_mem);
	scan->replay.slot = ExecInitExtraTupleSlot(
		state->ps.state, scan->row->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	MemoryContextSwitchTo(caller);
}

/* Sets up the scan's state. A direct UPDATE or DELETE begins here too. */
void
federateBeginForeignScan(ForeignScanState *node, int eflags)
{
	ForeignScan *plan = castNode(ForeignScan, node->ss.ps.plan);
	RemoteScan *scan = palloc0(sizeof(RemoteScan));

	scan->node = node;
	scan->plan = scan_plan_unpack(plan->fdw_private);
	scan->remote.serverid = scan->plan.settings->serverid;
	scan->remote.userid = OidIsValid(scan->plan.settings->userid)
							  ? scan->plan.settings->userid
							  : GetUserId();
	scan->parameters = ExecInitExprList(plan->fdw_exprs, &node->ss.ps);
	node->fdw_state = scan;
	scans_begun++;
	edit_scan_plan(scan);
	if (!(eflags & EXEC_FLAG_EXPLAIN_ONLY))
		check_ctids(scan);
	scan->row = scan->plan.settings->ctid_use != CTID_UNUSED
					? begin_ctid_rows(scan)
					: node->ss.ss_ScanTupleSlot;
	if (outerPlanState(node) != NULL)
		begin_join_rechecks(scan);
	if (scan->plan.late_locks != NULL)
		late_locks_begin(scan);
	list_reader(scan);

	/* It may be asked for the same rows again after a write has changed them. */
	if ((eflags & EXEC_FLAG_REWIND) || scan->plan.settings->has_overlaps ||
		(plan->scan.plan.extParam != NULL &&
		 !scan->plan.settings->needs_running_plan))
		scan_expect_rescans(scan);

	/* The columns that are not fetched stay NULL from here on. */
	memset(scan->row->tts_isnull, true, scan->row->tts_tupleDescriptor->natts);
}

/*
 * Gives the scan's next statements this LIMIT, for as long as the current memory
 * context lasts.
 */
void
scan_set_limit(RemoteScan *scan, int64 rows)
{
	Const *count = makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
							 Int64GetDatum(rows), false, FLOAT8PASSBYVAL);

	lfirst(
		list_nth_cell(scan->parameters, scan->plan.settings->limit_parameter)) =
		ExecInitExpr((Expr *) count, NULL);
}

/*
 * Evaluates the values for the statement's placeholders. Those of the optional
 * conditions come first, and are NULL until the caller sets them.
 */
NullableDatum *
scan_parameters(const RemoteScan *scan)
{
	ExprContext *context = scan->node->ss.ps.ps_ExprContext;
	int optional_conds = scan->plan.settings->optional_conds;
	NullableDatum *values =
		palloc((optional_conds + list_length(scan->parameters)) *
			   sizeof(NullableDatum));

	for (int i = 0; i < optional_conds; i++)
		values[i].isnull = true;

	foreach_ptr(ExprState, parameter, scan->parameters)
	{
		NullableDatum *value =
			&values[optional_conds + foreach_current_index(parameter)];

		value->value = ExecEvalExpr(parameter, context, &value->isnull);
	}
	return values;
}

/*
 * Returns the statements for one start of the scan, or NIL if it is known to
 * have no rows.
 */
static List *
render_statements(RemoteScan *scan)
{
	NullableDatum *values = scan_parameters(scan);
	char *sql;

	if (scan->plan.filter_columns != NIL)
		return filtered_statements(scan, values);

	sql = sql_render(scan_product(scan->plan.settings), scan->plan.sql, values);
	return sql != NULL ? list_make1(sql) : NIL;
}

/* Returns whether the local statement is this scan, and runs nothing else. */
static bool
stands_alone(const RemoteScan *scan)
{
	const PlanState *node = &scan->node->ss.ps;
	const PlannedStmt *statement = node->state->es_plannedstmt;

	return statement->planTree == node->plan && statement->subplans == NIL &&
		   query_owns_snapshot(node->state) &&
		   !contain_mutable_functions((Node *) node->plan->qual) &&
		   !contain_mutable_functions((Node *) node->plan->targetlist);
}

/* Sends one of the scan's statements, on its own session if assistant is NULL. */
static Stream *
open_statement(RemoteScan *scan, const char *sql, Assistant *assistant)
{
	const ScanSettings *settings = scan->plan.settings;
	Request request = {{STATEMENT_READ, sql, settings->expected_rows,
						settings->may_stop_early, settings->float_columns,
						settings->fetch_size}};

	check_visibility(scan);
	if (assistant != NULL)
		return assistant_read(assistant, &request, &scan->usage);

	request.stands_alone =
		!settings->writes && scan->pieces == 0 && stands_alone(scan);
	request.is_parallel = scan->split != NULL;
	if (settings->writes)
		prepare_writing_scan(scan, &request);
	if (scan->decoder == NULL)
		add_probe(scan, &request);
	return stream_open(scan->remote, &request, &scan->usage);
}

/* Makes a statement the one being read, and sends it unless that was done. */
static void
send_statement(RemoteScan *scan, const char *sql)
{
	MemoryContext caller = MemoryContextSwitchTo(query_context(scan));

	Assert(scan->stream == NULL);
	if (scan->sent_ahead != NIL)
	{
		scan->stream = linitial(scan->sent_ahead);
		scan->sent_ahead = list_delete_first(scan->sent_ahead);
	}
	else
		scan->stream = open_statement(scan, sql, NULL);

	if (scan->sql != NULL)
		pfree(scan->sql);
	scan->sql = pstrdup(sql);
	scan->batch = NULL;
	MemoryContextSwitchTo(caller);

	if (scan->replay.rows != NULL)
		tuplestore_clear(scan->replay.rows);
	scan->replay.is_complete = false;
}

/* Adds a statement to a backlog that has been sent, and sends it too. */
void
scan_send_ahead(RemoteScan *scan, const char *sql, Assistant *assistant)
{
	MemoryContext caller = MemoryContextSwitchTo(query_context(scan));

	Assert(list_length(scan->sent_ahead) == list_length(scan->backlog));
	scan->sent_ahead =
		lappend(scan->sent_ahead, open_statement(scan, sql, assistant));
	scan->backlog = lappend(scan->backlog, pstrdup(sql));
	MemoryContextSwitchTo(caller);
}

/* Sends the statements that would otherwise wait for the current one to end. */
void
scan_send_backlog(RemoteScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(query_context(scan));

	Assert(list_length(scan->sent_ahead) <= list_length(scan->backlog));
	if (scan->tandem != NULL)
		tandem_send_rest(scan);
	while (list_length(scan->sent_ahead) < list_length(scan->backlog))
		scan->sent_ahead = lappend(
			scan->sent_ahead,
			open_statement(
				scan, list_nth(scan->backlog, list_length(scan->sent_ahead)),
				NULL));
	MemoryContextSwitchTo(caller);
}

/* Goes on to the next statement. Returns false if there is none. */
static bool
send_next_statement(RemoteScan *scan)
{
	char *sql = NULL;

	if (scan->tandem != NULL)
		tandem_send_pieces(scan);
	if (scan->split != NULL)
		sql = parallel_next_statement(scan);
	else if (scan->backlog != NIL)
	{
		sql = linitial(scan->backlog);
		scan->backlog = list_delete_first(scan->backlog);
	}
	if (sql == NULL)
		return false;

	send_statement(scan, sql);
	pfree(sql);
	return true;
}

/*
 * Copies the statements into the query's memory, to be sent one after another.
 */
static void
fill_backlog(RemoteScan *scan, List *statements)
{
	MemoryContext caller = MemoryContextSwitchTo(query_context(scan));

	foreach_ptr(char, sql, statements)
		scan->backlog = lappend(scan->backlog, pstrdup(sql));
	MemoryContextSwitchTo(caller);
}

/*
 * Starts an idle scan without waiting for its source, and returns its next
 * phase.
 */
ScanPhase
scan_start(RemoteScan *scan)
{
	List *statements;

	Assert(scan->stream == NULL && scan->backlog == NIL);
	if (scan->split != NULL)
		return send_next_statement(scan) ? SCAN_STREAMING : SCAN_ENDED;
	if ((statements = render_statements(scan)) == NIL)
		return SCAN_ENDED;

	if (scan->replay.is_complete && list_length(statements) == 1 &&
		strcmp(linitial(statements), scan->sql) == 0)
	{
		tuplestore_rescan(scan->replay.rows);
		return SCAN_REPLAYING;
	}
	if (scan->batcher != NULL &&
		batcher_start(scan->batcher, linitial(statements)))
		return SCAN_BATCHED;

	if (scan->sql != NULL)
		scan_expect_rescans(scan);
	if (!tandem_start(scan))
		fill_backlog(scan, statements);
	send_next_statement(scan);
	return SCAN_STREAMING;
}

/* Tells the decoder what to make of one result column. */
static DecodeTarget
decode_target(const ResultColumn *result)
{
	bool is_stored = OidIsValid(result->assumed.relid);
	DecodeTarget target = result->target;

	target.table = is_stored ? NameStr(result->assumed.table) : NULL;
	target.column =
		is_stored ? NameStr(result->assumed.column) : "computed by the source";
	return target;
}

/* Returns a decoder for the first columns of the scan's result. */
RowDecoder *
scan_decoder(const RemoteScan *scan, const WireColumn *columns, int ncolumns)
{
	DecodeTarget *targets = palloc(ncolumns * sizeof(DecodeTarget));

	for (int i = 0; i < ncolumns; i++)
		targets[i] =
			decode_target(unpack_struct(list_nth(scan->plan.results, i)));
	return row_decoder_create(ncolumns, columns, targets);
}

static void
stop_for_error(void *scan)
{
	stop_scan(scan);
}

/* This RowNamer asks the source where a value is that could not be read. */
static char *
name_row(void *arg, int column, Cell cell)
{
	RemoteScan *scan = arg;
	const ResultColumn *result =
		unpack_struct(list_nth(scan->plan.results, column));

	if (!OidIsValid(result->assumed.relid) || scan->plan.settings->writes)
		return NULL;
	return find_row_with_value(
		scan->remote,
		table_metadata(result->assumed.relid, scan->remote.userid),
		NameStr(result->assumed.column), cell, stop_for_error, scan);
}

/*
 * Checks the columns of the scan's first result, and chooses a decoder for
 * each.
 */
static void
prepare_decoder(RemoteScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(query_context(scan));
	const WireColumn *columns;
	int ncolumns = stream_columns(scan->stream, &columns);

	check_probe(scan, scan->stream);
	check_result(scan, columns, ncolumns);
	foreach_ptr(Node, packed, scan->plan.results)
	{
		const ResultColumn *result = unpack_struct(packed);

		if (result->role != OUTPUT_VALUE && result->role != OUTPUT_UNUSED)
			scan->finishers = lappend(scan->finishers, packed);
	}
	scan->decoder = scan_decoder(scan, columns, ncolumns);
	if (ncolumns > 0 && columns->format == WIRE_VARIANT)
		row_decoder_names_rows(scan->decoder, name_row, scan);
	MemoryContextSwitchTo(caller);
}

/*
 * Closes the current stream. It is forgotten first, in case closing it fails.
 */
static void
close_stream(RemoteScan *scan)
{
	Stream *stream = scan->stream;

	scan->stream = NULL;
	if (stream != NULL)
		stream_close(stream);
}

/* Abandons the current statement and all that were to follow it. */
static void
stop_scan(RemoteScan *scan)
{
	close_stream(scan);
	foreach_ptr(Stream, stream, scan->sent_ahead)
		stream_close(stream);
	list_free(scan->sent_ahead);
	scan->sent_ahead = NIL;
	list_free_deep(scan->backlog);
	scan->backlog = NIL;
	scan->batch = NULL;
	if (scan->tandem != NULL)
		tandem_stop(scan);
}

/*
 * Goes on after a statement's last row, to the next statement or to the end of
 * the scan.
 */
static void
end_statement(RemoteScan *scan)
{
	close_stream(scan);
	scan->replay.is_complete = scan->replay.rows != NULL;
	if (!send_next_statement(scan))
		scan->phase = SCAN_ENDED;
}

/* Waits for the stream's next batch, or for its end. */
void
scan_wait(RemoteScan *scan)
{
	const RowBatch *batch;
	pgsocket socket;
	int events;

	/* The next piece may need more than one round trip to get under way. */
	if (scan->tandem != NULL && scan->sent_ahead != NIL)
		stream_poll(linitial(scan->sent_ahead), &socket, &events);

	batch = stream_next(scan->stream);
	if (scan->decoder == NULL)
		prepare_decoder(scan);
	scan->batch = batch;
	scan->next_row = 0;
	if (batch == NULL)
		end_statement(scan);
}

/*
 * Returns true if the current batch has another row, fetching a batch if need
 * be. Returns false at the end of the scan, and in place of waiting unless
 * may_wait is set.
 */
bool
scan_has_row(RemoteScan *scan, bool may_wait)
{
	int events;

	while (scan->batch == NULL || scan->next_row == scan->batch->nrows)
	{
		scan->batch = NULL;
		scan->socket = PGINVALID_SOCKET;
		if (scan->phase == SCAN_ENDED ||
			(!may_wait && !stream_poll(scan->stream, &scan->socket, &events)))
			return false;
		scan_wait(scan);
	}
	return true;
}

/*
 * Completes a value from a helper column: its time zone, its scale, or the
 * count that makes a sum a mean. A scale comes before its value's divisor, as
 * the mean depends on it.
 */
static void
finish_value(const ResultColumn *helper, TupleTableSlot *slot)
{
	Datum *value = &slot->tts_values[helper->value_position];
	Datum operand = slot->tts_values[helper->target.position];
	Oid type = TupleDescAttr(slot->tts_tupleDescriptor, helper->value_position)
				   ->atttypid;

	if (slot->tts_isnull[helper->value_position])
		return;

	if (helper->role == OUTPUT_WALL_TIME)
		*value = DirectFunctionCall1(timestamp_timestamptz, *value);
	else if (helper->role == OUTPUT_SCALE)
		*value = DirectFunctionCall2(numeric_round, *value, operand);
	else if (type == FLOAT8OID)
		*value = Float8GetDatum(float8_div(DatumGetFloat8(*value),
										   (float8) DatumGetInt64(operand)));
	else
		*value = DirectFunctionCall2(
			numeric_div, *value,
			NumericGetDatum(int64_to_numeric(DatumGetInt64(operand))));
}

/* Completes the values that have been decoded into a slot, and returns it. */
static TupleTableSlot *
finish_row(const RemoteScan *scan, TupleTableSlot *slot)
{
	foreach_ptr(Node, packed, scan->finishers)
		finish_value(unpack_struct(packed), slot);
	foreach_ptr(WholeRow, row, scan->whole_rows)
		form_whole_row(row, slot);
	return ExecStoreVirtualTuple(slot);
}

/* Returns the next row as it was decoded, or an empty slot. */
TupleTableSlot *
scan_next_row(RemoteScan *scan)
{
	TupleTableSlot *slot = ExecClearTuple(scan->row);

	if (scan->phase == SCAN_IDLE && scan->merge != NULL)
		start_merged_scans(scan->merge);
	else if (scan->phase == SCAN_IDLE)
		scan->phase = scan_start(scan);

	if (scan->phase == SCAN_REPLAYING)
	{
		/* A row from disk is the slot's to free, after the row's context is reset. */
		MemoryContext caller = MemoryContextSwitchTo(query_context(scan));

		tuplestore_gettupleslot(scan->replay.rows, true, false,
								scan->replay.slot);
		MemoryContextSwitchTo(caller);
		return scan->replay.slot;
	}
	if (scan->phase == SCAN_BATCHED)
		return batcher_next_row(scan->batcher, slot) ? finish_row(scan, slot)
													 : slot;
	if (!scan_has_row(scan, !scan->node->ss.ps.async_capable))
		return slot;

	row_decode(scan->decoder, batch_row(scan->batch, scan->next_row++),
			   slot->tts_values, slot->tts_isnull);
	finish_row(scan, slot);

	if (scan->replay.rows != NULL)
		tuplestore_puttupleslot(scan->replay.rows, slot);
	return slot;
}

/*
 * Returns the next row. An asynchronous scan may return none yet, and stays in
 * the streaming phase then.
 */
TupleTableSlot *
federateIterateForeignScan(ForeignScanState *node)
{
	RemoteScan *scan = node->fdw_state;
	TupleTableSlot *row;

	if (scan->late_locks != NULL)
		return late_locks_next_row(scan);

	row = scan_next_row(scan);
	if (scan->row == node->ss.ss_ScanTupleSlot || TupIsNull(row))
		return row;
	return store_ctid_row(scan, row);
}

/*
 * Reads the rest of the statement into the replay store. After a write, the
 * source could no longer give the same rows again.
 */
static void
complete_replay(RemoteScan *scan)
{
	ExprContext *context = scan->node->ss.ps.ps_ExprContext;
	MemoryContext caller =
		MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	while (scan_has_row(scan, true))
	{
		federateIterateForeignScan(scan->node);
		ResetExprContext(context);
	}
	MemoryContextSwitchTo(caller);
}

/*
 * Makes the scan idle, so that it starts anew when the next row is asked for.
 */
void
federateReScanForeignScan(ForeignScanState *node)
{
	RemoteScan *scan = node->fdw_state;

	if (scan->reader.is_outdated && scan->phase == SCAN_STREAMING &&
		scan->replay.rows != NULL && !scan->plan.settings->needs_running_plan)
		complete_replay(scan);
	stop_scan(scan);
	scan->phase = SCAN_IDLE;
	if (scan->late_locks != NULL)
		late_locks_reset(scan);
}

/*
 * Returns the state of a node that is one of our scans, or NULL for any other.
 */
RemoteScan *
remote_scan_of(const PlanState *node)
{
	const ForeignScanState *scan = (const ForeignScanState *) node;

	if (!IsA(node, ForeignScanState) ||
		scan->fdwroutine->BeginForeignScan != federateBeginForeignScan ||
		castNode(ForeignScan, node->plan)->operation != CMD_SELECT)
		return NULL;
	return scan->fdw_state;
}

/* Releases the scan's streams and stored rows. */
void
federateEndForeignScan(ForeignScanState *node)
{
	RemoteScan *scan = node->fdw_state;

	stop_scan(scan);
	if (scan->replay.rows != NULL)
		tuplestore_end(scan->replay.rows);
}
