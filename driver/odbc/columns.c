/*-------------------------------------------------------------------------
 *
 * columns.c
 *	  What the columns of a result are, and how to ask for their values.
 *
 * Values travel as text unless that loses something.  ODBC's structures cannot
 * hold 65 digits, an offset or a zero date, and its conversions to them round
 * without a word.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "driver/odbc/calls.h"
#include "driver/odbc/columns.h"
#include "driver/odbc/diagnostics.h"
#include "utils/numeric.h"

/* SQL Server's own type codes */
#define SQL_SS_TIME2		   (-154)
#define SQL_SS_TIMESTAMPOFFSET (-155)

/* The text of a date or a number, apart from a decimal's digits */
#define SCALAR_BYTES 48

/* Oracle prints up to 126 digits before or after the point. */
#define UNBOUNDED_DECIMAL_DIGITS 128

/* Longer columns are treated as having no bound. */
#define MAX_BOUNDED_SIZE 8000

bool
count_columns(Session *session, int *count)
{
	SQLSMALLINT columns = 0;
	bool ok = check_statement(session,
							  SQLNumResultCols(session->statement, &columns));

	*count = columns;
	return ok;
}

static bool
is_integer(SQLSMALLINT code)
{
	return code == SQL_TINYINT || code == SQL_SMALLINT || code == SQL_INTEGER ||
		   code == SQL_BIGINT;
}

static bool
is_unsigned(Session *session, int column)
{
	SQLLEN answer = SQL_FALSE;

	SQLColAttribute(session->statement, column + 1, SQL_DESC_UNSIGNED, NULL, 0,
					NULL, &answer);
	return length_from_driver(answer) == SQL_TRUE;
}

bool
describe_column(Session *session, int column, WireColumn *wire, OdbcType *type)
{
	SQLWCHAR name[NAMEDATALEN]; /* some drivers insist on giving it */
	SQLSMALLINT name_length;
	SQLULEN size = 0;
	SQLSMALLINT digits = 0;
	SQLSMALLINT nullable = SQL_NULLABLE_UNKNOWN;

	if (!check_statement(session,
						 ODBC_CALL(session, SQLDescribeCol, session->statement,
								   column + 1, (void *) name, lengthof(name),
								   &name_length, &type->code, &size, &digits,
								   &nullable)))
		return false;

	type->name = odbc_column_text(session, column, SQL_DESC_TYPE_NAME);
	type->size = size < PG_INT32_MAX ? (int) size : 0;
	type->digits = digits;
	type->is_unsigned = is_integer(type->code) && is_unsigned(session, column);

	wire->name = odbc_column_text(session, column, SQL_DESC_LABEL);
	wire->type_name = spell_type(session, type);
	wire->typmod = -1;
	wire->nullable = nullable == SQL_NULLABLE;
	return !session->scratch.failed || session_out_of_memory(session);
}

Transfer
text_transfer(const Session *session)
{
	return (Transfer){session_has(session, TRAIT_WIDE) ? SQL_C_WCHAR
													   : SQL_C_CHAR,
					  WIRE_TEXT, 0};
}

static int
bounded(const OdbcType *type, int bytes_per_unit)
{
	return type->size > 0 && type->size <= MAX_BOUNDED_SIZE
			   ? type->size * bytes_per_unit
			   : 0;
}

static Transfer
decimal_transfer(const OdbcType *type)
{
	int digits = bounded(type, 1);

	/*
	 * Oracle describes a computed number with a precision that it may exceed.
	 */
	if (digits == 0 || pg_strcasecmp(type->name, "number") == 0)
		digits += UNBOUNDED_DECIMAL_DIGITS;
	return (Transfer){SQL_C_CHAR, WIRE_TEXT, digits + SCALAR_BYTES, true};
}

/* As text, most drivers keep 6 or 15 digits. */
static Transfer
float_transfer(const OdbcType *type)
{
	if (pg_strcasecmp(type->name, "number") == 0 ||
		pg_strcasecmp(type->name, "decfloat") == 0)
		return decimal_transfer(type);
	if (type->code == SQL_REAL)
		return (Transfer){SQL_C_FLOAT, WIRE_FLOAT, sizeof(float), true};
	return (Transfer){SQL_C_DOUBLE, WIRE_FLOAT, sizeof(double), true};
}

