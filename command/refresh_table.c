/*-------------------------------------------------------------------------
 *
 * refresh_table.c
 *	  Updating one foreign table to match its remote table.
 *
 * The source is compared with the recorded metadata, not with the local
 * definition. Whatever the owner has altered therefore stays until the source
 * changes the same thing, and a type that the owner chose stays even then.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/xact.h"
#include "catalog/pg_class.h"
#include "command/import.h"
#include "commands/comment.h"
#include "common/result.h"
#include "compat.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "options/option.h"
#include "parser/parse_coerce.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

/* The change to one column, or to the table's comment. */
typedef struct Step
{
	Change change;

	/*
	 * This is a command of its own, because it succeeds even where a view
	 * prevents the other.
	 */
	AlterTableCmd *nullability;
	AlterTableCmd *command;
	bool widens; /* the command gives the column a type that views can take */
	const char *comment;
} Step;

/* A foreign table, its remote table, and the steps from one to the other. */
typedef struct Comparison
{
	const Definer *definer;
	const RemoteTable *remote;
	LocalTable *local;
	List *steps;

	/*
	 * True if something must be recorded that is not worth a row in the
	 * result.
	 */
	bool has_unreported_metadata;
} Comparison;

static const char *
status_of(const ChangeLog *log, const char *refusal)
{
	if (refusal != NULL)
		return "skipped";
	return log->is_dry_run ? "planned" : "applied";
}

/*
 * Adds a row to the result. "refusal" is NULL if the change was made. Otherwise
 * we also warn, since a scheduled refresh throws its result away.
 */
void
report_change(const ChangeLog *log, const Change *change, const char *refusal)
{
	const char *detail = change->detail;

	if (refusal != NULL)
		detail = detail ? psprintf("%s; %s", detail, refusal) : refusal;
	if (refusal != NULL && !log->is_dry_run)
		ereport(
			WARNING,
			change->column != NULL
				? errmsg("could not %s \"%s\" of %s", change->action,
						 change->column, change->local_name)
				: errmsg("could not %s %s", change->action, change->local_name),
			errdetail_internal("%s", detail));
	if (log->result == NULL)
		return;
	put_text_row(log->result,
				 (const char *[]){change->remote_schema, change->remote_table,
								  change->local_name, change->column,
								  change->action, status_of(log, refusal),
								  detail});
}

/* Returns a Change to this table as a whole. */
Change
table_change(const LocalTable *table, const char *action)
{
	return (Change){
		.remote_schema = imported_from(table),
		.remote_table = imported_from(table) ? remote_table_name(table) : NULL,
		.local_name = quote_qualified_identifier(
			get_namespace_name(table->schemaid), table->name),
		.action = action,
	};
}

static Step *
add_step(Comparison *comparison, const char *action, const char *column)
{
	Step *step = palloc0(sizeof(Step));

	step->change = table_change(comparison->local, action);
	step->change.column = column;
	comparison->steps = lappend(comparison->steps, step);
	return step;
}

/*
 * Returns the comment to set, or NULL. If the source has none, the local one
 * may be the owner's, and stays.
 */
static const char *
new_comment(const Comparison *comparison, int attnum, const char *comment)
{
	const char *was;

	if (comment == NULL || !comparison->definer->import_comments)
		return NULL;
	was = GetComment(comparison->local->relid, RelationRelationId, attnum);
	return was != NULL && strcmp(was, comment) == 0 ? NULL : comment;
}

static void
note(char **notes, const char *text)
{
	*notes = *notes ? psprintf("%s, %s", *notes, text) : pstrdup(text);
}

static void
note_text(char **notes, const char *what, const char *was, const char *now)
{
	was = was ? was : "none";
	now = now ? now : "none";
	if (strcmp(was, now) != 0)
		note(notes, psprintf("%s %s is now %s", what, was, now));
}

/* Describes how a remote column has changed, or returns NULL if it has not. */
static char *
describe_difference(const RemoteColumn *was, const RemoteColumn *now)
{
	char *notes = NULL;

	note_text(&notes, "name", was->name, now->name);
	note_text(&notes, "type", was->type, now->type);
	note_text(&notes, "collation", was->collation, now->collation);
	note_text(&notes, "stored_as", stored_as_name(was->stored_as),
			  stored_as_name(now->stored_as));
	if (now->contents != NULL)
		note_text(&notes, "contents", was->contents, now->contents);
	if (was->not_null != now->not_null)
		note(&notes, now->not_null ? "now not null" : "now nullable");
	if (was->key != now->key)
		note(&notes, now->key ? "now in the key" : "no longer in the key");
	if (was->fill != now->fill)
		note(&notes, "other default");
	return notes;
}

