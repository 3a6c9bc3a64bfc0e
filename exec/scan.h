/*-------------------------------------------------------------------------
 *
 * scan.h
 *	  The executor's callbacks and hooks for foreign scans.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_EXEC_SCAN_H
#define FEDERATE_EXEC_SCAN_H

#include "executor/execdesc.h"
#include "foreign/fdwapi.h"

extern void federateBeginForeignScan(ForeignScanState *node, int eflags);
extern TupleTableSlot *federateIterateForeignScan(ForeignScanState *node);
extern void federateReScanForeignScan(ForeignScanState *node);
extern void federateEndForeignScan(ForeignScanState *node);
extern void federateForeignAsyncRequest(AsyncRequest *request);
extern void federateForeignAsyncConfigureWait(AsyncRequest *request);
extern bool federateRecheckForeignScan(ForeignScanState *node,
									   TupleTableSlot *slot);
extern Size federateEstimateDSMForeignScan(ForeignScanState *node,
										   ParallelContext *context);
extern void federateInitializeDSMForeignScan(ForeignScanState *node,
											 ParallelContext *context,
											 void *space);
extern void federateReInitializeDSMForeignScan(ForeignScanState *node,
											   ParallelContext *context,
											   void *space);
extern void federateInitializeWorkerForeignScan(ForeignScanState *node,
												shm_toc *contents, void *space);
extern void federateExplainForeignScan(ForeignScanState *node,
									   struct ExplainState *es);

/* This counts the scans that the backend has begun. */
extern uint64 scans_begun;

extern void link_merged_scans(PlanState *top);
extern void link_repeated_scans(QueryDesc *query, bool may_stop_early);
extern void begin_counted_run(QueryDesc *query, uint64 count);
extern void end_counted_run(const QueryDesc *query);

#endif /* FEDERATE_EXEC_SCAN_H */
