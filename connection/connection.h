/*-------------------------------------------------------------------------
 *
 * connection.h
 *	  The connection layer's private view of a session at a source.
 *
 * A Connection is an entry of this backend's cache, and stands for one user
 * mapping. It outlives its Link, which is the driver's handle for one session
 * at the source. The parts of a Connection have different lifetimes, and each
 * is cleared when its own ends. docs/architecture.md draws their states.
 *
 * A link does one thing at a time, which we call its Activity. Usually a
 * Stream is waiting for the result. An activity without a stream, such as a
 * COMMIT or a cancel, is "unattended". Nobody has to wait for it, because
 * whoever needs the link next finishes it first. That is how a read-only
 * transaction ends without a round trip, and why an interrupt in any wait
 * leaves a state from which we can resume.
 *
 * Other folders use stream.h and monitor.h.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_CONNECTION_CONNECTION_H
#define FEDERATE_CONNECTION_CONNECTION_H

#include "compat.h"
#include "connection/monitor.h"
#include "dialect/dialect.h"
#include "lib/ilist.h"
#include "options/server.h"
#include "storage/latch.h"
#include "storage/lock.h"

/* An Instant counts microseconds on the monotonic clock. */
typedef int64 Instant;

#define NEVER			PG_INT64_MAX
#define MILLISECONDS(n) ((int64) (n) *1000)

/*
 * A round trip that takes longer is worth saving at a cost in memory or work.
 */
#define FAR_ROUND_TRIP MILLISECONDS(5)

/* XA allows 64 bytes for the name of a transaction. */
#define IDENTIFIER_SIZE 65

/* These are the things that a link can be busy with. */
typedef enum ActivityKind
{
	ACTIVITY_NONE,
	ACTIVITY_BACK_OFF, /* between two rounds of connection attempts */
	ACTIVITY_CONNECT,
	ACTIVITY_IDENTIFY,
	ACTIVITY_SET_UP,   /* the session's settings, or a ping */
	ACTIVITY_DESCRIBE, /* asks for the SessionTraits */
	ACTIVITY_READ,	   /* without its stream, it is canceled */
	ACTIVITY_WRITE,	   /* without its stream, it is run to its end */
	ACTIVITY_CANCEL,
	ACTIVITY_SAVEPOINT,
	ACTIVITY_REWIND, /* a rollback after which the transaction goes on */
	ACTIVITY_VERIFY, /* a question, such as whether COMMIT would work */
	ACTIVITY_COMMIT,
	ACTIVITY_PREPARE,
	ACTIVITY_RESOLVE, /* commits or rolls back a prepared transaction */
	ACTIVITY_RELEASE  /* ends a transaction whose fate is already known */
} ActivityKind;

/* An Activity lasts from a request to its answer. */
typedef struct Activity
{
	ActivityKind kind;
	Instant started_at;

	/* It fails at this time, which may be NEVER. */
	Instant deadline;

	/* This stream waits for the result. It is NULL if none does. */
	Stream *stream;

	/*
	 * This is the text that a DESCRIBE or a VERIFY returned. It stays valid
	 * until the next activity starts.
	 */
	char reply[128];

	/* The next search for a deadlock is due then; 0 until we first wait. */
	Instant next_check;

	/* These LOCKTAGs tell other backends about a long wait. */
	List *wait_tags;
} Activity;

/* An Attempt describes the latest series of tries to connect. */
typedef struct Attempt
{
	MemoryContext context;
	Credentials *credentials;
	int host;				  /* the index of the endpoint */
	const Endpoint *endpoint; /* NULL for a file or a raw connection string */
	int retries;

	/* This collects the result of the dialect's identify query. */
	StringInfoData answer;

	/* It is true if the login had LinkConfig.password_required. */
	bool checks_password;
	Instant opened_at;

	/* The login took this many microseconds. */
	int64 connect_time;

	/* It is true once an activity has taken less than FAR_ROUND_TRIP. */
	bool was_quick;
	bool encrypted;
} Attempt;

