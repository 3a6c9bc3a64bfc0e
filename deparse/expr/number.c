/*-------------------------------------------------------------------------
 *
 * number.c
 *	  Arithmetic and rounding.
 *
 * Each number carries a bound on its digits. An operation is sent only if the
 * bound on its result fits the source's types, so the source never rounds or
 * wraps.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/numeric.h"

/* Every integer of this many digits fits in 64 bits. */
#define SAFE_INTEGER_DIGITS 18

/* Refuses a decimal range that is too wide for the source. Others pass. */
bool
decimal_fits(Scope *scope, ValueRange range)
{
	const Limits *limits = scope->dialect->limits;

	if (range.class != CLASS_DECIMAL ||
		(is_bounded(range) && range.size <= limits->decimal_digits &&
		 (limits->decimal_scale == 0 || range.scale <= limits->decimal_scale)))
		return true;

	refuse(scope, "the result may have more digits than the source keeps");
	return false;
}

/* Tells whether a result of this range would wrap without OP_LONG_DECIMAL. */
bool
is_long_decimal(const Scope *scope, ValueRange range)
{
	int most = scope->dialect->limits->short_digits;

	return most > 0 && range.class == CLASS_DECIMAL && range.size > most;
}

/* Widens an operand so that a result of this range does not wrap. */
RemoteExpr *
with_room_for(Scope *scope, RemoteExpr *number, ValueRange range)
{
	RemoteExpr *result;

	if (!is_long_decimal(scope, range))
		return number;
	if (!decimal_fits(scope, range))
		return NULL;

	result = with_sql(number, apply_rule(scope, OP_LONG_DECIMAL, CLASS_DECIMAL,
										 list_make1(number->sql)));
	if (result != NULL)
		result->shown_scale = number->shown_scale;
	return result;
}

/* Widens a number for a comparison, which brings both to the larger scale. */
RemoteExpr *
with_room_to_compare(Scope *scope, RemoteExpr *number, ValueRange other)
{
	ValueRange range = {CLASS_DECIMAL, 0,
						Max(number->range.scale, other.scale)};

	if (!(other.class & CLASSES_EXACT_NUMBER) ||
		number->range.scale == other.scale)
		return number;
	range.size =
		Max(whole_digits(number->range), whole_digits(other)) + range.scale;
	return with_room_for(scope, number, range);
}

/*
 * Refuses a result that the source could round or wrap. An integer that may
 * overflow is allowed if the source reports that, and gets bigint's range.
 */
static bool
result_fits(Scope *scope, ValueRange *range)
{
	if (range->class != CLASS_INT ||
		(is_bounded(*range) && range->size <= SAFE_INTEGER_DIGITS))
		return decimal_fits(scope, *range);

	*range = range_of_type(INT8OID);
	if (dialect_has(scope->dialect, FEATURE_OVERFLOW_ERRORS))
		return true;

	refuse(scope, "the result may overflow, which the source would not report");
	return false;
}

/* Returns the range of a product, or else of a sum, of two numbers. */
static ValueRange
combined_range(Operation operation, ValueRange left, ValueRange right)
{
	ValueRange range = {left.class == right.class ? left.class : CLASS_DECIMAL,
						UNBOUNDED, UNBOUNDED};

	if (!is_bounded(left) || !is_bounded(right))
		return range;

	if (operation == OP_MULTIPLY)
	{
		/* Some sources give a product of decimals a spare digit. */
		range.scale = left.scale + right.scale;
		range.size = left.size + right.size + (range.class == CLASS_DECIMAL);
	}
	else
	{
		range.scale = Max(left.scale, right.scale);
		range.size =
			Max(whole_digits(left), whole_digits(right)) + 1 + range.scale;
	}
	return range;
}

/*
 * Narrows a product's range if the source fails when it has too many digits.
 */
static ValueRange
checked_product(const Limits *limits, ValueRange range)
{
	if (range.class == CLASS_DECIMAL && is_bounded(range) &&
		limits->product_scale > 0 && range.scale <= limits->product_scale)
		range.size = Min(range.size, limits->decimal_digits);
	return range;
}

/*
 * Returns the digits before the point in the source's type for an exact
 * number. An integer counts as a BIGINT, or as the widest decimal if it may be
 * a sum.
 */
