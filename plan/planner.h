/*-------------------------------------------------------------------------
 *
 * planner.h
 *	  The planner's callbacks and hooks.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_PLAN_PLANNER_H
#define FEDERATE_PLAN_PLANNER_H

#include "foreign/fdwapi.h"

extern void plan_table_size(PlannerInfo *root, RelOptInfo *rel, Oid relid);
extern void plan_table_paths(PlannerInfo *root, RelOptInfo *rel, Oid relid);
extern void plan_join_paths(PlannerInfo *root, RelOptInfo *joinrel,
							RelOptInfo *outerrel, RelOptInfo *innerrel,
							JoinType jointype, JoinPathExtraData *extra);
extern void plan_upper_paths(PlannerInfo *root, UpperRelationKind kind,
							 RelOptInfo *input_rel, RelOptInfo *output_rel,
							 void *extra);
extern ForeignScan *plan_create_scan(PlannerInfo *root, RelOptInfo *rel,
									 Oid relid, ForeignPath *path, List *tlist,
									 List *scan_clauses, Plan *outer_plan);
extern bool plan_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel,
								  RangeTblEntry *entry);
extern bool plan_is_async_capable(ForeignPath *path);

extern void install_statistics_hook(void);
extern void install_subquery_hook(void);
extern void install_union_grouping(void);
extern void install_runtime_filters(void);

#endif /* FEDERATE_PLAN_PLANNER_H */
