/*-------------------------------------------------------------------------
 *
 * batch.c
 *	  Fetching the results of a scan's next repetitions in one statement.
 *
 * When a repeated scan is about to send a statement, we work out the ones that
 * it will send for the coming rows of its loop, and send their UNION ALL.  The
 * rows are kept as they came, under the text of the statement that they answer.
 * The scan takes them when it arrives at that very text, so a wrong guess costs
 * time, but cannot change an answer.
 *
 * The loop may never ask for a coming row, so no error may come of one.  A row
 * whose parameters cannot be computed is left out, values are decoded only when
 * they are read, and if the source refuses a batch, the scan goes on without.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/explain.h"
#include "common/hashfn.h"
#include "compat.h"
#include "exec/batch/batch.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

/* A statement that has this many rows is worth a round trip of its own. */
#define MAX_BRANCH_ROWS 1000

/* A source may well have been set to take only a megabyte. */
#define MAX_BATCH_BYTES (256 * 1024)

/* A BranchRow is a row as it came, with the values behind its cells. */
typedef struct BranchRow
{
	int64 rank; /* see BranchPlan.is_ranked */
	Cell cells[FLEXIBLE_ARRAY_MEMBER];
} BranchRow;

/* These columns follow the scan's own in a batch, the rank only if it has one. */
typedef enum Label
{
	LABEL_NUMBER,
	LABEL_RANK,
	NUM_LABELS
} Label;

/* A Branch is one of the scan's statements, with its result. */
typedef struct Branch
{
	char *sql;
	uint32 hash; /* of that */
	List *rows;	 /* of BranchRow */
	bool is_cut; /* rows may be missing, so it has to be sent alone */
	bool is_used;
} Branch;

/* A Batcher serves one scan. */
struct Batcher
{
	RemoteScan *scan;
	BranchPlan plan;
	const char *refusal; /* why it sends no batches, or NULL */
	const Feed *feed;	 /* of the latest window; NULL before the first */
	bool has_new_window; /* no batch has been sent for that */

	/* These describe the latest batch.  The context is NULL before the first. */
	MemoryContext context;
	List *branches;
	RowDecoder *decoder;
	int used;			 /* branches that the scan has taken */
	double branch_bytes; /* the mean size of their results */

	/* The scan is reading this branch. */
	const Branch *current;
	int next_row;
};

/* A Draft is a batch while it is being written. */
typedef struct Draft
{
	Batcher *batcher;
	StringInfoData sql;
	int max_branches;
	int distance; /* of the latest row that was looked at; see look_ahead_peek */
} Draft;

/* Returns the scan's batcher, which is made on first use. */
Batcher *
batcher_of(RemoteScan *scan)
{
	if (scan->batcher == NULL)
	{
		scan->batcher = palloc0(sizeof(Batcher));
		scan->batcher->scan = scan;
		scan->batcher->plan = branch_plan_unpack(scan->plan.branch);
	}
	return scan->batcher;
}

/* Records why a loop does not feed the scan, or with NULL that it does. */
void
batcher_set_refusal(Batcher *batcher, const char *refusal)
{
	batcher->refusal = refusal;
}

/* Is told of each new window.  The scans of partitions may share a subquery. */
void
batcher_set_feed(Batcher *batcher, const Feed *feed)
{
	Assert(feed->batcher == batcher && batcher->plan.refusal == NULL);
	batcher->feed = feed;
	batcher->has_new_window = true;
}

static uint32
hash_sql(const char *sql)
{
	return hash_bytes((const unsigned char *) sql, (int) strlen(sql));
}

/* Returns the branch for one of the scan's statements, or NULL. */
static Branch *
find_branch(const Batcher *batcher, const char *sql)
{
	uint32 hash = hash_sql(sql);

	foreach_ptr(Branch, branch, batcher->branches)
	{
		if (branch->hash == hash && strcmp(branch->sql, sql) == 0)
			return branch;
	}
	return NULL;
}

/* Returns the text of the next branch, given the values for the scan's own. */
static char *
render_branch(const Batcher *batcher, const NullableDatum *given)
{
	List *sources = batcher->plan.sources;
	NullableDatum *values =
		palloc0(list_length(sources) * sizeof(NullableDatum));

	for (int i = 0; i < list_length(sources); i++)
	{
		int source = list_nth_int(sources, i);

		if (source == BRANCH_NUMBER)
			values[i].value = Int32GetDatum(list_length(batcher->branches));
		else if (source == BRANCH_LIMIT)
			values[i].value = Int64GetDatum(
				batcher->feed->wants_one_row ? 1 : MAX_BRANCH_ROWS);
		else
			values[i] = given[source];
	}
	return sql_render(scan_product(batcher->scan->plan.settings),
					  batcher->plan.sql, values);
}

