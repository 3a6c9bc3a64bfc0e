/*-------------------------------------------------------------------------
 *
 * passthrough.c
 *	  federate_query, federate_query_json and federate_execute, which send the
 *	  user's own SQL.
 *
 * The executor stores all rows of a function before it uses any. These
 * functions fill its tuplestore directly, which bounds their memory.
 *
 * Some sources exchange instants as wall times in the session's zone. A scan
 * avoids that by asking for Unix time, but we cannot rewrite the user's
 * statement. Its parameters and results are converted here instead, and an
 * instant in the hour that the clocks repeat is an error.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "command/util.h"
#include "command/user_sql.h"
#include "compat.h"
#include "connection/stream.h"
#include "convert/convert.h"
#include "deparse/deparse.h"
#include "dialect/dialect.h"
#include "exec/modify.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "options/server.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

typedef struct JsonRow JsonRow;

typedef struct WallTimes WallTimes;

/* One member of the objects that federate_query_json returns. */
typedef struct Member
{
	JsonbValue name;
	int position;
	Oid type;
	FmgrInfo to_jsonb;
} Member;

/*
 * Builds jsonb objects from rows. Calling to_jsonb on a whole row would look
 * up every type again for each row, cut the names to 63 bytes, and round
 * floats by extra_float_digits.
 */
struct JsonRow
{
	int nmembers;
	Member members[FLEXIBLE_ARRAY_MEMBER];
};

/*
 * The columns of a result that arrive as wall times and are read as
 * timestamptz.
 */
struct WallTimes
{
	SourceZone *zone;
	List *columns; /* of int: those that are read as timestamptz */
};

/* The arguments that all three functions take */
enum
{
	ARG_SERVER,
	ARG_SQL,
	ARG_PARAMETERS
};

/* The values that the user gave for $1, $2 and so on. */
typedef struct Parameters
{
	int count;
	Datum *values;
	Oid *types;
	bool *isnull;
} Parameters;

/* A query whose first rows have arrived. */
typedef struct OpenResult
{
	Remote remote;
	Statement statement;
	Stream *stream;
	const RowBatch *batch; /* NULL at the end */
	int ncolumns;
	DecodeTarget *targets; /* with the types that import would choose */
} OpenResult;

PG_FUNCTION_INFO_V1(federate_query);
PG_FUNCTION_INFO_V1(federate_query_json);
PG_FUNCTION_INFO_V1(federate_execute);

static JsonbValue
json_string(const char *text, size_t length)
{
	return (JsonbValue){jbvString, .val.string = {(int) length, (char *) text}};
}

static void
init_member(Member *member, const DecodeTarget *target)
{
	/* A polymorphic function learns its argument's type from the call. */
	Const *argument = makeNullConst(target->type, -1, InvalidOid);
	FuncExpr *call = makeFuncExpr(F_TO_JSONB, JSONBOID, list_make1(argument),
								  InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);

	member->name = json_string(target->column, strlen(target->column));
	member->position = target->position;
	member->type = target->type;
	fmgr_info(F_TO_JSONB, &member->to_jsonb);
	fmgr_info_set_expr((Node *) call, &member->to_jsonb);
}

/*
 * Sorts members in the order in which jsonb stores them, so that no row needs
 * sorting.
 */
static int
compare_members(const void *left, const void *right)
{
	const JsonbValue *a = &((const Member *) left)->name;
	const JsonbValue *b = &((const Member *) right)->name;

	if (a->val.string.len != b->val.string.len)
		return a->val.string.len - b->val.string.len;
	return strcmp(a->val.string.val, b->val.string.val);
}

/*
 * Prepares to build objects with the targets' names and types. The names are
 * not copied.
 */
static JsonRow *
json_row_create(int ncolumns, const DecodeTarget *targets)
{
	JsonRow *row =
		palloc(offsetof(JsonRow, members) + ncolumns * sizeof(Member));

	row->nmembers = ncolumns;
	for (int i = 0; i < ncolumns; i++)
		init_member(&row->members[i], &targets[i]);
	qsort(row->members, ncolumns, sizeof(Member), compare_members);

	for (int i = 1; i < ncolumns; i++)
	{
		if (compare_members(&row->members[i - 1], &row->members[i]) == 0)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
					errmsg("the remote query returns more than one column "
						   "named \"%s\"",
						   row->members[i].name.val.string.val),
					errhint("Give the columns different aliases."));
	}
	return row;
}

