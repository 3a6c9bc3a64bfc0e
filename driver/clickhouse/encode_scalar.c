/*-------------------------------------------------------------------------
 *
 * encode_scalar.c
 *	  Values without parts in the RowBinary format, from their text.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <math.h>

#include "common/int.h"
#include "driver/clickhouse/encode.h"
#include "driver/clickhouse/number.h"
#include "driver/clickhouse/print.h"
#include "utils/datetime.h"

/* Outside these, Date32 and DateTime64 are not defined in every release. */
#define FIRST_YEAR 1900
#define LAST_YEAR  2299

void
encode_count(ByteBuffer *out, uint64 count)
{
	for (; count >= 0x80; count >>= 7)
		buffer_append_char(out, (char) (count | 0x80));
	buffer_append_char(out, (char) count);
}

bool
encode_nullness(ByteBuffer *out, const Type *type, bool is_null)
{
	if (type->kind == KIND_DICTIONARY)
		type = type->child;
	if (type->kind == KIND_NULLABLE)
		buffer_append_char(out, is_null);
	return type->kind == KIND_NULLABLE || !is_null;
}

static bool
parse_float(const Type *type, const char *text, char *value)
{
	char *end;
	float narrow = 0;
	double wide = 0;

	errno = 0;
	if (type->width == sizeof(narrow))
		wide = narrow = strtof(text, &end);
	else
		wide = strtod(text, &end);
	memcpy(value, type->width == sizeof(narrow) ? (void *) &narrow : &wide,
		   type->width);
	return end != text && *end == '\0' &&
		   !(errno == ERANGE && (isinf(wide) || wide == 0));
}

static bool
parse_bool(const char *text, char *value)
{
	*value = (char) (strcmp(text, "1") == 0 || strcmp(text, "t") == 0 ||
					 strcmp(text, "true") == 0);
	return *value || strcmp(text, "0") == 0 || strcmp(text, "f") == 0 ||
		   strcmp(text, "false") == 0;
}

/* Reads the separator, unless that is NUL, and a field of digits. */
static inline bool
read_field(const char **text, char separator, int digits, int *field)
{
	const char *at = *text;

	if (separator != '\0' && *at++ != separator)
		return false;
	for (*field = 0; digits > 0; digits--)
	{
		if (!is_digit(*at))
			return false;
		*field = *field * 10 + (*at++ - '0');
	}
	*text = at;
	return true;
}

static bool
is_storable_day(const struct pg_tm *tm)
{
	return tm->tm_year >= FIRST_YEAR && tm->tm_year <= LAST_YEAR &&
		   tm->tm_mon >= 1 && tm->tm_mon <= MONTHS_PER_YEAR &&
		   tm->tm_mday >= 1 &&
		   tm->tm_mday <= day_tab[isleap(tm->tm_year)][tm->tm_mon - 1];
}

/* Reads an ISO date and perhaps a time of day, in whole seconds since 1970. */
static bool
read_seconds(const char **text, int64 *seconds)
{
	struct pg_tm tm = {0};
	int64 days;

	if (!read_field(text, '\0', 4, &tm.tm_year) ||
		!read_field(text, '-', 2, &tm.tm_mon) ||
		!read_field(text, '-', 2, &tm.tm_mday) || !is_storable_day(&tm))
		return false;
	if ((read_field(text, ' ', 2, &tm.tm_hour) ||
		 read_field(text, 'T', 2, &tm.tm_hour)) &&
		(!read_field(text, ':', 2, &tm.tm_min) ||
		 !read_field(text, ':', 2, &tm.tm_sec)))
		return false;

	days = date2j(tm.tm_year, tm.tm_mon, tm.tm_mday) - UNIX_EPOCH_JDATE;
	*seconds = days * SECS_PER_DAY + (int64) tm.tm_hour * SECS_PER_HOUR +
			   (int64) tm.tm_min * SECS_PER_MINUTE + tm.tm_sec;
	return tm.tm_hour < HOURS_PER_DAY && tm.tm_min < MINS_PER_HOUR &&
		   tm.tm_sec < SECS_PER_MINUTE;
}

