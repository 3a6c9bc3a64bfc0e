/*-------------------------------------------------------------------------
 *
 * auxiliary.c
 *	  Short-lived connections beside a user mapping's own.
 *
 * They serve recovery, the search for deadlocks, the question whether a COMMIT
 * worked, and assistant.c.  Such a connection tries one host once, takes no part
 * in the local transaction, and does not count against max_connections.  A
 * failure of the source is returned to the caller and not raised.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "connection/connection.h"

/* Waits for the running activity, and collects the last column of its rows. */
static bool
collect_rows(Connection *conn, List **rows)
{
	DriverStatus status;

	conn->activity.deadline = instant_after(conn->config->connect_timeout);
	while ((status = activity_poll(conn)) != DRIVER_DONE)
	{
		if (status == DRIVER_FAILED)
			return false;
		if (status == DRIVER_WAIT)
		{
			connection_wait(conn, NEVER);
			continue;
		}

		for (int i = 0; rows != NULL && i < conn->link->batch.nrows; i++)
		{
			Cell cell = last_cell(&conn->link->batch, i);

			*rows = lappend(*rows, pnstrdup(cell.data, cell.length));
		}
	}
	return true;
}

/* Sets the session up, so that each statement commits by itself. */
static void
set_up(Connection *conn)
{
	const char *autocommit = session_rules(conn)->autocommit_on;

	while (conn->link != NULL && session_start_describing(conn))
		collect_rows(conn, NULL);
	if (conn->link != NULL && autocommit != NULL &&
		!auxiliary_run(conn, autocommit, NULL))
		connection_close_link(conn);
}

/*
 * Connects to the server's host with this index, or to its only address.  If
 * that fails, the connection has no link and Connection.failure says why.  The
 * caller must destroy it in either case.
 */
Connection *
auxiliary_connect(Remote remote, int host)
{
	Connection *conn = connection_create(remote, CONNECTION_AUXILIARY);

	/* The host was chosen under the server's earlier options. */
	if (host > 0 && host >= list_length(conn->config->endpoints))
	{
		failure_set(&conn->failure, FAILURE_CLIENT, "",
					"the server no longer has that host");
		return conn;
	}

	connect_begin(conn, host);
	while (connect_poll(conn) == DRIVER_WAIT)
		connection_wait(conn, NEVER);
	return conn;
}

/* Does the same, and makes each statement a transaction of its own. */
Connection *
auxiliary_open(Remote remote, int host)
{
	Connection *conn = auxiliary_connect(remote, host);

	if (conn->link != NULL)
		set_up(conn);
	return conn;
}

/* Opens an auxiliary connection to the host that another one has reached. */
Connection *
auxiliary_open_beside(const Connection *conn)
{
	return auxiliary_open(
		(Remote){conn->mapping.serverid, conn->mapping.userid},
		conn->attempt.host);
}

/*
 * Runs a statement, and returns false if it failed or there is no link.  Unless
 * "rows" is NULL, the text of each row's last column is appended to that list.
 */
bool
auxiliary_run(Connection *conn, const char *sql, List **rows)
{
	Assert(conn->purpose == CONNECTION_AUXILIARY);
	if (conn->link == NULL)
		return false;

	activity_start_one(conn, ACTIVITY_VERIFY, STATEMENT_COMMAND, sql);
	return collect_rows(conn, rows);
}

/* Runs a script on an open link, and returns false if it failed. */
bool
auxiliary_run_script(Connection *conn, Script *script)
{
	Assert(conn->purpose == CONNECTION_AUXILIARY);
	activity_start(conn, ACTIVITY_VERIFY, script);
	return collect_rows(conn, NULL);
}