/*
 * Returns a number as JSON. NaN and the infinities become strings, as in
 * to_jsonb.
 */
static JsonbValue
json_number(Numeric number)
{
	char *text;

	if (!numeric_is_nan(number) && !numeric_is_inf(number))
		return (JsonbValue){jbvNumeric, .val.numeric = number};
	text = DatumGetCString(
		DirectFunctionCall1(numeric_out, NumericGetDatum(number)));
	return json_string(text, strlen(text));
}

/* Converts a float through its shortest exact text. */
static Numeric
float_as_numeric(Datum value, Oid type)
{
	StringInfoData text;

	initStringInfo(&text);
	append_postgres_text(&text, value, type);
	return DatumGetNumeric(
		DirectFunctionCall3(numeric_in, CStringGetDatum(text.data),
							ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

/*
 * Returns what to_jsonb would make of a value, without calling it for the
 * common types.
 */
static JsonbValue
json_value(Datum value, Oid type, FmgrInfo *to_jsonb)
{
	JsonbValue result;

	switch (type)
	{
		case BOOLOID:
			return (JsonbValue){jbvBool, .val.boolean = DatumGetBool(value)};
		case INT2OID:
			return json_number(int64_to_numeric(DatumGetInt16(value)));
		case INT4OID:
			return json_number(int64_to_numeric(DatumGetInt32(value)));
		case INT8OID:
			return json_number(int64_to_numeric(DatumGetInt64(value)));
		case NUMERICOID:
			return json_number(DatumGetNumeric(value));
		case FLOAT4OID:
		case FLOAT8OID:
			return json_number(float_as_numeric(value, type));
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
			return json_string(VARDATA_ANY(DatumGetPointer(value)),
							   VARSIZE_ANY_EXHDR(DatumGetPointer(value)));
		case JSONBOID:
			break;
		default:
			value = FunctionCall1(to_jsonb, value);
			break;
	}
	JsonbToJsonbValue(DatumGetJsonbP(value), &result);
	return result;
}

/* Returns one row as a jsonb object. */
static Datum
json_row_build(JsonRow *row, const Datum *values, const bool *isnull)
{
	JsonbParseState *state = NULL;

	pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (int i = 0; i < row->nmembers; i++)
	{
		Member *member = &row->members[i];
		JsonbValue value = {jbvNull};

		if (!isnull[member->position])
			value = json_value(values[member->position], member->type,
							   &member->to_jsonb);
		pushJsonbValue(&state, WJB_KEY, &member->name);
		pushJsonbValue(&state, WJB_VALUE, &value);
	}
	return JsonbPGetDatum(
		JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

static void
report_ambiguous(Timestamp wall)
{
	StringInfoData text;

	initStringInfo(&text);
	append_portable_text(&text, TimestampGetDatum(wall), TIMESTAMPOID);
	ereport(
		ERROR, errcode(ERRCODE_INVALID_TIME_ZONE_DISPLACEMENT_VALUE),
		errmsg("time \"%s\" occurs twice in the source's time zone", text.data),
		errhint(
			"Use UNIX_TIMESTAMP() in the statement, or set the server's option time_zone to a fixed offset."));
}

/*
 * Replaces each timestamptz parameter with its wall time, if the source needs
 * that.
 */
static void
parameters_to_wall_times(Remote remote, int count, const Oid *types,
						 Datum *values, const bool *isnull)
{
	SourceZone *zone;

	if (wall_clock_of(remote_product(remote).dialect) == NULL)
		return;

	zone = source_zone(remote);
	for (int i = 0; i < count; i++)
	{
		Timestamp wall;

		if (isnull[i] || getBaseType(types[i]) != TIMESTAMPTZOID)
			continue;
		if (!zone_wall_time(zone, DatumGetTimestampTz(values[i]), &wall))
			report_ambiguous(wall);
		values[i] = TimestampGetDatum(wall);
	}
}

static bool
has_instant_parameter(const Statement *statement)
{
	for (int i = 0; statement->input && i < statement->input->ncolumns; i++)
	{
		if (statement->input_columns[i].type == TIMESTAMPTZOID)
			return true;
	}
	return false;
}

/*
 * Finds the result columns to convert, and returns NULL if there are none.
 * NOW() gives a timestamp without a zone, so all such columns count as wall
 * times. A string is in UTC as usual, unless it may be a parameter that we
 * converted.
 */
static WallTimes *
wall_times_create(Remote remote, const Statement *statement, int ncolumns,
				  const WireColumn *wire, const DecodeTarget *targets)
{
	const Dialect *dialect = remote_product(remote).dialect;
	List *columns = NIL;
	WallTimes *times;

	if (wall_clock_of(dialect) == NULL)
		return NULL;

	for (int i = 0; i < ncolumns; i++)
	{
		if (getBaseType(targets[i].type) == TIMESTAMPTZOID &&
			(has_instant_parameter(statement) ||
			 (wire[i].type_name != NULL &&
			  (dialect_map_type(dialect, wire[i].type_name).rule->class &
			   CLASSES_TIMESTAMP))))
			columns = lappend_int(columns, i);
	}
	if (columns == NIL)
		return NULL;

	times = palloc(sizeof(WallTimes));
	*times = (WallTimes){source_zone(remote), columns};
	return times;
}

/*
 * Returns true unless the text names a zone of its own after the date and the
 * time.
 */
static bool
is_wall_time(Cell cell)
{
	for (int i = (int) strlen("YYYY-MM-DDT"); i < cell.length; i++)
	{
		if (strchr("0123456789:.", cell.data[i]) == NULL)
			return false;
	}
	return true;
}

/*
 * Corrects the values of a row that has just been decoded. Asking for the zone
 * may move the batch's cells, so no pointer to them is kept.
 */
static void
wall_times_to_instants(WallTimes *times, const RowBatch *batch, int row,
					   Datum *values, const bool *isnull)
{
	foreach_int(column, times->columns)
	{
		TimestampTz instant;

		if (isnull[column] || !is_wall_time(batch_row(batch, row)[column]))
			continue;
		if (!zone_instant(times->zone, DatumGetTimestamp(values[column]),
						  &instant))
			report_ambiguous(DatumGetTimestamp(values[column]));
		values[column] = TimestampTzGetDatum(instant);
	}
}

static Parameters
parameter_arguments(FunctionCallInfo fcinfo)
{
	Parameters given = {0};

	/* A VARIADIC array that is NULL counts as -1. */
	if (PG_NARGS() > ARG_PARAMETERS)
		given.count =
			extract_variadic_args(fcinfo, ARG_PARAMETERS, false, &given.values,
								  &given.types, &given.isnull);
	given.count = Max(given.count, 0);
	return given;
}

/* Encodes the parameters at these indexes as the statement's input. */
static void
attach_parameters(Statement *statement, const Parameters *given, List *indexes,
				  EncodeStyle style, const Dialect *dialect)
{
	int count = list_length(indexes);
	EncodeSource *sources = palloc(count * sizeof(EncodeSource));
	WireColumn *columns = palloc(count * sizeof(WireColumn));
	RowEncoder *encoder;

	for (int i = 0; i < count; i++)
	{
		int index = list_nth_int(indexes, i);
		const char *name = psprintf("$%d", index + 1);

		sources[i] =
			(EncodeSource){index, given->types[index], -1, name, NULL, name};

		/* Without its offset, PostgreSQL would read it in the session's zone. */
		sources[i].as_postgres_text =
			dialect_has(dialect, FEATURE_BUILTINS) &&
			getBaseType(given->types[index]) == TIMESTAMPTZOID;
	}
	encoder = row_encoder_create(count, sources, style);
	row_encode(encoder, given->values, given->isnull);

	/* The source has to infer a type that it may know by another number. */
	for (int i = 0; i < count; i++)
	{
		columns[i] = row_encoder_columns(encoder)[i];
		if (!is_universal_type(columns[i].type))
			columns[i].type = UNKNOWNOID;
	}
	statement->input_columns = columns;
	statement->input = row_encoder_batch(encoder);
}

/* Returns each parameter as a literal, for a source that cannot bind any. */
static char **
parameter_literals(Product product, const Parameters *given)
{
	char **literals = palloc(given->count * sizeof(char *));

	for (int i = 0; i < given->count; i++)
	{
		const char *literal = given->isnull[i]
								  ? "NULL"
								  : exact_literal(product, given->values[i],
												  getBaseType(given->types[i]));

		if (literal == NULL)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"the source has no literal for the value of parameter $%d",
					i + 1),
				errhint("Cast the value to text."));

		/* The space keeps a minus sign from joining another into a comment. */
		literals[i] = psprintf(" %s ", literal);
	}
	return literals;
}

/*
 * Makes the request for the statement and the parameters in the function's
 * arguments.
 */
static Request
request_argument(FunctionCallInfo fcinfo, Remote remote)
{
	const char *sql = required_text_argument(fcinfo, ARG_SQL, "sql");
	Parameters given = parameter_arguments(fcinfo);
	Product product = remote_product(remote);
	const Dialect *dialect = product.dialect;
	bool numbered = remote_driver(remote)->numbered_parameters;
	EncodeStyle style = numbered ? ENCODE_PG_TEXT
						: remote_driver(remote)->typed_parameters
							? ENCODE_TYPED
							: ENCODE_PORTABLE;
	List *indexes;
	char **literals = has_quirk(dialect, QUIRK_NO_PARAMETERS)
						  ? parameter_literals(product, &given)
						  : NULL;
	Request request =
		user_request(sql, dialect, numbered, given.count, literals, &indexes);

	parameters_to_wall_times(remote, given.count, given.types, given.values,
							 given.isnull);
	if (indexes != NIL)
		attach_parameters(&request.statement, &given, indexes, style, dialect);
	return request;
}

/* Returns a target of the type that an import would choose for this column. */
static DecodeTarget
natural_target(const WireColumn *column, const Dialect *dialect)
{
	DecodeTarget target = {.type = TEXTOID, .typmod = -1};

	target.column = pstrdup(
		pg_any_to_server(column->name, (int) strlen(column->name), PG_UTF8));
	if (column->type_name != NULL)
	{
		MappedType mapped = dialect_map_type(dialect, column->type_name);

		/* A bit string alone needs its length to be read right. */
		target.type = mapped.type;
		target.typmod = mapped.type == BITOID ? mapped.typmod : -1;
		target.zero_is_null = (mapped.rule->flags & TYPE_ZERO_IS_NULL) != 0;
	}
	else if (is_universal_type(column->type))
		target.type = column->type;
	return target;
}

static void
reject_as_no_query(void)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("the remote statement returns no columns"),
			errhint("Use federate_execute for a statement that is not a "
					"query."));
}

/*
 * Refuses a statement whose result might raise an error when it is too late to
 * undo what the statement did.
 */
static void
check_is_query(const char *sql, const Dialect *dialect)
{
	if (returns_nothing(sql, dialect))
		reject_as_no_query();
	if (dialect->session->transactions != TRANSACTIONS_FULL &&
		changes_rows(sql, dialect))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot return rows from a write to this source"),
			errdetail(
				"The source could not undo the write if its result caused an error."),
			errhint("Use federate_execute for the write."));
}

