/*-------------------------------------------------------------------------
 *
 * stored.h
 *	  A local value on its way into a remote column.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DEPARSE_STORED_H
#define FEDERATE_DEPARSE_STORED_H

#include "catalog/table.h"
#include "compat.h"
#include "dialect/writes.h"

typedef struct StoredColumn
{
	const TableFacts *table;
	const ColumnFacts *facts;
	int position;	  /* attribute number - 1 */
	const char *name; /* quoted */
	Oid type;		  /* the local one, never a domain */
	ValueClass class; /* of that type, as are the next two */
	int16 length;
	bool by_value;

	/* Whether stored_value can change or refuse any value */
	bool is_guarded;
} StoredColumn;

/* A value that no literal can express. */
typedef struct BoundValue
{
	const StoredColumn *column;
	Datum value;
} BoundValue;

/* The encoding that the column is confined to, by name; or NULL. */
extern const char *code_page_of(const Dialect *dialect,
								const ColumnFacts *column);

extern int64 stored_integer(const StoredColumn *column, Datum value);

/* By attribute number - 1.  A dropped column has no name. */
extern StoredColumn *stored_columns(const TableFacts *table);

/*
 * The value as the column's declared type holds it.  Raises an error where the
 * source would store anything else without one.
 */
extern Datum stored_value(const StoredColumn *column, Datum value);

pg_noreturn extern void reject_stored_value(const StoredColumn *column,
											int sqlstate, const char *reason);

/*
 * The SQL for a result of stored_value.  If that has a parameter, a BoundValue
 * is added to *bound.
 */
extern const char *stored_sql(const StoredColumn *column, NullableDatum value,
							  List **bound);

/* A literal or a parameter, as the column's type must be given it. */
extern const char *stored_form(const StoredColumn *column, const char *sql);

#endif /* FEDERATE_DEPARSE_STORED_H */
