/*-------------------------------------------------------------------------
 *
 * catalog.c
 *	  What the metadata of ODBC and JDBC say of a source's tables and types.
 *
 * Both have catalogs and schemas, and a source may lack either.  Our schemas
 * are its schemas within the current catalog, or else its catalogs.  A source
 * with neither has one schema, "main".
 *
 * The calls take names as patterns.  They may match too much, since the reader
 * of the listing compares the names again.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/listing.h"
#include "bridge/bridge.h"

#define PRIMARY_KEY "PRIMARY KEY"

/* The columns of the calls' results, from 0.  All begin with the first three. */
enum
{
	FIELD_CATALOG = 0,
	FIELD_SCHEMA = 1,
	FIELD_TABLE = 2,

	TABLES_TYPE = 3,
	TABLES_REMARKS = 4,

	COLUMNS_NAME = 3,
	COLUMNS_TYPE_CODE = 4,
	COLUMNS_TYPE_NAME = 5,
	COLUMNS_SIZE = 6,
	COLUMNS_DIGITS = 8,
	COLUMNS_NULLABLE = 10,
	COLUMNS_REMARKS = 11,
	COLUMNS_DEFAULT = 12,
	COLUMNS_IS_AUTOINCREMENT = 22,
	COLUMNS_IS_GENERATED = 23,

	KEYS_COLUMN = 3,
	KEYS_POSITION = 4,

	STATISTICS_NON_UNIQUE = 3,
	STATISTICS_INDEX = 5,
	STATISTICS_POSITION = 7,
	STATISTICS_COLUMN = 8,
	STATISTICS_FILTER = 12
};

/* The type codes that ODBC and JDBC share, and some that only one of them has */
enum
{
	CODE_NCHAR = -15,
	CODE_GUID = -11,
	CODE_WVARCHAR = -9,
	CODE_WCHAR = -8,
	CODE_BIT = -7,
	CODE_TINYINT = -6,
	CODE_BIGINT = -5,
	CODE_LONGVARBINARY = -4,
	CODE_VARBINARY = -3,
	CODE_BINARY = -2,
	CODE_CHAR = 1,
	CODE_NUMERIC = 2,
	CODE_DECIMAL = 3,
	CODE_INTEGER = 4,
	CODE_SMALLINT = 5,
	CODE_FLOAT = 6,
	CODE_REAL = 7,
	CODE_DOUBLE = 8,
	CODE_ODBC2_DATE = 9,
	CODE_ODBC2_TIME = 10,
	CODE_ODBC2_TIMESTAMP = 11,
	CODE_VARCHAR = 12,
	CODE_BOOLEAN = 16,
	CODE_DATE = 91,
	CODE_TIME = 92,
	CODE_TIMESTAMP = 93,
	CODE_BLOB = 2004,
	CODE_TIMESTAMP_WITH_ZONE = 2014
};

/* The state of answering one STATEMENT_LIST_* */
typedef struct Listing
{
	const Catalog *driver;
	Arena *arena;
	BatchBuilder *out;
	int schema_field; /* FIELD_SCHEMA or FIELD_CATALOG; -1 for neither */
	const char *schema_name;
	const char *catalog; /* these two are the calls' arguments */
	const char *schema;

	/* The result that is being translated */
	RowBatch rows;
	int row;
} Listing;

typedef void (*RowWriter)(Listing *listing);

/* Returns the SourceTrait for the character that a driver says quotes names. */
int
quote_trait(char quote)
{
	return quote == '`'	  ? SOURCE_QUOTES_BACKTICKS
		   : quote == '[' ? SOURCE_QUOTES_BRACKETS
		   : quote == ' ' ? SOURCE_QUOTES_NOTHING
						  : 0;
}

/* Returns whether a type's name holds one of three words, which may be NULL. */
static bool
mentions(const char *name, const char *a, const char *b, const char *c)
{
	return strcasestr(name, a) || (b && strcasestr(name, b)) ||
		   (c && strcasestr(name, c));
}

