/*-------------------------------------------------------------------------
 *
 * load.c
 *	  Loading a driver's library, which may bring Go's runtime with it.
 *
 * A runtime's threads survive neither a fork nor the unloading of their code.
 * So a library is loaded only by a backend that connects, and then for good.
 * That happens on a worker thread, so the threads that it starts are born with
 * every signal blocked.
 *
 * Go unblocks one that matters.  It preempts its goroutines with SIGURG, which
 * is also how PostgreSQL wakes a process whose latch was set.  The kernel
 * gives such a signal to any thread that takes it, so a backend would sleep on
 * after its lock was granted.  We put a handler in front of Go's, which sends
 * those signals on to the backend's own thread.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <dlfcn.h>
#include <signal.h>

#include "driver/adbc/bypass.h"
#include "driver/library.h"

static const struct
{
	const char *library;
	const char *entrypoint;
} defaults[] = {
	[SOURCE_OTHER] = {NULL, "AdbcDriverInit"},
	[SOURCE_DUCKDB] = {"libduckdb.so", "duckdb_adbc_init"},
	[SOURCE_FLIGHT] = {"libadbc_driver_flightsql.so", "AdbcDriverInit"},
};

static pthread_t backend_thread;

/* These change under the lock, before the handler is set. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static void (*runtime_handler)(int, siginfo_t *, void *);

void
note_backend_thread(void)
{
	backend_thread = pthread_self();
}

/*
 * Latches are set with kill(), and goroutines preempted with tgkill().  The
 * backend keeps the signal blocked, and reads it from a descriptor.
 */
static void
forward_wakeup(int number, siginfo_t *info, void *context)
{
	if (info->si_code == SI_USER)
		pthread_kill(backend_thread, number);
	else if (!pthread_equal(pthread_self(), backend_thread))
		runtime_handler(number, info, context);
}

static void
guard_wakeups(void)
{
	struct sigaction action;

	sigaction(SIGURG, NULL, &action);
	if (!(action.sa_flags & SA_SIGINFO) ||
		action.sa_sigaction == forward_wakeup)
		return;

	/* A second runtime's handler may call ours, so ours must not call it. */
	if (runtime_handler == NULL)
		runtime_handler = action.sa_sigaction;
	action.sa_sigaction = forward_wakeup;
	sigaction(SIGURG, &action, NULL);

	/* One may have been lost meanwhile. */
	pthread_kill(backend_thread, SIGURG);
}

bool
load_driver(Session *session)
{
	const LinkConfig *config = session->config;
	const char *path = config->adbc_driver ? config->adbc_driver
										   : defaults[session->kind].library;
	const char *symbol = config->adbc_entrypoint
							 ? config->adbc_entrypoint
							 : defaults[session->kind].entrypoint;
	void *library;

	if (!library_check(path, config, &session->error))
		return false;

	pthread_mutex_lock(&loading);
	library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	guard_wakeups();
	pthread_mutex_unlock(&loading);

	if (library != NULL)
		session->entrypoint = (AdbcDriverInitFunc) dlsym(library, symbol);
	if (session->entrypoint != NULL)
		return bypass_prepare(session, library);

	driver_fail(&session->error, FAILURE_CLIENT,
				"could not load the ADBC driver: %s", dlerror());
	driver_error_hint(
		&session->error,
		library
			? "A superuser can name the driver's function in the option adbc_entrypoint."
			: "A superuser can give the library's path in the option adbc_driver.");
	return false;
}
