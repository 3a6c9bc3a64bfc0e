/*-------------------------------------------------------------------------
 *
 * types.c
 *	  What a column of SQLite means, whatever it happens to hold.
 *
 * A declared type is only a preference: any column can hold an integer, a
 * double, text or a blob.  We import by the declaration, and by what survey.c
 * has found where the declaration says too little.  There are three ways to
 * keep a stray value from giving a wrong answer:
 *
 * - Integers, doubles and text are checked.  A stray value cannot be read, and
 *   raises an error in an expression too.  So the bare column can use its
 *   index.
 * - Decimals, booleans and blobs are computed into what PostgreSQL would read.
 * - Times and UUIDs have many forms, which forms.c deals with.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "catalog/pg_type.h"
#include "common/variant.h"
#include "common/words.h"
#include "sources/sqlite/sqlite.h"
#include "utils/formatting.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#define CHECKED_INTEGER \
	"CASE WHEN typeof($1) IN ('integer', 'null') THEN $1 ELSE " STRAY " END"
#define CHECKED_TEXT \
	"CASE WHEN typeof($1) IN ('text', 'null') THEN $1 ELSE " STRAY_ERROR " END"
#define CHECKED_DOUBLE \
	"CASE WHEN typeof($1) IN ('real', 'integer', 'null') THEN $1 " \
	"WHEN lower($1) IN ('inf', 'infinity') THEN 9e999 " \
	"WHEN lower($1) IN ('-inf', '-infinity') THEN -9e999 ELSE " STRAY " END"

#define TRUTH \
	"CASE WHEN typeof($1) = 'integer' THEN $1 <> 0 " \
	"WHEN lower($1) IN ('t', 'true', 'y', 'yes', 'on') THEN 1 " \
	"WHEN lower($1) IN ('f', 'false', 'n', 'no', 'off') THEN 0 " \
	"ELSE " STRAY " END"

/* clang-format off */
#define TEXT(word) \
	{word, TEXTOID, CLASS_TEXT, .flags = TYPE_CHECKED, \
	 .value = CHECKED_TEXT, \
	 .invalid = "instr($1, char(0)) > 0"}

#define INTEGER(word) \
	{word, INT8OID, CLASS_INT, .flags = TYPE_CHECKED, .size = 19, \
	 .value = CHECKED_INTEGER}

#define DOUBLE(word) \
	{word, FLOAT8OID, CLASS_FLOAT8, .flags = TYPE_CHECKED, \
	 .value = CHECKED_DOUBLE}

#define BYTES(word) \
	{word, BYTEAOID, CLASS_BYTES, .flags = TYPE_UNINDEXED, \
	 .read = "CAST($1 AS BLOB)", .value = "CAST($1 AS BLOB)"}

/* sqlite_map_time() gives a column of these types its templates. */
#define DATED(word, type, class) {word, type, class, .flags = TYPE_UNINDEXED}

#define NUMERIC(word) \
	{word, NUMERICOID, CLASS_DECIMAL, .flags = TYPE_UNINDEXED, \
	 .recheck = "typeof($1) NOT IN ('integer', 'null')"}

/*
 * As with SQLite's own affinities, the first entry whose word is in the name
 * counts.  The words that come before "int" merely happen to contain it.
 */
static const TypeRule by_word[] = {
	{"interval", TEXTOID, CLASS_OPAQUE},
	{"point", TEXTOID, CLASS_OPAQUE},
	INTEGER("int"),
	TEXT("char"),
	TEXT("clob"),
	TEXT("text"),
	BYTES("blob"),
	BYTES("binary"),
	BYTES("bytea"),
	DOUBLE("real"),
	DOUBLE("floa"),
	DOUBLE("doub"),
	NUMERIC("decimal"),
	NUMERIC("numeric"),
	NUMERIC("number"),
	NUMERIC("money"),
	NUMERIC("currency"),
	{"bool", BOOLOID, CLASS_BOOL, .flags = TYPE_UNINDEXED, .value = TRUTH},
	DATED("timestamptz", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ),
	DATED("timestamp with time zone", TIMESTAMPTZOID, CLASS_TIMESTAMPTZ),
	DATED("timestamp", TIMESTAMPOID, CLASS_TIMESTAMP),
	DATED("datetime", TIMESTAMPOID, CLASS_TIMESTAMP),
	DATED("date", DATEOID, CLASS_DATE),
	{"time", TIMEOID, CLASS_OPAQUE},
	{"json", JSONBOID, CLASS_OPAQUE},
	{"uuid", UUIDOID, CLASS_OPAQUE},
	{"", TEXTOID, CLASS_OPAQUE},
};
/* clang-format on */

