/*-------------------------------------------------------------------------
 *
 * with_query.c
 *	  WITH queries on our tables that PostgreSQL would store.
 *
 * If all of such a query can be sent, each use of it is adopted like a subquery
 * in FROM, and the planner chooses between sending it and reading stored rows.
 *
 * The stored rows have no statistics, and their number mostly rests on guesses.
 * A few conditions bring the estimate down to one row, and a nested loop that
 * counts on that takes quadratic time.  So we keep such estimates up.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/fmgroids.h"

/* This many rows make a hash join clearly cheaper than comparing all pairs. */
#define LEAST_GUESSED_ROWS 100

/*
 * Returns true if two evaluations of a query might give different rows, even
 * under one snapshot: where it picks among equal rows, or adds floats up.
 */
static bool
may_vary(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
	{
		Query *query = (Query *) node;

		foreach_node(WindowClause, window, query->windowClause)
		{
			if (window->frameOptions & FRAMEOPTION_ROWS)
				return true;
		}
		return query->limitCount != NULL || query->limitOffset != NULL ||
			   query->hasDistinctOn ||
			   query_tree_walker(query, may_vary, NULL, 0);
	}
	if ((IsA(node, Aggref) || IsA(node, WindowFunc)) &&
		(class_of_type(exprType(node)) & CLASSES_FLOAT))
		return true;
	if (IsA(node, WindowFunc))
	{
		const WindowFunc *function = (WindowFunc *) node;

		if (!function->winagg && function->winfnoid != F_RANK_ &&
			function->winfnoid != F_DENSE_RANK_)
			return true;
	}
	return expression_tree_walker(node, may_vary, NULL);
}

/* This is one use of a WITH query. */
typedef struct WithUse
{
	const PlannerInfo *owner; /* the query level that has the WITH clause */
	const CommonTableExpr *definition;
	int plan_id;
	PlannerInfo *subroot;
} WithUse;

/* Fills in *use, or returns false unless the entry reads a planned WITH query. */
static bool
find_with_query(const PlannerInfo *root, const RangeTblEntry *entry,
				WithUse *use)
{
	if (entry->rtekind != RTE_CTE || entry->self_reference)
		return false;
	for (Index level = 0; level < entry->ctelevelsup; level++)
		root = root->parent_root;

	foreach_node(CommonTableExpr, cte, root->parse->cteList)
	{
		int plan_id;

		if (strcmp(cte->ctename, entry->ctename) != 0)
			continue;
		plan_id = list_nth_int(root->cte_plan_ids, foreach_current_index(cte));
		Assert(plan_id > 0);
		*use = (WithUse){root, cte, plan_id,
						 list_nth(root->glob->subroots, plan_id - 1)};
		return true;
	}
	return false;
}

/*
 * Returns why a WITH query whose stages can all be sent has to be stored for
 * this use, or NULL.
 */
static const char *
with_refusal(const PlannerInfo *root, const RelOptInfo *rel, const WithUse *use,
			 const RemoteRel *final)
{
	const Query *statement = use->owner->parse;
	const CommonTableExpr *cte = use->definition;

	if (pushdown_level(&final->query) != PUSHDOWN_ALL)
		return REASON_PUSHDOWN;
	if (cte->cterecursive || cte->ctematerialized == CTEMaterializeAlways)
		return "it is recursive or MATERIALIZED";
	if (use->owner->parent_root != NULL)
		return "it belongs to a subquery";
	if (statement->commandType != CMD_SELECT || statement->hasModifyingCTE ||
		root->rowMarks != NIL || use->subroot->rowMarks != NIL)
		return "the statement locks or changes rows";
	if (contain_volatile_functions(cte->ctequery) ||
		may_vary(cte->ctequery, NULL))
		return "a second run might give other rows";
	if (final->query.order_by != NIL)
		return "it is sorted";
	if (use->subroot->qual_security_level > 0)
		return "row security applies";
	if (!bms_is_empty(rel->lateral_relids))
		return "it is read in a lateral subquery";
	if (final->local != NIL)
		return "one of its conditions stays local";
	if (use->subroot->init_plans != NIL)
		return "it needs the result of another subquery";
	return NULL;
}

