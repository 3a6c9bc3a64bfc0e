/*-------------------------------------------------------------------------
 *
 * compare.c
 *	  Comparisons, IN lists, row comparisons, and ANY and ALL.
 *
 * Values are compared through their keys, and a key defeats the source's
 * index. So in filter position the bare column is tested too, where that finds
 * at least the right rows. The key then only weeds out what the index found.
 *
 * For a comparison with a local value, this file chooses the operands and
 * describes a ValueTest. Its SQL depends on the value; see value/value_test.c.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "dialect/dialect.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include <float.h>

static const Comparison commuted[NUM_COMPARISONS] = {
	COMPARE_EQUAL,	  COMPARE_NOT_EQUAL, COMPARE_GREATER,
	COMPARE_AT_LEAST, COMPARE_LESS,		 COMPARE_AT_MOST};

/* Recognizes a built-in comparison operator. */
bool
comparison_of(Oid opno, Comparison *comparison)
{
	const char *name;

	if (!OidIsValid(opno) || opno >= FirstGenbkiObjectId)
		return false;

	name = get_opname(opno);
	for (int i = 0; i < NUM_COMPARISONS; i++)
	{
		*comparison = (Comparison) i;
		if (strcmp(name, comparison_symbols[i]) == 0)
			return true;
	}
	return false;
}

/* Returns the equality key or the sort key, whichever the comparison needs. */
static Sql *
comparison_key(Scope *scope, Comparison comparison, const RemoteExpr *expr,
			   Oid collation)
{
	return comparison_orders(comparison) ? sort_key(scope, expr, collation)
										 : equality_key(scope, expr, collation);
}

/*
 * Tells whether the source's own test of the bare column misses no true row.
 */
static bool
bare_test_holds(const Scope *scope, Comparison comparison,
				const RemoteExpr *expr, const Sql *key)
{
	if (expr->range.class != CLASS_TEXT && equal(key, expr->sql))
		return true;
	return comparison == COMPARE_EQUAL &&
		   (equal(key, expr->sql) ||
			has_rule(scope, OP_LOOSE_EQUAL, expr->range.class));
}

/*
 * Returns the template that a literal needs beside the bare column, or NULL.
 */
static const char *
bare_literal(const RemoteExpr *expr)
{
	const TypeRule *rule = expr->bare ? expr->use->column->mapped.rule : NULL;

	if (rule == NULL)
		return NULL;
	return rule->flags & TYPE_STORED_FORM ? rule->bare_range
										  : rule->bare_literal;
}

bool
compare_alike_by_rules(const Scope *scope, const RemoteExpr *left,
					   const RemoteExpr *right)
{
	const Limits *limits = scope->dialect->limits;
	int classes = (int) (left->range.class | right->range.class);

	if (comparison_would_round(limits, left->range, right->range))
		return false;
	return left->range.class == right->range.class ||
		   (classes == CLASSES_EXACT_NUMBER && limits->decimal_digits > 0);
}

/* Tells whether the source compares two values as we do, without a cast. */
static bool
compare_alike(const Scope *scope, const RemoteExpr *left,
			  const RemoteExpr *right)
{
	return (left->type == TIMESTAMPTZOID) == (right->type == TIMESTAMPTZOID) &&
		   scope->translator->compare_alike(scope, left, right);
}

/* Drops the casts that the source does not need, and adds those it does. */
static bool
match_types(Scope *scope, RemoteExpr **left, RemoteExpr **right)
{
	int classes;

	if (*left == NULL || *right == NULL)
		return false;

	if (compare_alike(scope, without_casts(*left), without_casts(*right)))
	{
		*left = without_casts(*left);
		*right = without_casts(*right);
		return true;
	}

	classes = (int) ((*left)->range.class | (*right)->range.class);
	if ((classes == CLASSES_FLOAT || classes == CLASSES_WALL_TIME) &&
		(*left)->type != TIMESTAMPTZOID && (*right)->type != TIMESTAMPTZOID)
	{
		Oid wider = classes == CLASSES_FLOAT ? FLOAT8OID : TIMESTAMPOID;

		if ((*left = cast_to(scope, *left, wider)) == NULL ||
			(*right = cast_to(scope, *right, wider)) == NULL)
			return false;
	}
	if (compare_alike(scope, *left, *right))
		return true;

	refuse(scope, "the source does not compare %s with %s as PostgreSQL does",
		   format_type_be((*left)->type), format_type_be((*right)->type));
	return false;
}

