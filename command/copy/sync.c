/*-------------------------------------------------------------------------
 *
 * sync.c
 *	  federate_sync, which brings a copy up to date.
 *
 * A sync first refreshes the foreign tables. It then collects the changed rows
 * of all tables, under one snapshot of each source, and only afterwards alters
 * and writes to the copy. The copy is locked against other writers, but not
 * against readers, unless a column has to be changed.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "command/copy/copy.h"
#include "command/import.h"
#include "commands/comment.h"
#include "commands/tablecmds.h"
#include "executor/spi.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

PG_FUNCTION_INFO_V1(federate_sync);

/* Locks a table of the copy, and checks that the user may sync it. */
static void
lock_copied_table(const Copy *copy, const TableState *state)
{
	RangeVar *name = makeRangeVar(copy->into_schema, state->table_name, -1);
	Oid relid = RangeVarGetRelidExtended(name, ShareRowExclusiveLock, 0,
										 RangeVarCallbackOwnsRelation, NULL);

	if (get_rel_relkind(relid) != RELKIND_RELATION)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a table", state->table_name));
	if (check_enable_rls(relid, InvalidOid, false) == RLS_ENABLED)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot sync table \"%s\" while row-level security applies to its owner",
				state->table_name));
}

/* Returns true if the copy has all columns, with the foreign table's types. */
static bool
has_same_columns(const CopyTable *table)
{
	for (int i = 0; i < table->ncolumns; i++)
	{
		const CopyColumn *column = &table->columns[i];

		if (column->attnum == InvalidAttrNumber ||
			get_atttype(table->relid, column->attnum) !=
				column->metadata->local_type)
			return false;
	}
	return true;
}

/* The RowConsumer that adds a row to a Digest. */
static void
digest_row(CopyTable *table, Datum *values, bool *isnull, ItemPointer tid,
		   void *arg)
{
	Digest *digest = arg;

	digest->rows++;
	digest->sum += row_hash(table, values, isnull);
}

/*
 * Returns the digest of the copy's rows. It equals no other if the columns
 * differ.
 */
static Digest
local_digest(CopyTable *table)
{
	Digest digest = {0};

	if (!has_same_columns(table))
		return (Digest){-1};
	read_local_rows(table, digest_row, &digest);
	return digest;
}

static bool
same_digest(Digest left, Digest right)
{
	return left.rows == right.rows && left.sum == right.sum;
}

/* The RowConsumer for a table that is read whole. */
static void
take_row(CopyTable *table, Datum *values, bool *isnull, ItemPointer tid,
		 void *arg)
{
	sample_keys(table, values, isnull);
	store_new_row(table, values, isnull);
}

/*
 * Collects all of the source's rows, and keeps them unless the copy has the
 * same.
 */
static void
read_whole_table(Copy *copy, CopyTable *table, Digest local)
{
	Stream *checksums;

	discard_changes(table);
	table->digest = (Digest){0};
	table->new_rows = row_store_create();
	copy->rows_expected = (double) copy->rows_read + table->metadata->rows;
	read_source_rows(copy, table, NULL, take_row, NULL);
	if (same_digest(local, table->digest))
		discard_changes(table);

	if ((checksums = checksums_begin(table)) != NULL)
		checksums_finish(table, checksums);
}

/*
 * Collects a table's changed rows. We read the copy while the source computes
 * its checksums.
 */
static void
find_changes(Copy *copy, CopyTable *table)
{
	Stream *summary;
	Digest local;

	table->snapshot = remote_snapshot(table->remote);
	summary = has_same_columns(table) ? summary_begin(table) : NULL;
	local = local_digest(table);
	if (summary == NULL || !read_changed_ranges(copy, table, summary, local))
		read_whole_table(copy, table, local);
}

/* Adds a new column of the foreign table to the copy. */
static void
add_column(CopyTable *table, CopyColumn *column, const char *type)
{
	Oid source = table->metadata->relid;

	run_counted(psprintf("ALTER TABLE %s ADD %s %s", table->qualified_name,
						 quote_identifier(column->name), type));
	column->attnum = get_attnum(table->relid, column->name);
	column->is_new = true;
	CreateComments(table->relid, RelationRelationId, column->attnum,
				   GetComment(source, RelationRelationId,
							  get_attnum(source, column->name)));
}

/*
 * Gives a column the foreign table's new type, unless the user has chosen
 * another. "given" is the type that we last gave it. Returns the one to
 * remember.
 */
