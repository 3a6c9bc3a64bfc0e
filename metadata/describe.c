/*-------------------------------------------------------------------------
 *
 * describe.c
 *	  Asking a source about its schemas, tables, columns and indexes.
 *
 * Tables, columns and indexes come from three catalog queries, whose results
 * have the same shape for every dialect, and are joined here. The number of
 * statements is therefore fixed, however many tables there are. Sources may
 * return their rows in any order, and may match names without regard to case.
 *
 * Each description is split into a step that sends the queries and one that
 * reads the results, so that several sources can work at the same time.
 * Results are allocated in the current memory context.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "common/strmap.h"
#include "compat.h"
#include "mb/pg_wchar.h"
#include "metadata/describe.h"
#include "metadata/metadata.h"
#include "utils/builtins.h"

struct Description
{
	Subject subject;
	List *tables;
	HTAB *by_name;
	CatalogScan listing; /* its stream is NULL once it has been read */
	CatalogScan columns;
	CatalogScan indexes; /* its stream is NULL if the source has none */
};

/* The statements that are running for one Inquiry. */
typedef struct PendingInquiry
{
	CatalogScan schemas;
	Description *table; /* NULL if there is no schema to look in */
	Stream *query;
} PendingInquiry;

static int
compare_schemas(const ListCell *left, const ListCell *right)
{
	return strcmp(((RemoteSchema *) lfirst(left))->name,
				  ((RemoteSchema *) lfirst(right))->name);
}

/*
 * Returns the default schema if the URL alone determines it, and otherwise
 * NULL.
 */
static const char *
schema_of_url(Remote remote)
{
	if (remote_product(remote).dialect->catalog->schema_is_database)
		return server_config(remote.serverid)->dbname;
	return server_config(remote.serverid)->assumed_schema;
}

static CatalogScan
open_schemas(Remote remote)
{
	Subject subject = subject_of(remote, NULL, NULL);

	return catalog_scan_open(&subject, subject.dialect->catalog->schemas,
							 STATEMENT_LIST_SCHEMAS, NUM_SCHEMA_FIELDS);
}

/*
 * Reads the result of the schemas query. A schema that the URL names overrides
 * the source's own default.
 */
static List *
read_schemas(Remote remote, CatalogScan scan)
{
	const char *given = schema_of_url(remote);
	bool is_assumed = server_config(remote.serverid)->assumed_schema != NULL;
	List *schemas = NIL;

	while (catalog_scan_next(&scan))
	{
		RemoteSchema *schema = palloc(sizeof(RemoteSchema));

		schema->name = scan.fields[SCHEMA_NAME];
		if (schema->name == NULL)
			continue;
		schema->is_system = flag_field(&scan, SCHEMA_IS_SYSTEM, false);
		schema->is_default =
			(given && strcmp(given, schema->name) == 0) ||
			(!is_assumed && flag_field(&scan, SCHEMA_IS_DEFAULT, false));
		schemas = lappend(schemas, schema);
	}
	list_sort(schemas, compare_schemas);
	return schemas;
}

/* Returns the source's schemas as a list of RemoteSchema, sorted by name. */
List *
describe_schemas(Remote remote)
{
	return read_schemas(remote, open_schemas(remote));
}

/* Starts to find the default schema. No query is sent if the URL names it. */
static CatalogScan
default_schema_begin(Remote remote)
{
	return schema_of_url(remote) ? (CatalogScan){NULL} : open_schemas(remote);
}

static char *
default_schema_finish(Remote remote, CatalogScan scan)
{
	if (scan.stream == NULL)
		return pstrdup(schema_of_url(remote));

	foreach_ptr(RemoteSchema, schema, read_schemas(remote, scan))
	{
		if (schema->is_default)
			return schema->name;
	}
	return NULL;
}

/*
 * Returns the schema in which the source looks for an unqualified table, or
 * NULL.
 */
char *
describe_default_schema(Remote remote)
{
	return default_schema_finish(remote, default_schema_begin(remote));
}

/* Finds the index that the current row belongs to, or adds it to the list. */
static RemoteIndex *
index_of_row(List **indexes, const CatalogScan *scan)
{
	char *name = scan->fields[INDEX_NAME] ? scan->fields[INDEX_NAME] : "";
	RemoteIndex *added;

	foreach_ptr(RemoteIndex, index, *indexes)
	{
		if (strcmp(index->name, name) == 0)
			return index;
	}

	added = palloc0(sizeof(RemoteIndex));
	added->name = name;
	added->is_primary = flag_field(scan, INDEX_IS_PRIMARY, false);
	added->is_unique = flag_field(scan, INDEX_IS_UNIQUE, false);
	*indexes = lappend(*indexes, added);
	return added;
}

