/*-------------------------------------------------------------------------
 *
 * native.c
 *	  Translating for a source that is PostgreSQL.
 *
 * A built-in immutable function gives the same result on both sides, unless it
 * consults a collation or an encoding, or deals in OIDs. So most expressions
 * are sent as they are, and the work here is about text.
 *
 * The source refuses to compare text of two collations unless one is the
 * default. So we put every column of another collation under "C", and use it
 * as it is only when it meets a value or a column of the same collation.
 *
 * Where the source's default collation is ours (see locale.c), we name that to
 * sort and to classify text. It cannot be mixed with an explicit "C" either, so
 * text that is computed under it is treated like such a column.
 *
 * A column may also have become char(n) since it was imported, or been given a
 * nondeterministic collation. A statement would then run without any error,
 * and find other rows. So it carries a guard: a condition that compares
 * strings of the column's type and collation. The source's planner reduces
 * that to a constant, so the check costs neither a round trip nor anything for
 * each row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "deparse/expr/translator.h"
#include "deparse/statement/statement.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"

/* Tells whether a recorded collation is deterministic, and in UTF-8. */
static bool
is_plain_collation(const char *collation)
{
	return strncmp(collation, "UTF8/", strlen("UTF8/")) == 0;
}

/* Tells whether a type's values depend on the server's encoding. */
static bool
holds_text(Oid type)
{
	return type_is_collatable(type) || type == JSONOID || type == JSONBOID ||
		   type == JSONARRAYOID || type == JSONBARRAYOID;
}

/*
 * Tells whether the SQL is sure to hold no literal that some encoding lacks.
 */
static bool
is_plain_ascii(const Sql *sql)
{
	return !sql_has_placeholders(sql) && pg_is_ascii(strVal(linitial(sql)));
}

/*
 * Derives a computed value's encoding from those of its parts. A test is
 * folded to a constant if its value is not in the operand's encoding, so we
 * promise no encoding if some part may lie outside it.
 */
static void
inherit_encoding(RemoteExpr *result, List *parts)
{
	bool is_confined = true;

	if (!holds_text(result->type))
		return;

	foreach_ptr(RemoteExpr, part, parts)
	{
		result->foreign_text |= part->foreign_text;
		result->encoding = Max(result->encoding, part->encoding);
		if (holds_text(part->type))
			is_confined &= part->foreign_text ? part->encoding != 0
											  : is_plain_ascii(part->sql);
	}
	if (!is_confined)
		result->encoding = 0;
}

/* Notes a column's encoding, and whether it is read through a cast. */
static void
describe_native_column(const Scope *scope, RemoteExpr *column)
{
	const char *collation = column->use->column->collation;

	column->opaque = column->range.class == CLASS_OPAQUE &&
					 column->use->column->mapped.rule->read != NULL;

	/* The source's search path may have operators and functions for varchar. */
	if (column->type == VARCHAROID)
		column->sql = column->bare = sql_fill1("$1::text", column->sql);

	if (collation != NULL && !is_plain_collation(collation))
	{
		char *encoding = pnstrdup(collation, strcspn(collation, "/"));

		column->foreign_text = true;
		column->encoding = Max(pg_char_to_encoding(encoding), 0);
	}
	else
		column->foreign_text =
			GetDatabaseEncoding() != PG_UTF8 && holds_text(column->type);
}

/* Returns a column's collation, or "" if it is safe beside any other text. */
static const char *
own_collation(const RemoteExpr *expr)
{
	const char *collation =
		expr->use != NULL ? expr->use->column->collation : NULL;

	if (expr->is_under_default)
		return "default";
	return collation != NULL && !expr->foreign_text ? collation : "";
}

/* Puts text under "C", but lets a comparison that has no need of that undo it. */
static RemoteExpr *
cast_to_c(RemoteExpr *text)
{
	RemoteExpr *result =
		with_sql(text, sql_fill1("($1 COLLATE \"C\")", text->sql));

	result->uncast = text;
	return result;
}

/* Puts text under the source's default collation, which must be ours. */
static Sql *
under_default(Scope *scope, Sql *text)
{
	Assert(source_shares_collation(scope, DEFAULT_COLLATION_OID));
	scope->translation->trusts_locale = true;
	return sql_fill1("($1 COLLATE \"default\")", text);
}

