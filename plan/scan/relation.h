/*-------------------------------------------------------------------------
 *
 * relation.h
 *	  What the planner knows of a relation that a source can produce.
 *
 * This header is shared by the files of plan/.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_PLAN_SCAN_RELATION_H
#define FEDERATE_PLAN_SCAN_RELATION_H

#include "compat.h"
#include "deparse/deparse.h"
#include "plan/planner.h"

#define REASON_PUSHDOWN "pushdown is not \"all\""

/* This is a condition, together with how much of it the source can test. */
typedef struct JudgedClause
{
	RestrictInfo *info;
	Fidelity fidelity;
	const char *reason; /* unless exact */
} JudgedClause;

/*
 * Costs are in PostgreSQL's units, in which handling a local row costs 0.01.
 */
#define ROUND_TRIP_COST 20.0

/*
 * This estimates a statement's result, and the source's work apart from
 * sending it.
 */
typedef struct RemoteWork
{
	double rows;
	Cost startup;
	Cost total;

	/*
	 * A source that has statistics only for its indexes expects this many rows
	 * of a table or a join.  It is 0 where we cannot tell.
	 */
	double blind_rows;
} RemoteWork;

/* These tell EXPLAIN why the work above a relation stays local. */
typedef struct Notes
{
	int id;
	List *items; /* see NoteField */
} Notes;

/*
 * This is the fdw_private of a table, a subquery, a join or an upper relation.
 * Each ForeignPath has one too, as the only element of its fdw_private. The
 * query's targets are filled in last, when the plan is made.
 */
typedef struct RemoteRel
{
	SelectQuery query;
	RemoteWork work;
	double rows; /* of an upper relation, after the local conditions */

	List *judged; /* of JudgedClause: a table's own conditions */
	List *local;  /* of JudgedClause: those that PostgreSQL must test */

	/* These are set in a path that has a runtime filter. */
	struct RuntimeFilter *filter;
	List *filter_columns; /* of packed FilterColumn */

	/* This is true for the scan of a reduction, which chooses its own targets. */
	bool is_reduced;

	Node *split; /* of a parallel path: a packed SplitPlan */

	/* Of a table that may lock its rows late: its row mark's ID; else 0 */
	Index late_mark_id;

	/* The query's LIMIT is one that the executor sets. */
	bool has_open_limit;

	/*
	 * This is true for a join that no other stage can build on, because its rows
	 * are locked or changed.
	 */
	bool is_only_described;

	/* Of such a join in a SELECT: the same done locally, if that can recheck it */
	Path *local_join;

	Notes *notes; /* shared by all copies of the struct */
} RemoteRel;

/* relation.c */
extern void note_our_table(const PlannerInfo *root);
extern RemoteRel *described_rel_of(const RelOptInfo *rel);
extern RemoteRel *remote_rel_of(const RelOptInfo *rel);
extern RemoteRel *remote_rel_create(const SelectQuery *query);
extern RemoteRel *remote_rel_copy(const RemoteRel *remote);
extern RelOptInfo *as_join_rel(const RelOptInfo *rel);
extern PushdownLevel pushdown_level(const SelectQuery *query);
extern bool might_leak(const PlannerInfo *root, const RestrictInfo *info);
extern JudgedClause *judge_clause(const SelectQuery *query, RestrictInfo *info);
extern void distribute_clauses(List *judged, List **sent, List **local);
extern void judge_restrictions(RemoteRel *remote, const RelOptInfo *rel,
							   List **sent);
extern List *clause_infos(List *judged);
extern Notes *new_notes(void);
extern List *make_note(int partner, const char *what, const char *reason);
extern void note_local_join(const RemoteRel *outer, const RemoteRel *inner,
							const char *reason);
extern void note_kept_local(const RemoteRel *remote, const char *what,
							const char *reason);
extern List *collect_targets(const RemoteRel *remote, const PathTarget *target);
extern const ColumnMetadata *column_of(const SelectQuery *query,
									   const Node *expr);

/* cost.c */
extern RemoteWork scan_work(const SelectQuery *query, RelOptInfo *rel,
							List *judged);
extern RemoteWork lookup_work(const RemoteRel *table, RelOptInfo *rel,
							  List *joining);
extern RemoteWork join_work(const RemoteRel *outer, const RemoteRel *inner,
							JoinType jointype, List *restrictlist, double rows);
extern RemoteWork sorted_work(const RemoteRel *input, List *keys, double limit);
extern RemoteWork discounted_work(RemoteWork work);
extern RemoteWork stored_work(RemoteWork work);
extern RemoteWork grouped_work(RemoteWork input, int operations, double groups);
extern RemoteWork computed_work(RemoteWork work, const RemoteSelect *select,
								double rows);
