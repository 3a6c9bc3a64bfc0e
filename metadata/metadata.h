/*-------------------------------------------------------------------------
 *
 * metadata.h
 *	  What is known about the remote table behind a foreign table.
 *
 * An import records this metadata in the foreign table's options, so that
 * planning needs no connection. For a table that was declared by hand, the
 * source is asked instead, and each backend caches the answer for a while.
 * Either way, the rest of the wrapper sees one TableMetadata.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_METADATA_METADATA_H
#define FEDERATE_METADATA_METADATA_H

#include "access/attnum.h"
#include "connection/stream.h"
#include "nodes/pg_list.h"
#include "options/server.h"
#include "utils/hsearch.h"

/* What the source stores in a column that an INSERT leaves out. */
typedef enum ColumnFill
{
	FILL_NULL,
	FILL_DEFAULT,
	FILL_IDENTITY,
	FILL_GENERATED
} ColumnFill;

/* A column of a foreign table, together with its remote column. */
typedef struct ColumnMetadata
{
	char *local_name; /* NULL for a dropped column */
	Oid local_type;
	int32 local_typmod;

	char *name;
	char *remote_type; /* NULL if the source has no such column */
	MappedType mapped; /* opaque text if remote_type is NULL */
	char *collation;

	/*
	 * True if the remote column is NOT NULL. A value may still read as NULL;
	 * see TYPE_ZERO_IS_NULL.
	 */
	bool not_null;
	ColumnFill fill;

	/* True if the column is part of the key that identifies a row. */
	bool key;

	/* True if the column is the first of some remote index. */
	bool indexed;

	/* As in pg_statistic.stadistinct, 0 means unknown and -1 means unique. */
	double distinct;
} ColumnMetadata;

/* A foreign table, together with its remote table. */
typedef struct TableMetadata
{
	Oid relid;
	Oid serverid;
	char *local_name;
	Product product;

	char *schema; /* NULL leaves the name unqualified */
	char *name;
	char *query;  /* if set, the table is this SELECT */
	bool is_view; /* or a query */

	/* True for a table that has no key at the source. */
	bool is_keyless;

	/* True if its instants are read by WallClockRules.rule_in_view. */
	bool hides_instants;

	double rows; /* negative if unknown */
	bool rolls_back;
	int parallel_workers; /* negative if not set */
	bool unmerged;		  /* see TABLE_IS_UNMERGED */
	char *locale;		  /* see CatalogQueries.locale; may be NULL */
	AccessOptions access;

	int ncolumns;
	ColumnMetadata *columns;	/* by attribute number - 1 */
	struct KnownLabels *labels; /* NULL until labels.c needs them */
} TableMetadata;

/* A foreign table, and the role whose user mapping is used for it. */
typedef struct TableUse
{
	Oid relid;
	Oid userid;
} TableUse;

/*
 * The name of a remote schema, table or column. The later parts are NULL where
 * they do not apply.
 */
typedef struct RemoteName
{
	const char *schema;
	const char *table;
	const char *column;
} RemoteName;

#define NAME_PARTS 3

/* The options lower_case_names and name_mapping, parsed. */
typedef struct Naming
{
	bool lower_case;
	HTAB *mappings;			   /* NULL without a name_mapping */
	List *mapped;			   /* the RemoteNames that it has */
	List *entries[NAME_PARTS]; /* the JSON text of its three arrays' items */
} Naming;

/* A column of a foreign table, as pg_attribute has it. */
typedef struct LocalColumn
{
	AttrNumber attnum;
	char *name;
	Oid type;
	int32 typmod;
	Oid collation;
	bool not_null;
	List *options;
} LocalColumn;

/* A foreign table, as pg_class and pg_foreign_table have it. */
typedef struct LocalTable
{
	Oid relid;
	Oid serverid;
	Oid schemaid;
	Oid owner;
	char *name;
	List *options;
	int natts;
	List *columns; /* of LocalColumn, without the dropped ones */
} LocalTable;

/* table.c */
extern const TableMetadata *table_metadata(Oid relid, Oid userid);
extern bool table_metadata_is_cached(TableUse use);
extern void table_metadata_gather(const TableUse *uses, int count);
extern void table_metadata_forget(Oid relid);
extern DecodeTarget column_decode_target(const TableMetadata *table,
										 const ColumnMetadata *column,
										 int position);

/* survey.c */
extern char *row_label_sql(const TableMetadata *table, const char *alias);
extern char *find_row_with_value(Remote remote, const TableMetadata *table,
								 const char *local_name, Cell cell,
								 void (*before_sending)(void *), void *arg);

/* labels.c */
extern bool labels_spell(Remote remote, const TableMetadata *table,
						 const ColumnMetadata *column, const char *text);

/* naming.c */
extern Naming naming_parse(List *options);
extern char *local_name(const Naming *naming, const char *prefix,
						RemoteName name);
extern char *fold_case(const char *name);
extern void claim_name(const Naming *naming, const char *prefix,
					   RemoteName name, HTAB *taken);

/* local.c */
extern LocalTable *local_table_read(Oid relid);
extern List *local_tables_of_server(Oid serverid);
extern void local_table_read_columns(LocalTable *table);
extern List *server_mappings(Oid serverid);
extern char *remote_table_name(const LocalTable *table);
extern char *remote_column_name(const LocalColumn *column);
extern char *table_query(Oid serverid, List *options);
extern void local_table_store_options(const LocalTable *table);
extern void local_columns_store_options(Oid relid, List *columns);

/* recorded.c */
extern ColumnFill column_fill_parse(const char *word);

/* functions.c */
extern const char *mapped_function(Oid serverid, Oid funcid);
extern void set_mapped_function(const ForeignServer *server, Oid funcid,
								char *template);

#endif /* FEDERATE_METADATA_METADATA_H */
