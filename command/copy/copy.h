/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  What the files of federate_copy and federate_sync share.
 *
 * A copy is a set of local tables, made from the foreign tables of one schema.
 * copy.c creates and loads them, and definitions.c adds their keys, defaults
 * and so on. sync.c finds the rows that have changed since, with the help of
 * checksums.c, and apply.c changes them. state.c remembers what was copied.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_COMMAND_COPY_COPY_H
#define FEDERATE_COMMAND_COPY_COPY_H

#include "command/util.h"
#include "common/result.h"
#include "common/strmap.h"
#include "funcapi.h"
#include "metadata/describe.h"
#include "options/option.h"
#include "storage/itemptr.h"
#include "utils/tuplestore.h"

/* This setting is on while a sync writes, for our triggers to stand back. */
#define SYNCING_SETTING "federate.syncing"

/* A column of a foreign table that is copied. */
typedef struct CopyColumn
{
	const ColumnMetadata *metadata;
	char *name;		   /* both here and in the foreign table */
	AttrNumber attnum; /* in the copy; 0 until it has been added */

	bool has_nulls;		 /* among the rows that we have read */
	bool is_new;		 /* this sync adds it */
	bool has_new_labels; /* this sync has dropped its enum check */

	/* Some of its values, if it is an integer key; see sample_keys. */
	int64 *sample;
} CopyColumn;

/* A digest of a set of rows, which does not depend on their order. */
typedef struct Digest
{
	int64 rows;
	uint64 sum;
} Digest;

/* The source's checksum of the rows in one range of the key. */
typedef struct KeyRange
{
	int64 number;
	Digest digest;
} KeyRange;

/*
 * How a table is divided into ranges. A row's range is its position divided by
 * the width. The position is an integer column, or else a hash of the key.
 */
typedef struct Layout
{
	char *column; /* NULL for the hash */
	int64 width;  /* 0 if the table has no checksums */
} Layout;

/* The ranges that have rows, in ascending order. */
typedef struct Checksums
{
	KeyRange *ranges;
	int count;
} Checksums;

/* What is remembered about one table of a copy; see federate_copied_tables. */
typedef struct TableState
{
	char *table_name;
	char *from_schema;
	char *from_table;
	List *columns; /* of DefElem: each name, and the type that we gave it */
	Layout layout;
	bytea *sealed; /* the Checksums; NULL if there are none */
} TableState;

/* One call of federate_copy, as it is remembered for finding new tables. */
typedef struct CopyRequest
{
	char *from_schema;
	List *options;
} CopyRequest;

/* A table that is being copied or synced. */
typedef struct CopyTable
{
	TableState state;
	const char *into_schema;
	Oid relid;
	char *qualified_name;
	List *options; /* of the call of federate_copy */
	bool is_new;
	List *definitions; /* that are yet to be carried over */

	Remote remote;
	const TableMetadata *metadata;
	uint64 snapshot; /* from remote_snapshot, after rows were first read */

	/*
	 * Rows are passed around as arrays in the order of these columns, with the
	 * foreign table's types.
	 */
	int ncolumns;
	CopyColumn *columns;
	TupleDesc descriptor;

	Digest digest; /* of the source's rows */
	int nsampled;
	int64 sample_step;
	Checksums checksums;
	bool has_new_state;

	/*
	 * A sync makes the local rows in old_rows equal to new_rows. old_rows
	 * holds their ctids, and is NULL to mean all rows. new_rows is NULL if
	 * nothing has changed.
	 */
	Tuplestorestate *new_rows;
	Tuplestorestate *old_rows;
	int64 inserted;
	int64 updated;
	int64 deleted;
} CopyTable;

/* One call of federate_copy or federate_sync. */
typedef struct Copy
{
	char *into_schema;
	Oid schemaid;
	List *tables; /* all the CopyTables that a foreign key may reference */

	/*
	 * What is not carried over goes into this result, or else into warnings.
	 */
	ReturnSetInfo *report;

	HTAB *definitions; /* of each remote schema that has been asked */

	TimestampTz started_at;
	TimestampTz notice_due;
	int64 rows_read;
	double rows_expected;
} Copy;

