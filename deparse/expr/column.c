/*-------------------------------------------------------------------------
 *
 * column.c
 *	  A foreign table's columns in remote expressions.
 *
 * An expression must see the value that PostgreSQL would have read. That is
 * the stored value, changed by its type's rule, by invalid_values, and by
 * whatever type the user declared for the column.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "deparse/statement/dml.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

/*
 * Returns the visible table that has this range table index, or the subquery
 * that stands for its join. Returns NULL if there is neither.
 */
ScopeTable *
find_table(const Scope *scope, Index relid)
{
	foreach_ptr(ScopeTable, table, scope->tables)
	{
		const FromItem *item = table->item;

		if (!table->hidden && (item->join_columns != NIL
								   ? bms_is_member((int) relid, item->relids)
								   : item->relid == relid))
			return table;
	}
	return NULL;
}

/*
 * Returns where a list of Vars has the same column as "var", or -1. The two may
 * differ in which outer joins can null them.
 */
int
column_position(List *columns, const Var *var)
{
	foreach_node(Var, column, columns)
	{
		if (column->varno == var->varno && column->varattno == var->varattno)
			return foreach_current_index(column);
	}
	return -1;
}

/* Translates a column of a subquery in FROM. */
static RemoteExpr *
derived_column(Scope *scope, const ScopeTable *table, const Var *var)
{
	List *join_columns = table->item->join_columns;
	int position = join_columns != NIL ? column_position(join_columns, var)
									   : var->varattno - 1;

	if (position < 0 || position >= list_length(table->columns))
		return refuse(scope, "a column of a full join is needed outside it");
	return copy_remote(list_nth(table->columns, position));
}

/*
 * Returns a column's name. It is always qualified, since some sources read an
 * unknown unqualified name as a string.
 */
Sql *
column_name(const Scope *scope, const char *alias, const ColumnMetadata *column)
{
	if (has_quirk(scope->dialect, QUIRK_ONLY_SCANS))
		return sql_text(quoted_identifier(scope->dialect, column->name));
	return sql_text(psprintf("%s.%s", alias,
							 quoted_identifier(scope->dialect, column->name)));
}

/* Returns the column in the form that a select list needs. */
Sql *
column_read(const Scope *scope, const ScopeTable *table,
			const ColumnMetadata *column)
{
	Sql *name = column_name(scope, table->alias, column);
	const TypeRule *rule = column->mapped.rule;
	InvalidValues invalid = table->item->table->access.invalid_values;
	Sql *read = rule->read != NULL ? sql_fill1(rule->read, name) : name;

	if (rule->mended == NULL || invalid == INVALID_IS_ERROR)
		return read;
	return sql_fill3("CASE WHEN $1 THEN $2 ELSE $3 END",
					 sql_fill1(rule->invalid, name),
					 invalid == INVALID_IS_NULL ? sql_text("NULL")
												: sql_fill1(rule->mended, name),
					 read);
}

/* Tells how a bare column of a type relates to the value that we read. */
static BareKind
bare_kind(const Scope *scope, const TypeRule *rule)
{
	if ((rule->flags & TYPE_ZERO_IS_NULL) &&
		has_rule(scope, OP_NOT_ZERO, rule->class))
		return BARE_ZERO_IS_NULL;
	if (rule->flags & TYPE_STORED_FORM)
		return BARE_STORED_FORM;
	if (rule->flags & TYPE_ROUNDED)
		return BARE_ROUNDED;
	return rule->value == NULL || (rule->flags & TYPE_CHECKED) ? BARE_SAME
															   : BARE_LOOSE;
}

void
describe_column_by_rules(const Scope *scope, RemoteExpr *column)
{
	column->opaque = column->range.class == CLASS_OPAQUE;
	if (column->range.class == CLASS_TEXT && scope->dialect->bare_gaps != NULL)
		column->gaps.flags =
			scope->dialect->bare_gaps(column->use->column->collation);
}

/* Returns SQL for the message about a value that is not of the column's type. */
static Sql *
culprit(const Scope *scope, const ScopeTable *table,
		const ColumnMetadata *column)
{
	const TableMetadata *metadata = table->item->table;
	const char *label = row_label_sql(metadata, table->alias);
	char *what = psprintf("column \"%s\" of foreign table \"%s\"",
						  column->local_name, metadata->local_name);

	return sql_fill3(
		scope->dialect->loose_typing->culprit,
		column_name(scope, table->alias, column),
		sql_text(quoted_string(scope->dialect, what)),
		sql_text(label != NULL ? psprintf("', in row ' || %s", label) : "''"));
}