/* Prepares two values for comparison with each other, or refuses. */
bool
make_comparable(Scope *scope, RemoteExpr **left, RemoteExpr **right)
{
	return match_types(scope, left, right) &&
		   (*left = with_room_to_compare(scope, *left, (*right)->range)) !=
			   NULL;
}

/*
 * Refuses an IN whose left side the source may round to the subquery's type,
 * in order to look it up there.
 */
bool
in_needs_no_rounding(Scope *scope, const RemoteExpr *left,
					 const RemoteExpr *right)
{
	if (scope->translator->has_exact_subqueries ||
		(left->range.class == right->range.class &&
		 (!(left->range.class & (CLASS_DECIMAL | CLASSES_TIMESTAMP)) ||
		  left->range.scale == right->range.scale)))
		return true;

	refuse(scope, "the source may round a value to the subquery's type");
	return false;
}

/*
 * Tells whether two columns have the same collation and the same padding. If
 * they differ, the source may choose either.
 */
static bool
collate_alike(const ColumnMetadata *left, const ColumnMetadata *right)
{
	return strcmp(left->collation ? left->collation : "",
				  right->collation ? right->collation : "") == 0 &&
		   (left->mapped.type == BPCHAROID) ==
			   (right->mapped.type == BPCHAROID);
}

/*
 * Tells whether an index on one of two Unix time columns finds the other's
 * values. A value that needs any conversion goes through its wall time, which
 * may be ambiguous.
 */
static bool
instants_are_stored_alike(const RemoteExpr *left, const RemoteExpr *right)
{
	return left->bare != NIL && right->bare != NIL &&
		   Max(left->range.scale, 0) == Max(right->range.scale, 0) &&
		   !left->use->table->hides_instants &&
		   !right->use->table->hides_instants;
}

static bool
has_stored_form(const RemoteExpr *expr)
{
	return expr->use != NULL && expr->bare_kind == BARE_STORED_FORM;
}

/* Returns an equality of two bare columns that hold UUIDs alike, or NIL. */
static Sql *
stored_form_equality(const RemoteExpr *left, const RemoteExpr *right)
{
	const ColumnMetadata *first;
	const ColumnMetadata *second;

	if (!has_stored_form(left) || !has_stored_form(right) ||
		left->range.class != CLASS_UUID)
		return NIL;
	first = left->use->column;
	second = right->use->column;
	if (first->mapped.form.as != second->mapped.form.as ||
		first->mapped.form.text != second->mapped.form.text ||
		!collate_alike(first, second) || left->bare == NIL ||
		right->bare == NIL)
		return NIL;
	return sql_fill2("($1 = $2)", left->bare, right->bare);
}

/* Returns an equality of the bare columns that an index can serve, or NIL. */
static Sql *
bare_equality(const Scope *scope, const RemoteExpr *left, const Sql *left_key,
			  const RemoteExpr *right)
{
	if (has_stored_form(left) || has_stored_form(right))
		return stored_form_equality(left, right);

	/* Such a source indexes a subquery's result, but only for bare columns. */
	if (scope->dialect->lacks_hash_join && left->range.class == CLASS_TEXT &&
		left->is_from_key && right->is_from_key)
		return sql_fill2("($1 = $2)", left->sql, right->sql);

	if (left->bare_kind == BARE_ROUNDED || right->bare_kind == BARE_ROUNDED ||
		bare_literal(left) != NULL || bare_literal(right) != NULL ||
		((left->gaps.flags | right->gaps.flags) & GAP_COLUMNS) ||
		!bare_test_holds(scope, COMPARE_EQUAL, left, left_key))
		return NIL;
	if (is_unix_time(scope->dialect, left->range.class) &&
		!instants_are_stored_alike(left, right))
		return NIL;

	if ((left->range.class == CLASS_TEXT || left->foreign_text ||
		 right->foreign_text) &&
		(left->bare == NIL || right->bare == NIL ||
		 !collate_alike(left->use->column, right->use->column)))
		return NIL;

	/* PostgreSQL 18 fails to merge join one column under two collations. */
	if (left->foreign_text && left->encoding == 0 && left->use != NULL &&
		left->use->column->collation != NULL)
		return NIL;

	return sql_fill2("($1 = $2)", left->bare ? left->bare : left->sql,
					 right->bare ? right->bare : right->sql);
}

