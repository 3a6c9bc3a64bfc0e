/*-------------------------------------------------------------------------
 *
 * bulk.c
 *	  federate_upsert, federate_overwrite and federate_create_table.
 *
 * Each of them runs the user's query to its end, and keeps the rows in a
 * tuplestore. The rows are then written by ordinary SQL, so that privileges,
 * triggers, local defaults and casts apply as they would to the user's own
 * INSERT or UPDATE.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "command/import.h"
#include "command/user_sql.h"
#include "common/words.h"
#include "compat.h"
#include "convert/convert.h"
#include "deparse/statement/dml.h"
#include "dialect/writes.h"
#include "exec/modify.h"
#include "executor/spi.h"
#include "executor/tstoreReceiver.h"
#include "fmgr.h"
#include "metadata/metadata.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "plan/modify/modify.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/rel.h"
#include "utils/tuplestore.h"

/* The name of the stored rows in SQL. Their columns are c1, c2 and so on. */
#define SOURCE_ROWS "federate_source_rows"

/* The stored result of the user's query. */
typedef struct SourceRows
{
	Tuplestorestate *rows;
	TupleDesc columns; /* under the query's own names */

	/*
	 * source_rows_match gives each of those columns a Form_pg_attribute in
	 * "targets", and the SQL for its value in a row called "s" in "values".
	 */
	List *targets;
	List *values; /* of SQL, for a row called "s" */
} SourceRows;

/*
 * The pieces of an upsert's SQL, in which the table is "t" and the query's row
 * is "s".
 */
typedef struct Upsert
{
	List *keys;		   /* the query's value for each column of the key */
	List *matches;	   /* the comparison of each with the table's */
	List *assignments; /* to the other columns */
} Upsert;

PG_FUNCTION_INFO_V1(federate_upsert);
PG_FUNCTION_INFO_V1(federate_overwrite);
PG_FUNCTION_INFO_V1(federate_create_table);

static bool
is_local(Relation table)
{
	return table->rd_rel->relkind == RELKIND_RELATION ||
		   table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;
}

/*
 * Opens the table that the first argument names, and checks that it can be
 * written.
 */
static Relation
target_argument(FunctionCallInfo fcinfo, const char *function)
{
	Relation table;

	PreventCommandIfReadOnly(function);
	table = relation_argument(fcinfo, 0, "target", AccessShareLock);
	if (is_local(table))
		return table;
	if (!is_our_table(RelationGetRelid(table)))
		ereport(
			ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a table or a foreign table of federate_fdw",
				   RelationGetRelationName(table)));
	if (federateIsForeignRelUpdatable(table) == 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("foreign table \"%s\" does not allow inserts",
					   RelationGetRelationName(table)));
	return table;
}

/*
 * Returns the columns of the user's query, which must be a single statement.
 */
static TupleDesc
result_columns(SPIPlanPtr plan)
{
	List *statements = SPI_plan_get_plan_sources(plan);
	const CachedPlanSource *statement =
		list_length(statements) == 1 ? linitial(statements) : NULL;

	if (statement == NULL || statement->resultDesc == NULL ||
		statement->resultDesc->natts == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("source_query must be one query that returns columns"));
	return CreateTupleDescCopy(statement->resultDesc);
}

/*
 * Connects to SPI, and runs the query to its end, so that it sees nothing of
 * what is written next.
 */
static SourceRows
source_rows_open(const char *query)
{
	SourceRows source = {0};
	SPIExecuteOptions options = {0};
	SPIPlanPtr plan;

	SPI_connect();
	plan = SPI_prepare_cursor(query, 0, NULL, CURSOR_OPT_PARALLEL_OK);
	source.columns = result_columns(plan);
	source.rows = tuplestore_begin_heap(false, false, work_mem);

	options.dest = CreateDestReceiver(DestTuplestore);
	SetTuplestoreDestReceiverParams(options.dest, source.rows,
									CurrentMemoryContext, false, NULL, NULL);
	if (SPI_execute_plan_extended(plan, &options) < 0)
		elog(ERROR, "could not run source_query");
	register_rows(SOURCE_ROWS, source.rows, source.columns);
	return source;
}

