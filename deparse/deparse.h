/*-------------------------------------------------------------------------
 *
 * deparse.h
 *	  From a piece of a PostgreSQL plan to a source's SQL, or to a refusal.
 *
 * The planner describes what it would like to send as a SelectQuery, in
 * PostgreSQL's own expressions.  One translator both judges and prints it, so
 * the two can never disagree.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DEPARSE_DEPARSE_H
#define FEDERATE_DEPARSE_DEPARSE_H

#include "access/sysattr.h"
#include "deparse/sql.h"
#include "dialect/dialect.h"
#include "metadata/metadata.h"
#include "nodes/pathnodes.h"

typedef struct SelectQuery SelectQuery;

/* What a query uses a table's ctid for. */
typedef enum CtidUse
{
	CTID_UNUSED,
	CTID_FOR_WRITE,	   /* it only serves to find the rows that are to change */
	CTID_ALONE,		   /* the query names it, so it has to be unique */
	CTID_WITH_TABLEOID /* the query names both, and the pair is unique */
} CtidUse;

/*
 * A write by ctid needs the OID of the remote table that stores each row, while
 * tableoid must tell PostgreSQL the local table.  So the remote OID travels in
 * cmin, which no query may name.
 */
#define REMOTE_TABLEOID_ATTNUM MinCommandIdAttributeNumber

/* A table, a subquery or a join, with the conditions on its rows. */
typedef struct FromItem
{
	Relids relids;
	List *where; /* of Expr */

	Index relid; /* 0 for a join */
	const TableMetadata *table;
	CtidUse ctid_use;
	bool takes_turns; /* with many others; see plan/scan/member.c */
	const SelectQuery *subquery;
	List
		*united; /* of SelectQuery: those that UNION ALL adds to the subquery */

	/* All uses of one WITH query have the same number here, and others have 0. */
	int with_id;

	/*
	 * A subquery may stand for a join of the tables in "relids". Its columns
	 * are then referred to by these Vars of theirs.
	 */
	List *join_columns;

	JoinType jointype; /* inner, left, full, semi or anti */
	const struct FromItem *outer;
	const struct FromItem *inner;
	List *on;
	bool keeps_order; /* the source must read the outer side first */
} FromItem;

/* An expression to sort or group by, under its type's default operators. */
typedef struct SortKey
{
	Expr *expr;
	Oid collation;
	bool descending;
	bool nulls_first;

	/*
	 * A group key can have a result of deciding_time_keys here.  The source
	 * then groups by those, and the key's value is the least in its group.
	 */
	List *coarser;
} SortKey;

/*
 * A condition that a scan adds when it starts, if it has a value for it by
 * then. Runtime filters and the pieces of a parallel scan are such conditions.
 */
typedef struct OptionalCond
{
	Expr *condition;
	Param *value;

	/*
	 * If set, this is used in place of the condition. $1 is the only table's
	 * alias, and $2 is the value.
	 */
	const char *template;
} OptionalCond;

/* A query that the planner would like to send to a source. */
struct SelectQuery
{
	PlannerInfo *root;
	Product product;
	const ServerConfig *server;
	Oid userid; /* whose mapping; InvalidOid for the current user's */

	List *targets; /* of Expr; in a subquery, by output position */
	const FromItem *from;
	List *optional_conds;
	Index target; /* of an UPDATE or a DELETE: the table in it that changes */

	bool aggregated;
	List *group_by; /* of SortKey */
	List *having;
	List *qualify; /* conditions on window functions */

	/* This window is not the local query's own, but stands for DISTINCT ON. */
	WindowClause *distinct_window;

	List *order_by; /* of SortKey */
	Expr *limit;
	Expr *offset;

	/*
	 * A locking read has a clause that follows the query, or a hint that
	 * follows each table's alias. Either may be NULL.
	 */
	bool locks_rows;
	const char *lock;
	const char *table_hint;

	/* A locking read of a join has neither, but names the tables of these. */
	List *row_marks; /* of PlanRowMark */

	/* Nothing will look at these targets, so they are left NULL. */
	List *unread;

	/* The caller will put the statement into a FROM clause. */
	bool is_derived;

	/* A last column, which has no OutputColumn, numbers the rows in their order. */
	bool is_ranked;

	/* So few rows are expected that an extra column costs nothing. */
	bool is_small;

	/* Returns a planned subquery if all of it can be sent along, or NULL. */
	const SelectQuery *(*find_subquery)(const SelectQuery *outer,
										PlannerInfo *subroot);
};

/* Returns the SelectQuerys whose rows an item has; NIL for a table or a join. */
static inline List *
subqueries_of(const FromItem *item)
{
	if (item->subquery == NULL)
		return NIL;
	return lcons(unconstify(SelectQuery *, item->subquery),
				 list_copy(item->united));
}

