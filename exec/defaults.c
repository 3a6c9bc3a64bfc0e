/*-------------------------------------------------------------------------
 *
 * defaults.c
 *	  Finding the word DEFAULT in an INSERT of several rows.
 *
 * Where a column has no local default, the rewriter turns the word into a null
 * constant, which cannot be told from some NULLs that were meant.  So where the
 * rows have such a constant, the statement's text is parsed again.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat.h"
#include "exec/modify.h"
#include "nodes/nodeFuncs.h"
#include "parser/parser.h"

typedef struct RowSearch
{
	int nrows;
	List *found; /* of the valuesLists that have so many */
} RowSearch;

static bool
may_be_default(const Node *expr)
{
	const Const *constant = (const Const *) expr;

	return IsA(expr, Const) && constant->constisnull && constant->location < 0;
}

static bool
may_have_default(List *rows)
{
	foreach_ptr(List, row, rows)
	{
		foreach_ptr(Node, expr, row)
		{
			if (may_be_default(expr))
				return true;
		}
	}
	return false;
}

static bool
find_rows(Node *node, void *context)
{
	RowSearch *search = context;

	if (node == NULL)
		return false;
	if (IsA(node, InsertStmt))
	{
		const SelectStmt *select =
			(SelectStmt *) ((InsertStmt *) node)->selectStmt;

		if (select != NULL && list_length(select->valuesLists) == search->nrows)
			search->found = lappend(search->found, select->valuesLists);
	}
	return raw_expression_tree_walker(node, find_rows, context);
}

static void
search_statement(Node *node, RowSearch *search)
{
	if (IsA(node, ExplainStmt))
		search_statement(((ExplainStmt *) node)->query, search);
	else if (IsA(node, PrepareStmt))
		search_statement(((PrepareStmt *) node)->query, search);
	else if (IsA(node, CreateTableAsStmt))
		search_statement(((CreateTableAsStmt *) node)->query, search);
	else if (IsA(node, CopyStmt) && ((CopyStmt *) node)->query != NULL)
		search_statement(((CopyStmt *) node)->query, search);
	else if (IsA(node, InsertStmt) || IsA(node, SelectStmt) ||
			 IsA(node, UpdateStmt) || IsA(node, DeleteStmt))
		find_rows(node, search);
}

/* The text may hold other statements too, or be none at all. */
static const char *
statement_text(const EState *estate)
{
	const char *text = estate->es_sourceText ? estate->es_sourceText : "";
	size_t start = Max(estate->es_plannedstmt->stmt_location, 0);
	int length = estate->es_plannedstmt->stmt_len;

	if (strnlen(text, start) < start)
		return "";
	return length > 0 ? pnstrdup(text + start, length) : text + start;
}

/* The VALUES as they were written; NIL if they cannot be told. */
static List *
written_rows(const EState *estate, int nrows)
{
	RowSearch search = {nrows};

	foreach_node(RawStmt, statement,
				 raw_parser(statement_text(estate), RAW_PARSE_DEFAULT))
		search_statement(statement->stmt, &search);
	return list_length(search.found) == 1 ? linitial(search.found) : NIL;
}

static Bitmapset *
given_in_row(const ValuesScan *scan, List *planned, List *written,
			 const Bitmapset *given)
{
	Bitmapset *result = bms_copy(given);

	foreach_node(TargetEntry, entry, scan->scan.plan.targetlist)
	{
		int index =
			IsA(entry->expr, Var) ? ((Var *) entry->expr)->varattno - 1 : -1;

		if (index >= 0 && index < list_length(written) &&
			IsA(list_nth(written, index), SetToDefault) &&
			may_be_default(list_nth(planned, index)))
			result = bms_del_member(result, entry->resno - 1);
	}
	return result;
}

/*
 * For each row of the statement's VALUES, the positions in "given" that it has
 * a value for.  NIL if that is all of them.
 */
List *
given_by_row(const ModifyTableState *state, const Bitmapset *given)
{
	const ValuesScan *scan = (ValuesScan *) outerPlan(state->ps.plan);
	List *result = NIL;

	if (!IsA(scan, ValuesScan) || !may_have_default(scan->values_lists))
		return NIL;

	foreach_ptr(List, written,
				written_rows(state->ps.state, list_length(scan->values_lists)))
		result = lappend(result,
						 given_in_row(scan,
									  list_nth(scan->values_lists,
											   foreach_current_index(written)),
									  written, given));
	return result;
}
