/*-------------------------------------------------------------------------
 *
 * remote_scan.h
 *	  The state of a running foreign scan, shared by the files of exec/.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_EXEC_SCAN_REMOTE_SCAN_H
#define FEDERATE_EXEC_SCAN_REMOTE_SCAN_H

#include "connection/stream.h"
#include "convert/convert.h"
#include "exec/visibility/write_log.h"
#include "exec/modify.h"
#include "exec/scan.h"
#include "lib/ilist.h"
#include "plan/planner.h"
#include "utils/portal.h"
#include "utils/resowner.h"
#include "utils/tuplestore.h"

/*
 * This keeps the rows of the latest statement, in case a rescan asks for the
 * same again.
 */
typedef struct Replay
{
	Tuplestorestate *rows; /* NULL until a rescan is likely */
	TupleTableSlot *slot;
	bool is_complete;
} Replay;

/* This records for EXPLAIN ANALYZE what a runtime filter sent. */
typedef struct FilterUsage
{
	List *forms; /* of C strings: how each column was last filtered */
	int64 keys;
} FilterUsage;

/* A scan's place among those that read ahead of a write; see visibility.c. */
typedef struct Reader
{
	dlist_node node;
	MemoryContextCallback on_free;
	ResourceOwner owner; /* of its query; NULL unless it is listed */

	/* These were current when its query began. */
	Oid role;
	SubTransactionId subtransaction;
	Portal portal;

	bool is_early;	  /* it was started for the sake of a write */
	bool is_outdated; /* one of its tables has been written to */
} Reader;

typedef struct Batcher Batcher;
typedef struct LateLocks LateLocks;
typedef struct SharedSplit SharedSplit;
typedef struct Tandem Tandem;

/*
 * A scan starts when its first row is asked for. It then streams its rows,
 * replays them or takes them from a batch, and a rescan makes it idle again.
 */
typedef enum ScanPhase
{
	SCAN_IDLE,
	SCAN_STREAMING,
	SCAN_REPLAYING,
	SCAN_BATCHED,
	SCAN_ENDED
} ScanPhase;

/* A WholeRow is the row of one table in that of a join; see WholeRowField. */
typedef struct WholeRow
{
	int position;
	List *columns;
	bool is_optional;
	const struct RemoteScan *table_scan; /* in the join's outer plan */
} WholeRow;

/* This is the fdw_state of a ForeignScanState. */
typedef struct RemoteScan
{
	ForeignScanState *node;
	ScanPlan plan;
	Remote remote;
	List *parameters; /* of ExprState */
	List *finishers;  /* of ResultColumn: those that need work after decoding */

	List *whole_rows; /* of WholeRow, for a join that can be rechecked */

	/* The scan is part of such a join's outer plan, and sends no statement. */
	bool only_serves_rechecks;

	/* The query is being run for so many rows, or for all if this is 0. */
	int64 rows_asked_for;
	bool had_counted_run;

	ScanPhase phase;

	/* This is the statement that is being read, or was read last. */
	char *sql;
	List *backlog;	  /* of C strings: the statements that are to follow it */
	List *sent_ahead; /* of Stream: those of the backlog that have been sent */
	Stream *stream;
	const RowBatch *batch;
	int next_row;

	/* If scan_has_row() declined to wait, this is the socket to wait on. */
	pgsocket socket;

	/* If set, the scan starts together with its siblings under this node. */
	const MergeAppendState *merge;

	/* An asynchronous scan has given this socket to its Append. */
	pgsocket watched;

	SharedSplit *split; /* NULL unless it runs in parallel */
	Tandem *tandem;		/* NULL unless it has pieces left to send in tandem */
	LateLocks *late_locks; /* NULL unless its rows are locked late */
	Batcher *batcher;	   /* NULL unless a loop repeats it */

	/* Rows are decoded into this slot, which mostly is the scan's own. */
	TupleTableSlot *row;
	RowDecoder *decoder; /* NULL until the first result has been checked */
	Replay replay;
	Reader reader;
	RemoteUsage usage;
	FilterUsage filter_usage;

	/*
	 * EXPLAIN runs after the shared memory is gone, so this keeps the count of
	 * pieces.
	 */
	int64 pieces;

	/*
	 * A direct UPDATE or DELETE has yet to yield this many of the rows that it
	 * matched.
	 */
	int64 unreturned;
} RemoteScan;

