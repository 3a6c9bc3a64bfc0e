/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  What federate_copy and federate_sync need to know about a source.
 *
 * A dialect without CopyRules can still be copied. Its keys and indexes then
 * come from the ordinary catalog queries, and each sync reads its tables
 * whole.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DIALECT_COPY_H
#define FEDERATE_DIALECT_COPY_H

#include "dialect/types.h"

/*
 * The fields of a row of CopyRules.definitions. Rows with the same table, kind
 * and name describe one object, and must come in the order of its columns.
 */
typedef enum DefinitionField
{
	DEFINITION_TABLE, /* NULL for an object of the schema itself */

	/*
	 * command/copy/definitions.c lists the kinds that it can carry over. Any
	 * other kind is reported to the user under this very name.
	 */
	DEFINITION_KIND,

	/*
	 * A name of digits only tells objects apart, and the copy does not get it.
	 * For a foreign key it is the position, from 1, among those of its table.
	 */
	DEFINITION_NAME,
	DEFINITION_COLUMN,

	/*
	 * For a foreign key, this is the referenced column. For an index it is ASC
	 * or DESC, and comes without a column if the key is an expression.
	 */
	DEFINITION_ARGUMENT,

	/* An index holds only so many characters or bytes of the column. */
	DEFINITION_PREFIX,

	/*
	 * These name the table that a foreign key references, or a partition's
	 * parent.
	 */
	DEFINITION_OTHER_SCHEMA,
	DEFINITION_OTHER_TABLE,

	/*
	 * This is the SQL that we try to translate: a default, an enum's labels,
	 * the actions of a foreign key, or the predicate of an index. For the kind
	 * "table" it is the whole CREATE TABLE, in which we look for check
	 * constraints.
	 */
	DEFINITION_SQL,

	/* This is shown to the user if the object cannot be carried over. */
	DEFINITION_TEXT,
	NUM_DEFINITION_FIELDS
} DefinitionField;

/*
 * A function that a source allows in a column's default, and our SQL for it.
 */
typedef struct DefaultRule
{
	/*
	 * The spelling is in lower case, without spaces, and without a trailing
	 * "()" or "(precision)".
	 */
	const char *spelling;
	int classes; /* of the local column */
	const char *sql;
} DefaultRule;

/*
 * The SQL with which a source computes checksums. In the templates, $1 is a
 * value or a list of values.
 */
typedef struct ChecksumRules
{
	/*
	 * These give the items that stand for a column in the text of its row: for
	 * a number or a time, for a short string, and for anything else. A
	 * nullable column is preceded by null_mark, unless that is NULL. Different
	 * rows must never have the same text.
	 */
	const char *number;
	const char *short_string;
	const char *other;
	const char *null_mark;

	/*
	 * This aggregate sums a cryptographic hash of each row's items, modulo $2.
	 */
	const char *sum;

	/* This divides the integer $1 by $2, and rounds toward zero. */
	const char *divide;

	/*
	 * key_hash computes a number below 2^32 from the concatenation of a list
	 * of strings, leaving out NULLs. The strings come from key_text, or from
	 * key_bytes, which prints bytes as hex digits in lower case. hash_key
	 * computes the same number here, from UTF-8.
	 */
	const char *key_text;
	const char *key_bytes;
	const char *key_hash;
	uint32 (*hash_key)(const char *text, size_t length);
} ChecksumRules;

typedef struct CopyRules
{
	/*
	 * These queries list the objects of the schema $1. The array ends with
	 * NULL.
	 */
	const char *const *definitions;

	/*
	 * This returns the name and the CREATE TABLE of the table $1, where the
	 * queries cannot tell its checks and the actions of its foreign keys.
	 */
	const char *show_table;

	/*
	 * True if DEFINITION_SQL is in PostgreSQL's own SQL. It is then the whole
	 * of a constraint, or what follows the table's name in CREATE INDEX.
	 */
	bool is_postgres_sql;

	/* True if strings are equal only when their bytes are, by default. */
	bool compares_bytes;

	const DefaultRule *defaults;	/* ends with a zeroed entry; may be NULL */
	const ChecksumRules *checksums; /* NULL if it has no hash function */
} CopyRules;

#endif /* FEDERATE_DIALECT_COPY_H */
