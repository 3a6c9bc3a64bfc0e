/*-------------------------------------------------------------------------
 *
 * join.c
 *	  Joins of relations on one server.
 *
 * The planner offers each join in several ways. The first that can be sent
 * gives the SQL, since the source orders the joins anew in any case. The
 * cheapest gives the cost.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "dialect/writes.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "plan/modify/modify.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"

/*
 * Returns true if the dialect can write this type of join with this inner
 * side.
 */
static bool
source_has_join(const Dialect *dialect, JoinType jointype,
				const FromItem *inner)
{
	if (join_is_emulated(dialect, jointype))
		return source_has_join(dialect, JOIN_LEFT, inner) &&
			   dialect_has(dialect, FEATURE_CORRELATION);
	if (jointype == JOIN_SEMI || jointype == JOIN_ANTI)
		return dialect_has(dialect, FEATURE_CORRELATION | FEATURE_SUBQUERY);
	if (from_item_is_nested(inner) &&
		!dialect_has(dialect, FEATURE_NESTED_JOIN))
		return false;
	return dialect_has(dialect, jointype == JOIN_FULL ? FEATURE_FULL_JOIN
													  : FEATURE_JOIN);
}

/*
 * Returns why the local conditions of one side prevent sending the join, or
 * NULL. They can wait until after the join if it passes that side's rows on
 * unchanged.
 */
static const char *
local_clause_refusal(const RemoteRel *side, bool rows_are_kept)
{
	foreach_ptr(JudgedClause, clause, side->local)
	{
		if (!rows_are_kept || side->query.root->qual_security_level > 0 ||
			contain_volatile_functions((Node *) clause->info->clause))
			return "a condition below it stays local";
	}
	return NULL;
}

/*
 * Divides the join's conditions between the source and PostgreSQL, or returns
 * why that cannot be done. One that decides which rows match, and not just
 * which are kept, must be exact. It is judged as for an inner join, in which
 * both sides are in view. The others are judged on the finished join.
 */
static const char *
add_join_clauses(RemoteRel *remote, FromItem *join, JoinType jointype,
				 const RelOptInfo *joinrel, List *restrictlist)
{
	List *filters = NIL;
	List *needed = list_copy(joinrel->reltarget->exprs);
	const char *reason;

	join->jointype = JOIN_INNER;
	foreach_node(RestrictInfo, info, restrictlist)
	{
		JudgedClause *clause;

		if (IS_OUTER_JOIN(jointype) &&
			RINFO_IS_PUSHED_DOWN(info, joinrel->relids))
		{
			filters = lappend(filters, info);
			needed = lappend(needed, info->clause);
			continue;
		}

		clause = judge_clause(&remote->query, info);
		if (clause->fidelity != FIDELITY_EXACT &&
			(jointype != JOIN_INNER ||
			 remote->query.root->qual_security_level > 0))
			return clause->reason;
		distribute_clauses(list_make1(clause), &join->on, &remote->local);
	}

	if (jointype == JOIN_SEMI && remote->is_only_described &&
		remote->query.root->parse->commandType == CMD_SELECT &&
		semi_join_is_by_key(remote->query.root, join))
		jointype = JOIN_INNER;

	join->jointype = jointype;
	if (join_is_emulated(remote->query.product.dialect, jointype) &&
		(reason = emulate_full_join(&remote->query, join, needed)) != NULL)
		return reason;

	foreach_node(RestrictInfo, info, filters)
		distribute_clauses(list_make1(judge_clause(&remote->query, info)),
						   &join->where, &remote->local);
	return NULL;
}

/*
 * Returns false if the table is on the inner side of a semi-join or an
 * anti-join, whose columns the statement cannot return.
 */
static bool
is_visible(const FromItem *item, int relid)
{
	if (item->relid != 0)
		return true;
	if (bms_is_member(relid, item->outer->relids))
		return is_visible(item->outer, relid);
	return item->jointype != JOIN_SEMI && item->jointype != JOIN_ANTI &&
		   is_visible(item->inner, relid);
}

/*
 * Returns true if all targets are columns of tables, which can always be
 * returned.
 */
