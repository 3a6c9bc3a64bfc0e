/*-------------------------------------------------------------------------
 *
 * lock.c
 *	  Locking reads: for SELECT FOR UPDATE, and of rows that are to change.
 *
 * A scan normally asks its source to lock the rows as it reads them.  That locks
 * too many if a local condition, a join, a sort or a LIMIT then drops some, and
 * the workers of a job queue would find all jobs taken.  Such a scan locks late:
 * it reads without locks, and PostgreSQL's LockRows node asks us to lock each row
 * that reaches it.  See exec/modify/lock.c.
 *
 * For joins that are sent, see locked_join.c.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/statement/dml.h"
#include "dialect/writes.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/prep.h"
#include "plan/modify/modify.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/lsyscache.h"

/* The first page has this many rows beyond the LIMIT, for those to be skipped. */
#define SPARE_CANDIDATES 100

/*
 * Returns the locking clause for NOWAIT or SKIP LOCKED, or raises an error if
 * the source has none.
 */
static const char *
eager_lock(const TableMetadata *table, bool is_shared, LockWaitPolicy policy)
{
	const WriteRules *rules = table->product.dialect->writes;
	const char *word = policy == LockWaitSkip ? "SKIP LOCKED" : "NOWAIT";

	if (rules == NULL || rules->eager_locks.for_update == NULL ||
		table->product.version < rules->eager_locks.since ||
		(policy == LockWaitSkip && rules->eager_locks.cannot_skip))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("%s is not supported for foreign table \"%s\"", word,
					   table->local_name));
	return fill_template(is_shared ? rules->eager_locks.for_share
								   : rules->eager_locks.for_update,
						 word, NULL);
}

/* Returns the mark of a table that FOR UPDATE or FOR SHARE names, or NULL. */
static PlanRowMark *
locking_mark(const SelectQuery *query)
{
	PlanRowMark *mark =
		get_plan_rowmark(query->root->rowMarks, query->from->relid);

	return mark != NULL && mark->strength != LCS_NONE ? mark : NULL;
}

/* Returns true if the table's conditions give each key column one value. */
static bool
key_is_pinned(const FromItem *from)
{
	Bitmapset *pinned = NULL;

	foreach_ptr(Expr, condition, from->where)
		pinned = bms_add_member(pinned, Max(pinned_attribute(condition), 0));

	for (int i = 0; i < from->table->ncolumns; i++)
	{
		if (from->table->columns[i].key && !bms_is_member(i + 1, pinned))
			return false;
	}
	return table_has_key(from->table);
}

/*
 * Returns true if the source will read the rows in the query's order, without a
 * sort.  That is only sure for the order of the key, if no condition offers
 * another index.
 */
static bool
reads_in_order(const SelectQuery *query)
{
	const FromItem *from = query->from;
	const ColumnMetadata *first;

	if (query->order_by == NIL || key_is_pinned(from))
		return true;

	first = column_of(query,
					  (Node *) ((SortKey *) linitial(query->order_by))->expr);
	if (list_length(query->order_by) > 1 || first == NULL || !first->key ||
		!index_gives_order(query, query->order_by))
		return false;

	foreach_ptr(Node, var,
				pull_var_clause((Node *) from->where, PVC_RECURSE_PLACEHOLDERS))
	{
		const ColumnMetadata *column = column_of(query, var);

		if (column != NULL && column != first && column->indexed)
			return false;
	}
	return true;
}

/* Returns true if the order and the limit of a query with row marks may be sent. */
bool
locks_allow_limit(const SelectQuery *query)
{
	const PlannerInfo *root = query->root;

	return root->parse->commandType == CMD_SELECT &&
		   list_length(root->rowMarks) == 1 && query->from->table != NULL &&
		   writes_have(query->product.dialect, WRITE_LIMITED_LOCKS);
}

/*
 * Returns false for a sort that is better done here.  Where the source locks
 * before it sorts, its sort does not order the locks, and a locking statement
 * cannot be sent again if that sort runs out of memory.
 */
bool
locks_allow_order(const RemoteRel *remote, List *keys)
{
	const SelectQuery *query = &remote->query;

	return locking_mark(query) == NULL || remote->late_mark_id != 0 ||
		   query->root->parse->limitCount != NULL || keys == NIL ||
		   !writes_have(query->product.dialect, WRITE_LOCKS_BEFORE_SORT) ||
		   index_gives_order(query, keys);
}

