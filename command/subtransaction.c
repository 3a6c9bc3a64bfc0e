/*-------------------------------------------------------------------------
 *
 * subtransaction.c
 *	  Work that may be refused, or is to be undone.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "command/subtransaction.h"
#include "utils/resowner.h"

/* What a subtransaction replaces, and must be put back after it */
typedef struct CallerState
{
	MemoryContext context;
	ResourceOwner owner;
} CallerState;

static CallerState
begin_subtransaction(void)
{
	CallerState outer = {CurrentMemoryContext, CurrentResourceOwner};

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(outer.context);
	return outer;
}

static void
end_subtransaction(CallerState outer, bool keep)
{
	if (keep)
		ReleaseCurrentSubTransaction();
	else
		RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(outer.context);
	CurrentResourceOwner = outer.owner;
}

/*
 * Whether the statement itself is not allowed.  A cancel, a deadlock, a lost
 * connection or a lack of resources says nothing about it.
 */
static bool
is_refusal(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_DEPENDENT_PRIVILEGE_DESCRIPTORS_STILL_EXIST:
		case ERRCODE_FEATURE_NOT_SUPPORTED:
		case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
		case ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION:
			return true;
		default:
			return false;
	}
}

/* Returns the error that ended the work, if any. */
static ErrorData *
run_in_subtransaction(void (*work)(void *), void *arg, bool keep)
{
	CallerState outer = begin_subtransaction();
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		work(arg);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(outer.context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	end_subtransaction(outer, keep && error == NULL);
	return error;
}

char *
attempt(void (*work)(void *), void *arg)
{
	ErrorData *error = run_in_subtransaction(work, arg, true);

	if (error == NULL)
		return NULL;
	if (!is_refusal(error->sqlerrcode))
		ReThrowError(error);
	return error->detail ? psprintf("%s: %s", error->message, error->detail)
						 : error->message;
}

void
try_optional(void (*work)(void *), void *arg)
{
	ErrorData *error = run_in_subtransaction(work, arg, true);

	if (error != NULL && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
}

void
rehearse(void (*work)(void *), void *arg)
{
	ErrorData *error = run_in_subtransaction(work, arg, false);

	if (error != NULL)
		ReThrowError(error);
}
