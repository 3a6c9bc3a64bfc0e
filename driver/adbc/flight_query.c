/*-------------------------------------------------------------------------
 *
 * flight_query.c
 *	  Asking a Flight SQL server for a result.
 *
 * A result is a list of endpoints, and the server says where each is.  The
 * driver would log in to any such place, in clear or on a socket of this host
 * if told to.  So we ask for the list, as ADBC's partitions, and look at it
 * first.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/adbc/flight.h"

/* Field numbers in Flight.proto */
#define INFO_ENDPOINT	  3
#define INFO_ORDERED	  6
#define ENDPOINT_LOCATION 2
#define LOCATION_URI	  1

typedef struct ProtoField
{
	uint64 number;
	uint64 integer;
	Cell bytes;
} ProtoField;

static bool
take_varint(Cell *message, uint64 *number)
{
	*number = 0;
	for (int shift = 0; shift < 64 && message->length > 0; shift += 7)
	{
		uint8 byte = *message->data++;

		message->length--;
		*number |= (uint64) (byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/* Returns false at the end.  The driver wrote the message, so it is whole. */
static bool
take_field(Cell *message, ProtoField *field)
{
	enum
	{
		VARINT = 0,
		FIXED64 = 1,
		DELIMITED = 2
	};
	uint64 tag;
	uint64 length;

	if (!take_varint(message, &tag))
		return false;
	*field = (ProtoField){.number = tag >> 3};
	if ((tag & 7) == VARINT)
		return take_varint(message, &field->integer);

	length = (tag & 7) == FIXED64 ? sizeof(int64) : sizeof(int32);
	if (((tag & 7) == DELIMITED && !take_varint(message, &length)) ||
		length > (uint64) message->length)
		return false;
	field->bytes = (Cell){message->data, (int32) length};
	message->data += length;
	message->length -= (int32) length;
	return true;
}

static bool
starts_with(Cell text, const char *prefix)
{
	return text.length >= (int32) strlen(prefix) &&
		   strncmp(text.data, prefix, strlen(prefix)) == 0;
}

static bool
check_location(Session *session, Cell uri)
{
	bool is_plain =
		starts_with(uri, "grpc://") || starts_with(uri, "grpc+tcp://");

	if (starts_with(uri, "grpc+tls://") ||
		starts_with(uri, "arrow-flight-reuse-connection:") ||
		(is_plain && session->config->sslmode < SSLMODE_REQUIRE))
		return true;

	driver_fail(&session->error, FAILURE_STATEMENT,
				"the source offers its result at \"%.*s\", which is %s",
				uri.length, uri.data,
				is_plain ? "not encrypted as sslmode demands"
						 : "no TCP address");
	driver_error_sqlstate(&session->error, "08004");
	return false;
}

/* Checks each URI that the field numbers lead to.  They end with 0. */
static bool
check_locations(Session *session, Cell message, const int *path)
{
	ProtoField field;

	if (*path == 0)
		return check_location(session, message);
	while (take_field(&message, &field))
	{
		if (field.number == *path &&
			!check_locations(session, field.bytes, path + 1))
			return false;
	}
	return true;
}

static bool
is_ordered(Cell info)
{
	ProtoField field;

	while (take_field(&info, &field))
	{
		if (field.number == INFO_ORDERED)
			return field.integer != 0;
	}
	return false;
}

bool
flight_query(Session *session, const char *sql, Reader *reader)
{
	static const int path[] = {INFO_ENDPOINT, ENDPOINT_LOCATION, LOCATION_URI,
							   0};
	struct ArrowSchema schema = {0};
	struct AdbcPartitions partitions = {0};
	int64_t count;

	/* Older servers keep an order without saying so. */
	bool in_order = strcasestr(sql, "ORDER") != NULL;
	bool ok = session_check(
		session,
		AdbcStatementExecutePartitions(&session->statement, &schema,
									   &partitions, &count, &session->reason));

	for (size_t i = 0; ok && i < partitions.num_partitions; i++)
	{
		/* Each is a FlightInfo with one endpoint. */
		Cell info = {(const char *) partitions.partitions[i],
					 (int32) partitions.partition_lengths[i]};

		ok = check_locations(session, info, path);
		in_order |= is_ordered(info);
	}
	while (ok && session->nconnections <
					 (int) Min(partitions.num_partitions, MAX_CONNECTIONS))
		ok = flight_add_connection(session);

	ok = ok && read_endpoints(session, &partitions, &schema, in_order,
							  &reader->stream);
	if (schema.release != NULL)
		schema.release(&schema);
	if (partitions.release != NULL)
		partitions.release(&partitions);
	return ok && reader_begin(session, reader);
}