/*
 * SessionTraits hold the answer to TransactionRules.describe_session. All
 * fields but the first are zero if the source would not answer.
 */
typedef struct SessionTraits
{
	/* It is true once we have asked. */
	bool is_known;

	/* This number tells the running server from all others. */
	uint32 source;

	/* This is the source's number for the session, or ours behind a pooler. */
	uint32 number;
	bool can_prepare;
	bool is_read_only;
	bool is_standby;
	bool logs_statements;
} SessionTraits;

/*
 * A RemoteSession records what we have set and learned in a session at the
 * source. It lasts as long as one link.
 */
typedef struct RemoteSession
{
	/*
	 * It is true if the source has answered in this local transaction, so that
	 * a failure cannot be blamed on a link that died while it was idle.
	 */
	bool proven;
	Instant idle_since;

	/*
	 * It is true if the user's own SQL may have left state in the session,
	 * which is then closed at the end of the transaction.
	 */
	bool must_retire;

	/* It is true if we follow the dialect's PoolRules. */
	bool is_pooled;

	/* It is true once our settings have been sent. */
	bool is_set_up;

	/* It is true if a function in the user's SQL may have changed them. */
	bool settings_may_differ;

	/* It is true after SessionRules.autocommit_on. */
	bool autocommits;

	/* This statement set the isolation level. It is NULL if we do not know. */
	const char *isolation;

	/* It is true after TransactionRules.detect_conflicts_on. */
	bool detects_conflicts;

	/* We have set this one. 0 means the source's own, and -1 unknown. */
	int lock_timeout;

	SessionTraits traits;
	int failed_descriptions;

	/* This is the count of reports that recovery_await has already served. */
	uint32 reports_awaited;

	/* This set is kept for waits on the link's descriptor, or is NULL. */
	WaitEventSet *wait_set;
	int wait_set_fd;
	int wait_set_events;
} RemoteSession;

/* These are the states of a remote transaction. */
typedef enum RemoteState
{
	REMOTE_IDLE,	  /* the source has no transaction of ours */
	REMOTE_STATEMENT, /* it only reads, for one local statement */
	REMOTE_OPEN,	  /* it ends with the local transaction */
	REMOTE_PREPARED	  /* PREPARE was sent, so it may outlast the link */
} RemoteState;

/*
 * On a source where a failed statement aborts the transaction, reads run
 * behind a savepoint that we call the guard. These are its states.
 */
typedef enum Guard
{
	GUARD_NONE,
	GUARD_INTACT,  /* nothing has changed since it was set */
	GUARD_SPENT,   /* something may have, so it serves no further read */
	GUARD_TRIPPED, /* we must roll back to it */
} Guard;

/*
 * A RemoteTransaction describes one transaction at the source. A local
 * transaction may have several in turn. Each "level" is a local nesting level,
 * where 0 means none.
 */
typedef struct RemoteTransaction
{
	/* The transaction counts as begun as soon as BEGIN is sent. */
	RemoteState state;

	/* A REMOTE_STATEMENT serves this one; see statement_of_snapshot. */
	uint64 statement;

	/* This numbers its snapshot. It is 0 if each statement takes its own. */
	uint64 snapshot;

	/* The name under which it began or is prepared.  It is empty otherwise. */
	char identifier[IDENTIFIER_SIZE];

	/*
	 * It is true once the transaction has returned rows or taken a write.
	 * Until then we can start another in its place, and nobody can tell.
	 */
	bool bound;

	/* It is true if rows may have been changed, and not only locked. */
	bool changed;
	bool ran_user_sql;

	/* It is true if the transaction did something that PREPARE refuses. */
	bool cannot_prepare;

	/*
	 * It is true if we have set a lock timeout that ends with the transaction.
	 */
	bool has_lock_timeout;

	/* It is true if COMMIT can fail even for a reader, as at SERIALIZABLE. */
	bool must_wait;

	/* It is true if the transaction is to be rolled back and begun again. */
	bool must_restart;

	/*
	 * It is true if a statement that ran outside any transaction may have
	 * begun one, which we then commit.
	 */
	bool must_flush;

	/* This is the outermost level whose writes have not been rolled back. */
	int write_level;

	/* A failure of the running write belongs to this level. */
	int last_write_level;

	/* The levels from 2 to this one have savepoints at the source. */
	int savepoint_level;

	/* It is true if the next level has one too, although it has ended here. */
	bool spare_savepoint;

	/* We have yet to roll back to the savepoint of this level. */
	int rewind_level;

	/* These are Request.harmless_codes of the running write. */
	const int *harmless_codes;

	Guard guard;
	uint32 guard_number;
} RemoteTransaction;

