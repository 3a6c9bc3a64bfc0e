/*-------------------------------------------------------------------------
 *
 * text.c
 *	  Functions of text, pattern matching, and members of JSON.
 *
 * Only PostgreSQL has PostgreSQL's regular expressions. Any source can still
 * be asked for the text that begins as all matches must.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/deparse.h"
#include "deparse/expr/translator.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#define MAX_JSON_KEYS 16

/* Refuses in a SQL_ASCII database, which counts bytes and not characters. */
static bool
counts_characters(Scope *scope)
{
	if (GetDatabaseEncoding() != PG_SQL_ASCII)
		return true;

	refuse(scope, "the local database has no encoding");
	return false;
}

/* Translates length, octet_length and position. */
static RemoteExpr *
translate_measure(Scope *scope, const Call *call)
{
	if (call->function == F_OCTET_LENGTH_TEXT &&
		GetDatabaseEncoding() != PG_UTF8)
		return refuse(scope, "the local database is not in UTF-8");
	if (!counts_characters(scope))
		return NULL;
	return apply_operation(scope, call->operation,
						   translate_operands(scope, call->args), call->type);
}

/* Returns a bound on the length of an edit's result. */
static int
edited_size(Operation operation, List *args)
{
	int64 size = ((RemoteExpr *) linitial(args))->range.size;
	int64 other = ((RemoteExpr *) llast(args))->range.size;

	if (size == UNBOUNDED || other == UNBOUNDED)
		return UNBOUNDED;
	if (operation == OP_CONCAT)
		size += other;
	else if (operation == OP_REPLACE)
		size *= Max(other, 1);
	return size <= PG_INT32_MAX ? (int) size : UNBOUNDED;
}

/* Translates ||, replace and the trims. */
static RemoteExpr *
translate_text_edit(Scope *scope, const Call *call)
{
	int limit = scope->dialect->limits->computed_size;
	bool grows = call->operation == OP_CONCAT || call->operation == OP_REPLACE;
	List *args = translate_operands(scope, call->args);
	RemoteExpr *result = apply_operation(scope, call->operation, args, TEXTOID);

	if (result == NULL)
		return NULL;

	/* With nothing to replace, some sources never look at the replacement. */
	if (call->operation == OP_REPLACE &&
		constant_text(lthird(call->args)) == NULL)
		result->sql =
			sql_fill2("CASE WHEN $1 IS NOT NULL THEN $2 END",
					  ((RemoteExpr *) lthird(args))->sql, result->sql);

	result->range.size = edited_size(call->operation, args);
	if (grows && limit > 0 &&
		(result->range.size == UNBOUNDED || result->range.size > limit))
		add_recheck(scope,
					sql_fill2("$1 IS NULL AND $2 IS NOT NULL", result->sql,
							  ((RemoteExpr *) linitial(args))->sql),
					"the result may be longer than the source computes");
	return result;
}

/* Translates lower or upper of an expression. */
static RemoteExpr *
change_case(Scope *scope, Operation operation, Expr *arg, Oid collation)
{
	RemoteExpr *text;
	RemoteExpr *result;

	if (!function_is_allowed(scope, operation_name(operation)) ||
		!collation_cases_ascii(scope, collation) ||
		(text = translate_operand(scope, arg)) == NULL)
		return NULL;

	result = apply_operation(scope, operation, list_make1(text), TEXTOID);
	if (result != NULL)
	{
		result->range = text->range;
		result->foreign_text = text->foreign_text;
		result->encoding = text->encoding;
	}
	return result;
}

static RemoteExpr *
translate_case_change(Scope *scope, const Call *call)
{

	return change_case(scope, call->operation, linitial(call->args),
					   call->collation);
}

/*
 * Translates substring, left and right with constant positions. Sources read a
 * start below 1 as counting from the end, so we adjust it as PostgreSQL does.
 */