/* Returns true if a sent LIMIT would lock more rows than locking late does. */
bool
limit_locks_too_many(const RemoteRel *remote)
{
	return remote->late_mark_id != 0 &&
		   writes_have(remote->query.product.dialect,
					   WRITE_LOCKS_BEFORE_SORT) &&
		   !reads_in_order(&remote->query);
}

/* Returns true if the query may leave out some rows that the scan reads. */
static bool
may_drop_rows(const RemoteRel *remote, const PlanRowMark *mark)
{
	const PlannerInfo *root = remote->query.root;

	if (remote->local != NIL ||
		bms_membership(root->all_baserels) == BMS_MULTIPLE)
		return true;

	/* A queue's worker may also fetch one row, and leave it at that. */
	return (root->parse->limitCount != NULL ||
			mark->waitPolicy == LockWaitSkip) &&
		   !key_is_pinned(remote->query.from);
}

/*
 * Returns true for the query of a declared cursor that has an ORDER BY.  If that
 * is sorted here, only LockRows is in time to notice a row that the transaction
 * changes between two fetches.
 */
static bool
is_sorted_cursor(const PlannerInfo *root)
{
	return root->parent_root == NULL && root->tuple_fraction > 0 &&
		   root->query_pathkeys != NIL;
}

/*
 * Returns true if each row can be found again by its key. LockRows has the row
 * only as the parent sees it, so the parent must have the key's columns. A key
 * that no index serves costs a scan for each lock. That is accepted only under
 * a LIMIT, and for a queue, which has no choice.
 */
static bool
can_lock_by_key(const SelectQuery *query, const PlanRowMark *mark)
{
	const TableMetadata *table = query->from->table;
	const Syntax *syntax = query->product.dialect->syntax;
	Oid parent = query->root->simple_rte_array[mark->prti]->relid;
	const KeyMatcher *matcher;
	bool is_indexed = false;

	if ((syntax->for_update == NULL && syntax->table_for_update == NULL) ||
		table->query != NULL || query->from->ctid_use != CTID_UNUSED ||
		(matcher = key_matcher_create(table, stored_columns(table))) == NULL)
		return false;

	foreach_ptr(StoredColumn, column, key_columns(matcher))
	{
		if (get_attnum(parent, column->metadata->local_name) ==
			InvalidAttrNumber)
			return false;
		is_indexed |= column->metadata->indexed;
	}
	return key_is_exact(matcher) &&
		   (is_indexed || table->is_view || mark->waitPolicy == LockWaitSkip ||
			query->root->parse->limitCount != NULL);
}

/*
 * Prepares for a table to lock late, if it might otherwise lock too many rows.
 * Whether it does is settled by plan_locks, once the path is known.
 */
void
consider_late_locks(RemoteRel *remote)
{
	PlannerInfo *root = remote->query.root;
	const PlanRowMark *mark = locking_mark(&remote->query);

	if (mark == NULL ||
		!(may_drop_rows(remote, mark) || is_sorted_cursor(root)) ||
		!can_lock_by_key(&remote->query, mark))
		return;

	remote->late_mark_id = add_late_lock_junk(root, mark);
}

/*
 * Raises an error if a scan that cannot lock late would take all the jobs of a
 * queue to return the first few.
 */
static void
check_queue_locks(const SelectQuery *query, const PlanRowMark *mark)
{
	if (mark->waitPolicy != LockWaitSkip ||
		query->root->parse->limitCount == NULL || key_is_pinned(query->from))
		return;

	if (query->limit == NULL ||
		(query->order_by != NIL &&
		 writes_have(query->product.dialect, WRITE_LOCKS_BEFORE_SORT) &&
		 !index_gives_order(query, query->order_by)))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"this SKIP LOCKED would lock rows of foreign table \"%s\" beyond its LIMIT",
				query->from->table->local_name),
			errdetail(
				"The source cannot pick the rows by itself, and they cannot be locked by a key."),
			errhint(
				"Add a primary key at the source and run federate_refresh(), or set the option \"key\" on the columns that identify a row.  Select those in place of ctid."));
}

/* Returns how many rows the query's LIMIT and OFFSET take, or 0 if unknown. */
static int64
rows_wanted(const Query *parse)
{
	int64 count = 0;

	return parse->limitCount != NULL &&
				   add_row_count(parse->limitCount, &count) &&
				   add_row_count(parse->limitOffset, &count)
			   ? Min(count, PG_INT32_MAX)
			   : 0;
}

/*
 * Gives the query a LIMIT that the executor can change, if the source has one.
 * With 0 rows there is none at first.  The relabeling keeps it from being
 * printed as a constant.
 */