/*
 * Returns the standard type that a code stands for, or NULL if it is safer to
 * read the values as text.  Drivers give the nearest code to what has none, so
 * the name can overrule it: an enum is no string to compare, and a time may
 * have a zone.
 */
static const char *
standard_type(const SqlType *type, const char *name)
{
	bool is_unsigned = mentions(name, "unsigned", NULL, NULL);
	bool has_zone = mentions(name, "tz", "zone", "offset");
	bool is_string = mentions(name, "char", "text", "string");

	switch (type->code)
	{
		case CODE_BIT:
			return type->size <= 1 || mentions(name, "bool", NULL, NULL)
					   ? "boolean"
					   : NULL;
		case CODE_BOOLEAN:
			return "boolean";
		case CODE_TINYINT:
			return "tinyint";
		case CODE_SMALLINT:
			return is_unsigned ? "integer" : "smallint";
		case CODE_INTEGER:
			return is_unsigned ? "bigint" : "integer";
		case CODE_BIGINT:
			return is_unsigned ? "decimal(20,0)" : "bigint";
		case CODE_NUMERIC:
		case CODE_DECIMAL:
			return "decimal";
		case CODE_REAL:
			return "real";
		case CODE_FLOAT:
		case CODE_DOUBLE:
			return mentions(name, "money", NULL, NULL)	? NULL
				   : mentions(name, "dec", "num", NULL) ? "decfloat"
														: "double";
		case CODE_CHAR:
		case CODE_WCHAR:
		case CODE_NCHAR:
			return is_string ? "char" : NULL;
		case CODE_VARCHAR:
		case CODE_WVARCHAR:
			return is_string ? "varchar" : NULL;
		case CODE_BINARY:
		case CODE_VARBINARY:
		case CODE_LONGVARBINARY:
		case CODE_BLOB:
			return mentions(name, "uuid", NULL, NULL) ? "uuid" : "blob";
		case CODE_GUID:
			return "uuid";
		case CODE_DATE:
		case CODE_ODBC2_DATE:
			return mentions(name, "year", NULL, NULL) ? NULL : "date";
		case CODE_TIME:
		case CODE_ODBC2_TIME:
			return has_zone ? NULL : "time";
		case CODE_TIMESTAMP:
		case CODE_ODBC2_TIMESTAMP:
			return has_zone ? NULL : "timestamp";
		case CODE_TIMESTAMP_WITH_ZONE:
			return "timestamp with time zone";
		default:
			return NULL;
	}
}

/*
 * Adds to a type's spelling what its code says, as in "DATETIME AS timestamp",
 * unless the name says that already.  This is for a source without a dialect,
 * whose own names we cannot know.
 */
void
append_standard_type(ByteBuffer *spelling, const SqlType *type)
{
	const char *name = spelling->data ? spelling->data : "";
	const char *standard = standard_type(type, name);
	size_t length = strcspn(name, "(");

	if (standard == NULL || (length == strlen(standard) &&
							 pg_strncasecmp(name, standard, length) == 0))
		return;
	buffer_printf(spelling, STANDARD_TYPE_MARK "%s", standard);
	if (type->size > 0 && strcmp(standard, "decimal") == 0)
		buffer_printf(spelling, "(%d,%d)", type->size, type->digits);
	else if (type->size > 0 && strcmp(standard, "char") == 0)
		buffer_printf(spelling, "(%d)", type->size);
}

/* Returns a field of the present row.  An old driver may have fewer. */
static Cell
field(const Listing *listing, int number)
{
	if (number >= listing->rows.ncolumns)
		return (Cell){NULL, CELL_NULL};
	return batch_row(&listing->rows, listing->row)[number];
}

static const char *
field_text(const Listing *listing, int number)
{
	Cell cell = field(listing, number);
	const char *text =
		arena_text(listing->arena, cell.data, Max(cell.length, 0));

	return text ? text : "";
}

