/*-------------------------------------------------------------------------
 *
 * import.h
 *	  What import, attach and refresh share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_COMMAND_IMPORT_H
#define FEDERATE_COMMAND_IMPORT_H

#include "command/util.h"
#include "metadata/describe.h"
#include "funcapi.h"

/* One IMPORT FOREIGN SCHEMA, or one schema of federate_attach. */
typedef struct Import
{
	char *remote_schema;
	char *local_schema;

	/*
	 * True for LIMIT TO. Otherwise the listed tables are left out, as with
	 * EXCEPT.
	 */
	bool is_limited;
	List *table_list; /* of C strings */
	List *options;

	/*
	 * True for a schema of federate_attach, which has also created the local
	 * schema unless the options have local_schema.
	 */
	bool is_attached;
} Import;

/* The import options, and whatever else is needed to define foreign tables. */
typedef struct Definer
{
	Remote remote;
	Product product;
	Naming naming;
	List *type_mappings;
	bool import_not_null;
	bool import_comments;
	bool flags_as_boolean;
	bool invalid_is_null;
} Definer;

/* The result set of federate_refresh. */
typedef struct ChangeLog
{
	ReturnSetInfo *result; /* NULL if nobody wants it */
	bool is_dry_run;
} ChangeLog;

/*
 * One change that federate_refresh makes. Fields that do not apply are NULL.
 */
typedef struct Change
{
	const char *remote_schema;
	const char *remote_table;
	const char *local_name; /* qualified and quoted */
	const char *column;
	const char *action;
	const char *detail;
} Change;

/* define.c */
extern Definer definer_create(Remote remote, List *options);
extern LocalColumn *define_column(const Definer *definer,
								  const RemoteTable *table,
								  const RemoteColumn *remote);
extern void survey_for_import(const Definer *definer, RemoteTable *table,
							  const char *query);
extern ColumnDef *column_definition(const LocalColumn *column);
extern void drop_table(const LocalTable *table);
extern Oid define_table(const Definer *definer, const RemoteTable *remote,
						RangeVar *name, List *options);
extern Oid define_named_table(const Definer *definer, const RemoteTable *remote,
							  RangeVar *name);

/* dependent_views.c */
extern void alter_under_views(void *statement);

/* import.c */
extern RemoteSchema *find_schema(List *schemas, const char *name);
extern char *resolve_schema(List *schemas, const char *name);
extern char *imported_name(const Definer *definer, const RemoteTable *table);
extern List *select_tables(const Definer *definer, const Import *import,
						   List *tables, List **unmatched);
extern void add_row_estimates(Remote remote, List *tables);
extern int import_run(Remote remote, const Import *import, List **unmatched);
extern RemoteTable *describe_query_table(Remote remote, List *options,
										 char *name);

/* unreadable.c */
extern List *describe_readable(Remote remote, const char *schema,
							   const char *name, void (*meanwhile)(void *),
							   void *arg);
extern bool examine_table(const Definer *definer, RemoteTable *table,
						  const LocalTable *local);

/* import_history.c */
extern void import_remember(const ForeignServer *server, const Import *import);
extern List *remembered_imports(const ForeignServer *server);
extern List *imported_schemas(List *imports, List *tables);
extern char *resolve_imported_schema(const ForeignServer *server, List *imports,
									 List *tables, const char *name);

/* import_statistics.c */
extern bool wants_statistics(const Definer *definer, const RemoteTable *table);
extern void import_statistics(Remote remote, const char *schema, List *created,
							  List *existing);

/* attach.c */
extern List *missing_schemas(const ForeignServer *server, List *schemas);
extern void attach_schema(const ForeignServer *server, const Import *import);

/* refresh.c */
extern void refresh_local_schema(ForeignServer *server, const char *schema);

/* refresh_table.c */
extern void report_change(const ChangeLog *log, const Change *change,
						  const char *refusal);
extern Change table_change(const LocalTable *table, const char *action);
extern void refresh_table(const ChangeLog *log, const Definer *definer,
						  LocalTable *local, const RemoteTable *remote);

#endif /* FEDERATE_COMMAND_IMPORT_H */
