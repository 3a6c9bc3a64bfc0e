/*-------------------------------------------------------------------------
 *
 * compat.h
 *	  The differences between PostgreSQL 15 and 18.
 *
 * This is the only file that tests PG_VERSION_NUM.  The rest of the code is
 * written for the newest release, and this header brings the older ones up.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_COMPAT_H
#define FEDERATE_COMPAT_H

#include "catalog/pg_foreign_server.h"
#include "catalog/pg_type.h"
#include "nodes/pg_list.h"

#if PG_VERSION_NUM < 150000
#error "federate_fdw needs PostgreSQL 15 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#if PG_VERSION_NUM < 160000
#include "parser/parse_type.h"
#define typeStringToTypeName(text, escontext) typeStringToTypeName(text)
#endif

/* Before 16, a function that SQL calls is not marked as exported. */
#if PG_VERSION_NUM < 160000
#include "fmgr.h"
#undef PG_FUNCTION_INFO_V1
#define PG_FUNCTION_INFO_V1(name) \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS); \
	extern PGDLLEXPORT const Pg_finfo_record *pg_finfo_##name(void); \
	const Pg_finfo_record *pg_finfo_##name(void) \
	{ \
		static const Pg_finfo_record version = {1}; \
		return &version; \
	} \
	extern int no_such_variable
#endif

