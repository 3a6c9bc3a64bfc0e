/*-------------------------------------------------------------------------
 *
 * refresh.c
 *	  federate_refresh, which updates imported schemas to match the source.
 *
 * A foreign table is tied to its remote table by its options, so it is found
 * wherever it has been moved and whatever it is now called. The remembered
 * imports only decide which new tables are wanted, and under which options.
 *
 * Only PostgreSQL can tell whether a change would break a view, a policy or a
 * function. Each change is therefore simply tried in a subtransaction, and a
 * dry run is a real run that is rolled back.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "command/import.h"
#include "common/config_table.h"
#include "common/strmap.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "options/option.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

/* The state of one call of federate_refresh. */
typedef struct Refresh
{
	ChangeLog log;
	ForeignServer *server;
	Remote remote;
	char *only_schema; /* NULL for all */
	char *only_table;

	/* These options apply to tables that no remembered import covers. */
	Definer defaults;
	MemoryContext scratch; /* reset after each table */
} Refresh;

/* A remembered import, prepared for use. */
typedef struct Target
{
	const Import *import;
	Oid schemaid;
	Definer definer;
	HTAB *selected; /* the remote tables that it takes, by name */
} Target;

/* One remote schema, and the foreign tables that were imported from it. */
typedef struct SchemaState
{
	const char *name;
	const char *only_table; /* NULL for all */
	List *server_tables;	/* all of the server's LocalTables */
	List *targets;
	List *locals;  /* of LocalTable */
	HTAB *copies;  /* lists of those, by remote name */
	List *remotes; /* of RemoteTable */
	bool is_blank; /* the source shows no table at all */

	/* These are the OIDs of the foreign tables that want statistics. */
	List *large_added;
	List *large_kept;
} SchemaState;

/* This struct and the next two carry arguments through attempt(). */
typedef struct NewTable
{
	const Target *target;
	const RemoteTable *table;
	Oid relid; /* the result */
} NewTable;

/* The arguments of the work that is attempted */
typedef struct NewSchema
{
	const ForeignServer *server;
	const Import *import;
} NewSchema;

typedef struct QueryTable
{
	const Refresh *refresh;
	const LocalTable *local;
	RemoteTable *remote;
} QueryTable;

PG_FUNCTION_INFO_V1(federate_refresh);

/* Returns true if a name passes only_schema or only_table. */
static bool
is_asked_for(const char *filter, const char *name)
{
	return filter == NULL || strcmp(filter, name) == 0;
}

static Target *
make_target(const Refresh *refresh, const Import *import, List *tables)
{
	Target *target = palloc(sizeof(Target));
	List *unmatched;

	target->import = import;
	target->schemaid = get_namespace_oid(import->local_schema, false);
	target->definer = definer_create(refresh->remote, import->options);
	target->selected = strmap_create(list_length(tables));
	foreach_ptr(RemoteTable, table,
				select_tables(&target->definer, import, tables, &unmatched))
		strmap_put(target->selected, table->name, table);
	return target;
}

/*
 * Prepares the imports of this schema. LIMIT TO can be resolved only against
 * the whole list of tables, even when one table is refreshed.
 */
static void
read_targets(const Refresh *refresh, SchemaState *state, List *imports)
{
	List *all = refresh->only_table
					? list_tables(refresh->remote, state->name, NULL)
					: state->remotes;

	state->is_blank = all == NIL;
	foreach_ptr(Import, import, imports)
	{
		if (strcmp(import->remote_schema, state->name) == 0)
			state->targets =
				lappend(state->targets, make_target(refresh, import, all));
	}
}

/*
 * Finds the foreign tables that come from this schema, and reads their
 * columns.
 */
static void
read_locals(void *arg)
{
	SchemaState *state = arg;
	List *tables = state->server_tables;

	state->copies = strmap_create(list_length(tables));
	foreach_ptr(LocalTable, table, tables)
	{
		const char *origin = imported_from(table);
		const char *name = remote_table_name(table);

		if (origin == NULL || strcmp(origin, state->name) != 0 ||
			!is_asked_for(state->only_table, name))
			continue;
		local_table_read_columns(table);
		state->locals = lappend(state->locals, table);
		strmap_put(state->copies, name,
				   lappend(strmap_get(state->copies, name), table));
	}
}

