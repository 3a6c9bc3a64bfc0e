/*-------------------------------------------------------------------------
 *
 * duckdb_file.c
 *	  Opening and closing a DuckDB file, which many backends share.
 *
 * DuckDB lets a file have many readers or one writer, and each backend is a
 * process of its own.  So the file is open only during a transaction: for
 * reading at first, and anew for writing when that turns out to be needed.
 * Whoever finds it locked waits.
 *
 * A reader needs no transaction of DuckDB's, since its lock keeps all writers
 * away.  One may slip in while we open the file anew, and then the transaction
 * fails as if it could not be serialized.
 *
 * An engine takes ten times as long to start as a file to attach, so one with
 * an empty database in memory is kept between transactions.  It runs with the
 * rights of the server's account.  Before it sees any SQL but a superuser's
 * settings it is sealed: cut off from other files and from extensions, with its
 * settings locked.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <unistd.h>

#include "driver/adbc/duckdb_file.h"

#define RETRY_MS 20

/* The kernel's locks do not keep the sessions of one process apart. */
static dlist_head open_files = DLIST_STATIC_INIT(open_files);
static pthread_mutex_t open_files_lock = PTHREAD_MUTEX_INITIALIZER;

static bool
read_state(Session *session, FileState *state)
{
	const char *path = session->config->dbname;
	char log[MAXPGPATH + sizeof(".wal")];
	struct stat status;

	if (stat(path, &status) != 0)
	{
		driver_fail(&session->error, FAILURE_CLIENT,
					"could not open file \"%s\": %m", path);
		return false;
	}
	*state = (FileState){status.st_dev, status.st_ino, status.st_mtim};
	snprintf(log, sizeof(log), "%s.wal", path);
	state->log_size = stat(log, &status) == 0 ? status.st_size : 0;
	return true;
}

static bool
same_file(const FileState *a, const FileState *b)
{
	return a->device == b->device && a->inode == b->inode;
}

static bool
same_state(const FileState *a, const FileState *b)
{
	return same_file(a, b) && a->changed.tv_sec == b->changed.tv_sec &&
		   a->changed.tv_nsec == b->changed.tv_nsec &&
		   a->log_size == b->log_size;
}

static bool
claim_file(Session *session)
{
	DuckFile *file = session->file;
	dlist_iter iter;

	file->is_open = true;
	pthread_mutex_lock(&open_files_lock);
	dlist_foreach(iter, &open_files)
	{
		const DuckFile *other = dlist_container(DuckFile, node, iter.cur);

		if (same_file(&other->state, &file->state) &&
			(other->is_writable || file->is_writable))
			file->is_open = false;
	}
	if (file->is_open)
		dlist_push_tail(&open_files, &file->node);
	pthread_mutex_unlock(&open_files_lock);

	if (!file->is_open)
	{
		driver_fail(
			&session->error, FAILURE_STATEMENT,
			"file \"%s\" is in use through another server or user mapping of this session",
			session->config->dbname);
		driver_error_sqlstate(&session->error, "55P03");
	}
	return file->is_open;
}

/* Views may know the file by the name that DuckDB itself would give it. */
static void
append_catalog(ByteBuffer *sql, const char *path)
{
	static const char *const taken[] = {"main", "memory", "system", "temp"};
	const char *base = strrchr(path, '/') + 1;
	char name[MAXPGPATH];

	base += strspn(base, ".");
	snprintf(name, sizeof(name), "%.*s", (int) strcspn(base, "."), base);
	for (size_t i = 0; i < lengthof(taken); i++)
	{
		if (pg_strcasecmp(name, taken[i]) == 0)
			strlcat(name, "_db", sizeof(name));
	}
	append_quoted(sql, name, '"');
}

static bool
attach(Session *session)
{
	const char *path = session->config->dbname;
	ByteBuffer sql = {0};

	buffer_append_string(&sql, "ATTACH ");
	append_quoted(&sql, path, '\'');
	buffer_append_string(&sql, " AS ");
	append_catalog(&sql, path);
	buffer_printf(&sql, " (TYPE duckdb, %s); USE ",
				  session->file->is_writable ? "READ_WRITE" : "READ_ONLY");
	append_catalog(&sql, path);
	return session_execute_buffer(session, &sql);
}

