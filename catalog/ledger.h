/*-------------------------------------------------------------------------
 *
 * ledger.h
 *	  The extension's own tables.
 *
 * Their columns are text, and the first is a server's name.  Names survive
 * pg_dump and pg_upgrade, where OIDs do not; an event trigger keeps them true.
 * Rights are the caller's to check.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_LEDGER_H
#define FEDERATE_LEDGER_H

#include "foreign/foreign.h"
#include "storage/itemptr.h"

#define LEDGER_SERVER 0

#define FUNCTIONS_LEDGER "federate_functions"
typedef enum FunctionsField
{
	FUNCTIONS_SIGNATURE = 1,
	FUNCTIONS_TEMPLATE
} FunctionsField;

#define IMPORTS_LEDGER "federate_imports"
typedef enum ImportsField
{
	IMPORTS_REMOTE_SCHEMA = 1,
	IMPORTS_LOCAL_SCHEMA,
	IMPORTS_KIND,
	IMPORTS_TABLES,
	IMPORTS_OPTIONS,
	MAX_LEDGER_FIELDS
} ImportsField;

#define ATTACHMENTS_LEDGER "federate_attachments"
typedef enum AttachmentsField
{
	ATTACHMENTS_OPTIONS = 1
} AttachmentsField;

typedef struct LedgerRow
{
	char *fields[MAX_LEDGER_FIELDS];
	ItemPointerData tid;
} LedgerRow;

extern Oid extension_schema(void);
extern Oid ledger_relid(const char *ledger);

/* Of LedgerRow, as last committed: a server's, or all if it is NULL. */
extern List *ledger_read(const char *ledger, const char *server);

/*
 * One transaction at a time may change what is kept about a server.  Raises an
 * error if the server has lost its name by the time that the lock is ours.
 */
extern void ledger_lock(const ForeignServer *server);

/* A change invalidates the ledger's relcache entry in every session. */
extern void ledger_insert(const char *ledger, const LedgerRow *row);
extern void ledger_delete(const char *ledger, LedgerRow *row);

#endif /* FEDERATE_LEDGER_H */
