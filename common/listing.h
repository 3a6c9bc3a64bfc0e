/*-------------------------------------------------------------------------
 *
 * listing.h
 *	  The rows that list a source's schemas, tables, columns and indexes.
 *
 * A dialect's catalog queries and a driver's catalog calls answer in these
 * shapes, so that one reader serves them all.  Flags are 1 or 0, and what a
 * source does not know is NULL.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_COMMON_LISTING_H
#define FEDERATE_COMMON_LISTING_H

/* A source that has no schemas is listed with this one. */
#define ONLY_SCHEMA "main"

/*
 * In the type of a source without a dialect, this separates the source's name
 * from the standard one that its type code stands for.
 */
#define STANDARD_TYPE_MARK " AS "

typedef enum SchemaField
{
	SCHEMA_NAME,
	SCHEMA_IS_SYSTEM,
	SCHEMA_IS_DEFAULT,
	NUM_SCHEMA_FIELDS
} SchemaField;

typedef enum TableField
{
	TABLE_SCHEMA,
	TABLE_NAME,
	TABLE_IS_VIEW,
	TABLE_ROWS,
	TABLE_COMMENT,
	TABLE_ROLLS_BACK,
	NUM_TABLE_FIELDS,

	/* Only with Syntax.final: it holds rows that a later merge will remove. */
	TABLE_IS_UNMERGED = NUM_TABLE_FIELDS,

	/* The reader adds this one; see CatalogQueries.locale. */
	TABLE_LOCALE
} TableField;

typedef enum ColumnField
{
	COLUMN_SCHEMA,
	COLUMN_TABLE,
	COLUMN_NAME,
	COLUMN_POSITION,
	COLUMN_TYPE, /* with its modifiers */
	COLUMN_IS_NULLABLE,
	COLUMN_COLLATION,
	COLUMN_COMMENT,
	COLUMN_FILL, /* 'default', 'identity', 'generated' or NULL */
	COLUMN_DISTINCT,
	NUM_COLUMN_FIELDS,

	/* Only with has_type_names: the name of a type that is not built in. */
	COLUMN_TYPE_NAME = NUM_COLUMN_FIELDS
} ColumnField;

/* One row per key column.  A partial index does not count as unique. */
typedef enum IndexField
{
	INDEX_SCHEMA,
	INDEX_TABLE,
	INDEX_NAME,
	INDEX_IS_PRIMARY,
	INDEX_IS_UNIQUE,
	INDEX_POSITION, /* from 1 */
	INDEX_COLUMN,	/* NULL for an expression */
	INDEX_DISTINCT, /* of the columns up to this one */
	NUM_INDEX_FIELDS
} IndexField;

#endif /* FEDERATE_COMMON_LISTING_H */
