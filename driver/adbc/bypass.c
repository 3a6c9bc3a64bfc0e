/*-------------------------------------------------------------------------
 *
 * bypass.c
 *	  Executing statements without the help of a faulty DuckDB driver.
 *
 * In DuckDB 1.5.0 and 1.5.1, AdbcStatementExecuteQuery frees the message of a
 * statement that failed, and then reads it.  A long message has been unmapped
 * by then, and the backend crashes.
 *
 * With those two releases, ADBC still prepares each statement, but we bind and
 * execute it through DuckDB's C API.  That takes a look into the driver's own
 * statement, whose layout differs from release to release.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <dlfcn.h>

#include "driver/adbc/bypass.h"
#include "driver/adbc/bypass_api.h"

#define FIND_FUNCTION(result, name, ...) \
	duck->name = dlsym(library, "duckdb_" #name);

/* The state of a stream */
typedef struct Rows
{
	const Bypass *duck;
	Arena *arena;
	DuckResult result;
	DuckArrowOptions *options;
	DuckError *error; /* of a conversion to Arrow */
} Rows;

/* Bypass.prepared_at for a faulty release, or else 0 */
static int
place_of_prepared(const char *release)
{
	if (strcmp(release, "v1.5.0") == 0)
		return 1;
	return strcmp(release, "v1.5.1") == 0 ? 2 : 0;
}

bool
bypass_prepare(Session *session, void *library)
{
	const char *(*release)(void) = dlsym(library, "duckdb_library_version");
	int prepared_at = release != NULL ? place_of_prepared(release()) : 0;
	Bypass *duck;

	if (prepared_at == 0)
		return true;
	if ((duck = malloc(sizeof(Bypass))) == NULL)
		return session_out_of_memory(session);
	duck->prepared_at = prepared_at;
	DUCK_FUNCTIONS(FIND_FUNCTION)
	session->bypass = duck;
	return true;
}

static DuckPrepared *
prepared_statement(const Session *session)
{
	void **members = (void **) session->statement.private_data;

	return members[session->bypass->prepared_at];
}

static bool
bind_value(Session *session, int number, const ArrowType *type, Value value)
{
	const Bypass *duck = session->bypass;
	DuckValue *made = make_duck_value(duck, type, value);
	DuckState state;

	if (made == NULL)
		return session_fail(
			session, ADBC_STATUS_INVALID_DATA,
			"DuckDB cannot hold a value, such as a map with a duplicate key");
	state = duck->bind_value(prepared_statement(session), number, made);
	duck->destroy_value(&made);
	return state == DUCK_SUCCESS ||
		   session_fail(session, ADBC_STATUS_INVALID_ARGUMENT,
						"the statement has fewer parameters than were given");
}

bool
bypass_bind(Session *session, const struct ArrowArray *row,
			const struct ArrowSchema *schema)
{
	const ArrowType *type =
		read_row_type(&session->scratch, schema, &session->error);
	bool ok = true;

	if (type == NULL)
		return false;
	if (row->length != 1)
		return session_fail(session, ADBC_STATUS_NOT_IMPLEMENTED,
							"DuckDB takes only one row of parameters");
	for (int i = 0; ok && i < type->nchildren; i++)
		ok = bind_value(session, i + 1, &type->children[i],
						value_field((Value){type, row}, i));
	return ok;
}

static int
get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
	Rows *rows = stream->private_data;
	const Bypass *duck = rows->duck;
	uint64 count = duck->column_count(&rows->result);
	DuckType **types =
		(DuckType **) arena_alloc(rows->arena, count * sizeof(DuckType *));
	const char **names =
		(const char **) arena_alloc(rows->arena, count * sizeof(char *));

	if (types == NULL || names == NULL)
		return ENOMEM;
	for (uint64 i = 0; i < count; i++)
	{
		types[i] = duck->column_logical_type(&rows->result, i);
		names[i] = duck->column_name(&rows->result, i);
	}
	rows->error =
		duck->to_arrow_schema(rows->options, types, names, count, schema);
	for (uint64 i = 0; i < count; i++)
		duck->destroy_logical_type(&types[i]);
	return rows->error != NULL ? EINVAL : 0;
}

static int
get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch)
{
	Rows *rows = stream->private_data;
	const Bypass *duck = rows->duck;
	DuckChunk *chunk = duck->fetch_chunk(rows->result);

	if (chunk == NULL)
		return duck->result_error(&rows->result) != NULL ? EIO : 0;
	rows->error = duck->data_chunk_to_arrow(rows->options, chunk, batch);
	duck->destroy_data_chunk(&chunk);
	return rows->error != NULL ? EINVAL : 0;
}

static const char *
get_last_error(struct ArrowArrayStream *stream)
{
	Rows *rows = stream->private_data;

	return rows->error != NULL ? rows->duck->error_data_message(rows->error)
							   : rows->duck->result_error(&rows->result);
}

static void
release(struct ArrowArrayStream *stream)
{
	Rows *rows = stream->private_data;

	rows->duck->destroy_error_data(&rows->error);
	rows->duck->destroy_arrow_options(&rows->options);
	rows->duck->destroy_result(&rows->result);
	stream->release = NULL;
}

/* It takes the result over, and lives in Session.scratch. */
static bool
make_stream(Session *session, DuckResult *result,
			struct ArrowArrayStream *stream)
{
	const Bypass *duck = session->bypass;
	Rows *rows = arena_alloc(&session->scratch, sizeof(Rows));

	if (rows == NULL)
		return session_out_of_memory(session);
	*rows = (Rows){duck, &session->scratch, *result,
				   duck->result_get_arrow_options(result)};
	*result = (DuckResult){0};
	*stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error,
										release, rows};
	return true;
}

bool
bypass_execute(Session *session, struct ArrowArrayStream *stream,
			   int64_t *count)
{
	const Bypass *duck = session->bypass;
	DuckResult result = {0};
	bool ok = duck->execute_prepared_streaming(prepared_statement(session),
											   &result) == DUCK_SUCCESS;

	if (ok)
	{
		uint64 changed = duck->rows_changed(&result);

		/* DuckDB does not tell a query from a change of no rows. */
		*count = changed > 0 ? (int64_t) changed : -1;
		ok = stream == NULL || make_stream(session, &result, stream);
	}
	else
		session_fail(session, ADBC_STATUS_INVALID_ARGUMENT,
					 duck->result_error(&result));
	duck->destroy_result(&result);
	return ok;
}