/* Tells whether the source can sort and classify text as a collation does. */
static bool
source_has_collation(const Scope *scope, Oid collation)
{
	return collation_is_c(collation) ||
		   source_shares_collation(scope, collation);
}

/* Puts a column under "C" unless its collation is the source's default. */
static RemoteExpr *
with_known_collation(RemoteExpr *column)
{
	if (column->opaque || column->use == NULL ||
		!type_is_collatable(column->use->column->mapped.type))
		return column;

	/* A query does not tell its collations, which may be nondeterministic. */
	if (column->use->table->query != NULL)
	{
		column->sql = cast_to_c(column)->sql;
		column->bare_kind = BARE_LOOSE;
		column->gaps.flags |= GAP_COLUMNS;
		if (column->range.class != CLASS_TEXT)
			column->bare = NIL;
	}
	return own_collation(column)[0] == '\0' ? column : cast_to_c(column);
}

/* This passes the string 'a ' through the type and collation of column $1. */
#define SAMPLE "CASE WHEN false THEN $1 ELSE 'a ' END::text"

/*
 * Only char(n) loses the space, and only a nondeterministic collation ignores
 * the control character.
 */
#define STRING_HAS_CHANGED SAMPLE " IN ('a', E'a \\001')"
#define BPCHAR_HAS_CHANGED SAMPLE " IN ('a ', E'a\\001')"

/*
 * Looking up the name $2 raises an error that gets the hint to refresh.  That
 * happens when the statement starts, whether or not it finds any row.
 */
#define GUARD(changed) \
	"CASE WHEN " changed " THEN $2::text::regclass IS NULL ELSE true END"

/*
 * Tells whether a statement relies on a column's comparing by bytes. Text that
 * was already known not to is compared under "C" anyway.
 */
static bool
needs_guard(const ColumnUse *use)
{
	const ColumnMetadata *column = use->column;

	return column->mapped.rule->class == CLASS_TEXT &&
		   column->mapped.rule->read == NULL && use->table->query == NULL &&
		   (column->collation == NULL ||
			strncmp(column->collation, "UTF8/", strlen("UTF8/")) == 0 ||
			pg_char_to_encoding(column->collation) >= 0);
}

/* Returns the guard for one column. */
static Sql *
guard_column(const Scope *scope, const char *alias,
			 const ColumnMetadata *column)
{
	char *name = quoted_identifier(
		scope->dialect, psprintf("column %s as it was imported", column->name));

	return sql_fill2(column->mapped.type == BPCHAROID
						 ? GUARD(BPCHAR_HAS_CHANGED)
						 : GUARD(STRING_HAS_CHANGED),
					 column_name(scope, alias, column),
					 sql_text(quoted_string(scope->dialect, name)));
}

/*
 * Returns the guard for the source's default collation. As a subquery it runs
 * once, and the source's planner does not look up the name to estimate it.
 */
static Sql *
guard_locale(const Scope *scope)
{
	const Dialect *dialect = scope->dialect;

	return sql_fill3(
		"(SELECT " GUARD("($1) IS DISTINCT FROM $3") ")",
		sql_text(dialect->catalog->locale),
		sql_text(quoted_string(
			dialect, quoted_identifier(
						 dialect, "default collation as it was imported"))),
		sql_text(quoted_string(dialect, local_locale())));
}

/*
 * Returns the conditions that check the scope's columns of text, and at the top
 * level the collation of the whole statement.  It must be called after all else
 * in the scope has been translated.
 */
static List *
text_guards(const Scope *scope)
{
	List *guarded = NIL;
	List *guards = NIL;

	foreach_ptr(ScopeTable, table, scope->tables)
	{
		foreach_ptr(ColumnUse, use, scope->translation->column_uses)
		{
			Sql *guard;

			if (use->table != table->item->table || !needs_guard(use) ||
				list_member_ptr(guarded, use->column))
				continue;

			/* WHERE cannot see the inner table of a semi-join. */
			guard = guard_column(scope, table->alias, use->column);
			if (table->hidden)
				guard = sql_fill2(
					"NOT EXISTS (SELECT FROM $1 WHERE NOT $2)",
					table_reference(scope->dialect, use->table, table->alias),
					guard);
			guards = lappend(guards, guard);
			guarded =
				lappend(guarded, unconstify(ColumnMetadata *, use->column));
		}
	}
	if (scope->translation->trusts_locale && scope->translation->depth == 0)
		guards = lappend(guards, guard_locale(scope));
	return guards;
}