static void
source_rows_close(SourceRows *source)
{
	tuplestore_end(source->rows);
	SPI_finish();
}

/*
 * Returns the table's columns that the query's are named after, or NIL if one
 * has no such name.
 */
static List *
columns_by_name(const SourceRows *source, Relation table)
{
	List *columns = NIL;

	for (int i = 0; i < source->columns->natts; i++)
	{
		AttrNumber attnum =
			get_attnum(RelationGetRelid(table),
					   NameStr(TupleDescAttr(source->columns, i)->attname));

		if (attnum <= 0)
			return NIL;
		columns = lappend(columns, TupleDescAttr(table->rd_att, attnum - 1));
	}
	return columns;
}

/*
 * Returns the SQL for a value that goes into "target". A query on its own
 * makes text of untyped literals, which an assignment would not convert, so
 * text is cast. The length is left to the assignment, which checks it.
 */
static char *
value_for(const SourceRows *source, int index, Form_pg_attribute target)
{
	char *value = psprintf("s.c%d", index + 1);

	if (TupleDescAttr(source->columns, index)->atttypid != TEXTOID)
		return value;
	return psprintf(
		"%s::%s", value,
		format_type_with_typemod(getBaseType(target->atttypid), -1));
}

/*
 * Pairs the query's columns with the table's by position, as INSERT does. If
 * there are fewer, and all are named after columns of the table, they go by
 * name.
 */
static void
source_rows_match(SourceRows *source, Relation table)
{
	List *columns = live_columns(table);
	int count = source->columns->natts;

	if (count > list_length(columns))
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("source_query has more columns than table \"%s\"",
					   RelationGetRelationName(table)));

	if (count < list_length(columns))
		source->targets = columns_by_name(source, table);
	if (source->targets == NIL)
		source->targets = list_truncate(columns, count);

	foreach_ptr(FormData_pg_attribute, target, source->targets)
		source->values =
			lappend(source->values,
					value_for(source, foreach_current_index(target), target));
}

/* Returns the INSERT of the stored rows that meet a condition. */
static char *
insert_statement(const SourceRows *source, Relation table,
				 const char *condition)
{
	List *names = NIL;

	foreach_ptr(FormData_pg_attribute, target, source->targets)
		names =
			lappend(names, pstrdup(quote_identifier(NameStr(target->attname))));
	return psprintf("INSERT INTO %s (%s) SELECT %s FROM " SOURCE_ROWS
					" s WHERE %s",
					qualified_name(table), join_list(names, ", "),
					join_list(source->values, ", "), condition);
}

/* Inserts all of the stored rows, and returns their number. */
static uint64
source_rows_insert(const SourceRows *source, Relation table)
{
	return run_counted(insert_statement(source, table, "true"));
}

/*
 * Returns the SQL for a key's value. Numbers and times are rounded as storing
 * would round them, so that they find the row that they would conflict with.
 * Strings are not cast to their length, which would cut them short.
 */
static char *
key_as_stored(const char *value, Form_pg_attribute target)
{
	int32 typmod = target->atttypmod;
	Oid type = getBaseTypeAndTypmod(target->atttypid, &typmod);
	TYPCATEGORY category = TypeCategory(type);
	bool rounds = category == TYPCATEGORY_NUMERIC ||
				  category == TYPCATEGORY_DATETIME ||
				  category == TYPCATEGORY_TIMESPAN;

	return psprintf("%s::%s", value,
					format_type_with_typemod(type, rounds ? typmod : -1));
}

/* Returns the columns of the table's first key that the query returns whole. */
static List *
choose_key(const SourceRows *source, Relation table)
{
	List *keys = relation_keys(table);
	List *returned = NIL;

	foreach_ptr(FormData_pg_attribute, target, source->targets)
		returned = lappend_int(returned, target->attnum);
	foreach_ptr(RelationKey, key, keys)
	{
		if (list_difference_int(key->attnums, returned) == NIL)
			return key->attnums;
	}

	if (keys == NIL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("federate_upsert needs a key, and table \"%s\" has none",
				   RelationGetRelationName(table)),
			is_local(table)
				? errhint("Add a primary key.")
				: errhint(
					  "Set the option \"key\" on the columns that identify a row."));
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("source_query must return the whole key of table \"%s\"",
				   RelationGetRelationName(table)));
}

