/*-------------------------------------------------------------------------
 *
 * option.c
 *	  The table of all options, typed access to lists of them, and their JSON
 *	  form.
 *
 * The validator, the defaults, the hints for mistyped names and the function
 * federate_options() all work from the one table. A new option therefore needs
 * only a row here and a row in docs/options.md, which a test compares.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "commands/defrem.h"
#include "common/result.h"
#include "compat.h"
#include "driver/driver.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "options/private.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/json.h"

#define ANYWHERE (~0)

static const char *const ssl_modes[] = {SSLMODE_NAMES, NULL};
static const char *const isolations[] = {"read_committed", "snapshot",
										 "serializable", "local", NULL};
static const char *const atomic_commits[] = {"auto", "require", "off", NULL};
static const char *const pipelinings[] = {"auto", "on", "off", NULL};
static const char *const channel_bindings[] = {"disable", "prefer", "require",
											   NULL};
static const char *const session_kinds[] = {
	"any",	   "read-write",	 "read-only", "primary",
	"standby", "prefer-standby", NULL};
static const char *const pushdown_levels[] = {"none", "filters", "all", NULL};
static const char *const invalid_values[] = {"error", "null", "replace", NULL};
static const char *const stored_forms[] = {STORED_AS_NAMES, NULL};

static const OptionSpec option_table[] = {
	/* The table is searched in order, and an import looks these up most. */
	{"column_name", ON_COLUMN, OPTION_TEXT},
	{"key", ON_COLUMN, OPTION_BOOLEAN, "false"},
	{"remote_type", ON_COLUMN, OPTION_ANY_TEXT},
	{"collation", ON_COLUMN, OPTION_TEXT},
	{"traits", ON_COLUMN, OPTION_TEXT},
	{"n_distinct", ON_COLUMN, OPTION_REAL, .minimum = -1},
	{"stored_as", ON_COLUMN, OPTION_CHOICE, .choices = stored_forms},
	{"contents", ON_COLUMN, OPTION_TEXT},

	{"schema_name", ON_TABLE, OPTION_TEXT},
	{"table_name", ON_TABLE, OPTION_TEXT},
	{"query", ON_TABLE, OPTION_TEXT},
	{"parallel_workers", ON_TABLE, OPTION_INTEGER},
	{"product", ON_TABLE, OPTION_TEXT},
	{"row_estimate", ON_TABLE, OPTION_REAL, .minimum = -1},
	{"view", ON_TABLE, OPTION_BOOLEAN, "false"},
	{"rolls_back", ON_TABLE, OPTION_BOOLEAN, "true"},
	{"unmerged", ON_TABLE, OPTION_BOOLEAN, "false"},
	{"locale", ON_TABLE, OPTION_TEXT},
	{"fingerprint", ON_TABLE, OPTION_TEXT},

	{"fetch_size", ON_SERVER | ON_TABLE, OPTION_INTEGER, .minimum = 1},
	{"batch_size", ON_SERVER | ON_TABLE, OPTION_INTEGER, .minimum = 1},
	{"updatable", ON_SERVER | ON_TABLE, OPTION_BOOLEAN, "true"},
	{"truncatable", ON_SERVER | ON_TABLE, OPTION_BOOLEAN},
	{"async_capable", ON_SERVER | ON_TABLE, OPTION_BOOLEAN, "true"},
	{"final", ON_SERVER | ON_TABLE, OPTION_BOOLEAN, "true"},
	{"invalid_values", ON_SERVER | ON_TABLE, OPTION_CHOICE, "error",
	 .choices = invalid_values},

	{"url", ON_SERVER, OPTION_TEXT, NULL, OPTION_ADDRESS},
	{"dialect", ON_SERVER, OPTION_TEXT, NULL, OPTION_ADDRESS},
	{"host", ON_SERVER, OPTION_TEXT, NULL, OPTION_ADDRESS},
	{"port", ON_SERVER, OPTION_TEXT, NULL, OPTION_ADDRESS},
	{"dbname", ON_SERVER, OPTION_TEXT, NULL, OPTION_ADDRESS},
	{"sslmode", ON_SERVER, OPTION_CHOICE, "verify-full", OPTION_ADDRESS,
	 .choices = ssl_modes},
	{"sslrootcert", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"sslcert", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"sslkey", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"channel_binding", ON_SERVER, OPTION_CHOICE, "prefer", OPTION_ADDRESS,
	 .choices = channel_bindings},
	{"target_session_attrs", ON_SERVER, OPTION_CHOICE, "any",
	 .choices = session_kinds},
	{"odbc_driver", ON_SERVER, OPTION_TEXT, NULL, OPTION_ADDRESS},
	{"odbc_connection", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"odbc_options", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"adbc_driver", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"adbc_entrypoint", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"adbc_options", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"driver_url", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"driver_class", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"jdbc_options", ON_SERVER, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"flight_url", ON_SERVER, OPTION_TEXT, NULL, OPTION_ADDRESS},
	{"read_only", ON_SERVER, OPTION_BOOLEAN, "false"},
	{"immutable", ON_SERVER, OPTION_BOOLEAN, "false"},
	{"driver_checksum", ON_SERVER, OPTION_TEXT},
	{"session_settings", ON_SERVER, OPTION_ANY_TEXT},
	{"time_zone", ON_SERVER, OPTION_TEXT},
	{"isolation", ON_SERVER, OPTION_CHOICE, "local", .choices = isolations},
	{"atomic_commit", ON_SERVER, OPTION_CHOICE, "auto",
	 .choices = atomic_commits},
	{"pipelining", ON_SERVER, OPTION_CHOICE, "auto", .choices = pipelinings},
	{"connect_timeout", ON_SERVER, OPTION_DURATION, "10s"},
	{"connect_retries", ON_SERVER, OPTION_INTEGER, "2"},
	{"query_timeout", ON_SERVER, OPTION_DURATION},
	{"keep_connections", ON_SERVER, OPTION_BOOLEAN, "true"},
	{"connection_idle_timeout", ON_SERVER, OPTION_DURATION, "5min"},
	{"connection_max_lifetime", ON_SERVER, OPTION_DURATION, "30min"},
	{"connection_keepalive", ON_SERVER, OPTION_BOOLEAN, "true"},
	{"max_connections", ON_SERVER, OPTION_INTEGER, .minimum = 1},
	{"connection_wait_timeout", ON_SERVER, OPTION_DURATION, "5s"},
	{"function_blacklist", ON_SERVER, OPTION_ANY_TEXT},
	{"pushdown", ON_SERVER, OPTION_CHOICE, "all", .choices = pushdown_levels},

	{"user", ON_MAPPING, OPTION_TEXT},
	{"username", ON_MAPPING, OPTION_TEXT},
	{"password", ON_MAPPING, OPTION_ANY_TEXT},
	{"password_file", ON_MAPPING, OPTION_TEXT, NULL, OPTION_SUPERUSER},
	{"password_encrypted", ON_MAPPING, OPTION_TEXT},
	{"token", ON_MAPPING, OPTION_TEXT},
	{"password_required", ON_MAPPING, OPTION_BOOLEAN, "true", OPTION_SUPERUSER},

	{"lower_case_names", ON_SERVER | ON_IMPORT, OPTION_BOOLEAN, "false"},
	{"name_mapping", ON_SERVER | ON_IMPORT, OPTION_TEXT},
	{"type_mapping", ON_SERVER | ON_IMPORT, OPTION_TEXT},
	{"import_not_null", ON_IMPORT, OPTION_BOOLEAN, "true"},
	{"import_comments", ON_IMPORT, OPTION_BOOLEAN, "true"},
	{"tinyint1_as_boolean", ON_IMPORT, OPTION_BOOLEAN, "false"},

	{"all_databases", ON_ATTACH, OPTION_BOOLEAN, "false"},
	{"include_schemas", ON_ATTACH, OPTION_TEXT},
	{"exclude_schemas", ON_ATTACH, OPTION_TEXT},
	{"local_schema", ON_ATTACH, OPTION_TEXT},
	{"include_tables", ON_ATTACH | ON_COPY, OPTION_TEXT},
	{"exclude_tables", ON_ATTACH | ON_COPY, OPTION_TEXT},

	{"data", ON_COPY, OPTION_BOOLEAN, "true"},
	{"indexes", ON_COPY, OPTION_BOOLEAN, "true"},
	{"foreign_keys", ON_COPY, OPTION_BOOLEAN, "true"},
	{"checksums", ON_COPY, OPTION_BOOLEAN, "true"},
	{NULL},
};

