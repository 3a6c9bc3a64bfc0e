/*-------------------------------------------------------------------------
 *
 * writes.h
 *	  How a source is written to, as constant data.
 *
 * A zeroed WriteRules describes a source that takes INSERT and nothing else.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DIALECT_WRITES_H
#define FEDERATE_DIALECT_WRITES_H

#include "dialect/dialect.h"

/* WriteRules.features */
#define WRITE_CHANGES	0x01 /* UPDATE and DELETE, which count rows matched */
#define WRITE_MANY_ROWS 0x02 /* VALUES takes more than one row */

/* A quoted string becomes a value of whatever column it is stored in. */
#define WRITE_STRINGS_CONVERT 0x04

/* An assignment sees what the ones before it have stored. */
#define WRITE_LEFT_TO_RIGHT 0x08

/* It would store a value that is too large for its column, whole or cut. */
#define WRITE_LENIENT 0x10

#define WRITE_SIZES_IN_BYTES 0x20 /* of text columns */
#define WRITE_WHOLE_SECONDS	 0x40 /* in a time type that declares no digits */

/* A locking read may have a limit, and then locks no rows beyond it. */
#define WRITE_LIMITED_LOCKS 0x80

/* But it locks all the rows that it has to sort. */
#define WRITE_LOCKS_BEFORE_SORT 0x400

/* A column of TYPE_MAY_BE_FLAG would store every number but 0 as 1. */
#define WRITE_FLAGS_ARE_BOOLEAN 0x100

/*
 * UPDATE takes FROM, and several calls of unnest([...]) in a select list go in
 * step.  That is quicker to plan than a long CASE.
 */
#define WRITE_UNNESTS_LISTS 0x200

/*
 * A column whose collation ends in a dot and the name of an encoding would
 * store other characters in place of those that this encoding lacks.
 */
#define WRITE_CODE_PAGES 0x1000

/*
 * UPDATE takes FROM and DELETE takes USING.  Neither these nor a subquery see
 * the rows that the statement changes.
 */
#define WRITE_JOINS 0x8000

/*
 * A locking read of a join can name its tables, as PostgreSQL's does, and locks
 * only their rows that it returns.
 */
#define WRITE_JOINED_LOCKS 0x40000

/* Its driver could load rows, but INSERT ... VALUES serves it better. */
#define WRITE_NO_LOADS 0x10000

/* An UPDATE cannot say DEFAULT, so it spells out the column's default. */
#define WRITE_NO_SET_DEFAULT 0x20000

/* An INSERT returns its rows in the order of its VALUES. */
#define WRITE_RETURNS_IN_ORDER 0x800

/* The column that federate_create_table makes for a PostgreSQL type. */
typedef struct ColumnType
{
	Oid type; /* InvalidOid ends the table, and serves all other types */

	/* $1 is the length or the precision, and $2 the scale. */
	const char *sql;

	/* If not 0, the entry is for types that declare a $1 of at most this. */
	int largest;
} ColumnType;

/* A locking read that does not wait.  $1 is NOWAIT or SKIP LOCKED. */
typedef struct EagerLocks
{
	const char *for_update;
	const char *for_share;
	int since;		  /* the first Product.version that has them */
	bool cannot_skip; /* SKIP LOCKED would act only after a limit */
} EagerLocks;

typedef struct WriteRules
{
	int features;
	int bound_rows; /* the most in an INSERT with parameters, or 0 */

	/* A string that the source may store as NULL, and which is refused. */
	const char *null_marker;

	/* What follows the table in an INSERT that names no column. */
	const char *default_row;

	/*
	 * Returns one row of two flags: whether a load would do anything else than
	 * an INSERT does, and whether it would if it named an identity column.  A
	 * query as in dialect/catalog.h; NULL where a load is always as good.
	 */
	const char *load_obstacles;

	/*
	 * Returns a row if a trigger, a rule or a constraint of the table may drop
	 * a new row without an error.  A query as in dialect/catalog.h; NULL where
	 * that cannot happen, or where an INSERT's count would not show it.
	 */
	const char *row_filters;

	/*
	 * Where an INSERT cannot return its row: the same kind of query, which
	 * returns a row if a trigger may store other values than were sent.
	 */
	const char *insert_triggers;

	/* The same kind of query for the name and the SQL of each column's default */
	const char *column_defaults;

	/*
	 * This is set where a transaction takes rows for only one table, and with
	 * its columns in their own order.  It is such a query for their names.
	 */
	const char *column_order;

	/* The most rows to change by key at once, where more would each cost more */
	int changed_rows;

	/* The size of every batch of a load, where each has a high fixed cost. */
	size_t load_bytes;

	/*
	 * What ends an INSERT that skips the rows whose key exists.  Without that,
	 * the error numbers for such a row, which undo only the statement; 0 ends
	 * the list.
	 */
	const char *skip_conflicts;
	const int *conflict_codes;

	/*
	 * Where a trigger's conflict in another table has those numbers too: what
	 * takes the place of "INSERT INTO" to skip only the row's own conflict.
	 */
	const char *insert_ignoring;

	/*
	 * That turns errors into warnings.  The first of these statements lists the
	 * level, number and text of each, and the second returns their count.
	 */
	const char *list_warnings;
	const char *count_warnings;

	/*
	 * This query returns the difference between the identity values of two
	 * successive rows of one INSERT.  It is NULL if that is not fixed.
	 */
	const char *identity_step;

	/*
	 * An INSERT that returns the stored row.  $1 is all before VALUES, $2 the
	 * rest, and $3 a select list in which the table is called "returned_as",
	 * or else by its name.
	 */
	const char *insert_returning;
	const char *returned_as;
	int returning_since; /* the first Product.version that has it */

	/* The same for the UPDATE or DELETE $1 and the select list $2. */
	const char *change_returning;

	/* Where all rows of the table $1 have the generated key: its column. */
	const char *row_number;

	/* Undoes WRITE_LEFT_TO_RIGHT for the UPDATE $1. */
	const char *simultaneous;

	/* Where rows have no locks: what keeps other writers from the table $1. */
	const char *lock_table;
	EagerLocks eager_locks;

	/*
	 * Empties the table $1.  NULL where that would commit, so that DELETE has
	 * to stand in.
	 */
	const char *truncate;

	/*
	 * The names of the other tables in its schema with a foreign key to a
	 * table.  A query as in dialect/catalog.h, or NULL.
	 */
	const char *referrers;

	/* It takes a list of tables, RESTART IDENTITY and CASCADE. */
	bool truncate_has_options;

	/* Takes the place of "INSERT INTO" to replace all rows at once. */
	const char *overwrite;

	/*
	 * Where that leaves alone the partitions that get no rows: what prints the
	 * definition of the table $1, and the words in it that mean partitions.
	 */
	const char *show_table;
	const char *partition_clause;

	/* The bytes that no value may hold in a table so defined; or NULL. */
	const char *(*separators)(const char *definition);

	/* The string that such a table has in place of null_marker; or NULL. */
	const char *(*own_null_marker)(const char *definition);

	/* $1 is the table, and $2 its columns.  NULL means the standard's form. */
	const char *create_table;

	/*
	 * If the source refuses that with these words, these forms are tried in
	 * turn.  The list ends with NULL, and may itself be NULL.
	 */
	const char *too_few_replicas;
	const char *const *create_smaller;
	const ColumnType *column_types; /* the first entry that fits counts */
} WriteRules;

static inline bool
writes_have(const Dialect *dialect, int feature)
{
	return dialect->writes != NULL && (dialect->writes->features & feature);
}

#endif /* FEDERATE_DIALECT_WRITES_H */