/* Tells whether a value's text means the same on another server. */
static bool
is_portable_type(Oid type)
{
	Oid element;

	if (class_of_type(type) != CLASS_OPAQUE)
		return true;

	element = get_element_type(type);
	if (OidIsValid(element))
		return is_portable_type(element);
	return type < FirstGenbkiObjectId && type != MONEYOID && type != XMLOID &&
		   type != ACLITEMOID && get_typtype(type) != TYPTYPE_PSEUDO &&
		   get_typtype(type) != TYPTYPE_COMPOSITE &&
		   strncmp(format_type_be(type), "reg", 3) != 0;
}

static RemoteExpr *
native_cast(Scope *scope, RemoteExpr *arg, Oid type)
{
	RemoteExpr *cast =
		remote_expr(sql_fill2("$1::$2", arg->sql,
							  sql_text(format_type_with_typemod(type, -1))),
					type, range_of_type(type));

	inherit_encoding(cast, list_make1(arg));
	return cast;
}

/*
 * Makes sure that a call uses no other collation than it would here, or
 * refuses. "ignored" says that the function never consults one. A text
 * constant beside other columns is taken for a key or a unit, as in j -> 'a'.
 */
static bool
settle_collation(Scope *scope, const Call *call, List *args, bool ignored)
{
	foreach_ptr(RemoteExpr, arg, args)
	{
		Expr *given = list_nth(call->args, foreach_current_index(arg));

		if (type_is_enum(arg->type))
			return refuse(scope, "the source has the enum as text");
		if (!type_is_collatable(arg->type) ||
			(is_local_value(scope, given) && !arg->foreign_text))
			continue;

		if (arg->foreign_text)
			refuse(scope, "the text has another encoding or collation there");
		else if (ignored)
			continue;
		else if (collation_is_c(call->collation))
		{
			arg->sql = sql_fill1("($1 COLLATE \"C\")", arg->sql);
			continue;
		}
		else if (source_shares_collation(scope, call->collation))
		{
			arg->sql = under_default(scope, arg->sql);
			arg->is_under_default = true;
			continue;
		}
		else
			refuse(scope, "%s may depend on the collation",
				   format_procedure(call->function));
		return false;
	}
	return true;
}

/*
 * Prints a call, under a quoted schema unless that is NULL. An operator with a
 * question mark is printed as its function, since ODBC drivers would take the
 * mark for a parameter.
 */
Sql *
native_call_sql(const Call *call, const char *schema, List *args)
{
	const char *symbol = get_opname(call->opno);
	const char *name = quote_identifier(get_func_name(call->function));

	if (symbol != NULL && strchr(symbol, '?') == NULL)
	{
		if (schema != NULL)
			symbol = psprintf("OPERATOR(%s.%s)", schema, symbol);
		if (list_length(args) == 1)
			return sql_fill2("($1 $2)", sql_text(symbol), linitial(args));
		return sql_fill3("($1 $2 $3)", linitial(args), sql_text(symbol),
						 lsecond(args));
	}

	if (schema != NULL)
		name = psprintf("%s.%s", schema, name);
	if (call->variadic)
		llast(args) = sql_fill1("VARIADIC $1", llast(args));
	return sql_fill2("$1($2)", sql_text(name), sql_join(args, ", "));
}

/* Tells whether the source's release has a function as we do, or refuses. */
bool
source_shares_function(Scope *scope, Oid function)
{
	if (scope->dialect->shares_function(function,
										scope->translation->product.version))
		return true;
	refuse(scope, "%s is missing or differs in the source's version",
		   format_procedure(function));
	return false;
}

/*
 * Translates the configuration of a text search function, as its name.  Its
 * parser and dictionaries classify letters by the database's locale.
 */