/* Returns true for a column that is computed, here or at the source. */
static bool
is_generated(Relation table, Form_pg_attribute column)
{
	if (is_local(table))
		return column->attgenerated != '\0';
	return table_metadata(RelationGetRelid(table), GetUserId())
			   ->columns[column->attnum - 1]
			   .fill == FILL_GENERATED;
}

/* Sorts the query's columns into keys and assignments. */
static Upsert
plan_upsert(const SourceRows *source, Relation table)
{
	List *key_columns = choose_key(source, table);
	Upsert upsert = {0};

	foreach_ptr(FormData_pg_attribute, target, source->targets)
	{
		const char *name = quote_identifier(NameStr(target->attname));
		char *value = list_nth(source->values, foreach_current_index(target));

		if (list_member_int(key_columns, target->attnum))
		{
			char *key = key_as_stored(value, target);

			upsert.keys = lappend(upsert.keys, key);
			upsert.matches =
				lappend(upsert.matches, equality_clause(psprintf("t.%s", name),
														key, target->atttypid));
		}
		else if (!is_generated(table, target))
			upsert.assignments =
				lappend(upsert.assignments, psprintf("%s = %s", name, value));
	}
	return upsert;
}

/* Raises an error if two rows of the query have the same key. */
static void
check_keys_are_distinct(const Upsert *upsert)
{
	char *keys = join_list(upsert->keys, ", ");

	if (run_counted(
			psprintf("SELECT ROW(%s)::pg_catalog.text FROM " SOURCE_ROWS
					 " s WHERE ROW(%s) IS NOT NULL GROUP BY %s "
					 "HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1 "
					 "LIMIT 1",
					 keys, keys, keys)) > 0)
		ereport(ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
				errmsg("source_query returns a key more than once"),
				errdetail("Key %s is repeated.",
						  SPI_getvalue(SPI_tuptable->vals[0],
									   SPI_tuptable->tupdesc, 1)));
}

/*
 * SQL function that updates the rows that exist, and inserts the rest.
 *
 * It runs an UPDATE and an INSERT, and not the source's own upsert. That may
 * match on any unique key and under the source's collation, and so overwrite a
 * row that PostgreSQL considers different. It also fires insert triggers and
 * draws identity values for existing rows. Nor is it faster overall, since it
 * cannot take new rows by the bulk path.
 */
Datum
federate_upsert(PG_FUNCTION_ARGS)
{
	const char *query = required_text_argument(fcinfo, 1, "source_query");
	Relation table = target_argument(fcinfo, "federate_upsert()");
	const char *name = own_rows_of(table);
	SourceRows source = source_rows_open(query);
	const char *matches;
	Upsert upsert;
	uint64 rows = 0;

	source_rows_match(&source, table);
	upsert = plan_upsert(&source, table);
	check_keys_are_distinct(&upsert);
	matches = join_list(upsert.matches, " AND ");

	if (upsert.assignments != NIL)
		rows = run_counted(
			psprintf("UPDATE %s t SET %s FROM " SOURCE_ROWS " s WHERE %s", name,
					 join_list(upsert.assignments, ", "), matches));
	if ((int64) rows < tuplestore_tuple_count(source.rows))
		rows += run_counted(insert_statement(
			&source, table,
			psprintf("NOT EXISTS (SELECT FROM %s t WHERE %s)", name, matches)));

	source_rows_close(&source);
	table_close(table, NoLock);
	PG_RETURN_INT64((int64) rows);
}

/* Raises an error unless the user has one of these privileges on the table. */
static void
require_right(Relation table, AclMode any_of)
{
	AclResult result =
		pg_class_aclcheck(RelationGetRelid(table), GetUserId(), any_of);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, OBJECT_FOREIGN_TABLE,
					   RelationGetRelationName(table));
}

/*
 * Refuses a partitioned remote table, of which INSERT OVERWRITE would replace
 * only some partitions.
 */
