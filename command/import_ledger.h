/*-------------------------------------------------------------------------
 *
 * import_ledger.h
 *	  Remembering imports, for federate_refresh to repeat.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_IMPORT_LEDGER_H
#define FEDERATE_IMPORT_LEDGER_H

#include "command/import.h"

extern void import_remember(const ForeignServer *server, const Import *import);

/* Of Import, in the order in which they are to be asked about a table. */
extern List *remembered_imports(const ForeignServer *server);

/* The remote schema is NULL if the user named none. */
pg_noreturn extern void reject_not_imported(const ForeignServer *server,
											const char *remote_schema);

#endif /* FEDERATE_IMPORT_LEDGER_H */