void
add_open_limit(RemoteRel *remote, int64 rows)
{
	SelectQuery *query = &remote->query;
	Const *size = makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
							Int64GetDatum(rows), rows == 0, FLOAT8PASSBYVAL);
	const char *reason;

	query->limit = (Expr *) makeRelabelType((Expr *) size, INT8OID, -1,
											InvalidOid, COERCE_IMPLICIT_CAST);
	remote->has_open_limit = deparse_select(query, &reason) != NULL;
	if (!remote->has_open_limit)
		query->limit = NULL;
}

/*
 * Decides how the scan of a table or a join reads the rows that are locked late,
 * and returns its LateLockPlan without the lock.
 */
LateLockPlan
plan_candidates(RemoteRel *remote, const Path *path, bool may_page)
{
	const SelectQuery *query = &remote->query;
	const PlannerInfo *root = query->root;
	const Query *parse = root->parse;
	const RelOptInfo *rel = path->parent;
	bool is_joined = bms_membership(root->all_baserels) == BMS_MULTIPLE &&
					 !bms_is_subset(root->all_baserels, rel->relids);
	bool is_in_order =
		pathkeys_contained_in(root->query_pathkeys, path->pathkeys);
	LateLockPlan plan = {.rows_wanted = rows_wanted(parse),
						 .is_top_level = root->parent_root == NULL};

	plan.locks_ahead = is_in_order && !is_joined && !IS_OTHER_REL(rel) &&
					   remote->local == NIL && !parse->hasTargetSRFs &&
					   (parse->limitCount == NULL || plan.rows_wanted > 0);

	if (may_page && parse->limitCount != NULL && is_in_order &&
		path->param_info == NULL && query->optional_conds == NIL &&
		(!is_joined || path->pathkeys != NIL) &&
		pushdown_level(query) == PUSHDOWN_ALL)
		add_open_limit(remote, plan.rows_wanted + SPARE_CANDIDATES);
	if (remote->has_open_limit)
		plan.page_rows = plan.rows_wanted + SPARE_CANDIDATES;
	return plan;
}

/*
 * Moves the query's lock from its scan to LockRows, and returns the packed
 * LateLockPlan.
 */
static Node *
lock_late(RemoteRel *remote, PlanRowMark *mark, const Path *path)
{
	SelectQuery *query = &remote->query;
	const char *lock = query->lock;
	LateLockPlan plan;

	make_mark_late(mark, remote->late_mark_id);
	query->locks_rows = false;
	query->lock = query->table_hint = NULL;

	plan = plan_candidates(remote, path, true);
	if (lock != NULL)
		strlcpy(plan.lock, lock, sizeof(plan.lock));
	return pack_struct(&plan, sizeof(plan));
}

/*
 * Adds the lock to the query of one table, as the last step of its planning.
 * Returns a packed LateLockPlan if the rows are locked late, and else NULL.
 */
Node *
plan_locks(RemoteRel *remote, const Path *path)
{
	SelectQuery *query = &remote->query;
	const TableMetadata *table = query->from->table;
	const Dialect *dialect = query->product.dialect;
	PlanRowMark *mark = locking_mark(query);
	bool is_shared = mark != NULL && mark->strength <= LCS_FORSHARE;

	if (mark == NULL && !bms_is_member((int) query->from->relid,
									   query->root->all_result_relids))
		return NULL;
	if (mark != NULL && dialect->session->transactions != TRANSACTIONS_FULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot lock rows in foreign table \"%s\"",
				   table->local_name),
			errdetail("The source has no locks that last for a transaction."));

	query->locks_rows = true;
	query->table_hint = dialect->syntax->table_for_update;
	if (mark != NULL && mark->waitPolicy != LockWaitBlock)
		query->lock = eager_lock(table, is_shared, mark->waitPolicy);
	else if (is_shared && dialect->syntax->for_share != NULL)
		query->lock = dialect->syntax->for_share;
	else
		query->lock = dialect->syntax->for_update;

	if (mark != NULL && remote->late_mark_id == 0)
		check_queue_locks(query, mark);

	/* A path that has taken over the LIMIT has no LockRows above it. */
	if (remote->late_mark_id == 0 || query->limit != NULL ||
		query->offset != NULL)
		return NULL;

	/* A cursor needs no late locks if the source does its sorting. */
	if (!may_drop_rows(remote, mark) &&
		pathkeys_contained_in(query->root->query_pathkeys, path->pathkeys))
		return NULL;
	return lock_late(remote, mark, path);
}