/*
 * Adds the current row, which describes one key column, to a table's indexes.
 */
static void
add_index_row(RemoteTable *table, const CatalogScan *scan)
{
	RemoteIndex *index = index_of_row(&table->indexes, scan);
	RemoteColumn *column = find_column(table, scan->fields[INDEX_COLUMN]);
	int position = (int) number_field(scan, INDEX_POSITION, 0);

	/* Rows may come in any order, so the earlier places may be unfilled yet. */
	if (position < 1 || position > MaxHeapAttributeNumber)
		position = list_length(index->columns) + 1;
	while (list_length(index->columns) < position)
		index->columns = lappend(index->columns, NULL);
	lfirst(list_nth_cell(index->columns, position - 1)) = column;
	if (column == NULL || position != 1)
		return;

	column->indexed = true;
	if (column->distinct == 0)
		column->distinct = number_field(scan, INDEX_DISTINCT, 0);
}

/*
 * Returns true if the index can serve as the table's key. Some sources allow
 * NULLs even in a primary key. That is rare, and a write checks how many rows
 * each key matched, so we accept it.
 */
static bool
identifies_rows(const RemoteIndex *index)
{
	foreach_ptr(RemoteColumn, column, index->columns)
	{
		if (column == NULL || !(column->not_null || index->is_primary))
			return false;
	}
	return index->is_primary || index->is_unique;
}

/*
 * Prefers the primary key, and then the narrower index. The name breaks ties,
 * so that every run chooses the same key.
 */
static bool
is_better_key(const RemoteIndex *index, const RemoteIndex *best)
{
	int wider = list_length(index->columns) - list_length(best->columns);

	if (index->is_primary != best->is_primary)
		return index->is_primary;
	return wider != 0 ? wider < 0 : strcmp(index->name, best->name) < 0;
}

/* Chooses the table's key, and marks its unique columns. */
static void
apply_indexes(List *indexes)
{
	const RemoteIndex *key = NULL;

	foreach_ptr(RemoteIndex, index, indexes)
	{
		RemoteColumn *leader = linitial(index->columns);

		if (identifies_rows(index) &&
			(key == NULL || is_better_key(index, key)))
			key = index;
		if ((index->is_primary || index->is_unique) &&
			list_length(index->columns) == 1 && leader != NULL)
		{
			leader->unique = true;
			leader->distinct = -1;
		}
	}

	foreach_ptr(RemoteColumn, column, key ? key->columns : NIL)
		column->key = true;
}

static int
compare_tables(const ListCell *left, const ListCell *right)
{
	return strcmp(((RemoteTable *) lfirst(left))->name,
				  ((RemoteTable *) lfirst(right))->name);
}

static int
compare_columns(const ListCell *left, const ListCell *right)
{
	return ((RemoteColumn *) lfirst(left))->position -
		   ((RemoteColumn *) lfirst(right))->position;
}

/*
 * Returns true if a row is about what we asked for, with letter case compared
 * exactly. A source without schemas reports a NULL one.
 */
static bool
is_subject(const Subject *subject, const char *schema, const char *table)
{
	return table != NULL &&
		   (schema == NULL || strcmp(schema, subject->schema) == 0) &&
		   (subject->table == NULL || strcmp(table, subject->table) == 0);
}

static CatalogScan
open_tables(const Subject *subject)
{
	const CatalogQueries *catalog = subject->dialect->catalog;
	bool tells_unmerged = subject->dialect->syntax->final != NULL;

	if (catalog->locale != NULL &&
		remote_product(subject->remote).version >= catalog->locale_since)
		return catalog_scan_open(subject,
								 psprintf("SELECT t.*, 0, (%s) FROM (%s) t",
										  catalog->locale, catalog->tables),
								 STATEMENT_LIST_TABLES, TABLE_LOCALE + 1);
	return catalog_scan_open(subject, subject->dialect->catalog->tables,
							 STATEMENT_LIST_TABLES,
							 NUM_TABLE_FIELDS + tells_unmerged);
}

/*
 * Reads the result of the tables query into a list of RemoteTable without
 * columns.
 */
