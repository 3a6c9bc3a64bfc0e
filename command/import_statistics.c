/*-------------------------------------------------------------------------
 *
 * import_statistics.c
 *	  Giving the planner the histograms and ranges of imported tables.
 *
 * We take the statistics that the source has gathered for itself. Where it has
 * none, the two ends of an index still tell the range of a number or a time.
 * No table is ever scanned.
 *
 * An import can do without all this. So each step runs in a subtransaction
 * whose failure is ignored, and waits only briefly for a lock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "command/import.h"
#include "deparse/deparse.h"
#include "metadata/distribution.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

/* Any plan is quick for a table with fewer rows. */
#define MIN_ROWS 200

/* We ask about no more than this many tables of a schema, the largest first. */
#define MAX_TABLES		 1000
#define TABLES_PER_BATCH 25

/*
 * Fewer distinct values than this are seldom spread evenly over their range.
 * The planner also takes the share of one value off "x < c", and that may be
 * all of it if the source counted them while the table was still nearly empty.
 */
#define MIN_VALUES_IN_RANGE 30

#define LOCK_WAIT_MS 1000

/* After so many tables have refused to show their ranges, we ask no others. */
#define MAX_REFUSALS 3

/* A foreign table, and the statistics that we have found for it. */
typedef struct Recipient
{
	Oid relid;
	double rows;
	bool is_new;				/* no other session can see it */
	const TableMetadata *table; /* NULL until its batch begins */
	HeapTuple *found;			/* by attribute number - 1 */
} Recipient;

/* The state of one call of import_statistics. */
typedef struct Gathering
{
	Subject subject;
	bool has_distributions;
	int refusals;
	List *batch; /* of Recipient */
} Gathering;

/* One column of a Recipient, with the row of a catalog query that names it. */
typedef struct Mention
{
	const Gathering *gathering;
	Recipient *recipient;
	AttrNumber attnum;
	char *fields[NUM_DISTRIBUTION_FIELDS];
} Mention;

/*
 * Returns true if the statistics of a remote table are worth asking for, and
 * the source can tell any.
 */
bool
wants_statistics(const Definer *definer, const RemoteTable *table)
{
	const CatalogQueries *catalog = definer->product.dialect->catalog;

	return table->rows >= MIN_ROWS &&
		   (catalog->distributions != NULL || catalog->index_leaders != NULL);
}

/*
 * Runs a query of the dialect about the tables of the batch. Returns a Mention
 * for each foreign column that a row names.
 */
static List *
ask_about_batch(const Gathering *gathering, const char *template, int nfields)
{
	const Subject *subject = &gathering->subject;
	List *mentions = NIL;
	StringInfoData schema;
	StringInfoData names;
	CatalogScan scan;

	initStringInfo(&schema);
	append_string(&schema, subject->dialect, subject->schema);
	initStringInfo(&names);
	foreach_ptr(Recipient, recipient, gathering->batch)
	{
		appendStringInfoString(&names, names.len > 0 ? ", " : "");
		append_string(&names, subject->dialect, recipient->table->name);
	}

	scan = catalog_scan_sql(subject->remote,
							fill_template(template, schema.data, names.data),
							nfields);
	while (catalog_scan_next(&scan))
	{
		const char *name = scan.fields[DISTRIBUTION_TABLE];
		const char *column = scan.fields[DISTRIBUTION_COLUMN];

		foreach_ptr(Recipient, recipient,
					name && column ? gathering->batch : NIL)
		{
			const TableMetadata *table = recipient->table;

			if (strcmp(table->name, name) != 0)
				continue;
			for (int i = 0; i < table->ncolumns; i++)
			{
				Mention *mention;

				if (table->columns[i].remote_type == NULL ||
					strcmp(table->columns[i].name, column) != 0)
					continue;
				mention = palloc(sizeof(Mention));
				*mention =
					(Mention){gathering, recipient, (AttrNumber) (i + 1)};
				memcpy(mention->fields, scan.fields, nfields * sizeof(char *));
				mentions = lappend(mentions, mention);
			}
		}
	}
	return mentions;
}

static void
convert_distribution(void *arg)
{
	Mention *mention = arg;
	Recipient *recipient = mention->recipient;
	char **fields = mention->fields;
	Distribution distribution = {0};

	if (fields[DISTRIBUTION_NULLS] != NULL)
		distribution.null_share = strtod(fields[DISTRIBUTION_NULLS], NULL);
	mention->gathering->subject.dialect->catalog->read_distribution(
		fields + DISTRIBUTION_DETAILS, recipient->rows, &distribution);
	recipient->found[mention->attnum - 1] =
		distribution_row(recipient->table, mention->attnum, &distribution);
}