static RemoteExpr *
search_configuration(Scope *scope, Expr *expr)
{
	const Const *constant = (Const *) expr;

	if (!IsA(expr, Const) || constant->constisnull ||
		DatumGetObjectId(constant->constvalue) >= FirstNormalObjectId)
		return refuse(
			scope, "the text search configuration is not a built-in constant");
	if (!source_shares_collation(scope, DEFAULT_COLLATION_OID))
		return refuse(scope, "text search depends on the source's locale");

	scope->translation->trusts_locale = true;
	return remote_expr(
		sql_fill1("$1::regconfig",
				  sql_text(quoted_string(
					  scope->dialect,
					  portable_text(constant->constvalue, REGCONFIGOID)))),
		REGCONFIGOID, range_of_type(REGCONFIGOID));
}

/* Translates a call's arguments, and returns NIL if any is refused. */
static List *
translate_arguments(Scope *scope, const Call *call)
{
	List *args = NIL;

	foreach_ptr(Expr, expr, call->args)
	{
		args = lappend(args, exprType((Node *) expr) == REGCONFIGOID
								 ? search_configuration(scope, expr)
								 : translate_operand(scope, expr));
		if (llast(args) == NULL)
			return NIL;
	}
	return args;
}

/* Sends a built-in function as itself.  No setting may affect this call. */
RemoteExpr *
call_in_any_session(Scope *scope, const Call *call, bool any_collation)
{
	List *args;
	RemoteExpr *result;

	if (!is_portable_type(call->type))
		return refuse(scope, "values of type %s are never sent",
					  format_type_be(call->type));
	if (!source_shares_function(scope, call->function))
		return NULL;

	args = translate_arguments(scope, call);
	if (args == NIL ||
		!settle_collation(scope, call, args,
						  any_collation || ignores_collation(call)))
		return NULL;

	result = remote_expr(native_call_sql(call, NULL, sql_of_each(args)),
						 call->type, range_of_type(call->type));
	result->is_condition = call->type == BOOLOID;
	inherit_encoding(result, args);

	foreach_ptr(RemoteExpr, arg, args)
		result->is_under_default |=
			arg->is_under_default && type_is_collatable(call->type);
	return result->is_under_default ? cast_to_c(result) : result;
}

/* Sends an immutable function as itself. */
static RemoteExpr *
call_as_is(Scope *scope, const Call *call, bool any_collation)
{
	if (call->function >= FirstGenbkiObjectId)
		return translate_extension_call(scope, call);
	if (func_volatile(call->function) != PROVOLATILE_IMMUTABLE ||
		get_func_retset(call->function))
		return refuse(scope, "%s depends on the session",
					  format_procedure(call->function));
	return call_in_any_session(scope, call, any_collation);
}

/* Translates an ARRAY[...] constructor. */
static RemoteExpr *
native_array(Scope *scope, ArrayExpr *array)
{
	List *elements;
	RemoteExpr *result;

	if (!is_portable_type(array->array_typeid))
		return refuse(scope, "the source has no such arrays");
	if ((elements = translate_operands(scope, array->elements)) == NIL)
		return NULL;

	result = remote_expr(
		sql_fill1("ARRAY[$1]", sql_join(sql_of_each(elements), ", ")),
		array->array_typeid, range_of_type(array->array_typeid));
	inherit_encoding(result, elements);
	return native_cast(scope, result, array->array_typeid);
}

/* Translates one subscript.  A slice may leave a bound out, which gives "". */
static Sql *
native_index(Scope *scope, Expr *expr)
{
	RemoteExpr *index;

	if (expr == NULL)
		return sql_text("");
	index = translate_value(scope, expr);
	return index != NULL ? index->sql : NULL;
}

/* Translates an element or a slice of an array, or a member of a jsonb. */
static RemoteExpr *
native_subscript(Scope *scope, SubscriptingRef *reference)
{
	Oid type = reference->refrestype;
	List *lowers = reference->reflowerindexpr;
	RemoteExpr *container;
	List *subscripts = NIL;
	RemoteExpr *result;

	if (!is_portable_type(type) || reference->refassgnexpr != NULL)
		return refuse(scope, "this kind of subscript is never sent");
	if (!function_is_allowed(scope, NULL) ||
		!source_shares_function(
			scope, get_typsubscript(reference->refcontainertype, NULL)) ||
		(container = translate_value(scope, reference->refexpr)) == NULL)
		return NULL;

	foreach_ptr(Expr, upper, reference->refupperindexpr)
	{
		List *bounds = list_make1(native_index(scope, upper));

		if (lowers != NIL)
			bounds = lcons(
				native_index(scope,
							 list_nth(lowers, foreach_current_index(upper))),
				bounds);
		if (list_member_ptr(bounds, NULL))
			return NULL;
		subscripts =
			lappend(subscripts,
					sql_template(lowers != NIL ? "[$1:$2]" : "[$1]", bounds));
	}

	result = remote_expr(
		sql_fill2("($1)$2", container->sql, sql_join(subscripts, "")), type,
		range_of_type(type));
	inherit_encoding(result, list_make1(container));
	return result;
}

