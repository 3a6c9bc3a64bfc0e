/*-------------------------------------------------------------------------
 *
 * value_test.c
 *	  Tests of a remote expression against a local value, array or pattern.
 *
 * The SQL depends on the value, so this runs at plan time for a constant and
 * at the start of the scan for a parameter. A value that the source cannot
 * hold makes the test fold. Whatever it folds to, it stays NULL where its
 * operand is.
 *
 * Some sources index instants by their wall times. There the exact operand is
 * a Unix time, which no index serves. So the bare column is also tested,
 * against wall times that the source computes, since only it knows its zone.
 * Away from a repeated hour the bare test is exact, and the source finds that
 * out once for the statement. Such a bare column is never said to equal a
 * value, because MariaDB would put that value in the column's place in the
 * exact test.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "compat.h"
#include "deparse/value/value_test.h"
#include "dialect/dialect.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

static Sql *
of_literal(const char *template, const char *literal)
{
	return sql_fill1(template, sql_text(literal));
}

static Sql *
of_each_literal(const char *template, List *literals)
{
	List *items = NIL;

	foreach_ptr(char, literal, literals)
		items = lappend(items, of_literal(template, literal));
	return sql_join(items, ", ");
}

/* Bounds a bare instant, for at least the rows where a comparison is true. */
static Sql *
bare_bound(const WallClockRules *clock, Sql *bare, Comparison comparison,
		   const char *literal)
{
	bool is_upper = comparison == COMPARE_LESS || comparison == COMPARE_AT_MOST;

	return sql_fill3("$1 $2 $3", bare, sql_text(comparison_symbols[comparison]),
					 of_literal(is_upper ? clock->latest_wall_time
										 : clock->earliest_wall_time,
								literal));
}

/* Bounds a bare instant by the least of some literals and the greatest. */
static Sql *
bare_range(const WallClockRules *clock, Sql *bare, List *literals)
{
	const char *least = linitial(literals);
	const char *greatest = least;

	foreach_ptr(char, literal, literals)
	{
		if (strtod(literal, NULL) < strtod(least, NULL))
			least = literal;
		if (strtod(literal, NULL) > strtod(greatest, NULL))
			greatest = literal;
	}
	return sql_fill2("$1 AND $2",
					 bare_bound(clock, bare, COMPARE_AT_LEAST, least),
					 bare_bound(clock, bare, COMPARE_AT_MOST, greatest));
}

/* Looks up each wall time, unless the index would miss one of the instants. */
static Sql *
bare_list(const WallClockRules *clock, Sql *bare, List *literals)
{
	Sql *misses = sql_fill2(clock->lists_differ,
							of_each_literal(clock->found_instant, literals),
							of_each_literal("$1", literals));

	return sql_template("($1 IN ($2) OR ($3 AND $4))",
						list_make4(bare,
								   of_each_literal(clock->wall_time, literals),
								   misses, bare_range(clock, bare, literals)));
}

/*
 * Returns the filter for a comparison with the literals, of which there can be
 * several for equality.  "exact" is that comparison of the exact operand.
 */
static Sql *
indexed_instant_test(Product product, Sql *bare, Comparison comparison,
					 List *literals, Sql *exact)
{
	const WallClockRules *clock = wall_clock_of(product.dialect);
	Sql *bounds;

	if (comparison == COMPARE_NOT_EQUAL)
		return exact;
	if (list_length(literals) > 1)
		return sql_fill2("($1 AND $2)", bare_list(clock, bare, literals),
						 exact);

	if (comparison == COMPARE_EQUAL)
		bounds = bare_range(clock, bare, literals);
	else
		bounds = bare_bound(clock, bare, comparison, linitial(literals));
	if (comparison == COMPARE_LESS || comparison == COMPARE_AT_MOST)
		bounds = sql_fill2("$1 AND $2", bounds, not_zero_sql(product, bare));

	return sql_fill3("($1 AND ($2 OR $3))", bounds,
					 of_literal(clock->is_steady, linitial(literals)), exact);
}

/*
 * This is the escape for LIKE, since no dialect's strings treat it specially.
 */
#define USUAL_ESCAPE '!'

/* A LIKE pattern on its way into the source's syntax. */
typedef struct Pattern
{
	StringInfoData text;
	char escape;
	int prefix_length; /* of its leading run of plain ASCII */
	bool in_prefix;
} Pattern;