static const struct
{
	OptionPlace place;
	const char *name;
} place_names[] = {
	{ON_SERVER, "server"}, {ON_MAPPING, "user mapping"}, {ON_TABLE, "table"},
	{ON_COLUMN, "column"}, {ON_IMPORT, "import"},		 {ON_ATTACH, "attach"},
	{ON_COPY, "copy"},
};

PG_FUNCTION_INFO_V1(federate_options);

/*
 * Compares two option names. The first letter is tested inline, because a
 * refresh of a large schema compares millions of names.
 */
static inline bool
same_name(const char *left, const char *right)
{
	return left[0] == right[0] && strcmp(left, right) == 0;
}

/*
 * Looks an option up. Returns NULL unless it is valid in one of the given
 * places.
 */
const OptionSpec *
option_spec(const char *name, int places)
{
	for (const OptionSpec *spec = option_table; spec->name != NULL; spec++)
	{
		if ((spec->places & places) && same_name(spec->name, name))
			return spec;
	}
	return NULL;
}

/* Names a mask of places for a message, as in "server or table". */
static char *
describe_places(int places)
{
	List *names = NIL;

	for (size_t i = 0; i < lengthof(place_names); i++)
	{
		if (places & place_names[i].place)
			names = lappend(names, pstrdup(place_names[i].name));
	}
	return join_list(names, " or ");
}

