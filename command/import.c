/*-------------------------------------------------------------------------
 *
 * import.c
 *	  IMPORT FOREIGN SCHEMA and federate_import_query.
 *
 * The callback creates the tables itself, and returns no statements to
 * PostgreSQL. That would accept only CREATE FOREIGN TABLE, which cannot carry
 * comments.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "command/command.h"
#include "command/import.h"
#include "command/user_sql.h"
#include "common/strmap.h"
#include "common/words.h"
#include "compat.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "options/option.h"
#include "utils/memutils.h"

#define TABLES_PER_NOTICE 500

/*
 * Each estimate takes a remote statement.  With more tables than this, they are
 * left for the planner to ask about.
 */
#define MAX_ROW_ESTIMATES 100

/* The argument of estimate_each. */
typedef struct Estimation
{
	Remote remote;
	List *tables;
} Estimation;

PG_FUNCTION_INFO_V1(federate_import_query);

/*
 * Returns the RemoteSchema that the user means, or NULL. An unquoted name
 * arrives in lower case, whatever the source calls it, and a long one arrives
 * cut to the length of an identifier. A near match therefore counts if it is
 * the only one.
 */
RemoteSchema *
find_schema(List *schemas, const char *name)
{
	bool may_be_cut = strlen(name) >= NAMEDATALEN - MAX_MULTIBYTE_CHAR_LEN;
	List *similar = NIL;

	foreach_ptr(RemoteSchema, schema, schemas)
	{
		if (strcmp(schema->name, name) == 0)
			return schema;
		if (strcmp(fold_case(schema->name), fold_case(name)) == 0 ||
			(may_be_cut && strncmp(schema->name, name, strlen(name)) == 0))
			similar = lappend(similar, schema);
	}
	return list_length(similar) == 1 ? linitial(similar) : NULL;
}

/* Like find_schema, but returns the exact name, or raises an error. */
char *
resolve_schema(List *schemas, const char *name)
{
	const RemoteSchema *found = find_schema(schemas, name);
	List *names = NIL;
	const char *nearest;

	if (found != NULL)
		return found->name;

	foreach_ptr(RemoteSchema, schema, schemas)
	{
		if (!schema->is_system)
			names = lappend(names, schema->name);
	}
	nearest =
		list_length(names) == 1 ? linitial(names) : nearest_name(name, names);
	ereport(ERROR, errcode(ERRCODE_FDW_SCHEMA_NOT_FOUND),
			errmsg("schema \"%s\" is not present on the foreign server", name),
			nearest ? errhint("Perhaps you meant the schema \"%s\".", nearest)
					: 0);
}

/* Returns the name that an import gives to the foreign table. */
char *
imported_name(const Definer *definer, const RemoteTable *table)
{
	return local_name(&definer->naming, "",
					  (RemoteName){table->schema, table->name});
}

/* The ways in which a list of tables may name a table, the best first. */
typedef enum Spelling
{
	SPELLING_REMOTE,
	SPELLING_LOCAL,
	SPELLING_FOLDED,
	SPELLING_QUALIFIED,
	NUM_SPELLINGS
} Spelling;

static char *
spell(const Definer *definer, const RemoteTable *table, Spelling spelling)
{
	if (spelling == SPELLING_REMOTE)
		return table->name;
	if (spelling == SPELLING_QUALIFIED)
		return psprintf("%s.%s", table->schema, table->name);
	return spelling == SPELLING_LOCAL ? imported_name(definer, table)
									  : fold_case(table->name);
}

/*
 * Returns a map of the tables that *names lists. The names that match no table
 * are left in *names.
 */
static HTAB *
find_listed(const Definer *definer, List *tables, List **names)
{
	HTAB *listed = strmap_create(list_length(*names));

	for (Spelling spelling = 0; spelling < NUM_SPELLINGS && *names != NIL;
		 spelling++)
	{
		HTAB *by_name = strmap_create(list_length(tables));
		List *unmatched = NIL;

		foreach_ptr(RemoteTable, table, tables)
		{
			char *name = spell(definer, table, spelling);

			strmap_put(by_name, name,
					   lappend(strmap_get(by_name, name), table));
		}
		foreach_ptr(char, name, *names)
		{
			List *matches = strmap_get(by_name, name);

			if (matches == NIL)
				unmatched = lappend(unmatched, name);
			foreach_ptr(RemoteTable, table, matches)
				strmap_put(listed, table->name, table);
		}
		*names = unmatched;
	}
	return listed;
}