/*
 * Returns the import that made a table. One into the table's own schema is
 * preferred, and otherwise any that takes the table will do.
 */
static const Target *
target_of(const SchemaState *state, const LocalTable *table)
{
	const Target *found = NULL;

	foreach_ptr(Target, target, state->targets)
	{
		if (strmap_get(target->selected, remote_table_name(table)) == NULL)
			continue;
		if (target->schemaid == table->schemaid)
			return target;
		if (found == NULL)
			found = target;
	}
	return found;
}

static void
drop_table_work(void *table)
{
	drop_table(table);
}

/*
 * Drops the foreign tables whose remote tables are gone. A source that shows
 * no table at all has more likely lost a grant, so then nothing is dropped.
 */
static void
drop_vanished(const Refresh *refresh, const SchemaState *state)
{
	HTAB *present = strmap_create(list_length(state->remotes));

	foreach_ptr(RemoteTable, table, state->remotes)
		strmap_put(present, table->name, table);

	if (state->is_blank && state->locals != NIL)
	{
		ereport(WARNING,
				errmsg("remote schema \"%s\" shows no tables", state->name),
				errdetail("Its foreign tables were left as they are."));
		return;
	}
	foreach_ptr(LocalTable, table, state->locals)
	{
		Change change;

		if (strmap_get(present, remote_table_name(table)) != NULL)
			continue;
		change = table_change(table, "drop table");
		report_change(&refresh->log, &change, attempt(drop_table_work, table));
	}
}

static void
add_table_work(void *arg)
{
	NewTable *addition = arg;

	addition->relid = define_named_table(
		&addition->target->definer, addition->table,
		makeRangeVar(addition->target->import->local_schema,
					 imported_name(&addition->target->definer, addition->table),
					 -1));
}

/*
 * Returns true if the user has declared this relation as a foreign table for
 * the remote one.
 */
static bool
is_declared_by_hand(const Refresh *refresh, Oid relid,
					const RemoteTable *remote)
{
	const LocalTable *table = local_table_read(relid);

	return table != NULL && table->serverid == refresh->remote.serverid &&
		   !is_imported(table) &&
		   strcmp(remote_table_name(table), remote->name) == 0;
}

/*
 * Imports a new remote table, unless the user has already declared it. Returns
 * the new foreign table, or InvalidOid.
 */
static Oid
add_table(const Refresh *refresh, const Target *target,
		  const RemoteTable *table)
{
	NewTable addition = {target, table};
	char *name = imported_name(&target->definer, table);
	Change change = {
		table->schema, table->name,
		quote_qualified_identifier(target->import->local_schema, name),
		.action = "add table"};

	if (!is_declared_by_hand(refresh, get_relname_relid(name, target->schemaid),
							 table))
		report_change(&refresh->log, &change,
					  attempt(add_table_work, &addition));
	return addition.relid;
}

/* Adds a foreign table to a list that outlives the scratch memory, if it is large. */
static void
note_if_large(const Refresh *refresh, List **large, Oid relid,
			  const RemoteTable *table)
{
	MemoryContext caller =
		MemoryContextSwitchTo(MemoryContextGetParent(refresh->scratch));

	if (OidIsValid(relid) && wants_statistics(&refresh->defaults, table))
		*large = lappend_oid(*large, relid);
	MemoryContextSwitchTo(caller);
}

/*
 * Refreshes the foreign tables for one remote table, and adds one to each
 * local schema that wants it and has none.
 */
static void
refresh_copies(const Refresh *refresh, SchemaState *state, RemoteTable *table)
{
	List *served = NIL;

	foreach_ptr(LocalTable, local,
				(List *) strmap_get(state->copies, table->name))
	{
		const Target *target = target_of(state, local);
		const Definer *definer = target ? &target->definer : &refresh->defaults;

		if (!examine_table(definer, table, local))
			return;
		refresh_table(&refresh->log, definer, local, table);
		note_if_large(refresh, &state->large_kept, local->relid, table);
		served =
			lappend_oid(served, target ? target->schemaid : local->schemaid);
	}
	foreach_ptr(Target, target, state->targets)
	{
		if (strmap_get(target->selected, table->name) == NULL ||
			list_member_oid(served, target->schemaid))
			continue;
		if (!examine_table(&target->definer, table, NULL))
			return;
		note_if_large(refresh, &state->large_added,
					  add_table(refresh, target, table), table);
		served = lappend_oid(served, target->schemaid);
	}
}