static int
field_number(const Listing *listing, int number)
{
	return (int) strtol(field_text(listing, number), NULL, 10);
}

/* Adds a field of the present row to our answer, with NULL for an empty one. */
static void
copy_field(Listing *listing, int number)
{
	Cell cell = field(listing, number);

	batch_add_cell(listing->out, cell.data,
				   cell.length > 0 ? cell.length : CELL_NULL);
}

static void
add_flag(Listing *listing, bool flag)
{
	batch_add_string(listing->out, flag ? "1" : "0");
}

static void
add_nulls(Listing *listing, int count)
{
	for (int i = 0; i < count; i++)
		batch_add_string(listing->out, NULL);
}

/* Adds the two fields with which most of our rows begin. */
static void
add_schema_and_table(Listing *listing)
{
	if (listing->schema_field >= 0 &&
		field(listing, listing->schema_field).length > 0)
		copy_field(listing, listing->schema_field);
	else
		batch_add_string(listing->out, listing->schema_name);
	copy_field(listing, FIELD_TABLE);
}

/*
 * Returns a search pattern that matches a name.  A backslash would be an
 * escape, so it becomes a wildcard.
 */
static const char *
pattern(const Listing *listing, const char *name)
{
	char *text = arena_string(listing->arena, name);

	for (char *c = text; c != NULL && (c = strchr(c, '\\')) != NULL;)
		*c = '_';
	return text;
}

/* Makes a call, and leaves its result in Listing.rows and in the builder. */
static bool
call_driver(Listing *listing, CatalogCall call, const char *table,
			BatchBuilder *answer)
{
	const char *schema = listing->schema;

	if ((call == CATALOG_TABLES || call == CATALOG_COLUMNS) &&
		!listing->driver->lists_singly)
	{
		schema = pattern(listing, schema);
		table = pattern(listing, table);
	}
	if (!listing->driver->call(call, listing->catalog, schema, table, answer))
		return false;
	listing->row = 0;
	if (batch_finish(answer, &listing->rows))
		return true;
	driver_out_of_memory(listing->driver->error);
	return false;
}

/* Makes a call, and has write_row add to our answer for each of its rows. */
static bool
translate(Listing *listing, CatalogCall call, const char *table,
		  RowWriter write_row)
{
	BatchBuilder answer = {0};
	bool ok = call_driver(listing, call, table, &answer);

	for (; ok && listing->row < listing->rows.nrows; listing->row++)
		write_row(listing);
	batch_free(&answer);
	return ok;
}

static bool
is_one_of(const char *name, const char *const *names)
{
	while (*names != NULL && pg_strcasecmp(name, *names) != 0)
		names++;
	return *names != NULL;
}

static void
add_schema(Listing *listing, const char *name, bool is_default)
{
	static const char *const system_schemas[] = {
		"information_schema", "pg_catalog",		  "sys",		 "mysql",
		"performance_schema", "_impala_builtins", "system_lobs", NULL,
	};

	batch_add_string(listing->out, name);
	add_flag(listing, is_one_of(name, system_schemas));
	add_flag(listing, is_default);
	batch_end_row(listing->out);
}

/* Adds a schema.  If the driver cannot tell the default one, its name decides. */
static void
write_schema(Listing *listing)
{
	static const char *const default_schemas[] = {"public", "dbo", "main",
												  "default", NULL};
	const char *name = field_text(listing, 0);
	const char *current = listing->schema_field == FIELD_CATALOG
							  ? listing->driver->current_catalog
							  : listing->driver->current_schema;

	add_schema(listing, name,
			   current ? strcmp(name, current) == 0
					   : is_one_of(name, default_schemas));
}

/* Returns whether the present row of CATALOG_TABLES is a view. */
static bool
is_view(const Listing *listing)
{
	return strcasestr(field_text(listing, TABLES_TYPE), "VIEW") != NULL;
}

