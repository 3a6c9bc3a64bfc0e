/*-------------------------------------------------------------------------
 *
 * ansi.c
 *	  The dialect of any source that has none of its own.
 *
 * We assume only that exact numbers compare as numbers. No string literal is
 * ever sent, since the source might take a backslash in it for an escape. Most
 * other dialects descend from this one, and so inherit its names of types.
 *
 * An ODBC or JDBC driver can tell us more: how names are quoted, whether there
 * are transactions and parameters, and the standard type behind each of the
 * source's own. Such a source gets a variant of this dialect.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "driver/driver.h"
#include "miscadmin.h"
#include "sources/standard/standard.h"
#include "utils/memutils.h"

static const Syntax ansi_syntax = {
	.quote_open = '"',
	.quote_close = '"',
	.null_order = NULLS_SORT_UNKNOWN,
};

static const Limits ansi_limits = {
	.list_items = 250,
	.statement_bytes = 32 * 1024,
	.decimal_digits = 15, /* safe even where a decimal is a double */
};

static const SessionRules ansi_session = {.transactions = TRANSACTIONS_NONE};

/*
 * There are no catalog queries, so the driver's own catalog calls are used.
 * Many sources keep names in upper case, and their users write them in lower.
 */
static const CatalogQueries ansi_catalog = {.ignores_column_case = true};

/* These are the standard's names of types, and their common synonyms. */
static const TypeRule ansi_types[] = {
	{"tinyint", INT2OID, CLASS_INT, .size = 3},
	{"smallint", INT2OID, CLASS_INT, .size = 5},
	{"int", INT4OID, CLASS_INT, .size = 10},
	{"integer", INT4OID, CLASS_INT, .size = 10},
	{"bigint", INT8OID, CLASS_INT, .size = 19},
	{"decimal", NUMERICOID, CLASS_DECIMAL, MODIFIER_PRECISION,
	 .guard = has_precision},
	{"numeric", NUMERICOID, CLASS_DECIMAL, MODIFIER_PRECISION,
	 .guard = has_precision},
	{"decimal", NUMERICOID, CLASS_OPAQUE},
	{"numeric", NUMERICOID, CLASS_OPAQUE},
	{"decfloat", NUMERICOID, CLASS_OPAQUE},
	{"real", FLOAT4OID, CLASS_FLOAT4},
	{"float", FLOAT8OID, CLASS_FLOAT8},
	{"double", FLOAT8OID, CLASS_FLOAT8},
	{"double precision", FLOAT8OID, CLASS_FLOAT8},
	{"boolean", BOOLOID, CLASS_OPAQUE},

	{"char", BPCHAROID, CLASS_OPAQUE, MODIFIER_LENGTH},
	{"nchar", BPCHAROID, CLASS_OPAQUE, MODIFIER_LENGTH},
	{"character", BPCHAROID, CLASS_OPAQUE, MODIFIER_LENGTH},
	{"varchar", VARCHAROID, CLASS_TEXT, MODIFIER_LENGTH},
	{"nvarchar", VARCHAROID, CLASS_TEXT, MODIFIER_LENGTH},
	{"character varying", VARCHAROID, CLASS_TEXT, MODIFIER_LENGTH},

	{"binary", BYTEAOID, CLASS_BYTES, MODIFIER_LENGTH, TYPE_PADDED},
	{"varbinary", BYTEAOID, CLASS_BYTES, MODIFIER_LENGTH},
	{"blob", BYTEAOID, CLASS_OPAQUE},

	{"date", DATEOID, CLASS_DATE},
	{"time", TIMEOID, CLASS_OPAQUE},
	{"timestamp", TIMESTAMPOID, CLASS_OPAQUE},
	{"timestamp with time zone", TIMESTAMPTZOID, CLASS_OPAQUE},
	{NULL},
};

static const Rule ansi_rules[] = {
	{OP_LITERAL, CLASSES_EXACT_NUMBER, "$1"},
	{OP_EQUALITY_KEY, CLASSES_EXACT_NUMBER, "$1"},
	{OP_SORT_KEY, CLASSES_EXACT_NUMBER, "$1"},
	{OP_NONE},
};

static const ColumnType ansi_column_types[] = {
	NUMBER_COLUMN_TYPES(38, "DOUBLE PRECISION"),
	{BOOLOID, "BOOLEAN"},
	{VARCHAROID, "VARCHAR($1)", 4000},
	{BYTEAOID, "BLOB"},
	{DATEOID, "DATE"},
	{TIMESTAMPOID, "TIMESTAMP"},
	{InvalidOid, "VARCHAR(4000)"},
};

/*
 * We must assume that the source cuts a value that is too long for its column.
 */
static const WriteRules ansi_writes = {
	.features = WRITE_CHANGES | WRITE_LENIENT,
	.column_types = ansi_column_types,
};

