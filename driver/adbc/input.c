/*-------------------------------------------------------------------------
 *
 * input.c
 *	  A statement's input rows, as an Arrow batch.
 *
 * A column gets the Arrow type that its local type stands for.  If there is
 * none, its values go as strings for the source to convert.  Everything lives
 * in Session.scratch, and outlasts the statement.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "driver/adbc/bypass.h"
#include "driver/adbc/input.h"
#include "driver/adbc/input_scalars.h"

#define NUM_BUFFERS 3
#define NAME_SIZE	16

typedef struct Column
{
	struct ArrowSchema schema;
	struct ArrowArray array;
	const void *buffers[NUM_BUFFERS];
	char format[16];
} Column;

static Column *make_column(Arena *arena, const Input *input);

static void
fill_validity(Arena *arena, Column *column, const Input *input)
{
	uint8 *validity = arena_alloc(arena, input->count / BITS_PER_BYTE + 1);

	for (int i = 0; validity != NULL && i < input->count; i++)
	{
		bool is_null = input_cell(input, i).length == CELL_NULL;

		validity[i / BITS_PER_BYTE] |= !is_null << i % BITS_PER_BYTE;
		column->array.null_count += is_null;
	}
	column->buffers[0] = validity;
}

static bool
fill_typed(Arena *arena, Column *column, const Input *input,
		   const TypedForm *form)
{
	char *values = arena_alloc(arena, form->width * input->count);
	int scale = 0;

	for (int i = 0; form->type == NUMERICOID && i < input->count; i++)
		scale = Max(scale, scale_of(input_cell(input, i).data));
	for (int i = 0; values != NULL && i < input->count; i++)
	{
		Cell cell = input_cell(input, i);

		if (cell.length != CELL_NULL &&
			!form->parse(cell.data, scale, values, i))
			return false;
	}
	snprintf(column->format, sizeof(column->format), form->format, scale);
	column->buffers[column->array.n_buffers++] = values;
	return true;
}

/* Returns the sum of the lengths. */
static size_t
fill_offsets(Arena *arena, Column *column, const Input *input)
{
	int32 *offsets = arena_alloc(arena, sizeof(int32) * (input->count + 1));
	size_t total = 0;

	for (int i = 0; offsets != NULL && i < input->count; i++)
	{
		total += Max(input_cell(input, i).length, 0);
		offsets[i + 1] = (int32) total;
	}
	arena->failed |= total > PG_INT32_MAX;
	column->buffers[column->array.n_buffers++] = offsets;
	return total;
}

static void
fill_strings(Arena *arena, Column *column, const Input *input)
{
	char *bytes = arena_alloc(arena, fill_offsets(arena, column, input));

	column->format[0] = input->type == BYTEAOID ? 'z' : 'u';
	column->buffers[column->array.n_buffers++] = bytes;
	for (int i = 0; !arena->failed && i < input->count; i++)
	{
		Cell cell = input_cell(input, i);

		bytes = mempcpy(bytes, cell.data, Max(cell.length, 0));
	}
}

static bool
fill_scalars(Arena *arena, Column *column, const Input *input)
{
	const TypedForm *form = typed_form(input->type);

	if (form != NULL && fill_typed(arena, column, input, form))
		return true;
	if (form != NULL && !form->is_optional)
		return false;
	fill_strings(arena, column, input);
	return true;
}

static bool
make_room_for_children(Arena *arena, Column *column, int count)
{
	column->schema.children = arena_alloc(arena, sizeof(void *) * count);
	column->array.children = arena_alloc(arena, sizeof(void *) * count);
	return !arena->failed;
}

static bool
add_child(Arena *arena, Column *column, const Input *input)
{
	Column *child = make_column(arena, input);

	if (child == NULL)
		return false;
	column->schema.children[column->schema.n_children++] = &child->schema;
	column->array.children[column->array.n_children++] = &child->array;
	return true;
}

static bool
fill_nested(Arena *arena, Column *column, const Input *input)
{
	bool ok = make_room_for_children(arena, column, input->nchildren);

	if (input->kind == ARROW_STRUCT)
		column->schema.format = "+s";
	else
	{
		column->schema.format = input->kind == ARROW_MAP ? "+m" : "+l";
		fill_offsets(arena, column, input);
	}
	for (int i = 0; ok && i < input->nchildren; i++)
		ok = add_child(arena, column, &input->children[i]);
	return ok;
}

