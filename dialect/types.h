/*-------------------------------------------------------------------------
 *
 * types.h
 *	  How a source's column types correspond to PostgreSQL's.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DIALECT_TYPES_H
#define FEDERATE_DIALECT_TYPES_H

#include "common/nested.h"
#include "common/stored_form.h"

typedef struct Dialect Dialect;

/*
 * What a value means, apart from its width.  Rules are written per class, and
 * the classes are bits so that one rule can serve several.
 */
typedef enum ValueClass
{
	CLASS_OPAQUE = 1 << 0, /* can be read and tested for NULL, no more */
	CLASS_BOOL = 1 << 1,
	CLASS_INT = 1 << 2,
	CLASS_DECIMAL = 1 << 3,
	CLASS_FLOAT4 = 1 << 4,
	CLASS_FLOAT8 = 1 << 5,
	CLASS_TEXT = 1 << 6,
	CLASS_BYTES = 1 << 7,
	CLASS_DATE = 1 << 8,
	CLASS_TIME = 1 << 9,
	CLASS_TIMESTAMP = 1 << 10,
	CLASS_TIMESTAMPTZ = 1 << 11,
	CLASS_INTERVAL = 1 << 12, /* hours and less: no days or months */
	CLASS_UUID = 1 << 13,
	CLASS_JSON = 1 << 14
} ValueClass;

#define CLASSES_EXACT_NUMBER (CLASS_INT | CLASS_DECIMAL)
#define CLASSES_FLOAT		 (CLASS_FLOAT4 | CLASS_FLOAT8)
#define CLASSES_NUMBER		 (CLASSES_EXACT_NUMBER | CLASSES_FLOAT)
#define CLASSES_TIMESTAMP	 (CLASS_TIMESTAMP | CLASS_TIMESTAMPTZ)
#define CLASSES_WALL_TIME	 (CLASS_DATE | CLASS_TIMESTAMP)
#define CLASSES_DATED		 (CLASS_DATE | CLASSES_TIMESTAMP)
#define CLASSES_ALL			 ((CLASS_JSON << 1) - 1)

#define UNBOUNDED (-1)

/* A remote type's spelling, taken apart. */
typedef struct RemoteType
{
	const char *spelling; /* "DECIMAL(10,2) UNSIGNED" */
	const char *name;	  /* "decimal unsigned" */
	int modifiers[2];	  /* 10 and 2; UNBOUNDED where absent or no number */
} RemoteType;

/* Which of the remote type's modifiers the local type takes. */
typedef enum TypeModifier
{
	MODIFIER_NONE,
	MODIFIER_LENGTH,	/* varchar(n), char(n), bit(n) */
	MODIFIER_PRECISION, /* numeric(p,s), with s = 0 where absent */
	MODIFIER_DIGITS,	/* numeric(TypeRule.size,0), whatever the spelling */
	MODIFIER_FRACTION	/* digits of a second; bounds literals, no typmod */
} TypeModifier;

/* TypeRule.flags */
#define TYPE_ZERO_IS_NULL 0x01 /* the value of all zeros reads as NULL */
#define TYPE_TRIMMED	  0x02 /* trailing spaces never count */
#define TYPE_UNSIGNED	  0x04 /* arithmetic needs OP_WIDEN first */
#define TYPE_UNINDEXED	  0x08 /* the bare column may miss rows of "value" */

#define TYPE_MAY_BE_FLAG 0x10 /* tinyint1_as_boolean imports it as boolean */

/* "value" only raises an error for a bad value, and changes none. */
#define TYPE_CHECKED 0x20

/* "value" rounds a timestamp, so the bare column is within a second of it. */
#define TYPE_ROUNDED 0x40

/* It is written as PostgreSQL's own text, which keeps days and bit counts. */
#define TYPE_TAKES_PG_TEXT 0x80

/* It stores TRUE and FALSE, though the source's conditions are 1 and 0. */
#define TYPE_TRUTH_WORDS 0x100

/* "value" rounds a decimal to its scale, which reading it does not. */
#define TYPE_LOOSE_SCALE 0x200

/* "read" and "value" give an instant as Unix time; see WallClockRules. */
#define TYPE_UNIX_TIME 0x400

/*
 * The source would replace some values of these types without an error.  It
 * holds one of its labels, or a set of them; it adds a century to a year of two
 * digits; it pads bytes with zeros; it holds the numbers in JSON as doubles.
 */
