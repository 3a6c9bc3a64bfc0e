/*-------------------------------------------------------------------------
 *
 * Rows.java
 *	  Moving rows between JDBC and the bridge, a batch at a time.
 *
 * A call through JNI for each cell would cost more than the driver's own work.
 * So this class has the two loops that touch every cell, and C has the rest.
 *
 * A batch lies in two direct buffers.  One has the length of each cell, row by
 * row, or -1 for NULL.  The other has the values back to back.  Numbers are in
 * the host's byte order.
 *
 *-------------------------------------------------------------------------
 */
package federate_fdw;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.sql.Blob;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Iterator;
import java.util.Objects;
import java.util.ServiceLoader;

final class Rows
{
	/* These say how a column is read or bound.  See Access in profile.h. */
	private static final byte STRING = 0;
	private static final byte RAW = 1;
	private static final byte BINARY = 2;
	private static final byte BOOLEAN = 3;
	private static final byte LONG = 4;
	private static final byte FLOAT = 5;
	private static final byte DOUBLE = 6;
	private static final byte DECIMAL = 7;
	private static final byte DATE = 8;
	private static final byte TIMESTAMP = 9;
	private static final byte DATED_STRING = 10;

	private static final int NULL_LENGTH = -1;
	private static final int BUFFER_BYTES = 256 * 1024;

	/* PostgreSQL cannot hold more than this in one row. */
	private static final int MAX_BYTES = 1 << 30;

	/* After pack, the batch lies in these. */
	private static ByteBuffer lengths = allocate(BUFFER_BYTES);
	private static ByteBuffer values = allocate(BUFFER_BYTES);

	/* After pack, this is true if the result has no more rows. */
	private static boolean isExhausted;

	private Rows()
	{
	}

	/* Lists the drivers that the jars declare.  Java code alone may ask that. */
	private static Iterator<Driver>
	declaredDrivers()
	{
		return ServiceLoader.load(Driver.class, Rows.class.getClassLoader())
			.iterator();
	}

	private static ByteBuffer
	allocate(int size)
	{
		return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
	}

	/* Returns the buffer, or a larger copy if it has less room than this. */
	private static ByteBuffer
	reserve(ByteBuffer buffer, int room) throws SQLException
	{
		if (buffer.remaining() >= room)
			return buffer;

		long needed = (long) buffer.position() + room;

		if (needed > MAX_BYTES)
			throw new SQLException(
				"a row is longer than the 1 GB that PostgreSQL can hold",
				"54000");
		return allocate((int) needed + BUFFER_BYTES).put(buffer.flip());
	}

	/*
	 * Returns a string in UTF-8.  Java would turn half of a surrogate pair into
	 * a question mark.  We give a byte that is never valid instead, so that the
	 * backend treats it as any other invalid text.
	 */
	private static byte[] encode(String text)
	{
		if (text == null)
			return null;

		byte[] bytes = text.getBytes(StandardCharsets.UTF_8);

		if (!contains(bytes, (byte) '?'))
			return bytes;

		ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.length);
		int start = 0;