/* Takes over the source's own statistics of the batch. */
static void
find_distributions(void *arg)
{
	const Gathering *gathering = arg;

	foreach_ptr(
		Mention, mention,
		ask_about_batch(gathering,
						gathering->subject.dialect->catalog->distributions,
						NUM_DISTRIBUTION_FIELDS))
		try_optional(convert_distribution, mention);
}

/* Asks for the ranges of a list of Mentions, in one statement. */
static void
probe_ranges(void *arg)
{
	List *mentions = arg;
	int count = 2 * list_length(mentions);
	DecodeTarget *targets = palloc(count * sizeof(DecodeTarget));
	Datum *ends = palloc(count * sizeof(Datum));
	bool *isnull = palloc(count * sizeof(bool));
	Request request = {{STATEMENT_READ, .expected_rows = 1}};
	List *items = NIL;
	const RowBatch *batch;
	Stream *stream;

	for (int i = 0; i < count; i++)
	{
		const Mention *mention = list_nth(mentions, i / 2);
		const TableMetadata *table = mention->recipient->table;
		const ColumnMetadata *column = &table->columns[mention->attnum - 1];

		items = lappend(items, deparse_extreme(table, column, i % 2 == 1));
		targets[i] = column_decode_target(table, column, i);
		targets[i].type =
			getBaseTypeAndTypmod(targets[i].type, &targets[i].typmod);
		targets[i].invalid_is_null = true;
	}

	request.statement.sql = psprintf("SELECT %s", join_list(items, ", "));
	stream =
		stream_open(((Mention *) linitial(mentions))->gathering->subject.remote,
					&request, NULL);
	while ((batch = stream_next(stream)) != NULL)
	{
		row_decode(stream_decoder(stream, targets, count), batch_row(batch, 0),
				   ends, isnull);
		for (int i = 0; i < count; i += 2)
		{
			const Mention *mention = list_nth(mentions, i / 2);
			Recipient *recipient = mention->recipient;

			if (!isnull[i] && !isnull[i + 1])
				recipient->found[mention->attnum - 1] = range_row(
					recipient->table, mention->attnum, ends[i], ends[i + 1]);
		}
	}
	stream_close(stream);
}

/* Returns true if a column that leads an index still lacks a range it can have. */
static bool
lacks_range(const Mention *mention)
{
	const Recipient *recipient = mention->recipient;
	const ColumnMetadata *column =
		&recipient->table->columns[mention->attnum - 1];

	return recipient->found[mention->attnum - 1] == NULL &&
		   (column->distinct <= 0 || column->distinct >= MIN_VALUES_IN_RANGE) &&
		   (column->mapped.rule->class & (CLASSES_NUMBER | CLASSES_DATED)) &&
		   type_is_measurable(getBaseType(column->local_type));
}

/*
 * Finds the ranges of the batch's indexed columns. One table that is locked or
 * unreadable fails the whole statement, and then each is asked by itself.
 */
static void
find_ranges(void *arg)
{
	Gathering *gathering = arg;
	List *wanted = NIL;

	foreach_ptr(
		Mention, mention,
		ask_about_batch(gathering,
						gathering->subject.dialect->catalog->index_leaders,
						DISTRIBUTION_COLUMN + 1))
	{
		if (lacks_range(mention))
			wanted = lappend(wanted, mention);
	}
	if (wanted == NIL || try_optional(probe_ranges, wanted))
		return;

	foreach_ptr(Recipient, recipient, gathering->batch)
	{
		List *own = NIL;

		foreach_ptr(Mention, mention, wanted)
		{
			if (mention->recipient == recipient)
				own = lappend(own, mention);
		}
		if (own != NIL && gathering->refusals < MAX_REFUSALS &&
			(list_length(own) == list_length(wanted) ||
			 !try_optional(probe_ranges, own)))
			gathering->refusals++;
	}
}

/* Returns true if a read of an index's end might lock it against new rows. */
static bool
reads_may_lock(Remote remote)
{
	return IsolationIsSerializable() ||
		   server_config(remote.serverid)->isolation == ISOLATION_SERIALIZABLE;
}

/*
 * Locks a table for storing its statistics. Returns false if it is busy, or
 * has been altered or analyzed since we read its metadata.
 */
static bool
claim_table(const Recipient *recipient, Oid userid)
{
	Oid relid = recipient->relid;

	return recipient->is_new ||
		   (ConditionalLockRelationOid(relid, ShareUpdateExclusiveLock) &&
			table_metadata_is_cached((TableUse){relid, userid}) &&
			table_metadata(relid, userid) == recipient->table &&
			!table_is_analyzed(relid));
}

