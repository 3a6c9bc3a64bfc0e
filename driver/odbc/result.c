/*-------------------------------------------------------------------------
 *
 * result.c
 *	  Reading the rows of an executed statement.
 *
 * Rows are fetched into a block, in which each column has a slot.  A value that
 * does not fit its slot is cut with a mere warning, and in most drivers the
 * rest is then out of reach.  So the layout depends on what the driver is known
 * to do:
 *
 * - If it can read a bound column again, every column gets a small slot, and a
 *   value that fills its slot is read again, in pieces.
 * - If its sizes are true and every column has one, the slots have those sizes.
 * - Otherwise the block is one row, and from the first column that might
 *   overflow all are read in pieces, in order, as every driver must allow.
 *
 * The block is bound by row, so that no two lengths form an array: see
 * length_from_driver.  It is never resized, which crashes Oracle's driver.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/odbc/calls.h"
#include "driver/odbc/columns.h"
#include "driver/odbc/diagnostics.h"
#include "driver/odbc/result.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#define BLOCK_BYTES	   ((size_t) 1024 * 1024)
#define MAX_BLOCK_ROWS 1000

#define SMALL_SLOT	248
#define FIRST_PIECE 4096

typedef struct Slot
{
	SQLSMALLINT c_type;
	int terminator; /* bytes that the driver puts after a value */
	int room;		/* bytes for the value; one that needs all may be cut */
	size_t offset;	/* in a row, of the length that precedes the value */
} Slot;

typedef struct Cursor
{
	Slot *slots;
	int nbound; /* the leading columns that are fetched into the block */
	bool rereads;

	char *block;
	size_t row_size;
	int capacity;
	SQLUSMALLINT *row_status;
	SQLULEN nrows;
	int next_row;
} Cursor;

static bool
describe_columns(Session *session, Result *result, Transfer **transfers)
{
	bool described = result->columns != NULL;
	int count;

	if (!count_columns(session, &count))
		return false;
	if (described && count != result->ncolumns)
		return session_fail(
			session, FAILURE_STATEMENT,
			"the columns of the result changed while it was being prepared");

	result->ncolumns = count;
	if (!described)
		result->columns =
			arena_alloc(&session->scratch, count * sizeof(WireColumn));
	*transfers = arena_alloc(&session->scratch, count * sizeof(Transfer));
	if (session->scratch.failed)
		return session_out_of_memory(session);

	for (int i = 0; i < count; i++)
	{
		WireColumn discarded;
		OdbcType type;

		if (!describe_column(session, i,
							 described ? &discarded : &result->columns[i],
							 &type))
			return false;
		(*transfers)[i] = choose_transfer(session, &type);
		result->columns[i].format = (*transfers)[i].format;
	}
	return true;
}

bool
result_describe(Session *session, Result *result)
{
	Transfer *transfers;

	return describe_columns(session, result, &transfers);
}

static bool
is_fixed_size(SQLSMALLINT c_type)
{
	return c_type != SQL_C_CHAR && c_type != SQL_C_WCHAR &&
		   c_type != SQL_C_BINARY;
}

static Slot
make_slot(const Transfer *transfer, bool rereads, size_t offset)
{
	Slot slot = {transfer->c_type, 0, transfer->size, offset};

	if (rereads && (slot.room == 0 || slot.room > SMALL_SLOT))
		slot.room = SMALL_SLOT;
	if (!is_fixed_size(slot.c_type))
		slot.room += sizeof(SQLWCHAR);
	if (slot.c_type == SQL_C_CHAR || slot.c_type == SQL_C_WCHAR)
		slot.terminator = slot.c_type == SQL_C_CHAR ? 1 : sizeof(SQLWCHAR);
	return slot;
}

static void
lay_out(const Session *session, Cursor *cursor, const Transfer *transfers,
		int count)
{
	cursor->rereads =
		session_has(session, TRAIT_REREADS_BLOCKS | TRAIT_REREADS_ROWS);

	for (int i = 0; i < count; i++)
	{
		const Transfer *transfer = &transfers[i];
		bool fits =
			transfer->size > 0 &&
			(transfer->is_scalar || session_has(session, TRAIT_TRUE_SIZES));
		Slot *slot = &cursor->slots[i];

		*slot = make_slot(transfer, cursor->rereads, cursor->row_size);
		if (cursor->nbound == i && (fits || cursor->rereads))
		{
			cursor->nbound++;
			cursor->row_size +=
				sizeof(SQLLEN) + MAXALIGN(slot->room + slot->terminator);
		}
	}

	cursor->capacity = 1;
	if (cursor->nbound == count && !session_has(session, TRAIT_REREADS_ROWS))
		cursor->capacity =
			(int) Min(BLOCK_BYTES / cursor->row_size + 1, MAX_BLOCK_ROWS);

	/* psqlODBC has the whole block in memory, however long its values are. */
	if (session_has(session, TRAIT_REREADS_BLOCKS))
		cursor->capacity = Min(cursor->capacity, REREAD_BLOCK_ROWS);
}