static List *
read_tables(Subject subject, CatalogScan scan)
{
	char *schema = pstrdup(subject.schema);
	List *tables = NIL;

	while (catalog_scan_next(&scan))
	{
		RemoteTable *table;

		if (scan.fields[TABLE_NAME] == NULL)
			ereport(
				WARNING,
				errmsg(
					"skipping a table of remote schema \"%s\" whose name encoding %s cannot hold",
					schema, GetDatabaseEncodingName()));
		if (!is_subject(&subject, scan.fields[TABLE_SCHEMA],
						scan.fields[TABLE_NAME]))
			continue;
		table = palloc0(sizeof(RemoteTable));
		table->schema = schema;
		table->name = scan.fields[TABLE_NAME];
		table->comment = scan.fields[TABLE_COMMENT];
		table->is_view = flag_field(&scan, TABLE_IS_VIEW, false);
		table->rolls_back =
			subject.dialect->session->transactions != TRANSACTIONS_NONE &&
			flag_field(&scan, TABLE_ROLLS_BACK, true);
		table->unmerged = flag_field(&scan, TABLE_IS_UNMERGED, false);
		table->locale = scan.fields[TABLE_LOCALE];
		table->rows = number_field(&scan, TABLE_ROWS, -1);
		tables = lappend(tables, table);
	}
	list_sort(tables, compare_tables);
	return tables;
}

/* Like describe_tables, but leaves out the columns. */
List *
list_tables(Remote remote, const char *schema, const char *name)
{
	Subject subject = subject_of(remote, schema, name);

	return read_tables(subject, open_tables(&subject));
}

/*
 * Finds the table that a row is about. Returns NULL for a table that was
 * created after the tables were listed.
 */
static RemoteTable *
find_table(const Description *description, const char *schema,
		   const char *table)
{
	return is_subject(&description->subject, schema, table)
			   ? strmap_get(description->by_name, table)
			   : NULL;
}

static void
read_columns(const Description *description)
{
	CatalogScan scan = description->columns;

	while (catalog_scan_next(&scan))
	{
		RemoteTable *table = find_table(description, scan.fields[COLUMN_SCHEMA],
										scan.fields[COLUMN_TABLE]);
		RemoteColumn *column;

		if (table == NULL)
			continue;
		if (scan.fields[COLUMN_NAME] == NULL)
		{
			ereport(
				WARNING,
				errmsg(
					"skipping a column of remote table \"%s\" whose name encoding %s cannot hold",
					table->name, GetDatabaseEncodingName()));
			continue;
		}
		column = palloc0(sizeof(RemoteColumn));
		column->name = scan.fields[COLUMN_NAME];
		column->position = (int) number_field(&scan, COLUMN_POSITION,
											  list_length(table->columns));
		column->type = scan.fields[COLUMN_TYPE] ? scan.fields[COLUMN_TYPE] : "";
		column->type_name = scan.fields[COLUMN_TYPE_NAME];
		column->collation = scan.fields[COLUMN_COLLATION];
		column->comment = scan.fields[COLUMN_COMMENT];
		column->fill = column_fill_parse(scan.fields[COLUMN_FILL]);
		column->not_null = !flag_field(&scan, COLUMN_IS_NULLABLE, true);
		column->distinct = number_field(&scan, COLUMN_DISTINCT, 0);
		table->columns = lappend(table->columns, column);
	}
}

static void
read_indexes(const Description *description)
{
	CatalogScan scan = description->indexes;

	while (catalog_scan_next(&scan))
	{
		RemoteTable *table = find_table(description, scan.fields[INDEX_SCHEMA],
										scan.fields[INDEX_TABLE]);

		if (table != NULL)
			add_index_row(table, &scan);
	}
}

/* Sends the three catalog queries, and does not wait for any of them. */
static Description *
describe_open(Remote remote, const char *schema, const char *name)
{
	Description *description = palloc0(sizeof(Description));
	const Subject *subject = &description->subject;
	const CatalogQueries *catalog;

	description->subject = subject_of(remote, schema, name);
	catalog = subject->dialect->catalog;
	description->listing = open_tables(subject);
	description->columns =
		catalog_scan_open(subject, catalog->columns, STATEMENT_LIST_COLUMNS,
						  NUM_COLUMN_FIELDS + catalog->has_type_names);
	if (!catalog->has_no_indexes)
		description->indexes =
			catalog_scan_open(subject, catalog->indexes, STATEMENT_LIST_INDEXES,
							  NUM_INDEX_FIELDS);
	return description;
}