/*
 * A LocalUse records what the local transaction has done with a connection. It
 * is cleared when that transaction ends.
 */
typedef struct LocalUse
{
	bool in_use;

	/* It is true if a role that now uses it must log in with a password. */
	bool password_required;

	/* This is its place under max_connections, from 1, or 0 if it has none. */
	int slot;

	/* These streams need the link, and the oldest comes first. */
	dlist_head queue;

	/* These streams are still open, but no longer need the link. */
	dlist_head served;

	/* This statement opened the latest stream; see statement_of_snapshot. */
	uint64 latest_statement;

	/* This SQL follows each BEGIN; see remote_begin_with. */
	const char *after_begin;

	/*
	 * In a parallel worker, it is true once we know that the leader has not
	 * written to the server.
	 */
	bool leader_is_checked;

	/*
	 * It is true once a READ COMMITTED transaction has read from this session.
	 * Losing the link then fails it, although no remote transaction is open.
	 */
	bool is_bound;

	/* It is true if rows were changed or locked. */
	bool wrote;

	/* We hold this lock to tell other backends so. */
	LOCKTAG writer_tag;

	/* These are the writes that no rollback can undo. */
	List *irreversible;

	/* It is true if that list has ever had a member. */
	bool had_irreversible;

	/*
	 * It is true if the source has committed ahead of the local transaction.
	 */
	bool committed;

	/* Connection.cause bars all work until this level is rolled back. */
	int failed_level;

	/* It is true if the source no longer has the transaction. */
	bool lost;
} LocalUse;

/*
 * A ParkedLink holds a link between transactions, when the reaper may close
 * it.
 */
typedef struct ParkedLink
{
	dlist_node node;
	Link *link;
	Instant expiry;
} ParkedLink;

/* Only a cached connection outlasts the call that made it. */
typedef enum ConnectionPurpose
{
	CONNECTION_CACHED,	 /* the mapping's own, which runs its statements */
	CONNECTION_CHECK,	 /* for federate_check */
	CONNECTION_AUXILIARY /* see auxiliary.c */
} ConnectionPurpose;

/* A Connection stands for one version of a server and of a user mapping. */
typedef struct Connection
{
	dlist_node node;
	ConnectionPurpose purpose;
	MemoryContext context; /* holds this struct and the config */
	UserMapping mapping;   /* without its options */
	const ServerConfig *config;
	const Driver *driver;
	uint32 server_hash; /* for invalidation messages */
	uint32 mapping_hash;
	TransactionId server_version; /* the xmin of its catalog row */
	TransactionId mapping_version;
	bool stale;			  /* the server or the mapping has changed */
	bool is_shared;		  /* the mapping is for PUBLIC */
	bool waives_password; /* by its option, or as a file has no login */

	/*
	 * This and the next two were learned from earlier links and statements.
	 * The dialect is NULL until we have first connected.
	 */
	Product product;

	/*
	 * This counts consecutive commands that were a single read. After three we
	 * switch to autocommit.
	 */
	int lone_reads;

	/* It is true if the source has refused TransactionRules.lock_tables. */
	bool cannot_lock_tables;

	/* It is NULL when closed, and while the reaper holds it. */
	Link *link;
	ParkedLink parked;

	Attempt attempt;
	RemoteSession session;
	LocalUse local;
	RemoteTransaction transaction;
	Activity activity;

	/* This is the latest failure. */
	DriverError failure;

	/* This is the failure behind LocalUse.failed_level. */
	DriverError cause;

	/* These have not been added to the shared counters yet. */
	Counters counters;
} Connection;

