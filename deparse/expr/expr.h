/*-------------------------------------------------------------------------
 *
 * expr.h
 *	  Translating expressions: the types, and what statement/ may call.
 *
 * Some words have a fixed meaning in deparse/:
 *
 * A local value is an expression without the query's columns. PostgreSQL
 * computes it when the scan starts, and a placeholder keeps its place in the
 * SQL until then.
 *
 * A key is the form in which the source compares a value as PostgreSQL does,
 * such as the bytes of a string. A bare column is a column's name with nothing
 * around it, which is what an index can serve.
 *
 * A condition is in filter position where only "true" matters; see expr.c.
 *
 * A recheck is a condition that is true of the rows for which the SQL may be
 * wrong. The source lets those rows through, and PostgreSQL tests them again.
 *
 * Every translate_ function returns what it was asked for, or else NULL with
 * the reason in Translation.refusal. Most functions that take a translated
 * argument pass a NULL on, so that a chain of them needs only one check.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DEPARSE_EXPR_EXPR_H
#define FEDERATE_DEPARSE_EXPR_EXPR_H

#include "compat.h"
#include "deparse/deparse.h"
#include "deparse/value/placeholder.h"

/* The state that all query levels of one statement share. */
typedef struct Translation
{
	Product product;
	const ServerConfig *server;

	/* These local values are computed when the scan starts. */
	List *parameters;
	List *tables;
	List *ctid_tables;
	List *subplans;
	List *with_queries; /* see with.c */

	/* This lists what expressions assume about columns, as ColumnUses. */
	List *column_uses;
	int aliases;
	int depth;
	bool has_subquery;	/* in a condition or a value */
	bool trusts_locale; /* it relies on source_shares_collation */

	/* This says why the latest attempt failed. */
	const char *refusal;
} Translation;

/* An expression in the source's SQL, and what is known of its values. */
typedef struct RemoteExpr
{
	Sql *sql;
	Oid type; /* as PostgreSQL sees it; never a domain */
	int32 typmod;
	ValueRange range;
	bool is_condition; /* some sources cannot use one as a value */
	bool not_null;

	/*
	 * PostgreSQL shows each numeric with its own number of decimals.  If that
	 * is not always range.scale, shown_scale computes it, where that can be.
	 */
	bool scale_varies;
	Sql *shown_scale;
	bool
		shows_no_more; /* it varies, but is known never to exceed range.scale */

	/* It is a computed float, and some sources print such a -0 as 0. */
	bool may_be_minus_zero;

	/*
	 * An opaque value can be returned and tested for NULL, and nothing more.
	 */
	bool opaque;

	/*
	 * The value is an instant that the source holds as a wall time in the
	 * session's zone. It is opaque, but can also be sorted, grouped, and
	 * compared with local values.  A PostgreSQL source can convert it.
	 */
	bool is_zoned;

	/*
	 * A PostgreSQL source has this text in another encoding or under a
	 * nondeterministic collation, so it can only be tested for equality.
	 */
	bool foreign_text;
	int encoding; /* see TestSpec */

	/* It was turned back from a key, and so collates like any other that was. */
	bool is_from_key;

	/* The SQL names a PostgreSQL source's default collation explicitly. */
	bool is_under_default;

	/*
	 * These are set for a table's column. "bare" is NIL if a test of the bare
	 * column could miss rows.
	 */
	ColumnUse *use;
	Sql *bare;
	BareKind bare_kind;
	BareGaps gaps;

	/* If this is a cast that changes no value, here is its argument. */
	struct RemoteExpr *uncast;
} RemoteExpr;

/* A table or a subquery that expressions can refer to. */
typedef struct ScopeTable
{
	const FromItem *item;
	const char *alias;
	bool nullable; /* an outer join can leave it out */
	bool hidden;   /* it is inside an EXISTS that we are not in */

	/* For a subquery */
	struct Scope *scope;
	List *items;   /* of Sql: its select list */
	List *columns; /* of RemoteExpr: the same, seen from outside */
	Sql *sql;
} ScopeTable;

/* A value that the outer query passes to a correlated subquery. */
typedef struct Binding
{
	int paramid;
	RemoteExpr *value; /* NULL where the source cannot see that far out */
} Binding;

/* What the clause under translation can refer to. */
typedef enum Clause
{
	CLAUSE_ROWS,   /* sees the rows of the FROM clause */
	CLAUSE_GROUPS, /* sees only group keys and aggregates */
	CLAUSE_HAVING
} Clause;

/* The conditions under which PostgreSQL would evaluate a subexpression. */
typedef struct Branch
{
	List *guards;		/* of Expr: local values, all of which must be true */
	bool varies_by_row; /* it also takes something of the row */
} Branch;

/* The state of translating one query level. */
typedef struct Scope
{
	Translation *translation;
	const Dialect *dialect;
	const SelectQuery *query;
	const struct Translator *translator;
	List *tables;
	List *bindings;
	Clause clause;
	bool is_subquery;
	Branch branch;

	/* This says why the current condition is not exact, or is NULL. */
	const char *inexact;

	/* This holds the current condition's rechecks, as Sql. */
	List *rechecks;
} Scope;

struct Call;

/*
 * The steps of translation that differ between the two kinds of source.  Most
 * sources compute by their dialect's rules (rule.c).  A PostgreSQL source has
 * our own types and functions, and is sent those as they are (native.c).
 */