static const char *
follow_type(const CopyTable *table, const CopyColumn *column, const char *given,
			const char *type)
{
	const char *name = quote_identifier(column->name);
	Relation relation = table_open(table->relid, NoLock);
	char *present = column_type_name(
		TupleDescAttr(RelationGetDescr(relation), column->attnum - 1));
	bool same_base = get_atttype(table->relid, column->attnum) ==
					 column->metadata->local_type;
	char *refusal;

	table_close(relation, NoLock);
	if (strcmp(present, type) == 0 || strcmp(present, given) != 0)
		return type;

	/*
	 * Rows are known by their ctid only if no type has changed, but a new
	 * length may rewrite the table too.
	 */
	Assert(table->old_rows == NULL);
	refusal = attempt_sql(psprintf(
		"ALTER TABLE %s ALTER %s TYPE %s%s", table->qualified_name, name, type,
		same_base ? "" : psprintf(" USING %s::%s", name, type)));
	if (refusal == NULL)
		return type;
	ereport(WARNING,
			errmsg("could not change column \"%s\" of table \"%s\" to type %s",
				   column->name, table->state.table_name, type),
			errdetail_internal("%s", refusal));
	return given;
}

/*
 * Deals with a column that we copied before and do not copy now. Returns true
 * if it is to be remembered.
 */
static bool
leave_column(const CopyTable *table, const char *name)
{
	AttrNumber attnum = get_attnum(table->relid, name);

	if (get_attnum(table->metadata->relid, name) != InvalidAttrNumber)
	{
		ereport(
			NOTICE,
			errmsg(
				"table \"%s\" no longer has column \"%s\", which is therefore not synced",
				table->state.table_name, name));
		return true;
	}
	if (attnum == InvalidAttrNumber)
		return false;

	ereport(
		WARNING,
		errmsg("column \"%s\" of table \"%s\" is gone at the source", name,
			   table->state.table_name),
		errdetail("The copy keeps the column, but it is no longer synced."));
	if (column_is_not_null(table->relid, attnum))
		(void) attempt_sql(psprintf("ALTER TABLE %s ALTER %s DROP NOT NULL",
									table->qualified_name,
									quote_identifier(name)));
	return false;
}

/*
 * Alters the copy's columns so that they can take the rows that were read. No
 * column is dropped.
 */
static void
follow_columns(CopyTable *table)
{
	List *before = table->state.columns;
	List *after = NIL;

	for (int i = 0; i < table->ncolumns; i++)
	{
		CopyColumn *column = &table->columns[i];
		const char *type =
			column_type_name(TupleDescAttr(table->descriptor, i));
		const char *given = option_is_set(before, column->name)
								? option_text(before, column->name)
								: NULL;

		if (column->attnum == InvalidAttrNumber)
			add_column(table, column, type);
		else if (given != NULL && strcmp(given, type) != 0 &&
				 table->old_rows == NULL)
			type = follow_type(table, column, given, type);
		else if (given != NULL)
			type = given;
		table->has_new_state |= given == NULL || strcmp(given, type) != 0;
		after = option_append(after, column->name, type);
	}
	foreach_node(DefElem, column, before)
	{
		if (!option_is_set(after, column->defname) &&
			leave_column(table, column->defname))
			after = lappend(after, column);
	}
	table->has_new_state |= list_length(before) != list_length(after);
	table->state.columns = after;

	foreach_ptr(char, name, allow_nulls(table))
		ereport(WARNING,
				errmsg("dropped NOT NULL from column \"%s\" of table \"%s\"",
					   name, table->state.table_name),
				errdetail("Some of the source's values now read as NULL."));
}

/* Returns true if a foreign key's action may have changed the table's rows. */
static bool
has_referential_actions(const CopyTable *table)
{
	return run_counted(psprintf(
			   "SELECT FROM pg_catalog.pg_constraint WHERE conrelid OPERATOR(pg_catalog.=) %u::pg_catalog.oid "
			   "AND (confdeltype OPERATOR(pg_catalog.=) ANY ('{c,n,d}') OR confupdtype OPERATOR(pg_catalog.=) ANY ('{c,n,d}'))",
			   table->relid)) > 0;
}

/*
 * Syncs once more the tables that a foreign key's action has led astray. An
 * action normally finds its work done. But if a referenced value has passed
 * from one row to another, it also hits the rows that now refer to the second.
 */