/*
 * Returns whether the present row of CATALOG_TABLES can be imported.  A driver
 * that takes no patterns also ignores which kinds we ask for, and knows nothing
 * of a view's columns.
 */
static bool
is_listed(const Listing *listing)
{
	return !listing->driver->lists_singly ||
		   strcmp(field_text(listing, TABLES_TYPE), "TABLE") == 0;
}

static void
write_table(Listing *listing)
{
	if (!is_listed(listing))
		return;
	add_schema_and_table(listing);
	add_flag(listing, is_view(listing));
	add_nulls(listing, 1);
	copy_field(listing, TABLES_REMARKS);
	add_nulls(listing, 1);
	batch_end_row(listing->out);
}

/* Tests a field that JDBC has, and where ODBC drivers put what they like. */
static bool
jdbc_says_yes(const Listing *listing, int number)
{
	return listing->driver->is_jdbc &&
		   strcmp(field_text(listing, number), "YES") == 0;
}

/* Adds a column.  Columns come in order, and not every driver numbers them. */
static void
write_column(Listing *listing)
{
	SqlType type = {
		.code = field_number(listing, COLUMNS_TYPE_CODE),
		.name = field_text(listing, COLUMNS_TYPE_NAME),
		.size = field_number(listing, COLUMNS_SIZE),
		.digits = field_number(listing, COLUMNS_DIGITS),
	};
	const char *type_name = listing->driver->type_name(&type);
	const char *fill = NULL;
	char position[16];

	listing->arena->failed |= type_name == NULL;
	if (strcasestr(type.name, " identity") != NULL ||
		jdbc_says_yes(listing, COLUMNS_IS_AUTOINCREMENT))
		fill = "identity";
	else if (jdbc_says_yes(listing, COLUMNS_IS_GENERATED))
		fill = "generated";
	else if (field(listing, COLUMNS_DEFAULT).length > 0 &&
			 strcmp(field_text(listing, COLUMNS_DEFAULT), "NULL") != 0)
		fill = "default";
	snprintf(position, sizeof(position), "%d", listing->row + 1);

	add_schema_and_table(listing);
	copy_field(listing, COLUMNS_NAME);
	batch_add_string(listing->out, position);
	batch_add_string(listing->out, type_name);
	add_flag(listing,
			 listing->driver->lists_singly ||
				 strcmp(field_text(listing, COLUMNS_NULLABLE), "0") != 0);
	add_nulls(listing, 1);
	copy_field(listing, COLUMNS_REMARKS);
	batch_add_string(listing->out, fill);
	add_nulls(listing, 1);
	batch_end_row(listing->out);
}

static void
write_key_column(Listing *listing)
{
	add_schema_and_table(listing);
	batch_add_string(listing->out, PRIMARY_KEY);
	add_flag(listing, true);
	add_flag(listing, true);
	copy_field(listing, KEYS_POSITION);
	copy_field(listing, KEYS_COLUMN);
	add_nulls(listing, 1);
	batch_end_row(listing->out);
}

/* Adds an index's column.  A row that names no index is about the table. */
static void
write_index_column(Listing *listing)
{
	if (field(listing, STATISTICS_INDEX).length <= 0)
		return;

	add_schema_and_table(listing);
	copy_field(listing, STATISTICS_INDEX);
	add_flag(listing, false);
	add_flag(listing,
			 strcmp(field_text(listing, STATISTICS_NON_UNIQUE), "0") == 0 &&
				 field(listing, STATISTICS_FILTER).length <= 0);
	copy_field(listing, STATISTICS_POSITION);
	copy_field(listing, STATISTICS_COLUMN);
	add_nulls(listing, 1);
	batch_end_row(listing->out);
}

static bool
list_schemas(Listing *listing)
{
	if (listing->schema_field < 0)
	{
		add_schema(listing, ONLY_SCHEMA, true);
		return true;
	}
	return translate(listing,
					 listing->schema_field == FIELD_CATALOG ? CATALOG_CATALOGS
															: CATALOG_SCHEMAS,
					 NULL, write_schema);
}

