/*-------------------------------------------------------------------------
 *
 * planner.h
 *	  The planner's callbacks, and the plans that it hands to the executor.
 *
 * Plans are copied, cached and sent to parallel workers, so nothing in them
 * may point into a cache. What is not a Node is a struct without pointers,
 * which pack_struct() wraps in one.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_PLAN_PLANNER_H
#define FEDERATE_PLAN_PLANNER_H

#include "deparse/deparse.h"
#include "foreign/fdwapi.h"
#include "nodes/extensible.h"
#include "utils/selfuncs.h"

extern void federateGetForeignRelSize(PlannerInfo *root, RelOptInfo *rel,
									  Oid relid);
extern void federateGetForeignPaths(PlannerInfo *root, RelOptInfo *rel,
									Oid relid);
extern void federateGetForeignJoinPaths(PlannerInfo *root, RelOptInfo *joinrel,
										RelOptInfo *outerrel,
										RelOptInfo *innerrel, JoinType jointype,
										JoinPathExtraData *extra);
extern void federateGetForeignUpperPaths(PlannerInfo *root,
										 UpperRelationKind kind,
										 RelOptInfo *input_rel,
										 RelOptInfo *output_rel, void *extra);
extern ForeignScan *federateGetForeignPlan(PlannerInfo *root, RelOptInfo *rel,
										   Oid relid, ForeignPath *path,
										   List *tlist, List *scan_clauses,
										   Plan *outer_plan);
extern bool federateIsForeignScanParallelSafe(PlannerInfo *root,
											  RelOptInfo *rel,
											  RangeTblEntry *entry);
extern bool federateIsForeignPathAsyncCapable(ForeignPath *path);

/* The hooks in federate_fdw.c call these. */
extern bool query_has_our_tables(const PlannerInfo *root);
extern bool supply_source_statistics(PlannerInfo *root, RangeTblEntry *entry,
									 AttrNumber attnum, VariableStatData *data);
extern void consider_append_members(PlannerInfo *root, const RelOptInfo *rel,
									const RangeTblEntry *entry);
extern void consider_subquery(PlannerInfo *root, RelOptInfo *rel,
							  const RangeTblEntry *entry);
extern void consider_with_query(PlannerInfo *root, RelOptInfo *rel,
								const RangeTblEntry *entry);
extern void consider_with_query_join(const PlannerInfo *root,
									 RelOptInfo *joinrel,
									 const RelOptInfo *outer,
									 const RelOptInfo *inner);
extern void consider_union_all(PlannerInfo *root, RelOptInfo *rel,
							   const RangeTblEntry *entry);
extern void consider_set_operation(PlannerInfo *root, RelOptInfo *rel);
extern void consider_runtime_filters(PlannerInfo *root, RelOptInfo *joinrel,
									 RelOptInfo *outer, RelOptInfo *inner,
									 JoinType type, JoinPathExtraData *extra);
extern void consider_reductions(PlannerInfo *root, UpperRelationKind kind,
								RelOptInfo *input, RelOptInfo *output,
								void *extra);
extern void add_look_aheads(PlannerInfo *root, RelOptInfo *rel);

/* These take the place of an optional condition's index, and of a link. */
#define NO_CONDITION (-1)
#define NO_LINK		 (-1)

/* These are the properties of a scan that are plain values. */
typedef struct ScanSettings
{
	Oid serverid;
	Oid userid;	 /* InvalidOid for the current user */
	int dialect; /* index in all_dialects */
	int traits;	 /* of its variant */
	int version;

	/* The planner's estimate lets a driver choose how to fetch. */
	double expected_rows;

	/* This is true under a local LIMIT or a cursor. */
	bool may_stop_early;
	int float_columns;
	int fetch_size;
	bool is_async_capable;

	CtidUse ctid_use; /* CTID_UNUSED unless it returns a table's own rows */

	/* The statement locks or changes rows. */
	bool writes;

	/* The rows that it changes count towards the command's tag. */
	bool sets_tag;

	/* Another part of the local statement writes one of its tables. */
	bool has_overlaps;

	/* One of its parameters gets its value from another plan node. */
	bool needs_running_plan;

	/* This many optional conditions come first among the placeholders. */
	int optional_conds;

	/* The executor may set its LIMIT through this parameter; else it is -1. */
	int limit_parameter;

	/* This is the KeyPlan.link of its runtime filter, if it has one. */
	int keys_link;

	/* The notes of other scans refer to this one by this number. */
	int notes_id;
} ScanSettings;