static void
check_not_partitioned(Remote remote, const TableMetadata *metadata)
{
	const WriteRules *rules = metadata->product.dialect->writes;

	if (rules->show_table != NULL &&
		strstr(ask_for_definition(remote, metadata), rules->partition_clause))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot replace the rows of foreign table \"%s\" atomically",
				   metadata->local_name),
			errdetail(
				"The remote table is partitioned, and the source would keep the partitions that get no new rows."),
			errhint("Use TRUNCATE and INSERT."));
}

/*
 * Raises an error unless the rows can be replaced atomically. Returns true if
 * that takes the source's INSERT OVERWRITE.
 */
static bool
check_can_overwrite(Remote remote, Relation table,
					const TableMetadata *metadata)
{
	const Dialect *dialect = metadata->product.dialect;

	check_truncatable(metadata);
	if (dialect->writes->overwrite != NULL)
	{
		if (table->trigdesc != NULL)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot overwrite foreign table \"%s\" while it has triggers",
					metadata->local_name),
				errdetail(
					"The source needs all rows in one statement, which a trigger could split."));
		check_not_partitioned(remote, metadata);
		return true;
	}

	if (irreversible_name(metadata) != NULL ||
		!writes_have(dialect, WRITE_CHANGES))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot replace the rows of foreign table \"%s\" atomically",
				   metadata->local_name),
			errdetail("The source has no transactions for this table."),
			errhint("Use TRUNCATE and INSERT."));
	check_delete_stays_within(remote, metadata, NIL);
	return false;
}

/* Inserts the rows by INSERT OVERWRITE. */
static void
overwrite_natively(const SourceRows *source, Relation table)
{
	overwritten_table = RelationGetRelid(table);
	PG_TRY();
	{
		source_rows_insert(source, table);
	}
	PG_FINALLY();
	{
		overwritten_table = InvalidOid;
	}
	PG_END_TRY();
}

static bool
has_delete_triggers(Relation table)
{
	const TriggerDesc *triggers = table->trigdesc;

	return triggers != NULL && (triggers->trig_delete_before_row ||
								triggers->trig_delete_after_row ||
								triggers->trig_delete_before_statement ||
								triggers->trig_delete_after_statement);
}

/*
 * Empties the table. If it has local delete triggers they must fire, so then a
 * local DELETE is run.
 */
static void
delete_all_rows(Remote remote, Relation table, const TableMetadata *metadata)
{
	if (has_delete_triggers(table))
		(void) run_counted(
			psprintf("DELETE FROM ONLY %s", qualified_name(table)));
	else
		empty_table(remote, metadata, DELETE_ALL);
}

/*
 * Replaces the rows of a foreign table.
 *
 * Where the source has transactions, this is a DELETE and an INSERT in one
 * transaction. DELETE, unlike TRUNCATE, leaves the old rows to those who are
 * reading them. Other sources need INSERT OVERWRITE.
 */
static uint64
overwrite_foreign(Relation table, const char *query)
{
	const TableMetadata *metadata;
	Remote remote;
	SourceRows source;
	bool is_native;
	uint64 rows;

	require_right(table, ACL_INSERT);
	require_right(table, ACL_DELETE | ACL_TRUNCATE);
	metadata = table_metadata(RelationGetRelid(table), GetUserId());
	remote = (Remote){metadata->serverid, GetUserId()};
	is_native = check_can_overwrite(remote, table, metadata);

	source = source_rows_open(query);
	source_rows_match(&source, table);
	rows = tuplestore_tuple_count(source.rows);
	if (!is_native)
	{
		delete_all_rows(remote, table, metadata);
		rows = source_rows_insert(&source, table);
	}
	else if (rows > 0)
		overwrite_natively(&source, table);
	else
		empty_table(remote, metadata,
					metadata->product.dialect->writes->truncate);

	source_rows_close(&source);
	return rows;
}

/*
 * Refuses a local table if deleting its rows would change other rows, although
 * their keys may be about to return.
 */