/* Appends a character that must match itself. */
static void
append_plain(Pattern *pattern, const char *specials, char c)
{
	if (c == pattern->escape || strchr(specials, c) != NULL)
		appendStringInfoChar(&pattern->text, pattern->escape);
	appendStringInfoChar(&pattern->text, c);

	pattern->in_prefix &= !IS_HIGHBIT_SET(c) && c >= ' ';
	if (pattern->in_prefix && c != ' ')
		pattern->prefix_length = pattern->text.len;
}

/* Rewrites a pattern. Returns false if it ends in PostgreSQL's escape. */
static bool
convert_pattern(Pattern *pattern, const Syntax *syntax, TestKind kind,
				const char *given)
{
	const char *specials = syntax->like_specials ? syntax->like_specials : "%_";

	initStringInfo(&pattern->text);
	pattern->escape = syntax->like_escape ? syntax->like_escape : USUAL_ESCAPE;
	pattern->prefix_length = 0;
	pattern->in_prefix = true;

	for (const char *c = given; *c != '\0'; c++)
	{
		if (kind != TEST_STARTS_WITH && (*c == '%' || *c == '_'))
		{
			appendStringInfoChar(&pattern->text, *c);
			pattern->in_prefix = false;
			continue;
		}
		if (kind != TEST_STARTS_WITH && *c == '\\' && *++c == '\0')
			return false;
		append_plain(pattern, specials, *c);
	}
	if (kind == TEST_STARTS_WITH)
		appendStringInfoChar(&pattern->text, '%');
	return true;
}

static Sql *
match(Product product, Operation operation, Sql *operand, const char *literal)
{
	const Rule *rule = dialect_rule(product, operation, CLASS_TEXT, NULL);

	return sql_fill2(rule->sql, operand, sql_text(literal));
}

/* Returns the literal for a string, or NULL if the source has none. */
static const char *
text_literal(Product product, const char *string)
{
	const char *literal;

	if (fit_value(product, range_of_type(TEXTOID), CStringGetTextDatum(string),
				  TEXTOID, &literal) != FIT_EXACT)
		return NULL;
	return literal;
}

/* Prints a LIKE, and a test of its prefix that an index can serve. */
static Sql *
pattern_test_sql(Product product, const ValueTest *test, const char *given)
{
	TestKind kind = test->spec.kind;
	Pattern pattern;
	const char *literal;
	List *tests = NIL;

	if (!convert_pattern(&pattern, product.dialect->syntax, kind, given))
		return NULL;

	if (test->bare != NIL && pattern.prefix_length > 0)
	{
		literal =
			text_literal(product, psprintf("%.*s%%", pattern.prefix_length,
										   pattern.text.data));
		if (literal != NULL)
			tests =
				list_make1(match(product, OP_LOOSE_LIKE, test->bare, literal));
	}
	if (test->exact != NIL)
	{
		if ((literal = text_literal(product, pattern.text.data)) == NULL)
			return NULL;
		tests = lappend(tests,
						match(product,
							  kind == TEST_PLAIN_LIKE ? OP_PLAIN_LIKE : OP_LIKE,
							  test->exact, literal));
	}
	return sql_combine(tests, false);
}

static Sql *
pattern_test_outline(Product product, const ValueTest *test,
					 const char *parameter_mark)
{
	if (test->exact == NIL)
		return match(product, OP_LOOSE_LIKE, test->bare, parameter_mark);
	return match(product, OP_LIKE, test->exact, parameter_mark);
}

const char *const comparison_symbols[NUM_COMPARISONS] = {"=",  "<>", "<",
														 "<=", ">",	 ">="};

static bool
is_pattern_test(const ValueTest *test)
{
	return test->spec.kind >= TEST_LIKE;
}

Oid
compared_type(const TestSpec *spec)
{
	if (spec->kind == TEST_ANY || spec->kind == TEST_ALL)
		return getBaseType(get_element_type(spec->value_type));
	return spec->value_type;
}

/* Returns the test's result for a NULL value. */
static Sql *
unknown_result(const ValueTest *test)
{
	return sql_text(test->spec.filter ? "(1 = 0)" : "(1 = NULLIF(1, 1))");
}

/* Returns a test that has the same result for every operand but NULL. */
static Sql *
constant_result(const ValueTest *test, bool result)
{
	Sql *operand = test->exact != NIL ? test->exact : test->bare;

	if (!test->spec.filter)
		return sql_fill1(result ? "($1 = $1)" : "($1 <> $1)", operand);
	return result ? sql_fill1("($1 IS NOT NULL)", operand)
				  : sql_text("(1 = 0)");
}

