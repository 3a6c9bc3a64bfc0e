/*-------------------------------------------------------------------------
 *
 * page.c
 *	  Reading one response of Trino's: its columns, its rows or its error.
 *
 * A response is read in place, in one pass, and reading stops whenever a batch
 * is full. Scalars become the text or the bytes that convert/ reads. Arrays,
 * maps and rows become variants, for which the column's type signature is
 * needed.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/base64.h"
#include "common/string.h"
#include "driver/link.h"
#include "driver/trino/page.h"
#include "driver/variant.h"

/* A type that is nested deeper is refused. */
#define TRINO_MAX_NESTING 32

/* These are the kinds of type whose values need different treatment. */
typedef enum TrinoKind
{
	TRINO_PLAIN,
	TRINO_DECIMAL,
	TRINO_DATED,
	TRINO_JSON,
	TRINO_BINARY,

	/* These have members. */
	TRINO_ARRAY,
	TRINO_MAP,
	TRINO_ROW
} TrinoKind;

/* A TrinoType is a node in the tree of a column's type. */
struct TrinoType
{
	TrinoKind kind;
	const char *field; /* of a row's member: its name, or NULL */
	struct TrinoType *members;
	struct TrinoType *next;
};

static TrinoType *read_signature(JsonReader *reader, Arena *arena, int depth);

static TrinoKind
kind_named(Cell name)
{
	static const struct
	{
		const char *name;
		TrinoKind kind;
	} kinds[] = {
		{"array", TRINO_ARRAY},		 {"date", TRINO_DATED},
		{"decimal", TRINO_DECIMAL},	 {"json", TRINO_JSON},
		{"map", TRINO_MAP},			 {"row", TRINO_ROW},
		{"timestamp", TRINO_DATED},	 {"timestamp with time zone", TRINO_DATED},
		{"varbinary", TRINO_BINARY},
	};

	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		if (member_is(name, kinds[i].name))
			return kinds[i].kind;
	}
	return TRINO_PLAIN;
}

/* Reads the "fieldName" of a row's member, which may be null. */
static const char *
read_field_name(JsonReader *reader, Arena *arena)
{
	const char *name = NULL;

	if (reader_accept(reader, JSON_TOKEN_NULL))
		return NULL;

	reader_expect(reader, JSON_TOKEN_OBJECT_START);
	while (reader_seek(reader, "name"))
		name = reader_string(reader, arena);
	return name;
}

/*
 * Reads a type's members. Arguments that are numbers, such as a precision, are
 * passed over.
 */
static void
read_arguments(JsonReader *reader, Arena *arena, TrinoType *type, int depth)
{
	TrinoType **last = &type->members;

	reader_expect(reader, JSON_TOKEN_ARRAY_START);
	while (reader_next_element(reader))
	{
		reader_expect(reader, JSON_TOKEN_OBJECT_START);
		while (reader_seek(reader, "value"))
		{
			if (!reader_at(reader, JSON_TOKEN_OBJECT_START))
				reader_skip(reader);
			else if ((*last = read_signature(reader, arena, depth + 1)) != NULL)
				last = &(*last)->next;
		}
	}
}

/*
 * Reads the parts of a signature. A row's member is its own signature, wrapped
 * in an object with its name.
 */
static void
read_signature_into(JsonReader *reader, Arena *arena, TrinoType *type,
					int depth)
{
	Cell name;

	reader->failed |= depth > 2 * TRINO_MAX_NESTING;
	reader_expect(reader, JSON_TOKEN_OBJECT_START);
	while (reader_next_member(reader, &name))
	{
		if (member_is(name, "rawType"))
			type->kind = kind_named(reader_skip(reader));
		else if (member_is(name, "arguments"))
			read_arguments(reader, arena, type, depth);
		else if (member_is(name, "fieldName"))
			type->field = read_field_name(reader, arena);
		else if (member_is(name, "typeSignature"))
			read_signature_into(reader, arena, type, depth + 1);
		else
			reader_skip(reader);
	}
}

/* Reads a "typeSignature". Returns NULL if the reader or the arena fails. */
static TrinoType *
read_signature(JsonReader *reader, Arena *arena, int depth)
{
	TrinoType *type = arena_alloc(arena, sizeof(TrinoType));

	if (type != NULL)
		read_signature_into(reader, arena, type, depth);

	reader->failed |= type == NULL ||
					  (type->kind >= TRINO_ARRAY && type->members == NULL) ||
					  (type->kind == TRINO_MAP && type->members->next == NULL);
	return reader->failed ? NULL : type;
}

