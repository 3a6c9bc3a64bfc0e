/*-------------------------------------------------------------------------
 *
 * connection.h
 *	  A user mapping's session at its source, as this layer's files see it.
 *
 * A link does one thing at a time, its Activity.  Either a stream is waiting
 * for the outcome, or it is a "chore", whose rows nobody wants.  Nothing has to
 * wait for a chore: whoever needs the link next sees it to its end.  That is
 * how a transaction that only read ends without a round trip, and why an
 * interrupt in any wait leaves a state that can be resumed.
 *
 * The other layers use stream.h and monitor.h.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_CONNECTION_H
#define FEDERATE_CONNECTION_H

#include "catalog/server.h"
#include "compat.h"
#include "connection/stats.h"
#include "lib/ilist.h"
#include "storage/latch.h"

/* Microseconds on the monotonic clock */
typedef int64 Instant;

#define NEVER			PG_INT64_MAX
#define MILLISECONDS(n) ((int64) (n) *1000)

/* Longer ones are worth saving at the cost of memory or work. */
#define FAR_ROUND_TRIP MILLISECONDS(5)

typedef enum Activity
{
	ACTIVITY_NONE,
	ACTIVITY_BACK_OFF, /* between two rounds of connection attempts */
	ACTIVITY_CONNECT,
	ACTIVITY_IDENTIFY,
	ACTIVITY_SET_UP, /* the session's settings, or a ping */
	ACTIVITY_READ,	 /* without its stream, it is canceled */
	ACTIVITY_WRITE,	 /* without its stream, it is run to its end */
	ACTIVITY_CANCEL,
	ACTIVITY_SAVEPOINT,
	ACTIVITY_REWIND, /* a rollback after which the transaction goes on */
	ACTIVITY_VERIFY,
	ACTIVITY_COMMIT,
	ACTIVITY_RELEASE /* ends a transaction whose fate is already known */
} Activity;

/* The savepoint that shields a transaction from a read that fails. */
typedef enum Guard
{
	GUARD_NONE,
	GUARD_INTACT,  /* nothing has changed since it was set */
	GUARD_SPENT,   /* something may have, so it serves no further read */
	GUARD_TRIPPED, /* we must roll back to it */
} Guard;

/* A level is a local transaction nesting level; 0 means none. */
typedef struct RemoteTransaction
{
	bool open;	/* BEGIN was sent */
	bool bound; /* it gave answers or took writes: no other can stand in */
	bool wrote;
	bool ran_user_sql;
	bool must_wait;	   /* even a reader has to learn whether COMMIT worked */
	bool must_restart; /* it is not bound, and its state is in doubt */
	bool must_flush;   /* a statement outside it may have begun another */

	int write_level;	  /* the outermost whose writes still stand */
	int last_write_level; /* where a failure of the running write belongs */
	int savepoint_level;  /* levels 2 to this have their savepoints */
	bool spare_savepoint; /* so has the next one, which has ended locally */
	int rewind_level;	  /* we have yet to roll back to its savepoint */

	const int *harmless_codes; /* of the running write */

	Guard guard;
	uint32 guard_number;

	/* Connection.cause bars all work until this level is rolled back. */
	int failed_level;
	bool lost; /* the source no longer has the transaction */
} RemoteTransaction;

/* What lasts for one series of connection attempts. */
typedef struct Attempt
{
	MemoryContext context;
	Credentials *credentials;
	int endpoint; /* the index of the one being tried */
	int retries;
	StringInfoData answer; /* to the dialect's identify query */
} Attempt;

/* A link between transactions, which the reaper may close. */
typedef struct ParkedLink
{
	dlist_node node;
	Link *link;
	Instant expiry;
} ParkedLink;

typedef struct Connection
{
	dlist_node node;
	UserMapping mapping; /* without its options */
	uint32 server_hash;	 /* for invalidation messages */
	uint32 mapping_hash;
	MemoryContext context; /* holds this struct and the config */
	const ServerConfig *config;
	const Driver *driver;
	Product product;	  /* its dialect is NULL until we have connected */
	bool stale;			  /* the server or the mapping has changed */
	bool in_use;		  /* by the local transaction */
	bool is_private;	  /* not the mapping's own, but one of federate_check */
	bool is_shared;		  /* the mapping is for PUBLIC */
	bool waives_password; /* by its option, or as a file has no login */
	bool password_required; /* by a role that uses it now */
	int slot;				/* under max_connections, from 1; else 0 */

	Link *link; /* NULL when closed, and while the reaper has it */
	ParkedLink parked;
	Attempt attempt;
	const Endpoint *endpoint; /* NULL for a file or a raw connection string */
	WaitEventSet *wait_set;
	int wait_set_fd;
	int wait_set_events;

	Instant opened_at;
	int64 connect_time; /* how long that took */
	bool was_quick;		/* an activity has taken less than FAR_ROUND_TRIP */
	bool encrypted;
	bool checks_password; /* it was opened with LinkConfig.password_required */
	bool proven;		  /* it has answered in this local transaction */
	Instant idle_since;
	bool is_set_up;
	bool settings_in_doubt; /* a function in the user's SQL may have set some */
	bool autocommits;		/* see SessionRules.autocommit_on */
	int lone_reads;			/* how many of the latest requests were */
	bool must_retire;		/* its session may hold what the user left there */
	int isolation;			/* the session's Isolation, or -1 if unknown */

	Activity activity;
	Instant started_at; /* of the activity */
	Instant deadline;	/* of the activity */
	Stream *stream;		/* whose statement is running, or NULL */
	dlist_head queue;	/* streams that need the link, oldest first */
	dlist_head served;	/* streams that no longer do */

	RemoteTransaction transaction;
	const char *after_begin; /* see remote_begin_with */
	bool committed;			 /* its changes, ahead of the local transaction */
	List *irreversible;		 /* its writes that no rollback undoes */
	DriverError failure;	 /* the latest */
	DriverError cause;		 /* of RemoteTransaction.failed_level */

	Counters counters; /* not yet added to the shared ones */
} Connection;