static Transfer
standard_transfer(const Session *session, const OdbcType *type)
{
	Transfer transfer = text_transfer(session);

	if (is_integer(type->code) && session_has(session, TRAIT_BIGINT) &&
		!(type->code == SQL_BIGINT && type->is_unsigned))
		return (Transfer){SQL_C_SBIGINT, WIRE_INT, sizeof(int64), true};

	switch (type->code)
	{
		case SQL_BINARY:
		case SQL_VARBINARY:
			return (Transfer){SQL_C_BINARY, WIRE_BYTES, bounded(type, 1)};
		case SQL_LONGVARBINARY:
			return (Transfer){SQL_C_BINARY, WIRE_BYTES, 0};
		case SQL_REAL:
		case SQL_FLOAT:
		case SQL_DOUBLE:
			return float_transfer(type);
		case SQL_DECIMAL:
		case SQL_NUMERIC:
			return decimal_transfer(type);
		case SQL_BIT:
		case SQL_TINYINT:
		case SQL_SMALLINT:
		case SQL_INTEGER:
		case SQL_BIGINT:
		case SQL_TYPE_DATE:
		case SQL_TYPE_TIME:
		case SQL_TYPE_TIMESTAMP:
		case SQL_SS_TIME2:
		case SQL_SS_TIMESTAMPOFFSET:
		case SQL_GUID:
			return (Transfer){SQL_C_CHAR, WIRE_TEXT, SCALAR_BYTES, true};
		case SQL_CHAR:
		case SQL_VARCHAR:
		case SQL_WCHAR:
		case SQL_WVARCHAR:
			transfer.size = bounded(type, 4);
			break;
		default:
			break;
	}
	return transfer;
}

/* MariaDB's BIT(n) arrives as a big-endian number. */
static bool
is_packed_bits(const Session *session, const OdbcType *type)
{
	return session_has(session, TRAIT_MARIADB) &&
		   pg_strcasecmp(type->name, "bit") == 0;
}

Transfer
choose_transfer(const Session *session, const OdbcType *type)
{
	Transfer transfer = standard_transfer(session, type);

	if (is_packed_bits(session, type))
		return (Transfer){SQL_C_BINARY, WIRE_BITS, sizeof(uint64)};

	/* Its printf would take a fifth of a scan.  An all-zero date is NULL. */
	if (session_has(session, TRAIT_MARIADB) && type->code == SQL_TYPE_DATE)
		return (Transfer){SQL_C_TYPE_DATE, WIRE_TEXT, sizeof(SQL_DATE_STRUCT),
						  true};

	/* See sqlite.c: any value, whatever its column, arrives whole this way. */
	if (session_has(session, TRAIT_SQLITE))
		return (Transfer){SQL_C_BINARY, WIRE_TEXT, 0};

	/* psqlODBC holds every value as PostgreSQL's text, which is exact. */
	if (session_has(session, TRAIT_PSQLODBC) && transfer.format != WIRE_BYTES)
		return (Transfer){SQL_C_CHAR, WIRE_PG_TEXT,
						  transfer.format == WIRE_FLOAT ? SCALAR_BYTES
														: transfer.size};
	return transfer;
}

static void
append_modifiers(ByteBuffer *out, const OdbcType *type)
{
	switch (type->code)
	{
		case SQL_DECIMAL:
		case SQL_NUMERIC:
			/* psqlODBC gives a negative scale as a number near 2048. */
			if (type->size > 0 && type->digits >= 0 &&
				type->digits <= NUMERIC_MAX_SCALE)
				buffer_printf(out, "(%d,%d)", type->size, type->digits);
			break;
		case SQL_CHAR:
		case SQL_VARCHAR:
		case SQL_WCHAR:
		case SQL_WVARCHAR:
		case SQL_BINARY:
		case SQL_VARBINARY:
			if (type->size > 0 && (strcasestr(type->name, "char") ||
								   strcasestr(type->name, "binary")))
				buffer_printf(out, "(%d)", type->size);
			break;
		case SQL_TYPE_TIMESTAMP:
		case SQL_SS_TIME2:
		case SQL_SS_TIMESTAMPOFFSET:
			if (type->digits > 0 && strchr(type->name, ' ') == NULL)
				buffer_printf(out, "(%d)", type->digits);
			break;
		default:
			break;
	}
}

const char *
spell_type(Session *session, const OdbcType *type)
{
	const Spelling *spelling = session->profile->spellings;
	const char *identity = strstr(type->name, " identity");
	ByteBuffer text = {0};
	const char *result;

	buffer_append(&text, type->name,
				  identity ? (size_t) (identity - type->name)
						   : strlen(type->name));
	if (is_packed_bits(session, type))
		buffer_printf(&text, "(%d)", type->size);
	else if (strchr(type->name, '(') == NULL)
		append_modifiers(&text, type);
	if (type->is_unsigned && session_has(session, TRAIT_MARIADB) &&
		!strcasestr(type->name, "unsigned"))
		buffer_append_string(&text, " unsigned");
	result = arena_text(&session->scratch, text.data, text.length);
	buffer_free(&text);

	for (; result != NULL && spelling != NULL && spelling->driver; spelling++)
	{
		if (strcmp(result, spelling->driver) == 0)
			return spelling->source;
	}
	return result;
}