/* Tests that a bare column of kind BARE_ZERO_IS_NULL holds a real date. */
Sql *
not_zero_sql(Product product, Sql *bare)
{
	return sql_fill1(dialect_rule(product, OP_NOT_ZERO, CLASS_DATE, NULL)->sql,
					 bare);
}

/*
 * Returns the template that makes a literal comparable with the exact operand.
 */
static const char *
literal_key(Product product, const ValueTest *test)
{
	ValueClass class = test->spec.range.class;
	Operation key = comparison_orders(test->spec.comparison) ? OP_SORT_KEY
															 : OP_EQUALITY_KEY;
	const Rule *rule = dialect_rule(product, OP_LITERAL_KEY, class, NULL);

	if (rule == NULL)
		rule = dialect_rule(product, key, class, NULL);
	return rule != NULL ? rule->sql : "$1";
}

/*
 * Joins literals, applying a template to each or only to those beyond ASCII.
 */
static Sql *
literal_list(List *literals, const char *template, bool skip_ascii)
{
	StringInfoData sql;

	initStringInfo(&sql);
	foreach_ptr(char, literal, literals)
	{
		const char *argument = literal;

		if (sql.len > 0)
			appendStringInfoString(&sql, ", ");
		if (template == NULL || (skip_ascii && pg_is_ascii(literal)))
			appendStringInfoString(&sql, literal);
		else
			append_template(&sql, template, 1, &argument);
	}
	return sql_text(finish_text(&sql));
}

/* A longer list of times is bounded as a whole. */
#define MAX_BARE_RANGES 50

static int
compare_literals(const ListCell *left, const ListCell *right)
{
	return strcmp(lfirst(left), lfirst(right));
}

/* Bounds a bare column of stored times.  Its literals sort as their times do. */
static Sql *
stored_times_test(const ValueTest *test, Comparison comparison, List *literals)
{
	Sql *first = sql_text("'0001-01-01'");
	Sql *last = sql_text("'9999-12-31 23:59:59'");
	List *ranges = NIL;

	if (comparison == COMPARE_EQUAL && list_length(literals) <= MAX_BARE_RANGES)
	{
		foreach_ptr(char, literal, literals)
			ranges = lappend(ranges,
							 sql_fill3(test->fit_literal, test->bare,
									   sql_text(literal), sql_text(literal)));
		return sql_combine(ranges, true);
	}

	literals = list_copy(literals);
	list_sort(literals, compare_literals);
	if (comparison != COMPARE_LESS && comparison != COMPARE_AT_MOST)
		first = sql_text(linitial(literals));
	if (comparison != COMPARE_GREATER && comparison != COMPARE_AT_LEAST)
		last = sql_text(llast(literals));
	return sql_fill3(test->fit_literal, test->bare, first, last);
}

/* Respells the literals of UUIDs as a column holds them.  EXPLAIN's marks stay. */
static List *
stored_uuids(Product product, const StoredForm *form, List *literals)
{
	List *stored = NIL;

	foreach_ptr(char, literal, literals)
	{
		if (literal[0] == '\'')
			stored = lappend(
				stored,
				stored_uuid_literal(
					product, form, pnstrdup(literal + 1, strlen(literal) - 2)));
		else
			stored = lappend(stored, literal);
	}
	return stored;
}

/* Returns the test of a column of BARE_STORED_FORM that an index can serve, or NIL. */
static Sql *
stored_form_test(Product product, const ValueTest *test, Comparison comparison,
				 const char *template, List *literals)
{
	if (test->spec.range.class != CLASS_UUID)
		return comparison != COMPARE_NOT_EQUAL
				   ? stored_times_test(test, comparison, literals)
				   : NIL;
	if (comparison != COMPARE_EQUAL)
		return NIL;
	return sql_fill2(
		template, test->bare,
		literal_list(stored_uuids(product, &test->spec.form, literals), NULL,
					 false));
}

/*
 * Tests a bare column against strings without their casts.  Returns NIL if one
 * of them is not among the labels that an enum had when it was imported.
 */