/*
 * This records the type that a statement took a remote column to have. The
 * executor compares it with what the source reports, since the SQL may be
 * wrong for another type.
 */
typedef struct ColumnAssumption
{
	Oid relid; /* InvalidOid for a computed value */
	NameData table;
	NameData column;

	bool is_checked;
	ValueClass class;
	Oid type;
	int32 typmod;
	int size;
	int scale;
	bool is_read_bare;
	bool not_null;
} ColumnAssumption;

/* For a scan whose rows LockRows has us lock by key; see plan/modify/lock.c. */
typedef struct LateLockPlan
{
	char lock[NAMEDATALEN]; /* what follows the SELECT that locks */
	int64 rows_wanted;		/* by a constant LIMIT and OFFSET; else 0 */

	/* Every row of the scan reaches LockRows, and in the scan's order. */
	bool locks_ahead;

	/* The rows of LockRows are those that the statement returns. */
	bool is_top_level;

	int64 page_rows; /* the scan's first LIMIT, or 0 if it has none */
} LateLockPlan;

/* A List with these elements tells how a join's scan forms a table's whole row. */
typedef enum WholeRowField
{
	WHOLE_ROW_POSITION,	  /* an Integer: its place in the scan's tuple */
	WHOLE_ROW_COLUMNS,	  /* the place of each column, or -1 if it is dropped */
	WHOLE_ROW_IS_OPTIONAL /* a Boolean: only NULLs mean that there is no row */
} WholeRowField;

/* This records that a statement reads a table's ctid. */
typedef struct CtidAssumption
{
	Oid relid;
	bool is_unique;
} CtidAssumption;

/* This tells how to decode one column of the source's result. */
typedef struct ResultColumn
{
	OutputRole role;
	int value_position; /* of the value that a scale or a divisor belongs to */

	/* Its position is in the scan's tuple, and its names are in "assumed". */
	DecodeTarget target;
	ColumnAssumption assumed;
} ResultColumn;

/* A note tells why some work was not sent.  It is a List with these elements. */
typedef enum NoteField
{
	NOTE_PARTNER, /* an Integer: the notes_id of a join's other side, or 0 */
	NOTE_WORK,	  /* a String, such as "JOIN" or "ORDER BY" */
	NOTE_REASON
} NoteField;

#define REASON_CHEAPER "it is estimated to be cheaper here"

/*
 * This is a ForeignScan's fdw_private, unpacked. The elements of its Lists are
 * packed structs and Strings.
 */
typedef struct ScanPlan
{
	const ScanSettings *settings;
	Sql *sql;
	List *results; /* of ResultColumn */

	const char *probe; /* see RemoteSelect */
	List *probed;	   /* of ColumnAssumption */
	List *ctids;	   /* of CtidAssumption */

	List *filter_columns; /* of FilterColumn; NIL without a runtime filter */
	Node *split;	  /* a SplitPlan; NULL unless it may be read in pieces */
	Node *late_locks; /* a LateLockPlan; or NULL */
	List *whole_rows; /* see WholeRowField; in the order of the row marks */
	List *branch;	  /* a BranchPlan; NIL unless it may be repeated */

	List *relids; /* the OIDs of its tables */

	/* For EXPLAIN */
	List *tables;
	List *reasons;	 /* one for each of the node's own conditions */
	List *rechecked; /* of int: the conditions among those that are sent too */
	List *notes;
	List *
		subplans; /* of int: the plan_ids of subqueries that only the source runs */
} ScanPlan;

