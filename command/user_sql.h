/*-------------------------------------------------------------------------
 *
 * user_sql.h
 *	  What must be known of a user's statement before it is sent.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_COMMAND_USER_SQL_H
#define FEDERATE_COMMAND_USER_SQL_H

#include "connection/stream.h"
#include "nodes/pg_list.h"

/*
 * Makes the request for a statement in the source's own SQL, all but its input.
 * *parameters receives, for each value to send, its index among the nparams
 * that were given.
 *
 * If "literals" is not NULL, those take the place of the parameters.
 *
 * Refuses a statement that would take the transaction or the session out of
 * the wrapper's hands.
 */
extern Request user_request(const char *text, const Dialect *dialect,
							bool numbered_parameters, int nparams,
							char **literals, List **parameters);

/* Whether its keywords show that the statement changes rows. */
extern bool changes_rows(const char *text, const Dialect *dialect);

/* Whether its keywords show that the statement returns no rows. */
extern bool returns_nothing(const char *text, const Dialect *dialect);

/* Refuses what cannot stand in a FROM clause, or would need parameters. */
extern void check_is_subquery(const char *text, const Dialect *dialect);

#endif /* FEDERATE_COMMAND_USER_SQL_H */
