/*-------------------------------------------------------------------------
 *
 * output.c
 *	  The select list, and the checks on the types that a statement relies on.
 *
 * A target can take several result columns: its value, the decimals that it
 * shows, and the count that divides a mean. OutputColumns describe them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/statement/statement.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"

/* A column no longer than this may be fetched just to see its type. */
#define SHORT_VALUE_SIZE 255

static OutputColumn *
add_output(List **outputs, OutputRole role, int target, Oid type, int32 typmod)
{
	OutputColumn *output = palloc(sizeof(OutputColumn));

	*output = (OutputColumn){role, target, type, typmod};
	*outputs = lappend(*outputs, output);
	return output;
}

/*
 * Adds a target that is a table's column, and returns false for any other.
 * Such a column needs no rules, since it arrives as stored and is decoded
 * here.
 */
static bool
add_stored_column(Scope *scope, Expr *expr, int target, List **items,
				  List **outputs)
{
	const Var *var = (Var *) expr;
	const ScopeTable *table;
	const ColumnMetadata *column;
	OutputColumn *output;

	if (!IsA(expr, Var) || var->varattno <= 0 || scope->query->aggregated ||
		(table = find_table(scope, var->varno)) == NULL ||
		table->item->table == NULL)
		return false;

	column = &table->item->table->columns[var->varattno - 1];
	*items = lappend(*items, column_read(scope, table, column));
	output = add_output(outputs, OUTPUT_VALUE, target, column->local_type,
						column->local_typmod);

	/* A domain may forbid the NULL that an outer join supplies. */
	if (table->nullable)
		output->type = getBaseTypeAndTypmod(output->type, &output->typmod);

	output->stored = palloc0(sizeof(ColumnUse));
	output->stored->table = table->item->table;
	output->stored->column = column;
	return true;
}

/*
 * Chooses the typmod that a computed value is decoded with, which restores a
 * char(n)'s padding and a numeric's zeros. Refuses if none would.
 */
static bool
choose_typmod(Scope *scope, const RemoteExpr *value, int32 *typmod)
{
	/* An opaque value arrives as stored, whatever its declared type. */
	*typmod = value->opaque ? value->typmod : -1;

	/* In SQL_ASCII, PostgreSQL pads to a number of bytes. */
	if (scope->translator->has_all_types &&
		!(value->foreign_text && value->type == BPCHAROID))
		return true;

	if (value->scale_varies && value->shown_scale == NIL)
		return refuse(scope,
					  "the source cannot tell how many decimals to show");
	if (value->may_be_minus_zero)
		return refuse(scope, "the source may drop the sign of a zero");
	if (value->type == BPCHAROID && value->typmod < 0)
		return refuse(scope, "the source cannot tell how far to pad char(n)");

	if (value->type == BPCHAROID)
		*typmod = value->typmod;
	else if (value->type == NUMERICOID && !value->opaque &&
			 value->range.scale != UNBOUNDED)
		*typmod = numeric_typmod(NUMERIC_MAX_PRECISION, value->range.scale);
	return true;
}

/* Adds the result columns for a target that the source computes. */
static bool
add_computed(Scope *scope, Expr *expr, int target, List **items, List **outputs)
{
	RemoteExpr *count = NULL;
	RemoteExpr *value = is_mean(scope, expr)
							? translate_mean(scope, expr, &count)
							: translate_any(scope, expr);
	int32 typmod;
	Sql *sql;

	if (value == NULL || !choose_typmod(scope, value, &typmod))
		return false;

	sql = value->sql;
	if (has_rule(scope, OP_READ, value->range.class))
		sql = apply_rule(scope, OP_READ, value->range.class, list_make1(sql));
	*items = lappend(*items, sql);
	add_output(outputs, value->is_zoned ? OUTPUT_WALL_TIME : OUTPUT_VALUE,
			   target, value->type, typmod);

	if (value->scale_varies)
	{
		*items = lappend(*items, value->shown_scale);
		add_output(outputs, OUTPUT_SCALE, target, INT4OID, -1);
	}
	if (count != NULL)
	{
		*items = lappend(*items, count->sql);
		add_output(outputs, OUTPUT_DIVISOR, target, INT8OID, -1);
	}
	return require_exact(scope);
}

/* Translates the targets into *items, and describes those in *outputs. */
bool
translate_outputs(Scope *scope, List **items, List **outputs)
{
	foreach_ptr(Expr, expr, scope->query->targets)
	{
		int target = foreach_current_index(expr);

		if (list_member(scope->query->unread, expr))
			continue;
		if (!add_stored_column(scope, expr, target, items, outputs) &&
			!add_computed(scope, expr, target, items, outputs))
			return false;
	}
	return true;
}

