/*-------------------------------------------------------------------------
 *
 * lock.c
 *	  Locking the rows of a SELECT FOR UPDATE after they have been read.
 *
 * The scan yields candidates without locks. For each one that passes the rest
 * of the plan, LockRows asks us to lock the row and to return its present
 * version, which PostgreSQL rechecks if it has changed. plan/modify/lock.c
 * decides which scans work this way.
 *
 * Two things keep that cheap for a job queue. Under a LIMIT the scan reads one
 * page of candidates, and a larger one only if those run out. And where every
 * candidate is sure to reach LockRows, one statement locks as many as are
 * wanted.
 *
 * The candidates of a join hold a whole row of each table.  LockRows asks for
 * one table after another, and so each has locking statements of its own.
 *
 * A cursor that locks its rows early uses the same means to skip those that
 * its transaction changes between two fetches.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "common/strmap.h"
#include "compat.h"
#include "exec/modify/writer.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "nodes/makefuncs.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

/* Each page is so many times as large as the one before it. */
#define PAGE_GROWTH 8

/* One statement locks at most so many rows. */
#define MAX_GROUP_ROWS 500

/*
 * In a subquery without a LIMIT, a group is this fraction of the rows returned
 * so far.  A reader that stops early has then locked few rows in vain, or none.
 */
#define UNLIMITED_GROUP_DIVISOR 8

/* A KeyedTable is one of a scan's tables, whose rows are told apart by key. */
typedef struct KeyedTable
{
	RemoteScan *scan;
	const TableMetadata *metadata;
	List *columns; /* all that the table has, as StoredColumns */
	KeyMatcher *matcher;
	TupleTableSlot *row; /* for looking into a row of the table */

	/* A join's row has the table's whole row in this column; else it is 0. */
	AttrNumber whole_row;

	const char *lock;  /* see LateLockPlan; NULL if the table is not locked */
	int64 rows_locked; /* how often LockRows has got a row since the rescan */

	/* These hold the result of the latest locking statement. */
	MemoryContext locked_context;
	HTAB *locked;		 /* see index_by_key; NULL for a new group */
	CommandId locked_at; /* the first command whose writes it does not show */
} KeyedTable;

/* A Candidate is a row of the scan that has yet to be locked. */
typedef struct Candidate
{
	HeapTuple row;
	List *keys; /* for each KeyedTable a KeyedRow, or NULL if it has no row */
} Candidate;

/* A LateLocks is the state of a scan whose rows are read again by key. */
struct LateLocks
{
	const LateLockPlan *plan;
	List *tables;			   /* of KeyedTable, in the order of LockRows */
	KeyedTable *last_locked;   /* the last of those that has a lock */
	MemoryContext row_context; /* is reset after each row is locked */

	/* The scan has locked its rows itself; see recheck_locked_rows. */
	bool only_rechecks;

	/* These last until a rescan. */
	MemoryContext scan_context;
	SeenRows *seen;	 /* the rows of earlier pages; NULL without pages */
	int64 page_rows; /* the LIMIT of the present page */
	int64 rows_read; /* how many rows that page has yielded */

	/* These hold the candidates that are locked together. */
	MemoryContext group_context;
	List *group; /* of Candidate */
	int next_in_group;
};

/* Makes the scan's next statement ask for so many rows. */
static void
set_page_size(RemoteScan *scan, int64 rows)
{
	LateLocks *late = scan->late_locks;
	MemoryContext caller = MemoryContextSwitchTo(late->scan_context);

	scan_set_limit(scan, rows);
	late->page_rows = rows;
	late->rows_read = 0;
	MemoryContextSwitchTo(caller);
}

/* Forgets the candidates, for the scan to start from the beginning. */
void
late_locks_reset(RemoteScan *scan)
{
	LateLocks *late = scan->late_locks;
	MemoryContext caller;

	late->group = NIL;
	late->next_in_group = 0;
	late->last_locked->rows_locked = 0;
	if (late->plan->page_rows == 0)
		return;

	MemoryContextReset(late->scan_context);
	caller = MemoryContextSwitchTo(late->scan_context);
	late->seen = seen_rows_create(
		list_length(late->tables) == 1 ? late->last_locked->matcher : NULL);
	MemoryContextSwitchTo(caller);
	set_page_size(scan, late->plan->page_rows);
}

