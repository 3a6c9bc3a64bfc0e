/*-------------------------------------------------------------------------
 *
 * clickhouse_values.c
 *	  A libFuzzer target: a type's name, a line break, and a value to encode.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <time.h>

#include "driver/clickhouse/encode.h"
#include "utils/datetime.h"

#define MAX_WIDTH 4096

extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

/* These two stand in for the server's. */
const int day_tab[2][13] = {{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31},
							{31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}};

int
date2j(int year, int month, int day)
{
	struct tm tm = {
		.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};

	return (int) (timegm(&tm) / SECS_PER_DAY) + UNIX_EPOCH_JDATE;
}

/* Padding one value to a gigabyte is right, but takes the fuzzer too long. */
static bool
is_narrow(const Type *type)
{
	return type == NULL || (type->width <= MAX_WIDTH &&
							is_narrow(type->child) && is_narrow(type->sibling));
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	Arena arena = {0};
	ByteBuffer out = {0};
	char *spelling = arena_text(&arena, (const char *) data, size);
	char *value = strchr(spelling, '\n');
	const Type *type;

	if (value != NULL)
		*value++ = '\0';
	type = parse_type(&arena, spelling);
	if (type != NULL && value != NULL && is_narrow(type))
	{
		Cell cell = {value, (int32) (spelling + size - value)};

		type = bare_type(type);
		(type->child ? encode_nested : encode_scalar)(&out, type, cell);
	}
	buffer_free(&out);
	arena_free(&arena);
	return 0;
}