/* Sends the user's query, and waits for its first rows. */
static OpenResult
open_result(FunctionCallInfo fcinfo, const char *function)
{
	Remote remote = remote_argument(fcinfo);
	Request request = request_argument(fcinfo, remote);
	const ServerConfig *server = server_config(remote.serverid);
	const WireColumn *columns;
	OpenResult result;

	if (request.writes)
		PreventCommandIfReadOnly(function);
	request.statement.fetch_size = server->access.fetch_size;

	check_is_query(request.statement.sql, remote_product(remote).dialect);
	if (request.writes)
		announce_write(remote, NULL);
	else
		check_same_session(remote, NULL);
	result.remote = remote;
	result.statement = request.statement;
	result.stream = stream_open(remote, &request, NULL);
	result.batch = stream_next(result.stream);
	result.ncolumns = stream_columns(result.stream, &columns);
	if (result.ncolumns == 0)
		reject_as_no_query();

	result.targets = palloc(result.ncolumns * sizeof(DecodeTarget));
	for (int i = 0; i < result.ncolumns; i++)
	{
		result.targets[i] =
			natural_target(&columns[i], stream_product(result.stream).dialect);
		result.targets[i].position = i;
		result.targets[i].invalid_is_null =
			server->access.invalid_values == INVALID_IS_NULL;
		result.targets[i].invalid_is_replaced =
			server->access.invalid_values == INVALID_IS_REPLACED;
	}
	return result;
}