/* Compares what only the planner uses. A recorded estimate has ten digits. */
static bool
same_statistics(const RemoteColumn *was, const RemoteColumn *now)
{
	return was->unique == now->unique && was->indexed == now->indexed &&
		   fabs(was->distinct - now->distinct) <= fabs(now->distinct) * 1e-9;
}

static bool
same_type(const LocalColumn *left, const LocalColumn *right)
{
	return left->type == right->type && left->typmod == right->typmod;
}

/*
 * Returns the column that an import would make under the table's own options.
 */
static LocalColumn *
imported_column(const Comparison *comparison, const RemoteColumn *remote)
{
	const LocalTable *local = comparison->local;
	Definer definer = *comparison->definer;

	definer.invalid_is_null =
		table_access_options(local->serverid, local->options).invalid_values ==
		INVALID_IS_NULL;
	return define_column(&definer, comparison->remote, remote);
}

/*
 * Makes the command that changes a column's type. It repeats the collation,
 * which ALTER TYPE would otherwise reset.
 */
static AlterTableCmd *
type_command(const LocalColumn *local, const LocalColumn *wanted)
{
	Oid collation =
		type_is_collatable(wanted->type) ? local->collation : InvalidOid;

	return alter_command(
		AT_AlterColumnType, local->name,
		makeColumnDef(local->name, wanted->type, wanted->typmod, collation));
}

/* Adds a step if the remote column has changed since it was recorded. */
static void
compare_column(Comparison *comparison, const LocalColumn *local,
			   const RemoteColumn *was, const RemoteColumn *now)
{
	const char *comment = new_comment(comparison, local->attnum, now->comment);
	char *difference = describe_difference(was, now);
	RemoteColumn recorded;
	const LocalColumn *before;
	const LocalColumn *after;
	Step *step;

	comparison->has_unreported_metadata |= !same_statistics(was, now);
	if (comment != NULL)
		note(&difference, "other comment");
	if (difference == NULL)
		return;
	step = add_step(comparison, "alter column", local->name);
	step->change.detail = difference;
	step->comment = comment;

	/* The name of a domain is not recorded, so it is taken to have stayed. */
	recorded = *was;
	if (strcmp(was->type, now->type) == 0)
		recorded.type_name = now->type_name;
	before = imported_column(comparison, &recorded);
	after = imported_column(comparison, now);
	if (local->not_null != after->not_null &&
		(before->not_null != after->not_null ||
		 (was->not_null && !now->not_null)))
		step->nullability =
			alter_command(after->not_null ? AT_SetNotNull : AT_DropNotNull,
						  local->name, NULL);
	if (same_type(local, before) && !same_type(local, after))
	{
		step->command = type_command(local, after);
		step->widens =
			can_coerce_type(1, &local->type, &after->type, COERCION_IMPLICIT);
	}
}

/* Adds the step for a new remote column. */
static void
add_column(Comparison *comparison, const RemoteColumn *remote)
{
	LocalColumn *column = imported_column(comparison, remote);
	ColumnDef *definition = column_definition(column);
	Step *step = add_step(comparison, "add column", column->name);

	definition->fdwoptions = option_append(NIL, "column_name", remote->name);
	step->command = alter_command(AT_AddColumn, NULL, definition);
	step->change.detail = remote->type;
	step->comment =
		comparison->definer->import_comments ? remote->comment : NULL;
}

/* Finds a local column's remote column, looking first in the same position. */
static RemoteColumn *
remote_column(const Comparison *comparison, const LocalColumn *local)
{
	List *columns = comparison->remote->columns;
	const char *name = remote_column_name(local);

	if (local->attnum <= list_length(columns))
	{
		RemoteColumn *column = list_nth(columns, local->attnum - 1);

		if (strcmp(column->name, name) == 0)
			return column;
	}
	return match_column(comparison->remote, name,
						comparison->definer->product.dialect);
}

/*
 * Collects the steps. New columns come last, when the names of dropped ones
 * are free.
 */