static void
check_no_delete_actions(Relation table)
{
	if (run_counted(psprintf(
			"SELECT conname FROM pg_catalog.pg_constraint "
			"WHERE confrelid OPERATOR(pg_catalog.=) %u::pg_catalog.oid "
			"AND confdeltype OPERATOR(pg_catalog.=) ANY ('{c,n,d}')",
			RelationGetRelid(table))) > 0)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot overwrite table \"%s\"",
				   RelationGetRelationName(table)),
			errdetail(
				"Foreign key \"%s\" would delete or change the rows that reference it.",
				SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1)),
			errhint("Use federate_upsert() and DELETE."));
}

/*
 * Replaces the rows of a local table.  One statement deletes and inserts, so
 * that foreign keys are checked only against the new rows.  Its condition makes
 * the DELETE run first.  The lock keeps out the rows of another writer, which
 * the DELETE would not see.
 */
static uint64
overwrite_local(Relation table, const char *query)
{
	SourceRows source = source_rows_open(query);
	uint64 rows;

	source_rows_match(&source, table);
	check_no_delete_actions(table);
	run_counted(psprintf("LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE",
						 own_rows_of(table)));
	rows = run_counted(psprintf(
		"WITH old AS (DELETE FROM %s RETURNING 1) %s", own_rows_of(table),
		insert_statement(&source, table,
						 "(SELECT pg_catalog.count(*) FROM old) IS NOT NULL")));
	source_rows_close(&source);
	return rows;
}

/* SQL function that replaces all rows of a table at once. */
Datum
federate_overwrite(PG_FUNCTION_ARGS)
{
	const char *query = required_text_argument(fcinfo, 1, "source_query");
	Relation table = target_argument(fcinfo, "federate_overwrite()");
	uint64 rows = is_local(table) ? overwrite_local(table, query)
								  : overwrite_foreign(table, query);

	table_close(table, NoLock);
	PG_RETURN_INT64((int64) rows);
}

/*
 * Returns a type's length or precision, and its scale. They are zero if it
 * declares none.
 */
static void
declared_size(Oid type, int32 typmod, int *size, int *scale)
{
	*size = *scale = 0;
	if (typmod < 0)
		return;

	if (type == BITOID)
		*size = typmod;
	else if (type == VARCHAROID || type == BPCHAROID)
		*size = typmod - VARHDRSZ;
	else if (type == NUMERICOID)
	{
		int declared = numeric_scale_of(typmod);

		*scale = Max(declared, 0);
		*size = Max(numeric_precision_of(typmod) - declared, 0) + *scale;
	}
}

/* Returns the source's first type that can hold every value of the column. */
static const char *
remote_column_type(const Dialect *dialect, Form_pg_attribute column)
{
	const ColumnType *entry = dialect->writes->column_types;
	int32 typmod = column->atttypmod;
	Oid type = getBaseTypeAndTypmod(column->atttypid, &typmod);
	int size;
	int scale;

	if (dialect_has(dialect, FEATURE_BUILTINS) && is_universal_type(type))
		return format_type_with_typemod(type, typmod);

	declared_size(type, typmod, &size, &scale);
	while (OidIsValid(entry->type) &&
		   (entry->type != type ||
			(entry->largest > 0 && (size == 0 || size > entry->largest ||
									(dialect->limits->decimal_scale > 0 &&
									 scale > dialect->limits->decimal_scale)))))
		entry++;
	return fill_template(entry->sql, psprintf("%d", size),
						 psprintf("%d", scale));
}

/* Returns the source's CREATE TABLE for these columns. */
static char *
create_statement(const Dialect *dialect, const char *template,
				 const char *schema, const char *name, TupleDesc columns)
{
	StringInfoData table;
	StringInfoData list;

	initStringInfo(&table);
	append_table_name(&table, dialect, schema, name);

	initStringInfo(&list);
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		appendStringInfoString(&list, i > 0 ? ", " : "");
		append_identifier(&list, dialect, NameStr(column->attname));
		appendStringInfo(&list, " %s", remote_column_type(dialect, column));
	}
	return fill_template(template != NULL ? template : "CREATE TABLE $1 ($2)",
						 table.data, list.data);
}

static void
check_name_is_free(RangeVar *name)
{
	Oid existing;

	RangeVarGetAndCheckCreationNamespace(name, NoLock, &existing);
	if (OidIsValid(existing))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation \"%s\" already exists", name->relname));
}

