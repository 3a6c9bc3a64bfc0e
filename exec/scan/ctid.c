/*-------------------------------------------------------------------------
 *
 * ctid.c
 *	  Scans that read ctid from their source.
 *
 * A virtual tuple has no system columns, so such a scan decodes into a wider
 * slot and forms a heap tuple from that. plan/scan/system_columns.c decides
 * when a scan reads ctid.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/heap.h"
#include "compat.h"
#include "exec/modify/writer.h"
#include "exec/scan/remote_scan.h"
#include "executor/executor.h"
#include "plan/modify/modify.h"

#define NUM_SYSTEM_COLUMNS (-(FirstLowInvalidHeapAttributeNumber + 1))

/*
 * Raises an error unless the ctids are what the statement takes them for.  The
 * source is asked each time, as a table can get a child at any moment.
 */
void
check_ctids(const RemoteScan *scan)
{
	foreach_ptr(Node, packed, scan->plan.ctids)
	{
		const CtidAssumption *assumed = unpack_struct(packed);
		const TableMetadata *table =
			table_metadata(assumed->relid, scan->remote.userid);
		const char *obstacle =
			linitial(ask_about(scan->remote, table,
							   table->product.dialect->catalog->ctid_obstacle));

		if (strcmp(obstacle, "missing") == 0)
			reject_system_column(
				table->local_name, SelfItemPointerAttributeNumber,
				"At the source, the table or one of its parts is a view or a foreign table.");
		if (strcmp(obstacle, "repeated") == 0 && assumed->is_unique)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("ctid does not identify a row of foreign table \"%s\"",
					   table->local_name),
				errdetail("The remote table has partitions or children."),
				errhint(
					"Use tableoid together with ctid, on the foreign table itself."));
	}
}

/* Returns the slot to decode rows into, which has room for system columns. */
TupleTableSlot *
begin_ctid_rows(RemoteScan *scan)
{
	ScanState *state = &scan->node->ss;
	TupleDesc table = state->ss_ScanTupleSlot->tts_tupleDescriptor;
	TupleDesc row = CreateTemplateTupleDesc(table->natts + NUM_SYSTEM_COLUMNS);

	for (int i = 1; i <= table->natts; i++)
		TupleDescCopyEntry(row, (AttrNumber) i, table, (AttrNumber) i);
	for (AttrNumber attnum = -1; attnum >= -NUM_SYSTEM_COLUMNS; attnum--)
		TupleDescInitEntry(
			row, (AttrNumber) (attribute_position(attnum, table->natts) + 1),
			NULL, SystemAttributeDefinition(attnum)->atttypid, -1, 0);
	return ExecInitExtraTupleSlot(state->ps.state, row, &TTSOpsVirtual);
}

/*
 * Reads a system column from a decoded row. Returns false if the scan did not
 * fetch it.
 */
static bool
get_system_column(const TupleTableSlot *row, AttrNumber attnum, Datum *value)
{
	int position = attribute_position(attnum, row->tts_tupleDescriptor->natts -
												  NUM_SYSTEM_COLUMNS);

	*value = row->tts_values[position];
	return !row->tts_isnull[position];
}

/* Stores a decoded row in the scan's slot, as a tuple with system columns. */
TupleTableSlot *
store_ctid_row(const RemoteScan *scan, TupleTableSlot *row)
{
	TupleTableSlot *slot = scan->node->ss.ss_ScanTupleSlot;
	HeapTuple tuple;
	Datum value;

	slot_getallattrs(row);
	tuple = heap_form_tuple(slot->tts_tupleDescriptor, row->tts_values,
							row->tts_isnull);

	/* The header was made for a composite value, and becomes that of a row. */
	HeapTupleHeaderSetXmin(tuple->t_data, InvalidTransactionId);
	HeapTupleHeaderSetXmax(tuple->t_data, InvalidTransactionId);
	if (get_system_column(row, SelfItemPointerAttributeNumber, &value))
		tuple->t_self = *(ItemPointer) DatumGetPointer(value);
	tuple->t_data->t_ctid = tuple->t_self;
	if (get_system_column(row, TableOidAttributeNumber, &value))
		tuple->t_tableOid = DatumGetObjectId(value);
	if (get_system_column(row, REMOTE_TABLEOID_ATTNUM, &value))
		HeapTupleHeaderSetCmin(tuple->t_data, DatumGetObjectId(value));
	return ExecStoreHeapTuple(tuple, slot, false);
}