/*
 * Compares two date columns that may hold zeros, without a NULLIF on each.
 * Only the lesser needs a look: if that is a real date, so is the other.
 * Returns NIL for any other pair.
 */
static Sql *
compare_bare_dates(const Scope *scope, Comparison comparison,
				   const RemoteExpr *left, const RemoteExpr *right)
{
	bool left_is_greater =
		comparison == COMPARE_GREATER || comparison == COMPARE_AT_LEAST;

	if (comparison == COMPARE_NOT_EQUAL || left->bare == NIL ||
		right->bare == NIL || left->bare_kind != BARE_ZERO_IS_NULL ||
		right->bare_kind != BARE_ZERO_IS_NULL ||
		is_unix_time(scope->dialect, left->range.class))
		return NIL;

	return sql_template(
		"($1 $2 $3 AND $4)",
		list_make4(left->bare, sql_text(comparison_symbols[comparison]),
				   right->bare,
				   not_zero_sql(scope->translation->product,
								left_is_greater ? right->bare : left->bare)));
}

/* Tells whether a join on these columns could use neither index nor hash. */
static bool
would_compare_all_pairs(const Scope *scope, const RemoteExpr *left,
						const RemoteExpr *right)
{
	if (has_stored_form(left) && has_stored_form(right))
		return left->use->table != right->use->table &&
			   stored_form_equality(left, right) == NIL;
	return left->bare != NIL && right->bare != NIL &&
		   ((left->gaps.flags | right->gaps.flags) & GAP_COLUMNS) &&
		   !scope->translator->hashes_any_key &&
		   has_rule(scope, OP_LOOSE_EQUAL, CLASS_TEXT);
}

/* Compares two values that the source computes. */
RemoteExpr *
compare_remote(Scope *scope, Comparison comparison, RemoteExpr *left,
			   RemoteExpr *right, Oid collation, bool filter)
{
	Sql *left_key;
	Sql *right_key;
	Sql *bare = NIL;
	Sql *exact;

	if (!make_comparable(scope, &left, &right) ||
		!collation_equates_bytes(scope, collation))
		return NULL;

	if (filter &&
		(exact = compare_bare_dates(scope, comparison, left, right)) != NIL)
		return remote_condition(exact);
	if (filter && comparison == COMPARE_EQUAL &&
		would_compare_all_pairs(scope, left, right))
		return refuse(scope, "no index of the source finds all equal values");

	left_key = comparison_key(scope, comparison, left, collation);
	right_key = comparison_key(scope, comparison, right, collation);
	if (filter && comparison == COMPARE_EQUAL)
		bare = bare_equality(scope, left, left_key, right);

	if (left_key == NULL || right_key == NULL)
	{
		if (bare != NIL)
			add_recheck(scope, NIL, scope->translation->refusal);
		return remote_condition(bare);
	}

	exact = sql_fill3("($1 $2 $3)", left_key,
					  sql_text(comparison_symbols[comparison]), right_key);
	if (bare == NIL || equal(bare, exact))
		return remote_condition(exact);
	return remote_condition(sql_fill2("($1 AND $2)", bare, exact));
}

/*
 * Compares a remote expression with a local value.  If the expression hides a
 * column from its index, a filter gets bounds on that column too.  A recheck
 * would be ORed on and defeat the index again, so the bounds then stand alone.
 */