/* Adds a hint about an option that is not valid in these places. */
static int
errhint_unknown_option(const char *name, int places)
{
	const OptionSpec *elsewhere = option_spec(name, ANYWHERE);
	const char *advice = peer_option_hint(name, places);
	List *names = NIL;
	const char *nearest;

	if (advice != NULL)
		return errhint("%s", advice);
	if (elsewhere != NULL)
		return errhint("It belongs among the %s options.",
					   describe_places(elsewhere->places));

	for (const OptionSpec *spec = option_table; spec->name != NULL; spec++)
	{
		if (spec->places & places)
			names = lappend(names, unconstify(char *, spec->name));
	}
	if (names == NIL)
		return errhint("There are no valid options in this context.");
	nearest = nearest_name(name, names);
	if (nearest != NULL)
		return errhint("Perhaps you meant the option \"%s\".", nearest);
	return errhint("The function federate_options() lists the valid options.");
}

pg_noreturn static void
reject_value(const OptionSpec *spec, const char *value, const char *expected)
{
	ereport(
		ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
		errmsg("invalid value for option \"%s\": \"%s\"", spec->name, value),
		errdetail("The value must be %s.", expected));
}

/* Returns the position of a value among an option's choices. */
static int
parse_choice(const OptionSpec *spec, const char *value)
{
	StringInfoData expected;

	initStringInfo(&expected);
	for (int i = 0; spec->choices[i] != NULL; i++)
	{
		if (pg_strcasecmp(spec->choices[i], value) == 0)
			return i;
		appendStringInfo(&expected, "%s%s", i == 0 ? "one of " : ", ",
						 spec->choices[i]);
	}
	reject_value(spec, value, expected.data);
}

/*
 * Parses a duration, in seconds unless it has a unit, and returns
 * milliseconds. Zero means "no limit", so a tiny duration is rounded up to
 * one.
 */
static double
parse_duration(const OptionSpec *spec, const char *value)
{
	double seconds;

	if (!parse_real(value, &seconds, GUC_UNIT_S, NULL) || seconds < 0 ||
		seconds > PG_INT32_MAX / 1000.0)
		reject_value(
			spec, value,
			"a duration between 0 and 24 days, such as 500ms, 10s or 5min");
	return seconds > 0 ? Max(rint(seconds * 1000), 1) : 0;
}