static MemoryContext
new_context(void)
{
	return AllocSetContextCreate(CurrentMemoryContext, "federate_fdw locks",
								 ALLOCSET_DEFAULT_SIZES);
}

/*
 * Returns the KeyedTable for the table that "own" reads, or NULL if that has no
 * key.  Its rows come from "scan", which is the same or a join.
 */
static KeyedTable *
create_keyed_table(RemoteScan *scan, const RemoteScan *own, const char *lock)
{
	const ScanState *state = &own->node->ss;
	const TableMetadata *metadata = table_metadata(
		RelationGetRelid(state->ss_currentRelation), scan->remote.userid);
	StoredColumn *columns = stored_columns(metadata);
	KeyMatcher *matcher = key_matcher_create(metadata, columns);
	KeyedTable *table;

	if (matcher == NULL)
		return NULL;

	table = palloc(sizeof(KeyedTable));
	*table = (KeyedTable){
		scan,
		metadata,
		existing_columns(metadata, columns),
		matcher,
		.row = ExecInitExtraTupleSlot(
			state->ps.state, state->ss_ScanTupleSlot->tts_tupleDescriptor,
			&TTSOpsVirtual),
		.lock = lock,
		.locked_context = new_context(),
	};
	return table;
}

/* Sets RemoteScan.late_locks, in the current memory context. */
static void
create_late_locks(RemoteScan *scan, const LateLockPlan *plan, List *tables)
{
	scan->late_locks = palloc(sizeof(LateLocks));
	*scan->late_locks = (LateLocks){
		plan,
		tables,
		.row_context = new_context(),
		.scan_context = new_context(),
		.group_context = new_context(),
	};
	foreach_ptr(KeyedTable, table, tables)
	{
		if (table->lock != NULL)
			scan->late_locks->last_locked = table;
	}
	Assert(scan->late_locks->last_locked != NULL);
	late_locks_reset(scan);
}

/* Returns the row mark of the table that a scan reads, or NULL. */
static ExecRowMark *
row_mark_of(const RemoteScan *scan)
{
	const PlanState *node = &scan->node->ss.ps;

	return ExecFindRowMark(node->state, ((Scan *) node->plan)->scanrelid, true);
}

/* Does what create_keyed_table does, as planned, and tells LockRows of it. */
static KeyedTable *
begin_keyed_table(RemoteScan *scan, const RemoteScan *own)
{
	const LateLockPlan *plan = own->plan.late_locks != NULL
								   ? unpack_struct(own->plan.late_locks)
								   : NULL;
	KeyedTable *table =
		create_keyed_table(scan, own, plan != NULL ? plan->lock : NULL);

	if (table == NULL)
		elog(ERROR, "foreign table \"%s\" has lost its key",
			 RelationGetRelationName(own->node->ss.ss_currentRelation));
	if (plan != NULL)
		row_mark_of(own)->ermExtra = table;
	return table;
}

/* Sets up a scan whose plan has a LateLockPlan. */
void
late_locks_begin(RemoteScan *scan)
{
	const LateLockPlan *plan = unpack_struct(scan->plan.late_locks);
	List *tables = NIL;

	/* An EvalPlanQual recheck is handed its rows, and shares the row marks. */
	if (scan->node->ss.ps.state->es_epq_active != NULL)
		return;

	if (scan->whole_rows == NIL)
		tables = list_make1(begin_keyed_table(scan, scan));
	foreach_ptr(WholeRow, row, scan->whole_rows)
	{
		KeyedTable *table;

		/* Only pages need the key of a table that is not locked. */
		if (row->table_scan->plan.late_locks == NULL && plan->page_rows == 0)
			continue;
		table = begin_keyed_table(scan, row->table_scan);
		table->whole_row = (AttrNumber) (row->position + 1);
		tables = lappend(tables, table);
	}
	create_late_locks(scan, plan, tables);
}