static int
typed_whole_digits(const Limits *limits, ValueRange range)
{
	int bigint_digits = range_of_type(INT8OID).size;

	if (range.class == CLASS_INT)
		return range.size > bigint_digits ? limits->decimal_digits
										  : bigint_digits + 1;
	return Min(range.size, limits->decimal_digits) - range.scale;
}

/* Tells whether two numbers have no common type that holds them both. */
bool
comparison_would_round(const Limits *limits, ValueRange left, ValueRange right)
{
	int widest;

	if (!limits->rounds_comparisons || left.scale == right.scale ||
		((left.class | right.class) & ~CLASSES_EXACT_NUMBER))
		return false;
	if (left.size == UNBOUNDED || right.size == UNBOUNDED)
		return true;

	widest = Max(typed_whole_digits(limits, left),
				 typed_whole_digits(limits, right));
	return widest + Max(left.scale, right.scale) > limits->decimal_digits;
}

/* Applies an arithmetic rule whose result has the given range. */
static RemoteExpr *
compute(Scope *scope, Operation operation, List *args, Oid type,
		ValueRange range)
{
	RemoteExpr *result;

	if (!result_fits(scope, &range) ||
		(linitial(args) = with_room_for(scope, linitial(args), range)) == NULL)
		return NULL;
	result = remote_expr(
		apply_rule(scope, operation, range.class, sql_of_each(args)), type,
		range);
	if (result != NULL)
		result->may_be_minus_zero =
			(range.class & CLASSES_FLOAT) && operation != OP_ABS;
	return result;
}

/* Translates two operands. A real beside a double is widened first. */
static List *
translate_pair(Scope *scope, const Call *call)
{
	List *args = translate_operands(scope, call->args);

	if (args == NIL || call->type != FLOAT8OID)
		return args;

	args = list_make2(cast_to(scope, linitial(args), FLOAT8OID),
					  cast_to(scope, lsecond(args), FLOAT8OID));
	return list_member_ptr(args, NULL) ? NIL : args;
}

/* Tells whether one term of a sum always shows at least the other's decimals. */
static bool
decides_scale(const RemoteExpr *term, const RemoteExpr *other)
{
	return !term->scale_varies && other->shows_no_more &&
		   is_bounded(term->range) && is_bounded(other->range) &&
		   term->range.scale >= other->range.scale;
}

/* Derives the decimals that a result shows from those of its operands. */
static void
combine_shown_scales(RemoteExpr *result, Operation operation,
					 const RemoteExpr *left, const RemoteExpr *right)
{
	if ((operation == OP_ADD || operation == OP_SUBTRACT) &&
		(decides_scale(left, right) || decides_scale(right, left)))
		return;

	result->scale_varies = left->scale_varies || right->scale_varies;
	if (result->scale_varies && shown_scale(left) && shown_scale(right))
		result->shown_scale = sql_fill2(
			operation == OP_MULTIPLY ? "($1 + $2)"
									 : "CASE WHEN $1 > $2 THEN $1 ELSE $2 END",
			shown_scale(left), shown_scale(right));
}

/* Applies a binary operator to its translated operands. */
static RemoteExpr *
compute_pair(Scope *scope, const Call *call, List *args)
{
	const RemoteExpr *left = linitial(args);
	const RemoteExpr *right = lsecond(args);
	ValueRange range =
		combined_range(call->operation, left->range, right->range);
	RemoteExpr *result;

	/* Neither the bits of two integers nor their remainder can overflow. */
	if (range.class == CLASS_INT &&
		(call->operation == OP_BIT_AND || call->operation == OP_BIT_OR ||
		 call->operation == OP_MODULO))
	{
		range.size = Min(range.size, range_of_type(INT8OID).size);
		return remote_expr(
			apply_rule(scope, call->operation, CLASS_INT, sql_of_each(args)),
			call->type, range);
	}

	if (call->operation == OP_MULTIPLY)
		range = checked_product(scope->dialect->limits, range);
	result = compute(scope, call->operation, args, call->type, range);
	if (result != NULL)
		combine_shown_scales(result, call->operation, left, right);
	return result;
}

RemoteExpr *
numeric_literal(Scope *scope, Datum value)
{
	return translate_value(scope, (Expr *) makeConst(NUMERICOID, -1, InvalidOid,
													 -1, value, false, false));
}