/* A Script is a series of statements that are sent in one round trip. */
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

static inline const TransactionRules *
transaction_rules(const Connection *conn)
{
	const TransactionRules *rules = dialect_transactions(conn->product.dialect);

	return conn->product.version < rules->since ? rules->older : rules;
}

/* Returns whether the server's options ask for any setting of the session. */
static inline bool
has_own_settings(const ServerConfig *config)
{
	return config->session_settings != NIL || config->time_zone != NULL ||
		   config->schema_string != NULL;
}

static inline bool
in_transaction(const Connection *conn)
{
	return conn->transaction.state != REMOTE_IDLE;
}

/* Returns the last cell of a row, which is empty if it is NULL. */
static inline Cell
last_cell(const RowBatch *batch, int row)
{
	Cell cell = batch_row(batch, row)[batch->ncolumns - 1];

	return cell.length > 0 ? cell : (Cell){"", 0};
}

/*
 * Returns whether a request may write. We cannot tell what the user's SQL
 * does.
 */
static inline bool
may_write(const Request *request)
{
	return request->writes || request->statement.kind == STATEMENT_USER;
}

/*
 * Returns whether round trips are slow. Connecting takes about three of them.
 */
static inline bool
is_far(const Connection *conn)
{
	return !conn->attempt.was_quick &&
		   conn->attempt.connect_time > 3 * FAR_ROUND_TRIP;
}

static inline bool
is_connecting(const Connection *conn)
{
	return conn->activity.kind == ACTIVITY_BACK_OFF ||
		   conn->activity.kind == ACTIVITY_CONNECT ||
		   conn->activity.kind == ACTIVITY_IDENTIFY;
}

/* cache.c */
extern dlist_head connections;

extern Connection *connection_create(Remote remote, ConnectionPurpose purpose);
extern Connection *connection_acquire(Remote remote);
extern bool connection_is_idle(Connection *conn);
extern Connection *connection_find(Remote remote);
extern void connection_close_link(Connection *conn);
extern void connection_destroy(Connection *conn);
extern bool connection_definition_is_committed(const Connection *conn);
extern void connections_release(void);

/* driver_module.c */
extern const Driver *driver_load(const char *name);

/* connect.c */
extern void connect_begin(Connection *conn, int host);
extern DriverStatus connect_poll(Connection *conn);

/* dual.c */

/* A DualHalf says how to open one of the two links of dual.c. */
typedef struct DualHalf
{
	const Driver *driver;
	const LinkConfig *config;
} DualHalf;

/* This driver's links come from dual_open, and it has no open function. */
extern const Driver dual_driver;

/*
 * Opens both links. "setup" is a list of commands for the reader's session.
 * Returns NULL when out of memory.
 */
extern Link *dual_open(DualHalf primary, DualHalf reader, List *setup);

/* reaper.c */
extern void reaper_park(Connection *conn, Instant expiry);
extern void reaper_unpark(Connection *conn);
extern bool reaper_holds_link(const Connection *conn);

/* auxiliary.c */
extern Connection *auxiliary_connect(Remote remote, int host);
extern Connection *auxiliary_open(Remote remote, int host);
extern Connection *auxiliary_open_beside(const Connection *conn);
extern bool auxiliary_run(Connection *conn, const char *sql, List **rows);
extern bool auxiliary_run_script(Connection *conn, Script *script);

