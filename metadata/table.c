/*-------------------------------------------------------------------------
 *
 * table.c
 *	  The cache of TableMetadata.
 *
 * Every plan needs its tables' metadata, so each backend caches it. Recorded
 * metadata serves every role until the catalogs change. Metadata that came
 * from the source is kept for each role apart, since logins may see different
 * things, and it expires, since nothing tells us when the source changes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "compat.h"
#include "connection/stream.h"
#include "dialect/dialect.h"
#include "metadata/describe.h"
#include "options/option.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

/* How long the source's answer is used. An empty table seldom stays empty. */
#define ANSWER_LIFETIME_MS		 60000
#define EMPTY_ANSWER_LIFETIME_MS 2000

/* One version of a table's metadata, in a memory context of its own. */
typedef struct CachedMetadata
{
	TableMetadata metadata;
	Oid asked_by; /* InvalidOid if all the facts were recorded */
	TimestampTz expiry;
	struct CachedMetadata *next;
} CachedMetadata;

/* An entry of the cache. */
typedef struct CachedTable
{
	Oid relid;
	bool is_valid;
	CachedMetadata *versions; /* one for each role that asked */
} CachedTable;

static HTAB *table_cache;

/* Returns the request to describe a table that has no recorded metadata. */
static Inquiry
inquiry_about(const LocalTable *local, Oid userid)
{
	const char *schema = option_text(local->options, "schema_name");
	const char *assumed = server_config(local->serverid)->assumed_schema;

	if (schema == NULL && assumed != NULL)
		schema = pstrdup(assumed);
	return (Inquiry){{local->serverid, userid},
					 schema,
					 remote_table_name(local),
					 table_query(local->serverid, local->options)};
}

static char *
copy_text(MemoryContext context, const char *text)
{
	return text != NULL ? MemoryContextStrdup(context, text) : NULL;
}

/*
 * Combines a local column with its remote column, which is NULL if the source
 * has none. Strings are copied into the given context.
 */
static ColumnMetadata
column_metadata(MemoryContext context, const LocalColumn *local,
				const RemoteColumn *remote, const Dialect *dialect)
{
	static const TypeRule missing = {"*", TEXTOID, CLASS_OPAQUE};
	ColumnMetadata metadata = {
		.local_name = copy_text(context, local->name),
		.local_type = local->type,
		.local_typmod = local->typmod,
		.name = copy_text(context,
						  remote ? remote->name : remote_column_name(local)),
		.mapped = {&missing, TEXTOID, -1, UNBOUNDED, UNBOUNDED},
	};
	MemoryContext caller;
	ColumnStorage storage;

	if (remote == NULL)
		return metadata;

	metadata.remote_type = copy_text(context, remote->type);
	metadata.collation = copy_text(context, remote->collation);
	metadata.not_null = remote->not_null;
	metadata.fill = remote->fill;
	metadata.key = remote->key;
	metadata.indexed = remote->indexed;
	metadata.distinct = remote->distinct;

	storage = column_storage(remote, local->type);
	storage.type = metadata.remote_type;
	if (option_is_set(local->options, "stored_as"))
		storage.stored_as = recorded_form(local);
	if (option_is_set(local->options, "contents"))
		storage.contents = option_text(local->options, "contents");

	/* A dialect may build the rule on the spot. */
	caller = MemoryContextSwitchTo(context);
	metadata.mapped = dialect_map_column(dialect, &storage);
	MemoryContextSwitchTo(caller);
	return metadata;
}

/*
 * Fills in the columns and the key. A key that the user declared overrides the
 * source's.
 */
