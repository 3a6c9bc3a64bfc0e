/*-------------------------------------------------------------------------
 *
 * parallel.c
 *	  Planning the scan of one table by several processes or sessions.
 *
 * A source that can share a snapshot is read in parallel wherever that pays.
 * Any other is only if the table asks for it, since each worker may see
 * another state of it. Our other paths are never marked as safe for a worker,
 * because that would keep an Append from running them asynchronously.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "dialect/dialect.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/*
 * A worker has to log in and import the snapshot, which the leader has to
 * export.
 */
#define WORKER_CONNECTION_COST (50 * ROUND_TRIP_COST)

/*
 * PostgreSQL chooses the number of workers by pages, which we reckon from
 * rows.
 */
#define TYPICAL_ROWS_PER_PAGE 60

/*
 * A scan for less than this share of the rows stays serial, as each piece
 * would search the same index.
 */
#define MIN_SHARE_OF_ROWS 0.05

/*
 * A scan is read in tandem if it returns so many values, and at least this share
 * of the rows.  Fewer rows may be found by an index or the source's own workers.
 */
#define MIN_TANDEM_VALUES 2000000
#define MIN_TANDEM_SHARE  0.5

#define NO_CUTS ((Cuts){NO_CONDITION})

/* Allows workers, unless the server limits its connections. */
bool
federateIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *rel,
								  RangeTblEntry *entry)
{
	return server_config(rel->serverid)->max_connections == 0;
}

/*
 * Returns true if workers can import the leader's remote snapshot. With
 * several hosts, a worker may reach another one than the leader.
 */
static bool
can_share_snapshot(const SelectQuery *query)
{
	const SharingRules *rules = query->product.dialect->sharing;

	return rules != NULL && query->product.version >= rules->since &&
		   (query->server->isolation == ISOLATION_SNAPSHOT ||
			query->server->isolation == ISOLATION_LOCAL) &&
		   list_length(query->server->endpoints) <= 1;
}

/* Adds the optional conditions that select a range of the table's blocks. */
static Cuts
add_block_cuts(SelectQuery *query)
{
	const SharingRules *rules = query->product.dialect->sharing;
	int from = list_length(query->optional_conds);

	add_written_optional_cond(query, rules->from_block, INT8OID);
	add_written_optional_cond(query, rules->before_block, INT8OID);
	return (Cuts){from, from + 1, from + 1};
}

/*
 * Rates a column as a key to divide the table by. 0 means that it cannot
 * serve.
 */
static int
key_merit(const ColumnMetadata *column)
{
	if (column->local_name == NULL ||
		!(class_of_type(column->local_type) & CLASSES_EXACT_NUMBER) ||
		!(column->mapped.rule->class & CLASSES_EXACT_NUMBER))
		return 0;
	return 1 + 4 * column->indexed + 2 * (column->distinct == -1) + column->key;
}

/* Returns the best column to divide the table by, or InvalidAttrNumber. */
static AttrNumber
choose_key(const TableMetadata *table)
{
	AttrNumber best = InvalidAttrNumber;
	int best_merit = 0;

	for (AttrNumber attnum = 1; attnum <= table->ncolumns; attnum++)
	{
		int merit = key_merit(&table->columns[attnum - 1]);

		if (merit > best_merit)
		{
			best = attnum;
			best_merit = merit;
		}
	}
	return best;
}

/*
 * Adds one optional comparison on the key. Returns false unless it is exact,
 * since otherwise two pieces could both return a row.
 */
static bool
add_key_cut(SelectQuery *query, const SplitPlan *split, int16 strategy,
			bool with_nulls)
{
	const ColumnMetadata *column = &query->from->table->columns[split->key - 1];
	Oid type = column->local_type;
	Oid family = lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	Expr *key = (Expr *) makeVar((int) query->from->relid, split->key, type,
								 column->local_typmod, InvalidOid, 0);
	Param *bound = optional_cond_value(query, split->key_type);
	Expr *test = make_opclause(
		get_opfamily_member(family, type, split->key_type, strategy), BOOLOID,
		false, key, (Expr *) bound, InvalidOid, InvalidOid);

	if (with_nulls)
		test = make_orclause(list_make2(test, make_is_null(key)));
	return add_optional_cond(query, test, bound) == FIDELITY_EXACT;
}

/*
 * Chooses a key, and adds the optional conditions that select a range of it.
 */
static Cuts
add_key_cuts(SelectQuery *query, SplitPlan *split)
{
	int from = list_length(query->optional_conds);
	const ColumnMetadata *column;

	if ((split->key = choose_key(query->from->table)) == InvalidAttrNumber)
		return NO_CUTS;

	column = &query->from->table->columns[split->key - 1];
	split->key_type = column->local_type == NUMERICOID ? NUMERICOID : INT8OID;
	split->key_is_indexed = column->indexed;

	if (add_key_cut(query, split, BTGreaterEqualStrategyNumber, false) &&
		add_key_cut(query, split, BTLessStrategyNumber, false) &&
		add_key_cut(query, split, BTLessStrategyNumber, true))
		return (Cuts){from, from + 1, from + 2};
	return NO_CUTS;
}