/* Multiplies a decimal, which may have been refused, by a constant. */
RemoteExpr *
multiply_by(Scope *scope, RemoteExpr *number, Datum factor)
{
	Call product = {.operation = OP_MULTIPLY, .type = NUMERICOID};
	RemoteExpr *literal = numeric_literal(scope, factor);

	if (number == NULL || literal == NULL)
		return NULL;
	return compute_pair(scope, &product, list_make2(number, literal));
}

static RemoteExpr *
translate_arithmetic(Scope *scope, const Call *call)
{
	List *args = translate_pair(scope, call);

	return args != NIL ? compute_pair(scope, call, args) : NULL;
}

static bool
is_zero(const Const *constant)
{
	int64 integer;

	if (constant_integer((Expr *) unconstify(Const *, constant), &integer))
		return integer == 0;
	if (constant->consttype == FLOAT4OID)
		return DatumGetFloat4(constant->constvalue) == 0;
	if (constant->consttype == FLOAT8OID)
		return DatumGetFloat8(constant->constvalue) == 0;
	return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow,
											  constant->constvalue)) == 0;
}

/* Returns false for a constant other than zero, and for NULLIF(x, 0). */
bool
may_be_zero(Expr *divisor)
{
	if (IsA(divisor, NullIfExpr))
	{
		const Const *excluded = lsecond(((NullIfExpr *) divisor)->args);

		return !IsA(excluded, Const) || excluded->constisnull ||
			   !is_zero(excluded);
	}
	return !IsA(divisor, Const) ||
		   (!((Const *) divisor)->constisnull && is_zero((Const *) divisor));
}

/*
 * Translates / and %. Rows with a zero divisor are let through, so that
 * PostgreSQL raises the error.
 */
static RemoteExpr *
translate_division(Scope *scope, const Call *call)
{
	List *args = translate_pair(scope, call);
	const RemoteExpr *left;
	const RemoteExpr *right;
	int64 divisor;

	if (args == NIL)
		return NULL;

	left = linitial(args);
	right = lsecond(args);
	if (may_be_zero(lsecond(call->args)))
		add_recheck(scope, sql_fill1("$1 = 0", right->sql),
					"the divisor may be zero");

	if (call->operation == OP_MODULO)
		return compute_pair(scope, call, args);
	if ((left->range.class | right->range.class) & CLASS_DECIMAL)
		return refuse(scope, "the source would not divide these as integers");

	/* Only a divisor of -1 can make an integer overflow. */
	if (constant_integer(lsecond(call->args), &divisor) && divisor != -1)
		return remote_expr(
			apply_rule(scope, OP_DIVIDE, CLASS_INT, sql_of_each(args)),
			call->type, left->range);
	return compute(scope, OP_DIVIDE, args, call->type, left->range);
}

/* Translates negation and abs. */
static RemoteExpr *
translate_sign(Scope *scope, const Call *call)
{
	RemoteExpr *arg = translate_operand(scope, linitial(call->args));
	RemoteExpr *result;

	if (arg == NULL)
		return NULL;

	result = compute(scope, call->operation, list_make1(arg), call->type,
					 arg->range);
	if (result != NULL)
	{
		result->scale_varies = arg->scale_varies;
		result->shown_scale = arg->shown_scale;
	}
	return result;
}

/* Applies a rounding rule, for a result with "scale" decimals. */
RemoteExpr *
round_to(Scope *scope, Operation operation, RemoteExpr *arg, int64 scale)
{
	ValueRange range = {CLASS_DECIMAL, 0, (int) scale};

	if (arg == NULL || !decimal_fits(scope, arg->range))
		return NULL;
	if (scale < 0 || scale > scope->dialect->limits->decimal_digits)
		return refuse(scope, "the source cannot round to that place");

	range.size = whole_digits(arg->range) + 1 + range.scale;
	return compute(
		scope, operation,
		list_make2(arg, integer_literal(Min(scale, arg->range.scale))),
		NUMERICOID, range);
}

/* Translates round, trunc, floor, ceil and sign. */
static RemoteExpr *
translate_rounding(Scope *scope, const Call *call)
{
	int64 scale = 0;

	if (list_length(call->args) > 1 &&
		!constant_integer(lsecond(call->args), &scale))
		return refuse(scope, "the number of decimals is not a constant");
	return round_to(scope, call->operation,
					translate_operand(scope, linitial(call->args)), scale);
}

/*
 * Translates floor.  Dashboards bucket time by floor(extract(epoch FROM t) / n),
 * which a source can do in integers.
 */