/* Returns whether a standard type holds values that a named one would cut. */
static bool
is_wider(Oid standard, Oid named)
{
	return (named == INT2OID && standard == INT4OID) ||
		   ((named == INT2OID || named == INT4OID) && standard == INT8OID) ||
		   (named == FLOAT4OID && standard == FLOAT8OID) ||
		   (named == DATEOID && standard == TIMESTAMPOID);
}

/*
 * Maps a type to which the driver has added a standard one, by its code. The
 * source's own name is more exact if we know it, unless it would lose values,
 * as a DATE that holds a time of day does.
 */
static bool
map_standard_type(const RemoteType *remote, MappedType *mapped)
{
	static const TypeRule uuid = {"uuid", UUIDOID, CLASS_OPAQUE};
	const char *spelling = remote->spelling;
	const char *mark = strstr(spelling, STANDARD_TYPE_MARK);
	MappedType standard;

	if (mark == NULL && strcmp(spelling, "uuid") == 0)
	{
		mapped->rule = &uuid;
		mapped->type = UUIDOID;
		return true;
	}
	if (mark == NULL)
		return false;

	check_stack_depth();
	*mapped =
		dialect_map_type(&ansi_dialect, pnstrdup(spelling, mark - spelling));
	standard =
		dialect_map_type(&ansi_dialect, mark + strlen(STANDARD_TYPE_MARK));
	if ((mapped->type == TEXTOID && mapped->rule->class == CLASS_OPAQUE) ||
		is_wider(standard.type, mapped->type))
		*mapped = standard;
	return true;
}

/*
 * Transactions are the driver's, which has no savepoints. We know nothing of
 * their ways, so we assume the worst of errors, DDL and locks.
 */
static const SessionRules driver_transactions = {
	.transactions = TRANSACTIONS_FULL,
	.errors_abort = true,
	.reads_block_writers = true,
	.ddl_commits = true,
};

/* The source may ignore case or spaces, so equality of text is rechecked. */
static const Rule parameter_rules[] = {
	{OP_LITERAL, CLASS_TEXT, "{? $1}"},
	{OP_LOOSE_EQUAL, CLASS_TEXT, "($1 = $2)"},
	{OP_NONE},
};

/* Returns the syntax of a source with these traits. */
static Syntax
variant_syntax(int traits)
{
	Syntax syntax = ansi_syntax;
	const char *quotes = traits & SOURCE_QUOTES_BACKTICKS  ? "``"
						 : traits & SOURCE_QUOTES_BRACKETS ? "[]"
						 : traits & SOURCE_QUOTES_NOTHING  ? "\0"
														   : "\"\"";

	syntax.quote_open = quotes[0];
	syntax.quote_close = quotes[1];
	if (traits & SOURCE_TAKES_PARAMETERS)
		syntax.quirks |= QUIRK_STRING_PARAMETERS;
	if (traits & SOURCE_LACKS_SCHEMAS)
		syntax.quirks |= QUIRK_NO_SCHEMAS;
	if (traits & SOURCE_ONLY_SCANS)
		syntax.quirks |= QUIRK_ONLY_SCANS;
	return syntax;
}

/* Dialect.variant. Each is made once, since dialects are compared by address. */
static const Dialect *
ansi_variant(int traits)
{
	static struct Variant
	{
		Dialect dialect;
		Syntax syntax;
	} * variants[ALL_SOURCE_TRAITS + 1];
	struct Variant *variant;

	if ((traits &= ALL_SOURCE_TRAITS) == 0)
		return &ansi_dialect;
	if (variants[traits] != NULL)
		return &variants[traits]->dialect;

	variant = MemoryContextAlloc(TopMemoryContext, sizeof(struct Variant));
	variant->syntax = variant_syntax(traits);
	variant->dialect = ansi_dialect;
	variant->dialect.parent = &ansi_dialect;
	variant->dialect.traits = traits;
	variant->dialect.syntax = &variant->syntax;
	if (traits & SOURCE_HAS_TRANSACTIONS)
		variant->dialect.session = &driver_transactions;
	variant->dialect.rules =
		traits & SOURCE_TAKES_PARAMETERS ? parameter_rules : NULL;
	if (traits & SOURCE_ONLY_SCANS)
		variant->dialect.writes = NULL;
	variants[traits] = variant;
	return &variant->dialect;
}

const Dialect ansi_dialect = {
	.name = "ansi",
	.driver = "odbc",
	.syntax = &ansi_syntax,
	.limits = &ansi_limits,
	.session = &ansi_session,
	.catalog = &ansi_catalog,
	.writes = &ansi_writes,
	.types = ansi_types,
	.rules = ansi_rules,
	.map_type = map_standard_type,
	.variant = ansi_variant,
};
