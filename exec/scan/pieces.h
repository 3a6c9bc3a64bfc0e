/*-------------------------------------------------------------------------
 *
 * pieces.h
 *	  Reading one table in pieces, on several connections.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_EXEC_SCAN_PIECES_H
#define FEDERATE_EXEC_SCAN_PIECES_H

#include "exec/scan/remote_scan.h"

/* This stands for the open end of the first or the last piece. */
#define NO_CUT ((NullableDatum){.isnull = true})

/* This is a remote snapshot that other sessions can import. */
typedef struct SharedSnapshot
{
	char name[NAMEDATALEN]; /* empty if there is none */
	double blocks; /* of the table, or 0 if it cannot be read by blocks */
} SharedSnapshot;

extern const SplitPlan *split_plan(const RemoteScan *scan);
extern const TableMetadata *scanned_table(const RemoteScan *scan);
extern bool export_snapshot(const RemoteScan *scan, SharedSnapshot *snapshot);
extern char *import_statement(const RemoteScan *scan,
							  const SharedSnapshot *snapshot);
extern char *piece_statement(const RemoteScan *scan, Cuts cuts,
							 NullableDatum start, NullableDatum end);

#endif /* FEDERATE_EXEC_SCAN_PIECES_H */