static Sql *
untyped_test(const ValueTest *test, const char *template, List *literals)
{
	const char *spelling = test->fit_literal;
	bool is_enum =
		strncmp(spelling, ENUM_TYPE_MARK, strlen(ENUM_TYPE_MARK)) == 0;
	List *strings = NIL;

	foreach_ptr(char, literal, literals)
	{
		const char *end = strrchr(literal, '\'');
		char *string =
			end != NULL ? pnstrdup(literal, end + 1 - literal) : NULL;

		if (string == NULL ||
			(is_enum && strstr(spelling, psprintf(" %s,", string)) == NULL))
			return NIL;
		strings = lappend(strings, string);
	}
	return sql_fill2(template, test->bare, literal_list(strings, NULL, false));
}

/*
 * Tests the bare column, for the sake of its index, and then the exact operand.
 * "template" takes an operand and the literals that go with it.
 */
static Sql *
test_literals(Product product, const ValueTest *test, Comparison comparison,
			  const char *template, List *literals)
{
	BareKind kind = test->spec.bare_kind;
	bool admits_zero =
		comparison == COMPARE_LESS || comparison == COMPARE_AT_MOST;
	Sql *bare = NIL;
	Sql *exact = NIL;

	if (test->bare != NIL &&
		is_unix_time(product.dialect, test->spec.range.class))
		return indexed_instant_test(
			product, test->bare, comparison, literals,
			sql_fill2(template, test->exact,
					  literal_list(literals, NULL, false)));

	if (test->bare != NIL && kind == BARE_STORED_FORM)
		bare = stored_form_test(product, test, comparison, template, literals);
	else if (test->bare != NIL && kind == BARE_UNTYPED)
		bare = untyped_test(test, template, literals);
	else if (test->bare != NIL && kind != BARE_ROUNDED &&
			 (comparison != COMPARE_NOT_EQUAL || test->exact == NIL))
		bare = sql_fill2(template, test->bare,
						 literal_list(literals, test->fit_literal,
									  test->spec.range.class == CLASS_TEXT));

	if (bare != NIL && kind == BARE_ZERO_IS_NULL)
		exact = admits_zero ? not_zero_sql(product, test->bare) : NIL;
	else if (test->exact != NIL)
		exact = sql_fill2(
			template, test->exact,
			literal_list(literals, literal_key(product, test), false));

	if (bare == NIL || exact == NIL)
		return bare != NIL ? bare : exact;
	return sql_fill2("($1 AND $2)", bare, exact);
}

static Sql *
compare_literal(Product product, const ValueTest *test, Comparison comparison,
				const char *literal)
{
	return test_literals(product, test, comparison,
						 psprintf("($1 %s $2)", comparison_symbols[comparison]),
						 list_make1(unconstify(char *, literal)));
}

/*
 * Bounds a rounded column a second beyond a value, or returns NIL if it
 * cannot.
 */
static List *
rounded_bound(Product product, const ValueTest *test, Timestamp time, int side)
{
	const char *literal;

	if (fit_value(product, test->spec.range,
				  TimestampGetDatum(time + side * USECS_PER_SEC), TIMESTAMPOID,
				  &literal) != FIT_EXACT)
		return NIL;
	return list_make1(sql_fill2(side < 0 ? "($1 >= $2)" : "($1 <= $2)",
								test->bare, sql_text(literal)));
}

/* Returns the bounds that let an index serve a test of a rounded column. */
static List *
rounded_bounds(Product product, const ValueTest *test, Comparison comparison,
			   Datum value, Oid type)
{
	Timestamp time = DatumGetTimestamp(
		type == DATEOID ? DirectFunctionCall1(date_timestamp, value) : value);
	List *bounds = NIL;

	if (comparison == COMPARE_NOT_EQUAL)
		return NIL;
	if (comparison != COMPARE_LESS && comparison != COMPARE_AT_MOST)
		bounds = rounded_bound(product, test, time, -1);
	if (comparison != COMPARE_GREATER && comparison != COMPARE_AT_LEAST)
		bounds = list_concat(bounds, rounded_bound(product, test, time, 1));
	return bounds;
}

/*
 * A comparison becomes another one or one of these, by where its value fits.
 */
#define NEVER  (-1)
#define ALWAYS (-2)