static RemoteExpr *
translate_substring(Scope *scope, const Call *call)
{
	bool has_start = call->function != F_LEFT && call->function != F_RIGHT;
	bool has_count = !has_start || list_length(call->args) == 3;
	int64 start = 1;
	int64 count = 0;
	RemoteExpr *text;
	RemoteExpr *result;
	List *args;

	if ((has_start && !constant_integer(lsecond(call->args), &start)) ||
		(has_count && !constant_integer(llast(call->args), &count)) ||
		count < 0)
		return refuse(scope,
					  "the position or length is negative or no constant");
	if (!counts_characters(scope) ||
		(text = translate_operand(scope, linitial(call->args))) == NULL)
		return NULL;

	count = Max(count + Min(start - 1, 0), 0);
	args = list_make1(text);
	if (call->operation != OP_RIGHT)
		args = lappend(args, integer_literal(Max(start, 1)));
	if (has_count)
		args = lappend(args, integer_literal(count));

	result = apply_operation(
		scope, has_count ? call->operation : OP_SUBSTRING_FROM, args, TEXTOID);
	if (result != NULL)
		result->range.size = has_count && (text->range.size == UNBOUNDED ||
										   count < text->range.size)
								 ? (int) count
								 : text->range.size;
	return result;
}

/* Translates the cast to varchar(n), which cuts only if it is explicit. */
static RemoteExpr *
translate_varchar_cast(Scope *scope, const Call *call)
{
	Call left = {F_LEFT, .operation = OP_SUBSTRING};
	const Const *is_explicit = lthird(call->args);
	int64 typmod;
	RemoteExpr *result;

	if (!constant_integer(lsecond(call->args), &typmod) || typmod < VARHDRSZ ||
		!IsA(is_explicit, Const) || !DatumGetBool(is_explicit->constvalue))
		return refuse(scope, "the cast fails for a value that is too long");

	left.args = list_make2(linitial(call->args),
						   make_integer_constant((int32) typmod - VARHDRSZ));
	result = translate_substring(scope, &left);
	return result != NULL ? relabeled(result, VARCHAROID) : NULL;
}

static RemoteExpr *
translate_split_part(Scope *scope, const Call *call)
{
	const char *delimiter = constant_text(lsecond(call->args));
	int64 field;
	List *args;
	RemoteExpr *result;

	if (delimiter == NULL || *delimiter == '\0' ||
		!constant_integer(lthird(call->args), &field) || field < 1)
		return refuse(scope,
					  "the delimiter or the field is not a plain constant");

	args = translate_operands(scope, call->args);
	result = apply_operation(scope, OP_SPLIT_PART, args, TEXTOID);
	if (result != NULL)
		result->range.size = ((RemoteExpr *) linitial(args))->range.size;
	return result;
}