/* Stores what has changed. A table without news is neither locked nor written. */
static void
store_found(const Recipient *recipient, Oid userid)
{
	List *changed = NIL;

	for (int i = 0; i < recipient->table->ncolumns; i++)
	{
		if (recipient->found[i] != NULL &&
			!statistics_are_stored(recipient->found[i]))
			changed = lappend(changed, recipient->found[i]);
	}
	if (changed == NIL || !claim_table(recipient, userid))
		return;
	foreach_ptr(HeapTupleData, row, changed)
		store_statistics(row);
	CommandCounterIncrement();
}

/* Finds and stores the statistics of one batch of tables. */
static void
gather_batch(void *arg)
{
	Gathering *gathering = arg;
	Remote remote = gathering->subject.remote;
	int level = NewGUCNestLevel();

	if (LockTimeout == 0 || LockTimeout > LOCK_WAIT_MS)
		(void) set_config_option("lock_timeout", CppAsString2(LOCK_WAIT_MS),
								 PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
								 true, 0, false);
	foreach_ptr(Recipient, recipient, gathering->batch)
	{
		recipient->table = table_metadata(recipient->relid, remote.userid);
		recipient->found =
			palloc0(recipient->table->ncolumns * sizeof(HeapTuple));
	}

	if (gathering->has_distributions)
		gathering->has_distributions =
			try_optional(find_distributions, gathering);
	if (gathering->subject.dialect->catalog->index_leaders != NULL &&
		gathering->refusals < MAX_REFUSALS && !reads_may_lock(remote) &&
		!try_optional(find_ranges, gathering))
		gathering->refusals = MAX_REFUSALS;

	foreach_ptr(Recipient, recipient, gathering->batch)
		store_found(recipient, remote.userid);
	AtEOXact_GUC(true, level);
}

/* Asks whether the account may see the source's own statistics. */
static void
look_for_distributions(void *arg)
{
	Gathering *gathering = arg;
	const CatalogQueries *catalog = gathering->subject.dialect->catalog;
	CatalogScan scan;

	if (catalog->shows_distributions == NULL)
	{
		gathering->has_distributions = catalog->distributions != NULL;
		return;
	}
	scan = catalog_scan_sql(gathering->subject.remote,
							catalog->shows_distributions, 1);
	while (catalog_scan_next(&scan))
		gathering->has_distributions = true;
}

/*
 * Returns a Recipient for a foreign table, or NULL if it is to keep the
 * statistics that it has. Its owner's plans will show them, so they must
 * come through the owner's own login, as those of ANALYZE do.
 */
static Recipient *
make_recipient(Remote remote, Oid relid, bool is_new)
{
	const LocalTable *local = local_table_read(relid);
	const RemoteTable *recorded;
	Recipient *recipient;
	Product product;

	if (local == NULL || table_is_analyzed(relid) ||
		!has_privs_of_role(remote.userid, local->owner) ||
		!remotes_share_session(remote, (Remote){local->serverid, local->owner}))
		return NULL;
	recorded = recorded_table(local, &product);
	if (recorded == NULL || recorded->rows < MIN_ROWS)
		return NULL;

	recipient = palloc(sizeof(Recipient));
	*recipient = (Recipient){relid, recorded->rows, is_new};
	return recipient;
}

static int
compare_sizes(const ListCell *left, const ListCell *right)
{
	double one = ((Recipient *) lfirst(left))->rows;
	double other = ((Recipient *) lfirst(right))->rows;

	return (one < other) - (one > other);
}

/*
 * Stores the source's statistics for foreign tables of one remote schema. The
 * lists hold the OIDs of those that this command has created, and of others.
 */
void
import_statistics(Remote remote, const char *schema, List *created,
				  List *existing)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "federate_fdw statistics",
							  ALLOCSET_DEFAULT_SIZES);
	Gathering gathering = {subject_of(remote, schema, NULL)};
	List *recipients = NIL;

	foreach_oid(relid, list_concat_copy(created, existing))
	{
		Recipient *recipient = make_recipient(
			remote, relid, foreach_current_index(relid) < list_length(created));

		if (recipient != NULL)
			recipients = lappend(recipients, recipient);
	}
	list_sort(recipients, compare_sizes);
	recipients = list_truncate(recipients, MAX_TABLES);
	if (recipients != NIL)
		(void) try_optional(look_for_distributions, &gathering);

	while (recipients != NIL)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		gathering.batch = list_copy_head(recipients, TABLES_PER_BATCH);
		(void) try_optional(gather_batch, &gathering);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
		recipients = list_delete_first_n(recipients, TABLES_PER_BATCH);
	}
	MemoryContextDelete(scratch);
}
