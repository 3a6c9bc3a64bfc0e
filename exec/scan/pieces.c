/*-------------------------------------------------------------------------
 *
 * pieces.c
 *	  What parallel and tandem scans have in common.
 *
 * Both cut a table into ranges of blocks or keys, and have other sessions read
 * some of them under the snapshot of this backend's own session.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "dialect/dialect.h"
#include "exec/scan/pieces.h"
#include "utils/rel.h"

const SplitPlan *
split_plan(const RemoteScan *scan)
{
	return unpack_struct(scan->plan.split);
}

const TableMetadata *
scanned_table(const RemoteScan *scan)
{
	return table_metadata(RelationGetRelid(scan->node->ss.ss_currentRelation),
						  scan->remote.userid);
}

static char *
string_literal(const Dialect *dialect, const char *text)
{
	StringInfoData literal;

	initStringInfo(&literal);
	append_string(&literal, dialect, text);
	return literal.data;
}

/*
 * Exports the scan's remote snapshot into a zeroed struct. Returns false if the
 * source has no room for more sessions just now.
 */
bool
export_snapshot(const RemoteScan *scan, SharedSnapshot *snapshot)
{
	const Dialect *dialect = scan_product(scan->plan.settings).dialect;
	const TableMetadata *table = scanned_table(scan);
	Request request = {{STATEMENT_COMMAND}, .outside_savepoints = true};
	CatalogScan answer = {.nfields = NUM_SHARE_FIELDS};
	StringInfoData name;

	/* The others might wait for a session that only we can give back. */
	if (remote_is_pooled(scan->remote))
		return false;

	initStringInfo(&name);
	append_table_name(&name, dialect, table->schema, table->name);
	request.statement.sql = fill_template(
		dialect->sharing->export_snapshot,
		table->query ? "NULL" : string_literal(dialect, name.data), NULL);

	answer.stream = stream_open(scan->remote, &request, NULL);
	while (catalog_scan_next(&answer))
	{
		strlcpy(snapshot->name, answer.fields[SHARE_SNAPSHOT], NAMEDATALEN);
		snapshot->blocks = number_field(&answer, SHARE_BLOCKS, 0);
	}
	return snapshot->name[0] != '\0';
}

/* Returns the statement by which another session takes the snapshot over. */
char *
import_statement(const RemoteScan *scan, const SharedSnapshot *snapshot)
{
	const Dialect *dialect = scan_product(scan->plan.settings).dialect;

	return fill_template(dialect->sharing->import_snapshot,
						 string_literal(dialect, snapshot->name), NULL);
}

/* Returns the statement that reads from one cut up to, but without, another. */
char *
piece_statement(const RemoteScan *scan, Cuts cuts, NullableDatum start,
				NullableDatum end)
{
	int before = start.isnull ? cuts.first : cuts.before;
	NullableDatum *values = scan_parameters(scan);
	char *sql;

	if (!start.isnull)
		values[cuts.from] = start;
	if (!end.isnull)
		values[before] = end;

	sql = sql_render(scan_product(scan->plan.settings), scan->plan.sql, values);
	if ((!start.isnull && values[cuts.from].isnull) ||
		(!end.isnull && values[before].isnull))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("statement is too long for a parallel scan"),
				errhint("Set max_parallel_workers_per_gather to 0."));
	return sql;
}
