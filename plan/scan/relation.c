/*-------------------------------------------------------------------------
 *
 * relation.c
 *	  What tables, joins and upper relations have in common.
 *
 * Each relation that a source can produce has a RemoteRel, which describes the
 * query for it. This file creates them, divides conditions between the source
 * and PostgreSQL, and finds the values that a scan has to return.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "options/option.h"
#include "plan/modify/modify.h"
#include "plan/planner.h"
#include "plan/scan/relation.h"
#include "utils/memutils.h"

/* A run of the planner that has met one of our tables. */
typedef struct Planning
{
	dlist_node node;
	const PlannerGlobal *glob;
	MemoryContextCallback on_reset; /* takes it off the list */
} Planning;

/* There can be several, since the planner may run functions that plan. */
static dlist_head plannings = DLIST_STATIC_INIT(plannings);

static void
forget_planning(void *planning)
{
	dlist_delete(&((Planning *) planning)->node);
}

/*
 * Returns true if the planner has met one of our tables in this statement so
 * far.  The hooks ask this first, so that they cost other statements nothing.
 */
bool
query_has_our_tables(const PlannerInfo *root)
{
	dlist_iter iter;

	dlist_foreach(iter, &plannings)
	{
		if (dlist_container(Planning, node, iter.cur)->glob == root->glob)
			return true;
	}
	return false;
}

/* Records that the statement has one of our tables, until its memory is freed. */
void
note_our_table(const PlannerInfo *root)
{
	MemoryContext context = GetMemoryChunkContext(root->glob);
	Planning *planning;

	if (query_has_our_tables(root))
		return;

	planning = MemoryContextAlloc(context, sizeof(Planning));
	*planning =
		(Planning){.glob = root->glob, .on_reset = {forget_planning, planning}};
	MemoryContextRegisterResetCallback(context, &planning->on_reset);
	dlist_push_head(&plannings, &planning->node);
}

/*
 * Returns the RemoteRel of a relation that can be written in a source's SQL,
 * or NULL for any other.
 */
RemoteRel *
described_rel_of(const RelOptInfo *rel)
{
	if (rel == NULL || rel->fdwroutine == NULL ||
		rel->fdwroutine->GetForeignRelSize != federateGetForeignRelSize)
		return NULL;
	return rel->fdw_private;
}

/*
 * Returns the RemoteRel of a relation that one of our scans can produce, or
 * NULL for any other.
 */
RemoteRel *
remote_rel_of(const RelOptInfo *rel)
{
	RemoteRel *remote = described_rel_of(rel);

	return remote != NULL && !remote->is_only_described ? remote : NULL;
}

/* Returns an empty RemoteRel on the same server as "query". */
RemoteRel *
remote_rel_create(const SelectQuery *query)
{
	RemoteRel *remote = palloc0(sizeof(RemoteRel));

	remote->query =
		(SelectQuery){query->root, query->product, query->server, query->userid,
					  .find_subquery = find_pushed_subquery};
	remote->notes = new_notes();
	return remote;
}

/* Returns a shallow copy, whose query the caller may add to. */
RemoteRel *
remote_rel_copy(const RemoteRel *remote)
{
	return memcpy(palloc(sizeof(RemoteRel)), remote, sizeof(RemoteRel));
}

/* Returns the stricter of the session's and the server's pushdown levels. */
PushdownLevel
pushdown_level(const SelectQuery *query)
{
	if (has_quirk(query->product.dialect, QUIRK_ONLY_SCANS))
		return PUSHDOWN_NONE;
	return Min((PushdownLevel) setting_pushdown, query->server->pushdown);
}

/*
 * Returns true if a condition has to wait for the conditions of row security.
 * The source tests conditions in any order it likes, so one that might reveal
 * a value in an error must not be sent.
 */
bool
might_leak(const PlannerInfo *root, const RestrictInfo *info)
{
	return root->qual_security_level > 0 && info->security_level > 0 &&
		   !info->leakproof;
}

/* Decides how much of a condition the source can test in this query. */
JudgedClause *
judge_clause(const SelectQuery *query, RestrictInfo *info)
{
	JudgedClause *judged = palloc(sizeof(JudgedClause));

	*judged = (JudgedClause){info, FIDELITY_NONE};
	if (pushdown_level(query) == PUSHDOWN_NONE)
		judged->reason = "pushdown is \"none\"";
	else if (might_leak(query->root, info))
		judged->reason = "it is not leakproof, and row security applies";
	else if (needs_running_plan((Node *) info->clause, query->from->relids) &&
			 has_overlaps(query->root, query->from))
		judged->reason =
			"the table must be read before the statement writes it";
	else
		judged->fidelity =
			deparse_condition_fidelity(query, info->clause, &judged->reason);
	return judged;
}

/*
 * Appends the expressions that the source tests to *sent, and the
 * JudgedClauses that PostgreSQL tests to *local. A superset goes to both.
 */
void
distribute_clauses(List *judged, List **sent, List **local)
{
	foreach_ptr(JudgedClause, clause, judged)
	{
		Assert(clause->fidelity == FIDELITY_EXACT || clause->reason != NULL);
		if (clause->fidelity != FIDELITY_NONE)
			*sent = lappend(*sent, clause->info->clause);
		if (clause->fidelity != FIDELITY_EXACT)
			*local = lappend(*local, clause);
	}
}