/* Tells whether a view may pass a column's instants on as wall times. */
static bool
is_hidden_instant(const ColumnUse *use)
{
	return use != NULL && use->table->hides_instants &&
		   (use->column->mapped.rule->flags & TYPE_UNIX_TIME);
}

/* Tells whether the statement uses an instant that a view may hide. */
bool
uses_hidden_instants(const Scope *scope, List *outputs)
{
	foreach_ptr(OutputColumn, output, outputs)
	{
		if (is_hidden_instant(output->stored))
			return true;
	}
	foreach_ptr(ColumnUse, use, scope->translation->column_uses)
	{
		if (is_hidden_instant(use))
			return true;
	}
	return false;
}

/* Merges a use into the list's entry for its column, if it has one. */
static bool
merge_use(List *uses, const ColumnUse *use)
{
	foreach_ptr(ColumnUse, known, uses)
	{
		if (known->column == use->column)
		{
			known->trusts_not_null |= use->trusts_not_null;
			return true;
		}
	}
	return false;
}

/* Prints a query that returns these columns and no rows. */
static const char *
probe_sql(const Scope *scope, List *uses)
{
	List *tables = NIL;
	List *references = NIL;
	List *columns = NIL;

	foreach_ptr(ColumnUse, use, uses)
		tables = list_append_unique_ptr(
			tables, unconstify(TableMetadata *, use->table));

	foreach_ptr(ColumnUse, use, uses)
	{
		foreach_ptr(TableMetadata, table, tables)
		{
			const char *alias =
				psprintf("r%d", foreach_current_index(table) + 1);

			if (table != use->table)
				continue;
			columns = lappend(columns, column_name(scope, alias, use->column));
			references = list_append_unique(
				references, table_reference(scope->dialect, table, alias));
		}
	}
	return strVal(linitial(sql_fill2("SELECT $1 FROM $2 WHERE 1 = 0",
									 sql_join(columns, ", "),
									 sql_join(references, ", "))));
}

/* Tells whether a column's values are cheap to fetch. */
static bool
is_short(const ColumnMetadata *column)
{
	int unbounded = CLASS_OPAQUE | CLASS_TEXT | CLASS_BYTES | CLASS_JSON;

	return !(column->mapped.rule->class & unbounded) ||
		   (column->mapped.size != UNBOUNDED &&
			column->mapped.size <= SHORT_VALUE_SIZE);
}

/* Returns the uses that the result shows, and adds the rest to *unseen. */
static List *
shown_uses(const Scope *scope, List *outputs, bool plain, List **unseen)
{
	bool strict = dialect_has(scope->dialect, FEATURE_STRICT_TYPES);
	List *shown = NIL;

	foreach_ptr(OutputColumn, output, outputs)
	{
		if (output->stored == NULL)
			continue;

		output->shows_type = (plain || strict) &&
							 output->stored->column->mapped.rule->read == NULL;
		if (output->shows_type)
			shown = lappend(shown, output->stored);
		else
			*unseen = lappend(*unseen, output->stored);
	}
	return shown;
}

/*
 * Arranges to see the present type of each column that the statement relies
 * on. A source that coerces would answer "id = 5" wrongly, and in silence,
 * after id became a string. The type is seen in the result if that is "plain"
 * enough to show types, and otherwise by a probe. A look-up fetches the column
 * rather than pay a round trip for the probe, in which case this adds to
 * *items and returns true.
 */
bool
plan_type_checks(Scope *scope, RemoteSelect *select, List **items, bool plain)
{
	List *unseen = list_copy(scope->translation->column_uses);
	List *shown = shown_uses(scope, select->outputs, plain, &unseen);
	int nitems = list_length(*items);

	/* Over a flight_url, a bare column may not have the catalog's type. */
	bool can_fetch =
		plain && scope->query->is_small && scope->query->server->flight == NULL;

	/* A strict source refuses a filter whose literal has the wrong type. */
	if (plain && dialect_has(scope->dialect, FEATURE_STRICT_TYPES))
		return false;

	foreach_ptr(ColumnUse, use, unseen)
	{
		OutputColumn *output;

		if (use->table->query != NULL || use->column->remote_type == NULL ||
			merge_use(shown, use) || merge_use(select->probed, use))
			continue;

		if (!can_fetch || !is_short(use->column) ||
			use->table != scope->query->from->table)
		{
			select->probed = lappend(select->probed, use);
			continue;
		}

		output =
			add_output(&select->outputs, OUTPUT_UNUSED, -1, InvalidOid, -1);
		output->stored = use;
		output->shows_type = true;
		shown = lappend(shown, use);
		*items = lappend(
			*items,
			column_name(scope, ((ScopeTable *) linitial(scope->tables))->alias,
						use->column));
	}

	if (select->probed != NIL)
		select->probe = probe_sql(scope, select->probed);
	return list_length(*items) > nitems;
}