static bool
bind_block(Session *session, Cursor *cursor)
{
	SQLHSTMT statement = session->statement;

	cursor->block =
		arena_alloc(&session->scratch, cursor->capacity * cursor->row_size);
	cursor->row_status =
		arena_alloc(&session->scratch, cursor->capacity * sizeof(SQLUSMALLINT));
	if (session->scratch.failed)
		return session_out_of_memory(session);

	/* A driver may choose a smaller block, or have none. */
	cursor->nrows = 1;
	if (cursor->capacity > 1 &&
		SQL_SUCCEEDED(set_statement_option(session, SQL_ATTR_ROW_BIND_TYPE,
										   cursor->row_size)) &&
		SQL_SUCCEEDED(SQLSetStmtAttr(statement, SQL_ATTR_ROWS_FETCHED_PTR,
									 &cursor->nrows, 0)) &&
		SQL_SUCCEEDED(SQLSetStmtAttr(statement, SQL_ATTR_ROW_STATUS_PTR,
									 cursor->row_status, 0)))
		set_statement_option(session, SQL_ATTR_ROW_ARRAY_SIZE,
							 cursor->capacity);
	cursor->next_row = 1;

	for (int i = 0; i < cursor->nbound; i++)
	{
		const Slot *slot = &cursor->slots[i];
		SQLLEN *length = (SQLLEN *) (cursor->block + slot->offset);

		if (!check_statement(
				session, SQLBindCol(statement, i + 1, slot->c_type, length + 1,
									slot->room + slot->terminator, length)))
			return false;
	}
	return true;
}

static bool
open_cursor(Session *session, Result *result, const Transfer *transfers)
{
	Cursor *cursor = arena_alloc(&session->scratch, sizeof(Cursor));
	Slot *slots =
		arena_alloc(&session->scratch, result->ncolumns * sizeof(Slot));

	if (session->scratch.failed)
		return session_out_of_memory(session);
	cursor->slots = slots;
	lay_out(session, cursor, transfers, result->ncolumns);
	result->cursor = cursor;
	result->rows_affected = 0;
	return bind_block(session, cursor);
}

/* Counts of rows may come before the first rows, or be all there is. */
bool
result_open(Session *session, Result *result)
{
	Transfer *transfers;
	SQLRETURN status;
	int count;

	result->rows_affected = -1;
	do
	{
		SQLLEN affected = -1;

		if (!count_columns(session, &count))
			return false;
		if (count > 0)
			return describe_columns(session, result, &transfers) &&
				   open_cursor(session, result, transfers);

		SQLRowCount(session->statement, &affected);
		if (length_from_driver(affected) >= 0)
			result->rows_affected =
				affected < 0 ? length_from_driver(affected) : affected;
	} while (SQL_SUCCEEDED(status = SQLMoreResults(session->statement)));
	return check_statement(session, status);
}

static void
append_date(ByteBuffer *out, const SQL_DATE_STRUCT *date)
{
	char text[sizeof("65535-65535-65535")];
	char *end = pg_ultostr_zeropad(text, (uint16) date->year, 4);

	*end++ = '-';
	end = pg_ultostr_zeropad(end, date->month, 2);
	*end++ = '-';
	end = pg_ultostr_zeropad(end, date->day, 2);
	buffer_append(out, text, end - text);
}

static inline void
add_value(Session *session, BatchBuilder *builder, const Slot *slot,
		  const char *data, int32 length)
{
	size_t start = builder->values.length;

	if (slot->c_type == SQL_C_WCHAR)
		append_utf16(session, &builder->values, data, length);
	else if (slot->c_type == SQL_C_TYPE_DATE)
		append_date(&builder->values, (const SQL_DATE_STRUCT *) data);
	else
		buffer_append(&builder->values, data, length);
	batch_end_cell(builder, (int32) (builder->values.length - start));
}

/* Reads a value of any length into Session.pieces.  *length may be NULL's. */
static bool
read_pieces(Session *session, int column, const Slot *slot, size_t room,
			int32 *length)
{
	ByteBuffer *value = &session->pieces;

	buffer_reset(value);
	for (;;)
	{
		char *piece = buffer_reserve(value, room + slot->terminator);
		SQLLEN indicator = 0;
		SQLRETURN status;

		if (piece == NULL)
			return session_out_of_memory(session);
		status = SQLGetData(session->statement, column + 1, slot->c_type, piece,
							(SQLLEN) room + slot->terminator, &indicator);
		if (!check_statement(session, status))
			return false;

		*length = status == SQL_NO_DATA ? 0 : length_from_driver(indicator);
		if (*length == SQL_NULL_DATA)
			return true;
		if (*length >= 0 &&
			((size_t) *length < room ||
			 ((size_t) *length == room && status == SQL_SUCCESS)))
			break;

		/* The length is that of all that was left, if the driver knows it. */
		value->length += room;
		room =
			TYPEALIGN(sizeof(SQLLEN),
					  *length > (int64) room ? *length - room + 1 : 2 * room);
		if (value->length + room > MaxAllocSize)
			return session_fail(
				session, FAILURE_STATEMENT,
				"a value is longer than the 1 GB that PostgreSQL can hold");
	}
	*length += (int32) value->length;
	return true;
}