/* clang-format off */
static const int folded[FIT_UNKNOWN][NUM_COMPARISONS] = {
	/* The columns are =, <>, <, <=, > and >=. */
	[FIT_EXACT] = {COMPARE_EQUAL, COMPARE_NOT_EQUAL, COMPARE_LESS,
				   COMPARE_AT_MOST, COMPARE_GREATER, COMPARE_AT_LEAST},
	[FIT_BETWEEN] = {NEVER, ALWAYS, COMPARE_AT_MOST,
					 COMPARE_AT_MOST, COMPARE_GREATER, COMPARE_GREATER},
	[FIT_BELOW] = {NEVER, ALWAYS, NEVER, NEVER, ALWAYS, ALWAYS},
	[FIT_ABOVE] = {NEVER, ALWAYS, ALWAYS, ALWAYS, NEVER, NEVER},
	[FIT_INFINITY] = {COMPARE_GREATER, COMPARE_AT_MOST, COMPARE_AT_MOST,
					  ALWAYS, NEVER, COMPARE_GREATER},
	[FIT_NEG_INFINITY] = {COMPARE_LESS, COMPARE_AT_LEAST, NEVER,
						  COMPARE_LESS, COMPARE_AT_LEAST, ALWAYS},
};
/* clang-format on */

static bool
is_full_length(BareGaps gaps, const char *string)
{
	return gaps.cut_length > 0 && pg_mbstrlen(string) >= gaps.cut_length;
}

static bool
has_gap_character(BareGaps gaps, const char *string)
{
	return ((gaps.flags & GAP_BACKSLASH) && strchr(string, '\\') != NULL) ||
		   ((gaps.flags & GAP_NON_ASCII) && !pg_is_ascii(string));
}

/*
 * Tells whether the bare column may differ from a value that the operand
 * equals.
 */
static bool
falls_in_gap(const ValueTest *test, Datum value)
{
	const char *string;

	if (test->bare == NIL || !(test->spec.gaps.flags & GAP_COLUMNS))
		return false;

	string = TextDatumGetCString(value);
	return is_full_length(test->spec.gaps, string) ||
		   has_gap_character(test->spec.gaps, string);
}

/*
 * Tests for equality with such a value. If only spaces may follow it, an index
 * can still find the range, since every collation puts a digit after those.
 */
static Sql *
equal_in_gap(Product product, const ValueTest *test, const char *string,
			 const char *literal)
{
	ValueTest exact = {test->spec, test->exact};
	ValueTest bare = {test->spec, NIL, test->bare, test->fit_literal};
	Sql *sql = compare_literal(product, &exact, COMPARE_EQUAL, literal);
	const char *bound;

	if (has_gap_character(test->spec.gaps, string) ||
		fit_value(product, test->spec.range,
				  CStringGetTextDatum(psprintf("%s9", string)), TEXTOID,
				  &bound) != FIT_EXACT)
		return sql;
	return sql_fill3("($1 AND $2 AND $3)",
					 compare_literal(product, &bare, COMPARE_AT_LEAST, literal),
					 compare_literal(product, &bare, COMPARE_AT_MOST, bound),
					 sql);
}

/*
 * Places an integer among the values of a narrower type of integer.  A range
 * counts only digits, and a source may fail on a list with a number that the
 * column cannot hold.
 */
static Fit
fit_to_integer_type(const TestSpec *spec, Datum value, Oid type)
{
	int64 highest = spec->operand_type == INT2OID ? PG_INT16_MAX : PG_INT32_MAX;
	int64 number;

	if ((spec->operand_type != INT2OID && spec->operand_type != INT4OID) ||
		(type != INT4OID && type != INT8OID) ||
		spec->range.class != CLASS_INT ||
		spec->range.size != range_of_type(spec->operand_type).size)
		return FIT_EXACT;

	number = type == INT4OID ? DatumGetInt32(value) : DatumGetInt64(value);
	if (number > highest)
		return FIT_ABOVE;
	return number < -highest - 1 ? FIT_BELOW : FIT_EXACT;
}

/*
 * Places a value among the operand's. Text in another encoding is only tested
 * for equality, so a string that it lacks may go anywhere outside.
 */
static Fit
fit_to_operand(Product product, const ValueTest *test, Datum value, Oid type,
			   const char **literal)
{
	Fit fit = fit_to_integer_type(&test->spec, value, type);

	if (fit != FIT_EXACT && !dialect_has(product.dialect, FEATURE_BUILTINS))
		return fit;
	if (!encoding_holds(test->spec.encoding, value))
		return FIT_ABOVE;
	return fit_value(product, test->spec.range, value, type, literal);
}