/*
 * Returns the tables that the names list if "listed" is true, and otherwise the
 * rest.  The names that match no table are added to *unmatched.
 */
static List *
filter_tables(const Definer *definer, List *tables, List *names, bool listed,
			  List **unmatched)
{
	HTAB *found = find_listed(definer, tables, &names);
	List *selected = NIL;

	foreach_ptr(RemoteTable, table, tables)
	{
		if ((strmap_get(found, table->name) != NULL) == listed)
			selected = lappend(selected, table);
	}
	*unmatched = list_concat(*unmatched, names);
	return selected;
}

/*
 * Returns the RemoteTables that an import takes. *unmatched receives the
 * listed names that match none.
 */
List *
select_tables(const Definer *definer, const Import *import, List *tables,
			  List **unmatched)
{
	List *included = option_names(import->options, "include_tables");

	*unmatched = NIL;
	if (included != NIL)
		tables = filter_tables(definer, tables, included, true, unmatched);
	return filter_tables(definer, tables,
						 import->is_attached
							 ? option_names(import->options, "exclude_tables")
							 : import->table_list,
						 import->is_limited, unmatched);
}

/*
 * Sends a notice for each entry of name_mapping that names nothing, since it
 * is likely a typo.
 */
static void
report_idle_mappings(const Definer *definer, const char *schema, List *tables)
{
	HTAB *by_name = strmap_create(list_length(tables));

	foreach_ptr(RemoteTable, table, tables)
		strmap_put(by_name, table->name, table);

	foreach_ptr(RemoteName, name, definer->naming.mapped)
	{
		const RemoteTable *table;

		if (name->table == NULL || strcmp(name->schema, schema) != 0)
			continue;
		table = strmap_get(by_name, name->table);
		if (table == NULL)
			ereport(
				NOTICE,
				errmsg(
					"name_mapping names table \"%s\", which remote schema \"%s\" does not have",
					name->table, schema));
		else if (name->column != NULL &&
				 find_column(table, name->column) == NULL)
			ereport(
				NOTICE,
				errmsg(
					"name_mapping names column \"%s\", which remote table \"%s\" does not have",
					name->column, name->table));
	}
}

/* Does the same for an entry of type_mapping that is about one of these tables. */
static void
report_idle_type_mappings(const Definer *definer, List *tables)
{
	foreach_ptr(TypeMapping, mapping, definer->type_mappings)
	{
		const char *dot = strrchr(mapping->key, '.');

		foreach_ptr(RemoteTable, table,
					dot != NULL && !mapping->is_used ? tables : NIL)
		{
			if (pg_strcasecmp(pnstrdup(mapping->key, dot - mapping->key),
							  table->name) == 0 &&
				find_column(table, dot + 1) == NULL)
				ereport(
					NOTICE,
					errmsg(
						"type_mapping names column \"%s\", which remote table \"%s\" does not have",
						dot + 1, table->name));
		}
	}
}

static void
table_error_context(void *arg)
{
	errcontext("importing foreign table \"%s\"", ((RemoteTable *) arg)->name);
}

/*
 * Creates a foreign table for each RemoteTable, and reports progress. Returns
 * the OIDs of those that want statistics.
 */
static List *
create_tables(const Definer *definer, char *local_schema, List *tables)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw import", ALLOCSET_DEFAULT_SIZES);
	List *large = NIL;
	int done = 0;

	foreach_ptr(RemoteTable, table, tables)
	{
		ErrorContextCallback frame = {error_context_stack, table_error_context,
									  table};
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		Oid relid;

		CHECK_FOR_INTERRUPTS();
		error_context_stack = &frame;
		relid = define_named_table(
			definer, table,
			makeRangeVar(local_schema, imported_name(definer, table), -1));
		error_context_stack = frame.previous;
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
		if (wants_statistics(definer, table))
			large = lappend_oid(large, relid);

		if (++done % TABLES_PER_NOTICE == 0)
			ereport(NOTICE,
					errmsg("imported %d of %d tables into schema \"%s\"", done,
						   list_length(tables), local_schema));
	}
	MemoryContextDelete(scratch);
	return large;
}