static RemoteExpr *
compare_with_value(Scope *scope, TestSpec spec, Expr *remote, Expr *value,
				   Oid collation)
{
	Sql *bounds = spec.filter
					  ? instant_bounds(scope, spec.comparison, remote, value)
					  : NIL;
	Scope trial = *scope;
	RemoteExpr *test;

	if (bounds == NIL)
	{
		test = test_against_value(scope, spec, remote, value, collation);
		return test != NULL ? test
							: compare_time_difference(scope, spec.comparison,
													  remote, value);
	}

	trial.inexact = NULL;
	trial.rechecks = NIL;
	test = test_against_value(&trial, spec, remote, value, collation);
	if (test != NULL && trial.inexact == NULL)
		return remote_condition(sql_fill2("($1 AND $2)", bounds, test->sql));

	add_recheck(scope, NIL, "the result depends on the session's time zone");
	return remote_condition(bounds);
}

/* Translates a comparison of two expressions, either of which may be local. */
RemoteExpr *
translate_comparison(Scope *scope, Comparison comparison, List *args,
					 Oid collation, bool filter)
{
	Expr *left = linitial(args);
	Expr *right = lsecond(args);
	TestSpec spec = {TEST_SCALAR, comparison, .filter = filter};
	RemoteExpr *first;

	if (is_local_value(scope, right))
		return compare_with_value(scope, spec, left, right, collation);

	/* Not all of PostgreSQL's other types have commutators. */
	if (is_local_value(scope, left) &&
		class_of_type(getBaseType(exprType((Node *) right))) != CLASS_OPAQUE)
	{
		spec.comparison = commuted[comparison];
		return compare_with_value(scope, spec, right, left, collation);
	}

	if ((first = translate_value(scope, left)) == NULL)
		return NULL;
	return compare_remote(scope, comparison, first,
						  translate_value(scope, right), collation, filter);
}

/*
 * Tells whether a decimal may need more digits than the source's literals
 * have.
 */
static bool
may_outgrow_literals(const Scope *scope, const TestSpec *spec)
{
	return !scope->translator->has_all_types &&
		   spec->range.class == CLASS_DECIMAL &&
		   compared_type(spec) == NUMERICOID &&
		   (!is_bounded(spec->range) ||
			spec->range.size > scope->dialect->limits->decimal_digits);
}

/*
 * Prepares for a parameter whose value has no literal. The test can then only
 * let all rows through, so where everyday values are like that, it must be a
 * filter and be rechecked.
 */
static bool
allow_for_unfit_values(Scope *scope, const TestSpec *spec)
{
	const Limits *limits = scope->dialect->limits;
	const char *reason;

	if (may_outgrow_literals(scope, spec) &&
		(!spec->filter || limits->decimal_digits <= DBL_DIG))
		reason = "the source cannot express every number";
	else if (limits->misses_high_characters &&
			 class_of_type(compared_type(spec)) == CLASS_TEXT)
		reason = "the source cannot search for every character";
	else
		return true;

	if (!spec->filter)
		return refuse(scope, "%s", reason);
	add_recheck(scope, NIL, reason);
	return true;
}

/*
 * Writes the test now if its value is a constant, and otherwise leaves a
 * placeholder. A test that needs the session's time zone gets a placeholder
 * too, since a cached plan outlives a change of zone.
 */
RemoteExpr *
finish_test(Scope *scope, ValueTest *test, Expr *value)
{
	int parameter;

	Assert(test->exact != NIL || test->bare != NIL);
	Assert(test->bare == NIL || test->spec.filter);

	if (IsA(value, Const))
	{
		Sql *sql = value_test_sql(scope->translation->product, test,
								  ((Const *) value)->constvalue,
								  ((Const *) value)->constisnull);

		if (sql == NULL)
			return refuse(scope, "the source cannot express the value");
		if (!crosses_time_zone(&test->spec))
			return remote_condition(sql);
	}

	if (!allow_for_unfit_values(scope, &test->spec) ||
		(parameter = add_parameter(scope, value)) == NO_PARAMETER)
		return NULL;
	test->spec.is_rechecked = test->spec.filter && scope->inexact != NULL;
	return remote_condition(test_placeholder(parameter, test));
}

/* Refuses a test whose values have no literals at the source. */
static bool
can_send_values(Scope *scope, const TestSpec *spec)
{
	if (scope->translator->sends_type(compared_type(spec)) &&
		(scope->translator->has_all_types ||
		 has_rule(scope, OP_LITERAL, spec->range.class)))
		return true;

	refuse(scope, "values of type %s are never sent",
		   format_type_be(spec->value_type));
	return false;
}