/* Prints a comparison with one value, folded as its Fit demands. */
static Sql *
compare_value(Product product, const ValueTest *test, Comparison comparison,
			  Datum value, Oid type)
{
	const char *literal = NULL;
	Fit fit = fit_to_operand(product, test, value, type, &literal);
	List *tests = NIL;
	int outcome;

	if (fit == FIT_UNKNOWN)
		return NULL;

	outcome = folded[fit][comparison];
	if (outcome == NEVER || outcome == ALWAYS)
		return constant_result(test, outcome == ALWAYS);
	if (falls_in_gap(test, value))
		return equal_in_gap(product, test, TextDatumGetCString(value), literal);

	if (test->bare != NIL && test->spec.bare_kind == BARE_ROUNDED)
		tests = rounded_bounds(product, test, comparison, value, type);
	tests = lappend(
		tests, compare_literal(product, test, (Comparison) outcome, literal));
	return sql_combine(tests, false);
}

/* Prints IN or NOT IN, in as many lists as the source's limit asks for. */
static List *
list_tests(Product product, const ValueTest *test, List *literals)
{
	Comparison comparison = test->spec.comparison;
	const char *template =
		comparison == COMPARE_EQUAL ? "($1 IN ($2))" : "($1 NOT IN ($2))";
	int limit = product.dialect->limits->list_items;
	List *tests = NIL;
	List *chunk = NIL;

	foreach_ptr(char, literal, literals)
	{
		chunk = lappend(chunk, literal);
		if (list_length(chunk) != limit &&
			foreach_current_index(literal) + 1 < list_length(literals))
			continue;

		tests = lappend(
			tests, test_literals(product, test, comparison, template, chunk));
		chunk = NIL;
	}
	if (tests != NIL && comparison != COMPARE_EQUAL &&
		has_quirk(product.dialect, QUIRK_TWO_VALUED))
		tests = lappend(tests, constant_result(test, true));
	return tests;
}

static Sql *scalar_test_sql(Product product, const ValueTest *test, Datum value,
							Oid type);

/*
 * Prints ANY or ALL. An element that cannot go in an IN list is compared
 * alone.
 */
static Sql *
array_test(Product product, const ValueTest *test, ArrayType *array)
{
	const TestSpec *spec = &test->spec;
	bool any = spec->kind == TEST_ANY;
	Oid type = compared_type(spec);
	bool listed =
		spec->comparison == (any ? COMPARE_EQUAL : COMPARE_NOT_EQUAL) &&
		!crosses_time_zone(spec) &&
		(spec->range.class != CLASS_DECIMAL ||
		 !has_quirk(product.dialect, QUIRK_TWO_VALUED));
	ValueTest without_bare = {*spec, test->exact};
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	List *literals = NIL;
	List *national = NIL;
	List *in_gaps = NIL;
	List *tests = NIL;
	Sql *previous = NIL;
	Datum value;
	bool isnull;

	while (array_iterate(iterator, &value, &isnull))
	{
		const char *literal;
		Sql *single;

		CHECK_FOR_INTERRUPTS();
		if (listed && !isnull &&
			fit_to_operand(product, test, value, type, &literal) == FIT_EXACT)
		{
			List **list =
				is_national_literal(product.dialect, spec->range.class, value)
					? &national
					: &literals;

			if (falls_in_gap(test, value))
				list = &in_gaps;
			*list = lappend(*list, unconstify(char *, literal));
			continue;
		}

		single = isnull ? unknown_result(test)
						: scalar_test_sql(product, test, value, type);
		if (single == NULL)
			return NULL;
		if (!equal(single, previous))
			tests = lappend(tests, single);
		previous = single;
	}
	tests = list_concat(list_tests(product, &without_bare, in_gaps), tests);
	tests = list_concat(list_tests(product, test, national), tests);
	return sql_combine(list_concat(list_tests(product, test, literals), tests),
					   any);
}

/* Prints ANY or ALL with an array as it is. */
static Sql *
quantified_test(Product product, const ValueTest *test, const char *array)
{
	const TestSpec *spec = &test->spec;

	return test_literals(product, test, spec->comparison,
						 psprintf("($1 %s %s ($2))",
								  comparison_symbols[spec->comparison],
								  spec->kind == TEST_ANY ? "ANY" : "ALL"),
						 list_make1(unconstify(char *, array)));
}

/* No index is searched for more spellings than this. */
#define MAX_SPELLINGS 1000