/*
 * Divides the conditions of a table or a subquery between the source and
 * PostgreSQL.
 */
void
judge_restrictions(RemoteRel *remote, const RelOptInfo *rel, List **sent)
{
	int most = remote->query.product.dialect->limits->terms;

	foreach_node(RestrictInfo, info, rel->baserestrictinfo)
	{
		JudgedClause *judged = judge_clause(&remote->query, info);

		if (most > 0 && foreach_current_index(info) >= most)
			*judged = (JudgedClause){info, FIDELITY_NONE,
									 "there are too many conditions"};
		remote->judged = lappend(remote->judged, judged);
	}
	distribute_clauses(remote->judged, sent, &remote->local);
}

/* Returns the RestrictInfos of a list of JudgedClauses. */
List *
clause_infos(List *judged)
{
	List *infos = NIL;

	foreach_ptr(JudgedClause, clause, judged)
		infos = lappend(infos, clause->info);
	return infos;
}

/* Returns an empty set of notes, whose number no other in the statement has. */
Notes *
new_notes(void)
{
	static int last_id;
	Notes *notes = palloc(sizeof(Notes));

	last_id = last_id % PG_INT32_MAX + 1;
	*notes = (Notes){last_id, NIL};
	return notes;
}

/* Returns a note; see NoteField. */
List *
make_note(int partner, const char *what, const char *reason)
{
	return list_make3(makeInteger(partner), makeString(pstrdup(what)),
					  makeString(pstrdup(reason)));
}

/*
 * Adds a note.  GEQO frees all that was allocated for a join order once it has
 * its cost, but the tables of the join live on.  So a note goes into its
 * relation's context.
 */
static void
add_note(Notes *notes, int partner, const char *what, const char *reason)
{
	List *note = make_note(partner, what, reason);
	MemoryContext caller;

	if (list_member(notes->items, note))
		return;

	caller = MemoryContextSwitchTo(GetMemoryChunkContext(notes));
	notes->items = lappend(notes->items, copyObject(note));
	MemoryContextSwitchTo(caller);
}

/* Records for EXPLAIN why some work above this relation stays local. */
void
note_kept_local(const RemoteRel *remote, const char *what, const char *reason)
{
	add_note(remote->notes, 0, what, reason);
}

/* Records for EXPLAIN why the join of two relations cannot be sent. */
void
note_local_join(const RemoteRel *outer, const RemoteRel *inner,
				const char *reason)
{
	add_note(inner->notes, outer->notes->id, "JOIN", reason);
}

typedef struct TargetSearch
{
	List *group_by;
	List *found;
} TargetSearch;

static bool
find_targets(Node *node, void *context)
{
	TargetSearch *search = context;
	bool is_target;

	if (node == NULL)
		return false;

	is_target = IsA(node, Var) || IsA(node, PlaceHolderVar) ||
				IsA(node, Aggref) || IsA(node, GroupingFunc) ||
				IsA(node, WindowFunc);
	foreach_ptr(SortKey, key, search->group_by)
		is_target |= equal(key->expr, node);

	if (!is_target)
		return expression_tree_walker(node, find_targets, search);
	search->found = list_append_unique(search->found, node);
	return false;
}

/*
 * Returns the values that the source must return for a target list and for the
 * local conditions. PostgreSQL computes whatever is built on them.
 */
List *
collect_targets(const RemoteRel *remote, const PathTarget *target)
{
	TargetSearch search = {remote->query.group_by, NIL};
	List *exprs = list_copy(target->exprs);

	foreach_ptr(JudgedClause, clause, remote->local)
		exprs = lappend(exprs, clause->info->clause);
	find_targets((Node *) exprs, &search);
	return search.found;
}

/*
 * Returns the table with this range table index, or NULL if that is a
 * subquery.
 */
static const TableMetadata *
table_of(const FromItem *item, int relid)
{
	Assert(bms_is_member(relid, item->relids));
	if (item->relid != 0)
		return item->table;
	return table_of(bms_is_member(relid, item->outer->relids) ? item->outer
															  : item->inner,
					relid);
}

/*
 * Returns the metadata of a column, or NULL unless the expression is a bare
 * column of one of the query's tables.
 */
const ColumnMetadata *
column_of(const SelectQuery *query, const Node *expr)
{
	const Var *var;
	const TableMetadata *table;

	if (IsA(expr, RelabelType))
		expr = (Node *) ((const RelabelType *) expr)->arg;

	var = (const Var *) expr;
	if (!IsA(var, Var) || var->varattno <= 0 ||
		!bms_is_member(var->varno, query->from->relids))
		return NULL;

	table = table_of(query->from, var->varno);
	return table != NULL ? &table->columns[var->varattno - 1] : NULL;
}

/*
 * Returns a copy of a table's or a subquery's relation that passes for a join.
 * As the parent of a path, it makes PostgreSQL leave the scan's conditions and
 * the shape of its tuple to us.
 */
RelOptInfo *
as_join_rel(const RelOptInfo *rel)
{
	RelOptInfo *join = makeNode(RelOptInfo);

	*join = *rel;
	join->reloptkind = RELOPT_JOINREL;
	join->rtekind = RTE_JOIN;
	join->relid = 0;
	join->baserestrictinfo = NIL;
	return join;
}