extern ScanPlan scan_plan_unpack(const List *packed);
extern bool is_our_scan(const Plan *plan);
extern List *plan_children(const Plan *plan);

/*
 * Returns the place of an attribute in a table's decoded row, where the system
 * columns follow all the others.
 */
static inline int
attribute_position(AttrNumber attnum, int ncolumns)
{
	Assert(attnum != InvalidAttrNumber);
	return (attnum > 0 ? attnum : ncolumns - attnum) - 1;
}

/* Returns the product that the scan's statement was written for. */
static inline Product
scan_product(const ScanSettings *settings)
{
	return (Product){
		dialect_variant(all_dialects[settings->dialect], settings->traits),
		settings->version};
}

/*
 * This is the cost of writing, sending, parsing and looking up one join key.
 */
#define KEY_COST 0.15

/* This describes one key of a join, as one foreign scan filters by it. */
typedef struct FilterColumn
{
	/* This is its index among the keys that are collected. */
	int key;
	NameData label;

	/*
	 * If the scan reads a partition, and the key is one of its columns, this
	 * is that column. Otherwise it is 0.
	 */
	AttrNumber bounded;

	/*
	 * These are indexes of optional conditions. A range takes two, beginning
	 * with its lower bound, and is NO_CONDITION if the source cannot test it.
	 */
	int list;
	int range;

	double max_keys; /* beyond this, a list costs more than it saves */
	bool may_split;	 /* the list may be spread over several statements */
} FilterColumn;

/* The nodes Join Keys and Keys First have this as their custom_private. */
typedef struct KeyPlan
{
	/* This executor parameter points at the state of the Join Keys node. */
	int link;

	/* This is the largest max_keys of any FilterColumn. */
	double max_keys;

	/* It is worth reading this many rows ahead for the sake of their keys. */
	double max_rows;
} KeyPlan;

/*
 * Join Keys passes on the rows of one side of a join, and collects their keys.
 */
extern const CustomScanMethods join_keys_methods;

/*
 * Keys First stands above a join that hashes the foreign side, and has the
 * keys collected before the join starts.
 */
extern const CustomScanMethods keys_first_methods;

/* Look Ahead passes on the rows that drive a loop, and knows the next ones. */
extern const CustomScanMethods look_ahead_methods;

/* A batch unites at most this many of a scan's statements. */
#define MAX_BRANCHES 400

/* These are the parameters that a branch has beyond its scan's. */
#define BRANCH_NUMBER (-1)
#define BRANCH_LIMIT  (-2)

/* This is a scan's statement as a part of a batch; see plan/batch/branch.c. */
typedef struct BranchPlan
{
	const char *refusal; /* if set, the scan cannot go in batches */
	Sql *sql;

	/* Each parameter has its index among the scan's here, or one of the above. */
	List *sources;
	int max_branches;
	bool is_ranked; /* its number is followed by each row's place in it */
} BranchPlan;

extern BranchPlan branch_plan_unpack(const List *packed);

/* Finish Aggregate gives a reduction's results the names that the query has for them. */
extern const CustomScanMethods finish_aggregate_methods;

/* Repeat Rows returns each group of a reduction once for each of its rows. */
extern const CustomScanMethods repeat_rows_methods;

/*
 * These are the indexes of the optional conditions that restrict a
 * scan to one piece of its table.
 */
typedef struct Cuts
{
	int from; /* NO_CONDITION if the table cannot be cut this way */
	int before;
	int first; /* "before" for the first piece, which also gets the NULLs */
} Cuts;

/* This lists the ways in which a scan may divide its table. */
typedef struct SplitPlan
{
	bool shares_snapshot;
	Cuts by_block;
	Cuts by_key;

	AttrNumber key;
	Oid key_type; /* of the values that it is cut at: bigint or numeric */
	bool key_is_indexed;
} SplitPlan;

#endif /* FEDERATE_PLAN_PLANNER_H */