/* Values of these classes are printed alike in every session. */
#define CLASSES_PRINTED_ALIKE (CLASSES_EXACT_NUMBER | CLASS_UUID | CLASS_JSON)

/* Tells whether the source casts an array's elements as this expression does. */
static bool
casts_elements_alike(Scope *scope, Expr *cast)
{
	const FuncExpr *call = (FuncExpr *) cast;
	const CoerceViaIO *print = (CoerceViaIO *) cast;

	switch (nodeTag(cast))
	{
		case T_CaseTestExpr:
			return true;
		case T_RelabelType:
			return casts_elements_alike(scope, ((RelabelType *) cast)->arg);
		case T_CoerceViaIO:
			return (print->resulttype == TEXTOID ||
					print->resulttype == VARCHAROID) &&
				   (class_of_type(exprType((Node *) print->arg)) &
					CLASSES_PRINTED_ALIKE) &&
				   casts_elements_alike(scope, print->arg);
		case T_FuncExpr:
			return call->funcid < FirstGenbkiObjectId &&
				   func_volatile(call->funcid) == PROVOLATILE_IMMUTABLE &&
				   source_shares_function(scope, call->funcid) &&
				   casts_elements_alike(scope, linitial(call->args));
		default:
			return false;
	}
}

/*
 * Translates the cast of an array.  It is sent as an explicit one, which would
 * cut a string that an assignment must reject.
 */
static RemoteExpr *
native_array_cast(Scope *scope, ArrayCoerceExpr *expr)
{
	Oid type = expr->resulttype;
	bool has_length = expr->resulttypmod >= 0;
	RemoteExpr *arg;
	RemoteExpr *result;

	if (!is_portable_type(type) ||
		!casts_elements_alike(scope, expr->elemexpr) ||
		(has_length && expr->coerceformat != COERCE_EXPLICIT_CAST))
		return refuse(scope, "the source has no exact cast from %s to %s",
					  format_type_be(exprType((Node *) expr->arg)),
					  format_type_be(type));
	if ((arg = translate_value(scope, expr->arg)) == NULL)
		return NULL;
	if (arg->foreign_text && has_length)
		return refuse(scope,
					  "the text has another encoding or collation there");

	result = remote_expr(
		sql_fill2("$1::$2", arg->sql,
				  sql_text(format_type_with_typemod(type, expr->resulttypmod))),
		type, range_of_type(type));
	inherit_encoding(result, list_make1(arg));
	return result;
}

/*
 * Translates a table's whole row, as the text of a record of its columns.  That
 * can only be read, and needs each column to be read from its own text.
 */
RemoteExpr *
native_whole_row(Scope *scope, const ScopeTable *table, const Var *var)
{
	const TableMetadata *metadata = table->item->table;
	List *fields = NIL;
	RemoteExpr *row;

	if (metadata == NULL || scope->query->root->rowMarks != NIL)
		return refuse(scope,
					  "the whole row is a subquery's, or may be rechecked");
	if (metadata->access.invalid_values != INVALID_IS_ERROR)
		return refuse(scope, "invalid_values may change the whole row");

	for (int i = 0; i < metadata->ncolumns; i++)
	{
		const ColumnMetadata *column = &metadata->columns[i];
		Oid type = column->mapped.type;

		if (column->local_name == NULL)
			continue;
		if (column->remote_type == NULL || !is_portable_type(type) ||
			(column->mapped.rule->read == NULL &&
			 type != getBaseType(column->local_type)))
			return refuse(
				scope, "column %s of the whole row is not read from its text",
				column->local_name);
		fields = lappend(fields, column_read(scope, table, column));
	}

	row = remote_expr(sql_fill1("ROW($1)::text", sql_join(fields, ", ")),
					  var->vartype, range_of_type(var->vartype));
	if (table->nullable)
		row->sql = sql_fill2("CASE WHEN num_nonnulls($1.*) = 1 THEN $2 END",
							 sql_text(table->alias), row->sql);
	row->opaque = true;
	return row;
}