/* scan.c */
extern TupleTableSlot *scan_next_row(RemoteScan *scan);
extern NullableDatum *scan_parameters(const RemoteScan *scan);
extern void scan_set_limit(RemoteScan *scan, int64 rows);
extern void scan_expect_rescans(RemoteScan *scan);
extern ScanPhase scan_start(RemoteScan *scan);
extern RowDecoder *scan_decoder(const RemoteScan *scan,
								const WireColumn *columns, int ncolumns);
extern void scan_send_ahead(RemoteScan *scan, const char *sql,
							Assistant *assistant);
extern void scan_send_backlog(RemoteScan *scan);
extern bool scan_has_row(RemoteScan *scan, bool may_wait);
extern void scan_wait(RemoteScan *scan);
extern RemoteScan *remote_scan_of(const PlanState *node);

/* ctid.c */
extern void check_ctids(const RemoteScan *scan);
extern TupleTableSlot *begin_ctid_rows(RemoteScan *scan);
extern TupleTableSlot *store_ctid_row(const RemoteScan *scan,
									  TupleTableSlot *row);

/* recheck.c */
extern void begin_join_rechecks(RemoteScan *scan);
extern void form_whole_row(const WholeRow *row, TupleTableSlot *slot);

/* row_count.c */
extern int64 rows_still_asked_for(const RemoteScan *scan);

/* visibility.c */
extern List *scans_of_query(const EState *estate);
extern void list_reader(RemoteScan *scan);
extern void unlist_reader(RemoteScan *scan);
extern const TableMetadata *table_affected_by(const RemoteScan *scan,
											  const Write *write);
extern void check_visibility(const RemoteScan *scan);
extern bool query_needs_plan_before(const EState *estate, const Write *write);
extern void read_ahead_of(const Write *write, const EState *writing);

/* late_lock.c */
extern void late_locks_begin(RemoteScan *scan);
extern void late_locks_reset(RemoteScan *scan);
extern TupleTableSlot *late_locks_next_row(RemoteScan *scan);

/* async.c */
extern void start_merged_scans(const MergeAppendState *merge);

/* custom_nodes.c */
extern Node *create_custom_state(Size size, const CustomExecMethods *methods);
extern PlanState *child_of(const CustomScanState *node);
extern void begin_child(CustomScanState *node, EState *estate, int eflags);
extern TupleTableSlot *take_child_row(CustomScanState *node,
									  TupleTableSlot *row);
extern void rescan_child(CustomScanState *node);
extern void end_child(CustomScanState *node);

/* parallel.c */
extern char *parallel_next_statement(RemoteScan *scan);

/* tandem.c */
extern bool may_run_in_tandem(const RemoteScan *scan);
extern bool tandem_start(RemoteScan *scan);
extern void tandem_send_pieces(RemoteScan *scan);
extern void tandem_send_rest(RemoteScan *scan);
extern void tandem_stop(RemoteScan *scan);

/* runtime_filter.c */
extern List *filtered_statements(RemoteScan *scan, NullableDatum *parameters);
extern void explain_runtime_filter(const RemoteScan *scan,
								   struct ExplainState *es);

/* batch.c */
extern bool batcher_start(Batcher *batcher, const char *sql);
extern bool batcher_next_row(Batcher *batcher, TupleTableSlot *slot);
extern void explain_batcher(const Batcher *batcher, struct ExplainState *es);

/* direct.c */
extern void direct_start(RemoteScan *scan);
extern void prepare_writing_scan(RemoteScan *scan, Request *request);

/* conflict.c */
extern void check_conflicts(RemoteScan *scan, NullableDatum *parameters);

/* assumptions.c */
extern void add_probe(const RemoteScan *scan, Request *request);
extern void check_probe(const RemoteScan *scan, const Stream *stream);
extern void check_result(const RemoteScan *scan, const WireColumn *columns,
						 int ncolumns);

/* plan_edits.c */
extern void edit_scan_plan(const RemoteScan *scan);

/* local_work.c */
extern List *local_work_above(const Plan *scan, const PlannedStmt *statement);

/* explain.c */
extern void explain_conditions(Plan *plan, List *reasons, List *rechecks,
							   List *other_work, struct ExplainState *es);
extern void explain_usage(const RemoteUsage *usage, struct ExplainState *es);

#endif /* FEDERATE_EXEC_SCAN_REMOTE_SCAN_H */
