/*-------------------------------------------------------------------------
 *
 * catalog.h
 *	  The queries that describe a source's tables.
 *
 * Every dialect answers in the same shapes, so one reader serves them all.  In
 * the templates $1 is a schema's name and $2 a table's, as string literals.
 * The part in braces, which holds $2, is left out to list a whole schema.  A
 * match may ignore case: the reader compares the names again.  Flags are 1 or
 * 0, and what a source does not know is NULL.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DIALECT_CATALOG_H
#define FEDERATE_DIALECT_CATALOG_H

#include "common/listing.h"

/* The answer to CatalogQueries.statistics has these among its fields. */
#define STATISTICS_ROWS		  4
#define NUM_STATISTICS_FIELDS 7

/* The answer to CatalogQueries.show_columns has so many. */
#define NUM_SHOWN_FIELDS 6

/* A NULL query is answered by the transport's own catalog calls. */
typedef struct CatalogQueries
{
	const char *schemas;
	const char *tables;
	const char *columns;
	const char *indexes;

	/*
	 * Returns a row if deleting from the table would reach beyond it, through
	 * a foreign key or a trigger.  Its one column may name the table reached,
	 * if that is in the same schema.  NULL where the source has neither.
	 */
	const char *delete_effects;

	/*
	 * Returns a row if an INSERT may fire a trigger.  NULL where a duplicate
	 * key in a trigger undoes no more than the statement.
	 */
	const char *insert_effects;

	/*
	 * Returns 'missing' if some of the table's rows have no ctid, and 'repeated'
	 * if they lie in several partitions or children.  NULL where the source has
	 * no ctid at all.
	 */
	const char *ctid_obstacle;

	/*
	 * With FEATURE_BUILTINS, this returns the provider, the locales and the
	 * present version of the database's default collation, as one string that
	 * deparse/expr/locale.c can compare with ours.  It may return nothing.
	 */
	const char *locale;
	int locale_since; /* the first Product.version that can run it */

	/* Where "tables" knows no row counts.  $1 is the table's quoted name. */
	const char *statistics;

	/*
	 * For a source with labels: what lists the names and the whole types of the
	 * columns of the table $1, and what finds the labels in such a type.
	 */
	const char *show_columns;
	struct List *(*parse_labels)(const char *spelling);

	/*
	 * This returns the columns of the query $1, and no rows.  It is NULL where
	 * the driver can describe a statement.
	 */
	const char *describe_query;

	bool has_no_indexes;

	/* "columns" also returns COLUMN_TYPE_NAME. */
	bool has_type_names;
	bool schema_is_database; /* a URL's database is the default schema */
	bool ignores_column_case;

	/* A result may give a view's column another type than "columns" does. */
	bool retypes_views;

	/* Only "columns" can tell the code page or collation that text rules need. */
	bool hides_collations;
} CatalogQueries;

#endif /* FEDERATE_DIALECT_CATALOG_H */