static RemoteExpr *
translate_floor(Scope *scope, const Call *call)
{
	int64 seconds;
	Expr *time = match_epoch_quotient(linitial(call->args), &seconds);

	if (time != NULL && name_is_allowed(scope, "extract"))
		return cast_to(scope,
					   time_bucket(scope, time, seconds * USECS_PER_SEC, 0),
					   call->type);
	if (call->type != NUMERICOID)
		return refuse(scope, "%s has no exact form of floor for floats",
					  scope->dialect->name);
	return translate_rounding(scope, call);
}

/* Translates a cast to numeric(p,s), which rounds and may overflow. */
static RemoteExpr *
translate_numeric_typmod(Scope *scope, const Call *call)
{
	int64 typmod;
	int room;
	RemoteExpr *result;

	if (!constant_integer(lsecond(call->args), &typmod) || typmod < VARHDRSZ)
		return refuse(scope, "the precision is not a constant");

	room =
		numeric_precision_of((int32) typmod) - numeric_scale_of((int32) typmod);
	result = round_to(scope, OP_ROUND,
					  translate_operand(scope, linitial(call->args)),
					  numeric_scale_of((int32) typmod));
	if (result == NULL || whole_digits(result->range) <= room)
		return result;
	if (room < 0)
		return refuse(scope, "the source cannot round to that place");

	add_recheck(scope,
				sql_fill2("$1 >= $2 OR $1 <= -$2", result->sql,
						  sql_text(psprintf("1%.*d", room, 0))),
				"the cast may be out of range");
	return result;
}

#define INTEGER_FORMS(name) \
	F_INT2##name, F_INT4##name, F_INT8##name, F_INT24##name, F_INT42##name, \
		F_INT28##name, F_INT82##name, F_INT48##name, F_INT84##name
#define DOUBLE_FORMS(name) F_FLOAT8##name, F_FLOAT48##name, F_FLOAT84##name

/* clang-format off */
const FunctionFamily number_functions[] = {
	{translate_numeric_typmod, OP_ROUND, {F_NUMERIC_NUMERIC_INT4}},
	{translate_arithmetic, OP_ADD,
	 {INTEGER_FORMS(PL), DOUBLE_FORMS(PL), F_NUMERIC_ADD}},
	{translate_arithmetic, OP_SUBTRACT,
	 {INTEGER_FORMS(MI), DOUBLE_FORMS(MI), F_NUMERIC_SUB}},
	{translate_arithmetic, OP_MULTIPLY,
	 {INTEGER_FORMS(MUL), DOUBLE_FORMS(MUL), F_NUMERIC_MUL}},
	{translate_arithmetic, OP_BIT_AND, {F_INT2AND, F_INT4AND, F_INT8AND}},
	{translate_arithmetic, OP_BIT_OR, {F_INT2OR, F_INT4OR, F_INT8OR}},
	{translate_division, OP_DIVIDE, {INTEGER_FORMS(DIV), DOUBLE_FORMS(DIV)}},
	{translate_quotient, OP_DIVIDE, {F_NUMERIC_DIV}},
	{translate_division, OP_MODULO,
	 {F_INT2MOD, F_INT4MOD, F_INT8MOD, F_MOD_INT2_INT2, F_MOD_INT4_INT4,
	  F_MOD_INT8_INT8, F_NUMERIC_MOD, F_MOD_NUMERIC_NUMERIC}},
	{translate_sign, OP_NEGATE,
	 {F_INT2UM, F_INT4UM, F_INT8UM, F_FLOAT4UM, F_FLOAT8UM, F_NUMERIC_UMINUS}},
	{translate_sign, OP_ABS,
	 {F_ABS_INT2, F_ABS_INT4, F_ABS_INT8, F_ABS_FLOAT4, F_ABS_FLOAT8,
	  F_ABS_NUMERIC}},
	{translate_rounding, OP_SIGN, {F_SIGN_NUMERIC}},
	{translate_rounding, OP_CEIL, {F_CEIL_NUMERIC, F_CEILING_NUMERIC}},
	{translate_floor, OP_FLOOR, {F_FLOOR_NUMERIC, F_FLOOR_FLOAT8}},
	{translate_rounding, OP_ROUND, {F_ROUND_NUMERIC_INT4}},
	{translate_rounding, OP_TRUNC, {F_TRUNC_NUMERIC_INT4}},
	{NULL},
};
/* clang-format on */