/*
 * Is called before a write that may change a table of the scan.  If that scan
 * has locked its rows as it read them, it will look at each again before it
 * returns it.  Like LockRows, it then skips those that our transaction has
 * changed.  Nobody else can have.
 */
void
recheck_locked_rows(RemoteScan *scan)
{
	const ExecRowMark *mark = row_mark_of(scan);
	const Syntax *syntax = scan_product(scan->plan.settings).dialect->syntax;
	const char *lock = syntax->for_update;
	MemoryContext caller;
	LateLockPlan *plan;
	KeyedTable *table;

	if (mark == NULL || mark->strength == LCS_NONE ||
		scan->late_locks != NULL ||
		scan->plan.settings->ctid_use != CTID_UNUSED)
		return;

	if (mark->strength <= LCS_FORSHARE && syntax->for_share != NULL)
		lock = syntax->for_share;
	caller = MemoryContextSwitchTo(scan->node->ss.ps.state->es_query_cxt);
	plan = palloc0(sizeof(LateLockPlan));
	strlcpy(plan->lock, lock != NULL ? lock : "", sizeof(plan->lock));

	/* An Append would miss the rows that an asynchronous scan keeps back. */
	plan->locks_ahead = !scan->node->ss.ps.async_capable;
	if ((table = create_keyed_table(scan, scan, plan->lock)) != NULL)
	{
		create_late_locks(scan, plan, list_make1(table));
		scan->late_locks->only_rechecks = true;
	}
	MemoryContextSwitchTo(caller);
}

/*
 * Fills KeyedTable.row from a whole-row value, which has the type of the table
 * that the query names.  Returns the StoredColumns that this has too.
 */
static List *
take_whole_row(KeyedTable *table, Datum value)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(value);
	TupleDesc type = lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header),
											HeapTupleHeaderGetTypMod(header));
	TupleTableSlot *row = ExecStoreAllNullTuple(table->row);
	List *columns = NIL;

	foreach_ptr(StoredColumn, column, table->columns)
	{
		int attnum = SPI_fnumber(type, column->metadata->local_name);

		if (attnum <= 0)
			continue;
		row->tts_values[column->position] = GetAttributeByNum(
			header, (AttrNumber) attnum, &row->tts_isnull[column->position]);
		columns = lappend(columns, column);
	}
	ReleaseTupleDesc(type);
	return columns;
}

/* Returns a copy of a row's key, and makes sure that it can find the row. */
static KeyedRow *
key_of(const KeyedTable *table, TupleTableSlot *slot)
{
	foreach_ptr(StoredColumn, column, key_columns(table->matcher))
	{
		if (column->metadata->not_null &&
			slot_attisnull(slot, column->position + 1))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot lock a row in foreign table \"%s\"",
					   table->metadata->local_name),
				errdetail(
					"Its key column \"%s\" has a value that is read as NULL.",
					column->metadata->local_name));
	}
	return key_of_row(table->matcher, slot);
}

/* Returns a table's key in a row of the scan, or NULL if an outer join has none. */
static KeyedRow *
key_in_candidate(KeyedTable *table, TupleTableSlot *slot)
{
	Datum value;
	bool isnull;

	if (table->whole_row == InvalidAttrNumber)
		return key_of(table, slot);

	value = slot_getattr(slot, table->whole_row, &isnull);
	if (isnull)
		return NULL;
	take_whole_row(table, value);
	return key_of(table, table->row);
}

/* Returns one key that stands for all those of a candidate. */
static const KeyedRow *
combined_key(List *keys)
{
	KeyedRow *combined;
	StringInfoData text;

	if (list_length(keys) == 1)
		return linitial(keys);

	initStringInfo(&text);
	foreach_ptr(KeyedRow, key, keys)
		appendStringInfo(&text, "(%s)", key != NULL ? key->condition : "");
	combined = palloc(sizeof(KeyedRow));
	*combined = (KeyedRow){.condition = text.data};
	return combined;
}

/*
 * Adds the scan's next row to the group, and returns false if there is none.
 * Each page starts from the first row again, since other sessions may have
 * changed which rows come before its end.
 */