typedef struct Translator
{
	/* Tells whether values of a local type can be sent at all. */
	bool (*sends_type)(Oid type);

	/* Completes what is known of a column in the type that import gives it. */
	void (*describe_column)(const Scope *scope, RemoteExpr *column);

	/* Converts such a column to the type that the user declared, if it can. */
	RemoteExpr *(*as_declared)(Scope *scope, RemoteExpr *column, Oid type,
							   int32 typmod);

	/* Makes a column safe to combine with any other.  This may be NULL. */
	RemoteExpr *(*finish_column)(RemoteExpr *column);

	/* Translates a function call, or an operator that is not a comparison. */
	RemoteExpr *(*call)(Scope *scope, const struct Call *call);

	/* Casts a value to another type. */
	RemoteExpr *(*cast)(Scope *scope, RemoteExpr *arg, Oid type);

	/* Completes "result", a CASE or the like that yields one of the values. */
	RemoteExpr *(*choice)(Scope *scope, RemoteExpr *result, List *values);

	/* Translates the kinds of node that translate_node does not list. */
	RemoteExpr *(*other_node)(Scope *scope, Expr *expr);

	/* Returns SQL that sorts as the value does under a local collation. */
	Sql *(*sort_key)(Scope *scope, const RemoteExpr *expr, Oid collation);

	/* Tells whether two values compare correctly without a cast. */
	bool (*compare_alike)(const Scope *scope, const RemoteExpr *left,
						  const RemoteExpr *right);

	/* Returns conditions that check the columns used.  This may be NULL. */
	List *(*guards)(const Scope *scope);

	/*
	 * The source has each type that is sent, with all its values, its equality
	 * and its arithmetic.  So no digits need counting, and no value folding.
	 */
	bool has_all_types;

	/*
	 * Subqueries behave as they do here, wherever they stand.  IN can be
	 * unknown, and a scalar subquery fails on its second row.
	 */
	bool has_exact_subqueries;

	/* ORDER BY and OVER have none of the quirks that we work around. */
	bool has_exact_order;

	/* HAVING can refer to a group key that is an expression. */
	bool resolves_group_keys;

	/* An equijoin is hashed when no index serves it, whatever its keys are. */
	bool hashes_any_key;
} Translator;

extern void *refuse(Scope *scope, const char *format, ...)
	pg_attribute_printf(2, 3);

/* aggregate.c */
extern bool is_mean(const Scope *scope, Expr *expr);
extern RemoteExpr *translate_mean(Scope *scope, Expr *expr, RemoteExpr **count);

/* column.c */
extern ScopeTable *find_table(const Scope *scope, Index relid);
extern Sql *column_name(const Scope *scope, const char *alias,
						const ColumnMetadata *column);
extern Sql *column_read(const Scope *scope, const ScopeTable *table,
						const ColumnMetadata *column);
extern RemoteExpr *translate_var(Scope *scope, Var *var);

/* compare.c */
extern bool comparison_of(Oid opno, Comparison *comparison);
extern bool make_comparable(Scope *scope, RemoteExpr **left,
							RemoteExpr **right);
extern bool in_needs_no_rounding(Scope *scope, const RemoteExpr *left,
								 const RemoteExpr *right);
extern RemoteExpr *translate_comparison(Scope *scope, Comparison comparison,
										List *args, Oid collation, bool filter);
extern RemoteExpr *translate_array_test(Scope *scope, ScalarArrayOpExpr *expr,
										bool filter);

/* expr.c */
extern RemoteExpr *remote_expr(Sql *sql, Oid type, ValueRange range);
extern RemoteExpr *remote_condition(Sql *sql);
extern RemoteExpr *with_sql(const RemoteExpr *model, Sql *sql);
extern RemoteExpr *copy_remote(const RemoteExpr *expr);
extern RemoteExpr *without_casts(RemoteExpr *expr);
extern List *sql_of_each(List *exprs);
extern RemoteExpr *as_operand(Scope *scope, RemoteExpr *expr);
extern bool descend(Scope *scope);
extern RemoteExpr *translate_any(Scope *scope, Expr *expr);
extern RemoteExpr *translate_value(Scope *scope, Expr *expr);
extern Sql *translate_filter(Scope *scope, Expr *expr, const char **inexact);
extern bool translate_filters(Scope *scope, List *exprs, List **conditions);
extern bool require_exact(Scope *scope);

/* key.c */
extern RemoteExpr *translate_key_value(Scope *scope, Expr *expr);
extern bool is_string_expr(const Expr *expr);
extern Sql *equality_key(Scope *scope, const RemoteExpr *expr, Oid collation);
extern Sql *sort_key(Scope *scope, const RemoteExpr *expr, Oid collation);
extern RemoteExpr *from_key(Scope *scope, const RemoteExpr *expr, Sql *key,
							Sql *result);
extern bool key_is_whole(Scope *scope, const RemoteExpr *expr);
extern Sql *grouping_key(Scope *scope, const RemoteExpr *expr, Oid collation);

/* local_value.c */
extern int add_parameter(Scope *scope, Expr *expr);
extern bool is_local_value(const Scope *scope, Expr *expr);
extern RemoteExpr *integer_literal(int64 value);
extern bool constant_integer(Expr *expr, int64 *value);

/* logic.c */
extern RemoteExpr *common_value(Scope *scope, List *values, Oid type);
extern Sql *is_null_sql(Scope *scope, const RemoteExpr *expr);
extern Sql *is_not_null_sql(Scope *scope, const RemoteExpr *expr);

/* rule.c */
extern bool has_rule(const Scope *scope, Operation operation, ValueClass class);
extern Sql *apply_rule(Scope *scope, Operation operation, ValueClass class,
					   List *args);
extern const Translator *translator_for(const Dialect *dialect);

/* time_key.c */
extern List *translate_time_key(Scope *scope, Expr *call);

#endif /* FEDERATE_DEPARSE_EXPR_EXPR_H */