/* An object of the source, put together from rows of CopyRules.definitions. */
typedef struct Definition
{
	char *kind;
	char *name;
	List *parts; /* of DefinitionPart */
	char *other_schema;
	char *other_table;
	char *sql;
	char *text;
	bool is_deferred; /* a foreign key is, though its sql does not say so */
} Definition;

typedef struct DefinitionPart
{
	char *column;
	char *argument;
	int prefix;
} DefinitionPart;

/*
 * The order in which definitions are carried over, for all tables at a time.
 */
typedef enum Stage
{
	STAGE_KEYS,
	STAGE_COLUMNS,
	STAGE_FOREIGN_KEYS
} Stage;

/* Receives a row. "tid" is NULL for a row of the source. */
typedef void (*RowConsumer)(CopyTable *table, Datum *values, bool *isnull,
							ItemPointer tid, void *arg);

/* copy.c */
extern char *schema_argument(FunctionCallInfo fcinfo, int position,
							 const char *name);
extern Copy *copy_begin(char *into_schema, ReturnSetInfo *report);
extern void report_skipped(const Copy *copy, const char *table,
						   const Definition *definition, const char *reason);
extern bool may_see_definitions(Remote remote);
extern List *foreign_tables_in(const char *schema);
extern void begin_snapshots(List *foreign_tables);
extern void check_one_snapshot(List *tables);
extern Oid source_of(const TableState *state);
extern CopyTable *open_copy_table(const Copy *copy, const TableState *state,
								  Oid source);
extern List *selected_tables(const CopyRequest *request, List *tables,
							 bool is_strict);
extern List *plan_new_tables(Copy *copy, const CopyRequest *request,
							 List *selected, List *candidates);
extern List *allow_nulls(const CopyTable *table);
extern void create_copies(Copy *copy, List *tables, bool with_data);
extern void finish_copies(Copy *copy, List *tables);

/* rows.c */
extern void read_source_rows(Copy *copy, CopyTable *table,
							 const char *condition, RowConsumer consume,
							 void *arg);
extern void read_local_rows(CopyTable *table, RowConsumer consume, void *arg);
extern uint64 row_hash(const CopyTable *table, const Datum *values,
					   const bool *isnull);
extern void load_table(Copy *copy, CopyTable *table);

/* checksums.c */
extern void sample_keys(CopyTable *table, const Datum *values,
						const bool *isnull);
extern Stream *checksums_begin(CopyTable *table);
extern void checksums_finish(CopyTable *table, Stream *stream);
extern Stream *summary_begin(const CopyTable *table);
extern bool read_changed_ranges(Copy *copy, CopyTable *table, Stream *summary,
								Digest local);

/* definitions.c */
extern List *definitions_of(Copy *copy, Remote remote, const char *schema,
							const char *table);
extern void collect_definitions(Copy *copy, CopyTable *table);
extern void carry_definitions(Copy *copy, CopyTable *table, Stage stage);
extern char *labels_constraint_name(const CopyColumn *column);
extern void advance_identities(const CopyTable *table);

/* translate.c */
extern const ColumnMetadata *find_remote_column(const TableMetadata *table,
												const char *name);
extern char *translate_sql(const TableMetadata *table, const char *sql,
						   bool is_postgres_sql);
extern char *translate_default(const TableMetadata *table,
							   const ColumnMetadata *column, const char *sql);
extern List *read_create_table(const TableMetadata *table, const char *sql,
							   List *definitions);

/* apply.c */
extern Tuplestorestate *row_store_create(void);
extern void store_new_row(CopyTable *table, Datum *values, bool *isnull);
extern void store_old_row(CopyTable *table, ItemPointer tid);
extern void discard_changes(CopyTable *table);
extern void apply_changes(List *tables);

/* state.c */
extern List *read_copy_requests(const char *into_schema);
extern void store_copy_request(const char *into_schema,
							   const CopyRequest *request);
extern List *read_table_states(const char *into_schema);
extern void store_table_state(const char *into_schema, const TableState *table);
extern void copies_follow_rename(const RenameStmt *stmt);
extern void copies_forget_dropped(void);

#endif /* FEDERATE_COMMAND_COPY_COPY_H */