static bool
add_unbound_value(Session *session, BatchBuilder *builder, int column,
				  const Slot *slot, int32 expected)
{
	size_t room = Min(Max(expected, FIRST_PIECE), MaxAllocSize / 2) + 1;
	int32 length;

	if (!read_pieces(session, column, slot, TYPEALIGN(sizeof(SQLLEN), room),
					 &length))
		return false;
	if (length == SQL_NULL_DATA)
		batch_end_cell(builder, CELL_NULL);
	else
		add_value(session, builder, slot, session->pieces.data,
				  is_fixed_size(slot->c_type) ? slot->room : length);
	return true;
}

static bool
add_cut_value(Session *session, const Result *result, BatchBuilder *builder,
			  int column, int32 expected)
{
	const Cursor *cursor = result->cursor;

	if (!cursor->rereads)
		return session_fail(
			session, FAILURE_STATEMENT,
			"the ODBC driver cut a value of column \"%s\", which is longer than its type %s allows",
			result->columns[column].name, result->columns[column].type_name);

	if (cursor->capacity > 1 &&
		!check_statement(session,
						 SQLSetPos(session->statement, cursor->next_row + 1,
								   SQL_POSITION, SQL_LOCK_NO_CHANGE)))
		return false;
	return add_unbound_value(session, builder, column, &cursor->slots[column],
							 expected);
}

static bool
add_row(Session *session, const Result *result, BatchBuilder *builder)
{
	const Cursor *cursor = result->cursor;
	const char *row = cursor->block + cursor->next_row * cursor->row_size;

	for (int i = 0; i < cursor->nbound; i++)
	{
		const Slot *slot = &cursor->slots[i];
		const SQLLEN *indicator = (const SQLLEN *) (row + slot->offset);
		const char *data = (const char *) (indicator + 1);
		int32 length = length_from_driver(*indicator);

		if (length == SQL_NULL_DATA)
			batch_end_cell(builder, CELL_NULL);
		else if (is_fixed_size(slot->c_type))
			add_value(session, builder, slot, data, slot->room);
		else if (likely(length >= 0 && length < slot->room))
			add_value(session, builder, slot, data, length);
		else if (!add_cut_value(session, result, builder, i, length))
			return false;
	}
	for (int i = cursor->nbound; i < result->ncolumns; i++)
	{
		if (!add_unbound_value(session, builder, i, &cursor->slots[i], 0))
			return false;
	}
	batch_end_row(builder);
	return true;
}

/* An error in one row is only a warning for the block. */
static bool
check_rows(Session *session, const Cursor *cursor, SQLRETURN status)
{
	for (SQLULEN i = 0; status == SQL_SUCCESS_WITH_INFO && i < cursor->nrows;
		 i++)
	{
		if (cursor->row_status[i] == SQL_ROW_ERROR)
			return check_statement(session, SQL_ERROR);
	}
	return check_statement(session, status);
}

/* An error may follow the last row, and a procedure may have more results. */
static bool
finish(Session *session, Result *result)
{
	SQLRETURN status;

	result->cursor = NULL;
	while (SQL_SUCCEEDED(status = SQLMoreResults(session->statement)))
		continue;
	return check_statement(session, status);
}

bool
result_fetch(Session *session, Result *result, BatchBuilder *builder,
			 int fetch_size)
{
	Cursor *cursor = result->cursor;

	while (!batch_is_full(builder, fetch_size))
	{
		if (cursor->next_row >= (int) cursor->nrows)
		{
			SQLRETURN status;

			if (!check_not_stopped(session))
				return false;
			status = SQLFetch(session->statement);
			if (status == SQL_NO_DATA ||
				(SQL_SUCCEEDED(status) && cursor->nrows == 0))
				return finish(session, result);
			if (!check_rows(session, cursor, status))
				return false;
			cursor->next_row = 0;
		}
		if (!add_row(session, result, builder))
			return false;
		cursor->next_row++;
		result->rows_affected++;
	}
	return true;
}

bool
result_read_text(Session *session, BatchBuilder *builder, RowBatch *rows)
{
	Transfer text = text_transfer(session);
	Slot slot = make_slot(&text, false, 0);
	SQLRETURN status;
	int count;

	if (!count_columns(session, &count))
		return false;
	batch_begin(builder, count);
	while (SQL_SUCCEEDED(status = SQLFetch(session->statement)))
	{
		for (int i = 0; i < count; i++)
		{
			if (!add_unbound_value(session, builder, i, &slot, 0))
				return false;
		}
		batch_end_row(builder);
	}
	return check_statement(session, status) &&
		   (batch_finish(builder, rows) || session_out_of_memory(session));
}