static bool
returns_only_columns(const RemoteRel *remote)
{
	foreach_ptr(Node, target, remote->query.targets)
	{
		if (column_of(&remote->query, target) == NULL ||
			!is_visible(remote->query.from, ((Var *) target)->varno))
			return false;
	}
	return true;
}

/* Returns true if the item is or contains a subquery in FROM. */
static bool
has_subquery(const FromItem *item)
{
	if (item->relid != 0)
		return item->subquery != NULL;
	return has_subquery(item->outer) || has_subquery(item->inner);
}

/*
 * Returns true if a join has subqueries in FROM that may not translate in it.
 * They have just done so if one of its conditions could be sent, unless the
 * subqueries of expressions make it too many tables.
 */
static bool
has_untried_subquery(const PlannerInfo *root, const FromItem *join)
{
	return has_subquery(join) && (join->jointype != JOIN_INNER ||
								  join->on == NIL || root->parse->hasSubLinks);
}

/*
 * Describes the join in "remote". Returns why it cannot be sent, or NULL if it
 * can. To save planning time, it translates the whole statement only where
 * that might fail.
 */
static const char *
join_refusal(RemoteRel *remote, RelOptInfo *joinrel, const RemoteRel *outer,
			 const RemoteRel *inner, JoinType jointype, List *restrictlist)
{
	const Dialect *dialect = remote->query.product.dialect;
	int limit = dialect->limits->joined_tables;
	FromItem *join = palloc(sizeof(FromItem));
	const char *reason;

	*join = (FromItem){joinrel->relids, .outer = outer->query.from,
					   .inner = inner->query.from};
	remote->query.from = join;
	remote->local = list_concat_copy(outer->local, inner->local);

	if (!source_has_join(dialect, jointype, join->inner))
		return "the source has no such join";
	if (limit > 0 && bms_num_members(joinrel->relids) > limit)
		return "the source cannot join that many tables";
	if ((reason = local_clause_refusal(outer, jointype != JOIN_FULL)) ||
		(reason = local_clause_refusal(inner, jointype == JOIN_INNER)) ||
		(reason =
			 add_join_clauses(remote, join, jointype, joinrel, restrictlist)))
		return reason;

	if (remote->is_only_described)
		return NULL;

	remote->query.targets = collect_targets(remote, joinrel->reltarget);
	if (jointype == JOIN_FULL ||
		has_untried_subquery(remote->query.root, join) ||
		!dialect_has(dialect, FEATURE_CORRELATION) ||
		(jointype != JOIN_INNER &&
		 has_quirk(dialect, QUIRK_SUBQUERIES_AS_JOINS)) ||
		!returns_only_columns(remote))
		deparse_select(&remote->query, &reason);
	return reason != NULL ? reason : overlaps_refusal(&remote->query);
}

/*
 * Returns why no join of these relations can be sent, whatever its conditions, or NULL.
 *
 * The join of an UPDATE or a DELETE goes to the source only as part of that whole
 * statement.
 */
static const char *
join_obstacle(const PlannerInfo *root, const RelOptInfo *joinrel,
			  const RemoteRel *outer, const RemoteRel *inner)
{
	const Dialect *dialect = outer->query.product.dialect;

	if (pushdown_level(&outer->query) != PUSHDOWN_ALL)
		return REASON_PUSHDOWN;
	if (root->rowMarks != NIL && root->parse->commandType != CMD_SELECT &&
		!writes_have(dialect, WRITE_JOINS))
		return "its rows are locked or changed";
	if (!bms_is_empty(joinrel->lateral_relids))
		return "it refers to a lateral table";
	if (inner->query.product.dialect != dialect)
		return "its tables were imported from different products";
	return NULL;
}

/* Adds the paths of a join that can be sent. */
static void
add_join_paths(RemoteRel *remote, RelOptInfo *joinrel)
{
	Path *path = (Path *) make_remote_path(remote, joinrel, joinrel->reltarget,
										   NIL, NULL);

	cost_remote_path(remote, path);
	add_path(joinrel, path);

	/* The whole query's order is left to upper.c. */
	if (IS_OTHER_REL(joinrel))
		add_sorted_paths(remote, joinrel);
}

