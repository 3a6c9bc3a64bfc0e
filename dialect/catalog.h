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
#include "nodes/pg_list.h"

/* The answer to CatalogQueries.statistics has these among its fields. */
#define STATISTICS_ROWS		  4
#define NUM_STATISTICS_FIELDS 7

/* The answer to CatalogQueries.show_columns has so many. */
#define NUM_SHOWN_FIELDS 6

/*
 * The answer to CatalogQueries.distributions has a table, a column, its share of
 * NULLs, and up to four details that only the dialect understands.
 */
#define DISTRIBUTION_TABLE		0
#define DISTRIBUTION_COLUMN		1
#define DISTRIBUTION_NULLS		2
#define DISTRIBUTION_DETAILS	3
#define NUM_DISTRIBUTION_FIELDS 7

/* A value, with the share of a table's rows that have it. */
typedef struct CommonValue
{
	const char *text;
	double share;
} CommonValue;

/* What a source's own statistics say about a column. */
typedef struct Distribution
{
	double null_share;
	double distinct; /* as in pg_statistic.stadistinct */
	List *common;	 /* of CommonValue */

	/* These strings divide the other values into buckets of equal height. */
	List *bounds;

	/* With two bounds, more may be given as fractions of the way between them. */
	double *places;
	int nplaces;
} Distribution;

static inline void
add_common_value(Distribution *distribution, const char *text, double share)
{
	CommonValue *value = palloc(sizeof(CommonValue));

	*value = (CommonValue){text, share};
	distribution->common = lappend(distribution->common, value);
}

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
	 * This returns the source's own statistics for the columns of the tables
	 * whose names $2 lists, and the function reads the details of one row.  Where
	 * an account may be refused them, "shows_distributions" returns no row then.
	 * All three may be NULL.
	 */
	const char *distributions;
	void (*read_distribution)(char **details, double rows,
							  Distribution *distribution);
	const char *shows_distributions;

	/*
	 * For such a list of tables, this returns the table and the name of each
	 * column whose MIN and MAX an index is sure to answer.  It may be NULL.
	 */
	const char *index_leaders;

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