static bool
read_candidate(RemoteScan *scan)
{
	LateLocks *late = scan->late_locks;

	for (;;)
	{
		TupleTableSlot *slot = scan_next_row(scan);
		List *keys = NIL;

		if (TupIsNull(slot))
		{
			if (late->seen == NULL || late->rows_read < late->page_rows)
				return false;
			set_page_size(scan, late->page_rows * PAGE_GROWTH);
			scan->phase = SCAN_IDLE;
			continue;
		}

		late->rows_read++;
		foreach_ptr(KeyedTable, table, late->tables)
			keys = lappend(keys, key_in_candidate(table, slot));
		if (late->seen == NULL || seen_rows_add(late->seen, combined_key(keys)))
		{
			Candidate *candidate = palloc(sizeof(Candidate));

			*candidate = (Candidate){ExecCopySlotHeapTuple(slot), keys};
			late->group = lappend(late->group, candidate);
			return true;
		}
	}
}

/* Returns how many of the next candidates to lock with one statement. */
static int64
group_size(const RemoteScan *scan)
{
	const LateLocks *late = scan->late_locks;
	const LateLockPlan *plan = late->plan;
	int64 locked = late->last_locked->rows_locked;
	int64 size = MAX_GROUP_ROWS;

	if (!plan->locks_ahead)
		return 1;

	if (plan->rows_wanted > 0)
		size = plan->rows_wanted - locked;
	else if (late->only_rechecks)
		size = locked;
	else if (!plan->is_top_level)
		size = locked / UNLIMITED_GROUP_DIVISOR;

	if (plan->is_top_level)
		size = Min(size, rows_still_asked_for(scan));
	return Max(Min(size, MAX_GROUP_ROWS), 1);
}

/* Returns the candidate that the scan has returned last. */
static const Candidate *
current_candidate(const LateLocks *late)
{
	return list_nth(late->group, late->next_in_group - 1);
}

/* Returns the scan's next row, which is not locked yet, or an empty slot. */
static TupleTableSlot *
next_candidate(RemoteScan *scan)
{
	LateLocks *late = scan->late_locks;
	TupleTableSlot *slot = ExecClearTuple(scan->row);

	if (late->next_in_group == list_length(late->group))
	{
		MemoryContext caller = MemoryContextSwitchTo(late->group_context);

		MemoryContextReset(late->group_context);
		late->group = NIL;
		late->next_in_group = 0;
		foreach_ptr(KeyedTable, table, late->tables)
			table->locked = NULL;
		while (list_length(late->group) < group_size(scan) &&
			   read_candidate(scan))
			;
		MemoryContextSwitchTo(caller);
	}

	if (late->group == NIL)
		return ExecClearTuple(slot);
	late->next_in_group++;
	return ExecStoreHeapTuple(current_candidate(late)->row, slot, false);
}

/*
 * Returns the key with which LockRows will come to a table for a candidate, or
 * NULL.  It gives a candidate up at the first row that is gone or skipped.
 */
static KeyedRow *
coming_key(const KeyedTable *wanted, const Candidate *candidate)
{
	foreach_ptr(KeyedTable, table, wanted->scan->late_locks->tables)
	{
		KeyedRow *key = list_nth(candidate->keys, foreach_current_index(table));

		if (table == wanted)
			return key;
		if (table->locked != NULL &&
			strmap_get(table->locked, key->condition) == NULL)
			break;
	}
	return NULL;
}

/* Returns the keys that a table has to lock for the rest of the group. */
static List *
coming_keys(const KeyedTable *table)
{
	const LateLocks *late = table->scan->late_locks;
	SeenRows *listed = seen_rows_create(table->matcher);
	List *keys = NIL;

	for (int i = late->next_in_group - 1; i < list_length(late->group); i++)
	{
		KeyedRow *key = coming_key(table, list_nth(late->group, i));

		if (key != NULL && seen_rows_add(listed, key))
			keys = lappend(keys, key);
	}
	return keys;
}

/*
 * Locks the row with this key, and if possible the rest of the group.  Keeps
 * those that the source returns.
 */
