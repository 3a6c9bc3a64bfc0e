/*-------------------------------------------------------------------------
 *
 * dml.c
 *	  INSERT, and the other statements on one table that hold no expressions.
 *
 * Their callers supply values and conditions as finished text.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/words.h"
#include "deparse/statement/dml.h"
#include "deparse/statement/statement.h"

/* Returns a table's quoted name, with its schema. */
char *
target_name(const TableMetadata *table)
{
	return quoted_table_name(table->product.dialect, table->schema,
							 table->name);
}

/* Returns the name that qualifies a table's columns where it has no alias. */
char *
target_qualifier(const TableMetadata *table)
{
	return quoted_identifier(table->product.dialect, table->name);
}

/* Begins a statement in which a lone table goes by its name, not an alias. */
bool
open_target_scope(Scope *scope, const SelectQuery *query)
{
	if (!begin_translation(scope, query))
		return false;
	if (query->from->table != NULL)
		((ScopeTable *) linitial(scope->tables))->alias =
			target_qualifier(query->from->table);
	return true;
}

/* Prints all that comes before VALUES. */
static char *
insert_head(const InsertForm *form)
{
	List *names = NIL;
	char *head = psprintf("%s %s", form->verb ? form->verb : "INSERT INTO",
						  target_name(form->table));

	foreach_ptr(StoredColumn, column, form->columns)
		names = lappend(names, unconstify(char *, column->name));
	return names != NIL ? psprintf("%s (%s)", head, join_list(names, ", "))
						: head;
}

/* Returns what follows the head of an INSERT that names no column. */
static const char *
default_row(const TableMetadata *table)
{
	const char *sql = table->product.dialect->writes->default_row;

	if (sql == NULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("an INSERT into foreign table \"%s\" must name a column",
				   table->local_name),
			errdetail(
				"The source has no form for a row of nothing but defaults."));
	return sql;
}

/* Appends all that follows the head, except for returned columns. */
static void
append_insert_rows(StringInfo sql, const InsertForm *form, List *rows)
{
	const char *skip = form->table->product.dialect->writes->skip_conflicts;

	if (linitial(rows) == NULL)
		appendStringInfoString(sql, default_row(form->table));
	else
	{
		foreach_ptr(char, row, rows)
		{
			appendStringInfoString(
				sql, foreach_current_index(row) == 0 ? "VALUES " : ", ");
			appendStringInfoString(sql, row);
		}
	}
	if (form->skips_conflicts && skip != NULL)
		appendStringInfo(sql, " %s", skip);
}

/* Prints one row of VALUES, or returns NULL for a row of only defaults. */
char *
deparse_insert_row(List *values)
{
	StringInfoData sql;

	if (values == NIL)
		return NULL;

	initStringInfo(&sql);
	foreach_ptr(char, value, values)
	{
		appendStringInfoString(&sql, sql.len == 0 ? "(" : ", ");
		appendStringInfoString(&sql, value);
	}
	appendStringInfoChar(&sql, ')');
	return sql.data;
}

/* Prints a select list. Without columns, it still lets the rows be counted. */
static char *
read_list(const char *qualifier, List *columns)
{
	StringInfoData sql;

	initStringInfo(&sql);
	foreach_ptr(StoredColumn, column, columns)
	{
		const char *read = column->metadata->mapped.rule->read;
		const char *name = psprintf("%s.%s", qualifier, column->name);

		if (sql.len > 0)
			appendStringInfoString(&sql, ", ");
		append_template(&sql, read != NULL ? read : "$1", 1, &name);
	}
	return columns != NIL ? sql.data : "1";
}

bool
can_return_inserted(const TableMetadata *table)
{
	const WriteRules *rules = table->product.dialect->writes;

	return rules->insert_returning != NULL &&
		   table->product.version >= rules->returning_since;
}