/*
 * Parses the value of an option that is not text, or raises an error. A
 * Boolean gives 0 or 1, a choice gives its position, and a missing value gives
 * 0.
 */
static double
parse_number(const OptionSpec *spec, const char *text)
{
	const char *value;
	bool boolean;
	double number;

	if (text == NULL)
		return 0;
	value = trim_copy(text, strlen(text));

	switch (spec->type)
	{
		case OPTION_BOOLEAN:
			if (!parse_bool(value, &boolean))
				reject_value(spec, value, "a Boolean");
			return boolean;
		case OPTION_INTEGER:
			if (!parse_real(value, &number, 0, NULL) ||
				number != rint(number) || number < spec->minimum ||
				number > PG_INT32_MAX)
				reject_value(spec, value,
							 psprintf("an integer between %d and %d",
									  spec->minimum, PG_INT32_MAX));
			return number;
		case OPTION_REAL:
			if (!parse_real(value, &number, 0, NULL) || isinf(number) ||
				number < spec->minimum)
				reject_value(
					spec, value,
					psprintf("a number of at least %d", spec->minimum));
			return number;
		case OPTION_DURATION:
			return parse_duration(spec, value);
		case OPTION_CHOICE:
			return parse_choice(spec, value);
		case OPTION_TEXT:
		case OPTION_ANY_TEXT:
			break;
	}
	return 0;
}

/*
 * Raises an error unless the option is valid in one of the places, and its
 * value fits its type.
 */
void
option_check(DefElem *option, int places)
{
	const OptionSpec *spec = option_spec(option->defname, places);
	const char *value = defGetString(option);

	if (spec == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
				errmsg("invalid option \"%s\"", option->defname),
				errhint_unknown_option(option->defname, places));
	if (spec->type == OPTION_TEXT && value[0] == '\0')
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("option \"%s\" cannot be empty", spec->name));
	(void) parse_number(spec, value);
}

/*
 * Returns true if only a superuser may give the option this value. Anyone may
 * spell out the default.
 */
bool
option_needs_superuser(DefElem *option, int places)
{
	const OptionSpec *spec = option_spec(option->defname, places);

	if (spec == NULL || !(spec->flags & OPTION_SUPERUSER))
		return false;
	return spec->default_value == NULL ||
		   parse_number(spec, defGetString(option)) !=
			   parse_number(spec, spec->default_value);
}

/* Looks up an option whose name comes from our own code. */
static const OptionSpec *
known_spec(const char *name)
{
	const OptionSpec *spec = option_spec(name, ANYWHERE);

	if (spec == NULL)
		elog(ERROR, "unrecognized option \"%s\"", name);
	return spec;
}

static DefElem *
find_option(List *options, const char *name)
{
	foreach_node(DefElem, option, options)
	{
		if (same_name(option->defname, name))
			return option;
	}
	return NULL;
}

bool
option_is_set(List *options, const char *name)
{
	return find_option(options, name) != NULL;
}

/* Returns an option's value, or its default, which may be NULL. */
char *
option_text(List *options, const char *name)
{
	DefElem *option = find_option(options, name);

	if (option != NULL)
		return defGetString(option);
	return unconstify(char *, known_spec(name)->default_value);
}

/* Returns an option's value without surrounding white space. */
char *
option_trimmed(List *options, const char *name)
{
	const char *text = option_text(options, name);

	return text != NULL ? trim_copy(text, strlen(text)) : NULL;
}

/*
 * Parses an option that lists names, as a JSON array or with commas between
 * them.
 */
List *
option_names(List *options, const char *name)
{
	const char *text = option_trimmed(options, name);
	List *names = NIL;

	if (text != NULL && text[0] == '[')
		return json_elements(json_parse(text), name);
	foreach_ptr(char, item, split_list(text))
	{
		if (item[0] != '\0')
			names = lappend(names, item);
	}
	return names;
}