/* Tells whether an operand is a whole column with TYPE_TAKES_UNTYPED. */
static bool
takes_untyped_literals(const RemoteExpr *operand)
{
	const ColumnUse *use = operand->use;
	const TypeRule *rule = use != NULL ? use->column->mapped.rule : NULL;

	return rule != NULL && (rule->flags & TYPE_TAKES_UNTYPED) &&
		   equal(operand->sql, sql_fill1(rule->value, use->name));
}

/* Sets the test's exact and bare operands. Returns false if neither serves. */
static bool
choose_operands(Scope *scope, ValueTest *test, const RemoteExpr *operand,
				Oid collation)
{
	Comparison comparison = test->spec.comparison;

	test->exact = comparison_key(scope, comparison, operand, collation);
	if (test->spec.filter && operand->bare != NIL &&
		!equal(operand->bare, test->exact) &&
		bare_test_holds(scope, comparison, operand, test->exact))
	{
		const char *column_collation = operand->use->column->collation;

		test->bare = operand->bare;
		test->fit_literal = bare_literal(operand);
		if (has_stored_form(operand))
			test->spec.form = operand->use->column->mapped.form;
		else if (column_collation != NULL &&
				 scope->dialect->fit_literal != NULL)
			test->fit_literal = scope->dialect->fit_literal(column_collation);
	}
	else if (test->spec.filter && comparison == COMPARE_EQUAL &&
			 test->exact != NIL && takes_untyped_literals(operand))
	{
		test->bare = operand->use->name;
		test->spec.bare_kind = BARE_UNTYPED;
		test->fit_literal = operand->use->column->remote_type;
	}
	if (test->exact != NIL)
		return true;
	if (test->bare == NIL || operand->bare_kind == BARE_ROUNDED ||
		operand->gaps.flags != 0)
		return false;

	add_recheck(scope, NIL, scope->translation->refusal);
	return true;
}

/*
 * Refuses a test that may take several conditions, if the source cannot
 * combine them. That goes for a list, and for an instant against a wall time.
 */
static bool
logic_suffices(Scope *scope, const TestSpec *spec, const RemoteExpr *operand)
{
	if (spec->kind != TEST_SCALAR)
		return may_combine(scope,
						   spec->filter && !sql_has_placeholders(operand->sql));
	return !crosses_time_zone(spec) || may_combine(scope, spec->filter);
}

/*
 * Casts a name, such as current_user, or an enum's label to text, which is
 * what the source has. An array of either becomes an array of text.
 */
static Expr *
as_text_value(Expr *value, const TestSpec *spec)
{
	Oid type = compared_type(spec);
	CoerceViaIO *cast;

	if (spec->range.class != CLASS_TEXT ||
		(type != NAMEOID && !type_is_enum(type)))
		return value;

	cast = makeNode(CoerceViaIO);
	cast->arg = value;
	cast->resulttype = spec->kind == TEST_SCALAR ? TEXTOID : TEXTARRAYOID;
	cast->coerceformat = COERCE_IMPLICIT_CAST;
	cast->location = -1;
	return (Expr *) cast;
}

/* Completes the spec, and returns the value in the type that it is sent in. */
static Expr *
describe_test(TestSpec *spec, const RemoteExpr *operand, Expr *value)
{
	spec->range = operand->range;
	spec->operand_type = operand->type;
	spec->encoding = operand->range.class == CLASS_TEXT ? operand->encoding : 0;
	spec->bare_kind = operand->bare_kind;
	spec->gaps = operand->gaps;
	spec->is_zoned = operand->is_zoned;
	spec->value_type = getBaseType(exprType((Node *) value));

	value = as_text_value(value, spec);
	spec->value_type = getBaseType(exprType((Node *) value));
	return value;
}