/* Loops that declare their own element variable */
#if PG_VERSION_NUM < 170000
#define foreach_element(declaration, var, list, fetch) \
	for (declaration = 0, *var##_once = (void *) 1; var##_once != NULL; \
		 var##_once = NULL) \
		for (ForEachState var##__state = {(list), 0}; \
			 var##__state.i < list_length(var##__state.l) && \
			 (var = fetch(var##__state.l, var##__state.i), true); \
			 var##__state.i++)
#define foreach_ptr(type, var, list) \
	foreach_element(type *var, var, list, list_nth)
#define foreach_node(type, var, list) foreach_ptr(type, var, list)
#define foreach_oid(var, list)		  foreach_element(Oid var, var, list, list_nth_oid)
#define foreach_int(var, list)		  foreach_element(int var, var, list, list_nth_int)
#endif

/* Wait events have names, and wait sets a resource owner. */
#if PG_VERSION_NUM < 170000
#define WaitEventExtensionNew(name) PG_WAIT_EXTENSION
#define CreateSessionWaitEventSet(nevents) \
	CreateWaitEventSet(TopMemoryContext, nevents)
#else
#define CreateSessionWaitEventSet(nevents) CreateWaitEventSet(NULL, nevents)
#endif

#if PG_VERSION_NUM < 180000
#define pg_noreturn _Noreturn
#endif

#if PG_VERSION_NUM < 180000
#define constraint_set_enforced(constraint) ((void) 0)
#else
#define constraint_set_enforced(constraint) ((constraint)->is_enforced = true)
#endif

/* ExecutorRun has lost its last parameter. */
#if PG_VERSION_NUM < 180000
#define EXECUTE_ONCE_PARAMETER , bool execute_once
#define EXECUTE_ONCE_ARGUMENT  , execute_once
#else
#define EXECUTE_ONCE_PARAMETER
#define EXECUTE_ONCE_ARGUMENT
#endif

/* For servers and functions only */
#if PG_VERSION_NUM < 160000
#define object_aclcheck(classid, objectid, roleid, mode) \
	((classid) == ForeignServerRelationId ? pg_foreign_server_aclcheck \
	 : (classid) == TypeRelationId		  ? pg_type_aclcheck \
								   : pg_proc_aclcheck)(objectid, roleid, mode)
#endif

/* For relations only */
#if PG_VERSION_NUM < 160000
#define object_ownercheck(classid, objectid, roleid) \
	pg_class_ownercheck(objectid, roleid)
#endif

#if PG_VERSION_NUM < 170000
#include "storage/lock.h"
#define LockHeldByMe(tag, mode, orstronger) LockHeldByMe(tag, mode)
#endif

#if PG_VERSION_NUM < 160000
#define list_copy_head(list, count) list_truncate(list_copy(list), count)
#endif

/* For deparse/expr/locale.c */
#if PG_VERSION_NUM < 170000
#define Anum_pg_database_datlocale Anum_pg_database_daticulocale
#endif
#if PG_VERSION_NUM < 160000
#define Anum_pg_database_daticurules InvalidAttrNumber
#endif

/* For deparse/expr/key.c */
#if PG_VERSION_NUM >= 180000
#define lc_collate_is_c(oid) (pg_newlocale_from_collation(oid)->collate_is_c)
#define lc_ctype_is_c(oid)	 (pg_newlocale_from_collation(oid)->ctype_is_c)
#endif

#if PG_VERSION_NUM < 180000
#define COMPARE_LT BTLessStrategyNumber
#define pathkey_is_descending(key) \
	((key)->pk_strategy == BTGreaterStrategyNumber)
#else
#define pathkey_is_descending(key) ((key)->pk_cmptype == COMPARE_GT)
#endif

/* A window's run conditions moved from its clause to its functions. */
#if PG_VERSION_NUM < 170000
#define window_clause_conditions(clause)	 ((clause)->runCondition)
#define window_function_conditions(function) NIL
typedef struct WindowFuncRunCondition
{
	Oid opno;
	Oid inputcollid;
	bool wfunc_left;
	struct Expr *arg;
} WindowFuncRunCondition;
#else
#define window_clause_conditions(clause)	 ((void) (clause), NIL)
#define window_function_conditions(function) ((function)->runCondition)
#endif

/* A join's relids came to include those of its outer joins. */
#if PG_VERSION_NUM < 160000
#define all_query_relids(root) ((root)->all_baserels)
#else
#define all_query_relids(root) ((root)->all_query_rels)
#endif

/* EXPLAIN's declarations are spread over three headers. */
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* The columns that a query names moved out of the range table. */
#if PG_VERSION_NUM < 160000
#define selected_columns(query, entry) ((entry)->selectedCols)
#else
#define selected_columns(query, entry) \
	(getRTEPermissionInfo((query)->rteperminfos, entry)->selectedCols)
#endif

/* The role that a write is checked as moved out of the range table. */
#if PG_VERSION_NUM < 160000
#define target_check_as_user(query) \
	(rt_fetch((query)->resultRelation, (query)->rtable)->checkAsUser)
#define result_check_as_user(info, estate) \
	(exec_rt_fetch(((info)->ri_RootResultRelInfo \
						? (info)->ri_RootResultRelInfo \
						: (info)) \
					   ->ri_RangeTableIndex, \
				   estate) \
		 ->checkAsUser)
#define ExecGetResultRelCheckAsUser(info, estate) \
	(OidIsValid(result_check_as_user(info, estate)) \
		 ? result_check_as_user(info, estate) \
		 : GetUserId())
#else
#define target_check_as_user(query) \
	(getRTEPermissionInfo((query)->rteperminfos, \
						  rt_fetch((query)->resultRelation, (query)->rtable)) \
		 ->checkAsUser)
#endif

/* A Var came to list the outer joins that can set it to NULL. */
#if PG_VERSION_NUM < 160000
#define without_joins_above(root, expr, relids) (expr)
#else
#define without_joins_above(root, expr, relids) \
	remove_nulling_relids( \
		expr, bms_difference((root)->outer_join_rels, relids), NULL)
#endif

/* It came to list grouping sets too. */
#if PG_VERSION_NUM < 180000
#define without_grouping_nulls(root, expr) (expr)
#else
#define without_grouping_nulls(root, expr) \
	((root)->group_rtindex > 0 \
		 ? remove_nulling_relids( \
			   expr, bms_make_singleton((root)->group_rtindex), NULL) \
		 : (expr))
#endif

/* An aggregate with ORDER BY or DISTINCT came to count on sorted input. */
#if PG_VERSION_NUM < 160000
#define aggregate_forget_presorting(aggregate) ((void) 0)
#else
#define aggregate_forget_presorting(aggregate) \
	((aggregate)->aggpresorted = false)
#endif

#if PG_VERSION_NUM < 170000
#define expression_is_json_query(node) false
#else
#define expression_is_json_query(node) IsA(node, JsonExpr)
#endif

#endif /* FEDERATE_COMPAT_H */
