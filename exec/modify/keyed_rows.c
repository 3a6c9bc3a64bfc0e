/*-------------------------------------------------------------------------
 *
 * keyed_rows.c
 *	  Identifying, comparing and reading rows by their key.
 *
 * Two keys are the same if their KeyedRow.conditions are. A set of keys has a
 * more compact form for integers. Those mostly lie close together, so each
 * takes one bit in a word that it shares with its neighbors.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/strmap.h"
#include "exec/modify/writer.h"
#include "utils/datum.h"

#define KEYS_PER_WORD 64
#define FIRST_ENTRIES 256

/*
 * A KeyWord is the hash table entry for KEYS_PER_WORD successive integer keys.
 */
typedef struct KeyWord
{
	uint64 index; /* the hash key */
	uint64 bits;
} KeyWord;

/* SeenRows is a set of keys. */
struct SeenRows
{
	MemoryContext context;
	HTAB *words; /* NULL unless the key is one integer */
	HTAB *conditions;
};

/* Returns the list of a table's columns, without the dropped ones. */
List *
existing_columns(const TableMetadata *table, StoredColumn *columns)
{
	List *existing = NIL;

	for (int i = 0; i < table->ncolumns; i++)
	{
		if (columns[i].name != NULL)
			existing = lappend(existing, &columns[i]);
	}
	return existing;
}

/* Copies a KeyedRow into the current memory context, but for its new values. */
KeyedRow *
copy_keyed_row(const KeyMatcher *matcher, const KeyedRow *row)
{
	List *columns = key_columns(matcher);
	NullableDatum *key = palloc(list_length(columns) * sizeof(NullableDatum));
	KeyedRow *copy = palloc(sizeof(KeyedRow));

	foreach_ptr(StoredColumn, column, columns)
	{
		int index = foreach_current_index(column);

		key[index] = row->key[index];
		if (!key[index].isnull)
			key[index].value =
				datumCopy(key[index].value, column->by_value, column->length);
	}
	*copy = (KeyedRow){key, pstrdup(row->condition), .number = row->number};
	return copy;
}

/* Returns a copy of the key of a row of the table. */
KeyedRow *
key_of_row(const KeyMatcher *matcher, TupleTableSlot *slot)
{
	List *columns = key_columns(matcher);
	NullableDatum *key = palloc(list_length(columns) * sizeof(NullableDatum));
	KeyedRow row;

	Assert(!key_is_ctid(matcher));
	foreach_ptr(StoredColumn, column, columns)
	{
		NullableDatum *part = &key[foreach_current_index(column)];

		part->value = slot_getattr(slot, column->position + 1, &part->isnull);
	}
	row = keyed_row(matcher, key);
	return copy_keyed_row(matcher, &row);
}

/*
 * Returns true if a column of a deformed row has another value than the given
 * one, byte for byte.
 */
bool
value_differs(const StoredColumn *column, NullableDatum value,
			  const TupleTableSlot *row)
{
	if (value.isnull || row->tts_isnull[column->position])
		return value.isnull != row->tts_isnull[column->position];
	return !datum_image_eq(value.value, row->tts_values[column->position],
						   column->by_value, column->length);
}

/* Returns true if two deformed rows differ in any of these columns. */
bool
rows_differ(List *columns, const TupleTableSlot *one,
			const TupleTableSlot *other)
{
	foreach_ptr(StoredColumn, column, columns)
	{
		NullableDatum value = {one->tts_values[column->position],
							   one->tts_isnull[column->position]};

		if (value_differs(column, value, other))
			return true;
	}
	return false;
}

/* Returns a map from KeyedRow.condition to each of some HeapTuples. */
HTAB *
index_by_key(const KeyMatcher *matcher, List *rows, TupleTableSlot *scratch)
{
	HTAB *index = strmap_create(list_length(rows));

	foreach_ptr(HeapTupleData, row, rows)
	{
		const char *condition;

		ExecForceStoreHeapTuple(row, scratch, false);
		condition = key_of_row(matcher, scratch)->condition;
		if (strmap_get(index, condition) != NULL)
			ereport(
				ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
				errmsg("several rows of foreign table \"%s\" have the same key",
					   matched_table(matcher)->local_name),
				errhint(
					"The columns with the option \"key\" must identify a row."));
		strmap_put(index, condition, row);
	}
	return index;
}