/*
 * This allows for twelve digits of a second, and the longest name of a zone.
 */
#define MAX_DATED_LENGTH 128

/* Appends a varbinary, which arrives in base64. */
static void
append_bytes(JsonReader *reader, ByteBuffer *out)
{
	ByteBuffer base64 = {0};
	int room;
	char *end;

	reader_text(reader, &base64);
	room = pg_b64_dec_len((int) base64.length);
	if ((end = buffer_reserve(out, room)) != NULL && !base64.failed)
	{
		int length =
			pg_b64_decode(base64.data, (int) base64.length, (void *) end, room);

		reader->failed |= length < 0;
		out->length += Max(length, 0);
	}
	out->failed |= base64.failed;
	buffer_free(&base64);
}

/*
 * Appends a date or a timestamp. As in ISO 8601, Trino gives a year beyond
 * 9999 a sign, and calls the year before 1 zero. PostgreSQL reads neither.
 */
static void
append_dated(JsonReader *reader, ByteBuffer *out)
{
	size_t start = out->length;
	char text[MAX_DATED_LENGTH];
	char *rest;
	int year;

	reader_text(reader, out);
	if (out->length == start || out->failed ||
		(isdigit((unsigned char) out->data[start]) &&
		 strncmp(out->data + start, "0000", 4) != 0))
		return;

	reader->failed |=
		strlcpy(text, out->data + start, sizeof(text)) >= sizeof(text);
	year = strtoint(text, &rest, 10);
	out->length = start;
	buffer_printf(out, "%04lld%s%s", year > 0 ? year : 1LL - year, rest,
				  year > 0 ? "" : " BC");
}

/* Appends the text or the bytes of a value that has no members. */
static void
append_scalar(JsonReader *reader, const TrinoType *type, ByteBuffer *out)
{
	if (type->kind == TRINO_BINARY)
		append_bytes(reader, out);
	else if (type->kind == TRINO_DATED)
		append_dated(reader, out);
	else
		reader_text(reader, out);
}

static void append_nested(JsonReader *reader, const TrinoType *type,
						  ByteBuffer *out, bool is_outermost);

/*
 * Appends a member of a nested value as an item.  In what PostgreSQL will hold
 * as JSON, scalars stay as Trino wrote them, so that bytes are in base64.
 */
static void
append_member(JsonReader *reader, const TrinoType *type, ByteBuffer *out,
			  VariantTag container)
{
	size_t start = begin_item(out);

	if (reader_accept(reader, JSON_TOKEN_NULL))
		return;
	if (type->kind >= TRINO_ARRAY)
		append_nested(reader, type, out, false);
	else if (container == VARIANT_ARRAY)
	{
		bool is_string =
			reader_at(reader, JSON_TOKEN_STRING) &&
			(type->kind == TRINO_PLAIN || type->kind == TRINO_DATED);

		append_tag(out, type->kind == TRINO_BINARY ? VARIANT_BYTES
						: is_string				   ? VARIANT_TEXT
												   : VARIANT_JSON);
		append_scalar(reader, type, out);
	}
	else if (type->kind == TRINO_DECIMAL || type->kind == TRINO_JSON)
	{
		append_tag(out, VARIANT_JSON);
		reader_text(reader, out);
	}
	else
	{
		Cell json = reader_skip(reader);

		append_variant(out, VARIANT_JSON, json.data, json.length);
	}
	end_item(out, start);
}

/* Appends the variant cell for an array, a map or a row. */
static void
append_nested(JsonReader *reader, const TrinoType *type, ByteBuffer *out,
			  bool is_outermost)
{
	const TrinoType *member = type->members;
	Cell key;

	if (type->kind == TRINO_MAP)
	{
		reader_expect(reader, JSON_TOKEN_OBJECT_START);
		append_tag(out, VARIANT_MAP);
		while (reader_next_member(reader, &key))
		{
			size_t start = begin_item(out);

			append_tag(out, VARIANT_TEXT);
			append_unquoted(out, key);
			end_item(out, start);
			append_member(reader, member->next, out, VARIANT_MAP);
		}
	}
	else if (type->kind == TRINO_ARRAY)
	{
		VariantTag tag = is_outermost && member->kind < TRINO_ARRAY
							 ? VARIANT_ARRAY
							 : VARIANT_LIST;

		reader_expect(reader, JSON_TOKEN_ARRAY_START);
		append_tag(out, tag);
		while (reader_next_element(reader))
			append_member(reader, member, out, tag);
	}
	else
	{
		/* A row arrives as an array.  Nameless fields are named as by to_jsonb. */
		reader_expect(reader, JSON_TOKEN_ARRAY_START);
		append_tag(out, VARIANT_RECORD);
		for (int number = 1; member != NULL; member = member->next, number++)
		{
			char name[16];

			if (member->field == NULL)
				snprintf(name, sizeof(name), "f%d", number);
			append_field_name(out, member->field ? member->field : name);
			reader->failed |= !reader_next_element(reader);
			append_member(reader, member, out, VARIANT_RECORD);
		}
		reader_expect(reader, JSON_TOKEN_ARRAY_END);
	}
}