/*
 * Checks that a table can be created at the source, and returns the schema for
 * it.
 */
static char *
creation_schema(const Definer *definer)
{
	const Dialect *dialect = definer->product.dialect;
	const char *server = server_config(definer->remote.serverid)->name;
	char *schema;

	if (dialect->writes == NULL || dialect->writes->column_types == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot create a table on server \"%s\"", server),
				errhint("Create it with federate_execute(), and import it."));
	if (!server_config(definer->remote.serverid)->access.updatable)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("server \"%s\" does not allow inserts", server));
	if ((schema = describe_default_schema(definer->remote)) == NULL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
			errmsg("server \"%s\" has no default schema to create a table in",
				   server),
			errhint("Name a database in its URL."));
	return schema;
}

/* The arguments of run_creation. */
typedef struct Creation
{
	const Definer *definer;
	const char *sql;
} Creation;

static void
run_creation(void *arg)
{
	const Creation *creation = arg;
	List *parameters = NIL;
	Request request =
		user_request(creation->sql, creation->definer->product.dialect, false,
					 0, NULL, &parameters);

	request.keeps_session = true;
	remote_execute(creation->definer->remote, &request, NULL);
}

/*
 * Runs a CREATE TABLE.  If may_retry is set, returns false in place of an error
 * about too few replicas.  No transaction holds DDL at a source that has
 * WriteRules.create_smaller, so the failure leaves nothing to roll back there.
 */
static bool
try_create(const Definer *definer, const char *sql, bool may_retry)
{
	Creation creation = {definer, sql};
	ErrorData *error = NULL;

	if (may_retry)
		error = run_in_subtransaction(run_creation, &creation, true);
	else
		run_creation(&creation);
	if (error != NULL &&
		strstr(error->message,
			   definer->product.dialect->writes->too_few_replicas) == NULL)
		ReThrowError(error);
	return error == NULL;
}

/* Creates the remote table, and returns it as the source describes it. */
static RemoteTable *
create_remote_table(const Definer *definer, const char *schema,
					const char *name, TupleDesc columns)
{
	const Dialect *dialect = definer->product.dialect;
	const char *template = dialect->writes->create_table;
	const char *const *smaller = dialect->writes->create_smaller;
	List *tables;

	while (!try_create(
		definer, create_statement(dialect, template, schema, name, columns),
		smaller != NULL && *smaller != NULL))
		template = *smaller++;
	if (template != dialect->writes->create_table)
		ereport(
			NOTICE,
			errmsg(
				"remote table \"%s\" has fewer replicas than the source's default",
				name),
			errdetail("The source has too few backends for more."));

	tables = describe_tables(definer->remote, schema, name);
	if (tables == NIL)
		ereport(
			ERROR, errcode(ERRCODE_FDW_TABLE_NOT_FOUND),
			errmsg("the source does not list the new table \"%s\"", name),
			errhint(
				"It may have changed the name's letter case. Choose a name in lower case."));
	return linitial(tables);
}

/*
 * SQL function for CREATE TABLE AS at a source. Many sources commit their DDL,
 * so whatever can fail locally is done first.
 */
Datum
federate_create_table(PG_FUNCTION_ARGS)
{
	Remote remote = remote_argument(fcinfo);
	RangeVar *name = relation_name_argument(fcinfo, 1, "local_name");
	const char *query = required_text_argument(fcinfo, 2, "source_query");
	const RemoteTable *created;
	const char *schema;
	Definer definer;
	SourceRows source;
	Relation table;
	uint64 rows;

	PreventCommandIfReadOnly("federate_create_table()");
	check_name_is_free(name);
	definer = definer_create(remote, NIL);
	schema = creation_schema(&definer);

	source = source_rows_open(query);
	created =
		create_remote_table(&definer, schema, name->relname, source.columns);
	table = table_open(define_named_table(&definer, created, name),
					   RowExclusiveLock);
	source_rows_match(&source, table);
	rows = source_rows_insert(&source, table);

	table_close(table, NoLock);
	source_rows_close(&source);
	PG_RETURN_INT64((int64) rows);
}
