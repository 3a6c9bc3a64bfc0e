/*-------------------------------------------------------------------------
 *
 * extension.c
 *	  Translating the functions and operators of an extension's type.
 *
 * A PostgreSQL source that has a column of type ltree has the extension ltree.
 * So if the column has that type here too, the extension's immutable functions
 * can be applied to it there, where its index is. They are named with the
 * schema that the source's type is in. Values travel as text, since the types'
 * OIDs differ.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/dependency.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"
#include "utils/varlena.h"

/* An extension that both sides have. */
typedef struct SharedExtension
{
	Oid oid;			/* here */
	const char *schema; /* at the source, quoted */
} SharedExtension;

/* Returns the quoted name of a type, without its schema. */
static const char *
unqualified_name(Oid type)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	char *name;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	name = pstrdup(NameStr(((Form_pg_type) GETSTRUCT(tuple))->typname));
	ReleaseSysCache(tuple);
	return quote_identifier(name);
}

/* Returns the base type of an expression if the extension has it, or zero. */
static Oid
own_type(const SharedExtension *extension, const Expr *expr)
{
	Oid type = getBaseType(exprType((const Node *) expr));

	return getExtensionOfObject(TypeRelationId, type) == extension->oid
			   ? type
			   : InvalidOid;
}

/*
 * Returns the column itself if the expression is a column that has the same
 * type of the extension on both sides.  This also finds the source's schema.
 */
static Sql *
own_column(Scope *scope, SharedExtension *extension, Expr *expr)
{
	Oid type = own_type(extension, expr);
	RemoteExpr *column;
	const char *spelling;
	List *names;

	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	if (!IsA(expr, Var) || own_type(extension, expr) != type ||
		(column = translate_any(scope, expr)) == NULL || column->use == NULL ||
		column->foreign_text)
		return NIL;

	spelling = column->use->column->remote_type;
	if (strncmp(spelling, EXTENSION_TYPE_MARK, strlen(EXTENSION_TYPE_MARK)) !=
		0)
		return NIL;

	/* The table's owner may have written the name, so it is quoted anew. */
	if (!SplitIdentifierString(pstrdup(spelling + strlen(EXTENSION_TYPE_MARK)),
							   '.', &names) ||
		list_length(names) != 2 ||
		strcmp(quote_identifier(lsecond(names)), unqualified_name(type)) != 0)
		return NIL;

	extension->schema = quoted_identifier(scope->dialect, linitial(names));
	return column->use->name;
}

/* Returns the SQL for the text of a value that is computed here. */
static Sql *
value_as_text(Scope *scope, Expr *value)
{
	CoerceViaIO *cast = makeNode(CoerceViaIO);
	RemoteExpr *text;

	cast->arg = value;
	cast->resulttype = TEXTOID;
	cast->resultcollid = DEFAULT_COLLATION_OID;
	cast->coerceformat = COERCE_EXPLICIT_CAST;
	cast->location = -1;
	text = translate_operand(
		scope, (Expr *) eval_const_expressions(NULL, (Node *) cast));
	return text != NULL ? text->sql : NIL;
}

/*
 * Translates the arguments of a call.  *text is set to the text of the last
 * value that has a type of the extension.  Returns NIL unless some argument is
 * a column that shows the source to have the extension.
 */
static List *
translate_arguments(Scope *scope, SharedExtension *extension, List *exprs,
					Sql **text)
{
	List *args = NIL;

	foreach_ptr(Expr, expr, exprs)
	{
		bool is_column = OidIsValid(own_type(extension, expr)) &&
						 !is_local_value(scope, expr);
		Sql *column = is_column ? own_column(scope, extension, expr) : NIL;

		if (is_column && column == NIL)
			return NIL;
		args = lappend(args, column);
	}
	if (extension->schema == NULL)
		return NIL;

	foreach_ptr(Expr, expr, exprs)
	{
		ListCell *arg = list_nth_cell(args, foreach_current_index(expr));
		Oid type = own_type(extension, expr);
		RemoteExpr *operand;

		if (lfirst(arg) != NIL)
			continue;
		if (OidIsValid(type) && (*text = value_as_text(scope, expr)) != NIL)
			lfirst(arg) =
				sql_fill3("$1::$2.$3", *text, sql_text(extension->schema),
						  sql_text(unqualified_name(type)));
		else if (!OidIsValid(type) &&
				 (operand = translate_operand(scope, expr)) != NULL &&
				 !operand->foreign_text)
			lfirst(arg) = operand->sql;
		else
			return NIL;
	}
	return args;
}

/* Tells whether a call has an argument such as citext, which a locale folds. */
static bool
depends_on_locale(const SharedExtension *extension, const Call *call)
{
	foreach_ptr(Expr, expr, call->args)
	{
		Oid type = own_type(extension, expr);

		if (OidIsValid(type) && type_is_collatable(type))
			return true;
	}
	return false;
}

/*
 * Translates a call of a function that is not built in, or refuses.
 *
 * Locales agree on the case of ASCII letters alone. So equality of a type such
 * as citext lets all rows pass when the value has any other character, and is
 * checked again here.
 */
RemoteExpr *
translate_extension_call(Scope *scope, const Call *call)
{
	SharedExtension extension = {
		getExtensionOfObject(ProcedureRelationId, call->function)};
	const char *symbol = get_opname(call->opno);
	Sql *text = NIL;
	List *args = NIL;
	Sql *sql;
	RemoteExpr *result;

	if (OidIsValid(extension.oid) && !call->variadic &&
		func_volatile(call->function) == PROVOLATILE_IMMUTABLE &&
		!get_func_retset(call->function) &&
		scope->translator->sends_type(call->type))
		args = translate_arguments(scope, &extension, call->args, &text);
	if (args == NIL)
		return refuse(scope, "%s is not built in",
					  format_procedure(call->function));

	sql = native_call_sql(call, extension.schema, args);
	if (depends_on_locale(&extension, call))
	{
		const char *reason = psprintf("%s depends on the locale",
									  format_procedure(call->function));

		if (!call->filter || text == NIL || symbol == NULL ||
			strcmp(symbol, "=") != 0)
			return refuse(scope, "%s", reason);
		sql =
			sql_fill2("($1 OR $2 COLLATE \"C\" ~ '[^\\x01-\\x7f]')", sql, text);
		add_recheck(scope, NIL, reason);
	}

	result = remote_expr(sql, call->type, range_of_type(call->type));
	result->is_condition = call->type == BOOLOID;
	return result;
}