/* Returns SQL for the value that PostgreSQL would read from a column. */
static Sql *
column_value(const Scope *scope, const ScopeTable *table,
			 const ColumnMetadata *column)
{
	const char *value = column->mapped.rule->value;
	Sql *name = column_name(scope, table->alias, column);

	if (value == NULL)
		return name;
	return sql_fill3(value, name, integer_literal(column->mapped.scale)->sql,
					 scope->dialect->loose_typing != NULL
						 ? culprit(scope, table, column)
						 : NIL);
}

/* Translates a column as the type that import would give it. */
static RemoteExpr *
mapped_column(Scope *scope, const ScopeTable *table,
			  const ColumnMetadata *column)
{
	const MappedType *mapped = &column->mapped;
	const TypeRule *rule = mapped->rule;
	Sql *name = column_name(scope, table->alias, column);
	RemoteExpr *expr =
		remote_expr(column_value(scope, table, column), mapped->type,
					(ValueRange){rule->class, mapped->size, mapped->scale});

	expr->use = palloc0(sizeof(ColumnUse));
	expr->use->table = table->item->table;
	expr->use->column = column;
	expr->use->name = name;
	scope->translation->column_uses =
		lappend(scope->translation->column_uses, expr->use);

	/* Without an index, a stored form is better converted, and so checked. */
	expr->bare = name;
	if ((rule->flags & TYPE_UNINDEXED) ||
		((rule->flags & TYPE_STORED_FORM) && !column->indexed && !column->key))
		expr->bare = NIL;
	expr->bare_kind = bare_kind(scope, rule);
	expr->not_null = column->not_null && !table->nullable &&
					 !(rule->flags & TYPE_ZERO_IS_NULL);
	scope->translator->describe_column(scope, expr);

	if (rule->recheck != NULL)
		add_recheck(scope, sql_fill1(rule->recheck, name),
					psprintf("some values of column %s may be read differently",
							 column->local_name));
	return expr;
}

/* Makes the source see NULL where invalid_values = 'null' would read one. */
static RemoteExpr *
null_if_invalid(Scope *scope, RemoteExpr *expr, const ScopeTable *table)
{
	const ColumnMetadata *column = expr->use->column;
	const TypeRule *rule = column->mapped.rule;
	int fallible = CLASS_OPAQUE | CLASS_TEXT | CLASS_JSON | CLASSES_DATED;
	bool recoded = GetDatabaseEncoding() != PG_UTF8 &&
				   (rule->class & (CLASS_OPAQUE | CLASS_TEXT | CLASS_JSON));
	bool redeclared = class_of_type(getBaseType(column->local_type)) !=
					  class_of_type(column->mapped.type);

	if (rule->invalid != NULL && !recoded && !redeclared)
	{
		expr->sql = sql_fill2(
			"CASE WHEN $1 THEN NULL ELSE $2 END",
			sql_fill1(rule->invalid, column_name(scope, table->alias, column)),
			expr->sql);
		expr->not_null = false;
		if (expr->bare_kind != BARE_ROUNDED)
			expr->bare_kind = BARE_LOOSE;
	}
	else if (recoded || redeclared ||
			 ((rule->class & fallible) &&
			  !dialect_has(scope->dialect, FEATURE_VALID_VALUES)))
		return refuse(scope, "the source cannot tell the invalid values of %s",
					  column->local_name);
	return expr;
}

/* Has PostgreSQL recheck the rows in which invalid_values may replace something. */
static RemoteExpr *
recheck_if_invalid(Scope *scope, RemoteExpr *expr, const ScopeTable *table)
{
	const ColumnMetadata *column = expr->use->column;
	const LooseTyping *typing = scope->dialect->loose_typing;
	const char *invalid =
		typing != NULL ? typing->may_be_invalid : column->mapped.rule->invalid;

	if (!(expr->range.class & (CLASS_TEXT | CLASS_JSON)) &&
		(expr->range.class != CLASS_BYTES || column->local_type == BYTEAOID))
		return expr;
	if (invalid != NULL && expr->range.class == CLASS_TEXT)
		add_recheck(
			scope, sql_fill1(invalid, column_name(scope, table->alias, column)),
			psprintf("invalid_values may change column %s",
					 column->local_name));
	else if (!dialect_has(scope->dialect, FEATURE_VALID_VALUES) ||
			 expr->foreign_text)
		return refuse(scope, "the source cannot tell the invalid values of %s",
					  column->local_name);
	return expr;
}

/*
 * Converts to a declared numeric. A larger scale only pads the values. A
 * smaller one would round them, and gives NULL.
 */
static RemoteExpr *
declared_numeric(Scope *scope, RemoteExpr *expr, int32 typmod)
{
	int scale = numeric_scale_of(typmod);

	if (typmod >= 0 &&
		(expr->range.scale == UNBOUNDED || scale < expr->range.scale))
		return NULL;

	expr = cast_to(scope, expr, NUMERICOID);
	if (expr != NULL && typmod >= 0)
	{
		if (expr->range.size != UNBOUNDED)
			expr->range.size += scale - expr->range.scale;
		expr->range.scale = scale;
	}
	return expr;
}

