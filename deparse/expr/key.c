/*-------------------------------------------------------------------------
 *
 * key.c
 *	  Keys: the form in which a source compares values as PostgreSQL does.
 *
 * For most classes the key is the value itself. Text is compared by its bytes,
 * so this file also decides which local collations a source can imitate.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_database.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "deparse/expr/translator.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
#include "utils/syscache.h"

/* From this release on, the C library's C.UTF-8 sorts by code point. */
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)
#define C_UTF8_IS_CODE_POINT_ORDER true
#else
#define C_UTF8_IS_CODE_POINT_ORDER false
#endif

/* Refuses a collation under which different strings can be equal. */
bool
collation_equates_bytes(Scope *scope, Oid collation)
{
	if (!OidIsValid(collation) || collation == DEFAULT_COLLATION_OID ||
		get_collation_isdeterministic(collation))
		return true;

	refuse(scope, "the collation is nondeterministic");
	return false;
}

/* Returns the C library's locale that a collation sorts by, or "". */
static const char *
libc_locale(Oid collation)
{
	bool is_default = collation == DEFAULT_COLLATION_OID;
	int cache = is_default ? DATABASEOID : COLLOID;
	HeapTuple tuple = SearchSysCache1(
		cache, ObjectIdGetDatum(is_default ? MyDatabaseId : collation));
	const char *name = "";
	Datum locale;
	bool isnull;
	char provider;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for collation %u", collation);

	provider = is_default
				   ? ((Form_pg_database) GETSTRUCT(tuple))->datlocprovider
				   : ((Form_pg_collation) GETSTRUCT(tuple))->collprovider;
	locale = SysCacheGetAttr(cache, tuple,
							 is_default ? Anum_pg_database_datcollate
										: Anum_pg_collation_collcollate,
							 &isnull);
	if (provider == COLLPROVIDER_LIBC && !isnull)
		name = TextDatumGetCString(locale);
	ReleaseSysCache(tuple);
	return name;
}

static bool
sorts_by_bytes(Oid collation)
{
	const char *locale;

	if (lc_collate_is_c(collation))
		return true;

	locale = libc_locale(collation);
	return C_UTF8_IS_CODE_POINT_ORDER &&
		   (pg_strcasecmp(locale, "C.UTF-8") == 0 ||
			pg_strcasecmp(locale, "C.utf8") == 0);
}

/* Refuses a collation that does not sort text in the order of Unicode. */
static bool
collation_orders_code_points(Scope *scope, Oid collation)
{
	int encoding = GetDatabaseEncoding();

	if (OidIsValid(collation) && sorts_by_bytes(collation) &&
		(encoding == PG_UTF8 || encoding == PG_LATIN1))
		return true;

	refuse(scope, "the local collation does not sort by code point");
	return false;
}

/*
 * Refuses a collation that maps the case of ASCII letters in its own way. In
 * Turkish, I and i are not each other's case.
 */
bool
collation_cases_ascii(Scope *scope, Oid collation)
{
	if (OidIsValid(collation) &&
		strcmp(str_tolower("I", 1, collation), "i") == 0 &&
		strcmp(str_toupper("i", 1, collation), "I") == 0)
		return true;

	refuse(scope, "the local collation has letter cases of its own");
	return false;
}

/*
 * Tells whether a change of case never makes several ASCII letters of one
 * character. ICU's upper case of a sharp s is "SS", and likewise for ligatures.
 */
bool
collation_keeps_length(Operation case_change, Oid collation)
{
	const char *const sharp_s = "\xC3\x9F";

	Assert(GetDatabaseEncoding() == PG_UTF8);
	return case_change == OP_LOWER ||
		   !pg_is_ascii(str_toupper(sharp_s, strlen(sharp_s), collation));
}

/* Tells whether a collation both sorts and classifies as "C" does. */
bool
collation_is_c(Oid collation)
{
	return OidIsValid(collation) && lc_collate_is_c(collation) &&
		   lc_ctype_is_c(collation);
}

/*
 * Translates a value to sort, group or partition by. In a correlated subquery,
 * one that comes from the outer query alone is refused. It may be printed as a
 * number, which a source would take for a position in the select list.
 */
RemoteExpr *
translate_key_value(Scope *scope, Expr *expr)
{
	List *paramids = NIL;

	foreach_ptr(Binding, binding, scope->bindings)
		paramids = lappend_int(paramids, binding->paramid);

	if (paramids != NIL && contain_exec_param((Node *) expr, paramids) &&
		(has_quirk(scope->dialect, QUIRK_NO_OUTER_KEYS) ||
		 !contain_var_clause((Node *) expr)))
		return refuse(scope,
					  "a subquery is sorted or grouped by an outer column");
	return translate_ordinal(scope, expr);
}

/* Tells whether an expression gives text or bytes. */
bool
is_string_expr(const Expr *expr)
{
	return (class_of_type(getBaseType(exprType((const Node *) expr))) &
			(CLASS_TEXT | CLASS_BYTES)) != 0;
}

/*
 * Returns SQL that is equal at the source just when the values are equal here.
 */
Sql *
equality_key(Scope *scope, const RemoteExpr *expr, Oid collation)
{
	if (expr == NULL || !collation_equates_bytes(scope, collation))
		return NULL;
	if (scope->translator->has_all_types && !expr->foreign_text)
		return expr->sql;
	return apply_rule(scope, OP_EQUALITY_KEY, expr->range.class,
					  list_make1(expr->sql));
}

Sql *
sort_key_by_rules(Scope *scope, const RemoteExpr *expr, Oid collation)
{
	if (expr->range.class == CLASS_TEXT &&
		!collation_orders_code_points(scope, collation))
		return NULL;
	return apply_rule(scope, OP_SORT_KEY, expr->range.class,
					  list_make1(expr->sql));
}

/* Returns SQL that sorts at the source as the values do here. */
Sql *
sort_key(Scope *scope, const RemoteExpr *expr, Oid collation)
{
	return expr != NULL ? scope->translator->sort_key(scope, expr, collation)
						: NULL;
}

/*
 * Turns a key back into a value. "key" is the key of "expr", and "result" is
 * that key or something computed from it, such as its maximum.
 */
RemoteExpr *
from_key(Scope *scope, const RemoteExpr *expr, Sql *key, Sql *result)
{
	RemoteExpr *value;

	if (result == NULL || equal(key, expr->sql))
		return with_sql(expr, result);

	value = with_sql(expr, apply_rule(scope, OP_FROM_KEY, expr->range.class,
									  list_make1(result)));
	if (value != NULL)
		value->is_from_key = true;
	return value;
}

/* Refuses a value that the source would sort and group by its prefix alone. */
bool
key_is_whole(Scope *scope, const RemoteExpr *expr)
{
	int limit = scope->dialect->limits->sort_key_size;

	if (limit == 0 || !(expr->range.class & (CLASS_TEXT | CLASS_BYTES)) ||
		(expr->range.size != UNBOUNDED && expr->range.size <= limit))
		return true;

	refuse(scope, "the source sorts and groups by the first %d characters only",
		   limit);
	return false;
}

/* Returns a key to group by, which is a digest if the value is too long. */
Sql *
grouping_key(Scope *scope, const RemoteExpr *expr, Oid collation)
{
	Sql *key = equality_key(scope, expr, collation);

	if (key == NULL || key_is_whole(scope, expr))
		return key;
	if (!has_rule(scope, OP_DIGEST, expr->range.class))
		return NULL;
	return apply_rule(scope, OP_DIGEST, expr->range.class, list_make1(key));
}