/* Statements that travel together. */
typedef struct Script
{
	Statement *statements;
	int count;
	int capacity;
} Script;

static inline const SessionRules *
session_rules(const Connection *conn)
{
	return conn->product.dialect->session;
}

/* We cannot tell what the user's own SQL does. */
static inline bool
may_write(const Request *request)
{
	return request->writes || request->statement.kind == STATEMENT_USER;
}

/* Connecting takes about three round trips. */
static inline bool
is_far(const Connection *conn)
{
	return !conn->was_quick && conn->connect_time > 3 * FAR_ROUND_TRIP;
}

static inline bool
is_connecting(const Connection *conn)
{
	return conn->activity == ACTIVITY_BACK_OFF ||
		   conn->activity == ACTIVITY_CONNECT ||
		   conn->activity == ACTIVITY_IDENTIFY;
}

/* cache.c */
extern dlist_head connections;

extern Connection *connection_create(Remote remote);
extern Connection *connection_acquire(Remote remote);
extern bool connection_is_idle(Connection *conn);
extern Connection *connection_find(Remote remote);
extern void connection_close_link(Connection *conn);
extern void connection_destroy(Connection *conn);
extern void connections_release(void);

/* connect.c */
extern void connect_begin(Connection *conn);
extern DriverStatus connect_poll(Connection *conn);

/* module.c */
extern const Driver *driver_load(const char *name);

/* activity.c */
extern Statement *script_add(Script *script, StatementKind kind,
							 const char *sql);
extern void script_add_set_up(Script *script, Connection *conn);
extern void script_add_ping(Script *script, const Connection *conn);
extern void activity_start(Connection *conn, Activity activity, Script *script);
extern void activity_start_one(Connection *conn, Activity activity,
							   StatementKind kind, const char *sql);
extern DriverStatus activity_poll(Connection *conn);
extern void activity_cancel(Connection *conn);
extern DriverStatus chore_poll(Connection *conn);
extern DriverStatus chore_finish(Connection *conn, Instant give_up);
extern bool connection_poll_ready(Connection *conn);
extern void connection_await_ready(Connection *conn);

/* wait.c */
extern Instant instant_now(void);
extern Instant instant_after(int milliseconds);
extern int wait_events(const Link *link);
extern int64 connection_wait(Connection *conn, Instant give_up);
extern void connections_wait(List *conns);
extern int64 connection_nap(Connection *conn);
extern void connection_wake_at_deadline(const Connection *conn);
extern void connection_forget_waits(Connection *conn);

/* transaction.c */
extern bool transaction_start_repair(Connection *conn);
extern bool transaction_start_preparing(Connection *conn,
										const Request *request);
extern void transaction_test_link(Connection *conn, const Request *request,
								  Script *script);
extern void transaction_enter(Connection *conn, const Request *request,
							  Script *script);
extern bool transaction_can_undo(const Connection *conn,
								 const Request *request);

/* outcome.c */
extern void transaction_forget(Connection *conn);
extern void transaction_check(const Connection *conn);
extern void transaction_note_failure(Connection *conn, Activity activity);
extern void transaction_note_answer(Connection *conn);
extern void transaction_note_unsent(Connection *conn, int level);
extern void transaction_note_stop(Connection *conn);
extern void transaction_commit_level(Connection *conn, int level);
extern void transaction_abort_level(Connection *conn, int level);

/* irreversible.c */
extern void irreversible_add(Connection *conn, const char *table, int level);
extern void irreversible_commit_level(Connection *conn, int level);
extern void irreversible_abort_level(Connection *conn, int level);

/* commit.c */
extern void commit_register_callbacks(void);

/* queue.c */
extern void queue_drop_interrupted(Connection *conn, int level);
extern void queue_drop_all(Connection *conn);

/* slots.c */
extern void slot_acquire(Connection *conn);
extern void slot_release(Connection *conn);
extern void slot_close_link(Connection *conn);

/* stats.c */
extern void stats_attach(void);
extern void stats_flush(Connection *conn);

/* encoding.c */
extern const char *text_for_source(const char *text);
extern char *text_from_source(const char *text);

/* error.c */
extern void failure_set(DriverError *error, FailureKind kind,
						const char *sqlstate, const char *message);
extern bool failure_ends_link(const DriverError *error);
extern int failure_errcode(const DriverError *error);
pg_noreturn extern void raise_failure(const ServerConfig *config,
									  const DriverError *error,
									  const char *sql);
pg_noreturn extern void raise_connect_failure(const Connection *conn);
extern char *connect_failure_hint(const Connection *conn);

#endif /* FEDERATE_CONNECTION_H */
