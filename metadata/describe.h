/*-------------------------------------------------------------------------
 *
 * describe.h
 *	  A source's schemas, tables and columns, as its catalog describes them.
 *
 * The same structs hold what a foreign table's options have recorded, so that
 * the two can be compared. Strings are in the database's encoding.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_METADATA_DESCRIBE_H
#define FEDERATE_METADATA_DESCRIBE_H

#include "connection/stream.h"
#include "metadata/metadata.h"

/* A schema of a source, or a database where the source has no schemas. */
typedef struct RemoteSchema
{
	char *name;
	bool is_system;
	bool is_default;
} RemoteSchema;

/* A column of a remote table. */
typedef struct RemoteColumn
{
	char *name;
	int position;

	/* The type in the source's own spelling, with its modifiers. */
	char *type;
	char *type_name; /* see COLUMN_TYPE_NAME */
	char *collation;
	char *comment;
	ColumnFill fill;
	bool not_null;

	/* These are the options of the same names, or what a survey has found. */
	StoredAs stored_as;
	const char *contents;

	/* True if the column is part of the key that we chose for the table. */
	bool key;

	/* True if the column is unique by itself. */
	bool unique;

	/* True if the column is the first of some index. */
	bool indexed;

	/* The number of distinct values, as in ColumnMetadata. */
	double distinct;
} RemoteColumn;

/* An index of a remote table. */
typedef struct RemoteIndex
{
	char *name;
	bool is_primary;
	bool is_unique;
	List *columns; /* of RemoteColumn, in order; NULL for an expression */
} RemoteIndex;

/* A table or a view of a source. */
typedef struct RemoteTable
{
	char *schema;
	char *name;
	char *comment;
	bool is_view;

	/* If the source cannot read the table, this says why. */
	char *problem;

	/* False if writes to the table cannot be rolled back. */
	bool rolls_back;

	/* See TABLE_IS_UNMERGED. */
	bool unmerged;
	char *locale;  /* see CatalogQueries.locale; may be NULL */
	double rows;   /* negative if unknown */
	List *columns; /* of RemoteColumn, in order */
	List *indexes; /* of RemoteIndex; these are not recorded */
} RemoteTable;

/* A request to describe one foreign table that has no recorded metadata. */
typedef struct Inquiry
{
	Remote remote;
	const char *schema; /* NULL for the source's default */
	const char *name;
	const char *query; /* if set, the table is this SELECT */

	/* This is set by make_inquiries. */
	RemoteTable *answer;
} Inquiry;

/* One entry of the option type_mapping. */
typedef struct TypeMapping
{
	const char *key;
	const char *remote_type; /* the key, as the normal spelling of a type */
	Oid type;
	int32 typmod;
	bool is_used;
} TypeMapping;

/* A description of tables whose catalog queries are still running. */
typedef struct Description Description;

/* describe.c */
extern List *describe_schemas(Remote remote);
extern char *describe_default_schema(Remote remote);
extern List *describe_tables(Remote remote, const char *schema,
							 const char *name);
extern List *list_tables(Remote remote, const char *schema, const char *name);
extern Description *describe_begin(Remote remote, const char *schema,
								   const char *name);
extern List *describe_finish(Description *description);
extern double estimate_rows(Remote remote, const char *schema,
							const char *name);
extern RemoteTable *describe_query(Remote remote, const char *sql);
extern void make_inquiries(Inquiry *inquiries, int count);
extern RemoteColumn *find_column(const RemoteTable *table, const char *name);
extern RemoteColumn *match_column(const RemoteTable *table, const char *name,
								  const Dialect *dialect);

/* survey.c */
extern ColumnStorage column_storage(const RemoteColumn *column, Oid local_type);
extern void survey_table(Remote remote, RemoteTable *table, const char *query,
						 const Oid *local_types, bool is_thorough);
extern void survey_as_declared(Remote remote, RemoteTable *table,
							   const LocalTable *local, bool is_thorough);

/* type_mapping.c */
extern List *type_mapping_parse(List *options, bool resolve);
extern const TypeMapping *find_type_mapping(List *mappings,
											const Dialect *dialect,
											const RemoteTable *table,
											const RemoteColumn *column);

/* recorded.c */
extern StoredAs recorded_form(const LocalColumn *column);
extern void record_column(LocalColumn *column, const RemoteColumn *remote,
						  bool with_key);
extern void record_table(LocalTable *table, const RemoteTable *remote,
						 Product product);
extern RemoteColumn *recorded_column(const LocalColumn *column);
extern RemoteTable *recorded_table(const LocalTable *table, Product *product);
extern bool is_imported(const LocalTable *table);
extern char *imported_from(const LocalTable *table);
extern bool has_declared_key(const LocalTable *table);
extern char *format_version(int version);
extern Product product_parse(const char *text);
extern void traits_check(const char *text);

#endif /* FEDERATE_METADATA_DESCRIBE_H */