/*
 * Refreshes one remote schema. The lists hold all of the server's Imports and
 * LocalTables. Returns true if there was any table to look at, here or at the
 * source.
 */
static bool
refresh_schema(const Refresh *refresh, const char *name, List *imports,
			   List *tables)
{
	SchemaState state = {name, refresh->only_table, tables};

	state.remotes = describe_readable(refresh->remote, name,
									  refresh->only_table, read_locals, &state);
	read_targets(refresh, &state, imports);
	drop_vanished(refresh, &state);
	add_row_estimates(refresh->remote, state.remotes);

	foreach_ptr(RemoteTable, table, state.remotes)
	{
		MemoryContext caller = MemoryContextSwitchTo(refresh->scratch);

		CHECK_FOR_INTERRUPTS();
		refresh_copies(refresh, &state, table);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(refresh->scratch);
	}
	if (!refresh->log.is_dry_run)
		import_statistics(refresh->remote, name, state.large_added,
						  state.large_kept);
	return state.remotes != NIL || state.locals != NIL;
}

static void
add_schema_work(void *arg)
{
	const NewSchema *addition = arg;

	attach_schema(addition->server, addition->import);
}

/* Creates the local schemas for an attached source's new schemas. */
static void
add_schemas(const Refresh *refresh)
{
	List *schemas = describe_schemas(refresh->remote);
	const char *only = refresh->only_schema;
	const RemoteSchema *meant = only ? find_schema(schemas, only) : NULL;

	foreach_ptr(Import, import, missing_schemas(refresh->server, schemas))
	{
		NewSchema addition = {refresh->server, import};
		Change change = {import->remote_schema, NULL,
						 quote_identifier(import->local_schema),
						 .action = "add schema"};

		if (is_asked_for(meant ? meant->name : only, import->remote_schema))
			report_change(&refresh->log, &change,
						  attempt(add_schema_work, &addition));
	}
}

static void
describe_query_work(void *arg)
{
	QueryTable *table = arg;

	table->remote = describe_query_table(
		table->refresh->remote, table->local->options, table->local->name);
	survey_as_declared(table->refresh->remote, table->remote, table->local,
					   true);
}

/*
 * Refreshes the tables that federate_import_query made, which are selected by
 * their local names. Returns true if there was any.
 */
static bool
refresh_queries(const Refresh *refresh, List *tables)
{
	bool found = false;

	foreach_ptr(LocalTable, local, tables)
	{
		QueryTable table = {refresh, local};
		Change change;
		char *refusal;

		if (!is_imported(local) || !option_is_set(local->options, "query") ||
			!is_asked_for(refresh->only_table, local->name))
			continue;
		found = true;
		local_table_read_columns(local);
		change = table_change(local, "alter table");
		refusal = attempt(describe_query_work, &table);
		if (refusal != NULL)
			report_change(&refresh->log, &change, refusal);
		else
			refresh_table(&refresh->log, &refresh->defaults, local,
						  table.remote);
	}
	return found;
}

/*
 * Returns the remote name of the table that the user asked for. A local name
 * is accepted if no imported table has it as its remote name.
 */
static char *
resolve_table(const Refresh *refresh, List *tables)
{
	char *resolved = refresh->only_table;

	foreach_ptr(LocalTable, table, tables)
	{
		const char *origin = imported_from(table);

		if (origin == NULL || !is_asked_for(refresh->only_schema, origin))
			continue;
		if (strcmp(remote_table_name(table), refresh->only_table) == 0)
			return refresh->only_table;
		if (strcmp(table->name, refresh->only_table) == 0)
			resolved = remote_table_name(table);
	}
	return resolved;
}

/*
 * Returns the name of an imported table that differs from the requested one
 * only in letter case, or NULL.
 */
static char *
table_in_other_case(const Refresh *refresh, List *tables)
{
	const char *folded = fold_case(refresh->only_table);

	foreach_ptr(LocalTable, table, tables)
	{
		const char *origin = imported_from(table);

		if (is_imported(table) &&
			is_asked_for(refresh->only_schema, origin ? origin : "") &&
			strcmp(fold_case(remote_table_name(table)), folded) == 0)
			return remote_table_name(table);
	}
	return NULL;
}