static bool
detach(Session *session)
{
	ByteBuffer sql = {0};

	buffer_append_string(&sql, "USE memory; DETACH DATABASE IF EXISTS ");
	append_catalog(&sql, session->config->dbname);
	return session_execute_buffer(session, &sql);
}

void
file_close(Session *session)
{
	DuckFile *file = session->file;
	DriverError error = session->error;

	if (file->is_spent || (file->is_open && !detach(session)))
	{
		session_close(session);
		file->is_spent = file->is_sealed = false;
	}
	session->error = error;
	if (!file->is_open)
		return;

	pthread_mutex_lock(&open_files_lock);
	dlist_delete(&file->node);
	pthread_mutex_unlock(&open_files_lock);
	file->is_open = false;
}

/* Engines name their temporary files alike, so each needs its own folder. */
static bool
start_engine(Session *session)
{
	char folder[MAXPGPATH + 64];

	if (session->nconnections > 0)
		return true;
	snprintf(folder, sizeof(folder), "%s.tmp.%d", session->config->dbname,
			 (int) gettid());
	session_close(session);
	return session_new_database(session) &&
		   session_option(session, "temp_directory", folder) &&
		   session_option(session, "autoinstall_known_extensions", "false") &&
		   session_option(session, "autoload_known_extensions", "false") &&
		   session_init_database(session) && session_add_connection(session);
}

/* DuckDB lets a sealed engine attach again the files that it has by now. */
static bool
seal_engine(Session *session)
{
	DuckFile *file = session->file;
	const ByteBuffer *settings = &file->settings;
	bool ok = true;

	if (file->is_sealed)
		return true;
	for (size_t i = 0; ok && i < settings->length;
		 i += strlen(settings->data + i) + 1)
		ok = session_execute(session, settings->data + i);
	file->is_sealed =
		ok && session_execute(session, "SET enable_external_access = false") &&
		session_execute(session, "SET lock_configuration = true");
	file->is_spent |= !file->is_sealed;
	return file->is_sealed;
}

bool
file_prepare(Session *session)
{
	return read_state(session, &session->file->state) && start_engine(session);
}

static bool
try_to_open(Session *session)
{
	DuckFile *file = session->file;
	FileState locked;

	if (!file_prepare(session) || !claim_file(session) || !attach(session) ||
		!read_state(session, &locked))
		return false;

	file->state.changed = locked.changed;
	file->state.log_size = locked.log_size;
	return seal_engine(session) &&
		   (!file->is_writable || !file->in_transaction ||
			session_execute(session, "BEGIN"));
}

static bool
open_file(Session *session, bool for_writing)
{
	int patience_ms = session->config->connect_timeout_ms;

	session->file->is_writable = for_writing;
	for (int64 waited_ms = 0; !try_to_open(session); waited_ms += RETRY_MS)
	{
		file_close(session);
		if (strcmp(session->error.sqlstate, "55P03") != 0 ||
			session_stopped(session))
			return false;
		if (patience_ms > 0 && waited_ms >= patience_ms)
		{
			driver_error_hint(
				&session->error,
				"A DuckDB file has either readers or one writer. The option connect_timeout says how long to wait.");
			return false;
		}
		pg_usleep(RETRY_MS * 1000L);
	}
	return true;
}

bool
file_open_for_reading(Session *session)
{
	return session->file->is_open || open_file(session, false);
}

bool
file_open_for_writing(Session *session)
{
	DuckFile *file = session->file;
	FileState seen = file->state;
	bool has_snapshot = file->is_open && file->in_transaction;

	if (file->is_open && file->is_writable)
		return true;
	file_close(session);
	if (open_file(session, true))
	{
		if (!has_snapshot || same_state(&seen, &file->state))
			return true;
		file_close(session);
		driver_fail(&session->error, FAILURE_TRANSACTION,
					"could not serialize access due to concurrent update");
		driver_error_sqlstate(&session->error, "40001");
	}
	if (has_snapshot)
		session->error.kind = Max(session->error.kind, FAILURE_TRANSACTION);
	return false;
}