/*
 * Reads the list of tables, and lets the source start on the columns. The
 * other queries are abandoned if there are no tables.
 */
static void
read_listing(Description *description)
{
	pgsocket socket;
	int events;

	description->tables =
		read_tables(description->subject, description->listing);
	description->listing.stream = NULL;

	if (description->tables != NIL)
	{
		stream_poll(description->columns.stream, &socket, &events);
		return;
	}
	stream_close(description->columns.stream);
	if (description->indexes.stream != NULL)
		stream_close(description->indexes.stream);
}

/*
 * The first half of describe_tables, for a caller that has work of its own to
 * do while the source lists the columns.
 */
Description *
describe_begin(Remote remote, const char *schema, const char *name)
{
	Description *description = describe_open(remote, schema, name);

	read_listing(description);
	return description;
}

/* The second half of describe_tables. */
List *
describe_finish(Description *description)
{
	if (description->listing.stream != NULL)
		read_listing(description);
	if (description->tables == NIL)
		return NIL;

	description->by_name = strmap_create(list_length(description->tables));
	foreach_ptr(RemoteTable, table, description->tables)
		strmap_put(description->by_name, table->name, table);

	read_columns(description);
	if (description->indexes.stream != NULL)
		read_indexes(description);

	foreach_ptr(RemoteTable, table, description->tables)
	{
		list_sort(table->columns, compare_columns);
		apply_indexes(table->indexes);
	}
	hash_destroy(description->by_name);
	return description->tables;
}

/*
 * Describes the table of exactly this name, or all tables of the schema if the
 * name is NULL. Returns a list of RemoteTable, sorted by name.
 */
List *
describe_tables(Remote remote, const char *schema, const char *name)
{
	return describe_finish(describe_begin(remote, schema, name));
}

/* Returns the column of exactly this name, or NULL. */
RemoteColumn *
find_column(const RemoteTable *table, const char *name)
{
	foreach_ptr(RemoteColumn, column, table->columns)
	{
		if (name != NULL && strcmp(column->name, name) == 0)
			return column;
	}
	return NULL;
}

/* Returns the column that the source would resolve this name to, or NULL. */
RemoteColumn *
match_column(const RemoteTable *table, const char *name, const Dialect *dialect)
{
	RemoteColumn *exact = find_column(table, name);

	if (exact != NULL || !dialect->catalog->ignores_column_case)
		return exact;
	foreach_ptr(RemoteColumn, column, table->columns)
	{
		if (strcmp(fold_case(column->name), fold_case(name)) == 0)
			return column;
	}
	return NULL;
}

/*
 * Returns the source's estimate of a table's rows, or a negative number if it
 * has none.
 */
double
estimate_rows(Remote remote, const char *schema, const char *name)
{
	const Dialect *dialect = subject_of(remote, schema, name).dialect;
	StringInfoData table;
	CatalogScan scan;
	double rows = -1;

	if (dialect->catalog->statistics == NULL)
	{
		List *tables = list_tables(remote, schema, name);

		return tables != NIL ? ((RemoteTable *) linitial(tables))->rows : -1;
	}

	initStringInfo(&table);
	append_table_name(&table, dialect, schema, name);
	scan = catalog_scan_sql(
		remote, fill_template(dialect->catalog->statistics, table.data, NULL),
		NUM_STATISTICS_FIELDS);
	while (catalog_scan_next(&scan))
		rows = number_field(&scan, STATISTICS_ROWS, rows);
	return rows;
}

/*
 * Names the type of a result column. An OID is trusted only for a built-in
 * type, since others differ between servers.
 */
static char *
wire_type_name(const WireColumn *column)
{
	if (column->type_name != NULL)
		return pg_any_to_server(pstrdup(column->type_name),
								(int) strlen(column->type_name), PG_UTF8);
	if (!OidIsValid(column->type) || column->type >= FirstGenbkiObjectId)
		return "unknown";
	return format_type_extended(column->type, column->typmod,
								FORMAT_TYPE_TYPEMOD_GIVEN |
									FORMAT_TYPE_ALLOW_INVALID);
}

/*
 * Returns the type to record for a query's column. Where a result hides a
 * string's collation, the name is changed so that no type rule matches it, and
 * nothing is computed on the column remotely.
 */
