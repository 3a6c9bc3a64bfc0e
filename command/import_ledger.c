/*-------------------------------------------------------------------------
 *
 * import_ledger.c
 *	  Remembering imports, for federate_refresh to repeat.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/json.h"
#include "catalog/ledger.h"
#include "catalog/namespace.h"
#include "command/import_ledger.h"

/* The values of federate_imports.kind */
#define KIND_ATTACH	  "attach"
#define KIND_LIMIT_TO "limit to"
#define KIND_EXCEPT	  "except"

static bool
has_imported_tables(const ForeignServer *server, const Import *import)
{
	Oid schemaid = get_namespace_oid(import->local_schema, false);

	foreach_ptr(LocalTable, table, local_tables_of_server(server->serverid))
	{
		const char *origin = imported_from(table);

		if (table->schemaid == schemaid && origin != NULL &&
			strcmp(origin, import->remote_schema) == 0)
			return true;
	}
	return false;
}

/* Whether two rows agree up to and including this field */
static bool
same_fields(const LedgerRow *left, const LedgerRow *right, int last)
{
	for (int i = 0; i <= last; i++)
	{
		if (strcmp(left->fields[i], right->fields[i]) != 0)
			return false;
	}
	return true;
}

/*
 * Imports into one schema add up.  But whoever has dropped all the tables of
 * the earlier ones is starting afresh, and wants none of them back.
 */
void
import_remember(const ForeignServer *server, const Import *import)
{
	LedgerRow row = {{
		server->servername,
		import->remote_schema,
		import->local_schema,
		import->is_attached	 ? KIND_ATTACH
		: import->is_limited ? KIND_LIMIT_TO
							 : KIND_EXCEPT,
		elements_to_json(import->table_list),
		members_to_json(import->options),
	}};

	ledger_lock(server->serverid);
	foreach_ptr(LedgerRow, old, ledger_read(IMPORTS_LEDGER, server->servername))
	{
		if (same_fields(old, &row, IMPORTS_LOCAL_SCHEMA) &&
			strcmp(old->fields[IMPORTS_KIND], KIND_ATTACH) != 0 &&
			(same_fields(old, &row, IMPORTS_TABLES) ||
			 !has_imported_tables(server, import)))
			ledger_delete(IMPORTS_LEDGER, old);
	}
	ledger_insert(IMPORTS_LEDGER, &row);
}

/* An import that names its tables speaks for them before one that does not. */
List *
remembered_imports(const ForeignServer *server)
{
	List *imports = NIL;

	foreach_ptr(LedgerRow, row, ledger_read(IMPORTS_LEDGER, server->servername))
	{
		Import *import = palloc(sizeof(Import));

		import->remote_schema = row->fields[IMPORTS_REMOTE_SCHEMA];
		import->local_schema = row->fields[IMPORTS_LOCAL_SCHEMA];
		import->is_limited =
			strcmp(row->fields[IMPORTS_KIND], KIND_LIMIT_TO) == 0;
		import->is_attached =
			strcmp(row->fields[IMPORTS_KIND], KIND_ATTACH) == 0;
		import->table_list = json_elements(
			json_parse(row->fields[IMPORTS_TABLES]), "a list of tables");
		import->options = json_members(json_parse(row->fields[IMPORTS_OPTIONS]),
									   "a list of options");
		if (OidIsValid(get_namespace_oid(import->local_schema, true)))
			imports = import->is_limited ? lcons(import, imports)
										 : lappend(imports, import);
	}
	return imports;
}

void
reject_not_imported(const ForeignServer *server, const char *remote_schema)
{
	ereport(
		ERROR, errcode(ERRCODE_FDW_SCHEMA_NOT_FOUND),
		remote_schema != NULL
			? errmsg("schema \"%s\" has not been imported from server \"%s\"",
					 remote_schema, server->servername)
			: errmsg("no schema has been imported from server \"%s\"",
					 server->servername));
}