/* Returns the rows that meet a condition now, as HeapTuples. */
List *
writer_read(Writer *writer, List *columns, const char *condition)
{
	Request request = {
		{STATEMENT_READ, select_written(writer->table, columns, condition), 1}};

	return writer_run(writer, &request, columns).rows;
}

/* Returns the columns to fetch of several written rows, to tell them apart. */
List *
returned_with_key(const Writer *writer)
{
	return list_concat_unique_ptr(list_copy(writer->returned),
								  key_columns(writer->matcher));
}

/* Reads one row that has just been written, and adds it to Writer.results. */
void
writer_read_back(Writer *writer, const char *condition)
{
	List *rows = writer_read(writer, writer->returned, condition);

	if (list_length(rows) != 1)
		ereport(
			ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
			errmsg(
				"could not read back the row written to foreign table \"%s\"",
				writer->table->local_name),
			errdetail("Its key matches %d rows at the source.",
					  list_length(rows)));
	writer_add_result(writer, linitial(rows));
}

/*
 * Adds rows that have just been written to Writer.results, in the order of their
 * KeyedRows.  If the write has returned them, "rows" has them in any order and
 * with the columns of returned_with_key.  Otherwise it is NIL, and they are read.
 */
void
writer_return_keys(Writer *writer, List *keys, List *rows)
{
	HTAB *index;

	if (keys == NIL)
		return;
	if (rows == NIL && list_length(keys) > 1)
		rows = writer_read(writer, returned_with_key(writer),
						   keys_condition(writer->matcher, keys));
	index = index_by_key(writer->matcher, rows, writer->scratch);

	foreach_ptr(KeyedRow, key, keys)
	{
		HeapTuple row = strmap_get(index, key->condition);

		/* A key that the source spells differently is left for it to match. */
		if (row != NULL)
			writer_add_result(writer, row);
		else
			writer_read_back(writer, key->condition);
	}
}

/*
 * Makes an empty set in the current memory context.  Without a matcher, only the
 * conditions of its keys count.
 */
SeenRows *
seen_rows_create(const KeyMatcher *matcher)
{
	SeenRows *seen = palloc0(sizeof(SeenRows));
	HASHCTL control = {.keysize = sizeof(uint64),
					   .entrysize = sizeof(KeyWord),
					   .hcxt = CurrentMemoryContext};

	seen->context = CurrentMemoryContext;
	seen->conditions = strmap_create(FIRST_ENTRIES);
	if (matcher != NULL && key_is_integer(matcher))
		seen->words = hash_create("federate_fdw keys", FIRST_ENTRIES, &control,
								  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	return seen;
}

/* Adds an integer key, and returns false if it was there already. */
static bool
add_number(SeenRows *seen, uint64 number)
{
	uint64 index = number / KEYS_PER_WORD;
	uint64 bit = UINT64CONST(1) << (number % KEYS_PER_WORD);
	bool found;
	KeyWord *word = hash_search(seen->words, &index, HASH_ENTER, &found);
	uint64 before = found ? word->bits : 0;

	word->bits = before | bit;
	return word->bits != before;
}

/* Returns true if the set has the row's key. */
bool
seen_rows_contain(SeenRows *seen, const KeyedRow *row)
{
	uint64 number = (uint64) row->number;
	uint64 index = number / KEYS_PER_WORD;
	const KeyWord *word;

	if (seen->words == NULL || row->key[0].isnull)
		return strmap_get(seen->conditions, row->condition) != NULL;

	word = hash_search(seen->words, &index, HASH_FIND, NULL);
	return word != NULL && (word->bits >> (number % KEYS_PER_WORD)) & 1;
}

/* Adds a row's key, and returns false if it was there already. */
bool
seen_rows_add(SeenRows *seen, const KeyedRow *row)
{
	char *kept;

	if (seen->words != NULL && !row->key[0].isnull)
		return add_number(seen, (uint64) row->number);
	if (strmap_get(seen->conditions, row->condition) != NULL)
		return false;

	kept = MemoryContextStrdup(seen->context, row->condition);
	strmap_put(seen->conditions, kept, kept);
	return true;
}
