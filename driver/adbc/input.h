/*-------------------------------------------------------------------------
 *
 * input.h
 *	  A statement's input rows, as an Arrow batch.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DRIVER_ADBC_INPUT_H
#define FEDERATE_DRIVER_ADBC_INPUT_H

#include "driver/adbc/session.h"
#include "driver/adbc/type.h"

/*
 * These bind Statement.input to Session.statement: the first if that has SQL,
 * the second if it is an ingestion.  The columns are c1, c2...
 */
extern bool bind_parameters(Session *session, const Statement *statement);
extern bool bind_rows(Session *session, const Statement *statement);

/* Appends "INSERT INTO target (columns) " for a load. */
extern void append_insert_head(ByteBuffer *sql, const Statement *load);

/* The values of a column, or of one part of its nested values */
typedef struct Input
{
	const char *name;
	ArrowKind kind; /* ARROW_TEXT for any scalar */
	Oid type;		/* of a scalar */
	bool is_required;
	int nchildren;
	struct Input *children;

	/*
	 * A scalar's cell is terminated text, or for BYTEAOID the bytes.  That of a
	 * list or a map has only a length, which counts its elements.
	 */
	const Cell *cells;
	size_t stride;
	int count;

	/* The cells and their bytes, while nested values are taken apart */
	ByteBuffer gathered;
	ByteBuffer texts;
} Input;

static inline Cell
input_cell(const Input *input, int index)
{
	return input->cells[index * input->stride];
}

/* input_nested.c */

/* Whether the column holds arrays or JSON, for a target that is nested. */
extern bool is_nested_input(const WireColumn *column);

/*
 * Turns the texts of such a column into a tree of the target's shape.  Returns
 * false if a value does not fit it.
 */
extern bool take_apart(Arena *arena, Input *input, const WireColumn *column);

#endif /* FEDERATE_DRIVER_ADBC_INPUT_H */