/* This is for text that SQLite must not compute with. */
static const TypeRule opaque_text = {"text", TEXTOID, CLASS_OPAQUE};

/*
 * A decimal is stored as a double.  We read its shortest digits, and PostgreSQL
 * rounds those to the scale.  Comparing with the double nearest the half gives
 * the same result, which round() does not promise.  Beyond the scale at which
 * literals are parsed exactly, round() makes the same error as the parser.
 *
 * Each sign has a formula of its own, as a call of abs() is slow.
 */
static char *
rounded_decimal(int scale, bool negative)
{
	char outward = negative ? '-' : '+';
	char *units = psprintf("CAST($1 * 1e%d AS INTEGER)", scale);
	char *value =
		psprintf("(%s %c ($1 %s (%s %c 0.5) / 1e%d)) / 1e%d", units, outward,
				 negative ? "<=" : ">=", units, outward, scale, scale);

	return scale <= SQLITE_EXACT_SCALE
			   ? value
			   : psprintf("round(%s, %d)", value, scale);
}

static char *
wide_decimal(int scale)
{
	return psprintf("CASE WHEN $1 < 0 THEN %s ELSE %s END",
					rounded_decimal(scale, true),
					rounded_decimal(scale, false));
}

static char *
checked_decimal(int scale)
{
	return psprintf("CASE WHEN $1 BETWEEN 0 AND 1e%d THEN %s "
					"WHEN $1 BETWEEN -1e%d AND 0 THEN %s "
					"ELSE " STRAY " END",
					DBL_DIG - scale, rounded_decimal(scale, false),
					DBL_DIG - scale, rounded_decimal(scale, true));
}

/* Past DBL_DIG digits, values need a recheck if the type allows them at all. */
static const TypeRule *
decimal_rule(int precision, int scale)
{
	static TypeRule rules[2][DBL_DIG + 1];
	bool is_wide = precision > DBL_DIG;
	TypeRule *rule = &rules[is_wide][scale];

	if (rule->value == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

		*rule = (TypeRule){"decimal", NUMERICOID, CLASS_DECIMAL,
						   .flags = TYPE_UNINDEXED | TYPE_LOOSE_SCALE};
		if (is_wide)
			rule->recheck = psprintf("NOT ($1 BETWEEN -1e%d AND 1e%d)",
									 DBL_DIG - scale, DBL_DIG - scale);
		rule->value = is_wide ? wide_decimal(scale) : checked_decimal(scale);
		MemoryContextSwitchTo(caller);
	}
	return rule;
}

static void
map_decimal(const RemoteType *remote, MappedType *mapped)
{
	static const TypeRule too_fine = {"decimal", NUMERICOID, CLASS_OPAQUE};
	int precision = remote->modifiers[0];
	int scale = Max(remote->modifiers[1], 0);

	if (precision < 1 || precision > NUMERIC_MAX_PRECISION || scale > precision)
		return;
	mapped->rule =
		scale <= DBL_DIG ? decimal_rule(precision, scale) : &too_fine;
	mapped->typmod = numeric_typmod(precision, scale);
	mapped->size = precision;
	mapped->scale = scale;
}

/* Implements Dialect.map_type. */
bool
sqlite_map_type(const RemoteType *remote, MappedType *mapped)
{
	const TypeRule *rule = by_word;

	while (strstr(remote->name, rule->name) == NULL)
		rule++;

	/* UTF-16 does not sort by code point. */
	if (rule->class == CLASS_TEXT &&
		strstr(remote->name, SQLITE_UTF16_MARK) != NULL)
		rule = &opaque_text;

	mapped->rule = rule;
	mapped->type = rule->type;
	if (rule->class == CLASS_INT)
	{
		mapped->size = rule->size;
		mapped->scale = 0;
	}
	else if (rule->class == CLASS_DECIMAL)
		map_decimal(remote, mapped);
	return true;
}

/* Returns whether a column has no declared type, or one that we do not know. */
bool
sqlite_says_nothing(const MappedType *declared)
{
	return declared->rule->name[0] == '\0';
}

