/*-------------------------------------------------------------------------
 *
 * batch.h
 *	  Planning for scans that are repeated for each row of another node.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_PLAN_BATCH_BATCH_H
#define FEDERATE_PLAN_BATCH_BATCH_H

#include "plan/planner.h"
#include "plan/scan/relation.h"

/* branch.c */
extern const char *server_batch_refusal(const SelectQuery *query);
extern List *plan_branch(const RemoteRel *remote, const RemoteSelect *select);

#endif /* FEDERATE_PLAN_BATCH_BATCH_H */