static void
undo_referential_actions(Copy *copy, List *tables)
{
	bool may_have_acted = false;

	foreach_ptr(CopyTable, table, tables)
		may_have_acted |= table->updated > 0 || table->deleted > 0;

	foreach_ptr(CopyTable, table, may_have_acted ? tables : NIL)
	{
		Digest local;

		if (!has_referential_actions(table))
			continue;
		local = local_digest(table);
		if (local.rows >= 0 && !same_digest(local, table->digest))
			read_whole_table(copy, table, local);
	}
	apply_changes(tables);
}

/*
 * Returns true if the sync has left the table with definitions to carry over.
 */
static bool
lacks_definitions(const CopyTable *table)
{
	for (int i = 0; i < table->ncolumns; i++)
	{
		if (table->columns[i].is_new || table->columns[i].has_new_labels)
			return true;
	}
	return false;
}

/*
 * Runs the checks of deferred constraints that wait on a table, since it cannot
 * be altered before. Those constraints are then deferred again. That may fail,
 * because a name also stands for its namesakes on the schema's other tables.
 */
static void
run_deferred_checks(const CopyTable *table)
{
	int level = pin_settings();
	List *names = NIL;

	run_counted(psprintf(
		"SELECT format('%%s.%%I', connamespace::regnamespace, conname) "
		"FROM pg_constraint WHERE condeferred AND %u IN (conrelid, confrelid)",
		table->relid));
	for (uint64 i = 0; i < SPI_processed; i++)
		names = lappend(names, SPI_getvalue(SPI_tuptable->vals[i],
											SPI_tuptable->tupdesc, 1));
	AtEOXact_GUC(true, level);

	foreach_ptr(char, name, names)
	{
		run_counted(psprintf("SET CONSTRAINTS %s IMMEDIATE", name));
		(void) attempt_sql(psprintf("SET CONSTRAINTS %s DEFERRED", name));
	}
}

/*
 * Refreshes the imported tables of a schema, on the servers that the user may
 * use.
 */
static void
refresh_foreign_tables(const char *schema)
{
	List *servers = NIL;

	foreach_ptr(LocalTable, table, foreign_tables_in(schema))
	{
		Remote remote = {table->serverid, GetUserId()};

		if (list_member_oid(servers, remote.serverid) ||
			!server_is_ours(GetForeignServer(remote.serverid)) ||
			!is_imported(table) || !may_see_definitions(remote))
			continue;
		servers = lappend_oid(servers, remote.serverid);
		refresh_local_schema(GetForeignServer(remote.serverid), schema);
	}
}

/*
 * Returns true if a table of this name, or a copy of this foreign table, is in
 * the list.
 */
static bool
is_copied(List *states, const char *from_schema, const char *name)
{
	foreach_ptr(TableState, state, states)
	{
		if (strcmp(state->from_table, name) == 0 &&
			strcmp(state->from_schema, from_schema) == 0)
			return true;
	}
	return false;
}

/*
 * Returns CopyTables for the foreign tables that a request selects and that
 * have no copy yet. *states grows by those.
 */
static List *
find_new_tables(Copy *copy, const CopyRequest *request, List **states,
				const char *only_table)
{
	List *selected = selected_tables(
		request, foreign_tables_in(request->from_schema), false);
	List *candidates = NIL;
	List *tables;

	foreach_ptr(LocalTable, foreign, selected)
	{
		if (is_copied(*states, request->from_schema, foreign->name) ||
			(only_table != NULL && strcmp(only_table, foreign->name) != 0))
			continue;
		if (!OidIsValid(get_relname_relid(foreign->name, copy->schemaid)))
			candidates = lappend(candidates, foreign);
		else if (!option_bool(foreign->options, "view"))
			ereport(
				WARNING,
				errmsg(
					"skipping table \"%s\", which federate_copy did not create",
					foreign->name),
				errhint(
					"Drop or rename it to have the source's table copied."));
	}

	tables = plan_new_tables(copy, request, selected, candidates);
	foreach_ptr(CopyTable, table, tables)
		*states = lappend(*states, &table->state);
	return tables;
}

/*
 * Returns the exact name of the table that the user means, if it is in the
 * copy.
 */
static char *
resolve_table(char *name, List *states, const char *schema)
{
	char *similar = name;

	foreach_ptr(TableState, state, name != NULL ? states : NIL)
	{
		if (strcmp(state->table_name, name) == 0)
			return name;
		if (pg_strcasecmp(state->table_name, name) == 0 ||
			strcmp(quote_identifier(state->table_name), name) == 0 ||
			strcmp(quote_qualified_identifier(schema, state->table_name),
				   name) == 0)
			similar = state->table_name;
	}
	return similar;
}

/*
 * Opens the copied tables, and returns those that are to be synced. The others
 * are opened only for foreign keys to reference.
 */