/* session.c */
extern void script_add_set_up(Script *script, Connection *conn);
extern void script_add_ping(Script *script, const Connection *conn);
extern void script_add_lock_timeout(Script *script, Connection *conn);
extern bool session_start_describing(Connection *conn);
extern void session_note_description(Connection *conn, bool succeeded);
extern bool session_is_quiet(const Connection *conn);
extern uint32 own_cluster_as_source(void);

/* activity.c */
extern Statement *script_add(Script *script, StatementKind kind,
							 const char *sql);
extern void script_add_preamble(Script *script, StatementKind kind,
								const char *sql);
extern void activity_start(Connection *conn, ActivityKind activity,
						   Script *script);
extern void activity_start_one(Connection *conn, ActivityKind activity,
							   StatementKind kind, const char *sql);
extern DriverStatus activity_poll(Connection *conn);
extern void activity_cancel(Connection *conn);
extern DriverStatus activity_advance(Connection *conn);
extern DriverStatus activity_finish(Connection *conn, Instant give_up);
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

/* isolation.c */
extern bool follows_statements(const Connection *conn);
extern bool is_read_only(const Connection *conn);
extern bool must_detect_conflicts(const Connection *conn);
extern bool can_detect_conflicts(const Connection *conn);
extern bool needs_traits(const Connection *conn, const Request *request);
extern RemoteState state_for_request(const Connection *conn,
									 const Request *request);
extern Isolation isolation_for_request(const Connection *conn,
									   const Request *request);
extern void count_lone_reads(Connection *conn, const Request *request);

/* transaction.c */
extern void transaction_start_ending(Connection *conn, ActivityKind activity,
									 bool commit);
extern void transaction_release(Connection *conn, bool commit);
extern bool transaction_leave_statement(Connection *conn,
										const Request *request);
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
extern void transaction_note_failure(Connection *conn, ActivityKind activity);
extern void transaction_note_answer(Connection *conn);
extern void transaction_note_unsent(Connection *conn, int level);
extern void transaction_note_stop(Connection *conn);
extern void transaction_commit_level(Connection *conn, int level);
extern void transaction_abort_level(Connection *conn, int level);
extern void irreversible_add(Connection *conn, const char *table, int level);
extern void irreversible_commit_level(Connection *conn, int level);
extern void irreversible_abort_level(Connection *conn, int level);
extern void irreversible_report_unforeseen(Connection *conn);

/* deadlock.c */
extern void deadlock_note_writer(Connection *conn);
extern Instant deadlock_check(Connection *conn);
extern void deadlock_end_wait(Connection *conn);
extern void deadlock_forget(Connection *conn);
extern bool leader_has_written(Oid serverid);

/* statement.c */
extern void statement_complete_request(Connection *conn, Remote remote,
									   Request *request);
extern void statement_note_transaction(uint64 statement);

/* queue.c */
extern void queue_drop_interrupted(Connection *conn, int level);
extern void queue_drop_all(Connection *conn);

/* slots.c */
extern void slot_acquire(Connection *conn);
extern void slot_release(Connection *conn);
extern void slot_close_link(Connection *conn);

/* monitor.c */
extern void stats_attach(void);
extern void stats_flush(Connection *conn);

/* error.c */
extern const char *text_for_source(const char *text);
extern char *text_from_source(const char *text);
extern void failure_set(DriverError *error, FailureKind kind,
						const char *sqlstate, const char *message);
extern bool failure_ends_link(const DriverError *error);
extern int failure_errcode(const DriverError *error);
pg_noreturn extern void raise_failure(const ServerConfig *config,
									  const DriverError *error,
									  const char *sql);
pg_noreturn extern void raise_connect_failure(const Connection *conn);
extern char *connect_failure_hint(const Connection *conn);

#endif /* FEDERATE_CONNECTION_CONNECTION_H */