/*
 * Prepares the query for being read in pieces. Returns false if the table
 * cannot be divided.
 */
static bool
plan_split(RemoteRel *remote)
{
	SelectQuery *query = &remote->query;
	const TableMetadata *table = query->from->table;
	SplitPlan split = {can_share_snapshot(query), NO_CUTS, NO_CUTS};

	if (split.shares_snapshot && table->query == NULL && table->rows >= 0)
		split.by_block = add_block_cuts(query);
	if (table->parallel_workers > 0)
		split.by_key = add_key_cuts(query, &split);

	remote->split = pack_struct(&split, sizeof(split));
	return split.by_block.from != NO_CONDITION ||
		   split.by_key.from != NO_CONDITION;
}

/* Returns the number of workers to ask for, which is 0 for a serial scan. */
static int
count_workers(const RemoteRel *remote, RelOptInfo *rel)
{
	int asked = remote->query.from->table->parallel_workers;
	int most = max_parallel_workers_per_gather;

	if (asked >= 0)
		return Min(asked, most);
	if (remote->work.rows < rel->tuples * MIN_SHARE_OF_ROWS)
		return 0;
	return Max(compute_parallel_worker(rel, rel->tuples / TYPICAL_ROWS_PER_PAGE,
									   -1, most),
			   1);
}

/* Returns how many processes share the work, as PostgreSQL reckons it. */
static double
parallel_divisor(int workers)
{
	return workers +
		   (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

/*
 * Sets the costs of a parallel path. We know nothing of spare capacity at the
 * source or on the wire, so only the local work counts as shared, unless the
 * table asks for workers. Whoever has made PostgreSQL's workers free of cost
 * wants them, and gets ours free too.
 */
static void
cost_partial_path(const RemoteRel *remote, Path *path)
{
	double divisor = parallel_divisor(path->parallel_workers);
	bool is_wanted = remote->query.from->table->parallel_workers > 0 ||
					 parallel_setup_cost == 0;
	RemoteRel bare = *remote;
	PathTarget columns = *path->pathtarget;
	Path fetch = *path;
	Cost unshared;

	bare.local = NIL;
	columns.cost = (QualCost){0};
	fetch.pathtarget = &columns;
	cost_remote_path(&bare, &fetch);
	cost_remote_path(remote, path);

	unshared =
		is_wanted ? path->startup_cost + remote->work.total : fetch.total_cost;
	path->total_cost = unshared + (path->total_cost - unshared) / divisor;
	path->rows = clamp_row_est(path->rows / divisor);
	if (!is_wanted)
	{
		path->startup_cost += WORKER_CONNECTION_COST;
		path->total_cost += WORKER_CONNECTION_COST;
	}
}

/* Adds a partial path for a table that can be read in pieces. */
void
add_parallel_path(const RemoteRel *whole, RelOptInfo *rel)
{
	RemoteRel *remote;
	Path *path;
	int workers;

	if (!rel->consider_parallel || !bms_is_empty(rel->lateral_relids) ||
		whole->query.from->ctid_use != CTID_UNUSED ||
		(workers = count_workers(whole, rel)) == 0)
		return;

	remote = remote_rel_copy(whole);
	if (!plan_split(remote))
		return;

	path = (Path *) make_remote_path(remote, rel, rel->reltarget, NIL, NULL);
	path->parallel_aware = path->parallel_safe = true;
	path->parallel_workers = workers;
	cost_partial_path(remote, path);
	add_partial_path(rel, path);
}

/*
 * Prepares the plain scan of a large table for being read on two connections;
 * see exec/scan/tandem.c.  The query's targets must be known. query_timeout would
 * apply to each piece, and also count while a piece waits for its turn.
 */
void
plan_tandem(RemoteRel *remote, const Path *path)
{
	SelectQuery *query = &remote->query;
	const TableMetadata *table = query->from->table;
	SplitPlan split = {true, NO_CUTS, NO_CUTS};

	if (table == NULL || table->query != NULL || path->parallel_aware ||
		path->pathkeys != NIL || path->param_info != NULL ||
		remote->filter != NULL || query->root->rowMarks != NIL ||
		query->root->tuple_fraction > 0 || query->from->ctid_use != CTID_UNUSED)
		return;
	if (remote->work.rows * list_length(query->targets) < MIN_TANDEM_VALUES ||
		remote->work.rows < path->parent->tuples * MIN_TANDEM_SHARE)
		return;
	if (max_parallel_workers_per_gather == 0 || table->parallel_workers == 0 ||
		!can_share_snapshot(query) ||
		query->server->isolation != ISOLATION_LOCAL ||
		query->server->max_connections != 0 ||
		query->server->query_timeout != 0)
		return;

	split.by_block = add_block_cuts(query);
	remote->split = pack_struct(&split, sizeof(split));
}