static List *
open_tables(Copy *copy, List *requests, List *states, const char *only_table)
{
	List *tables = NIL;

	foreach_ptr(TableState, state, states)
	{
		bool is_wanted =
			only_table == NULL || strcmp(only_table, state->table_name) == 0;
		Oid source = source_of(state);
		CopyTable *table;

		if (!OidIsValid(source) && is_wanted)
			ereport(
				only_table ? ERROR : WARNING, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg(
					"cannot sync table \"%s\", because its foreign table is gone",
					state->table_name),
				errhint("Drop the table if it is no longer needed."));
		if (!OidIsValid(source) ||
			(!is_wanted &&
			 pg_class_aclcheck(source, GetUserId(), ACL_SELECT) != ACLCHECK_OK))
			continue;

		table = open_copy_table(copy, state, source);
		if (table->ncolumns == 0)
			continue;
		foreach_ptr(CopyRequest, request, requests)
		{
			if (strcmp(request->from_schema, state->from_schema) == 0)
				table->options = request->options;
		}
		copy->tables = lappend(copy->tables, table);
		if (is_wanted)
			tables = lappend(tables, table);
	}
	return tables;
}

/*
 * Checks and locks the copy, begins the snapshots, and refreshes the foreign
 * tables.
 */
static void
prepare_sync(const Copy *copy, List *requests, List *states,
			 const char *only_table)
{
	List *sources = NIL;
	List *schemas = NIL;

	foreach_ptr(TableState, state, states)
	{
		Oid source;

		if (only_table != NULL && strcmp(only_table, state->table_name) != 0)
			continue;
		lock_copied_table(copy, state);
		if (OidIsValid(source = source_of(state)))
			sources = lappend(sources, local_table_read(source));
	}
	begin_snapshots(list_delete_ptr(sources, NULL));

	foreach_ptr(CopyRequest, request, requests)
		schemas = list_append_unique(schemas, makeString(request->from_schema));
	foreach_node(String, schema, schemas)
		refresh_foreign_tables(strVal(schema));
}

/* Does the work of federate_sync. */
static void
sync_schema(void *arg)
{
	FunctionCallInfo fcinfo = arg;
	char *into_schema = schema_argument(fcinfo, 0, "into_schema");
	char *only_table = optional_text_argument(fcinfo, 1);
	List *new_tables = NIL;
	List *requests;
	List *states;
	List *tables;
	Copy *copy;

	PreventCommandIfReadOnly("federate_sync()");
	InitMaterializedSRF(fcinfo, 0);
	SPI_connect();
	copy = copy_begin(into_schema, NULL);
	requests = read_copy_requests(into_schema);
	if (requests == NIL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("schema \"%s\" holds no copy", into_schema),
			errhint(
				"Make one with federate_copy(), and give federate_sync() the schema that it went into."));
	states = read_table_states(into_schema);
	only_table = resolve_table(only_table, states, into_schema);
	prepare_sync(copy, requests, states, only_table);

	tables = open_tables(copy, requests, states, only_table);
	foreach_ptr(CopyRequest, request, requests)
		new_tables = list_concat(
			new_tables, find_new_tables(copy, request, &states, only_table));
	if (only_table != NULL && tables == NIL && new_tables == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("the copy in schema \"%s\" has no table \"%s\"",
					   into_schema, only_table));

	create_copies(copy, new_tables, true);
	foreach_ptr(CopyTable, table, tables)
		find_changes(copy, table);
	check_one_snapshot(list_concat_copy(tables, new_tables));

	foreach_ptr(CopyTable, table, tables)
		follow_columns(table);
	apply_changes(tables);
	undo_referential_actions(copy, tables);
	foreach_ptr(CopyTable, table, tables)
	{
		if (!lacks_definitions(table))
			continue;
		run_deferred_checks(table);
		collect_definitions(copy, table);
	}
	tables = list_concat(tables, new_tables);
	finish_copies(copy, tables);

	foreach_ptr(CopyTable, table, tables)
		put_text_row((ReturnSetInfo *) fcinfo->resultinfo,
					 (const char *[]){table->state.table_name,
									  psprintf(INT64_FORMAT, table->inserted),
									  psprintf(INT64_FORMAT, table->updated),
									  psprintf(INT64_FORMAT, table->deleted)});
	SPI_finish();
}

/* SQL function that brings the copy in a schema up to date. */
Datum
federate_sync(PG_FUNCTION_ARGS)
{
	run_as_one_statement(sync_schema, fcinfo);
	return (Datum) 0;
}