/* Tells whether a column can store more characters than its typmod allows. */
bool
exceeds_length(const RemoteExpr *column, int32 typmod)
{
	const MappedType *mapped = &column->use->column->mapped;
	int stored = mapped->typmod >= 0 ? mapped->typmod - VARHDRSZ : mapped->size;

	return typmod >= 0 && !(mapped->rule->flags & TYPE_TRIMMED) &&
		   (stored == UNBOUNDED || stored > typmod - VARHDRSZ);
}

/* Replaces a column's SQL by one that cuts it to a declared length. */
RemoteExpr *
cut_column(RemoteExpr *column, Sql *sql, int32 typmod)
{
	column->sql = sql;
	column->bare_kind = BARE_LOOSE;
	column->gaps.flags |= GAP_COLUMNS;
	column->gaps.cut_length = typmod - VARHDRSZ;
	return column;
}

/*
 * Converts to a declared varchar(n). That type drops the spaces beyond its
 * length, and a value that has more than spaces there cannot be read.
 */
static RemoteExpr *
cut_to_length(Scope *scope, RemoteExpr *column, int32 typmod)
{
	RemoteExpr *limit = integer_literal(typmod - VARHDRSZ);
	RemoteExpr *text = as_operand(scope, column);
	RemoteExpr *used;
	RemoteExpr *cut;

	if (!exceeds_length(column, typmod))
		return column;

	used = apply_operation(scope, OP_RTRIM, list_make1(text), TEXTOID);
	used = apply_operation(scope, OP_LENGTH, list_make1(used), INT4OID);
	cut = apply_operation(scope, OP_SUBSTRING,
						  list_make3(text, integer_literal(1), limit), TEXTOID);
	if (used == NULL || cut == NULL)
		return NULL;
	return cut_column(
		column,
		sql_template("CASE WHEN $1 <= $2 THEN $3 ELSE $4 END",
					 list_make4(used->sql, limit->sql, cut->sql, text->sql)),
		typmod);
}

/* Converts to a declared text, varchar(n) or char(n). */
static RemoteExpr *
declared_text(Scope *scope, RemoteExpr *expr, Oid type, int32 typmod)
{
	bool trimmed = (expr->use->column->mapped.rule->flags & TYPE_TRIMMED) != 0;

	if (type != BPCHAROID)
		return expr->type == BPCHAROID ? NULL
									   : cut_to_length(scope, expr, typmod);
	return trimmed ? expr : without_padding(scope, expr);
}

/*
 * Converts a column to its declared type, or returns NULL if the source
 * cannot.
 */
RemoteExpr *
as_declared_by_rules(Scope *scope, RemoteExpr *expr, Oid type, int32 typmod)
{
	ValueClass stored = expr->range.class;
	bool keeps_fraction =
		typmod < 0 || typmod >= MAX_TIMESTAMP_PRECISION ||
		(expr->range.scale != UNBOUNDED && typmod >= expr->range.scale);

	switch (class_of_type(type))
	{
		case CLASS_BOOL:
			if (stored != CLASS_INT)
				return NULL;
			return remote_condition(sql_fill1("($1 <> 0)", expr->sql));
		case CLASS_INT:
			return (stored & CLASSES_EXACT_NUMBER) && expr->range.scale == 0
					   ? expr
					   : NULL;
		case CLASS_DECIMAL:
			return stored & CLASSES_EXACT_NUMBER
					   ? declared_numeric(scope, expr, typmod)
					   : NULL;
		case CLASS_TEXT:
			return stored == CLASS_TEXT
					   ? declared_text(scope, expr, type, typmod)
					   : NULL;
		case CLASS_TIMESTAMP:
		case CLASS_TIMESTAMPTZ:
			if (stored == CLASS_DATE && type == TIMESTAMPOID)
				return cast_to(scope, expr, type);
			return (stored & CLASSES_TIMESTAMP) && keeps_fraction ? expr : NULL;
		case CLASS_TIME:
			return (stored & (CLASS_TIME | CLASS_INTERVAL)) && keeps_fraction
					   ? expr
					   : NULL;
		default:
			return NULL;
	}
}

/* Tells whether the declared type keeps digits that the type's rule rounds. */
static bool
keeps_stray_digits(const ColumnMetadata *column, Oid type, int32 typmod)
{
	return (column->mapped.rule->flags & TYPE_LOOSE_SCALE) &&
		   type == NUMERICOID &&
		   (typmod < 0 || numeric_scale_of(typmod) > column->mapped.scale);
}

/*
 * Translates a column as it is declared, or as opaque if that cannot be done.
 */