/* How faithfully a source can test a condition. */
typedef enum Fidelity
{
	FIDELITY_NONE,	   /* cannot be sent */
	FIDELITY_SUPERSET, /* lets at least the right rows through */
	FIDELITY_EXACT
} Fidelity;

/* What a result column contributes to its target. */
typedef enum OutputRole
{
	OUTPUT_VALUE,
	OUTPUT_WALL_TIME, /* the value, as a wall time in the session's zone */
	OUTPUT_SCALE,	  /* how many digits the value shows after its point */
	OUTPUT_DIVISOR,	  /* the value is a sum, and this count makes it a mean */
	OUTPUT_UNUSED
} OutputRole;

/*
 * A statement's use of a foreign table's column, whose type must be checked.
 */
typedef struct ColumnUse
{
	const TableMetadata *table;
	const ColumnMetadata *column;
	List *name; /* the Sql that refers to it */

	/* The SQL is right only while the column is NOT NULL. */
	bool trusts_not_null;
} ColumnUse;

/* One column of a remote statement's result. */
typedef struct OutputColumn
{
	OutputRole role;
	int target; /* index in SelectQuery.targets */
	Oid type;
	int32 typmod;
	ColumnUse *stored; /* if the value is a table's column, not computed */
	bool shows_type;   /* the result tells that column's present type */
} OutputColumn;

/*
 * A translated statement, with what the executor needs to run and decode it.
 */
typedef struct RemoteSelect
{
	Sql *sql;
	List
		*parameters; /* of Expr, for the placeholders after the optional ones */
	List *outputs;	 /* of OutputColumn, one per result column */
	size_t longest_output; /* the length of its SQL */

	/*
	 * The SQL is only right while its columns keep their types.  The probe
	 * returns no rows, and the columns whose types the result will not tell.
	 */
	const char *probe; /* or NULL */
	List *probed;	   /* of ColumnUse */

	List *tables;	   /* of TableMetadata, those of subqueries included */
	List *ctid_tables; /* of FromItem: the tables whose ctid it reads */
	List *subplans;	   /* of int: the plan_ids of its subqueries */
} RemoteSelect;

/*
 * Judges a condition on the query's rows, or on its groups if it has any.
 * *reason is set unless the condition is exact.
 */
extern Fidelity deparse_condition_fidelity(const SelectQuery *query,
										   Expr *condition,
										   const char **reason);

/* Returns why the query's rows cannot be sorted so, or NULL if they can. */
extern const char *deparse_order_refusal(const SelectQuery *query, List *keys);

/* select.c */
extern Param *optional_cond_value(const SelectQuery *query, Oid type);
extern Fidelity add_optional_cond(SelectQuery *query, Expr *condition,
								  Param *value);
extern void add_written_optional_cond(SelectQuery *query, const char *template,
									  Oid type);

/* dml.c */
extern char *deparse_whole_table(const TableMetadata *table, const char *items);
extern char *deparse_column_read(const TableMetadata *table,
								 const ColumnMetadata *column);
extern char *deparse_span(const TableMetadata *table,
						  const ColumnMetadata *column);
extern char *deparse_extreme(const TableMetadata *table,
							 const ColumnMetadata *column, bool is_highest);
extern char *deparse_lock_probe(const TableMetadata *table);

/* column.c */
extern int column_position(List *columns, const Var *var);

/* expr.c */
extern AttrNumber pinned_attribute(Expr *condition);

/* time_key.c */
extern List *deciding_time_keys(const SelectQuery *query, List *exprs,
								const Var *column);
extern bool is_time_key(Node *node);
extern double time_keys_groups(List *coarser, double seconds_spanned);

/* logic.c */
extern Expr *make_is_null(Expr *arg);

/* Tells whether the item prints as a join. */
extern bool from_item_is_nested(const FromItem *item);

/* Returns NULL, and sets *reason, if the query cannot be sent. */
extern RemoteSelect *deparse_select(const SelectQuery *query,
									const char **reason);

/*
 * Fills in the placeholders, and returns NULL if the statement is known to
 * have no rows. An optional condition is left out if its value is NULL, and
 * its value is set to NULL if the source could not take it.
 */
extern char *sql_render(Product product, const Sql *sql,
						NullableDatum *parameters);

/* Shows parameters as $1, $2 and so on. */
extern char *sql_outline(Product product, const Sql *sql,
						 bool hides_optional_conds);

/* Returns false if one of the clauses has operators of its own. */
extern bool sort_keys_from_clauses(List *clauses, List *tlist, List **keys);

/* These give the names that EXPLAIN shows and function_blacklist takes. */
extern const char *operation_name(Operation operation);
extern const char *class_name(ValueClass class);

/* value/literal.c */
extern const char *exact_literal(Product product, Datum value, Oid type);

#endif /* FEDERATE_DEPARSE_DEPARSE_H */