static void
estimate_each(void *arg)
{
	const Estimation *estimation = arg;

	foreach_ptr(RemoteTable, table, estimation->tables)
	{
		if (!table->is_view)
			table->rows =
				estimate_rows(estimation->remote, table->schema, table->name);
	}
}

/*
 * Fills in RemoteTable.rows where the source's list of tables has no counts. A
 * listed table may be unreadable, so a failure here is ignored.
 */
void
add_row_estimates(Remote remote, List *tables)
{
	Estimation estimation = {remote, tables};

	if (remote_product(remote).dialect->catalog->statistics != NULL &&
		list_length(tables) <= MAX_ROW_ESTIMATES)
		(void) try_optional(estimate_each, &estimation);
}

/*
 * Creates the tables of an import, and returns their number.  *unmatched
 * receives the names that it lists in vain.
 */
int
import_run(Remote remote, const Import *import, List **unmatched)
{
	Definer definer = definer_create(remote, import->options);
	List *tables =
		describe_readable(remote, import->remote_schema, NULL, NULL, NULL);
	HTAB *taken = strmap_create(list_length(tables));
	List *wanted = NIL;

	foreach_ptr(RemoteTable, table,
				select_tables(&definer, import, tables, unmatched))
	{
		if (!examine_table(&definer, table, NULL))
			continue;
		claim_name(&definer.naming, "",
				   (RemoteName){table->schema, table->name}, taken);
		wanted = lappend(wanted, table);
	}
	report_idle_mappings(&definer, import->remote_schema, tables);

	add_row_estimates(remote, wanted);
	import_statistics(remote, import->remote_schema,
					  create_tables(&definer, import->local_schema, wanted),
					  NIL);
	report_idle_type_mappings(&definer, tables);
	return list_length(wanted);
}

/* The ImportForeignSchema callback. */
List *
federateImportForeignSchema(ImportForeignSchemaStmt *stmt, Oid serverid)
{
	Remote remote = {serverid, GetUserId()};
	Import import = {
		.local_schema = stmt->local_schema,
		.is_limited = stmt->list_type == FDW_IMPORT_SCHEMA_LIMIT_TO,
		.options = stmt->options,
	};
	List *unmatched;

	foreach_node(DefElem, option, stmt->options)
		option_check(option, ON_IMPORT);
	foreach_node(RangeVar, table, stmt->table_list)
		import.table_list = lappend(import.table_list, table->relname);

	import.remote_schema =
		resolve_schema(describe_schemas(remote), stmt->remote_schema);

	/* A temporary schema ends with its session, and is no other's to fill. */
	if (!isAnyTempNamespace(LookupCreationNamespace(stmt->local_schema)))
		import_remember(GetForeignServer(serverid), &import);
	(void) import_run(remote, &import, &unmatched);
	foreach_ptr(char, name, unmatched)
		ereport(NOTICE, errmsg("remote schema \"%s\" has no table \"%s\"",
							   import.remote_schema, name));
	return NIL;
}

/*
 * Describes the query in these options, and checks that its columns have
 * distinct names.
 */
RemoteTable *
describe_query_table(Remote remote, List *options, char *name)
{
	RemoteTable *table =
		describe_query(remote, table_query(remote.serverid, options));
	const Dialect *dialect = remote_product(remote).dialect;

	table->name = name;
	if (table->columns == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
				errmsg("the query returns no columns"));
	foreach_ptr(RemoteColumn, column, table->columns)
	{
		if (column->name[0] == '\0' ||
			match_column(table, column->name, dialect) != column)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
					errmsg("column %d of the query has no name of its own",
						   column->position),
					errhint("Give it one with AS."));
	}
	return table;
}

/* SQL function that creates a foreign table for a remote query. */
Datum
federate_import_query(PG_FUNCTION_ARGS)
{
	Remote remote = remote_argument(fcinfo);
	RangeVar *name = relation_name_argument(fcinfo, 1, "local_name");
	const char *sql = required_text_argument(fcinfo, 2, "sql");
	List *options = option_append(NIL, "query", sql);
	RemoteTable *table;
	Definer definer;

	/* The source must not see the query of someone who may not send one. */
	check_query_right();
	definer = definer_create(remote, NIL);
	check_is_subquery(sql, definer.product.dialect);
	table = describe_query_table(remote, options, name->relname);
	survey_for_import(&definer, table, table_query(remote.serverid, options));
	PG_RETURN_OID(define_table(&definer, table, name, options));
}
