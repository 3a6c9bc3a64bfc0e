/*-------------------------------------------------------------------------
 *
 * value_test.h
 *	  Tests of a remote expression against a local value.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DEPARSE_VALUE_VALUE_TEST_H
#define FEDERATE_DEPARSE_VALUE_VALUE_TEST_H

#include "deparse/sql.h"
#include "deparse/value/literal.h"

/* The six comparison operators. */
typedef enum Comparison
{
	COMPARE_EQUAL,
	COMPARE_NOT_EQUAL,
	COMPARE_LESS,
	COMPARE_AT_MOST,
	COMPARE_GREATER,
	COMPARE_AT_LEAST
} Comparison;

#define NUM_COMPARISONS (COMPARE_AT_LEAST + 1)

extern const char *const comparison_symbols[NUM_COMPARISONS];

static inline bool
comparison_orders(Comparison comparison)
{
	return comparison != COMPARE_EQUAL && comparison != COMPARE_NOT_EQUAL;
}

typedef enum TestKind
{
	TEST_SCALAR,
	TEST_ANY, /* the value is an array */
	TEST_ALL,
	TEST_LIKE,
	TEST_PLAIN_LIKE, /* see OP_PLAIN_LIKE */
	TEST_STARTS_WITH
} TestKind;

/* How a bare column, which an index can serve, relates to what it means. */
typedef enum BareKind
{
	BARE_LOOSE,		   /* a test of it finds at least the right rows */
	BARE_ZERO_IS_NULL, /* it differs only at its lowest value */
	BARE_ROUNDED,	   /* it is within a second */
	BARE_STORED_FORM,  /* see TYPE_STORED_FORM */
	BARE_UNTYPED,	   /* see TYPE_TAKES_UNTYPED */
	BARE_SAME
} BareKind;

/* The text that an equality on the bare column may fail to find. */
typedef struct BareGaps
{
	int flags;		/* GAP_ */
	int cut_length; /* a value this long may have more spaces there; or 0 */
} BareGaps;

/* The part of a test that holds no pointers. */
typedef struct TestSpec
{
	TestKind kind;
	Comparison comparison;
	ValueRange range; /* of the operand */
	Oid operand_type;
	Oid value_type; /* of the array, where it is one */
	BareKind bare_kind;
	BareGaps gaps;
	StoredForm form; /* with BARE_STORED_FORM */

	/*
	 * If this is OP_LOWER or OP_UPPER, the value is that function's result, and
	 * the bare column is searched for its possible arguments; see spelling.c.
	 */
	Operation case_change;

	/* The operand is a wall time that stands for its instant in the zone. */
	bool is_zoned;

	/* This many days are added to the value, as an instant. */
	int shift_days;

	/*
	 * This is the encoding of a PostgreSQL source that lacks some of Unicode,
	 * or zero.
	 */
	int encoding;

	/* Only "true" matters, so the result may be false in place of NULL. */
	bool filter;

	/* It is part of a superset, so a value that cannot be sent may pass all. */
	bool is_rechecked;
} TestSpec;

/* A test of a remote operand, which lacks only its value. */
typedef struct ValueTest
{
	TestSpec spec;

	/* At least one of these two is set. */
	Sql *exact; /* the operand's key; for a pattern, the operand itself */
	Sql *bare;

	/*
	 * This is Dialect.fit_literal or caseless_literal, TypeRule.bare_literal or
	 * bare_range; or NULL.
	 */
	const char *fit_literal;
} ValueTest;

/* Returns the type of the value, or for ANY and ALL that of its elements. */
extern Oid compared_type(const TestSpec *spec);

/* Tells whether the session's time zone has a part in the test. */
extern bool crosses_time_zone(const TestSpec *spec);

/* Prints a test, or returns NULL if the source cannot express it. */
extern Sql *value_test_sql(Product product, const ValueTest *test, Datum value,
						   bool isnull);

extern Sql *not_zero_sql(Product product, Sql *bare);

/* Prints a test for EXPLAIN, where its value is still unknown. */
extern Sql *value_test_outline(Product product, const ValueTest *test,
							   const char *parameter_mark);

/* spelling.c */
extern List *spellings_before(Operation case_change, const char *result);

#endif /* FEDERATE_DEPARSE_VALUE_VALUE_TEST_H */