static char *
described_type(const Dialect *dialect, const WireColumn *column)
{
	char *name = wire_type_name(column);

	if (dialect->catalog->hides_collations &&
		dialect_map_type(dialect, name).rule->class == CLASS_TEXT)
		return psprintf("%s of unknown code page", name);
	return name;
}

static Stream *
describe_query_begin(Remote remote, const char *sql)
{
	Request request = {.statement = {.kind = STATEMENT_DESCRIBE, .sql = sql}};
	const char *template =
		remote_product(remote).dialect->catalog->describe_query;

	if (template != NULL)
		request.statement =
			(Statement){STATEMENT_COMMAND, fill_template(template, sql, NULL)};
	return stream_open(remote, &request, NULL);
}

/* Reads the columns of a query that describe_query_begin has sent. */
static RemoteTable *
describe_query_finish(Stream *stream)
{
	RemoteTable *table = palloc0(sizeof(RemoteTable));
	const WireColumn *columns;
	const Dialect *dialect;
	int ncolumns;

	(void) stream_next(stream);
	dialect = stream_product(stream).dialect;
	table->is_view = true;
	table->rolls_back = dialect->session->transactions != TRANSACTIONS_NONE;
	table->rows = -1;

	ncolumns = stream_columns(stream, &columns);
	for (int i = 0; i < ncolumns; i++)
	{
		RemoteColumn *column = palloc0(sizeof(RemoteColumn));

		column->name = pg_any_to_server(pstrdup(columns[i].name),
										(int) strlen(columns[i].name), PG_UTF8);
		column->position = i + 1;
		column->type = described_type(dialect, &columns[i]);
		table->columns = lappend(table->columns, column);
	}
	stream_close(stream);
	return table;
}

/* Describes the columns of a SELECT as those of a view without a name. */
RemoteTable *
describe_query(Remote remote, const char *sql)
{
	return describe_query_finish(describe_query_begin(remote, sql));
}

static bool
needs_schema(const Inquiry *inquiry)
{
	return inquiry->query == NULL && inquiry->schema == NULL;
}

/* Sends the queries for one inquiry, once its schema is known. */
static void
send_inquiry(const Inquiry *inquiry, PendingInquiry *pending)
{
	const char *schema = inquiry->schema;

	if (needs_schema(inquiry))
		schema = default_schema_finish(inquiry->remote, pending->schemas);

	if (inquiry->query != NULL)
		pending->query = describe_query_begin(inquiry->remote, inquiry->query);
	else if (schema != NULL)
		pending->table = describe_open(inquiry->remote, schema, inquiry->name);
}

/*
 * Describes a table by the result of SELECT *. The catalog may not list a
 * synonym, or a name in another letter case, although a query finds it.
 */
static RemoteTable *
describe_by_selecting(const Inquiry *inquiry)
{
	RemoteTable *table;
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT * FROM ");
	append_table_name(&sql, remote_product(inquiry->remote).dialect,
					  inquiry->schema, inquiry->name);
	table = describe_query(inquiry->remote, sql.data);
	table->schema = unconstify(char *, inquiry->schema);
	return table;
}

/* Reads the description that send_inquiry asked for. */
static RemoteTable *
read_answer(const Inquiry *inquiry, const PendingInquiry *pending)
{
	List *tables;

	if (inquiry->query != NULL)
		return describe_query_finish(pending->query);

	tables = pending->table != NULL ? describe_finish(pending->table) : NIL;
	if (tables != NIL && ((RemoteTable *) linitial(tables))->columns != NIL)
		return linitial(tables);
	return describe_by_selecting(inquiry);
}

/*
 * Describes several tables, which may be on different sources, in about the
 * time of one. Each step is begun for all of them before any is waited for.
 */
void
make_inquiries(Inquiry *inquiries, int count)
{
	PendingInquiry *pending = palloc0(count * sizeof(PendingInquiry));
	Remote *remotes = palloc(count * sizeof(Remote));

	for (int i = 0; i < count; i++)
		remotes[i] = inquiries[i].remote;
	remotes_run_ahead(remotes, count);

	for (int i = 0; i < count; i++)
	{
		if (needs_schema(&inquiries[i]))
			pending[i].schemas = default_schema_begin(remotes[i]);
	}
	remotes_run_ahead(remotes, count);

	for (int i = 0; i < count; i++)
		send_inquiry(&inquiries[i], &pending[i]);
	remotes_run_ahead(remotes, count);

	for (int i = 0; i < count; i++)
		inquiries[i].answer = read_answer(&inquiries[i], &pending[i]);
}