/* Returns the type that a survey has found, or NULL to keep the declared one. */
static const char *
surveyed_type(const ColumnStorage *column, const MappedType *declared)
{
	if (!sqlite_says_nothing(declared) && declared->rule->class != CLASS_BYTES)
		return NULL;
	if (contents_have(column, CONTENTS_INTEGERS))
		return "integer";
	if (contents_have(column, CONTENTS_REALS))
		return "real";
	if (contents_have(column, CONTENTS_NUMBERS))
		return "numeric";
	if (contents_have(column, CONTENTS_ANY_TEXT))
		return "";
	return contents_have(column, CONTENTS_BLOBS) ? "blob" : NULL;
}

/*
 * Lets a column hold empty strings for NULL, and "inf" for infinity.  Those sort
 * after all numbers, so the bare column no longer sorts as its values do.  An
 * indexed column therefore gets this only if the survey has found some.
 */
static void
allow_blanks(const ColumnStorage *column, MappedType *mapped)
{
	TypeRule *rule;

	if (column->not_null ||
		((mapped->rule->flags & (TYPE_CHECKED | TYPE_SORTS_BARE)) &&
		 column->is_indexed && !contents_have(column, CONTENTS_BLANKS)))
		return;

	rule = copy_type_rule(mapped);
	rule->flags &= ~(TYPE_CHECKED | TYPE_SORTS_BARE);
	if (rule->class == CLASS_FLOAT8)
		rule->flags |= TYPE_UNINDEXED;
	mapped->form.is_lenient = true;
}

/*
 * Maps a column of text.  A collation that the application defines is unknown
 * to our connection, so such a column must always be compared by its bytes.
 */
static void
map_text(const ColumnStorage *column, MappedType *mapped)
{
	mapped->form.tags = 1 << VARIANT_TEXT;
	if (column->collation != NULL)
	{
		TypeRule *rule = copy_type_rule(mapped);

		rule->flags = TYPE_UNINDEXED;
		rule->value = "($1 COLLATE BINARY)";
	}
}

/*
 * Returns whether a declared type has one of the affinities that turn text into
 * numbers.  Every name that SQLite does not know has one, even "string".  The
 * exception is "any", which is meant for STRICT tables and has none there.
 */
static bool
has_numeric_affinity(const char *declared)
{
	char *name = asc_tolower(declared, strlen(declared));
	char *mark = strstr(name, SQLITE_UTF16_MARK);

	name = trim_copy(name, mark != NULL ? mark - name : strlen(name));
	if (strstr(name, "int") != NULL)
		return true;
	return name[0] != '\0' && strcmp(name, "any") != 0 &&
		   strstr(name, "char") == NULL && strstr(name, "clob") == NULL &&
		   strstr(name, "text") == NULL && strstr(name, "blob") == NULL;
}

/* Implements Dialect.map_column. */
void
sqlite_map_column(const ColumnStorage *column, MappedType *mapped)
{
	const char *surveyed = surveyed_type(column, mapped);
	ValueClass wanted = class_of_type(
		OidIsValid(column->local_type) ? column->local_type : mapped->type);

	if (wanted & CLASSES_DATED)
		sqlite_map_time(column, mapped);
	else if (wanted == CLASS_UUID)
		sqlite_map_uuid(column, mapped);
	else if (surveyed != NULL)
		*mapped = dialect_map_type(&sqlite_dialect, surveyed);

	/* A column of any kind can be read as text or bytes, whatever it holds. */
	if ((mapped->rule->class & CLASSES_DATED)
			? !(wanted & CLASSES_DATED)
			: OidIsValid(column->local_type) &&
				  (wanted & (CLASS_TEXT | CLASS_BYTES)) &&
				  !(mapped->rule->class & (wanted | CLASS_BYTES)))
		*mapped = (MappedType){&opaque_text, TEXTOID,	-1,
							   UNBOUNDED,	 UNBOUNDED, mapped->spelling};

	if (mapped->rule->class == CLASS_TEXT)
		map_text(column, mapped);
	else if (mapped->rule->class == CLASS_FLOAT8)
		mapped->form.tags = 1 << VARIANT_INT | 1 << VARIANT_FLOAT;

	if (((wanted & (CLASS_TEXT | CLASS_JSON)) ||
		 mapped->form.as == STORED_HEX) &&
		column->type != NULL && has_numeric_affinity(column->type))
		copy_type_rule(mapped)->flags |= TYPE_PARSES_NUMBERS;

	/* The rowid can only be an integer. */
	if (column->is_identity && mapped->rule->class == CLASS_INT)
		copy_type_rule(mapped)->value = NULL;
	else if (mapped->rule->class &
			 (CLASSES_NUMBER | CLASSES_DATED | CLASS_BOOL))
		allow_blanks(column, mapped);
}