static Expr *
make_text_call(Oid function, Expr *first, Expr *second)
{
	return (Expr *) makeFuncExpr(function, TEXTOID, list_make2(first, second),
								 InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
}

/* Returns an argument of concat as text.  The cast may be refused later. */
static Expr *
printed_argument(Expr *arg)
{
	Oid type = exprType((Node *) arg);
	CoerceViaIO *cast;

	if (type == TEXTOID || type == VARCHAROID)
		return arg;
	if (type == UNKNOWNOID && IsA(arg, Const) && !((Const *) arg)->constisnull)
		return make_text_constant(DatumGetCString(((Const *) arg)->constvalue));

	cast = makeNode(CoerceViaIO);
	cast->arg = arg;
	cast->resulttype = TEXTOID;
	cast->location = -1;
	return (Expr *) cast;
}

/*
 * Translates concat and concat_ws as ||, with the empty string for each NULL.
 * A separator goes before each value, and the first one is then cut off.
 */
static RemoteExpr *
translate_concat(Scope *scope, const Call *call)
{
	bool is_separated = call->function == F_CONCAT_WS;
	const char *separator =
		is_separated ? constant_text(linitial(call->args)) : "";
	Expr *result = NULL;

	if (call->variadic || separator == NULL)
		return refuse(scope, "this form of concat is never sent");

	foreach_ptr(Expr, arg, list_copy_tail(call->args, is_separated ? 1 : 0))
	{
		CoalesceExpr *fallback = makeNode(CoalesceExpr);
		Expr *part = printed_argument(arg);

		if (is_separated)
			part = make_text_call(F_TEXTCAT, linitial(call->args), part);
		if (!IsA(part, Const) || ((Const *) part)->constisnull)
		{
			fallback->coalescetype = TEXTOID;
			fallback->args = list_make2(part, make_text_constant(""));
			part = (Expr *) fallback;
		}
		result =
			result != NULL ? make_text_call(F_TEXTCAT, result, part) : part;
	}
	if (is_separated)
		result =
			make_text_call(F_SUBSTR_TEXT_INT4, result,
						   make_integer_constant(pg_mbstrlen(separator) + 1));
	return translate_value(scope, result);
}

/* Returns the keys that ->, ->>, #> or #>> follow, or NIL unless constant. */
static List *
json_keys(Expr *path)
{
	List *keys = NIL;

	foreach_ptr(Expr, key,
				exprType((Node *) path) == TEXTOID ? list_make1(path)
												   : array_elements(path))
		keys = lappend(keys, constant_text(key));
	return list_member_ptr(keys, NULL) ? NIL : keys;
}

/* Takes one member of a JSON value, by OP_JSON_MEMBER or OP_JSON_TEXT. */
static RemoteExpr *
json_member(Scope *scope, Operation operation, RemoteExpr *document,
			const char *key)
{
	const char *const letters =
		"_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

	/* In a path, a number would also index an array. */
	if (strspn(key, letters) == 0 ||
		key[strspn(key, psprintf("%s0123456789- ", letters))] != '\0')
		return refuse(scope, "a JSON key is not a plain word");

	return apply_operation(
		scope, operation,
		list_make2(document, translate_value(scope, make_text_constant(psprintf(
														"$.\"%s\"", key)))),
		operation == OP_JSON_TEXT ? TEXTOID : JSONBOID);
}

/* Translates ->> and #>>, with any -> and #> that lead up to them. */
static RemoteExpr *
translate_json_text(Scope *scope, const Call *call)
{
	Expr *document = linitial(call->args);
	List *keys = json_keys(lsecond(call->args));
	RemoteExpr *value;

	while (keys != NIL && (calls(document, F_JSONB_OBJECT_FIELD) ||
						   calls(document, F_JSONB_EXTRACT_PATH)))
	{
		List *outer = json_keys(argument_of(document, 1));

		keys = outer != NIL ? list_concat(outer, keys) : NIL;
		document = argument_of(document, 0);
	}

	/* A recheck for each key repeats the keys before it. */
	if (keys == NIL || list_length(keys) > MAX_JSON_KEYS)
		return refuse(scope, "the JSON path is not a short constant");

	value = translate_operand(scope, document);
	foreach_ptr(char, key, keys)
		value = json_member(scope,
							foreach_current_index(key) + 1 < list_length(keys)
								? OP_JSON_MEMBER
								: OP_JSON_TEXT,
							value, key);
	return value;
}

static bool
is_negated(Oid function)
{
	return function == F_TEXTNLIKE || function == F_TEXTICNLIKE ||
		   function == F_BPCHARNLIKE || function == F_BPCHARICNLIKE;
}

bool
like_ignores_case(Oid function)
{
	return function == F_TEXTICLIKE || function == F_TEXTICNLIKE ||
		   function == F_BPCHARICLIKE || function == F_BPCHARICNLIKE;
}

/*
 * Tells whether a pattern matches a char(n) alike with and without its
 * padding. PostgreSQL matches with it, and the source does not see it.
 */
static bool
ignores_padding(const Call *call)
{
	const char *pattern = constant_text(lsecond(call->args));

	return pattern != NULL && strpbrk(pattern, " _\\") == NULL &&
		   pattern[0] != '\0' && pattern[strlen(pattern) - 1] == '%';
}

/*
 * Tells whether "_" might match one byte at the source. Its encoding may be
 * SQL_ASCII, which is among those that we do not tell apart.
 */
static bool
may_count_bytes(const Call *call, const RemoteExpr *text)
{
	const char *pattern = constant_text(lsecond(call->args));

	return text->foreign_text && text->encoding == 0 &&
		   call->function != F_STARTS_WITH &&
		   (pattern == NULL || strchr(pattern, '_') != NULL);
}

/* Tells whether a pattern needs no escape.  "%" may occur if it is a wildcard. */
static bool
is_plain_pattern(const Scope *scope, const char *text, bool has_wildcards)
{
	const char *specials = scope->dialect->syntax->like_specials;

	if (text == NULL || !has_rule(scope, OP_PLAIN_LIKE, CLASS_TEXT))
		return false;
	for (const char *c = text; *c != '\0'; c++)
	{
		if (*c == '%' ? !has_wildcards
					  : strchr("_\\!", *c) != NULL ||
							(specials != NULL && strchr(specials, *c) != NULL))
			return false;
	}
	return true;
}

/* Chooses the kind of ValueTest.  A plain prefix is made into a pattern. */
static TestKind
test_kind(const Scope *scope, const Call *call, Expr **pattern)
{
	const char *text = constant_text(*pattern);
	bool is_prefix = call->function == F_STARTS_WITH;

	if (!is_plain_pattern(scope, text, !is_prefix))
		return is_prefix ? TEST_STARTS_WITH : TEST_LIKE;
	if (is_prefix)
		*pattern = make_text_constant(psprintf("%s%%", text));
	return TEST_PLAIN_LIKE;
}

/*
 * Returns lower(pattern), since ILIKE is LIKE with both sides in lower case.
 */
static Expr *
lowered(Expr *pattern, Oid collation)
{
	FuncExpr *call = makeFuncExpr(F_LOWER_TEXT, TEXTOID, list_make1(pattern),
								  collation, collation, COERCE_EXPLICIT_CALL);

	return (Expr *) eval_const_expressions(NULL, (Node *) call);
}

/* Tells whether OP_LOOSE_LIKE holds under a column's collation. */
static bool
finds_prefixes(const Scope *scope, const ColumnMetadata *column)
{
	const Dialect *dialect = scope->dialect;

	return has_rule(scope, OP_LOOSE_LIKE, CLASS_TEXT) &&
		   (dialect->finds_prefixes == NULL ||
			(column->collation != NULL &&
			 dialect->finds_prefixes(column->collation)));
}

/* Sets the test's exact and bare operands. Returns false if neither serves. */
static bool
choose_operands(Scope *scope, ValueTest *test, RemoteExpr *text)
{
	const Rule *rule = find_rule(
		scope, test->spec.kind == TEST_PLAIN_LIKE ? OP_PLAIN_LIKE : OP_LIKE,
		CLASS_TEXT);

	if (test->spec.filter && text->bare != NIL &&
		(rule == NULL || text->use->column->indexed) &&
		finds_prefixes(scope, text->use->column))
		test->bare = text->bare;

	if (rule != NULL)
	{
		/* The pattern may not be known yet, so a recheck sees only the text. */
		if (rule->recheck != NULL)
			add_recheck(scope, sql_fill1(rule->recheck, text->sql),
						"like differs at the source for some values");
		test->exact = text->foreign_text ? equality_key(scope, text, InvalidOid)
										 : text->sql;
		return test->exact != NIL;
	}

	if (test->bare != NIL)
		add_recheck(scope, NIL, scope->translation->refusal);
	return test->bare != NIL;
}

/* Translates LIKE, ILIKE and starts_with against a local pattern. */
static RemoteExpr *
translate_like(Scope *scope, const Call *call)
{
	bool folds = like_ignores_case(call->function);
	bool padded = exprType(linitial(call->args)) == BPCHAROID;
	Expr *pattern = lsecond(call->args);
	ValueTest test = {{.value_type = TEXTOID,
					   .filter = call->filter && !is_negated(call->function)}};
	RemoteExpr *text;
	RemoteExpr *result;

	if (folds && !name_is_allowed(scope, "ilike"))
		return NULL;
	if (!is_local_value(scope, pattern))
		return refuse(scope, "the pattern is not a value");
	if (GetDatabaseEncoding() == PG_SQL_ASCII)
		return refuse(scope, "the local database has no encoding");
	if (padded && (folds || !scope->translator->has_all_types) &&
		!ignores_padding(call))
		return refuse(scope, "the pattern may match the padding of char(n)");

	text = folds ? change_case(scope, OP_LOWER, linitial(call->args),
							   call->collation)
				 : without_casts(translate_value(scope, linitial(call->args)));
	if (text == NULL)
		return NULL;
	if (may_count_bytes(call, text))
		return refuse(scope, "the source may take a byte for a character");
	if (folds)
		pattern = lowered(pattern, call->collation);

	test.spec.encoding = text->encoding;
	test.spec.kind = test_kind(scope, call, &pattern);
	if (!choose_operands(scope, &test, text) ||
		(result = finish_test(scope, &test, pattern)) == NULL)
		return NULL;
	if (is_negated(call->function))
		result->sql = sql_fill1("(NOT $1)", result->sql);
	return result;
}

/*
 * Returns a superset of a regular expression's matches, or NULL if they have
 * no prefix in common.
 */
static RemoteExpr *
match_prefix(Scope *scope, const Call *call, const char *pattern)
{
	Call starts_with = {F_STARTS_WITH, .type = BOOLOID,
						.collation = call->collation, .filter = true};
	bool is_whole;
	char *prefix = regexp_fixed_prefix(cstring_to_text(pattern), false,
									   call->collation, &is_whole);
	RemoteExpr *result;

	if (prefix == NULL)
		return NULL;

	starts_with.args =
		list_make2(linitial(call->args), make_text_constant(prefix));
	if ((result = translate_like(scope, &starts_with)) != NULL)
		add_recheck(scope, NIL, "only the beginning of the pattern is sent");
	return result;
}

/* Translates ~ and !~, as far as that can be done without the operator. */
static RemoteExpr *
translate_regex(Scope *scope, const Call *call)
{
	const char *pattern = constant_text(lsecond(call->args));

	refuse(scope, "the source's regular expressions are not PostgreSQL's");
	if (pattern == NULL || !call->filter || call->function != F_TEXTREGEXEQ ||
		!OidIsValid(call->collation))
		return NULL;
	return match_prefix(scope, call, pattern);
}

/* clang-format off */
const FunctionFamily text_functions[] = {
	{translate_like, OP_LIKE,
	 {F_TEXTLIKE, F_TEXTNLIKE, F_TEXTICLIKE, F_TEXTICNLIKE, F_BPCHARLIKE,
	  F_BPCHARNLIKE, F_BPCHARICLIKE, F_BPCHARICNLIKE, F_STARTS_WITH}},
	{translate_regex, OP_NONE, {F_TEXTREGEXEQ, F_TEXTREGEXNE}},
	{translate_measure, OP_LENGTH,
	 {F_LENGTH_TEXT, F_LENGTH_BPCHAR, F_CHAR_LENGTH_TEXT, F_CHAR_LENGTH_BPCHAR,
	  F_CHARACTER_LENGTH_TEXT, F_CHARACTER_LENGTH_BPCHAR}},
	{translate_measure, OP_OCTET_LENGTH,
	 {F_OCTET_LENGTH_TEXT, F_OCTET_LENGTH_BYTEA, F_LENGTH_BYTEA}},
	{translate_measure, OP_POSITION, {F_POSITION_TEXT_TEXT, F_STRPOS}},
	{translate_case_change, OP_LOWER, {F_LOWER_TEXT}},
	{translate_case_change, OP_UPPER, {F_UPPER_TEXT}},
	{translate_text_edit, OP_CONCAT, {F_TEXTCAT}},
	{translate_text_edit, OP_TRIM, {F_BTRIM_TEXT}},
	{translate_text_edit, OP_LTRIM, {F_LTRIM_TEXT}},
	{translate_text_edit, OP_RTRIM, {F_RTRIM_TEXT}},
	{translate_text_edit, OP_REPLACE, {F_REPLACE}},
	{translate_substring, OP_SUBSTRING,
	 {F_SUBSTRING_TEXT_INT4_INT4, F_SUBSTR_TEXT_INT4_INT4,
	  F_SUBSTRING_TEXT_INT4, F_SUBSTR_TEXT_INT4, F_LEFT}},
	{translate_substring, OP_RIGHT, {F_RIGHT}},
	{translate_varchar_cast, OP_SUBSTRING, {F_VARCHAR_VARCHAR_INT4_BOOL}},
	{translate_split_part, OP_SPLIT_PART, {F_SPLIT_PART}},
	{translate_concat, OP_CONCAT, {F_CONCAT, F_CONCAT_WS}},
	{translate_json_text, OP_JSON_TEXT,
	 {F_JSONB_OBJECT_FIELD_TEXT, F_JSONB_EXTRACT_PATH_TEXT}},
	{NULL},
};
/* clang-format on */
