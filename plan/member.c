/*-------------------------------------------------------------------------
 *
 * member.c
 *	  The parts of a partitioned table, an inheritance tree or a UNION ALL.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "optimizer/appendinfo.h"
#include "plan/relation.h"

/* Partitions, children or branches of a UNION ALL; NIL if it has none. */
List *
members_of(PlannerInfo *root, const RelOptInfo *rel)
{
	List *members = NIL;

	if (IS_SIMPLE_REL(rel) && root->simple_rte_array[rel->relid]->inh)
	{
		foreach_node(AppendRelInfo, link, root->append_rel_list)
		{
			if (link->parent_relid == rel->relid)
				members =
					lappend(members, root->simple_rel_array[link->child_relid]);
		}
	}
	else if (IS_JOIN_REL(rel) && rel->consider_partitionwise_join)
	{
		for (int i = 0; rel->part_rels != NULL && i < rel->nparts; i++)
		{
			if (rel->part_rels[i] != NULL)
				members = lappend(members, rel->part_rels[i]);
		}
	}
	return members;
}

/* Turns the columns of "top" into those of its descendant "relid". */
Node *
for_member(PlannerInfo *root, Node *expr, Relids top, int relid)
{
	AppendRelInfo *link;

	if (bms_is_member(relid, top))
		return expr;

	link = root->append_rel_array[relid];
	return adjust_appendrel_attrs(
		root, for_member(root, expr, top, (int) link->parent_relid), 1, &link);
}