static Sql *
native_sort_key(Scope *scope, const RemoteExpr *expr, Oid collation)
{
	bool is_jsonb = expr->type == JSONBOID || expr->type == JSONBARRAYOID;

	if (expr->foreign_text)
		return refuse(scope,
					  "the text has another encoding or collation there");
	if (source_shares_collation(scope, collation))
		return under_default(scope, expr->sql);
	if (expr->range.class == CLASS_TEXT)
		return sort_key_by_rules(scope, expr, collation);
	if (collation_is_c(collation))
		return sql_fill1("($1 COLLATE \"C\")", expr->sql);

	/* The strings inside these would sort by the source's default collation. */
	if (OidIsValid(collation) ||
		(is_jsonb && !source_shares_collation(scope, DEFAULT_COLLATION_OID)))
		return refuse(scope, "the order depends on the source's collation");
	scope->translation->trusts_locale |= is_jsonb;
	return expr->sql;
}

static bool
native_compare_alike(const Scope *scope, const RemoteExpr *left,
					 const RemoteExpr *right)
{
	return strcmp(own_collation(left), own_collation(right)) == 0;
}

/* Converts between integer types, and between lengths of text. */
static RemoteExpr *
native_as_declared(Scope *scope, RemoteExpr *column, Oid type, int32 typmod)
{
	ValueClass class = class_of_type(type);
	RemoteExpr *cast;

	if (class != column->range.class)
		return NULL;
	if (class == CLASS_INT)
	{
		cast = native_cast(scope, column, type);
		cast->uncast = column;
		return cast;
	}
	if (class != CLASS_TEXT || type == BPCHAROID || column->type == BPCHAROID)
		return NULL;
	if (!exceeds_length(column, typmod))
		return column;
	if (column->foreign_text)
		return NULL;
	return cut_column(column,
					  sql_fill2("left($1, greatest($2, length(rtrim($1))))",
								column->sql,
								integer_literal(typmod - VARHDRSZ)->sql),
					  typmod);
}

/* Translates ANY or ALL with any immutable operator, over any array. */
static RemoteExpr *
test_remote_array(Scope *scope, ScalarArrayOpExpr *expr)
{
	Call call = {get_opcode(expr->opno), expr->opno, expr->args, BOOLOID,
				 expr->inputcollid};
	const char *symbol = get_opname(expr->opno);
	Comparison comparison;
	bool compares = comparison_of(expr->opno, &comparison);
	bool orders = compares && comparison_orders(comparison);
	List *args;

	/* An ODBC driver would take a question mark for a parameter. */
	if (expr->opno >= FirstGenbkiObjectId || strchr(symbol, '?') != NULL ||
		op_volatile(expr->opno) != PROVOLATILE_IMMUTABLE)
		return refuse(
			scope, "operator %s is sent with ANY or ALL only for a short list",
			symbol);
	if (!name_is_allowed(scope, symbol) ||
		(!compares &&
		 !function_is_allowed(scope, get_func_name(call.function))) ||
		!source_shares_function(scope, call.function) ||
		!collation_equates_bytes(scope, call.collation) ||
		(args = translate_operands(scope, expr->args)) == NIL ||
		!settle_collation(scope, &call, args,
						  compares ? !orders : ignores_collation(&call)))
		return NULL;

	foreach_ptr(RemoteExpr, arg, args)
	{
		if (arg->foreign_text)
			return refuse(scope,
						  "the text has another encoding or collation there");
		if (orders && holds_text(arg->type) && !type_is_collatable(arg->type))
			return refuse(scope, "the order depends on the source's collation");
	}
	args = sql_of_each(args);
	return remote_condition(
		sql_fill3(expr->useOr ? "($1 $2 ANY ($3))" : "($1 $2 ALL ($3))",
				  linitial(args), sql_text(symbol), lsecond(args)));
}

/* Completes a CASE, whose arms keep their own scales at this source. */
static RemoteExpr *
native_choice(Scope *scope, RemoteExpr *result, List *values)
{
	result->scale_varies = false;
	inherit_encoding(result, values);
	return result;
}

