/*-------------------------------------------------------------------------
 *
 * bypass_api.h
 *	  The part of DuckDB's C API that the bypass calls.
 *
 * The library is loaded at run time, so its header need not be installed.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DRIVER_ADBC_BYPASS_API_H
#define FEDERATE_DRIVER_ADBC_BYPASS_API_H

#include "driver/adbc/value.h"

typedef struct DuckArrowOptions DuckArrowOptions;
typedef struct DuckChunk DuckChunk;
typedef struct DuckError DuckError;
typedef struct DuckPrepared DuckPrepared;
typedef struct DuckType DuckType;
typedef struct DuckValue DuckValue;

typedef enum DuckState
{
	DUCK_SUCCESS,
	DUCK_ERROR
} DuckState;

typedef enum DuckTypeId
{
	DUCK_BOOLEAN = 1,
	DUCK_BIGINT = 5,
	DUCK_FLOAT = 10,
	DUCK_DOUBLE = 11,
	DUCK_TIMESTAMP = 12,
	DUCK_DATE = 13,
	DUCK_INTERVAL = 15,
	DUCK_VARCHAR = 17,
	DUCK_BLOB = 18,
	DUCK_TIMESTAMP_TZ = 31
} DuckTypeId;

typedef struct DuckResult
{
	uint64 counts[3];
	void *pointers[3];
} DuckResult;

typedef struct DuckDate
{
	int32 days;
} DuckDate;

typedef struct DuckTimestamp
{
	int64 microseconds;
} DuckTimestamp;

typedef struct DuckInterval
{
	int32 months;
	int32 days;
	int64 microseconds;
} DuckInterval;

typedef struct DuckDecimal
{
	uint8 precision;
	uint8 scale;
	uint64 halves[2]; /* the lower one first */
} DuckDecimal;

/* Each has its result, its name without "duckdb_", and its arguments. */
#define DUCK_FUNCTIONS(F) \
	F(DuckState, bind_value, DuckPrepared *, uint64, DuckValue *) \
	F(uint64, column_count, DuckResult *) \
	F(DuckType *, column_logical_type, DuckResult *, uint64) \
	F(const char *, column_name, DuckResult *, uint64) \
	F(DuckValue *, create_blob, const void *, uint64) \
	F(DuckValue *, create_bool, bool) \
	F(DuckValue *, create_date, DuckDate) \
	F(DuckValue *, create_decimal, DuckDecimal) \
	F(DuckType *, create_decimal_type, uint8, uint8) \
	F(DuckValue *, create_double, double) \
	F(DuckValue *, create_float, float) \
	F(DuckValue *, create_int64, int64) \
	F(DuckValue *, create_interval, DuckInterval) \
	F(DuckType *, create_list_type, DuckType *) \
	F(DuckValue *, create_list_value, DuckType *, DuckValue **, uint64) \
	F(DuckType *, create_logical_type, DuckTypeId) \
	F(DuckType *, create_map_type, DuckType *, DuckType *) \
	F(DuckValue *, create_map_value, DuckType *, DuckValue **, DuckValue **, \
	  uint64) \
	F(DuckValue *, create_null_value, void) \
	F(DuckType *, create_struct_type, DuckType **, const char **, uint64) \
	F(DuckValue *, create_struct_value, DuckType *, DuckValue **) \
	F(DuckValue *, create_timestamp, DuckTimestamp) \
	F(DuckValue *, create_timestamp_tz, DuckTimestamp) \
	F(DuckValue *, create_varchar_length, const char *, uint64) \
	F(DuckError *, data_chunk_to_arrow, DuckArrowOptions *, DuckChunk *, \
	  struct ArrowArray *) \
	F(void, destroy_arrow_options, DuckArrowOptions **) \
	F(void, destroy_data_chunk, DuckChunk **) \
	F(void, destroy_error_data, DuckError **) \
	F(void, destroy_logical_type, DuckType **) \
	F(void, destroy_result, DuckResult *) \
	F(void, destroy_value, DuckValue **) \
	F(const char *, error_data_message, DuckError *) \
	F(DuckState, execute_prepared_streaming, DuckPrepared *, DuckResult *) \
	F(DuckChunk *, fetch_chunk, DuckResult) \
	F(DuckValue *, get_list_child, DuckValue *, uint64) \
	F(const char *, result_error, DuckResult *) \
	F(DuckArrowOptions *, result_get_arrow_options, DuckResult *) \
	F(uint64, rows_changed, DuckResult *) \
	F(DuckError *, to_arrow_schema, DuckArrowOptions *, DuckType **, \
	  const char **, uint64, struct ArrowSchema *)

#define DECLARE_FUNCTION(result, name, ...) result (*name)(__VA_ARGS__);

typedef struct Bypass
{
	int prepared_at; /* among the pointers that begin the driver's statement */
	DUCK_FUNCTIONS(DECLARE_FUNCTION)
} Bypass;

/*
 * bypass_value.c: for the types that input.c makes.  NULL if memory ran out, or
 * if DuckDB has no such value.
 */
extern DuckValue *make_duck_value(const Bypass *duck, const ArrowType *type,
								  Value value);

#endif /* FEDERATE_DRIVER_ADBC_BYPASS_API_H */