static void
lock_rows(KeyedTable *table, KeyedRow *key)
{
	RemoteScan *scan = table->scan;
	MemoryContext caller = MemoryContextSwitchTo(table->locked_context);
	Request request = {{STATEMENT_READ}, .writes = true, .only_locks = true};
	Stream *stream;
	List *keys;

	MemoryContextReset(table->locked_context);
	keys = scan->late_locks->plan->locks_ahead ? coming_keys(table)
											   : list_make1(key);
	request.statement.expected_rows = list_length(keys);
	request.statement.sql =
		select_locked(table->metadata, table->columns,
					  keys_condition(table->matcher, keys), table->lock);

	stream = stream_open(scan->remote, &request, &scan->usage);
	table->locked = index_by_key(
		table->matcher, read_stored_rows(stream, table->columns, table->row),
		table->row);
	table->locked_at = GetCurrentCommandId(false);
	stream_close(stream);
	MemoryContextSwitchTo(caller);
}

/*
 * Locks a table's part of the scan's latest row, unless that was done with its
 * group.  Returns its present version, or NULL if it is gone, or locked and to
 * be skipped.
 */
static HeapTuple
lock_row(KeyedTable *table, KeyedRow *key)
{
	const LateLocks *late = table->scan->late_locks;

	if (table->locked != NULL &&
		changed_since(table->metadata, table->locked_at))
	{
		/* Large groups are wasted while our own writes keep outdating them. */
		if (late->only_rechecks)
			table->rows_locked = 0;
		table->locked = NULL;
	}

	if (!late->plan->locks_ahead || table->locked == NULL)
		lock_rows(table, key);
	return strmap_get(table->locked, key->condition);
}

/* Returns true if a later command has changed a row that the scan has locked. */
static bool
is_self_modified(RemoteScan *scan, TupleTableSlot *row)
{
	const LateLocks *late = scan->late_locks;
	KeyedTable *table = linitial(late->tables);
	HeapTuple present;

	if (!changed_since(table->metadata,
					   scan->node->ss.ps.state->es_snapshot->curcid + 1))
		return false;

	present = lock_row(table, linitial(current_candidate(late)->keys));
	table->rows_locked++;
	if (present == NULL)
		return true;

	ExecForceStoreHeapTuple(present, table->row, false);
	slot_getallattrs(row);
	return rows_differ(table->columns, row, table->row);
}

/* Returns the next row of a scan that has LateLocks, or an empty slot. */
TupleTableSlot *
late_locks_next_row(RemoteScan *scan)
{
	TupleTableSlot *row;

	do
		row = next_candidate(scan);
	while (!TupIsNull(row) && scan->late_locks->only_rechecks &&
		   is_self_modified(scan, row));
	return row;
}

/*
 * Is called for a row that has changed since the scan read it. That is an
 * error if our own transaction may have changed it, or if the transaction
 * keeps one snapshot.
 */
static void
check_concurrent_change(const RemoteScan *scan)
{
	check_visibility(scan);
	if (IsolationUsesXactSnapshot())
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"));
}

/*
 * Locks the row that "rowid" holds a copy of, and puts its present version in
 * the slot.  That stays empty if the row is gone, or locked and to be skipped.
 */
void
federateRefetchForeignRow(EState *estate, ExecRowMark *mark, Datum rowid,
						  TupleTableSlot *slot, bool *updated)
{
	KeyedTable *table = mark->ermExtra;
	const LateLocks *late = table->scan->late_locks;
	MemoryContext caller = MemoryContextSwitchTo(late->row_context);
	HeapTuple present;
	List *columns;

	take_whole_row(table, rowid);
	present = lock_row(table, key_of(table, table->row));

	*updated = false;
	if (present != NULL)
	{
		ExecForceStoreHeapTuple(present, slot, false);
		slot->tts_tableOid = table->metadata->relid;
		slot_getallattrs(slot);
		columns = take_whole_row(table, rowid);
		*updated = rows_differ(columns, table->row, slot);
		table->rows_locked++;
	}
	if (*updated || (present == NULL && mark->waitPolicy != LockWaitSkip))
		check_concurrent_change(table->scan);

	MemoryContextSwitchTo(caller);
	MemoryContextReset(late->row_context);
}