static void
fill_columns(TableMetadata *metadata, const LocalTable *local,
			 const RemoteTable *remote)
{
	MemoryContext context = GetMemoryChunkContext(metadata);
	const Dialect *dialect = metadata->product.dialect;
	bool key_is_declared = has_declared_key(local);
	List *unmatched = list_copy(remote->columns);
	bool key_is_whole = true;

	metadata->ncolumns = local->natts;
	metadata->columns =
		MemoryContextAllocZero(context, sizeof(ColumnMetadata) * local->natts);
	foreach_ptr(LocalColumn, column, local->columns)
	{
		RemoteColumn *match =
			match_column(remote, remote_column_name(column), dialect);
		ColumnMetadata *known = &metadata->columns[column->attnum - 1];

		*known = column_metadata(context, column, match, dialect);
		if (remote->is_view && known->mapped.rule->computed != NULL)
			known->mapped.rule = known->mapped.rule->computed;
		unmatched = list_delete_ptr(unmatched, match);
	}

	metadata->is_keyless = !remote->is_view;
	foreach_ptr(RemoteColumn, column, remote->columns)
		metadata->is_keyless &= !column->key;

	/* Part of a key identifies nothing. */
	foreach_ptr(RemoteColumn, column, unmatched)
		key_is_whole &= !column->key;

	foreach_ptr(LocalColumn, column, local->columns)
	{
		bool *key = &metadata->columns[column->attnum - 1].key;

		*key = key_is_declared ? option_bool(column->options, "key")
							   : *key && key_is_whole;
	}
}

/* Fills in the fields that come from the foreign table's own options. */
static void
fill_from_options(TableMetadata *metadata, const LocalTable *local)
{
	MemoryContext context = GetMemoryChunkContext(metadata);

	metadata->relid = local->relid;
	metadata->serverid = local->serverid;
	metadata->local_name = copy_text(context, local->name);
	metadata->schema = option_text(local->options, "schema_name");
	metadata->name = copy_text(context, remote_table_name(local));
	metadata->query =
		copy_text(context, table_query(local->serverid, local->options));
	metadata->parallel_workers =
		option_is_set(local->options, "parallel_workers")
			? option_int(local->options, "parallel_workers")
			: -1;
	metadata->access = table_access_options(local->serverid, local->options);
}

/*
 * Returns true if TableMetadata.hides_instants depends on the source's time
 * zone.
 */
static bool
may_hide_instants(const TableMetadata *metadata)
{
	const WallClockRules *clock = wall_clock_of(metadata->product.dialect);

	if (!metadata->is_view || clock == NULL || clock->rule_in_view == NULL)
		return false;
	for (int i = 0; i < metadata->ncolumns; i++)
	{
		const TypeRule *rule = metadata->columns[i].mapped.rule;

		if (rule != NULL && (rule->flags & TYPE_UNIX_TIME))
			return true;
	}
	return false;
}

/* Gives a view's columns of Unix time the rule that reads them exactly. */
static void
recover_hidden_instants(TableMetadata *metadata)
{
	const WallClockRules *clock = wall_clock_of(metadata->product.dialect);

	metadata->hides_instants = true;
	for (int i = 0; i < metadata->ncolumns; i++)
	{
		MappedType *mapped = &metadata->columns[i].mapped;

		if (mapped->rule != NULL && (mapped->rule->flags & TYPE_UNIX_TIME))
			mapped->rule = clock->rule_in_view(metadata->product.version);
	}
}

/*
 * Fills in a cache entry from the recorded options, or else from the source.
 * "answer" is the source's description if the caller has it already. The
 * current memory context is scratch space, so whatever is kept must be copied.
 */