/* Adds the primary key and the indexes of one table. */
static bool
list_table_indexes(Listing *listing, const char *name)
{
	return translate(listing, CATALOG_PRIMARY_KEYS, name, write_key_column) &&
		   translate(listing, CATALOG_INDEXES, name, write_index_column);
}

static bool
list_table_columns(Listing *listing, const char *name)
{
	return translate(listing, CATALOG_COLUMNS, name, write_column);
}

/*
 * Calls a function for one table or for each, where the driver's calls take one
 * table at a time.  Views are left out, since some drivers fail for them.
 */
static bool
for_each_table(Listing *listing, const char *table,
			   bool (*list)(Listing *, const char *))
{
	BatchBuilder answer = {0};
	Listing tables = *listing;
	bool ok = call_driver(&tables, CATALOG_TABLES, table, &answer);

	for (; ok && tables.row < tables.rows.nrows; tables.row++)
	{
		const char *name = field_text(&tables, FIELD_TABLE);

		if (is_listed(&tables) && !is_view(&tables) &&
			(table == NULL || pg_strcasecmp(name, table) == 0))
			ok = list(listing, name);
	}
	batch_free(&answer);
	return ok;
}

/* Works out which of the driver's levels stands for our schemas. */
static void
choose_level(Listing *listing, const char *schema)
{
	listing->schema_field = -1;
	listing->schema_name = ONLY_SCHEMA;
	if (listing->driver->has_schemas)
	{
		listing->schema_field = FIELD_SCHEMA;
		listing->schema_name = listing->schema = schema;
	}
	else if (listing->driver->has_catalogs)
	{
		listing->schema_field = FIELD_CATALOG;
		listing->schema_name = listing->catalog = schema;
	}
}

/* Sets up the text columns of a listing, and begins its rows. */
void
begin_listing(StatementKind kind, BatchBuilder *rows, Portion *portion)
{
	static const int widths[] = {[STATEMENT_LIST_SCHEMAS] = NUM_SCHEMA_FIELDS,
								 [STATEMENT_LIST_TABLES] = NUM_TABLE_FIELDS,
								 [STATEMENT_LIST_COLUMNS] = NUM_COLUMN_FIELDS,
								 [STATEMENT_LIST_INDEXES] = NUM_INDEX_FIELDS};
	static WireColumn columns[NUM_COLUMN_FIELDS];

	Assert(widths[kind] > 0 && widths[kind] <= (int) lengthof(columns));
	for (int i = 0; i < widths[kind]; i++)
		columns[i] = (WireColumn){"", WIRE_TEXT, "varchar", .typmod = -1};
	portion->ncolumns = widths[kind];
	portion->columns = columns;
	batch_begin(rows, widths[kind]);
}

/* Answers a STATEMENT_LIST_* in one portion. */
bool
list_catalog(const Catalog *catalog, const Statement *statement,
			 Portion *portion)
{
	static BatchBuilder rows;
	Arena arena = {0};
	Listing listing = {catalog, &arena, &rows};
	const char *table = statement->table;
	bool ok;

	choose_level(&listing, statement->schema);
	begin_listing(statement->kind, &rows, portion);
	if (statement->kind == STATEMENT_LIST_SCHEMAS)
		ok = list_schemas(&listing);
	else if (statement->kind == STATEMENT_LIST_TABLES)
		ok = translate(&listing, CATALOG_TABLES, table, write_table);
	else if (statement->kind == STATEMENT_LIST_COLUMNS)
		ok = catalog->lists_singly
				 ? for_each_table(&listing, table, list_table_columns)
				 : list_table_columns(&listing, table);
	else
		ok = for_each_table(&listing, table, list_table_indexes);

	if (ok && (arena.failed || !batch_finish(&rows, &portion->batch)))
	{
		driver_out_of_memory(catalog->error);
		ok = false;
	}
	arena_free(&arena);
	return ok;
}
