/*-------------------------------------------------------------------------
 *
 * bypass.h
 *	  Executing statements without the help of a faulty DuckDB driver.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DRIVER_ADBC_BYPASS_H
#define FEDERATE_DRIVER_ADBC_BYPASS_H

#include "driver/adbc/session.h"

/* Sets Session.bypass, to malloc's memory, if this library has the fault. */
extern bool bypass_prepare(Session *session, void *library);

/* These stand in for AdbcStatementBind and AdbcStatementExecuteQuery. */
extern bool bypass_bind(Session *session, const struct ArrowArray *row,
						const struct ArrowSchema *schema);
extern bool bypass_execute(Session *session, struct ArrowArrayStream *stream,
						   int64_t *count);

#endif /* FEDERATE_DRIVER_ADBC_BYPASS_H */