/*
 * Returns true if the join should be sent as IN. PostgreSQL turns "x IN
 * (subquery)" into an inner join once it knows that the subquery's rows are
 * unique, but some sources plan the original form better.
 */
static bool
was_semi_join(const RelOptInfo *joinrel, const RemoteRel *inner,
			  JoinType jointype, const JoinPathExtraData *extra)
{
	const SelectQuery *query = &inner->query;

	return jointype == JOIN_INNER && extra->inner_unique &&
		   query->from->subquery != NULL &&
		   query->product.dialect->prefers_in &&
		   !bms_overlap(
			   pull_varnos(query->root, (Node *) joinrel->reltarget->exprs),
			   query->from->relids);
}

/*
 * Returns the RemoteRel for a join, or NULL if it cannot be sent in this form.
 */
static RemoteRel *
define_join(RelOptInfo *joinrel, const RemoteRel *outer, const RemoteRel *inner,
			JoinType jointype, const JoinPathExtraData *extra)
{
	RemoteRel *remote = remote_rel_create(&outer->query);
	const char *reason;
	Selectivity kept;

	remote->query.userid = joinrel->userid;
	remote->is_only_described = remote->query.root->rowMarks != NIL;
	reason = join_refusal(remote, joinrel, outer, inner, jointype,
						  extra->restrictlist);
	if (reason != NULL)
	{
		note_local_join(outer, inner, reason);
		return NULL;
	}

	kept =
		clauselist_selectivity(remote->query.root, clause_infos(remote->local),
							   0, JOIN_INNER, extra->sjinfo);
	remote->work = (RemoteWork){clamp_row_est(joinrel->rows / Max(kept, 1e-9)),
								0, HUGE_VAL};
	return remote;
}

/* Considers one way of forming a join of two relations on the same server. */
void
federateGetForeignJoinPaths(PlannerInfo *root, RelOptInfo *joinrel,
							RelOptInfo *outerrel, RelOptInfo *innerrel,
							JoinType jointype, JoinPathExtraData *extra)
{
	const RemoteRel *outer = described_rel_of(outerrel);
	const RemoteRel *inner = described_rel_of(innerrel);
	RemoteRel *remote = joinrel->fdw_private;
	const RemoteRel *semi = NULL;
	const char *reason;
	RemoteWork work;

	if (outer == NULL || inner == NULL ||
		(jointype != JOIN_INNER && jointype != JOIN_LEFT &&
		 jointype != JOIN_FULL && jointype != JOIN_SEMI &&
		 jointype != JOIN_ANTI))
		return;
	if ((reason = join_obstacle(root, joinrel, outer, inner)) != NULL)
	{
		note_local_join(outer, inner, reason);
		return;
	}
	if (remote == NULL)
	{
		if ((remote = define_join(joinrel, outer, inner, jointype, extra)) ==
			NULL)
			return;
		if (remote->is_only_described)
			remote->local_join =
				local_join_path(joinrel, outerrel, innerrel, jointype, extra);
		joinrel->fdw_private = remote;
	}
	if (remote->is_only_described && root->parse->commandType != CMD_SELECT)
	{
		note_local_join(outer, inner, "its rows are changed one by one");
		return;
	}
	if (remote->is_only_described && has_subquery(remote->query.from))
	{
		note_local_join(outer, inner,
						"its rows are locked, and some come from a subquery");
		return;
	}

	if (was_semi_join(joinrel, inner, jointype, extra))
		semi = define_join(joinrel, outer, inner, JOIN_SEMI, extra);
	if (semi != NULL)
	{
		remote->query.from = semi->query.from;
		remote->local = semi->local;
	}

	work = join_is_emulated(remote->query.product.dialect, jointype)
			   ? emulated_join_work(remote, outer, inner, extra->restrictlist)
			   : join_work(outer, inner, jointype, extra->restrictlist,
						   remote->work.rows);
	if (work.total >= remote->work.total * 0.99)
		return;

	remote->work = work;
	if (!remote->is_only_described)
		add_join_paths(remote, joinrel);
	else if ((reason = add_locked_join_path(remote, joinrel)) != NULL)
		note_local_join(outer, inner, reason);
}