extern bool grouping_is_negligible(RemoteWork input);
extern bool index_gives_order(const SelectQuery *query, List *keys);
extern void cost_remote_path(const RemoteRel *remote, Path *path);

/* scan.c */
extern ForeignPath *make_remote_path(RemoteRel *remote, RelOptInfo *rel,
									 PathTarget *target, List *pathkeys,
									 Relids required_outer);
extern bool sort_keys_from_pathkeys(PlannerInfo *root, RelOptInfo *rel,
									List *pathkeys, List **keys);
extern bool remote_rel_is_async_capable(const RemoteRel *remote);
extern void add_sorted_paths(RemoteRel *remote, RelOptInfo *rel);

/* create.c */
extern bool note_in_plan(Plan *plan, const char *what, const char *reason);
extern List *needed_columns(const RemoteRel *remote, const PathTarget *target);
extern List *plan_direct_statement(const RemoteRel *remote,
								   const RemoteSelect *statement,
								   bool sets_tag);

/* full_join.c */
extern bool join_is_emulated(const Dialect *dialect, JoinType jointype);
extern const char *emulate_full_join(const SelectQuery *query, FromItem *join,
									 List *exprs);
extern RemoteWork emulated_join_work(const RemoteRel *join,
									 const RemoteRel *outer,
									 const RemoteRel *inner,
									 List *restrictlist);

/* lock.c */
extern void consider_late_locks(RemoteRel *remote);
extern bool locks_allow_limit(const SelectQuery *query);
extern bool locks_allow_order(const RemoteRel *remote, List *keys);
extern bool limit_locks_too_many(const RemoteRel *remote);
extern void add_open_limit(RemoteRel *remote, int64 rows);
extern LateLockPlan plan_candidates(RemoteRel *remote, const Path *path,
									bool may_page);
extern Node *plan_locks(RemoteRel *remote, const Path *path);

/* locked_join.c */
extern Path *local_join_path(RelOptInfo *joinrel, RelOptInfo *outerrel,
							 RelOptInfo *innerrel, JoinType jointype,
							 JoinPathExtraData *extra);
extern bool semi_join_is_by_key(PlannerInfo *root, const FromItem *join);
extern const char *add_locked_join_path(const RemoteRel *described,
										RelOptInfo *joinrel);
extern List *plan_whole_rows(RemoteRel *remote);
extern Node *plan_join_locks(RemoteRel *remote, const Path *path);

/* member.c */
extern List *members_of(PlannerInfo *root, const RelOptInfo *rel);
extern Node *for_member(PlannerInfo *root, Node *expr, Relids top,
						Relids member);
extern bool add_row_count(const Node *clause, int64 *total);
extern bool add_bounded_path(const RemoteRel *whole, RelOptInfo *rel);

/* system_columns.c */
extern CtidUse plan_system_columns(PlannerInfo *root, const RelOptInfo *rel,
								   const TableMetadata *table);
extern bool is_remote_system_column(const FromItem *table, AttrNumber attnum);

/* aggregates.c */
extern Aggref *make_aggregate(Oid function, Expr *argument, Expr *filter);
extern Aggref *make_row_count(void);

/* upper.c */
extern Expr *has_any_row(void);

/* runtime_filter.c */
extern bool is_runtime_filter_path(const Path *path);

/* statistics.c */
extern void temper_inequalities(PlannerInfo *root, RelOptInfo *rel);
extern bool count_distinct(PlannerInfo *root, Expr *expr, double *count);
extern double estimate_remote_groups(const SelectQuery *query,
									 RemoteWork input);

/* parallel.c */
extern void add_parallel_path(const RemoteRel *whole, RelOptInfo *rel);
extern void plan_tandem(RemoteRel *remote, const Path *path);

/* set_operation.c */
extern List *result_tlist(const PlannerInfo *root);
extern PathTarget *set_operation_target(PlannerInfo *root,
										const PathTarget *wanted);
extern Path *as_set_operation(PlannerInfo *root, Path *scan,
							  PathTarget *wanted);

/* subquery.c */
extern RemoteRel *whole_subquery(PlannerInfo *subroot);
extern bool is_same_login(const SelectQuery *first, const SelectQuery *second);
extern void adopt_relation(RelOptInfo *rel, RemoteRel *remote);
extern RemoteRel *adopt_subquery(PlannerInfo *root, RelOptInfo *rel,
								 PlannerInfo *subroot, int with_id);
extern const SelectQuery *find_pushed_subquery(const SelectQuery *outer,
											   PlannerInfo *subroot);
extern void absorb_subqueries(PlannerInfo *root, const FromItem *item);

#endif /* FEDERATE_PLAN_SCAN_RELATION_H */