static RemoteExpr *
native_relabel(Scope *scope, RelabelType *expr)
{
	RemoteExpr *arg = translate_any(scope, expr->arg);
	Oid type = getBaseType(expr->resulttype);
	RemoteExpr *result;

	if (arg == NULL)
		return NULL;
	if ((result = relabeled(arg, type)) != NULL)
		return result;
	if (is_portable_type(type))
		return native_cast(scope, arg, type);
	return refuse(scope, "the source has no cast to %s", format_type_be(type));
}

static RemoteExpr *
native_io_cast(Scope *scope, CoerceViaIO *expr)
{
	RemoteExpr *arg = translate_printed(scope, expr, CLASSES_PRINTED_ALIKE);

	return arg != NULL ? native_cast(scope, arg, expr->resulttype) : NULL;
}

static RemoteExpr *
native_other_node(Scope *scope, Expr *expr)
{
	switch (nodeTag(expr))
	{
		case T_RelabelType:
			return native_relabel(scope, (RelabelType *) expr);
		case T_CoerceViaIO:
			return native_io_cast(scope, (CoerceViaIO *) expr);
		case T_ArrayExpr:
			return native_array(scope, (ArrayExpr *) expr);
		case T_ArrayCoerceExpr:
			return native_array_cast(scope, (ArrayCoerceExpr *) expr);
		case T_ScalarArrayOpExpr:
			return test_remote_array(scope, (ScalarArrayOpExpr *) expr);
		case T_SubscriptingRef:
			return native_subscript(scope, (SubscriptingRef *) expr);
		default:
			return refuse(scope, "this kind of expression is never sent");
	}
}

/*
 * Translates LIKE and ILIKE. A local pattern goes by the rules, which can add
 * a test for an index and can fold a pattern that the encoding lacks.
 */
static RemoteExpr *
native_like(Scope *scope, const Call *call)
{
	if (!like_ignores_case(call->function))
		return is_local_value(scope, lsecond(call->args))
				   ? call_by_rules(scope, call)
				   : call_as_is(scope, call, true);
	if (!name_is_allowed(scope, "ilike"))
		return NULL;
	return source_has_collation(scope, call->collation)
			   ? call_as_is(scope, call, false)
			   : call_by_rules(scope, call);
}

/* Sends a regular expression as it is, or failing that its fixed prefix. */
static RemoteExpr *
native_regex(Scope *scope, const Call *call)
{
	RemoteExpr *result = call_as_is(scope, call, false);
	const char *refusal = scope->translation->refusal;

	if (result == NULL && (result = call_by_rules(scope, call)) == NULL)
		scope->translation->refusal = refusal;
	return result;
}

/*
 * Translates a call. Those that depend on the collation or the time zone go by
 * the rules, as they do for other sources.
 */
static RemoteExpr *
native_call(Scope *scope, const Call *call)
{
	CallTranslator of_time = native_time_translator(call->function);

	if (of_time != NULL)
		return of_time(scope, call);
	if (call->operation == OP_LIKE)
		return native_like(scope, call);

	switch (call->function)
	{
		case F_TEXTREGEXEQ:
		case F_TEXTREGEXNE:
			return native_regex(scope, call);
		case F_LOWER_TEXT:
		case F_UPPER_TEXT:
			return source_has_collation(scope, call->collation)
					   ? call_as_is(scope, call, false)
					   : call_by_rules(scope, call);
		case F_CONCAT:
		case F_CONCAT_WS:
			return call_by_rules(scope, call);
		default:
			if (call->operation == OP_WALL_TIME)
				return call_by_rules(scope, call);

			/* No function that has rules looks at the collation. */
			return call_as_is(scope, call, call->translate != NULL);
	}
}

const Translator native_translator = {
	.sends_type = is_portable_type,
	.describe_column = describe_native_column,
	.as_declared = native_as_declared,
	.finish_column = with_known_collation,
	.call = native_call,
	.cast = native_cast,
	.choice = native_choice,
	.other_node = native_other_node,
	.sort_key = native_sort_key,
	.compare_alike = native_compare_alike,
	.guards = text_guards,
	.has_all_types = true,
	.has_exact_subqueries = true,
	.has_exact_order = true,
	.resolves_group_keys = true,
	.hashes_any_key = true,
};
