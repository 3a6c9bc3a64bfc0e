/*-------------------------------------------------------------------------
 *
 * scan.c
 *	  The paths for one foreign table.
 *
 * A table can be read whole, in an order that the plan needs, or once for each
 * outer row of a nested loop. Joins and upper relations make their paths with
 * the functions here too.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/restrictinfo.h"
#include "plan/modify/modify.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/typcache.h"

/*
 * We assume this size for a view or a query, for which the source has no
 * estimate.
 */
#define UNKNOWN_TABLE_ROWS 1000

/* Returns the table of a relation, and the user whose mapping reads it. */
static TableUse
use_of(const PlannerInfo *root, const RelOptInfo *rel)
{
	return (TableUse){root->simple_rte_array[rel->relid]->relid,
					  OidIsValid(rel->userid) ? rel->userid : GetUserId()};
}

/*
 * Returns the metadata of a table. If its source has to be asked, the sources
 * of the query's other tables are asked at the same time, which saves round
 * trips.
 */
static const TableMetadata *
metadata_of(PlannerInfo *root, const RelOptInfo *rel)
{
	TableUse use = use_of(root, rel);
	TableUse *uses;
	int count = 0;

	if (table_metadata_is_cached(use))
		return table_metadata(use.relid, use.userid);

	uses = palloc(root->simple_rel_array_size * sizeof(TableUse));
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		RelOptInfo *other = root->simple_rel_array[i];

		if (other != NULL && IS_SIMPLE_REL(other) &&
			other->rtekind == RTE_RELATION && other->fdwroutine != NULL &&
			other->fdwroutine->GetForeignRelSize == federateGetForeignRelSize &&
			!IS_DUMMY_REL(other) && !root->simple_rte_array[i]->inh &&
			!relation_excluded_by_constraints(root, other,
											  root->simple_rte_array[i]))
			uses[count++] = use_of(root, other);
	}
	table_metadata_gather(uses, count);
	return table_metadata(use.relid, use.userid);
}

/* Sets up the table's RemoteRel, and estimates its size. */
void
federateGetForeignRelSize(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	const TableMetadata *table = metadata_of(root, rel);
	SelectQuery origin = {root, table->product, server_config(rel->serverid),
						  rel->userid};
	RemoteRel *remote = remote_rel_create(&origin);
	FromItem *from = palloc(sizeof(FromItem));

	*from = (FromItem){rel->relids, .relid = rel->relid, .table = table,
					   .ctid_use = plan_system_columns(root, rel, table)};
	remote->query.from = from;
	rel->fdw_private = remote;
	note_our_table(root);

	retype_whole_row(root, rel);
	judge_restrictions(remote, rel, &from->where);
	consider_late_locks(remote);

	/* ANALYZE's count comes first, if there has been one. */
	if (rel->tuples <= 0)
	{
		rel->tuples =
			table->rows >= 0 ? Max(table->rows, 1) : UNKNOWN_TABLE_ROWS;
		temper_inequalities(root, rel);
	}
	set_baserel_size_estimates(root, rel);
	remote->work = scan_work(&remote->query, rel, remote->judged);
}

/*
 * Returns a path for any kind of relation. It has the rows of "rel", and no
 * cost yet.
 */
ForeignPath *
make_remote_path(RemoteRel *remote, RelOptInfo *rel, PathTarget *target,
				 List *pathkeys, Relids required_outer)
{
	ForeignPath *path = makeNode(ForeignPath);

	path->path.pathtype = T_ForeignScan;
	path->path.parent = rel;
	path->path.pathtarget = target;
	path->path.pathkeys = pathkeys;
	path->path.rows = rel->rows;
	path->fdw_private = list_make1(remote);

	if (!bms_is_empty(required_outer))
	{
		path->path.param_info =
			get_baserel_parampathinfo(remote->query.root, rel, required_outer);
		path->path.rows = path->path.param_info->ppi_rows;
	}
	return path;
}

/* Adds a path that returns the relation's own target list. */
static void
add_remote_path(RemoteRel *remote, RelOptInfo *rel, List *pathkeys)
{
	Path *path = (Path *) make_remote_path(remote, rel, rel->reltarget,
										   pathkeys, rel->lateral_relids);

	cost_remote_path(remote, path);
	add_path(rel, path);
}