static const struct
{
	const char *name;
	FailureKind kind;
	const char *sqlstate;
} known_errors[] = {
	{"ADMINISTRATIVELY_KILLED", FAILURE_STATEMENT, "57014"},
	{"CATALOG_NOT_FOUND", FAILURE_STATEMENT, "3D000"},
	{"COLUMN_NOT_FOUND", FAILURE_UNDEFINED, "42703"},
	{"CONSTRAINT_VIOLATION", FAILURE_STATEMENT, "23000"},
	{"DIVISION_BY_ZERO", FAILURE_STATEMENT, "22012"},
	{"FUNCTION_NOT_FOUND", FAILURE_STATEMENT, "42883"},
	{"INVALID_CAST_ARGUMENT", FAILURE_STATEMENT, "22018"},
	{"NOT_SUPPORTED", FAILURE_STATEMENT, "0A000"},
	{"NUMERIC_VALUE_OUT_OF_RANGE", FAILURE_STATEMENT, "22003"},
	{"PERMISSION_DENIED", FAILURE_STATEMENT, "42501"},
	{"SCHEMA_NOT_FOUND", FAILURE_UNDEFINED, "3F000"},
	{"SYNTAX_ERROR", FAILURE_STATEMENT, "42601"},
	{"TABLE_NOT_FOUND", FAILURE_UNDEFINED, "42P01"},
	{"TYPE_MISMATCH", FAILURE_STATEMENT, "42804"},
	{"USER_CANCELED", FAILURE_CANCELED, "57014"},
};

/* Reads the "error" of a page. */
static void
read_error(Page *page)
{
	JsonReader *reader = &page->reader;
	const char *message = "the query failed";
	const char *error_name = "";
	int64 code = 0;
	Cell name;

	reader_expect(reader, JSON_TOKEN_OBJECT_START);
	while (reader_next_member(reader, &name))
	{
		if (member_is(name, "message"))
			message = reader_string(reader, &page->arena);
		else if (member_is(name, "errorName"))
			error_name = reader_string(reader, &page->arena);
		else if (member_is(name, "errorCode"))
			code = reader_integer(reader);
		else
			reader_skip(reader);
	}

	page->failed = true;
	driver_fail(&page->error, FAILURE_STATEMENT, "%s", message);
	page->error.code = (int) code;

	/* Some functions let Java's own arithmetic errors through. */
	if (strcmp(message, "integer overflow") == 0 ||
		strcmp(message, "long overflow") == 0)
		error_name = "NUMERIC_VALUE_OUT_OF_RANGE";
	for (size_t i = 0; i < lengthof(known_errors); i++)
	{
		if (strcmp(known_errors[i].name, error_name) == 0)
		{
			page->error.kind = known_errors[i].kind;
			driver_error_sqlstate(&page->error, known_errors[i].sqlstate);
		}
	}
}

/* Reads one column's name and type, and adds it to the shape. */
static void
read_column(JsonReader *reader, Shape *shape)
{
	WireColumn *column = &shape->columns[shape->ncolumns];
	TrinoType *type = NULL;
	Cell name;

	*column = (WireColumn){.name = "", .type_name = "", .typmod = -1};
	reader_expect(reader, JSON_TOKEN_OBJECT_START);
	while (reader_next_member(reader, &name))
	{
		if (member_is(name, "name"))
			column->name = reader_string(reader, &shape->arena);
		else if (member_is(name, "type"))
			column->type_name = reader_string(reader, &shape->arena);
		else if (member_is(name, "typeSignature"))
			type = read_signature(reader, &shape->arena, 0);
		else
			reader_skip(reader);
	}

	reader->failed |= type == NULL;
	if (type != NULL && type->kind >= TRINO_BINARY)
		column->format = type->kind == TRINO_BINARY ? WIRE_BYTES : WIRE_VARIANT;
	shape->types[shape->ncolumns++] = type;
}