/* Does the work of test_against_value for the expression as it stands. */
static RemoteExpr *
test_operand(Scope *scope, TestSpec spec, Expr *remote, Expr *value,
			 Oid collation)
{
	RemoteExpr *operand = without_casts(translate_ordinal(scope, remote));
	ValueTest test = {spec};

	if (operand == NULL)
		return NULL;

	value = describe_test(&test.spec, operand, value);
	if (!logic_suffices(scope, &test.spec, operand) ||
		!collation_equates_bytes(scope, collation) ||
		!can_send_values(scope, &test.spec) ||
		!choose_operands(scope, &test, operand, collation))
		return NULL;
	return finish_test(scope, &test, value);
}

/*
 * Returns a superset of an equality with lower(column) or upper(column) that
 * the column's index can serve, because it ignores case.  Returns NULL if there
 * is none.
 */
static RemoteExpr *
search_ignoring_case(Scope *scope, TestSpec spec, Expr *call, Expr *value)
{
	bool is_lower = calls(call, F_LOWER_TEXT);
	ValueTest test = {spec};
	RemoteExpr *column;

	if (scope->dialect->caseless_literal == NULL || !spec.filter ||
		spec.comparison != COMPARE_EQUAL || spec.kind == TEST_ALL ||
		!(is_lower || calls(call, F_UPPER_TEXT)) ||
		GetDatabaseEncoding() != PG_UTF8 ||
		!collation_cases_ascii(scope, exprInputCollation((Node *) call)))
		return NULL;

	test.spec.case_change = is_lower ? OP_LOWER : OP_UPPER;
	column = without_casts(translate_value(scope, argument_of(call, 0)));
	if (column == NULL || column->bare == NIL || column->gaps.flags != 0 ||
		column->range.class != CLASS_TEXT ||
		column->use->column->collation == NULL ||
		!collation_keeps_length(test.spec.case_change,
								exprInputCollation((Node *) call)))
		return NULL;

	test.bare = column->bare;
	test.fit_literal =
		scope->dialect->caseless_literal(column->use->column->collation);
	value = describe_test(&test.spec, column, value);
	if (test.fit_literal == NULL || (compared_type(&test.spec) != TEXTOID &&
									 compared_type(&test.spec) != VARCHAROID))
		return NULL;
	return finish_test(scope, &test, value);
}

/*
 * Translates a test of a remote expression against a local value or array. The
 * caller sets the spec's kind, comparison and filter position.
 */
RemoteExpr *
test_against_value(Scope *scope, TestSpec spec, Expr *remote, Expr *value,
				   Oid collation)
{
	RemoteExpr *search = search_ignoring_case(scope, spec, remote, value);
	Scope found = *scope;
	RemoteExpr *test;

	if (search == NULL)
		return test_operand(scope, spec, remote, value, collation);

	/* At the top of the condition, the rechecks would defeat the index. */
	found.rechecks = NIL;
	if ((test = test_operand(&found, spec, remote, value, collation)) == NULL)
		return NULL;
	scope->inexact = found.inexact;
	return remote_condition(
		sql_fill2("($1 AND $2)", search->sql,
				  sql_combine(lcons(test->sql, found.rechecks), true)));
}

static RemoteExpr *translate_each_element(Scope *scope, ScalarArrayOpExpr *expr,
										  bool filter);

/* Translates IN, ANY and ALL over an array. */
RemoteExpr *
translate_array_test(Scope *scope, ScalarArrayOpExpr *expr, bool filter)
{
	TestSpec spec = {expr->useOr ? TEST_ANY : TEST_ALL, .filter = filter};

	if (!comparison_of(expr->opno, &spec.comparison))
		return translate_each_element(scope, expr, filter);
	if (!name_is_allowed(scope, comparison_symbols[spec.comparison]) ||
		!name_is_allowed(scope, "in"))
		return NULL;

	if (!is_local_value(scope, lsecond(expr->args)))
		return scope->translator->other_node(scope, (Expr *) expr);
	return test_against_value(scope, spec, linitial(expr->args),
							  lsecond(expr->args), expr->inputcollid);
}

/* This is the most elements of an array that get a test each. */
#define MAX_EXPANDED_ELEMENTS 100

