/*-------------------------------------------------------------------------
 *
 * reader.h
 *	  Reading a stream of Arrow batches.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DRIVER_ADBC_READER_H
#define FEDERATE_DRIVER_ADBC_READER_H

#include "driver/adbc/session.h"
#include "driver/adbc/value.h"

/* Zeroed, it waits for a driver to fill in its stream. */
typedef struct Reader
{
	struct ArrowArrayStream stream; /* released once it has ended */
	const ArrowType *type;			/* of a row */
	struct ArrowArray batch;
	int64 position; /* of its first unread row */

	/* The one before, to which the backend's cells may still point */
	struct ArrowArray retired;
} Reader;

/* Sets Reader.type.  The second takes the schema, and releases it. */
extern bool reader_begin(Session *session, Reader *reader);
extern bool reader_take_schema(Session *session, Reader *reader,
							   struct ArrowSchema *schema);

/* Sees to it that the batch has an unread row, unless the stream has ended. */
extern bool reader_fill(Session *session, Reader *reader);

static inline bool
reader_has_rows(const Reader *reader)
{
	return reader->position < reader->batch.length;
}

/* At the end, the row is a null. */
extern bool reader_next_row(Session *session, Reader *reader, Value *row);

/* Releases the stream, but not the batches. */
extern void reader_stop(Reader *reader);

/* Releases everything, and leaves the reader zeroed. */
extern void reader_free(Reader *reader);

/* A null unless the record has such a field, with a value of this kind. */
extern Value named_field(Value record, const char *name, ArrowKind kind);

/* A string's terminated copy.  NULL for a null, or if memory ran out. */
extern const char *value_string(Arena *arena, Value value);

#endif /* FEDERATE_DRIVER_ADBC_READER_H */
