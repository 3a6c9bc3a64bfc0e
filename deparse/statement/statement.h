/*-------------------------------------------------------------------------
 *
 * statement.h
 *	  What the modules of deparse/statement/ share.
 *
 * An expression can hold a subquery or name a group key, so expr/ calls back
 * into a few of these functions.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DEPARSE_STATEMENT_STATEMENT_H
#define FEDERATE_DEPARSE_STATEMENT_STATEMENT_H

#include "deparse/expr/expr.h"

/* dml.c */
extern bool open_target_scope(Scope *scope, const SelectQuery *query);

/* from.c */
extern const char *new_alias(Translation *translation, char letter);
extern bool open_scope(Scope *scope, Translation *translation,
					   const SelectQuery *query, List *bindings,
					   bool is_subquery);
extern Sql *table_reference(const Dialect *dialect, const TableMetadata *table,
							const char *alias);
extern Sql *where_clause(const char *keyword, List *conditions);
extern Sql *translate_from(Scope *scope, List **conditions);
extern bool translate_beside(Scope *scope, const FromItem *item, Index relid,
							 List **others, List **conditions);

/* join_order.c */
extern const FromItem *in_join_order(const Scope *scope);

/* order.c */
extern Sql *group_key(Scope *scope, const SortKey *key, RemoteExpr **value);
extern bool sort_hides_nulls(const Scope *scope, const SortKey *key);
extern bool translate_order(Scope *scope, List *keys, List **items);
extern bool translate_query_order(Scope *scope, List *keys, List **items);
extern Sql *order_clause(List *items);
extern bool translate_limit(Scope *scope, bool ordered, LimitForm *form,
							LimitValue *count, LimitValue *offset);
extern RemoteExpr *indexed_key(Scope *scope, const SortKey *order);
extern bool wants_split_top_n(Scope *scope, List *outputs);
extern Sql *translate_index_ends(Scope *scope, Sql *from, List *conditions);
extern Sql *translate_split_top_n(Scope *scope, List *items);

/* output.c */
extern bool translate_outputs(Scope *scope, List **items, List **outputs);
extern bool uses_hidden_instants(const Scope *scope, List *outputs);
extern bool plan_type_checks(Scope *scope, RemoteSelect *select, List **items,
							 bool plain);

/* select.c */
extern Sql *named_items(List *items);
extern List *item_references(const char *alias, int count);
extern List *column_guards(const Scope *scope);
extern Sql *translate_select(Scope *scope, List *items);
extern Sql *with_hint(Sql *select, const char *hint);
extern bool begin_translation(Scope *scope, const SelectQuery *query);

/* subquery.c */
extern bool matches_by_subquery(const FromItem *join);
extern RemoteExpr *translate_subplan(Scope *scope, SubPlan *subplan,
									 bool filter);
extern bool translate_derived_table(Scope *scope, ScopeTable *table);
extern Sql *select_from_derived_table(const ScopeTable *table, List *columns);

/* with.c */
extern Sql *share_with_query(Scope *scope, const FromItem *item, Sql *select);
extern Sql *add_with_clause(const Translation *translation, Sql *select);

#endif /* FEDERATE_DEPARSE_STATEMENT_STATEMENT_H */