/* Returns the numeric value of an option; see parse_number. */
double
option_real(List *options, const char *name)
{
	return parse_number(known_spec(name), option_text(options, name));
}

/*
 * Returns an integer, a duration in milliseconds, or the position of a choice.
 */
int
option_int(List *options, const char *name)
{
	return (int) option_real(options, name);
}

/* Returns the chosen value of an OPTION_CHOICE, as the table spells it. */
const char *
option_choice(List *options, const char *name)
{
	return known_spec(name)->choices[option_int(options, name)];
}

bool
option_bool(List *options, const char *name)
{
	return option_real(options, name) != 0;
}

/* Appends an option to a list, unless its value is NULL. */
List *
option_append(List *options, const char *name, const char *value)
{
	if (value == NULL)
		return options;
	return lappend(
		options,
		makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1));
}

/*
 * Replaces an option's value in place, or appends the option. A NULL value
 * removes it.
 */
List *
option_set(List *options, const char *name, const char *value)
{
	ListCell *cell;

	foreach(cell, options)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) != 0)
			continue;
		if (value == NULL)
			return list_delete_cell(options, cell);
		lfirst(cell) = linitial(option_append(NIL, name, value));
		return options;
	}
	return option_append(options, name, value);
}

/* SQL function that lists the option table. */
Datum
federate_options(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	InitMaterializedSRF(fcinfo, 0);
	for (const OptionSpec *spec = option_table; spec->name != NULL; spec++)
		put_text_row(result,
					 (const char *[]){
						 spec->name, describe_places(spec->places),
						 spec->default_value,
						 spec->flags & OPTION_SUPERUSER ? "true" : "false"});
	return (Datum) 0;
}

/* Parses JSON text, or raises an error. */
JsonbContainer *
json_parse(const char *text)
{
	return &DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)))
				->root;
}

/*
 * Returns a JSON string's content, NULL for a JSON null, and any other value
 * as JSON text.
 */
static char *
value_text(JsonbValue *value)
{
	if (value->type == jbvNull)
		return NULL;
	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	return JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0);
}

/*
 * Returns the members of a JSON object as a list of DefElem, leaving out those
 * that are null. "what" names the object in error messages.
 */
List *
json_members(JsonbContainer *object, const char *what)
{
	JsonbIterator *iterator = JsonbIteratorInit(object);
	JsonbIteratorToken token;
	JsonbValue value;
	List *members = NIL;
	char *key = NULL;

	if (!JsonContainerIsObject(object))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be a JSON object", what));

	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			key = value_text(&value);
		else if (token == WJB_VALUE)
			members = option_append(members, key, value_text(&value));
	}
	return members;
}

/*
 * Returns the elements of a JSON array as a list of C strings, leaving out
 * nulls.
 */
List *
json_elements(JsonbContainer *array, const char *what)
{
	List *elements = NIL;

	if (!JsonContainerIsArray(array) || JsonContainerIsScalar(array))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be a JSON array", what));

	for (uint32 i = 0; i < JsonContainerSize(array); i++)
	{
		char *text = value_text(getIthJsonbValueFromContainer(array, i));

		if (text != NULL)
			elements = lappend(elements, text);
	}
	return elements;
}

static char *
json_string(const char *text)
{
	StringInfoData json;

	initStringInfo(&json);
	escape_json(&json, text);
	return json.data;
}

/* Prints a list of DefElem as a JSON object of strings. */
char *
members_to_json(List *options)
{
	List *members = NIL;

	foreach_node(DefElem, option, options)
		members =
			lappend(members, psprintf("%s: %s", json_string(option->defname),
									  json_string(defGetString(option))));
	return psprintf("{%s}", join_list(members, ", "));
}

/* Prints a list of C strings as a JSON array. */
char *
elements_to_json(List *strings)
{
	List *elements = NIL;

	foreach_ptr(char, string, strings)
		elements = lappend(elements, json_string(string));
	return psprintf("[%s]", join_list(elements, ", "));
}