/* Prints a search of a column for these literals, in any case. */
static Sql *
caseless_search(const ValueTest *test, List *literals)
{
	Assert(test->spec.filter && test->exact == NIL);
	if (literals == NIL)
		return constant_result(test, false);
	return sql_fill2("($1 IN ($2))", test->bare,
					 literal_list(literals, test->fit_literal, false));
}

/*
 * Prints a superset of the rows whose lower or upper case is the value, or an
 * element of it.  That is all rows unless each has its spellings.
 */
static Sql *
case_change_test(Product product, const ValueTest *test, Datum value)
{
	Datum *results = &value;
	bool *nulls = NULL;
	int count = 1;
	List *literals = NIL;

	if (test->spec.kind == TEST_ANY)
		deconstruct_array(DatumGetArrayTypeP(value),
						  ARR_ELEMTYPE(DatumGetArrayTypeP(value)), -1, false,
						  TYPALIGN_INT, &results, &nulls, &count);

	for (int i = 0; i < count; i++)
	{
		List *spellings;

		if (nulls != NULL && nulls[i])
			continue;
		spellings = spellings_before(test->spec.case_change,
									 TextDatumGetCString(results[i]));
		if (spellings == NIL ||
			list_length(literals) + list_length(spellings) > MAX_SPELLINGS)
			return constant_result(test, true);
		foreach_ptr(char, spelling, spellings)
			literals = lappend(
				literals, unconstify(char *, text_literal(product, spelling)));
	}
	return list_member_ptr(literals, NULL) ? constant_result(test, true)
										   : caseless_search(test, literals);
}

Sql *
value_test_sql(Product product, const ValueTest *test, Datum value, bool isnull)
{
	const TestSpec *spec = &test->spec;
	const char *literal;

	if (isnull)
		return unknown_result(test);
	if (spec->case_change != OP_NONE)
		return case_change_test(product, test, value);
	if (spec->kind == TEST_SCALAR)
		return scalar_test_sql(product, test, value, spec->value_type);
	if (is_pattern_test(test) && !encoding_holds(spec->encoding, value))
		return constant_result(test, false);
	if (is_pattern_test(test))
		return pattern_test_sql(product, test, TextDatumGetCString(value));

	/* PostgreSQL parses one array much faster than a list of its elements. */
	if (dialect_has(product.dialect, FEATURE_BUILTINS) && spec->encoding == 0 &&
		spec->gaps.cut_length == 0 && !crosses_time_zone(spec) &&
		spec->bare_kind != BARE_UNTYPED)
	{
		fit_value(product, spec->range, value, spec->value_type, &literal);
		return quantified_test(product, test, literal);
	}
	return array_test(product, test, DatumGetArrayTypeP(value));
}

Sql *
value_test_outline(Product product, const ValueTest *test,
				   const char *parameter_mark)
{
	const TestSpec *spec = &test->spec;

	if (spec->case_change != OP_NONE)
		return caseless_search(test,
							   list_make1(unconstify(char *, parameter_mark)));
	if (spec->shift_days != 0)
		parameter_mark =
			psprintf("%s %+d days", parameter_mark, spec->shift_days);
	if (spec->kind == TEST_SCALAR)
		return compare_literal(product, test, spec->comparison, parameter_mark);
	if (is_pattern_test(test))
		return pattern_test_outline(product, test, parameter_mark);
	if (spec->kind == TEST_ANY && spec->comparison == COMPARE_EQUAL &&
		!dialect_has(product.dialect, FEATURE_BUILTINS))
		return linitial(list_tests(
			product, test, list_make1(unconstify(char *, parameter_mark))));
	return quantified_test(product, test, parameter_mark);
}

bool
crosses_time_zone(const TestSpec *spec)
{
	return spec->is_zoned || (compared_type(spec) == TIMESTAMPTZOID) !=
								 (spec->operand_type == TIMESTAMPTZOID);
}

static Timestamp
end_of_range(bool is_last)
{
	return is_last ? END_TIMESTAMP - 1 : MIN_TIMESTAMP;
}

