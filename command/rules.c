/*-------------------------------------------------------------------------
 *
 * rules.c
 *	  The SQL functions that show and extend what sources are sent.
 *
 * Users look up a dialect's rules and statements here. The documentation's
 * table of rules, and the test of each rule, are made from the same rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/result.h"
#include "compat.h"
#include "deparse/deparse.h"
#include "funcapi.h"
#include "metadata/describe.h"
#include "options/option.h"
#include "utils/builtins.h"
#include "command/util.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "tcop/utility.h"
#include "metadata/metadata.h"

#define MAX_TEMPLATE_ARGUMENTS 9

PG_FUNCTION_INFO_V1(federate_map_function);
PG_FUNCTION_INFO_V1(federate_rules);
PG_FUNCTION_INFO_V1(federate_statements);

typedef void (*Lister)(ReturnSetInfo *result, const Dialect *dialect);

/*
 * Calls "list" for the dialect in the first argument, or for all if it is
 * null.
 */
static Datum
list_dialects(FunctionCallInfo fcinfo, Lister list)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	InitMaterializedSRF(fcinfo, 0);
	if (!PG_ARGISNULL(0))
		list(result,
			 product_parse(text_to_cstring(PG_GETARG_TEXT_PP(0))).dialect);
	else
	{
		for (int i = 0; all_dialects[i] != NULL; i++)
			list(result, all_dialects[i]);
	}
	return (Datum) 0;
}

/* Returns the word for how closely a rule matches PostgreSQL. */
static const char *
fidelity(const Rule *rule)
{
	if (rule->operation == OP_LOOSE_EQUAL || rule->operation == OP_LOOSE_LIKE)
		return "loose";
	return rule->recheck != NULL ? "doubtful" : "exact";
}

/*
 * Lists the newest version's rule for an operation, and then those that older
 * versions have instead.
 */
static void
list_versions(ReturnSetInfo *result, const Dialect *dialect,
			  Operation operation, ValueClass class)
{
	Product product = {dialect, PG_INT32_MAX};
	const char *name = operation_name(operation);
	const char *type = class == CLASS_OPAQUE ? "other" : class_name(class);
	const char *reason = NULL;

	while (product.version >= 0)
	{
		const Rule *rule = dialect_rule(product, operation, class, &reason);
		const char *since;

		if (rule == NULL)
			break;
		since = rule->since > 0 ? format_version(rule->since) : NULL;
		put_text_row(result,
					 (const char *[]){dialect->name, name, type, fidelity(rule),
									  rule->sql, rule->recheck, NULL, since});
		product.version = rule->since - 1;
	}
	if (reason != NULL)
		put_text_row(result,
					 (const char *[]){dialect->name, name, type, "blacklisted",
									  NULL, NULL, reason, NULL});
}

static void
list_rules(ReturnSetInfo *result, const Dialect *dialect)
{
	for (int operation = OP_NONE + 1; operation < NUM_OPERATIONS; operation++)
	{
		for (int class = 1; class & CLASSES_ALL; class <<= 1)
			list_versions(result, dialect, operation, class);
	}
}

Datum
federate_rules(PG_FUNCTION_ARGS)
{
	return list_dialects(fcinfo, list_rules);
}

static void
list_statements(ReturnSetInfo *result, const Dialect *dialect)
{
	const SessionRules *session = dialect->session;
	const CatalogQueries *catalog = dialect->catalog;
	const char *rows[][3] = {
		{dialect->name, "identify", dialect->identify},
		{dialect->name, "isolation",
		 session->set_isolation[ISOLATION_SNAPSHOT]},
		{dialect->name, "begin", session->begin[ISOLATION_SNAPSHOT]},
		{dialect->name, "read only", session->read_only},
		{dialect->name, "ping", session->ping},
		{dialect->name, "savepoint", session->savepoint},
		{dialect->name, "rollback to", session->rollback_to},
		{dialect->name, "release", session->release},
		{dialect->name, "schemas", catalog->schemas},
		{dialect->name, "tables", catalog->tables},
		{dialect->name, "columns", catalog->columns},
		{dialect->name, "indexes", catalog->indexes},
		{dialect->name, "delete effects", catalog->delete_effects},
		{dialect->name, "insert effects", catalog->insert_effects},
	};

	for (const char *const *sql = session->setup; sql && *sql; sql++)
		put_text_row(result, (const char *[]){dialect->name, "setup", *sql});

	for (size_t i = 0; i < lengthof(rows); i++)
	{
		if (rows[i][2] != NULL)
			put_text_row(result, rows[i]);
	}
}

/*
 * SQL function that lists what a source is sent besides the queries
 * themselves.
 */
Datum
federate_statements(PG_FUNCTION_ARGS)
{
	return list_dialects(fcinfo, list_statements);
}

pg_noreturn static void
reject_template(const char *template, const char *detail)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid template \"%s\"", template),
			errdetail_internal("%s", detail));
}

/*
 * Checks that a template is one well-formed expression. An argument inside
 * quotes is refused, since its value would become SQL.
 */
static void
check_template(const char *template, int nargs)
{
	char quote = '\0';
	int depth = 0;

	for (const char *c = template; *c != '\0' && depth >= 0; c++)
	{
		if (*c == '$' && *++c != '$')
		{
			if (*c < '1' || *c > '0' + Min(nargs, MAX_TEMPLATE_ARGUMENTS) ||
				isdigit((unsigned char) c[1]))
				reject_template(
					template,
					psprintf(
						"The function's number of arguments is %d, and a dollar sign is written $$.",
						nargs));
			if (quote != '\0')
				reject_template(template,
								"An argument cannot stand in quotes.");
		}
		else if (quote != '\0')
			quote = *c == quote ? '\0' : quote;
		else if (strchr("'\"`", *c) != NULL)
			quote = *c;
		else if (*c == ';' || strncmp(c, "--", 2) == 0 ||
				 strncmp(c, "/*", 2) == 0)
			reject_template(template,
							"It must be one expression, without comments.");
		else
			depth += (*c == '(') - (*c == ')');
	}
	if (quote != '\0' || depth != 0)
		reject_template(template, "Its quotes or parentheses do not pair up.");
	if (template[strspn(template, " \t\r\n")] == '\0')
		reject_template(template, "It is empty.  NULL removes a mapping.");
}

/* Raises an error unless a template can stand for this function. */
static void
check_function(Oid funcid)
{
	if (get_func_prokind(funcid) != PROKIND_FUNCTION ||
		get_func_retset(funcid) || get_func_variadictype(funcid) == ANYOID)
		ereport(
			ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("function %s cannot be mapped", format_procedure(funcid)),
			errdetail(
				"Only plain functions with a fixed number of arguments and one result can."));
}

/* SQL function that maps a local function to the source's SQL. */
Datum
federate_map_function(PG_FUNCTION_ARGS)
{
	ForeignServer *server =
		owned_server(required_text_argument(fcinfo, 0, "server"));
	Oid funcid = PG_GETARG_OID(1);
	char *template = optional_text_argument(fcinfo, 2);

	PreventCommandIfReadOnly("federate_map_function()");
	require_argument(fcinfo, 1, "function");
	if (get_func_name(funcid) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
				errmsg("function with OID %u does not exist", funcid));
	if (template != NULL)
	{
		check_function(funcid);
		check_template(template, get_func_nargs(funcid));
	}

	set_mapped_function(server, funcid, template);
	PG_RETURN_VOID();
}