static RemoteExpr *
translate_column(Scope *scope, const ScopeTable *table,
				 const ColumnMetadata *column)
{
	int32 typmod = column->local_typmod;
	Oid type = getBaseTypeAndTypmod(column->local_type, &typmod);
	InvalidValues invalid = table->item->table->access.invalid_values;
	RemoteExpr *expr;
	RemoteExpr *declared;

	if (column->remote_type == NULL)
		return refuse(scope, "the source has no column %s", column->name);

	expr = mapped_column(scope, table, column);
	if (expr->opaque && column->mapped.form.as != STORED_UNKNOWN)
		return refuse(scope, "column %s is stored as %s", column->local_name,
					  stored_as_name(column->mapped.form.as));
	if ((invalid == INVALID_IS_NULL && !null_if_invalid(scope, expr, table)) ||
		(invalid == INVALID_IS_REPLACED &&
		 !recheck_if_invalid(scope, expr, table)))
		return NULL;
	if (keeps_stray_digits(column, type, typmod))
		add_recheck(scope,
					sql_fill2("$1 <> $2", expr->sql,
							  column_name(scope, table->alias, column)),
					"the column may hold more decimals than its type");
	if (type == expr->type &&
		(typmod == column->mapped.typmod || (typmod < 0 && type != BPCHAROID)))
		return expr;

	/* An enum's labels are equal as text is; nothing will sort them so. */
	if (expr->opaque)
		declared = NULL;
	else if (type_is_enum(type))
		declared = expr->range.class == CLASS_TEXT && expr->type != BPCHAROID
					   ? expr
					   : NULL;
	else
		declared = scope->translator->as_declared(scope, expr, type, typmod);

	if (declared == NULL)
	{
		/* As another type, an all-zero date is not NULL. */
		if ((column->mapped.rule->flags & TYPE_ZERO_IS_NULL) &&
			!(class_of_type(type) & CLASSES_DATED))
			return refuse(scope, "column %s is not declared as a date",
						  column->local_name);
		declared = expr;
		declared->opaque = true;
	}
	declared->type = type;
	declared->typmod = typmod;
	return declared;
}

/*
 * Returns the tableoid that goes with a ctid: the foreign table's OID for a row
 * of the remote table itself, and the remote OID for a row of a partition or a
 * child.  The two OIDs are swapped, since a child may happen to have ours.
 */
static Sql *
tableoid_beside_ctid(const Scope *scope, const TableMetadata *table,
					 Sql *remote)
{
	char *name = quoted_string(
		scope->dialect,
		quoted_table_name(scope->dialect, table->schema, table->name));

	return sql_fill3("CASE $1 WHEN $2 THEN $3 WHEN $3 THEN $2 ELSE $1 END",
					 remote, sql_text(psprintf("%s::regclass::oid", name)),
					 sql_text(psprintf("%u::oid", table->relid)));
}

/* Translates a system column, if the planner takes it from the source. */
static RemoteExpr *
translate_system_column(Scope *scope, const ScopeTable *table,
						AttrNumber attnum)
{
	const FromItem *item = table->item;
	bool is_ctid = attnum == SelfItemPointerAttributeNumber;
	Oid type = is_ctid ? TIDOID : OIDOID;
	Sql *sql;

	if (item->ctid_use == CTID_UNUSED || (attnum == TableOidAttributeNumber &&
										  item->ctid_use != CTID_WITH_TABLEOID))
		return refuse(scope, "the system column is a local one");

	sql = sql_text(
		psprintf("%s.%s", table->alias, is_ctid ? "ctid" : "tableoid"));
	if (attnum == TableOidAttributeNumber)
		sql = tableoid_beside_ctid(scope, item->table, sql);

	scope->translation->ctid_tables = list_append_unique_ptr(
		scope->translation->ctid_tables, unconstify(FromItem *, item));
	return remote_expr(sql, type, range_of_type(type));
}

/* Translates a column of a table or of a subquery. */
RemoteExpr *
translate_var(Scope *scope, Var *var)
{
	ScopeTable *table = find_table(scope, var->varno);
	RemoteExpr *column;

	if (table == NULL)
		return refuse(scope, "a column of a semi-join is needed outside it");
	if (var->varattno == InvalidAttrNumber)
		return scope->translator->has_all_types
				   ? native_whole_row(scope, table, var)
				   : refuse(scope, "whole rows are never sent");
	if (var->varattno < 0)
		return translate_system_column(scope, table, var->varattno);
	Assert(var->varlevelsup == 0);
	if (table->item->subquery != NULL)
		return derived_column(scope, table, var);

	column = translate_column(scope, table,
							  &table->item->table->columns[var->varattno - 1]);
	if (column != NULL && scope->translator->finish_column != NULL)
		column = scope->translator->finish_column(column);
	return column;
}