/*
 * Makes the result decode into the types of the user's column definition list.
 */
static void
apply_column_list(OpenResult *result, TupleDesc list)
{
	if (result->ncolumns != list->natts)
	{
		StringInfoData names;

		initStringInfo(&names);
		for (int i = 0; i < result->ncolumns; i++)
			appendStringInfo(&names, "%s\"%s\"", i > 0 ? ", " : "",
							 result->targets[i].column);
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg_plural("the remote query returns %d column, but the "
							  "column list has %d",
							  "the remote query returns %d columns, but the "
							  "column list has %d",
							  result->ncolumns, result->ncolumns, list->natts),
				errdetail("The query returns %s.", names.data));
	}

	for (int i = 0; i < list->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(list, i);

		result->targets[i].type = attribute->atttypid;
		result->targets[i].typmod = attribute->atttypmod;
		result->targets[i].column = NameStr(attribute->attname);
	}
}

/*
 * Stores all rows in the function's result, each as one object if "json" is
 * given.
 */
static void
store_rows(OpenResult *result, JsonRow *json, ReturnSetInfo *set)
{
	const WireColumn *columns;
	int ncolumns = stream_columns(result->stream, &columns);
	RowDecoder *decoder =
		row_decoder_create(ncolumns, columns, result->targets);
	WallTimes *wall_times = wall_times_create(
		result->remote, &result->statement, ncolumns, columns, result->targets);
	Datum *values = palloc(ncolumns * sizeof(Datum));
	bool *isnull = palloc(ncolumns * sizeof(bool));
	MemoryContext per_row = AllocSetContextCreate(
		CurrentMemoryContext, "federate_fdw row", ALLOCSET_DEFAULT_SIZES);

	for (; result->batch != NULL; result->batch = stream_next(result->stream))
	{
		MemoryContext caller = MemoryContextSwitchTo(per_row);

		for (int row = 0; row < result->batch->nrows; row++)
		{
			CHECK_FOR_INTERRUPTS();
			row_decode(decoder, batch_row(result->batch, row), values, isnull);
			if (wall_times != NULL)
				wall_times_to_instants(wall_times, result->batch, row, values,
									   isnull);
			if (json != NULL)
			{
				values[0] = json_row_build(json, values, isnull);
				isnull[0] = false;
			}
			tuplestore_putvalues(set->setResult, set->setDesc, values, isnull);
			MemoryContextReset(per_row);
		}
		MemoryContextSwitchTo(caller);
	}
	MemoryContextDelete(per_row);
	stream_close(result->stream);
}