/*
 * Returns the sort key for a pathkey, or NULL if the relation cannot compute
 * it or it does not use its type's default order.
 */
static SortKey *
key_of_pathkey(PlannerInfo *root, RelOptInfo *rel, PathKey *pathkey)
{
	EquivalenceClass *class = pathkey->pk_eclass;
	EquivalenceMember *member;
	SortKey *key;

	if (class->ec_has_volatile)
		return NULL;

	member = find_computable_ec_member(root, class, rel->reltarget->exprs,
									   rel->relids, false);
	if (member == NULL ||
		pathkey->pk_opfamily !=
			lookup_type_cache(exprType((Node *) member->em_expr),
							  TYPECACHE_BTREE_OPFAMILY)
				->btree_opf)
		return NULL;

	key = palloc(sizeof(SortKey));
	*key = (SortKey){member->em_expr, class->ec_collation,
					 pathkey_is_descending(pathkey), pathkey->pk_nulls_first};
	return key;
}

/* Turns pathkeys into sort keys. Returns false if one of them has none. */
bool
sort_keys_from_pathkeys(PlannerInfo *root, RelOptInfo *rel, List *pathkeys,
						List **keys)
{
	*keys = NIL;
	foreach_node(PathKey, pathkey, pathkeys)
		*keys = lappend(*keys, key_of_pathkey(root, rel, pathkey));
	return !list_member_ptr(*keys, NULL);
}

/*
 * Adds a path with this order, if the source can sort so. With needs_index, it
 * does so only if an index gives the order.
 */
static void
add_sorted_path(RemoteRel *remote, RelOptInfo *rel, List *pathkeys,
				bool needs_index)
{
	RemoteRel *sorted;
	List *keys;

	if (pathkeys == NIL ||
		!sort_keys_from_pathkeys(remote->query.root, rel, pathkeys, &keys) ||
		(needs_index && !index_gives_order(&remote->query, keys)) ||
		!locks_allow_order(remote, keys) ||
		deparse_order_refusal(&remote->query, keys) != NULL)
		return;

	sorted = remote_rel_copy(remote);
	sorted->query.order_by = keys;
	sorted->work = sorted_work(remote, keys, -1);
	if (overlaps_refusal(&sorted->query) == NULL)
		add_remote_path(sorted, rel, pathkeys);
}

/*
 * Adds the orders that merge joins could use. They are worth having only where
 * an index makes them free.
 */
static void
add_merge_join_paths(RemoteRel *remote, RelOptInfo *rel)
{
	PlannerInfo *root = remote->query.root;
	int index = -1;

	while ((index = bms_next_member(rel->eclass_indexes, index)) >= 0)
	{
		EquivalenceClass *class = list_nth(root->eq_classes, index);
		PathKey *pathkey;

		if (!eclass_useful_for_merging(root, class, rel))
			continue;

		pathkey = make_canonical_pathkey(
			root, class, linitial_oid(class->ec_opfamilies), COMPARE_LT, false);
		add_sorted_path(remote, rel, list_make1(pathkey), true);
	}
}

/*
 * Adds the sorted paths that merges of partitions, joins with local tables and
 * local filters can use. The ORDER BY of a query that is sent whole is left to
 * upper.c.
 */
void
add_sorted_paths(RemoteRel *remote, RelOptInfo *rel)
{
	PlannerInfo *root = remote->query.root;

	if (pushdown_level(&remote->query) != PUSHDOWN_ALL ||
		add_bounded_path(remote, rel))
		return;

	add_sorted_path(remote, rel, root->query_pathkeys,
					root->query_pathkeys != root->sort_pathkeys);
	if (IS_SIMPLE_REL(rel))
		add_merge_join_paths(remote, rel);
}

/*
 * Tells generate_implied_equalities_for_column() whether a member is the
 * column *attnum.
 */