/* Compares one pair of a row comparison's fields. */
static Sql *
compare_fields(Scope *scope, const RowCompareExpr *row, int field,
			   Comparison comparison, bool filter)
{
	RemoteExpr *test = translate_comparison(
		scope, comparison,
		list_make2(list_nth(row->largs, field), list_nth(row->rargs, field)),
		list_nth_oid(row->inputcollids, field), filter);

	return test != NULL ? test->sql : NULL;
}

/*
 * Translates a row comparison from one field onward. (a, b) > (x, y) is sent
 * as a >= x AND (a > x OR b > y), so that an index on a can serve it. In a
 * filter, a >= x alone will do as a superset.
 */
static Sql *
compare_fields_from(Scope *scope, const RowCompareExpr *row, int field,
					bool filter)
{
	Comparison comparison;
	bool ascends;
	Sql *bound;
	Sql *decided;
	Sql *rest = NULL;

	if (!comparison_of(list_nth_oid(row->opnos, field), &comparison))
		return refuse(scope, "the operator is not built in");
	if (!name_is_allowed(scope, comparison_symbols[comparison]))
		return NULL;
	if (field == list_length(row->opnos) - 1)
		return compare_fields(scope, row, field, comparison, filter);

	ascends = comparison == COMPARE_GREATER || comparison == COMPARE_AT_LEAST;
	bound =
		compare_fields(scope, row, field,
					   ascends ? COMPARE_AT_LEAST : COMPARE_AT_MOST, filter);
	decided = compare_fields(scope, row, field,
							 ascends ? COMPARE_GREATER : COMPARE_LESS, filter);
	if (bound == NULL || decided == NULL)
		return NULL;

	if (descend(scope))
	{
		rest = compare_fields_from(scope, row, field + 1, filter);
		scope->translation->depth--;
	}
	if (rest != NULL)
		return sql_fill3("($1 AND ($2 OR $3))", bound, decided, rest);
	if (!filter)
		return NULL;

	add_recheck(scope, NIL, scope->translation->refusal);
	return bound;
}

RemoteExpr *
translate_row_comparison(Scope *scope, RowCompareExpr *row, bool filter)
{
	if (!may_combine(scope, filter))
		return NULL;
	return remote_condition(compare_fields_from(scope, row, 0, filter));
}

/* Returns an array's elements, or NIL unless the query spells them out. */
List *
array_elements(Expr *expr)
{
	const Const *constant = (Const *) expr;
	List *elements = NIL;
	ArrayType *array;
	ArrayIterator iterator;
	int16 length;
	bool by_value;
	Datum value;
	bool isnull;

	if (IsA(expr, ArrayExpr) && !((ArrayExpr *) expr)->multidims)
		return ((ArrayExpr *) expr)->elements;
	if (!IsA(expr, Const) || constant->constisnull)
		return NIL;

	array = DatumGetArrayTypeP(constant->constvalue);
	get_typlenbyval(ARR_ELEMTYPE(array), &length, &by_value);
	iterator = array_create_iterator(array, 0, NULL);
	while (list_length(elements) <= MAX_EXPANDED_ELEMENTS &&
		   array_iterate(iterator, &value, &isnull))
		elements = lappend(elements, makeConst(ARR_ELEMTYPE(array), -1,
											   constant->constcollid, length,
											   value, isnull, by_value));
	return elements;
}

/* Expands ANY or ALL with an operator such as LIKE into an OR or an AND. */
static RemoteExpr *
translate_each_element(Scope *scope, ScalarArrayOpExpr *expr, bool filter)
{
	List *tests = NIL;

	foreach_ptr(Expr, element, array_elements(lsecond(expr->args)))
		tests = lappend(tests, make_opclause(expr->opno, BOOLOID, false,
											 linitial(expr->args), element,
											 InvalidOid, expr->inputcollid));

	if (tests == NIL || list_length(tests) > MAX_EXPANDED_ELEMENTS)
		return scope->translator->has_all_types
				   ? scope->translator->other_node(scope, (Expr *) expr)
				   : refuse(
						 scope,
						 "operator %s is sent with ANY or ALL only for a short list",
						 get_opname(expr->opno));
	return translate_bool(
		scope,
		(BoolExpr *) makeBoolExpr(expr->useOr ? OR_EXPR : AND_EXPR, tests, -1),
		filter);
}