Datum
federate_query(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;
	OpenResult result;

	if (get_call_result_type(fcinfo, NULL, NULL) != TYPEFUNC_COMPOSITE)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("federate_query needs a column definition list"),
				errhint("Call it in FROM with AS t (name type, ...), or use "
						"federate_query_json."));

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	result = open_result(fcinfo, "a write through federate_query()");
	apply_column_list(&result, set->setDesc);
	store_rows(&result, NULL, set);
	return (Datum) 0;
}

Datum
federate_query_json(PG_FUNCTION_ARGS)
{
	OpenResult result;

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	result = open_result(fcinfo, "a write through federate_query_json()");
	store_rows(&result, json_row_create(result.ncolumns, result.targets),
			   (ReturnSetInfo *) fcinfo->resultinfo);
	return (Datum) 0;
}

Datum
federate_execute(PG_FUNCTION_ARGS)
{
	Remote remote = remote_argument(fcinfo);
	Request request;
	int64 rows;

	PreventCommandIfReadOnly("federate_execute()");
	request = request_argument(fcinfo, remote);
	if (request.writes)
		announce_write(remote, NULL);
	request.writes = true;
	request.statement.discards_rows = request.keeps_session;

	/* A statement that reports no count, such as DDL, affected no rows. */
	rows = remote_execute(remote, &request, NULL);
	PG_RETURN_INT64(Max(rows, 0));
}