static void
fill_metadata(CachedMetadata *cached, Oid relid, Oid userid,
			  RemoteTable *answer)
{
	TableMetadata *metadata = &cached->metadata;
	LocalTable *local = local_table_read(relid);
	RemoteTable *table;
	Remote remote;

	if (local == NULL)
		elog(ERROR, "cache lookup failed for foreign table %u", relid);
	remote = (Remote){local->serverid, userid};
	fill_from_options(metadata, local);

	table = recorded_table(local, &metadata->product);
	if (table == NULL)
	{
		Inquiry inquiry = inquiry_about(local, userid);

		if (answer == NULL)
			make_inquiries(&inquiry, 1);
		table = answer != NULL ? answer : inquiry.answer;
		if (table->name == NULL)
			table->name = remote_table_name(local);
		survey_as_declared(remote, table, local, false);
		metadata->product = remote_product(remote);
		cached->asked_by = userid;
	}
	else if (!option_is_set(local->options, "row_estimate") &&
			 imported_from(local) != NULL)
	{
		table->rows = estimate_rows(remote, table->schema, table->name);
		cached->asked_by = userid;
	}

	metadata->schema =
		copy_text(GetMemoryChunkContext(metadata), table->schema);
	metadata->rows = table->rows;
	metadata->rolls_back = table->rolls_back;
	metadata->is_view = table->is_view;
	metadata->unmerged = table->unmerged;
	metadata->locale =
		copy_text(GetMemoryChunkContext(metadata), table->locale);
	fill_columns(metadata, local, table);
	if (may_hide_instants(metadata))
	{
		if (!zone_is_fixed(source_zone(remote)))
			recover_hidden_instants(metadata);
		cached->asked_by = userid;
	}

	cached->expiry = TimestampTzPlusMilliseconds(
		GetCurrentTimestamp(),
		table->rows == 0 ? EMPTY_ANSWER_LIFETIME_MS : ANSWER_LIFETIME_MS);
}

/*
 * Builds a version of a table's metadata. Its memory context moves under
 * CacheMemoryContext only on success, so an error leaks nothing.
 */
static CachedMetadata *
build_metadata(Oid relid, Oid userid, RemoteTable *answer)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw describe", ALLOCSET_DEFAULT_SIZES);
	MemoryContext kept = AllocSetContextCreate(scratch, "federate_fdw table",
											   ALLOCSET_SMALL_SIZES);
	CachedMetadata *cached =
		MemoryContextAllocZero(kept, sizeof(CachedMetadata));
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	fill_metadata(cached, relid, userid, answer);
	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(kept, CacheMemoryContext);
	MemoryContextDelete(scratch);
	return cached;
}

/*
 * Relcache callback that marks one table as stale, or all if relid is invalid.
 */
static void
invalidate_table(Datum arg, Oid relid)
{
	HASH_SEQ_STATUS scan;
	CachedTable *entry;

	if (OidIsValid(relid))
	{
		entry = hash_search(table_cache, &relid, HASH_FIND, NULL);
		if (entry != NULL)
			entry->is_valid = false;
		return;
	}

	hash_seq_init(&scan, table_cache);
	while ((entry = hash_seq_search(&scan)) != NULL)
		entry->is_valid = false;
}

/* Syscache callback for changes to servers and user mappings. */
static void
invalidate_all_tables(Datum arg, int cacheid, uint32 hashvalue)
{
	invalidate_table(arg, InvalidOid);
}

/* Finds or creates a table's cache entry. */
static CachedTable *
cached_table(Oid relid)
{
	CachedTable *entry;
	bool found;

	if (table_cache == NULL)
	{
		HASHCTL control = {.keysize = sizeof(Oid),
						   .entrysize = sizeof(CachedTable)};

		table_cache = hash_create("federate_fdw tables", 32, &control,
								  HASH_ELEM | HASH_BLOBS);
		CacheRegisterRelcacheCallback(invalidate_table, (Datum) 0);
		CacheRegisterSyscacheCallback(FOREIGNSERVEROID, invalidate_all_tables,
									  (Datum) 0);
		CacheRegisterSyscacheCallback(USERMAPPINGOID, invalidate_all_tables,
									  (Datum) 0);
	}
	entry = hash_search(table_cache, &relid, HASH_ENTER, &found);
	if (!found)
		*entry = (CachedTable){relid};
	return entry;
}