/* Reads the "columns" of a page, after a first pass that counts them. */
static void
read_columns(JsonReader *reader, Shape *shape)
{
	JsonReader counter;
	size_t count = 0;

	reader_expect(reader, JSON_TOKEN_ARRAY_START);
	for (counter = *reader; reader_next_element(&counter); count++)
		reader_skip(&counter);

	shape->columns = arena_alloc(&shape->arena, count * sizeof(WireColumn));
	shape->types = arena_alloc(&shape->arena, count * sizeof(TrinoType *));
	reader->failed |= counter.failed || shape->arena.failed;
	while (reader_next_element(reader))
	{
		reader->failed |= (size_t) shape->ncolumns == count;
		if (!reader->failed)
			read_column(reader, shape);
	}
}

/* Fails the page if its JSON was not as expected, or memory ran out. */
static void
check_reader(Page *page)
{
	if (page->arena.failed || page->shape->arena.failed)
		driver_out_of_memory(&page->error);
	else if (page->reader.failed)
	{
		driver_fail(&page->error, FAILURE_CLIENT,
					"the answer is not in Trino's protocol");
		driver_error_detail(
			&page->error, "It is malformed, or has a type that is nested more "
						  "than " CppAsString2(TRINO_MAX_NESTING) " deep.");
	}
	else
		return;
	page->failed = true;
	page->at_rows = false;
}

/* Reads one member of a page, or only enters it if it holds the rows. */
static void
read_member(Page *page, Cell name)
{
	JsonReader *reader = &page->reader;

	if (reader_accept(reader, JSON_TOKEN_NULL))
		return;

	if (member_is(name, "data"))
	{
		reader->failed |= page->shape->columns == NULL;
		reader_expect(reader, JSON_TOKEN_ARRAY_START);
		page->at_rows = true;
	}
	else if (member_is(name, "columns") && page->shape->columns == NULL)
		read_columns(reader, page->shape);
	else if (member_is(name, "nextUri"))
		page->next_uri = reader_string(reader, &page->arena);
	else if (member_is(name, "updateCount"))
		page->update_count = reader_integer(reader);
	else if (member_is(name, "error"))
		read_error(page);
	else
	{
		page->has_stats |= member_is(name, "stats");
		reader_skip(reader);
	}
}

/*
 * Reads on up to the rows, or to the end. Every page has statistics, and we
 * insist on them so that other JSON does not pass for an empty result.
 */
static void
read_members(Page *page)
{
	Cell name;

	while (!page->at_rows && reader_next_member(&page->reader, &name))
		read_member(page, name);

	if (!page->at_rows)
		page->reader.failed |=
			!page->has_stats || !reader_at(&page->reader, JSON_TOKEN_END);
	check_reader(page);
}

/*
 * Reads a page up to its rows, or to its end. The text must outlast the page.
 */
void
page_open(Page *page, Shape *shape, char *text, size_t length)
{
	*page = (Page){.shape = shape, .update_count = -1};
	reader_open(&page->reader, text, length);
	reader_expect(&page->reader, JSON_TOKEN_OBJECT_START);
	read_members(page);
}

static void
read_row(JsonReader *reader, const Shape *shape, BatchBuilder *batch)
{
	reader_expect(reader, JSON_TOKEN_ARRAY_START);
	for (int i = 0; i < shape->ncolumns; i++)
	{
		size_t start = batch->values.length;

		if (i > 0)
			reader_expect(reader, JSON_TOKEN_COMMA);
		if (reader_accept(reader, JSON_TOKEN_NULL))
			batch_end_cell(batch, CELL_NULL);
		else
		{
			if (shape->types[i]->kind >= TRINO_ARRAY)
				append_nested(reader, shape->types[i], &batch->values, true);
			else
				append_scalar(reader, shape->types[i], &batch->values);
			batch_end_cell(batch, (int32) (batch->values.length - start));
		}
	}
	reader_expect(reader, JSON_TOKEN_ARRAY_END);
	batch_end_row(batch);
}

/*
 * Adds rows until the batch is full. After the last row, it reads to the
 * page's end.
 */
void
page_read_rows(Page *page, BatchBuilder *batch, int fetch_size)
{
	while (page->at_rows && !batch_is_full(batch, fetch_size))
	{
		page->at_rows = reader_next_element(&page->reader);
		if (page->at_rows)
			read_row(&page->reader, page->shape, batch);
	}
	read_members(page);
}

void
page_close(Page *page)
{
	arena_free(&page->arena);
	page->at_rows = false;
}

void
shape_free(Shape *shape)
{
	arena_free(&shape->arena);
	*shape = (Shape){0};
}