static void
compare_table(Comparison *comparison)
{
	List *added = list_copy(comparison->remote->columns);
	const char *comment =
		new_comment(comparison, 0, comparison->remote->comment);

	if (comment != NULL)
	{
		Step *step = add_step(comparison, "alter table", NULL);

		step->change.detail = "other comment";
		step->comment = comment;
	}

	foreach_ptr(LocalColumn, local, comparison->local->columns)
	{
		RemoteColumn *was = recorded_column(local);
		RemoteColumn *now = remote_column(comparison, local);

		added = list_delete_ptr(added, now);
		if (was != NULL && now != NULL)
			compare_column(comparison, local, was, now);
		else if (was != NULL)
			add_step(comparison, "drop column", local->name)->command =
				alter_command(AT_DropColumn, local->name, NULL);
		else if (now != NULL)
			comparison->has_unreported_metadata = true;
	}
	foreach_ptr(RemoteColumn, remote, added)
		add_column(comparison, remote);
}

/* Runs a command, which may be NULL. Returns why it was refused, or NULL. */
static char *
attempt_command(const LocalTable *table, AlterTableCmd *command, bool widens)
{
	if (command == NULL)
		return NULL;
	return attempt(widens ? alter_under_views : run_ddl,
				   alter_statement(table, list_make1(command)));
}

/* Carries a step out. Returns why it was refused, or NULL. */
static char *
take_step(const LocalTable *table, const Step *step)
{
	const char *column = step->change.column;
	char *refusal = attempt_command(table, step->nullability, false);

	if (refusal == NULL)
		refusal = attempt_command(table, step->command, step->widens);
	if (refusal == NULL && step->comment != NULL)
	{
		CreateComments(table->relid, RelationRelationId,
					   column ? get_attnum(table->relid, column) : 0,
					   step->comment);
		CommandCounterIncrement();
	}
	return refusal;
}

/*
 * Records the new metadata of the columns. A column whose change was refused
 * keeps its old remote type, so that reading it stays an error and the next
 * refresh tries again.
 */
static void
record_columns(const Comparison *comparison, bool with_key, List *refused)
{
	List *changed = NIL;

	foreach_ptr(LocalColumn, local, comparison->local->columns)
	{
		const RemoteColumn *remote = remote_column(comparison, local);
		List *old_options = local->options;
		RemoteColumn metadata;

		if (remote == NULL)
			continue;
		metadata = *remote;
		if (list_member_int(refused, local->attnum) &&
			option_is_set(old_options, "remote_type"))
			metadata.type = option_text(old_options, "remote_type");

		record_column(local, &metadata, with_key);
		if (!equal(old_options, local->options))
			changed = lappend(changed, local);
	}
	local_columns_store_options(comparison->local->relid, changed);
}

/* Returns true if recording the table again would change nothing. */
static bool
metadata_is_current(const Comparison *comparison)
{
	LocalTable renewed = *comparison->local;

	record_table(&renewed, comparison->remote, comparison->definer->product);
	return !comparison->has_unreported_metadata &&
		   equal(renewed.options, comparison->local->options);
}

/* Takes and reports the steps, and then records the new metadata. */
static void
apply_steps(const ChangeLog *log, Comparison *comparison)
{
	Oid relid = comparison->local->relid;
	bool with_key = !has_declared_key(comparison->local);
	List *refused = NIL;

	foreach_ptr(Step, step, comparison->steps)
	{
		const char *refusal = take_step(comparison->local, step);

		report_change(log, &step->change, refusal);
		if (refusal != NULL)
			refused =
				lappend_int(refused, get_attnum(relid, step->change.column));
	}

	comparison->local = local_table_read(relid);
	record_columns(comparison, with_key, refused);
	record_table(comparison->local, comparison->remote,
				 comparison->definer->product);
	local_table_store_options(comparison->local);
	CommandCounterIncrement();
}

/*
 * Refreshes one foreign table, which the caller may have read without a lock.
 * Most tables have not changed, and are neither locked nor written. The others
 * are locked and compared again.
 */
void
refresh_table(const ChangeLog *log, const Definer *definer, LocalTable *local,
			  const RemoteTable *remote)
{
	Comparison comparison = {definer, remote, local};

	compare_table(&comparison);
	if (comparison.steps == NIL &&
		(log->is_dry_run || metadata_is_current(&comparison)))
		return;

	if (!has_privs_of_role(GetUserId(), local->owner))
	{
		foreach_ptr(Step, step, comparison.steps)
			report_change(log, &step->change, "must be owner of the table");
		return;
	}

	LockRelationOid(local->relid, ShareUpdateExclusiveLock);
	comparison = (Comparison){definer, remote, local_table_read(local->relid)};
	if (comparison.local == NULL ||
		!equal(comparison.local->options, local->options))
		return; /* dropped or altered meanwhile: it may be another table now */
	compare_table(&comparison);
	apply_steps(log, &comparison);
}