/* Appends the digits of a fraction to whole seconds, rounding to the scale. */
static bool
read_ticks(const char **text, int scale, int64 *ticks)
{
	const char *at = *text + (**text == '.');

	for (; scale > 0; scale--)
	{
		int digit = is_digit(*at) ? *at++ - '0' : 0;

		if (pg_mul_s64_overflow(*ticks, 10, ticks) ||
			pg_add_s64_overflow(*ticks, digit, ticks))
			return false;
	}
	*text = at + strspn(at, "0123456789");
	return !pg_add_s64_overflow(*ticks, *at >= '5' && *at <= '9', ticks);
}

static bool
parse_calendar_time(const Type *type, const char *text, char *value)
{
	int64 ticks;

	if (!read_seconds(&text, &ticks))
		return false;
	if (type->kind == KIND_DATE && ticks % SECS_PER_DAY == 0)
		ticks /= SECS_PER_DAY;
	else if (type->kind == KIND_DATE || !read_ticks(&text, type->scale, &ticks))
		return false;

	memcpy(value, &ticks, type->width);
	return load_integer(value, type->width, type->is_signed) == ticks &&
		   (*text == '\0' || strcmp(text, "+00") == 0 ||
			strcmp(text, "+00:00") == 0);
}

/* Of a character that is a hex digit */
static int
hex_value(char digit)
{
	return (digit & 0xf) + 9 * (digit > '9');
}

static bool
parse_uuid(const Type *type, const char *text, char *value)
{
	char bytes[MAX_NUMBER_WIDTH];

	for (int i = 0; i < type->width; i++, text += 2)
	{
		text += *text == '-';
		if (!isxdigit((unsigned char) text[0]) ||
			!isxdigit((unsigned char) text[1]))
			return false;
		bytes[i] = (char) (hex_value(text[0]) << 4 | hex_value(text[1]));
	}
	swap_uuid(bytes, value);
	return *text == '\0';
}

static bool
parse_address(const Type *type, const char *text, char *value)
{
	char mapped[INET6_ADDRSTRLEN + 1];
	uint32 ipv4;

	if (type->width == sizeof(ipv4))
	{
		if (inet_pton(AF_INET, text, &ipv4) != 1)
			return false;
		ipv4 = ntohl(ipv4);
		memcpy(value, &ipv4, sizeof(ipv4));
		return true;
	}
	snprintf(mapped, sizeof(mapped), "%s%s",
			 strchr(text, ':') ? "" : "::ffff:", text);
	return inet_pton(AF_INET6, mapped, value) == 1;
}

static bool
parse_label(const Type *type, Cell text, char *value)
{
	for (int i = 0; i < type->nlabels; i++)
	{
		const EnumLabel *label = &type->labels[i];

		if (label->length == text.length &&
			memcmp(label->text, text.data, text.length) == 0)
		{
			memcpy(value, &label->value, type->width);
			return true;
		}
	}
	return false;
}

static bool
parse_fixed_width(const Type *type, Cell text, char *value)
{
	switch (type->kind)
	{
		case KIND_INTEGER:
		case KIND_DECIMAL:
			return parse_number(type, text.data, value);
		case KIND_BOOL:
			return parse_bool(text.data, value);
		case KIND_FLOAT:
			return parse_float(type, text.data, value);
		case KIND_DATE:
		case KIND_INSTANT:
			return parse_calendar_time(type, text.data, value);
		case KIND_UUID:
			return parse_uuid(type, text.data, value);
		case KIND_ADDRESS:
			return parse_address(type, text.data, value);
		case KIND_ENUM:
			return parse_label(type, text, value);
		default:
			return false;
	}
}

bool
encode_scalar(ByteBuffer *out, const Type *type, Cell text)
{
	char value[MAX_NUMBER_WIDTH];

	if (type->width == 0)
	{
		encode_count(out, text.length);
		buffer_append(out, text.data, text.length);
		return true;
	}
	if (type->kind == KIND_FIXED_STRING)
	{
		buffer_append(out, text.data, text.length);
		for (int i = text.length; i < type->width; i++)
			buffer_append_char(out, '\0');
		return text.length <= type->width;
	}
	if (!parse_fixed_width(type, text, value))
		return false;
	buffer_append(out, value, type->width);
	return true;
}