/* A driver may call these after the arena is freed, so they skip children. */
static void
release_schema(struct ArrowSchema *schema)
{
	schema->release = NULL;
}

static void
release_array(struct ArrowArray *array)
{
	array->release = NULL;
}

static Column *
new_column(Arena *arena, const char *name, int length)
{
	Column *column = arena_alloc(arena, sizeof(Column));

	if (column == NULL)
		return NULL;
	column->schema = (struct ArrowSchema){
		.format = column->format, .name = name, .release = release_schema};
	column->array = (struct ArrowArray){.length = length,
										.n_buffers = 1,
										.buffers = column->buffers,
										.release = release_array};
	return column;
}

/* NULL if a value has no place in it, or memory ran out. */
static Column *
make_column(Arena *arena, const Input *input)
{
	Column *column = new_column(arena, input->name, input->count);
	bool ok;

	if (column == NULL)
		return NULL;
	column->schema.flags = input->is_required ? 0 : ARROW_FLAG_NULLABLE;
	fill_validity(arena, column, input);
	ok = input->kind == ARROW_TEXT ? fill_scalars(arena, column, input)
								   : fill_nested(arena, column, input);
	return ok && !arena->failed ? column : NULL;
}

static bool
add_column(Arena *arena, Column *row, const Statement *statement, int position)
{
	const WireColumn *wire = &statement->input_columns[position];
	char name[NAME_SIZE];
	Input input = {.kind = ARROW_TEXT,
				   .type = wire->format == WIRE_BYTES ? BYTEAOID : wire->type,
				   .cells = statement->input->cells + position,
				   .stride = statement->input->ncolumns,
				   .count = statement->input->nrows};

	snprintf(name, sizeof(name), "c%d", position + 1);
	input.name = arena_string(arena, name);
	return (!is_nested_input(wire) || take_apart(arena, &input, wire)) &&
		   add_child(arena, row, &input);
}

static void
refuse_column(Session *session, const WireColumn *column)
{
	if (column->type_name == NULL)
		driver_fail(&session->error, FAILURE_STATEMENT,
					"a parameter is out of the range of its Arrow type");
	else
		driver_fail(&session->error, FAILURE_STATEMENT,
					"a value for column %s does not fit its remote type %s",
					column->name, column->type_name);
	driver_error_sqlstate(&session->error, "22000");
}

/* Returns NULL with Session.error set. */
static Column *
make_batch(Session *session, const Statement *statement)
{
	Arena *arena = &session->scratch;
	int count = statement->input->ncolumns;
	Column *row = new_column(arena, "", statement->input->nrows);
	bool ok = row != NULL && make_room_for_children(arena, row, count);

	for (int i = 0; ok && i < count; i++)
	{
		if (!(ok = add_column(arena, row, statement, i)))
			refuse_column(session, &statement->input_columns[i]);
	}
	if (arena->failed)
		session_out_of_memory(session);
	if (!ok)
		return NULL;
	row->schema.format = "+s";
	return row;
}

bool
bind_rows(Session *session, const Statement *statement)
{
	Column *batch = make_batch(session, statement);

	return batch != NULL &&
		   session_check(session,
						 AdbcStatementBind(&session->statement, &batch->array,
										   &batch->schema, &session->reason));
}

bool
bind_parameters(Session *session, const Statement *statement)
{
	const Column *batch;

	if (session->bypass == NULL)
		return bind_rows(session, statement);
	batch = make_batch(session, statement);
	return batch != NULL && bypass_bind(session, &batch->array, &batch->schema);
}

void
append_insert_head(ByteBuffer *sql, const Statement *load)
{
	buffer_printf(sql, "INSERT INTO %s (", load->table);
	for (int i = 0; i < load->input->ncolumns; i++)
		buffer_printf(sql, "%s%s", i > 0 ? ", " : "",
					  load->input_columns[i].name);
	buffer_append_string(sql, ") ");
}