/* Adds a branch for the present values of the parameters, unless it has one. */
static void
add_branch(Draft *draft)
{
	Batcher *batcher = draft->batcher;
	const ScanPlan *plan = &batcher->scan->plan;
	NullableDatum *values = scan_parameters(batcher->scan);
	char *sql = sql_render(scan_product(plan->settings), plan->sql, values);
	const char *text;
	MemoryContext caller;
	Branch *branch;

	if (sql == NULL || find_branch(batcher, sql) != NULL)
		return;
	text = render_branch(batcher, values);
	Assert(text != NULL);
	appendStringInfo(&draft->sql, "%s%s",
					 batcher->branches != NIL ? " UNION ALL " : "", text);

	caller = MemoryContextSwitchTo(batcher->context);
	branch = palloc(sizeof(Branch));
	*branch = (Branch){pstrdup(sql), hash_sql(sql)};
	batcher->branches = lappend(batcher->branches, branch);
	MemoryContextSwitchTo(caller);
}

static ParamExecData *
executor_params(const Batcher *batcher)
{
	return batcher->scan->node->ss.ps.state->es_param_exec_vals;
}

/*
 * Adds branches for the coming rows until the draft is full.  It sets the
 * executor's parameters as the loop will, and leaves them so.  The current
 * memory context is reset after each row.
 */
static void
add_coming_branches(Draft *draft)
{
	const Batcher *batcher = draft->batcher;
	const Feed *feed = batcher->feed;
	int most = scan_product(batcher->scan->plan.settings)
				   .dialect->limits->statement_bytes;
	int max_bytes = most > 0 ? Min(most / 2, MAX_BATCH_BYTES) : MAX_BATCH_BYTES;
	TupleTableSlot *row;

	while (list_length(batcher->branches) < draft->max_branches &&
		   draft->sql.len < max_bytes &&
		   (row = look_ahead_peek(feed->node, ++draft->distance)) != NULL)
	{
		for (int i = 0; i < list_length(feed->params); i++)
		{
			ParamExecData *param =
				&executor_params(batcher)[list_nth_int(feed->params, i)];

			param->value = slot_getattr(row, list_nth_int(feed->columns, i),
										&param->isnull);
		}
		add_branch(draft);
		MemoryContextReset(CurrentMemoryContext);
	}
}

/* Returns false for an error that would have come whatever the row, as a cancel. */
static bool
is_fault_of_values(const ErrorData *error)
{
	int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);

	return category != ERRCODE_OPERATOR_INTERVENTION &&
		   category != ERRCODE_TRANSACTION_ROLLBACK &&
		   category != ERRCODE_INSUFFICIENT_RESOURCES;
}

/*
 * Calls add_coming_branches in a subtransaction.  Returns false if a row has
 * raised an error, which the scan will meet again if it gets to that row.
 */
static bool
try_coming_branches(Draft *draft, MemoryContext scratch)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(scratch);
	PG_TRY();
	{
		add_coming_branches(draft);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(scratch);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;

	if (error != NULL && !is_fault_of_values(error))
		ReThrowError(error);
	return error == NULL;
}