/* Returns true if a planned query has a join of our tables in FROM, at any depth. */
static bool
joins_our_tables(const PlannerInfo *root)
{
	foreach_node(RelOptInfo, join, root->join_rel_list)
	{
		if (described_rel_of(join) != NULL)
			return true;
	}
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *rel = root->simple_rel_array[i];

		if (rel != NULL && rel->subroot != NULL &&
			joins_our_tables(rel->subroot))
			return true;
	}
	return false;
}

/* Returns true if one of the relations is a WITH query whose size is a guess. */
static bool
has_guessed_size(const PlannerInfo *root, Relids relids)
{
	int relid = -1;

	while ((relid = bms_next_member(relids, relid)) >= 0)
	{
		const Query *query;
		WithUse use;

		if (!find_with_query(root, root->simple_rte_array[relid], &use))
			continue;
		query = use.subroot->parse;
		if (query->limitCount == NULL &&
			!(query->hasAggs && query->groupClause == NIL) &&
			joins_our_tables(use.subroot))
			return true;
	}
	return false;
}

/* Raises a relation's estimate, and those of its paths, to LEAST_GUESSED_ROWS. */
static void
raise_estimate(RelOptInfo *rel)
{
	if (rel->rows >= LEAST_GUESSED_ROWS || IS_DUMMY_REL(rel))
		return;

	rel->rows = LEAST_GUESSED_ROWS;
	if (IS_SIMPLE_REL(rel))
		rel->tuples = Max(rel->tuples, rel->rows);
	foreach_ptr(Path, path, rel->pathlist)
	{
		if (path->param_info == NULL)
			path->rows = rel->rows;
	}
}

/* Keeps up the estimate for a join that has such a WITH query on each side. */
void
consider_with_query_join(const PlannerInfo *root, RelOptInfo *joinrel,
						 const RelOptInfo *outer, const RelOptInfo *inner)
{
	if (has_guessed_size(root, outer->relids) &&
		has_guessed_size(root, inner->relids))
		raise_estimate(joinrel);
}

/*
 * Adopts one use of a WITH query that PostgreSQL would store, if all of it can
 * be sent.  It is fetched only when some use reads the stored rows, so each
 * such use is charged its share of that.
 *
 * Unless the query is known to leave few groups, a use that is sent is likewise
 * charged only its share of the source's work.  The source may have to repeat
 * that work, but no more often than there are uses, while the rows to store may
 * be any number of times more than we think.
 */
void
consider_with_query(PlannerInfo *root, RelOptInfo *rel,
					const RangeTblEntry *entry)
{
	WithUse use;
	const RemoteRel *final;
	Plan *plan;
	RemoteRel *remote;
	const char *reason;
	int uses;

	if (!find_with_query(root, entry, &use) || IS_DUMMY_REL(rel))
		return;
	if (has_guessed_size(root, rel->relids))
		raise_estimate(rel);

	final = remote_rel_of(fetch_upper_rel(use.subroot, UPPERREL_FINAL, NULL));
	if (final == NULL)
		return;

	plan = list_nth(root->glob->subplans, use.plan_id - 1);
	if ((reason = with_refusal(root, rel, &use, final)) != NULL)
	{
		note_in_plan(plan, "WITH", reason);
		return;
	}

	uses = use.definition->cterefcount;
	foreach_ptr(Path, path, rel->pathlist)
	{
		path->startup_cost += plan->startup_cost / uses;
		path->total_cost += plan->total_cost / uses;
	}
	remote = adopt_subquery(root, rel, use.subroot, use.plan_id);
	if (!final->query.aggregated || has_guessed_size(root, rel->relids))
	{
		remote->work.startup /= uses;
		remote->work.total /= uses;
	}

	/* Unlike those on a subquery, the conditions on it have not gone inside. */
	remote = remote_rel_copy(remote);
	remote->query.targets = collect_targets(remote, rel->reltarget);
	if (deparse_select(&remote->query, &reason) == NULL)
		note_in_plan(plan, "WITH", reason);
	else if (remote->query.from->where != NIL)
	{
		Path *path = (Path *) make_remote_path(remote, as_join_rel(rel),
											   rel->reltarget, NIL, NULL);

		cost_remote_path(remote, path);
		add_path(rel, path);
	}
}