/*
 * Unlinks the versions that are stale. Callers may still point at them, so
 * they are freed only when the transaction ends.
 */
static void
retire_versions(CachedTable *entry)
{
	CachedMetadata **link = &entry->versions;

	while (*link != NULL)
	{
		CachedMetadata *cached = *link;

		if (entry->is_valid &&
			(!OidIsValid(cached->asked_by) ||
			 GetCurrentStatementStartTimestamp() < cached->expiry))
			link = &cached->next;
		else
		{
			*link = cached->next;
			MemoryContextSetParent(GetMemoryChunkContext(cached),
								   TopTransactionContext);
		}
	}
	entry->is_valid = true;
}

/* Returns a current version that this role may use, or NULL. */
static CachedMetadata *
find_metadata(TableUse use)
{
	CachedTable *entry = cached_table(use.relid);
	CachedMetadata *cached;

	retire_versions(entry);
	cached = entry->versions;
	while (cached != NULL && OidIsValid(cached->asked_by) &&
		   cached->asked_by != use.userid)
		cached = cached->next;
	return cached;
}

/*
 * Builds a version and caches it. An invalidation that arrives meanwhile takes
 * effect at the next look-up.
 */
static CachedMetadata *
add_metadata(TableUse use, RemoteTable *answer)
{
	CachedMetadata *cached = build_metadata(use.relid, use.userid, answer);
	CachedTable *entry = cached_table(use.relid);

	cached->next = entry->versions;
	entry->versions = cached;
	return cached;
}

/*
 * Returns a foreign table's metadata, which stays valid until the end of the
 * transaction. userid chooses the user mapping if the source has to be asked.
 */
const TableMetadata *
table_metadata(Oid relid, Oid userid)
{
	TableUse use = {relid, userid};
	CachedMetadata *cached = find_metadata(use);

	return &(cached != NULL ? cached : add_metadata(use, NULL))->metadata;
}

/* Returns true if table_metadata would answer from the cache. */
bool
table_metadata_is_cached(TableUse use)
{
	return find_metadata(use) != NULL;
}

/* Fills the cache for several tables, asking all of their sources at once. */
void
table_metadata_gather(const TableUse *uses, int count)
{
	Inquiry *inquiries = palloc(count * sizeof(Inquiry));
	TableUse *asked = palloc(count * sizeof(TableUse));
	int nasked = 0;

	for (int i = 0; i < count; i++)
	{
		LocalTable *local;
		Product product;

		if (find_metadata(uses[i]) != NULL)
			continue;

		local = local_table_read(uses[i].relid);
		if (recorded_table(local, &product) != NULL)
			add_metadata(uses[i], NULL);
		else
		{
			asked[nasked] = uses[i];
			inquiries[nasked++] = inquiry_about(local, uses[i].userid);
		}
	}

	make_inquiries(inquiries, nasked);
	for (int i = 0; i < nasked; i++)
		add_metadata(asked[i], inquiries[i].answer);
}

/* Discards a table's cached metadata, and the plans that were made from it. */
void
table_metadata_forget(Oid relid)
{
	cached_table(relid)->is_valid = false;
	ResetPlanCache();
}

/* Says how to decode a column that was read by deparse_column_read. */
DecodeTarget
column_decode_target(const TableMetadata *table, const ColumnMetadata *column,
					 int position)
{
	int flags = column->mapped.rule->flags;

	return (DecodeTarget){
		.position = position,
		.type = column->local_type,
		.typmod = column->local_typmod,
		.zero_is_null = (flags & TYPE_ZERO_IS_NULL) != 0,
		.invalid_is_null = table->access.invalid_values == INVALID_IS_NULL,
		.invalid_is_replaced =
			table->access.invalid_values == INVALID_IS_REPLACED,
		.form = column->mapped.form,
		.table = table->local_name,
		.column = column->local_name,
		.is_unix_time = (flags & TYPE_UNIX_TIME) != 0,
	};
}