/* Prints an INSERT of one or more results of deparse_insert_row. */
char *
deparse_insert(const InsertForm *form, List *rows)
{
	const WriteRules *rules = form->table->product.dialect->writes;
	StringInfoData sql;
	const char *args[3];

	initStringInfo(&sql);
	if (form->returned == NIL || !can_return_inserted(form->table))
	{
		appendStringInfo(&sql, "%s ", insert_head(form));
		append_insert_rows(&sql, form, rows);
		return sql.data;
	}

	/* The dialect's template says where the returned columns go. */
	append_insert_rows(&sql, form, rows);
	args[0] = insert_head(form);
	args[1] = sql.data;
	args[2] =
		read_list(rules->returned_as != NULL ? rules->returned_as
											 : target_qualifier(form->table),
				  form->returned);
	initStringInfo(&sql);
	append_template(&sql, rules->insert_returning, lengthof(args), args);
	return sql.data;
}

/*
 * Makes an UPDATE return some columns of the table that it knows by the given
 * name.  Without columns, or if the source cannot, it stays as it is.
 */
char *
change_returning(const TableMetadata *table, char *statement,
				 const char *qualifier, List *columns)
{
	const char *template = table->product.dialect->writes->change_returning;

	if (template == NULL || columns == NIL)
		return statement;
	return fill_template(template, statement, read_list(qualifier, columns));
}

/* Returns a SELECT that locks its rows.  "lock" ends it, and may be empty. */
char *
select_locked(const TableMetadata *table, List *columns, const char *condition,
			  const char *lock)
{
	const char *hint = table->product.dialect->syntax->table_for_update;

	return psprintf("SELECT %s FROM %s%s%s WHERE %s%s%s",
					read_list(target_qualifier(table), columns),
					target_name(table), hint ? " " : "", hint ? hint : "",
					condition, lock[0] != '\0' ? " " : "", lock);
}

/*
 * Returns a SELECT of a row that we have just written. An UPDATE that changed
 * nothing may have left no new version, and only a locking read sees past the
 * snapshot then.
 */
char *
select_written(const TableMetadata *table, List *columns, const char *condition)
{
	const char *lock = table->product.dialect->syntax->for_update;

	return select_locked(table, columns, condition, lock != NULL ? lock : "");
}

/* Prints a SELECT of these items from a table, whose alias is r1. */
char *
deparse_whole_table(const TableMetadata *table, const char *items)
{
	Sql *from = table_reference(table->product.dialect, table, "r1");

	return psprintf("SELECT %s FROM %s", items, strVal(linitial(from)));
}

/* Prints a column as an item for deparse_whole_table. */
char *
deparse_column_read(const TableMetadata *table, const ColumnMetadata *column)
{
	const char *read = column->mapped.rule->read;
	const Dialect *dialect = table->product.dialect;
	char *name =
		psprintf("%s%s", has_quirk(dialect, QUIRK_ONLY_SCANS) ? "" : "r1.",
				 quoted_identifier(dialect, column->name));

	return read != NULL ? fill_template(read, name, NULL) : name;
}

/* Prints a query for a column's lowest and highest values. */
char *
deparse_span(const TableMetadata *table, const ColumnMetadata *column)
{
	const char *name = quoted_identifier(table->product.dialect, column->name);

	return deparse_whole_table(table,
							   psprintf("MIN(r1.%s), MAX(r1.%s)", name, name));
}

/*
 * Prints a subquery for a column's lowest or highest value, which is read like
 * the column itself.
 */
char *
deparse_extreme(const TableMetadata *table, const ColumnMetadata *column,
				bool is_highest)
{
	const char *read = column->mapped.rule->read;
	char *extreme =
		psprintf("%s(r1.%s)", is_highest ? "MAX" : "MIN",
				 quoted_identifier(table->product.dialect, column->name));

	if (read != NULL)
		extreme = fill_template(read, extreme, NULL);
	return psprintf("(%s)", deparse_whole_table(table, extreme));
}

/*
 * Prints a query without rows that takes the locks of a scan of the table. A
 * false condition would spare the partitions of a PostgreSQL source.
 */
char *
deparse_lock_probe(const TableMetadata *table)
{
	return psprintf("%s %s", deparse_whole_table(table, "1"),
					table->product.dialect->sharing != NULL ? "LIMIT 0"
															: "WHERE 1 = 0");
}
