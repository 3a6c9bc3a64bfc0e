/*-------------------------------------------------------------------------
 *
 * flight.h
 *	  Arrow Flight SQL, through Apache's driver.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DRIVER_ADBC_FLIGHT_H
#define FEDERATE_DRIVER_ADBC_FLIGHT_H

#include "driver/adbc/reader.h"

/* flight_login.c */
extern bool flight_open(Session *session);
extern bool flight_add_connection(Session *session);

/*
 * flight_query.c: runs Session.statement, which is this SQL, and begins to read
 * its result.
 */
extern bool flight_query(Session *session, const char *sql, Reader *reader);

/*
 * endpoints.c: one stream of the batches of all partitions.  The session must
 * have a connection for each, or MAX_CONNECTIONS.  Of the partitions and the
 * schema, it marks as released what it has taken over.
 */
extern bool read_endpoints(Session *session, struct AdbcPartitions *partitions,
						   struct ArrowSchema *schema, bool in_order,
						   struct ArrowArrayStream *stream);

#endif /* FEDERATE_DRIVER_ADBC_FLIGHT_H */
