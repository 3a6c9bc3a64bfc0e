/*-------------------------------------------------------------------------
 *
 * use.c
 *	  federate_use: a server's schemas first on the search path.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/argument.h"
#include "catalog/namespace.h"
#include "catalog/strmap.h"
#include "command/import_ledger.h"
#include "utils/guc.h"
#include "utils/varlena.h"

PG_FUNCTION_INFO_V1(federate_use);

/* The server's own schema if it has one; otherwise all that hold its tables. */
static List *
schemas_to_use(const ForeignServer *server, const char *remote_schema)
{
	List *exact = NIL;
	List *others = NIL;

	foreach_ptr(Import, import, remembered_imports(server))
	{
		if (remote_schema
				? strcmp(import->remote_schema, remote_schema) == 0
				: strcmp(import->local_schema, server->servername) == 0)
			exact = lappend(exact, import->local_schema);
		else if (remote_schema == NULL ||
				 strcmp(fold_case(import->remote_schema),
						fold_case(remote_schema)) == 0)
			others = lappend(others, import->local_schema);
	}
	if (exact == NIL && others == NIL)
		reject_not_imported(server, remote_schema);
	return exact != NIL ? exact : others;
}

Datum
federate_use(PG_FUNCTION_ARGS)
{
	ForeignServer *server =
		usable_server(required_text_argument(fcinfo, 0, "server"));
	List *first = schemas_to_use(server, optional_text_argument(fcinfo, 1));
	HTAB *seen = strmap_create(0);
	List *rest = NIL;
	StringInfoData path;

	(void) SplitIdentifierString(pstrdup(namespace_search_path), ',', &rest);
	initStringInfo(&path);
	foreach_ptr(char, schema, list_concat(first, rest))
	{
		if (strmap_get(seen, schema) == NULL)
			appendStringInfo(&path, "%s%s", path.len > 0 ? ", " : "",
							 quote_identifier(schema));
		strmap_put(seen, schema, schema);
	}
	(void) set_config_option("search_path", path.data, PGC_USERSET,
							 PGC_S_SESSION, GUC_ACTION_SET, true, 0, false);
	PG_RETURN_TEXT_P(cstring_to_text(path.data));
}
