/*-------------------------------------------------------------------------
 *
 * util.h
 *	  Helpers that the SQL functions in this folder share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_COMMAND_UTIL_H
#define FEDERATE_COMMAND_UTIL_H

#include "catalog/namespace.h"
#include "common/config_table.h"
#include "common/words.h"
#include "compat.h"
#include "fmgr.h"
#include "metadata/metadata.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/parsenodes.h"
#include "utils/builtins.h"
#include "utils/relcache.h"
#include "utils/tuplestore.h"

/* A RelationKey is a set of columns that identifies a table's rows. */
typedef struct RelationKey
{
	List *attnums;
	Oid index; /* InvalidOid for a foreign table */
} RelationKey;

/* The template with which empty_table deletes all rows. */
#define DELETE_ALL "DELETE FROM $1"

/* util.c */
extern char *optional_text_argument(FunctionCallInfo fcinfo, int position);
extern void require_argument(FunctionCallInfo fcinfo, int position,
							 const char *name);
extern char *required_text_argument(FunctionCallInfo fcinfo, int position,
									const char *name);
extern RangeVar *relation_name_argument(FunctionCallInfo fcinfo, int position,
										const char *name);
extern Relation relation_argument(FunctionCallInfo fcinfo, int position,
								  const char *name, LOCKMODE lock);
extern Remote remote_argument(FunctionCallInfo fcinfo);
extern void run_ddl(void *statement);
extern int pin_settings(void);
extern void drop_object(ObjectType type, void *name);
extern AlterTableCmd *alter_command(AlterTableType type, char *column,
									ColumnDef *definition);
extern AlterTableStmt *alter_statement(const LocalTable *table, List *commands);
extern uint64 run_counted(const char *sql);
extern void register_rows(char *name, Tuplestorestate *rows,
						  TupleDesc descriptor);
extern ErrorData *run_in_subtransaction(void (*work)(void *), void *arg,
										bool keep);
extern char *attempt(void (*work)(void *), void *arg);
extern char *attempt_sql(char *sql);
extern bool try_optional(void (*work)(void *), void *arg);
extern void rehearse(void (*work)(void *), void *arg);

/* relation.c */
extern char *qualified_name(Relation table);
extern char *own_rows_of(Relation table);
extern bool is_our_table(Oid relid);
extern List *live_columns(Relation table);
extern char *column_type_name(Form_pg_attribute column);
extern bool column_is_not_null(Oid relid, AttrNumber attnum);
extern List *relation_keys(Relation table);
extern List *relation_key(Relation table, Oid *index);
extern char *equality_clause(const char *left, const char *right, Oid type);

/* truncate.c */
extern void check_truncatable(const TableMetadata *table);
extern void check_delete_stays_within(Remote remote, const TableMetadata *table,
									  List *emptied);
extern void empty_table(Remote remote, const TableMetadata *table,
						const char *template);

/* validator.c */
extern void check_query_right(void);

#endif /* FEDERATE_COMMAND_UTIL_H */