static bool
is_given_column(PlannerInfo *root, RelOptInfo *rel, EquivalenceClass *class,
				EquivalenceMember *member, void *attnum)
{
	Expr *expr = member->em_expr;

	if (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return IsA(expr, Var) && ((Var *) expr)->varattno == *(AttrNumber *) attnum;
}

/* Returns the join conditions that could be tested in a scan of this table. */
static List *
movable_join_clauses(PlannerInfo *root, RelOptInfo *rel)
{
	List *clauses = NIL;

	foreach_node(RestrictInfo, info, rel->joininfo)
	{
		if (join_clause_is_movable_to(info, rel))
			clauses = lappend(clauses, info);
	}

	for (AttrNumber attnum = 1;
		 rel->has_eclass_joins && attnum <= rel->max_attr; attnum++)
	{
		/* A partition has no attr_needed of its own. */
		if (IS_OTHER_REL(rel) ||
			rel->attr_needed[attnum - rel->min_attr] != NULL)
			clauses =
				list_concat(clauses, generate_implied_equalities_for_column(
										 root, rel, is_given_column, &attnum,
										 rel->lateral_referencers));
	}
	return clauses;
}

/*
 * Adds a path that looks up the matches of each row of "outer", if the source
 * can test any of the join conditions.
 */
static void
add_parameterized_path(const RemoteRel *remote, RelOptInfo *rel, Relids outer)
{
	RemoteRel *lookup = remote_rel_copy(remote);
	Path *path =
		(Path *) make_remote_path(lookup, rel, rel->reltarget, NIL, outer);
	List *judged = NIL;
	List *sent = NIL;

	foreach_node(RestrictInfo, info, path->param_info->ppi_clauses)
		judged = lappend(judged, judge_clause(&remote->query, info));

	lookup->local = list_copy(remote->local);
	distribute_clauses(judged, &sent, &lookup->local);
	if (sent == NIL)
		return;

	lookup->work = lookup_work(remote, rel, judged);
	lookup->judged = list_concat(judged, remote->judged);
	cost_remote_path(lookup, path);
	add_path(rel, path);
}

/*
 * Adds one parameterized path for each set of relations that the table joins
 * with.
 */
static void
add_parameterized_paths(const RemoteRel *remote, RelOptInfo *rel)
{
	List *tried = NIL;

	foreach_node(RestrictInfo, info,
				 movable_join_clauses(remote->query.root, rel))
	{
		Relids outer = bms_del_members(
			bms_union(info->clause_relids, rel->lateral_relids), rel->relids);
		ParamPathInfo *parameters =
			get_baserel_parampathinfo(remote->query.root, rel, outer);

		if (parameters == NULL || list_member_ptr(tried, parameters))
			continue;
		tried = lappend(tried, parameters);
		add_parameterized_path(remote, rel, outer);
	}
}

/* Returns true if all the tables in the item allow asynchronous scans. */
static bool
is_async_capable(const FromItem *item)
{
	if (item->relid == 0)
		return is_async_capable(item->outer) && is_async_capable(item->inner);
	foreach_ptr(SelectQuery, subquery, subqueries_of(item))
	{
		if (!is_async_capable(subquery->from))
			return false;
	}
	return item->table == NULL ||
		   (item->table->access.async_capable && !item->takes_turns);
}

/*
 * Returns true if the relation may be scanned side by side with others. One
 * that locks or changes rows may not, since that must happen in the order of
 * the plan.
 */
bool
remote_rel_is_async_capable(const RemoteRel *remote)
{
	const PlannerInfo *root = remote->query.root;

	return root->rowMarks == NIL &&
		   !bms_overlap(remote->query.from->relids, root->all_result_relids) &&
		   is_async_capable(remote->query.from);
}

bool
federateIsForeignPathAsyncCapable(ForeignPath *path)
{
	return remote_rel_is_async_capable(linitial(path->fdw_private));
}

/* Adds all the paths for a table. */
void
federateGetForeignPaths(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	RemoteRel *remote = rel->fdw_private;

	add_remote_path(remote, rel, NIL);
	add_sorted_paths(remote, rel);
	if (pushdown_level(&remote->query) != PUSHDOWN_NONE)
	{
		add_parameterized_paths(remote, rel);
		add_parallel_path(remote, rel);
	}
}