/* Replaces the branches with those for the current row and the coming ones. */
static char *
write_batch(Batcher *batcher, int max_branches)
{
	List *ids = batcher->feed->params;
	ParamExecData *params = executor_params(batcher);
	ParamExecData *saved = palloc(list_length(ids) * sizeof(ParamExecData));
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw branch", ALLOCSET_DEFAULT_SIZES);
	Draft draft = {batcher, .max_branches = max_branches};

	if (batcher->context == NULL)
		batcher->context = AllocSetContextCreate(
			batcher->scan->node->ss.ps.state->es_query_cxt,
			"federate_fdw batch", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(batcher->context);
	batcher->branches = NIL;
	batcher->used = 0;
	batcher->has_new_window = false;

	initStringInfo(&draft.sql);
	add_branch(&draft);

	for (int i = 0; i < list_length(ids); i++)
		saved[i] = params[list_nth_int(ids, i)];
	while (!try_coming_branches(&draft, scratch))
		MemoryContextReset(scratch);
	for (int i = 0; i < list_length(ids); i++)
		params[list_nth_int(ids, i)] = saved[i];

	MemoryContextDelete(scratch);
	return draft.sql.data;
}

/* Returns the memory that a copy of a row takes. */
static Size
row_size(const Cell *row, int ncolumns)
{
	Size size = offsetof(BranchRow, cells) + ncolumns * sizeof(Cell);

	for (int i = 0; i < ncolumns; i++)
		size += Max(row[i].length, 0);
	return size;
}

static BranchRow *
copy_row(const Cell *row, int ncolumns, int64 rank)
{
	BranchRow *copy = palloc_extended(row_size(row, ncolumns), MCXT_ALLOC_HUGE);
	char *data = (char *) &copy->cells[ncolumns];

	copy->rank = rank;
	for (int i = 0; i < ncolumns; i++)
	{
		copy->cells[i] = (Cell){data, row[i].length};
		if (row[i].length > 0)
			data = (char *) memcpy(data, row[i].data, row[i].length) +
				   row[i].length;
	}
	return copy;
}

static int
count_labels(const Batcher *batcher)
{
	return batcher->plan.is_ranked ? NUM_LABELS : LABEL_RANK;
}

/*
 * Makes the decoder for the batch's rows, and returns the one for the labels
 * at their end.  A source may describe a UNION's columns in its own way.
 */
static RowDecoder *
prepare_decoders(Batcher *batcher, const Stream *stream)
{
	const WireColumn *described;
	int nlabels = count_labels(batcher);
	int count = stream_columns(stream, &described) - nlabels;
	DecodeTarget labels[NUM_LABELS] = {
		{.position = LABEL_NUMBER,
		 .type = INT4OID,
		 .typmod = -1,
		 .column = "branch"},
		{.position = LABEL_RANK,
		 .type = INT8OID,
		 .typmod = -1,
		 .column = "rank"},
	};
	WireColumn *columns;

	if (count < 0 || count > list_length(batcher->scan->plan.results))
		elog(ERROR, "source returned %d columns for a batch", count + nlabels);

	columns = palloc(count * sizeof(WireColumn));
	for (int i = 0; i < count; i++)
	{
		columns[i] = described[i];
		if (described[i].name != NULL)
			columns[i].name = pstrdup(described[i].name);
		if (described[i].type_name != NULL)
			columns[i].type_name = pstrdup(described[i].type_name);
	}
	batcher->decoder = scan_decoder(batcher->scan, columns, count);
	return row_decoder_create(nlabels, &described[count], labels);
}

/*
 * Adds a row to its branch, or cuts that short if the batch has outgrown
 * work_mem.  *bytes counts the memory that all rows would take.
 */
static void
keep_row(Batcher *batcher, RowDecoder *decoder, const Cell *row, int ncolumns,
		 double *bytes)
{
	Datum labels[NUM_LABELS] = {[LABEL_RANK] = Int64GetDatum(0)};
	bool nulls[NUM_LABELS] = {0};
	int number;
	Branch *branch;

	row_decode(decoder, &row[ncolumns], labels, nulls);
	number = DatumGetInt32(labels[LABEL_NUMBER]);
	if (nulls[LABEL_NUMBER] || nulls[LABEL_RANK] || number < 0 ||
		number >= list_length(batcher->branches))
		elog(ERROR, "source returned a row that belongs to no branch");
	branch = list_nth(batcher->branches, number);

	*bytes += (double) (row_size(row, ncolumns) + sizeof(ListCell));
	if (*bytes > work_mem * 1024.0)
		branch->is_cut = true;
	else
		branch->rows =
			lappend(branch->rows,
					copy_row(row, ncolumns, DatumGetInt64(labels[LABEL_RANK])));

	if (list_length(branch->rows) == MAX_BRANCH_ROWS &&
		list_member_int(batcher->plan.sources, BRANCH_LIMIT))
		branch->is_cut = true;
}

static int
compare_ranks(const ListCell *one, const ListCell *other)
{
	int64 left = ((const BranchRow *) lfirst(one))->rank;
	int64 right = ((const BranchRow *) lfirst(other))->rank;

	return (left > right) - (left < right);
}

/* Sends a batch and reads all of it.  Returns false if the source refuses. */
static bool
run_batch(Batcher *batcher, const char *sql)
{
	RemoteScan *scan = batcher->scan;
	const ScanSettings *settings = scan->plan.settings;
	int count = list_length(batcher->branches);
	Request request = {{STATEMENT_READ, sql, settings->expected_rows * count,
						false, settings->float_columns, settings->fetch_size}};
	RowDecoder *labels = NULL;
	double bytes = 0;
	const RowBatch *rows;
	Stream *stream;
	bool is_refused;

	check_visibility(scan);
	stream = stream_open(scan->remote, &request, &scan->usage);
	while (!(is_refused = stream_is_refused(stream)) &&
		   (rows = stream_next(stream)) != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(batcher->context);

		if (labels == NULL)
			labels = prepare_decoders(batcher, stream);
		for (int i = 0; i < rows->nrows; i++)
			keep_row(batcher, labels, batch_row(rows, i),
					 rows->ncolumns - count_labels(batcher), &bytes);
		MemoryContextSwitchTo(caller);
	}
	stream_close(stream);
	batcher->branch_bytes = bytes / count;

	if (batcher->plan.is_ranked)
	{
		foreach_ptr(Branch, branch, batcher->branches)
			list_sort(branch->rows, compare_ranks);
	}
	return !is_refused;
}

/* Estimates the memory for one branch's rows, by the latest that were read. */
static double
expected_branch_bytes(const Batcher *batcher)
{
	const RemoteUsage *usage = &batcher->scan->usage;
	int64 cells = usage->rows * list_length(batcher->scan->plan.results);
	int64 results =
		batcher->feed->wants_one_row ? usage->rows : usage->statements;

	if (batcher->context != NULL)
		return batcher->branch_bytes;
	return (double) (usage->bytes + cells * (int64) sizeof(Cell)) /
		   (double) Max(results, 1);
}

/*
 * Returns how many branches the next batch may have.  If the last was mostly in
 * vain it is smaller, and if all in vain it waits for the next window.  The
 * rows should fill half of work_mem at most.
 */
static int
next_batch_size(const Batcher *batcher)
{
	double fitting =
		work_mem * 1024.0 / 2 / Max(expected_branch_bytes(batcher), 1);
	int size = (int) Min(batcher->plan.max_branches, fitting);

	if (batcher->context == NULL)
		return size;
	if (batcher->used <= 1 && !batcher->has_new_window)
		return 0;
	return Min(size, BATCH_GROWTH * Max(batcher->used, 1));
}

/* Returns true if computing the scan's parameters might run a subquery. */
static bool
awaits_subquery(const Batcher *batcher)
{
	int id = -1;

	while ((id = bms_next_member(batcher->feed->params_read, id)) >= 0)
	{
		if (executor_params(batcher)[id].execPlan != NULL)
			return true;
	}
	return false;
}

/* Fetches a batch that begins with the scan's current statement, if it pays. */
static void
fetch_batch(Batcher *batcher)
{
	int size = next_batch_size(batcher);
	const char *sql;

	if (size < 2 || look_ahead_peek(batcher->feed->node, 1) == NULL ||
		awaits_subquery(batcher))
		return;

	sql = write_batch(batcher, size);
	if (list_length(batcher->branches) < 2)
		batcher->branches = NIL;
	else if (!run_batch(batcher, sql))
	{
		batcher->branches = NIL;
		batcher->refusal = "the source has refused a batch";
	}
}

/*
 * Makes the result of one of the scan's statements ready for batcher_next_row.
 * Returns false if the scan has to send the statement itself.  It always does
 * so with its first, whose result shows whether the table has changed.
 */
bool
batcher_start(Batcher *batcher, const char *sql)
{
	Branch *branch;

	if (batcher->feed == NULL || batcher->refusal != NULL ||
		batcher->scan->decoder == NULL)
		return false;

	if ((branch = find_branch(batcher, sql)) == NULL)
	{
		fetch_batch(batcher);
		branch = find_branch(batcher, sql);
	}
	if (branch == NULL || branch->is_cut)
		return false;

	batcher->used += !branch->is_used;
	branch->is_used = true;
	batcher->current = branch;
	batcher->next_row = 0;
	return true;
}

/* Decodes the next row into the slot's arrays, or returns false at the end. */
bool
batcher_next_row(Batcher *batcher, TupleTableSlot *slot)
{
	const BranchRow *row;

	if (batcher->next_row == list_length(batcher->current->rows))
		return false;
	row = list_nth(batcher->current->rows, batcher->next_row++);
	row_decode(batcher->decoder, row->cells, slot->tts_values,
			   slot->tts_isnull);
	return true;
}

/* Shows whether the scan's repetitions go in batches, or why they do not. */
void
explain_batcher(const Batcher *batcher, ExplainState *es)
{
	ExplainPropertyText("Rescans",
						batcher->refusal == NULL
							? "in batches"
							: psprintf("one at a time: %s", batcher->refusal),
						es);
	if (es->verbose && batcher->refusal == NULL)
		ExplainPropertyText(
			"Batched SQL",
			sql_outline(scan_product(batcher->scan->plan.settings),
						batcher->plan.sql, false),
			es);
}