/* Compares with a value between an end of the range and the infinity there. */
static Sql *
compare_past_end(Product product, const ValueTest *test, Comparison comparison,
				 bool is_late)
{
	Datum end = TimestampGetDatum(end_of_range(is_late));
	Oid type = test->spec.operand_type == TIMESTAMPTZOID ? TIMESTAMPTZOID
														 : TIMESTAMPOID;
	Sql *less = compare_value(
		product, test, is_late ? COMPARE_AT_MOST : COMPARE_LESS, end, type);
	Sql *greater = compare_value(
		product, test, is_late ? COMPARE_GREATER : COMPARE_AT_LEAST, end, type);

	if (less == NULL || greater == NULL)
		return NULL;
	if (!comparison_orders(comparison))
		return sql_combine(list_make2(less, greater),
						   comparison == COMPARE_NOT_EQUAL);
	return comparison == COMPARE_LESS || comparison == COMPARE_AT_MOST
			   ? less
			   : greater;
}

/* Compares with the wall time that an instant has under one offset. */
static Sql *
compare_wall_time(Product product, const ValueTest *test, Comparison comparison,
				  TimestampTz instant, long offset)
{
	Timestamp wall = instant + offset * USECS_PER_SEC;

	if (!IS_VALID_TIMESTAMP(wall))
		return compare_past_end(product, test, comparison, wall > 0);
	return compare_value(product, test, comparison, TimestampGetDatum(wall),
						 TIMESTAMPOID);
}

/*
 * Compares wall times with an instant, as PostgreSQL does: by reading them in
 * the session's time zone.  Where the clocks change, it reads the wall times
 * from the new offset's first one onward with that offset and all earlier ones
 * with the old, so near a change the test has those two halves.
 */
static Sql *
compare_instant(Product product, const ValueTest *test, TimestampTz instant)
{
	const pg_time_t margin = (pg_time_t) 2 * SECS_PER_DAY;
	Comparison comparison = test->spec.comparison;
	pg_time_t from = timestamptz_to_time_t(instant) - margin;
	pg_time_t change;
	long before;
	long after;
	int is_dst;
	TimestampTz at;
	List *parts;

	if (pg_next_dst_boundary(&from, &before, &is_dst, &change, &after, &is_dst,
							 session_timezone) <= 0 ||
		change > from + 2 * margin)
		return compare_wall_time(product, test, comparison, instant, before);

	at = time_t_to_timestamptz(change);
	parts = list_make4(
		compare_wall_time(product, test, COMPARE_LESS, at, after),
		compare_wall_time(product, test, comparison, instant, before),
		compare_wall_time(product, test, COMPARE_AT_LEAST, at, after),
		compare_wall_time(product, test, comparison, instant, after));
	if (list_member_ptr(parts, NULL))
		return NULL;
	return sql_template("(($1 AND $2) OR ($3 AND $4))", parts);
}

/*
 * Reads a value as an instant in the session's zone. Beyond the range, it
 * returns the range's end and sets *overflow to that side's sign.
 */
static TimestampTz
instant_of(Datum value, Oid type, int *overflow)
{
	TimestampTz instant;

	*overflow = 0;
	if (type == TIMESTAMPTZOID)
		return DatumGetTimestampTz(value);

	instant =
		type == DATEOID
			? date2timestamptz_opt_overflow(DatumGetDateADT(value), overflow)
			: timestamp2timestamptz_opt_overflow(DatumGetTimestamp(value),
												 overflow);
	return *overflow != 0 ? end_of_range(*overflow > 0) : instant;
}

/*
 * Prints a comparison, with the value on the operand's side of the time zone.
 */
static Sql *
scalar_test_sql(Product product, const ValueTest *test, Datum value, Oid type)
{
	const TestSpec *spec = &test->spec;
	TimestampTz instant;
	int overflow;

	if (!crosses_time_zone(spec) && spec->shift_days == 0)
		return compare_value(product, test, spec->comparison, value, type);

	instant = instant_of(value, type, &overflow);
	if (spec->shift_days != 0 && !TIMESTAMP_NOT_FINITE(instant))
	{
		int64 shift = spec->shift_days * USECS_PER_DAY;

		overflow = instant > end_of_range(true) - Max(shift, 0) ? 1
				   : instant + shift < MIN_TIMESTAMP			? -1
																: 0;
		if (overflow == 0)
			instant += shift;
	}

	if (overflow != 0)
		return compare_past_end(product, test, spec->comparison, overflow > 0);
	if (spec->operand_type != TIMESTAMPTZOID && !TIMESTAMP_NOT_FINITE(instant))
		return compare_instant(product, test, instant);
	return compare_value(
		product, test, spec->comparison, TimestampTzGetDatum(instant),
		spec->operand_type == TIMESTAMPTZOID ? TIMESTAMPTZOID : TIMESTAMPOID);
}
