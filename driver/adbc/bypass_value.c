/*-------------------------------------------------------------------------
 *
 * bypass_value.c
 *	  An Arrow value as a parameter for DuckDB's C API.
 *
 * DuckDB copies what it is given, and its functions answer NULL with NULL.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/adbc/bypass_api.h"

static DuckType *make_type(const Bypass *duck, const ArrowType *type);

static DuckTypeId
scalar_type_id(const ArrowType *type)
{
	static const DuckTypeId ids[] = {
		[ARROW_BOOL] = DUCK_BOOLEAN,		[ARROW_INTEGER] = DUCK_BIGINT,
		[ARROW_FLOAT] = DUCK_DOUBLE,		[ARROW_DATE] = DUCK_DATE,
		[ARROW_TIMESTAMP] = DUCK_TIMESTAMP, [ARROW_INTERVAL] = DUCK_INTERVAL,
		[ARROW_TEXT] = DUCK_VARCHAR,		[ARROW_BYTES] = DUCK_BLOB,
	};

	if (type->kind == ARROW_FLOAT && type->width == sizeof(float))
		return DUCK_FLOAT;
	return type->is_instant ? DUCK_TIMESTAMP_TZ : ids[type->kind];
}

static DuckType *
make_nested_type(const Bypass *duck, const ArrowType *type)
{
	/* A map's child is a record of a key and a value. */
	const ArrowType *parent = type->kind == ARROW_MAP ? type->children : type;
	int count = parent->nchildren;
	DuckType **parts = (DuckType **) calloc(count + 1, sizeof(DuckType *));
	const char **names = (const char **) calloc(count + 1, sizeof(char *));
	DuckType *made = NULL;

	if (parts != NULL && names != NULL)
	{
		for (int i = 0; i < count; i++)
		{
			parts[i] = make_type(duck, &parent->children[i]);
			names[i] = parent->children[i].name;
		}
		if (type->kind == ARROW_LIST)
			made = duck->create_list_type(parts[0]);
		else if (type->kind == ARROW_MAP)
			made = duck->create_map_type(parts[0], parts[1]);
		else
			made = duck->create_struct_type(parts, names, count);
		for (int i = 0; i < count; i++)
			duck->destroy_logical_type(&parts[i]);
	}
	free((void *) parts);
	free((void *) names);
	return made;
}

static DuckType *
make_type(const Bypass *duck, const ArrowType *type)
{
	if (type->kind >= ARROW_LIST)
		return make_nested_type(duck, type);
	if (type->kind == ARROW_DECIMAL)
		return duck->create_decimal_type(type->precision, type->scale);
	return duck->create_logical_type(scalar_type_id(type));
}

/* A null gets a type only by being put into a list. */
static DuckValue *
make_null(const Bypass *duck, const ArrowType *type)
{
	DuckType *wanted = make_type(duck, type);
	DuckValue *untyped = duck->create_null_value();
	DuckValue *list = duck->create_list_value(wanted, &untyped, 1);
	DuckValue *made = duck->get_list_child(list, 0);

	duck->destroy_value(&list);
	duck->destroy_value(&untyped);
	duck->destroy_logical_type(&wanted);
	return made;
}

static DuckDecimal
duck_decimal(Value value)
{
	DuckDecimal decimal = {value.type->precision, value.type->scale};

	memcpy(decimal.halves, value_bytes(value).data, sizeof(decimal.halves));
	return decimal;
}

static DuckInterval
duck_interval(Value value)
{
	Interval interval = value_interval(value);

	return (DuckInterval){interval.month, interval.day, interval.time};
}

static DuckValue *
make_scalar(const Bypass *duck, Value value)
{
	Cell bytes;

	if (value.type->kind == ARROW_BOOL)
		return duck->create_bool(bit_at(value.array->buffers[1], value.index));
	if (value.type->kind == ARROW_DECIMAL)
		return duck->create_decimal(duck_decimal(value));

	bytes = value_bytes(value);
	switch (scalar_type_id(value.type))
	{
		case DUCK_BIGINT:
			return duck->create_int64(value_integer(value));
		case DUCK_FLOAT:
			return duck->create_float(*(const float *) bytes.data);
		case DUCK_DOUBLE:
			return duck->create_double(*(const double *) bytes.data);
		case DUCK_DATE:
			return duck->create_date(*(const DuckDate *) bytes.data);
		case DUCK_TIMESTAMP:
			return duck->create_timestamp(*(const DuckTimestamp *) bytes.data);
		case DUCK_TIMESTAMP_TZ:
			return duck->create_timestamp_tz(
				*(const DuckTimestamp *) bytes.data);
		case DUCK_INTERVAL:
			return duck->create_interval(duck_interval(value));
		case DUCK_BLOB:
			return duck->create_blob(bytes.data, bytes.length);
		default:
			return duck->create_varchar_length(bytes.data, bytes.length);
	}
}

/* A record's fields, a list's elements, or a map's keys and then its values */
static DuckValue *
make_part(const Bypass *duck, Value whole, Range range, int64 index)
{
	const ArrowType *children = whole.type->children;
	int64 length = range.end - range.start;
	int field;
	Value entry;

	if (whole.type->kind == ARROW_STRUCT)
		return make_duck_value(duck, &children[index],
							   value_field(whole, (int) index));
	if (whole.type->kind == ARROW_LIST)
		return make_duck_value(duck, children,
							   value_element(whole, range.start + index));

	/* Entries are never null, and input.c gives its arrays no offset. */
	field = index >= length;
	entry = (Value){children, whole.array->children[0],
					range.start + index % length};
	return make_duck_value(duck, &children->children[field],
						   value_field(entry, field));
}

static DuckValue *
make_nested(const Bypass *duck, Value value)
{
	const ArrowType *type = value.type;
	Range range = type->kind == ARROW_STRUCT ? (Range){0, type->nchildren}
											 : value_range(value);
	int64 length = range.end - range.start;
	int64 count = type->kind == ARROW_MAP ? 2 * length : length;
	DuckValue **parts = (DuckValue **) calloc(count + 1, sizeof(DuckValue *));
	DuckType *wanted;
	DuckValue *made;

	if (parts == NULL)
		return NULL;
	for (int64 i = 0; i < count; i++)
		parts[i] = make_part(duck, value, range, i);

	wanted = make_type(duck, type->kind == ARROW_LIST ? type->children : type);
	if (type->kind == ARROW_LIST)
		made = duck->create_list_value(wanted, parts, length);
	else if (type->kind == ARROW_MAP)
		made = duck->create_map_value(wanted, parts, parts + length, length);
	else
		made = duck->create_struct_value(wanted, parts);

	duck->destroy_logical_type(&wanted);
	for (int64 i = 0; i < count; i++)
		duck->destroy_value(&parts[i]);
	free((void *) parts);
	return made;
}

DuckValue *
make_duck_value(const Bypass *duck, const ArrowType *type, Value value)
{
	if (value.type == NULL)
		return make_null(duck, type);
	return type->kind >= ARROW_LIST ? make_nested(duck, value)
									: make_scalar(duck, value);
}
