/*-------------------------------------------------------------------------
 *
 * subquery.c
 *	  Subqueries that can be sent inside the statement of their outer query.
 *
 * PostgreSQL plans a subquery in FROM on its own, and never offers its result
 * to a wrapper.  If all of it can be sent, a hook here makes its relation look
 * like a table of that server, so that the joins and upper stages above it are
 * offered.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"

/*
 * Returns the RemoteRel of a planned subquery if all of it can be sent, or
 * else NULL. It must have no InitPlans, as those belong to its own plan, which
 * would not be run.
 */
RemoteRel *
whole_subquery(PlannerInfo *subroot)
{
	const RelOptInfo *rel;
	const RemoteRel *final;
	RemoteRel *whole;

	if (subroot == NULL || subroot->init_plans != NIL ||
		subroot->rowMarks != NIL || subroot->parse->commandType != CMD_SELECT)
		return NULL;

	rel = fetch_upper_rel(subroot, UPPERREL_FINAL, NULL);
	final = remote_rel_of(rel);
	if (final == NULL || final->local != NIL)
		return NULL;

	/* A join of tables with different users holds only for the current one. */
	subroot->glob->dependsOnRole |= rel->useridiscurrent;

	whole = remote_rel_copy(final);
	whole->query.targets = NIL;
	foreach_node(TargetEntry, entry, result_tlist(subroot))
	{
		if (!entry->resjunk)
			whole->query.targets = lappend(whole->query.targets, entry->expr);
	}
	return whole;
}

/* Returns true if one statement can hold both queries. */
bool
is_same_login(const SelectQuery *first, const SelectQuery *second)
{
	return first->server->serverid == second->server->serverid &&
		   first->userid == second->userid &&
		   first->product.dialect == second->product.dialect;
}

/*
 * Returns the query for a subquery that can be sent inside "outer", or NULL.
 */
const SelectQuery *
find_pushed_subquery(const SelectQuery *outer, PlannerInfo *subroot)
{
	const RemoteRel *whole = whole_subquery(subroot);

	return whole != NULL && is_same_login(&whole->query, outer) ? &whole->query
																: NULL;
}

/*
 * Makes a relation look like a table of the server that can produce it.
 */
void
adopt_relation(RelOptInfo *rel, RemoteRel *remote)
{
	rel->serverid = remote->query.server->serverid;
	rel->userid = remote->query.userid;
	rel->fdwroutine = GetFdwRoutineByServerId(rel->serverid);
	rel->fdw_private = remote;
}

/*
 * Adopts the relation of a subquery that was planned with this root.  See
 * FromItem for with_id.
 */
RemoteRel *
adopt_subquery(PlannerInfo *root, RelOptInfo *rel, PlannerInfo *subroot,
			   int with_id)
{
	const RemoteRel *whole = whole_subquery(subroot);
	RemoteRel *remote = remote_rel_create(&whole->query);
	FromItem *from = palloc(sizeof(FromItem));

	*from = (FromItem){rel->relids, .relid = rel->relid,
					   .subquery = &whole->query, .with_id = with_id};
	remote->query.root = root;
	remote->query.from = from;
	remote->notes = whole->notes;
	remote->work = whole->work;
	remote->work.rows = rel->rows;
	remote->work.blind_rows = 0;

	judge_restrictions(remote, rel, &from->where);
	adopt_relation(rel, remote);
	return remote;
}

/* Returns why a subquery whose stages can all be sent has to be a statement of its own, or NULL. */
static const char *
adoption_refusal(const RelOptInfo *rel, const RangeTblEntry *entry,
				 const RemoteRel *final)
{
	/* The outer query's conditions must not be tested before these. */
	if (entry->security_barrier || rel->subroot->qual_security_level > 0)
		return "it reads a subquery under row security or a security barrier";
	if (rel->subplan_params != NIL || !bms_is_empty(rel->lateral_relids))
		return "it reads a lateral subquery";
	if (final->local != NIL)
		return "a condition below it stays local";
	if (rel->subroot->rowMarks != NIL)
		return "it reads a subquery that locks rows";
	if (rel->subroot->init_plans != NIL && rel->subroot->parse->cteList != NIL)
		return "it reads a subquery that has WITH queries of its own";
	return NULL;
}

/*
 * Hands a subquery's InitPlans to its outer query, so that they are run even if
 * the subquery gets no plan of its own.  As the subquery is not lateral, they
 * need nothing from the rows of either.
 */
static void
lift_init_plans(PlannerInfo *root, PlannerInfo *subroot)
{
	Assert(subroot->parent_root == root);
	foreach_node(SubPlan, plan, subroot->init_plans)
	{
		foreach_int(paramid, plan->setParam)
			subroot->outer_params =
				bms_add_member(subroot->outer_params, paramid);
	}
	root->init_plans = list_concat(root->init_plans, subroot->init_plans);
	subroot->init_plans = NIL;
}

/* Adopts a subquery in FROM, if all of it can be sent. */
void
consider_subquery(PlannerInfo *root, RelOptInfo *rel,
				  const RangeTblEntry *entry)
{
	const RemoteRel *final;
	const char *reason;

	if (entry->rtekind != RTE_SUBQUERY || rel->subroot == NULL ||
		IS_DUMMY_REL(rel) ||
		(final = remote_rel_of(
			 fetch_upper_rel(rel->subroot, UPPERREL_FINAL, NULL))) == NULL)
		return;

	if ((reason = adoption_refusal(rel, entry, final)) != NULL)
	{
		note_kept_local(final, "Subquery", reason);
		return;
	}
	lift_init_plans(root, rel->subroot);
	(void) adopt_subquery(root, rel, rel->subroot, 0);
}

/*
 * Marks the subqueries in a statement as never planned. They have no plan
 * nodes to bring their tables into the final range table, where rights are
 * checked and plans are invalidated. For a subquery without a plan, PostgreSQL
 * adds the tables itself.
 */
void
absorb_subqueries(PlannerInfo *root, const FromItem *item)
{
	int relid = -1;

	if (item->relid == 0)
	{
		absorb_subqueries(root, item->outer);
		absorb_subqueries(root, item->inner);
		return;
	}

	/* The branches of a set operation are subqueries of this level too. */
	while ((relid = bms_next_member(item->relids, relid)) >= 0)
		find_base_rel(root, relid)->subroot = NULL;
	foreach_ptr(SelectQuery, branch, subqueries_of(item))
	{
		if (branch->root == root)
			absorb_subqueries(root, branch->from);
	}
}