#define TYPE_LABEL		  0x800
#define TYPE_LABELS		  0x1000
#define TYPE_YEAR		  0x2000
#define TYPE_PADDED		  0x4000
#define TYPE_JSON_DOUBLES 0x8000

/* The bare column holds MappedType.form, which "value" converts. */
#define TYPE_STORED_FORM 0x10000

/* The bare column sorts as "value" does, and is NULL just where that is. */
#define TYPE_SORTS_BARE 0x20000

/* In a result, a timestamp without a zone goes by this name too. */
#define TYPE_NAMES_WALL_TIME 0x40000

/*
 * In spite of TYPE_UNINDEXED, the bare column equals an untyped literal
 * wherever "value" does.  For an enum, a literal that is no label would be an
 * error.
 */
#define TYPE_TAKES_UNTYPED 0x80000

/* Text that spells a number is stored as that number, without an error. */
#define TYPE_PARSES_NUMBERS 0x100000

/*
 * A PostgreSQL source's types that are not built in are spelled after one of
 * these: an extension's with its schema, an enum as its labels with a comma
 * after each, and others by their names.
 */
#define EXTENSION_TYPE_MARK "extension "
#define ENUM_TYPE_MARK		"enum "
#define USER_TYPE_MARK		"user "

/* In the templates, $1 is the column. */
typedef struct TypeRule
{
	const char *name; /* RemoteType.name; "*" matches any */
	Oid type;
	ValueClass class;
	TypeModifier modifier;
	int flags;

	/* Digits, characters or bytes where the spelling gives none; 0: no bound */
	int size;

	bool (*guard)(const RemoteType *remote);

	/* What the select list must say for the value to arrive whole. */
	const char *read;

	/*
	 * What an expression must say to mean the value that PostgreSQL reads.
	 * Filters test the bare column too, so that its index can serve.  $2 is the
	 * column's scale, and $3 is LooseTyping.culprit.
	 */
	const char *value;

	/* True of the rows for which "value" may still mean something else. */
	const char *recheck;

	/* True of the values that invalid_values = 'null' reads as NULL. */
	const char *invalid;

	/*
	 * Set if the source refuses to send those values.  It gives what
	 * invalid_values = 'replace' makes of one.
	 */
	const char *mended;

	/*
	 * What turns a literal or a parameter, $1, into the stored form.  $2 is the
	 * column's size.
	 */
	const char *write;

	/*
	 * What an UPDATE must assign for the computed value $1, so that the source
	 * refuses what it would replace.  $2 is the column's size.
	 */
	const char *assign;

	/* What a literal, $1, needs for a test of the bare column; nothing else can. */
	const char *bare_literal;

	/*
	 * With TYPE_STORED_FORM, this is true of at least the bare values, $1, whose
	 * times lie from the literal $2 to the literal $3.
	 */
	const char *bare_range;

	/*
	 * For a type with members: the SQL for a value, given as PostgreSQL's text
	 * of an array, of JSON or of bytes.  Returns NULL, with *problem, if it does
	 * not fit.
	 */
	char *(*construct)(const char *spelling, const char *text, bool is_array,
					   const char **problem);

	/* Stands in for this rule where a view or a query may compute the column. */
	const struct TypeRule *computed;
} TypeRule;

/* A remote type and its counterpart. */
typedef struct MappedType
{
	const TypeRule *rule;
	Oid type;
	int32 typmod;
	int size;  /* most digits, characters or bytes; or UNBOUNDED */
	int scale; /* digits after the point, or of a second; or UNBOUNDED */

	/* The remote type, without any wrapper or alias that the dialect removed */
	const char *spelling;

	/* dialect_map_column sets these.  The second is NULL if it changed nothing. */
	StoredForm form;
	const struct MappedType *declared;
} MappedType;

/* shape.c */
extern TypeShape *dialect_type_shape(const Dialect *dialect,
									 const char *spelling);

/* numeric(p,s) as a typmod: s is a signed number of eleven bits. */
static inline int32
numeric_typmod(int precision, int scale)
{
	return ((precision << 16) | (scale & 0x7ff)) + VARHDRSZ;
}

static inline int
numeric_precision_of(int32 typmod)
{
	return (typmod - VARHDRSZ) >> 16;
}

static inline int
numeric_scale_of(int32 typmod)
{
	int bits = (typmod - VARHDRSZ) & 0x7ff;

	return bits < 0x400 ? bits : bits - 0x800;
}

#endif /* FEDERATE_DIALECT_TYPES_H */