/*
 * Refreshes the selected schemas and queries. Returns true if there was any
 * table to look at.
 */
static bool
refresh_tables(const Refresh *refresh, List *imports, List *tables)
{
	bool found = false;

	foreach_ptr(RemoteSchema, schema, imported_schemas(imports, tables))
	{
		if (is_asked_for(refresh->only_schema, schema->name))
			found |= refresh_schema(refresh, schema->name, imports, tables);
	}
	if (refresh->only_schema == NULL)
		found |= refresh_queries(refresh, tables);
	return found;
}

/*
 * Refreshes the table that the user named. The name is first tried as it
 * stands, since only the source can tell whether it is a new table.
 */
static void
refresh_one_table(Refresh *refresh, List *imports, List *tables)
{
	char *similar;

	refresh->only_table = resolve_table(refresh, tables);
	if (refresh_tables(refresh, imports, tables))
		return;

	similar = table_in_other_case(refresh, tables);
	if (similar == NULL)
		ereport(NOTICE,
				errmsg("server \"%s\" has no remote table \"%s\"",
					   refresh->server->servername, refresh->only_table));
	else
	{
		refresh->only_table = similar;
		(void) refresh_tables(refresh, imports, tables);
	}
}

/* Does the work of federate_refresh. */
static void
refresh_server(void *arg)
{
	Refresh *refresh = arg;
	List *tables = local_tables_of_server(refresh->remote.serverid);
	List *imports;

	if (refresh->only_table == NULL)
		add_schemas(refresh);
	imports = remembered_imports(refresh->server);
	if (refresh->only_schema != NULL)
		refresh->only_schema = resolve_imported_schema(
			refresh->server, imports, tables, refresh->only_schema);

	if (refresh->only_table != NULL)
		refresh_one_table(refresh, imports, tables);
	else
		(void) refresh_tables(refresh, imports, tables);
}

/* Locks a server's imports, and returns the state for refreshing them. */
static Refresh
refresh_begin(ForeignServer *server, ChangeLog log)
{
	Refresh refresh = {log, server, {server->serverid, GetUserId()}};

	config_table_lock(server);
	refresh.defaults = definer_create(refresh.remote, NIL);
	refresh.scratch = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw refresh", ALLOCSET_DEFAULT_SIZES);
	return refresh;
}

/* Refreshes the server's tables in one local schema, without a report. */
void
refresh_local_schema(ForeignServer *server, const char *schema)
{
	Refresh refresh = refresh_begin(server, (ChangeLog){NULL});
	Oid schemaid = get_namespace_oid(schema, false);
	List *imports = NIL;
	List *tables = NIL;

	foreach_ptr(Import, import, remembered_imports(server))
	{
		if (strcmp(import->local_schema, schema) == 0)
			imports = lappend(imports, import);
	}

	/* A table that was moved out of the schema must not be imported again. */
	foreach_ptr(LocalTable, table, local_tables_of_server(server->serverid))
	{
		bool is_concerned = table->schemaid == schemaid;

		foreach_ptr(Import, import, imported_from(table) ? imports : NIL)
			is_concerned |=
				strcmp(import->remote_schema, imported_from(table)) == 0;
		if (is_concerned)
			tables = lappend(tables, table);
	}
	(void) refresh_tables(&refresh, imports, tables);
	MemoryContextDelete(refresh.scratch);
}

Datum
federate_refresh(PG_FUNCTION_ARGS)
{
	ForeignServer *server =
		usable_server(required_text_argument(fcinfo, 0, "server"));
	ChangeLog log = {(ReturnSetInfo *) fcinfo->resultinfo,
					 PG_ARGISNULL(3) || PG_GETARG_BOOL(3)};
	Refresh refresh;

	PreventCommandIfReadOnly("federate_refresh()");
	InitMaterializedSRF(fcinfo, 0);
	refresh = refresh_begin(server, log);
	refresh.only_schema = optional_text_argument(fcinfo, 1);
	refresh.only_table = optional_text_argument(fcinfo, 2);

	if (refresh.log.is_dry_run)
		rehearse(refresh_server, &refresh);
	else
		refresh_server(&refresh);
	MemoryContextDelete(refresh.scratch);
	return (Datum) 0;
}