		for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1))
		{
			if (Character.getType(text.codePointAt(i)) != Character.SURROGATE)
				continue;
			out.writeBytes(
				text.substring(start, i).getBytes(StandardCharsets.UTF_8));
			out.write(0xff);
			start = i + 1;
		}
		out.writeBytes(text.substring(start).getBytes(StandardCharsets.UTF_8));
		return out.toByteArray();
	}

	private static boolean
	contains(byte[] bytes, byte wanted)
	{
		for (byte each : bytes)
		{
			if (each == wanted)
				return true;
		}
		return false;
	}

	/* Reads a binary string.  Not every driver has getBytes. */
	private static byte[] getBinary(ResultSet result, int column)
		throws SQLException
	{
		Object value = result.getObject(column);

		if (value == null || value instanceof byte[])
			return (byte[]) value;
		if (!(value instanceof Blob))
			return result.getBytes(column);

		Blob blob = (Blob) value;
		int length = (int) Math.min(blob.length(), MAX_BYTES + 1);
		byte[] bytes = length == 0 ? new byte[0] : blob.getBytes(1, length);

		blob.free();
		return bytes;
	}

	/*
	 * Reads a date or a timestamp as text in the order of ISO 8601.  We prefer
	 * the driver's own text, since java.sql.Date and Timestamp count early days
	 * in the Julian calendar, and lack ten days of October 1582.
	 */
	private static String
	getDatedString(ResultSet result, int column) throws SQLException
	{
		String text = result.getString(column);

		if (text == null || !startsWithDigit(text) ||
			text.indexOf('-') >= "YYYY".length() && text.indexOf('/') < 0)
			return text;
		return String.valueOf(result.getTimestamp(column));
	}

	/* Reads a date or a timestamp through java.time, and returns its text. */
	private static String
	getTemporal(ResultSet result, int column, byte access) throws SQLException
	{
		if (access == DATE)
			return Objects.toString(result.getObject(column, LocalDate.class),
									null);

		LocalDateTime value = result.getObject(column, LocalDateTime.class);

		return value == null
			? null
			: DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(value).replace('T',
																		  ' ');
	}

	private static boolean
	startsWithDigit(String text)
	{
		return !text.isEmpty() && Character.isDigit(text.charAt(0));
	}

	private static int putBytes(byte[] bytes) throws SQLException
	{
		if (bytes == null)
			return NULL_LENGTH;
		values = reserve(values, bytes.length).put(bytes);
		return bytes.length;
	}

	/* Appends a cell of the current row to the values, and returns its length. */
	private static int
	putCell(ResultSet result, int column, byte access) throws SQLException
	{
		if (access == RAW)
			return putBytes(result.getBytes(column));

		int start = values.position();

		values = reserve(values, Long.BYTES);
		switch (access)
		{
			case BINARY:
				return putBytes(getBinary(result, column));
			case DATE:
			case TIMESTAMP:
				return putBytes(encode(getTemporal(result, column, access)));
			case DATED_STRING:
				return putBytes(encode(getDatedString(result, column)));
			case BOOLEAN:
				values.put((byte) (result.getBoolean(column) ? '1' : '0'));
				break;
			case LONG:
				values.putLong(result.getLong(column));
				break;
			case FLOAT:
				values.putFloat(result.getFloat(column));
				break;
			case DOUBLE:
				values.putDouble(result.getDouble(column));
				break;
			default:
				return putBytes(encode(result.getString(column)));
		}
		if (!result.wasNull())
			return values.position() - start;
		values.position(start);
		return NULL_LENGTH;
	}

	/*
	 * Reads rows into the buffers until there are so many rows or bytes, and
	 * returns the number of rows.  It reads one column for each access.
	 */
	private static int
	pack(ResultSet result, byte[] accesses, int maxRows, int maxBytes)
		throws SQLException
	{
		int rows = 0;

		lengths.clear();
		values.clear();
		isExhausted = false;
		while (rows < maxRows &&
			   values.position() + lengths.position() < maxBytes)
		{
			if (!result.next())
			{
				isExhausted = true;
				break;
			}
			lengths = reserve(lengths, accesses.length * Integer.BYTES);
			for (int i = 0; i < accesses.length; i++)
				lengths.putInt(putCell(result, i + 1, accesses[i]));
			rows++;
		}
		return rows;
	}

	/*
	 * Binds a date or a timestamp.  A driver from before JDBC 4.2 gets its text,
	 * and so does any driver if the year is one that Java spells differently.
	 */
	private static void
	setTemporal(PreparedStatement statement, int number, byte access,
				String text) throws SQLException
	{
		try
		{
			statement.setObject(
				number, access == DATE
							? LocalDate.parse(text)
							: LocalDateTime.parse(text.replace(' ', 'T')));
		}
		catch (SQLException | DateTimeParseException refused)
		{
			statement.setString(number, text);
		}
	}

	/* Binds a value, which is text unless the access is BINARY. */
	private static void
	setCell(PreparedStatement statement, int number, byte access, byte[] bytes)
		throws SQLException
	{
		if (access == BINARY)
		{
			statement.setBytes(number, bytes);
			return;
		}

		String text = new String(bytes, StandardCharsets.UTF_8);

		switch (access)
		{
			case BOOLEAN:
				statement.setBoolean(number, text.equals("1"));
				break;
			case LONG:
				statement.setLong(number, Long.parseLong(text));
				break;
			case FLOAT:
				statement.setDouble(number, Float.parseFloat(text));
				break;
			case DOUBLE:
				statement.setDouble(number, Double.parseDouble(text));
				break;
			case DECIMAL:
				statement.setBigDecimal(number, new BigDecimal(text));
				break;
			case DATE:
			case TIMESTAMP:
				setTemporal(statement, number, access, text);
				break;
			default:
				statement.setString(number, text);
				break;
		}
	}

	/* Returns the JDBC type that a NULL of such a column is declared with. */
	private static int
	nullType(byte access)
	{
		final int[] types = {
			Types.VARCHAR, Types.VARBINARY, Types.VARBINARY, Types.BOOLEAN,
			Types.BIGINT,  Types.DOUBLE,	Types.DOUBLE,	 Types.DECIMAL,
			Types.DATE,	   Types.TIMESTAMP,
		};

		return types[access];
	}

	/*
	 * Binds the rows of a batch that C has laid out.  With isBatch each row is
	 * added to the statement's batch, and otherwise they form one list of
	 * parameters.
	 */
	private static void
	bind(PreparedStatement statement, byte[] accesses, ByteBuffer cellLengths,
		 ByteBuffer cellValues, boolean isBatch) throws SQLException
	{
		int number = 0;

		cellLengths.order(ByteOrder.nativeOrder());
		while (cellLengths.hasRemaining())
		{
			for (byte access : accesses)
			{
				int length = cellLengths.getInt();

				number++;
				if (length == NULL_LENGTH)
				{
					/* Only this way does a NULL suit a BLOB as well. */
					if (nullType(access) == Types.VARBINARY)
						statement.setBytes(number, null);
					else
						statement.setNull(number, nullType(access));
					continue;
				}

				byte[] bytes = new byte[length];

				cellValues.get(bytes);
				setCell(statement, number, access, bytes);
			}
			if (isBatch)
			{
				statement.addBatch();
				number = 0;
			}
		}
	}
}
